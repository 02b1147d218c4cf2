subdir('syntax')

compiler_library = static_library(
  'bide-compiler',
  files(
    'compiler.cpp',
    'generate/emitter.cpp',
    'generate/generate_asserts.cpp',
    'generate/generate_calls.cpp',
    'generate/generate_expressions.cpp',
    'generate/generate_statements.cpp',
    'resolve/evaluator.cpp',
    'resolve/name_hints.cpp',
    'resolve/resolver.cpp',
    'resolve/unit.cpp',
    'patch/alignment.cpp',
    'patch/match.cpp',
    'patch/outline.cpp',
    'patch/patch.cpp',
  ),
  dependencies: [syntax_dep, vm_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
compiler_dep = declare_dependency(link_with: compiler_library, dependencies: [syntax_dep, vm_dep])
