fault_sums = static_library(
  'fault-sums',
  custom_target(input: 'sums.bide', output: 'sums.cpp', command: [bide_command, 'native', '@INPUT@', '-o', '@OUTPUT@']),
  cpp_args: compiled_arguments,
  override_options: ['optimization=0'],
)

fault_game = static_library(
  'fault-game',
  'game.cpp',
  'heap.cpp',
  cpp_args: '-DFAULTS_FOLDER="@0@"'.format(meson.current_source_dir()),
  link_with: fault_sums,
  dependencies: internals_dep,
  override_options: ['optimization=0'],
)

fault_programs = {}
foreach name, part : {'starve': 'stories.cpp', 'soak': 'c_game.cpp'}
  fault_programs += {name: executable(
    name,
    name + '.cpp',
    part,
    include_directories: project_root,
    link_whole: fault_game,
    dependencies: [internals_dep, dependency('threads')],
    override_options: ['optimization=0'],
  )}
endforeach

failing_disk = shared_module('failing-disk', 'failing_disk.cpp', name_prefix: '', override_options: ['optimization=0', 'b_sanitize=none'])
