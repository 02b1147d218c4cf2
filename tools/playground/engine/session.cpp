#include "tools/playground/engine/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "tools/playground/engine/saves.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_checkpoint_bytes = std::size_t{128} << 20U;
/// Ticks get this long between two checkpoints, or so many times what one takes. That bounds a rewind's replay.
constexpr std::chrono::milliseconds least_checkpoint_interval{5};
constexpr double checkpoint_interval_in_costs = 4;

}  // namespace

void Session::start(const std::string& file, const Path& path) {
    performance_ = std::make_unique<Performance>(files_, language_, path.seed);
    performance_->start(script_name(files_, file));
    planned_ = path.choices;
    begin_history();
}

Json Session::load(const Save& save) {
    performance_ = std::make_unique<Performance>(files_, language_, 0);
    LoadReport report;
    try {
        report = performance_->load(save);
    } catch (const Error& error) {
        throw error.kind == "save" ? refusal_of_save(error.message) : Error(error);
    }
    // The save would go on in its own source, as if the edit had not been made.
    const auto mistake = std::ranges::find(report.script_errors, "compile", &Error::kind);
    if (mistake != report.script_errors.end()) throw Error(*mistake);
    Json told = report_json(std::move(report), performance_->vm());
    begin_history();
    return told;
}

void Session::begin_history() {
    latest_ = tick();
    transcript_.add(tick(), std::move(performance_->happenings.outputs));
    take_checkpoint();
    look_for_menu();
}

std::vector<std::uint8_t> Session::save() { return insist(performance_->player().save()); }

bool Session::can_go_on() const { return !question_ && performance_->state() == Performance::State::running; }

Inputs Session::recorded_inputs() const {
    const auto found = inputs_.find(tick());
    return found != inputs_.end() ? found->second : Inputs();
}

void Session::advance(std::uint64_t ticks, double milliseconds) {
    const Milliseconds deadline = now() + Milliseconds(milliseconds);
    for (; ticks > 0 && can_go_on(); --ticks) {
        if (!play({.skips = recorded_inputs().skips})) return;
        if (performance_->happenings.has_line_begun || now() >= deadline) break;
    }
    look_for_menu();
}

void Session::choose(std::uint64_t option) {
    if (!question_) throw Error{"usage", "there is no menu to choose from"};
    insist(checked_choice(option, question_->options.size()));
    Inputs inputs = std::move(question_->inputs);
    question_.reset();
    inputs.answers.push_back(option);
    drop_future();
    play(std::move(inputs));
    look_for_menu();
}

void Session::skip(double milliseconds) {
    const Milliseconds deadline = now() + Milliseconds(milliseconds);
    while (can_go_on() && performance_->is_main_living()) {
        drop_future();
        if (!play({.skips = true}) || now() >= deadline) break;
    }
    look_for_menu();
}

void Session::rewind(std::uint64_t wanted) {
    wanted = std::clamp(wanted, earliest(), latest_);
    if (wanted != tick()) restore(wanted);
    question_.reset();
    look_for_menu();
}

void Session::set_language(const std::string& language) {
    performance_->happenings = {};
    insist(performance_->vm().set_language(language));
    language_ = language;
    transcript_.add(tick(), std::move(performance_->happenings.outputs));
    if (question_) try_out(std::move(question_->inputs));
}

/// Plays one tick, unless that comes to a question.
bool Session::play(Inputs inputs) {
    const std::uint64_t before = tick();
    const bool is_new = before == latest_;
    const Milliseconds began = now();
    is_new ? performance_->tick(inputs, planned_) : performance_->tick(inputs);
    Happenings& happenings = performance_->happenings;
    for (; inputs.answers.size() < happenings.answers_used; planned_.pop_front())
        inputs.answers.push_back(planned_.front());
    if (happenings.menu) {
        undo_tick(std::move(inputs));
        return false;
    }
    // The past is written anew too, as the language may have changed.
    transcript_.erase(tick(), tick());
    transcript_.add(tick(), std::move(happenings.outputs));
    if (!is_new) return true;
    latest_ = tick();
    if (inputs.skips || !inputs.answers.empty()) inputs_[before] = std::move(inputs);
    until_checkpoint_ -= now() - began;
    if (until_checkpoint_.count() <= 0) take_checkpoint();
    return true;
}

void Session::look_for_menu() {
    const bool is_planned = tick() == latest_ && !planned_.empty();
    if (can_go_on() && !is_planned && performance_->expects_menu()) try_out({.skips = recorded_inputs().skips});
}

void Session::try_out(Inputs inputs) {
    performance_->tick(inputs);
    undo_tick(std::move(inputs));
}

void Session::undo_tick(Inputs inputs) {
    std::optional<std::vector<std::string>> options = std::move(performance_->happenings.menu);
    question_.reset();
    // If there is no way back, the run goes on from where it is.
    const std::uint64_t latest = std::exchange(latest_, std::max(latest_, tick()));
    restore(tick() - 1);
    latest_ = latest;
    if (options) question_ = {std::move(*options), std::move(inputs)};
}

void Session::restore(std::uint64_t wanted) {
    const auto after = checkpoints_.upper_bound(wanted);
    if (after == checkpoints_.begin()) throw Error{"memory", "the run is too large to go back in"};
    const auto& [checkpoint_tick, checkpoint] = *std::prev(after);
    if (tick() > wanted || tick() < checkpoint_tick) {
        auto restored = std::make_unique<Performance>(files_, language_, 0);
        restored->has_main_failed = checkpoint.has_main_failed;
        restored->load(checkpoint.save);
        performance_ = std::move(restored);
    }
    while (tick() < wanted && performance_->state() == Performance::State::running)
        performance_->tick(recorded_inputs());
}

void Session::drop_future() {
    if (tick() == latest_) return;
    latest_ = tick();
    planned_.clear();
    inputs_.erase(inputs_.lower_bound(latest_), inputs_.end());
    transcript_.erase(latest_ + 1, UINT64_MAX);
    for (auto later = checkpoints_.upper_bound(latest_); later != checkpoints_.end(); later = checkpoints_.erase(later))
        checkpoint_bytes_ -= later->second.bytes;
    until_checkpoint_ = {};
}

bool Session::record() try { return performance_->player().record(newest_).ok(); } catch (const std::bad_alloc&) {
    return false;
}

void Session::take_checkpoint() {
    const Milliseconds began = now();
    // A state that is too large to keep is still played, and a rewind to it takes longer.
    if (record()) {
        checkpoints_[tick()] = {*newest_.at(0), newest_.bytes(), performance_->has_main_failed};
        checkpoint_bytes_ += newest_.bytes();
    }
    while (checkpoint_bytes_ > most_checkpoint_bytes && checkpoints_.size() > 1) {
        checkpoint_bytes_ -= checkpoints_.begin()->second.bytes;
        checkpoints_.erase(checkpoints_.begin());
    }
    inputs_.erase(inputs_.begin(), inputs_.lower_bound(earliest()));
    until_checkpoint_ =
        std::max<Milliseconds>(least_checkpoint_interval, checkpoint_interval_in_costs * (now() - began));
}

}  // namespace bide::tools::playground
