#include "runtime/verify/scheduler_verifier.hpp"

#include <algorithm>

namespace bide::runtime {

using vm::insist;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

void SchedulerVerifier::run() {
    list_strands();
    check_groups();
    check_ready_queue();
    check_agendas();
    scheduler_.locks.channels.for_each([this](const Channel* channel) { check_channel(*channel); });
    insist(tick_sleepers_ == scheduler_.locks.tick_sleepers_, "the scheduler counts those that sleep until a tick");
    check_sleepers(scheduler_.locks.sleepers, 0);
    scheduler_.objects.table_.for_each([this](const ObjectSlot* object) { check_owner(*object); });
    for (const auto& [number, parcel] : scheduler_.parcels.all()) {
        for (const vm::Value owner : parcel.owners()) {
            if (!owner.as<ObjectSlot>()->is_gone()) check_owner(*owner.as<ObjectSlot>());
        }
    }
    check_directing();
    check_runs();
    check_mods();
    for (const auto& [number, ticket] : scheduler_.kept.tickets) {
        insist(number <= scheduler_.kept.last_number && scheduler_.locks.holder_of(ticket) != nullptr,
               "only a pending ticket has a number, which is one that was given");
    }
    for (ScriptProcess* strand : strands_) {
        check_place(*strand);
        if (!strand->is_branch) check_ownership(*strand);
        if (strand->stack != nullptr && !strand->is_active) check_frames(*strand);
    }
}

// One that has joined a second list without leaving this one points back into the second.
template <class Visit>
void SchedulerVerifier::go_through(const Link& list, Visit visit) {
    for (const Link* link = &list;;) {
        const Link* next = link->next;
        insist(next == &list || links_.contains(next), "a list holds only living strands", link->process);
        insist(next->previous == link && (next == &list || listed_.insert(next)),
               "a strand is in one list at a time, linked both ways", next->process);
        if (next == &list) return;
        visit(*next->process, *next);
        link = next;
    }
}

void SchedulerVerifier::list_strands() {
    const ScriptProcess* older = nullptr;
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        insist(process->older == older && !process->is_branch, "the processes are linked both ways", process);
        // A repair takes the number of the newest.
        insist((older == nullptr || older->number <= process->number) &&
                   process->number <= scheduler_.processes.last_number,
               "the processes are in order of number, up to the last that was given", process);
        add_strand(*process);
        links_.insert(&process->owned);
        older = process;
    }
    insist(scheduler_.processes.newest == older, "the newest process is the last");
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < strands_.size(); ++index) {
        if (strands_[index]->state == State::branched) add_branches(*strands_[index]);
    }
}

void SchedulerVerifier::add_strand(ScriptProcess& strand) {
    insist(!strand.has_ended() && living_.insert(&strand), "each strand that is listed lives, and is listed once",
           &strand);
    links_.insert(&strand.queue);
    strands_.push_back(&strand);
}

void SchedulerVerifier::add_branches(ScriptProcess& parent) {
    insist(parent.value.is<Fork>(), "a strand that has branched holds its fork", &parent);
    Fork& fork = *parent.value.as<Fork>();
    insist(fork.parent == &parent && fork.root == &parent.root(), "a fork knows its parent and its process", &parent);
    const ScriptProcess* older = nullptr;
    uint32_t unfinished = 0;
    for (uint32_t position = 0; position < fork.count; ++position) {
        ScriptProcess* branch = fork.branches()[position];
        if (branch == nullptr) continue;
        insist(branch->is_branch && branch->fork == &fork && branch->number == position,
               "a branch knows its fork and its position", branch);
        insist(branch->older == older && (older != nullptr ? older->newer : fork.oldest) == branch,
               "the living branches of a fork are linked in order", branch);
        add_strand(*branch);
        older = branch;
        ++unfinished;
    }
    insist((older != nullptr ? older->newer : fork.oldest) == nullptr && unfinished == fork.unfinished,
           "a fork counts its living branches", &parent);
}

void SchedulerVerifier::check_ready_queue() {
    insist(scheduler_.postponed.is_alone() || scheduler_.is_busy(), "strands are postponed only within a tick");
    const auto check = [this](ScriptProcess& strand, const Link& link) {
        if (&link != &strand.queue)
            return insist(strand.is_doomed, "only the doomed are queued to be cancelled", &strand);
        // A tick moves its sleepers here without visiting them.
        const bool is_due =
            scheduler_.is_busy() && strand.state == State::locked && !scheduler_.locks.is_closed(strand);
        insist(strand.state == State::ready || is_due, "the ready queue holds only strands that are ready", &strand);
        tick_sleepers_ += is_due ? 1 : 0;
    };
    go_through(scheduler_.locks.ready, check);
    go_through(scheduler_.postponed, check);
}

void SchedulerVerifier::check_agendas() {
    uint32_t count = 0;
    for (const Agenda::Page* page = scheduler_.agenda.page(); page != nullptr; page = page->outer) {
        go_through(page->strands, [&count](ScriptProcess& strand, const Link& /*link*/) {
            insist(strand.is_active, "an agenda holds only strands that are active", &strand);
            ++count;
        });
    }
    insist(count == scheduler_.agenda.nesting(), "the scheduler counts the strands on its agendas");
}

void SchedulerVerifier::check_channel(const Channel& channel) {
    const ChannelKey& key = channel.key;
    insist(scheduler_.locks.channels.find(key) == &channel, "a channel is the one that its key finds");
    const bool is_tick = key.kind == ChannelKey::Kind::tick;
    const Clock& clock = scheduler_.locks.clock;
    const uint64_t now = scheduler_.locks.has_groups ? scheduler_.groups.main().clock.read(clock).ticks : clock.ticks;
    // That of the tick under way holds only a placeholder.
    if (is_tick && key.detail == now && scheduler_.is_busy()) return;
    insist(!is_tick || key.detail > now, "the channel of a tick that has passed is closed");
    Turn before;
    go_through(channel.waiters, [&](ScriptProcess& strand, const Link& /*link*/) {
        const bool is_listener = strand.state == State::listening && key.kind == ChannelKey::Kind::event;
        insist((strand.state == State::locked || is_listener) && strand.channel == &channel,
               "a channel holds only the strands that are locked on it or listen to it", &strand);
        insist(std::exchange(before, strand.turn()) < strand.turn(), "turns rise along a channel", &strand);
        if (key.kind == ChannelKey::Kind::process || key.kind == ChannelKey::Kind::inbox) {
            const ScriptProcess* awaited = key.awaited();
            insist(living_.contains(awaited) &&
                       (key.kind == ChannelKey::Kind::inbox ? awaited->is_inbox : awaited->is_awaited),
                   "a process that is waited for lives, and will wake its waiters", &strand);
        }
        insist(!is_tick || key.detail == ChannelKey::never || strand.group == 0, "a strand sleeps on its group's clock",
               &strand);
        tick_sleepers_ += is_tick && key.detail != ChannelKey::never ? 1 : 0;
    });
}

void SchedulerVerifier::check_groups() {
    const Groups& groups = scheduler_.groups;
    for (ScriptProcess* strand : strands_) {
        const bool exists = strand->group < groups.all_.size() && groups.all_[strand->group] != nullptr;
        insist((exists || strand->group == 0) && strand->group == strand->root().group,
               "a strand is in a group that exists, and a branch in that of its process", strand);
        insist(
            strand->is_branch || strand->group == 0 || groups.of(*strand)->members.contains({strand->number, strand}),
            "a group lists its members, and only those", strand);
    }
    for (const auto& [name, group] : groups.by_name_) check_group(*group);
}

void SchedulerVerifier::check_group(const GroupState& group) {
    size_t processes = 0;
    for (const auto& [key, is_process] : group.members) {
        const ScriptProcess* member = key.second;
        insist(living_.contains(member) && member->group == group.index, "a group lists its members, and only those");
        processes += is_process ? 1 : 0;
    }
    insist(processes == group.processes && (group.skip == 0 || processes > 0),
           "a group counts its processes, and is skipped only while it has some");
    go_through(group.held, [&group](ScriptProcess& strand, const Link& /*link*/) {
        insist(group.is_paused() && strand.state == State::ready && strand.group == group.index,
               "only a paused group holds strands, which are its own and ready", &strand);
    });
    check_sleepers(group.sleepers, group.index);
    const uint64_t now = group.clock.read(scheduler_.locks.clock).ticks;
    for (const auto& entry : group.due_ticks) {
        insist(entry.first > now && !entry.second.waiters.is_alone(),
               "a group keeps only the ticks that are waited for");
        go_through(entry.second.waiters, [&](ScriptProcess& strand, const Link& /*link*/) {
            insist(strand.state == State::locked && strand.channel == &entry.second && strand.group == group.index,
                   "a strand sleeps on its group's clock", &strand);
        });
    }
    const bool has_sleepers = !group.due_ticks.empty() || !group.sleepers.all().empty();
    insist(!has_sleepers || group.is_paused() || group.shelf == GroupState::Shelf::sleeping,
           "ticks visit each group that has sleepers and is not paused");
}

void SchedulerVerifier::check_sleepers(const Sleepers& all, uint16_t group) {
    const std::span sleepers = all.all();
    for (size_t position = 0; position < sleepers.size(); ++position) {
        const ScriptProcess* strand = sleepers[position].process;
        insist(living_.contains(strand) && strand->state == State::sleeping && strand->sleeper_position == position,
               "each sleeper is a sleeping strand that knows its position");
        insist(strand->group == group, "a strand sleeps on its group's clock", strand);
        insist(position == 0 || !sleepers[position].is_before(sleepers[Sleepers::parent_of(position)]),
               "the sleepers are a heap, with the earliest on top", strand);
    }
}

void SchedulerVerifier::check_owner(const ObjectSlot& owner) {
    insist(!owner.is_gone() && (owner.is_stowed() || scheduler_.objects.find(*owner.type, owner.pointer) == &owner) &&
               owner.serial <= scheduler_.objects.last_serial,
           "a registered Object lives, is the one that its pointer finds, and has a serial that was given", &owner);
    insist(!owner.is_stowed() || owner.pauses > 0, "a stowed Object is paused", &owner);
    for (Channel* const* link = &owner.channels; *link != nullptr; link = &(*link)->next_of_object) {
        insist((*link)->link_of_object == link && (*link)->key.object == &owner, "an Object lists its own channels",
               &owner);
    }
    go_through(owner.owned, [&owner](ScriptProcess& process, const Link& link) {
        insist(&link == &process.owned && process.owner == &owner && !process.is_doomed,
               "an Object lists only the processes that it owns", &process);
        insist(owner.pauses == 0 || process.is_paused, "what a paused Object owns is paused", &process);
    });
}

void SchedulerVerifier::check_directing() {
    for (const auto& [process, count] : scheduler_.pauses.counts_)
        insist(living_.contains(process) && process->is_paused && count > 0, "only paused processes count pauses");
    for (const auto& [number, process] : scheduler_.skips.named())
        insist(living_.contains(process) && process->number == number, "a process that is skipped lives");
}

void SchedulerVerifier::check_runs() {
    const Runs& runs = scheduler_.runs;
    for (const auto& [number, run] : runs.all()) {
        insist(run.store != nullptr ? run.store->run == number : run.listeners.empty() && run.process == nullptr,
               "a run has its own store, or else is idle");
        insist(run.process == nullptr || (living_.contains(run.process) && run.process->is_start),
               "a run that is going has a living start");
        for (const auto& [process_number, listener] : run.listeners) {
            insist(living_.contains(listener.process) && listener.process->is_start &&
                       runs.makers_.contains(listener.process) && run.made.contains(listener.site),
                   "a run's listeners live, and it knows which `on` made each");
        }
    }
    for (const Runs::IdleKey& key : runs.idle_) {
        const auto run = runs.all().find(std::get<2>(key));
        insist(run != runs.all().end() && run->second.store == nullptr, "only idle runs are listed as idle");
    }
}

void SchedulerVerifier::check_mods() {
    std::vector<size_t> counts(scheduler_.mods.usage_.size());
    for (const auto& [process, sandbox] : scheduler_.mods.members()) {
        insist(living_.contains(process) && sandbox > 0 && sandbox <= counts.size(), "a mod's processes live");
        ++counts[sandbox - 1];
    }
    insist(std::ranges::equal(counts, scheduler_.mods.usage_, {}, {}, &Mods::Usage::processes),
           "a mod counts its processes");
}

void SchedulerVerifier::check_place(ScriptProcess& strand) {
    insist(!strand.is_active || scheduler_.is_busy(), "no strand is active while nothing runs", &strand);
    const bool is_listed = listed_.contains(&strand.queue);
    const ScriptProcess& root = strand.root();
    const bool is_held = root.is_paused || root.is_doomed;
    switch (strand.state) {
        case State::ready: {
            const bool awaits_start = scheduler_.is_busy() && strand.wake == Wake::proceed;
            // Scheduler::destroy keeps the listeners that it has yet to end in a list of its own.
            const bool is_ending_listener = scheduler_.is_busy() && strand.stack == nullptr;
            return insist(is_listed || strand.is_active || is_held || awaits_start || is_ending_listener,
                          "a strand that is ready is queued, active or paused", &strand);
        }
        case State::locked:
        case State::listening: return insist(is_listed, "a strand that is locked or listens is in a channel", &strand);
        case State::sleeping: {
            const std::span sleepers = scheduler_.locks.sleepers_of(strand).all();
            return insist(strand.queue.is_alone() && strand.sleeper_position < sleepers.size() &&
                              sleepers[strand.sleeper_position].process == &strand,
                          "a sleeping strand is among the sleepers, and in no list", &strand);
        }
        case State::paused_in_ticks:
        case State::paused_in_seconds:
            return insist(strand.queue.is_alone() && is_held, "a sleep stops only in a pause, and is in no list",
                          &strand);
        default:
            return insist(strand.is_active || (strand.queue.is_alone() && strand.value.as<Fork>()->unfinished > 0),
                          "a strand that waits for its branches has some, and is in no list", &strand);
    }
}

void SchedulerVerifier::check_ownership(const ScriptProcess& process) {
    const bool has_owner = process.owner != nullptr && !process.owner->is_gone();
    // A listener that Scheduler::destroy has yet to end looks like one.
    insist(!process.is_stub() || process.is_doomed || process.is_cancelling || scheduler_.is_busy() ||
               (has_owner && process.owner->is_stowed()),
           "a stub has a stowed owner, or is doomed", &process);
    insist(has_owner || process.is_doomed ? listed_.contains(&process.owned) : process.owned.is_alone(),
           "a process is in its owner's list, or is queued to be cancelled if it is doomed", &process);
}

void SchedulerVerifier::check_frames(const ScriptProcess& strand) {
    const vm::Value* first = vm::first_base_of(strand);
    vm::Frame frame{strand.pc, strand.base};
    uint32_t depth = 1;
    for (; frame.base > first && depth < strand.depth; ++depth) frame = frame.caller();
    insist(frame.base == first && depth == strand.depth, "a strand's frames are as many as its depth", &strand);
}

}  // namespace bide::runtime
