// What is saved of a call of a fiber native. It is plain script data, whose layout is part of the save format:
//
//     record = [native, version, arguments, checkpoint, journal]
//     checkpoint = [] or [state]
//     journal = nil once the call is over, else a List of [request, succeeded, answer]
//     request = nil for `once`, else [function or its name, arguments ...]
//     succeeded = nil while the call is under way; if it is false, the answer is [kind, message]
//
// A save may hold anything there, and a script from a save may change it at any time, so each read is checked.
#pragma once

#include "bide/detail/callable.hpp"
#include "runtime/runtime.hpp"

namespace bide::detail {

/// Copies Lists and Maps at every depth, keeping their sharing and cycles. The keys of a Map are not copied.
vm::Value copy_data(runtime::Runtime& runtime, vm::Value value);

/// The same for what a fiber is about to receive. Each gone Object becomes one with no serial, so that a replay can
/// tell it from those that have gone since.
vm::Value copy_received(runtime::Runtime& runtime, vm::Value value);

/// Whether two values hold the same data. All gone Objects count as the same.
bool is_same_data(runtime::Runtime& runtime, vm::Value first, vm::Value second);

/// A view of a record, which does not keep it alive. Members throw a `native` error if it is damaged.
class FiberRecord {
public:
    struct JournalEntry {
        vm::Value request;
        vm::Value succeeded;
        vm::Value answer;
    };

    FiberRecord(runtime::Runtime& runtime, vm::Value record);
    static vm::Value make(runtime::Runtime& runtime, vm::Native& native, std::uint32_t version,
                          std::span<const vm::Value> arguments);

    /// Shows each Text that the native takes as a string, once, so that a replay in another language reads the same.
    void show_texts(const Callable& callable);

    [[nodiscard]] vm::Native& native() const;
    [[nodiscard]] double version() const;
    [[nodiscard]] std::span<const vm::Value> arguments() const;
    /// A new copy at each call.
    [[nodiscard]] vm::List& copy_arguments() const;

    /// Absent if there has been none.
    [[nodiscard]] vm::Value checkpoint() const;
    void set_checkpoint(vm::Value state);

    [[nodiscard]] bool is_over() const;
    void end() noexcept;

    [[nodiscard]] std::uint32_t size() const;
    [[nodiscard]] JournalEntry entry(std::uint32_t position) const;
    /// Whether the last entry has no answer yet.
    [[nodiscard]] bool is_waiting() const;
    void add(vm::Value request);
    void answer(vm::Value result);
    void answer(const Error& error);
    /// The error in the answer of an entry that did not succeed.
    static Error error_of(const JournalEntry& entry);

private:
    [[nodiscard]] vm::List& journal() const;
    void set_answer(bool succeeded, vm::Value answer);

    runtime::Runtime& runtime_;
    vm::List& fields_;
};

}  // namespace bide::detail
