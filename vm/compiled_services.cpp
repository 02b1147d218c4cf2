#include <cmath>
#include <cstddef>

#include "base/maths.hpp"
#include "vm/compiled.hpp"
#include "vm/constants.hpp"
#include "vm/control.hpp"
#include "vm/instances.hpp"
#include "vm/shortcuts.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

// What stands behind compiled::Services. Each does what the interpreter's handler would.
namespace bide::vm {

namespace {

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif
#define BIDE_SAME(type, member)                                    \
    (offsetof(type, member) == offsetof(compiled::type, member) && \
     sizeof(type::member) == sizeof(compiled::type::member))
// NOLINTBEGIN(bugprone-sizeof-expression): the pointers themselves are meant.
static_assert(BIDE_SAME(Cell, kind) && BIDE_SAME(Cell, mark) && BIDE_SAME(Cell, flags) && BIDE_SAME(String, length));
static_assert(BIDE_SAME(List, size) && BIDE_SAME(List, items) && BIDE_SAME(List, capacity));
static_assert(BIDE_SAME(Map, capacity) && BIDE_SAME(Map, shape) && BIDE_SAME(Map, fields) && BIDE_SAME(Map, values));
static_assert(BIDE_SAME(Vec, size) && BIDE_SAME(Vec, parts) && BIDE_SAME(Box, value) && BIDE_SAME(Object, type));
static_assert(BIDE_SAME(Instance, store_high) && BIDE_SAME(Instance, structure) && BIDE_SAME(Instance, store_low));
static_assert(BIDE_SAME(Store, count) && BIDE_SAME(Store, store) && BIDE_SAME(Store, slots));
static_assert(BIDE_SAME(Store, arguments) && BIDE_SAME(Store, script) && BIDE_SAME(Closure, function));
static_assert(BIDE_SAME(Script, lineage) && BIDE_SAME(Lineage, module) && BIDE_SAME(Lineage, slot_count));
static_assert(BIDE_SAME(Function, entry) && BIDE_SAME(Function, compiled) && BIDE_SAME(Function, identity));
static_assert(BIDE_SAME(Function, links) && BIDE_SAME(Function, script) && BIDE_SAME(Function, frame_size));
static_assert(BIDE_SAME(Function, parameters) && BIDE_SAME(FreeSlot, next) && offsetof(Shape, number) == 0);
static_assert(BIDE_SAME(Structure, constructor) && BIDE_SAME(MatchTable, arms_by_value));
// NOLINTEND(bugprone-sizeof-expression)
static_assert(sizeof(List) == sizeof(compiled::List) && sizeof(Map) == sizeof(compiled::Map));
static_assert(sizeof(Vec) == sizeof(compiled::Vec) && sizeof(Box) == sizeof(compiled::Box));
static_assert(sizeof(Closure) == sizeof(compiled::Closure) && sizeof(Instance) == sizeof(compiled::Instance));
static_assert(sizeof(Table) == compiled::table_header * sizeof(Value) && offsetof(MapEntry, value) == sizeof(Value));
static_assert(compiled::nil == Value::nil().bits() && compiled::exited == Value::exited().bits());
#undef BIDE_SAME
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

namespace service {

using compiled::Context;
using compiled::Link;
using Bits = compiled::Value;

CompiledCode& code_of(Context& context) { return static_cast<CompiledCode&>(context); }
Machine& machine_of(Context& context) { return code_of(context).machine; }
Value value_in(Bits bits) { return Value::from_bits(bits); }
Value* values_at(Bits* bits) { return reinterpret_cast<Value*>(bits); }
Word* word_at(const compiled::Word* pc) { return reinterpret_cast<Word*>(const_cast<compiled::Word*>(pc)); }
String* name_at(const compiled::Word* pc) { return word_at(pc)[1].field.name(); }

template <class Body>
BIDE_ALWAYS_INLINE inline Bits serve(Context& context, Body body) noexcept {
    try {
        return body(machine_of(context)).bits();
    } catch (...) {
        code_of(context).failure = std::current_exception();
        return compiled::exited;
    }
}

// The host may run other compiled code meanwhile.
template <class Body>
BIDE_ALWAYS_INLINE inline Bits serve_openly(Context& context, const compiled::Word* pc, Body body) noexcept {
    Bits* base = context.base;
    Bits* limit = context.limit;
    const Bits result = serve(context, [&](Machine& machine) {
        machine.current->pc = word_at(pc);
        return body(machine, *word_at(pc), values_at(base));
    });
    context.base = base;
    context.limit = limit;
    context.pc = pc;
    return result;
}

void* allocate(Context& context, size_t size) {
    try {
        return machine_of(context).heap.allocate_cell(size);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

void keep_vec(Context& context, Bits* slot, int size, double x, double y, double z) {
    try {
        *slot = make_vec(machine_of(context).heap, static_cast<uint32_t>(size), x, y, z).bits();
    } catch (const std::bad_alloc&) {
        *slot = compiled::nil;
        code_of(context).owe_vec(values_at(slot), static_cast<uint32_t>(size), {x, y, z});
    }
}

void overwrite(Context& context, compiled::Cell* holder, const Bits* slot) {
    machine_of(context).heap.overwrite(*reinterpret_cast<Cell*>(holder), *reinterpret_cast<const Value*>(slot));
}

void find_method(Context& context, Link& cache, const compiled::Instance* instance, const compiled::Word* pc) {
    const Structure& structure = machine_of(context).structs.structure_of(*reinterpret_cast<const Instance*>(instance));
    const Structure::Member* member = structure.find(name_at(pc));
    cache = {.structure = structure.number,
             .method = member != nullptr ? reinterpret_cast<const compiled::Function*>(member->method) : nullptr};
}

Bits arithmetic(Context& context, int operation, Bits left, Bits right) {
    return serve(context, [&](Machine& machine) {
        const auto which = static_cast<Arithmetic>(operation);
        const Value vec = vec_arithmetic(machine.heap, which, value_in(left), value_in(right));
        return vec.is_absent() ? vm::arithmetic(machine, which, value_in(left), value_in(right)) : vec;
    });
}

Bits negate(Context& context, Bits value) {
    return serve(context, [&](Machine& machine) { return vm::negate(machine, value_in(value)); });
}

Bits equal(Context& context, Bits left, Bits right) {
    return serve(context,
                 [&](Machine& machine) { return Value::boolean(vm::equal(machine, value_in(left), value_in(right))); });
}

Bits less(Context& context, Bits left, Bits right, bool or_equal) {
    return serve(context, [&](Machine& machine) {
        return Value::boolean(vm::less(machine, value_in(left), value_in(right), or_equal));
    });
}

Bits find_arm(Context& context, const compiled::Word* pc, Bits subject) {
    return serve(context, [&](Machine& machine) {
        return Value::raw(vm::find_arm(machine, *word_at(pc)[1].as<MatchTable>(), value_in(subject)));
    });
}

Bits get_index(Context& context, Bits container_bits, Bits key_bits) {
    const Value container = value_in(container_bits);
    const Value key = value_in(key_bits);
    if (container.is<Map>()) {
        if (const Value* entry = entry_of(machine_of(context).maps, *container.as<Map>(), key)) return entry->bits();
        if (Maps::is_canonical(key) && !is_constant_part(key)) return compiled::nil;
    }
    if (container.is<Object>()) return compiled::exited;
    return serve(context, [&](Machine& machine) { return vm::get_index(machine, container, key); });
}

Bits set_index(Context& context, Bits container_bits, Bits key, Bits value) {
    const Value container = value_in(container_bits);
    if (container.is<Object>()) return compiled::exited;
    return serve(context, [&](Machine& machine) {
        const bool is_writable = container.is<Map>() && !container.as_cell()->has(Cell::frozen);
        if (Value* entry = is_writable ? entry_of(machine.maps, *container.as<Map>(), value_in(key)) : nullptr) {
            machine.heap.write(*container.as_cell(), *entry, value_in(value));
        } else {
            vm::set_index(machine, container, value_in(key), value_in(value));
        }
        return Value::nil();
    });
}

// Where a Map or an instance keeps the field, or null. The cache takes the shape or the struct.
Value* find_field(Machine& machine, Link& cache, Value container, const String* name) {
    if (container.is<Map>()) {
        const Map& map = *container.as<Map>();
        Value* field = entry_of(machine.maps, map, Value::of(name));
        if (field != nullptr && map.is_record())
            cache = {.shape = map.shape, .slot = static_cast<uint32_t>(field - map.values)};
        return field;
    }
    if (!container.is<Instance>()) return nullptr;
    Instance& instance = *container.as<Instance>();
    const Structure::Member* member = machine.structs.structure_of(instance).find(name);
    if (member == nullptr || member->method != nullptr) return nullptr;
    cache = {.structure = instance.structure, .slot = member->slot};
    return instance.fields() + member->slot;
}

Bits get_field(Context& context, const compiled::Word* pc, Link& cache, Bits bits) {
    const Value container = value_in(bits);
    if (const Value* field = find_field(machine_of(context), cache, container, name_at(pc))) return field->bits();
    return container.is<Map>() ? compiled::nil : get_index(context, bits, Value::of(name_at(pc)).bits());
}

Bits set_field(Context& context, const compiled::Word* pc, Link& cache, Bits bits, Bits value) {
    const Value container = value_in(bits);
    if (container.is<Object>()) return compiled::exited;
    return serve(context, [&](Machine& machine) {
        if (container.is<Vec>()) return with_part(machine, *container.as<Vec>(), *name_at(pc), value_in(value));
        const bool is_frozen = container.is<Map>() && container.as_cell()->has(Cell::frozen);
        if (Value* field = is_frozen ? nullptr : find_field(machine, cache, container, name_at(pc))) {
            machine.heap.write(*container.as_cell(), *field, value_in(value));
        } else {
            vm::set_field(machine, container, name_at(pc), value_in(value));
        }
        return container;
    });
}

Bits get_callee(Context& context, const compiled::Word* pc, Link& cache, Bits bits) {
    Machine& machine = machine_of(context);
    const Value subject = value_in(bits);
    if (is_method_of(machine.structs, subject, name_at(pc))) return bits;
    const Value* field = find_field(machine, cache, subject, name_at(pc));
    return field != nullptr && field->is<Closure>() ? field->bits() : compiled::exited;
}

Bits call_built_in(Context& context, const compiled::Word* pc, Bits* arguments, uint32_t count) {
    Native& native = *word_at(pc)[1].as<Native>();
    return serve(context, [&](Machine& machine) { return native.entry(machine, native, values_at(arguments), count); });
}

Value perform_in(Machine& machine, const Word* pc, Value* base) {
    Value& first = base[pc->narrow.a];
    const auto given = [&] { return std::span<const Value>{base + pc->narrow.b, pc->narrow.c}; };
    switch (pc->narrow.op) {
        case Op::Instantiate: {
            const Value* made = function_made_already(pc, base);
            return made != nullptr ? *made : made_from_pattern(machine, pc, base);
        }
        case Op::GetSelf: return machine.current->owner != nullptr ? Value::of(machine.current->owner) : Value::nil();
        case Op::EachEnter: begin_each(machine, &first); return Value::nil();
        case Op::EachNext: return Value::boolean(next_each(machine, &first, false));
        case Op::EachNextPair: return Value::boolean(next_each(machine, &first, true));
        case Op::NewList: return Value::of(make_list(machine.heap, given()));
        case Op::ExtendList: extend_list(machine.heap, *first.as<List>(), given()); return Value::nil();
        case Op::NewMap: return Value::of(machine.maps.make());
        case Op::ExtendMap:
            extend_map(machine.maps, *first.as<Map>(), base + pc->narrow.b, pc->narrow.c);
            return Value::nil();
        case Op::NewInstance:
            return Value::of(construct(machine, *pc[1].as<Structure>(), *environment_of(base).store, given()));
        case Op::Interpolate: return Value::of(interpolate(machine, given()));
        case Op::NewText: return machine.messages.make_text(*pc[1].as<Message>(), given());
        case Op::TextPart: return machine.messages.part_of(first);
        default: return Value::exited();
    }
}

Bits perform(Context& context, const compiled::Word* pc, Bits* base) {
    return serve(context, [&](Machine& machine) { return perform_in(machine, word_at(pc), values_at(base)); });
}

Bits call_native(Context& context, const compiled::Word* pc) {
    return serve_openly(context, pc, [](Machine& machine, const Word& call, Value* base) {
        Native& native = *(&call)[1].as<Native>();
        return native.entry(machine, native, base + callee_offset(&call), call.narrow.b);
    });
}

Bits call_host_method(Context& context, const compiled::Word* pc) {
    return serve_openly(context, pc, [&](Machine& machine, const Word& call, Value* base) {
        Native* method = method_of(*base[call.narrow.a].as<Object>(), name_at(pc));
        if (method == nullptr) return Value::exited();
        --machine.meter.steps;
        return call_native_method(machine, *method, base + callee_offset(&call), call.narrow.b);
    });
}

Bits use_property(Context& context, const compiled::Word* pc) {
    return serve_openly(context, pc, [&](Machine& machine, const Word& use, Value* base) {
        const Value object = base[use.narrow.b];
        if (use.narrow.op == Op::GetField || use.narrow.op == Op::GetSlot)
            return vm::get_index(machine, object, Value::of(name_at(pc)));
        vm::set_field(machine, object, name_at(pc), base[use.narrow.a]);
        return object;
    });
}

}  // namespace service

}  // namespace

compiled::Services compiled_services() {
    return {
        .exp = base::exp,
        .log = base::log,
        .sin = base::sin,
        .cos = base::cos,
        .tan = base::tan,
        .asin = base::asin,
        .acos = base::acos,
        .ceil = [](double number) { return std::ceil(number); },
        .round = base::round,
        .pow = base::pow,
        .atan2 = base::atan2,
        .modulo = modulo,
        .extreme_length = extreme_length_of,
        .allocate = service::allocate,
        .keep_vec = service::keep_vec,
        .overwrite = service::overwrite,
        .find_method = service::find_method,
        .arithmetic = service::arithmetic,
        .negate = service::negate,
        .equal = service::equal,
        .less = service::less,
        .find_arm = service::find_arm,
        .get_index = service::get_index,
        .set_index = service::set_index,
        .get_field = service::get_field,
        .set_field = service::set_field,
        .get_callee = service::get_callee,
        .call_built_in = service::call_built_in,
        .perform = service::perform,
        .call_native = service::call_native,
        .call_host_method = service::call_host_method,
        .use_property = service::use_property,
    };
}

}  // namespace bide::vm
