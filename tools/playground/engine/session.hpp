// A run with its past. Any tick of that is reached by a replay from the checkpoint before it.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tools/playground/engine/performance.hpp"

namespace bide::tools::playground {

struct Path {
    std::uint64_t seed = 0;
    std::deque<std::uint64_t> choices{};
};

/// A menu is asked in the middle of a tick, where nothing can wait. So a tick that meets one with no answer is undone,
/// and is played again once the player has chosen. Call `start` or `load` first.
class Session {
public:
    Session(Files files, std::string language) : files_(std::move(files)), language_(std::move(language)) {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    void start(const std::string& file, const Path& path);
    /// Gives the protocol's LoadReport.
    Json load(const Save& save);
    std::vector<std::uint8_t> save();

    void advance(std::uint64_t ticks, double milliseconds);
    void choose(std::uint64_t option);
    void skip(double milliseconds);
    void rewind(std::uint64_t wanted);
    void set_language(const std::string& language);

    [[nodiscard]] Performance& performance() const { return *performance_; }
    [[nodiscard]] std::uint64_t tick() const { return performance_->vm().ticks(); }
    [[nodiscard]] std::uint64_t earliest() const { return checkpoints_.empty() ? tick() : checkpoints_.begin()->first; }
    [[nodiscard]] std::uint64_t latest() const { return latest_; }
    /// Null unless the player must choose.
    [[nodiscard]] const std::vector<std::string>* menu() const { return question_ ? &question_->options : nullptr; }
    [[nodiscard]] const Transcript& transcript() const { return transcript_; }

private:
    using Milliseconds = std::chrono::duration<double, std::milli>;

    struct Checkpoint {
        Save save;
        std::size_t bytes = 0;
        bool has_main_failed = false;
    };

    struct Question {
        std::vector<std::string> options;
        Inputs inputs;  ///< With the answers to the earlier menus of its tick.
    };

    static Milliseconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

    void begin_history();
    [[nodiscard]] bool can_go_on() const;
    [[nodiscard]] Inputs recorded_inputs() const;
    bool play(Inputs inputs);
    void look_for_menu();
    void try_out(Inputs inputs);
    void undo_tick(Inputs inputs);
    void restore(std::uint64_t wanted);
    void drop_future();
    bool record();
    void take_checkpoint();

    Files files_;
    std::string language_;
    std::unique_ptr<Performance> performance_;
    std::optional<Question> question_;
    std::deque<std::uint64_t> planned_;  ///< What is left of the path, for the menus after `latest_`.

    std::uint64_t latest_ = 0;
    std::map<std::uint64_t, Inputs> inputs_;  ///< By the tick before, for those that had any.
    Transcript transcript_;
    std::map<std::uint64_t, Checkpoint> checkpoints_;
    History newest_{{.entries = 1, .bytes = 0}};  ///< Through it, checkpoints share their sources.
    std::size_t checkpoint_bytes_ = 0;
    Milliseconds until_checkpoint_{};  ///< Of time spent in ticks.
};

}  // namespace bide::tools::playground
