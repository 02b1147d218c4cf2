project('utfcpp', version: '3.2.3')

meson.override_dependency('utf8cpp', declare_dependency(include_directories: include_directories('source', is_system: true)))
