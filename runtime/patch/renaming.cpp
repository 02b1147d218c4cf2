#include "runtime/patch/renaming.hpp"

#include <algorithm>

namespace bide::runtime {

using vm::Rename;
using vm::Value;

// The same renames are prepared again, as what an outline makes of them depends on the current source.
void Aliasing::prepare(vm::Script& script, std::span<const Rename> renames) {
    if (renames.empty() && script.aliases.renames().empty()) return;
    changes_.push_back({&script, vm::Aliases{patches_.machine(), script, renames}});
}

void Aliasing::carry_out() noexcept {
    if (carried_out_ < changes_.size()) forget_patches();
    for (; carried_out_ < changes_.size(); ++carried_out_)
        exchange_aliases(patches_.machine(), *changes_[carried_out_].script, changes_[carried_out_].aliases);
}

void Aliasing::undo() noexcept {
    if (carried_out_ > 0) forget_patches();
    for (; carried_out_ > 0; --carried_out_)
        exchange_aliases(patches_.machine(), *changes_[carried_out_ - 1].script, changes_[carried_out_ - 1].aliases);
    changes_.clear();
}

void Aliasing::forget_patches() noexcept {
    patches_.forget([](const vm::Script& /*script*/) { return true; });
}

namespace {

// Where the values of one state go. All that can fail is done in making it.
class Relocation {
public:
    Relocation(vm::Machine& machine, const NamedState& state, std::span<const Rename> renames)
        : machine_{machine}, state_{state} {
        for (const Rename& rename : renames) {
            if (rename.from.sort == vm::Name::Sort::top_level) add_top_level(rename);
            if (rename.from.sort != vm::Name::Sort::global) continue;
            const uint32_t from = machine.global_slot(rename.from.text->view());
            of_globals_.push_back({from, machine.global_slot(rename.to->view())});
        }
        state.globals.resize(machine.globals.size());
        for (const Value cell : state.cells) {
            if (cell.is<vm::Store>()) machine.grow_store(*cell.as<vm::Store>());
        }
    }

    void carry_out() noexcept {
        move_values(of_globals_, state_.globals.data());
        for (auto& [lineage, ran] : state_.runs.scripts) move_defaults(ran);
        for (const Value cell : state_.cells) {
            if (!cell.is<vm::Store>()) continue;
            const auto moves = of_stores_.find(cell.as<vm::Store>()->script->lineage);
            if (moves != of_stores_.end()) move_values(moves->second, cell.as<vm::Store>()->slots);
        }
        for (const auto& [number, run] : state_.runs.all()) {
            const auto renames = of_idle_runs_.find(run.lineage);
            if (renames != of_idle_runs_.end()) rename_variables(renames->second, state_.runs.find(number)->variables);
        }
    }

private:
    struct Move {
        uint32_t from;
        uint32_t to;
    };

    void add_top_level(const Rename& rename) {
        vm::Lineage& lineage = *rename.from.lineage;
        vm::String* from = rename.from.text;
        of_idle_runs_[&lineage].push_back(rename);
        vm::Vector<Move>& moves = of_stores_[&lineage];
        if (lineage.slots.contains(from)) moves.push_back({lineage.slot_of(from), lineage.slot_of(rename.to)});
        if (lineage.function_slots.contains(from))
            moves.push_back({lineage.function_slot_of(from), lineage.function_slot_of(rename.to)});
    }

    static void move_values(std::span<const Move> moves, Value* values) {
        for (const Move& move : moves) {
            if (!values[move.from].is_nil()) values[move.to] = std::exchange(values[move.from], Value::nil());
        }
    }

    void move_defaults(RanScript& ran) const {
        for (const Move& move : of_globals_) {
            auto entry = ran.defaults.extract(move.from);
            if (entry.empty()) continue;
            entry.value() = move.to;
            ran.defaults.insert(std::move(entry));
        }
    }

    static void rename_variables(std::span<const Rename> renames, vm::Vector<Run::Variable>& variables) {
        for (const Rename& rename : renames) {
            if (std::ranges::count(variables, rename.from.text, &Run::Variable::name) == 0) continue;
            std::erase_if(variables, [&](const Run::Variable& variable) { return variable.name == rename.to; });
            for (Run::Variable& variable : variables) {
                if (variable.name == rename.from.text) variable.name = rename.to;
            }
        }
    }

    vm::Machine& machine_;
    const NamedState& state_;
    vm::Vector<Move> of_globals_{&machine_.memory};
    vm::HashMap<const vm::Lineage*, vm::Vector<Move>> of_stores_{&machine_.memory};
    vm::HashMap<const vm::Lineage*, vm::Vector<Rename>> of_idle_runs_{&machine_.memory};
};

}  // namespace

void apply_renames(vm::Machine& machine, std::span<vm::Script* const> edited, const NamedState& state,
                   Aliasing& aliasing) {
    if (edited.empty()) return;
    SeenRenames seen{machine};
    seen.counts = state.runs.renames.counts;
    const vm::Vector<Rename> unseen = seen.meet(edited);
    for (vm::Script* script : state.old_scripts) {
        vm::Vector<Rename> all{script->aliases.renames().begin(), script->aliases.renames().end(), &machine.memory};
        all.insert(all.end(), unseen.begin(), unseen.end());
        aliasing.prepare(*script, all);
    }
    if (!unseen.empty()) Relocation{machine, state, unseen}.carry_out();
    state.runs.renames.counts.swap(seen.counts);
    aliasing.carry_out();
}

}  // namespace bide::runtime
