#pragma once

#include <cstdint>

#include "vm/memory.hpp"

namespace bide::vm {

struct Script;

// An instruction that reads or writes a global or a top-level variable.
struct VariableUse {
    uint32_t pc;
    uint32_t slot;
};

// With the slots that they were compiled with.
Vector<VariableUse> variable_uses_of(const Script& script);

}  // namespace bide::vm
