#pragma once

#include <algorithm>
#include <deque>

#include "vm/strings.hpp"
#include "vm/vec_keys.hpp"

namespace bide::vm {

// The keys of a record, in order. Shapes and their keys last as long as the VM, so code may cache their numbers.
struct Shape {
    static constexpr uint32_t most_fields = 32;

    uint16_t number;
    uint16_t fields;
    String** keys;
    Shape* last_child = nullptr;

    // The key's position, or `fields`.
    uint32_t find(const String* key) const {
        uint32_t slot = 0;
        while (slot < fields && keys[slot] != key) ++slot;
        return slot;
    }
};

void release_storage(Heap& heap, Map& map);

// Makes, reads and writes Maps. Nothing here looks at `frozen`.
class Maps {
public:
    Maps(Heap& heap, Memory& memory, Strings& strings);

    VecKeys vec_keys;

    Shape& empty_shape() { return shapes_.front(); }
    Shape& shape_of(const Map& map) const {
        BIDE_ASSERT(map.is_record() && map.shape / 2U < numbered_.size(), "only a record has a shape");
        return *numbered_[map.shape >> 1];
    }
    // The shape with one more key, which must be interned and new to it. Null once either limit is reached.
    Shape* extend(Shape& shape, String* key);

    // The caller writes the values.
    Map* make_record(const Shape& shape, uint32_t capacity) {
        BIDE_ASSERT(shape.fields <= capacity && capacity <= Shape::most_fields, "a record has room for its fields");
        auto* map = heap_.make<Map>(sizeof(Map) + capacity * sizeof(Value));
        map->capacity = static_cast<uint8_t>(capacity);
        map->shape = shape.number;
        map->fields = shape.fields;
        map->values = reinterpret_cast<Value*>(map + 1);
        return map;
    }
    Map* make() { return make_record(empty_shape(), 4); }
    // An empty Map that is a hash table from the start.
    Map* make_table(uint32_t room);
    Map* copy(const Map& original);
    static void freeze(Map& map);

    // Where the value is kept, or null. It is valid until the Map next changes.
    Value* find(const Map& map, Value key) {
        if (!is_canonical(key) && !make_canonical(key, false)) return nullptr;
        if (!map.is_record()) return find_in_table(*map.table, key);
        return key.is<String>() ? find_in_record(map, key.as<String>()) : nullptr;
    }
    // For code that meets many shapes, or asks for a field that is not there. `key` is interned.
    Value* find_in_record(const Map& map, const String* key) {
        BIDE_ASSERT(key->has(Cell::interned), "a field's name is interned, so its address stands for its text");
        const uint64_t question = uint64_t{reinterpret_cast<uintptr_t>(key)} << 16 | map.shape;
        Answer& answer = answers_[mix(question) % answers_.size()];
        if (answer.question != question) [[unlikely]] {
            answer = {question, shape_of(map).find(key)};
        }
        return answer.slot < map.fields ? &map.values[answer.slot] : nullptr;
    }
    // For a key that was at that position, and as a rule still is.
    Value* find_again(const Map& map, Value key, uint32_t position) {
        if (position >= end_of(map) || entry_at(map, position).key != key) return find(map, key);
        return map.is_record() ? &map.values[position] : &map.table->entries()[position].value;
    }
    Value get(const Map& map, Value key) {
        const Value* value = find(map, key);
        return value != nullptr ? *value : Value::nil();
    }
    // An `index` error under nil, NaN or a Vec that holds NaN.
    void set(Map& map, Value key, Value value);
    // For a key written in the source: only those make new shapes, so data cannot use them up.
    void set_field(Map& map, String* key, Value value);
    // Gives the value, or absent.
    Value remove(Map& map, Value key);

    // Positions run from zero to `end_of`. The key at one may be absent.
    static uint32_t end_of(const Map& map) { return map.is_record() ? map.fields : map.table->used; }
    // The first position from this one on that has a key, or else the end.
    static uint32_t next_present(const Map& map, uint32_t position) {
        if (map.is_record()) return position;
        position = std::max(position, map.table->first);
        while (position < map.table->used && map.table->entries()[position].key.is_absent()) ++position;
        return position;
    }
    MapEntry entry_at(const Map& map, uint32_t position) const {
        BIDE_ASSERT(position < end_of(map), "a position lies within its Map");
        if (!map.is_record()) return map.table->entries()[position];
        return {Value::of(shape_of(map).keys[position]), map.values[position]};
    }
    template <class Visit>
    void for_each(const Map& map, Visit visit) const {
        for (uint32_t position = 0; position < end_of(map); ++position) {
            const MapEntry entry = entry_at(map, position);
            if (!entry.key.is_absent()) visit(entry.key, entry.value);
        }
    }
    List* keys(const Map& map) { return column(map, &MapEntry::key); }
    List* values(const Map& map) { return column(map, &MapEntry::value); }
    // A new Map of the same kind, with each key and value put through `change`.
    template <class Change>
    Map* transform(const Map& original, Change change) {
        Map* map = original.is_record() ? make() : make_table(original.size());
        for_each(original, [&](Value key, Value value) {
            if (original.is_record()) return set_field(*map, key.as<String>(), change(value));
            const Value new_key = change(key);
            set(*map, new_key, change(value));
        });
        return map;
    }

    // Equal keys that are canonical have equal bits.
    static bool is_canonical(Value key) {
        return key.is<String>() || key.is<Vec>() ? key.as_cell()->has(Cell::interned) : key != Value::number(-0.0);
    }
    static Value* find_in_table(Table& table, Value key) {
        const uint32_t mask = table.capacity * 2 - 1;
        const uint32_t* index = table.index();
        for (uint32_t probe = place_among(mask + 1, key.bits()); index[probe] != 0; probe = (probe + 1) & mask) {
            MapEntry& entry = table.entries()[index[probe] - 1];
            if (entry.key == key) return &entry.value;
        }
        return nullptr;
    }

private:
    friend class HeapVerifier;

    // It stays true if the key is collected, as a later String at that address cannot be in the shape either.
    struct Answer {
        uint64_t question;
        uint32_t slot;
    };
    struct Transition {
        const Shape* from;
        const String* key;

        bool operator==(const Transition&) const = default;
    };
    struct TransitionHash {
        size_t operator()(const Transition& transition) const noexcept {
            return mix(reinterpret_cast<uintptr_t>(transition.key) * 31 + transition.from->number);
        }
    };

    List* column(const Map& map, Value MapEntry::* part);
    bool make_canonical(Value& key, bool add);
    Shape& add_shape(std::span<String* const> keys, String* last);
    void add_field(Map& map, const Shape& shape, Value value);
    void add_entry(Map& map, Value key, Value value);
    Table* rehash(const Map& from, uint64_t room);
    void replace_storage(Map& map, Table* table);

    Heap& heap_;
    Strings& strings_;
    std::pmr::monotonic_buffer_resource key_memory_;
    std::pmr::deque<Shape> shapes_;
    Vector<Shape*> numbered_;
    std::array<Answer, 512> answers_{};
    std::pmr::unordered_map<Transition, Shape*, TransitionHash> transitions_;
};

}  // namespace bide::vm
