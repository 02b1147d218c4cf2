#include "runtime/patch/pure_expressions.hpp"

#include "compiler/resolve/evaluator.hpp"
#include "vm/constants.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using compiler::Node;
using compiler::NodeKind;
using compiler::Symbol;
using vm::Value;

Value PureExpressions::value_of_name(const Symbol& symbol) const {
    if (symbol.kind == Symbol::Kind::self) return owner != nullptr ? Value::of(owner) : Value::nil();
    if (symbol.kind == Symbol::Kind::arguments) return store.arguments;
    if (symbol.kind == Symbol::Kind::top_level_variable)
        return symbol.place < store.count ? store.slots[symbol.place] : Value::nil();
    vm::Store& home = symbol.module != nullptr ? *machine.module_store(*symbol.module) : store;
    if (symbol.kind == Symbol::Kind::top_level_function)
        return Value::of(top_level_function(machine, *symbol.function, home));
    return instantiate(machine, symbol.value, symbol.module != nullptr ? *symbol.module : outline.script, home);
}

Value PureExpressions::value_of(const Node& node) const {
    if (node.kind == NodeKind::name) return value_of_name(*node.symbol);
    if (node.kind == NodeKind::function) return Value::of(machine.make_closure(*node.scope->function, &store));
    if (const auto constant = compiler::evaluate_afresh(outline.unit(), node))
        return instantiate(machine, *constant, outline.script, store);
    vm::Vector<Value> parts{&machine.memory};
    for (const Node& child : node) parts.push_back(value_of(child));
    switch (node.kind) {
        case NodeKind::global: return globals[machine.global_slot(node.text())];
        case NodeKind::interpolation: return Value::of(vm::interpolate(machine, parts));
        case NodeKind::logical_not: return Value::boolean(!vm::is_true(parts[0]));
        case NodeKind::comparison:
            return Value::boolean(vm::equal(machine, parts[0], parts[1]) ==
                                  (compiler::OperatorRun{node}.right().joiner == compiler::TokenKind::equal));
        default:
            if (!parts[0].is<vm::Map>() && !parts[0].is<vm::List>() && !parts[0].is<vm::Vec>())
                fail(vm::ErrorKind::type, "only a List, a Map or a Vec can be read with no side effect");
            return vm::get_index(machine, parts[0], node.kind == NodeKind::field ? compiler::held_by(node) : parts[1]);
    }
}

}  // namespace bide::runtime
