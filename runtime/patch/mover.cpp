#include "runtime/patch/mover.hpp"

#include <algorithm>
#include <array>

#include "compiler/patch/patch.hpp"
#include "runtime/patch/substitution.hpp"
#include "runtime/scheduling/channels.hpp"
#include "vm/constants.hpp"
#include "vm/offers.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using compiler::Patch;
using compiler::Plan;
using vm::Value;
using StepSource = Plan::Step::Source;
using FunctionRole = vm::Function::Role;

// The compiler bounds how deep a pattern nests.
Value fresh_copy(vm::Machine& machine, Value pattern, const vm::Script& script, vm::Store& store) {
    const auto inner = [&](Value value) { return fresh_copy(machine, value, script, store); };
    if ((!pattern.is<vm::List>() && !pattern.is<vm::Map>()) || pattern.as_cell()->has(vm::Cell::has_origin)) {
        return instantiate(machine, pattern, script, store);
    }
    if (pattern.is<vm::List>()) {
        vm::List* list = make_list(machine.heap, pattern.as<vm::List>()->size);
        for (const Value item : pattern.as<vm::List>()->span()) push(machine.heap, *list, inner(item));
        return Value::of(list);
    }
    return Value::of(machine.maps.transform(*pattern.as<vm::Map>(), inner));
}

namespace {

// Room for the few frames of most processes, so that moving a crowd does not allocate for each.
struct Scratch {
    explicit Scratch(vm::Memory& memory) : resource{room.data(), room.size(), &memory} {}

    std::array<std::byte, 1024> room{};
    std::pmr::monotonic_buffer_resource resource;
};

vm::Closure* clone(vm::Machine& machine, vm::Closure& closure) {
    vm::Closure* copy = machine.make_closure(*closure.function, closure.store);
    std::copy_n(closure.captures(), closure.count, copy->captures());
    return copy;
}

// A save may hold any List here. What is no option's position stays none.
Value renumbered_offers(vm::Machine& machine, const vm::List& offers, std::span<const uint32_t> positions) {
    vm::List* copy = make_list(machine.heap, offers.span());
    for (uint32_t index = vm::Offers::position; index < copy->size; index += vm::Offers::entry_size) {
        Value& position = copy->items[index];
        const bool is_known = position.is_number() && position.as_number() >= 0 &&
                              position.as_number() < static_cast<double>(positions.size());
        position = is_known ? Value::number(positions[static_cast<size_t>(position.as_number())]) : Value::nil();
    }
    return Value::of(copy);
}

vm::String* unnamed_event(const ScriptProcess& strand, const Plan& plan) {
    if (strand.state != ScriptProcess::State::locked || strand.channel->key.kind != ChannelKey::Kind::event)
        return nullptr;
    vm::String* event = strand.channel->key.name();
    return std::ranges::count(plan.unnamed, event->view(), &vm::String::view) > 0 ? event : nullptr;
}

}  // namespace

// The handlers of a lock belong to its native, which the new call must still name.
bool can_keep_lock(Value native, const vm::Word* old_pc, const vm::Word* new_pc) {
    const bool is_named = new_pc->narrow.op == vm::Op::CallNative && native == Value::of(new_pc[1].as<vm::Native>());
    return (is_named || calls_a_value(new_pc->narrow.op)) && new_pc->narrow.b == old_pc->narrow.b;
}

// A frame on its way: where it will be, and what it will run in.
struct Mover::Move {
    vm::Frame frame;
    const Plan* plan = nullptr;
    Value environment;
};

// Fills in `move`, or gives the reason why the frame stays.
std::string_view Mover::prepare(Move& move, Patch& patch, const Plan& plan, const ScriptProcess* parent) {
    if (!plan.moves()) return plan.reason.text;
    vm::Store& store = *move.frame.environment().store;
    const bool is_file = plan.function->role == FunctionRole::file;
    if (const auto reason = upgrade_store(store, &patch, is_file ? &plan : nullptr); !reason.empty()) return reason;
    if (plan.function->runs_in_closure()) {
        const vm::Closure* closure = moved_closure(vm::closure_of(move.frame.base), *plan.function, parent);
        if (closure == nullptr) return compiler::missing_capture_reason;
        move.environment = Value::of(closure);
    } else if (vm::Store& home = store_for(*plan.function, store); &home != &store) {
        move.environment = Value::of(&home);
    }
    move.plan = &plan;
    return {};
}

void Mover::fill_registers(const Move& move, Value* registers) {
    const vm::Script& script = *move.plan->function->script;
    vm::Store& store = store_for(*move.plan->function, *move.frame.environment().store);
    for (const Plan::Step& step : move.plan->steps) {
        Value value;
        switch (step.source) {
            case StepSource::copy: value = current_constant(move.frame.base[step.from]); break;
            case StepSource::subject: value = move.frame.base[step.from]; break;
            case StepSource::offers: {
                value = renumbered_offers(machine_, *move.frame.base[step.from].as<vm::List>(), step.menu->positions);
                for (Value& item : value.as<vm::List>()->span()) item = current_constant(item);
                break;
            }
            case StepSource::unbox: value = current_constant(move.frame.base[step.from].as<vm::Box>()->value); break;
            case StepSource::constant:
            case StepSource::fresh: value = fresh_copy(machine_, step.value, script, store); break;
            case StepSource::closure: break;
        }
        BIDE_ASSERT(step.to < move.plan->function->frame_size, "a plan writes only the registers of the new frame");
        registers[step.to] = step.needs_box ? Value::of(machine_.make_box(value)) : value;
    }
    for (const Plan::Step& step : move.plan->steps) {
        if (step.source == StepSource::subject) {
            Substitution own{machine_, [this](Value constant) { return current_constant(constant); }};
            (shared_substitution != nullptr ? *shared_substitution : own).in_loop(registers + step.to);
        }
        if (step.source != StepSource::closure) continue;
        Value& variable = step.needs_box ? registers[step.to].as<vm::Box>()->value : registers[step.to];
        variable = Value::of(machine_.close_over(*step.function, registers));
    }
}

// Lays out the strand's innermost frames anew, in place of what is there. `moves` runs from the outermost of them.
void Mover::rebuild(ScriptProcess& strand, std::span<const Move> moves, bool is_in_call) {
    const auto start = static_cast<size_t>(vm::header_of(moves.front().frame.base) - strand.stack);
    Scratch scratch{machine_.memory};
    vm::Vector<Value> image{&scratch.resource};
    size_t base = vm::first_base_offset;
    vm::Word* pc = vm::call_of(moves.front().frame.base);
    for (const Move& move : moves) {
        const vm::Word* call = pc;
        if (&move != moves.data()) base += vm::callee_offset(pc);
        pc = move.plan != nullptr ? move.plan->pc : move.frame.pc;
        const vm::Function& function =
            move.plan != nullptr ? *move.plan->function : machine_.script_at(pc).function_at(pc);
        image.resize(std::max(image.size(), base + function.frame_size));
        Value* registers = image.data() + base;
        vm::environment_slot(registers) = move.environment;
        vm::set_call(registers, call);
        if (move.plan != nullptr) {
            fill_registers(move, registers);
        } else {
            std::ranges::copy(move.frame.registers(), registers);
        }
    }
    if (is_in_call && strand.in_host_native) {
        // The lock under way keeps its old arguments.
        const std::span old_arguments = vm::arguments_of(strand);
        Value* arguments = image.data() + base + vm::callee_offset(pc);
        vm::callee_slot(arguments) = callee_of(strand);
        vm::receiver_slot(arguments) = vm::receiver_slot(old_arguments.data());
        std::ranges::copy(old_arguments, arguments);
    }
    // Outer frames may reach further than these.
    const auto old_size = static_cast<size_t>(strand.limit - strand.stack);
    if (start + image.size() > old_size) machine_.resize_stack(strand, start + image.size());
    BIDE_ASSERT(!machine_.heap.is_marking() || strand.scanned == machine_.heap.colour(),
                "a strand is scanned before its frames are replaced");
    std::ranges::copy(image, strand.stack + start);
    strand.base = strand.stack + start + base;
    strand.pc = pc;
}

std::string_view Mover::upgrade_store(vm::Store& store, Patch* from, const Plan* file_frame) {
    vm::Lineage& lineage = *store.script->lineage;
    Patch* patch = file_frame != nullptr ? from : patches_.to_current(*store.script);
    if (patch == nullptr) return {};
    machine_.heap.change(store);
    machine_.grow_store(store);
    // A module's variables are set by running their statements.
    if (lineage.module != &store) {
        const compiler::StorePlan& plan = patch->store_plan(file_frame);
        if (!plan.reason.empty()) return plan.reason.text;
        const auto is_taken = [&](const compiler::StorePlan::First& first) {
            const Value found = store.slots[first.slot];
            const bool is_plain = !first.value.is_nil() && (!first.value.is_cell() || first.value.is<vm::String>());
            return is_plain && !first.replaces && !found.is_nil() && !vm::equal(machine_, found, first.value);
        };
        if (std::ranges::any_of(plan.values, is_taken)) return "a new variable holds what another version put there";
        vm::Script* own = std::exchange(store.script, &patch->target());
        try {
            for (const auto& [slot, pattern, replaces] : plan.values) {
                if (!replaces && !store.slots[slot].is_nil()) continue;
                const Value value = fresh_copy(machine_, pattern, patch->target(), store);
                machine_.heap.write(store, store.slots[slot], value);
            }
        } catch (...) {
            store.script = own;
            throw;
        }
    }
    vm::Script* previous = std::exchange(store.script, &patch->target());
    for (const auto& [name, slot] : lineage.function_slots) {
        if (slot >= store.count || store.slots[slot].is_nil() || store.slots[slot].as<vm::Closure>()->function->is_held)
            continue;
        // The value may be older than the store's last version, whose frames may have it too.
        vm::Function* newest = find_namesake(*previous, *store.slots[slot].as<vm::Closure>()->function);
        if (newest == nullptr || !newest->is_held) newest = store.script->find_function(name);
        machine_.heap.change(*store.slots[slot].as_cell());
        if (newest != nullptr) store.slots[slot].as<vm::Closure>()->function = newest;
    }
    rename_values(store);
    return {};
}

// The value of a renamed function goes to the slot of the new name, and so keeps its identity.
void Mover::rename_values(vm::Store& store) {
    vm::Vector<uint32_t> slots{&machine_.memory};
    for (const auto& [name, slot] : store.script->lineage->function_slots) {
        if (slot < store.count && !store.slots[slot].is_nil() && store.script->find_function(name) == nullptr)
            slots.push_back(slot);
    }
    for (const uint32_t slot : slots) {
        vm::Closure& closure = *store.slots[slot].as<vm::Closure>();
        const vm::Function& function = *closure.function;
        const bool can_move = function.new_name != nullptr && !function.is_held;
        vm::Function* renamed = can_move ? store.script->find_function(function.new_name) : nullptr;
        if (renamed == nullptr || !kept_function(machine_, *renamed, store).is_nil()) continue;
        machine_.heap.change(closure);
        closure.function = renamed;
        machine_.heap.overwrite(store, store.slots[slot]);
        kept_function(machine_, *renamed, store) = std::exchange(store.slots[slot], Value::nil());
    }
}

vm::Store& Mover::store_for(const vm::Function& function, vm::Store& store) {
    return function.script->lineage == store.script->lineage ? store : *machine_.module_store(*function.script);
}

vm::Closure* Mover::moved_closure(vm::Closure& closure, vm::Function& function, const ScriptProcess* parent) {
    const bool can_ask_parent = parent != nullptr && function.role == FunctionRole::branch &&
                                &machine_.script_at(parent->pc) == function.script;
    if (can_ask_parent) return machine_.close_over(function, parent->base);
    vm::Closure* moved = machine_.make_closure(function, &store_for(function, *closure.store));
    std::fill_n(moved->captures(), moved->count, nullptr);
    const std::span had = closure.function->captures;
    for (size_t index = 0; index < function.captures.size(); ++index) {
        const auto found = std::ranges::find(had, function.captures[index].name, &vm::Capture::name);
        if (found == had.end()) return nullptr;
        moved->captures()[index] = closure.captures()[found - had.begin()];
        // The new closure is not scanned in this cycle, and the old one may be dropped before it is.
        machine_.heap.keep_alive(Value::of(moved->captures()[index]));
    }
    return moved;
}

Value Mover::current_constant(Value value) {
    if (keeps_constants && is_constant_part(value)) {
        const vm::Origin& origin = machine_.origins.at(value.as_cell());
        const uint32_t part = origin.part;
        if (const Patch* patch = patches_.to_current(*origin.script); patch != nullptr && patch->keeps(part))
            return value;
    }
    return newest_constant(value);
}

Value Mover::newest_constant(Value value) {
    if (!is_constant_part(value)) return value;
    const vm::Origin origin = machine_.origins.at(value.as_cell());
    const Patch* patch = patches_.to_current(*origin.script);
    const Value found = patch != nullptr ? patch->counterpart(origin.part) : Value::nil();
    if (found.is_nil()) return value;
    if (owner_of_pattern(machine_, found) == nullptr) return found;
    const bool has_store = origin.store != nullptr && origin.store->script == &patch->target();
    return has_store ? instantiate(machine_, found, patch->target(), *origin.store) : value;
}

Verdict Mover::move_frames(ScriptProcess& strand) {
    machine_.heap.scan(strand);
    Scratch scratch{machine_.memory};
    vm::Vector<Move> moves{strand.depth, &scratch.resource};
    vm::Frame frame{strand.pc, strand.base};
    for (size_t index = moves.size(); index-- > 0; frame = frame.caller())
        moves[index] = {frame, nullptr, vm::environment_slot(frame.base)};

    Verdict verdict;
    for (Move& move : moves) {
        vm::Script& script = machine_.script_at(move.frame.pc);
        if (!script.is_superseded) continue;
        BIDE_ASSERT(script.call_point_at(move.frame.pc) != nullptr,
                    "a frame that is to move has stopped at a resume point");
        const vm::ResumePoint& point = *script.call_point_at(move.frame.pc);
        std::string_view reason = missing_script_reason;
        if (Patch* patch = patches_.to_current(script)) {
            const Plan& plan = patch->plan(point);
            const ScriptProcess* parent = strand.is_branch && &move == moves.data() ? strand.fork->parent : nullptr;
            const bool is_same_lock = &move != &moves.back() || !plan.moves() || !strand.in_host_native ||
                                      can_keep_lock(callee_of(strand), strand.pc, plan.pc);
            reason = is_same_lock ? prepare(move, *patch, plan, parent) : other_native_reason;
        }
        if (move.plan == nullptr) {
            verdict = {verdict.has_moved, true, &script, script.line_of(point.offset), reason};
            // The closure may move without this frame.
            if (script.function_at(move.frame.pc).runs_in_closure() && !strand.is_on_old_source) {
                vm::environment_slot(move.frame.base) = move.environment =
                    Value::of(clone(machine_, *move.environment.as<vm::Closure>()));
            }
            continue;
        }
        if (!verdict.has_stayed) verdict = {true, false, move.plan->function->script, move.plan->new_line};
        verdict.has_moved = true;
        if (&move == &moves.back()) verdict.unnamed_event = unnamed_event(strand, *move.plan);
    }
    if (verdict.has_moved) rebuild(strand, moves, true);
    strand.is_on_old_source = verdict.has_stayed;
    return verdict;
}

void Mover::move_at_loop_head(ScriptProcess& strand, vm::Script& script, const vm::ResumePoint& head) {
    Patch* patch = patches_.to_current(script);
    Move move{{strand.pc, strand.base}, nullptr, vm::environment_slot(strand.base)};
    const ScriptProcess* parent = strand.is_branch && strand.depth == 1 ? strand.fork->parent : nullptr;
    if (patch != nullptr && prepare(move, *patch, patch->plan(head), parent).empty())
        rebuild(strand, {&move, 1}, false);
}

}  // namespace bide::runtime
