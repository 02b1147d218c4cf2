#pragma once

#include "runtime/patch/patches.hpp"
#include "runtime/scheduling/runs.hpp"

namespace bide::runtime {

// Gives old versions of scripts their aliases. A state that is being loaded may share a version with the running one,
// so that can be undone.
class Aliasing {
public:
    explicit Aliasing(Patches& patches) : patches_{patches}, changes_{&patches.machine().memory} {}

    // Nothing changes until `carry_out`, and the stores of the script must grow before that.
    void prepare(vm::Script& script, std::span<const vm::Rename> renames);
    void carry_out() noexcept;
    void undo() noexcept;

private:
    struct Change {
        vm::Script* script;
        vm::Aliases aliases;  // Its former ones, once this is carried out.
    };

    void forget_patches() noexcept;

    Patches& patches_;
    vm::Vector<Change> changes_;
    size_t carried_out_ = 0;
};

// The parts of a state, loaded or live, that go by name.
struct NamedState {
    Runs& runs;
    std::span<vm::Script* const> old_scripts;
    std::span<const vm::Value> cells;  // All its stores are among them.
    vm::Vector<vm::Value>& globals;
};

// Applies the renames of the edited scripts, and of their imports, that the state has not seen. Values go to their new
// names, and instances follow when they are migrated. It changes nothing if it throws. The collector must not be
// marking.
void apply_renames(vm::Machine& machine, std::span<vm::Script* const> edited, const NamedState& state,
                   Aliasing& aliasing);

}  // namespace bide::runtime
