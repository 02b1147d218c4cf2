crypt_tests = executable(
  'crypt-tests',
  files('app_test.cpp', 'engine_test.cpp', 'scene_test.cpp', 'view_test.cpp', '../main.cpp'),
  dependencies: [crypt_dep, dependency('gtest')],
  cpp_pch: get_option('precompile') ? ['precompiled/crypt_tests.hpp'] : [],
  override_options: ['optimization=0'],
)
test('crypt', crypt_tests, protocol: 'gtest', timeout: 300)
