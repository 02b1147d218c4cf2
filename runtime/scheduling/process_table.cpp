#include "runtime/scheduling/process_table.hpp"

#include <algorithm>

#include "runtime/scheduling/channels.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

Fork& ProcessTable::make_fork(ScriptProcess& parent, uint32_t count, bool is_race) {
    const uint32_t depth = parent.is_branch ? parent.fork->depth + 1 : 1;
    auto* fork = heap_.make<Fork>(sizeof(Fork) + count * sizeof(ScriptProcess*));
    *fork = {*fork, Fork::Verdict::open, is_race, count, 0, 0, 0, depth, &parent, &parent.root(), nullptr, nullptr};
    std::ranges::fill(fork->branches(), nullptr);
    return *fork;
}

ScriptProcess& ProcessTable::make_branch(Fork& fork, uint32_t position) {
    ScriptProcess& branch = make_blank();
    branch.is_branch = true;
    branch.fork = &fork;
    branch.number = position;
    branch.owner = fork.parent->owner;
    branch.group = fork.parent->group;
    branch.no_lock = fork.parent->no_lock;
    const std::span siblings = fork.branches();
    if (position == 0) fork.oldest = &branch;
    if (position > 0 && siblings[position - 1] != nullptr) (branch.older = siblings[position - 1])->newer = &branch;
    if (position + 1 < fork.count && siblings[position + 1] != nullptr)
        (branch.newer = siblings[position + 1])->older = &branch;
    return *(siblings[position] = &branch);
}

size_t ProcessTable::trace(vm::Cell& cell) {
    if (cell.kind == vm::Kind::fork) {
        auto& fork = static_cast<Fork&>(cell);
        heap_.mark(fork.fault);
        for (ScriptProcess* branch : fork.branches()) heap_.mark(branch);
        return fork.count;
    }
    auto& process = static_cast<ScriptProcess&>(cell);
    heap_.mark(process.value);
    if (process.has_ended()) heap_.mark(process.home());
    const bool has_channel = process.state == State::locked || process.state == State::listening;
    if (has_channel && process.channel->key.kind == ChannelKey::Kind::event) heap_.mark(process.channel->key.name());
    return sizeof(ScriptProcess) / sizeof(Value);
}

}  // namespace bide::runtime
