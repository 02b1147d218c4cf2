add_languages('c', native: false)
c_tests = executable(
  'c-tests',
  files('host.c', 'lifetime_test.c', 'main.cpp', 'native_test.c', 'save_test.c', 'value_test.c'),
  dependencies: bide_dep,
  override_options: ['c_std=c99', 'optimization=0', 'unity=off'],
)
