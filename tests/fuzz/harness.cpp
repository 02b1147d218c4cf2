#include "tests/fuzz/harness.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "tools/stage/stage.hpp"

namespace bide::fuzz {

void expect(bool holds, std::string_view promise, std::string_view detail) {
    if (holds) return;
    fmt::print(stderr, "A promise is broken: {}\n{}\n", promise, detail);
    std::abort();
}

Scripts split_scripts(std::string_view input) {
    Scripts scripts;
    for (std::string_view name = "main";;) {
        const std::size_t end = input.find(script_mark);
        scripts.emplace(name, input.substr(0, end));
        if (end == std::string_view::npos) return scripts;
        input.remove_prefix(end + script_mark.size());
        name = input.substr(0, input.find('\n'));
        input.remove_prefix(std::min(name.size() + 1, input.size()));
    }
}

Run::Run(Scripts first_scripts, TestChecks checks, const Bundle& bundle)
    : scripts(std::move(first_scripts)), player(options(checks, bundle)) {}

runner::PlayOptions Run::options(TestChecks checks, const Bundle& bundle) {
    runner::PlayOptions play{.checks = checks};
    play.venue.factory = [](Vm& vm, const TestSetup& setup) {
        return std::make_unique<tools::Stage>(vm, setup, nullptr);
    };
    play.vm.loader = [this](std::string_view name) -> Result<Source> {
        const auto found = scripts.find(name);
        if (found == scripts.end()) return Error{"file", "there is none"};
        return Source{found->second, found->first + ".bide"};
    };
    play.vm.on_print = [this](std::string_view line) {
        has_met_limit |= transcript.size() > memory_cap;
        if (!has_met_limit) transcript.append(line).push_back('\n');
    };
    play.vm.on_error = [this](const Error& error) {
        has_met_limit |= error.kind == "budget" || error.kind == "memory" || transcript.size() > memory_cap;
        if (!has_met_limit) transcript += to_text(error);
    };
    play.vm.step_budget = step_budget;
    play.vm.memory_cap = memory_cap;
    play.vm.call_depth = 300;
    play.vm.save_size = memory_cap;
    play.vm.bundle = bundle;
    return play;
}

void Run::play(int ticks) {
    // Each process has a budget of its own, so a crowd of them may fairly take long.
    constexpr std::size_t largest_crowd = 300;
    for (int tick = 0; tick < ticks && !has_met_limit; ++tick) {
        const Status updated = player.world().update();
        const Status ticked = updated ? player.vm().tick(TestOptions().tick_seconds) : updated;
        expect(ticked || ticked.error().kind == "memory", "a tick fails only for lack of memory",
               ticked.error().message);
        const Result<std::vector<Process>> processes = player.vm().processes();
        has_met_limit |= !ticked || !processes || processes->size() > largest_crowd;
    }
}

}  // namespace bide::fuzz
