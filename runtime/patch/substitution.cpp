#include "runtime/patch/substitution.hpp"

#include <algorithm>

namespace bide::runtime {

using compiler::is_table;
using vm::Value;

namespace {

bool is_constant_table(Value value) { return is_table(value) && value.as_cell()->has(vm::Cell::frozen); }

}  // namespace

Substitution::Substitution(vm::Machine& machine, Replacement replacement, Reach reach)
    : machine_{machine},
      replacement_{std::move(replacement)},
      reach_{reach},
      items_{machine},
      subjects_{&machine.memory},
      kept_keys_{&machine.memory} {}

Value Substitution::replaced(Value value) { return is_constant_table(value) ? replacement_(value) : value; }

void Substitution::replace(Value& value) {
    if (is_constant_table(value)) value = replacement_(value);
}

void Substitution::in_state(ProcessTable& processes, std::span<const Value> cells, std::span<Value> globals) {
    for (ScriptProcess* process = processes.oldest; process != nullptr; process = process->newer)
        for_each_strand(*process, [this](ScriptProcess& strand) { in_frames(strand); });
    for (Value& global : globals) replace(global);
    for (const Value cell : cells) in_cell(cell);
}

void Substitution::in_cell(Value holder) {
    if (!holder.is_cell() || holder.as_cell()->has(vm::Cell::frozen)) return;
    switch (holder.as_cell()->kind) {
        case vm::Kind::box: return replace(holder.as<vm::Box>()->value);
        case vm::Kind::process: return replace(holder.as<ScriptProcess>()->value);
        case vm::Kind::store: return in_store(*holder.as<vm::Store>());
        case vm::Kind::map:
        case vm::Kind::list: return in_table(holder);
        case vm::Kind::instance:
            for (Value& field : machine_.structs.fields_of(*holder.as<vm::Instance>())) replace(field);
            return;
        case vm::Kind::bound_method:
        case vm::Kind::free:
        case vm::Kind::string:
        case vm::Kind::closure:
        case vm::Kind::object:
        case vm::Kind::native:
        case vm::Kind::method:
        case vm::Kind::fault:
        case vm::Kind::vec:
        case vm::Kind::text:
        case vm::Kind::group:
        case vm::Kind::fork: return;
    }
}

void Substitution::in_table(Value table) {
    if (table.is<vm::Map>()) return in_map(*table.as<vm::Map>());
    if (kept_keys_.contains(table.as_cell())) return;
    for (Value& item : table.as<vm::List>()->span()) replace(item);
}

void Substitution::in_store(vm::Store& store) {
    replace(store.arguments);
    // By value, as making a constant for this store may move its slots.
    for (const auto& [name, slot] : store.script->lineage->slots) {
        const Value value = slot < store.count ? replaced(store.slots[slot]) : Value::nil();
        if (!value.is_nil()) store.slots[slot] = value;
    }
}

void Substitution::in_map(vm::Map& map) {
    bool has_new_key = false;
    machine_.maps.for_each(map, [&](Value key, Value value) {
        has_new_key |= replaced(key) != key;
        if (is_constant_table(value)) replace(*machine_.maps.find(map, key));
    });
    if (!has_new_key) return;
    vm::Map* rebuilt = machine_.maps.make_table(map.size());
    machine_.maps.for_each(map, [&](Value key, Value value) {
        // Two versions of one item may both be keys, and neither entry is to be lost.
        const Value new_key = replaced(key);
        const bool is_free =
            machine_.maps.find(map, new_key) == nullptr && machine_.maps.find(*rebuilt, new_key) == nullptr;
        machine_.maps.set(*rebuilt, is_free ? new_key : key, value);
    });
    std::swap(map.table, rebuilt->table);
}

void Substitution::in_frames(ScriptProcess& strand) {
    using State = ScriptProcess::State;
    replace(strand.value);
    if (strand.state == State::listening || strand.is_stub()) return;
    if (strand.state == State::ready && strand.wake == ScriptProcess::Wake::proceed) {
        // It has yet to start, so it has only its arguments.
        const Value function = vm::environment_slot(strand.base);
        const size_t count = function.is<vm::Closure>() ? function.as<vm::Closure>()->function->parameters : 0;
        for (Value& argument : std::span{strand.base, count}) replace(argument);
        return;
    }
    if (reach_ == Reach::everything && strand.in_host_native) {
        for (Value& argument : vm::arguments_of(strand)) replace(argument);
    }
    vm::Frame frame{strand.pc, strand.base};
    for (uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = machine_.script_at(frame.pc);
        const bool is_reached = reach_ != Reach::new_code || !script.is_superseded;
        const vm::ResumePoint* point = script.call_point_at(frame.pc);
        vm::Vector<std::pair<Value*, Value>> subjects{&machine_.memory};
        for (uint32_t index = point != nullptr ? point->live : vm::no_index; index != vm::no_index;
             index = script.lives[index].parent) {
            if (script.lives[index].role != vm::Live::Role::each_subject) continue;
            Value* loop = frame.base + script.lives[index].place;
            // The keys to come must stay those of the Map.
            if (is_constant_table(*loop) && reach_ != Reach::everything) {
                if (is_reached) in_loop(loop);
                if (loop->is<vm::Map>() && is_constant_table(*loop)) kept_keys_.insert(loop[2].as_cell());
                subjects.emplace_back(loop, *loop);
            } else if (loop->is<vm::Map>()) {
                in_table(loop[2]);
            }
        }
        if (!is_reached) continue;
        for (Value& value : frame.registers()) replace(value);
        for (const auto& [place, subject] : subjects) *place = subject;
    }
}

void Substitution::in_loop(Value* loop) {
    const Value subject = *loop;
    if (!is_constant_table(subject)) return;
    auto found = subjects_.find(subject.as_cell());
    if (found == subjects_.end()) {
        const Value now = replaced(subject);
        const Value rounds = subject.is<vm::List>() ? rounds_of(*subject.as<vm::List>(), *now.as<vm::List>())
                                                    : rounds_of(*subject.as<vm::Map>(), *now.as<vm::Map>());
        found = subjects_.emplace(subject.as_cell(), rounds).first;
    }
    if (subject.is<vm::Map>() && found->second != subject) {
        // A copy, as the frame that it came from may yet stay.
        const Value keys = Value::of(make_list(machine_.heap, loop[2].as<vm::List>()->span()));
        in_table(keys);
        loop[2] = keys;
    }
    *loop = found->second;
}

// The new list if every position means what it did, and otherwise one that no script can see, in the old order.
Value Substitution::rounds_of(vm::List& old_list, vm::List& new_list) {
    const std::span olds = old_list.span();
    const std::span news = new_list.span();
    auto matches = items_.match(olds, news);
    const bool is_in_place =
        olds.size() == news.size() ? !compiler::has_moved_any(matches) : !compiler::is_relaid(matches);
    if (is_in_place && &old_list != &new_list) return Value::of(&new_list);
    compiler::match_within_gaps(matches, news.size(), [&](uint32_t old_index, uint32_t new_index) {
        return olds[old_index].is<vm::String>() && news[new_index].is<vm::String>();
    });
    vm::List* rounds = make_list(machine_.heap, olds);
    for (size_t index = 0; index < olds.size(); ++index) {
        const bool is_matched = !is_table(olds[index]) && matches[index] != vm::no_index;
        rounds->items[index] = is_matched ? news[matches[index]] : replaced(olds[index]);
    }
    return Value::of(std::ranges::equal(rounds->span(), olds) ? &old_list : rounds);
}

Value Substitution::rounds_of(vm::Map& old_map, vm::Map& new_map) {
    vm::Map* rounds = machine_.maps.make_table(old_map.size());
    bool is_whole = true;
    machine_.maps.for_each(old_map, [&](Value old_key, Value old_item) {
        const Value key = replaced(old_key);
        const Value* found = machine_.maps.find(new_map, key);
        const Value item = replaced(found != nullptr ? *found : old_item);
        is_whole = is_whole && found != nullptr && *found == item;
        machine_.maps.set(*rounds, key, item);
    });
    return Value::of(is_whole ? &new_map : rounds);
}

}  // namespace bide::runtime
