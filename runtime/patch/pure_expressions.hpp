#pragma once

#include "compiler/patch/outline.hpp"

namespace bide::runtime {

// Works out, for one run of a script, an expression that compiler::ListenerSites has found to have no side effect. It
// runs no code of a script's or the host's, so a load can use it before it commits. Throws vm::ScriptError.
struct PureExpressions {
    vm::Machine& machine;
    compiler::Outline& outline;
    vm::Store& store;
    vm::Object* owner;
    std::span<const vm::Value> globals;

    vm::Value value_of(const compiler::Node& node) const;

    template <class T>
    T& cell_of(const compiler::Node& node) const {
        const vm::Value value = value_of(node);
        if (!value.is<T>()) fail(vm::ErrorKind::argument, "an argument of `on` has the wrong type");
        return *value.as<T>();
    }

private:
    vm::Value value_of_name(const compiler::Symbol& symbol) const;
};

}  // namespace bide::runtime
