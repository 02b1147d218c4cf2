#pragma once

#include "compiler/compiler.hpp"

namespace bide::runtime {

// What the names that a script does not declare may mean.
struct Vocabulary {
    explicit Vocabulary(vm::Memory& storage) : built_ins{&storage}, hidden_built_ins{&storage}, natives{&storage} {}

    vm::HashMap<vm::String*, vm::Value> built_ins;
    vm::HashMap<vm::String*, vm::Value> hidden_built_ins;  // For internal functions and saves alone.
    vm::HashMap<vm::String*, vm::Native*> natives;
    compiler::Intrinsics intrinsics{};

    // Absent if there is none.
    vm::Value find_built_in(vm::String* name) const {
        if (const auto found = built_ins.find(name); found != built_ins.end()) return found->second;
        const auto found = hidden_built_ins.find(name);
        return found != hidden_built_ins.end() ? found->second : vm::Value::absent();
    }
};

}  // namespace bide::runtime
