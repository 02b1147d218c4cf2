#include "tools/commands/process_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bide::tools {
namespace {

/// Branches nest 100,000 deep, and indenting them all would make the report quadratic.
constexpr std::uint32_t deepest_indent = 16;

void add_place(std::vector<std::string>& lines, std::size_t depth, const std::optional<LockInfo>& lock,
               const std::vector<StackFrame>& stack, const tooling::StackVariables* variables) {
    const std::string indent(2 * depth, ' ');
    if (lock) {
        lines.push_back(
            fmt::format("{}waiting for {}{}{}", indent, lock->text, lock->native.empty() ? "" : " in ", lock->native));
    }
    for (std::size_t position = 0; position < stack.size(); ++position) {
        const StackFrame& frame = stack[position];
        lines.push_back(fmt::format("{}at {}:{}{}{}", indent, frame.file, frame.line,
                                    frame.function.empty() ? "" : " in ", frame.function));
        if (variables == nullptr) continue;
        for (const auto& [name, text, is_top_level] : (*variables)[position])
            lines.push_back(fmt::format("{}  {}{} = {}", indent, is_top_level ? "top-level " : "", name, text));
    }
}

std::string heading_of(const ProcessInfo& process) {
    std::string text = fmt::format("<Process {}> {}", process.number, name_of(process.state));
    if (!process.group.empty() && process.group != "main") text += fmt::format(", in <Group {}>", process.group);
    if (process.paused) text += ", paused";
    if (process.stowed) text += ", stowed";
    if (process.skipping) text += ", skipping";
    if (process.payloads > 0) {
        text += fmt::format(", holding {} payload{}", process.payloads, process.payloads == 1 ? "" : "s");
    }
    if (process.owner != 0) text += fmt::format(", owned by object {}", process.owner);
    return text;
}

}  // namespace

const char* name_of(ProcessState state) {
    switch (state) {
        case ProcessState::running: return "running";
        case ProcessState::ready: return "ready";
        case ProcessState::locked: return "locked";
        case ProcessState::listening: return "listening";
        case ProcessState::finished: return "finished";
        case ProcessState::failed: return "failed";
        case ProcessState::cancelled: break;
    }
    return "cancelled";
}

std::vector<std::string> process_lines(const ProcessInfo& process, const tooling::ProcessVariables* variables) {
    std::size_t stacks = 0;
    const auto next_variables = [&] { return variables != nullptr ? &(*variables)[stacks++] : nullptr; };
    std::vector<std::string> lines{heading_of(process)};
    add_place(lines, 1, process.lock, process.stack, next_variables());
    for (const BranchInfo& branch : process.branches) {
        const std::size_t depth = std::min(branch.depth, deepest_indent);
        lines.push_back(std::string(2 * depth, ' ') + "branch");
        add_place(lines, depth + 1, branch.lock, branch.stack, next_variables());
    }
    return lines;
}

}  // namespace bide::tools
