// The runner behind `bide test`, for a game to run its script tests against its real natives. See
// docs/writing/testing.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bide/bide.hpp"

namespace bide {

/// The game's side of one test. The runner owns the VM, which outlives the world. An error from any of these fails
/// the test.
class TestWorld {
public:
    TestWorld() = default;
    TestWorld(const TestWorld&) = delete;
    TestWorld& operator=(const TestWorld&) = delete;
    virtual ~TestWorld() = default;

    /// Moves the game on by one tick. The runner then ticks the VM.
    virtual Status update() = 0;

    /// Whether a later `update` may still wake a script. A test ends when this is false and the VM is idle.
    [[nodiscard]] virtual bool is_busy() const = 0;

    /// True ends the test after this tick, with no deadlock.
    [[nodiscard]] virtual bool has_quit() const { return false; }

    /// How many answers this world has wanted from TestSetup::choices, whether or not there were enough. If it says,
    /// the runner warns of answers that are left over or run out.
    [[nodiscard]] virtual std::optional<std::uint64_t> choices_asked() const { return std::nullopt; }

    // Only TestChecks::stress needs the rest. It saves one world, makes the next, loads it, and destroys the first.

    /// Gives the host data for a save.
    [[nodiscard]] virtual Result<std::vector<std::uint8_t>> save() {
        return Error{"save", "the test world does not override TestWorld::save"};
    }

    /// Rebuilds the world from that data, and adds its objects to the store. The runner then loads the VM.
    virtual Status load(std::span<const std::uint8_t> /*host_data*/, ObjectStore& /*store*/) {
        return Error{"save", "the test world does not override TestWorld::load"};
    }

    /// Runs once the VM has loaded, to take back handles, and the tickets of Vm::pending_locks.
    virtual Status after_load() { return {}; }
};

/// What a world is told about its test. It lives as long as the world.
struct TestSetup {
    /// Adds a line to the output that `// expect:` comments are held against.
    std::function<void(std::string_view line)> print{};
    /// From the test's `// choose:` comments.
    std::vector<std::uint64_t> choices{};
};

/// Makes a fresh world, and binds the game's natives to a fresh VM.
using TestWorldFactory = std::function<std::unique_ptr<TestWorld>(Vm& vm, const TestSetup& setup)>;

/// Ways to run that must change nothing a script can see.
struct TestChecks {
    bool stress = false;  ///< Saves at the start and after every tick, and goes on in a new VM and world.
    bool collector_stress = false;
    bool no_optimise = false;
};

struct TestOptions {
    std::vector<std::string> paths{};  ///< Scripts, and folders to search outside those named `lib`.
    std::string root{};                ///< Where script names start. If it is empty, each test's own folder.
    std::string filter{};              ///< Runs only the tests with this in their path.
    std::string junit{};               ///< A file to write JUnit XML to, unless it is empty.
    std::string coverage{};            ///< A file to write LCOV to, unless it is empty. See docs/writing/tracing.md.
    double tick_seconds = 1.0 / 60;
    TestChecks checks{};
    /// Gets the report in pieces, each of whole lines. Without it the report goes to standard output.
    std::function<void(std::string_view text)> on_report{};
    std::string language{};              ///< For Vm::set_language. An entry that cannot be used is a warning.
    std::string source_language = "en";  ///< As in Options.
    /// As in Options. Each script that the interpreter runs all the same is a warning.
    const bide_compiled* compiled = nullptr;
};

struct TestSummary {
    std::size_t passed = 0;
    std::size_t failed = 0;
};

/// Runs each test in a world of its own, and reports the warnings and failures, and then `N passed, N failed`.
/// Errors: `file` for a bad path or root, no test at all, or a report that cannot be written; `usage` for an empty
/// factory; `memory`. A test that fails is no error.
[[nodiscard]] Result<TestSummary> run_tests(const TestOptions& options, const TestWorldFactory& factory);

}  // namespace bide
