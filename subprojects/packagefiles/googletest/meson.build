project('googletest', 'cpp', version: '1.12.1', default_options: ['warning_level=0', 'werror=false'])

headers = include_directories('googletest/include', is_system: true)
library = static_library(
  'gtest',
  'googletest/src/gtest-all.cc',
  include_directories: [headers, 'googletest'],
  override_options: ['unity=off'],
)
meson.override_dependency('gtest', declare_dependency(link_with: library, include_directories: headers, dependencies: dependency('threads')))
