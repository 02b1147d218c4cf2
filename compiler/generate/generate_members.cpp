#include "compiler/generate/generator.hpp"
#include "vm/vecs.hpp"

// Assignments to `a.b` and `a[b]`, where `a` may turn out to be a Vec, or a copy that a property gave.
namespace bide::compiler {

namespace {

bool is_member_access(const Node& node) { return node.kind == NodeKind::field || node.kind == NodeKind::index; }

bool is_variable_or_global(const Node& node) {
    if (node.kind != NodeKind::name) return node.kind == NodeKind::global;
    return node.symbol->kind == Symbol::Kind::local || node.symbol->kind == Symbol::Kind::top_level_variable;
}

}  // namespace

void Generator::assign_member(Node& node) {
    Node& target = Assignment{node}.target();
    if (unit_.request.language_version >= vm::language_version_of_parts) {
        for (const Node* step = &MemberAccess{target}.container(); is_member_access(*step);
             step = &MemberAccess{*step}.container()) {
            unit_.script.changed_members.push_back(step->at);
        }
    }
    // No part is nil, so `??=` never stores one.
    if (target.kind == NodeKind::field && vm::is_part_name(*string_of(target)) && node.operation != TokenKind::coalesce)
        return assign_part(node);
    assign_target(node, prepare_target(target));
}

// SetField puts a new Vec in the container's register. Unless that is a variable's own, the Vec then goes to the place
// that the old one came from.
void Generator::assign_part(Node& node) {
    Node& target = Assignment{node}.target();
    Node& place = MemberAccess{target}.container();
    const bool keeps_place =
        is_member_access(place) &&
        (unit_.request.language_version >= vm::language_version_of_parts || !Assignment{node}.value().has_call);
    const Target holder = keeps_place ? prepare_target(place) : Target{};
    const Target parts = keeps_place ? Target{code_.take_register()} : prepare_target(target);
    if (keeps_place) {
        read_target(place, holder, parts.container);
        hold(place, parts.container);
    }
    assign_target(node, parts);
    if (own_register(place) || (place.kind == NodeKind::name && place.symbol->kind == Symbol::Kind::self)) return;

    Label done;
    code_.jump(vm::Op::JumpUnlessVec, parts.container, done);
    if (keeps_place || is_variable_or_global(place)) {
        write_target(place, holder, parts.container);
    } else {
        // There is nowhere to store it, and indexing a Vec gives the error that says so.
        code_.emit(vm::Op::SetIndex, parts.container, parts.container, in_register({0, held_by(target)}));
    }
    code_.place(done);
}

}  // namespace bide::compiler
