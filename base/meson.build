# The rules of text that the syntax library and the VM share.
base_library = static_library(
  'bide-base',
  sources['base'],
  include_directories: project_root,
  dependencies: language_dep,
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
base_dep = declare_dependency(link_with: base_library, include_directories: project_root, dependencies: language_dep)
