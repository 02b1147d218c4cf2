// Tries the properties on the programs of a run of seeds.
#include <fmt/format.h>

#include <chrono>
#include <cstdio>

#include "tests/properties/program.hpp"
#include "tests/properties/properties.hpp"
#include "tests/properties/request.hpp"

namespace bide::properties {
namespace {

constexpr std::string_view usage =
    R"(usage: bide-properties [--seed N] [--count N | --seconds N] [--no-shrink] [--verbose]
Tries a program for each seed from N on, and stops at the first that fails. By default it tries the seeds 1 to 60.
A run of 60 or more must also reach every kind of saved state. --verbose prints each program, and what was reached.
)";
constexpr std::uint64_t quick_count = 60;
constexpr std::chrono::seconds longest_shrink{60};

void report_shrunk(Phrase& program, std::uint64_t seed, Violation violation) {
    const Clock::time_point deadline = Clock::now() + longest_shrink;
    shrink(program, [&](const std::string& text) {
        const auto found = Clock::now() < deadline ? check_properties(text, seed, nullptr) : std::nullopt;
        if (!found || found->property != violation.property) return false;
        violation = *found;
        return true;
    });
    fmt::print("It shrinks to this, where {}\n{}\n", violation.detail, text_of(program));
}

bool try_seed(const Request& request, std::uint64_t seed, Census* census) {
    Phrase program = generate(seed);
    const std::string text = text_of(program);
    if (request.is_verbose) fmt::print("// seed {}\n{}\n", seed, text);
    blame_a_crash_on(seed);
    const std::optional<Violation> violation = check_properties(text, seed, census);
    if (!violation) return true;
    fmt::print("FAIL seed {}: expected that {}\n{}", seed, violation->property, violation->detail);
    static_cast<void>(std::fflush(stdout));
    // Any program would shrink to some other mistake.
    if (request.shrinks && violation->property != "compiling succeeds") report_shrunk(program, seed, *violation);
    return false;
}

int run(const Request& request) {
    Census census = empty_census();
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
    while (failed == 0 && request.goes_on(passed, quick_count))
        ++(try_seed(request, request.seed + passed, &census) ? passed : failed);
    if (failed == 0 && passed >= quick_count) {
        for (const auto& [kind, count] : census) {
            if (request.is_verbose) fmt::print("saved {} times: {}\n", count, kind);
            if (count == 0) fmt::print("FAIL no save held {}\n", kind);
            ++(count > 0 ? passed : failed);
        }
    }
    fmt::print("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bide::properties

int main(int count, char** words) {
    return bide::properties::run_request({words + 1, words + count}, bide::properties::usage, bide::properties::run);
}
