// A small host, with Objects, natives that lock and a fiber native, for the programs that starve it and soak it.
#pragma once

#include <array>
#include <bide/bide.hpp>
#include <map>
#include <string>
#include <string_view>

namespace bide::faults {

struct Walker {
    int steps = 0;
};

struct Game {
    explicit Game(bool collector_stress = false);

    /// Matches each walker with itself.
    [[nodiscard]] ObjectStore store();

    std::map<std::string, std::string, std::less<>> scripts;
    /// Printed lines, and errors as `!kind`, each with a `|` after it. Its room is reserved, so it takes no memory.
    std::string log;
    std::array<Walker, 3> walkers{};
    Vm vm;
};

}  // namespace bide::faults
