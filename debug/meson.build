# The Debug Adapter Protocol, for `bide dap` and for games. It needs only the public headers and JSON.
protocol_json_dep = dependency('nlohmann_json', version: '>=3.11', required: wanted[get_option('tools')], disabler: true)

protocol_library = static_library(
  'bide-debug-protocol',
  files('framing.cpp'),
  include_directories: project_root,
  dependencies: [bide_dep, language_dep, protocol_json_dep],
  build_by_default: false,
)
