#include "compiler/patch/constant_match.hpp"

#include <algorithm>
#include <numeric>

namespace bide::compiler {

using vm::no_index;
using vm::Value;

namespace {

using Namesakes = vm::HashMap<std::string_view, vm::Vector<Value>>;

Namesakes whole_constants(vm::Memory& memory, const vm::Script& script) {
    Namesakes found{&memory};
    for (const vm::ConstantPart& part : script.parts) {
        if (part.parent == no_index) found[name_in_title(part.step->view())].push_back(part.value);
    }
    return found;
}

}  // namespace

ConstantMatch::ConstantMatch(vm::Machine& machine, std::function<bool(const vm::Cell&)> is_own)
    : items{machine},
      machine_{machine},
      is_own_{std::move(is_own)},
      counterparts_{&machine.memory},
      taken_{&machine.memory} {}

ConstantMatch::ConstantMatch(vm::Machine& machine, const vm::Script& from, const vm::Script& to)
    : ConstantMatch{machine, [&machine, &from](const vm::Cell& cell) {
                        return cell.has(vm::Cell::has_origin) && machine.origins.at(&cell).script == &from;
                    }} {
    Namesakes olds = whole_constants(machine.memory, from);
    Namesakes news = whole_constants(machine.memory, to);
    // A constant that only names a part of another has no part of its own.
    for (const vm::NamedConstant& constant : to.constants) {
        if (news[constant.name->view()].empty()) news[constant.name->view()].push_back(constant.value);
    }
    // In the order in which they were worked out, so that an item goes by the constant that it was written in.
    for (const vm::ConstantPart& part : from.parts) {
        if (part.parent != no_index) continue;
        const auto namesakes = olds.extract(name_in_title(part.step->view()));
        if (namesakes.empty()) continue;
        const vm::Vector<Value>& candidates = news[namesakes.key()];
        auto matches = items.match(namesakes.mapped(), candidates);
        if (matches.size() == candidates.size() && !has_moved_any(matches))
            std::iota(matches.begin(), matches.end(), 0);
        for (size_t index = 0; index < matches.size(); ++index) {
            if (matches[index] != no_index) pair(namesakes.mapped()[index], candidates[matches[index]]);
        }
    }
}

Value ConstantMatch::counterpart(Value old_table) const {
    const auto found = is_table(old_table) ? counterparts_.find(old_table.as_cell()) : counterparts_.end();
    return found != counterparts_.end() ? found->second : Value::nil();
}

// The compiler bounds how deep the new one nests.
void ConstantMatch::pair(Value old_table, Value new_table) {
    if (!is_table(old_table) || old_table.tag() != new_table.tag() || !is_own_(*old_table.as_cell())) return;
    if (counterparts_.contains(old_table.as_cell()) || !taken_.insert(new_table.as_cell()).second) return;
    counterparts_.emplace(old_table.as_cell(), new_table);
    if (old_table.is<vm::Map>()) return pair_entries(*old_table.as<vm::Map>(), *new_table.as<vm::Map>());
    const std::span olds = old_table.as<vm::List>()->span();
    const std::span news = new_table.as<vm::List>()->span();
    if (std::ranges::none_of(olds, is_table)) return;
    const auto matches = items.match(olds, news);
    for (size_t index = 0; index < olds.size(); ++index) {
        if (matches[index] != no_index) pair(olds[index], news[matches[index]]);
    }
}

// A value goes by its key.
void ConstantMatch::pair_entries(const vm::Map& olds, const vm::Map& news) {
    const auto keys = items.match_keys(olds, news);
    auto next = keys.begin();
    machine_.maps.for_each(olds, [&](Value old_key, Value item) {
        const Value known = counterpart(old_key);
        const Value key = known.is_nil() ? *next : known;
        ++next;
        if (key.is_nil()) return;
        pair(old_key, key);
        pair(item, machine_.maps.get(news, key));
    });
}

}  // namespace bide::compiler
