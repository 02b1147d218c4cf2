# Only `./dev portability` builds it.
executable(
  'portable-host',
  'host.cpp', files('../../tools/stage/stage.cpp', '../../tools/stage/stage_data.cpp'),
  dependencies: [bide_testing_dep, internals_dep, msgpack_dep],
  override_options: ['optimization=0', 'unity=on'],
  build_by_default: false,
)
