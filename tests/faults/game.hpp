// A small host, with Objects, dialogue, natives that lock and a fiber native, for the programs that starve and soak it.
#pragma once

#include <array>
#include <bide/bide.hpp>
#include <map>
#include <string>
#include <string_view>

namespace bide::faults {

/// Scripts and catalogues by their names.
using Files = std::map<std::string, std::string, std::less<>>;

/// A bundle of a release, which can load saves of the earlier one.
std::vector<std::uint8_t> pack(const Files& release, const Files& earlier = {});

struct Walker {
    int steps = 0;
};

struct Setting {
    bool collector_stress = false;
    std::uint64_t tick_budget = 0;
    Bundle bundle{};
};

/// Besides its `scripts` it has `sums`, which runs compiled. The player always takes the first option.
struct Game {
    explicit Game(const Setting& setting = {});

    /// Matches each walker with itself.
    [[nodiscard]] ObjectStore store();
    /// Confines the scripts of `mods/fish`.
    Status confine();

    Files scripts;
    /// Printed lines, and errors as `!kind`, each with a `|` after it. Its room is reserved, so it takes no memory.
    std::string log;
    /// The last line that was said.
    std::string heard;
    std::array<Walker, 3> walkers{};
    Vm vm;
};

}  // namespace bide::faults
