bide_properties = executable(
  'bide-properties',
  files('census.cpp', 'generator.cpp', 'grammar.cpp', 'main.cpp', 'performance.cpp', 'program.cpp', 'properties.cpp'),
  files('../../tools/stage/stage.cpp', '../../tools/stage/stage_data.cpp'),
  dependencies: [bide_testing_dep, verifiers_dep, internals_dep, msgpack_dep],
  override_options: ['optimization=0', 'unity=on', 'unity_size=16'],
)
