project('xxhash', version: '0.8.1')

meson.override_dependency('libxxhash', declare_dependency(include_directories: include_directories('.', is_system: true)))
