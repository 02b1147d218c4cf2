fuzz_sources = files('harness.cpp', 'save_items.cpp', 'targets.cpp')

if get_option('fuzz')
  executable(
    'bide-fuzzer',
    'fuzzer.cpp', fuzz_sources, files('../../tools/stage.cpp', '../../tools/stage_data.cpp'),
    dependencies: [bide_testing_dep, internals_dep, dependency('libzstd'), dependency('msgpack-c', 'msgpack')],
    link_args: '-fsanitize=fuzzer',
  )
endif
