#include "runtime/testing/stall_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "runtime/api/core.hpp"
#include "runtime/observe/describe.hpp"
#include "runtime/testing/lookahead.hpp"
#include "vm/hash.hpp"

namespace bide::runner {

using runtime::ScriptProcess;

/// The main process, or a branch or a process that it waits for, however indirectly.
struct StallWatch::Waiter {
    ScriptProcess* strand;
    std::size_t parent;  ///< The position of the one that waits for it. Main is its own.
    std::uint64_t site;  ///< A hash of the calls that lead to its lock, from main's first frame on.
    /// Ranks count all locks in the order that they were made. A block has that of its oldest branch.
    std::uint64_t rank = UINT64_MAX;
    bool is_stuck = false;

    [[nodiscard]] bool is_block() const { return strand->state == ScriptProcess::State::branched; }
};

namespace {

/// With more frames than this to go through, ticks are left out between two looks, so watching costs a tick little.
constexpr std::uint64_t frames_seen_in_a_tick = 16;

detail::Core& core_of(Player& player) { return *detail::Access::core(player.vm()); }

std::uint64_t site_of(runtime::Runtime& runtime, const ScriptProcess& strand, std::uint64_t site) {
    vm::Frame frame{strand.pc, strand.base};
    for (std::uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = runtime.script_at(frame.pc);
        site = vm::combine(vm::combine(site, script.fingerprint), script.offset_at(frame.pc));
    }
    return site;
}

ScriptProcess* awaited_by(const ScriptProcess& strand) {
    const bool awaits =
        strand.state == ScriptProcess::State::locked && strand.channel->key.kind == runtime::ChannelKey::Kind::process;
    return awaits ? strand.channel->key.awaited() : nullptr;
}

/// Whether its group's pace has kept it from going on ever since that tick.
bool is_held_by_group(const runtime::Scheduler& scheduler, const ScriptProcess& strand,
                      const std::optional<runtime::Sleep>& sleep, std::uint64_t since) {
    const runtime::GroupState* group = scheduler.groups.of(strand);
    if (group == nullptr || group->clock.game.ticks > since) return false;
    if (group->is_paused()) return sleep || strand.state == ScriptProcess::State::ready;
    return sleep && !sleep->is_in_ticks && group->clock.scale == 0 && sleep->left > runtime::Clock::tolerance;
}

}  // namespace

/// Each comes after the one that waits for it.
std::vector<StallWatch::Waiter> StallWatch::waiters_of(Player& player) {
    runtime::Runtime& runtime = core_of(player).runtime();
    runtime::Scheduler& scheduler = runtime.scheduler();
    ScriptProcess* main = scheduler.processes.oldest;
    while (main != nullptr && main->number < player.main_process()) main = main->newer;
    if (main == nullptr || main->number != player.main_process()) return {};

    std::vector<Waiter> waiters;
    const auto add = [&](ScriptProcess* strand, std::size_t parent) {
        // A listener has no frames.
        if (strand == nullptr || strand->stack == nullptr) return;
        waiters.push_back({strand, parent, site_of(runtime, *strand, waiters.empty() ? 0 : waiters[parent].site)});
    };
    add(main, 0);
    std::unordered_set<const ScriptProcess*> awaited;
    for (std::size_t index = 0; index < waiters.size(); ++index) {
        const ScriptProcess& strand = *waiters[index].strand;
        if (waiters[index].is_block()) {
            for (ScriptProcess* branch : strand.value.as<runtime::Fork>()->branches()) add(branch, index);
        } else if (scheduler.locks.is_closed(strand)) {
            waiters[index].rank = scheduler.locks.rank_of(strand);
            ScriptProcess* other = awaited_by(strand);
            if (other != nullptr && other != main && awaited.insert(other).second) add(other, index);
        } else if (strand.has_kept_wake()) {
            waiters[index].rank = strand.kept_rank;
        }
    }
    for (std::size_t index = waiters.size(); index-- > 1;) {
        Waiter& parent = waiters[waiters[index].parent];
        if (parent.is_block()) parent.rank = std::min(parent.rank, waiters[index].rank);
    }
    return waiters;
}

void StallWatch::before_tick(Player& player) {
    detail::Core& core = core_of(player);
    const std::uint64_t tick = player.vm().ticks();
    const std::uint64_t half = last_tick_ / 2;
    if (tick < half ? tick < next_look_ : tick > half && !changes_vm_) return;
    const std::vector<Waiter> waiters = waiters_of(player);
    if (tick <= half) {
        rank_at_half_ = core.scheduler().locks.last_rank;
        std::uint64_t frames = 0;
        for (const Waiter& waiter : waiters) {
            rank_when_first_seen_.try_emplace(waiter.site, rank_at_half_);
            frames += waiter.strand->depth;
        }
        next_look_ = tick + 1 + (frames / frames_seen_in_a_tick);
        if (tick < half) return;
        is_old_block_.assign(waiters.size(), true);
    }
    old_blocks_.clear();
    for (std::size_t index = 0; index < std::min(waiters.size(), is_old_block_.size()); ++index) {
        if (is_old_block_[index] && waiters[index].is_block())
            old_blocks_.push_back(core.wrap(waiters[index].strand->value));
    }
}

std::optional<Error> StallWatch::after_tick(Player& player) {
    const std::uint64_t tick = player.vm().ticks();
    if (tick <= last_tick_ / 2 || (tick < last_tick_ && !changes_vm_)) return std::nullopt;
    std::vector<Waiter> waiters = waiters_of(player);
    std::unordered_set<std::uint64_t> old_blocks;
    for (const Value& block : old_blocks_) old_blocks.insert(detail::peek(block).bits());
    is_old_block_.clear();
    for (const Waiter& waiter : waiters)
        is_old_block_.push_back(waiter.is_block() && old_blocks.contains(waiter.strand->value.bits()));
    if (tick < last_tick_) return std::nullopt;
    return find_stall(player, waiters);
}

std::optional<Error> StallWatch::find_stall(Player& player, std::vector<Waiter>& waiters) const {
    runtime::Runtime& runtime = core_of(player).runtime();
    std::optional<StackFrame> assertion;
    std::size_t cause = 0;
    // The branches of one `together for` are alike, and may be thousands.
    std::unordered_map<std::uint64_t, Outlook> outlooks;
    for (std::size_t index = 0; index < waiters.size(); ++index) {
        Waiter& waiter = waiters[index];
        const std::optional<runtime::Sleep> sleep = runtime.scheduler().locks.sleep_of(*waiter.strand);
        const bool is_held = is_held_by_group(runtime.scheduler(), *waiter.strand, sleep, last_tick_ / 2);
        const bool has_stayed =
            waiter.is_block() ? is_old_block_[index] : is_held || (waiter.rank <= rank_at_half_ && !sleep);
        if (!has_stayed || (index > 0 && !waiters[waiter.parent].is_stuck)) continue;
        if (assertion) {
            // A block or an `await` says little, so the report goes on to the first lock inside it.
            waiter.is_stuck = waiter.parent == cause;
            if (waiter.is_stuck) cause = index;
            continue;
        }
        if (!outlooks.contains(waiter.site)) outlooks.emplace(waiter.site, look_ahead(runtime, *waiter.strand));
        const Outlook& outlook = outlooks.at(waiter.site);
        const auto first_seen = rank_when_first_seen_.find(waiter.site);
        const bool has_come_back = first_seen != rank_when_first_seen_.end() && waiter.rank > first_seen->second;
        // It serves events for ever, and has run out of them.
        if (outlook.is_in_endless_loop && has_come_back) continue;
        waiter.is_stuck = true;
        assertion = outlook.assertion;
        cause = index;
    }
    if (!assertion) return std::nullopt;
    return describe_stall(player, waiters, cause, *assertion);
}

Error StallWatch::describe_stall(Player& player, const std::vector<Waiter>& waiters, std::size_t cause,
                                 const StackFrame& assertion) const {
    runtime::Runtime& runtime = core_of(player).runtime();
    const auto lock_text = [&](std::size_t index) {
        const std::optional<LockInfo> lock = runtime::lock_of(runtime, *waiters[index].strand);
        return lock ? lock->text : "a resume";
    };
    std::string lock = lock_text(0);
    if (cause != 0) {
        const ScriptProcess& root = waiters[cause].strand->root();
        const std::string who = &root == waiters[0].strand ? "a branch" : fmt::format("<Process {}>", root.number);
        lock += fmt::format(", where {} waits for {}", who, lock_text(cause));
    }
    Error error{.kind = "deadlock",
                .message = fmt::format("the main process is stuck before the assert at {}:{}, as it has spent the last "
                                       "{} ticks waiting for {}",
                                       assertion.file, assertion.line, last_tick_ / 2, lock),
                .trace = runtime::trace_of(runtime.scripts, *waiters[cause].strand),
                .process = player.main_process()};
    // A trace goes on through the parents of a branch, but not through those that await a process.
    for (std::size_t index = cause; index != 0; index = waiters[index].parent) {
        if (waiters[index].strand->is_branch) continue;
        for (StackFrame& frame : runtime::trace_of(runtime.scripts, *waiters[waiters[index].parent].strand))
            error.trace.push_back(std::move(frame));
    }
    return error;
}

}  // namespace bide::runner
