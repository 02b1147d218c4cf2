#pragma once

#include "base/extensions.hpp"
#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

// A process in `wait`.
struct Sleeper {
    double deadline;
    uint64_t rank;
    ScriptProcess* process;

    bool is_before(const Sleeper& other) const {
        // With no branch, as the answer is as good as random.
        return (int{deadline < other.deadline} | (int{deadline == other.deadline} & int{rank < other.rank})) != 0;
    }
};

// What is left of a sleep that will end.
struct Sleep {
    ScriptProcess* strand;
    bool is_in_ticks;
    double left;
    uint64_t rank;
};

// The strands that wait for a time in seconds, as a heap. Those that wait for a tick are in its channel.
class Sleepers {
public:
    // Each level that a sleeper moves through costs a cache miss, so the heap is wide.
    static constexpr size_t children = 4;
    static size_t parent_of(size_t position) { return (position - 1) / children; }

    explicit Sleepers(vm::Memory& memory) : heap_{&memory} {}

    // The earliest is first.
    std::span<const Sleeper> all() const { return heap_; }
    const Sleeper& of(const ScriptProcess& strand) const { return heap_[strand.sleeper_position]; }

    void add(ScriptProcess& strand, double deadline, uint64_t rank) {
        heap_.emplace_back();
        strand.state = ScriptProcess::State::sleeping;
        place(heap_.size() - 1, {deadline, rank, &strand});
    }
    void set_deadline(ScriptProcess& strand, double deadline) noexcept {
        place(strand.sleeper_position, {deadline, of(strand).rank, &strand});
    }
    void remove(const ScriptProcess& strand) noexcept {
        BIDE_ASSERT(strand.sleeper_position < heap_.size() && of(strand).process == &strand,
                    "a sleeping strand is among the sleepers");
        const Sleeper last = heap_.back();
        heap_.pop_back();
        if (strand.sleeper_position < heap_.size()) place(strand.sleeper_position, last);
    }

private:
    inline void place(size_t position, Sleeper sleeper) noexcept;

    vm::Vector<Sleeper> heap_;
};

// Moves the hole at `position` up or down to where the sleeper belongs. Each process knows its position, which the
// standard heap functions cannot keep, so that a cancelled sleep leaves nothing behind.
void Sleepers::place(size_t position, Sleeper sleeper) noexcept {
    const auto fill_from = [&](size_t source) {
        heap_[position] = heap_[source];
        heap_[position].process->sleeper_position = position;
        position = source;
    };
    while (position > 0 && sleeper.is_before(heap_[parent_of(position)])) fill_from(parent_of(position));
    for (size_t first = children * position + 1; first < heap_.size(); first = children * position + 1) {
        // The next level comes into the cache while this one is compared.
        const size_t end = std::min(children * (first + children) + 1, heap_.size());
        for (size_t below = children * first + 1; below < end; below += 2) BIDE_PREFETCH(&heap_[below]);
        size_t earliest = first;
        for (size_t child = first + 1; child < std::min(first + children, heap_.size()); ++child)
            earliest = heap_[child].is_before(heap_[earliest]) ? child : earliest;
        if (!heap_[earliest].is_before(sleeper)) break;
        fill_from(earliest);
    }
    heap_[position] = sleeper;
    sleeper.process->sleeper_position = position;
}

}  // namespace bide::runtime
