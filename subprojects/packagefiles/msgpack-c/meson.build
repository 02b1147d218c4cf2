project('msgpack-c', 'c', version: '4.0.0', default_options: ['warning_level=0', 'werror=false'])

subdir('include/msgpack')
headers = include_directories('include', 'include/msgpack', is_system: true)
# A game needs only the headers. The command's stage reads with the library.
library = static_library(
  'msgpack-c',
  files('src/objectc.c', 'src/unpack.c', 'src/zone.c'),
  include_directories: headers,
  override_options: ['unity=off'],
  build_by_default: false,
)
meson.override_dependency('msgpack-c', declare_dependency(link_with: library, include_directories: headers))
