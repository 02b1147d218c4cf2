// Handles to script values.
//
// A handle keeps its value alive, and copying one is cheap. It belongs to the thread of its VM. It goes *stale* when
// its VM loads a save or is destroyed. Using a stale handle, or giving one to another VM, is a `usage` error; copying
// or destroying it is always safe. Nil, Bools and Numbers belong to no VM and never go stale.
//
// After a load, a Value comes back from Vm::kept, a Process from Vm::find_process, an Object from Vm::object, a Group
// from Vm::group, and a Ticket from Vm::find_ticket or Vm::pending_locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bide/detail/core.hpp"
#include "bide/error.hpp"
#include "bide/info.hpp"

namespace bide {

class Input;

/// The answers of the built-in `type`, which for an instance gives the name of its struct.
enum class Type : std::uint8_t {
    null,
    boolean,
    number,
    string,
    list,
    map,
    function,
    process,
    object,
    instance,
    vec,
    text,
    group
};

/// Any script value. It starts as nil; Vm::value makes the others. Every call that gives a Status or a Result can
/// also fail with `usage` for a stale handle, and with `memory`.
class Value {
public:
    Value() noexcept = default;
    Value(const Value& other) noexcept : bits_(other.bits_), root_(other.root_) {
        if (root_ != nullptr) detail::retain(root_);
    }
    Value(Value&& other) noexcept
        : bits_(std::exchange(other.bits_, detail::nil_bits)), root_(std::exchange(other.root_, nullptr)) {}
    Value& operator=(Value other) noexcept {
        std::swap(bits_, other.bits_);
        std::swap(root_, other.root_);
        return *this;
    }
    ~Value() {
        if (root_ != nullptr) detail::release(root_);
    }

    [[nodiscard]] bool stale() const noexcept;

    /// Type::null if the handle is stale.
    [[nodiscard]] Type type() const noexcept;

    /// A copy as a C++ type from the table in convert.hpp.
    /// Errors: `type`; `argument` for a value out of range; `gone`; `stowed`; `usage` for a class that is not bound.
    template <class T>
    [[nodiscard]] Result<T> as() const;

    /// What `str` gives. A Text is shown in the current language.
    [[nodiscard]] Result<std::string> text() const;

    /// What `len` gives for a String, a List or a Map. Errors: `type`.
    [[nodiscard]] Result<std::size_t> size() const;

    /// `list[key]`, `map[key]` or `instance[key]`. A key that a Map lacks gives nil. Errors: `type`, `index`.
    [[nodiscard]] Result<Value> get(const Input& key) const;

    /// `get` and `as` in one. An error names the key.
    template <class T>
    [[nodiscard]] Result<T> get(const Input& key) const;

    /// `list[key] = value`, and the same for a Map or an instance. Errors: `type`, for a constant too; `index`.
    Status set(const Input& key, const Input& value) const;

    /// Adds to the end of a List. Errors: `type`, for a constant too.
    Status push(const Input& value) const;

    /// Takes a key out of a Map, if it is there. Errors: `type`, for a constant too.
    Status remove(const Input& key) const;

    /// The keys of a Map, or the fields of an instance, in order. Errors: `type`.
    [[nodiscard]] Result<std::vector<Value>> keys() const;

    /// The name of an instance's struct. Errors: `type`.
    [[nodiscard]] Result<std::string> struct_name() const;

private:
    friend struct detail::Access;

    std::uint64_t bits_ = detail::nil_bits;
    detail::Root* root_ = nullptr;
};

/// A handle to an Object. One that is empty or stale answers as a gone Object does.
class Object : public Value {
public:
    [[nodiscard]] bool alive() const noexcept;

    /// 1, 2, 3 ... in order of registration, kept across saves. 0 if it is gone.
    [[nodiscard]] std::uint64_t serial() const noexcept;

    /// What a save records, and ObjectStore::add takes as the previous pointer: the object's address as its root
    /// class, or its entity id. 0 if it is gone.
    [[nodiscard]] std::uint64_t pointer() const noexcept;
};

/// A handle to a Text, which `text` shows in the language of that moment. It may hold a String, which has no id or
/// tags.
class Text : public Value {
public:
    /// Without its `@`, or empty.
    [[nodiscard]] Result<std::string> id() const;

    /// In the order of the source, each without its `#`: `angry`, `voice:low`.
    [[nodiscard]] Result<std::vector<std::string>> tags() const;

    /// What `text` gives in the source language, whatever the current one is.
    [[nodiscard]] Result<std::string> source_text() const;
};

/// A handle to a process. One that is empty or stale has the number 0 and counts as cancelled.
class Process : public Value {
public:
    /// 1, 2, 3 ... in order of creation, kept across saves.
    [[nodiscard]] std::uint64_t number() const noexcept;

    [[nodiscard]] ProcessState state() const noexcept;

    /// Whether it has yet to finish, fail or be cancelled.
    [[nodiscard]] bool alive() const noexcept;

    /// Whether it is paused, by itself or through its owner or its group.
    [[nodiscard]] bool paused() const noexcept;

    /// Whether it is being skipped, by itself, through its group, or through a process that started it and awaits it.
    [[nodiscard]] bool skipping() const noexcept;

    /// What it returned. Nil unless its state is `finished`.
    [[nodiscard]] Result<Value> result() const;

    /// Why it failed, as Options::on_error was told, but with no trace or detail if it failed before a load. Unless
    /// its state is `failed`, it is an Error with no kind.
    [[nodiscard]] Error error() const;

    /// Its stack, its lock and its branches.
    [[nodiscard]] Result<ProcessInfo> info() const;
};

/// A named set of processes with a clock of its own. Vm::group gives one.
class Group : public Value {
public:
    [[nodiscard]] Result<std::string> name() const;

    /// As the members of Vm with these names, for a new process in this group. Even in a paused group it runs until it
    /// first locks or ends.
    Result<Process> start(std::string_view script) const;
    Result<Process> start(std::string_view script, const Input& owner) const;
    Result<Process> start(std::string_view script, const Input& owner, const Input& args) const;
    Result<Process> call(const Input& function) const;
    Result<Process> call(const Input& function, std::initializer_list<Input> arguments) const;
    Result<Process> call_for(const Input& owner, const Input& function, std::initializer_list<Input> arguments) const;

    /// As the built-ins of these names. Only `cancel` runs scripts.
    /// Errors: `argument` for a `resume` with no `pause`, or a scale that is not from 0 to 1,000,000.
    Status pause() const;
    Status resume() const;
    Status skip() const;
    Status cancel() const;
    Status time_scale(double scale) const;
    /// Lets it go on at its usual pace after `skip`.
    Status end_skip() const;

    [[nodiscard]] bool paused() const noexcept;
    [[nodiscard]] bool skipping() const noexcept;
    [[nodiscard]] double time_scale() const noexcept;

    /// Its own clock, as the built-ins of these names read it. Zero for an empty or stale handle.
    [[nodiscard]] std::uint64_t ticks() const noexcept;
    [[nodiscard]] double time() const noexcept;
};

/// The right to open one lock, once, through Vm::complete or Vm::fail.
class Ticket {
public:
    /// False once it is used, its lock is cancelled or the handle is stale, and for an empty Ticket.
    [[nodiscard]] bool pending() const noexcept;

    /// Names it to Vm::find_ticket for as long as it is pending. It gets its number when that is first asked for, so
    /// ask before the save is made. Errors: `usage` if it is not pending.
    [[nodiscard]] Result<std::uint64_t> number() const;

private:
    friend struct detail::Access;

    Value anchor_;
    std::uint64_t id_ = 0;
};

namespace detail {

/// The library's way into the handles.
struct Access {
    static std::uint64_t bits(const Value& value) noexcept { return value.bits_; }
    static Root* root(const Value& value) noexcept { return value.root_; }

    /// Takes over one reference to `root`.
    template <class Handle = Value>
    static Handle make(std::uint64_t bits, Root* root = nullptr) noexcept {
        Handle handle;
        handle.bits_ = bits;
        handle.root_ = root;
        return handle;
    }

    template <class Handle>
    static Handle narrow(Value value) noexcept {
        return make<Handle>(value.bits_, std::exchange(value.root_, nullptr));
    }

    static Ticket ticket(Value anchor, std::uint64_t id) noexcept {
        Ticket ticket;
        ticket.anchor_ = std::move(anchor);
        ticket.id_ = id;
        return ticket;
    }
    static const Value& anchor(const Ticket& ticket) noexcept { return ticket.anchor_; }
    static std::uint64_t id(const Ticket& ticket) noexcept { return ticket.id_; }

    static Core* core(const Vm& vm) noexcept;
};

}  // namespace detail
}  // namespace bide
