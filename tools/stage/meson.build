stage_library = static_library(
  'stage',
  files(
    'answers.cpp',
    'stage.cpp',
    'stage_data.cpp',
  ),
  dependencies: [internals_dep, msgpack_dep],
  build_by_default: false,
)

stage_dep = declare_dependency(link_with: stage_library, dependencies: [bide_testing_dep, internals_dep, msgpack_dep])
