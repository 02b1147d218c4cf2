fuzz_sources = files('bundles.cpp', 'c_api.cpp', 'harness.cpp', 'parcels.cpp', 'save_items.cpp', 'targets.cpp')

if get_option('fuzz')
  executable(
    'bide-fuzzer',
    'fuzzer.cpp', fuzz_sources,
    dependencies: [stage_dep, zstd_dep, msgpack_cxx_dep, xxhash_headers_dep],
    link_args: '-fsanitize=fuzzer',
  )
endif
