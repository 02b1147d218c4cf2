// What all the processes of a VM at rest are doing, quickly enough to be shown in each frame.
#pragma once

#include <bide/vm.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bide::tooling {

/// Processes or branches on one line, with one kind of lock. All but `count` describes the oldest.
struct Crowd {
    std::size_t count = 0;
    std::uint64_t number = 0;
    std::string function{};  ///< The innermost of the user's own. Empty for a top level.
    std::string script{};    ///< Its name. Empty if it has no place, as an inbox has none.
    std::uint32_t line = 0;
    bool is_branch = false;
    bool is_paused = false;
    bool is_on_old_source = false;
    bool is_listener = false;

    std::optional<LockInfo> lock{};
    std::string built_in{};          ///< `every` or `wait_until`, if that made the lock.
    std::optional<double> left{};    ///< Of a sleep that will end, in its lock's unit.
    Value subject{};                 ///< The Object of the event, or the process that it awaits or takes from.
    std::vector<Value> arguments{};  ///< Of the native that made the lock.
};

struct Census {
    std::size_t processes = 0;
    std::vector<Crowd> crowds{};              ///< By age, but those of branches follow that of their process.
    std::vector<std::vector<Value>> lines{};  ///< The arguments of each line of dialogue that is under way.
};

/// It gives no more crowds and lines than are asked for. Errors: `memory`.
Result<Census> take_census(Vm& vm, std::size_t most_crowds, std::size_t most_lines);

}  // namespace bide::tooling
