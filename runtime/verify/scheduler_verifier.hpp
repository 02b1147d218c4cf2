#pragma once

#include "runtime/scheduling/scheduler.hpp"
#include "vm/heap_verifier.hpp"

namespace bide::runtime {

// Goes through every list that a strand can be in, and then asks of each living strand whether it was seen in the one
// that its state names. It follows a link only once it knows that a living strand has it. The heap must be sound.
//
// A collection may come while scripts run, so a strand that is active may be between two states.
class SchedulerVerifier {
public:
    explicit SchedulerVerifier(Scheduler& scheduler) : scheduler_{scheduler} {}

    // Throws vm::Damage.
    void run();

private:
    template <class Visit>
    void go_through(const Link& list, Visit visit);
    void list_strands();
    void add_strand(ScriptProcess& strand);
    void add_branches(ScriptProcess& parent);
    void check_ready_queue();
    void check_agendas();
    void check_channel(const Channel& channel);
    void check_sleepers(const Sleepers& all, uint16_t group);
    void check_groups();
    void check_group(const GroupState& group);
    void check_owner(const ObjectSlot& owner);
    void check_place(ScriptProcess& strand);
    void check_ownership(const ScriptProcess& process);
    void check_frames(const ScriptProcess& strand);
    void check_directing();
    void check_runs();
    void check_mods();

    Scheduler& scheduler_;
    vm::Memory memory_{{}, 0};
    vm::Vector<ScriptProcess*> strands_{&memory_};
    vm::AddressSet<ScriptProcess> living_{memory_};
    vm::AddressSet<Link> links_{memory_};   // Of the living strands.
    vm::AddressSet<Link> listed_{memory_};  // Those that were seen in a list.
    size_t tick_sleepers_ = 0;
};

}  // namespace bide::runtime
