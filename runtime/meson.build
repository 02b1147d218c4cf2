public_headers = include_directories('include')
is_windows = host_machine.system() == 'windows'
# A DLL of the C++ API would tie a host to one compiler and its runtime library.
is_only_static = is_windows or is_webassembly

# A pair of links that is written through a vector register reaches the next process late.
scheduler_arguments = cpp.get_supported_arguments('-fno-tree-slp-vectorize')

runtime_libraries = []
foreach part, arguments : {'runtime': scheduler_arguments, 'save': less_inlining, 'rare': size_arguments}
  runtime_libraries += static_library(
    'bide-' + part,
    sources[part],
    cpp_args: arguments,
    override_options: part == 'rare' ? size_options : [],
    include_directories: public_headers,
    dependencies: [compiler_dep, msgpack_headers_dep, zstd_dep, xxhash_headers_dep],
    pic: true,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

subdir('verify')

# It is compiled apart, so a C++ game links none of it.
c_library = static_library(
  'bide-c-api',
  sources['c'],
  cpp_args: is_windows ? ['-DBIDE_BUILDING_SHARED'] : [],
  include_directories: [public_headers, project_root],
  dependencies: [language_dep, fmt_dep, zstd_dep, boost_context_dep, msgpack_headers_dep],
  pic: true,
  gnu_symbol_visibility: 'inlineshidden',
)

# The shared library exports only what api/ and c/ define, so every function of the public headers belongs there.
export_map = meson.current_source_dir() / 'exports.map'
# g++ would guess what stands behind a virtual call, and so link fiber natives into every game.
api_arguments = cpp.get_id() == 'gcc' ? ['-fno-devirtualize-speculatively'] : []
libraries = build_target(
  'bide',
  sources['api'],
  target_type: is_only_static ? 'static_library' : 'both_libraries',
  include_directories: [public_headers, project_root],
  cpp_args: is_webassembly ? [] : api_arguments + cpp.get_supported_arguments('-fno-semantic-interposition', '-fvisibility-inlines-hidden'),
  dependencies: [language_dep, fmt_dep, zstd_dep, boost_context_dep, msgpack_headers_dep],
  link_whole: [base_library, syntax_library, vm_library, compiler_library, runtime_libraries, c_library, verifiers_in_library],
  link_args: cpp.get_supported_link_arguments('-Wl,--version-script=' + export_map, '-Wl,-Bsymbolic-functions'),
  link_depends: 'exports.map',
  pic: true,
  version: meson.project_version(),
  # The headers hold templates and layouts, so a host is rebuilt for each minor release.
  soversion: '.'.join([meson.project_version().split('.')[0], meson.project_version().split('.')[1]]),
  build_by_default: standalone,
  install: standalone,
)
static_bide = is_only_static ? libraries : libraries.get_static_lib()
# The C API alone. Its ABI is stable, so its name stays the same in every release.
c_export_map = meson.current_source_dir() / 'c' / 'exports.map'
c_shared_library = is_webassembly ? disabler() : shared_library(
  'bide-c',
  link_whole: c_library,
  link_with: static_bide,
  link_args: cpp.get_supported_link_arguments('-Wl,--version-script=' + c_export_map, '-Wl,-Bsymbolic-functions'),
  link_depends: 'c/exports.map',
  soversion: '1',
  build_by_default: standalone,
  install: standalone,
)
# What a host that links the static library must link too.
system_libraries = boost_context_dep.found() ? ['boost_context'] : []
# One that was fetched is inside the installed library.
foreach name, library : {'fmt': fmt_dep, 'zstd': zstd_dep}
  system_libraries += library.type_name() == 'internal' ? [] : [name]
endforeach

# What a host sees.
bide_dep = declare_dependency(link_with: static_bide, include_directories: public_headers, link_args: exception_arguments + host_link_arguments)
meson.override_dependency('bide', bide_dep, static: true)
# For the output of `bide native`. A dependency's arguments come after all of the game's.
compiled_arguments = cpp.get_argument_syntax() == 'msvc' ? ['/w', '/bigobj', '/fp:precise'] : ['-w', '-fno-fast-math', '-ffp-contract=off', '-fno-math-errno']
compiled_arguments += host_machine.cpu_family() == 'x86' ? cpp.get_supported_arguments('-msse2', '-mfpmath=sse') : []
meson.override_dependency('bide-compiled', declare_dependency(compile_args: compiled_arguments))
# For tests that look inside.
internals_dep = declare_dependency(dependencies: [bide_dep, language_dep, fmt_dep], include_directories: project_root)
