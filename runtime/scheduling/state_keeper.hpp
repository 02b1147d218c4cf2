#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

struct Run;

// A save that is under way, as the scheduler sees it. It hears of each change to what is too large to copy as it
// begins. Processes are cells, so for those Heap::change and Heap::scan do.
class StateKeeper : public vm::Heap::Keeper {
public:
    // Null unless a save is under way.
    static StateKeeper* of(const vm::Heap& heap) { return static_cast<StateKeeper*>(heap.keeper()); }

    virtual void keep_run(const Run& run) noexcept = 0;
    // Its variations, and which Map is its `data`. Null stands for the variations that have no `self`.
    virtual void keep_belongings(const ObjectSlot* owner) noexcept = 0;

protected:
    ~StateKeeper() = default;
};

inline void change_belongings(const vm::Heap& heap, const ObjectSlot* owner) noexcept {
    if (StateKeeper* keeper = StateKeeper::of(heap)) keeper->keep_belongings(owner);
}

}  // namespace bide::runtime
