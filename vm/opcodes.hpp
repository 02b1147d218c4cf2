#pragma once

#include <cstdint>
#include <string_view>

#include "vm/value.hpp"

// The one table of instructions. The enum, the dispatch, the lengths and the disassembler all follow from it.
//
// Operands: `a`, `b`, `c` are registers; `B`, `C` are small numbers; `j` is a jump, and `g` a global's slot and `s` a
// store's, each in the place of b and c. A second word may hold: `k` a constant, `r` a register, `f` a
// Function, `n` a Native, `h` a Shape, `u` a Structure, `y` a field's name with its cache, `t` a counter,
// `x` a MatchTable, `w` a Message.
// A third may hold: `m` a constant, `q` a register.
// A call's arguments start at a + 2, B is their number, and the result goes to c.
// clang-format off
#define BIDE_OPCODES(X) \
    X(Move,               "ab",   "a = b") \
    X(Load,               "ak",   "a = k") \
    X(Instantiate,        "aBk",  "a = k as made for this store, or for its module if B") \
    X(GetGlobal,          "ag",   "a = global g") \
    X(SetGlobal,          "ag",   "global g = a") \
    X(GetStore,           "as",   "a = top-level variable s") \
    X(SetStore,           "as",   "top-level variable s = a") \
    X(NewBox,             "ab",   "a = a new box holding b") \
    X(RenewBox,           "a",    "a = a new box holding what box a holds") \
    X(GetBox,             "ab",   "a = what box b holds") \
    X(SetBox,             "ab",   "box b holds a") \
    X(GetCapture,         "aB",   "a = captured variable B") \
    X(SetCapture,         "aB",   "captured variable B = a") \
    X(NewClosure,         "af",   "a = a closure of f") \
    X(GetSelf,            "a",    "a = self") \
    X(GetArguments,       "a",    "a = args") \
    X(Add,                "abc",  "a = b + c") \
    X(Subtract,           "abc",  "a = b - c") \
    X(Multiply,           "abc",  "a = b * c") \
    X(Divide,             "abc",  "a = b / c") \
    X(Modulo,             "abc",  "a = b % c") \
    X(AddK,               "abk",  "a = b + k") \
    X(SubtractK,          "abk",  "a = b - k") \
    X(MultiplyK,          "abk",  "a = b * k") \
    X(DivideK,            "abk",  "a = b / k") \
    X(KAdd,               "abk",  "a = k + b") \
    X(KSubtract,          "abk",  "a = k - b") \
    X(KMultiply,          "abk",  "a = k * b") \
    X(KDivide,            "abk",  "a = k / b") \
    X(ModuloK,            "abkm", "a = b % k, where k is whole and positive and m is 1 / k") \
    X(LastAdd,            "abc",  "Add, where b is the result of the arithmetic just before") \
    X(LastSubtract,       "abc",  "Subtract, likewise") \
    X(LastMultiply,       "abc",  "Multiply, likewise") \
    X(LastDivide,         "abc",  "Divide, likewise") \
    X(LastAddK,           "abk",  "AddK, likewise") \
    X(LastSubtractK,      "abk",  "SubtractK, likewise") \
    X(LastMultiplyK,      "abk",  "MultiplyK, likewise") \
    X(LastDivideK,        "abk",  "DivideK, likewise") \
    X(LastModuloK,        "abkm", "ModuloK, likewise") \
    X(AddLast,            "abc",  "Add, where c is the result of the arithmetic just before") \
    X(SubtractLast,       "abc",  "Subtract, likewise") \
    X(MultiplyLast,       "abc",  "Multiply, likewise") \
    X(DivideLast,         "abc",  "Divide, likewise") \
    X(Negate,             "ab",   "a = -b") \
    X(Jump,               "j",    "go to j") \
    X(JumpIf,             "aj",   "if a is true") \
    X(JumpUnless,         "aj",   "if a is false") \
    X(JumpIfNil,          "aj",   "if a == nil") \
    X(JumpUnlessNil,      "aj",   "if a != nil") \
    X(JumpUnlessVec,      "aj",   "if a is no Vec") \
    X(JumpIfPassed,       "aj",   "if parameter a was given an argument") \
    X(JumpIfEqual,        "ajr",  "if a == r") \
    X(JumpUnlessEqual,    "ajr",  "if a != r") \
    X(JumpIfEqualK,       "ajk",  "if a == k") \
    X(JumpUnlessEqualK,   "ajk",  "if a != k") \
    X(JumpIfSame,         "ajk",  "if a == k, where k is a Bool or an interned String") \
    X(JumpUnlessSame,     "ajk",  "if a != k, likewise") \
    X(JumpIfLess,         "ajr",  "if a < r") \
    X(JumpUnlessLess,     "ajr",  "unless a < r") \
    X(JumpIfAtMost,       "ajr",  "if a <= r") \
    X(JumpUnlessAtMost,   "ajr",  "unless a <= r") \
    X(JumpIfLessK,        "ajk",  "if a < k") \
    X(JumpUnlessLessK,    "ajk",  "unless a < k") \
    X(JumpIfAtMostK,      "ajk",  "if a <= k") \
    X(JumpUnlessAtMostK,  "ajk",  "unless a <= k") \
    X(JumpIfMoreK,        "ajk",  "if a > k") \
    X(JumpUnlessMoreK,    "ajk",  "unless a > k") \
    X(JumpIfAtLeastK,     "ajk",  "if a >= k") \
    X(JumpUnlessAtLeastK, "ajk",  "unless a >= k") \
    X(Match,              "aBx",  "go to that one of the next B Jumps which x has for a, or else past them") \
    X(LoopEnter,          "",     "nothing; it keeps a place for CatchUp before a loop's first round") \
    X(Loop,               "j",    "count a step and go back to j") \
    X(LoopIfLess,         "ajr",  "count a step and go back if a < r") \
    X(LoopIfAtMost,       "ajr",  "count a step and go back if a <= r") \
    X(LoopIfLessK,        "ajk",  "count a step and go back if a < k") \
    X(CountBelow,         "ajrq", "if a + r < q, store it in a, count a step and go back; else leave all to what follows") \
    X(CountBelowK,        "ajrm", "the same, if a + r < m") \
    X(CountKBelow,        "ajkq", "the same, if a + k < q") \
    X(CountKBelowK,       "ajkm", "the same, if a + k < m") \
    X(CountUpTo,          "ajrq", "the same, if a + r <= q") \
    X(CountUpToK,         "ajrm", "the same, if a + r <= m") \
    X(CountKUpTo,         "ajkq", "the same, if a + k <= q") \
    X(CountKUpToK,        "ajkm", "the same, if a + k <= m") \
    X(RangeEnter,         "aj",   "make Numbers of cursor a and bound a + 1; go to j unless the cursor is below it") \
    X(RangeNext,          "aj",   "add 1 to cursor a; count a step and go back while it is below a + 1") \
    X(EachEnter,          "aj",   "begin a loop over a, with its state in a + 1 and a + 2; go to j") \
    X(EachNext,           "aj",   "a + 3 = the next item or key; count a step and go back if there was one") \
    X(EachNextPair,       "aj",   "the same, with the position or key in a + 3 and the item in a + 4") \
    X(NewList,            "abC",  "a = a List of the C values from b") \
    X(ExtendList,         "abC",  "add the C values from b to List a") \
    X(NewRecord,          "abh",  "a = a Map with the keys of h and the values from b") \
    X(NewMap,             "a",    "a = {}") \
    X(ExtendMap,          "abC",  "store the C pairs of key and value from b in Map a") \
    X(NewInstance,        "abCu", "a = an instance of u with the C values from b, and defaults where they are absent") \
    X(Interpolate,        "abC",  "a = the C values from b, as text, joined") \
    X(NewText,            "abCw", "a = a Text of w with the C values from b") \
    X(TextPart,           "a",    "a = what a Text keeps of a") \
    X(GetField,           "aby",  "a = b.y") \
    X(SetField,           "aby",  "b.y = a; if b is a Vec, b becomes a new one with that part") \
    X(GetSlot,            "aby",  "what GetField becomes while b is an instance") \
    X(SetSlot,            "aby",  "likewise SetField") \
    X(GetCallee,          "aby",  "a = b.y; or b itself where y is its method, for CallMethod") \
    X(GetIndex,           "abc",  "a = b[c]") \
    X(GetIndexK,          "abC",  "a = b[C]") \
    X(SetIndex,           "abc",  "b[c] = a") \
    X(SetIndexK,          "bck",  "b[c] = k") \
    X(Length,             "abn",  "a = len(b); n handles all but the common case") \
    X(Push,               "abcn", "a = push(b, c)") \
    X(Has,                "abcn", "a = c in b") \
    X(SquareRoot,         "abn",  "a = sqrt(b)") \
    X(Floor,              "abn",  "a = floor(b)") \
    X(Absolute,           "abn",  "a = abs(b)") \
    X(Minimum,            "abcn", "a = min(b, c)") \
    X(Maximum,            "abcn", "a = max(b, c)") \
    X(NewVec,             "abcn", "a = vec(b, c)") \
    X(VecLength,          "abn",  "a = length(b)") \
    X(VecDistance,        "abcn", "a = distance(b, c)") \
    X(VecDot,             "abcn", "a = dot(b, c)") \
    X(Call,               "aBcr", "call the value in r") \
    X(CallMethod,         "aBcy", "call the method y of a, if that is an instance or an Object; else call a") \
    X(CallFunction,       "aBcf", "call f in this frame's store") \
    X(CallModule,         "aBcf", "call f in its module's store") \
    X(CallNative,         "aBcn", "call n") \
    X(Goto,               "",     "make the call that follows in this frame's place, if it is of a script's function") \
    X(Return,             "a",    "return a") \
    X(ReturnK,            "k",    "return k") \
    X(Throw,              "a",    "throw a") \
    X(RunDefer,           "aj",   "run the defer block at j, keeping in a where to come back to") \
    X(EndDefer,           "a",    "go on as a says: back, or with the unwinding that a + 1 describes") \
    X(EndStatement,       "",     "return, if the strand was made to run just this top-level statement") \
    X(CatchUp,            "",     "in a superseded version: count a step, and let the runtime move the frame") \
    X(Tally,              "t",    "add one to t; only in code that was compiled for a profile or coverage") \
    X(Halt,               "",     "the strand's first frame has returned")
// clang-format on

namespace bide::vm {

enum class Op : uint8_t {
#define BIDE_NAME(name, operands, meaning) name,
    BIDE_OPCODES(BIDE_NAME)
#undef BIDE_NAME
};

struct OpInfo {
    std::string_view name;
    std::string_view operands;

    constexpr int length() const {
        int words = 1;
        for (const char operand : operands)
            words += std::string_view{"xkrfnhuytmqw"}.find(operand) != std::string_view::npos;
        return words;
    }
};

inline constexpr OpInfo op_table[] = {
#define BIDE_INFO(name, operands, meaning) {#name, operands},
    BIDE_OPCODES(BIDE_INFO)
#undef BIDE_INFO
};

constexpr const OpInfo& info_of(Op op) { return op_table[static_cast<size_t>(op)]; }
// For families whose members stand in a fixed order in the table.
constexpr Op offset_op(Op first, int distance) { return static_cast<Op>(static_cast<int>(first) + distance); }
// Whether only running it shows what it calls.
constexpr bool calls_a_value(Op op) { return op == Op::Call || op == Op::CallMethod; }
constexpr bool is_call(Op op) {
    return calls_a_value(op) || op == Op::CallFunction || op == Op::CallModule || op == Op::CallNative;
}
constexpr bool uses_a_global(Op op) { return op == Op::GetGlobal || op == Op::SetGlobal; }
// Whether the head of a loop may come next.
constexpr bool begins_a_round(Op op) {
    switch (op) {
        case Op::LoopEnter:
        case Op::Loop:
        case Op::LoopIfLess:
        case Op::LoopIfAtMost:
        case Op::LoopIfLessK:
        case Op::RangeEnter:
        case Op::RangeNext:
        case Op::EachNext:
        case Op::EachNextPair: return true;
        default: return false;
    }
}
// Whether it is a shortcut for a loop's step and test, which also follow it in full.
constexpr bool is_counting(Op op) {
    switch (op) {
        case Op::CountBelow:
        case Op::CountBelowK:
        case Op::CountKBelow:
        case Op::CountKBelowK:
        case Op::CountUpTo:
        case Op::CountUpToK:
        case Op::CountKUpTo:
        case Op::CountKUpToK: return true;
        default: return false;
    }
}

// All calls are of one length, so a return need not know which it came from.
constexpr int call_length = 2;

struct Instruction {
    Op op;
    bool is_marked;  // The interpreter asks before it does this one, as compiled code can take over here.
    uint16_t a;
    uint16_t b;
    uint16_t c;
};

// The same word with b and c as one operand. A jump counts words from the instruction's own start.
struct WideInstruction {
    Op op;
    bool is_marked;
    uint16_t a;
    int32_t wide;
};

struct String;

// A field's name, and the Shape or Structure in which it was last found. The slot is kept in the instruction's c.
struct FieldCache {
    static constexpr uint16_t no_shape = UINT16_MAX;
    static constexpr uint16_t old_call = 0;  // Marks a CallMethod of a superseded script.

    uint16_t shape;
    uint16_t name_high;
    uint32_t name_low;

    static FieldCache of(const String* name) {
        const uint64_t address = reinterpret_cast<uintptr_t>(name);
        return {no_shape, static_cast<uint16_t>(address >> 32), static_cast<uint32_t>(address)};
    }
    String* name() const {
        return reinterpret_cast<String*>(static_cast<uintptr_t>(uint64_t{name_high} << 32 | name_low));
    }
};

// Constants and caches lie in the code itself, so a frame needs no table beside it.
struct alignas(8) Word {
    union {
        Instruction narrow;
        WideInstruction wide;
        FieldCache field;
        uint64_t bits;
        double number;
        void* pointer;
    };

    Value constant() const { return Value::from_bits(bits); }
    template <class T>
    T* as() const {
        return static_cast<T*>(pointer);
    }
};

}  // namespace bide::vm
