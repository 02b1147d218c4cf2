#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "vm/code.hpp"

namespace bide::vm {

// How often each statement has run, for profiles and coverage. It is no script memory, and may serve many machines in
// turn: the same file counts in the same place however often it is compiled.
class Tally {
public:
    enum class Kind : uint8_t { call, statement, round };

    struct Site {
        uint32_t line;
        uint64_t count = 0;
    };
    struct Body {
        Function::Role role;
        std::string name;  // Empty if it has none.
        uint32_t line;
        std::map<std::pair<uint32_t, Kind>, Site> sites{};  // By offset.
    };
    struct File {
        std::map<std::pair<uint32_t, Function::Role>, Body> bodies;  // By offset.
    };

    // By path and a hash of the source, so each version of a file is apart.
    std::map<std::pair<std::string, uint64_t>, File> files;
    // Called after each count, if it is set. It is the one way into an endless loop that has no budget.
    std::function<void()> on_count;

    File& file_of(const Script& script);
    // What an Op::Tally adds to. It never moves.
    static uint64_t& counter(File& file, const Function& function, Kind kind, uint32_t offset);
};

}  // namespace bide::vm
