// A cutscene ends the same whenever it is skipped. The scenes are those of docs/writing/guide.md and scripts/cutscenes.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "runtime/testing/player.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tests {
namespace {

constexpr std::uint64_t longest_cutscene = 1000;  // In ticks.
constexpr std::size_t most_storylines = 16;
constexpr std::uint64_t ticks_between_saves = 13;
// A skip stops for a tick at each choice. Besides that, no scene here has enough locks to need more than this.
constexpr std::uint64_t longest_skip = 2;

constexpr const char* guide_path = BIDE_TESTS_FOLDER "/../docs/writing/guide.md";
constexpr const char* cutscenes_folder = BIDE_TESTS_FOLDER "/../scripts/cutscenes";

struct Cutscene {
    std::string name;
    Loader loader;
};

Cutscene cutscene_of(const std::string& name, const std::string& source) {
    return {name, [source](std::string_view) -> Result<Source> { return Source{source}; }};
}

// The guide's `bide` blocks with this comment on the line above. One with none is a cutscene, so a new one is tested.
std::vector<Cutscene> guide_blocks(std::string_view comment) {
    std::vector<Cutscene> found;
    std::ifstream guide(guide_path);
    std::string above;
    int number = 0;
    for (std::string line; std::getline(guide, line); above = line) {
        ++number;
        if (line != "```bide") continue;
        const std::string name = "writing-line-" + std::to_string(number);
        std::string source;
        for (++number; std::getline(guide, line) && line != "```"; ++number) source += line + '\n';
        if ((above.starts_with("<!--") ? above : "") == comment) found.push_back(cutscene_of(name, source));
    }
    return found;
}

std::vector<Cutscene> folder_cutscenes() {
    std::vector<Cutscene> found;
    for (const auto& entry : std::filesystem::directory_iterator(cutscenes_folder)) {
        if (entry.path().extension() != ".bide") continue;
        found.push_back({entry.path().stem().string(), directory(cutscenes_folder)});
    }
    return found;
}

using Answers = std::vector<std::uint64_t>;

// What a performance leaves behind.
struct Ending {
    std::map<std::string, std::string> globals;
    std::multiset<std::string> sprites;
    std::multiset<std::string> lines;  // A skip may change their order between branches.
    std::vector<std::vector<std::string>> questions;
    std::uint64_t ticks = 0;
};

// The first part in which two endings differ, or nothing.
std::string difference(const Ending& watched, const Ending& skipped) {
    const auto both = [&](const std::string& name, auto part) {
        return name + ": watched " + testing::PrintToString(watched.*part) + ", skipped " +
               testing::PrintToString(skipped.*part);
    };
    if (watched.globals != skipped.globals) return both("globals", &Ending::globals);
    if (watched.sprites != skipped.sprites) return both("sprites", &Ending::sprites);
    if (watched.lines != skipped.lines) return both("lines", &Ending::lines);
    if (watched.questions != skipped.questions) return both("questions", &Ending::questions);
    return {};
}

std::string sprite_state(const tools::Sprite& sprite) {
    std::ostringstream text;
    text.precision(17);
    text << sprite.name << " at " << sprite.x << ',' << sprite.y << " speed " << sprite.speed << " animation '"
         << sprite.animation << "' moving " << sprite.moving << " speaking " << sprite.speech_ticks;
    return text.str();
}

// A failure here is no difference between endings, so it must not pass for one.
template <class Outcome>
Outcome required(Outcome outcome) {
    if (!outcome) throw std::runtime_error(to_text(outcome.error()));
    return outcome;
}

// One run of a cutscene on the stage. Choices past the end of `answers` get 0.
class Performance {
public:
    Performance(const Cutscene& cutscene, const Answers& answers) : cutscene_(cutscene), answers_(answers) {}

    Ending watch() { return skip_at(longest_cutscene); }

    Ending skip_at(std::uint64_t tick) {
        runner::PlayOptions options = play_options(longest_cutscene);
        options.before_tick = [tick](runner::Player& playing) {
            if (playing.vm().ticks() == tick) skip_main(playing.vm());
        };
        runner::Player player(std::move(options));
        required(player.start(cutscene_.name));
        return finish(player);
    }

    // Goes on in a new VM and stage as soon as the skip is asked for, and again after each tick of it.
    Ending skip_and_save_at(std::uint64_t tick) {
        runner::Player first(play_options(tick));
        required(first.start(cutscene_.name));
        required(first.play());
        skip_main(first.vm());

        runner::PlayOptions options = play_options(longest_cutscene);
        options.checks.stress = true;
        runner::Player second(std::move(options));
        required(second.load(*required(first.save())));
        return finish(second);
    }

private:
    static void skip_main(Vm& vm) {
        if (const Result<Process> main = vm.find_process(1)) required(vm.skip(*main));
    }

    runner::PlayOptions play_options(std::uint64_t ticks) {
        runner::PlayOptions options;
        options.ticks = ticks;
        options.vm.loader = cutscene_.loader;
        options.vm.on_print = [this](std::string_view line) { ending_.lines.emplace(line); };
        options.vm.on_error = [](const Error& error) { ADD_FAILURE() << to_text(error); };
        options.venue.factory = [this](Vm& vm, const TestSetup& setup) {
            return std::make_unique<tools::Stage>(vm, setup, [this](const auto& offered) { return answer(offered); });
        };
        return options;
    }

    std::uint64_t answer(const std::vector<std::string>& offered) {
        const std::size_t turn = ending_.questions.size();
        ending_.questions.push_back(offered);
        return turn < answers_.size() ? answers_[turn] : 0;
    }

    Ending finish(runner::Player& player) {
        required(player.play());
        if (player.ran_out_of_ticks()) throw std::runtime_error(cutscene_.name + " does not end");
        // Only a save lists every global and every Object.
        const Result<Save> save = required(Save::open(*required(player.vm().save())));
        const Result<SaveContents> contents = required(save->inspect());
        for (const GlobalInfo& global : contents->globals) ending_.globals[global.name] = global.text;
        for (const ObjectInfo& object : contents->objects) {
            ending_.sprites.insert(sprite_state(*reinterpret_cast<const tools::Sprite*>(object.pointer)));
        }
        ending_.ticks = player.vm().ticks();
        return std::move(ending_);
    }

    const Cutscene& cutscene_;
    const Answers& answers_;
    Ending ending_;
};

struct Storyline {
    Answers answers;
    Ending watched;
};

// Watches a cutscene once for each way through its choices, counting like an odometer.
std::vector<Storyline> storylines(const Cutscene& cutscene) {
    std::vector<Storyline> found;
    Answers answers;
    while (found.size() < most_storylines) {
        const Ending watched = Performance(cutscene, answers).watch();
        answers.resize(watched.questions.size());
        found.push_back({answers, watched});
        while (!answers.empty() && ++answers.back() == watched.questions[answers.size() - 1].size()) answers.pop_back();
        if (answers.empty()) return found;
    }
    throw std::runtime_error(cutscene.name + " has too many ways through its choices");
}

void expect_same_ending(const Cutscene& cutscene, Ending (Performance::*skip)(std::uint64_t), std::uint64_t stride) {
    for (const auto& [answers, watched] : storylines(cutscene)) {
        SCOPED_TRACE(cutscene.name + " with the answers " + testing::PrintToString(answers));
        const std::uint64_t skip_ticks = answers.size() + longest_skip;
        ASSERT_GT(watched.ticks, skip_ticks) << "it is too short to show a skip";
        ASSERT_FALSE(watched.sprites.empty());
        for (std::uint64_t tick = 0; tick < watched.ticks; tick += stride) {
            const Ending skipped = (Performance(cutscene, answers).*skip)(tick);
            ASSERT_EQ(difference(watched, skipped), "") << "skipped at tick " << tick;
            ASSERT_LE(skipped.ticks, std::min(watched.ticks, tick + skip_ticks)) << "skipped at tick " << tick;
        }
    }
}

std::string first_difference(const Cutscene& cutscene) {
    for (const auto& [answers, watched] : storylines(cutscene)) {
        for (std::uint64_t tick = 0; tick < watched.ticks; ++tick) {
            std::string found = difference(watched, Performance(cutscene, answers).skip_at(tick));
            if (!found.empty()) return found;
        }
    }
    return {};
}

std::vector<Cutscene> all_cutscenes() {
    std::vector<Cutscene> found = guide_blocks("");
    for (Cutscene& cutscene : folder_cutscenes()) found.push_back(std::move(cutscene));
    return found;
}

TEST(SkipProperty, FindsTheCutscenesAndEveryWayThroughThem) {
    EXPECT_GE(guide_blocks("").size(), 6U);
    EXPECT_GE(folder_cutscenes().size(), 5U);

    std::vector<Answers> ways;
    for (const Storyline& way : storylines({"fortune", directory(cutscenes_folder)})) ways.push_back(way.answers);
    EXPECT_EQ(ways, (std::vector<Answers>{{0}, {1, 0}, {1, 1}, {1, 2}}));
}

TEST(SkipProperty, WatchedCutscenesPrintWhatTheyExpect) {
    std::string report;
    const Result<TestSummary> summary =
        run_tests({.paths = {cutscenes_folder}, .on_report = [&](std::string_view text) { report += text; }},
                  [](Vm& vm, const TestSetup& setup) { return std::make_unique<tools::Stage>(vm, setup, nullptr); });
    EXPECT_EQ(required(summary)->passed, folder_cutscenes().size()) << report;
}

TEST(SkipProperty, SkippingAtAnyTickEndsSoonerAndTheSame) {
    for (const Cutscene& cutscene : all_cutscenes()) expect_same_ending(cutscene, &Performance::skip_at, 1);
}

TEST(SkipProperty, SavingDuringTheSkipChangesNothing) {
    for (const Cutscene& cutscene : all_cutscenes()) {
        expect_same_ending(cutscene, &Performance::skip_and_save_at, ticks_between_saves);
    }
}

// These are what put a save between two ticks of one skip.
TEST(SkipProperty, ASkipStopsAtEachChoiceAndAfterManyLocks) {
    const Cutscene choices = cutscene_of("choices", "for (i in 0..3) { wait(1); Choose([i]); }");
    EXPECT_EQ(Performance(choices, {}).skip_and_save_at(0).ticks, 4U);
    EXPECT_EQ(Performance({"lanterns", directory(cutscenes_folder)}, {}).skip_and_save_at(0).ticks, 2U);
}

TEST(SkipProperty, TheGuidesWarningExampleIsCaught) {
    const std::vector<Cutscene> warnings = guide_blocks("<!-- differs when skipped -->");
    ASSERT_FALSE(warnings.empty());
    for (const Cutscene& cutscene : warnings) EXPECT_NE(first_difference(cutscene), "") << cutscene.name;
}

TEST(SkipProperty, EachExceptionThatTheGuideListsIsCaught) {
    const std::vector<std::pair<std::string, std::string>> exceptions = {
        {"sprites", "race { Move(a, 50, 0); wait(0.2); }"},
        {"sprites", "race { Move(a, 50, 0); Move(b, 10, 0); }"},
        {"questions", "race { { wait_ticks(2); Choose([1]); } wait_ticks(9); }"},
        {"globals", "Move(a, 20, 0); $arrived = time();"},
        {"globals", "spawn { wait(0.1); $ready = true; } Move(a, 20, 0); $was_ready = $ready;"},
        {"globals", "together { { Move(a, 20, 0); $last = 1; } { Move(b, 10, 0); $last = 2; } }"},
        {"lines", "together { Move(a, 20, 0); { wait(0.1); print(a.x); } }"},
        {"globals", "together { { Move(a, 20, 0); $a = random(); } { wait(0.1); $b = random(); } }"},
        {"lines", "wait(0.1); if (!skipping()) print(\"fanfare\");"},
    };
    for (const auto& [part, source] : exceptions) {
        const std::string found =
            first_difference(cutscene_of("exception", R"(a = CreateSprite("a"); b = CreateSprite("b"); )" + source));
        EXPECT_EQ(found.substr(0, found.find(':')), part) << source << '\n' << found;
    }
}

}  // namespace
}  // namespace bide::tests
