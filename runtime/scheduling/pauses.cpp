#include "runtime/scheduling/pauses.hpp"

#include <algorithm>

#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

using State = ScriptProcess::State;

uint64_t Pauses::count_of(const ScriptProcess& process) const {
    const auto found = process.is_paused ? counts_.find(&process) : counts_.end();
    return found != counts_.end() ? found->second : 0;
}

void Pauses::pause(ScriptProcess& process) {
    if (process.has_ended()) return;
    scheduler_.services.machine.heap.change(process);
    ++counts_[&process];
    if (process.is_paused) return;
    process.is_paused = true;
    stop_sleeps(process);
}

void Pauses::pause_owned(ObjectSlot& owner) noexcept {
    if (owner.pauses++ > 0) return;
    owner.owned.for_each([this](const Link& link) {
        link.process->is_paused = true;
        stop_sleeps(*link.process);
    });
}

void Pauses::resume(ScriptProcess& process) {
    if (process.has_ended()) return;
    const uint64_t count = count_of(process);
    if (count == 0) {
        fail(vm::ErrorKind::argument, "cannot resume <Process {}>: {}", process.number,
             process.is_paused                      ? "it is paused only through its owner, which the game must resume"
             : scheduler_.groups.is_paused(process) ? "it is paused only through its group; resume that"
                                                    : "it is not paused");
    }
    scheduler_.services.machine.heap.change(process);
    const bool stays_paused =
        count > 1 || (process.owner != nullptr && static_cast<ObjectSlot*>(process.owner)->pauses > 0);
    if (!stays_paused) release(std::array{&process});
    if (--counts_.at(&process) == 0) forget(process);
}

void Pauses::resume_owned(ObjectSlot& owner) {
    if (owner.pauses == 0) fail(vm::ErrorKind::argument, "cannot resume what this Object owns: it is not paused");
    if (owner.pauses == 1) {
        vm::Vector<ScriptProcess*> processes{counts_.get_allocator()};
        owner.owned.for_each([&](const Link& link) {
            if (count_of(*link.process) == 0) processes.push_back(link.process);
        });
        release(processes);
    }
    --owner.pauses;
}

void Pauses::resume_all_owned(std::span<ObjectSlot* const> owners) {
    struct Held {
        ScriptProcess* strand;
        vm::Value rank;  // Nil if it has a wake-up, and no sleep.
        double left;
    };
    vm::Vector<Held> held{counts_.get_allocator()};
    for (ObjectSlot* owner : owners) {
        owner->owned.for_each([&](const Link& link) {
            for_each_strand(*link.process, [&](ScriptProcess& strand) {
                if (strand.is_paused_in_sleep()) held.push_back({&strand, strand.value, strand.sleep_left});
                if (strand.has_kept_wake()) held.push_back({&strand, vm::Value::nil(), 0});
            });
        });
    }
    const uint64_t last_rank = scheduler_.locks.last_rank;
    size_t done = 0;
    try {
        for (; done < owners.size(); ++done) resume_owned(*owners[done]);
    } catch (const std::bad_alloc&) {
        for (ObjectSlot* owner : owners.first(done)) pause_owned(*owner);
        owners[done]->owned.for_each([this](const Link& link) { stop_sleeps(*link.process); });
        for (const auto& [strand, rank, left] : held) {
            strand->queue.unlink();
            if (rank.is_nil()) continue;
            strand->value = rank;
            strand->sleep_left = left;
        }
        scheduler_.locks.last_rank = last_rank;
        throw;
    }
}

void Pauses::stop_sleeps(ScriptProcess& process) noexcept {
    scheduler_.skips.disturb(process);
    for_each_strand(process, [this](ScriptProcess& strand) {
        scheduler_.count_visit();
        const std::optional<Sleep> sleep = scheduler_.locks.sleep_of(strand);
        if (!sleep) return;
        scheduler_.locks.unlock(strand);
        strand.state = sleep->is_in_ticks ? State::paused_in_ticks : State::paused_in_seconds;
        strand.value = vm::Value::number(static_cast<double>(sleep->rank));
        strand.sleep_left = sleep->left;
    });
}

void Pauses::restart_sleeps(ScriptProcess& process) {
    vm::Vector<ScriptProcess*> sleepers{counts_.get_allocator()};
    for_each_strand(process, [&](ScriptProcess& strand) {
        if (strand.is_paused_in_sleep() && (!process.is_paused || std::isinf(strand.sleep_left)))
            sleepers.push_back(&strand);
    });
    restart(sleepers);
}

void Pauses::restart(vm::Vector<ScriptProcess*>& sleepers) {
    std::ranges::sort(sleepers, {}, [](const ScriptProcess* strand) { return strand->value.as_number(); });
    for (ScriptProcess* strand : sleepers)
        scheduler_.locks.put_to_sleep(*strand, strand->state == State::paused_in_ticks, strand->sleep_left);
}

// If memory runs out part of the way, they are all still paused, though some of their sleeps count.
void Pauses::release(std::span<ScriptProcess* const> processes) {
    vm::Vector<ScriptProcess*> sleepers{counts_.get_allocator()};
    vm::Vector<ScriptProcess*> woken{counts_.get_allocator()};
    for (ScriptProcess* process : processes) {
        scheduler_.services.machine.heap.change(*process);
        scheduler_.skips.disturb(*process);
        for_each_strand(*process, [&](ScriptProcess& strand) {
            scheduler_.count_visit();
            if (strand.is_paused_in_sleep()) sleepers.push_back(&strand);
            // A branch that has yet to start is in no queue either, but its block starts it.
            if (strand.has_kept_wake() && strand.kept_rank != 0) woken.push_back(&strand);
        });
    }
    std::ranges::sort(woken, {}, [](const ScriptProcess* strand) { return strand->kept_rank; });
    restart(sleepers);
    for (ScriptProcess* strand : woken) scheduler_.locks.ready.push_back(strand->queue);
    for (ScriptProcess* process : processes) process->is_paused = false;
}

}  // namespace bide::runtime
