// Which lines the tests reach, as LCOV.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "runtime/testing/player.hpp"
#include "vm/tally.hpp"

namespace bide::runner {

class Coverage {
public:
    /// Gives the tally for a test to count in.
    vm::Tally& add_test(const Venue& venue);

    /// Adds the scripts of each root that no test has loaded, and writes the file. `tests` are left out of a root.
    /// The report gets the total, and the scripts that do not compile. Errors: `file`.
    Status write(const TestOptions& options, const std::set<std::filesystem::path>& tests);

private:
    struct Root {
        Venue venue;
        vm::Tally tally{};
    };

    std::map<std::string, Root> roots_;
};

}  // namespace bide::runner
