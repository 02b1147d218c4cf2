#include "compiler/resolve/evaluator.hpp"

#include <array>

#include "vm/constants.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

namespace bide::compiler {

using vm::Value;

namespace {

bool is_container(Value value) { return value.is<vm::List>() || value.is<vm::Map>(); }

class Evaluator {
public:
    Evaluator(Unit& unit, std::span<const std::pair<Symbol*, vm::String*>> constants)
        : unit_{unit},
          machine_{unit.machine},
          titles_{constants.begin(), constants.end(), 0, &unit.tree.arena},
          depths_{&unit.tree.arena} {}

    void settle(Symbol& symbol) {
        if (symbol.progress != Symbol::Progress::waiting) return;
        symbol.progress = Symbol::Progress::under_way;
        symbol.value = Value::absent();
        const Node& initialiser = *Declaration{*symbol.declaration}.initialiser();
        try {
            check_syntax(initialiser);
            const Value value = evaluate(initialiser);
            if (is_container(value)) record_part(value, vm::no_index, titles_.at(&symbol));
            symbol.value = unit_.keep(value);
        } catch (const vm::ScriptError& error) {
            unit_.tree.diagnostics.error(error.is_fatal() ? code::constant_too_large : code::constant_fails,
                                         initialiser.span,
                                         error.is_fatal() ? "this constant is too large" : error.message);
        } catch (const Reported&) {  // NOLINT(bugprone-empty-catch): the value stays absent.
        }
        symbol.progress = Symbol::Progress::done;
    }

    std::optional<Value> attempt(const Node& node) {
        try {
            check_syntax(node);
            return evaluate(node);
        } catch (const vm::ScriptError&) {
            return std::nullopt;
        } catch (const Reported&) {
            return std::nullopt;
        }
    }

    // `end` is that of a range, or null.
    void settle_pattern(Node& pattern, Node* end) {
        is_in_pattern_ = true;
        const Value first = value_of_pattern(pattern);
        pattern.folded = first.bits();
        if (end == nullptr) return;
        const Value last = value_of_pattern(*end);
        end->folded = last.bits();
        const bool has_order =
            (first.is_number() && last.is_number()) || (first.is<vm::String>() && last.is<vm::String>());
        if (has_order || first.is_absent() || last.is_absent()) return;
        unit_.tree.diagnostics.error(code::invalid_pattern, {pattern.span.begin, end->span.end},
                                     "a range needs two Numbers or two Strings");
    }

private:
    struct Reported {};

    Value value_of_pattern(const Node& pattern) {
        try {
            check_syntax(Unary{pattern}.operand());
            const Value value = evaluate(Unary{pattern}.operand());
            if (is_container(value) && !is_constant_part(value)) {
                fail(code::invalid_pattern, pattern, "a List or a Map equals only itself, and this one is new",
                     "for several values, write `1, 2 =>`");
            }
            if (!value.is<vm::String>()) return unit_.keep(value);
            machine_.meter.charge_items(value.as<vm::String>()->size);
            return unit_.keep(Value::of(machine_.strings.intern(value.as<vm::String>())));
        } catch (const vm::ScriptError& error) {
            unit_.tree.diagnostics.error(error.is_fatal() ? code::constant_too_large : code::constant_fails,
                                         pattern.span, error.is_fatal() ? "this constant is too large" : error.message);
        } catch (const Reported&) {  // NOLINT(bugprone-empty-catch): it has no value.
        }
        return Value::absent();
    }

    // Counts levels of syntax and of constants that wait for others, as both use the C++ stack.
    class Descent {
    public:
        Descent(Evaluator& evaluator, const Node& node) : depth_{evaluator.depth_} {
            if (depth_ > 8 * deepest_nesting)
                evaluator.fail(code::constant_too_deep, node, "constants depend on one another too deeply",
                               "declare each before its use");
            ++depth_;
        }
        Descent(const Descent&) = delete;
        Descent& operator=(const Descent&) = delete;
        ~Descent() { --depth_; }

    private:
        uint32_t& depth_;
    };

    [[noreturn]] void fail(Code code, const Node& node, std::string message, std::string hint = {}) {
        unit_.tree.diagnostics.error(code, node.span, std::move(message), std::move(hint));
        throw Reported{};
    }

    // Even the side of a `? :` that is not taken must be constant.
    void check_syntax(const Node& node) {
        const Descent descent{*this, node};
        if (vec_called_by(node) != nullptr) {
            for (const Node& argument : Call{node}.arguments()) check_syntax(argument);
            return;
        }
        bool is_allowed = node.traits().fits_constant;
        if (node.kind == NodeKind::name) {
            if (node.symbol == nullptr) throw Reported{};
            is_allowed =
                node.symbol->kind == Symbol::Kind::constant || node.symbol->kind == Symbol::Kind::top_level_function;
        }
        if (!is_allowed && is_in_pattern_) {
            fail(code::invalid_pattern, node, "a pattern must be a constant",
                 "use `if` to compare with a value that is worked out as the script runs");
        }
        if (!is_allowed) {
            fail(code::not_constant, node,
                 "a constant is made only of literals, operators, `vec`, other constants and top-level functions",
                 "use `var` for a value that is worked out as the script runs");
        }
        for (const Node& child : node) check_syntax(child);
    }

    Value name(const Node& node) {
        Symbol& symbol = *node.symbol;
        if (symbol.kind == Symbol::Kind::top_level_function) return placeholder_of(machine_, *symbol.function);
        if (symbol.progress == Symbol::Progress::under_way) {
            fail(code::constant_cycle, node, fmt::format("the constant `{}` depends on itself", symbol.name->view()));
        }
        settle(symbol);
        if (symbol.value.is_absent()) throw Reported{};
        return symbol.value;
    }

    Value container(const Node& node) {
        uint32_t depth = 0;
        const auto inner = [&](const Node& child) {
            const Value value = evaluate(child);
            depth = std::max(depth, depth_of(value));
            return value;
        };
        Value made;
        if (node.kind == NodeKind::list) {
            vm::List* list = make_list(machine_.heap, Sequence{node}.items().size());
            for (const Node& item : node) push(machine_.heap, *list, inner(item));
            list->flags |= vm::Cell::frozen;
            made = Value::of(list);
        } else {
            vm::Map* map = machine_.maps.make();
            const auto entries = MapLiteral{node}.entries();
            for (const auto [key, item] : entries) {
                const Value key_value = inner(key);
                if (key.kind == NodeKind::literal && key_value.is<vm::String>() &&
                    entries.size() <= vm::Shape::most_fields) {
                    machine_.maps.set_field(*map, key_value.as<vm::String>(), inner(item));
                } else {
                    machine_.maps.set(*map, key_value, inner(item));
                }
            }
            vm::Maps::freeze(*map);
            made = Value::of(map);
        }
        if (depth == deepest_nesting)
            fail(code::constant_too_deep, node, fmt::format("this constant nests more than {} deep", deepest_nesting));
        depths_.emplace(made.as_cell(), depth + 1);
        return made;
    }

    Value vec(const Node& call) {
        vm::Native& native = *vec_called_by(call);
        const uint32_t count = Call{call}.arguments().size();
        // The resolver reports a wrong count, but not in saved source.
        if ((count < native.fewest || count > native.most) && !unit_.request.from_save) throw Reported{};
        vm::check_call(Value::of(&native), count);
        vm::Vector<Value> parts{&unit_.tree.arena};
        for (const Node& argument : Call{call}.arguments()) parts.push_back(evaluate(argument));
        return native.entry(machine_, native, parts.data(), count);
    }

    Value membership(const Node& node) {
        const Value item = evaluate(Membership{node}.item());
        std::array arguments{evaluate(Membership{node}.container()), item};
        vm::Native& native = *unit_.request.intrinsics.membership;
        return native.entry(machine_, native, arguments.data(), arguments.size());
    }

    Value text(const Node& node) {
        const vm::Message& message = message_of(unit_, node);
        vm::Vector<Value> values(message.names.size(), Value::nil(), &unit_.tree.arena);
        for (const auto& [title, value] : node.details().placeholders)
            values[message.position_of(title)] = evaluate(*value);
        return machine_.messages.make_text(message, values);
    }

    uint32_t depth_of(Value value) {
        if (!is_container(value)) return 0;
        if (const auto found = depths_.find(value.as_cell()); found != depths_.end()) return found->second;
        const vm::Origin& origin = machine_.origins.at(value.as_cell());
        return origin.script->parts[origin.part].depth;
    }

    Value join(const Node& node, Value left, const Node& right) {
        switch (node.kind) {
            case NodeKind::logical_and: return Value::boolean(is_true(left) && is_true(evaluate(right)));
            case NodeKind::logical_or: return Value::boolean(is_true(left) || is_true(evaluate(right)));
            case NodeKind::coalesce: return left.is_nil() ? evaluate(right) : left;
            case NodeKind::arithmetic: return arithmetic(machine_, arithmetic_of(right.joiner), left, evaluate(right));
            default: break;
        }
        const Value other = evaluate(right);
        switch (right.joiner) {
            case TokenKind::equal: return Value::boolean(equal(machine_, left, other));
            case TokenKind::not_equal: return Value::boolean(!equal(machine_, left, other));
            case TokenKind::less: return Value::boolean(less(machine_, left, other, false));
            case TokenKind::at_most: return Value::boolean(less(machine_, left, other, true));
            case TokenKind::more: return Value::boolean(less(machine_, other, left, false));
            default: return Value::boolean(less(machine_, other, left, true));
        }
    }

    Value evaluate(const Node& node) {
        const Descent descent{*this, node};
        switch (node.kind) {
            case NodeKind::literal: return held_by(node);
            case NodeKind::name: return name(node);
            case NodeKind::list:
            case NodeKind::map: return container(node);
            case NodeKind::call: return vec(node);
            case NodeKind::membership: return membership(node);
            case NodeKind::negation: return negate(machine_, evaluate(Unary{node}.operand()));
            case NodeKind::logical_not: return Value::boolean(!is_true(evaluate(Unary{node}.operand())));
            case NodeKind::conditional: {
                const Conditional choice{node};
                return evaluate(is_true(evaluate(choice.condition())) ? choice.when_true() : choice.when_false());
            }
            // A chain that has met nil at a `?.` is absent up to its end.
            case NodeKind::nil_guard:
            case NodeKind::optional_chain: {
                const Value value = evaluate(Unary{node}.operand());
                if (!value.is_nil() && !value.is_absent()) return value;
                return node.kind == NodeKind::nil_guard ? Value::absent() : Value::nil();
            }
            case NodeKind::field:
            case NodeKind::index: {
                const Value subject = evaluate(MemberAccess{node}.container());
                if (subject.is_absent()) return subject;
                return get_index(machine_, subject,
                                 node.kind == NodeKind::field ? held_by(node) : evaluate(Indexing{node}.key()));
            }
            case NodeKind::interpolation: {
                vm::Vector<Value> parts{&unit_.tree.arena};
                for (const Node& part : node) parts.push_back(evaluate(part));
                const vm::InSourceLanguage untranslated{machine_.messages};
                return Value::of(interpolate(machine_, parts));
            }
            case NodeKind::text: return text(node);
            default: {
                Value value = evaluate(OperatorRun{node}.left());
                for (const Node& right : OperatorRun{node}.after_left()) value = join(node, value, right);
                return value;
            }
        }
    }

    // Names each container by its path from the first constant that holds it. Tells whether it names a function.
    template <class MakeStep>
    bool record_inner(Value value, uint32_t parent, MakeStep make_step) {
        if (!is_container(value)) return value.is<vm::Closure>();
        return record_part(value, parent, machine_.strings.make(make_step()));
    }

    bool record_part(Value value, uint32_t parent, vm::String* step) {
        auto& parts = unit_.script.parts;
        if (value.as_cell()->has(vm::Cell::has_origin)) return owner_of_pattern(machine_, value) != nullptr;
        const auto index = static_cast<uint32_t>(parts.size());
        parts.push_back({value, parent, unit_.keep(step), depth_of(value)});
        machine_.origins.emplace(value.as_cell(), vm::Origin{&unit_.script, index, nullptr});
        value.as_cell()->flags |= vm::Cell::has_origin;

        bool names_function = false;
        size_t position = 0;
        if (value.is<vm::List>()) {
            for (const Value item : value.as<vm::List>()->span()) {
                names_function |= record_inner(item, index, [&] { return fmt::format("[{}]", position); });
                ++position;
            }
        } else {
            machine_.maps.for_each(*value.as<vm::Map>(), [&](Value key, Value item) {
                names_function |= record_inner(key, index, [&] { return fmt::format("[key {}]", position); });
                names_function |= record_inner(item, index, [&] {
                    const bool is_plain = !key.is_cell() || key.is<vm::String>() || key.is<vm::Vec>();
                    return is_plain ? fmt::format("[{}]", describe(machine_, key, vm::max_items))
                                    : fmt::format("[value {}]", position);
                });
                ++position;
            });
        }
        return parts[index].names_function = names_function;
    }

    Unit& unit_;
    vm::Machine& machine_;
    vm::HashMap<Symbol*, vm::String*> titles_;
    vm::HashMap<const vm::Cell*, uint32_t> depths_;
    uint32_t depth_ = 0;
    bool is_in_pattern_ = false;
};

std::optional<Value> worked_out(Unit& unit, Node& node);

std::optional<Value> fold_vec(Unit& unit, const Nodes arguments) {
    if (arguments.size() != 2 && arguments.size() != 3) return std::nullopt;
    vm::Vec::Parts parts{};
    size_t count = 0;
    for (Node& argument : arguments) {
        const std::optional<Value> part = worked_out(unit, argument);
        if (!part || !part->is_number()) return std::nullopt;
        parts.at(count++) = part->as_number();
    }
    return unit.keep(make_vec(unit.machine.heap, arguments.size(), parts[0], parts[1], parts[2]));
}

// Only what cannot fail is folded, so errors still happen when and where the script says.
std::optional<Value> fold(Unit& unit, Node& node) {
    if (node.kind == NodeKind::call) return fold_vec(unit, Call{node}.arguments());
    std::optional<Value> value = worked_out(unit, node.kind == NodeKind::field      ? MemberAccess{node}.container()
                                                  : node.kind == NodeKind::negation ? Unary{node}.operand()
                                                                                    : OperatorRun{node}.left());
    if (!value) return std::nullopt;
    if (node.kind == NodeKind::field) {
        if (!value->is<vm::Map>()) return std::nullopt;
        return unit.machine.maps.get(*value->as<vm::Map>(), held_by(node));
    }
    if (!value->is_number()) return std::nullopt;
    if (node.kind == NodeKind::negation) return negate(unit.machine, *value);
    for (Node& right : OperatorRun{node}.after_left()) {
        const std::optional<Value> other = worked_out(unit, right);
        if (!other || !other->is_number()) return std::nullopt;
        value = arithmetic(unit.machine, arithmetic_of(right.joiner), *value, *other);
    }
    return value;
}

std::optional<Value> worked_out(Unit& unit, Node& node) {
    if (const auto value = plain_constant(unit, node)) {
        return owner_of_pattern(unit.machine, *value) == nullptr ? value : std::nullopt;
    }
    const bool can_fold = node.kind == NodeKind::arithmetic || node.kind == NodeKind::negation ||
                          node.kind == NodeKind::field || vec_called_by(node) != nullptr;
    if (!can_fold) return std::nullopt;
    if (node.folding == Node::Folding::untried) {
        const auto value = fold(unit, node);
        node.folding = value ? Node::Folding::known : Node::Folding::unknown;
        node.folded = value.value_or(Value::nil()).bits();
    }
    return node.folding == Node::Folding::known ? std::optional{Value::from_bits(node.folded)} : std::nullopt;
}

}  // namespace

vm::Native* vec_called_by(const Node& node) {
    if (node.kind != NodeKind::call) return nullptr;
    const Node& callee = Call{node}.callee();
    if (callee.kind != NodeKind::name || callee.symbol == nullptr || callee.symbol->kind != Symbol::Kind::native)
        return nullptr;
    auto* native = callee.symbol->value.as<vm::Native>();
    return native->origin == vm::Native::Origin::built_in && native->name->view() == "vec" ? native : nullptr;
}

vm::Arithmetic arithmetic_of(TokenKind operation) {
    switch (operation) {
        case TokenKind::plus: return vm::Arithmetic::add;
        case TokenKind::minus: return vm::Arithmetic::subtract;
        case TokenKind::star: return vm::Arithmetic::multiply;
        case TokenKind::slash: return vm::Arithmetic::divide;
        default: return vm::Arithmetic::modulo;
    }
}

void evaluate_constants(Unit& unit, std::span<const std::pair<Symbol*, vm::String*>> constants) {
    Evaluator evaluator{unit, constants};
    for (const auto& [symbol, title] : constants) {
        if (unit.compiled != nullptr) {
            symbol->value = unit.compiled->constant_values[unit.script.constant_values.size()];
            symbol->progress = Symbol::Progress::done;
        }
        evaluator.settle(*symbol);
        unit.script.constant_values.push_back(symbol->value);
    }
}

void evaluate_patterns(Unit& unit, std::span<Node* const> arms) {
    Evaluator evaluator{unit, {}};
    for (const Node* arm : arms)
        Patterns{*arm}.for_each([&](Node& pattern, Node* end) { evaluator.settle_pattern(pattern, end); });
}

std::optional<Value> evaluate_afresh(Unit& unit, const Node& node) {
    const vm::SeparateBudget budget{unit.machine.meter, compile_budget};
    return Evaluator{unit, {}}.attempt(node);
}

std::optional<Value> plain_constant(Unit& unit, const Node& node) {
    if (node.kind == NodeKind::literal) return held_by(node);
    if (node.kind != NodeKind::name) return std::nullopt;
    switch (node.symbol->kind) {
        case Symbol::Kind::constant:
        case Symbol::Kind::native: return node.symbol->value;
        case Symbol::Kind::top_level_function: return placeholder_of(unit.machine, *node.symbol->function);
        default: return std::nullopt;
    }
}

std::optional<Value> known_value(Unit& unit, Node& node) {
    // Folding a call saves a step, and steps must not depend on the optimiser.
    const bool may_fold = unit.request.optimise || vec_called_by(node) != nullptr;
    return may_fold || plain_constant(unit, node) ? worked_out(unit, node) : std::nullopt;
}

}  // namespace bide::compiler
