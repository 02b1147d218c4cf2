#pragma once

#include "runtime/patch/patches.hpp"
#include "runtime/scheduling/agenda.hpp"

namespace bide::runtime {

// What a call was written for. Code of any version may reach a function through a value that another took.
struct Intent {
    vm::Function* function;
    const vm::Store* store = nullptr;  // That of the frame which tells so, or null.
};

// Of the call that has brought the running strand to the entry of `function`. `goto_call` is as in vm::Hooks.
Intent intent_of(vm::Machine& machine, Patches& patches, const Agenda& agenda, const ScriptProcess& strand,
                 vm::Function& function, const vm::Word* goto_call);

}  // namespace bide::runtime
