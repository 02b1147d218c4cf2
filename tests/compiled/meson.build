compiling_dep = declare_dependency(
  link_with: static_library(
    'compiling',
    files('library.cpp', '../../tools/system/posix.cpp'),
    dependencies: [tooling_dep, dependency('dl')],
    override_options: ['optimization=0'],
  ),
  dependencies: tooling_dep,
)

compiled_programs = executable(
  'compiled-programs',
  files('arithmetic.cpp', 'programs.cpp'),
  dependencies: [compiling_dep, properties_dep],
  override_options: ['optimization=0'],
)

compiled_tests = executable(
  'compiled-tests',
  files('hosts_test.cpp', '../main.cpp'),
  dependencies: [compiling_dep, verifiers_dep, dependency('gtest')],
  override_options: ['optimization=0'],
)

compiled_crypt_test = executable(
  'compiled-crypt-test',
  files('crypt_test.cpp', '../main.cpp'),
  cpp_args: '-DBIDE_COMMAND="@0@"'.format(meson.project_build_root() / 'tools/bide'),
  dependencies: [compiling_dep, crypt_dep, dependency('gtest')],
  override_options: ['optimization=0'],
)
