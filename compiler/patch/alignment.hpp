#pragma once

#include <span>

#include "vm/code.hpp"

namespace bide::compiler {

// What alignment knows of a statement. Two are unchanged if `exact` is equal, and alike if `likeness` is.
struct Fingerprint {
    uint64_t exact;
    uint64_t likeness;
};

// For each old item, the position of its match among the new ones, or vm::no_index. Matches keep their order.
vm::Vector<uint32_t> align(vm::Memory& memory, std::span<const Fingerprint> old_items,
                           std::span<const Fingerprint> new_items);

}  // namespace bide::compiler
