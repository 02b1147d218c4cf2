#pragma once

#include "base/extensions.hpp"
#include "vm/cells.hpp"
#include "vm/opcodes.hpp"

// The one place that knows how frames lie on a strand's stack. A frame's registers start at its base. Below them is a
// header of two slots: the Environment that it runs in, and the call instruction that made it.
//
//     caller:  base[0] ... | base[a]     | base[a + 1] | base[a + 2] ...
//     callee:              | Environment | call        | base[0] ...
//
// A call names the caller's register `a` at which the header starts, so the arguments are already in the callee's first
// registers, and a return finds the caller's base from the call alone. A native gets no frame: its header holds the
// callee and, for a method of the host's, the Object, which thus comes just before the other arguments. The first
// frame's header is the bottom of the stack, and its call is Machine::first_call.
namespace bide::vm {

constexpr int frame_header = 2;

inline Value value_of(const Environment& environment) {
    return environment.kind == Kind::closure ? Value::of(static_cast<const Closure*>(&environment))
                                             : Value::of(static_cast<const Store*>(&environment));
}

inline Value address_of(const Word* pc) { return Value::raw(reinterpret_cast<uintptr_t>(pc)); }

// The header, from the base above it. The interpreter is too large for the compiler to take these in line unasked.

BIDE_ALWAYS_INLINE inline Value& environment_slot(Value* base) { return base[-2]; }
BIDE_ALWAYS_INLINE inline Environment& environment_of(const Value* base) { return *base[-2].as<Environment>(); }
BIDE_ALWAYS_INLINE inline Closure& closure_of(const Value* base) { return *base[-2].as<Closure>(); }
BIDE_ALWAYS_INLINE inline Word* call_of(const Value* base) {
    return reinterpret_cast<Word*>(static_cast<uintptr_t>(base[-1].bits()));
}
BIDE_ALWAYS_INLINE inline void set_call(Value* base, const Word* call) { base[-1] = address_of(call); }
inline Value* header_of(Value* base) { return base - frame_header; }

// The header of a native's call, from the arguments that the script wrote.

// A native that puts a closure here returns Value::forwarded(), and the interpreter calls that in its place.
inline Value& callee_slot(Value* arguments) { return arguments[-2]; }
inline Value& receiver_slot(Value* arguments) { return arguments[-1]; }

// How far above a frame's base lies the base, or the first argument, of what it calls.
BIDE_ALWAYS_INLINE inline size_t callee_offset(const Word* call) { return call->narrow.a + size_t{frame_header}; }

// The same for the first frame, from the bottom of the stack.
constexpr size_t first_base_offset = frame_header;

// The register in which Machine::first_call leaves its result.
constexpr uint16_t first_result_register = 1;

inline Value* first_base_of(const Strand& strand) { return strand.stack + first_base_offset; }

// The arguments that the script wrote in the call at which a strand is stopped.
inline std::span<Value> arguments_of(const Strand& strand) {
    return {strand.base + callee_offset(strand.pc), strand.pc->narrow.b};
}

// A frame of a strand, for walking from the innermost outwards.
struct Frame {
    Word* pc;
    Value* base;

    Environment& environment() const { return environment_of(base); }
    // Its own, of one that is stopped in a call.
    std::span<Value> registers() const { return {base, pc->narrow.a}; }
    Frame caller() const {
        Word* call = call_of(base);
        return {call, base - callee_offset(call)};
    }
};

}  // namespace bide::vm
