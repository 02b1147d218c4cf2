compiler_library = static_library(
  'bide-compiler',
  re2c.process('lexer.re'),
  files(
    'compiler.cpp', 'diagnostics.cpp', 'emitter.cpp', 'evaluator.cpp', 'generate_calls.cpp',
    'generate_expressions.cpp', 'generate_statements.cpp', 'parse_expressions.cpp', 'parse_statements.cpp',
    'resolver.cpp', 'patch/alignment.cpp', 'patch/match.cpp', 'patch/outline.cpp', 'patch/patch.cpp',
    'source_text.cpp', 'generate_asserts.cpp', 'habits.cpp', 'name_hints.cpp', 'syntax_hints.cpp',
  ),
  dependencies: vm_dep,
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
compiler_dep = declare_dependency(link_with: compiler_library, dependencies: vm_dep)
