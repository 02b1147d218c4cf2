fault_game = static_library(
  'fault-game',
  'game.cpp',
  'heap.cpp',
  include_directories: project_root,
  dependencies: bide_dep,
  override_options: ['optimization=0'],
)

fault_programs = {}
foreach name : ['starve', 'soak']
  fault_programs += {name: executable(
    name,
    name + '.cpp',
    include_directories: project_root,
    link_whole: fault_game,
    dependencies: bide_dep,
    override_options: ['optimization=0'],
  )}
endforeach

failing_disk = shared_module('failing-disk', 'failing_disk.cpp', name_prefix: '', override_options: ['optimization=0', 'b_sanitize=none'])
