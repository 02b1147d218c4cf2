if not get_option('fuzz')
  subdir_done()
endif
assert(wanted[get_option('tools')], 'the fuzzers need -Dtools=true')

# The command without what reaches outside the process, which isolation.cpp and client.cpp stand in for.
fuzzed_tool_sources = shared_tool_sources
foreach source : [
  'console/console', 'lines/csv', 'lines/sheet', 'lines/tagging',
  'lsp/disk_watch', 'lsp/formatting', 'lsp/projects', 'lsp/quick_fixes', 'lsp/server', 'lsp/uris',
  'dap/editions', 'dap/launcher', 'dap/plan', 'dap/run',
  'commands/lines_check_command', 'commands/lines_exchange_commands', 'commands/lines_tag_command', 'commands/placing',
  'commands/venues',
]
  fuzzed_tool_sources += files('../../tools' / source + '.cpp')
endforeach
fuzzed_tools = static_library(
  'fuzzed-tools',
  fuzzed_tool_sources,
  cpp_args: ['-DBIDE_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [internals_dep, json_dep],
  override_options: ['unity_size=17'],
)

executable(
  'bide-fuzzer',
  'fuzzer.cpp', 'harness.cpp', 'save_items.cpp', 'targets.cpp', 'bundles.cpp', 'parcels.cpp', 'c_api.cpp',
  'scratch.cpp', 'isolation.cpp', 'messages.cpp', 'sheets.cpp', 'tools.cpp', 'descriptions.cpp',
  'client.cpp', 'lsp.cpp', 'dap.cpp',
  # Coverage of the harness would only slow the search and lead it astray.
  cpp_args: '-fno-sanitize=fuzzer-no-link',
  link_with: [fuzzed_tools, debug_library],
  dependencies: [stage_dep, tooling_dep, format_dep, json_dep, zstd_dep, msgpack_cxx_dep, xxhash_headers_dep],
  link_args: '-fsanitize=fuzzer',
  override_options: ['unity_size=7'],
)
