#include "runtime/scripts/seen_renames.hpp"

#include <algorithm>
#include <unordered_set>

namespace bide::runtime {

using vm::Name;
using vm::Rename;

namespace {

// Imports come before their importers.
vm::Vector<const vm::Script*> with_imports(vm::Memory& memory, std::span<const vm::Script* const> scripts) {
    vm::Vector<const vm::Script*> all{scripts.begin(), scripts.end(), &memory};
    std::pmr::unordered_set<const vm::Script*> listed{all.begin(), all.end(), 0, &memory};
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < all.size(); ++index) {
        for (const vm::Import& import : all[index]->imports) {
            if (listed.insert(import.script).second) all.push_back(import.script);
        }
    }
    std::ranges::sort(all, {}, [](const vm::Script* each) { return std::pair{each->import_depth, each->name()}; });
    return all;
}

// The names that some scripts use or declare.
class NamesInUse {
public:
    NamesInUse(vm::Machine& machine, std::span<const vm::Script* const> scripts) : names_{&machine.memory} {
        for (const vm::Script* script : scripts) {
            vm::Lineage* lineage = script->lineage;
            add_globals_of(machine, *script, names_);
            for (const auto& [name, slot] : script->variables) names_.insert(Name::top_level(lineage, name));
            for (const auto& [name, function] : script->top_level_functions)
                names_.insert(Name::top_level(lineage, name));
            for (const auto& structure : script->structures) {
                for (const auto* members : {&structure->fields, &structure->methods}) {
                    for (const vm::Structure::Member& member : *members) {
                        names_.insert({Name::Sort::member, lineage, structure->name, member.name});
                        names_.insert({Name::Sort::member, lineage, nullptr, member.name});
                    }
                }
            }
        }
    }

    // A struct that is gone may have become any other.
    bool contains(Name name) const {
        if (name.owner != nullptr && !names_.contains(Name::top_level(name.lineage, name.owner))) name.owner = nullptr;
        return names_.contains(name);
    }

private:
    std::pmr::set<Name> names_;
};

// They go as written. But a name that is out of use, and is renamed once, can only be a link in a chain. So its line
// waits for those that lead to it, wherever they stand.
vm::Vector<Rename> in_turn(vm::Memory& memory, std::span<const Rename> written, const NamesInUse& in_use) {
    std::pmr::map<Name, size_t> times_renamed{&memory};
    std::pmr::multimap<Name, size_t> leading_to{&memory};
    vm::Vector<size_t> waiting{&memory};
    for (size_t line = written.size(); line-- > 0;) {
        const Name& from = written[line].from;
        ++times_renamed[from];
        leading_to.emplace(written[line].target(), line);
        if (from.owner != nullptr) leading_to.emplace(Name::top_level(from.lineage, from.owner), line);
        waiting.push_back(line);
    }
    enum class Progress : uint8_t { none, waits, placed };
    vm::Vector<Progress> progress{written.size(), Progress::none, &memory};
    vm::Vector<Rename> ordered{&memory};
    while (!waiting.empty()) {
        const size_t line = waiting.back();
        const Name& from = written[line].from;
        if (progress[line] != Progress::none) {
            waiting.pop_back();
            if (std::exchange(progress[line], Progress::placed) == Progress::waits) ordered.push_back(written[line]);
            continue;
        }
        progress[line] = Progress::waits;
        if (times_renamed[from] > 1 || in_use.contains(from)) continue;
        const auto wait_for = [&](const Name& name, bool takes_members) {
            for (auto [each, end] = leading_to.equal_range(name); each != end; ++each) {
                const bool is_wanted = takes_members || written[each->second].from.owner == nullptr;
                if (is_wanted && progress[each->second] == Progress::none) waiting.push_back(each->second);
            }
        };
        wait_for(from, true);
        // A member's chain may have begun while its struct had another name.
        const Name owner = Name::top_level(from.lineage, from.owner);
        if (from.owner != nullptr && times_renamed[owner] == 0) wait_for(owner, false);
    }
    return ordered;
}

}  // namespace

void add_globals_of(const vm::Machine& machine, const vm::Script& script, std::pmr::set<Name>& names) {
    for (const auto& [pc, slot] : variable_uses_of(script)) {
        if (uses_a_global(script.code[pc].narrow.op)) names.insert(Name::global(machine.global_names[slot]));
    }
}

vm::Vector<Rename> SeenRenames::meet(std::span<const vm::Script* const> scripts) {
    const vm::Vector<const vm::Script*> all = with_imports(machine_.memory, scripts);
    vm::Vector<Rename> unseen{&machine_.memory};
    for (const vm::Script* script : all) {
        std::pmr::map<Rename, uint64_t> in_file{&machine_.memory};
        for (const Rename& rename : script->renames) {
            const uint64_t count = ++in_file[rename];
            uint64_t& seen = counts[rename];
            if (count <= seen) continue;
            seen = count;
            unseen.push_back(rename);
        }
    }
    if (unseen.size() < 2) return unseen;
    return in_turn(machine_.memory, unseen, NamesInUse{machine_, all});
}

}  // namespace bide::runtime
