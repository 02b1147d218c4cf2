#include "runtime/scheduling/groups.hpp"

#include <algorithm>

#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"

// Which groups there are, who is in them, and their pauses. Their sleeps are in group_sleeps.cpp.
namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;
using State = ScriptProcess::State;

namespace {

// How many in the ready queue may go before those that a resumed group has held.
constexpr size_t most_passed = 100;

}  // namespace

GroupState* Groups::find(const vm::String* name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
}

GroupClock Groups::new_clock() const {
    if (!locks_.has_groups) return {};
    const ScriptProcess* maker = scheduler_.running();
    return all_[maker != nullptr ? maker->group : 0]->clock.offshoot(locks_.clock);
}

GroupState& Groups::named(vm::String* name) {
    if (!locks_.has_groups) add(machine_.strings.intern(main_name), {});
    GroupState* group = find(name);
    if (group == nullptr) {
        forget_oldest();
        if (by_name_.size() == most) fail(ErrorKind::argument, "no more than {} groups can be in use at once", most);
        group = &add(name, new_clock());
    }
    shelve(*group);
    return *group;
}

GroupState& Groups::add(vm::String* name, const GroupClock& clock) {
    auto made = vm::make_owned<GroupState>(machine_.memory, machine_.memory);
    GroupState& group = *made;
    vm::reserve_one_more(all_);
    free_indexes_.reserve(all_.capacity());
    by_name_.emplace(name, &group);
    if (free_indexes_.empty()) {
        group.index = static_cast<uint16_t>(all_.size());
        all_.push_back(std::move(made));
    } else {
        group.index = free_indexes_.back();
        free_indexes_.pop_back();
        all_[group.index] = std::move(made);
    }
    group.name = name;
    group.clock = clock;
    group.lists_members = !group.is_main();
    locks_.has_groups = true;
    return group;
}

// It leaves room for one more.
void Groups::forget_oldest() noexcept {
    for (size_t shelf = 0; shelf < most_idle.size(); ++shelf) {
        while (shelved_[shelf] >= most_idle[shelf]) {
            GroupState& oldest = *static_cast<GroupState::Place*>(shelves_[shelf].next)->group;
            if (&oldest == chosen_) break;
            move_to(Shelf::none, oldest);
            by_name_.erase(oldest.name);
            free_indexes_.push_back(oldest.index);
            all_[free_indexes_.back()].reset();
        }
    }
}

void Groups::move_to(Shelf shelf, GroupState& group) noexcept {
    if (group.shelf != Shelf::none) --shelved_[static_cast<size_t>(group.shelf)];
    group.place.unlink();
    group.shelf = shelf;
    if (shelf == Shelf::none) return;
    ++shelved_[static_cast<size_t>(shelf)];
    shelves_[static_cast<size_t>(shelf)].append(group.place);
}

void Groups::shelve(GroupState& group) noexcept {
    if (group.is_main() || group.is_paused()) return move_to(Shelf::none, group);
    if (group.members.empty()) return move_to(group.clock.scale == 1 ? Shelf::idle : Shelf::idle_and_scaled, group);
    move_to(group.sleepers.all().empty() && group.due_ticks.empty() ? Shelf::none : Shelf::sleeping, group);
}

std::vector<const GroupState*> Groups::in_order() const {
    std::vector<const GroupState*> groups;
    for (const auto& group : all_) {
        if (group != nullptr && group->shelf >= Shelf::sleeping) groups.push_back(group.get());
    }
    std::ranges::sort(groups, {},
                      [](const GroupState* group) { return std::pair{!group->is_main(), group->name->view()}; });
    for (const Shelf shelf : {Shelf::idle, Shelf::idle_and_scaled})
        list_of(shelf).for_each([&](Link& link) { groups.push_back(static_cast<GroupState::Place&>(link).group); });
    return groups;
}

void Groups::enlist(ScriptProcess& process, uint64_t number, bool is_process, GroupState& group) {
    if (!group.lists_members) return;
    group.members.emplace_hint(group.members.end(), std::pair{number, &process}, is_process);
    group.processes += is_process ? 1 : 0;
}

void Groups::strike_off(ScriptProcess& process, GroupState& group) noexcept {
    const auto member = group.members.extract({process.number, &process});
    if (member.empty()) return;
    if (member.mapped() && --group.processes == 0) scheduler_.skips.end(group);
    if (group.members.empty()) shelve(group);
}

void Groups::list_members(GroupState& group) {
    if (std::exchange(group.lists_members, true)) return;
    try {
        for (ScriptProcess* each = scheduler_.processes.oldest; each != nullptr; each = each->newer) {
            if (each->group == group.index) enlist(*each, each->number, each->state != State::listening, group);
        }
    } catch (const std::bad_alloc&) {
        group.members.clear();
        group.processes = 0;
        group.lists_members = false;
        throw;
    }
}

// In line, these two would slow the processes of a game that has no groups.
BIDE_NOINLINE void Groups::admit(ScriptProcess& process, bool is_process) {
    const ScriptProcess* maker = scheduler_.running();
    GroupState& group = chosen_ != nullptr ? *chosen_ : *all_[maker != nullptr ? maker->group : 0];
    enlist(process, scheduler_.processes.last_number + 1, is_process, group);
    chosen_ = nullptr;
    process.group = group.index;
    if (group.members.size() == 1) shelve(group);
    if (group.skip != 0 && is_process) scheduler_.skips.note_member(group, process);
}

BIDE_NOINLINE void Groups::remove(ScriptProcess& process) noexcept {
    strike_off(process, *of(process));
    process.group = 0;
}

void Groups::restore(ScriptProcess& process, GroupState& group) {
    enlist(process, process.number, process.state != State::listening, group);
    for_each_strand(process, [&group](ScriptProcess& strand) { strand.group = group.index; });
}

void Groups::enter(ScriptProcess& process, GroupState& group) {
    GroupState& former = *of(process);
    if (&former == &group) return;
    enlist(process, process.number, true, group);
    // The sleeps of its branches go with it, as they would through a pause.
    scheduler_.pauses.stop_sleeps(process);
    for_each_strand(process, [&](ScriptProcess& strand) {
        locks_.settle(strand);
        if (strand.state == State::sleeping) {
            // It never ends, so `stop_sleeps` has left it.
            locks_.unlock(strand);
            strand.state = State::paused_in_seconds;
            strand.value = Value::number(static_cast<double>(++locks_.last_rank));
            strand.sleep_left = HUGE_VAL;
        }
        const bool is_queued = strand.state == State::ready && !strand.is_active && !strand.queue.is_alone();
        if (is_queued && !former.held.is_alone()) locks_.ready.push_back(strand.queue);
        strand.group = group.index;
    });
    strike_off(process, former);
    shelve(group);
    if (group.skip != 0) scheduler_.skips.note_member(group, process);
    scheduler_.pauses.restart_sleeps(process);
}

void Groups::pause(GroupState& group) noexcept {
    if (!group.is_paused()) {
        scheduler_.skips.disturb_all();
        group.clock.anchor(locks_.clock);
    }
    ++group.clock.pauses;
    shelve(group);
}

void Groups::resume(GroupState& group) {
    if (!group.is_paused()) fail(ErrorKind::argument, "cannot resume <Group {}>: it is not paused", group.name->view());
    group.clock.anchor(locks_.clock);
    if (--group.clock.pauses > 0) return;
    scheduler_.skips.disturb_all();
    shelve(group);
    if (group.held.is_alone()) return;
    // They go last in the queue, but must not fall behind any of their own group that were woken after them.
    // So in a queue that is too long to search, they go before all that has not been searched.
    size_t passed = 0;
    for (Link* queue : {&scheduler_.postponed, &locks_.ready}) {
        for (Link* later = queue->next; later != queue; later = later->next) {
            if (later->process->group == group.index || passed++ == most_passed) return later->splice_back(group.held);
        }
    }
    locks_.ready.splice_back(group.held);
}

void Groups::set_scale(GroupState& group, double scale) {
    if (!(scale >= 0 && scale <= GroupClock::largest_scale)) {
        fail(ErrorKind::argument, "time_scale: the scale must be from 0 to {}, but got {}", GroupClock::largest_scale,
             Value::foreign_number(scale).as_number());
    }
    if (scale == group.clock.scale) return;
    scheduler_.skips.disturb_all();
    group.clock.anchor(locks_.clock);
    group.clock.scale = scale + 0.0;
    shelve(group);
}

void Groups::hold(ScriptProcess& strand) noexcept {
    of(strand)->held.push_back(strand.queue);
    if (strand.wake == ScriptProcess::Wake::take) scheduler_.inboxes.wake_taker(*strand.value.as<ScriptProcess>());
}

void Groups::mark_roots() {
    for (const auto& [name, group] : by_name_) machine_.heap.mark(group->name);
}

}  // namespace bide::runtime
