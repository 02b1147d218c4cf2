#pragma once

#include "vm/machine.hpp"

namespace bide::runtime {

// The resume map of one point, laid flat: which register holds each thing that a save describes.
struct FrameLayout {
    FrameLayout(std::pmr::memory_resource& memory, vm::Script& owner, const vm::ResumePoint& place);

    vm::Script* script;
    const vm::ResumePoint* point;
    vm::Word* pc;
    vm::Function* function;
    // In an order that the source alone fixes.
    vm::Vector<vm::Live> described;
    // Constants, which the code supplies.
    vm::Vector<vm::Live> remade;

    // Whether its frames run in a Store, and not in a Closure.
    bool runs_in_store() const {
        return function->role == vm::Function::Role::file || function->role == vm::Function::Role::top_level;
    }
};

}  // namespace bide::runtime
