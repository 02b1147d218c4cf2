#include "tests/edits/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "tests/edits/damage.hpp"
#include "tests/properties/program.hpp"

namespace bide::edits {
namespace {

using properties::Dice;

// Sites that are near each other are edited together, since that is when one edit can hide another.
Numbers pick_sites(const std::vector<Edit>& sites, Dice& dice) {
    std::map<Edit, std::vector<std::size_t>> by_kind;
    for (std::size_t site = 0; site < sites.size(); ++site) by_kind[sites[site]].push_back(site);
    Numbers picked;
    for (std::size_t count = 1 + dice.below(2); count > 0; --count) {
        auto kind = std::next(by_kind.begin(), static_cast<std::ptrdiff_t>(dice.below(by_kind.size())));
        // These give a value another meaning.
        if (const auto found = by_kind.find(dice.below(2) == 0 ? Edit::reorder : Edit::insert);
            found != by_kind.end() && picked.empty() && dice.below(3) > 0) {
            kind = found;
        }
        const std::size_t site = kind->second.at(dice.below(kind->second.size()));
        picked.insert(site);
        for (std::size_t more = dice.below(2) * dice.below(4); more > 0; --more)
            picked.insert((site + sites.size() + dice.below(20) - std::min<std::size_t>(5, site)) % sites.size());
    }
    return picked;
}

std::string shown(std::string_view title, const Scripts& scripts, const Scripts& before = {}) {
    std::string text;
    for (const auto& [name, source] : scripts) {
        const auto old = before.find(name);
        if (old == before.end() || old->second != source) text += fmt::format("// {}/{}\n{}", title, name, source);
    }
    return text;
}

std::vector<Moment> play_and_save(Game& game) {
    std::vector<Moment> moments;
    for (game.start(); !game.world().has_ended; game.tick()) moments.push_back(game.save());
    return moments;
}

// What every version does, when it is played from start to end.
class Unbroken {
public:
    Unbroken(World world, bool is_ordered) : world_(std::move(world)), is_ordered_(is_ordered) {
        if (std::ranges::any_of(world_.deeds, [](const std::string& deed) { return deed.starts_with("error"); }))
            throw Violation{"the story runs with no error", fmt::format("{}\n", fmt::join(world_.deeds, ", "))};
    }

    // A line that one version lacks need not be said.
    void add_version(const Scripts& scripts, std::uint64_t seed) {
        Game game(scripts, seed);
        game.start();
        World other = game.finish();
        for (auto& [line, count] : world_.lines) count = std::min(count, other.lines[line]);
        compare(other, "the edit keeps the story's meaning", "played from the start");
    }

    void compare(World world, const std::string& property, const std::string& when) const {
        const bool is_same =
            is_ordered_ ? world.deeds == world_.deeds : std::ranges::is_permutation(world.deeds, world_.deeds);
        if (!is_same) {
            throw Violation{property, fmt::format("{}, it does\n    {}\nand not\n    {}\n", when,
                                                  fmt::join(world.deeds, ", "), fmt::join(world_.deeds, ", "))};
        }
        for (const auto& [line, count] : world_.lines) {
            if (world.lines[line] < count)
                throw Violation{"no line is skipped", fmt::format("{}, it skips \"{}\"\n", when, line)};
        }
    }

private:
    World world_;
    bool is_ordered_;  // A repeated line holds back its own thread alone.
};

bool has_fate(const LoadReport& report, ProcessFate fate) {
    return std::ranges::count(report.processes, fate, &ProcessReport::fate) > 0;
}

void load_and_count(Game& game, const Moment& moment, Tally& tally) {
    const LoadReport report = game.load(moment);
    const bool stays = has_fate(report, ProcessFate::on_old_source);
    if (!stays && !has_fate(report, ProcessFate::moved)) return;
    ++tally.loads;
    if (!stays) ++tally.moved_at_once;
    game.tick();
    if (!stays || (!game.world().has_ended && game.old_frames().empty())) ++tally.moved_within_a_lock;
}

std::string listed(const std::set<Place>& places) {
    std::string text;
    for (const Place& place : places) text += fmt::format(" {}:{}", place.file, place.line);
    return text;
}

void try_moves(const Story& story, const Scripts& patched, const Scripts& patched_again, std::uint64_t seed,
               Tally& tally) {
    Game original(story.scripts, seed);
    const std::vector<Moment> moments = play_and_save(original);
    Unbroken unbroken(original.world(), story.has_one_thread);
    unbroken.add_version(patched, seed);
    Unbroken unbroken_chain = unbroken;
    unbroken_chain.add_version(patched_again, seed);

    for (std::size_t ticks = 0; ticks < moments.size(); ++ticks) {
        const std::string when = fmt::format("saved at tick {}", ticks);
        Game loaded(patched, seed);
        load_and_count(loaded, moments[ticks], tally);
        unbroken.compare(loaded.finish(), "a load changes no effect", when);
        if ((seed + ticks) % 4 != 0) continue;
        Game streamed(story.scripts, seed);
        streamed.load(moments[ticks]);
        streamed.reload_while_stowed(patched);
        unbroken.compare(streamed.finish(), "a patch to a parcel changes no effect", when);
    }
    for (std::size_t ticks = 0; ticks < moments.size(); ++ticks) {
        Game reloaded(story.scripts, seed);
        reloaded.load(moments[ticks]);
        reloaded.reload(patched);
        if (story.scripts.size() > 1) {
            Game recompiled(story.scripts, seed);
            recompiled.load(moments[ticks]);
            recompiled.reload(patched, false);
            if (recompiled.old_frames() != reloaded.old_frames()) {
                throw Violation{"relinking leaves the same frames behind",
                                fmt::format("reloaded at tick {}, it leaves{}\nand not{}\n", ticks,
                                            listed(reloaded.old_frames()), listed(recompiled.old_frames()))};
            }
        }
        const std::size_t delay = Dice(seed + ticks).below(3);
        for (std::size_t tick = 0; tick < delay; ++tick) reloaded.tick();
        const Moment later = reloaded.save();
        unbroken.compare(reloaded.finish(), "a reload changes no effect", fmt::format("reloaded at tick {}", ticks));
        Game chained(patched_again, seed);
        chained.load(later);
        unbroken_chain.compare(chained.finish(), "a second patch changes no effect",
                               fmt::format("patched at ticks {} and {}", ticks, ticks + delay));
    }
}

void expect_named(const Forecast& forecast, const std::set<Place>& places, std::string_view kind, std::size_t ticks) {
    for (const Place& place : places) {
        if (forecast.staying.contains(place)) continue;
        throw Violation{fmt::format("compat names each {} that stays", kind),
                        fmt::format("saved at tick {}, one stays at {}:{}\n", ticks, place.file, place.line)};
    }
}

void try_forecast(const Scripts& scripts, const Scripts& patched, std::uint64_t seed, Tally& tally) {
    const Forecast forecast = Game(scripts, seed).forecast(patched);
    Game original(scripts, seed);
    std::size_t ticks = 0;
    for (const Moment& moment : play_and_save(original)) {
        Game game(patched, seed);
        const LoadReport report = game.load(moment);
        const std::set<Place> frames = game.old_frames();
        const std::set<Place> closures = game.old_closures();
        std::set<Place> listeners;
        for (const ProcessReport& process : report.processes) {
            const Place place{process.file, process.line};
            // Compat passes over the function of a deleted `on`, though a handler that is queued still runs it.
            const bool is_left_over =
                has_fate(report, ProcessFate::dropped) && process.reason.starts_with("its function has no match");
            if (process.fate == ProcessFate::on_old_source && !frames.contains(place) && !is_left_over)
                listeners.insert(place);
        }
        expect_named(forecast, frames, "frame", ticks);
        expect_named(forecast, listeners, "listener", ticks);
        expect_named(forecast, closures, "closure", ticks++);
        tally.frames_left += frames.size();
        tally.listeners_left += listeners.size();
        tally.closures_left += closures.size();
    }
}

}  // namespace

Trial plan_trial(std::uint64_t seed) {
    const std::vector<Edit> sites = write_story(seed, {}, {}).sites;
    Dice dice(~seed);
    return {seed, pick_sites(sites, dice), pick_sites(sites, dice)};
}

std::optional<Violation> check_effects(const Trial& trial, Tally& tally) {
    Numbers both;
    std::ranges::set_symmetric_difference(trial.first_patch, trial.second_patch, std::inserter(both, both.end()));
    const Story story = write_story(trial.seed, {}, trial.omitted_parts);
    const Scripts patched = write_story(trial.seed, trial.first_patch, trial.omitted_parts).scripts;
    const Scripts patched_again = write_story(trial.seed, both, trial.omitted_parts, trial.first_patch).scripts;
    ++tally.stories;
    try {
        try_moves(story, patched, patched_again, trial.seed, tally);
        return std::nullopt;
    } catch (Violation& violation) {
        const auto escapes = [&](const Scripts& before, const Scripts& after) {
            return Game(before, trial.seed).forecast(after).has_escape;
        };
        const bool is_chained = violation.detail.starts_with("patched at");
        if (violation.property.ends_with("changes no effect") || violation.property == "no line is skipped") {
            if (escapes(story.scripts, patched) ||
                (is_chained && (escapes(patched, patched_again) || escapes(story.scripts, patched_again)))) {
                ++tally.excused;
                return std::nullopt;
            }
        }
        violation.detail += shown("old", story.scripts) + shown("new", patched, story.scripts) +
                            shown("newest", patched_again, patched);
        return violation;
    }
}

std::optional<Violation> check_forecast(const Trial& trial, Tally& tally) {
    const Scripts scripts = write_story(trial.seed, {}, trial.omitted_parts).scripts;
    const Scripts patched =
        damaged(write_story(trial.seed, trial.first_patch, trial.omitted_parts).scripts, trial.seed);
    try {
        try_forecast(scripts, patched, trial.seed, tally);
        return std::nullopt;
    } catch (Violation& violation) {
        violation.detail += shown("old", scripts) + shown("new", patched, scripts);
        return violation;
    }
}

}  // namespace bide::edits
