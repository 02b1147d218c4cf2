#include "runtime/observe/tracer.hpp"

#include "runtime/observe/describe.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

namespace {

// The innermost line of a user's script. A branch that has only natives' frames is where its parent is.
StackFrame line_of(Runtime& runtime, const ScriptProcess& strand) {
    std::vector<StackFrame> frames = trace_of(runtime.scripts, strand);
    return frames.empty() ? StackFrame{} : std::move(frames.front());
}

std::string track_name_of(Runtime& runtime, const ScriptProcess& process) {
    if (process.state == State::listening)
        return fmt::format("process {}: listener for {}", process.number,
                           lock_of(runtime, process).value_or(LockInfo{}).text);
    const StackFrame first = first_frame_of(runtime.scripts, process);
    const std::string_view joint = first.function.empty() || first.file.empty() ? "" : " in ";
    return fmt::format("process {}: {}{}{}", process.number, first.function, joint, first.file);
}

// The built-in or native that a strand is stopped in.
std::string call_of(const ScriptProcess& strand, const LockInfo& lock) {
    if (!lock.native.empty() || strand.state == State::listening) return lock.native;
    switch (lock.kind) {
        case LockKind::event: return "lock";
        case LockKind::ticks: return "wait_ticks";
        case LockKind::time: return "wait";
        case LockKind::process: return "await";
        case LockKind::together: return "together";
        case LockKind::race: return "race";
        case LockKind::inbox: return "take";
        default: return "";
    }
}

std::string arguments_of(Runtime& runtime, const ScriptProcess& strand) {
    constexpr size_t most_shown = 8;
    if (!strand.in_host_native) return "";
    const std::span<Value> arguments = native_call_of(strand).arguments;
    std::string text;
    for (const Value argument : arguments.first(std::min(arguments.size(), most_shown)))
        text += (text.empty() ? "" : ", ") + describe(runtime, argument);
    return arguments.size() > most_shown ? text + ", ..." : text;
}

std::string_view why_branch_stops(const Fork& fork) {
    switch (fork.verdict) {
        case Fork::Verdict::done: return "another branch won the race";
        case Fork::Verdict::cancelled: return "its block was cancelled";
        default: return "another branch failed";
    }
}

}  // namespace

template <class Body>
void Tracer::record(Body body) noexcept {
    if (timeline_->follows(follower_) && !timeline_->is_finished()) quietly(body);
}

void Tracer::take_over() noexcept {
    Scheduler& scheduler = runtime_->scheduler();
    for (ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer)
        process->is_observed = true;
    tracks_.clear();
    follower_ = 0;
    if (timeline_->is_finished()) return;
    quietly([&] {
        follower_ = timeline_->follow(scheduler.locks.clock.ticks, scheduler.locks.clock.seconds);
        for (ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer)
            for_each_strand(*process, [&](ScriptProcess& strand) { open_lock(strand); });
        timeline_->drop_unseen();
    });
}

Timeline::Track& Tracer::track_of(ScriptProcess& strand) {
    std::vector<ScriptProcess*> unknown;
    for (ScriptProcess* next = &strand; !tracks_.contains(next); next = next->fork->parent) {
        unknown.push_back(next);
        if (!next->is_branch) break;
    }
    for (; !unknown.empty(); unknown.pop_back()) {
        ScriptProcess& next = *unknown.back();
        if (!next.is_branch) {
            tracks_.emplace(&next, &timeline_->track({next.number, 0, 0}, track_name_of(*runtime_, next)));
            continue;
        }
        const uint64_t process = next.root().number;
        const std::string depth = next.fork->depth > 1 ? fmt::format(" at depth {}", next.fork->depth) : "";
        tracks_.emplace(&next,
                        &timeline_->track({process, tracks_.at(next.fork->parent)->id, next.number},
                                          fmt::format("process {}: branch {}{}", process, next.number + 1, depth)));
    }
    return *tracks_.at(&strand);
}

void Tracer::open_lock(ScriptProcess& strand) {
    Timeline::Track& track = track_of(strand);
    const std::optional<LockInfo> lock = lock_of(*runtime_, strand);
    if (!lock) timeline_->close(track, "woken_by", "a load");
    if (!lock || track.open) return;
    const bool is_listener = strand.state == State::listening;
    const ScriptProcess* placed = is_listener ? runtime_->scheduler().running() : &strand;
    const StackFrame place = placed != nullptr ? line_of(*runtime_, *placed) : StackFrame{};
    const std::string call = call_of(strand, *lock);
    Timeline::Slice slice{
        is_listener ? "listen" : "lock", fmt::format("{}: {}", is_listener ? "listen" : call, lock->text), {}};
    if (place.line != 0) slice.name += fmt::format(" ({}:{})", place.file, place.line);
    slice.details.add("process", strand.root().number).add("waits_for", lock->text).add("call", call);
    slice.details.add("arguments", arguments_of(*runtime_, strand)).add("file", place.file).add("line", place.line);
    if (runtime_->scheduler().locks.has_groups)
        slice.details.add("group", group_name_of(runtime_->scheduler(), strand));
    timeline_->open(track, std::move(slice));
}

Tracer::Cause Tracer::act(std::string_view category, std::string_view name, Details details) {
    ScriptProcess* actor = runtime_->scheduler().running();
    if (actor == nullptr || actor->has_ended() || !actor->root().is_observed)
        return {"the host", timeline_->mark(Timeline::host_track, category, name, details)};
    const StackFrame place = line_of(*runtime_, *actor);
    details.add("process", actor->root().number).add("file", place.file).add("line", place.line);
    return {fmt::format("process {} at {}:{}", actor->root().number, place.file, place.line),
            timeline_->mark(track_of(*actor).id, category, name, details)};
}

void Tracer::mark_effect(ScriptProcess& strand, std::string_view category, std::string_view name, const Cause& cause) {
    const Timeline::Mark mark = timeline_->mark(track_of(strand).id, category, name,
                                                Details{}.add("process", strand.root().number).add("by", cause.text));
    if (cause.mark) timeline_->arrow(*cause.mark, mark);
}

// An arrow to the lock itself would point back to where that began.
void Tracer::wake(ScriptProcess& strand, const Cause& cause) {
    if (!tracks_.contains(&strand)) return;
    if (timeline_->close(track_of(strand), "woken_by", cause.text) && cause.mark)
        mark_effect(strand, "wake", "woken", cause);
}

void Tracer::loaded() noexcept { take_over(); }

void Tracer::ticking() noexcept {
    // A repair shares its number with a process, so it must not get a track.
    if (runtime_->single_statement != nullptr) return;
    if (!timeline_->follows(follower_) && !timeline_->is_finished()) take_over();
}

void Tracer::ticked() noexcept {
    record([&] {
        const Scheduler& scheduler = runtime_->scheduler();
        timeline_->set_clock(scheduler.locks.clock.ticks, scheduler.locks.clock.seconds);
        scheduler.locks.ready.for_each([&](const Link& link) {
            ScriptProcess& strand = *link.process;
            if (&link == &strand.queue) wake(strand, {"the clock"});
        });
    });
}

void Tracer::began(ScriptProcess& process) noexcept {
    ticking();
    process.is_observed = true;
    record([&] {
        if (process.state == State::listening) return open_lock(process);
        mark_effect(process, "start", "started",
                    raise_ ? *raise_ : act("spawn", fmt::format("start process {}", process.number)));
    });
}

void Tracer::entered(ScriptProcess& process) noexcept {
    record([&] {
        const std::string_view group = group_name_of(runtime_->scheduler(), process);
        act("enter", fmt::format("enter <Group {}>", group), Details{}.add("group", group));
    });
}

void Tracer::locked(ScriptProcess& strand) noexcept {
    if (strand.root().is_observed) record([&] { open_lock(strand); });
}

void Tracer::failed(ScriptProcess& strand, const Error& error) noexcept {
    record([&] {
        Details details;
        details.add("process", error.process).add("kind", error.kind).add("message", error.message);
        if (!error.trace.empty()) details.add("file", error.trace.front().file).add("line", error.trace.front().line);
        const uint64_t track = strand.root().is_observed ? track_of(strand).id : Timeline::host_track;
        timeline_->mark(track, "error", "error: " + error.message, details);
    });
}

void Tracer::ending(ScriptProcess& strand, State how) noexcept {
    if (!strand.root().is_observed) return;
    // A branch that never locked, such as an import, is not worth a track.
    if (strand.is_branch && !tracks_.contains(&strand)) return;
    record([&] {
        const std::string_view name = how == State::finished ? "finished"
                                      : how == State::failed ? "failed"
                                                             : "cancelled";
        const Cause cause{
            fmt::format("the end of process {}", strand.root().number),
            timeline_->mark(track_of(strand).id, "end", name, Details{}.add("process", strand.root().number))};
        if (const Channel* channel = runtime_->scheduler().locks.channels.find(ChannelKey::end_of(strand)))
            channel->waiters.for_each([&](const Link& link) { wake(*link.process, cause); });
    });
    tracks_.erase(&strand);
    if (!strand.is_branch && timeline_->follows(follower_)) timeline_->drop_tracks(strand.number);
}

void Tracer::woken(ScriptProcess& strand, std::string_view cause) noexcept {
    record([&] { wake(strand, {std::string{cause}}); });
}

void Tracer::answering(ScriptProcess& holder, bool is_failure) noexcept {
    record([&] { wake(holder, act("answer", is_failure ? "fail a ticket" : "complete a ticket")); });
}

void Tracer::giving_turn(ScriptProcess& taker, const ScriptProcess& inbox) noexcept {
    record([&] {
        wake(taker, raise_ ? *raise_ : Cause{inbox.has_ended() ? "the end of its inbox" : "a payload that was left"});
    });
}

void Tracer::cancelling(ScriptProcess& strand) noexcept {
    if (!strand.root().is_observed || (strand.is_branch && !tracks_.contains(&strand))) return;
    record([&] {
        Cause cause;
        if (strand.is_branch) {
            cause.text = fmt::format("a cancel, as {}", why_branch_stops(*strand.fork));
        } else if (strand.is_doomed) {
            cause.text = "a cancel, as its owner was destroyed";
        } else if (strand.cancel_requested) {
            cause.text = "a cancel that came while it ran";
        } else {
            cause = act("cancel", fmt::format("cancel process {}", strand.number));
            cause.text = "a cancel by " + cause.text;
        }
        wake(strand, cause);
    });
}

void Tracer::destroying(ObjectSlot& object) noexcept {
    std::vector<ScriptProcess*> waiters;
    record([&] {
        for (const Channel* channel = object.channels; channel != nullptr; channel = channel->next_of_object)
            channel->waiters.for_each([&](const Link& link) { waiters.push_back(link.process); });
        if (waiters.empty() && object.owned.is_alone()) return;
        const std::string name = describe(*runtime_, Value::of(&object));
        Cause cause = act("destroy", "destroy " + name);
        cause.text = fmt::format("the destruction of {} by {}", name, cause.text);
        for (ScriptProcess* waiter : waiters) wake(*waiter, cause);
    });
}

Tracer::Cause Tracer::note_raise(ObjectSlot* object, vm::String* event, Value payload) {
    const vm::String* name = runtime_->strings.find_interned(event);
    const Channel* channel =
        name != nullptr ? runtime_->scheduler().locks.channels.find(ChannelKey::event(object, name)) : nullptr;
    uint64_t heard = 0;
    uint64_t dropped = 0;
    std::vector<ScriptProcess*> waiters;
    if (channel != nullptr) {
        channel->waiters.for_each([&](const Link& link) {
            ScriptProcess& waiter = *link.process;
            if (waiter.state != State::listening) waiters.push_back(&waiter);
            if (waiter.state != State::listening || (!waiter.is_paused && !waiter.is_doomed)) {
                ++heard;
            } else if (!waiter.is_doomed) {
                ++dropped;
            }
        });
    }
    std::string text = describe(*runtime_, Value::of(event));
    if (object != nullptr) text += " on " + describe(*runtime_, Value::of(object));
    Details details;
    details.add("event", text).add("payload", payload.is_nil() ? "" : describe(*runtime_, payload));
    details.add("heard_by", heard).add("paused_listeners", dropped);
    const std::string_view fate = dropped > 0 ? ": dropped by a paused listener" : heard > 0 ? "" : ": nobody waiting";
    Cause cause = act(fate.empty() ? "raise" : "unheard", fmt::format("raise {}{}", text, fate), details);
    for (ScriptProcess* waiter : waiters) wake(*waiter, cause);
    return cause;
}

void Tracer::raise(ObjectSlot* object, vm::String* event, Value payload) {
    ticking();
    record([&] { raise_ = note_raise(object, event, payload); });
    try {
        runtime_->scheduler().locks.raise(object, event, payload);
    } catch (...) {
        raise_.reset();
        throw;
    }
    raise_.reset();
}

}  // namespace bide::runtime
