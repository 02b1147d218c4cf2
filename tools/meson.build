bide_command = executable(
  'bide',
  'console.cpp',
  'expectations.cpp',
  'inspect_command.cpp',
  'junit.cpp',
  'main.cpp',
  'player.cpp',
  'run_command.cpp',
  'stage.cpp',
  'stage_data.cpp',
  'test_command.cpp',
  cpp_args: ['-DBIDE_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [
    internals_dep,
    dependency('CLI11'),
    dependency('fmt'),
    dependency('msgpack-c', 'msgpack'),
    dependency('nlohmann_json'),
  ],
  install: true,
  # Optimising CLI11 and nlohmann under the sanitizers takes long, and the time of a test is not spent in them.
  override_options: get_option('b_sanitize') == 'none' ? [] : ['optimization=0'],
)
