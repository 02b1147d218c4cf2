#include "compiler/patch/effects.hpp"

#include "compiler/resolve/structures.hpp"

namespace bide::compiler {

const vm::Native* native_named(const Node& node) {
    const bool is_native = node.kind == NodeKind::name && node.symbol->kind == Symbol::Kind::native;
    return is_native && node.symbol->value.is<vm::Native>() ? node.symbol->value.as<vm::Native>() : nullptr;
}

bool acts_by_itself(const Node& node) {
    if (node.kind == NodeKind::call) {
        const vm::Native* native = native_named(Call{node}.callee());
        return native != nullptr ? !native->is_repeatable : structure_made_by(node) == nullptr;
    }
    return node.kind == NodeKind::assignment || node.kind == NodeKind::variable || node.kind == NodeKind::throw_value ||
           node.kind == NodeKind::spawn_call || node.kind == NodeKind::spawn_block;
}

bool is_exit(const Node& node) {
    return node.traits().returns || node.kind == NodeKind::break_loop || node.kind == NodeKind::continue_loop;
}

bool is_guard(const Node& node) {
    if (!node.traits().has_arms) return false;
    for (const Node& child : node) {
        if (is_exit(child.kind == NodeKind::block && !child.children().empty() ? child.children().back() : child))
            return true;
    }
    return false;
}

}  // namespace bide::compiler
