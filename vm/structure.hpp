#pragma once

#include "vm/cells.hpp"
#include "vm/pointer_table.hpp"

namespace bide::vm {

// One version of a `struct` declaration. Its script owns it.
class Structure {
public:
    static constexpr uint32_t most_fields = 1000;
    // In the Lists and Maps of all its defaults, each of which every instance copies.
    static constexpr uint32_t most_default_items = 100'000;

    struct Member {
        String* name;
        Function* method;  // Null for a field.
        uint32_t slot;
        Value fallback;  // A field's default, as a constant.
    };

    explicit Structure(Memory& memory) : fields{&memory}, methods{&memory}, index_{memory} {}

    String* name = nullptr;
    Script* script = nullptr;
    Function* constructor = nullptr;
    Vector<Member> fields;
    Vector<Member> methods;

    // For Structs: its own number, or zero until it has an instance, and that of the store which made the last one.
    uint16_t number = 0;
    uint32_t last_store = 0;

    // Once all the members are there.
    void make_index() {
        for (const Vector<Member>* members : {&fields, &methods}) {
            for (const Member& member : *members) index_.insert(&member);
        }
    }
    // `key` is interned. Null if it has no such member.
    const Member* find(const String* key) const {
        return index_.find(key->hash, [key](const Member* member) { return member->name == key; });
    }

private:
    struct Hash {
        uint32_t operator()(const Member* member) const { return member->name->hash; }
    };

    PointerTable<const Member, Hash> index_;
};

}  // namespace bide::vm
