#pragma once

#include <vector>

#include "bide/error.hpp"
#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

// Keeps why a process failed for as long as anything refers to it. Its `value` is a List of the kind, the message, the
// detail, and the function, file and line of each frame of the trace; or nil, if there was no memory for that.
class Failures {
public:
    explicit Failures(vm::Machine& machine) : machine_{machine} {}

    // An error that cannot be caught is reported before the defer blocks run, so it waits here until the end.
    void note(const Error& error) noexcept;
    void keep_in(ScriptProcess& failed) noexcept;

    static vm::Value to_value(vm::Machine& machine, const Error& error);
    static Error error_of(const ScriptProcess& failed);

private:
    vm::Machine& machine_;
    std::vector<Error> noted_;
};

}  // namespace bide::runtime
