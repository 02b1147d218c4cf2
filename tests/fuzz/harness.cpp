#include "tests/fuzz/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "runtime/save/bundle_file.hpp"
#include "tools/stage/stage.hpp"

namespace bide::fuzz {

void expect(bool holds, std::string_view promise, std::string_view detail) {
    if (holds) return;
    fmt::print(stderr, "A promise is broken: {}\n{}\n", promise, detail);
    std::abort();
}

std::string& console() {
    static std::string text;
    return text;
}

std::string without_any_blanks(std::string_view text) {
    constexpr std::string_view blanks[] = {" ", "\t", "\n", "\v", "\f", "\r", "\u00A0", "\u2007", "\u202F", "\uFEFF"};
    std::string rest;
    while (!text.empty()) {
        const auto* blank = std::ranges::find_if(blanks, [&](std::string_view each) { return text.starts_with(each); });
        if (blank == std::end(blanks)) rest += text.front();
        text.remove_prefix(blank == std::end(blanks) ? 1 : blank->size());
    }
    return rest;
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
    const auto packed = runtime::BundleContents::of(bundle);
    const bool has_mod = scripts.contains("mod/a") || (packed != nullptr && packed->load("mod/a"));
    play.venue.factory = [has_mod](Vm& vm, const TestSetup& setup) {
        auto stage = std::make_unique<tools::Stage>(vm, setup, nullptr);
        if (has_mod) (void)vm.sandbox("mod", {.natives = {"Say", "Choose"}, .scripts = {"lib"}, .processes = 20});
        return stage;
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

bool is_crowded(Vm& vm) {
    constexpr std::size_t largest_crowd = 300;
    const Result<std::vector<Process>> processes = vm.processes();
    return !processes || processes->size() > largest_crowd;
}

void Run::play(int ticks) {
    for (int tick = 0; tick < ticks && !has_met_limit; ++tick) {
        const Status updated = player.world().update();
        const Status ticked = updated ? player.vm().tick(TestOptions().tick_seconds) : updated;
        expect(ticked || ticked.error().kind == "memory", "a tick fails only for lack of memory",
               ticked.error().message);
        has_met_limit |= !ticked || is_crowded(player.vm());
    }
}

}  // namespace bide::fuzz
