project(
  'bide', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2', 'werror=true', 'pkgconfig.relocatable=true',
  ],
)

cpp = meson.get_compiler('cpp')

# Scripts must compute the same on every platform, so arithmetic is never fused.
add_project_arguments(
  cpp.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-Wshadow=local', '-Wno-missing-field-initializers'),
  language: 'cpp',
)

# 32-bit x86 would otherwise compute with the x87, which rounds twice.
if host_machine.cpu_family() == 'x86'
  add_project_arguments(cpp.get_supported_arguments('-msse2', '-mfpmath=sse'), language: 'cpp')
endif

# g++ 12 sees overlaps and overflows that cannot happen, inside std::string and fmt.
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<13')
  add_project_arguments('-Wno-array-bounds', '-Wno-restrict', '-Wno-stringop-overflow', language: 'cpp')
endif

# Inside a game's build, only the library is wanted: it installs nothing, and a newer compiler's warning stops nothing.
standalone = not meson.is_subproject()
if not standalone
  add_project_arguments(cpp.get_supported_arguments('-Wno-error'), language: 'cpp')
endif
wanted = {'auto': standalone, 'true': true, 'false': false}

fmt_dep = dependency('fmt')
project_root = include_directories('.')

subdir('vm')
subdir('compiler')
subdir('runtime')
subdir('testing')
# What needs the sample game is left out with it.
crypt_dep = disabler()
if wanted[get_option('sample')]
  subdir('host-sample')
endif
if wanted[get_option('tools')]
  subdir('tools')
  subdir('tests/bench')
endif
subdir('tests/fuzz')
if wanted[get_option('tests')]
  subdir('tests')
endif
if standalone
  subdir('tests/portability')
  subdir('packaging')
endif
