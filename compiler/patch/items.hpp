#pragma once

#include <map>

#include "vm/machine.hpp"

// Which item of an old list is which item of a new one.
namespace bide::compiler {

struct Item {
    uint64_t hash;           // Equal for equal items.
    std::string_view label;  // Its text, or the text that names it. It may be empty.

    // The rest is known only of a List or a Map.
    uint64_t kind = 0;                          // Labels are compared only between items of one kind.
    uint64_t rest = 0;                          // The hash of all that it holds but its label.
    uint64_t id = 0;                            // The hash of its `id` or `key`, if it has one.
    bool is_named = false;                      // Whether its label is in a field such as `name`.
    std::span<const std::string_view> marks{};  // The texts in it that set it apart from its neighbours.
};

// For each old item, the position of the new one that it is, or vm::no_index where that is in doubt. An item goes by
// all that it holds, then by its label, then by a label that reads much the same. One with no label also goes by its
// position, if nothing else has moved.
vm::Vector<uint32_t> match_items(vm::Memory& memory, std::span<const Item> olds, std::span<const Item> news);

// Whether some old item is no longer at its position.
bool is_relaid(std::span<const uint32_t> matches);
// Whether some old item is known to be at another.
bool has_moved_any(std::span<const uint32_t> matches);

// Where as many old items as new ones have no match between two that do, matches in order those that `fits` accepts.
void match_within_gaps(vm::Vector<uint32_t>& matches, size_t new_count,
                       const std::function<bool(uint32_t, uint32_t)>& fits);

inline bool is_table(vm::Value value) { return value.is<vm::List>() || value.is<vm::Map>(); }

// Describes constants, of any version, as items. They may share their parts, so that a small source unfolds into a
// vast tree: each part is looked at once.
class ConstantItems {
public:
    // Whether the old items are a whole list, or only those of it that a save held.
    enum class Extent : uint8_t { whole, some };

    explicit ConstantItems(vm::Machine& machine) : machine_{machine}, hashes_{&machine.memory} {}

    uint64_t hash_of(vm::Value value) { return hash_of(value, 0); }
    vm::Vector<uint32_t> match(const vm::List& olds, const vm::List& news) {
        return match({olds.items, olds.size}, {news.items, news.size});
    }
    vm::Vector<uint32_t> match(std::span<const vm::Value> olds, std::span<const vm::Value> news,
                               Extent extent = Extent::whole);
    // For each old key in order, the new one that it would be, or nil. Those that each version makes anew go as the
    // items of a list do.
    vm::Vector<vm::Value> match_keys(const vm::Map& olds, const vm::Map& news);

private:
    using Texts = vm::Vector<std::string_view>;

    uint64_t hash_of(vm::Value value, uint32_t depth);
    vm::Value field(vm::Value value, std::string_view key);
    vm::Value name_of(vm::Value value);
    std::string_view text_of(vm::Value value);
    Texts texts_of(vm::Value value);
    Item item_of(vm::Value value, Texts& texts, const std::function<bool(std::string_view)>& is_common);

    vm::Machine& machine_;
    vm::HashMap<const vm::Cell*, uint64_t> hashes_;
};

}  // namespace bide::compiler
