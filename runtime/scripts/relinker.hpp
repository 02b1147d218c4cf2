#pragma once

#include <span>

#include "vm/machine.hpp"

namespace bide::runtime {

// Leads a compiled script to new versions of its imports, where compiling it again would give the same code but for
// its pointers. It stays the same Script, so nothing that runs in it has to move.
class Relinker {
public:
    // `import` is the intrinsic.
    Relinker(vm::Machine& machine, const vm::Native& import) : machine_{machine}, import_{import} {}

    // Each import's lineage has its new version. Gives false, with nothing changed, if what the script uses differs.
    bool relink(vm::Script& script);
    void undo() noexcept;

    // Imports come before their importers.
    std::span<vm::Script* const> scripts() const { return scripts_; }
    bool has(const vm::Script& script) const { return old_fingerprints_.contains(&script); }
    uint64_t old_fingerprint(const vm::Script& script) const { return old_fingerprints_.at(&script); }
    // What a function has taken the place of, or else itself.
    const vm::Function& earlier(const vm::Function& function) const;

private:
    // By address: of Scripts, Functions, Structures, and the cells of constants.
    using Links = vm::HashMap<const void*, void*>;

    bool pair(void* old_one, void* new_one);
    bool pair_export(const vm::Script& old_module, const vm::Script& new_module, vm::String* name);
    bool pair_functions(vm::Function& old_function, vm::Function& new_function);
    bool pair_values(vm::Value old_value, vm::Value new_value);
    bool can_rewrite(vm::Value table, bool is_pattern) const;
    void rewrite(vm::Script& script, const Links& links) noexcept;
    void rewrite_code(vm::Script& script, const Links& links) const noexcept;
    void rewrite_items(vm::Value table, const Links& links) noexcept;

    vm::Machine& machine_;
    const vm::Native& import_;
    Links newer_{&machine_.memory};
    Links older_{&machine_.memory};
    vm::Vector<vm::Script*> scripts_{&machine_.memory};
    vm::HashMap<const vm::Script*, uint64_t> old_fingerprints_{&machine_.memory};
};

}  // namespace bide::runtime
