#include <algorithm>
#include <cmath>
#include <limits>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "base/extensions.hpp"
#include "base/maths.hpp"
#include "vm/constants.hpp"
#include "vm/control.hpp"
#include "vm/instances.hpp"
#include "vm/machine.hpp"
#include "vm/operations.hpp"
#include "vm/shortcuts.hpp"
#include "vm/tally.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

// The interpreter is one function, `Machine::interpret`, with a handler for each row of the table in opcodes.hpp. Each
// handler ends by jumping straight to the next one's. It keeps the running strand, its `pc` and its frame's `base` in
// locals; the macros A, B and C are the registers that the instruction names. A call of a script's function pushes a
// frame on the strand's own stack (see frame.hpp), never on C++'s, so a strand can stop anywhere that it calls a
// native. The native says so by returning a signal in place of a value: `suspended` leaves the interpreter with `pc`
// still at the call, `switched` goes on with another strand, and `forwarded` calls a closure instead. Errors leave
// as exceptions, and unwind.cpp finds the catch or defer block at which to come back in. Calls and loop rounds count a
// step, and only there may the collector work or the budget run out.
//
// Each handler does its common case in line and leaves the rest to operations.hpp. Before anything that can throw,
// allocate or run other code, it publishes `pc`; `base` is published whenever it changes.

#if defined(__GNUC__) && !defined(BIDE_PORTABLE_DISPATCH)
#define BIDE_THREADED 1
#define DISPATCH_WITH_LAST() goto* handlers[handler_of(pc->narrow)]
#define DISPATCH_UNMARKED() goto* handlers[static_cast<size_t>(pc->narrow.op)]
#define HANDLER(name) handle_##name:
#else
#define BIDE_THREADED 0
#define DISPATCH_WITH_LAST() goto dispatch
#define DISPATCH_UNMARKED() goto dispatch_unmarked
#define HANDLER(name) case Op::name:
#endif

// `last` holds the result of arithmetic for the next instruction, which spares it the wait for a store and a load.
// Any other handler gives it up, or the compiler would keep it through every call.
#if defined(__GNUC__) && defined(__x86_64__)
#define FORGET_LAST() __asm__ volatile("" : "=x"(last))
#else
#define FORGET_LAST() (last = 0)
#endif
#define DISPATCH()            \
    do {                      \
        FORGET_LAST();        \
        DISPATCH_WITH_LAST(); \
    } while (false)

// Each handler opens a block in which `length` is its own, from the table.
#define CASE(name)      \
    BIDE_UNREACHABLE(); \
    HANDLER(name) if ([[maybe_unused]] constexpr int length = info_of(Op::name).length(); true)
#define NEXT()        \
    do {              \
        pc += length; \
        DISPATCH();   \
    } while (false)
#define GIVE(value)           \
    do {                      \
        A = (value);          \
        last = NUMBER_A;      \
        pc += length;         \
        DISPATCH_WITH_LAST(); \
    } while (false)
#define GIVE_NUMBER(number)                                      \
    do {                                                         \
        last = (number);                                         \
        std::memcpy(static_cast<void*>(&A), &last, sizeof last); \
        pc += length;                                            \
        DISPATCH_WITH_LAST();                                    \
    } while (false)
#define JUMP()               \
    do {                     \
        pc += pc->wide.wide; \
        DISPATCH();          \
    } while (false)
#define JUMP_IF(condition)     \
    do {                       \
        if (condition) JUMP(); \
        NEXT();                \
    } while (false)
#define PUBLISH() (strand->pc = pc)
// The instruction must have had no effect yet, as it starts again after the collector's turn.
#define STEP()                              \
    do {                                    \
        if (--meter.steps < 0) [[unlikely]] \
            goto interrupted;               \
    } while (false)

#define A (base[pc->narrow.a])
#define B (base[pc->narrow.b])
#define C (base[pc->narrow.c])
#define K (pc[1].constant())
#define R (base[pc[1].bits])

// An operand as a double. Any value that is no Number reads as NaN.
#define NUMBER_A number_in(A)
#define NUMBER_B number_in(B)
#define NUMBER_C number_in(C)
#define NUMBER_R number_in(R)
#define NUMBER_K (pc[1].number)
#define NUMBER_Q number_in(base[pc[2].bits])
#define NUMBER_M (pc[2].number)

// Stops the compiler from keeping, all through a handler's common case, what only its rare case needs.
#if defined(__GNUC__)
#define RARELY() __asm__ volatile("" : "+r"(pc) : : "memory")
#else
#define RARELY()
#endif
#define SLOWLY()   \
    do {           \
        RARELY();  \
        PUBLISH(); \
    } while (false)

#define ARITHMETIC_ON(name, operation, result, left, right)                    \
    CASE(name) {                                                               \
        const double number = (result);                                        \
        if (!std::isnan(number)) [[likely]]                                    \
            GIVE_NUMBER(number);                                               \
        SLOWLY();                                                              \
        GIVE(other_arithmetic<Arithmetic::operation>(*this, (left), (right))); \
    }
#define ARITHMETIC(name, operation, symbol)                             \
    ARITHMETIC_ON(name, operation, NUMBER_B symbol NUMBER_C, B, C)      \
    ARITHMETIC_ON(name##K, operation, NUMBER_B symbol NUMBER_K, B, K)   \
    ARITHMETIC_ON(K##name, operation, NUMBER_K symbol NUMBER_B, K, B)   \
    ARITHMETIC_ON(Last##name, operation, last symbol NUMBER_C, B, C)    \
    ARITHMETIC_ON(Last##name##K, operation, last symbol NUMBER_K, B, K) \
    ARITHMETIC_ON(name##Last, operation, NUMBER_B symbol last, B, C)

#define MODULO_K(name, dividend)                                                          \
    CASE(name) {                                                                          \
        const double left = (dividend);                                                   \
        if (std::isgreater(left, 0) && std::isless(left, rounder / 2)) [[likely]]         \
            GIVE_NUMBER(modest_modulo(left, NUMBER_K, left* NUMBER_M));                   \
        SLOWLY();                                                                         \
        GIVE(left == 0 ? Value::number(0) : arithmetic(*this, Arithmetic::modulo, B, K)); \
    }

// Does `yes` if `left < right`, or `left <= right`, and otherwise `no`.
#define ORDER(left, right, left_number, right_number, or_equal, yes, no)                        \
    const double first = left_number;                                                           \
    const double second = right_number;                                                         \
    if ((or_equal) ? std::isgreaterequal(second, first) : std::isgreater(second, first)) yes(); \
    if (!std::isunordered(second, first)) [[likely]]                                            \
        no();                                                                                   \
    SLOWLY();                                                                                   \
    if (less(*this, (left), (right), (or_equal))) yes();                                        \
    no();
#define ORDER_JUMPS(name, left, right, or_equal)                                                      \
    CASE(JumpIf##name){ORDER(left, right, NUMBER_##left, NUMBER_##right, or_equal, JUMP, NEXT)} CASE( \
        JumpUnless##name) {                                                                           \
        ORDER(left, right, NUMBER_##left, NUMBER_##right, or_equal, NEXT, JUMP)                       \
    }
#define ORDER_LOOP(name, left, right, or_equal)                                 \
    CASE(LoopIf##name) {                                                        \
        STEP();                                                                 \
        ORDER(left, right, NUMBER_##left, NUMBER_##right, or_equal, JUMP, NEXT) \
    }

#define COUNT(name, step, test, bound)                       \
    CASE(name) {                                             \
        const double number = NUMBER_A + NUMBER_##step;      \
        if (!std::test(NUMBER_##bound, number)) [[unlikely]] \
            NEXT();                                          \
        STEP();                                              \
        A = Value::number(number);                           \
        JUMP();                                              \
    }

#define EQUALITY(name, right, wanted)                               \
    CASE(name) {                                                    \
        const double first = NUMBER_A;                              \
        const double second = NUMBER_##right;                       \
        if (!std::isunordered(first, second)) [[likely]]            \
            JUMP_IF(std::islessgreater(first, second) != (wanted)); \
        SLOWLY();                                                   \
        JUMP_IF(equal_quickly(*this, A, (right)) == (wanted));      \
    }

#define SAMENESS(name, yes, no)                                                     \
    CASE(name) {                                                                    \
        const Value value = A;                                                      \
        if (value == K) yes();                                                      \
        if (!value.is<String>() || value.as_cell()->has(Cell::interned)) [[likely]] \
            no();                                                                   \
        SLOWLY();                                                                   \
        if (equal(*this, A, K)) yes();                                              \
        no();                                                                       \
    }

#define ARM(number) \
    case (number): pc += length + (number); DISPATCH();
#define FOUR_ARMS(first) ARM(first) ARM((first) + 1) ARM((first) + 2) ARM((first) + 3)

namespace bide::vm {

namespace {

// A mark adds 256. Where the low byte comes first, that takes one load.
[[maybe_unused]] BIDE_ALWAYS_INLINE inline size_t handler_of(const Instruction& instruction) {
    uint16_t both = 0;
    std::memcpy(&both, &instruction, sizeof both);
    return std::endian::native == std::endian::little ? both : std::rotl(both, 8);
}

// Reads a register straight into a floating-point register. Going through an integer one costs a few cycles.
BIDE_ALWAYS_INLINE inline double number_in(const Value& value) {
    double number = 0;
    std::memcpy(&number, &value, sizeof number);
    return number;
}

// Adding this to a Number from zero up to it rounds it to a whole one, and leaves that in the low bits. It is quicker
// than converting to an integer and back.
constexpr double rounder = 0x1p52;

// Whether the value is a Number from +0 up to half of `rounder`.
BIDE_ALWAYS_INLINE inline bool is_modest(Value value) { return value.bits() < Value::number(rounder / 2).bits(); }

// For a modest `left` and a whole, positive `right`. Each step is exact but the quotient, whose rounding can only
// leave the remainder one `right` short.
BIDE_ALWAYS_INLINE inline double modest_modulo(double left, double right, double quotient) {
    const double remainder = left - ((quotient + rounder) - rounder) * right;
#if defined(__SSE2__)
    // The sign is as good as random, so it must not be a branch.
    const __m128d short_by = _mm_and_pd(_mm_cmplt_pd(_mm_set1_pd(remainder), _mm_setzero_pd()), _mm_set1_pd(right));
    return remainder + _mm_cvtsd_f64(short_by);
#else
    return remainder + (remainder < 0 ? right : 0.0);
#endif
}

// For two values that are not both ordinary Numbers.
BIDE_ALWAYS_INLINE inline bool equal_quickly(Machine& machine, Value left, Value right) {
    if (left == right && !left.is<Vec>()) return !left.is_number();
    if (left.is<String>() && right.is<String>() &&
        (left.as_cell()->flags & right.as_cell()->flags & Cell::interned) != 0) {
        return false;
    }
    return (left.is_cell() || right.is_cell()) && equal(machine, left, right);
}

// For operands that are not two Numbers. There is one for each operation, so that Vecs meet no test of which it is.
template <Arithmetic Operation>
BIDE_NOINLINE BIDE_FLATTEN Value other_arithmetic(Machine& machine, Value left, Value right) {
    // With only a last call, it needs no C++ frame.
    const Value vec =
        machine.heap.has_free_cell<Vec>() ? vec_arithmetic(machine.heap, Operation, left, right) : Value::absent();
    return vec.is_absent() ? arithmetic(machine, Operation, left, right) : vec;
}

// Where a List keeps the item, or null if that is an error.
BIDE_ALWAYS_INLINE inline Value* item_of(const List& list, double number) {
    const double shifted = number + rounder;
    const uint64_t position = Value::number(shifted).bits() - Value::number(rounder).bits();
    // NaN cannot fit, so the comparison need not allow for it.
    if (position >= list.size || std::islessgreater(shifted - rounder, number)) [[unlikely]]
        return nullptr;
    if (list.items == nullptr) BIDE_UNREACHABLE();
    return list.items + position;
}

// Where a Map keeps the field, or null. The instruction's cache takes a record's shape.
BIDE_ALWAYS_INLINE inline Value* field_of(Maps& maps, const Map& map, Word* pc) {
    const String* name = pc[1].field.name();
    if (!map.is_record()) return Maps::find_in_table(*map.table, Value::of(name));
    Value* field = maps.find_in_record(map, name);
    if (field != nullptr) {
        pc[1].field.shape = map.shape;
        pc->narrow.c = static_cast<uint16_t>(field - map.values);
    }
    return field;
}

// Where an instance keeps the field, or null. The instruction becomes `op`, and its cache takes the struct.
BIDE_NOINLINE Value* slot_of(const Machine& machine, Instance& instance, Word* pc, Op op) {
    const Structure& structure = machine.structs.structure_of(instance);
    const Structure::Member* member = structure.find(pc[1].field.name());
    if (member == nullptr || member->method != nullptr) return nullptr;
    if (machine.has_had_aliases && machine.script_at(pc).aliases.member(structure, member->name) != member->name)
        return nullptr;
    pc->narrow.op = op;
    pc->narrow.c = static_cast<uint16_t>(member->slot);
    pc[1].field.shape = instance.structure;
    return instance.fields() + member->slot;
}

// Whether the cell is an instance of that struct, whose fields follow its header. It takes one test of the header.
BIDE_ALWAYS_INLINE inline bool has_own_fields(const Cell* cell, uint16_t structure) {
    using Bytes = std::array<uint8_t, sizeof(Instance)>;
    constexpr auto tested = std::bit_cast<uint64_t>(Bytes{0xFF, 0, Cell::external, 0, 0xFF, 0xFF});
    constexpr auto kind = std::bit_cast<uint64_t>(Bytes{static_cast<uint8_t>(Kind::instance)});
    constexpr auto first_structure = std::bit_cast<uint64_t>(std::array<uint16_t, 4>{0, 0, 1});
    uint64_t header = 0;
    std::memcpy(&header, cell, sizeof header);
    return (header & tested) == (kind | structure * first_structure);
}

BIDE_ALWAYS_INLINE inline bool has_methods(Value value) { return value.is<Object>() || value.is<Instance>(); }

BIDE_ALWAYS_INLINE inline Box* capture_of(const Value* base, size_t index) {
    return closure_of(base).captures()[index];
}

// A built-in that has an instruction of its own meets a case that the instruction leaves to it.
BIDE_NOINLINE Value call_built_in(Machine& machine, const Word* pc, const Value* base, uint32_t count) {
    Value arguments[] = {base[pc->narrow.b], count > 1 ? base[pc->narrow.c] : Value::nil()};
    auto& native = *pc[1].as<Native>();
    return native.entry(machine, native, arguments, count);
}

BIDE_NOINLINE void make_room_for_call(Machine& machine, Strand& strand, const Function& function) {
    if (strand.depth >= machine.max_depth) fail(ErrorKind::stack, "calls nest more than {} deep", machine.max_depth);
    machine.grow_stack(strand, callee_offset(strand.pc) + function.frame_size);
}

}  // namespace

// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): one function, for the gotos.
Machine::Outcome Machine::interpret() {
#if BIDE_THREADED
#define BIDE_LABEL(name, operands, meaning) &&handle_##name,
#define BIDE_MARKED(name, operands, meaning) &&marked,
    static const void* const table[] = {BIDE_OPCODES(BIDE_LABEL) BIDE_OPCODES(BIDE_MARKED) BIDE_OPCODES(BIDE_MARKED)
                                            BIDE_OPCODES(BIDE_MARKED)};
    static_assert(std::size(table) >= 256 + std::size(op_table));
#undef BIDE_MARKED
    // Hiding where it points keeps it in a register, and out of each handler.
    const void* const* handlers = table;
    BIDE_HIDE(handlers);
#undef BIDE_LABEL
#endif
    Strand* strand = current;
    Word* pc = strand->pc;
    Value* base = strand->base;
    // An instruction that starts again, after running out of memory, then takes its slow path.
    double last = std::numeric_limits<double>::quiet_NaN();

// Pushes a frame for `function`, whose arguments and environment are in place.
#define ENTER(function)                                                                                                \
    do {                                                                                                               \
        Value* callee_base = base + callee_offset(pc);                                                                 \
        if (strand->limit - callee_base < static_cast<ptrdiff_t>((function).frame_size) || strand->depth >= max_depth) \
            [[unlikely]] {                                                                                             \
            PUBLISH();                                                                                                 \
            make_room_for_call(*this, *strand, (function));                                                            \
            base = strand->base;                                                                                       \
            callee_base = base + callee_offset(pc);                                                                    \
        }                                                                                                              \
        ++strand->depth;                                                                                               \
        set_call(callee_base, pc);                                                                                     \
        strand->base = base = callee_base;                                                                             \
        pc = (function).entry;                                                                                         \
    } while (false)

// The same for a method, whose arguments move up to make way for `this`.
#define ENTER_METHOD(function, instance)                                                                        \
    do {                                                                                                        \
        const uint32_t count = pc->narrow.b;                                                                    \
        if (count + 1 != (function).parameters) [[unlikely]] {                                                  \
            PUBLISH();                                                                                          \
            check_method_call((function), count);                                                               \
        }                                                                                                       \
        ENTER(function);                                                                                        \
        Value moved = Value::of(&(instance));                                                                   \
        for (uint32_t index = 0; index < count; ++index) std::swap(moved, base[index]);                         \
        base[count] = moved;                                                                                    \
        for (uint32_t index = count + 1; index < (function).parameters; ++index) base[index] = Value::absent(); \
        environment_slot(base) = Value::of(&structs.store_of(instance));                                        \
        DISPATCH();                                                                                             \
    } while (false)

#define LEAVE(value)                    \
    do {                                \
        const Value returned = (value); \
        pc = call_of(base);             \
        base -= callee_offset(pc);      \
        strand->base = base;            \
        --strand->depth;                \
        C = returned;                   \
        pc += call_length;              \
        DISPATCH();                     \
    } while (false)

#define SWITCH()             \
    do {                     \
        strand = current;    \
        pc = strand->pc;     \
        base = strand->base; \
        DISPATCH();          \
    } while (false)

#define FINISH_NATIVE(call)                                    \
    do {                                                       \
        PUBLISH();                                             \
        const Value returned = (call);                         \
        if (!returned.is_signal()) {                           \
            C = returned;                                      \
            NEXT();                                            \
        }                                                      \
        if (returned == Value::switched()) [[likely]]          \
            SWITCH();                                          \
        if (returned == Value::forwarded()) goto call_closure; \
        return Outcome::suspended;                             \
    } while (false)

#define BUILT_IN(count)                              \
    do {                                             \
        SLOWLY();                                    \
        A = call_built_in(*this, pc, base, (count)); \
        NEXT();                                      \
    } while (false)

    DISPATCH_WITH_LAST();

interrupted:
    // The step is given back while the collector works, and taken again when the instruction restarts.
    PUBLISH();
    checkpoint();
    ++meter.steps;
    FORGET_LAST();
    DISPATCH_UNMARKED();

marked: {
    PUBLISH();
    // Only the interpreter stops at the end of a statement.
    const Value outcome = debugger != nullptr          ? debugger->reached(*strand)
                          : strand != single_statement ? compiled_code.run(*strand, meter, max_depth)
                                                       : Value::exited();
    if (outcome == Value::exited()) {
        pc = strand->pc;
        base = strand->base;
        // So an instruction that would take the last result reads its register.
        last = std::numeric_limits<double>::quiet_NaN();
        DISPATCH_UNMARKED();
    }
    if (!outcome.is_signal()) LEAVE(outcome);
    if (outcome == Value::switched()) SWITCH();
    if (outcome != Value::forwarded()) return Outcome::suspended;
    pc = strand->pc;
    goto call_closure;
}

call_closure: {
    const Function& function = *A.as<Closure>()->function;
    const uint32_t count = pc->narrow.b;
    if (count != function.parameters) {
        PUBLISH();
        check_call(A, count);
    }
    ENTER(function);
    for (uint32_t index = count; index < function.parameters; ++index) base[index] = Value::absent();
    DISPATCH();
}

call_value: {
    constexpr int length = call_length;
    if (A.is<Closure>()) goto call_closure;
    if (A.is<BoundMethod>()) {
        const BoundMethod& method = *A.as<BoundMethod>();
        ENTER_METHOD(*method.function, *method.instance);
    }
    FINISH_NATIVE(call_native_value(*this, A, base + callee_offset(pc), pc->narrow.b));
}

#if !BIDE_THREADED
dispatch:
    if (pc->narrow.is_marked) goto marked;
dispatch_unmarked:
    switch (pc->narrow.op) {
        default:
#endif
            CASE(Move) {
                A = B;
                NEXT();
            }
            CASE(Load) {
                A = K;
                NEXT();
            }
            CASE(Instantiate) {
                if (const Value* made = function_made_already(pc, base)) [[likely]] {
                    A = *made;
                    NEXT();
                }
                SLOWLY();
                A = made_from_pattern(*this, pc, base);
                NEXT();
            }
            CASE(GetGlobal) {
                A = globals[static_cast<uint32_t>(pc->wide.wide)];
                NEXT();
            }
            CASE(SetGlobal) {
                // Globals are all marked when a cycle begins, so they need no barrier.
                globals[static_cast<uint32_t>(pc->wide.wide)] = A;
                NEXT();
            }
            CASE(GetStore) {
                A = environment_of(base).store->slots[pc->wide.wide];
                NEXT();
            }
            CASE(SetStore) {
                Store& store = *environment_of(base).store;
                heap.write(store, store.slots[pc->wide.wide], A);
                NEXT();
            }
            CASE(NewBox) {
                PUBLISH();
                A = Value::of(make_box(B));
                NEXT();
            }
            CASE(RenewBox) {
                PUBLISH();
                A = Value::of(make_box(A.as<Box>()->value));
                NEXT();
            }
            CASE(GetBox) {
                A = B.as<Box>()->value;
                NEXT();
            }
            CASE(SetBox) {
                Box& box = *B.as<Box>();
                heap.write(box, box.value, A);
                NEXT();
            }
            CASE(GetCapture) {
                A = capture_of(base, pc->narrow.b)->value;
                NEXT();
            }
            CASE(SetCapture) {
                Box& box = *capture_of(base, pc->narrow.b);
                heap.write(box, box.value, A);
                NEXT();
            }
            CASE(NewClosure) {
                PUBLISH();
                A = Value::of(close_over(*pc[1].as<Function>(), base));
                NEXT();
            }
            CASE(GetSelf) {
                A = strand->owner != nullptr ? Value::of(strand->owner) : Value::nil();
                NEXT();
            }
            CASE(GetArguments) {
                A = environment_of(base).store->arguments;
                NEXT();
            }

            ARITHMETIC(Add, add, +)
            ARITHMETIC(Subtract, subtract, -)
            ARITHMETIC(Multiply, multiply, *)
            ARITHMETIC(Divide, divide, /)
            MODULO_K(ModuloK, NUMBER_B)
            MODULO_K(LastModuloK, last)
            CASE(Modulo) {
                const double right = NUMBER_C;
                if (is_modest(B) && is_modest(C) && right >= 1 && (right + rounder) - rounder == right) [[likely]]
                    GIVE_NUMBER(modest_modulo(NUMBER_B, right, NUMBER_B / right));
                SLOWLY();
                GIVE(arithmetic(*this, Arithmetic::modulo, B, C));
            }
            CASE(Negate) {
                PUBLISH();
                A = B.is_number() ? Value::number(-B.as_number()) : negate(*this, B);
                NEXT();
            }

            CASE(Jump) { JUMP(); }
            CASE(JumpIf) { JUMP_IF(A == Value::boolean(true) || (A != Value::boolean(false) && is_true(A))); }
            CASE(JumpUnless) { JUMP_IF(A == Value::boolean(false) || (A != Value::boolean(true) && !is_true(A))); }
            CASE(JumpIfNil) { JUMP_IF(equals_nil(A)); }
            CASE(JumpUnlessNil) { JUMP_IF(!equals_nil(A)); }
            CASE(JumpUnlessVec) { JUMP_IF(!A.is<Vec>()); }
            CASE(JumpIfPassed) { JUMP_IF(!A.is_absent()); }
            EQUALITY(JumpIfEqual, R, true)
            EQUALITY(JumpUnlessEqual, R, false)
            EQUALITY(JumpIfEqualK, K, true)
            EQUALITY(JumpUnlessEqualK, K, false)
            SAMENESS(JumpIfSame, JUMP, NEXT)
            SAMENESS(JumpUnlessSame, NEXT, JUMP)
            ORDER_JUMPS(Less, A, R, false)
            ORDER_JUMPS(AtMost, A, R, true)
            ORDER_JUMPS(LessK, A, K, false)
            ORDER_JUMPS(AtMostK, A, K, true)
            ORDER_JUMPS(MoreK, K, A, false)
            ORDER_JUMPS(AtLeastK, K, A, true)

            CASE(Match) {
                PUBLISH();
                const uint32_t arm = find_arm(*this, *pc[1].as<MatchTable>(), A);
                // The processor guesses a branch and goes on, where all that follows a sum would wait for it.
                switch (arm) {
                    FOUR_ARMS(0)
                    FOUR_ARMS(4)
                    FOUR_ARMS(8)
                    FOUR_ARMS(12)
                    default: pc += length + arm; DISPATCH();
                }
            }

            CASE(Loop) {
                STEP();
                JUMP();
            }
            ORDER_LOOP(Less, A, R, false)
            ORDER_LOOP(AtMost, A, R, true)
            ORDER_LOOP(LessK, A, K, false)
            COUNT(CountBelow, R, isgreater, Q)
            COUNT(CountBelowK, R, isgreater, M)
            COUNT(CountKBelow, K, isgreater, Q)
            COUNT(CountKBelowK, K, isgreater, M)
            COUNT(CountUpTo, R, isgreaterequal, Q)
            COUNT(CountUpToK, R, isgreaterequal, M)
            COUNT(CountKUpTo, K, isgreaterequal, Q)
            COUNT(CountKUpToK, K, isgreaterequal, M)
            CASE(RangeEnter) {
                const Value* state = &A;
                if (std::isless(number_in(state[0]), number_in(state[1]))) [[likely]] {
                    NEXT();
                }
                PUBLISH();
                range_bound(state[0]);
                range_bound(state[1]);
                JUMP();
            }
            CASE(RangeNext) {
                STEP();
                Value* state = &A;
                const double cursor = number_in(state[0]) + 1;
                if (std::isless(cursor, number_in(state[1]))) [[likely]] {
                    state[0] = Value::number(cursor);
                    JUMP();
                }
                NEXT();
            }
            CASE(EachEnter) {
                Value* state = &A;
                if (state[0].is<List>()) [[likely]] {
                    state[1] = state[2] = Value::raw(0);
                    JUMP();
                }
                PUBLISH();
                begin_each(*this, state);
                JUMP();
            }
            CASE(EachNext) {
                STEP();
                Value* state = &A;
                if (state[0].is<List>()) [[likely]] {
                    const List& list = *state[0].as<List>();
                    const uint64_t position = state[1].bits();
                    if (position >= list.size) NEXT();
                    state[1] = Value::raw(position + 1);
                    state[3] = list.items[position];
                    JUMP();
                }
                PUBLISH();
                JUMP_IF(next_each(*this, state, false));
            }
            CASE(EachNextPair) {
                STEP();
                PUBLISH();
                JUMP_IF(next_each(*this, &A, true));
            }

            CASE(NewList) {
                PUBLISH();
                A = Value::of(make_list(heap, {&B, pc->narrow.c}));
                NEXT();
            }
            CASE(ExtendList) {
                PUBLISH();
                extend_list(heap, *A.as<List>(), {&B, pc->narrow.c});
                NEXT();
            }
            CASE(NewRecord) {
                PUBLISH();
                const Shape& shape = *pc[1].as<Shape>();
                const uint32_t fields = shape.fields;
                Map* map = maps.make_record(shape, fields);
                Value* values = map->values;
                const Value* given = &B;
                for (uint32_t index = 0; index < fields; ++index) values[index] = given[index];
                A = Value::of(map);
                NEXT();
            }
            CASE(NewMap) {
                PUBLISH();
                A = Value::of(maps.make());
                NEXT();
            }
            CASE(ExtendMap) {
                PUBLISH();
                extend_map(maps, *A.as<Map>(), &B, pc->narrow.c);
                NEXT();
            }
            CASE(NewInstance) {
                PUBLISH();
                A = Value::of(
                    construct(*this, *pc[1].as<Structure>(), *environment_of(base).store, {&B, pc->narrow.c}));
                NEXT();
            }
            CASE(Interpolate) {
                PUBLISH();
                A = Value::of(interpolate(*this, {&B, pc->narrow.c}));
                NEXT();
            }
            CASE(NewText) {
                PUBLISH();
                A = messages.make_text(*pc[1].as<Message>(), {&B, pc->narrow.c});
                NEXT();
            }
            CASE(TextPart) {
                PUBLISH();
                A = messages.part_of(A);
                NEXT();
            }

            CASE(GetField) {
                const Value container = B;
                if (container.is<Map>()) [[likely]] {
                    const Map& map = *container.as<Map>();
                    if (map.shape == pc[1].field.shape) [[likely]] {
                        A = map.values[pc->narrow.c];
                        NEXT();
                    }
                    RARELY();
                    const Value* field = field_of(maps, map, pc);
                    A = field != nullptr ? *field : Value::nil();
                    NEXT();
                }
                SLOWLY();
                if (container.is<Vec>()) {
                    const uint32_t part = part_named(*pc[1].field.name());
                    if (part < container.as<Vec>()->size) [[likely]] {
                        A = Value::number(container.as<Vec>()->parts[part]);
                        NEXT();
                    }
                }
                const Value* slot =
                    container.is<Instance>() ? slot_of(*this, *container.as<Instance>(), pc, Op::GetSlot) : nullptr;
                A = slot != nullptr ? *slot : get_index(*this, container, Value::of(pc[1].field.name()));
                NEXT();
            }
            CASE(SetField) {
                const Value container = B;
                if (container.is<Map>()) [[likely]] {
                    const Map& map = *container.as<Map>();
                    if (map.shape == pc[1].field.shape) [[likely]] {
                        heap.write(*container.as_cell(), map.values[pc->narrow.c], A);
                        NEXT();
                    }
                    RARELY();
                    if (Value* field = map.has(Cell::frozen) ? nullptr : field_of(maps, map, pc)) {
                        heap.write(*container.as_cell(), *field, A);
                        NEXT();
                    }
                }
                SLOWLY();
                if (container.is<Vec>()) {
                    B = with_part(*this, *container.as<Vec>(), *pc[1].field.name(), A);
                    NEXT();
                }
                if (Value* slot = container.is<Instance>() ? slot_of(*this, *container.as<Instance>(), pc, Op::SetSlot)
                                                           : nullptr) {
                    heap.write(*container.as_cell(), *slot, A);
                } else {
                    set_field(*this, container, pc[1].field.name(), A);
                }
                NEXT();
            }
#define SLOT(name, general, action)                                                 \
    CASE(name) {                                                                    \
        if (B.tag() == Tag::other) [[likely]] {                                     \
            auto* instance = static_cast<Instance*>(B.as_cell());                   \
            if (has_own_fields(instance, pc[1].field.shape)) [[likely]] {           \
                Value& slot = instance->own_room()[pc->narrow.c];                   \
                action;                                                             \
                NEXT();                                                             \
            }                                                                       \
        }                                                                           \
        RARELY();                                                                   \
        if (B.is<Instance>() && B.as<Instance>()->structure == pc[1].field.shape) { \
            Value& slot = B.as<Instance>()->fields()[pc->narrow.c];                 \
            action;                                                                 \
            NEXT();                                                                 \
        }                                                                           \
        pc->narrow.op = Op::general;                                                \
        pc[1].field.shape = FieldCache::no_shape;                                   \
        FORGET_LAST();                                                              \
        DISPATCH_UNMARKED();                                                        \
    }
            SLOT(GetSlot, GetField, A = slot)
            SLOT(SetSlot, SetField, heap.write(*B.as_cell(), slot, A))
            CASE(GetCallee) {
                const Value subject = B;
                if (subject.is<Map>()) {
                    const Map& map = *subject.as<Map>();
                    const Value* field =
                        map.shape == pc[1].field.shape ? map.values + pc->narrow.c : field_of(maps, map, pc);
                    if (field != nullptr && field->is<Closure>()) [[likely]] {
                        A = *field;
                        NEXT();
                    }
                } else if (is_method_of(structs, subject, pc[1].field.name())) {
                    A = subject;
                    NEXT();
                }
                SLOWLY();
                const Value callee = get_index(*this, subject, Value::of(pc[1].field.name()));
                // CallMethod would take it for the one whose method is meant.
                if (has_methods(callee)) fail(ErrorKind::type, "cannot call {}", a_type_name(callee));
                A = callee;
                NEXT();
            }
            CASE(GetIndex) {
                const Value container = B;
                if (container.is<List>()) [[likely]] {
                    if (const Value* item = item_of(*container.as<List>(), NUMBER_C)) [[likely]] {
                        A = *item;
                        NEXT();
                    }
                } else if (container.is<Map>()) {
                    RARELY();
                    const Value* entry = entry_of(maps, *container.as<Map>(), C);
                    if (entry != nullptr || (Maps::is_canonical(C) && !is_constant_part(C))) [[likely]] {
                        A = entry != nullptr ? *entry : Value::nil();
                        NEXT();
                    }
                }
                SLOWLY();
                A = get_index(*this, B, C);
                NEXT();
            }
            CASE(GetIndexK) {
                const Value container = B;
                if (container.is<List>() && pc->narrow.c < container.as<List>()->size) [[likely]] {
                    A = container.as<List>()->items[pc->narrow.c];
                    NEXT();
                }
                SLOWLY();
                A = get_index(*this, B, Value::number(pc->narrow.c));
                NEXT();
            }
#define SET_INDEX(name, value)                                                            \
    CASE(name) {                                                                          \
        const Value container = B;                                                        \
        if (container.is<List>() && !container.as_cell()->has(Cell::frozen)) [[likely]] { \
            if (Value* item = item_of(*container.as<List>(), NUMBER_C)) [[likely]] {      \
                heap.write(*container.as_cell(), *item, (value));                         \
                NEXT();                                                                   \
            }                                                                             \
        } else if (container.is<Map>() && !container.as_cell()->has(Cell::frozen)) {      \
            RARELY();                                                                     \
            if (Value* entry = entry_of(maps, *container.as<Map>(), C)) {                 \
                heap.write(*container.as_cell(), *entry, (value));                        \
                NEXT();                                                                   \
            }                                                                             \
        }                                                                                 \
        SLOWLY();                                                                         \
        set_index(*this, B, C, (value));                                                  \
        NEXT();                                                                           \
    }
            SET_INDEX(SetIndex, A)
            SET_INDEX(SetIndexK, K)
            CASE(Length) {
                if (!B.is<List>() && !B.is<String>()) BUILT_IN(1);
                A = Value::number(B.is<List>() ? B.as<List>()->size : B.as<String>()->length);
                NEXT();
            }
            CASE(Push) {
                if (!B.is<List>()) BUILT_IN(2);
                List* list = B.as<List>();
                if (list->size == list->capacity || list->has(Cell::frozen)) BUILT_IN(2);
                heap.extend(*list);
                list->items[list->size++] = C;
                A = Value::nil();
                NEXT();
            }
            CASE(Has) { BUILT_IN(2); }
            CASE(SquareRoot) {
                if (!std::isgreaterequal(number_in(B), 0)) BUILT_IN(1);
                A = Value::number(base::sqrt(number_in(B)));
                NEXT();
            }
            CASE(Floor) {
                if (!is_modest(B)) BUILT_IN(1);
                A = Value::number(static_cast<double>(static_cast<int64_t>(NUMBER_B)));
                NEXT();
            }
            CASE(Absolute) {
                if (!B.is_number()) BUILT_IN(1);
                A = Value::number(std::abs(B.as_number()));
                NEXT();
            }
            CASE(Minimum) {
                if (std::isunordered(number_in(B), number_in(C))) BUILT_IN(2);
                A = Value::number(std::min(number_in(B), number_in(C)));
                NEXT();
            }
            CASE(Maximum) {
                if (std::isunordered(number_in(B), number_in(C))) BUILT_IN(2);
                A = Value::number(std::max(number_in(B), number_in(C)));
                NEXT();
            }
            CASE(NewVec) {
                if (!B.is_number() || !C.is_number()) BUILT_IN(2);
                PUBLISH();
                A = make_vec(heap, 2, NUMBER_B, NUMBER_C, 0);
                NEXT();
            }
            CASE(VecLength) {
                if (!B.is<Vec>()) BUILT_IN(1);
                A = Value::number(length_of(B.as<Vec>()->parts));
                NEXT();
            }
            CASE(VecDistance) {
                if (!are_vecs_of_one_size(B, C)) BUILT_IN(2);
                A = Value::number(distance_between(B.as<Vec>()->parts, C.as<Vec>()->parts));
                NEXT();
            }
            CASE(VecDot) {
                if (!are_vecs_of_one_size(B, C)) BUILT_IN(2);
                A = Value::number(dot_product(B.as<Vec>()->parts, C.as<Vec>()->parts));
                NEXT();
            }

            CASE(Call) {
                STEP();
                const Value callee = A = R;
                if (callee.is<Closure>()) [[likely]] {
                    const Function& function = *callee.as<Closure>()->function;
                    if (pc->narrow.b != function.parameters) [[unlikely]]
                        goto call_closure;
                    ENTER(function);
                    DISPATCH();
                }
                goto call_value;
            }
            CASE(CallMethod) {
                STEP();
                const Value subject = A;
                if (subject.is<Closure>()) goto call_closure;
                if (subject.is<Instance>()) {
                    Instance& instance = *subject.as<Instance>();
                    const Function* method = plain_method(structs, instance, pc[1].field.name());
                    if (method != nullptr && pc[1].field.shape != FieldCache::old_call) [[likely]]
                        ENTER_METHOD(*method, instance);
                } else if (!subject.is<Object>()) {
                    goto call_value;
                } else if (Native* method = method_of(*subject.as<Object>(), pc[1].field.name())) {
                    FINISH_NATIVE(call_native_method(*this, *method, base + callee_offset(pc), pc->narrow.b));
                }
                SLOWLY();
                A = get_index(*this, A, Value::of(pc[1].field.name()));
                goto call_value;
            }
            CASE(CallFunction) {
                STEP();
                const Function& function = *pc[1].as<Function>();
                A = environment_slot(base);
                ENTER(function);
                DISPATCH();
            }
            CASE(CallModule) {
                STEP();
                PUBLISH();
                const Function& function = *pc[1].as<Function>();
                A = Value::of(module_store(*function.script));
                ENTER(function);
                DISPATCH();
            }
            CASE(CallNative) {
                STEP();
                Native& native = *pc[1].as<Native>();
                FINISH_NATIVE(native.entry(*this, native, base + callee_offset(pc), pc->narrow.b));
            }
            CASE(Goto) {
                STEP();
                PUBLISH();
                if (!replace_frame(*this, *strand, pc + length)) NEXT();
                SWITCH();
            }
            CASE(Return) { LEAVE(A); }
            CASE(ReturnK) { LEAVE(K); }

            CASE(Throw) {
                PUBLISH();
                fault = make_fault(A);
                return Outcome::raise_fault;
            }
            CASE(RunDefer) {
                ++strand->no_lock;
                A = address_of(pc + length);
                JUMP();
            }
            CASE(EndDefer) {
                --strand->no_lock;
                const Value* state = &A;
                if (!state[0].is_absent()) {
                    pc = state[0].as<Word>();
                    DISPATCH();
                }
                PUBLISH();
                if (state[1].is_nil()) return Outcome::unwind;
                fault = state[1].as<Fault>();
                fault->rethrown = true;
                return Outcome::raise_fault;
            }
            CASE(LoopEnter) { NEXT(); }
            CASE(EndStatement) {
                if (strand == single_statement && strand->depth == 1) [[unlikely]]
                    LEAVE(Value::nil());
                NEXT();
            }
            CASE(CatchUp) {
                STEP();
                PUBLISH();
                hooks->catch_up(*strand, nullptr);
                pc = strand->pc;
                base = strand->base;
                DISPATCH();
            }
            CASE(Tally) {
                ++*pc[1].as<uint64_t>();
                if (tally->on_count) tally->on_count();
                NEXT();
            }
            CASE(Halt) {
                result = base[first_result_register];
                PUBLISH();
                const Value signal = hooks->finish();
                if (signal == Value::switched()) SWITCH();
                return signal.is_nil() ? Outcome::returned : Outcome::suspended;
            }
#if !BIDE_THREADED
    }
#endif
    return Outcome::returned;
}

}  // namespace bide::vm
