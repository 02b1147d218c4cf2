project(
  'bide', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # From Meson 1.8 on, a subproject's defaults would win over the game's build type.
  default_options: meson.is_subproject() ? ['cpp_std=c++20'] : [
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

# The sources are UTF-8 whatever the code page, and an object file may have more than 65,535 sections.
if cpp.get_argument_syntax() == 'msvc'
  add_project_arguments('/utf-8', '/bigobj', language: 'cpp')
elif host_machine.system() == 'windows'
  add_project_arguments(cpp.get_supported_arguments('-Wa,-mbig-obj'), language: 'cpp')
endif

# A section for each function lets a game's linker drop what the game never calls.
# With MinGW's linker, that is untried.
host_link_arguments = []
if host_machine.system() != 'windows'
  add_project_arguments(cpp.get_supported_arguments('-ffunction-sections', '-fdata-sections'), language: 'cpp')
  host_link_arguments = cpp.get_supported_link_arguments(host_machine.system() == 'darwin' ? '-Wl,-dead_strip' : '-Wl,--gc-sections')
endif

# What no script spends its time in is built smaller. docs/reference/performance.md gives the gain and the cost.
is_built_for_speed = get_option('optimization') in ['2', '3']
size_options = is_built_for_speed ? ['optimization=s'] : []
size_arguments = []
less_inlining = []
if is_built_for_speed and cpp.get_id() == 'gcc'
  add_project_arguments('--param=max-inline-recursive-depth=0', '--param=max-inline-recursive-depth-auto=0', language: 'cpp')
  # At -Os it takes an empty std::optional to be read.
  size_arguments = ['-Wno-maybe-uninitialized']
  less_inlining = [
    '-fno-inline-functions', '--param=max-inline-insns-single=20', '-freorder-blocks-algorithm=simple',
    '-fno-reorder-blocks-and-partition', '-fno-align-functions', '-fno-align-jumps',
  ]
endif

if get_option('checked')
  add_project_arguments('-DBIDE_CHECKED', language: 'cpp')
endif

# Inside a game's build, only the library is wanted: it installs nothing, and a newer compiler's warning stops nothing.
standalone = not meson.is_subproject()
if not standalone
  add_project_arguments(cpp.get_supported_arguments('-Wno-error'), language: 'cpp')
endif
wanted = {'auto': standalone, 'true': true, 'false': false}

# The least versions are the oldest that Bide is tested with. What the system lacks is fetched, by subprojects/*.wrap.
fmt_dep = dependency('fmt', version: '>=9.1')
zstd_dep = dependency('libzstd', version: '>=1.5')
# Windows has fibers of its own, and WebAssembly has none.
fibers = get_option('fibers').require(host_machine.system() != 'emscripten', error_message: 'WebAssembly has no fibers')
if host_machine.system() == 'windows'
  boost_context_dep = dependency('', required: false)
  has_fibers = fibers.allowed()
else
  boost_context_dep = dependency('boost', modules: ['context'], version: '>=1.74', required: fibers)
  has_fibers = boost_context_dep.found()
endif
if not has_fibers
  add_project_arguments('-DBIDE_NO_FIBERS', language: 'cpp')
endif
msgpack_dep = dependency('msgpack-c', 'msgpack', version: '>=4.0')
# The libraries read only the headers of the rest.
xxhash_headers_dep = dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true, includes: true)
# These two may be installed as bare headers.
utf8_headers_dep = dependency('utf8cpp', required: not cpp.has_header('utf8cpp/utf8.h'))
msgpack_cxx_dep = dependency('msgpack-cxx', required: not cpp.has_header('msgpack/unpack.hpp'))
msgpack_headers_dep = [msgpack_dep.partial_dependency(compile_args: true, includes: true), msgpack_cxx_dep]

# Bide's own sources need these, whatever a game turns off. A dependency's arguments come after all of the game's.
language_arguments = ['-fexceptions', '-frtti']
if not standalone or get_option('cpp_args') != []
  language_arguments += ['-fno-fast-math', '-ffp-contract=off', '-fno-math-errno']
endif
# Emscripten catches nothing unless both the compiler and the linker are told to.
is_webassembly = host_machine.system() == 'emscripten'
exception_arguments = is_webassembly ? ['-fwasm-exceptions'] : []
language_dep = declare_dependency(compile_args: cpp.get_supported_arguments(language_arguments) + exception_arguments)

project_root = include_directories('.')

sources = {}
foreach line : import('fs').read('sources.txt').split('\n')
  line = line.strip()
  if line.startswith('[')
    part = line.substring(1, -1)
  elif line != '' and not line.startswith('#')
    sources += {part: sources.get(part, []) + files(line)}
  endif
endforeach
foreach part, listed : sources
  if listed.length() % get_option('unity_size') == 0
    sources += {part: listed + files('base/nothing.cpp')}
  endif
endforeach

subdir('base')
subdir('vm')
subdir('compiler')
subdir('runtime')
subdir('runtime/testing')
subdir('runtime/to_cpp')
subdir('runtime/tooling')
subdir('debug')
# Tests play on the stage, with or without the command.
subdir('tools/stage')
# What needs the sample game is left out with it.
crypt_dep = disabler()
crypt_command = disabler()
minimal_c_host = disabler()
if wanted[get_option('sample')]
  subdir('host-sample')
endif
bide_command = disabler()
format_dep = disabler()
if wanted[get_option('tools')]
  subdir('tools')
  if not is_windows and not is_webassembly
    subdir('tests/bench')
  endif
endif
subdir('tests/fuzz')
if wanted[get_option('tests')]
  subdir('tests')
endif
if standalone
  subdir('tests/portability')
  subdir('packaging')
endif
