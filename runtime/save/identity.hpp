#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace bide::runtime {

class Runtime;

// What scripts can notice, of the things that most never look at.
struct Noticed {
    bool clock = false;
    // An Object that nothing refers to, as a host may find it again by name.
    bool stray_objects = true;
    bool every_seen_count = false;
    // For each id, the count from which all higher ones look the same.
    std::map<std::string, uint64_t, std::less<>> seen_counts{};

    bool operator==(const Noticed&) const = default;
};

// A hash of what a save would hold, less the dice and what differs between two ways to the same state: the clock, the
// numbers of processes, Objects and locks, and what only a patch reads. The scheduler must not be busy.
uint64_t identity_of(const Runtime& runtime, const Noticed& noticed);

}  // namespace bide::runtime
