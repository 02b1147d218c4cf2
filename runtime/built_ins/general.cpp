#include "base/numbers.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "vm/instances.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

void Invocation::refuse_type(const vm::Native& native, uint32_t index, Value got, std::string_view wanted) {
    const bool has_hint = got.is<vm::TextValue>() && wanted.find("String") != std::string_view::npos;
    fail(vm::ErrorKind::type, "{}: argument {} must be {}, but got {}{}{}", native.name->view(), index + 1, wanted,
         vm::a_type_name(got), has_hint ? "; " : "", has_hint ? vm::text_hint : "");
}

void Invocation::refuse(std::string_view reason) const {
    fail(vm::ErrorKind::argument, "{}: {}", native.name->view(), reason);
}

vm::Native* make_built_in(Runtime& runtime, const BuiltIn& built_in) {
    vm::Native* native = runtime.make_native(built_in.name, vm::Native::Origin::built_in, built_in.entry,
                                             built_in.arity.fewest, built_in.arity.most);
    native->can_lock = built_in.trait == BuiltInTrait::locks || built_in.trait == BuiltInTrait::calls_back;
    native->only_gives = built_in.trait == BuiltInTrait::only_gives;
    native->can_retry = built_in.trait != BuiltInTrait::acts_once;
    return native;
}

void define_built_ins(Runtime& runtime, std::initializer_list<BuiltIn> built_ins) {
    for (const BuiltIn& built_in : built_ins) {
        const vm::Native* native = make_built_in(runtime, built_in);
        runtime.built_ins.emplace(native->name, Value::of(native));
    }
}

namespace {

Value print(Invocation call) {
    vm::TextBuffer line{&call.runtime.memory};
    for (uint32_t index = 0; index < call.count; ++index) {
        if (index > 0) line.push_back(' ');
        append_text(call.runtime, line, call[index]);
    }
    call.runtime.host.print(vm::view_of(line));
    return Value::nil();
}

Value str(Invocation call) { return Value::of(interpolate(call.runtime, call.from(0))); }

Value num(Invocation call) {
    if (call[0].is_number()) return call[0];
    std::string_view text = call.string(0).view();
    call.runtime.meter.charge_items(text.size());
    const auto is_blank = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    const bool is_negative = text.starts_with('-');
    if (is_negative || text.starts_with('+')) text.remove_prefix(1);
    const auto number = base::parse_number(text);
    return number ? Value::number(is_negative ? -*number : *number) : Value::nil();
}

Value type(Invocation call) {
    if (call[0].is<vm::Instance>())
        return Value::of(call.runtime.structs.structure_of(*call[0].as<vm::Instance>()).name);
    return Value::of(call.runtime.strings.intern(vm::type_name(call[0])));
}

Value len(Invocation call) {
    if (call[0].is<vm::List>()) return Value::number(call.list(0).size);
    if (call[0].is<vm::Map>()) return Value::number(call.map(0).size());
    return Value::number(call.cell<vm::String>(0, "a String, a List or a Map").length);
}

Value copy(Invocation call) {
    if (call[0].is<vm::List>()) {
        call.runtime.meter.charge_items(call.list(0).size);
        return Value::of(make_list(call.runtime.heap, call.list(0).span()));
    }
    if (call[0].is<vm::Instance>()) return Value::of(copy_of(call.runtime, *call[0].as<vm::Instance>()));
    if (!call[0].is<vm::Map>()) return call[0];
    call.runtime.meter.charge_items(call.map(0).size());
    return Value::of(call.runtime.maps.copy(call.map(0)));
}

}  // namespace

void define_all_built_ins(Runtime& runtime) {
    define_general_built_ins(runtime);
    define_assert_built_in(runtime);
    define_container_built_ins(runtime);
    define_item_built_ins(runtime);
    define_bit_built_ins(runtime);
    define_string_built_ins(runtime);
    define_number_built_ins(runtime);
    define_vec_built_ins(runtime);
    define_process_built_ins(runtime);
    define_dialogue_built_ins(runtime);
    define_choice_intrinsics(runtime);
}

void define_general_built_ins(Runtime& runtime) { define_built_ins(runtime, {BIDE_GENERAL_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
