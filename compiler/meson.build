subdir('syntax')

compiler_library = static_library(
  'bide-compiler',
  sources['compiler'],
  cpp_args: less_inlining,
  dependencies: [syntax_dep, vm_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
compiler_dep = declare_dependency(link_with: compiler_library, dependencies: [syntax_dep, vm_dep])
