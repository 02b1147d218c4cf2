#pragma once

#include <optional>
#include <vector>

#include "runtime/scheduling/services.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

// Tells the host why a process failed, and keeps that for as long as anything refers to the process. Its `value` is a
// List of the kind, the message, the detail, and the function, file and line of each frame of the trace; or nil, if
// there was no memory for that.
class Failures {
public:
    Failures(ScriptCache& scripts, ProcessHost& host, Observer* observer)
        : machine_{scripts.machine()}, scripts_{scripts}, host_{host}, observer_{observer} {}

    // The first error of this process is kept here, and none is reported. See Scheduler::call_aside.
    const ScriptProcess* aside = nullptr;
    std::optional<Error> aside_error;

    // For a fault that nothing caught. One that leaves a defer block during a cancellation does not end the process.
    void report_fault(ScriptProcess& strand, const vm::Fault& fault, bool ends_it) noexcept;
    // For Machine::fatal.
    void report_fatal(ScriptProcess& strand) noexcept;
    void keep_in(ScriptProcess& failed) noexcept;

    static vm::Value to_value(vm::Machine& machine, const Error& error);
    static Error error_of(const ScriptProcess& failed);

private:
    template <class Describe>
    void report(ScriptProcess& strand, bool ends_it, Describe describe) noexcept;
    // An error that cannot be caught is reported before the defer blocks run, so it waits here until the end.
    void note(const Error& error) noexcept;

    vm::Machine& machine_;
    ScriptCache& scripts_;
    ProcessHost& host_;
    Observer* observer_;
    std::vector<Error> noted_;
};

}  // namespace bide::runtime
