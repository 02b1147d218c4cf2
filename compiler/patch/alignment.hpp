#pragma once

#include "compiler/patch/content.hpp"

namespace bide::compiler {

// The two versions of a script, as those who compare them need them.
struct Versions {
    vm::Memory& memory;
    Fingerprints& before;
    Fingerprints& after;
};

struct Aligned {
    const Node* old_node;
    const Node* new_node;
};

// The local variable that the statement declares, or null.
const Symbol* local_declared_by(const Node& statement);

// Pairs off the statements of two bodies, in order. One of a pair may be inside an `if`, a `try` or braces that the
// other is not.
vm::Vector<Aligned> align_statements(Versions versions, const Node& old_body, const Node& new_body);

// Pairs off the bodies of the arms of two `if` chains, in any order.
vm::Vector<Aligned> align_arms(Versions versions, const Node& old_chain, const Node& new_chain);

// Pairs off those of their conditions that hold a call.
vm::Vector<Aligned> align_conditions(Versions versions, const Node& old_chain, const Node& new_chain);

// Pairs off the statements of two `once`, `sequence`, `cycle` or `shuffle` statements, in any order.
vm::Vector<Aligned> align_variations(Versions versions, const Node& old_node, const Node& new_node);

// Pairs off the branches of two `together` or `race` statements, in any order.
vm::Vector<Aligned> align_branches(Versions versions, const Node& old_block, const Node& new_block);

}  // namespace bide::compiler
