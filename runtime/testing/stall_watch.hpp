// Notices a main process that is stuck before an `assert`, while others keep the run going to its last tick.
#pragma once

#include <bide/bide.hpp>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/testing/player.hpp"

namespace bide::runner {

/// It watches one run, from the Player's hooks. docs/reference/command.md gives the rule. Members throw std::bad_alloc.
class StallWatch {
public:
    /// `changes_vm` says that each tick runs in a new VM.
    StallWatch(std::uint64_t last_tick, bool changes_vm) : last_tick_(last_tick), changes_vm_(changes_vm) {}

    void before_tick(Player& player);
    /// Gives a `deadlock` after the last tick, if main is stuck.
    std::optional<Error> after_tick(Player& player);

private:
    struct Waiter;

    static std::vector<Waiter> waiters_of(Player& player);
    std::optional<Error> find_stall(Player& player, std::vector<Waiter>& waiters) const;
    Error describe_stall(Player& player, const std::vector<Waiter>& waiters, std::size_t cause,
                         const StackFrame& assertion) const;

    std::uint64_t last_tick_;
    bool changes_vm_;
    std::uint64_t next_look_ = 0;
    /// For each place where main has been seen locked, the rank of the newest lock in the VM at that time.
    std::unordered_map<std::uint64_t, std::uint64_t> rank_when_first_seen_;
    std::uint64_t rank_at_half_ = 0;
    /// The `together` and `race` blocks that were under way at half time. They have no rank to be known by.
    std::vector<Value> old_blocks_;
    /// The same as positions among the waiters, which a save and a load keep.
    std::vector<bool> is_old_block_;
};

}  // namespace bide::runner
