// Making and reading values, and the host's Objects.
#include "bide/vec.hpp"
#include "runtime/c/inputs.hpp"
#include "vm/operations.hpp"
#include "vm/vecs.hpp"

using namespace bide;
using namespace bide::c;

namespace {

static_assert(BIDE_TYPE_OBJECT == static_cast<int>(Type::object) && BIDE_TYPE_GROUP == static_cast<int>(Type::group));

template <class T>
bide_status read_as(bide_vm* vm, const char* function, bide_value value, auto* place) {
    return produce(vm, function, place, [&] { return value_as<T>(vm, value); });
}

const detail::BoundClass& class_behind(const Value& object) {
    return detail::bound_class_of(*detail::peek(must(object.as<Object>())).as<vm::Object>());
}

}  // namespace

bide_value bide_bool(int32_t truth) { return truth != 0 ? BIDE_TRUE : BIDE_FALSE; }

bide_value bide_number(double number) { return ~detail::number_bits(number); }

bide_status bide_integer(bide_vm* vm, int64_t integer, bide_value* value) {
    return produce_value(vm, __func__, value, [&] { return must(vm->game->value(integer)); });
}

bide_status bide_string(bide_vm* vm, const char* text, size_t size, bide_value* string) {
    return produce_value(vm, __func__, string, [&] { return must(vm->game->value(text_from(text, size))); });
}

bide_status bide_vec(bide_vm* vm, const double* parts, size_t count, bide_value* vec) {
    return produce_value(vm, __func__, vec, [&] {
        if (count != 2 && count != 3) throw Misuse{fmt::format("a Vec has two or three parts, not {}", count)};
        return vm->core->wrap(vm::make_foreign_vec(vm->core->runtime().heap, array_from(parts, count)));
    });
}

bide_status bide_list(bide_vm* vm, const bide_value* items, size_t count, bide_value* list) {
    return produce_value(vm, __func__, list, [&] {
        Value made = must(vm->game->list());
        for (const bide_value item : array_from(items, count)) must(made.push(vm->handles.value(item)));
        return made;
    });
}

bide_status bide_map(bide_vm* vm, bide_value* map) {
    return produce_value(vm, __func__, map, [&] { return must(vm->game->map()); });
}

bide_status bide_instance(bide_vm* vm, const char* script, const char* name, bide_value* instance) {
    return produce_value(vm, __func__, instance, [&] {
        return must(vm->game->instance(required(script, "the script"), required(name, "the name")));
    });
}

bide_status bide_type_of(bide_vm* vm, bide_value value, bide_type* type) {
    return produce(vm, __func__, type, [&] { return vm->handles.value(value).type(); });
}

bide_status bide_equal(bide_vm* vm, bide_value left, bide_value right, int32_t* is_equal) {
    return produce(vm, __func__, is_equal, [&] {
        Core& core = *vm->core;
        return vm::equal(core.runtime(), core.unwrap(vm->handles.value(left)), core.unwrap(vm->handles.value(right)));
    });
}

bide_status bide_read_bool(bide_vm* vm, bide_value value, int32_t* truth) {
    return read_as<bool>(vm, __func__, value, truth);
}

bide_status bide_read_number(bide_vm* vm, bide_value value, double* number) {
    return read_as<double>(vm, __func__, value, number);
}

bide_status bide_read_integer(bide_vm* vm, bide_value value, int64_t* integer) {
    return read_as<std::int64_t>(vm, __func__, value, integer);
}

bide_status bide_read_string(bide_vm* vm, bide_value value, const char** text, size_t* size) {
    put(size, 0);
    return produce(vm, __func__, text, [&] {
        const Value held = vm->handles.value(value);
        const bool is_string = held.type() == Type::string;
        const std::string shown = is_string ? "" : must(held.as<std::string>());
        const std::string_view now = is_string ? detail::peek(held).as<vm::String>()->view() : shown;
        vm->core->runtime().meter.owe_items(now.size());
        // Showing a Text may have run the host's code.
        (void)vm->handles.value(value);
        std::string& kept = vm->handles.text_of(value);
        if (kept != now) kept = now;
        put(size, kept.size());
        return kept.c_str();
    });
}

bide_status bide_read_vec(bide_vm* vm, bide_value value, double* parts, size_t* count) {
    if (parts != nullptr) std::fill_n(parts, 3, 0);
    return produce(vm, __func__, count, [&] {
        const Value held = vm->handles.value(value);
        must(detail::expect(held, Type::vec));
        const std::span own = detail::peek(held).as<vm::Vec>()->span();
        if (parts != nullptr) std::ranges::copy(own, parts);
        return own.size();
    });
}

bide_status bide_str(bide_vm* vm, bide_value value, bide_value* string) {
    return produce_value(vm, __func__, string, [&] { return must(vm->game->value(vm->handles.value(value).text())); });
}

bide_status bide_name_of(bide_vm* vm, bide_value value, bide_value* string) {
    return produce_value(vm, __func__, string, [&] {
        const Value held = vm->handles.value(value);
        switch (held.type()) {
            case Type::object: return must(vm->game->value(class_behind(held).type->name->view()));
            case Type::group: return must(vm->game->value(must(held.as<Group>()).name()));
            case Type::instance: return must(vm->game->value(held.struct_name()));
            default: detail::wrong_type("an instance of a struct, an Object or a Group", detail::peek(held));
        }
    });
}

bide_status bide_text_id(bide_vm* vm, bide_value text, bide_value* string) {
    return produce_value(vm, __func__, string, [&] { return must(vm->game->value(value_as<Text>(vm, text).id())); });
}

bide_status bide_text_tags(bide_vm* vm, bide_value text, bide_value* list) {
    return produce_value(vm, __func__, list, [&] { return must(vm->game->value(value_as<Text>(vm, text).tags())); });
}

bide_status bide_size(bide_vm* vm, bide_value value, size_t* size) {
    return produce(vm, __func__, size, [&] { return must(vm->handles.value(value).size()); });
}

bide_status bide_get(bide_vm* vm, bide_value container, bide_value key, bide_value* item) {
    return produce_value(vm, __func__, item,
                         [&] { return must(vm->handles.value(container).get(vm->handles.value(key))); });
}

bide_status bide_set(bide_vm* vm, bide_value container, bide_value key, bide_value item) {
    return enter(vm, __func__,
                 [&] { must(vm->handles.value(container).set(vm->handles.value(key), vm->handles.value(item))); });
}

bide_status bide_get_field(bide_vm* vm, bide_value container, const char* name, bide_value* item) {
    return produce_value(vm, __func__, item,
                         [&] { return must(vm->handles.value(container).get(required(name, "the name"))); });
}

bide_status bide_set_field(bide_vm* vm, bide_value container, const char* name, bide_value item) {
    return enter(vm, __func__,
                 [&] { must(vm->handles.value(container).set(required(name, "the name"), vm->handles.value(item))); });
}

bide_status bide_push(bide_vm* vm, bide_value list, bide_value item) {
    return enter(vm, __func__, [&] { must(vm->handles.value(list).push(vm->handles.value(item))); });
}

bide_status bide_remove(bide_vm* vm, bide_value map, bide_value key) {
    return enter(vm, __func__, [&] { must(vm->handles.value(map).remove(vm->handles.value(key))); });
}

bide_status bide_keys(bide_vm* vm, bide_value container, bide_value* list) {
    return produce_value(vm, __func__, list,
                         [&] { return must(vm->game->value(vm->handles.value(container).keys())); });
}

bide_status bide_global(bide_vm* vm, const char* name, bide_value* value) {
    return produce_value(vm, __func__, value, [&] { return must(vm->game->global(required(name, "the name"))); });
}

bide_status bide_set_global(bide_vm* vm, const char* name, bide_value value) {
    return enter(vm, __func__,
                 [&] { must(vm->game->set_global(required(name, "the name"), vm->handles.value(value))); });
}

bide_status bide_keep(bide_vm* vm, bide_value value, uint64_t* number) {
    return produce(vm, __func__, number, [&] { return must(vm->game->keep(vm->handles.value(value))); });
}

bide_status bide_kept(bide_vm* vm, uint64_t number, bide_value* value) {
    return produce_value(vm, __func__, value, [&] { return must(vm->game->kept(number)); });
}

bide_status bide_release_kept(bide_vm* vm, uint64_t number) {
    return enter(vm, __func__, [&] { must(vm->game->release(number)); });
}

bide_status bide_object(bide_vm* vm, bide_handle type, uint64_t pointer, bide_value* object) {
    return produce_value(vm, __func__, object,
                         [&] { return must(vm->game->object(NamedObject(vm, type, pointer).ref())); });
}

bide_status bide_read_object(bide_vm* vm, bide_value object, bide_handle type, uint64_t* pointer) {
    return produce(vm, __func__, pointer,
                   [&] { return must(vm->handles.type(type).pointer(vm->handles.value(object))); });
}

bide_status bide_class_of(bide_vm* vm, bide_value object, bide_handle* type) {
    return produce(vm, __func__, type, [&] { return vm->handles.handle_of(class_behind(vm->handles.value(object))); });
}

bide_status bide_object_serial(bide_vm* vm, bide_value object, uint64_t* serial) {
    return produce(vm, __func__, serial, [&] {
        Value held = vm->handles.value(object);
        must(detail::expect(held, Type::object));
        return detail::Access::narrow<Object>(std::move(held)).serial();
    });
}

bide_status bide_destroy(bide_vm* vm, bide_handle type, uint64_t pointer) {
    return enter(vm, __func__, [&] { must(vm->game->destroy(NamedObject(vm, type, pointer).ref())); });
}

bide_status bide_discard_world(bide_vm* vm, bide_callback discard, void* user) {
    return enter(vm, __func__, [&] {
        if (discard == nullptr) throw Misuse{"the function is null"};
        must(vm->game->discard_world([&] { discard(vm, user); }));
    });
}
