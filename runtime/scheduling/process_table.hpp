#pragma once

#include "base/extensions.hpp"
#include "runtime/scheduling/channels.hpp"

namespace bide::runtime {

// Allocates strands, and keeps the living processes and listeners in order of number and in their owners' lists.
class ProcessTable {
public:
    explicit ProcessTable(vm::Heap& heap) : heap_{heap} {}

    ScriptProcess* oldest = nullptr;
    ScriptProcess* newest = nullptr;
    uint64_t last_number = 0;

    // It has no frames, and is in no list.
    inline ScriptProcess& make_blank();
    Fork& make_fork(ScriptProcess& parent, uint32_t count, bool is_race);
    ScriptProcess& make_branch(Fork& fork, uint32_t position);

    // Gives a blank one the next number and its owner, and enlists it.
    void admit(ScriptProcess& process, vm::Object* owner) {
        process.owner = owner != nullptr && !owner->is_gone() ? owner : nullptr;
        process.number = ++last_number;
        enlist(process);
    }
    inline void enlist(ScriptProcess& process);
    void remove(ScriptProcess& process) noexcept {
        process.owner = nullptr;
        process.owned.unlink();
        if (unmarked_ == &process) unmarked_ = process.newer;
        (process.older != nullptr ? process.older->newer : oldest) = process.newer;
        (process.newer != nullptr ? process.newer->older : newest) = process.older;
    }

    // For the collector.
    void begin_marking() { unmarked_ = oldest; }
    inline bool mark_next_root();
    size_t trace(vm::Cell& cell);

private:
    vm::Heap& heap_;
    ScriptProcess* unmarked_ = nullptr;
};

ScriptProcess& ProcessTable::make_blank() {
    auto* process = heap_.make<ScriptProcess>();
    // In two parts, as g++ clears a larger block with an instruction that is slow to start.
    constexpr size_t half = sizeof(ScriptProcess) / 16 * 8;
    std::memset(static_cast<void*>(process), 0, half);
    BIDE_HIDE(process);
    std::memset(reinterpret_cast<char*>(process) + half, 0, sizeof(ScriptProcess) - half);
    process->kind = vm::Kind::process;
    process->mark = heap_.stamp();
    process->scanned = heap_.colour();
    for (Link* link : {&process->queue, &process->owned}) {
        link->next = link->previous = link;
        link->process = process;
    }
    process->value = vm::Value::nil();
    return *process;
}

void ProcessTable::enlist(ScriptProcess& process) {
    process.older = newest;
    (newest != nullptr ? newest->newer : oldest) = &process;
    newest = &process;
    if (process.owner == nullptr || process.owner->is_gone()) return;
    auto& owner = static_cast<ObjectSlot&>(*process.owner);
    owner.owned.push_back(process.owned);
    process.is_paused = owner.pauses > 0;
}

bool ProcessTable::mark_next_root() {
    if (unmarked_ == nullptr) return false;
    heap_.mark(std::exchange(unmarked_, unmarked_->newer));
    // The next comes into the cache while this one is traced.
    if (unmarked_ != nullptr) {
        BIDE_PREFETCH(unmarked_);
        BIDE_PREFETCH(&unmarked_->value);
        BIDE_PREFETCH(&unmarked_->newer);
    }
    return true;
}

}  // namespace bide::runtime
