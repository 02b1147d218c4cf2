crypt_tests = executable(
  'crypt-tests',
  files(
    'app_test.cpp', 'comments_test.cpp', 'engine_test.cpp', 'font_test.cpp', 'scene_test.cpp', 'sound_test.cpp',
    'view_test.cpp', '../main.cpp',
  ),
  dependencies: [crypt_dep, dependency('gtest'), dependency('icu-i18n'), dependency('icu-uc')],
  override_options: ['optimization=0'],
)
crypt_window_tests = disabler()
if not is_disabler(crypt_dep)
  crypt_window_tests = executable(
    'crypt-window-tests',
    files('window_test.cpp', '../main.cpp') + window_sources,
    dependencies: [crypt_dep, crypt_needs['sdl2'], crypt_needs['SDL2_image'], dependency('gtest')],
    override_options: ['optimization=0'],
  )
endif
