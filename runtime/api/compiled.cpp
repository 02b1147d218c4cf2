#include <algorithm>

#include "runtime/api/core.hpp"

namespace bide {

namespace {

Execution execution_of(const vm::Script& script, const bide_compiled* library) {
    if (script.compiled != nullptr && script.is_debugged) return Execution::debugged;
    if (script.compiled != nullptr) return script.runs_compiled() ? Execution::compiled : Execution::awaits_old_code;
    if (library == nullptr) return Execution::not_compiled;
    if (!vm::CompiledCode::is_of_this_edition(*library)) return Execution::other_runtime;
    if (script.lineage->sandbox != 0) return Execution::mod;
    if (vm::CompiledCode::find(*library, script.name()).empty()) return Execution::not_compiled;
    return library->is_exact() ? Execution::differs : Execution::inexact;
}

}  // namespace

Result<std::vector<ScriptExecution>> Vm::executions() const {
    return detail::Core::enter<Result<std::vector<ScriptExecution>>>(core_, [](detail::Core& core) {
        std::vector<ScriptExecution> all;
        for (const auto& lineage : core.runtime().lineages()) {
            const vm::Script* script = lineage->current;
            if (script != nullptr && !script->is_internal)
                all.push_back({std::string{script->name()}, execution_of(*script, core.runtime().options.compiled)});
        }
        std::ranges::sort(all, {}, &ScriptExecution::script);
        return all;
    });
}

}  // namespace bide
