fault_game = static_library(
  'fault-game',
  'game.cpp',
  'heap.cpp',
  include_directories: project_root,
  dependencies: bide_dep,
  override_options: ['optimization=0'],
)

foreach name, arguments : {'starve': ['3'], 'soak': ['200000']}
  program = executable(
    name,
    name + '.cpp',
    include_directories: project_root,
    link_whole: fault_game,
    dependencies: bide_dep,
    override_options: ['optimization=0'],
  )
  test(name, program, args: arguments, timeout: 300)
endforeach

shared_module('failing-disk', 'failing_disk.cpp', name_prefix: '', override_options: ['optimization=0', 'b_sanitize=none'])
