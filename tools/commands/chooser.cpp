#include "tools/commands/chooser.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "tools/console/console.hpp"
#include "tools/stage/stage.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

bool means_back(std::string line) {
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
    return line == "b" || line == "B";
}

/// Empty for going back.
std::optional<std::uint64_t> ask_on_terminal(const std::vector<std::string>& options, bool can_go_back) {
    for (std::size_t index = 0; index < options.size(); ++index) {
        write_error(fmt::format("  {}) {}\n", index, printable(options[index])));
    }
    while (true) {
        write_error(fmt::format("Choose from 0 to {}{}: ", options.size() - 1, can_go_back ? ", or b to go back" : ""));
        const std::optional<std::string> line = os::read_typed_line();
        if (!line) return 0;
        if (can_go_back && means_back(*line)) return std::nullopt;
        if (const auto choice = runner::parse_count(*line); choice && *choice < options.size()) return choice;
    }
}

}  // namespace

void Chooser::before_tick(runner::Player& player) {
    auto* stage = dynamic_cast<Stage*>(&player.world());
    // A game that is too large to record is still played, with no way back to this tick.
    is_recorded_ = stage != nullptr && stage->may_ask() && player.record(history_).ok();
    while (is_recorded_ && earlier_.size() >= history_.size()) earlier_.pop_front();
}

Result<std::uint64_t> Chooser::ask(const std::vector<std::string>& options) {
    // An edit under --watch may have shortened the menu since it was answered.
    if (given_.size() < to_replay_.size() && to_replay_[given_.size()] < options.size()) {
        return given_.emplace_back(to_replay_[given_.size()]);
    }
    to_replay_.clear();
    if (phase_ != Phase::abandoning) {
        phase_ = Phase::playing;
        const bool can_go_back = given_.empty() ? !earlier_.empty() : is_recorded_;
        if (const auto choice = ask_on_terminal(options, can_go_back)) return given_.emplace_back(*choice);
        phase_ = Phase::abandoning;
    }
    return Error{"native", "the player has gone back"};
}

Status Chooser::after_tick(runner::Player& player) {
    if (!given_.empty()) {
        earlier_.push_back(std::exchange(given_, {}));
        // Going back must not pass over a choice.
        if (!is_recorded_) earlier_.clear();
    }
    history_.truncate(earlier_.size());
    to_replay_.clear();
    return std::exchange(phase_, Phase::playing) == Phase::abandoning ? go_back(player) : Status();
}

Status Chooser::go_back(runner::Player& player) {
    const Result<Save> save = history_.at(earlier_.size() - 1);
    const Result<LoadReport> loaded = save ? player.load(*save, load_options_) : save.error();
    if (!loaded) return Error{"save", "cannot go back: " + loaded.error().message};
    to_replay_ = std::move(earlier_.back());
    to_replay_.pop_back();
    // The tick is recorded anew when it is played again.
    earlier_.pop_back();
    history_.truncate(earlier_.size());
    phase_ = Phase::replaying;
    return {};
}

}  // namespace bide::tools
