// What the statements of a run have cost, for a profile.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "vm/tally.hpp"

namespace bide::tooling {

using vm::Tally;

struct Cost {
    std::uint64_t self = 0;
    std::uint64_t count = 0;
};

/// By file, line and function.
using Costs = std::map<std::tuple<std::string, std::uint32_t, std::string>, Cost>;

struct Profile {
    Costs functions;
    Costs lines;
    std::uint64_t total = 0;
};

Profile add_up(const Tally& tally);

}  // namespace bide::tooling
