# The test runner, for the command and for games. It reaches inside the VM, so it goes with the static library.
testing_library = static_library(
  'bide-testing',
  sources['testing'],
  dependencies: internals_dep,
  build_by_default: standalone,
  install: standalone,
)

bide_testing_dep = declare_dependency(link_with: testing_library, dependencies: bide_dep)
meson.override_dependency('bide-testing', bide_testing_dep, static: true)
