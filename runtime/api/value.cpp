#include "bide/value.hpp"

#include "runtime/api/core.hpp"
#include "runtime/api/locked_arguments.hpp"
#include "runtime/observe/describe.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide {

using detail::Access;
using detail::Core;
using detail::use_handle;
using detail::wrong_type;

namespace {

/// Null unless the handle is fresh and holds a `T`.
template <class T>
T* cell_of(const Value& handle) noexcept {
    const auto value = vm::Value::from_bits(Access::bits(handle));
    return !handle.stale() && value.is<T>() ? value.as<T>() : nullptr;
}

/// For calls that need a handle to one of the types `T`. `body` takes its value and its Core.
template <class R, class... T, class Body>
R use_cell(const Value& handle, std::string_view expected, Body body) noexcept {
    return use_handle<R>(handle, [&](vm::Value value, Core* core) {
        if (core == nullptr || !(value.is<T>() || ...)) wrong_type(expected, value);
        return body(value, *core);
    });
}

}  // namespace

bool Value::stale() const noexcept { return root_ != nullptr && root_->core == nullptr; }

Type Value::type() const noexcept {
    const auto value = vm::Value::from_bits(bits_);
    if (stale() || value.is_nil()) return Type::null;
    if (value.is_number()) return Type::number;
    if (value.is_bool()) return Type::boolean;
    if (!value.is_cell()) return Type::null;
    switch (value.as_cell()->kind) {
        case vm::Kind::string: return Type::string;
        case vm::Kind::list: return Type::list;
        case vm::Kind::map: return Type::map;
        case vm::Kind::object: return Type::object;
        case vm::Kind::vec: return Type::vec;
        case vm::Kind::text: return Type::text;
        case vm::Kind::group: return Type::group;
        case vm::Kind::process: return Type::process;
        case vm::Kind::instance: return Type::instance;
        case vm::Kind::bound_method:
        case vm::Kind::closure:
        case vm::Kind::native:
        case vm::Kind::method: return Type::function;
        case vm::Kind::free:
        case vm::Kind::box:
        case vm::Kind::store:
        case vm::Kind::fault:
        case vm::Kind::fork: break;
    }
    return Type::null;
}

Result<std::string> Value::text() const {
    return use_handle<Result<std::string>>(*this, [](vm::Value value, Core* core) -> std::string {
        if (core != nullptr) {
            vm::TextBuffer buffer(&core->runtime().memory);
            vm::append_text(core->runtime(), buffer, value);
            return std::string(vm::view_of(buffer));
        }
        if (value.is_nil()) return "nil";
        if (value.is_bool()) return vm::is_true(value) ? "true" : "false";
        char digits[vm::longest_number_text];
        return {digits, vm::write_number(digits, value.as_number())};
    });
}

Result<std::size_t> Value::size() const {
    return use_handle<Result<std::size_t>>(*this, [](vm::Value value, Core* /*core*/) -> std::size_t {
        if (value.is<vm::String>()) return value.as<vm::String>()->length;
        if (value.is<vm::List>()) return value.as<vm::List>()->size;
        if (value.is<vm::Map>()) return value.as<vm::Map>()->size();
        wrong_type("a String, a List or a Map", value);
    });
}

// A converter may do anything to the VM, so each of these unwraps its own handle again after converting.

Result<Value> Value::get(const Input& key) const {
    return use_cell<Result<Value>, vm::List, vm::Map, vm::Instance>(
        *this, "a List or a Map", [&](vm::Value /*container*/, Core& core) {
            const Value converted = core.convert(key);
            note_read(core, core.unwrap(*this));
            return core.wrap(vm::get_index(core.runtime(), core.unwrap(*this), core.unwrap(converted)));
        });
}

Status Value::set(const Input& key, const Input& value) const {
    return use_cell<Status, vm::List, vm::Map, vm::Instance>(
        *this, "a List or a Map", [&](vm::Value /*container*/, Core& core) {
            const Value new_key = core.convert(key);
            const Value new_value = core.convert(value);
            vm::set_index(core.runtime(), core.unwrap(*this), core.unwrap(new_key), core.unwrap(new_value));
            return Status();
        });
}

Status Value::push(const Input& value) const {
    return use_cell<Status, vm::List>(*this, "a List", [&](vm::Value list, Core& core) {
        vm::check_writable(list);
        const Value item = core.convert(value);
        vm::push(core.runtime().heap, *core.unwrap(*this).as<vm::List>(), core.unwrap(item));
        return Status();
    });
}

Status Value::remove(const Input& key) const {
    return use_cell<Status, vm::Map>(*this, "a Map", [&](vm::Value map, Core& core) {
        vm::check_writable(map);
        const Value converted = core.convert(key);
        core.runtime().maps.remove(*core.unwrap(*this).as<vm::Map>(), core.unwrap(converted));
        return Status();
    });
}

Result<std::vector<Value>> Value::keys() const {
    return use_cell<Result<std::vector<Value>>, vm::Map, vm::Instance>(*this, "a Map", [](vm::Value map, Core& core) {
        std::vector<Value> keys;
        if (map.is<vm::Instance>()) {
            for (const auto& field : core.runtime().structs.structure_of(*map.as<vm::Instance>()).fields)
                keys.push_back(core.wrap(vm::Value::of(field.name)));
            return keys;
        }
        note_read(core, map);
        keys.reserve(map.as<vm::Map>()->size());
        core.runtime().meter.owe_items(map.as<vm::Map>()->size());
        core.runtime().maps.for_each(*map.as<vm::Map>(),
                                     [&](vm::Value key, vm::Value /*value*/) { keys.push_back(core.wrap(key)); });
        return keys;
    });
}

Result<std::string> Value::struct_name() const {
    return use_cell<Result<std::string>, vm::Instance>(
        *this, "an instance of a struct", [](vm::Value value, Core& core) {
            return std::string(core.runtime().structs.structure_of(*value.as<vm::Instance>()).name->view());
        });
}

Result<std::string> Text::id() const {
    return use_cell<Result<std::string>, vm::TextValue, vm::String>(*this, "a Text", [](vm::Value value, Core& core) {
        vm::String* own =
            value.is<vm::String>() ? nullptr : core.runtime().messages.newest(*value.as<vm::TextValue>()->message).id;
        return std::string(own != nullptr ? own->view() : "");
    });
}

Result<std::string> Text::source_text() const {
    return use_cell<Result<std::string>, vm::TextValue, vm::String>(*this, "a Text", [](vm::Value value, Core& core) {
        const vm::InSourceLanguage untranslated{core.runtime().messages};
        vm::TextBuffer buffer(&core.runtime().memory);
        vm::append_text(core.runtime(), buffer, value);
        return std::string(vm::view_of(buffer));
    });
}

Result<std::vector<std::string>> Text::tags() const {
    using Tags = std::vector<std::string>;
    return use_cell<Result<Tags>, vm::TextValue, vm::String>(*this, "a Text", [](vm::Value value, Core& core) {
        Tags all;
        if (value.is<vm::String>()) return all;
        for (vm::String* tag : core.runtime().messages.newest(*value.as<vm::TextValue>()->message).tags)
            all.emplace_back(tag->view());
        return all;
    });
}

bool Object::alive() const noexcept {
    const auto* object = cell_of<vm::Object>(*this);
    return object != nullptr && !object->is_gone();
}

std::uint64_t Object::serial() const noexcept { return alive() ? cell_of<vm::Object>(*this)->serial : 0; }

std::uint64_t Object::pointer() const noexcept { return alive() ? cell_of<vm::Object>(*this)->pointer : 0; }

std::uint64_t Process::number() const noexcept {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    return process != nullptr ? process->number : 0;
}

ProcessState Process::state() const noexcept {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    return process != nullptr ? runtime::state_of(*process) : ProcessState::cancelled;
}

bool Process::alive() const noexcept {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    return process != nullptr && !process->has_ended();
}

bool Process::paused() const noexcept {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    return process != nullptr && runtime::is_paused(Access::root(*this)->core->scheduler(), *process);
}

bool Process::skipping() const noexcept {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    return process != nullptr && Access::root(*this)->core->scheduler().skips.is_skipped(*process);
}

Result<Value> Process::result() const {
    return use_cell<Result<Value>, runtime::ScriptProcess>(*this, "a Process", [](vm::Value value, Core& core) {
        const runtime::ScriptProcess& process = *value.as<runtime::ScriptProcess>();
        return process.state == runtime::ScriptProcess::State::finished ? core.wrap(process.value) : Value();
    });
}

Error Process::error() const {
    const auto* process = cell_of<runtime::ScriptProcess>(*this);
    if (process == nullptr || process->state != runtime::ScriptProcess::State::failed) return {};
    return detail::guard<Error>([&] { return runtime::Failures::error_of(*process); });
}

Result<ProcessInfo> Process::info() const {
    return use_cell<Result<ProcessInfo>, runtime::ScriptProcess>(*this, "a Process", [](vm::Value value, Core& core) {
        runtime::ScriptProcess& process = *value.as<runtime::ScriptProcess>();
        return runtime::describe_process(core.runtime(), process);
    });
}

bool Ticket::pending() const noexcept {
    const detail::Root* root = Access::root(anchor_);
    return root != nullptr && root->core != nullptr && root->core->scheduler().locks.holder_of(id_) != nullptr;
}

}  // namespace bide
