request_source = files('request.cpp')

bide_properties = executable(
  'bide-properties',
  files('census.cpp', 'generator.cpp', 'grammar.cpp', 'main.cpp', 'performance.cpp', 'program.cpp', 'properties.cpp', 'streaming.cpp') + request_source,
  dependencies: [stage_dep, verifiers_dep],
  override_options: ['optimization=0', 'unity=on', 'unity_size=16'],
)
