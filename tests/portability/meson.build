# Only `./dev portability` builds it.
executable(
  'portable-host',
  'host.cpp',
  'nesting.cpp',
  dependencies: [stage_dep],
  override_options: ['optimization=0', 'unity=on'],
  build_by_default: false,
)
