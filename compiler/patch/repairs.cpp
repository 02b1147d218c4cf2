#include <algorithm>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/resolve/evaluator.hpp"

// What a patch does for a run of a script that is past the statements which it changes.
namespace bide::compiler {

namespace {

const Node* global_default(const Node& statement) {
    const bool is_default = statement.kind == NodeKind::assignment && statement.operation == TokenKind::coalesce;
    const Node* target = is_default ? &Assignment{statement}.target() : nullptr;
    return target != nullptr && target->kind == NodeKind::global ? target : nullptr;
}

}  // namespace

vm::Vector<uint32_t> Patch::repairs(bool is_module) {
    std::pmr::unordered_set<const vm::String*> had{&machine_.memory};
    for (const Node& statement : *before_->file) {
        if (const Node* global = global_default(statement)) had.insert(string_of(*global));
    }
    vm::Vector<uint32_t> offsets{&machine_.memory};
    for (const Node& statement : *after_->file) {
        const auto lineage = [](const vm::Import& each) { return each.script->lineage; };
        if (statement.kind == NodeKind::import &&
            std::ranges::count(from_.imports, statement.symbol->module->lineage, lineage) == 0) {
            offsets.push_back(statement.span.begin);
        }
    }
    std::pmr::unordered_set<const Symbol*> gained{new_variables_.begin(), new_variables_.end(), 0, &machine_.memory};
    // An `on` that has only gained a variable has made its listener.
    for (const ListenerSite& site : listeners().after.all) {
        if (site.handle != nullptr && listeners().twin_of(site) != nullptr) gained.erase(site.handle->symbol);
    }
    for (const Node& statement : *after_->file) {
        const Node* global = global_default(statement);
        const Node* declared = statement.kind == NodeKind::assignment ? &Assignment{statement}.target() : &statement;
        const bool declares = (declared->kind == NodeKind::name || declared->kind == NodeKind::variable) &&
                              declared->symbol->declaration == declared;
        if (global != nullptr
                ? !had.contains(string_of(*global)) && evaluate_afresh(after_->unit(), Assignment{statement}.value())
                : is_module && declares && gained.contains(declared->symbol)) {
            offsets.push_back(statement.span.begin);
        }
    }
    return offsets;
}

const ListenerChanges& Patch::listeners() {
    if (listeners_ == nullptr) {
        listeners_ = std::allocate_shared<ListenerChanges>(std::pmr::polymorphic_allocator<>{&machine_.memory},
                                                           machine_.memory, match_);
    }
    return *listeners_;
}

}  // namespace bide::compiler
