# Only `./dev portability` builds it.
executable(
  'portable-host',
  'host.cpp', files('../../tools/stage.cpp', '../../tools/stage_data.cpp'),
  dependencies: [bide_testing_dep, internals_dep, dependency('msgpack-c', 'msgpack')],
  override_options: ['optimization=0', 'unity=on'],
  build_by_default: false,
)
