project('fmt', 'cpp', version: '9.1.0', default_options: ['warning_level=0', 'werror=false'])

headers = include_directories('include', is_system: true)
library = static_library(
  'fmt',
  'src/format.cc',
  include_directories: headers,
  # Bide catches what fmt throws, whatever a game turns off.
  cpp_args: meson.get_compiler('cpp').get_supported_arguments(
    host_machine.system() == 'emscripten' ? '-fwasm-exceptions' : '-fexceptions',
  ),
  override_options: ['unity=off'],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency('fmt', declare_dependency(link_with: library, include_directories: headers))
