#include "vm/machine.hpp"

#include <algorithm>

namespace bide::vm {

namespace {

// A rare deep call should not make every later process of the same function large.
constexpr size_t largest_stack_hint = 32;

const Word* code_of(const Owned<Script>& script) { return script->code.data(); }

}  // namespace

Machine::Machine(const MachineOptions& options)
    : memory{options.allocator, options.memory_cap},
      heap{*this, memory, meter, options.collector_stress},
      strings{heap, memory, meter},
      maps{heap, memory, strings},
      compiled_code{*this},
      structs{heap, memory, compiled_code},
      messages{*this, memory},
      max_depth{options.max_depth},
      globals{&memory},
      global_names{&memory},
      origins{&memory},
      global_slots_{&memory},
      lineages_{&memory},
      lineages_by_name_{&memory},
      scripts_{&memory} {
    error_shape_ = maps.extend(*maps.extend(maps.empty_shape(), strings.pin("kind")), strings.pin("message"));
    // The result takes the place of the return address, so the first frame's Environment outlasts it.
    first_call_[0].narrow = {Op::Call, false, 0, 0, first_result_register};
    first_call_[call_length].narrow = {Op::Halt, false, 0, 0, 0};
}

Group* Machine::group_named(String* name) {
    if (const auto found = groups.find(name); found != groups.end()) {
        heap.revive(found->second);
        return found->second;
    }
    auto* group = heap.make<Group>();
    group->name = name;
    groups.emplace(name, group);
    group->flags |= Cell::interned;
    return group;
}

uint32_t Machine::global_slot(std::string_view name) {
    String* key = strings.pin(name);
    reserve_one_more(globals);
    compiled_code.globals = reinterpret_cast<compiled::Value*>(globals.data());
    reserve_one_more(global_names);
    const auto [place, is_new] = global_slots_.try_emplace(key, static_cast<uint32_t>(globals.size()));
    if (is_new) {
        globals.emplace_back();
        global_names.push_back(key);
    }
    return place->second;
}

Value* Machine::find_global(std::string_view name) {
    const auto found = global_slots_.find(strings.intern(name));
    return found != global_slots_.end() ? &globals[found->second] : nullptr;
}

Lineage* Machine::find_lineage(std::string_view name) {
    const auto found = lineages_by_name_.find(strings.intern(name));
    return found != lineages_by_name_.end() ? found->second : nullptr;
}

Lineage& Machine::lineage(std::string_view name) {
    if (Lineage* found = find_lineage(name)) return *found;
    String* key = strings.pin(name);
    auto made = make_owned<Lineage>(memory, memory);
    made->name = key;
    reserve_one_more(lineages_);
    lineages_by_name_.emplace(key, made.get());
    return *lineages_.emplace_back(std::move(made));
}

Script& Machine::add_script(Owned<Script> script) {
    const auto place = std::ranges::upper_bound(scripts_, code_of(script), std::less{}, code_of);
    Script& added = **scripts_.insert(place, std::move(script));
    if (debugger != nullptr) debugger->added(added);
    return added;
}

void Machine::remove_scripts(const std::function<bool(const Script&)>& is_unused) noexcept {
    if (hooks != nullptr) hooks->forget_scripts(is_unused);
    for (const auto& script : scripts_)
        std::erase_if(script->witnesses, [&](const Script* each) { return is_unused(*each); });
    bool has_freed_numbers = false;
    for (const auto& script : scripts_) has_freed_numbers |= is_unused(*script) && structs.forget(*script);
    std::erase_if(scripts_, [&](const Owned<Script>& script) { return is_unused(*script); });
    compiled_code.forget_entries();
    if (has_freed_numbers) {
        for (const auto& script : scripts_) script->forget_cached_structures();
    }
    // A constant that outlives its script, or whose script failed to compile, is a frozen copy from then on.
    const Script* last_found = nullptr;
    std::erase_if(origins, [&](const auto& entry) {
        const Script* owner = entry.second.script;
        if (owner == last_found || std::ranges::find(scripts_, owner, &Owned<Script>::get) != scripts_.end()) {
            last_found = owner;
            return false;
        }
        const_cast<Cell*>(entry.first)->flags &= static_cast<uint8_t>(~Cell::has_origin);
        return true;
    });
}

Script& Machine::script_at(const Word* pc) const {
    BIDE_ASSERT(!scripts_.empty() && !std::less{}(pc, code_of(scripts_.front())),
                "an instruction belongs to a script that is in use");
    return **std::prev(std::ranges::upper_bound(scripts_, pc, std::less{}, code_of));
}

Native* Machine::make_native(std::string_view name, Native::Origin origin, Native::EntryPoint entry, uint16_t fewest,
                             uint16_t most) {
    String* pinned_name = strings.pin(name);
    auto* native = heap.make<Native>();
    native->flags = Cell::pinned;
    native->origin = origin;
    native->can_lock = origin != Native::Origin::built_in;
    native->can_retry = false;
    native->is_repeatable =
        origin == Native::Origin::built_in ? name == "wait" || name == "wait_ticks" || name == "print" : name == "Say";
    native->only_gives = false;
    native->gives_object = false;
    native->fewest = fewest;
    native->most = most;
    native->gaps = 0;
    native->entry = entry;
    native->name = pinned_name;
    native->owner = nullptr;
    native->data = nullptr;
    return native;
}

Closure* Machine::close_over(Function& function, const Value* base) {
    Closure* closure = make_closure(function, environment_of(base).store);
    Box** captures = closure->captures();
    for (const Capture& capture : function.captures) {
        *captures++ =
            capture.from_register ? base[capture.index].as<Box>() : closure_of(base).captures()[capture.index];
    }
    return closure;
}

Store* Machine::make_store(Script& script, Value arguments) {
    auto* store = heap.make<Store>();
    store->count = 0;
    store->store = store;
    store->slots = nullptr;
    store->arguments = arguments;
    store->script = &script;
    store->run = 0;
    grow_store(*store);
    return store;
}

void Machine::grow_store(Store& store) {
    const uint32_t count = store.script->lineage->slot_count;
    if (count <= store.count) return;
    Value* slots = heap.allocate_values(count);
    std::fill(std::copy_n(store.slots, store.count, slots), slots + count, Value::nil());
    if (store.has(Cell::external)) heap.release_values(store.slots, store.count);
    store.flags |= Cell::external;
    store.slots = slots;
    store.count = count;
}

Store* Machine::prepare_module(Script& script) {
    Store*& store = script.lineage->module;
    if (store == nullptr) store = make_store(script, Value::nil());
    grow_store(*store);
    return store;
}

Value Machine::make_error(ErrorKind kind, std::string_view message) {
    const Value name = Value::of(strings.pin(name_of(kind)));
    const Value text = Value::of(strings.make(message));
    Map* map = maps.make_record(*error_shape_, 2);
    map->values[0] = name;
    map->values[1] = text;
    return Value::of(map);
}

Fault* Machine::make_fault(Value value) {
    auto* made = heap.make<Fault>();
    made->rethrown = false;
    made->depth = 0;
    made->detail = nullptr;
    made->value = value;
    return made;
}

void Machine::grow_stack(Strand& strand, size_t size) {
    const auto old_size = static_cast<size_t>(strand.limit - strand.stack);
    const auto base = static_cast<size_t>(strand.base - strand.stack);
    size_t new_size = base + size;
    if (new_size > largest_stack_hint) {
        new_size = std::max(new_size, old_size * 2);
    } else {
        Frame first{strand.pc, strand.base};
        while (first.base != first_base_of(strand)) first = first.caller();
        script_at(first.pc).function_at(first.pc).stack_hint = static_cast<uint32_t>(new_size);
    }
    resize_stack(strand, new_size);
}

void Machine::resize_stack(Strand& strand, size_t new_size) {
    const auto old_size = static_cast<size_t>(strand.limit - strand.stack);
    const auto base = static_cast<size_t>(strand.base - strand.stack);
    BIDE_ASSERT(new_size >= old_size, "a stack only grows");
    Value* stack = heap.allocate_values(new_size);
    std::fill(std::copy(strand.stack, strand.limit, stack), stack + new_size, Value::nil());
    heap.release_values(strand.stack, old_size);
    strand.stack = stack;
    strand.base = stack + base;
    strand.limit = stack + new_size;
}

Value* Machine::top_of(const Strand& strand) const {
    const Instruction instruction = strand.pc->narrow;
    if (is_call(instruction.op)) return strand.base + callee_offset(strand.pc) + instruction.b;
    return strand.base + script_at(strand.pc).function_at(strand.pc).frame_size;
}

void Machine::checkpoint() {
    if (meter.interrupted) {
        if (watch != nullptr) watch->before_collector();
        heap.step();
        meter.clear_interrupt();
        if (watch != nullptr) watch->after_collector();
    }
    meter.check();
}

void Machine::mark_roots() {
    heap.mark_all(globals);
    heap.mark(result);
    heap.mark(fault);
    for (const auto& script : scripts_) heap.mark(script->roots);
    for (const auto& lineage : lineages_) heap.mark(lineage->module);
    if (debugger != nullptr) debugger->mark_roots();
    hooks->mark_roots();
}

}  // namespace bide::vm
