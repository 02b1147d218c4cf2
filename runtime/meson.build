subdir('api')

public_headers = include_directories('include')
msgpack_dep = dependency('msgpack-c', 'msgpack').partial_dependency(compile_args: true)

runtime_library = static_library(
  'bide-runtime',
  api_sources,
  files(
    'built_ins/containers.cpp', 'built_ins/general.cpp', 'built_ins/numbers.cpp', 'built_ins/processes.cpp',
    'built_ins/strings.cpp',
    'channels.cpp', 'describe.cpp', 'locks.cpp', 'objects.cpp', 'runtime.cpp', 'scheduler.cpp', 'script_cache.cpp',
    'save/file.cpp', 'save/frame_layout.cpp', 'save/read_code.cpp', 'save/read_data.cpp', 'save/read_processes.cpp',
    'save/reader.cpp', 'save/unpacker.cpp', 'save/write_data.cpp', 'save/writer.cpp',
  ),
  cpp_pch: common_pch,
  include_directories: public_headers,
  dependencies: [compiler_dep, msgpack_dep, dependency('libzstd'), dependency('libxxhash').partial_dependency(compile_args: true)],
)

# What a host sees.
bide_dep = declare_dependency(link_with: runtime_library, include_directories: public_headers)
# For tests that look inside.
internals_dep = declare_dependency(dependencies: [bide_dep, compiler_dep])
