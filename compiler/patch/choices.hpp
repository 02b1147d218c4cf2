#pragma once

#include "compiler/patch/match.hpp"

namespace bide::compiler {

// The new position of each option of an old `choose`, or vm::no_index. They match by id, or else by wording, or else by
// an arm that no other option has.
vm::Vector<uint32_t> align_options(Versions versions, const Node& old_choose, const Node& new_choose);

// Whether what the `for` of the old option gave its variables means the same to the new one.
bool takes_same_items(const Node& old_option, const Node& new_option);

// What each variation and option of an old version has become, by its old offset.
using Successors = vm::HashMap<uint32_t, Match::Pair>;
Successors find_successors(vm::Memory& memory, std::span<const Match* const> matches);

}  // namespace bide::compiler
