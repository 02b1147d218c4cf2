re2c = generator(
  find_program('re2c'),
  output: '@BASENAME@.cpp',
  arguments: ['--no-generation-date', '--no-debug-info', '@INPUT@', '-o', '@OUTPUT@'],
)

# The rules of text that the syntax library and the VM share.
base_library = static_library(
  'bide-base',
  re2c.process('names.re'),
  files('letter_case.cpp', 'nearest_name.cpp', 'numbers.cpp', 'plurals.cpp', 'wording.cpp'),
  include_directories: project_root,
  dependencies: language_dep,
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
base_dep = declare_dependency(link_with: base_library, include_directories: project_root, dependencies: language_dep)
