#include "tools/analysis/type_facts.hpp"

namespace bide::tools::analysis {
namespace {

class TypeFactFinder {
public:
    TypeFactFinder(const Types& types, Facts& facts) : types_(types), facts_(facts) {}

    void visit(const Node& node, const Node& parent) {
        switch (node.kind) {
            case NodeKind::structure: facts_.structs.push_back(string_of(node)->view()); break;
            case NodeKind::field_declaration: {
                const Node* fallback = Declaration{node}.initialiser();
                give(string_of(node)->view(), fallback != nullptr ? types_.of(*fallback) : KnownType{kinds::nil});
                break;
            }
            case NodeKind::name: note_name(node, parent); break;
            case NodeKind::call: note_call(node); break;
            case NodeKind::assignment: note_assignment(node); break;
            default: break;
        }
        if (const auto name = member_name(node)) {
            use(*name);
            use(computed_field);
        }
        for (const Node& child : node) visit(child, node);
    }

private:
    void give(std::string_view field, const KnownType& type) { facts_.field_writes.push_back({field, type}); }

    void use(std::string_view field) {
        if (used_.insert(field).second) facts_.field_uses.push_back({field, {}});
    }

    void note_name(const Node& node, const Node& parent) {
        const vm::Function* function = function_of(node);
        if (function == nullptr) return;
        if (node.symbol->module != nullptr) facts_.borrowed.emplace(function->script->name(), function->name->view());
        // Whoever gets a constructor as a value may give its fields anything.
        const vm::Structure* structure = struct_made_by(function);
        if (structure == nullptr || is_callee(node, parent) || !handed_on_.insert(structure).second) return;
        for (const StructMember& field : structure->fields) give(field.name->view(), {});
    }

    void note_call(const Node& call) {
        const vm::Structure* structure = struct_made_by(function_of(Call{call}.callee()));
        if (structure == nullptr) return;
        std::size_t position = 0;
        for (const Node& argument : Call{call}.arguments()) {
            if (argument.kind == NodeKind::named_argument) {
                give(string_of(argument)->view(), types_.of(Unary{argument}.operand()));
            } else if (position < structure->fields.size()) {
                give(structure->fields[position++].name->view(), types_.of(argument));
            }
        }
    }

    void note_assignment(const Node& node) {
        const Node& target = Assignment{node}.target();
        if (!is_member(target) || !types_.of(MemberAccess{target}.container()).may_be(kinds::instance)) return;
        if (target.kind == NodeKind::index && !types_.of(Indexing{target}.key()).may_be(kinds::string)) return;
        const bool is_arithmetic = node.operation != TokenKind::assign && node.operation != TokenKind::coalesce;
        const KnownType calculated{kinds::any & ~(kinds::map | kinds::object | kinds::instance)};
        give(member_name(target).value_or(computed_field),
             is_arithmetic ? calculated : types_.of(Assignment{node}.value()));
    }

    const Types& types_;
    Facts& facts_;
    std::unordered_set<std::string_view> used_;
    std::unordered_set<const vm::Structure*> handed_on_;
};

void add_tested_type_names(const Node& node, const Types& types, std::vector<const Node*>& found) {
    const auto test = [&](const Node& subject, const Node& value) {
        if (text_of(value) && types.of(subject).values == &built_in_type_names()) found.push_back(&value);
    };
    if (is_equality(node)) {
        test(OperatorRun{node}.left(), OperatorRun{node}.right());
        test(OperatorRun{node}.right(), OperatorRun{node}.left());
    } else if (node.kind == NodeKind::match) {
        for (const IfChain::Arm arm : IfChain{node}.arms()) {
            for (const Node& pattern : arm.condition) test(*IfChain{node}.subject(), Unary{pattern}.operand());
        }
    }
    for (const Node& child : node) add_tested_type_names(child, types, found);
}

}  // namespace

std::vector<const Node*> find_tested_type_names(const Node& file, const Types& types) {
    std::vector<const Node*> found;
    add_tested_type_names(file, types, found);
    return found;
}

void add_type_facts(const compiler::Tree& tree, const Exports& script, const Types& types, Facts& facts) {
    TypeFactFinder(types, facts).visit(*tree.file, *tree.file);
    for (const Node* name : find_tested_type_names(*tree.file, types))
        facts.type_tests.push_back({*text_of(*name), name->span});
    // A statement that did not parse may call any function that it names.
    if (tree.doubtful_names.empty()) return;
    for (const vm::Import& import : script.imports) {
        for (const auto& [name, function] : import.script->top_level_functions) {
            if (tree.doubtful_names.contains(name->view())) facts.borrowed.emplace(import.script->name(), name->view());
        }
    }
}

}  // namespace bide::tools::analysis
