#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "vm/kinds.hpp"
#include "vm/memory.hpp"
#include "vm/value.hpp"

// The layout of everything on the collected heap.
namespace bide::vm {

class Machine;
struct Function;
struct Script;
struct Word;

// The most bytes in a String, and items in a List or a Map.
constexpr uint32_t max_items = uint32_t{1} << 30;

struct Cell {
    static constexpr uint8_t pinned = 1;      // Never collected.
    static constexpr uint8_t frozen = 2;      // A constant List or Map, or a read-only Object.
    static constexpr uint8_t has_origin = 4;  // Listed in Machine::origins.
    static constexpr uint8_t interned = 8;    // The only interned String with its text, or Vec or Text with its parts.
    static constexpr uint8_t external = 16;   // Owns a block apart from the cell, or a share of one.
    static constexpr uint8_t extended = 32;   // A LongString that has been appended to.
    static constexpr uint8_t stowed = 32;     // An Object whose state is in a parcel.
    static constexpr uint8_t listed = 64;     // A Store or an Instance that has an entry in a table of Structs.

    Kind kind;
    uint8_t mark;
    uint8_t flags;

    bool has(uint8_t flag) const { return (flags & flag) != 0; }
};

// Holds the text of a LongString, and of those that were made by appending to it.
struct alignas(8) StringBuffer {
    // The code points between two landmarks.
    static constexpr uint32_t stride = 64;
    // The bytes between two digests.
    static constexpr uint32_t block_size = 1024;

    // Sums up the text as far as the end of a block, so that Strings which share it are not each gone through.
    struct Digest {
        uint64_t hash;
        uint64_t identity;  // The same for two buffers only if they are known to hold the same text so far.
    };

    uint32_t references;
    uint32_t used;
    uint32_t capacity;
    uint32_t landmark_count = 0;
    uint32_t* landmarks = nullptr;  // Byte offsets, found as they are needed to index text that is not ASCII.
    uint32_t digest_count = 0;      // They too are found as needed, and their room follows the text.

    char* data() { return reinterpret_cast<char*>(this + 1); }
    Digest* digests() { return reinterpret_cast<Digest*>(data() + padded(capacity)); }
    static size_t padded(size_t capacity) { return (capacity + alignof(Digest) - 1) & ~(alignof(Digest) - 1); }
    static size_t bytes(size_t capacity) {
        return sizeof(StringBuffer) + padded(capacity) + capacity / block_size * sizeof(Digest);
    }
    size_t landmark_bytes() const { return (capacity / stride + 1) * sizeof(uint32_t); }
};

// Valid UTF-8 with no terminator. The text follows the header, unless it is `external`, and so a LongString.
struct alignas(8) String : Cell {
    static constexpr Tag tag = Tag::string;
    static constexpr Kind cell_kind = Kind::string;

    uint32_t hash;    // Zero until it is needed.
    uint32_t size;    // In bytes.
    uint32_t length;  // In code points.

    inline char* data();
    std::string_view view() { return {data(), size}; }
    bool is_ascii() const { return size == length; }
};

struct LongString : String {
    // Below this, going through the text again is cheaper than remembering anything about it.
    static constexpr uint32_t least_size = 256;

    StringBuffer* buffer;
    String* twin;    // The interned String with its text, once that is known to be another. It is kept alive.
    uint64_t round;  // The Meter's round in which appending made it, or else zero.
};

char* String::data() {
    return has(external) ? static_cast<LongString*>(this)->buffer->data() : reinterpret_cast<char*>(this + 1);
}

// A List made at a known small size keeps its items right after the header until it outgrows them.
struct alignas(8) List : Cell {
    static constexpr Tag tag = Tag::list;
    static constexpr Kind cell_kind = Kind::list;

    uint32_t size;
    Value* items;
    uint32_t capacity;

    std::span<Value> span() const { return {items, size}; }
};

struct MapEntry {
    Value key;  // Absent once removed.
    Value value;
};

// Entries in insertion order, followed by an open-addressed index of entry numbers plus one.
struct alignas(8) Table {
    uint32_t count;     // Entries that are present.
    uint32_t used;      // Entries written, removed ones included.
    uint32_t capacity;  // Half the size of the index.
    uint32_t first;     // The entries before this one have all been removed.

    MapEntry* entries() { return reinterpret_cast<MapEntry*>(this + 1); }
    uint32_t* index() { return reinterpret_cast<uint32_t*>(entries() + capacity); }
    static uint64_t bytes(uint32_t capacity) {
        return sizeof(Table) + uint64_t{capacity} * (sizeof(MapEntry) + 2 * sizeof(uint32_t));
    }
};

// A record, whose keys are those of its Shape and whose values lie in a row, or else a hash table.
struct alignas(8) Map : Cell {
    static constexpr Tag tag = Tag::map;
    static constexpr Kind cell_kind = Kind::map;

    uint8_t capacity;  // Of a record's row.
    uint16_t shape;    // Below 2 for a table. Odd when frozen, so a cached write never matches a constant.
    uint16_t fields;   // Of a record.
    union {
        Value* values;
        Table* table;
    };

    bool is_record() const { return shape > 1; }
    uint32_t size() const { return is_record() ? fields : table->count; }
};

// It never changes. With two parts the third is zero, so that most work need not ask for the size.
struct alignas(8) Vec : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::vec;
    using Parts = std::array<double, 3>;

    uint8_t size;
    uint32_t hash;  // Set once it is interned.
    Parts parts;

    std::span<const double> span() const { return {parts.data(), size}; }
};

struct Message;

// A Text. It never changes, and is always interned. Its values follow the header, one for each of the message's names.
// Each is nil, a Bool, a Number, an interned String or a Text.
struct alignas(8) TextValue : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::text;
    // It bounds the use of the C++ stack in showing and saving one.
    static constexpr uint8_t deepest = 100;

    uint8_t depth;  // Of Texts, itself included.
    uint32_t hash;
    uint32_t count;
    const Message* message;

    std::span<const Value> values() const { return {reinterpret_cast<const Value*>(this + 1), count}; }
};

// A captured variable.
struct alignas(8) Box : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::box;

    Value value;
};

struct Store;

// What a frame runs in: a Closure, or a Store alone.
struct alignas(8) Environment : Cell {
    uint32_t count;  // Of captures, or of slots.
    Store* store;
};

// The top-level variables of one start of a script, and its function values and constants once they are made.
struct Store : Environment {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::store;

    Value* slots;
    Value arguments;
    Script* script;
    uint64_t run;  // The number by which the runtime knows it, or zero.
};

// With no store, it stands for a top-level function inside a constant, until `instantiate` replaces it.
struct Closure : Environment {
    static constexpr Tag tag = Tag::closure;
    static constexpr Kind cell_kind = Kind::closure;

    Function* function;

    Box** captures() { return reinterpret_cast<Box**>(reinterpret_cast<char*>(this) + sizeof(Closure)); }
};

struct Class;

// A built-in or a host's function. It is pinned. Callers check the number of arguments.
struct alignas(8) Native : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::native;
    static constexpr uint16_t any_number = UINT16_MAX;

    // Gives a result or one of Value's signals, or throws. It may overwrite its arguments.
    using EntryPoint = Value (*)(Machine& machine, Native& self, Value* arguments, uint32_t count);

    // `missing` stands in for a native that a save names and the host has not bound.
    enum class Origin : uint8_t { built_in, host, missing };

    Origin origin;
    bool can_lock;
    bool can_retry;      // It has no effect when it runs out of memory, so it can run again after a collection.
    bool is_repeatable;  // A patch may have it called once more or less: it only says a line, or pauses.
    bool only_gives;     // It changes nothing.
    bool gives_object;   // So its result means the same whatever it was asked.
    uint16_t fewest;
    uint16_t most;
    uint32_t gaps;  // Bit n is set if n arguments are between those two, and yet no overload takes that many.
    EntryPoint entry;
    String* name;  // Interned and pinned.
    Class* owner;  // Of a method or a property, whose first argument is the Object.
    void* data;

    bool is_assert() const { return origin == Origin::built_in && name->view() == "assert"; }
    bool has_gap_at(uint32_t count) const { return count < 32 && (gaps >> count & 1) != 0; }
};

struct Member {
    Native* method = nullptr;
    Native* getter = nullptr;
    Native* setter = nullptr;
};

struct Class {
    explicit Class(Memory& memory) : members{&memory} {}

    String* name = nullptr;  // Interned and pinned.
    Class* base = nullptr;
    HashMap<String*, Member> members;
    size_t extent = 0;  // The bytes that one covers. Zero unless its pointers are addresses and that is known.
    void* data = nullptr;

    const Class* root() const { return base != nullptr ? base->root() : this; }
    const Member* find(String* key) const {
        auto& [name, member] = recent_[(reinterpret_cast<uintptr_t>(key) >> 3) % recent_.size()];
        if (name == key) return member;
        for (const Class* level = this; level != nullptr; level = level->base) {
            if (auto found = level->members.find(key); found != level->members.end()) {
                name = key;
                return member = &found->second;
            }
        }
        return nullptr;
    }
    void forget_recent() { recent_ = {}; }

private:
    // Members are never removed and their names are pinned, so an entry stays true until a new one hides it.
    mutable std::array<std::pair<const String*, const Member*>, 32> recent_{};
};

// Something of the host's. It is pinned, unless it is gone or stowed.
struct alignas(8) Object : Cell {
    static constexpr Tag tag = Tag::object;
    static constexpr Kind cell_kind = Kind::object;

    Class* type;  // Null once gone.
    uint64_t pointer;
    uint64_t serial;

    bool is_gone() const { return type == nullptr; }
    // It lives, but has no pointer.
    bool is_stowed() const { return has(stowed); }
    // Neither gone nor stowed.
    bool has_pointer() const { return has(pinned); }
};

// The value of `object.name` where that is a method.
struct alignas(8) Method : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::method;

    Object* object;
    Native* native;
};

// The name of a set of processes. There is one for each name: see Machine::group_named.
struct alignas(8) Group : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::group;

    String* name;  // Interned.
};

// A value of a struct. Its header is one word, as it names its Structure and its Store by their numbers in Structs.
// The fields follow the header. If a patch has added more than fit, it is `external`, and the first points to a row.
struct alignas(8) Instance : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::instance;

    uint8_t store_high;
    uint16_t structure;
    uint16_t store_low;

    uint32_t store() const { return uint32_t{store_high} << 16 | store_low; }
    Value* own_room() { return reinterpret_cast<Value*>(this + 1); }
    // It begins with its length, since an instance may be swept after its Structure is gone.
    std::span<Value> row() {
        auto* first = own_room()->as<Value>();
        return {first, static_cast<size_t>(first->bits())};
    }
    Value* fields() { return has(external) ? own_room()->as<Value>() + 1 : own_room(); }
};

// The value of `instance.name` where that is a method.
struct alignas(8) BoundMethod : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::bound_method;

    Instance* instance;
    Function* function;
};

// An error in flight, with the places that it has passed.
struct alignas(8) Fault : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::fault;
    static constexpr uint32_t kept_frames = 24;

    bool rethrown;   // Its present frame is in the trace already.
    uint32_t depth;  // Frames passed, which may be more than are kept.
    Value value;
    String* detail;  // Or null. See ScriptError.
    const Word* trace[kept_frames];

    void pass(const Word* place) {
        if (depth < kept_frames) trace[depth] = place;
        ++depth;
    }
};

// A strand is one stack of frames, which runs or waits by itself. Each process has one, and so has each branch of a
// `together` or `race`. This is the part that the interpreter knows.
struct alignas(8) Strand : Cell {
    static constexpr Tag tag = Tag::other;
    static constexpr Kind cell_kind = Kind::process;

    uint8_t scanned;  // Equals the heap's colour once this cycle has seen the stack.
    uint32_t depth;   // Frames on the stack.
    union {
        Word* pc;        // The instruction under way; a call, while the strand is stopped in one.
        uint64_t spare;  // For the runtime to use, in one that never has frames.
    };
    Value* base;
    Value* stack;
    Value* limit;
    Object* owner;
    uint64_t number;
    uint32_t no_lock;  // Above zero inside a defer block, a sort callback or a module's top level.
};

}  // namespace bide::vm
