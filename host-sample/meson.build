executable('minimal-host', 'minimal/main.cpp', dependencies: bide_dep)
add_languages('c', native: false)
minimal_c_host = executable('minimal-c-host', 'minimal-c/main.c', dependencies: bide_dep, override_options: ['c_std=c99', 'warning_level=3'])

# Unless the sample was asked for by name, a machine without these builds the rest.
crypt_needs = {}
foreach name, version : {'yaml-cpp': '>=0.7', 'sdl2': '>=2.26', 'SDL2_image': '>=2.6', 'CLI11': '>=2.1', 'nlohmann_json': '>=3.11'}
  crypt_needs += {name: dependency(name, version: version, required: get_option('sample') == 'true', include_type: 'system')}
  if not crypt_needs[name].found()
    message('Crypt is left out, as it needs', name, version)
    subdir_done()
  endif
endforeach

subdir('scene')
subdir('sound')
subdir('engine')
subdir('view')
subdir('play')
subdir('editor')
subdir('app')

crypt_base_dep = declare_dependency(
  include_directories: include_directories('.'),
  compile_args: ['-DCRYPT_DATA="@0@"'.format(meson.current_source_dir())],
  dependencies: [bide_debug_dep, language_dep, dependency('threads')],
)
crypt_library = static_library(
  'crypt-parts',
  scene_sources, sound_sources, engine_sources, view_sources, play_sources, editor_sources,
  dependencies: [crypt_base_dep, crypt_needs['yaml-cpp'], msgpack_cxx_dep],
)
crypt_dep = declare_dependency(link_with: crypt_library, dependencies: crypt_base_dep)

crypt_command = executable(
  'crypt',
  program_sources,
  dependencies: [crypt_dep, crypt_needs['sdl2'], crypt_needs['SDL2_image'], crypt_needs['CLI11']],
  # No time is spent in these, and CLI11 is slow to optimise.
  override_options: ['optimization=0'],
)
