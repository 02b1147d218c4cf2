// Processes and branches as the protocol's threads.
#pragma once

#include <bide/debug.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace bide::debug {

/// A process has its own number, if that is small. All others are numbered as they are first seen.
class ThreadNumbers {
public:
    std::int64_t number_of(const ThreadId& thread);
    /// Empty for a number that no thread could have.
    [[nodiscard]] ThreadId thread_of(std::int64_t number) const;

    /// Stands for the threads that a list leaves out.
    static constexpr std::int64_t left_out = 1'000'000;

private:
    std::map<ThreadId, std::int64_t> numbers_;
    std::vector<ThreadId> threads_;
};

/// Such as `#7 npc/guard patrol() of <Sprite 2>, waiting for 3 ticks`.
std::string name_of(const ThreadInfo& thread);

}  // namespace bide::debug
