#pragma once

#include "vm/cells.hpp"

namespace bide::vm {

// What a debugger is told. While there is one, compiled code is off and every marked instruction is the debugger's.
// Those that tell of a running strand may run other scripts, and the collector.
class DebugHooks {
public:
    virtual void added(Script& script) noexcept = 0;
    // The strand is at a marked instruction. Gives `exited` to have that done, or `switched` if it has moved past it.
    virtual Value reached(Strand& strand) = 0;
    // Its instruction ran out of memory, and starts again.
    virtual void retrying(Strand& strand) noexcept = 0;
    // For Machine::fault and Machine::fatal, before anything is unwound.
    virtual void throwing(Strand& strand) noexcept = 0;
    virtual void failing(Strand& strand) noexcept = 0;
    // `object` is null for a global event.
    virtual void raising(Object* object, String& event) noexcept = 0;

    virtual void mark_roots() = 0;
    // All of them are about to be replaced.
    virtual void forget_processes() noexcept = 0;

    // The VM is being thrown away, so the host hears of no more errors.
    bool is_abandoned = false;

protected:
    ~DebugHooks() = default;
};

}  // namespace bide::vm
