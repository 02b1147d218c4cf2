add_languages('c', native: false)
c_tests = executable(
  'c-tests',
  files('host.c', 'lifetime_test.c', 'main.cpp', 'native_test.c', 'save_test.c', 'value_test.c'),
  dependencies: bide_dep,
  # Its `operator new` would not reach into a DLL of the C++ library.
  link_args: is_windows ? ['-static'] : [],
  override_options: ['c_std=c99', 'optimization=0', 'unity=off'],
)
