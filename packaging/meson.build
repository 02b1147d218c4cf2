# What is installed beside the libraries and the command. Every path in it is relative, so the tree can be moved.
install_subdir('../runtime/include/bide', install_dir: get_option('includedir'))

# A host in C is linked without these.
cxx_libraries = [cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') == '' ? 'stdc++' : 'c++', 'm']

system_link_arguments = exception_arguments + host_link_arguments
foreach name : system_libraries + cxx_libraries
  system_link_arguments += '-l' + name
endforeach

# Given the library target, Meson would make hosts install the header-only packages that only Bide's build reads.
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'bide',
  description: 'A scripting language for games, whose scripts can be saved in the middle of anything',
  libraries: ['-L${libdir}', '-lbide'],
  libraries_private: system_link_arguments,
)
pkgconfig.generate(
  name: 'bide-c',
  description: 'The C API of Bide, as a shared library with a stable ABI',
  libraries: ['-L${libdir}', '-lbide-c'],
)
pkgconfig.generate(
  name: 'bide-testing',
  description: 'The runner of Bide script tests, with the static Bide that it needs',
  libraries: ['${libdir}/libbide-testing.a', '${libdir}/libbide.a'] + system_link_arguments,
)
if bide_debug_dep.found()
  pkgconfig.generate(
    name: 'bide-debug',
    description: 'The server that lets an editor debug a running game, with the static Bide that it needs',
    libraries: ['${libdir}/libbide-debug.a', '${libdir}/libbide.a'] + system_link_arguments + (is_windows ? ['-lws2_32'] : []),
  )
endif
pkgconfig.generate(
  name: 'bide-compiled',
  description: 'The flags for the C++ that `bide native` writes',
  extra_cflags: compiled_arguments,
)

cmake_folder = get_option('libdir') / 'cmake' / 'bide'
install_data('cmake/compile-scripts.cmake', install_dir: cmake_folder)
if import('fs').is_absolute(cmake_folder)
  way_to_prefix = get_option('prefix')
else
  way_to_prefix = '.'
  foreach part : cmake_folder.split('/')
    way_to_prefix = way_to_prefix / '..'
  endforeach
endif

# Meson's CMake module would only fill in these templates too, and needs CMake to do it.
foreach name : ['bide-config.cmake', 'bide-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'WAY_TO_PREFIX': way_to_prefix,
      'BINDIR': get_option('bindir'),
      'INCLUDEDIR': get_option('includedir'),
      'SYSTEM_LIBRARIES': ' '.join(system_libraries),
      'CXX_LIBRARIES': ' '.join(cxx_libraries),
      'LINK_OPTIONS': ';'.join(host_link_arguments),
      'POINTER_SIZE': cpp.sizeof('void*'),
    },
    install_dir: cmake_folder,
  )
endforeach
