project('msgpack-cxx', version: '4.1.3')

meson.override_dependency('msgpack-cxx', declare_dependency(include_directories: include_directories('include', is_system: true)))
