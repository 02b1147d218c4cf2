#include "tools/analysis/hazards.hpp"

namespace bide::tools::analysis {
namespace {

/// Like `contains`, but only in the code that this process runs there and then.
template <class Test>
bool runs(const Node& node, const Test& test) {
    if (runs_apart(node)) return false;
    if (test(node)) return true;
    for (const Node& child : node.kind == NodeKind::spawn_call ? SpawnCall{node}.call() : node) {
        if (runs(child, test)) return true;
    }
    return false;
}

bool has_own_break(const Node& node) {
    if (node.kind == NodeKind::break_loop) return true;
    if (node.traits().is_loop) return false;
    for (const Node& child : node) {
        if (has_own_break(child)) return true;
    }
    return false;
}

bool may_lock_or_throw(Effect effect) { return effect.lock != Effect::Lock::never || effect.throws; }

bool runs_other_code(const Node& node) {
    return node.kind == NodeKind::spawn_block ||
           (node.kind == NodeKind::call && built_in_of(Call{node}.callee()) != "print");
}

/// Whether a loop that never locks can change what its condition reads.
bool can_change_condition(const Node& loop) {
    const Node& condition = PlainLoop{loop}.condition();
    if (condition.has_call) return true;
    const auto in_rounds = [&](const auto& test) {
        return contains(PlainLoop{loop}.step(), test) || contains(PlainLoop{loop}.body(), test);
    };
    bool reads_anything = false;
    const bool can_change = contains(condition, [&](const Node& read) {
        if (read.kind != NodeKind::name && read.kind != NodeKind::global && !is_member(read)) return false;
        if (read.kind == NodeKind::name && read.symbol == nullptr) return true;
        if (read.kind == NodeKind::name && read.symbol->kind == Symbol::Kind::constant) return false;
        // The game's own code works out a property, and may give another value each time.
        if (is_member(read)) return true;
        reads_anything = true;
        // Any call may destroy an Object, which is false from then on.
        return in_rounds([&](const Node& node) {
            return runs_other_code(node) ||
                   (node.kind == NodeKind::assignment && is_same_place(Assignment{node}.target(), read));
        });
    });
    return can_change || !reads_anything;
}

bool can_lock(const Node& value, const Meanings& meanings) {
    return value.has_call && runs(value, [&](const Node& node) {
               return node.kind == NodeKind::call && meanings.effect_of_calling(Call{node}.callee()).can_lock();
           });
}

/// A value that only goes into the call that locks, or only chooses whether to lock, is not kept across the lock.
bool holds_across_lock(const Node& value, const Node& target, const Meanings& meanings) {
    if (!value.has_call || runs_apart(value) || value.kind == NodeKind::spawn_call) return false;
    const bool keeps_operands =
        value.kind == NodeKind::arithmetic || has_words(value.kind) || value.kind == NodeKind::list ||
        (value.kind == NodeKind::call && !meanings.effect_of_calling(Call{value}.callee()).can_lock());
    bool has_read = false;
    for (const Node& part : value) {
        if (holds_across_lock(part, target, meanings)) return true;
        if (!keeps_operands) continue;
        if (can_lock(part, meanings)) {
            if (has_read) return true;
        } else {
            has_read |= runs(part, [&](const Node& node) { return is_same_place(node, target); });
        }
    }
    return false;
}

}  // namespace

bool is_same_place(const Node& one, const Node& other) {
    if (one.kind != other.kind) return false;
    switch (one.kind) {
        case NodeKind::name: return one.symbol == other.symbol;
        case NodeKind::literal:
        case NodeKind::global: return held_by(one).bits() == held_by(other).bits();
        case NodeKind::field:
            return string_of(one) == string_of(other) &&
                   is_same_place(MemberAccess{one}.container(), MemberAccess{other}.container());
        case NodeKind::index:
            return is_same_place(MemberAccess{one}.container(), MemberAccess{other}.container()) &&
                   is_same_place(Indexing{one}.key(), Indexing{other}.key());
        default: return false;
    }
}

bool is_unconditional(const Node& loop) {
    const Node& condition = PlainLoop{loop}.condition();
    if (condition.kind != NodeKind::literal) return condition.kind == NodeKind::omitted;
    const vm::Value value = held_by(condition);
    return value.is_number() ? value.as_number() != 0 : value.bits() == vm::Value::boolean(true).bits();
}

bool is_endless(const Node& loop, const Meanings& meanings) {
    if (!is_unconditional(loop) && can_change_condition(loop)) return false;
    const auto is_way_out = [&](const Node& node) {
        return node.traits().returns || node.kind == NodeKind::throw_value ||
               (node.kind == NodeKind::call && may_lock_or_throw(meanings.effect_of_calling(Call{node}.callee())));
    };
    return !runs(PlainLoop{loop}.step(), is_way_out) && !runs(PlainLoop{loop}.body(), is_way_out) &&
           !has_own_break(PlainLoop{loop}.body());
}

bool writes_stale_value(const Node& assignment, const Meanings& meanings) {
    const Node& target = Assignment{assignment}.target();
    const Node& value = Assignment{assignment}.value();
    if (assignment.operation == TokenKind::coalesce) return false;
    return assignment.operation == TokenKind::assign ? holds_across_lock(value, target, meanings)
                                                     : can_lock(value, meanings);
}

}  // namespace bide::tools::analysis
