#pragma once

#include "compiler/resolve/unit.hpp"

// The rules of structs that are not about scope.
namespace bide::compiler {

// Makes the Structure of a declaration whose members have their symbols.
void declare_structure(Unit& unit, const Node& node);
// Gives the fields their defaults, once the constants are evaluated.
void settle_defaults(Unit& unit, const Node& node);

// The struct that a call makes an instance of, or null.
vm::Structure* structure_made_by(const Node& call);
// Visits each field that such a call gives a value, with its expression. The unit has no errors.
template <class Visit>
void for_each_field_given(const Node& call, const Visit& visit) {
    const vm::Structure& structure = *structure_made_by(call);
    uint32_t position = 0;
    for (Node& argument : Call{call}.arguments()) {
        if (argument.kind == NodeKind::named_argument) {
            visit(*structure.find(string_of(argument)), Unary{argument}.operand());
        } else {
            visit(structure.fields[position++], argument);
        }
    }
}
// Checks the arguments that have names, in any call.
void check_named_arguments(Unit& unit, const Node& call);
// For an unknown name inside a struct: how to reach the member of that name, or nothing.
std::string hint_for_own_member(const Node& file, const Node& name);

}  // namespace bide::compiler
