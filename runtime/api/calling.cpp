// The host's calls of scripts' functions. A game makes thousands in a frame, so the usual one allocates nothing.
#include <array>

#include "base/extensions.hpp"
#include "runtime/api/core.hpp"
#include "vm/operations.hpp"

namespace bide {

namespace detail {
namespace {

/// Room for the arguments of a call, which is on the stack unless they are many.
template <class T>
class ArgumentRoom {
public:
    static constexpr std::size_t most_in_place = 8;

    explicit ArgumentRoom(std::size_t count) : many_(count > most_in_place ? count : 0), count_(count) {}

    std::span<T> span() { return {many_.empty() ? few_.data() : many_.data(), count_}; }

private:
    std::array<T, most_in_place> few_;
    std::vector<T> many_;
    std::size_t count_;
};

}  // namespace

vm::Object* Core::owner_from(vm::Value owner) {
    if (owner.is_nil()) return nullptr;
    if (vm::is_gone(owner)) vm::fail(vm::ErrorKind::gone, "an Object that is gone cannot own a process");
    if (vm::is_stowed(owner)) vm::fail(vm::ErrorKind::stowed, "an Object that is stowed cannot own a new process");
    if (!owner.is<vm::Object>()) wrong_type("an Object or nil as the owner", owner);
    return owner.as<vm::Object>();
}

// It runs none of the host's code, so what it gives needs no root. Absent means that the input must be converted.
BIDE_ALWAYS_INLINE vm::Value Core::read_directly(const Input& input) {
    if (input.form_ == Input::Form::bits) return vm::Value::from_bits(input.bits_);
    if (input.form_ == Input::Form::handle) {
        const Value& handle = *static_cast<const Value*>(input.source_);
        const Root* root = Access::root(handle);
        const bool is_plain = root == nullptr || (root->core == this && root != Access::root(last_call_));
        return is_plain ? vm::Value::from_bits(Access::bits(handle)) : vm::Value::absent();
    }
    if (input.form_ != Input::Form::object || is_discarding_world_) return vm::Value::absent();
    if (last_class_ == nullptr || last_class_->key != input.type_) [[unlikely]] {
        const auto found = classes_.find(input.type_);
        if (found == classes_.end()) return vm::Value::absent();
        last_class_ = &found->second;
    }
    const vm::Object* object = scheduler().objects.find(*last_class_->type, last_class_->to_root(input.bits_));
    const bool is_unchanged = object != nullptr && object->type == last_class_->type && !object->has(vm::Cell::frozen);
    return is_unchanged ? vm::Value::of(object) : vm::Value::absent();
}

BIDE_ALWAYS_INLINE Process Core::run_call(vm::Value owner, vm::Value function, std::span<const vm::Value> arguments) {
    runtime::Scheduler& running = scheduler();
    const bool is_closure = function.is<vm::Closure>();
    const vm::Function* code = is_closure ? function.as<vm::Closure>()->function : nullptr;
    const Root* root = Access::root(last_call_);
    if (!is_closure || code->parameters != arguments.size() ||
        running.last_call.stack.size() < vm::first_base_offset + code->frame_size || root == nullptr ||
        root->references != 1 || !running.repairs.empty() || running.is_busy()) [[unlikely]] {
        return run_first_call(owner_from(owner), function, arguments);
    }
    vm::Object* self = owner.is_nil() ? nullptr : owner_from(owner);
    Process handle = last_call_;
    running.call_again(*function.as<vm::Closure>(), arguments, self);
    return handle;
}

BIDE_NOINLINE Process Core::run_first_call(vm::Object* owner, vm::Value function,
                                           std::span<const vm::Value> arguments) {
    return run_new([&]() -> runtime::ScriptProcess& {
        runtime::LastCall& last = scheduler().last_call;
        runtime::ScriptProcess& process = scheduler().make_call(function, arguments, owner);
        last.forget();
        last.process = &process;
        last_call_ = wrap<Process>(vm::Value::of(&process));
        return process;
    });
}

Process Core::call(const Input& owner, const Input& function, std::span<const Input> arguments) {
    std::array<vm::Value, ArgumentRoom<Value>::most_in_place> values;
    if (arguments.size() > values.size() || is_in_loader() || fibers.running() != nullptr)
        return convert_and_call(owner, function, arguments);
    const vm::Value self = read_directly(owner);
    const vm::Value callee = read_directly(function);
    if (self.is_absent() || callee.is_absent()) return convert_and_call(owner, function, arguments);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        values[index] = read_directly(arguments[index]);
        if (values[index].is_absent()) return convert_and_call(owner, function, arguments);
    }
    return run_call(self, callee, {values.data(), arguments.size()});
}

BIDE_NOINLINE Process Core::convert_and_call(const Input& owner, const Input& function,
                                             std::span<const Input> arguments, bool may_lock) {
    const Value self = convert(owner);
    const Value callee = convert(function);
    ArgumentRoom<Value> room{arguments.size()};
    std::ranges::transform(arguments, room.span().begin(), [this](const Input& each) { return convert(each); });
    return call(self, callee, room.span(), may_lock);
}

Process Core::call(const Value& owner, const Value& function, std::span<const Value> arguments, bool may_lock) {
    require_no_loader("call");
    ArgumentRoom<vm::Value> room{arguments.size()};
    std::ranges::transform(arguments, room.span().begin(), [this](const Value& each) { return unwrap(each); });
    const vm::Value callee = unwrap(function);
    const vm::Value self = unwrap(owner);
    if (may_lock) return run_call(self, callee, room.span());
    return run_new([&]() -> runtime::ScriptProcess& {
        runtime::ScriptProcess& process = scheduler().make_call(callee, room.span(), owner_from(self));
        process.no_lock = 1;
        return process;
    });
}

}  // namespace detail

using detail::Core;

Result<Process> Vm::call(const Input& function, std::initializer_list<Input> arguments) {
    return Core::enter<Result<Process>>(core_, [&](Core& core) { return core.call({}, function, arguments); });
}

Result<Process> Vm::call(const Input& function, std::span<const Value> arguments) {
    return call_for({}, function, arguments);
}

Result<Process> Vm::call_for(const Input& owner, const Input& function, std::initializer_list<Input> arguments) {
    return Core::enter<Result<Process>>(core_, [&](Core& core) { return core.call(owner, function, arguments); });
}

Result<Process> Vm::call_for(const Input& owner, const Input& function, std::span<const Value> arguments) {
    return Core::enter<Result<Process>>(core_, [&](Core& core) {
        const Value self = core.convert(owner);
        return core.call(self, core.convert(function), arguments);
    });
}

}  // namespace bide
