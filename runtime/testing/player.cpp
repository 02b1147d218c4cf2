#include "runtime/testing/player.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

#include "runtime/api/core.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/save/save.hpp"
#include "runtime/testing/test_natives.hpp"

namespace bide::runner {
namespace {

std::string_view reason_to_interpret(Execution execution, const PlayOptions& options) {
    switch (execution) {
        case Execution::not_compiled: return "no script of that name was compiled";
        case Execution::other_runtime: return "another version of Bide compiled it";
        case Execution::inexact: return "the C++ compiler was allowed to change arithmetic";
        case Execution::mod: return "it is a mod's";
        case Execution::awaits_old_code: return "code from before a patch may still call it";
        case Execution::debugged: return "a debugger is attached";
        default: break;
    }
    if (options.tally != nullptr) return "its statements are being counted";
    return options.vm.optimise ? "it, an import or a native has changed since it was compiled" : "the optimiser is off";
}

}  // namespace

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

Status load_to_inspect(Vm& vm, std::span<const std::uint8_t> bytes) {
    return detail::Core::enter<Status>(detail::Access::core(vm), [bytes](detail::Core& core) {
        runtime::inspect_save(core.runtime(), runtime::unpack_save(bytes, default_save_size));
        return Status();
    });
}

Player::Player(PlayOptions options) : options_(std::move(options)), setup_{options_.vm.on_print, options_.choices} {
    options_.vm.collector_stress = options_.checks.collector_stress;
    options_.vm.source_language = options_.venue.source_language;
    options_.vm.optimise = !options_.checks.no_optimise;
}

Result<std::unique_ptr<Player::Scene>> Player::make_scene() {
    auto scene = std::make_unique<Scene>(options_.vm);
    if (scene->vm.status()) detail::Access::core(scene->vm)->runtime().tally = options_.tally;
    scene->world = options_.venue.factory(scene->vm, setup_);
    if (const Status bound = scene->vm.status(); !bound) return bound.error();
    if (!scene->world) return Error{"usage", "the factory made no world"};
    bind_test_natives(scene->vm, options_.venue.has_stand_ins);
    if (options_.language.empty()) return scene;
    if (const Status set = scene->vm.set_language(scene_ ? "" : options_.language); !set) return set.error();
    if (scene_) detail::Access::core(scene->vm)->languages->follow(*detail::Access::core(scene_->vm)->languages);
    return scene;
}

Status Player::make_world() {
    Result<std::unique_ptr<Scene>> made = make_scene();
    if (!made) return made.error();
    scene_ = std::move(*made);
    if (options_.on_new_vm) options_.on_new_vm(scene_->vm);
    if (options_.venue.reusable_as.empty()) return {};
    Result<std::vector<std::uint8_t>> fresh = scene_->world->save();
    fresh_world_ = *fresh;
    return fresh;
}

Status Player::compile(std::string_view script) {
    const Status made = make_world();
    return made ? scene_->vm.compile(script) : made;
}

Status Player::start(std::string_view script) {
    if (Status compiled = compile(script); !compiled) return compiled;
    return run_main(script);
}

Status Player::start_over(std::string_view script, std::vector<std::uint64_t> choices) {
    detail::Core& core = *detail::Access::core(scene_->vm);
    core.runtime().forget_state();
    core.make_handles_stale();
    forget_test_natives(scene_->vm);
    setup_.choices = std::move(choices);
    ran_out_of_ticks_ = false;
    ObjectStore store;
    if (Status emptied = scene_->world->load(fresh_world_, store); !emptied) return emptied;
    return run_main(script);
}

Status Player::run_main(std::string_view script) {
    const Result<Process> main = scene_->vm.start(script);
    if (!main) return main.error();
    main_process_ = main->number();
    label_ = script;
    tell_of_interpreted();
    return scene_->vm.run_ready();
}

Result<LoadReport> Player::load(std::span<const std::uint8_t> bytes, const LoadOptions& options) {
    const Result<Save> save = Save::open(bytes);
    return save ? load(*save, options) : save.error();
}

Result<LoadReport> Player::load(const Save& save, const LoadOptions& options) {
    // The old world is still there while the new one is made, so no address can stay the same.
    Result<std::unique_ptr<Scene>> made = make_scene();
    if (!made) return made.error();
    Scene& next = **made;
    ObjectStore store;
    if (const Status read = next.world->load(save.host_data(), store); !read) {
        if (!options.dry_run) return read.error();
        store = {};
    }
    Result<LoadReport> report = next.vm.load(save, store, options);
    if (!report || options.dry_run) return report;
    restore_test_natives(next.vm);
    if (const Status ready = next.world->after_load(); !ready) return ready.error();
    label_ = save.header().label;
    earlier_asserts_ = asserts_run();
    earlier_choices_ = choices_asked().value_or(0);
    if (scene_) tell_of_interpreted();
    scene_ = std::move(*made);
    if (options_.on_new_vm) options_.on_new_vm(scene_->vm);
    return report;
}

Result<std::vector<std::uint8_t>> Player::save() {
    Result<std::vector<std::uint8_t>> world = scene_->world->save();
    if (!world) return world;
    return scene_->vm.save({.label = label_, .host_data = *world});
}

Status Player::record(History& history) {
    const Result<std::vector<std::uint8_t>> world = scene_->world->save();
    if (!world) return world.error();
    return history.record(scene_->vm, {.label = label_, .host_data = *world});
}

Status Player::tick(std::uint64_t& ticks_played) {
    if (options_.before_tick) options_.before_tick(*this);
    if (Status updated = scene_->world->update(); !updated) return updated;
    if (Status ticked = scene_->vm.tick(options_.tick_seconds); !ticked) return ticked;
    ++ticks_played;
    if (!options_.after_tick) return {};
    const std::uint64_t reached = scene_->vm.ticks();
    Status ended = options_.after_tick(*this);
    // Ticks that were undone do not count.
    ticks_played -= reached - scene_->vm.ticks();
    return ended;
}

void Player::tell_of_interpreted() {
    if (options_.vm.compiled == nullptr || !options_.on_interpreted) return;
    const Result<std::vector<ScriptExecution>> executions = scene_->vm.executions();
    for (const auto& [script, execution] : *executions) {
        if (execution == Execution::compiled || !interpreted_.insert(script).second) continue;
        options_.on_interpreted(fmt::format("{} runs in the interpreter, as {}", detail::printable(script),
                                            reason_to_interpret(execution, options_)));
    }
}

Status Player::play() {
    Status played = play_ticks();
    tell_of_interpreted();
    return played;
}

Status Player::play_ticks() {
    std::uint64_t ticks = 0;
    while (true) {
        if (options_.must_stop && options_.must_stop()) return {};
        if (options_.checks.stress) {
            if (Status moved = move_to_new_scene(); !moved) return moved;
        }
        if (scene_->world->has_quit()) return {};
        if (ticks == options_.ticks) {
            ran_out_of_ticks_ = true;
            return {};
        }
        if (scene_->vm.idle() && !scene_->world->is_busy()) break;
        if (Status ticked = tick(ticks); !ticked) return ticked;
    }
    if (const Status ended = check_main_ended(); !ended) options_.vm.on_error(ended.error());
    return {};
}

std::optional<std::uint64_t> Player::choices_asked() const {
    const std::optional<std::uint64_t> asked = scene_ ? scene_->world->choices_asked() : std::nullopt;
    return asked ? std::optional(earlier_choices_ + *asked) : std::nullopt;
}

Status Player::move_to_new_scene() {
    const Result<std::vector<std::uint8_t>> bytes = save();
    if (!bytes) return Error{"save", "--stress could not save: " + bytes.error().message};
    const Result<LoadReport> loaded = load(*bytes);
    if (!loaded) return Error{"save", "--stress could not load its own save: " + loaded.error().message};
    return {};
}

Status Player::check_main_ended() {
    const Result<Process> main = scene_->vm.find_process(main_process_);
    if (!main) return {};
    const Result<ProcessInfo> info = main->info();
    if (!info) return info.error();
    std::string lock = info->lock ? info->lock->text : "a resume";
    // A together or a race says little, so name the first lock inside it too.
    for (const BranchInfo& branch : info->branches) {
        if (!branch.lock || branch.lock->kind == LockKind::together || branch.lock->kind == LockKind::race) continue;
        lock += fmt::format(", in which a branch waits for {}", branch.lock->text);
        break;
    }
    return Error{.kind = "deadlock",
                 .message = fmt::format("nothing can wake the main process, which is waiting for {}", lock),
                 .trace = info->stack,
                 .process = main_process_};
}

}  // namespace bide::runner
