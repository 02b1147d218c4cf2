vm_arguments = get_option('portable_dispatch') ? ['-DBIDE_PORTABLE_DISPATCH'] : []

# These passes merge the handlers' jumps into one, which the processor then predicts badly.
vm_arguments += cpp.get_supported_arguments('-fno-gcse', '-fno-crossjumping', '-fno-tree-vectorize')

vm_library = static_library(
  'bide-vm',
  sources['vm'],
  cpp_args: vm_arguments,
  include_directories: project_root,
  dependencies: [base_dep, language_dep, fmt_dep, xxhash_headers_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
vm_dep = declare_dependency(link_with: vm_library, include_directories: project_root, dependencies: [base_dep, language_dep, fmt_dep])
