#include "runtime/scheduling/failures.hpp"

#include <algorithm>

#include "runtime/scheduling/stack_traces.hpp"

namespace bide::runtime {

using vm::Value;

// An error must reach the host even when there is no memory to describe it.
template <class Describe>
void Failures::report(ScriptProcess& strand, bool ends_it, Describe describe) noexcept {
    Error error;
    try {
        error = describe();
    } catch (const std::exception&) {
        error = {.kind = "memory", .message = "out of memory"};
    }
    if (&strand.root() == aside) {
        if (!aside_error) aside_error = std::move(error);
        return;
    }
    error.process = strand.root().number;
    if (ends_it) note(error);
    if (machine_.debugger != nullptr && machine_.debugger->is_abandoned) return;
    tell(observer_, &Observer::failed, strand, error);
    host_.report(error);
}

void Failures::report_fault(ScriptProcess& strand, const vm::Fault& fault, bool ends_it) noexcept {
    // Describing an uncaught error, and what the host does with it, is dear.
    constexpr int64_t steps_for_a_report = 64;
    report(strand, ends_it, [&] {
        Error described = describe_fault(scripts_, strand, fault);
        // A thrown String is copied whole, so spawning throwers of a long one must meet the budget soon.
        machine_.meter.owe_items(described.kind.size() + described.message.size());
        machine_.meter.steps -= steps_for_a_report;
        return described;
    });
}

void Failures::report_fatal(ScriptProcess& strand) noexcept {
    report(strand, true, [&] {
        return Error{.kind = std::string{name_of(machine_.fatal.kind)},
                     .message = machine_.fatal.message,
                     .trace = trace_of(scripts_, strand)};
    });
}

void Failures::note(const Error& error) noexcept try {
    if (std::ranges::count(noted_, error.process, &Error::process) == 0) noted_.push_back(error);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it then reads as a `memory` error.
}

void Failures::keep_in(ScriptProcess& failed) noexcept {
    const auto found = std::ranges::find(noted_, failed.number, &Error::process);
    if (found == noted_.end() || &failed == aside) return;
    try {
        failed.value = to_value(machine_, *found);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the same.
    }
    noted_.erase(found);
}

Value Failures::to_value(vm::Machine& machine, const Error& error) {
    const vm::SeparateBudget budget{machine.meter, vm::Meter::unlimited};
    vm::List& list = *make_list(machine.heap, 3 + (3 * error.trace.size()));
    const auto add_text = [&](std::string_view text) {
        push(machine.heap, list, Value::of(machine.strings.intern(text)));
    };
    add_text(error.kind);
    add_text(error.message);
    add_text(error.detail);
    for (const StackFrame& frame : error.trace) {
        add_text(frame.function);
        add_text(frame.file);
        push(machine.heap, list, Value::number(frame.line));
    }
    return Value::of(&list);
}

Error Failures::error_of(const ScriptProcess& failed) {
    if (failed.value.is_nil()) return {.kind = "memory", .message = "out of memory", .process = failed.number};
    const std::span items = failed.value.as<vm::List>()->span();
    const auto text_at = [&](size_t index) { return std::string{items[index].as<vm::String>()->view()}; };
    Error error{.kind = text_at(0), .message = text_at(1), .process = failed.number, .detail = text_at(2)};
    for (size_t index = 3; index < items.size(); index += 3)
        error.trace.push_back(
            {text_at(index), text_at(index + 1), static_cast<uint32_t>(items[index + 2].as_number())});
    return error;
}

}  // namespace bide::runtime
