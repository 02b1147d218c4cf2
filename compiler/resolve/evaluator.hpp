#pragma once

#include <optional>

#include "compiler/resolve/unit.hpp"
#include "vm/operations.hpp"

// Values that are known before the script runs.
namespace bide::compiler {

vm::Arithmetic arithmetic_of(TokenKind operation);

// Gives a constant its value, or reports why it has none. `title` is its name in saves.
void evaluate_constants(Unit& unit, std::span<const std::pair<Symbol*, vm::String*>> constants);

// Gives each pattern of those arms its value, or reports why it has none. It comes after the constants.
void evaluate_patterns(Unit& unit, std::span<Node* const> arms);

// The value of an expression that would be legal in a `const`. Containers written in it have no origin, by which a
// copy for a variable can tell them from the constants that it names.
std::optional<vm::Value> evaluate_afresh(Unit& unit, const Node& node);

// The value of a literal, or of the name of a constant, a native or a top-level function. These are the operands
// that a save leaves out. It may be a pattern; see vm/constants.hpp.
std::optional<vm::Value> plain_constant(Unit& unit, const Node& node);

// The same, but never a pattern; and also a `vec` of those or, with the optimiser on, all that can be worked out.
std::optional<vm::Value> known_value(Unit& unit, Node& node);

// The built-in `vec`, if the node is a call of it. Otherwise null.
vm::Native* vec_called_by(const Node& node);

}  // namespace bide::compiler
