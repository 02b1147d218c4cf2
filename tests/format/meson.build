format_tests = executable(
  'format-tests',
  'format_test.cpp',
  'scrambling.cpp',
  '../main.cpp',
  cpp_args: ['-DBIDE_ROOT="@0@"'.format(meson.project_source_root())],
  dependencies: [format_dep, properties_dep, dependency('gtest')],
  override_options: ['optimization=0'],
)
