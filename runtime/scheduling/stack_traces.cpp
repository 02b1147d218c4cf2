#include "runtime/scheduling/stack_traces.hpp"

#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

constexpr size_t longest_thrown_text = 2000;

uint32_t line_at(const vm::Script& script, const vm::Word* pc) { return script.line_of(script.offset_at(pc)); }

// A process begun in a native has a frame of ScriptCache::native_caller, which keeps the place of the spawn.
ScriptLine spawn_line(const vm::Script& script, const vm::Word* pc, const Value* base) {
    if (!ScriptCache::keeps_place_of_spawn(script) || script.function_at(pc).parameters < 3) return {};
    const double line = base[2].as_number();
    return base[1].is<vm::String>() && line >= 1 && line < 1e9
               ? ScriptLine{base[1].as<vm::String>(), static_cast<uint32_t>(line)}
               : ScriptLine{};
}

// The record of a fiber native's call begins with the native.
const vm::Native* fiber_native_in(vm::Machine& machine, const vm::Frame& frame) {
    if (!ScriptCache::is_fiber_runner(machine.script_at(frame.pc))) return nullptr;
    const Value record = frame.environment().store->arguments;
    if (!record.is<vm::List>() || record.as<vm::List>()->size == 0) return nullptr;
    const Value native = record.as<vm::List>()->items[0];
    return native.is<vm::Native>() ? native.as<vm::Native>() : nullptr;
}

void add_frame(ScriptCache& scripts, std::vector<StackFrame>& frames, const vm::Word* pc, const Value* base) {
    const vm::Script& script = scripts.machine().script_at(pc);
    if (script.is_internal) {
        const ScriptLine place = base != nullptr ? spawn_line(script, pc, base) : ScriptLine{};
        if (place.script != nullptr) frames.push_back({"spawn", scripts.path_of(place.script->view()), place.line});
        return;
    }
    const std::string_view name = name_in_traces(script.function_at(pc));
    frames.push_back({std::string{name}, std::string{script.path}, line_at(script, pc)});
}

}  // namespace

std::string_view name_in_traces(const vm::Function& function) {
    if (function.role == vm::Function::Role::file) return "";
    if (function.role == vm::Function::Role::spawn_block) return "spawn";
    if (function.role == vm::Function::Role::branch) return "branch";
    return function.name != nullptr ? function.name->view() : "fn";
}

void add_stack(ScriptCache& scripts, std::vector<StackFrame>& frames, const ScriptProcess& process, size_t limit) {
    if (process.stack == nullptr) return;
    vm::Frame frame{process.pc, process.base};
    size_t placed = frames.size();
    for (uint32_t depth = process.depth; depth > 0 && frames.size() < limit; --depth, frame = frame.caller()) {
        if (const vm::Native* native = fiber_native_in(scripts.machine(), frame))
            frames.push_back({full_name_of(*native)});
        const size_t before = frames.size();
        add_frame(scripts, frames, frame.pc, frame.base);
        // A fiber native has no lines, so it takes the place of its call.
        for (; frames.size() > before && placed < frames.size(); ++placed) {
            frames[placed].file = frames.back().file;
            frames[placed].line = frames.back().line;
        }
    }
}

StackFrame first_frame_of(ScriptCache& scripts, const ScriptProcess& process) {
    if (process.stack == nullptr || process.depth == 0) return {};
    vm::Frame frame{process.pc, process.base};
    for (uint32_t depth = process.depth; depth > 1; --depth) frame = frame.caller();
    std::vector<StackFrame> frames;
    add_frame(scripts, frames, frame.pc, frame.base);
    return frames.empty() ? StackFrame{.function = "a native"} : std::move(frames.front());
}

ScriptLine script_line_of(vm::Machine& machine, const ScriptProcess& process) {
    vm::Frame frame{process.pc, process.base};
    for (uint32_t depth = process.stack != nullptr ? process.depth : 0; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = machine.script_at(frame.pc);
        if (!script.is_internal) return {script.lineage->name, line_at(script, frame.pc)};
        if (depth == 1) return spawn_line(script, frame.pc, frame.base);
    }
    return {};
}

std::vector<StackFrame> trace_of(ScriptCache& scripts, const ScriptProcess& process) {
    std::vector<StackFrame> frames;
    for (const ScriptProcess* strand = &process; frames.size() < vm::Fault::kept_frames;
         strand = strand->fork->parent) {
        add_stack(scripts, frames, *strand, vm::Fault::kept_frames);
        if (!strand->is_branch) break;
    }
    return frames;
}

Error describe_thrown(vm::Machine& machine, Value thrown) {
    const auto field = [&](std::string_view name) {
        if (!thrown.is<vm::Map>()) return Value::nil();
        return machine.maps.get(*thrown.as<vm::Map>(), Value::of(machine.strings.intern(name)));
    };
    const Value kind = field("kind");
    const Value message = field("message").is<vm::String>() ? field("message") : thrown;
    return {
        .kind = std::string{kind.is<vm::String>() ? kind.as<vm::String>()->view() : "thrown"},
        .message = message.is<vm::String>() ? std::string{message.as<vm::String>()->view()}
                                            : describe(machine, message, longest_thrown_text),
    };
}

Error describe_fault(ScriptCache& scripts, const ScriptProcess& process, const vm::Fault& fault) {
    Error error = describe_thrown(scripts.machine(), fault.value);
    if (fault.detail != nullptr) error.detail = fault.detail->view();
    for (const vm::Word* pc : std::span{fault.trace, std::min(fault.depth, vm::Fault::kept_frames)}) {
        add_frame(scripts, error.trace, pc, nullptr);
    }
    if (scripts.machine().script_at(process.pc).is_internal)
        add_stack(scripts, error.trace, process, vm::Fault::kept_frames);
    return error;
}

const vm::Native* fiber_native_of(vm::Machine& machine, const ScriptProcess& process) {
    return process.stack != nullptr ? fiber_native_in(machine, {process.pc, process.base}) : nullptr;
}

std::string full_name_of(const vm::Native& native) {
    if (native.owner == nullptr) return std::string{native.name->view()};
    return fmt::format("{}.{}", native.owner->name->view(), native.name->view());
}

}  // namespace bide::runtime
