#pragma once

#include <map>

#include "vm/machine.hpp"

// Which item of an old list is which item of a new one.
namespace bide::compiler {

struct Item {
    uint64_t hash;           // Equal for equal items.
    std::string_view label;  // Its text, or the text that names it. It may be empty.
};

// For each old item, the position of the new one that it is, or vm::no_index where that is in doubt. An item goes by
// all that it holds, then by its label, then by a label that reads much the same. One with no label also goes by its
// position, if nothing else has moved.
vm::Vector<uint32_t> match_items(vm::Memory& memory, std::span<const Item> olds, std::span<const Item> news);

// Whether some old item is no longer at its position.
bool is_relaid(std::span<const uint32_t> matches);

// Describes constants, of any version, as items. They may share their parts, so that a small source unfolds into a
// vast tree: each part is looked at once.
class ConstantItems {
public:
    explicit ConstantItems(vm::Machine& machine) : machine_{machine}, hashes_{&machine.memory} {}

    uint64_t hash_of(vm::Value value);
    Item item_of(vm::Value value);
    vm::Vector<uint32_t> match(const vm::List& olds, const vm::List& news);

private:
    std::string_view label_of(vm::Value value);

    vm::Machine& machine_;
    vm::HashMap<const vm::Cell*, uint64_t> hashes_;
};

}  // namespace bide::compiler
