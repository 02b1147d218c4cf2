// The parts of conversion that need no template.
#include "bide/convert.hpp"

#include <algorithm>

#include "bide/vec.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/locked_arguments.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

namespace bide::detail {
namespace {

std::string with_article(std::string_view name) {
    return fmt::format("{} {}", std::string_view("AEIOU").find(name[0]) != std::string_view::npos ? "an" : "a", name);
}

std::string_view name_of(Type type) {
    constexpr std::string_view names[] = {"nil",   "a Bool",     "a Number",  "a String",  "a List",
                                          "a Map", "a Function", "a Process", "an Object", "an instance of a struct",
                                          "a Vec", "a Text",     "a Group"};
    return names[static_cast<std::size_t>(type)];
}

}  // namespace

void wrong_type(std::string_view expected, vm::Value got) {
    const bool has_class = got.is<vm::Object>() && !vm::is_gone(got);
    fail(vm::ErrorKind::type, "expected {}, got {}", expected,
         has_class ? with_article(got.as<vm::Object>()->type->name->view()) : vm::a_type_name(got));
}

void wrong_object(const BoundClass* expected, vm::Value got) {
    const std::string name = with_article(expected != nullptr ? expected->type->name->view() : "Object");
    if (vm::is_gone(got)) fail(vm::ErrorKind::gone, "expected {}, got an Object that is gone", name);
    if (vm::is_stowed(got)) fail(vm::ErrorKind::stowed, "expected {}, got an Object that is stowed", name);
    wrong_type(name, got);
}

Result<Value> make_string(Vm& vm, std::string_view text) {
    return Core::enter<Result<Value>>(Access::core(vm), [&](Core& core) {
        core.runtime().meter.owe_items(text.size());
        return core.wrap(vm::Value::of(core.make_string(text)));
    });
}

Result<Value> make_object(Vm& vm, ObjectRef object) {
    return Core::enter<Result<Value>>(Access::core(vm),
                                      [&](Core& core) { return core.wrap(vm::Value::of(&core.make_object(object))); });
}

Result<Value> make_list(Vm& vm) { return vm.list(); }

Result<Value> make_map(Vm& vm) { return vm.map(); }

Result<Value> make_vec(Vm& vm, std::initializer_list<Result<Value>> parts) {
    return Core::enter<Result<Value>>(Access::core(vm), [&](Core& core) -> Result<Value> {
        vm::Vec::Parts numbers{};
        std::size_t size = 0;
        for (const Result<Value>& part : parts) {
            if (!part) return part.error();
            numbers.at(size++) = peek(*part).as_number();
        }
        return core.wrap(vm::make_foreign_vec(core.runtime().heap, {numbers.data(), size}));
    });
}

Result<std::array<Value, 3>> read_vec(const Value& value, std::size_t size) {
    return use_handle<Result<std::array<Value, 3>>>(value, [size](vm::Value got, Core* /*core*/) {
        if (!got.is<vm::Vec>()) wrong_type(name_of(Type::vec), got);
        const std::span parts = got.as<vm::Vec>()->span();
        if (size != 0 && size != parts.size())
            fail(vm::ErrorKind::type, "expected a Vec of {} parts, got one of {}", size, parts.size());
        std::array<Value, 3> numbers;
        std::ranges::transform(parts, numbers.begin(), [](double part) { return Access::make(number_bits(part)); });
        return numbers;
    });
}

Error inexact_integer(bool negative, std::uint64_t magnitude) {
    return guard<Error>([&] {
        return Error{"argument", fmt::format("the integer {}{} is beyond 2^53, so a Number would round it",
                                             negative ? "-" : "", magnitude)};
    });
}

Error unnamed_enum() {
    return guard<Error>(
        [] { return Error{"argument", "the host's enum has a value that its EnumNames does not list"}; });
}

Status expect(const Value& value, Type type) {
    return use_handle<Status>(value, [&](vm::Value got, Core* core) {
        if (value.type() != type) wrong_type(name_of(type), got);
        // A List is asked for so that each item may be converted.
        if (core == nullptr || !got.is<vm::List>()) return Status();
        core->runtime().meter.owe_items(got.as<vm::List>()->size);
        note_read(*core, got);
        return Status();
    });
}

Status expect_length(const Value& list, std::size_t length) {
    return guard<Status>([&]() -> Status {
        if (Status status = expect(list, Type::list); !status || *list.size() == length) return status;
        return Error{"argument",
                     fmt::format("expected a List of length {}, got one of length {}", length, *list.size())};
    });
}

Error no_alternative(std::span<const Error> errors) {
    return guard<Error>([&] {
        // One that got past the value's type is the one that was meant.
        const auto meant = std::ranges::find_if(errors, [](const Error& error) { return error.kind != "type"; });
        if (meant != errors.end()) return *meant;
        Error all{"type", "it is none of the types allowed"};
        for (const Error& error : errors) all.message += (&error == errors.data() ? ": " : "; ") + error.message;
        return all;
    });
}

bool is_nothing(const Value& value) noexcept {
    const auto held = vm::Value::from_bits(Access::bits(value));
    return !value.stale() && vm::equals_nil(held) &&
           (held.is_nil() || !Access::root(value)->core->fibers.counts_as_alive(held));
}

Result<std::string> read_string(const Value& value) {
    if (value.type() == Type::text) return value.text();
    return use_handle<Result<std::string>>(value, [](vm::Value got, Core* core) {
        if (core == nullptr || !got.is<vm::String>()) wrong_type(name_of(Type::string), got);
        core->runtime().meter.owe_items(got.as<vm::String>()->size);
        return std::string(got.as<vm::String>()->view());
    });
}

Result<Text> read_text(const Value& value) {
    return use_handle<Result<Text>>(value, [&](vm::Value got, Core* /*core*/) {
        if (!got.is<vm::TextValue>() && !got.is<vm::String>()) wrong_type("a Text or a String", got);
        return Access::narrow<Text>(value);
    });
}

Result<Object> read_object(const Value& value) {
    return use_handle<Result<Object>>(value, [&](vm::Value got, Core* core) {
        if (core == nullptr || !got.is<vm::Object>() || (vm::is_gone(got) && !core->fibers.counts_as_alive(got)))
            wrong_object(nullptr, got);
        return Access::narrow<Object>(value);
    });
}

Result<std::uint64_t> read_pointer(const Value& value, const TypeKey* type, bool may_write) {
    return use_handle<Result<std::uint64_t>>(value, [&](vm::Value got, Core* core) {
        if (core != nullptr) core->require_no_replay("read the host's objects");
        const bool is_alive = got.is<vm::Object>() && got.as<vm::Object>()->has_pointer();
        const BoundClass* bound = is_alive ? bound_class_of(*got.as<vm::Object>()).as(type) : nullptr;
        if (core == nullptr || bound == nullptr) wrong_object(core != nullptr ? &core->class_of(type) : nullptr, got);
        if (may_write) core->check_writable(*got.as<vm::Object>());
        return bound->from_root(got.as<vm::Object>()->pointer);
    });
}

Error bad_integer(const Value& value, std::int64_t lowest, std::uint64_t highest) {
    return use_handle<Error>(value, [&](vm::Value got, Core* /*core*/) {
        if (!got.is_number()) wrong_type(name_of(Type::number), got);
        return Error{"argument",
                     fmt::format("expected a whole Number from {} to {}, got {}", lowest, highest, *value.text())};
    });
}

Error bad_float(const Value& value) {
    return use_handle<Error>(value, [&](vm::Value got, Core* /*core*/) {
        if (!got.is_number()) wrong_type(name_of(Type::number), got);
        return Error{"argument", fmt::format("expected a Number that fits a float, got {}", *value.text())};
    });
}

Error bad_name(std::string_view name, std::span<const std::string_view> names) {
    return guard<Error>([&] {
        std::string expected;
        for (std::size_t index = 0; index < names.size(); ++index) {
            if (index > 0) expected += index + 1 == names.size() ? " or " : ", ";
            expected += vm::quote(names[index]);
        }
        return Error{"argument", fmt::format("expected {}, got {}", expected, vm::quote(name))};
    });
}

Error inside(const Value& key, const Error& error) {
    return use_handle<Error>(key, [&](vm::Value got, Core* core) {
        const std::string place = core != nullptr ? vm::describe(core->runtime(), got) : *key.text();
        return Error{error.kind, fmt::format("at [{}]: {}", place, error.message)};
    });
}

Error inside(const Value& container, const Input& key, const Error& error) {
    return use_handle<Error>(container, [&](vm::Value /*container*/, Core* core) {
        return core != nullptr ? inside(core->convert(key), error) : error;
    });
}

}  // namespace bide::detail
