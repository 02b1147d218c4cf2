subdir('api')

public_headers = include_directories('include')

runtime_sources = files(
  'scheduling/budgets.cpp',
  'scheduling/channels.cpp',
  'scheduling/failures.cpp',
  'scheduling/forks.cpp',
  'scheduling/inboxes.cpp',
  'scheduling/kept.cpp',
  'scheduling/listeners.cpp',
  'scheduling/locks.cpp',
  'scheduling/objects.cpp',
  'scheduling/parcels.cpp',
  'scheduling/pauses.cpp',
  'scheduling/process_table.cpp',
  'scheduling/runs.cpp',
  'scheduling/scheduler.cpp',
  'scheduling/skip_clock.cpp',
  'scheduling/skips.cpp',
  'scheduling/stack_traces.cpp',
  'scheduling/tick_budget.cpp',
  'scheduling/variations.cpp',
  'scripts/bundle_contents.cpp',
  'scripts/internal_scripts.cpp',
  'scripts/script_cache.cpp',
  'scripts/seen_renames.cpp',
  'scripts/supersede.cpp',
  'patch/catch_up.cpp',
  'patch/compatibility.cpp',
  'patch/edit_finder.cpp',
  'patch/footholds.cpp',
  'patch/inferred_runs.cpp',
  'patch/instance_migration.cpp',
  'patch/intent.cpp',
  'patch/late_fixes.cpp',
  'patch/likely_renames.cpp',
  'patch/listener_fixes.cpp',
  'patch/migration.cpp',
  'patch/mover.cpp',
  'patch/parameters.cpp',
  'patch/patches.cpp',
  'patch/renaming.cpp',
  'patch/substitution.cpp',
  'patch/variation_migration.cpp',
  'patch/pure_expressions.cpp',
  'language/catalogue.cpp',
  'language/languages.cpp',
  'language/po.cpp',
  'runtime.cpp',
  'observe/describe.cpp',
  'observe/timeline.cpp',
  'observe/tracer.cpp',
  'built_ins/assertions.cpp',
  'built_ins/bits.cpp',
  'built_ins/choices.cpp',
  'built_ins/containers.cpp',
  'built_ins/dialogue.cpp',
  'built_ins/general.cpp',
  'built_ins/items.cpp',
  'built_ins/numbers.cpp',
  'built_ins/processes.cpp',
  'built_ins/strings.cpp',
  'built_ins/vecs.cpp',
  'save/bundle_file.cpp',
  'save/cargo.cpp',
  'save/file.cpp',
  'save/frame_layout.cpp',
  'save/identity.cpp',
  'save/kept.cpp',
  'save/long_strings.cpp',
  'save/numbering.cpp',
  'save/read_code.cpp',
  'save/read_data.cpp',
  'save/read_processes.cpp',
  'save/read_sources.cpp',
  'save/reader.cpp',
  'save/renames.cpp',
  'save/restore.cpp',
  'save/stow.cpp',
  'save/stray_constants.cpp',
  'save/stubs.cpp',
  'save/runs.cpp',
  'save/script_table.cpp',
  'save/texts.cpp',
  'save/unpacker.cpp',
  'save/variations.cpp',
  'save/write_data.cpp',
  'save/writer.cpp',
)

runtime_library = static_library(
  'bide-runtime',
  runtime_sources + (runtime_sources.length() % unity_size == 0 ? filler : []),
  include_directories: public_headers,
  dependencies: [compiler_dep, msgpack_headers_dep, zstd_dep, xxhash_headers_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)

subdir('verify')

# The shared library exports only what api/ defines, so every function of the public headers belongs there.
export_map = meson.current_source_dir() / 'exports.map'
libraries = both_libraries(
  'bide',
  api_sources + (api_sources.length() % unity_size == 0 ? filler : []),
  include_directories: [public_headers, project_root],
  cpp_args: cpp.get_supported_arguments('-fno-semantic-interposition', '-fvisibility-inlines-hidden'),
  dependencies: [language_dep, fmt_dep, zstd_dep, boost_context_dep, msgpack_headers_dep],
  link_whole: [base_library, syntax_library, vm_library, compiler_library, runtime_library, verifiers_in_library],
  link_args: cpp.get_supported_link_arguments('-Wl,--version-script=' + export_map, '-Wl,-Bsymbolic-functions'),
  link_depends: 'exports.map',
  version: meson.project_version(),
  # The headers hold templates and layouts, so a host is rebuilt for each minor release.
  soversion: '.'.join([meson.project_version().split('.')[0], meson.project_version().split('.')[1]]),
  build_by_default: standalone,
  install: standalone,
)
# What a host that links the static library must link too.
system_libraries = ['boost_context', 'fmt', 'zstd']

# What a host sees.
bide_dep = declare_dependency(link_with: libraries.get_static_lib(), include_directories: public_headers)
meson.override_dependency('bide', bide_dep, static: true)
# For tests that look inside.
internals_dep = declare_dependency(dependencies: [bide_dep, language_dep, fmt_dep], include_directories: project_root)
