#include "runtime/testing/test_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/api/paths.hpp"

namespace bide::runner {
namespace {

/// So that a test with an endless loop of locks still ends.
constexpr std::uint64_t most_ticks = 100'000;

}  // namespace

Result<Verdict> TestRunner::run(const std::filesystem::path& file, const Venue& venue) {
    const Placement place = place_of(file, venue.root);
    const Result<Source> source = place.loader(place.name);
    if (!source) return source.error();
    const Result<Expectations> expected = read_expectations(source->bytes);
    if (!expected) return expected.error();
    test_ =
        Test{place, *expected, ExpectedAsserts(source->path, *expected), StallWatch(most_ticks, suite_.checks.stress)};

    // If the run fails or throws, its Player goes with it.
    std::unique_ptr<Player> player = std::move(player_);
    const bool starts_over = player && can_start_over(file, venue);
    if (!starts_over) {
        loaded_paths_.clear();
        player = std::make_unique<Player>(play_options(venue));
    }
    if (const Status played = play(*player, starts_over); !played) return played.error();

    Verdict verdict{judge(source->path, *expected, test_->transcript), find_warnings(*expected, test_->transcript)};
    verdict.warnings.insert(verdict.warnings.end(), test_->interpreted.begin(), test_->interpreted.end());
    if (!verdict.failure.empty() && player->ran_out_of_ticks())
        verdict.failure += fmt::format("stopped after {} ticks\n", most_ticks);
    if (!venue.reusable_as.empty() && !suite_.checks.stress) {
        player_ = std::move(player);
        venue_ = venue;
        folder_ = place.own_folder;
    }
    return verdict;
}

/// Each script that has been compiled must be the one that this test means by its name.
bool TestRunner::can_start_over(const std::filesystem::path& file, const Venue& venue) {
    if (venue.reusable_as != venue_.reusable_as || venue.root != venue_.root) return false;
    const Placement& place = test_->place;
    if (venue.source_language != venue_.source_language || (!suite_.language.empty() && place.own_folder != folder_))
        return false;
    const auto means_the_same = [&](const std::string& name) {
        const auto loaded = loaded_paths_.find(name);
        return loaded == loaded_paths_.end() || place.loader(name)->path == loaded->second;
    };
    if (!means_the_same(place.name) || (!place.is_inside_root && !means_the_same(paths::text(file.stem()))))
        return false;
    return place.own_folder == folder_ || std::ranges::all_of(loaded_paths_, [&](const auto& loaded) {
               return loaded.first.starts_with(outside_prefix) || means_the_same(loaded.first);
           });
}

PlayOptions TestRunner::play_options(const Venue& venue) {
    PlayOptions options{.venue = venue,
                        .choices = test_->expected.choices,
                        .checks = suite_.checks,
                        .tick_seconds = suite_.tick_seconds,
                        .ticks = most_ticks,
                        .language = suite_.language};
    if (!suite_.coverage.empty()) options.tally = &coverage_.add_test(venue);
    options.vm.compiled = suite_.compiled;
    options.on_interpreted = [this](const std::string& warning) { test_->interpreted.push_back({1, warning}); };
    options.vm.loader = [this](std::string_view name) {
        Result<Source> source = test_->place.loader(name);
        if (source) loaded_paths_.emplace(name, source->path);
        return source;
    };
    options.vm.on_print = [this](std::string_view text) { add_lines(test_->transcript.output, text); };
    options.vm.on_error = [this](const Error& error) {
        if (error.kind == "translation") return suite_.on_report(fmt::format("warning: {}\n", error.message));
        test_->transcript.errors.push_back(error);
        if (error.kind == "assert" && !test_->expected_asserts.take(error)) test_->transcript.was_stopped = true;
    };
    options.must_stop = [this] { return test_->transcript.was_stopped || is_interrupted_(); };
    options.before_tick = [this](Player& player) { test_->watch.before_tick(player); };
    options.after_tick = [this](Player& player) {
        if (std::optional<Error> stall = test_->watch.after_tick(player))
            test_->transcript.errors.push_back(std::move(*stall));
        return Status();
    };
    return options;
}

Status TestRunner::play(Player& player, bool starts_over) {
    Transcript& transcript = test_->transcript;
    const std::string& name = test_->place.name;
    if (Status started = starts_over ? player.start_over(name, test_->expected.choices) : player.start(name);
        !started) {
        transcript.diagnostics = started.error().diagnostics;
        return transcript.diagnostics.empty() ? started : Status();
    }
    if (Status played = player.play(); !played) return played;
    transcript.asserts = player.asserts_run();
    transcript.choices_asked = player.choices_asked();
    return {};
}

}  // namespace bide::runner
