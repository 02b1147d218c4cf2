#include <algorithm>
#include <map>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"
#include "vm/text.hpp"

// Which scripts and processes are in which sandbox, written and read, and the mods that a load leaves out.
namespace bide::runtime {

void Writer::sandboxed_scripts(Packer& table) {
    const auto is_sandboxed = [](const vm::Script* script) { return script->lineage->sandbox != 0; };
    table.count(static_cast<uint64_t>(std::ranges::count_if(scripts_, is_sandboxed)));
    for (size_t number = 0; number < scripts_.size(); ++number) {
        if (!is_sandboxed(scripts_[number])) continue;
        table.count(number);
        table.text(runtime_.sandboxes[scripts_[number]->lineage->sandbox].prefix);
    }
}

// A game that declares a sandbox for each mod that it finds must not run one that has since been deleted with none.
void Reader::sandboxed_scripts() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        const vm::Script& script = *script_numbered(input_.count()).script;
        const std::string_view prefix = input_.text();
        were_sandboxed_.insert(&script);
        if (for_inspection_ || script.lineage->sandbox != 0 || mod_removal().takes(script.name())) continue;
        refuse_save("the save holds the mod {}, but {} is now in no sandbox; give it one, or list it in removed_mods",
                    vm::quote(prefix), vm::quote(script.name()));
    }
}

void Writer::sandboxed_processes() {
    std::map<std::string_view, std::vector<uint64_t>> by_prefix;
    for (const auto& [process, sandbox] : scheduler_.mods.members())
        by_prefix[runtime_.sandboxes[sandbox].prefix].push_back(process->number);
    output_.count(by_prefix.size());
    for (auto& [prefix, numbers] : by_prefix) {
        std::ranges::sort(numbers);
        output_.text(prefix);
        output_.count(numbers.size());
        uint64_t last = 0;
        for (const uint64_t number : numbers) output_.count(number - std::exchange(last, number));
    }
}

void Reader::sandboxed_processes() {
    Mods& mods = scheduler_->mods;
    const std::span processes{strands_.data(), process_count_};
    const auto number_of = [](const ScriptProcess* process) { return process->number; };
    for (uint32_t left = has(FormatChange::mods) ? input_.length() : 0; left > 0; --left) {
        const std::string_view prefix = input_.text();
        const uint16_t sandbox = runtime_.sandboxes.number_of(prefix);
        const bool is_removed = mod_removal().takes(prefix);
        uint64_t number = 0;
        for (uint32_t members = input_.length(); members > 0; --members) {
            const auto found = std::ranges::lower_bound(processes, number += input_.count(), {}, number_of);
            require(found != processes.end() && (*found)->number == number, "a mod has a process that does not live");
            if (is_removed) removed_processes_.push_back(*found);
            mods.enrol(**found, sandbox != 0 ? sandbox : mods.sandbox_for(**found));
        }
    }
    if (!mods.is_active()) return;
    // A script may have been given its sandbox since.
    for (ScriptProcess* process : processes) {
        if (!were_sandboxed_.contains(Mods::script_of(*process))) mods.enrol(*process, mods.sandbox_for(*process));
    }
}

bool Reader::breaks_sandbox(const vm::Script& script) const {
    const uint16_t sandbox = script.lineage->sandbox;
    return sandbox != 0 && script.is_superseded && !runtime_.sandboxes[sandbox].allows_names_of(script);
}

// A parcel's code of a removed mod needs a store to be read into, and the one that it left in the world is a husk now.
vm::Store& Reader::in_place_of_husk(vm::Store& store, vm::Script* script) {
    if (parcel_ == nullptr || !ScriptCache::is_husk(*store.script)) return store;
    vm::Store*& blank = blank_stores_[&store];
    if (blank == nullptr && script != nullptr && mod_removal().takes(script->name()))
        blank = runtime_.make_store(*script, vm::Value::nil());
    return blank != nullptr ? *blank : store;
}

// It comes before the migration, which then finds nothing of theirs to move or to report.
void Reader::remove_mods() {
    if (options_.removed_mods.empty()) return;
    ModRemoval removal = mod_removal();
    for (ScriptProcess* process : removal.find_processes()) removed_processes_.push_back(process);
    for (ScriptProcess* process : removed_processes_) {
        if (!process->has_ended()) scheduler_->drop(*process);
    }
    strands_.resize(process_count_);
    process_count_ -= static_cast<uint32_t>(std::erase_if(strands_, std::mem_fn(&ScriptProcess::has_ended)));
    removal.cut_off(cells_, globals_);
    const auto is_removed = [&](const vm::Script* script) { return removal.takes(script->name()); };
    std::erase_if(edited_, is_removed);
    std::erase_if(scripts_used_, is_removed);
    std::erase_if(scripts_, [&](const SavedScript& saved) { return is_removed(saved.script); });
}

// The migration may have compiled more scripts, so their imports are checked only now.
void Reader::finish_removing_mods() {
    if (options_.removed_mods.empty()) return;
    try {
        mod_removal().check_imports();
    } catch (const vm::ScriptError& error) {
        refuse_save("{}", error.message);
    }
    report_removed_processes();
}

void Reader::report_removed_processes() {
    std::set<uint64_t> numbers;
    for (const ScriptProcess* process : removed_processes_) numbers.insert(process->number);
    for (const uint64_t number : numbers) report_.processes.push_back({number, ProcessFate::dropped});
    std::ranges::sort(report_.processes, {}, &ProcessReport::number);
}

}  // namespace bide::runtime
