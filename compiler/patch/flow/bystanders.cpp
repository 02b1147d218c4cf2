#include <algorithm>

#include "base/names.hpp"
#include "base/utf8.hpp"
#include "compiler/patch/flow/disputes.hpp"
#include "vm/constants.hpp"

// What an edit may do to the scripts that only import it, found with no second version of those.
namespace bide::compiler::flow {

namespace {

// Every value may be a position, and the other two tell of a function.
constexpr Doubts from_an_edit = ~(doubt::position | doubt::from_parameter | doubt::asked_with_parameter);

bool has_any_word(std::string_view source, const std::pmr::unordered_set<std::string_view>& words) {
    while (!words.empty() && !source.empty()) {
        const size_t size = base::name_size(source);
        if (size > 0 && words.contains(source.substr(0, size))) return true;
        source.remove_prefix(size > 0 ? size : base::sequence_size(source.front()));
    }
    return false;
}

}  // namespace

void Disputes::add_bystanders(const Bystanders& bystanders, const std::function<Outline&(vm::Script&)>& outline_of) {
    std::pmr::unordered_set<const vm::Script*> seen{&machine_.memory};
    for (const Match* match : matches_) seen.insert(&match->after.script);
    before_.own_version = bystanders.earlier;
    vm::Vector<vm::Script*> waiting{bystanders.scripts.begin(), bystanders.scripts.end(), &machine_.memory};
    while (!waiting.empty()) {
        vm::Script& script = *waiting.back();
        waiting.pop_back();
        if (!seen.insert(&script).second) continue;
        Outline& outline = outline_of(script);
        changes_.add_unchanged(outline);
        before_.add(outline);
        after_.add(outline);
        for (const vm::Function& function : script.functions) functions_.emplace(&function, &function);
        for (const vm::Import& import : script.imports) waiting.push_back(import.script);
    }
    for (const auto& [node, point] : before_.points) {
        if (seen.contains(point.body->function->script)) sites_.emplace_back(node, node);
    }
}

bool Disputes::holds_any() const {
    return !held_points_.empty() || !held_functions_.empty() || !held_throughout_.empty() || !shared_.empty() ||
           !kept_.empty();
}

Reach Disputes::reach() const {
    Reach found{machine_.memory};
    add_reach(before_, found);
    add_reach(after_, found);
    return found;
}

// Unchanged code makes no doubt but `position`. So it matters only where a doubt comes out, or that one is refused.
void Disputes::add_reach(const Program& program, Reach& reach) const {
    const auto refuses = [this](Vertex vertex) { return (graph_.refused(vertex) & doubt::position) != 0; };
    const auto matters = [&](Vertex vertex) { return (graph_.doubts(vertex) & from_an_edit) != 0 || refuses(vertex); };
    const auto add_word = [&reach](std::string_view word) {
        reach.is_everywhere |= !base::is_name(word);
        reach.words.insert(word);
    };
    reach.is_everywhere |= matters(program.unknown_arguments);
    for (const Program::FieldCall& call : program.field_calls) {
        if (matters(call.arguments)) add_word(call.name->view());
    }
    for (const auto& [key, location] : program.locations) {
        if (!matters(location.value)) continue;
        switch (key.kind) {
            case Location::Kind::local:
            case Location::Kind::top_level: break;
            case Location::Kind::global:
            case Location::Kind::field: add_word(key.name); break;
            case Location::Kind::event: reach.words.insert({"raise", "lock", "on", "inbox"}); break;
            case Location::Kind::start_arguments: reach.words.insert({"start", "args"}); break;
            case Location::Kind::thrown: reach.words.insert({"throw", "catch"}); break;
        }
    }
    for (const auto& [key, body] : program.bodies) {
        const vm::Function* function = body.function;
        if (function == nullptr || function->role != vm::Function::Role::top_level) continue;
        const bool is_reached = matters(body.result) || std::ranges::any_of(body.changes, matters) ||
                                std::ranges::any_of(body.arguments, refuses) || held_functions_.contains(function) ||
                                held_throughout_.contains(&body);
        const vm::Script* current = function->script->lineage->current;
        if (!is_reached || current == nullptr) continue;
        const std::string_view name = function->name->view();
        if (function->is_method()) add_word(name.substr(name.find('.') + 1));
        reach.functions.insert(current->find_function(function->name));
    }
}

bool Reach::takes_in(vm::Machine& machine, const vm::Script& script) const {
    const auto is_reached = [&](const vm::ImportedName& used) {
        const vm::Script& module = *used.module->current;
        if (const vm::Function* function = module.find_function(used.name)) return functions.contains(function);
        const vm::Value value = std::ranges::find(module.constants, used.name, &vm::NamedConstant::name)->value;
        if (value.is<vm::Closure>()) return functions.contains(value.as<vm::Closure>()->function);
        return vm::owner_of_pattern(machine, value) != nullptr;
    };
    return is_everywhere || (!functions.empty() && std::ranges::any_of(script.imported_names, is_reached)) ||
           has_any_word(script.source, words);
}

}  // namespace bide::compiler::flow
