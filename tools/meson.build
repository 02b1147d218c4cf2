json_dep = dependency('nlohmann_json', version: '>=3.11')

explore_library = static_library(
  'explore',
  files('explore/atlas.cpp', 'explore/frontier.cpp', 'explore/reading.cpp', 'explore/search.cpp', 'explore/state_graph.cpp', 'explore/walker.cpp'),
  dependencies: internals_dep,
)

subdir('format')

# What the playground's engine has in common with the command.
shared_tool_sources = files(
  'project/host_description.cpp',
  'project/json_file.cpp',
  'project/project.cpp',
  'stage/stand_ins.cpp',
  'analysis/built_in_types.cpp',
  'analysis/compilation.cpp',
  'analysis/hazards.cpp',
  'analysis/host_index.cpp',
  'analysis/known_type.cpp',
  'analysis/ledger.cpp',
  'analysis/meanings.cpp',
  'analysis/races.cpp',
  'analysis/review.cpp',
  'analysis/setting.cpp',
  'analysis/silencing.cpp',
  'analysis/slips/arguments.cpp',
  'analysis/slips/conditions.cpp',
  'analysis/slips/equality.cpp',
  'analysis/slips/idle_code.cpp',
  'analysis/slips/members.cpp',
  'analysis/slips/nil_results.cpp',
  'analysis/slips/operands.cpp',
  'analysis/slips/patterns.cpp',
  'analysis/slips/renames.cpp',
  'analysis/slips/texts.cpp',
  'analysis/structs.cpp',
  'analysis/type_facts.cpp',
  'analysis/types.cpp',
  'analysis/warnings.cpp',
  'analysis/workspace.cpp',
  'lines/line.cpp',
  'lines/po_text.cpp',
  'lines/script_file.cpp',
  'lines/translations.cpp',
  'lsp/built_in_docs.cpp',
  'lsp/completion.cpp',
  'lsp/descriptions.cpp',
  'lsp/line_hover.cpp',
  'lsp/navigation.cpp',
  'lsp/positions.cpp',
  'lsp/protocol.cpp',
  'lsp/script_types.cpp',
  'lsp/script_view.cpp',
  'lsp/struct_renaming.cpp',
  'commands/load_report.cpp',
)

if is_webassembly
  subdir('playground/engine')
  subdir_done()
endif

# The flags and the reports: CLI11 and JSON take far longer to optimise than these take to run.
cold_library = static_library(
  'command-line',
  files(
    'commands/check_report.cpp',
    'commands/compat_command.cpp',
    'commands/compat_report.cpp',
    'commands/explore_report.cpp',
    'commands/inspect_command.cpp',
    'dap/attach.cpp',
    'dap/plan.cpp',
    'main.cpp',
  ),
  cpp_args: ['-DBIDE_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [internals_dep, json_dep, dependency('CLI11', version: '>=2.1')],
  override_options: ['optimization=0'],
)

# The checker recurses deeper than the compiler, so the command has the stack that Linux gives.
stack_arguments = []
if is_windows
  stack_arguments = cpp.get_argument_syntax() == 'msvc' ? ['/STACK:8388608'] : ['-Wl,--stack,8388608']
endif

bide_command = executable(
  'bide',
  shared_tool_sources,
  'system/posix.cpp',
  'system/windows.cpp',
  'console/console.cpp',
  'console/interruption.cpp',
  'console/progress.cpp',
  'lines/csv.cpp',
  'lines/sheet.cpp',
  'lines/tagging.cpp',
  'repl/line_editor_posix.cpp',
  'repl/line_editor_windows.cpp',
  'repl/line_reader.cpp',
  'repl/raise_request.cpp',
  'repl/session.cpp',
  'repl/translator.cpp',
  'lsp/channel.cpp',
  'lsp/disk_watch.cpp',
  'lsp/formatting.cpp',
  'lsp/projects.cpp',
  'lsp/quick_fixes.cpp',
  'lsp/server.cpp',
  'lsp/transport.cpp',
  'lsp/uris.cpp',
  'dap/editions.cpp',
  'dap/launcher.cpp',
  'dap/run.cpp',
  'commands/check_command.cpp',
  'commands/chooser.cpp',
  'commands/dap_command.cpp',
  'commands/disassemble_command.cpp',
  'commands/explore_command.cpp',
  'commands/format_command.cpp',
  'commands/gathering.cpp',
  'commands/lines_check_command.cpp',
  'commands/lines_exchange_commands.cpp',
  'commands/lines_tag_command.cpp',
  'commands/lsp_command.cpp',
  'commands/native_command.cpp',
  'commands/native_library.cpp',
  'commands/pack_command.cpp',
  'commands/placing.cpp',
  'commands/process_report.cpp',
  'commands/profile.cpp',
  'commands/repl_command.cpp',
  'commands/run_command.cpp',
  'commands/test_command.cpp',
  'commands/trace_file.cpp',
  'commands/venues.cpp',
  'commands/watcher.cpp',
  cpp_args: ['-DBIDE_VERSION="@0@"'.format(meson.project_version())],
  # The linker keeps the first copy of a template that it meets, so the unoptimised ones come last.
  link_with: [explore_library, stage_library, tooling_library, testing_library, static_bide, cold_library, debug_library],
  dependencies: [
    tooling_dep,
    stage_dep,
    format_dep,
    json_dep,
    dependency('threads'),
    is_windows ? cpp.find_library('ws2_32') : [dependency('libedit', version: '>=3.1'), dependency('dl')],
  ],
  link_args: stack_arguments,
  install: standalone,
)
meson.override_find_program('bide', bide_command)
