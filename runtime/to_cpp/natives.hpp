#pragma once

#include "runtime/built_ins/table.hpp"
#include "runtime/to_cpp/graph.hpp"

// What the translator knows of the native that a CallNative calls.
namespace bide::to_cpp {

struct BuiltInRow {
    std::string_view name;
    runtime::BuiltInTrait trait;
    std::string_view result;
};

// Null for one that stands for syntax.
const BuiltInRow* row_of(std::string_view name);

// Empty for the host's.
std::string_view built_in_name(const Node& call);
// Whether a function that is written in Bide takes the call over, with the same arguments.
bool is_handed_over(const Node& call);
Passage passage_of_native(const Node& call, const vm::Script& caller);

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

}  // namespace bide::to_cpp
