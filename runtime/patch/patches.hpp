#pragma once

#include <map>
#include <vector>

#include "vm/machine.hpp"

namespace bide::compiler {
class ListenerSites;
class Outline;
class Patch;
namespace flow {
struct Escape;
}  // namespace flow
}  // namespace bide::compiler

namespace bide::runtime {

// Owns what compiler/patch has worked out about the scripts of one VM. Each thing is made when it is first asked for.
class Patches {
public:
    explicit Patches(vm::Machine& machine);
    Patches(const Patches&) = delete;
    Patches& operator=(const Patches&) = delete;
    ~Patches();

    vm::Machine& machine() const { return machine_; }
    compiler::Outline& outline_of(vm::Script& script);
    // It lasts until either script is removed, or `old_script` is asked about another new one.
    compiler::Patch& between(vm::Script& old_script, vm::Script& new_script);
    // The patch from a superseded version to the current one, or null if there is none.
    compiler::Patch* to_current(vm::Script& script);
    // Follows values through all of these at once, and tells each what to hold back. `to_current` does that itself.
    // Gives the values that go where no frame can be held for them.
    std::vector<compiler::flow::Escape> judge(std::span<compiler::Patch* const> patches);
    // The current version of a function, or null if it has none.
    vm::Function* newest_of(vm::Function& function);
    // What an old function is in another script, found with no help from its current version; or null.
    vm::Function* sibling_in(vm::Script& version, const vm::Function& function);
    // An old version that old code may mean when it calls a current function, or else that function.
    vm::Function& forerunner_of(vm::Function& function) const;
    // For scripts that are about to be removed, or to get other aliases.
    void forget(const std::function<bool(const vm::Script&)>& is_unused) noexcept;
    const compiler::ListenerSites& listeners_of(vm::Script& script);

private:
    using Siblings = vm::HashMap<const vm::Function*, vm::Function*>;

    void watch_entries(std::span<vm::Script* const> old_scripts);

    vm::Machine& machine_;
    vm::HashMap<const vm::Script*, vm::Owned<compiler::Outline>> outlines_;
    vm::HashMap<const vm::Script*, vm::Owned<compiler::ListenerSites>> listeners_;
    vm::HashMap<const vm::Script*, vm::Owned<compiler::Patch>> patches_;  // By old script. They refer to outlines.
    // By an old version: each current function that old code may call amiss, and that so begins at its CatchUp.
    vm::HashMap<vm::Function*, vm::Function*> watched_;
    std::pmr::map<std::pair<const vm::Script*, const vm::Script*>, Siblings>
        siblings_;  // From the first to the second.
    bool has_watched_all_ = false;
};

}  // namespace bide::runtime
