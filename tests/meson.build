test_sources = files(
  'api/binding_test.cpp',
  'api/budget_test.cpp',
  'api/tick_budget_test.cpp',
  'api/sandbox_test.cpp',
  'api/mod_removal_test.cpp',
  'api/callable_test.cpp',
  'api/calling_test.cpp',
  'api/cheap_call_test.cpp',
  'api/choose_test.cpp',
  'api/struct_test.cpp',
  'api/debug_test.cpp',
  'api/describe_test.cpp',
  'api/directing_test.cpp',
  'api/dynamic_test.cpp',
  'api/fiber_test.cpp',
  'api/files_test.cpp',
  'api/history_test.cpp',
  'api/kept_test.cpp',
  'api/parcel_test.cpp',
  'api/parcel_patch_test.cpp',
  'api/limits_test.cpp',
  'api/pointer_tags_test.cpp',
  'api/loading_test.cpp',
  'api/objects_test.cpp',
  'api/overload_test.cpp',
  'api/patch_property_test.cpp',
  'api/patch_test.cpp',
  'api/process_test.cpp',
  'api/rename_test.cpp',
  'api/save_test.cpp',
  'api/spread_save_test.cpp',
  'api/skip_property_test.cpp',
  'api/standard_types_test.cpp',
  'api/trace_test.cpp',
  'api/vec_test.cpp',
  'core/bundle_test.cpp',
  'core/compiler_test.cpp',
  'core/habits_test.cpp',
  'core/long_strings_test.cpp',
  'core/group_test.cpp',
  'core/maths_test.cpp',
  'core/relinking_test.cpp',
  'core/saved_state_test.cpp',
  'core/stall_watch_test.cpp',
  'core/verifier_test.cpp',
  'core/versions_test.cpp',
  'main.cpp',
)

bide_tests = executable(
  'bide-tests',
  test_sources,
  cpp_args: ['-DBIDE_TESTS_FOLDER="@0@"'.format(meson.current_source_dir())],
  dependencies: [stage_dep, verifiers_dep, dependency('gtest')],
  # These take far longer to optimise than to run.
  override_options: ['optimization=0'],
)

# It links the syntax library and no VM.
syntax_tests = executable(
  'syntax-tests',
  'core/syntax_test.cpp',
  'main.cpp',
  cpp_args: ['-DBIDE_ROOT="@0@"'.format(meson.project_source_root())],
  dependencies: [syntax_dep, dependency('gtest')],
  override_options: ['optimization=0'],
)

subdir('c')

# The rest needs POSIX. `./dev portability windows` runs those above.
if host_machine.system() == 'windows'
  subdir_done()
endif

# Only this links ICU.
text_tests = executable(
  'text-tests',
  'api/text_test.cpp',
  'main.cpp',
  dependencies: [internals_dep, dependency('gtest'), dependency('icu-i18n'), dependency('icu-uc')],
  override_options: ['optimization=0'],
)

# The sanitizer checks virtual calls by their RTTI, so that build alone has it.
frozen_hosts = []
foreach version : ['v1', 'v2']
  frozen_hosts += executable(
    'host-' + version,
    'frozen/host_@0@.cpp'.format(version),
    cpp_args: ['-fno-exceptions', '-Wpedantic'],
    dependencies: [bide_testing_dep, bide_debug_dep],
    override_options: ['cpp_rtti=@0@'.format(get_option('b_sanitize').contains('undefined')), 'optimization=0'],
  )
endforeach

# It includes the header of its own release.
frozen_hosts += executable(
  'c-host-v2',
  'frozen/host_v2.c',
  dependencies: bide_dep,
  override_options: ['c_std=c99', 'optimization=0', 'unity=off'],
)

built_ins_page = executable('built-ins-page', 'built_ins_page.cpp', dependencies: tooling_dep, override_options: ['optimization=0'])

attach_host = executable('attach-host', 'dap/attach_host.cpp', dependencies: bide_debug_dep, override_options: ['optimization=0'])

starved_host = executable('starved-host', 'api/starved_host.cpp', dependencies: bide_dep, override_options: ['optimization=0'])

# The second has its own copy of the one part that knows of the option, and links no Boost.
fiber_option_hosts = [
  executable('host-with-fibers', 'api/fiber_option_host.cpp', dependencies: bide_dep, override_options: ['optimization=0']),
  executable(
    'host-without-fibers',
    'api/fiber_option_host.cpp',
    sources['api'],
    cpp_args: '-DBIDE_NO_FIBERS',
    include_directories: [public_headers, project_root],
    dependencies: [compiler_dep, zstd_dep, msgpack_headers_dep],
    link_with: [runtime_libraries, verifiers_in_library],
    override_options: ['optimization=0'],
  ),
]

# It shows little without ThreadSanitizer, so only `./dev thread-test` builds it.
threaded_host = executable(
  'threaded-host',
  'api/threaded_host.cpp',
  dependencies: [bide_dep, dependency('threads')],
  build_by_default: false,
)

# The tests in locale/ load it into the real programs.
adopt_locale = shared_module('adopt-locale', 'locale/adopt.cpp', override_options: ['optimization=0', 'b_sanitize=none'])

subdir('crypt')
subdir('faults')
subdir('properties')
subdir('format')
subdir('edits')
subdir('compiled')

# The suites. Meson starts the tests in this order, so the longest come first.

python = find_program('/usr/bin/python3', 'python3')
here = meson.current_source_dir()
root = meson.project_source_root()
sanitized = get_option('b_sanitize').contains('address')

# Meson would fill all that malloc gives, which changes what the tests of limits measure.
common = {'timeout': 1800, 'env': {'BIDE_BUILD': meson.project_build_root(), 'MALLOC_PERTURB_': '0'}}
gtest = common + {'protocol': 'gtest', 'args': ['--gtest_brief=1']}
in_root = common + {'workdir': root}
# pytest finds the cases of each *_test.py, so a new one needs no line here.
pytest = common + {'protocol': 'tap', 'workdir': here}
tap = ['-B', here / 'tap.py']
walkthrough = 'crypt/playing_test.py::test_walkthrough_wins'

test('snippets', python, args: tap + ['snippets_test.py', 'links_test.py'], suite: 'snippets', kwargs: pytest,
  depends: [bide_command, libraries, c_shared_library, testing_library, debug_library])
# These compile the output of `bide native`, with BIDE_COMPILER if it is set, or else with c++ unoptimised.
test('compiled scripts and patches', python, args: tap + ['compiled'], suite: 'compiled', kwargs: pytest, depends: bide_command)
test('compiled programs', compiled_programs, suite: 'compiled', kwargs: in_root)
test('compiled code in a host', compiled_tests, suite: 'compiled', kwargs: gtest)
test('compiled Crypt', compiled_crypt_test, suite: 'compiled', kwargs: gtest, depends: bide_command)
test('command line', python, args: tap + ['command'], suite: 'command', kwargs: pytest,
  depends: [bide_command, failing_disk])
test('debug adapter', python, args: tap + ['dap'], suite: 'dap', kwargs: pytest,
  depends: [bide_command, attach_host, crypt_command])
test('recordings', python, args: tap + ['crypt', '--deselect', walkthrough], suite: 'crypt', kwargs: pytest,
  depends: [bide_command, crypt_command])
test('api', bide_tests, suite: 'api', kwargs: gtest)
test('the C API, and every third allocation failed', c_tests, args: ['3'], suite: 'api', kwargs: common)
test('the C ABI', python, args: tap + ['c'], suite: 'c-abi', kwargs: pytest,
  depends: [c_shared_library, libraries, minimal_c_host])
test('fiber option', python, args: tap + ['fiber_option_test.py'], suite: 'api', kwargs: pytest,
  depends: [fiber_option_hosts, starved_host])
test('texts', text_tests, suite: 'api', kwargs: gtest)
test('syntax', syntax_tests, suite: 'syntax', kwargs: gtest)
test('format', format_tests, suite: 'format', kwargs: gtest)
test('own scripts are formatted', find_program('format/own-scripts'), args: [bide_command.full_path(), '--check'], suite: 'format',
  kwargs: in_root, depends: bide_command)
test('frozen', python, args: tap + ['frozen'], suite: 'frozen', kwargs: pytest,
  depends: [bide_command, crypt_command, frozen_hosts])
test('a traced host that runs out of memory', starved_host, suite: 'faults', kwargs: in_root)
test('every seventh allocation failed in turn', fault_programs['starve'], args: ['7'], suite: 'faults', kwargs: in_root)
test('a short soak', fault_programs['soak'], args: ['200000'], suite: 'faults', kwargs: in_root)

# Sanitized code is slow, so it gets the hardest run of the scripts, and fewer generated programs.
foreach flags : sanitized ? [['--gc-stress', '--stress']] : [[], ['--stress'], ['--no-optimise'], ['--gc-stress']]
  test(' '.join(['scripts'] + flags), bide_command, args: ['test', 'scripts/tests'] + flags, suite: 'scripts', kwargs: in_root)
endforeach
test('the hash of a million results', bide_command, args: ['test', 'tests/portability/scripts/maths.bide'], suite: 'scripts',
  kwargs: in_root)
test('generated programs', bide_properties, args: sanitized ? ['--seed', '1', '--count', '20'] : [], suite: 'properties',
  kwargs: in_root)
test('generated edits', bide_edits, args: sanitized ? ['--count', '20'] : [], suite: 'edits', kwargs: in_root)

test('patches', python, args: tap + ['patches'], suite: 'patches', kwargs: pytest, depends: bide_command)
test('decimal comma', python, args: tap + ['locale'], suite: 'locale', kwargs: pytest,
  depends: [bide_command, crypt_command, adopt_locale])
test('walkthrough', python, args: tap + [walkthrough], suite: ['crypt', 'walkthrough'], kwargs: pytest, depends: crypt_command)
test('listings', python, args: tap + ['codegen'], suite: 'codegen', kwargs: pytest, depends: bide_command)
test('fresh lexers', find_program('../packaging/generate-lexers'), args: '--check', suite: 'syntax', kwargs: in_root)
test('layers', python, args: tap + ['layers'], suite: 'layers', kwargs: pytest, depends: bide_command)
test('parts', crypt_tests, suite: ['crypt', 'crypt-parts'], kwargs: gtest)
test('keyboards, gamepads and the speaker', crypt_window_tests, suite: 'crypt', kwargs: gtest)
test('scripts with stand-ins', bide_command, args: ['test', 'host-sample/tests', '--stress'], suite: 'crypt', kwargs: in_root)
test('the page of built-ins', built_ins_page, args: root / 'docs/reference/built-ins.md', suite: 'snippets', kwargs: in_root)
test('demo', find_program('demo'), args: bide_command.full_path(), suite: 'demo', kwargs: in_root, depends: bide_command)
if get_option('b_sanitize').contains('thread')
  test('threads', threaded_host, suite: 'threads', kwargs: in_root)
endif
