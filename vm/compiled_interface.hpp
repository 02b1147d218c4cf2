// All that compiled scripts know of the VM. `bide native` copies this file into its output, so it includes nothing of
// Bide's. The cells repeat the beginnings of those in cells.hpp, and compiled_services.cpp holds the two together.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bide {
namespace compiled {

// Output of any other edition is never run. A test says when it must change.
constexpr std::uint64_t edition = 0x04541075AFD58FD7;

using Value = std::uint64_t;
using Word = std::uint64_t;
using Whole = std::int64_t;
// As a type of its own, it does not alias every store.
enum class Byte : std::uint8_t {};

constexpr Value nil = Value{0xFFF9} << 48;
// In place of a result: the interpreter is to go on at Context::pc.
constexpr Value exited = nil + 7;

struct Cell {
    Byte kind;
    Byte mark;
    Byte flags;
};

struct alignas(8) String : Cell {
    std::uint32_t hash;
    std::uint32_t size;
    std::uint32_t length;
};

struct alignas(8) List : Cell {
    std::uint32_t size;
    Value* items;
    std::uint32_t capacity;
};

struct alignas(8) Map : Cell {
    Byte capacity;
    std::uint16_t shape;
    std::uint16_t fields;
    Value* values;
};

struct alignas(8) Vec : Cell {
    Byte size;
    std::uint32_t hash;
    double parts[3];
};

struct alignas(8) Box : Cell {
    Value value;
};

struct alignas(8) Object : Cell {
    const void* type;
};

struct alignas(8) Instance : Cell {
    Byte store_high;
    std::uint16_t structure;
    std::uint16_t store_low;
};

struct Store;
struct Function;

struct alignas(8) Environment : Cell {
    std::uint32_t count;
    Store* store;
};

struct Lineage {
    Store* module;
    std::uint32_t slot_count;
};

struct Script {
    const Lineage* lineage;
};

struct Store : Environment {
    Value* slots;
    Value arguments;
    const Script* script;
};

struct Closure : Environment {
    const Function* function;
};

struct Structure {
    const String* name;
    const Script* script;
    const Function* constructor;
};

struct MatchTable {
    std::uint32_t no_arm;
    std::uint32_t nil_arm;
    const Map* arms_by_value;
};

// The words of a hash table that come before its keys and values.
constexpr std::size_t table_header = 2;

struct FreeSlot {
    std::uint64_t header;
    FreeSlot* next;
};

// What one VM numbers a shape or a struct that the code expects, or what one instruction met last.
struct Link {
    std::uint16_t shape = UINT16_MAX;
    std::uint16_t structure = UINT16_MAX;
    std::uint32_t slot = 0;
    const Function* method = nullptr;
};

// A list of these ends with an identity of zero.
struct WantedLink {
    std::uint64_t identity;
    std::uint32_t link;
};

struct Context;

struct Result {
    Value value;
    Whole steps;
};

// A script's function, begun `entry` words into it. `room` bounds how deep such calls nest on the C++ stack.
using Code = Result (*)(Context& context, Value* base, const Function* function, Whole steps, int room, int entry);

struct Function {
    const Word* entry;
    Code compiled;
    std::uint64_t identity;
    Link* links;
    const Script* script;
    std::uint32_t frame_size;
    std::uint16_t required;
    std::uint16_t parameters;
};

// What compiled code leaves to the VM. None throws. One that takes the Context may count steps, and gives `exited` if
// it has failed, or if the interpreter must do the instruction. Only the last three may run the host's code.
struct Services {
    using Unary = double (*)(double);
    using Binary = double (*)(double, double);

    Unary exp, log, sin, cos, tan, asin, acos, ceil, round;
    Binary pow, atan2, modulo;
    double (*extreme_length)(double x, double y, double z);

    // Null if memory is short.
    void* (*allocate)(Context& context, std::size_t size);
    void (*keep_vec)(Context& context, Value* slot, int size, double x, double y, double z);
    void (*overwrite)(Context& context, Cell* holder, const Value* slot);
    // Gives the cache the instance's struct, and its method that the instruction names, or null.
    void (*find_method)(Context& context, Link& cache, const Instance* instance, const Word* pc);

    Value (*arithmetic)(Context& context, int operation, Value left, Value right);
    Value (*negate)(Context& context, Value value);
    Value (*equal)(Context& context, Value left, Value right);
    Value (*less)(Context& context, Value left, Value right, bool or_equal);
    Value (*find_arm)(Context& context, const Word* pc, Value subject);
    Value (*get_index)(Context& context, Value container, Value key);
    Value (*set_index)(Context& context, Value container, Value key, Value value);
    Value (*get_field)(Context& context, const Word* pc, Link& cache, Value container);
    // Gives the container, which is a new one if it is a Vec.
    Value (*set_field)(Context& context, const Word* pc, Link& cache, Value container, Value value);
    Value (*get_callee)(Context& context, const Word* pc, Link& cache, Value subject);
    Value (*call_built_in)(Context& context, const Word* pc, Value* arguments, std::uint32_t count);
    // For the other instructions, whose operands must be in the frame.
    Value (*perform)(Context& context, const Word* pc, Value* base);

    // These are for the outermost compiled frame, which must be written out. They may give a native's signal.
    Value (*call_native)(Context& context, const Word* pc);
    Value (*call_host_method)(Context& context, const Word* pc);
    Value (*use_property)(Context& context, const Word* pc);
};

struct Context : Services {
    Value* base;   // Of the outermost compiled frame.
    Value* limit;  // No frame may pass it.

    // An exit sets these: the instruction, and how many slots and frames it is above `base`.
    const Word* pc;
    std::uint32_t top;
    std::uint32_t depth;
    // And these, if the instruction's container matched none of the links that it was tested against.
    const WantedLink* wanted;
    Link* wanting;

    Whole* steps;
    const bool* is_guarded;
    const void* const* keeper;
    const Byte* stamp;
    FreeSlot** free_cells;
    Value* globals;
    Store* const* stores;
};

// A place at which compiled code can take over.
struct Entry {
    std::uint32_t pc;
    bool is_marked;  // If not, only compiled code comes in here, as too little would be gained.
    Code code;
};

struct CompiledScript {
    const char* name;
    std::uint64_t identity;
    std::uint32_t link_count;
    std::uint32_t entry_count;
    const Entry* entries;  // By pc.
};

}  // namespace compiled
}  // namespace bide

// The edition stays first, in every edition.
struct bide_compiled {
    std::uint64_t edition;
    bool (*is_exact)();  // Whether the C++ compiler has left arithmetic as it was written.
    std::size_t script_count;
    const bide::compiled::CompiledScript* scripts;  // By name.
};
