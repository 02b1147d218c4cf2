#include "vm/variable_uses.hpp"

#include "vm/code.hpp"

namespace bide::vm {

// The instructions of a superseded script can no longer be stepped through.
Vector<VariableUse> variable_uses_of(const Script& script) {
    if (script.is_superseded) return {script.variable_uses, script.variable_uses.get_allocator()};
    Vector<VariableUse> uses{script.variable_uses.get_allocator()};
    for (uint32_t pc = 0; pc < script.code.size();) {
        const Op op = script.code[pc].narrow.op;
        if (uses_a_global(op) || op == Op::GetStore || op == Op::SetStore)
            uses.push_back({pc, static_cast<uint32_t>(script.code[pc].wide.wide)});
        pc += static_cast<uint32_t>(info_of(op).length());
    }
    return uses;
}

}  // namespace bide::vm
