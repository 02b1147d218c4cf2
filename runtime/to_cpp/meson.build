preamble = configure_file(
  input: 'preamble.cpp.in',
  output: 'preamble.cpp',
  configuration: {
    'interface': import('fs').read('../../vm/compiled_interface.hpp'),
    'prelude': import('fs').read('prelude.hpp'),
  },
)

# Only the command and the tests link it. The C++ compiler takes far longer over its output than it takes to write that.
to_cpp_library = static_library(
  'to-cpp',
  preamble,
  files(
    'decode.cpp',
    'forms.cpp',
    'graph.cpp',
    'guess_built_ins.cpp',
    'guesser.cpp',
    'inlining.cpp',
    'library.cpp',
    'natives.cpp',
    'plan_entries.cpp',
    'program.cpp',
    'write_arithmetic.cpp',
    'write_built_ins.cpp',
    'write_calls.cpp',
    'write_containers.cpp',
    'write_control.cpp',
    'write_exits.cpp',
    'write_fields.cpp',
    'write_function.cpp',
    'write_values.cpp',
  ),
  dependencies: internals_dep,
  override_options: is_built_for_speed ? ['optimization=1'] : [],
  build_by_default: false,
)
