crypt_tests = executable(
  'crypt-tests',
  files('app_test.cpp', 'engine_test.cpp', 'scene_test.cpp', 'view_test.cpp', '../main.cpp'),
  dependencies: [crypt_dep, dependency('gtest')],
  override_options: ['optimization=0'],
)
