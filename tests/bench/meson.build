# Nothing here is built by default or installed. `./dev bench` asks for the target `bench`.
bench_targets = [bide_command]
foreach host, package : {'lua-host': 'lua5.4', 'luajit-host': 'luajit'}
  peer = dependency(package, required: false, include_type: 'system')
  if peer.found()
    bench_targets += executable(host, 'lua_host.cpp', include_directories: project_root, dependencies: peer, build_by_default: false)
  endif
endforeach

bench_targets += executable('world-host', 'world_host.cpp', include_directories: project_root, dependencies: bide_dep, build_by_default: false)

bench_targets += executable('stripped-host', '../../host-sample/minimal/main.cpp', dependencies: bide_dep, link_args: '-s', build_by_default: false)
lua = dependency('lua5.4', required: false, include_type: 'system')
if lua.found()
  bench_targets += executable(
    'stripped-lua-host',
    'lua_host.cpp',
    include_directories: project_root,
    dependencies: [lua.partial_dependency(compile_args: true), cpp.find_library('lua5.4', static: true, required: false)],
    link_args: host_link_arguments + ['-s'],
    build_by_default: false,
  )
endif

bench_targets += executable(
  'bide-bench',
  files(
    'collector.cpp', 'costs.cpp', 'growth.cpp', 'hosting.cpp', 'main.cpp', 'matching.cpp', 'measure.cpp', 'patches.cpp',
    'programs.cpp', 'editing.cpp', 'exploring.cpp', 'reloading.cpp', 'rewinding.cpp', 'sample_game.cpp', 'structs.cpp', 'test_suites.cpp',
    'carrying.cpp', 'features.cpp', 'world.cpp',
  ),
  cpp_args: [
    '-DBIDE_COMMAND="@0@"'.format(bide_command.full_path()),
    '-DBENCH_SOURCES="@0@"'.format(meson.current_source_dir()),
    '-DBENCH_HOSTS="@0@"'.format(meson.current_build_dir()),
  ],
  dependencies: [internals_dep, fmt_dep, crypt_dep],
  build_by_default: false,
)
alias_target('bench', bench_targets)
