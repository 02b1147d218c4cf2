test_sources = files(
  'api/binding_test.cpp',
  'api/budget_test.cpp',
  'api/calling_test.cpp',
  'api/describe_test.cpp',
  'api/directing_test.cpp',
  'api/fiber_test.cpp',
  'api/history_test.cpp',
  'api/limits_test.cpp',
  'api/objects_test.cpp',
  'api/patch_property_test.cpp',
  'api/patch_test.cpp',
  'api/process_test.cpp',
  'api/save_test.cpp',
  'api/skip_property_test.cpp',
  'api/standard_types_test.cpp',
  'api/trace_test.cpp',
  'core/compiler_test.cpp',
  'core/habits_test.cpp',
  'core/saved_state_test.cpp',
  'core/stall_watch_test.cpp',
  'main.cpp',
)

bide_tests = executable(
  'bide-tests',
  test_sources,
  files('../tools/stage/stage.cpp', '../tools/stage/stage_data.cpp'),
  cpp_args: ['-DBIDE_TESTS_FOLDER="@0@"'.format(meson.current_source_dir())],
  dependencies: [bide_testing_dep, internals_dep, dependency('gtest'), msgpack_dep],
  # These take far longer to optimise than to run.
  override_options: ['optimization=0'],
)
test('api', bide_tests, protocol: 'gtest', timeout: 300)

# tests/frozen/run runs it. The sanitizer checks virtual calls by their RTTI, so that build alone has it.
executable(
  'host-v1',
  'frozen/host_v1.cpp',
  cpp_args: ['-fno-exceptions', '-Wpedantic'],
  dependencies: bide_testing_dep,
  override_options: ['cpp_rtti=@0@'.format(get_option('b_sanitize').contains('undefined')), 'optimization=0'],
)

starved_host = executable('starved-host', 'api/starved_host.cpp', dependencies: bide_dep, override_options: ['optimization=0'])
test('starved host', starved_host)

# It shows little without ThreadSanitizer, so only `./dev thread-test` builds it.
executable(
  'threaded-host',
  'api/threaded_host.cpp',
  dependencies: [bide_dep, dependency('threads')],
  build_by_default: false,
)

# tests/locale/run loads it into the real programs.
shared_module('adopt-locale', 'locale/adopt.cpp', override_options: ['optimization=0', 'b_sanitize=none'])

subdir('crypt')
subdir('faults')
subdir('properties')
