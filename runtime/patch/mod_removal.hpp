#pragma once

#include <unordered_set>

#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

// Takes mods out of a state, loaded or live, so that nothing in it refers to their scripts. What the game still holds
// of theirs is changed where it lies into a husk, so it keeps its identity and no holder need be found.
class ModRemoval {
public:
    ModRemoval(Scheduler& scheduler, std::span<const std::string> prefixes)
        : scheduler_{scheduler}, machine_{scheduler.services.machine}, prefixes_{prefixes} {}

    bool takes(std::string_view script_name) const;
    // Throws a `script` error if a script that is to stay imports one that is to go.
    void check_imports() const;
    // Those that belong to the mods, are inside their functions or listen for them. The oldest is first.
    std::vector<ScriptProcess*> find_processes() const;
    // Those processes have ended. `cells` has all the state's stores, instances and bound methods. The collector must
    // not be marking. If memory runs out, the state is sound, and this may be called again.
    void cut_off(std::span<const vm::Value> cells, std::span<vm::Value> globals);
    // The part of that which a parcel needs, when the world has been through it already.
    void cut_off_parcel(std::span<const vm::Value> cells);
    // After this, each of their scripts must be removed.
    void forget_current_scripts() noexcept;

private:
    using Stores = std::unordered_set<vm::Store*>;

    bool takes_global(std::string_view name) const;
    bool is_inside(ScriptProcess& process) const;
    void make_husks(std::span<const vm::Value> cells, bool takes_modules_that_have_run);
    void forget_records();
    void replace_instances(std::span<const vm::Value> cells, const Stores& stores);
    void replace_functions(const Stores& stores);

    Scheduler& scheduler_;
    vm::Machine& machine_;
    std::span<const std::string> prefixes_;
};

}  // namespace bide::runtime
