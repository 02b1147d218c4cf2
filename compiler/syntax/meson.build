syntax_library = static_library(
  'bide-syntax',
  re2c.process('lexer.re'),
  files(
    'comments.cpp',
    'diagnostics.cpp',
    'habits.cpp',
    'parse_choices.cpp',
    'parse_control.cpp',
    'parse_expressions.cpp',
    'parse_lines.cpp',
    'parse_renames.cpp',
    'parse_statements.cpp', 'parse_structs.cpp',
    'parse_texts.cpp',
    'source_text.cpp',
    'syntax_hints.cpp',
    'tree.cpp',
  ),
  dependencies: [base_dep, fmt_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
syntax_dep = declare_dependency(link_with: syntax_library, dependencies: [base_dep, fmt_dep])
