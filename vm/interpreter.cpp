#include <algorithm>
#include <cmath>

#include "vm/constants.hpp"
#include "vm/machine.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

// Each handler does its common case in line and leaves the rest to operations.hpp. Before anything that can throw,
// allocate or run other code, it publishes `pc`; `base` is published whenever it changes.

#if defined(__GNUC__) && !defined(BIDE_PORTABLE_DISPATCH)
#define BIDE_THREADED 1
#define DISPATCH() goto* handlers[static_cast<size_t>(pc->narrow.op)]
#define HANDLER(name) handle_##name:
#else
#define BIDE_THREADED 0
#define DISPATCH() goto dispatch
#define HANDLER(name) case Op::name:
#endif

// Each handler opens a block in which `length` is its own, from the table.
#define CASE(name)           \
    __builtin_unreachable(); \
    HANDLER(name) if ([[maybe_unused]] constexpr int length = info_of(Op::name).length(); true)
#define NEXT()        \
    do {              \
        pc += length; \
        DISPATCH();   \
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
#define PUBLISH() (strand.pc = pc)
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

#define ARITHMETIC(name, operation, symbol, left, right)               \
    CASE(name) {                                                       \
        const double number = number_in(left) symbol number_in(right); \
        if (!std::isnan(number)) [[likely]] {                          \
            A = Value::number(number);                                 \
            NEXT();                                                    \
        }                                                              \
        PUBLISH();                                                     \
        A = arithmetic(*this, Arithmetic::operation, (left), (right)); \
        NEXT();                                                        \
    }

// Sets `holds` to `left < right` or `left <= right`.
#define ORDER(left, right, or_equal)                                                        \
    const double first = number_in(left);                                                   \
    const double second = number_in(right);                                                 \
    bool holds = (or_equal) ? std::islessequal(first, second) : std::isless(first, second); \
    if (std::isunordered(first, second)) [[unlikely]] {                                     \
        PUBLISH();                                                                          \
        holds = less(*this, (left), (right), (or_equal));                                   \
    }
#define ORDER_JUMPS(name, left, right, or_equal) \
    CASE(JumpIf##name) {                         \
        ORDER(left, right, or_equal)             \
        JUMP_IF(holds);                          \
    }                                            \
    CASE(JumpUnless##name) {                     \
        ORDER(left, right, or_equal)             \
        JUMP_IF(!holds);                         \
    }
#define ORDER_LOOP(name, left, right, or_equal) \
    CASE(LoopIf##name) {                        \
        STEP();                                 \
        ORDER(left, right, or_equal)            \
        JUMP_IF(holds);                         \
    }

#define EQUALITY(name, right, wanted)                                                 \
    CASE(name) {                                                                      \
        const double first = number_in(A);                                            \
        const double second = number_in(right);                                       \
        if (!std::isunordered(first, second)) JUMP_IF((first == second) == (wanted)); \
        PUBLISH();                                                                    \
        JUMP_IF(equal_quickly(*this, A, (right)) == (wanted));                        \
    }

namespace bide::vm {

namespace {

// Reads a register straight into a floating-point register. Going through an integer one costs a few cycles.
[[gnu::always_inline]] inline double number_in(const Value& value) {
    double number = 0;
    std::memcpy(&number, &value, sizeof number);
    return number;
}

// Truncates, giving any value for what does not fit, so the caller must convert back and compare.
[[gnu::always_inline]] inline int64_t truncated(double number) {
#if defined(__x86_64__) && defined(__GNUC__)
    using Pair = double __attribute__((vector_size(16)));
    Pair pair;
    __asm__("" : "=x"(pair) : "0"(number));
    return __builtin_ia32_cvttsd2si64(pair);
#else
    return std::abs(number) < 0x1p62 ? static_cast<int64_t>(number) : INT64_MIN;
#endif
}

// For two values that are not both ordinary Numbers.
[[gnu::always_inline]] inline bool equal_quickly(Machine& machine, Value left, Value right) {
    if (left == right) return !left.is_number();
    if (left.is<String>() && right.is<String>() &&
        (left.as_cell()->flags & right.as_cell()->flags & Cell::interned) != 0) {
        return false;
    }
    return (left.is_cell() || right.is_cell()) && equal(machine, left, right);
}

// Where an item or a table's value is kept, or null if that takes more than a glance.
[[gnu::always_inline]] inline Value* element(Value container, const Value& key) {
    if (container.is<List>()) [[likely]] {
        const List& list = *container.as<List>();
        const double number = number_in(key);
        const int64_t position = truncated(number);
        const bool fits = static_cast<uint64_t>(position) < list.size;
        // NaN cannot fit, so the comparison need not allow for it.
        if (fits && !std::islessgreater(static_cast<double>(position), number)) [[likely]] {
            if (list.items == nullptr) __builtin_unreachable();
            return list.items + position;
        }
    } else if (container.is<Map>() && !container.as<Map>()->is_record()) {
        return Maps::find_in_table(*container.as<Map>()->table, key);
    }
    return nullptr;
}

[[gnu::always_inline]] inline Environment& environment_of(const Value* base) { return *base[-2].as<Environment>(); }
[[gnu::always_inline]] inline Box* capture_of(const Value* base, size_t index) {
    return base[-2].as<Closure>()->captures()[index];
}

// A built-in that has an instruction of its own meets a case that the instruction leaves to it.
[[gnu::noinline]] Value call_built_in(Machine& machine, const Word* pc, const Value* base, uint32_t count) {
    Value arguments[] = {base[pc->narrow.b], count > 1 ? base[pc->narrow.c] : Value::nil()};
    auto& native = *pc[1].as<Native>();
    return native.entry(machine, native, arguments, count);
}

[[gnu::noinline]] Value new_closure(Machine& machine, Function& function, const Value* base) {
    Closure* closure = machine.make_closure(function, environment_of(base).store);
    Box** captures = closure->captures();
    for (const Capture& capture : function.captures) {
        *captures++ = capture.from_register ? base[capture.index].as<Box>() : capture_of(base, capture.index);
    }
    return Value::of(closure);
}

[[gnu::noinline]] Value instance(Machine& machine, const Word* pc, const Value* base) {
    const Value pattern = pc[1].constant();
    Script& owner = *owner_of_pattern(machine, pattern);
    Store& store = pc->narrow.b != 0 ? *machine.module_store(owner) : *environment_of(base).store;
    return instantiate(machine, pattern, owner, store);
}

[[gnu::noinline]] void make_room_for_call(Machine& machine, Strand& strand, const Function& function) {
    if (strand.depth >= machine.max_depth) fail(ErrorKind::stack, "calls nest more than {} deep", machine.max_depth);
    machine.grow_stack(strand, size_t{strand.pc->narrow.a} + frame_header + function.frame_size);
}

}  // namespace

// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): one function, for the gotos.
Machine::Outcome Machine::interpret(Strand& strand) {
#if BIDE_THREADED
#define BIDE_LABEL(name, operands, meaning) &&handle_##name,
    static const void* const handlers[] = {BIDE_OPCODES(BIDE_LABEL)};
#undef BIDE_LABEL
#endif
    Word* pc = strand.pc;
    Value* base = strand.base;

// Pushes a frame for `function`, whose arguments and environment are in place.
#define ENTER(function)                                                                                              \
    do {                                                                                                             \
        Value* callee_base = &A + frame_header;                                                                      \
        if (strand.limit - callee_base < static_cast<ptrdiff_t>((function).frame_size) || strand.depth >= max_depth) \
            [[unlikely]] {                                                                                           \
            PUBLISH();                                                                                               \
            make_room_for_call(*this, strand, (function));                                                           \
            base = strand.base;                                                                                      \
            callee_base = &A + frame_header;                                                                         \
        }                                                                                                            \
        ++strand.depth;                                                                                              \
        callee_base[-1] = address_of(pc);                                                                            \
        strand.base = base = callee_base;                                                                            \
        pc = (function).entry;                                                                                       \
    } while (false)

#define LEAVE(value)                                                           \
    do {                                                                       \
        const Value returned = (value);                                        \
        pc = reinterpret_cast<Word*>(static_cast<uintptr_t>(base[-1].bits())); \
        base -= pc->narrow.a + size_t{frame_header};                           \
        strand.base = base;                                                    \
        --strand.depth;                                                        \
        C = returned;                                                          \
        pc += call_length;                                                     \
        DISPATCH();                                                            \
    } while (false)

#define FINISH_NATIVE(call)                                            \
    do {                                                               \
        PUBLISH();                                                     \
        const Value returned = (call);                                 \
        if (returned == Value::suspended()) return Outcome::suspended; \
        if (returned == Value::forwarded()) [[unlikely]]               \
            goto call_closure;                                         \
        C = returned;                                                  \
        NEXT();                                                        \
    } while (false)

#define BUILT_IN(count)                              \
    do {                                             \
        PUBLISH();                                   \
        A = call_built_in(*this, pc, base, (count)); \
        NEXT();                                      \
    } while (false)

    DISPATCH();

interrupted:
    // The step is given back while the collector works, and taken again when the instruction restarts.
    PUBLISH();
    checkpoint();
    ++meter.steps;
    DISPATCH();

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

#if !BIDE_THREADED
dispatch:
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
            CASE(Instance) {
                PUBLISH();
                A = instance(*this, pc, base);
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
                heap.write(environment_of(base).store->slots[pc->wide.wide], A);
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
                heap.write(B.as<Box>()->value, A);
                NEXT();
            }
            CASE(GetCapture) {
                A = capture_of(base, pc->narrow.b)->value;
                NEXT();
            }
            CASE(SetCapture) {
                heap.write(capture_of(base, pc->narrow.b)->value, A);
                NEXT();
            }
            CASE(NewClosure) {
                PUBLISH();
                A = new_closure(*this, *pc[1].as<Function>(), base);
                NEXT();
            }
            CASE(GetSelf) {
                A = strand.owner != nullptr ? Value::of(strand.owner) : Value::nil();
                NEXT();
            }
            CASE(GetArguments) {
                A = environment_of(base).store->arguments;
                NEXT();
            }

            ARITHMETIC(Add, add, +, B, C)
            ARITHMETIC(Subtract, subtract, -, B, C)
            ARITHMETIC(Multiply, multiply, *, B, C)
            ARITHMETIC(Divide, divide, /, B, C)
            ARITHMETIC(AddK, add, +, B, K)
            ARITHMETIC(SubtractK, subtract, -, B, K)
            ARITHMETIC(MultiplyK, multiply, *, B, K)
            ARITHMETIC(DivideK, divide, /, B, K)
            ARITHMETIC(KAdd, add, +, K, B)
            ARITHMETIC(KSubtract, subtract, -, K, B)
            ARITHMETIC(KMultiply, multiply, *, K, B)
            ARITHMETIC(KDivide, divide, /, K, B)

            CASE(Modulo) {
                const double left = number_in(B);
                const double right = number_in(C);
                const int64_t whole_left = truncated(left);
                const int64_t whole_right = truncated(right);
                // Comparing bits also turns away -0, whose sign the remainder keeps.
                if (Value::number(static_cast<double>(whole_left)) == B &&
                    Value::number(static_cast<double>(whole_right)) == C && whole_left >= 0 && whole_right > 0)
                    [[likely]] {
                    const bool is_small = ((whole_left | whole_right) >> 32) == 0;
                    const int64_t remainder =
                        is_small ? static_cast<uint32_t>(whole_left) % static_cast<uint32_t>(whole_right)
                                 : whole_left % whole_right;
                    A = Value::number(static_cast<double>(remainder));
                    NEXT();
                }
                PUBLISH();
                A = arithmetic(*this, Arithmetic::modulo, B, C);
                NEXT();
            }
            CASE(ModuloK) {
                // Below 2^52, with a whole divisor, the product and the difference are exact, and the quotient is off
                // by at most one, which the range test catches.
                constexpr double rounder = 0x1p52;
                const double left = number_in(B);
                const double right = pc[1].number;
                if (B.bits() < Value::number(rounder).bits()) [[likely]] {
                    const double remainder = left - static_cast<double>(truncated(left * pc[2].number)) * right;
                    if (Value::number(remainder).bits() < pc[1].bits) [[likely]] {
                        A = Value::number(remainder);
                        NEXT();
                    }
                    A = Value::number(remainder < 0 ? remainder + right : remainder - right);
                    NEXT();
                }
                PUBLISH();
                A = arithmetic(*this, Arithmetic::modulo, B, K);
                NEXT();
            }
            CASE(Negate) {
                PUBLISH();
                A = B.is_number() ? Value::number(-B.as_number()) : negate(B);
                NEXT();
            }

            CASE(Jump) { JUMP(); }
            CASE(JumpIf) { JUMP_IF(A == Value::boolean(true) || is_true(A)); }
            CASE(JumpUnless) { JUMP_IF(A == Value::boolean(false) || !is_true(A)); }
            CASE(JumpIfNil) { JUMP_IF(equals_nil(A)); }
            CASE(JumpUnlessNil) { JUMP_IF(!equals_nil(A)); }
            CASE(JumpIfPassed) { JUMP_IF(!A.is_absent()); }
            EQUALITY(JumpIfEqual, R, true)
            EQUALITY(JumpUnlessEqual, R, false)
            EQUALITY(JumpIfEqualK, K, true)
            EQUALITY(JumpUnlessEqualK, K, false)
            ORDER_JUMPS(Less, A, R, false)
            ORDER_JUMPS(AtMost, A, R, true)
            ORDER_JUMPS(LessK, A, K, false)
            ORDER_JUMPS(AtMostK, A, K, true)
            ORDER_JUMPS(MoreK, K, A, false)
            ORDER_JUMPS(AtLeastK, K, A, true)

            CASE(Loop) {
                STEP();
                JUMP();
            }
            ORDER_LOOP(Less, A, R, false)
            ORDER_LOOP(AtMost, A, R, true)
            ORDER_LOOP(LessK, A, K, false)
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
                PUBLISH();
                begin_each(*this, &A);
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
                List& list = *A.as<List>();
                reserve(heap, list, uint64_t{list.size} + pc->narrow.c);
                std::copy_n(&B, pc->narrow.c, list.items + list.size);
                list.size += pc->narrow.c;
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
                const Value* pair = &B;
                for (uint32_t index = 0; index < pc->narrow.c; ++index, pair += 2)
                    maps.set(*A.as<Map>(), pair[0], pair[1]);
                NEXT();
            }
            CASE(Interpolate) {
                PUBLISH();
                A = Value::of(interpolate(*this, {&B, pc->narrow.c}));
                NEXT();
            }

            CASE(GetField) {
                const Value container = B;
                if (container.is<Map>() && container.as<Map>()->shape == pc[1].field.shape) [[likely]] {
                    A = container.as<Map>()->values[pc->narrow.c];
                    NEXT();
                }
                PUBLISH();
                A = get_field(*this, container, pc);
                NEXT();
            }
            CASE(SetField) {
                const Value container = B;
                if (container.is<Map>() && container.as<Map>()->shape == pc[1].field.shape) [[likely]] {
                    heap.write(container.as<Map>()->values[pc->narrow.c], A);
                    NEXT();
                }
                PUBLISH();
                set_field(*this, container, pc, A);
                NEXT();
            }
            CASE(GetIndex) {
                if (const Value* item = element(B, C)) [[likely]] {
                    A = *item;
                    NEXT();
                }
                PUBLISH();
                A = get_index(*this, B, C);
                NEXT();
            }
#define SET_INDEX(name, value)                                               \
    CASE(name) {                                                             \
        Value* item = element(B, C);                                         \
        if (item != nullptr && !B.as_cell()->has(Cell::frozen)) [[likely]] { \
            heap.write(*item, (value));                                      \
            NEXT();                                                          \
        }                                                                    \
        PUBLISH();                                                           \
        set_index(*this, B, C, (value));                                     \
        NEXT();                                                              \
    }
            SET_INDEX(SetIndex, A)
            SET_INDEX(SetIndexK, K)

            CASE(Length) {
                if (!B.is<List>() && !B.is<String>()) BUILT_IN(1);
                A = Value::number(B.is<List>() ? B.as<List>()->size : B.as<String>()->length);
                NEXT();
            }
            CASE(Push) {
                List* list = B.as<List>();
                if (!B.is<List>() || list->size == list->capacity || list->has(Cell::frozen)) BUILT_IN(2);
                list->items[list->size++] = C;
                A = Value::nil();
                NEXT();
            }
            CASE(SquareRoot) {
                if (!std::isgreaterequal(number_in(B), 0)) BUILT_IN(1);
                A = Value::number(std::sqrt(number_in(B)));
                NEXT();
            }
            CASE(Floor) {
                if (B.bits() >= Value::number(0x1p52).bits()) BUILT_IN(1);
                A = Value::number(static_cast<double>(truncated(number_in(B))));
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
                FINISH_NATIVE(call_native_value(*this, callee, &A + frame_header, pc->narrow.b));
            }
            CASE(CallFunction) {
                STEP();
                const Function& function = *pc[1].as<Function>();
                A = base[-2];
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
                FINISH_NATIVE(native.entry(*this, native, &A + frame_header, pc->narrow.b));
            }
            CASE(Return) { LEAVE(A); }
            CASE(ReturnK) { LEAVE(K); }

            CASE(Throw) {
                PUBLISH();
                fault = make_fault(A);
                return Outcome::raise_fault;
            }
            CASE(RunDefer) {
                ++strand.no_lock;
                A = address_of(pc + length);
                JUMP();
            }
            CASE(EndDefer) {
                --strand.no_lock;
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
            CASE(Halt) {
                result = base[0];
                return Outcome::returned;
            }
#if !BIDE_THREADED
    }
#endif
    return Outcome::returned;
}

}  // namespace bide::vm
