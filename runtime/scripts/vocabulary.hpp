#pragma once

#include <unordered_set>

#include "compiler/compiler.hpp"
#include "runtime/scripts/sandboxes.hpp"

namespace bide::runtime {

// What the names that a script does not declare may mean.
struct Vocabulary {
    explicit Vocabulary(vm::Memory& storage)
        : built_ins{&storage},
          hidden_built_ins{&storage},
          natives{&storage},
          host_constants{&storage},
          namespaces{&storage} {}

    vm::HashMap<vm::String*, vm::Value> built_ins;
    vm::HashMap<vm::String*, vm::Value> hidden_built_ins;  // For internal functions and saves alone.
    vm::HashMap<vm::String*, vm::Native*> natives;
    vm::HashMap<vm::String*, vm::Value> host_constants;  // Their Strings are pinned.
    std::pmr::unordered_set<vm::String*> namespaces;
    compiler::Intrinsics intrinsics{};
    base::DialogueFunctions dialogue;
    Sandboxes sandboxes;  // After a change, call `apply_sandboxes`.

    // Absent if there is none.
    vm::Value find_built_in(vm::String* name) const {
        if (const auto found = built_ins.find(name); found != built_ins.end()) return found->second;
        const auto found = hidden_built_ins.find(name);
        return found != hidden_built_ins.end() ? found->second : vm::Value::absent();
    }

    void offer_names(compiler::NearestName& nearest) const {
        for (const auto& [name, value] : built_ins) nearest.offer(name->view());
        for (const auto& [name, value] : host_constants) nearest.offer(name->view());
        for (vm::String* name : namespaces) nearest.offer(name->view());
        for (const auto& [name, native] : natives) {
            if (native->origin == vm::Native::Origin::host) nearest.offer(name->view());
        }
    }
};

}  // namespace bide::runtime
