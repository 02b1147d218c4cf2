// Compiles generated programs in batches, and holds each to what the interpreter does.
#include <fmt/format.h>

#include <cstdio>
#include <list>

#include "tests/compiled/arithmetic.hpp"
#include "tests/compiled/library.hpp"
#include "tests/properties/program.hpp"
#include "tests/properties/properties.hpp"
#include "tests/properties/request.hpp"

namespace bide::properties {
namespace {

constexpr std::string_view compiled_usage = R"(usage: compiled-programs [--seed N] [--count N | --seconds N] [--verbose]
Tries two programs for each seed from N on: one of all the language, and one of arithmetic. By default it tries the
seeds 1 to 8. BIDE_COMPILER is the C++ compiler, with its flags. --verbose prints each program.
)";
constexpr std::uint64_t quick_seeds = 8;
constexpr std::uint64_t seeds_in_a_batch = 8;

struct Trial {
    std::uint64_t seed;
    std::string_view kind;
    std::string program;
};

std::uint64_t count_failures(const Request& request, const std::vector<Trial>& batch, bool is_everything) {
    std::list<Performance> unplayed;
    std::vector<Vm*> vms;
    vms.reserve(batch.size());
    // A game compiles its scripts with no sandbox, and the seed 0 has none.
    for (const Trial& trial : batch)
        vms.push_back(&unplayed.emplace_back(trial.program, 0, TestChecks(), Staging{.only_compiles = true}).vm());
    const bide_compiled& library = tests::library_of(vms, is_everything);

    std::uint64_t failed = 0;
    for (const auto& [seed, kind, program] : batch) {
        if (request.is_verbose) fmt::print("// seed {}, {}\n{}\n", seed, kind, program);
        blame_a_crash_on(seed);
        const std::optional<Violation> violation = check_compiled(program, seed, library);
        if (!violation) continue;
        ++failed;
        fmt::print("FAIL seed {}, {}: expected that {}\n{}", seed, kind, violation->property, violation->detail);
        static_cast<void>(std::fflush(stdout));
    }
    return failed;
}

int run_compiled(const Request& request) try {
    std::uint64_t seeds = 0;
    std::uint64_t failed = 0;
    while (failed == 0 && request.goes_on(seeds, quick_seeds)) {
        // Every other seed is compiled as a game's scripts are, with what gains nothing left to the interpreter.
        std::array<std::vector<Trial>, 2> halves;
        do {
            const std::uint64_t seed = request.seed + seeds++;
            halves.at(seed % 2).push_back({seed, "the language", text_of(generate(seed))});
            halves.at(seed % 2).push_back({seed, "arithmetic", generate_arithmetic(seed)});
        } while (seeds % seeds_in_a_batch != 0 && request.goes_on(seeds, quick_seeds));
        for (const std::size_t half : {0U, 1U}) {
            if (!halves.at(half).empty()) failed += count_failures(request, halves.at(half), half == 1);
        }
    }
    fmt::print("{} passed, {} failed\n", (2 * seeds) - failed, failed);
    return failed == 0 ? 0 : 1;
} catch (const Violation& violation) {
    fmt::print("FAIL: expected that {}\n{}", violation.property, violation.detail);
    return 1;
}

}  // namespace
}  // namespace bide::properties

int main(int count, char** words) {
    return bide::properties::run_request({words + 1, words + count}, bide::properties::compiled_usage,
                                         bide::properties::run_compiled);
}
