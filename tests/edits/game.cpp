#include "tests/edits/game.hpp"

#include <algorithm>
#include <utility>

#include "runtime/api/core.hpp"
#include "runtime/tooling/comparison.hpp"
#include "tests/properties/program.hpp"

namespace bide::edits {
namespace {

using properties::must_succeed;
using Labels = std::vector<std::string>;

constexpr int longest_story = 300;

/// It owns the story.
struct Hero {};
Hero hero;

ObjectStore hero_store() {
    ObjectStore store;
    store.add(reinterpret_cast<std::uintptr_t>(&hero), hero);
    return store;
}

std::string last_word(std::string_view text) { return std::string(text.substr(text.rfind(' ') + 1)); }

std::set<std::string> names_of(const Scripts& scripts) {
    std::set<std::string> names;
    for (const auto& [name, text] : scripts) names.insert(name);
    return names;
}

template <class Visit>
void for_each_old_frame(runtime::Runtime& runtime, Visit visit) {
    for (auto* process = runtime.scheduler().processes.oldest; process != nullptr; process = process->newer) {
        if (process->stack == nullptr) continue;
        runtime::for_each_strand(*process, [&](const runtime::ScriptProcess& strand) {
            vm::Frame frame{strand.pc, strand.base};
            for (std::uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
                const vm::Script& script = runtime.script_at(frame.pc);
                if (script.is_superseded) visit(script, frame.pc);
            }
        });
    }
}

}  // namespace

Game::Game(Scripts scripts, std::uint64_t seed) : scripts_(std::move(scripts)), seed_(seed), vm_(options()) {
    vm_.type<Hero>("Hero");
    vm_.function("Say", [this](Call& call, std::string_view line) {
        ++world_.lines[last_word(line)];
        call.wait_ticks(1);
    });
    vm_.function("Do", [this](std::string_view deed) { note(deed); });
    vm_.function("Walk", [this](Call& call, std::string_view goal) {
        note(goal);
        call.wait_ticks(1);
    });
    vm_.function("Favourite", [this](const Labels& labels) { return answer(labels); });
    vm_.function("Choose", [](Call& call, const Labels&) { call.wait_ticks(1); })
        .on_resume([this](const Labels& labels) { return answer(labels); });
    using Label = const std::string&;
    vm_.function("Pick", [](Call& call, Label, Label, Label, Label) { call.wait_ticks(1); })
        .defaults(std::string(added_word), std::string(added_word))
        .on_resume([this](Label first, Label second, Label third, Label fourth) {
            return answer({first, second, third, fourth});
        });
}

Options Game::options() {
    Options options;
    options.step_budget = 100'000;
    options.loader = [this](std::string_view name) -> Result<Source> {
        const auto found = scripts_.find(name);
        if (found == scripts_.end()) return Error{"file", "the story has no such script"};
        return Source{found->second, found->first + ".bide"};
    };
    options.on_error = [this](const Error& error) { world_.deeds.push_back("error: " + error.message); };
    options.on_end = [this](const Process& process) { world_.has_ended |= process.number() == 1; };
    return options;
}

void Game::note(std::string_view deed) {
    if (!deed.ends_with(added_word)) world_.deeds.push_back(last_word(deed));
}

// The player goes by the words, and takes another each time that a menu comes back.
std::size_t Game::answer(const Labels& labels) {
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < labels.size(); ++place) {
        if (!labels[place].ends_with(added_word)) places[last_word(labels[place])] = place;
    }
    if (places.empty()) return 0;
    const std::string& first = places.begin()->first;
    const std::size_t turn =
        properties::Dice(seed_ + static_cast<std::uint64_t>(first.front())).below(6) + world_.times_asked[first]++;
    const auto& [word, place] = *std::next(places.begin(), static_cast<std::ptrdiff_t>(turn % places.size()));
    world_.deeds.push_back("chose " + word);
    return place;
}

void Game::start() { must_succeed(vm_.start("main", hero), "compiling"); }

void Game::tick() { must_succeed(vm_.tick(1.0 / 60), "a tick"); }

const World& Game::finish() {
    for (int ticks = 0; ticks < longest_story && !world_.has_ended; ++ticks) tick();
    return world_;
}

Moment Game::save() {
    const Result<std::vector<std::uint8_t>> bytes = vm_.save();
    must_succeed(bytes, "saving");
    return {*Save::open(*bytes), world_};
}

LoadReport Game::load(const Moment& moment) {
    world_ = moment.world;
    const Result<LoadReport> report = vm_.load(moment.save, hero_store());
    must_succeed(report, "loading");
    return *report;
}

LoadReport Game::reload(Scripts scripts, bool may_relink) {
    detail::Access::core(vm_)->runtime().scripts.may_relink = may_relink;
    // A reload keeps a script whose file is missing, and its old names would then be current code.
    for (const auto& [name, text] : scripts_) scripts.try_emplace(name);
    scripts_ = std::move(scripts);
    const Result<LoadReport> report = vm_.reload();
    must_succeed(report, "reloading");
    return *report;
}

void Game::reload_while_stowed(Scripts scripts) {
    const Result<std::vector<std::uint8_t>> parcel = vm_.stow({hero});
    must_succeed(parcel, "stowing");
    reload(std::move(scripts));
    must_succeed(vm_.restore(*parcel, hero_store()), "restoring");
}

bool Game::compiles() { return tooling::Comparison(vm_).compile_old(names_of(scripts_)).empty(); }

std::set<Place> Game::old_frames() {
    std::set<Place> places;
    for_each_old_frame(detail::Access::core(vm_)->runtime(), [&](const vm::Script& script, const vm::Word* pc) {
        // A handler that has yet to begin is at no such point. It is reported as a listener is.
        if (const vm::ResumePoint* point = script.call_point_at(pc))
            places.insert({std::string(script.path), script.line_of(point->offset)});
    });
    return places;
}

std::set<Place> Game::old_closures() {
    runtime::Runtime& runtime = detail::Access::core(vm_)->runtime();
    std::set<const vm::Function*> running;
    for_each_old_frame(runtime,
                       [&](const vm::Script& script, const vm::Word* pc) { running.insert(&script.function_at(pc)); });
    std::set<Place> places;
    runtime.heap.collect();
    runtime.heap.visit_cells([&](vm::Cell* cell) {
        const auto* closure = cell->kind == vm::Kind::closure ? static_cast<vm::Closure*>(cell) : nullptr;
        if (closure == nullptr || closure->store == nullptr) return;
        const vm::Function& function = *closure->function;
        if (function.role == vm::Function::Role::nested && function.script->is_superseded &&
            !running.contains(&function))
            places.insert({std::string(function.script->path), function.script->line_of(function.offset)});
    });
    return places;
}

Forecast Game::forecast(Scripts patched) {
    tooling::Comparison comparison(vm_);
    std::vector<Error> errors = comparison.compile_old(names_of(scripts_));
    scripts_ = std::move(patched);
    if (errors.empty()) errors = comparison.compile_new(names_of(scripts_));
    if (!errors.empty()) must_succeed(errors.front(), "compiling");
    Forecast forecast;
    for (const tooling::Incompatibility& finding : comparison.compare()) {
        if (finding.kind == "stays_on_old_source") forecast.staying.insert({finding.old_file, finding.old_line});
        forecast.has_escape |= finding.kind == "misread_value" || finding.kind == "lost_variables";
    }
    return forecast;
}

}  // namespace bide::edits
