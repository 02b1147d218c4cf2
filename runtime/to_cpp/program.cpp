#include "runtime/to_cpp/program.hpp"

#include "runtime/to_cpp/natives.hpp"

namespace bide::to_cpp {

Program::Program(runtime::Runtime& runtime) : guesser{runtime, runtime.scripts} {
    std::vector<const vm::Script*> cached;
    for (const auto& lineage : runtime.lineages()) {
        if (lineage->current != nullptr && !lineage->current->is_internal) cached.push_back(lineage->current);
    }
    std::ranges::sort(cached, {}, &vm::Script::name);
    for (const vm::Script* script : cached) add(runtime, *script);
    std::ranges::sort(scripts, {}, &vm::Script::name);
    guesses = guesser.follow_all(graphs);
}

void Program::add(runtime::Runtime& runtime, const vm::Script& script) {
    if (!identities_.try_emplace(&script).second) return;
    identities_[&script] = vm::identity_of(script);
    scripts.push_back(&script);
    std::vector<const vm::Script*> helpers;
    for (const vm::Function* function : script.functions_by_pc) {
        std::optional<Graph> graph = graph_of(*function);
        if (!graph) continue;
        for (const Node& node : graph->nodes) {
            if (node.op == Op::CallNative && is_handed_over(node))
                helpers.push_back(runtime.scripts.helper_of(node.native()).function->script);
        }
        numbers_.emplace(function, static_cast<int>(graphs.size()));
        graphs.push_back(std::move(*graph));
    }
    for (const vm::Script* helper : helpers) add(runtime, *helper);
}

}  // namespace bide::to_cpp
