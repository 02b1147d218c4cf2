# The Debug Adapter Protocol, for `bide dap` and for games. It needs only the public headers and JSON.
debug_library = disabler()
bide_debug_dep = disabler()
if is_webassembly or not (wanted[get_option('debug_server')] or wanted[get_option('tools')] or wanted[get_option('sample')])
  subdir_done()
endif
debug_json_dep = dependency(
  'nlohmann_json',
  version: '>=3.11',
  required: wanted[get_option('tools')] or 'true' in [get_option('debug_server'), get_option('sample')],
)
if not debug_json_dep.found()
  subdir_done()
endif

debug_library = static_library(
  'bide-debug',
  sources['debug'],
  # JSON takes far longer to optimise than it takes to run.
  override_options: is_built_for_speed ? ['optimization=1'] : [],
  include_directories: project_root,
  dependencies: [bide_dep, language_dep, debug_json_dep.partial_dependency(compile_args: true, includes: true)],
  build_by_default: standalone,
  install: standalone,
)

bide_debug_dep = declare_dependency(link_with: debug_library, dependencies: [bide_dep, is_windows ? cpp.find_library('ws2_32') : []])
meson.override_dependency('bide-debug', bide_debug_dep, static: true)
