#include "compiler/patch/respelling.hpp"

#include <fmt/format.h>

#include <set>

#include "compiler/resolve/structures.hpp"

namespace bide::compiler {

namespace {

class Respelling {
public:
    explicit Respelling(Unit& unit) : machine_{unit.machine}, script_{*unit.compiled}, aliases_{script_.aliases} {
        for (const auto& [name, newest] : aliases_.newest_names()) {
            if (name.sort != vm::Name::Sort::member || newest == name.text) continue;
            const vm::Script* home = name.lineage->current;
            const vm::Structure* structure = home != nullptr ? home->find_structure(name.owner) : nullptr;
            members_[name.text].emplace(newest->view(), newest);
            if (structure != nullptr && structure->find(name.text) != nullptr) reused_.insert(name.text);
        }
        const vm::Script* current = script_.lineage->current;
        if (!members_.empty() && current != nullptr)
            note_accesses(*parse(machine_.memory, current->path, current->source).file);
    }

    // The parser bounds how deep syntax nests.
    void visit(Node& node, const vm::Structure* inside) {
        if (node.kind == NodeKind::structure) inside = node.symbol->function->structure;
        for (Node& child : node) visit(child, inside);
        switch (node.kind) {
            case NodeKind::global: return spell(node, aliases_.newest(vm::Name::global(string_of(node))));
            case NodeKind::name:
            case NodeKind::variable:
            case NodeKind::structure:
            case NodeKind::declared_function: return named(node);
            // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a field is declared only in a struct.
            case NodeKind::field_declaration: return field_declaration(node, *inside);
            case NodeKind::field: return field(node, inside);
            case NodeKind::call: return named_arguments(node);
            default: return;
        }
    }

private:
    static void spell(Node& node, vm::String* name) {
        if (name == string_of(node)) return;
        node.hold_text(name->view());
        node.value_bits = vm::Value::of(name).bits();
    }

    // With the name just before its dot, if there is one.
    vm::Text access(const Node& node, std::string_view member) const {
        const Node& container = MemberAccess{node}.container();
        vm::Text text{container.holds == Node::Holds::text ? container.text() : "", &machine_.memory};
        text.append(".").append(member);
        return text;
    }

    void note_accesses(const Node& node) {
        if (node.kind == NodeKind::field) current_accesses_.insert(access(node, node.text()));
        for (const Node& child : node) note_accesses(child);
    }

    void named(Node& node) {
        Symbol& symbol = *node.symbol;
        if (symbol.kind == Symbol::Kind::top_level_variable) {
            symbol.name = aliases_.newest(vm::Name::top_level(script_.lineage, string_of(node)));
            return spell(node, symbol.name);
        }
        if (symbol.kind != Symbol::Kind::top_level_function) return;
        const vm::Function& function = *symbol.function;
        vm::String* name = function.script->aliases.function(function);
        // One whose name another has taken matches nothing.
        symbol.name = name != nullptr ? name : machine_.strings.pin("");
        if (function.is_method()) return spell(node, aliases_.member(*function.structure, string_of(node)));
        if (name != nullptr) spell(node, name);
    }

    void field_declaration(Node& node, const vm::Structure& structure) {
        spell(node, aliases_.member(structure, string_of(node)));
        vm::String* owner = aliases_.newest(vm::Name::top_level(script_.lineage, structure.name));
        if (node.symbol != nullptr)
            node.symbol->name = machine_.strings.pin(fmt::format("{}.{}", owner->view(), node.text()));
    }

    // Nothing says whether `a.b` is of an instance, or of a Map with such a key. So the new source decides.
    void field(Node& node, const vm::Structure* inside) {
        const auto renamed = members_.find(string_of(node));
        if (renamed == members_.end()) return;
        const Node* root = &MemberAccess{node}.container();
        if (inside != nullptr && root->kind == NodeKind::name && root->text() == "this")
            return spell(node, aliases_.member(*inside, string_of(node)));
        while (root->kind == NodeKind::field || root->kind == NodeKind::index) root = &MemberAccess{*root}.container();
        if (root->kind == NodeKind::name && root->symbol->kind == Symbol::Kind::constant) return;
        if (!reused_.contains(string_of(node)) && current_accesses_.contains(access(node, node.text()))) return;
        for (const auto& [text, name] : renamed->second) {
            if (current_accesses_.contains(access(node, text))) return spell(node, name);
        }
        spell(node, renamed->second.begin()->second);
    }

    // Only their text changes, as what they hold finds the field in the old declaration.
    void named_arguments(const Node& call) {
        for (Node& argument : Call{call}.arguments()) {
            if (argument.kind == NodeKind::named_argument)
                argument.hold_text(aliases_.member(*structure_made_by(call), string_of(argument))->view());
        }
    }

    vm::Machine& machine_;
    const vm::Script& script_;
    const vm::Aliases& aliases_;
    // The new names that each old one has, in any struct.
    vm::HashMap<const vm::String*, std::pmr::map<std::string_view, vm::String*>> members_{&machine_.memory};
    std::pmr::set<const vm::String*> reused_{&machine_.memory};
    std::pmr::set<vm::Text> current_accesses_{&machine_.memory};
};

}  // namespace

void respell(Unit& unit) {
    if (!unit.compiled->aliases.renames().empty()) Respelling{unit}.visit(*unit.tree.file, nullptr);
}

}  // namespace bide::compiler
