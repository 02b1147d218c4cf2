#pragma once

#include "vm/heap.hpp"
#include "vm/pointer_table.hpp"

namespace bide::vm {

// Interns the Vecs that are keys of Maps, so that a hash table can go by their addresses. It keeps none alive.
class VecKeys {
public:
    VecKeys(Heap& heap, Memory& memory) : heap_{heap}, table_{memory} {}

    // The interned Vec that is `==` to it. Null means that no Map has it as a key.
    Vec* find(const Vec& vec);
    // The same, made if need be. No part may be NaN.
    Vec* intern(const Vec& vec);

    // For the collector.
    void forget(Vec* vec) { table_.erase(vec); }

private:
    friend class HeapVerifier;

    struct StoredHash {
        uint32_t operator()(const Vec* vec) const { return vec->hash; }
    };

    Heap& heap_;
    PointerTable<Vec, StoredHash> table_;
};

}  // namespace bide::vm
