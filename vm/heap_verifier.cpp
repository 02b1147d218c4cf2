#include "vm/heap_verifier.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "vm/vecs.hpp"

namespace bide::vm {

void HeapVerifier::run() {
    list_cells();
    reach_roots();
    while (!waiting_.empty()) {
        Cell& cell = *waiting_.back();
        waiting_.pop_back();
        holder_ = &cell;
        look_into(cell);
    }
    check_weak_tables();
    for (Cell* cell : cells_) count_storage(*cell);
    count_buffers();
    count_outer_blocks();
    insist(bytes_ == heap_.used(), "the heap's count of bytes is the sum of its cells and their blocks");
}

void HeapVerifier::list_cells() {
    for (const Heap::CellPages& pages : heap_.cell_pages_) {
        for (Page* page : {pages.swept, pages.unswept}) {
            for (; page != nullptr; page = page->next) {
                const size_t before = cells_.size();
                for (char* slot = page->begin(); slot != page->end(); slot += page->slot_size) {
                    if (auto* cell = reinterpret_cast<Cell*>(slot); cell->kind != Kind::free) cells_.push_back(cell);
                }
                insist(cells_.size() - before <= page->used, "a page counts all its cells");
                bytes_ += size_t{page->slot_size} * page->used;
            }
        }
    }
    for (Heap::LargeCell* large = heap_.large_cells_; large != nullptr; large = large->next) {
        large_.insert(cells_.emplace_back(large->cell()));
        bytes_ += large->size;
    }
    for (const Cell* cell : cells_) allocated_.insert(cell);
}

void HeapVerifier::reach_roots() {
    reach_all(machine_.globals);
    reach(machine_.result);
    reach_if_set(machine_.fault, Kind::fault);
    for (const auto& script : machine_.scripts_in_use()) reach_script(*script);
    for (const auto& lineage : machine_.lineages()) reach_if_set(lineage->module, Kind::store);
    reach_outer_roots();
}

// The collector sees only `roots`, which must cover the rest.
void HeapVerifier::reach_script(const Script& script) {
    reach_if_set(script.roots, Kind::list);
    for (const Function& function : script.functions) {
        reach_if_set(function.name, Kind::string);
        reach_if_set(function.placeholder, Kind::closure);
    }
    for (const MatchTable& table : script.match_tables) reach(table.arms_by_value, Kind::map);
    for (const Live& live : script.lives) reach(live.value);
    for (const Local& local : script.locals) reach(local.name, Kind::string);
    for (const NamedConstant& constant : script.constants) reach(constant.value);
    for (const ConstantPart& part : script.parts) reach(part.value);
}

void HeapVerifier::reach_all(std::span<const Value> values) {
    for (const Value value : values) reach(value);
}

void HeapVerifier::reach(Value value) {
    if (!value.is_cell()) return;
    reach_any(value.as_cell());
    insist(value.tag() == info_of(value.as_cell()->kind).tag, "a value's tag fits its cell", holder_);
}

void HeapVerifier::reach(const Cell* cell, Kind kind) {
    reach_any(cell);
    insist(cell->kind == kind, "a pointer leads to a cell of its type", holder_);
}

void HeapVerifier::reach_any(const Cell* cell) {
    insist(allocated_.contains(cell), "nothing that is reachable refers to a freed cell", holder_);
    if (!reached_.insert(cell)) return;
    insist(heap_.is_marking() || heap_.is_marked(*cell) || cell->has(Cell::pinned),
           "once marking is over, every reachable cell is marked", cell);
    waiting_.push_back(const_cast<Cell*>(cell));
}

void HeapVerifier::look_into(Cell& cell) {
    if (cell.has(Cell::has_origin)) {
        const auto origin = machine_.origins.find(&cell);
        insist(origin != machine_.origins.end(), "a constant that has an origin is listed with it", &cell);
        reach_if_set(origin->second.store, Kind::store);
    }
    switch (cell.kind) {
        case Kind::string: return look_into_string(static_cast<String&>(cell));
        case Kind::list: return look_into_list(static_cast<List&>(cell));
        case Kind::map: {
            auto& map = static_cast<Map&>(cell);
            insist(map.has(Cell::frozen) == (map.shape % 2 == 1), "a Map's shape is odd just if it is frozen", &map);
            return map.is_record() ? look_into_record(map) : look_into_table(map);
        }
        case Kind::closure: return look_into_closure(static_cast<Closure&>(cell));
        case Kind::box: return reach(static_cast<Box&>(cell).value);
        case Kind::store: {
            const auto& store = static_cast<Store&>(cell);
            insist(store.store == &store, "a store is its own store", &store);
            reach(store.arguments);
            return reach_all({store.slots, store.count});
        }
        case Kind::object:
            return insist(cell.has(Cell::pinned) != (static_cast<Object&>(cell).is_gone() || cell.has(Cell::stowed)),
                          "an Object is pinned just until it is gone", &cell);
        case Kind::group: return reach(static_cast<Group&>(cell).name, Kind::string);
        case Kind::native: return reach(static_cast<Native&>(cell).name, Kind::string);
        case Kind::method:
            reach(static_cast<Method&>(cell).object, Kind::object);
            return reach(static_cast<Method&>(cell).native, Kind::native);
        case Kind::instance: return look_into_instance(static_cast<Instance&>(cell));
        case Kind::bound_method: return reach(static_cast<BoundMethod&>(cell).instance, Kind::instance);
        case Kind::fault:
            reach(static_cast<Fault&>(cell).value);
            return reach_if_set(static_cast<Fault&>(cell).detail, Kind::string);
        case Kind::process: look_into_strand(static_cast<Strand&>(cell)); return look_into_outer(cell);
        case Kind::fork: return look_into_outer(cell);
        case Kind::vec: {
            const auto& vec = static_cast<Vec&>(cell);
            return insist(vec.size == 3 || (vec.size == 2 && vec.parts[2] == 0),
                          "a Vec has three parts, or two and a zero", &vec);
        }
        case Kind::text: {
            const auto& text = static_cast<TextValue&>(cell);
            insist(text.count == text.message->names.size() && std::ranges::all_of(text.values(), Messages::is_part),
                   "a Text has a plain value for each of its placeholders", &text);
            return reach_all(text.values());
        }
        case Kind::free: return;
    }
}

// Long Strings may share far more text than there is memory, so theirs is not read.
void HeapVerifier::look_into_string(String& string) {
    if (!string.has(Cell::external)) {
        insist(sizeof(String) + string.size <= room_of(string), "a String's text fits its room", &string);
        insist(base::is_valid_utf8(string.view()) && base::count_code_points(string.view()) == string.length,
               "a String is UTF-8, and its length counts the code points", &string);
        return;
    }
    const auto& share = static_cast<LongString&>(string);
    insist(share.size <= share.buffer->used && share.buffer->used <= share.buffer->capacity,
           "a long String's text lies within its buffer", &string);
    if (share.twin == nullptr) return;
    reach(share.twin, Kind::string);
    insist(share.twin->has(Cell::interned) && share.twin->size == share.size,
           "a String's twin is interned, and of its size", &string);
}

void HeapVerifier::look_into_list(List& list) {
    insist(list.size <= list.capacity, "a List's items fit its capacity", &list);
    insist(list.has(Cell::external) || sizeof(List) + list.capacity * sizeof(Value) <= room_of(list),
           "a List that has no block keeps its items in its cell", &list);
    reach_all(list.span());
}

void HeapVerifier::look_into_record(Map& map) {
    insist(map.shape / 2U < machine_.maps.numbered_.size() && machine_.maps.shape_of(map).fields == map.fields &&
               map.fields <= map.capacity,
           "a record has room for the fields of its shape", &map);
    const Shape& shape = machine_.maps.shape_of(map);
    for (const String* key : std::span{shape.keys, shape.fields}) {
        reach(key, Kind::string);
        insist(key->has(Cell::interned) && key->has(Cell::pinned), "a shape's keys are interned and pinned", &map);
    }
    reach_all({map.values, map.fields});
}

void HeapVerifier::look_into_table(Map& map) {
    Table& table = *map.table;
    insist(std::has_single_bit(table.capacity) && table.first <= table.used && table.used <= table.capacity,
           "a hash table's entries fit its capacity, which is a power of two", &map);
    const std::span index{table.index(), size_t{table.capacity} * 2};
    insist(std::ranges::max(index) <= table.used && std::ranges::min(index) == 0,
           "a hash table's index has a gap, and holds only its entries", &map);
    uint32_t count = 0;
    for (MapEntry& entry : std::span{table.entries() + table.first, table.used - table.first}) {
        if (entry.key.is_absent()) continue;
        ++count;
        reach(entry.key);
        reach(entry.value);
        insist(Maps::is_canonical(entry.key) && Maps::find_in_table(table, entry.key) == &entry.value,
               "each key of a hash table is canonical, and its index finds it", &map);
    }
    insist(count == table.count, "a hash table counts its keys", &map);
}

void HeapVerifier::look_into_closure(Closure& closure) {
    insist(sizeof(Closure) + closure.count * sizeof(Box*) <= room_of(closure), "a closure's captures fit its cell",
           &closure);
    reach_if_set(closure.store, Kind::store);
    for (const Box* box : std::span{closure.captures(), closure.count}) reach(box, Kind::box);
}

void HeapVerifier::look_into_instance(Instance& instance) {
    const Structs& structs = machine_.structs;
    const std::span fields = structs.fields_of(instance);
    insist(instance.has(Cell::external) ? fields.size() < instance.row().size()
                                        : sizeof(Instance) + fields.size_bytes() <= room_of(instance),
           "an instance has room for the fields of its struct", &instance);
    reach(&structs.store_of(instance), Kind::store);
    reach_if_set(structs.kept_fields(instance), Kind::map);
    reach_all(fields);
}

// The registers that are out of use count too, as a frame may come to cover them before it writes them.
void HeapVerifier::look_into_strand(Strand& strand) {
    reach_if_set(strand.owner, Kind::object);
    insist(strand.has(Cell::external) == (strand.stack != nullptr) && strand.stack <= strand.base &&
               strand.base <= strand.limit,
           "a strand owns its stack, and its base lies in it", &strand);
    reach_all({strand.stack, strand.limit});
}

size_t HeapVerifier::room_of(Cell& cell) const {
    if (!large_.contains(&cell)) return Page::of(&cell)->slot_size;
    return (reinterpret_cast<Heap::LargeCell*>(&cell) - 1)->size - sizeof(Heap::LargeCell);
}

void HeapVerifier::count_block(uint64_t size) {
    const bool is_in_page = size <= largest_small_size && !heap_.stress_;
    bytes_ += is_in_page ? slot_size_of(size_class_of(static_cast<size_t>(size))) : size;
}

void HeapVerifier::count_storage(Cell& cell) {
    if (!cell.has(Cell::external)) return;
    switch (cell.kind) {
        case Kind::string: return shares_.push_back(static_cast<LongString&>(cell).buffer);
        case Kind::list: return count_block(uint64_t{static_cast<List&>(cell).capacity} * sizeof(Value));
        case Kind::store: return count_block(uint64_t{static_cast<Store&>(cell).count} * sizeof(Value));
        case Kind::map: {
            const auto& map = static_cast<Map&>(cell);
            return count_block(map.is_record() ? map.capacity * sizeof(Value) : Table::bytes(map.table->capacity));
        }
        case Kind::process:
            return count_block(
                std::span{static_cast<Strand&>(cell).stack, static_cast<Strand&>(cell).limit}.size_bytes());
        case Kind::instance: return count_block(static_cast<Instance&>(cell).row().size_bytes());
        default: throw Damage{"only the kinds of cell that can own a block do", &cell};
    }
}

void HeapVerifier::count_buffers() {
    std::ranges::sort(shares_);
    for (auto first = shares_.begin(); first != shares_.end();) {
        const StringBuffer* buffer = *first;
        const auto last = std::upper_bound(first, shares_.end(), buffer, std::less{});
        insist(buffer->references == static_cast<size_t>(last - first), "a buffer counts the Strings that share it");
        count_block(StringBuffer::bytes(buffer->capacity));
        if (buffer->landmarks != nullptr) count_block(buffer->landmark_bytes());
        first = last;
    }
}

void HeapVerifier::check_weak_tables() {
    const auto& interned = machine_.strings.table_;
    interned.for_each([this](const String* string) {
        insist(allocated_.contains(string) && string->has(Cell::interned),
               "the table of interned Strings holds only those");
    });
    for (const auto& [cell, origin] : machine_.origins)
        insist(allocated_.contains(cell) && cell->has(Cell::has_origin), "only constants are listed with an origin");
    const auto& vec_keys = machine_.maps.vec_keys.table_;
    vec_keys.for_each([this](const Vec* vec) {
        insist(allocated_.contains(vec) && vec->has(Cell::interned), "the table of interned Vecs holds only those");
    });
    for (Cell* cell : cells_) {
        if (!cell->has(Cell::interned)) continue;
        if (cell->kind == Kind::group) {
            const auto found = machine_.groups.find(static_cast<Group*>(cell)->name);
            insist(found != machine_.groups.end() && found->second == cell, "a Group is the one that its name finds",
                   cell);
            continue;
        }
        if (cell->kind == Kind::text) {
            const auto* text = static_cast<TextValue*>(cell);
            const auto is_itself = [text](const TextValue* other) { return other == text; };
            insist(machine_.messages.texts_.find(text->hash, is_itself) == text, "a Text is in the table of Texts",
                   text);
            continue;
        }
        if (cell->kind == Kind::vec) {
            const auto* vec = static_cast<Vec*>(cell);
            const auto is_equal = [vec](const Vec* other) {
                return other->size == vec->size && other->parts == vec->parts;
            };
            insist(vec_keys.find(static_cast<uint32_t>(hash_of_vec(*vec)), is_equal) == vec,
                   "an interned Vec is the one that its parts find", vec);
            continue;
        }
        auto* string = static_cast<String*>(cell);
        const auto is_alike = [string](String* other) {
            return other == string || (other->hash == string->hash && other->view() == string->view());
        };
        insist(interned.find(string->hash, is_alike) == string, "an interned String is the one that its text finds",
               string);
    }
}

}  // namespace bide::vm
