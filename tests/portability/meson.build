# Only `./dev portability` builds it.
executable(
  'portable-host',
  'host.cpp',
  'nesting.cpp',
  dependencies: [stage_dep],
  override_options: ['optimization=0', 'unity=on'],
  # Unoptimised, all the limits of nesting at once need more than Windows gives.
  link_args: is_windows ? cpp.get_supported_link_arguments('-Wl,--stack,4194304') : [],
  build_by_default: false,
)
