#include "runtime/observe/describe.hpp"

#include <cmath>

#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

namespace {

constexpr size_t longest_thrown_text = 2000;

uint32_t line_at(const vm::Script& script, const vm::Word* pc) { return script.line_of(script.offset_at(pc)); }

// A process begun in a native has a frame of ScriptCache::native_caller, which keeps the place of the spawn.
Place spawn_place(const vm::Script& script, const vm::Word* pc, const Value* base) {
    if (!ScriptCache::is_native_caller(script) || script.function_at(pc).parameters < 3) return {};
    const double line = base[2].as_number();
    return base[1].is<vm::String>() && line >= 1 && line < 1e9
               ? Place{base[1].as<vm::String>(), static_cast<uint32_t>(line)}
               : Place{};
}

// The record of a fiber native's call begins with the native.
const vm::Native* fiber_native_in(Runtime& runtime, const vm::Frame& frame) {
    if (!ScriptCache::is_fiber_runner(runtime.script_at(frame.pc))) return nullptr;
    const Value record = frame.environment().store->arguments;
    if (!record.is<vm::List>() || record.as<vm::List>()->size == 0) return nullptr;
    const Value native = record.as<vm::List>()->items[0];
    return native.is<vm::Native>() ? native.as<vm::Native>() : nullptr;
}

void add_frame(Runtime& runtime, std::vector<StackFrame>& frames, const vm::Word* pc, const Value* base) {
    const vm::Script& script = runtime.script_at(pc);
    if (script.is_internal) {
        const Place place = base != nullptr ? spawn_place(script, pc, base) : Place{};
        if (place.script != nullptr)
            frames.push_back({"spawn", runtime.scripts.path_of(place.script->view()), place.line});
        return;
    }
    const vm::Function& function = script.function_at(pc);
    std::string_view name = function.name != nullptr ? function.name->view() : "fn";
    if (function.role == vm::Function::Role::file) name = "";
    if (function.role == vm::Function::Role::spawn_block) name = "spawn";
    if (function.role == vm::Function::Role::branch) name = "branch";
    frames.push_back({std::string{name}, std::string{script.path}, line_at(script, pc)});
}

void add_stack(Runtime& runtime, std::vector<StackFrame>& frames, const ScriptProcess& process, size_t limit) {
    if (process.stack == nullptr) return;
    vm::Frame frame{process.pc, process.base};
    size_t placed = frames.size();
    for (uint32_t depth = process.depth; depth > 0 && frames.size() < limit; --depth, frame = frame.caller()) {
        if (const vm::Native* native = fiber_native_in(runtime, frame)) frames.push_back({full_name_of(*native)});
        const size_t before = frames.size();
        add_frame(runtime, frames, frame.pc, frame.base);
        // A fiber native has no lines, so it takes the place of its call.
        for (; frames.size() > before && placed < frames.size(); ++placed) {
            frames[placed].file = frames.back().file;
            frames[placed].line = frames.back().line;
        }
    }
}

}  // namespace

std::optional<LockInfo> lock_of(Runtime& runtime, const ScriptProcess& process) {
    LockInfo lock;
    if (const vm::Native* native = fiber_native_of(runtime, process)) lock.native = full_name_of(*native);
    if (process.in_host_native) lock.native = full_name_of(*native_call_of(process).native);
    if (process.state == State::branched) {
        const bool is_race = process.value.as<Group>()->is_race;
        lock.kind = is_race ? LockKind::race : LockKind::together;
        lock.text = is_race ? "the first of its branches" : "all of its branches";
        return lock;
    }
    if (process.state != State::listening && !runtime.scheduler().is_closed(process)) return std::nullopt;
    if (process.state == State::sleeping) {
        const double deadline = runtime.scheduler().sleepers()[process.sleeper_position].deadline;
        lock.kind = LockKind::time;
        lock.text = std::isinf(deadline) ? "ever" : fmt::format("time {:.6g}", deadline);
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
            lock.text = key.detail == ChannelKey::never ? "ever" : fmt::format("tick {}", key.detail);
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

StackFrame first_frame_of(Runtime& runtime, const ScriptProcess& process) {
    if (process.stack == nullptr || process.depth == 0) return {};
    vm::Frame frame{process.pc, process.base};
    for (uint32_t depth = process.depth; depth > 1; --depth) frame = frame.caller();
    std::vector<StackFrame> frames;
    add_frame(runtime, frames, frame.pc, frame.base);
    return frames.empty() ? StackFrame{.function = "a native"} : std::move(frames.front());
}

Place place_of(Runtime& runtime, const ScriptProcess& process) {
    vm::Frame frame{process.pc, process.base};
    for (uint32_t depth = process.stack != nullptr ? process.depth : 0; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = runtime.script_at(frame.pc);
        if (!script.is_internal) return {script.lineage->name, line_at(script, frame.pc)};
        if (depth == 1) return spawn_place(script, frame.pc, frame.base);
    }
    return {};
}

std::vector<StackFrame> trace_of(Runtime& runtime, const ScriptProcess& process) {
    std::vector<StackFrame> frames;
    for (const ScriptProcess* strand = &process; frames.size() < vm::Fault::kept_frames;
         strand = strand->group->parent) {
        add_stack(runtime, frames, *strand, vm::Fault::kept_frames);
        if (!strand->is_branch) break;
    }
    return frames;
}

Error describe_thrown(Runtime& runtime, Value thrown) {
    const auto field = [&](std::string_view name) {
        if (!thrown.is<vm::Map>()) return Value::nil();
        return runtime.maps.get(*thrown.as<vm::Map>(), Value::of(runtime.strings.intern(name)));
    };
    const Value kind = field("kind");
    const Value message = field("message").is<vm::String>() ? field("message") : thrown;
    return {
        .kind = std::string{kind.is<vm::String>() ? kind.as<vm::String>()->view() : "thrown"},
        .message = message.is<vm::String>() ? std::string{message.as<vm::String>()->view()}
                                            : describe(runtime, message, longest_thrown_text),
    };
}

Error describe_fault(Runtime& runtime, const ScriptProcess& process, const vm::Fault& fault) {
    Error error = describe_thrown(runtime, fault.value);
    if (fault.detail != nullptr) error.detail = fault.detail->view();
    for (const vm::Word* pc : std::span{fault.trace, std::min(fault.depth, vm::Fault::kept_frames)}) {
        add_frame(runtime, error.trace, pc, nullptr);
    }
    if (runtime.script_at(process.pc).is_internal) add_stack(runtime, error.trace, process, vm::Fault::kept_frames);
    return error;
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
        .paused = is_paused(process),
        .skipping = runtime.scheduler().skips.is_skipped(process),
        .payloads = process.is_inbox ? count_payloads(process) : 0,
    };
    for_each_strand(process, [&](const ScriptProcess& strand) {
        if (strand.is_branch) info.branches.push_back({strand.group->depth});
        add_stack(runtime, strand.is_branch ? info.branches.back().stack : info.stack, strand, SIZE_MAX);
        (strand.is_branch ? info.branches.back().lock : info.lock) = lock_of(runtime, strand);
    });
    return info;
}

const vm::Native* fiber_native_of(Runtime& runtime, const ScriptProcess& process) {
    return process.stack != nullptr ? fiber_native_in(runtime, {process.pc, process.base}) : nullptr;
}

std::string full_name_of(const vm::Native& native) {
    if (native.owner == nullptr) return std::string{native.name->view()};
    return fmt::format("{}.{}", native.owner->name->view(), native.name->view());
}

}  // namespace bide::runtime
