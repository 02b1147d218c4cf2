// One VM, and the Godot objects that its scripts know. The policy is the host's, which is host.gd.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "bide/bide.h"
#include "variant.hpp"

namespace godot {

/// It is caught before it reaches either Bide or the engine.
struct Failure {
    std::string kind;
    std::string message;
    bool is_last_error = false;  ///< Whether bide_last_error has more to say.
};

/// Releases a handle.
class Handle {
public:
    explicit Handle(bide_vm* vm, bide_handle handle = 0) : vm_(vm), handle_(handle) {}
    Handle(Handle&& other) noexcept : vm_(other.vm_), handle_(std::exchange(other.handle_, 0)) {}
    ~Handle() {
        if (handle_ != 0) bide_release(vm_, handle_);
    }
    operator bide_handle() const { return handle_; }
    bide_handle* out() { return &handle_; }

private:
    bide_vm* vm_;
    bide_handle handle_;
};

struct Binding;

/// A function, a method or a property.
struct Native {
    Binding* binding;
    std::string name;
    Variant member;    ///< Its StringName. For a function, that is `call`.
    Variant callable;  ///< Null for a member.
    bool keeps_texts = false;
};

struct Binding {
    Binding() = default;
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

    [[nodiscard]] Variant host() const { return Variant::object(host_id); }
    void must(bide_status status) const;
    /// Calls a function of the C API whose last parameter is a handle.
    template <class Function, class... Arguments>
    Handle take(Function function, Arguments&&... arguments) const {
        Handle handle(vm);
        must(function(vm, std::forward<Arguments>(arguments)..., handle.out()));
        return handle;
    }
    /// The same for any other result.
    template <class Result, class Function, class... Arguments>
    Result read(Function function, Arguments&&... arguments) const {
        Result result{};
        must(function(vm, std::forward<Arguments>(arguments)..., &result));
        return result;
    }

    // conversion.cpp
    Handle to_script(const Variant& value);
    /// With `keeps_texts`, a Text becomes an Array of its words, its id and its tags.
    Variant to_godot(bide_value value, bool keeps_texts = false);

    // objects.cpp
    /// Gives its class, which the host defines when it first meets one.
    bide_handle know(const Variant& object);
    void forget(std::uint64_t id);
    /// Makes gone what the engine has freed. Scripts must not run before it.
    void bury();

    // natives.cpp
    void define_native(bide_handle type, Native native, const std::string& parameters, bool can_skip);
    void define_property(bide_handle type, Native native, const std::string& value_type);
    Variant invoke(const Variant& target, const Native& native, std::span<Variant> arguments);

    struct Known {
        bide_handle type;
        Variant object;  ///< It keeps a RefCounted alive.
    };

    bide_vm* vm = nullptr;
    std::uint64_t own_id = 0;
    std::uint64_t host_id = 0;
    std::thread::id thread = std::this_thread::get_id();
    bide_handle root_class = 0;
    std::deque<Native> natives;
    std::unordered_map<std::uint64_t, Known> known;
    std::unordered_set<std::uint64_t> watched_processes;
    std::uint64_t last_failed_process = 0;
    bool has_buried = false;  ///< Since the last tick.

    // Any thread may free an object.
    std::mutex freed_mutex;
    std::vector<std::uint64_t> freed;
    std::atomic<bool> has_freed = false;
};

/// An int if it is whole.
Variant from_number(double number);

using Arguments = std::span<const Variant* const>;

/// Of the class BideVm. Only the add-on's own GDScript calls these, so the types of their arguments are taken on trust.
struct Method {
    const char* name;
    std::size_t fewest_arguments;
    Variant (*run)(Binding& binding, Arguments arguments);
};

std::span<const Method> methods();
/// Shows a failure in the output, and tells the host.
void report(Binding& binding, const Failure& failure);

}  // namespace godot
