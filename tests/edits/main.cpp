// Tries the promises of patching on the stories of a run of seeds.
#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "tests/edits/trial.hpp"
#include "tests/properties/request.hpp"

namespace bide::edits {
namespace {

using properties::Request;
using Check = std::optional<Violation> (*)(const Trial&, Tally&);

constexpr std::string_view usage =
    R"(usage: bide-edits [--seed N] [--count N | --seconds N] [--no-shrink] [--verbose]
Tries a story and its edits for each seed from N on, and stops at the first that fails. By default it tries the seeds
1 to 300. A run of that many must also move many of its frames, and excuse few stories. --verbose prints each story.
)";
constexpr std::uint64_t quick_count = 300;

Violation shrunk(Trial trial, Check check, Violation violation) {
    const std::size_t parts = write_story(trial.seed, {}, {}).parts;
    for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
        const auto attempt = [&](const Trial& smaller) {
            Tally unused;
            const std::optional<Violation> found = check(smaller, unused);
            if (!found || found->property != violation.property) return;
            has_shrunk |= found->detail.size() < violation.detail.size();
            trial = smaller;
            violation = *found;
        };
        for (const auto patch : {&Trial::second_patch, &Trial::first_patch}) {
            for (const std::size_t site : Numbers(trial.*patch)) {
                Trial smaller = trial;
                (smaller.*patch).erase(site);
                attempt(smaller);
            }
        }
        for (std::size_t part = 0; part < parts; ++part) {
            Trial smaller = trial;
            if (smaller.omitted_parts.insert(part).second) attempt(smaller);
        }
    }
    return violation;
}

bool try_seed(const Request& request, std::uint64_t seed, Tally& tally) {
    if (request.is_verbose) {
        for (const auto& [name, text] : write_story(seed, {}, {}).scripts)
            fmt::print("// seed {}: {}\n{}", seed, name, text);
    }
    properties::blame_a_crash_on(seed);
    const Trial trial = plan_trial(seed);
    for (const Check check : {check_effects, check_forecast}) {
        const std::optional<Violation> violation = check(trial, tally);
        if (!violation) continue;
        fmt::print("FAIL seed {}: expected that {}\n", seed, violation->property);
        static_cast<void>(std::fflush(stdout));
        fmt::print("{}", (request.shrinks ? shrunk(trial, check, *violation) : *violation).detail);
        return false;
    }
    return true;
}

double percent(std::uint64_t part, std::uint64_t whole) {
    return whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// A run in which nothing moves, nothing stays or all is excused would show nothing.
bool shows_enough(const Tally& tally) {
    return percent(tally.excused, tally.stories) <= 3 && percent(tally.moved_at_once, tally.loads) >= 50 &&
           tally.frames_left > 0 && tally.listeners_left > 0 && tally.closures_left > 0;
}

int run(const Request& request) {
    Tally tally;
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
    while (failed == 0 && request.goes_on(passed, quick_count))
        ++(try_seed(request, request.seed + passed, tally) ? passed : failed);
    fmt::print("Of {} loads, {:.1f}% moved at once and {:.1f}% within one lock. Of {} stories, {} were excused.\n",
               tally.loads, percent(tally.moved_at_once, tally.loads), percent(tally.moved_within_a_lock, tally.loads),
               tally.stories, tally.excused);
    fmt::print("Compat had named the {} frames, {} listeners and {} closures that stayed.\n", tally.frames_left,
               tally.listeners_left, tally.closures_left);
    if (failed == 0 && passed >= quick_count && !shows_enough(tally)) {
        fmt::print("FAIL the run shows too little\n");
        ++failed;
    }
    fmt::print("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bide::edits

int main(int count, char** words) {
    return bide::properties::run_request({words + 1, words + count}, bide::edits::usage, bide::edits::run);
}
