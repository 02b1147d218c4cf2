#include "compiler/resolve/structures.hpp"

#include <algorithm>
#include <unordered_set>

namespace bide::compiler {

using vm::Structure;
using vm::Value;

namespace {

bool is_type_name(std::string_view name) {
    return name == "Nil" || name == "Bool" || name == "Number" ||
           std::ranges::count(vm::kind_table, name, &vm::KindInfo::type_name) > 0;
}

// It stops past the limit, since constants that share their parts can stand for any amount.
void count_items(const vm::Maps& maps, Value value, uint32_t& count) {
    const auto add = [&](Value item) {
        if (++count <= Structure::most_default_items) count_items(maps, item, count);
    };
    if (value.is<vm::List>()) std::ranges::for_each(value.as<vm::List>()->span(), add);
    if (value.is<vm::Map>()) maps.for_each(*value.as<vm::Map>(), [&](Value /*key*/, Value item) { add(item); });
}

}  // namespace

void declare_structure(Unit& unit, const Node& node) {
    if (unit.compiled != nullptr) return;
    Diagnostics& diagnostics = unit.tree.diagnostics;
    if (is_type_name(node.text())) {
        diagnostics.error(code::invalid_struct_name, node.name_span(),
                          fmt::format("`{}` is the name of a built-in type", node.text()),
                          "choose another, so that `type` can tell them apart");
    }
    vm::Memory& memory = unit.machine.memory;
    Structure& structure = *unit.script.structures.emplace_back(vm::make_owned<Structure>(memory, memory));
    structure.name = node.symbol->name;
    structure.script = &unit.script;
    structure.constructor = node.symbol->function;
    structure.constructor->structure = &structure;
    std::pmr::unordered_set<const vm::String*> names{&memory};
    for (const Node& member : StructSyntax{node}.members()) {
        if (member.kind == NodeKind::omitted) continue;
        vm::String* name = unit.keep(string_of(member));
        if (!names.insert(name).second) {
            diagnostics.error(code::declared_twice, member.name_span(),
                              fmt::format("`{}` is declared twice in this struct", member.text()));
        } else if (member.kind == NodeKind::declared_function) {
            structure.methods.push_back({name, member.symbol->function, 0, {}});
            member.symbol->function->structure = &structure;
        } else if (structure.fields.size() < Structure::most_fields) {
            structure.fields.push_back({name, nullptr, static_cast<uint32_t>(structure.fields.size()), {}});
        } else {
            diagnostics.error(code::struct_too_large, member.name_span(),
                              fmt::format("a struct has at most {} fields", Structure::most_fields),
                              "keep some in a List, a Map or another struct");
            break;
        }
    }
    structure.constructor->parameters = static_cast<uint16_t>(structure.fields.size());
    structure.make_index();
}

void settle_defaults(Unit& unit, const Node& node) {
    if (unit.compiled != nullptr) return;
    Structure& structure = *node.symbol->function->structure;
    uint32_t count = 0;
    for (const Node& member : StructSyntax{node}.members()) {
        if (member.kind != NodeKind::field_declaration || member.symbol == nullptr) continue;
        const Structure::Member* field = structure.find(string_of(member));
        if (field == nullptr || field->method != nullptr) continue;
        structure.fields[field->slot].fallback = member.symbol->value;
        count_items(unit.machine.maps, member.symbol->value, count);
        if (count <= Structure::most_default_items) continue;
        return unit.tree.diagnostics.error(
            code::struct_too_large, member.name_span(),
            fmt::format("the defaults of this struct hold more than {} items", Structure::most_default_items),
            "each instance gets a copy of them; leave the field out, and read the constant");
    }
}

Structure* structure_made_by(const Node& call) {
    const Node& callee = Call{call}.callee();
    const Symbol* symbol = callee.kind == NodeKind::name ? callee.symbol : nullptr;
    if (symbol == nullptr) return nullptr;
    const vm::Function* function = symbol->named_function();
    return function != nullptr && !function->is_method() ? function->structure : nullptr;
}

void check_named_arguments(Unit& unit, const Node& call) {
    const auto refuse = [&unit](Code code, const Node& argument, std::string message, std::string hint = {},
                                std::optional<Fix> fix = {}) {
        unit.tree.diagnostics.error(code, argument.span, std::move(message), std::move(hint), std::move(fix));
    };
    const Structure* structure = structure_made_by(call);
    const Node& callee = Call{call}.callee();
    // An unknown name has had its error.
    if (callee.kind == NodeKind::name && (callee.symbol == nullptr || (callee.symbol->kind == Symbol::Kind::constant &&
                                                                       callee.symbol->value.is_absent())))
        return;
    uint32_t by_position = 0;
    std::pmr::unordered_set<const vm::String*> named{&unit.machine.memory};
    for (const Node& argument : Call{call}.arguments()) {
        if (argument.kind != NodeKind::named_argument) {
            ++by_position;
            if (named.empty()) continue;
            return refuse(code::invalid_named_argument, argument,
                          "an argument with no name cannot follow one that has a name");
        }
        if (structure == nullptr) {
            return refuse(code::invalid_named_argument, argument,
                          "an argument has a name only where a struct is called by its own", "pass it by position");
        }
        const Structure::Member* field = structure->find(string_of(argument));
        if (field == nullptr || field->method != nullptr) {
            if (unit.tree.diagnostics.is_full()) return;
            NearestName nearest{argument.text()};
            for (const Structure::Member& other : structure->fields) nearest.offer(other.name->view());
            return refuse(code::unknown_field, argument,
                          fmt::format("{} has no field `{}`", structure->name->view(), argument.text()), nearest.hint(),
                          respelling(argument.name_span(), nearest));
        }
        if (field->slot < by_position || !named.insert(field->name).second)
            return refuse(code::invalid_named_argument, argument, fmt::format("`{}` is given twice", argument.text()));
    }
}

std::string hint_for_own_member(const Node& file, const Node& name) {
    for (const Node& node : file) {
        if (node.kind != NodeKind::structure || name.at < node.span.begin || name.at >= node.span.end) continue;
        if (node.symbol->function->structure == nullptr ||
            node.symbol->function->structure->find(string_of(name)) == nullptr)
            break;
        return fmt::format("a method reaches that member as `this.{}`", name.text());
    }
    return {};
}

}  // namespace bide::compiler
