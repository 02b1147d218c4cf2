#include "tools/dap/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

namespace bide::tools::dap {
namespace {

// As those of `bide run`.
constexpr int run_failed = 1;
constexpr int save_failed = 3;

}  // namespace

Run::Run(Plan plan, const RunRules& rules, debug::Session& session, debug::Target& target)
    : plan_(std::move(plan)), rules_(rules), session_(session), target_(target), editions_(plan_.place.loader) {}

Status Run::prepare() {
    tell("console", plan_.warnings);
    return make_player(nullptr);
}

Status Run::make_player(const Checkpoint* from) {
    runner::PlayOptions options = plan_.play;
    options.vm.loader = [this](std::string_view name) { return editions_.load(name); };
    options.vm.on_print = [this](std::string_view line) { tell("stdout", std::string(line) + '\n'); };
    options.vm.on_error = [this](const Error& error) { on_error(error); };
    // `rest` counts them, from the start and not from a snapshot.
    options.ticks.reset();
    options.must_stop = [this] { return !rest(); };
    options.on_new_vm = [this](Vm& vm) { attach(vm); };
    debugger_.reset();
    player_ = std::make_unique<runner::Player>(std::move(options));
    if (from != nullptr) return player_->load(from->save);
    if (!plan_.load) return player_->compile(plan_.place.name);
    const Result<LoadReport> report = player_->load(*plan_.load, plan_.load_options);
    if (!report) return Error{"save", "cannot load the save: " + report.error().message};
    tell("console", rules_.problems_of(*report));
    return {};
}

void Run::attach(Vm& vm) {
    debugger_.reset();
    Result<Debugger> attached = Debugger::attach(vm, [this](const Moment& moment) { notice(moment); });
    if (!attached) return tell("stderr", to_text(attached.error()));
    debugger_ = *std::move(attached);
    if (target_.debugger() == debugger()) session_.refresh();
}

int Run::play() {
    Status played = play_from(nullptr);
    while (played && !is_ended_ && phase_ != Phase::live) played = replay();
    if (is_ended_) return has_failed_ ? run_failed : 0;
    if (played) return finish();
    session_.output("stderr", to_text(played.error()));
    return played.error().kind == "save" ? save_failed : run_failed;
}

int Run::finish() {
    if (plan_.save.empty()) return has_failed_ ? run_failed : 0;
    const Result<std::vector<std::uint8_t>> bytes = player_->save();
    const Status written = bytes ? write_file(plan_.save, *bytes) : Status(bytes.error());
    if (written) return has_failed_ ? run_failed : 0;
    tell("stderr", fmt::format("cannot save to {}: {}\n", plan_.save, written.error().message));
    return save_failed;
}

Status Run::play_from(const Checkpoint* from) {
    const Status started = from != nullptr || plan_.load ? Status() : player_->run_main(plan_.place.name);
    return started ? player_->play() : started;
}

/// Plays one stretch again. A search goes back one stretch at a time, and then the last of them is played up to what it
/// has found.
Status Run::replay() {
    const Checkpoint* from = checkpoint_before(goal_ ? goal_->position : limit_);
    const Position start = from != nullptr ? from->position : Position();
    position_ = start;
    next_change_ = from != nullptr ? changes_.upper_bound(start) : changes_.begin();
    editions_.current = from != nullptr ? from->edition : Editions::Edition();
    has_failed_ = from != nullptr && from->has_failed;
    session_.adapter().breakpoints().restore(from != nullptr ? from->hits : debug::HitCounts());
    is_leaving_ = false;
    const Phase phase = phase_;
    if (Status made = make_player(from); !made) return made;
    repeat_changes();
    if (Status played = play_from(from); !played) return played;
    if (phase == Phase::returning) {
        if (phase_ != Phase::returning) return {};
        return Error{"usage", "cannot go back: the replay ended too soon, as a condition has changed the state"};
    }
    limit_ = {start.count + 1, 0};
    if (!goal_ && start == Position()) goal_ = {{1, 0}, {.reason = "entry", .description = "At the start of the run"}};
    if (goal_) {
        phase_ = Phase::returning;
    } else {
        // The same snapshot must not be chosen again.
        std::erase_if(checkpoints_, [start](const Checkpoint& each) { return each.position >= start; });
    }
    return {};
}

const Run::Checkpoint* Run::checkpoint_before(Position position) {
    const debug::HitCounts counted = session_.adapter().breakpoints().hit_counts();
    for (const Checkpoint& each : std::views::reverse(checkpoints_)) {
        // One from before a breakpoint was set does not know its hits.
        const bool has_hits =
            std::ranges::all_of(counted, [&](const auto& count) { return each.hits.contains(count.first); });
        if (each.position < position && has_hits) return &each;
    }
    return nullptr;
}

void Run::go_back(debug::StatementTest test) {
    test_ = std::move(test);
    limit_ = position_;
    goal_.reset();
    phase_ = Phase::searching;
    leave();
}

void Run::end() {
    is_ended_ = true;
    leave();
}

void Run::leave() {
    is_leaving_ = true;
    if (debugger_) debugger_->abandon();
}

void Run::remember(debug::Change change) {
    if (phase_ == Phase::live) changes_.emplace(position_, std::move(change));
}

void Run::notice(const Moment& moment) {
    if (is_leaving_) return;
    position_ = moment.kind == Moment::Kind::statement ? Position{position_.count + 1, 0}
                                                       : Position{position_.count, position_.extra + 1};
    if (phase_ == Phase::live) return session_.notice(moment);
    pass(&moment);
}

/// False if this VM is to play no more.
bool Run::rest() {
    if (is_leaving_) return false;
    if (phase_ == Phase::live) keep_checkpoint();
    position_ = {position_.count + 1, 0};
    if (phase_ != Phase::live) pass(nullptr);
    if (phase_ == Phase::live) {
        keep_time();
        reload();
        if (!is_leaving_) target_.poll();
        if (!is_leaving_) session_.rest();
        reload();
    }
    const std::uint64_t first_tick = plan_.load ? plan_.load->header().ticks : 0;
    return !is_leaving_ && player_->vm().ticks() - first_tick != plan_.play.ticks;
}

/// A moment of a replay, or a rest.
void Run::pass(const Moment* moment) {
    constexpr std::uint64_t counts_between_polls = 4096;
    if (position_.count % counts_between_polls == 0) target_.poll();
    if (is_leaving_) return;
    if (phase_ == Phase::searching && position_ >= limit_) return leave();
    std::optional<debug::Stop> stop = moment != nullptr ? session_.adapter().judge(*moment, true) : std::nullopt;
    if (phase_ == Phase::searching && test_) {
        const bool is_statement = moment != nullptr && moment->kind == Moment::Kind::statement;
        if (is_statement && test_(*debugger(), *moment)) goal_ = {position_, {.reason = "step"}};
    } else if (phase_ == Phase::searching && stop) {
        goal_ = {position_, *std::move(stop)};
    }
    repeat_changes();
    if (phase_ != Phase::returning || !goal_ || position_ < goal_->position) return;
    // What came later is forgotten, as the run may now go another way.
    changes_.erase(next_change_, changes_.end());
    std::erase_if(checkpoints_, [this](const Checkpoint& each) { return each.position >= position_; });
    broken_edition_.clear();
    phase_ = Phase::live;
    session_.adapter().stop(goal_->stop);
}

void Run::repeat_changes() {
    while (next_change_ != changes_.end() && next_change_->first <= position_) (next_change_++)->second(*debugger());
}

void Run::on_error(const Error& error) {
    if (is_leaving_) return;
    if (error.kind == "translation") return tell("stderr", "warning: " + error.message + '\n');
    // A deadlock is found only as the run ends, and so is no moment of the VM's.
    if (error.kind == "deadlock" && session_.adapter().has_chosen_filters())
        notice({.kind = Moment::Kind::error, .process = error.process, .error = &error});
    has_failed_ = true;
    tell("stderr", to_text(error));
}

void Run::keep_checkpoint() {
    constexpr std::size_t most_checkpoints = 64;
    constexpr std::size_t most_bytes = std::size_t{256} << 20U;
    // A large game is saved more seldom, so that saving takes no longer than the statements between.
    constexpr std::size_t bytes_for_a_statement = 16;
    const std::uint64_t since = position_.count - (checkpoints_.empty() ? 0 : checkpoints_.back().position.count);
    if (since < std::max<std::uint64_t>(checkpoint_spacing_, player_->vm().memory_used() / bytes_for_a_statement))
        return;
    if (Result<std::vector<std::uint8_t>> save = player_->save()) {
        checkpoints_.push_back({position_, *std::move(save), editions_.current,
                                session_.adapter().breakpoints().hit_counts(), has_failed_});
        std::size_t bytes = 0;
        for (const Checkpoint& each : checkpoints_) bytes += each.save.size();
        if (checkpoints_.size() <= most_checkpoints && bytes <= most_bytes) return;
    }
    checkpoint_spacing_ *= 2;
    std::vector<Checkpoint> kept;
    for (std::size_t at = 1; at < checkpoints_.size(); at += 2) kept.push_back(std::move(checkpoints_[at]));
    checkpoints_ = std::move(kept);
}

void Run::keep_time() {
    if (!plan_.is_watching || is_leaving_) return;
    using Clock = std::chrono::steady_clock;
    constexpr std::uint64_t ticks_between_looks = 12;
    const std::chrono::duration<double> tick(plan_.play.tick_seconds);
    next_tick_ = std::max(next_tick_ + std::chrono::duration_cast<Clock::duration>(tick), Clock::now());
    std::this_thread::sleep_until(next_tick_);
    is_reload_due_ |= player_->vm().ticks() % ticks_between_looks == 0;
}

void Run::reload() {
    if (is_leaving_ || !std::exchange(is_reload_due_, false)) return;
    std::optional<Editions::Edition> edited = editions_.find_edits();
    if (!edited || is_same(*edited, broken_edition_)) return;
    Editions::Edition before = std::exchange(editions_.current, *edited);
    const Result<LoadReport> report = player_->vm().reload();
    if (!report) {
        broken_edition_ = std::exchange(editions_.current, std::move(before));
        return tell("stderr", to_text(report.error()) + "nothing was reloaded, and the run goes on\n");
    }
    remember([this, edition = *std::move(edited)](Debugger& /*debugger*/) {
        editions_.current = edition;
        (void)player_->vm().reload();
        session_.refresh();
    });
    for (const std::string& name : report->changed_scripts) tell("console", fmt::format("reloaded \"{}\"\n", name));
    for (const std::string& name : report->changed_catalogues) tell("console", fmt::format("reloaded \"{}\"\n", name));
    tell("console", rules_.problems_of(*report));
    session_.refresh();
}

void Run::tell(std::string_view category, std::string_view text) {
    if (phase_ == Phase::live && !is_leaving_) session_.output(category, text);
}

}  // namespace bide::tools::dap
