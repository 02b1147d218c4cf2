#include "runtime/tooling/saved_variables.hpp"

#include <limits>
#include <unordered_set>

#include "runtime/api/core.hpp"
#include "runtime/debug/variables.hpp"
#include "runtime/scheduling/stack_traces.hpp"
#include "vm/text.hpp"

namespace bide::tooling {

namespace {

constexpr std::size_t longest_variable_text = 200;

StackVariables variables_of(runtime::Runtime& machine, runtime::ScriptProcess& strand,
                            const std::vector<StackFrame>& stack, std::unordered_set<const vm::Store*>& shown) {
    std::vector<runtime::UserFrame> frames;
    for_each_user_frame(machine, strand, [&](const runtime::UserFrame& frame) {
        if (frame.strand == &strand) frames.push_back(frame);
        return frame.strand == &strand;
    });
    StackVariables all(stack.size());
    for (std::size_t position = stack.size(); position-- > 0 && !frames.empty();) {
        const runtime::UserFrame frame = frames.back();
        // A stack also lists fiber natives, and the place where a native was spawned.
        if (stack[position].function != runtime::name_in_traces(frame.script->function_at(frame.frame.pc))) continue;
        frames.pop_back();
        const auto add = [&](const std::vector<runtime::FrameVariable>& variables, bool is_top_level) {
            for (const runtime::FrameVariable& each : variables) {
                all[position].push_back({std::string{each.name->view()},
                                         describe(machine, *each.slot, longest_variable_text), is_top_level});
            }
        };
        add(locals_of(frame), false);
        if (shown.insert(frame.frame.environment().store).second) add(top_level_variables_of(frame), true);
    }
    return all;
}

}  // namespace

Result<InspectedSave> inspect_with_variables(std::span<const std::uint8_t> bytes, const Bundle& bundle) {
    // The host that made the save may have allowed any depth.
    const Vm scratch({.call_depth = std::numeric_limits<std::int32_t>::max(), .bundle = bundle});
    return detail::Core::enter<Result<InspectedSave>>(detail::Access::core(scratch), [&](detail::Core& core) {
        InspectedSave save{runtime::inspect_save(core.runtime(), runtime::unpack_save(bytes, default_save_size)), {}};
        std::unordered_set<const vm::Store*> shown;
        runtime::ScriptProcess* process = core.scheduler().processes.oldest;
        for (const ProcessInfo& info : save.contents.processes) {
            ProcessVariables& stacks = save.variables.emplace_back();
            for_each_strand(*std::exchange(process, process->newer), [&](runtime::ScriptProcess& strand) {
                const auto& stack = stacks.empty() ? info.stack : info.branches[stacks.size() - 1].stack;
                stacks.push_back(variables_of(core.runtime(), strand, stack, shown));
            });
        }
        return save;
    });
}

}  // namespace bide::tooling
