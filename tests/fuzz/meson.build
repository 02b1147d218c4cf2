fuzz_sources = files('harness.cpp', 'save_items.cpp', 'targets.cpp')

if get_option('fuzz')
  executable(
    'bide-fuzzer',
    'fuzzer.cpp', fuzz_sources, files('../../tools/stage/stage.cpp', '../../tools/stage/stage_data.cpp'),
    dependencies: [bide_testing_dep, internals_dep, zstd_dep, msgpack_dep],
    link_args: '-fsanitize=fuzzer',
  )
endif
