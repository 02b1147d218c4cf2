#include "tools/player.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

namespace bide::tools {

std::optional<std::uint64_t> parse_count(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    if (first == std::string_view::npos) return std::nullopt;
    const char* end = text.data() + text.find_last_not_of(" \t") + 1;
    std::uint64_t count = 0;
    const auto [stop, problem] = std::from_chars(text.data() + first, end, count);
    if (problem != std::errc() || stop != end) return std::nullopt;
    return count;
}

Result<std::vector<std::uint64_t>> parse_choices(std::string_view text) {
    std::vector<std::uint64_t> choices;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        const std::optional<std::uint64_t> choice = parse_count(text.substr(start, end - start));
        if (!choice) return Error{"argument", fmt::format("expected whole numbers such as 0,2 but got '{}'", text)};
        choices.push_back(*choice);
        start = end + 1;
    }
    return choices;
}

Player::Player(PlayOptions options) : options_(std::move(options)) {
    options_.stage.vm.collector_stress = options_.checks.collector_stress;
    options_.stage.vm.optimise = !options_.checks.no_optimise;
    stage_ = std::make_unique<Stage>(options_.stage);
}

Status Player::play() {
    for (std::uint64_t ticks = 0;; ++ticks) {
        if (options_.checks.stress) {
            if (Status moved = move_to_new_stage(); !moved) return moved;
        }
        if (stage_->has_quit()) return {};
        if (ticks == options_.ticks) {
            ran_out_of_ticks_ = true;
            return {};
        }
        if (!stage_->can_wake()) break;
        if (Status ticked = stage_->tick(); !ticked) return ticked;
    }
    if (const Status ended = stage_->check_main_ended(); !ended) options_.stage.vm.on_error(ended.error());
    return {};
}

Status Player::move_to_new_stage() {
    const Result<std::vector<std::uint8_t>> bytes = stage_->save();
    if (!bytes) return Error{"save", "--stress could not save: " + bytes.error().message};
    // The old sprites are still there while the new ones are made, so no address can stay the same.
    auto next = std::make_unique<Stage>(options_.stage);
    const Result<LoadReport> loaded = next->load(*bytes);
    if (!loaded) return Error{"save", "--stress could not load its own save: " + loaded.error().message};
    earlier_asserts_ += stage_->asserts_run();
    stage_ = std::move(next);
    return {};
}

}  // namespace bide::tools
