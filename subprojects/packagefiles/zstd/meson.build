project('zstd', 'c', version: '1.5.4', default_options: ['warning_level=0', 'werror=false'])

library = static_library(
  'zstd',
  import('fs').read('sources.txt').split(),
  c_args: ['-DZSTD_DISABLE_ASM', '-DZSTD_TRACE=0'],
  override_options: ['unity=off'],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency('libzstd', declare_dependency(link_with: library, include_directories: include_directories('lib', is_system: true)))
