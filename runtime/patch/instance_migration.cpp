#include "runtime/patch/instance_migration.hpp"

#include <map>

#include "vm/instances.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

class InstanceMigration {
public:
    explicit InstanceMigration(vm::Machine& machine) : machine_{machine}, structs_{machine.structs} {}

    void migrate(vm::Instance& instance) {
        const vm::Structure& structure = structs_.structure_of(instance);
        if (vm::Structure* successor = structure.script->is_superseded ? successor_of(structure) : nullptr) {
            note_losses(instance, structure, *successor);
            update_instance(machine_, instance, *successor);
        }
        vm::Map* kept = structs_.kept_fields(instance);
        if (kept == nullptr) return;
        for (const Value name : machine_.maps.keys(*kept)->span()) {
            if (!name.is<vm::String>() || !is_named_by_old_source(name.as<vm::String>()))
                machine_.maps.remove(*kept, name);
        }
        if (kept->size() == 0) structs_.keep_fields(instance, nullptr);
    }

    void migrate(vm::BoundMethod& method) const {
        if (!method.function->script->is_superseded || method.function->is_held) return;
        vm::Function* newest = find_namesake(*structs_.store_of(*method.instance).script, *method.function);
        if (newest != nullptr) method.function = newest;
    }

    void report_to(LoadReport& report) {
        for (auto& [name, loss] : losses_) report.lost_fields.push_back(std::move(loss));
    }

private:
    void note_losses(vm::Instance& instance, const vm::Structure& structure, const vm::Structure& successor) {
        for (const vm::Structure::Member& field : structure.fields) {
            const vm::Structure::Member* now = successor.find(structure.script->aliases.member(structure, field.name));
            const Value held = instance.fields()[field.slot];
            if ((now != nullptr && now->method == nullptr) || held.is_nil()) continue;
            LostField& loss = losses_[{structure.script->name(), structure.name->view(), field.name->view()}];
            if (loss.instances++ > 0) continue;
            loss.script = structure.script->name();
            loss.name = fmt::format("{}.{}", structure.name->view(), field.name->view());
            loss.example = describe(machine_, held);
        }
    }

    // After a `.`, through an alias, or as a String, which may be a key.
    bool is_named_by_old_source(vm::String* name) {
        if (!has_surveyed_) {
            for (const auto& script : machine_.scripts_in_use()) {
                if (!script->is_superseded) continue;
                for (const uint32_t pc : script->member_uses) named_[script->code[pc + 1].field.name()] = true;
                for (const auto& [old_name, newest] : script->aliases.newest_names()) {
                    if (old_name.sort == vm::Name::Sort::member) named_[newest] = true;
                }
            }
            has_surveyed_ = true;
        }
        const auto [found, is_new] = named_.try_emplace(name, false);
        if (!is_new) return found->second;
        const std::string quoted = vm::quote(name->view());
        return found->second = std::ranges::any_of(machine_.scripts_in_use(), [&quoted](const auto& script) {
                   return script->is_superseded && script->source.find(quoted) != vm::Text::npos;
               });
    }

    vm::Machine& machine_;
    vm::Structs& structs_;
    std::map<std::array<std::string_view, 3>, LostField> losses_;
    vm::HashMap<const vm::String*, bool> named_{&machine_.memory};
    bool has_surveyed_ = false;
};

}  // namespace

void migrate_instances(vm::Machine& machine, std::span<const Value> cells, LoadReport& report) {
    if (std::ranges::all_of(machine.scripts_in_use(), [](const auto& script) { return script->structures.empty(); }))
        return;
    const vm::SeparateBudget budget{machine.meter, vm::Meter::unlimited};
    InstanceMigration migration{machine};
    for (const Value cell : cells) {
        if (cell.is<vm::Instance>()) migration.migrate(*cell.as<vm::Instance>());
        if (cell.is<vm::BoundMethod>()) migration.migrate(*cell.as<vm::BoundMethod>());
    }
    migration.report_to(report);
}

}  // namespace bide::runtime
