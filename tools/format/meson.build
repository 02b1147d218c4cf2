format_library = static_library(
  'format',
  files('formatter.cpp', 'items.cpp', 'layout.cpp', 'spacing.cpp'),
  dependencies: syntax_dep,
)
format_dep = declare_dependency(link_with: format_library, dependencies: syntax_dep)
