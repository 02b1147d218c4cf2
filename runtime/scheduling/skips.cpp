#include "runtime/scheduling/skips.hpp"

#include <algorithm>
#include <memory>

#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

Skips::Skips(Scheduler& scheduler, vm::Machine& machine)
    : scheduler_{scheduler},
      machine_{machine},
      named_{&machine.memory},
      groups_{&machine.memory},
      stuck_{&machine.memory},
      unstuck_{&machine.memory},
      lively_{&machine.memory},
      surveys_{&machine.memory},
      survey_of_{&machine.memory} {}

void Skips::begin(ScriptProcess& process) {
    if (process.has_ended() || named_.contains(process.number)) return;
    // Made apart, so that running out of memory leaves it in neither.
    Turns turn{{{process.number, &process}}, &machine_.memory};
    named_.emplace(process.number, &process);
    unstuck_.merge(turn);
    give_turns(process.number, &process);
}

void Skips::begin(GroupState& group) {
    scheduler_.groups.list_members(group);
    if (group.skip != 0 || group.processes == 0) return;
    Turns turn{{{++last_group_number_, nullptr}}, &machine_.memory};
    groups_.emplace(last_group_number_, &group);
    unstuck_.merge(turn);
    disturb_all();
    group.skip = last_group_number_;
    give_turns(group.skip, nullptr);
}

void Skips::end(GroupState& group) noexcept {
    if (group.skip == 0) return;
    disturb_all();
    groups_.erase(group.skip);
    forget(std::exchange(group.skip, 0));
}

void Skips::forget(uint64_t number) noexcept {
    if (const auto own = surveys_.find(number); own != surveys_.end()) close(own->second);
    unstuck_.erase(number);
    lively_.erase(number);
}

// The end of every process takes in all that it calls, and must stay small.
BIDE_NOINLINE void Skips::end(const ScriptProcess& process) noexcept {
    const auto found = named_.find(process.number);
    if (found == named_.end() || found->second != &process) return;
    stir(process);
    forget(process.number);
    named_.erase(found);
}

// The first strand of its starter that awaits it, or null.
ScriptProcess* Skips::awaiting_starter(const ScriptProcess& process) noexcept {
    const Channel* channel = process.is_awaited ? scheduler_.locks.channels.find(ChannelKey::end_of(process)) : nullptr;
    if (channel == nullptr) return nullptr;
    for (const Link* link = channel->waiters.next; link != &channel->waiters; link = link->next) {
        ++visits_;
        if (link->process->root().number == process.starter) return link->process;
    }
    return nullptr;
}

bool Skips::is_skipped_through_starter(const ScriptProcess& process) noexcept {
    for (ScriptProcess* strand = awaiting_starter(process); strand != nullptr;
         strand = awaiting_starter(strand->root())) {
        if (named_.contains(strand->root().number) || scheduler_.groups.is_skipped(*strand)) return true;
    }
    return false;
}

bool Skips::is_in_wider_skip(const ScriptProcess& process) noexcept {
    return scheduler_.groups.is_skipped(process) || is_skipped_through_starter(process);
}

bool Skips::is_paused(const ScriptProcess& process) const noexcept {
    return process.is_paused || scheduler_.groups.is_paused(process);
}

bool Skips::is_skipped(const ScriptProcess& process) noexcept {
    if (!has_any() || process.has_ended()) return false;
    const uint64_t visits_before = visits_;
    const bool is_found = named_.contains(process.number) || is_in_wider_skip(process);
    scheduler_.count_visit(std::exchange(visits_, visits_before) - visits_before);
    return is_found;
}

Skips::Survey* Skips::survey_with(const ScriptProcess& process) const noexcept {
    const auto found = process.is_observed ? survey_of_.find(&process) : survey_of_.end();
    return found != survey_of_.end() ? found->second : nullptr;
}

// Or zero, if it is not stuck or could come free with no word to this class.
uint64_t Skips::visits_if_stuck(Survey& survey) noexcept {
    if (survey.named == nullptr) return 0;
    ScriptProcess& named = *survey.named;
    if (lively_.contains(named.number) || named.is_awaited || survey.processes.size() != 1) return 0;
    bool is_stuck = survey.unseen.empty() && survey.in_natives.empty();
    uint64_t visits = 1;
    for_each_strand(named, [&](ScriptProcess& strand) {
        ++visits;
        const bool awaits = strand.state == State::locked && strand.channel->key.kind == ChannelKey::Kind::process;
        // The host may yet give a native a skip handler.
        const bool may_open = strand.in_host_native || scheduler_.locks.sleep_of(strand).has_value() ||
                              scheduler_.services.host.has_skip_handler(strand);
        is_stuck = is_stuck && !strand.is_active && !awaits && (is_paused(named) || !may_open);
    });
    return is_stuck ? visits : 0;
}

void Skips::set_aside(Survey& survey, uint64_t visits) noexcept {
    survey.clock.settle();
    // libc++ cannot assign a node whose allocator is polymorphic.
    std::destroy_at(&survey.turn);
    std::construct_at(&survey.turn, unstuck_.extract(survey.number));
    survey.visits = visits;
    stuck_visits_ += visits;
    stuck_.insert(surveys_.extract(survey.number));
}

void Skips::stir(const ScriptProcess& process) noexcept {
    if (Survey* found = survey_with(process)) stir(*found);
}

// If its turn in this run has passed, its survey goes on as the one that it would have made then.
void Skips::stir(Survey& survey) noexcept {
    if (survey.turn.empty()) return;
    const uint64_t number = survey.number;
    unstuck_.insert(std::move(survey.turn));
    surveys_.insert(stuck_.extract(number));
    stuck_visits_ -= survey.visits;
    if (number <= last_in_turn_) return;
    uncounted_visits_ -= std::min(uncounted_visits_, survey.visits);
    close(survey);
}

// Near the limit it matters whose visits come first, so those whose turn is still to come take it.
void Skips::count_stuck() noexcept {
    if (uncounted_visits_ == 0 || visits_ + uncounted_visits_ < most_visits_in_a_tick) return;
    while (!stuck_.empty() && stuck_.rbegin()->first > last_in_turn_) stir(stuck_.rbegin()->second);
    visits_ += std::exchange(uncounted_visits_, 0);
}

void Skips::disturb(const ScriptProcess& process) noexcept {
    stir(process);
    if (Survey* found = survey_with(process)) close(*found);
}

void Skips::disturb_all() noexcept {
    scheduler_.count_visit(named_.size() + groups_.size());
    while (!stuck_.empty()) stir(stuck_.begin()->second);
    while (!surveys_.empty()) close(surveys_.begin()->second);
}

void Skips::note_member(const GroupState& group, ScriptProcess& process) noexcept {
    give_turns(group.skip, nullptr);
    const auto found = surveys_.find(group.skip);
    if (found == surveys_.end()) return;
    try {
        include(found->second, process);
    } catch (const std::bad_alloc&) {
        close(found->second);
    }
}

Skips::Survey& Skips::survey(uint64_t number, ScriptProcess* named) {
    if (const auto old = surveys_.find(number); old != surveys_.end() && !old->second.clock.is_exact())
        close(old->second);
    const auto [place, is_new] = surveys_.try_emplace(number, number, named, scheduler_, machine_.memory);
    Survey& found = place->second;
    try {
        if (is_new && named != nullptr) {
            include(found, *named);
        } else if (is_new && !groups_.at(number)->is_paused()) {
            for (const auto& [member, is_process] : groups_.at(number)->members) {
                if (is_process) include(found, *member.second);
            }
        }
        // In order, which is often that of their ends, and the quickest for a heap.
        for (size_t next = 0; next < found.unseen.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
            const Lock lock = found.unseen[next];
            if (scheduler_.locks.is_still_in(*lock.strand, lock.rank)) look_at(found, *lock.strand);
        }
        found.unseen.clear();
    } catch (const std::bad_alloc&) {
        close(found);
        throw;
    }
    return found;
}

void Skips::include(Survey& survey, ScriptProcess& process) {
    if (survey_with(process) == &survey) return;
    disturb(process);
    vm::reserve_one_more(survey.processes);
    survey_of_.emplace(&process, &survey);
    survey.processes.push_back(&process);
    process.is_observed = true;
    for_each_strand(process, [&](ScriptProcess& strand) {
        ++visits_;
        if (scheduler_.locks.is_closed(strand)) survey.unseen.push_back({&strand, scheduler_.locks.rank_of(strand)});
    });
}

void Skips::look_at(Survey& survey, ScriptProcess& strand) {
    const ScriptProcess& root = strand.root();
    if (!is_paused(root) && scheduler_.services.host.has_skip_handler(strand)) {
        survey.in_natives.push_back({&strand, scheduler_.locks.rank_of(strand)});
        std::ranges::push_heap(survey.in_natives, std::greater{}, &Lock::rank);
    } else if (strand.state == State::locked && strand.channel->key.kind == ChannelKey::Kind::process) {
        ScriptProcess& awaited = *strand.channel->key.awaited();
        if (awaited.starter == root.number && awaiting_starter(awaited) == &strand &&
            !scheduler_.groups.is_skipped(awaited))
            include(survey, awaited);
    } else if (!is_paused(root) && !strand.in_host_native) {
        if (const std::optional<Sleep> sleep = scheduler_.locks.sleep_of(strand)) survey.clock.add(*sleep);
    }
}

// Or null. It leaves in `unseen` those whose handler has lost an Object since they were seen.
ScriptProcess* Skips::oldest_in_native(Survey& survey) {
    for (vm::Vector<Lock>& locks = survey.in_natives; !locks.empty(); locks.pop_back()) {
        if (const Lock oldest = locks.front(); scheduler_.locks.is_still_in(*oldest.strand, oldest.rank)) {
            if (scheduler_.services.host.has_skip_handler(*oldest.strand)) return oldest.strand;
            survey.unseen.push_back(oldest);
        }
        std::ranges::pop_heap(locks, std::greater{}, &Lock::rank);
    }
    return nullptr;
}

void Skips::note_lock(ScriptProcess& strand) noexcept {
    stir(strand.root());
    Survey* found = survey_with(strand.root());
    if (found == nullptr || !scheduler_.locks.is_closed(strand)) return;
    give_turns(found->number, found->named);
    try {
        found->unseen.push_back({&strand, scheduler_.locks.rank_of(strand)});
    } catch (const std::bad_alloc&) {
        close(*found);
    }
}

void Skips::close(Survey& survey) noexcept {
    survey.clock.settle();
    for (ScriptProcess* process : survey.processes) {
        process->is_observed = scheduler_.services.observer != nullptr;
        survey_of_.erase(process);
    }
    give_turns(survey.number, survey.named);
    surveys_.erase(survey.number);
}

void Skips::give_turns(uint64_t number, ScriptProcess* named) noexcept {
    try {
        lively_.try_emplace(number, named);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it goes on in the next tick.
    }
}

// Strands that have ended are still listed.
void Skips::mark_roots() {
    for (const auto& [number, survey] : surveys_) {
        for (ScriptProcess* process : survey.processes) machine_.heap.mark(process);
        for (const Lock& lock : survey.unseen) machine_.heap.mark(lock.strand);
        for (const Lock& lock : survey.in_natives) machine_.heap.mark(lock.strand);
        survey.clock.mark(machine_.heap);
    }
}

// Tells whether it opened a lock.
bool Skips::advance(uint64_t number, ScriptProcess* named) {
    ++visits_;
    give_turns(number, named);
    // One skip inside another shares its clock.
    if (named != nullptr && is_in_wider_skip(*named)) {
        if (const auto own = surveys_.find(number); own != surveys_.end()) close(own->second);
        return false;
    }
    Survey* found = nullptr;
    do {
        found = &survey(number, named);
        if (ScriptProcess* strand = oldest_in_native(*found)) {
            open(*strand, Wake::skip);
            return true;
        }
    } while (!found->unseen.empty());
    const vm::Vector<Sleep> earliest = found->clock.take_earliest(most_locks_in_a_tick - locks_);
    if (locks_ + earliest.size() > most_locks_in_a_tick) {
        locks_ = most_locks_in_a_tick;
    } else {
        for (const Sleep& sleep : earliest) open(*sleep.strand, Wake::value);
    }
    if (earliest.empty()) lively_.erase(number);
    return !earliest.empty();
}

void Skips::open(ScriptProcess& strand, Wake how) noexcept {
    ++locks_;
    tell(scheduler_.services.observer, &Observer::woken, strand, "a skip");
    scheduler_.locks.wake(strand, how, vm::Value::nil());
}

bool Skips::may_go_on() const noexcept {
    const uint64_t budget = scheduler_.services.options.step_budget;
    return locks_ < most_locks_in_a_tick && visits_ < most_visits_in_a_tick && (budget == 0 || steps_ < budget) &&
           !scheduler_.budgets.is_tick_spent();
}

void Skips::run() noexcept {
    locks_ = 0;
    visits_ = steps_ = 0;
    scheduler_.budgets.renew();
    last_in_turn_ = 0;
    uncounted_visits_ = stuck_visits_;
    count_stuck();
    const Turns* turns = &unstuck_;
    for (bool has_advanced = true; std::exchange(has_advanced, false); turns = &lively_) {
        // By number, as what runs may begin and end skips.
        for (auto next = turns->begin(); next != turns->end() && may_go_on();) {
            const uint64_t number = next->first;
            last_in_turn_ = std::max(last_in_turn_, number);
            try {
                has_advanced |= advance(number, next->second);
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is tried again in the next tick.
            }
            if (!scheduler_.locks.ready.is_alone()) {
                scheduler_.drain_ready();
                // Watched, all that ran would have had new budgets by the next lock. What they use is added up instead.
                steps_ += scheduler_.budgets.renew();
            }
            count_stuck();
            next = turns->upper_bound(number);
        }
        last_in_turn_ = UINT64_MAX;
        visits_ += std::exchange(uncounted_visits_, 0);
    }
    while (!surveys_.empty()) {
        Survey& first = surveys_.begin()->second;
        const uint64_t visits = visits_if_stuck(first);
        if (visits != 0) {
            set_aside(first, visits);
        } else {
            close(first);
        }
    }
    lively_.clear();
    last_in_turn_ = 0;
}

bool Skips::has_work() noexcept {
    const uint64_t visits_before = visits_;
    const auto can_open = [&](uint64_t number, ScriptProcess* named) {
        Survey& found = survey(number, named);
        const bool has_lock = !found.in_natives.empty() || !found.clock.is_empty();
        close(found);
        return has_lock || visits_ - visits_before > most_visits_in_a_tick;
    };
    bool is_found = false;
    try {
        is_found = std::ranges::any_of(named_, [&](const auto& entry) {
            if (const auto stuck = stuck_.find(entry.first); stuck != stuck_.end() && entry.first > last_in_turn_) {
                visits_ += stuck->second.visits - 1;
                return visits_ - visits_before > most_visits_in_a_tick;
            }
            if (is_in_wider_skip(*entry.second)) return visits_ - visits_before > most_visits_in_a_tick;
            // A native may ask during a run, whose survey lists locks that have opened since.
            disturb(*entry.second);
            return can_open(entry.first, entry.second);
        });
        is_found = is_found || std::ranges::any_of(groups_, [&](const auto& entry) {
                       if (const auto own = surveys_.find(entry.first); own != surveys_.end()) close(own->second);
                       return can_open(entry.first, nullptr);
                   });
    } catch (const std::bad_alloc&) {
        is_found = true;
    }
    visits_ = visits_before;
    return is_found;
}

}  // namespace bide::runtime
