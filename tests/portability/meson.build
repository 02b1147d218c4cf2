# `./dev portability` writes this for the other platforms. It is optimised, and may be fused as a game's own flags would.
compiled_source = meson.project_build_root() / '../../compiled.cpp'
compiled_scripts_dep = []
if meson.is_cross_build() and import('fs').exists(compiled_source)
  compiled_scripts_dep = declare_dependency(
    compile_args: '-DBIDE_HAS_COMPILED_SCRIPTS',
    link_with: static_library(
      'portable-scripts',
      compiled_source,
      cpp_args: cpp.get_id() == 'gcc' ? '-ffp-contract=fast' : [],
      override_options: ['optimization=2', 'unity=off'],
    ),
  )
endif

# Only `./dev portability` builds it.
executable(
  'portable-host',
  'host.cpp',
  'nesting.cpp',
  dependencies: [stage_dep, compiled_scripts_dep],
  override_options: ['optimization=0', 'unity=on'],
  # Unoptimised, all the limits of nesting at once need more than Windows gives.
  link_args: is_windows ? cpp.get_supported_link_arguments('-Wl,--stack,8388608') : [],
  build_by_default: false,
)
