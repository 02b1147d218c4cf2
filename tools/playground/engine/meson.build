# A library, so that an edit of the engine does not compile these again.
shared_tools_library = static_library('shared-tools', shared_tool_sources, dependencies: [internals_dep, json_dep])

executable(
  'engine',
  'editor.cpp',
  'engine.cpp',
  'entry.cpp',
  'exploring.cpp',
  'files.cpp',
  'performance.cpp',
  'saves.cpp',
  'scene.cpp',
  'session.cpp',
  'transcript.cpp',
  'waiting.cpp',
  name_suffix: 'mjs',
  link_with: [shared_tools_library, explore_library],
  dependencies: [tooling_dep, stage_dep, format_dep, json_dep],
  link_args: [
    '-sMODULARIZE', '-sEXPORT_ES6', '-sENVIRONMENT=web,worker', '-sDYNAMIC_EXECUTION=0', '--no-entry',
    '-sALLOW_MEMORY_GROWTH', '-sMAXIMUM_MEMORY=1GB', '-sINITIAL_MEMORY=48MB', '-sSTACK_SIZE=8MB',
    '-sEXPORTED_FUNCTIONS=_engine_answer,_malloc,_free',
    '-sDEFAULT_LIBRARY_FUNCS_TO_INCLUDE=$stackSave,$stackRestore',
    '--post-js', meson.current_source_dir() / 'answer.js',
  ],
  link_depends: 'answer.js',
)
