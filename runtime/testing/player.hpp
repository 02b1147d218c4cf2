// Plays one script in a world from start to end, for both `bide run` and tests.
#pragma once

#include <bide/testing.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bide::vm {
class Tally;
}

namespace bide::runner {

/// What a script runs against.
struct Venue {
    std::string root;  ///< Empty for the script's own folder.
    TestWorldFactory factory;
    bool has_stand_ins = false;
    /// Not empty if a world's `load` also works on one that has been played. It is the same for factories that are.
    std::string reusable_as{};
    bool has_menus = true;  ///< Whether its worlds use TestSetup::choices.
    std::string source_language = "en";
};

class Player;

struct PlayOptions {
    Options vm;
    Venue venue;
    std::vector<std::uint64_t> choices;
    TestChecks checks;
    double tick_seconds = TestOptions().tick_seconds;
    std::optional<std::uint64_t> ticks;
    std::function<void(Player& player)> before_tick{};
    std::function<Status(Player& player)> after_tick{};  ///< It may load an earlier state of this run.
    std::function<bool()> must_stop{};                   ///< Is asked between ticks.
    vm::Tally* tally = nullptr;  ///< Where statements are counted, if anywhere. It must outlive the Player.
    std::string language{};
    /// With Options::compiled, is told once of each script that does not run as that has it, and why.
    std::function<void(const std::string& warning)> on_interpreted{};
    /// Is told of each VM as it becomes the Player's, before any script has run in it.
    std::function<void(Vm& vm)> on_new_vm{};
};

/// Reads a list such as `0, 2`. Errors: `argument`.
Result<std::vector<std::uint64_t>> parse_choices(std::string_view text);

/// Reads a whole number in decimal digits alone.
std::optional<std::uint64_t> parse_count(std::string_view text);

/// Loads a save as Save::inspect does, into a VM with no bindings, which must then never run. Errors: `save`.
Status load_to_inspect(Vm& vm, std::span<const std::uint8_t> bytes);

/// Call `make_world`, `compile`, `start` or `load` first, and go on only if it succeeds.
class Player {
public:
    explicit Player(PlayOptions options);

    Status make_world();

    /// Makes the world and compiles the script, but runs nothing.
    Status compile(std::string_view script);

    /// Starts the main script and runs the ready queue.
    Status start(std::string_view script);

    /// The same after `compile`.
    Status run_main(std::string_view script);

    /// The same once more, with nothing left of the last run but its compiled scripts. The venue must be reusable.
    Status start_over(std::string_view script, std::vector<std::uint64_t> choices);

    /// Goes on in a new VM and world. A dry run only reports, and also takes the save of another host.
    Result<LoadReport> load(std::span<const std::uint8_t> bytes, const LoadOptions& options = {});
    Result<LoadReport> load(const Save& save, const LoadOptions& options = {});

    [[nodiscard]] Result<std::vector<std::uint8_t>> save();
    Status record(History& history);

    /// Ticks until the script quits, nothing can wake or the ticks run out. A deadlock goes to the VM's `on_error`,
    /// like a script's own errors. It fails only if the world cannot go on.
    Status play();

    [[nodiscard]] Vm& vm() { return scene_->vm; }
    [[nodiscard]] TestWorld& world() { return *scene_->world; }
    [[nodiscard]] bool ran_out_of_ticks() const { return ran_out_of_ticks_; }
    [[nodiscard]] std::uint64_t main_process() const { return main_process_; }
    [[nodiscard]] std::optional<std::uint64_t> choices_asked() const;
    [[nodiscard]] std::uint64_t asserts_run() const {
        return earlier_asserts_ + (scene_ ? detail::asserts_run(scene_->vm) : 0);
    }

private:
    struct Scene {
        explicit Scene(const Options& options) : vm(options) {}

        Vm vm;
        std::unique_ptr<TestWorld> world;
    };

    Result<std::unique_ptr<Scene>> make_scene();
    Status tick(std::uint64_t& ticks_played);
    Status play_ticks();
    void tell_of_interpreted();
    Status move_to_new_scene();
    Status check_main_ended();

    PlayOptions options_;
    TestSetup setup_;
    std::unique_ptr<Scene> scene_;
    std::vector<std::uint8_t> fresh_world_;  ///< The host data of a reusable world before its first run.
    std::string label_;
    std::set<std::string> interpreted_;
    /// The command's own worlds start no process, so in a save from a file the main one is the first.
    std::uint64_t main_process_ = 1;
    std::uint64_t earlier_asserts_ = 0;
    std::uint64_t earlier_choices_ = 0;
    bool ran_out_of_ticks_ = false;
};

}  // namespace bide::runner
