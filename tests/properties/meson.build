request_source = files('request.cpp')

properties_library = static_library(
  'properties',
  files('census.cpp', 'generator.cpp', 'grammar.cpp', 'performance.cpp', 'program.cpp', 'properties.cpp', 'streaming.cpp') + request_source,
  dependencies: [stage_dep, verifiers_dep],
  override_options: ['optimization=0', 'unity=on', 'unity_size=16'],
)
properties_dep = declare_dependency(link_with: properties_library, dependencies: [stage_dep, verifiers_dep])

bide_properties = executable('bide-properties', 'main.cpp', dependencies: properties_dep, override_options: ['optimization=0'])
