#include "runtime/observe/describe.hpp"

#include <cmath>

#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

namespace {

// Nothing while the strand's clock is the game's.
std::string whose_clock(const Scheduler& scheduler, const ScriptProcess& strand) {
    const GroupState* group = scheduler.groups.of(strand);
    if (group == nullptr) return {};
    const std::string_view pace = group->is_paused()        ? ", which is paused"
                                  : group->clock.scale == 0 ? ", whose time scale is 0"
                                                            : "";
    if (group->is_main() && pace.empty() && group->clock.game.ticks == 0 && group->clock.scale == 1) return {};
    return fmt::format(" of <Group {}>{}", group->name->view(), pace);
}

}  // namespace

std::optional<LockInfo> lock_of(Runtime& runtime, const ScriptProcess& process) {
    LockInfo lock;
    if (const vm::Native* native = fiber_native_of(runtime, process)) lock.native = full_name_of(*native);
    if (process.in_host_native) lock.native = full_name_of(*native_call_of(process).native);
    if (process.state == State::branched) {
        const bool is_race = process.value.as<Fork>()->is_race;
        lock.kind = is_race ? LockKind::race : LockKind::together;
        lock.text = is_race ? "the first of its branches" : "all of its branches";
        return lock;
    }
    if (process.state != State::listening && !runtime.scheduler().locks.is_closed(process)) return std::nullopt;
    if (process.state == State::sleeping) {
        const double deadline = runtime.scheduler().locks.sleepers_of(process).of(process).deadline;
        lock.kind = LockKind::time;
        lock.text = std::isinf(deadline)
                        ? "ever"
                        : fmt::format("time {:.6g}{}", deadline, whose_clock(runtime.scheduler(), process));
        return lock;
    }
    if (process.is_paused_in_sleep()) {
        const bool is_in_ticks = process.state == State::paused_in_ticks;
        lock.kind = is_in_ticks ? LockKind::ticks : LockKind::time;
        lock.text = fmt::format("a resume, and then {:.6g} {}{}", process.sleep_left, is_in_ticks ? "tick" : "second",
                                process.sleep_left == 1 ? "" : "s");
        return lock;
    }
    const ChannelKey& key = process.channel->key;
    switch (key.kind) {
        case ChannelKey::Kind::event:
            lock.event = key.name()->view();
            lock.text = vm::quote(lock.event);
            if (key.object != nullptr) {
                lock.object = key.object->serial;
                lock.text += " on " + describe(runtime, Value::of(key.object));
            }
            break;
        case ChannelKey::Kind::tick:
            lock.kind = LockKind::ticks;
            lock.text = key.detail == ChannelKey::never
                            ? "ever"
                            : fmt::format("tick {}{}", key.detail, whose_clock(runtime.scheduler(), process));
            break;
        case ChannelKey::Kind::process:
            lock.kind = LockKind::process;
            lock.text = "the end of " + describe(runtime, Value::of(key.awaited()));
            break;
        case ChannelKey::Kind::inbox:
            lock.kind = LockKind::inbox;
            lock.text = "a payload in " + describe(runtime, Value::of(key.awaited()));
            break;
        case ChannelKey::Kind::ticket:
            lock.kind = LockKind::ticket;
            lock.text = "the game to answer";
            break;
    }
    return lock;
}

ProcessState state_of(const ScriptProcess& process) {
    if (process.is_active) return ProcessState::running;
    switch (process.state) {
        case State::ready: return ProcessState::ready;
        case State::listening: return ProcessState::listening;
        case State::finished: return ProcessState::finished;
        case State::failed: return ProcessState::failed;
        case State::cancelled: return ProcessState::cancelled;
        default: return ProcessState::locked;
    }
}

ProcessInfo describe_process(Runtime& runtime, ScriptProcess& process) {
    ProcessInfo info{
        .number = process.number,
        .state = state_of(process),
        .owner = process.owner != nullptr && !process.owner->is_gone() ? process.owner->serial : 0,
        .paused = is_paused(runtime.scheduler(), process),
        .skipping = runtime.scheduler().skips.is_skipped(process),
        .payloads = process.is_inbox ? count_payloads(process) : 0,
        .stowed = process.is_stub(),
        .group = std::string{process.has_ended() ? "" : group_name_of(runtime.scheduler(), process)},
    };
    for_each_strand(process, [&](const ScriptProcess& strand) {
        if (strand.is_branch) info.branches.push_back({strand.fork->depth});
        add_stack(runtime.scripts, strand.is_branch ? info.branches.back().stack : info.stack, strand, SIZE_MAX);
        (strand.is_branch ? info.branches.back().lock : info.lock) = lock_of(runtime, strand);
    });
    return info;
}

}  // namespace bide::runtime
