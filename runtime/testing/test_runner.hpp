// Runs and judges one test after another.
#pragma once

#include <bide/testing.hpp>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/testing/coverage.hpp"
#include "runtime/testing/expectations.hpp"
#include "runtime/testing/place.hpp"
#include "runtime/testing/player.hpp"
#include "runtime/testing/stall_watch.hpp"

namespace bide::runner {

struct Verdict {
    std::string failure;         ///< In whole lines. It is empty if the test passed.
    std::vector<Mark> warnings;  ///< They fail nothing.
};

/// Where the venue allows it, a test starts over in the VM of the one before. So a library that they share is compiled
/// once, and the time for a suite is not the product of their sizes.
class TestRunner {
public:
    /// The first two must outlive it. An interruption ends the test between two ticks.
    TestRunner(const TestOptions& suite, Coverage& coverage, std::function<bool()> is_interrupted)
        : suite_(suite), coverage_(coverage), is_interrupted_(std::move(is_interrupted)) {}
    TestRunner(const TestRunner&) = delete;
    TestRunner& operator=(const TestRunner&) = delete;
    ~TestRunner() = default;

    /// An error means that the test could not be run to its end.
    Result<Verdict> run(const std::filesystem::path& file, const Venue& venue);

private:
    /// What the Player's callbacks know of the test that is running.
    struct Test {
        Placement place;
        Expectations expected;
        ExpectedAsserts expected_asserts;
        StallWatch watch;
        Transcript transcript{};
        std::vector<Mark> interpreted{};
    };

    bool can_start_over(const std::filesystem::path& file, const Venue& venue);
    PlayOptions play_options(const Venue& venue);
    Status play(Player& player, bool starts_over);

    const TestOptions& suite_;
    Coverage& coverage_;
    std::function<bool()> is_interrupted_;
    std::optional<Test> test_;

    /// Of the test before, if another may start over in it.
    std::unique_ptr<Player> player_;
    Venue venue_;
    std::filesystem::path folder_;                                  ///< Where its loader looked, apart from the root.
    std::map<std::string, std::string, std::less<>> loaded_paths_;  ///< Of each script in its VM, by name.
};

}  // namespace bide::runner
