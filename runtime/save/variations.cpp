#include <algorithm>
#include <tuple>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// What variations and `once` options remember, written and read.
namespace bide::runtime {

using vm::Value;

void Writer::variations_of(const ObjectSlot* owner) {
    using Entry = Variations::Entry;
    std::vector<const Entry*> entries = scheduler_.variations.of(owner);
    std::ranges::sort(entries, {}, [](const Entry* entry) {
        const Variations::Place& place = entry->first.place;
        return std::tuple{place.id != nullptr ? place.id->view() : place.script->name(),
                          place.id != nullptr ? 0 : place.script->fingerprint, place.offset};
    });
    for (const Entry* entry : entries) {
        const auto& [key, memory] = *entry;
        value(key.owner != nullptr ? Value::of(key.owner) : Value::nil());
        if (key.place.id != nullptr) {
            output_.text(key.place.id->view());
        } else {
            output_.nil();
            script_number(*key.place.script);
            output_.count(key.place.offset);
        }
        output_.count(memory.position);
        output_.count(memory.used.size());
        for (const uint32_t position : memory.used) output_.count(position);
        value(memory.items != nullptr ? Value::of(memory.items) : Value::nil());
    }
}

void Reader::variations() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        Variations::Key key{input_.skip_nil() ? nullptr : &cell<ObjectSlot>(Marker::earlier), {}};
        if (input_.skip_nil()) {
            key.place.script = script_numbered(input_.count()).script;
            key.place.offset = input_.below(key.place.script->source.size());
        } else {
            key.place.id = runtime_.strings.pin(input_.text());
        }
        const auto [entry, is_new] = scheduler_->variations.all.try_emplace(key, runtime_.memory);
        require(is_new && (key.owner == nullptr || !key.owner->is_gone() || parcel_ != nullptr),
                "a variation is there twice, or its Object is gone");
        Variations::Memory& memory = entry->second;
        memory.position = input_.below(UINT32_MAX);
        for (uint32_t used = input_.length(); used > 0; --used) {
            const uint32_t position = input_.below(UINT32_MAX);
            require(memory.used.empty() || memory.used.back() < position, "a shuffle's statements are out of order");
            memory.used.push_back(position);
        }
        const Value items = value();
        require(items.is_nil() || (items.is<vm::List>() && !items.as_cell()->has(vm::Cell::frozen)),
                "an option's items are not a writable List");
        if (!items.is_nil()) memory.items = items.as<vm::List>();
    }
    flush();
}

}  // namespace bide::runtime
