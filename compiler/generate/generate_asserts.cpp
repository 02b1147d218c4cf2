#include <algorithm>

#include "compiler/generate/generator.hpp"

// A failed `assert` shows its operands. Each is copied, as it is evaluated, to a register that only the built-in reads.
namespace bide::compiler {

using vm::Value;

namespace {

// Each costs a register, and two instructions whenever the assert runs.
constexpr size_t most_shown_operands = 32;

void add_shown(Node& node, vm::Vector<Node*>& operands) {
    const bool is_plain_to_see = node.kind == NodeKind::literal || node.kind == NodeKind::function;
    if (!is_plain_to_see && operands.size() < most_shown_operands) operands.push_back(&node);
}

void find_shown(Node& condition, vm::Vector<Node*>& operands) {
    switch (condition.kind) {
        case NodeKind::logical_not:
        case NodeKind::logical_and:
        case NodeKind::logical_or:
            for (Node& part : condition) find_shown(part, operands);
            return;
        case NodeKind::membership:
        case NodeKind::comparison:
            for (Node& side : condition) add_shown(side, operands);
            return;
        case NodeKind::call:
            for (Node& argument : Call{condition}.arguments()) add_shown(argument, operands);
            [[fallthrough]];
        default: add_shown(condition, operands);
    }
}

}  // namespace

void Generator::assertion(Node& node, vm::Native& native, Register destination) {
    const Nodes arguments = Call{node}.arguments();
    Node& condition = arguments.front();
    vm::Vector<Node*> operands{&unit_.machine.memory};
    find_shown(condition, operands);
    const size_t outer = shown_.size();
    for (const Node* operand : operands) {
        const Register place = code_.take_register();
        shown_.push_back({operand, place});
        // One that stays absent was not evaluated. No save holds the copies, so a load makes them absent again.
        load(Value::absent(), place);
        code_.hold(vm::Live::Role::constant, place, {}, Value::absent());
    }
    const Register window = open_window(destination);
    push_all(arguments);
    code_.locate(node.at);
    auto& parts = unit_.script.asserted_parts;
    parts.push_back({code_.pc(), condition.span.begin, condition.span.end});
    for (const auto& [operand, place] : std::span{shown_}.subspan(outer))
        parts.push_back({code_.pc(), operand->span.begin, operand->span.end, place});
    shown_.resize(outer);
    call_native(native, window, arguments.size(), destination);
}

void Generator::show(const Node& node, const Source& value) {
    const auto found = std::ranges::find(shown_, &node, &Shown::operand);
    if (found == shown_.end()) return;
    if (value.constant) return load(*value.constant, found->place);
    move(found->place, value.place);
}

}  // namespace bide::compiler
