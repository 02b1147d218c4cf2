#include "compiler/resolve/unit.hpp"

#include <algorithm>

#include "compiler/resolve/resolver.hpp"

namespace bide::compiler {

namespace {

vm::Value held_value(vm::Machine& machine, const Node& node) {
    switch (node.holds) {
        case Node::Holds::text: return vm::Value::of(machine.strings.intern(node.text()));
        case Node::Holds::number: return vm::Value::number(node.number());
        case Node::Holds::truth: return vm::Value::boolean(true);
        case Node::Holds::falsehood: return vm::Value::boolean(false);
        case Node::Holds::nil: break;
    }
    return vm::Value::nil();
}

void give_values(Unit& unit, Node& node) {
    if (node.kind == NodeKind::global) node.hold_text(full_name_of_global(unit, node.text()));
    node.value_bits = held_value(unit.machine, node).bits();
    for (Node& child : node) give_values(unit, child);
}

}  // namespace

Unit::Unit(vm::Machine& target, const Request& wanted, Surroundings& outside, vm::Script& output, Purpose purpose)
    : machine{target},
      request{wanted},
      surroundings{outside},
      script{output},
      compiled{purpose.compiled},
      tree{parse(target.memory, output.path, output.source, wanted.dialogue)} {
    if (tree.has_implied_names) script.dialogue = wanted.dialogue;
    if (!purpose.keeps_tokens) tree.drop_tokens();
    if (compiled == nullptr) find_line_starts(script);
    give_values(*this, *tree.file);
    resolve(*this);
}

std::string_view full_name_of_global(Unit& unit, std::string_view written) {
    vm::String* start = unit.script.lineage != nullptr ? unit.script.lineage->own_globals : nullptr;
    return start != nullptr ? unit.machine.strings.pin(std::string{start->view()}.append(written))->view() : written;
}

const vm::Message& message_of(Unit& unit, const Node& text) {
    const TextDetails& details = text.details();
    vm::Vector<std::string_view> names{&unit.machine.memory};
    for (const TextDetails::Placeholder& each : details.placeholders) names.push_back(each.name);
    std::ranges::sort(names);
    const vm::Message& message =
        unit.machine.messages.find(*unit.script.lineage, details.id, details.wording, details.tags, names);
    if (message.id != nullptr) unit.script.messages_by_id.emplace(message.id, &message);
    const auto place = unit.script.messages_by_wording.emplace(message.wording, &message).first;
    if (place->second != &message) place->second = nullptr;
    return message;
}

void find_line_starts(vm::Script& script) {
    script.line_starts.clear();
    size_t start = 0;
    do {
        script.line_starts.push_back(static_cast<uint32_t>(start));
        start = script.source.find('\n', start) + 1;
    } while (start != 0);
}

}  // namespace bide::compiler
