#pragma once

#include <array>
#include <map>

#include "runtime/scheduling/group_clock.hpp"
#include "runtime/scheduling/locks.hpp"

namespace bide::runtime {

// What the scheduler keeps for a group. A script's value, vm::Group, is only the name.
struct GroupState {
    // Which of the lists of Groups it is in.
    enum class Shelf : uint8_t { idle, idle_and_scaled, sleeping, none };
    struct Place : Link {
        GroupState* group = nullptr;
    };

    explicit GroupState(vm::Memory& memory) : members{&memory}, sleepers{memory}, due_ticks{&memory} {
        place.group = this;
    }

    vm::String* name = nullptr;  // Interned.
    uint16_t index = 0;          // Its strands hold this. No script or save can see it.
    Shelf shelf = Shelf::none;
    bool lists_members = true;  // The main group begins to only once it is skipped or cancelled.
    GroupClock clock;
    // By number, with whether each is a process and no listener.
    std::pmr::map<std::pair<uint64_t, ScriptProcess*>, bool> members;
    size_t processes = 0;
    uint64_t skip = 0;  // Its number in Skips, while it is skipped.
    Link held;          // The strands whose turn came while it was paused, in that order.
    Place place;
    // The main group's sleeps are in Locks instead.
    Sleepers sleepers;
    std::pmr::map<uint64_t, Channel> due_ticks;

    bool is_main() const { return index == 0; }
    bool is_paused() const { return clock.pauses > 0; }
};

// Sets of processes, each with a clock. A pause visits no member: the group's sleeps are on its own clock, which stops,
// and a strand that is woken moves to `held` when its turn comes. Until a game first uses a group there is none, not
// even the main one, and `Locks::has_groups` keeps all of this out of its way.
class Groups {
public:
    static constexpr std::string_view main_name = "main";
    static constexpr size_t most = size_t{UINT16_MAX} + 1;
    // A group is idle while it is empty and not paused. Only so many are kept, by Shelf, so that a game may make one
    // for each cutscene. The oldest go first.
    static constexpr std::array<size_t, 2> most_idle{1000, 10'000};

    // While it lives, the next process or listener to be made goes into this group, and not into its maker's.
    class Choice {
    public:
        Choice(Groups& groups, GroupState* group) : groups_{groups}, outer_{std::exchange(groups.chosen_, group)} {}
        Choice(const Choice&) = delete;
        Choice& operator=(const Choice&) = delete;
        ~Choice() { groups_.chosen_ = outer_; }

    private:
        Groups& groups_;
        GroupState* outer_;
    };

    Groups(Scheduler& scheduler, Locks& locks, vm::Machine& machine)
        : scheduler_{scheduler},
          locks_{locks},
          machine_{machine},
          all_{&machine.memory},
          free_indexes_{&machine.memory},
          by_name_{&machine.memory} {}

    // Makes it if need be, at the reading of the running process's clock. That may forget an idle one.
    GroupState& named(vm::String* name);
    GroupState* find(const vm::String* name) const;
    // Null if the game has no groups.
    GroupState* of(const ScriptProcess& strand) const { return locks_.has_groups ? all_[strand.group].get() : nullptr; }
    // The game must have groups.
    GroupState& main() const { return *all_.front(); }
    // Null for the main group.
    vm::String* name_of(const ScriptProcess& strand) const { return strand.group != 0 ? of(strand)->name : nullptr; }
    // The main one, then those in use by name, and then the idle ones from the oldest.
    std::vector<const GroupState*> in_order() const;

    bool is_paused(const ScriptProcess& strand) const { return locks_.has_groups && of(strand)->is_paused(); }
    bool is_skipped(const ScriptProcess& strand) const { return locks_.has_groups && of(strand)->skip != 0; }
    GroupClock::Reading reading_of(const ScriptProcess& strand) const {
        return locks_.has_groups ? of(strand)->clock.read(locks_.clock)
                                 : GroupClock::Reading{locks_.clock.ticks, locks_.clock.seconds};
    }
    // What a group that is made now begins with.
    GroupClock new_clock() const;
    double tick_length_of(const ScriptProcess& strand) const {
        return locks_.has_groups ? of(strand)->clock.tick_length(locks_.clock) : locks_.clock.last_step;
    }

    void pause(GroupState& group) noexcept;
    void resume(GroupState& group);
    void set_scale(GroupState& group, double scale);
    // For a process that is running. If memory runs out, it must fail.
    void enter(ScriptProcess& process, GroupState& group);
    void list_members(GroupState& group);

    // For the Scheduler and Locks, if the game has groups.
    // It is about to take the next number.
    void admit(ScriptProcess& process, bool is_process);
    void remove(ScriptProcess& process) noexcept;
    void hold(ScriptProcess& strand) noexcept;
    // For a strand that is about to sleep.
    Channel& open_tick(const ScriptProcess& strand, uint64_t ticks);
    void note_sleep(const ScriptProcess& strand) noexcept;
    // For one that has just left a tick's channel, and is not in the main group.
    void close_tick(const ScriptProcess& strand) noexcept;
    // Queues all that are due, as if they were on one clock. `main_due` has the main group's sleepers in ticks.
    void wake_due(Link& main_due) noexcept;
    bool can_wake(bool main_has_tick_sleepers) const;
    void mark_roots();

    // For loads. The first must be the main group.
    GroupState& add(vm::String* name, const GroupClock& clock);
    void restore(ScriptProcess& process, GroupState& group);
    // Puts it last in the list where it now belongs.
    void shelve(GroupState& group) noexcept;

private:
    friend class SchedulerVerifier;

    using Shelf = GroupState::Shelf;

    Sleepers& sleepers_of(GroupState& group) const { return group.is_main() ? locks_.sleepers : group.sleepers; }
    const Link& list_of(Shelf shelf) const { return shelves_[static_cast<size_t>(shelf)]; }
    void move_to(Shelf shelf, GroupState& group) noexcept;
    void forget_oldest() noexcept;
    static void enlist(ScriptProcess& process, uint64_t number, bool is_process, GroupState& group);
    void strike_off(ScriptProcess& process, GroupState& group) noexcept;

    Scheduler& scheduler_;
    Locks& locks_;
    vm::Machine& machine_;
    vm::Vector<vm::Owned<GroupState>> all_;  // By index, with gaps.
    vm::Vector<uint16_t> free_indexes_;
    vm::HashMap<const vm::String*, GroupState*> by_name_;
    std::array<Link, 3> shelves_;
    std::array<size_t, 3> shelved_{};
    GroupState* chosen_ = nullptr;
};

}  // namespace bide::runtime
