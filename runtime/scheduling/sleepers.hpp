#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

// A process in `wait`.
struct Sleeper {
    double deadline;
    uint64_t rank;
    ScriptProcess* process;

    bool is_before(const Sleeper& other) const {
        return deadline < other.deadline || (deadline == other.deadline && rank < other.rank);
    }
};

// What is left of a sleep that will end.
struct Sleep {
    ScriptProcess* strand;
    bool is_in_ticks;
    double left;
    uint64_t rank;
};

// The strands that wait for a time in seconds, as a binary heap. Those that wait for a tick are in its channel.
class Sleepers {
public:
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
    while (position > 0 && sleeper.is_before(heap_[(position - 1) / 2])) fill_from((position - 1) / 2);
    for (size_t child = 2 * position + 1; child < heap_.size(); child = 2 * position + 1) {
        if (child + 1 < heap_.size() && heap_[child + 1].is_before(heap_[child])) ++child;
        if (!heap_[child].is_before(sleeper)) break;
        fill_from(child);
    }
    heap_[position] = sleeper;
    sleeper.process->sleeper_position = position;
}

}  // namespace bide::runtime
