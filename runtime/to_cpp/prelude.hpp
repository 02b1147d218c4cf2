// What compiled scripts do in line. `bide native` copies this file into its output, after the interface. Every function
// is static, so the linker never mixes two editions.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstring>

#include "vm/compiled_interface.hpp"

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Scripts must compute the same everywhere, so compile this file without fast maths: add -fno-fast-math."
#endif
#if FLT_EVAL_METHOD == 2
#error "The x87 rounds twice, so compile this file with -msse2 -mfpmath=sse."
#endif

#if defined(__GNUC__)
#define BIDE_STATIC static inline __attribute__((always_inline, unused))
#define BIDE_RARE(condition) __builtin_expect(!!(condition), 0)
#else
#define BIDE_STATIC static inline
#define BIDE_RARE(condition) (condition)
#endif
#if defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#endif

namespace bide {
namespace compiled {

constexpr Value false_value = nil + 1;
constexpr Value true_value = nil + 2;
constexpr Value absent = nil + 3;
constexpr Value first_signal = nil + 4;

constexpr Value string_tag = 0xFFFA;
constexpr Value list_tag = 0xFFFB;
constexpr Value map_tag = 0xFFFC;
constexpr Value closure_tag = 0xFFFD;
constexpr Value object_tag = 0xFFFE;
constexpr Value other_tag = 0xFFFF;

constexpr Byte list_kind = Byte(2);
constexpr Byte map_kind = Byte(3);
constexpr Byte closure_kind = Byte(4);
constexpr Byte box_kind = Byte(5);
constexpr Byte instance_kind = Byte(10);
constexpr Byte vec_kind = Byte(15);

constexpr unsigned frozen_flag = 2;
constexpr unsigned origin_flag = 4;
constexpr unsigned interned_flag = 8;
constexpr unsigned external_flag = 16;

// Values.

BIDE_STATIC double as_number(Value value) {
    double number = 0;
    std::memcpy(&number, &value, sizeof number);
    return number;
}
BIDE_STATIC Value of_number(double number) {
    Value value = 0;
    std::memcpy(&value, &number, sizeof value);
    return value;
}
template <class T>
BIDE_STATIC T* as(Value value) {
    return reinterpret_cast<T*>(static_cast<std::uintptr_t>(value << 16 >> 16));
}
BIDE_STATIC Value tagged(Value tag, const void* cell) { return tag << 48 | reinterpret_cast<std::uintptr_t>(cell); }
BIDE_STATIC bool has_tag(Value value, Value tag) { return value >> 48 == tag; }
BIDE_STATIC bool has_flag(const Cell* cell, unsigned flag) { return (static_cast<unsigned>(cell->flags) & flag) != 0; }
BIDE_STATIC bool is_number(Value value) { return value < nil; }
BIDE_STATIC bool is_cell(Value value) { return value >> 48 >= string_tag; }
// A native's signal, or `exited`.
BIDE_STATIC bool is_signal(Value value) { return value - first_signal < 4; }
BIDE_STATIC bool is_kind(Value value, Byte kind) { return has_tag(value, other_tag) && as<Cell>(value)->kind == kind; }
BIDE_STATIC bool is_vec(Value value, int size) {
    return is_kind(value, vec_kind) && as<Vec>(value)->size == Byte(size);
}
// One whose fields follow its header.
BIDE_STATIC bool is_instance(Value value) {
    return is_kind(value, instance_kind) && !has_flag(as<Cell>(value), external_flag);
}
BIDE_STATIC bool is_gone(Value value) { return has_tag(value, object_tag) && as<Object>(value)->type == nullptr; }
BIDE_STATIC bool equals_nil(Value value) { return value == nil || is_gone(value); }
BIDE_STATIC bool is_true(Value value) {
    if (value == true_value) return true;
    if (value == false_value) return false;
    return is_cell(value) ? !is_gone(value) : is_number(value) && value << 1 != 0;
}
// Whether no other value that this is true of can equal it, unless both are Numbers.
BIDE_STATIC bool is_unique(Value value) {
    if (!is_cell(value)) return true;
    if (has_tag(value, string_tag)) return has_flag(as<Cell>(value), interned_flag);
    if (value >> 48 >= object_tag) return is_kind(value, instance_kind);
    return !has_flag(as<Cell>(value), origin_flag);
}
// These give a Bool, or nil if only the VM can tell.
BIDE_STATIC Value compare_quickly(Value left, Value right) {
    if (is_number(left) && is_number(right)) return as_number(left) == as_number(right) ? true_value : false_value;
    if (left == right) return is_kind(left, vec_kind) ? nil : true_value;
    return is_unique(left) && is_unique(right) ? false_value : nil;
}
BIDE_STATIC Value compare_with_interned(Value value, Value interned) {
    if (value == interned) return true_value;
    return has_tag(value, string_tag) && !has_flag(as<Cell>(value), interned_flag) ? nil : false_value;
}

template <class T>
BIDE_STATIC const T* pointer_in(const Word* word) {
    const T* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), word, sizeof(void*));
    return pointer;
}
// The slot of a global or of a top-level variable, which depends on what else the VM has compiled.
BIDE_STATIC std::uint32_t slot_in(const Word* word) {
    std::uint32_t slot = 0;
    std::memcpy(&slot, reinterpret_cast<const char*>(word) + sizeof slot, sizeof slot);
    return slot;
}
BIDE_STATIC Value* fields_of(Instance* instance) { return reinterpret_cast<Value*>(instance + 1); }
BIDE_STATIC Box** captures_of(Closure* closure) { return reinterpret_cast<Box**>(closure + 1); }
BIDE_STATIC Store* store_of(Value environment) { return as<Environment>(environment)->store; }
BIDE_STATIC std::uint32_t store_number_of(const Instance* instance) {
    return static_cast<std::uint32_t>(instance->store_high) << 16 | instance->store_low;
}
BIDE_STATIC Store* store_of(const Context& context, const Instance* instance) {
    return context.stores[store_number_of(instance)];
}
BIDE_STATIC void number_from(const Link& cache, Instance* instance) {
    instance->structure = cache.structure;
    instance->store_high = static_cast<Byte>(cache.slot >> 16);
    instance->store_low = static_cast<std::uint16_t>(cache.slot);
}
// The store of its script as a module. Null unless that is ready.
BIDE_STATIC Store* module_of(const Function* function) {
    const Lineage* lineage = function->script->lineage;
    return lineage->module != nullptr && lineage->module->count >= lineage->slot_count ? lineage->module : nullptr;
}
// Of a Match, in the order of its table.
BIDE_STATIC Value pattern_in(const Word* match, std::size_t index) {
    return pointer_in<MatchTable>(match + 1)->arms_by_value->values[table_header + 2 * index];
}

// Numbers.

// The compiler may not fuse the result with a sum, as that would round once where the interpreter rounds twice.
BIDE_STATIC double product(double left, double right) {
    double result = left * right;
#if defined(__GNUC__) && defined(__SSE2__) && (defined(__FMA__) || defined(__FMA4__))
    __asm__("" : "+x"(result));
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__("" : "+w"(result));
#endif
    return result;
}
BIDE_STATIC double square_root(double number) {
#if defined(__GNUC__) && defined(__MINGW32__) && defined(__SSE2__)
    __asm__("sqrtsd %0, %0" : "+x"(number));
    return number;
#else
    return std::sqrt(number);
#endif
}
// A library's NaN could look like a pointer.
BIDE_STATIC double plain(double number) { return std::isnan(number) ? as_number(Value{0x7FF8} << 48) : number; }

BIDE_STATIC bool fits(Whole number, int bits) {
    return static_cast<Value>(number) + (Value{1} << bits) < Value{2} << bits;
}
BIDE_STATIC bool fits_natural(Whole number, int bits) { return static_cast<Value>(number) < Value{1} << bits; }

// Adding this rounds a Number of up to 51 bits to a whole one, and leaves that in the low bits.
constexpr double rounder = 0x1.8p52;

// Minus zero is no Whole.
BIDE_STATIC bool to_whole(double number, Whole& whole) {
    const double shifted = number + rounder;
    whole = static_cast<Whole>(of_number(shifted) - of_number(rounder));
    return of_number(shifted - rounder) == of_number(number) && fits(whole, 51);
}
// It is past the end of any List unless the Number is whole.
BIDE_STATIC Value position_of(double number) {
    const double shifted = number + rounder;
    return std::islessgreater(shifted - rounder, number) ? ~Value{0} : of_number(shifted) - of_number(rounder);
}
BIDE_STATIC bool floor_of(double number, Whole& whole) {
    if (BIDE_RARE(!(std::fabs(number) < 0x1p51) || of_number(number) == Value{1} << 63)) return false;
    whole = static_cast<Whole>(number);
    whole -= number < static_cast<double>(whole) ? 1 : 0;
    return true;
}
// Whether the product fits a Whole, and is not minus zero.
BIDE_STATIC bool can_multiply(Whole left, Whole right) {
    if (!BIDE_RARE(!fits_natural(left | right, 31))) return true;
    const double rounded = static_cast<double>(left) * static_cast<double>(right);
    return std::fabs(rounded) < 0x1p62 && of_number(rounded) != Value{1} << 63;
}
// `right` is positive.
BIDE_STATIC Whole modulo(Whole left, Whole right) {
    const Whole remainder = left % right;
    return remainder < 0 ? remainder + right : remainder;
}
BIDE_STATIC Whole natural_modulo(Whole left, Whole right) {
    return static_cast<Whole>(static_cast<Value>(left) % static_cast<Value>(right));
}
// Older processors divide 64 bits several times more slowly than 32, or than doubles.
BIDE_STATIC Whole modulo_by_variable(Whole left, Whole right) {
    if (fits_natural(left | right, 32)) return static_cast<std::uint32_t>(left) % static_cast<std::uint32_t>(right);
    const Whole remainder = left - static_cast<Whole>(static_cast<double>(left) / static_cast<double>(right)) * right;
    return remainder < 0 ? remainder + right : remainder;
}
BIDE_STATIC double modulo(const Context& context, double left, double right) {
    if (!(left > 0 && left < 0x1p51 && right >= 1 && right < 0x1p51 && (right + rounder) - rounder == right))
        return context.modulo(left, right);
    const double remainder = left - ((left / right + rounder) - rounder) * right;
    return remainder + (remainder < 0 ? right : 0.0);
}
BIDE_STATIC Whole shifted_bits(Whole bits, Whole left) {
    if (left <= -32 || left >= 32) return 0;
    return left < 0 ? static_cast<std::uint32_t>(bits) >> -left : static_cast<std::uint32_t>(bits) << left;
}
template <class T>
BIDE_STATIC T least(T left, T right) {
    return right < left ? right : left;
}
template <class T>
BIDE_STATIC T most(T left, T right) {
    return left < right ? right : left;
}
BIDE_STATIC double between(double from, double to, double share) {
    return share == 1 ? to : from + product(to - from, share);
}

// A Vec that need not be on the heap. `cell` is zero until it has been. With a size of 2, `z` is zero.
template <int Size>
struct Parts {
    double x, y, z;
    Value cell;
};

template <int Size>
BIDE_STATIC Parts<Size> parts(double x, double y, double z) {
    return {x, y, Size == 3 ? z : 0, 0};
}
template <int Size>
BIDE_STATIC Parts<Size> parts_of(Value value) {
    const Vec* vec = as<Vec>(value);
    return {vec->parts[0], vec->parts[1], Size == 3 ? vec->parts[2] : 0, value};
}
template <int Size>
BIDE_STATIC Parts<Size> operator+(Parts<Size> left, Parts<Size> right) {
    return parts<Size>(left.x + right.x, left.y + right.y, left.z + right.z);
}
template <int Size>
BIDE_STATIC Parts<Size> operator-(Parts<Size> left, Parts<Size> right) {
    return parts<Size>(left.x - right.x, left.y - right.y, left.z - right.z);
}
template <int Size>
BIDE_STATIC Parts<Size> operator-(Parts<Size> vec) {
    return parts<Size>(-vec.x, -vec.y, -vec.z);
}
template <int Size>
BIDE_STATIC Parts<Size> operator*(Parts<Size> vec, double by) {
    return parts<Size>(product(vec.x, by), product(vec.y, by), product(vec.z, by));
}
template <int Size>
BIDE_STATIC Parts<Size> operator/(Parts<Size> vec, double by) {
    return parts<Size>(vec.x / by, vec.y / by, Size == 3 ? vec.z / by : 0);
}
template <int Size>
BIDE_STATIC Parts<Size> between(Parts<Size> from, Parts<Size> to, double share) {
    return parts<Size>(between(from.x, to.x, share), between(from.y, to.y, share), between(from.z, to.z, share));
}
template <int Size>
BIDE_STATIC double dot(Parts<Size> left, Parts<Size> right) {
    return product(left.x, right.x) + product(left.y, right.y) + (Size == 3 ? product(left.z, right.z) : 0.0);
}
template <int Size>
BIDE_STATIC double length_of(const Context& context, Parts<Size> vec) {
    const double flat = product(vec.x, vec.x) + product(vec.y, vec.y);
    const double square = Size == 3 ? flat + product(vec.z, vec.z) : flat;
    if (BIDE_RARE(!(square > 1e-280 && square < 1e280))) return context.extreme_length(vec.x, vec.y, vec.z);
    return square_root(square);
}
template <int Size>
BIDE_STATIC Parts<Size> normalized(const Context& context, Parts<Size> vec) {
    const double length = length_of(context, vec);
    return length == 0 ? vec : vec / length;
}

// The VM. Compiled code keeps the count of steps in a local, which each call of a service must hand over.

template <class Service, class... Arguments>
BIDE_STATIC auto serve(Context& context, Whole& steps, Service service, Arguments&&... arguments) {
    *context.steps = steps;
    const auto result = service(context, arguments...);
    steps = *context.steps;
    return result;
}

BIDE_STATIC void overwrite(Context& context, Whole& steps, Cell* holder, const Value* slot) {
    *context.steps = steps;
    context.overwrite(context, holder, slot);
    steps = *context.steps;
}

constexpr std::size_t size_class_for(std::size_t size) { return size <= 160 ? (size + 7) / 8 : 15 + (size + 31) / 32; }

// Null if memory is short. `more` bytes follow the header.
template <class T>
BIDE_STATIC T* make(Context& context, Whole& steps, Byte kind, std::size_t more) {
    FreeSlot*& free = context.free_cells[size_class_for(sizeof(T) + more)];
    void* slot = free;
    if (BIDE_RARE(slot == nullptr)) {
        slot = serve(context, steps, context.allocate, sizeof(T) + more);
        if (slot == nullptr) return nullptr;
    } else {
        // The slot is about to have another type.
        std::memcpy(static_cast<void*>(&free), static_cast<char*>(slot) + offsetof(FreeSlot, next), sizeof(void*));
    }
    T* cell = static_cast<T*>(slot);
    cell->kind = kind;
    cell->mark = *context.stamp;
    cell->flags = Byte(0);
    return cell;
}

template <int Size>
BIDE_STATIC bool put_on_heap(Context& context, Whole& steps, Parts<Size>& vec) {
    if (vec.cell != 0) return true;
    Vec* cell = make<Vec>(context, steps, vec_kind, 0);
    if (cell == nullptr) return false;
    cell->size = Byte(Size);
    cell->parts[0] = vec.x;
    cell->parts[1] = vec.y;
    cell->parts[2] = vec.z;
    vec.cell = tagged(other_tag, cell);
    return true;
}

// For an exit, which cannot fail.
template <int Size>
BIDE_STATIC void keep_vec(Context& context, Whole& steps, Value* slot, Parts<Size> vec) {
    *slot = vec.cell;
    if (vec.cell != 0) return;
    *context.steps = steps;
    context.keep_vec(context, slot, Size, vec.x, vec.y, vec.z);
    steps = *context.steps;
}

// For an exit: completes the frame that `call` has made `offset` slots above its own, with its registers from `base`.
BIDE_STATIC void keep_frame(Context& context, Value* base, const Word* call, std::uint32_t offset) {
    base[-1] = reinterpret_cast<std::uintptr_t>(call);
    context.top += offset;
    ++context.depth;
}

// Flags that no macro tells of can still change results.
static inline bool is_exact() {
    volatile double inputs[] = {1 + 0x1p-30, -1 - 0x1p-29, -0.0, 49, 0.5};
    const double near_one = inputs[0];
    const double difference = product(near_one, near_one) + inputs[1];
    const double zero = inputs[2] + 0.0;
    const double one = inputs[3] / 49;
    const double rounded = (inputs[4] + rounder) - rounder;
    return of_number(difference) == 0 && of_number(zero) == 0 && one == 1 && rounded == 0;
}

}  // namespace compiled
}  // namespace bide
