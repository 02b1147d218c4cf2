api_sources = files(
  'binding.cpp',
  'call.cpp',
  'convert.cpp',
  'core.cpp',
  'description.cpp',
  'error.cpp',
  'files.cpp',
  'save.cpp',
  'value.cpp',
  'vm.cpp',
)
