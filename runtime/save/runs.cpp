#include <algorithm>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// The scripts that have run, and their runs, written and read.
namespace bide::runtime {

using vm::Value;

void Writer::known_scripts(Packer& table) {
    std::map<std::string_view, std::pair<vm::Lineage*, const Ran*>> by_name;
    for (const Ran& ran : ran_) by_name.try_emplace(ran.lineage->name->view(), ran.lineage, &ran);
    for (vm::Lineage* lineage : lenders_) by_name.try_emplace(lineage->name->view(), lineage, nullptr);
    table.count(by_name.size());
    for (const auto& [name, known] : by_name) {
        const auto [lineage, ran] = known;
        table.text(name);
        table.count(ran == nullptr || lenders_.contains(lineage) ? lineage->current->fingerprint : ran->fingerprint);
        if (ran == nullptr) {
            table.nil();
            continue;
        }
        table.count(ran->source_hash);
        std::set<std::string_view> defaults;
        for (const uint32_t slot : ran->defaults) defaults.insert(runtime_.global_names[slot]->view());
        table.count(defaults.size());
        for (const std::string_view global : defaults) table.text(global);
    }
}

void Reader::known_scripts() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        const std::string_view name = script_name();
        require(!ScriptCache::is_internal(name), "a helper is among the scripts that have run");
        const uint64_t fingerprint = known_fingerprints_[name] = input_.count();
        if (input_.skip_nil()) continue;
        RanScript& ran = scheduler_->runs.scripts.try_emplace(&runtime_.lineage(name), runtime_.memory).first->second;
        ran.fingerprint = fingerprint;
        ran.source_hash = input_.count();
        for (uint32_t defaults = input_.length(); defaults > 0; --defaults)
            ran.defaults.insert(runtime_.global_slot(input_.text()));
    }
}

std::optional<uint64_t> Reader::known_fingerprint(std::string_view script_name) const {
    const auto found = known_fingerprints_.find(script_name);
    return found != known_fingerprints_.end() ? std::optional{found->second} : std::nullopt;
}

// Null once they are over.
const Run* Writer::run_after(uint64_t number) const {
    const auto next = scheduler_.runs.all().upper_bound(number);
    return next != scheduler_.runs.all().end() && next->first <= last_run_ ? &next->second : nullptr;
}

void Writer::keep_run(const Run& each) {
    if (each.number <= runs_written_ || each.number > last_run_ || kept_runs_.contains(each.number)) return;
    kept_runs_.emplace(each.number, record([&] { run(each); }));
}

bool Writer::next_run() {
    const Run* next = run_after(runs_written_);
    if (!kept_runs_.empty() && (next == nullptr || kept_runs_.begin()->first <= next->number)) {
        runs_written_ = kept_runs_.begin()->first;
        playing_ = std::move(kept_runs_.extract(kept_runs_.begin()).mapped());
        return true;
    }
    if (next == nullptr) return false;
    runs_written_ = next->number;
    run(*next);
    return true;
}

void Writer::run(const Run& run) {
    const auto kept_value = [this](Value held) {
        output_.boolean(!held.is_absent());
        if (!held.is_absent()) value(held);
    };
    output_.code(run.stage);
    output_.boolean(run.is_due);
    if (run.stage == Run::Stage::going) reference(*run.process);
    value(run.owner != nullptr ? Value::of(run.owner) : Value::nil());
    value(run.group != nullptr ? Value::of(run.group) : Value::nil());
    output_.boolean(run.store == nullptr);
    if (run.store != nullptr) {
        value(Value::of(run.store));
    } else {
        put([number = run.number](Writer& writer) {
            const auto outliving = writer.stores_of_runs_.find(number);
            writer.value(outliving != writer.stores_of_runs_.end() ? Value::of(outliving->second) : Value::nil());
        });
        output_.text(run.lineage->name->view());
        kept_value(run.arguments);
        output_.count(run.variables.size());
        for (const Run::Variable& variable : run.variables) {
            output_.text(variable.name->view());
            kept_value(variable.value);
        }
    }
    std::vector<OnSite> made{run.made.begin(), run.made.end()};
    const auto order = [](OnSite site) { return std::pair{site.script->fingerprint, site.offset}; };
    std::ranges::sort(made, {}, order);
    output_.count(made.size());
    for (const OnSite site : made) {
        script_number(*site.script);
        output_.count(site.offset);
    }
    output_.count(run.listeners.size());
    for (const auto& [process_number, listener] : run.listeners) {
        reference(*listener.process);
        output_.count(
            static_cast<size_t>(std::ranges::lower_bound(made, order(listener.site), {}, order) - made.begin()));
    }
    flush();
}

void Reader::runs() {
    Runs& runs = scheduler_->runs;
    vm::Vector<uint64_t> numbers{&runtime_.memory};
    for (uint32_t left = input_.length(); left > 0; --left) numbers.push_back(run().number);
    for (const uint64_t number : numbers) {
        if (Run* each = runs.find(number)) runs.tidy(*each);
    }
}

Run& Reader::run() {
    const auto kept = [this] { return input_.boolean() ? value() : Value::absent(); };
    const Run::Stage stage = input_.code(Run::Stage::stopped);
    const bool is_due = input_.boolean();
    ScriptProcess* process = stage == Run::Stage::going ? &reference() : nullptr;
    vm::Object* owner = input_.skip_nil() ? nullptr : &cell<vm::Object>(Marker::gone_object);
    const Value group = value();
    require(group.is_nil() || group.is<vm::String>(), "a run's group has no name");
    const bool is_idle = input_.boolean();
    vm::Store* store = is_idle && input_.skip_nil() ? nullptr : &cell<vm::Store>(Marker::store);
    if (store != nullptr) store = &in_place_of_husk(*store, nullptr);
    if (is_idle && store != nullptr && ScriptCache::is_husk(*store->script)) store = nullptr;
    vm::Lineage& lineage = is_idle ? runtime_.lineage(script_name()) : *store->script->lineage;
    // A store that has stayed in the world still has the number of a run that went into the parcel.
    const auto is_free = [this](uint64_t number) {
        return number == 0 || (parcel_ != nullptr && scheduler_->runs.find(number) == nullptr &&
                               runtime_.scheduler().runs.find(number) == nullptr);
    };
    require(store == nullptr || (is_free(store->run) && store->script->lineage == &lineage),
            "a run has another's store");
    require(!ScriptCache::is_internal(lineage.name->view()), "a helper has a run");
    require(process == nullptr || (!is_idle && process->is_start && process->stack != nullptr &&
                                   process->home() == store && process->owner == owner),
            "a run is not that of its process");

    Run& run = scheduler_->runs.add(lineage, owner);
    run.stage = stage;
    run.is_due = is_due;
    if (!group.is_nil()) run.group = runtime_.strings.intern(group.as<vm::String>());
    run.process = process;
    if (store != nullptr) store->run = run.number;
    if (is_idle) {
        run.arguments = kept();
        for (uint32_t left = input_.length(); left > 0; --left) {
            vm::String* name = runtime_.strings.pin(input_.text());
            run.variables.push_back({name, kept()});
        }
    } else {
        run.store = store;
    }
    vm::Vector<OnSite> made{&runtime_.memory};
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::Script* script = script_numbered(input_.count()).script;
        require(script->lineage == &lineage, "a run has an `on` of another script");
        run.made.insert(made.emplace_back(OnSite{script, input_.below(script->source.size())}));
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& listener = reference();
        require(!is_idle && listener.state == ScriptProcess::State::listening && !listener.is_inbox &&
                    !listener.is_start && !listener.is_stub(),
                "a run has what is no listener, or is another's");
        scheduler_->runs.attach(run, listener, made[input_.below(made.size())]);
    }
    flush();
    return run;
}

}  // namespace bide::runtime
