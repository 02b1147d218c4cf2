#include <cmath>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// The groups. Their sleeps are with all the others, in the queues.
namespace bide::runtime {

std::vector<const GroupState*> Writer::listed_groups() const {
    std::vector<const GroupState*> all = scheduler_.groups.in_order();
    // Nothing but its clock tells such a group from one that was never made.
    if (noticed_ != nullptr && !noticed_->clock)
        std::erase_if(all, [](const GroupState* group) { return group->shelf == GroupState::Shelf::idle; });
    return all;
}

void Writer::groups() {
    const std::vector<const GroupState*> all = listed_groups();
    output_.count(all.size());
    for (size_t position = 0; position < all.size(); ++position) {
        const GroupState& group = *all[position];
        const GroupClock::Reading now = group.clock.read(clock_);
        groups_.resize(std::max(groups_.size(), group.index + size_t{1}));
        groups_[group.index] = {position, now};
        output_.text(group.name->view());
        output_.real(group.clock.scale);
        output_.count(group.clock.pauses);
        if (noticed_ == nullptr) {
            for (const GroupClock::Reading& reading : {group.clock.own, group.clock.game}) {
                output_.count(reading.ticks);
                output_.real(reading.seconds);
            }
        } else if (noticed_->clock) {
            output_.count(now.ticks);
            time_left(now.seconds);
        }
    }
}

void Writer::group_of(const ScriptProcess& process) {
    if (!groups_.empty()) output_.count(groups_[process.group].position);
}

GroupClock::Reading Writer::first_reading_of(const ScriptProcess& strand) const {
    return groups_.empty() ? GroupClock::Reading{clock_.ticks, clock_.seconds} : groups_[strand.group].reading;
}

void Writer::directed_groups() {
    if (groups_.empty()) return;
    for (const GroupState* group : listed_groups()) {
        if (!group->is_paused()) continue;
        output_.count(group->held.length());
        group->held.for_each([this](const Link& link) { reference(*link.process); });
    }
    output_.count(scheduler_.skips.groups().size());
    for (const auto& [number, group] : scheduler_.skips.groups()) output_.count(groups_[group->index].position);
}

void Reader::groups() {
    const uint32_t count = input_.length();
    require(count <= Groups::most, "there are too many groups");
    while (groups_.size() < count) {
        vm::String* name = runtime_.strings.intern(input_.text());
        require(scheduler_->groups.find(name) == nullptr && groups_.empty() == (name->view() == Groups::main_name),
                "a group is there twice, or the main one is not first");
        groups_.push_back(&scheduler_->groups.add(name, group_clock()));
    }
}

void Reader::directed_groups() {
    if (groups_.empty()) return;
    for (GroupState* group : groups_) {
        scheduler_->groups.shelve(*group);
        for (uint32_t left = group->is_paused() ? input_.length() : 0; left > 0; --left) {
            ScriptProcess& strand = reference();
            require(strand.group == group->index, "a process is held by another's group");
            place(strand, ScriptProcess::State::ready);
            group->held.append(strand.queue);
        }
    }
    for (uint32_t left = input_.length(); left > 0; --left)
        scheduler_->skips.begin(*groups_[input_.below(groups_.size())]);
}

GroupClock Reader::group_clock() {
    GroupClock clock{.scale = input_.real(), .pauses = input_.count()};
    for (GroupClock::Reading* reading : {&clock.own, &clock.game}) {
        *reading = {input_.count(), input_.real()};
        require(reading->seconds >= 0 && std::isfinite(reading->seconds), "a group's clock is not a time");
    }
    require(clock.own.ticks <= clock.game.ticks && clock.game.ticks <= scheduler_->locks.clock.ticks,
            "a group's clock is ahead of the game's");
    require(clock.scale >= 0 && clock.scale <= GroupClock::largest_scale, "a group's time scale is out of range");
    require(clock.pauses < largest_counter, "a count of pauses is out of range");
    return clock;
}

}  // namespace bide::runtime
