vm_arguments = get_option('portable_dispatch') ? ['-DBIDE_PORTABLE_DISPATCH'] : []

# These passes merge the handlers' jumps into one, which the processor then predicts badly.
vm_arguments += cpp.get_supported_arguments('-fno-gcse', '-fno-crossjumping', '-fno-tree-vectorize')

vm_sources = files(
  'aliases.cpp', 'code.cpp', 'collector.cpp', 'constants.cpp', 'control.cpp', 'disassembler.cpp', 'heap.cpp', 'instances.cpp', 'interpreter.cpp', 'lists.cpp', 'machine.cpp',
  'maps.cpp', 'member_hints.cpp', 'memory.cpp', 'messages.cpp', 'operations.cpp', 'pages.cpp', 'showing.cpp', 'strings.cpp', 'structs.cpp', 'tally.cpp', 'text.cpp', 'unwind.cpp',
  'variable_uses.cpp', 'vast_numbers.cpp', 'vec_keys.cpp', 'vecs.cpp',
)

vm_library = static_library(
  'bide-vm',
  vm_sources + (vm_sources.length() % unity_size == 0 ? filler : []),
  cpp_args: vm_arguments,
  include_directories: project_root,
  dependencies: [base_dep, language_dep, fmt_dep, xxhash_headers_dep],
  pic: true,
  gnu_symbol_visibility: 'hidden',
)
# runtime/verify/ builds it.
heap_verifier_sources = files('heap_verifier.cpp')
vm_dep = declare_dependency(link_with: vm_library, include_directories: project_root, dependencies: [base_dep, language_dep, fmt_dep])
