#include "tools/playground/engine/performance.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "runtime/tooling/probe.hpp"
#include "tools/explore/exploration.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_script_memory = std::size_t{64} << 20U;
constexpr std::size_t most_options_shown = 1000;

}  // namespace

runner::PlayOptions play_options(const Files& files) {
    runner::PlayOptions options;
    options.vm.loader = loader_of(files);
    options.vm.memory_cap = most_script_memory;
    options.vm.save_size = largest_save;
    // The explorer's, so that its paths lead to its findings.
    options.vm.step_budget = explore::step_budget;
    return options;
}

Performance::Performance(const Files& files, const std::string& language, std::uint64_t seed)
    : files_(files), player_(hooked_options(language, seed)) {}

runner::PlayOptions Performance::hooked_options(const std::string& language, std::uint64_t seed) {
    runner::PlayOptions options = play_options(files_);
    options.language = language;
    options.ticks = 1;
    options.vm.seed = seed;
    options.vm.tick_budget = explore::step_budget;
    options.vm.on_print = [this](std::string_view line) { add_output(happenings.outputs, {"line", shortened(line)}); };
    options.vm.on_error = [this](const Error& error) { note_error(error); };
    stage_setup_.print = [this, print = options.vm.on_print](std::string_view line) {
        happenings.has_line_begun = true;
        print(line);
    };
    options.venue.factory = [this](Vm& vm, const TestSetup& /*setup*/) {
        return std::make_unique<Stage>(vm, stage_setup_, [this](const auto& texts) { return answer(texts); });
    };
    return options;
}

void Performance::start(const std::string& script) {
    insist(player_.start(script));
    notice_end();
}

LoadReport Performance::load(const Save& save) {
    LoadReport report = insist(player_.load(save));
    notice_end();
    return report;
}

void Performance::tick(const Inputs& inputs, const std::deque<std::uint64_t>& further) {
    happenings = {};
    inputs_ = &inputs;
    further_ = &further;
    // A skip lasts one tick, so that no save holds it. One that the script has asked for is left alone.
    const Process main = inputs.skips ? *vm().find_process(player_.main_process()) : Process();
    const bool skips = main.alive() && !main.skipping();
    if (skips) insist(vm().skip(main));
    insist(player_.play());
    if (skips) insist(vm().end_skip(main));
    notice_end();
}

void Performance::notice_end() {
    is_over_ = stage().has_quit() || (vm().idle() && !stage().is_busy());
    // There is no tick left to play, so this only reports a deadlock.
    if (is_over_) insist(player_.play());
}

Performance::State Performance::state() const {
    if (!is_over_) return State::running;
    if (is_stuck_) return State::stuck;
    return has_main_failed ? State::failed : State::ended;
}

bool Performance::is_main_living() { return tooling::Probe(vm()).is_living(player_.main_process()); }

bool Performance::expects_menu() { return tooling::Probe(vm()).menu_site() != 0; }

Result<std::uint64_t> Performance::answer(const std::vector<std::string>& options) {
    const std::size_t position = happenings.answers_used;
    const std::size_t given = inputs_->answers.size();
    if (position == given + further_->size()) {
        if (!happenings.menu) {
            std::vector<std::string>& menu = happenings.menu.emplace();
            for (const std::string& option : std::span(options).first(std::min(options.size(), most_options_shown)))
                menu.push_back(shortened(option));
        }
        return Error{"native", "the menu has no answer"};
    }
    ++happenings.answers_used;
    Result<std::uint64_t> choice =
        checked_choice(position < given ? inputs_->answers[position] : (*further_)[position - given], options.size());
    if (choice) add_output(happenings.outputs, {"choice", shortened(options[static_cast<std::size_t>(*choice)])});
    return choice;
}

void Performance::note_error(const Error& error) {
    Output output{"error", shortened(error.message)};
    if (error.kind == "translation") output.text.insert(0, "warning: ");
    if (!error.detail.empty()) output.text += '\n' + shortened(error.detail);
    if (!error.trace.empty()) {
        output.file = error.trace.front().file;
        output.line = error.trace.front().line;
    }
    add_output(happenings.outputs, std::move(output));
    // No script runs once it is over, so an error then is the deadlock.
    if (error.process == player_.main_process()) (is_over_ ? is_stuck_ : has_main_failed) = true;
}

}  // namespace bide::tools::playground
