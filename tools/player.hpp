// Plays one script on the stage from start to end, for both `run` and `test`.
#pragma once

#include <bide/bide.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tools/stage.hpp"

namespace bide::tools {

/// Ways to run that must change nothing a script can see.
struct Checks {
    bool stress = false;
    bool collector_stress = false;
    bool no_optimise = false;
};

struct PlayOptions {
    StageOptions stage;
    Checks checks;
    std::optional<std::uint64_t> ticks;
};

/// Reads a list such as `0, 2`. Errors: `argument`.
Result<std::vector<std::uint64_t>> parse_choices(std::string_view text);

/// Reads a whole number in decimal digits alone.
std::optional<std::uint64_t> parse_count(std::string_view text);

class Player {
public:
    explicit Player(PlayOptions options);

    Status start(std::string_view script) { return stage_->start(script); }
    Result<LoadReport> load(std::span<const std::uint8_t> bytes) { return stage_->load(bytes); }
    [[nodiscard]] Result<std::vector<std::uint8_t>> save() { return stage_->save(); }

    /// Ticks until the script quits, nothing can wake or the ticks run out. A deadlock goes to the VM's `on_error`,
    /// like a script's own errors. It fails only if the stage cannot go on.
    Status play();

    [[nodiscard]] bool ran_out_of_ticks() const { return ran_out_of_ticks_; }
    [[nodiscard]] std::uint64_t asserts_run() const { return earlier_asserts_ + stage_->asserts_run(); }

private:
    Status move_to_new_stage();

    PlayOptions options_;
    std::unique_ptr<Stage> stage_;
    std::uint64_t earlier_asserts_ = 0;
    bool ran_out_of_ticks_ = false;
};

}  // namespace bide::tools
