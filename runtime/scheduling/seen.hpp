#pragma once

#include "vm/machine.hpp"

namespace bide::runtime {

// How often each line was said, each option chosen and each block reached. A key is an id, or a message's stand-in for
// one, and is pinned.
class Seen {
public:
    explicit Seen(vm::Memory& memory) : counts_{&memory} {}

    void add(vm::String* key, uint64_t times = 1) {
        counts_[key] += times;
        key->flags |= vm::Cell::pinned;
    }
    uint64_t count_of(vm::String* key) const {
        const auto found = counts_.find(key);
        return found != counts_.end() ? found->second : 0;
    }
    const vm::HashMap<vm::String*, uint64_t>& all() const { return counts_; }

    // A message that a patch has given an id keeps its count.
    void follow_added_ids(const vm::Machine& machine) {
        for (const auto& lineage : machine.lineages()) {
            if (lineage->current == nullptr) continue;
            for (const auto& [wording, message] : lineage->current->messages_by_wording) {
                if (message == nullptr || message->id == nullptr || !counts_.contains(message->stand_in_id)) continue;
                add(message->id, count_of(message->stand_in_id));
                counts_.erase(message->stand_in_id);
            }
        }
    }

private:
    vm::HashMap<vm::String*, uint64_t> counts_;
};

}  // namespace bide::runtime
