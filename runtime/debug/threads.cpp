#include "runtime/debug/threads.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "runtime/observe/describe.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

namespace {

// The one that it began in, or else that a listener calls. Null for a native, and for what is in a parcel.
const vm::Function* first_function_of(Runtime& runtime, const ScriptProcess& strand) {
    if (strand.state == ScriptProcess::State::listening) {
        if (strand.value.is<vm::BoundMethod>()) return strand.value.as<vm::BoundMethod>()->function;
        return strand.value.is<vm::Closure>() ? strand.value.as<vm::Closure>()->function : nullptr;
    }
    const vm::Function* first = nullptr;
    vm::Frame frame{strand.pc, strand.base};
    for (uint32_t depth = strand.stack != nullptr ? strand.depth : 0; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = runtime.script_at(frame.pc);
        if (!script.is_internal) first = &script.function_at(frame.pc);
    }
    return first;
}

}  // namespace

void for_each_user_frame(Runtime& runtime, ScriptProcess& strand, const std::function<bool(const UserFrame&)>& visit) {
    for (ScriptProcess* each = &strand; each != nullptr; each = each->is_branch ? each->fork->parent : nullptr) {
        if (each->stack == nullptr) continue;
        vm::Frame frame{each->pc, each->base};
        for (uint32_t depth = each->depth; depth > 0; --depth, frame = frame.caller()) {
            vm::Script& script = runtime.script_at(frame.pc);
            if (!script.is_internal && !visit({each, &script, frame})) return;
        }
    }
}

UserFrame user_frame_at(Runtime& runtime, ScriptProcess& strand, size_t position) {
    UserFrame found{};
    size_t passed = 0;
    for_each_user_frame(runtime, strand, [&](const UserFrame& frame) {
        if (passed++ == position) found = frame;
        return found.strand == nullptr;
    });
    if (found.strand == nullptr) fail(vm::ErrorKind::argument, "the thread has no frame {}", position);
    return found;
}

FrameInfo describe_frame(const UserFrame& frame, uint32_t offset) {
    const vm::Script& script = *frame.script;
    const uint32_t line = script.line_of(offset);
    const uint32_t start = script.line_starts[line - 1];
    const std::string_view before = std::string_view{script.source}.substr(start, offset - start);
    const auto column = static_cast<uint32_t>(base::count_code_points(before) + 1);
    const auto surrogate_pairs =
        std::ranges::count_if(before, [](char byte) { return static_cast<uint8_t>(byte) >= 0xF0; });
    return {.function = std::string{name_in_traces(script.function_at(frame.frame.pc))},
            .script = std::string{script.name()},
            .path = std::string{script.path},
            .line = line,
            .column = column,
            .is_old = script.is_superseded,
            .utf16_column = column + static_cast<uint32_t>(surrogate_pairs)};
}

ThreadId thread_id_of(const ScriptProcess& strand) {
    ThreadId id{strand.number};
    for (const ScriptProcess* each = &strand; each->is_branch;) {
        each = each->fork->parent;
        id.push_back(each->number);
    }
    std::ranges::reverse(id);
    return id;
}

ThreadInfo describe_thread(Runtime& runtime, ScriptProcess& strand) {
    ThreadInfo info{.id = thread_id_of(strand)};
    const vm::Function* function = first_function_of(runtime, strand);
    if (function != nullptr && !function->script->is_internal) {
        info.script = function->script->name();
        info.function = name_in_traces(*function);
    } else if (vm::String* spawner = script_line_of(runtime, strand).script) {
        info.script = spawner->view();
        info.function = "spawn";
    }
    if (strand.owner != nullptr && !strand.owner->is_gone())
        info.owner = describe(runtime, vm::Value::of(strand.owner));
    if (const std::optional<LockInfo> lock = lock_of(runtime, strand)) info.waiting = lock->text;
    return info;
}

ScriptProcess* ThreadIndex::find_root(Runtime& runtime, uint64_t number) {
    // A repair has the number of another.
    if (ScriptProcess* running = runtime.scheduler().running(); running != nullptr && running->root().number == number)
        return &running->root();
    const uint64_t last = seen_.empty() ? 0 : seen_.back().number;
    if (number > last) {
        const ProcessTable& table = runtime.scheduler().processes;
        ScriptProcess* known = table.newest;
        while (known != nullptr && known->number > last) known = known->older;
        for (ScriptProcess* each = known != nullptr ? known->newer : table.oldest; each != nullptr;
             each = each->newer) {
            if (each != runtime.single_statement) seen_.push_back({each->number, each});
        }
    }
    const auto found = std::ranges::lower_bound(seen_, number, {}, &Seen::number);
    const bool lives = found != seen_.end() && found->process->number == number && !found->process->has_ended();
    return lives ? found->process : nullptr;
}

ScriptProcess* ThreadIndex::find(Runtime& runtime, const ThreadId& thread) {
    if (thread.empty()) return nullptr;
    ScriptProcess* strand = find_root(runtime, thread.front());
    for (const uint64_t position : std::span{thread}.subspan(1)) {
        if (strand == nullptr || strand->state != ScriptProcess::State::branched) return nullptr;
        const std::span branches = strand->value.as<Fork>()->branches();
        strand = position < branches.size() ? branches[static_cast<size_t>(position)] : nullptr;
    }
    return strand;
}

ScriptProcess& ThreadIndex::get(Runtime& runtime, const ThreadId& thread) {
    ScriptProcess* strand = find(runtime, thread);
    if (strand == nullptr) fail(vm::ErrorKind::argument, "the thread has ended, or never was");
    return *strand;
}

}  // namespace bide::runtime
