# The Debug Adapter Protocol, for `bide dap` and for games. It needs only the public headers and JSON.
protocol_json_dep = dependency('nlohmann_json', version: '>=3.11', required: wanted[get_option('tools')], disabler: true)

protocol_library = static_library(
  'bide-debug-protocol',
  files(
    'adapter.cpp',
    'breakpoints.cpp',
    'client.cpp',
    'framing.cpp',
    'requests_breakpoints.cpp',
    'requests_running.cpp',
    'requests_stacks.cpp',
    'requests_variables.cpp',
    'session.cpp',
    'threads.cpp',
  ),
  # JSON takes far longer to optimise than it takes to run.
  override_options: is_built_for_speed ? ['optimization=1'] : [],
  include_directories: project_root,
  dependencies: [bide_dep, language_dep, protocol_json_dep],
  build_by_default: false,
)
