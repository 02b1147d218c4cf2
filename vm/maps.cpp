#include "vm/maps.hpp"

#include <algorithm>
#include <cmath>

#include "vm/lists.hpp"

namespace bide::vm {

namespace {

// A shape's number, with its bit for frozen, must fit a Map's header and stay below FieldCache::no_shape.
constexpr size_t most_shapes = 32'000;

void append_entry(Table& table, Value key, Value value) {
    BIDE_ASSERT(Maps::is_canonical(key), "a key is canonical, so its bits stand for its value");
    BIDE_ASSERT(table.used < table.capacity, "a hash table has room before an entry is added");
    const uint32_t mask = table.capacity * 2 - 1;
    uint32_t probe = place_among(mask + 1, key.bits());
    // It takes the place of a removed entry, or a key that comes and goes would make its own search ever longer.
    const bool has_removed = table.count < table.used;
    for (; table.index()[probe] != 0; probe = (probe + 1) & mask) {
        if (has_removed && table.entries()[table.index()[probe] - 1].key.is_absent()) break;
    }
    table.entries()[table.used] = {key, value};
    table.index()[probe] = ++table.used;
    ++table.count;
}

}  // namespace

void release_storage(Heap& heap, Map& map) {
    if (!map.has(Cell::external)) return;
    if (map.is_record()) {
        heap.release_values(map.values, map.capacity);
    } else {
        heap.release_block(map.table, static_cast<size_t>(Table::bytes(map.table->capacity)));
    }
}

Maps::Maps(Heap& heap, Memory& memory, Strings& strings)
    : vec_keys{heap, memory},
      heap_{heap},
      strings_{strings},
      key_memory_{&memory},
      shapes_{&memory},
      numbered_{&memory},
      transitions_{&memory} {
    numbered_.push_back(nullptr);
    add_shape({}, nullptr);
}

Shape& Maps::add_shape(std::span<String* const> keys, String* last) {
    auto* all = static_cast<String**>(key_memory_.allocate((keys.size() + 1) * sizeof(String*), alignof(String*)));
    *std::ranges::copy(keys, all).out = last;
    reserve_one_more(numbered_);
    const auto fields = static_cast<uint16_t>(keys.size() + (last != nullptr ? 1 : 0));
    Shape& shape = shapes_.emplace_back(Shape{static_cast<uint16_t>(numbered_.size() * 2), fields, all});
    numbered_.push_back(&shape);
    return shape;
}

Shape* Maps::extend(Shape& shape, String* key) {
    BIDE_ASSERT(key->has(Cell::interned) && shape.find(key) == shape.fields, "a shape's keys are interned, and differ");
    if (shape.last_child != nullptr && shape.last_child->keys[shape.fields] == key) return shape.last_child;
    auto found = transitions_.find({&shape, key});
    if (found == transitions_.end()) {
        if (shape.fields == Shape::most_fields || numbered_.size() == most_shapes) return nullptr;
        key->flags |= Cell::pinned;
        found = transitions_.emplace(Transition{&shape, key}, &add_shape({shape.keys, shape.fields}, key)).first;
    }
    return shape.last_child = found->second;
}

Map* Maps::make_table(uint32_t room) {
    Map* map = make_record(empty_shape(), 0);
    replace_storage(*map, rehash(*map, room));
    return map;
}

Map* Maps::copy(const Map& original) {
    if (original.is_record()) {
        Map* map = make_record(shape_of(original), original.fields);
        std::copy_n(original.values, original.fields, map->values);
        return map;
    }
    Map* map = make_record(empty_shape(), 0);
    Table& from = *original.table;
    auto* table = new (heap_.allocate_block(Table::bytes(from.capacity))) Table{from};
    std::copy_n(from.entries(), from.used, table->entries());
    std::copy_n(from.index(), size_t{from.capacity} * 2, table->index());
    replace_storage(*map, table);
    return map;
}

void Maps::freeze(Map& map) {
    map.flags |= Cell::frozen;
    map.shape |= 1;
}

// A table hashes and compares a key's bits, so a kind that is a key by its parts must be interned, as Strings are.
// A Text always is.
static_assert(std::ranges::count(kind_table, Sameness::parts, &KindInfo::as_key) == 3,
              "is_canonical and make_canonical must handle each kind that is a key by its parts");

bool Maps::make_canonical(Value& key, bool add) {
    if (key.is<Vec>()) {
        const Vec& vec = *key.as<Vec>();
        if (add && std::ranges::any_of(vec.parts, [](double part) { return std::isnan(part); }))
            fail(ErrorKind::index, "a Vec that holds nan cannot be a key of a Map");
        const Vec* found = add ? vec_keys.intern(vec) : vec_keys.find(vec);
        key = Value::of(found);
        return found != nullptr;
    }
    if (!key.is<String>()) {
        BIDE_ASSERT(key == Value::number(-0.0), "only Strings, Vecs and minus zero are not canonical");
        key = Value::number(0);
        return true;
    }
    const String* interned = add ? strings_.intern(key.as<String>()) : strings_.find_interned(key.as<String>());
    key = Value::of(interned);
    return interned != nullptr;
}

void Maps::set(Map& map, Value key, Value value) {
    if (!is_canonical(key)) make_canonical(key, true);
    if (Value* slot = find(map, key)) {
        heap_.write(map, *slot, value);
        return;
    }
    if (key.is_nil() || (key.is_number() && std::isnan(key.as_number()))) {
        fail(ErrorKind::index, "{} cannot be a key of a Map", key.is_nil() ? "nil" : "nan");
    }
    add_entry(map, key, value);
}

void Maps::set_field(Map& map, String* key, Value value) {
    if (Value* slot = find(map, Value::of(key))) {
        heap_.write(map, *slot, value);
    } else if (const Shape* shape = map.is_record() ? extend(shape_of(map), key) : nullptr) {
        add_field(map, *shape, value);
    } else {
        add_entry(map, Value::of(key), value);
    }
}

void Maps::add_field(Map& map, const Shape& shape, Value value) {
    BIDE_ASSERT(shape.fields == map.fields + 1, "a record gains one field at a time");
    heap_.change(map);
    if (map.fields == map.capacity) {
        const uint32_t capacity = std::clamp<uint32_t>(map.capacity * 2U, 4, Shape::most_fields);
        Value* values = heap_.allocate_values(capacity);
        std::copy_n(map.values, map.fields, values);
        release_storage(heap_, map);
        map.flags |= Cell::external;
        map.values = values;
        map.capacity = static_cast<uint8_t>(capacity);
    }
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a record always has its row.
    map.values[map.fields++] = value;
    map.shape = shape.number;
}

void Maps::add_entry(Map& map, Value key, Value value) {
    if (map.is_record() || map.table->used == map.table->capacity) {
        const uint64_t size = map.size();
        if (size == max_items) fail(ErrorKind::memory, "a Map cannot hold more than {} keys", max_items);
        replace_storage(map, rehash(map, size + size / 2 + 1));
    }
    heap_.extend(map);
    append_entry(*map.table, key, value);
}

// Entries only ever move to lower positions, which a scan in slices has yet to reach.
Table* Maps::rehash(const Map& from, uint64_t room) {
    BIDE_ASSERT(room >= from.size(), "a new hash table has room for all the keys");
    const auto capacity = static_cast<uint32_t>(std::bit_ceil(std::clamp<uint64_t>(room, 4, max_items)));
    auto* table = new (heap_.allocate_block(Table::bytes(capacity))) Table{0, 0, capacity, 0};
    std::fill_n(table->index(), size_t{capacity} * 2, 0);
    for_each(from, [table](Value key, Value value) { append_entry(*table, key, value); });
    return table;
}

void Maps::replace_storage(Map& map, Table* table) {
    heap_.change(map);
    release_storage(heap_, map);
    map.flags |= Cell::external;
    map.shape = 0;
    map.table = table;
}

Value Maps::remove(Map& map, Value key) {
    if (map.is_record()) {
        if (find(map, key) == nullptr) return Value::absent();
        replace_storage(map, rehash(map, map.size()));
    } else if (map.table->capacity > 16 && map.table->count < map.table->capacity / 4) {
        // Otherwise going through a Map that was once large would cost more than its size.
        replace_storage(map, rehash(map, map.size() + map.size() / 2));
    }
    Value* slot = find(map, key);
    if (slot == nullptr) return Value::absent();
    const Value value = *slot;
    MapEntry& entry = *reinterpret_cast<MapEntry*>(slot - 1);
    heap_.write(map, entry.key, Value::absent());
    heap_.write(map, entry.value, Value::nil());
    --map.table->count;
    map.table->first = next_present(map, 0);
    return value;
}

List* Maps::column(const Map& map, Value MapEntry::* part) {
    List* list = make_list(heap_, map.size());
    list->size = map.size();
    Value* item = list->items;
    if (map.is_record()) {
        for (uint32_t position = 0; position < map.fields; ++position) item[position] = entry_at(map, position).*part;
        return list;
    }
    // With no branch on whether an entry is present, which may be as good as random.
    const Value* end = item + list->size;
    for (const MapEntry* entry = map.table->entries() + map.table->first; item != end; ++entry) {
        *item = entry->*part;
        item += entry->key.is_absent() ? 0 : 1;
    }
    return list;
}

}  // namespace bide::vm
