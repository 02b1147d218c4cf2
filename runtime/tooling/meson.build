# All that tools/ may see of the inside, apart from compiler/syntax. It is not installed, and no game links it.
tooling_library = static_library(
  'bide-tooling',
  files(
    'advice.cpp',
    'built_ins.cpp',
    'census.cpp',
    'comparison.cpp',
    'costs.cpp',
    'dialogue.cpp',
    'inspection.cpp',
    'probe.cpp',
    'resolving.cpp',
    'saved_variables.cpp',
    'text.cpp',
    'to_cpp.cpp',
  ),
  link_with: to_cpp_library,
  dependencies: internals_dep,
  build_by_default: false,
)

tooling_dep = declare_dependency(link_with: tooling_library, dependencies: [bide_testing_dep, internals_dep])
