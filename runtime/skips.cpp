#include "runtime/skips.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/runtime.hpp"
#include "runtime/trace/tracer.hpp"

namespace bide::runtime {

using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

namespace {

// The order in which a tick would wake them. Shortening a sleep rounds it, so those this near count as level.
void sort_for_waking(std::span<Sleep> sleeps) {
    constexpr double level = 1e-8;
    std::ranges::sort(sleeps, {}, [](const Sleep& sleep) { return std::tuple{!sleep.is_in_ticks, sleep.left}; });
    for (auto first = sleeps.begin(); first != sleeps.end();) {
        const auto last = std::find_if(first, sleeps.end(), [&](const Sleep& sleep) {
            return sleep.is_in_ticks != first->is_in_ticks || sleep.left - first->left > level;
        });
        std::ranges::sort(first, last, {}, &Sleep::rank);
        first = last;
    }
}

}  // namespace

Skips::Skips(Runtime& runtime, Scheduler& scheduler)
    : runtime_{runtime},
      scheduler_{scheduler},
      named_{&runtime.memory},
      unvisited_{&runtime.memory},
      sleeps_{&runtime.memory} {}

void Skips::begin(ScriptProcess& process) {
    if (!process.has_ended()) named_.emplace(process.number, &process);
}

void Skips::end(const ScriptProcess& process) noexcept {
    const auto found = named_.find(process.number);
    if (found != named_.end() && found->second == &process) named_.erase(found);
}

// The first strand of its starter that awaits it, or null.
ScriptProcess* Skips::awaiting_starter(const ScriptProcess& process) noexcept {
    const Channel* channel = process.is_awaited ? scheduler_.channels.find(ChannelKey::end_of(process)) : nullptr;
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
        if (named_.contains(strand->root().number)) return true;
    }
    return false;
}

bool Skips::is_skipped(const ScriptProcess& process) noexcept {
    if (named_.empty() || process.has_ended()) return false;
    const uint64_t visits_before = visits_;
    const bool is_found = named_.contains(process.number) || is_skipped_through_starter(process);
    scheduler_.count_visit(std::exchange(visits_, visits_before) - visits_before);
    return is_found;
}

void Skips::survey(ScriptProcess& named) {
    sleeps_.clear();
    oldest_in_native_ = nullptr;
    // One skip inside another shares its clock.
    if (is_skipped_through_starter(named)) return;
    for (unvisited_.assign(1, &named); !unvisited_.empty();) {
        ScriptProcess& root = *unvisited_.back();
        unvisited_.pop_back();
        for_each_strand(root, [&](ScriptProcess& strand) { look_at(strand, root); });
    }
}

void Skips::look_at(ScriptProcess& strand, const ScriptProcess& root) {
    visits_ += strand.state == State::branched ? strand.value.as<Group>()->count : 1;
    if (!scheduler_.is_closed(strand)) return;
    if (!root.is_paused && runtime_.host.has_skip_handler(strand)) {
        if (oldest_in_native_ == nullptr || scheduler_.rank_of(strand) < scheduler_.rank_of(*oldest_in_native_))
            oldest_in_native_ = &strand;
    } else if (strand.state == State::locked && strand.channel->key.kind == ChannelKey::Kind::process) {
        ScriptProcess* awaited = strand.channel->key.awaited();
        if (awaited->starter == root.number && awaiting_starter(*awaited) == &strand) unvisited_.push_back(awaited);
    } else if (!root.is_paused && !strand.in_host_native) {
        if (const std::optional<Sleep> sleep = scheduler_.sleep_of(strand)) sleeps_.push_back(*sleep);
    }
}

// Tells whether it opened a lock.
bool Skips::advance(ScriptProcess& named) {
    survey(named);
    if (oldest_in_native_ != nullptr) {
        open(*oldest_in_native_, Wake::skip);
        return true;
    }
    if (!sleeps_.empty()) end_earliest_sleeps();
    return !sleeps_.empty();
}

// The clock moves in whole ticks, so that sleeps end in the order in which they would for someone watching.
void Skips::end_earliest_sleeps() {
    const double step = scheduler_.clock.last_step;
    const auto ticks_of = [step](const Sleep& sleep) {
        return sleep.is_in_ticks ? sleep.left : std::max(1.0, std::ceil((sleep.left - Clock::tolerance) / step));
    };
    double ticks = ticks_of(std::ranges::min(sleeps_, {}, ticks_of));
    const auto is_due = [&](const Sleep& sleep) { return ticks_of(sleep) <= ticks; };
    // Sleeps that end together must not be parted, or some would fall a tick behind. The game's next tick ends them.
    if (locks_ + static_cast<uint64_t>(std::ranges::count_if(sleeps_, is_due)) > most_locks_in_a_tick) {
        locks_ = most_locks_in_a_tick;
        ticks = std::max(ticks - 1, 0.0);
    }
    sort_for_waking(sleeps_);
    for (const Sleep& sleep : sleeps_) {
        if (is_due(sleep) && locks_ < most_locks_in_a_tick) {
            open(*sleep.strand, Wake::value);
        } else {
            const double passed = sleep.is_in_ticks ? ticks : ticks * step;
            scheduler_.put_to_sleep(*sleep.strand, sleep.is_in_ticks, std::max(sleep.left - passed, 0.0));
        }
    }
}

void Skips::open(ScriptProcess& strand, Wake how) noexcept {
    ++locks_;
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->woken(strand, "a skip");
    scheduler_.wake(strand, how, vm::Value::nil());
}

bool Skips::may_go_on() const noexcept {
    const uint64_t budget = runtime_.options.step_budget;
    return locks_ < most_locks_in_a_tick && visits_ < most_visits_in_a_tick && (budget == 0 || steps_ < budget);
}

void Skips::run() noexcept {
    locks_ = 0;
    visits_ = steps_ = 0;
    scheduler_.renew_budgets();
    for (bool has_advanced = true; std::exchange(has_advanced, false);) {
        // By number, as what runs may begin and end skips.
        for (auto next = named_.begin(); next != named_.end() && may_go_on();) {
            const uint64_t number = next->first;
            try {
                has_advanced |= advance(*next->second);
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is tried again in the next tick.
            }
            if (!scheduler_.ready.is_alone()) {
                scheduler_.drain_ready();
                // Watched, all that ran would have had new budgets by the next lock. What they use is added up instead.
                steps_ += scheduler_.renew_budgets();
            }
            next = named_.upper_bound(number);
        }
    }
}

// Its sleeps are known to the clock.
bool Skips::has_work() noexcept {
    const uint64_t visits_before = visits_;
    bool is_found = false;
    try {
        is_found = std::ranges::any_of(named_, [&](const auto& entry) {
            survey(*entry.second);
            return oldest_in_native_ != nullptr || visits_ - visits_before > most_visits_in_a_tick;
        });
    } catch (const std::bad_alloc&) {
        is_found = true;
    }
    visits_ = visits_before;
    return is_found;
}

}  // namespace bide::runtime
