#pragma once

#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

using Register = uint16_t;

// Jumps that wait for a place. They are chained through their own operands.
struct Label {
    int32_t last_jump = -1;
};

// Writes a script's code and the tables beside it, one function at a time. Registers are given out as a stack.
class Emitter {
public:
    // A function or a script has outgrown what instructions can address.
    struct TooLarge {
        uint32_t offset;
    };

    // Releases the registers taken and the values held during its life.
    class Scope {
    public:
        explicit Scope(Emitter& emitter)
            : emitter_{emitter}, top_{emitter.top_}, held_{emitter.held_.size()}, local_{emitter.local_} {}
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() {
            emitter_.top_ = top_;
            emitter_.local_ = local_;
            emitter_.held_.resize(held_);
            emitter_.recorded_ = std::min(emitter_.recorded_, held_);
        }

    private:
        Emitter& emitter_;
        uint32_t top_;
        size_t held_;
        uint32_t local_;
    };

    explicit Emitter(Unit& unit) : unit_{unit}, script_{unit.script}, held_{&unit.machine.memory} {}

    void begin_function(vm::Function& function);
    // Gives the functions their addresses, now that the code has stopped moving.
    void finish();

    Register take_register();
    uint32_t top() const { return top_; }

    // The source offset that later instructions report in errors.
    void locate(uint32_t offset) { offset_ = offset; }
    uint32_t pc() const { return static_cast<uint32_t>(script_.code.size()); }

    void emit(vm::Op op, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0);
    void emit_wide(vm::Op op, Register a, int32_t wide);
    // The further words of the last instruction.
    void add_bits(uint64_t bits) { script_.code.emplace_back().bits = bits; }
    void add_constant(vm::Value value) { add_bits(unit_.keep(value).bits()); }
    void add_pointer(void* pointer) { script_.code.emplace_back().pointer = pointer; }
    void add_field(vm::String* name) {
        script_.member_uses.push_back(pc() - 1);
        script_.code.emplace_back().field = vm::FieldCache::of(unit_.keep(name));
    }

    // Marks the instruction just written as arithmetic, whose result the next can take without reading `place`.
    void note_result(Register place) { result_ = {pc(), place}; }
    bool is_last_result(Register place) const { return result_ == std::pair{pc(), place}; }

    void jump(vm::Op op, Register a, Label& label);
    void jump_back(vm::Op op, Register a, uint32_t target) { emit_wide(op, a, static_cast<int32_t>(target - pc())); }
    void place(Label& label);

    // Notes what a register holds, for the resume points that follow within the present Scope.
    void hold(vm::Live::Role role, Register place, Span span, vm::Value value = {}, vm::Live::Holds holds = {}) {
        held_.push_back({{vm::no_index, role, holds, place, span.begin, span.end, value}, vm::no_index});
    }
    // Makes the next instruction a resume point.
    void resume_point(vm::ResumePoint::Role role, uint32_t offset);

    // The same for the call of a `goto`, at which the frame holds nothing.
    void departure_point(uint32_t offset, bool is_replaced) {
        script_.points.push_back({pc(), offset, vm::no_index, vm::ResumePoint::Role::call, is_replaced});
    }

    // For a debugger. A statement gives way to one that begins at the same instruction.
    void begin_statement(uint32_t offset, vm::Statement::Role role = {});
    // Takes back the last statement, if that has no instruction.
    void drop_empty_statement();
    // Each holds within the present Scope.
    void add_local(vm::String* name, Register place, bool is_boxed, bool is_cursor);
    void forget_locals() { local_ = vm::no_index; }

    uint32_t cleanup() const { return cleanup_; }
    // Covers the instructions that follow with a further cleanup, and gives its index.
    uint32_t open_cleanup(vm::Cleanup::Role role, Register place, uint32_t target);
    void set_cleanup(uint32_t index);

private:
    struct Held {
        vm::Live live;
        uint32_t index;  // In the script's table, once a resume point has needed it.
    };

    void begin_instruction();

    Unit& unit_;
    vm::Script& script_;
    vm::Function* function_ = nullptr;
    uint32_t top_ = 0;
    uint32_t offset_ = 0;
    uint32_t cleanup_ = vm::no_index;
    uint32_t local_ = vm::no_index;
    vm::Vector<Held> held_;
    size_t recorded_ = 0;
    std::pair<uint32_t, Register> result_;
};

}  // namespace bide::compiler
