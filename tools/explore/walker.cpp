#include "tools/explore/walker.hpp"

#include <algorithm>
#include <set>

#include "tools/stage/stage.hpp"

namespace bide::tools::explore {
namespace {

// A leg is given up after this many ticks, which is 46 hours, or this many in which a script has run.
constexpr std::uint64_t most_ticks = 10'000'000;
constexpr std::uint64_t most_busy_ticks = 100'000;
// An identity costs as much as a hundred ticks, so a circle is looked for only in a long leg, and only now and then.
constexpr std::uint64_t busy_ticks_unwatched = 1024;
constexpr std::uint64_t busy_ticks_between_looks = 8;
constexpr std::uint64_t ticks_between_time_checks = 256;
constexpr std::size_t most_errors_in_a_leg = 64;

void insist(const Status& status) {
    if (!status) throw Error(status.error());
}

}  // namespace

Walker::Walker(const Story& story, std::uint64_t seed, Reading& reading, std::function<bool()> must_stop)
    : story_(story), reading_(reading), must_stop_(std::move(must_stop)), player_(hooked_options(seed)) {
    *story.ask = [this](const std::vector<std::string>& options) { return answer(options); };
}

runner::PlayOptions Walker::hooked_options(std::uint64_t seed) {
    runner::PlayOptions options = story_.play;
    options.vm.seed = seed;
    options.vm.step_budget = step_budget;
    options.vm.on_print = [this](std::string_view line) { leg_.last_line = line; };
    options.vm.on_error = [this](const Error& error) { note_error(error); };
    options.tally = &reading_.tally;
    return options;
}

void Walker::note_error(const Error& error) {
    const bool is_of_main = error.process == player_.main_process();
    has_main_failed_ |= is_of_main;
    if (is_of_main || leg_.errors.size() < most_errors_in_a_leg) leg_.errors.emplace_back(error, leg_.answers.size());
}

std::uint64_t Walker::answer(const std::vector<std::string>& options) {
    const std::size_t position = leg_.answers.size();
    const std::uint32_t given = position < planned_.size() ? planned_[position] : 0;
    leg_.answers.push_back(given);
    leg_.option_counts.push_back(static_cast<std::uint32_t>(options.size()));
    leg_.option = options.at(given);
    return given;
}

const Leg& Walker::start() {
    insist(player_.start(story_.script));
    probe_.emplace(player_.vm());
    read_new_scripts();
    notices_more_ = false;
    return finish_leg();
}

const Leg& Walker::play(const Save& from, std::span<const std::uint32_t> answers) {
    ObjectStore store;
    insist(player_.world().load(from.host_data(), store));
    insist(player_.vm().load(from, store));
    leg_.answers.clear();
    leg_.option_counts.clear();
    leg_.errors.clear();
    leg_.option.clear();
    leg_.last_line.clear();
    leg_.closing_line.reset();
    has_main_failed_ = false;
    planned_ = answers;
    insist(player_.world().update());
    probe_->tick(story_.play.tick_seconds);
    return finish_leg();
}

const Leg& Walker::finish_leg() {
    leg_.end = play_on();
    read_new_scripts();
    return leg_;
}

void Walker::read_new_scripts() {
    if (std::exchange(scripts_read_, probe_->script_count()) == probe_->script_count()) return;
    const std::vector<tooling::CompiledScript> scripts = probe_->scripts();
    notices_more_ |= reading_.add(scripts);
    source_bytes_ = 0;
    for (const tooling::CompiledScript& script : scripts) source_bytes_ += script.source.size();
}

// It ends a run just where Player::play would.
Leg::End Walker::play_on() {
    TestWorld& world = player_.world();
    const Vm& vm = player_.vm();
    std::set<std::pair<std::uint64_t, std::uint64_t>> passed;
    std::uint64_t busy_ticks = 0;
    bool has_run = true;
    for (std::uint64_t ticks = 1;; ++ticks) {
        if (has_run) {
            if (has_main_failed_) return Leg::End::failed;
            if (world.has_quit()) return Leg::End::over;
            if (!leg_.closing_line && !probe_->is_living(player_.main_process())) leg_.closing_line = leg_.last_line;
            leg_.menu_site = probe_->menu_site();
            if (leg_.menu_site != 0) return Leg::End::menu;
            ++busy_ticks;
            if (busy_ticks % busy_ticks_between_looks == 0 &&
                (leg_.closing_line || busy_ticks > busy_ticks_unwatched)) {
                read_new_scripts();
                if (!passed.emplace(identity(), probe_->dice()).second) return Leg::End::circling;
            }
        }
        if (vm.idle() && !world.is_busy()) break;
        if (ticks > most_ticks || busy_ticks > most_busy_ticks) return Leg::End::too_long;
        if ((has_run || ticks % ticks_between_time_checks == 0) && must_stop_()) return Leg::End::stopped;
        insist(world.update());
        has_run = probe_->tick(story_.play.tick_seconds);
    }
    // There is no tick left to play, so this only reports a deadlock.
    if (!leg_.closing_line) insist(player_.play());
    return has_main_failed_ ? Leg::End::failed : Leg::End::over;
}

std::pair<Save, std::size_t> Walker::snapshot() {
    probe_->forget_unnoticed(reading_.noticed);
    insist(player_.record(newest_));
    // All snapshots share the sources.
    return {*newest_.at(0), newest_.bytes() - std::min(newest_.bytes(), source_bytes_)};
}

// Stand-ins keep all that they know in the VM.
std::uint64_t Walker::identity() {
    if (story_.play.venue.has_stand_ins) return probe_->identity(reading_.noticed, {});
    const std::vector<std::uint8_t> world = static_cast<Stage&>(player_.world()).identity();
    return probe_->identity(reading_.noticed, {reinterpret_cast<const char*>(world.data()), world.size()});
}

ProcessInfo Walker::describe_main() {
    const Result<Process> main = player_.vm().find_process(player_.main_process());
    return main ? *main->info() : ProcessInfo();
}

}  // namespace bide::tools::explore
