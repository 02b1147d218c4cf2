// Questions about the structs of a Workspace's scripts.
#pragma once

#include <unordered_map>

#include "tools/analysis/known_type.hpp"
#include "tools/analysis/nodes.hpp"

namespace bide::tools::analysis {

using StructMember = vm::Structure::Member;

struct StructIndex {
    std::unordered_map<std::string_view, const StructMember*> members;
    bool is_whole = true;  ///< All of its members parsed.
};

/// Of a `structure` node.
StructIndex index_struct(const Node& declaration);
const StructIndex& index_of(const vm::Structure& structure);

/// Null unless the owner's struct is known, and has it.
const StructMember* find_member(const KnownType& owner, std::string_view name);

/// Two scripts may see two versions of one struct, which have the same signature. Either may be null.
bool is_same_struct(const vm::Structure* one, const vm::Structure* other);

/// Null unless the function is a constructor.
inline const vm::Structure* struct_made_by(const vm::Function* function) {
    return function != nullptr && !function->is_method() ? function->structure : nullptr;
}

}  // namespace bide::tools::analysis
