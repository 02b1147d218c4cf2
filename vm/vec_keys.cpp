#include "vm/vec_keys.hpp"

#include "vm/vecs.hpp"

namespace bide::vm {

namespace {

// Minus zero is the same key as zero.
Vec key_form_of(Vec vec) {
    for (double& part : vec.parts) part += 0.0;
    vec.hash = static_cast<uint32_t>(hash_of_vec(vec));
    return vec;
}

}  // namespace

Vec* VecKeys::find(const Vec& vec) {
    const Vec key = key_form_of(vec);
    Vec* found = table_.find(key.hash,
                             [&key](const Vec* other) { return other->size == key.size && other->parts == key.parts; });
    if (found != nullptr) heap_.revive(found);
    return found;
}

Vec* VecKeys::intern(const Vec& vec) {
    if (Vec* found = find(vec)) return found;
    const Vec key = key_form_of(vec);
    table_.make_room();
    auto* made = make_vec(heap_, key.size, key.parts[0], key.parts[1], key.parts[2]).as<Vec>();
    made->hash = key.hash;
    made->flags = Cell::interned;
    table_.insert(made);
    return made;
}

}  // namespace bide::vm
