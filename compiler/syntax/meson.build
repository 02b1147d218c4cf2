syntax_library = static_library(
  'bide-syntax',
  sources['syntax'],
  cpp_args: less_inlining,
  dependencies: [base_dep, fmt_dep, utf8_headers_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
syntax_dep = declare_dependency(link_with: syntax_library, dependencies: [base_dep, fmt_dep])
