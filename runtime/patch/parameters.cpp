#include "runtime/patch/parameters.hpp"

#include <algorithm>

#include "compiler/patch/outline.hpp"
#include "runtime/patch/patches.hpp"

namespace bide::runtime {

namespace {

// The compiler bounds how deep a tree is.
const compiler::Node* definition_of(const vm::Function& function, const compiler::Node& node) {
    if (node.kind == compiler::NodeKind::function && node.scope->function == &function) return &node;
    for (const compiler::Node& child : node) {
        if (function.offset < child.span.begin || child.span.end < function.offset) continue;
        if (const compiler::Node* found = definition_of(function, child)) return found;
    }
    return nullptr;
}

}  // namespace

Parameters::Parameters(Patches& patches, const vm::Function& function)
    : all_{&patches.machine().memory}, required_{function.required} {
    if (function.parameters == 0) return;
    all_.reserve(function.parameters);
    if (function.structure != nullptr && !function.is_method()) {
        for (const vm::Structure::Member& field : function.structure->fields)
            all_.push_back({function.script->aliases.member(*function.structure, field.name)->view(), false});
        return;
    }
    const compiler::Outline& outline = patches.outline_of(*function.script);
    const compiler::Node* node = function.role == vm::Function::Role::top_level
                                     ? &outline.top_level_function(function)
                                     : definition_of(function, *outline.file);
    BIDE_ASSERT(node != nullptr, "a function lies within the nodes that hold its offset");
    for (const compiler::Node& parameter : compiler::FunctionSyntax{*node}.parameters())
        all_.push_back({parameter.text(), parameter.has_call});
}

size_t Parameters::place_of(std::string_view name, size_t likely) const {
    if (likely < all_.size() && all_[likely].name == name) return likely;
    const auto found = std::ranges::find(all_, name, &Parameter::name);
    return found != all_.end() ? static_cast<size_t>(found - all_.begin()) : vm::no_index;
}

size_t Parameters::only_stranger_to(const Parameters& other) const {
    size_t found = vm::no_index;
    for (size_t index = 0; index < all_.size(); ++index) {
        if (other.place_of(all_[index].name, index) != vm::no_index) continue;
        if (std::exchange(found, index) != vm::no_index) return vm::no_index;
    }
    return found;
}

bool Parameters::has_names_of(const Parameters& other) const {
    const auto is_shared = [&](const Parameter& each) { return other.place_of(each.name, 0) != vm::no_index; };
    return all_.size() == other.all_.size() && std::ranges::all_of(all_, is_shared);
}

bool Parameters::is_reordered_in(const Parameters& other) const {
    for (size_t index = 0; index < all_.size(); ++index) {
        const size_t place = other.place_of(all_[index].name, index);
        if (place != index && place != vm::no_index) return true;
    }
    return false;
}

std::optional<vm::Vector<vm::Value>> Parameters::arrange(std::span<const vm::Value> arguments, const Parameters& meant,
                                                         bool is_last_resort) const {
    vm::Vector<vm::Value> arranged(all_.size(), vm::Value::absent(), all_.get_allocator());
    size_t end = required_;
    for (size_t index = 0; index < arguments.size(); ++index) {
        size_t place = index < meant.all_.size() ? place_of(meant.all_[index].name, index) : vm::no_index;
        if (place == vm::no_index) {
            if (index < all_.size() && meant.place_of(all_[index].name, index) == vm::no_index) {
                place = index;
            } else if (is_last_resort && meant.only_stranger_to(*this) == index) {
                place = only_stranger_to(meant);
            }
        }
        if (place == vm::no_index) return std::nullopt;
        arranged[place] = arguments[index];
        end = std::max(end, place + 1);
    }
    for (size_t index = 0; index < end; ++index) {
        if (arranged[index].is_absent() && (index < required_ || all_[index].may_lock)) return std::nullopt;
    }
    return arranged;
}

vm::Function* find_reordered(Patches& patches, const vm::Function& function, vm::Script& script) {
    if (function.parameters < 2 || function.structure != nullptr) return nullptr;
    const Parameters own{patches, function};
    const auto is_alike = [&](const vm::Function& each) {
        return each.role == function.role && each.name == function.name && each.parameters == function.parameters &&
               own.has_names_of({patches, each});
    };
    const auto found = std::ranges::find_if(script.functions, is_alike);
    if (found == script.functions.end()) return nullptr;
    const Parameters other{patches, *found};
    const auto keeps_one_order = [&](const vm::Script& home, const Parameters& order) {
        return std::ranges::none_of(home.functions, [&](const vm::Function& each) {
            return is_alike(each) && order.is_reordered_in({patches, each});
        });
    };
    return own.is_reordered_in(other) && keeps_one_order(script, other) && keeps_one_order(*function.script, own)
               ? &*found
               : nullptr;
}

}  // namespace bide::runtime
