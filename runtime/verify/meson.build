# They run after every collection, so they are optimised in any build.
verifiers_library = static_library(
  'bide-verifiers',
  sources['verifiers'],
  include_directories: [public_headers, project_root],
  dependencies: [language_dep, fmt_dep],
  # A checked build is not optimised, and runs these after every collection.
  override_options: get_option('checked') ? ['optimization=1'] : [],
  pic: true,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
# Only a checked library has them. In any other build, the tests that turn them on bring them along.
verifiers_in_library = get_option('checked') ? [verifiers_library] : []
verifiers_dep = declare_dependency(link_whole: get_option('checked') ? [] : [verifiers_library])
