#include <algorithm>

#include "runtime/save/cargo.hpp"
#include "runtime/save/writer.hpp"

// The table of the scripts that the state refers to.
namespace bide::runtime {

using vm::Value;

// A script's imports are numbered before it.
uint32_t Writer::script(vm::Script& script) {
    BIDE_ASSERT(tape_ == nullptr, "a section uses script_number, as numbers are given in the order of the save");
    if (const auto found = script_numbers_.find(&script); found != script_numbers_.end()) return found->second;
    std::vector<std::pair<vm::Script*, size_t>> path{{&script, 0}};
    while (!path.empty()) {
        auto& [last, next_import] = path.back();
        if (next_import < last->imports.size()) {
            vm::Script* import = last->imports[next_import++].script;
            if (!script_numbers_.contains(import)) path.emplace_back(import, 0);
            continue;
        }
        script_numbers_.emplace(last, static_cast<uint32_t>(scripts_.size()));
        scripts_.push_back(last);
        path.pop_back();
    }
    return static_cast<uint32_t>(scripts_.size() - 1);
}

void Writer::script_number(vm::Script& script) {
    put([named = &script](Writer& writer) { writer.output_.count(writer.script(*named)); });
}

// What of the tables can change while scripts run.
void Writer::note_scripts() {
    if (past_.is_keeping()) {
        for (const auto& lineage : runtime_.lineages()) {
            if (lineage->current == nullptr) uncompiled_.insert(lineage.get());
        }
    }
    const auto note = [this](const auto& entry) {
        const auto& [lineage, ran] = entry;
        ran_.push_back({lineage, ran.fingerprint, ran.source_hash, {ran.defaults.begin(), ran.defaults.end()}});
    };
    const auto& all = scheduler_.runs.scripts;
    if (cargo_ == nullptr) {
        std::ranges::for_each(all, note);
    } else {
        for (const Run* each : cargo_->runs) {
            if (const auto found = all.find(each->lineage); found != all.end()) note(*found);
        }
    }
    seen_renames_.assign(scheduler_.runs.renames.counts.begin(), scheduler_.runs.renames.counts.end());
}

// It is known last and read first, as are the long Strings.
void Writer::script_table(SaveImage& image) {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < scripts_.size(); ++index) {
        for (vm::Script* witness : scripts_[index]->witnesses) script(*witness);
    }
    Packer table;
    std::unordered_map<std::string_view, size_t> source_numbers;
    image.sources.clear();
    table.count(scripts_.size());
    for (vm::Script* script : scripts_) {
        table.text(script->name());
        table.count(script->language_version);
        if (script->is_bundled) {
            table.nil();
            table.count(script->source_hash);
        } else {
            const auto [source, is_new] = source_numbers.try_emplace(script->source, image.sources.size());
            if (is_new) image.sources.push_back(script->shared_source);
            table.count(source->second);
        }
        // A helper that came from a save becomes current only when it is next needed, which must not show.
        const vm::Script* current = script->is_internal ? script : current_of(*script->lineage);
        table.count(current != nullptr ? current->fingerprint : 0);
        table.count(script->imports.size());
        for (const vm::Import& import : script->imports) {
            table.text(import.name->view());
            table.count(script_numbers_.at(import.script));
        }
        table.count(script->free_names.size());
        for (const vm::FreeName& free : script->free_names) free_name(table, free);
        dialogue_functions(table, *script);
        table.count(script->variables.size());
        // The names of variables that are yet to be reached would tell of what is to come.
        if (script->is_bundled) continue;
        for (const vm::StoreVariable& variable : script->variables) table.text(variable.name->view());
    }
    long_strings_.finish(table, output_);
    known_scripts(table);
    renames(table);
    sandboxed_scripts(table);
    image.state = table.finish();
    image.more_state = output_.finish_in_pieces();
}

void Writer::free_name(Packer& table, const vm::FreeName& free) {
    const Value meaning = free.meaning;
    table.text(free.name->view());
    if (free.is_built_in()) return table.nil();
    if (meaning.is<vm::Native>()) return table.text(meaning.as<vm::Native>()->name->view());
    table.boolean(true);
    if (meaning.is<vm::String>()) return table.text(meaning.as<vm::String>()->view());
    if (meaning.is_number()) return table.real(meaning.as_number());
    table.boolean(meaning == Value::boolean(true));
}

}  // namespace bide::runtime
