#include "runtime/debug/evaluation.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "compiler/resolve/evaluator.hpp"
#include "compiler/syntax/source_text.hpp"
#include "compiler/syntax/tree.hpp"
#include "compiler/syntax/views.hpp"
#include "runtime/debug/variables.hpp"
#include "vm/constants.hpp"
#include "vm/instances.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

namespace bide::runtime {

namespace {

using compiler::Node;
using compiler::NodeKind;
using compiler::TokenKind;
using vm::Value;

constexpr int64_t steps_for_an_evaluation = 1'000'000;
constexpr size_t longest_expression = size_t{64} << 10;

[[noreturn]] void refuse_expression(std::string message) {
    throw ScriptFailure{{.kind = "compile", .message = std::move(message)}};
}

// A source with its syntax.
struct ParsedSource {
    explicit ParsedSource(std::string_view text)
        : source{text, std::pmr::new_delete_resource()},
          tree{compiler::parse(*std::pmr::new_delete_resource(), "", source)} {}

    // Null unless it is one statement of that kind, with no error.
    const Node* only_statement(NodeKind kind) const {
        const compiler::Nodes all = tree.file->children();
        return tree.diagnostics.empty() && all.size() == 1 && all.front().kind == kind ? &all.front() : nullptr;
    }

    std::pmr::string source;
    compiler::Tree tree;
};

// The innermost `const` or `import` of that name which is in scope at the offset, or null.
const Node* declaration_in(const Node& file, uint32_t offset, std::string_view name) {
    const Node* found = nullptr;
    for (const Node* node = &file; node != nullptr;) {
        const Node* around = nullptr;
        for (const Node& child : *node) {
            if ((child.kind == NodeKind::constant || child.kind == NodeKind::import) && child.text() == name)
                found = &child;
            if (child.span.begin <= offset && offset < child.span.end) around = &child;
        }
        node = around;
    }
    return found;
}

// Any call may move or end the frame, so it is looked up afresh for each name.
class FrameEvaluator {
public:
    FrameEvaluator(Stops& stops, const ThreadId& thread, size_t frame, bool only_reads)
        : stops_{stops}, runtime_{stops.runtime()}, thread_{thread}, position_{frame}, only_reads_{only_reads} {
        if (!thread.empty()) script_ = this->frame().script;
    }

    Value evaluate(const Node& node) {
        // A constant may lead to the syntax of another.
        if (++depth_ > 2 * compiler::deepest_nesting) refuse_expression("this expression nests too deeply");
        runtime_.meter.charge(1);
        const Value value = stops_.keep(work_out(node));
        --depth_;
        return value;
    }

    Value assign(const Node& node) {
        if (only_reads_) refuse_change("an assignment");
        const compiler::Assignment parts{node};
        const Target target = target_of(parts.target());
        const Value before = node.operation != TokenKind::assign ? read(target) : Value::nil();
        if (node.operation == TokenKind::coalesce && !equals_nil(before)) return before;
        Value value = evaluate(parts.value());
        if (node.operation != TokenKind::assign && node.operation != TokenKind::coalesce)
            value = stops_.keep(arithmetic(runtime_, compiler::arithmetic_of(node.operation), before, value));
        write(target, value);
        return value;
    }

private:
    // What stands before an `=`, with its container and key worked out once.
    struct Target {
        const Node* node;
        std::unique_ptr<Target> outer{};  // Where the container came from.
        Value container{};
        Value key{};
    };

    [[noreturn]] static void refuse_change(std::string_view what) {
        fail(vm::ErrorKind::argument, "{} could change the game, so it is not done here", what);
    }

    UserFrame frame() const { return user_frame_at(runtime_, stops_.threads.get(runtime_, thread_), position_); }
    vm::String* name_of(const Node& node) const {
        return stops_.keep(Value::of(runtime_.strings.intern(node.text()))).as<vm::String>();
    }

    std::optional<FrameVariable> find_variable(const vm::String* name) const {
        if (script_ == nullptr) return std::nullopt;
        const UserFrame found = frame();
        for (const auto& variables : {locals_of(found), top_level_variables_of(found)}) {
            if (const auto named = std::ranges::find(variables, name, &FrameVariable::name); named != variables.end())
                return *named;
        }
        return std::nullopt;
    }

    // Compiled scripts keep no names for their imports, nor for the constants of their blocks.
    const Node* find_declaration(std::string_view name) {
        if (script_ == nullptr) return nullptr;
        if (!syntax_) syntax_.emplace(script_->source);
        return declaration_in(*syntax_->tree.file, stops_.offset_of(frame()), name);
    }

    // A top-level function, struct or constant of the script or of an import; or else absent.
    Value top_level_value(const vm::Script& script, vm::String* name) const {
        Value value = Value::absent();
        if (vm::Function* function = script.find_function(name)) value = placeholder_of(runtime_, *function);
        const auto constant = std::ranges::find(script.constants, name, &vm::NamedConstant::name);
        if (constant != script.constants.end()) value = constant->value;
        return instantiate(runtime_, value, *script_, *frame().frame.environment().store);
    }

    // Absent if it has no meaning.
    Value find_name(const Node& node) {
        vm::String* name = name_of(node);
        if (const auto variable = find_variable(name)) return *variable->slot;
        if (script_ != nullptr) {
            const Node* declaration = find_declaration(node.text());
            const bool is_constant = declaration != nullptr && declaration->kind == NodeKind::constant;
            bool is_top_level = false;
            for (const Node& each : *syntax_->tree.file) is_top_level |= &each == declaration;
            if (is_constant && !is_top_level) return evaluate(*compiler::Declaration{*declaration}.initialiser());
            if (const Value value = top_level_value(*script_, name); !value.is_absent()) return value;
            if (node.text() == "self") return self_of(frame());
            if (node.text() == "args") return frame().frame.environment().store->arguments;
        }
        return runtime_.scripts.meaning_of(name);
    }

    Value named_value(const Node& node) {
        const Value value = find_name(node);
        if (value.is_absent()) refuse_expression(fmt::format("unknown name `{}`", node.text()));
        return value;
    }

    // For `import.name` and `Namespace.name`. Absent if it is an ordinary field.
    Value qualified_value(const Node& node) {
        const Node& subject = compiler::MemberAccess{node}.container();
        if (node.kind != NodeKind::field || subject.kind != NodeKind::name || find_variable(name_of(subject)))
            return Value::absent();
        const Node* import = find_declaration(subject.text());
        if (import == nullptr || import->kind != NodeKind::import) {
            if (!runtime_.namespaces.contains(name_of(subject)) || !find_name(subject).is_absent())
                return Value::absent();
            const Value value =
                runtime_.scripts.meaning_of(runtime_.strings.intern(fmt::format("{}.{}", subject.text(), node.text())));
            if (!value.is_absent()) return value;
        } else {
            const vm::String* written = name_of(compiler::ImportStatement{*import}.script_name());
            const auto module = std::ranges::find(script_->imports, written, &vm::Import::name);
            const Value value =
                module != script_->imports.end() ? top_level_value(*module->script, name_of(node)) : Value::absent();
            if (!value.is_absent()) return value;
        }
        refuse_expression(fmt::format("`{}` has no function or constant `{}`", subject.text(), node.text()));
    }

    std::string global_name(const Node& node) const {
        if (script_ == nullptr) return std::string{node.text()};
        vm::String* prefix = script_->lineage->own_globals;
        const std::string written = fmt::format("{}{}", prefix != nullptr ? prefix->view() : "", node.text());
        return std::string{script_->aliases.newest(vm::Name::global(runtime_.strings.intern(written)))->view()};
    }

    Value key_of(const Node& node) {
        return node.kind == NodeKind::field ? Value::of(name_of(node)) : evaluate(compiler::Indexing{node}.key());
    }

    Target target_of(const Node& node) {
        Target target{&node};
        if (node.kind != NodeKind::field && node.kind != NodeKind::index) return target;
        if (!qualified_value(node).is_absent()) return target;
        target.outer = std::make_unique<Target>(target_of(compiler::MemberAccess{node}.container()));
        target.container = read(*target.outer);
        target.key = key_of(node);
        return target;
    }

    Value read(const Target& target) {
        return target.outer != nullptr ? stops_.keep(get_index(runtime_, target.container, target.key))
                                       : evaluate(*target.node);
    }

    void write(const Target& target, Value value) {
        const Node& node = *target.node;
        if (target.outer != nullptr) {
            if (node.kind == NodeKind::index) return set_index(runtime_, target.container, target.key, value);
            auto* name = target.key.as<vm::String>();
            if (!target.container.is<vm::Vec>()) return set_field(runtime_, target.container, name, value);
            return write(*target.outer,
                         stops_.keep(with_part(runtime_, *target.container.as<vm::Vec>(), *name, value)));
        }
        if (node.kind == NodeKind::global) {
            const uint32_t slot = runtime_.global_slot(global_name(node));
            runtime_.globals[slot] = value;
            return;
        }
        if (node.kind != NodeKind::name) refuse_expression("only a variable, a field or an item can be assigned to");
        const auto variable = find_variable(name_of(node));
        if (!variable) refuse_expression(fmt::format("there is no variable `{}` here", node.text()));
        set_variable(runtime_, frame(), *variable, value);
    }

    std::vector<Value> evaluate_all(compiler::Nodes nodes) {
        std::vector<Value> values;
        for (const Node& node : nodes) values.push_back(evaluate(node));
        return values;
    }

    // With named arguments. The fields that are left out have their defaults.
    Value construction(vm::Closure& constructor, compiler::Nodes arguments) {
        vm::Structure& structure = *constructor.function->structure;
        std::vector<Value> fields(structure.fields.size(), Value::absent());
        size_t position = 0;
        for (const Node& argument : arguments) {
            const bool is_named = argument.kind == NodeKind::named_argument;
            const vm::Structure::Member* member = is_named ? structure.find(name_of(argument)) : nullptr;
            const size_t slot = member != nullptr ? member->slot : position++;
            if (slot >= fields.size() || (is_named && (member == nullptr || member->method != nullptr)))
                refuse_expression(fmt::format("the arguments do not fit the fields of {}", structure.name->view()));
            fields[slot] = evaluate(is_named ? compiler::Unary{argument}.operand() : argument);
        }
        return Value::of(construct(runtime_, structure, *constructor.store, fields));
    }

    Value call(const Node& node) {
        const Value callee = evaluate(compiler::Call{node}.callee());
        if (callee.is_absent()) return callee;
        const auto* native = callee.is<vm::Native>() ? callee.as<vm::Native>() : nullptr;
        const std::string_view reader = native != nullptr && native->only_gives ? native->name->view() : "";
        if (only_reads_ && reader.empty()) refuse_change("this call");
        const compiler::Nodes written = compiler::Call{node}.arguments();
        const vm::Function* function = callee.is<vm::Closure>() ? callee.as<vm::Closure>()->function : nullptr;
        if (function != nullptr && function->structure != nullptr && !function->is_method() && !written.empty() &&
            written.back().kind == NodeKind::named_argument) {
            return construction(*callee.as<vm::Closure>(), written);
        }
        const std::vector<Value> arguments = evaluate_all(written);
        ScriptProcess* strand = script_ != nullptr ? frame().strand : nullptr;
        // The process that makes the call must not be seen.
        if (reader == "current" && arguments.empty())
            return strand != nullptr ? Value::of(&strand->root()) : Value::nil();
        // The first `data` of an Object gives it a Map, which a save would show.
        if (only_reads_ && reader == "data" && arguments.size() == 1 && arguments[0].is<ObjectSlot>() &&
            arguments[0].as<ObjectSlot>()->has_pointer() &&
            !runtime_.scheduler().objects.data.contains(arguments[0].as<ObjectSlot>())) {
            return Value::of(runtime_.maps.make());
        }
        const Result<Value> result =
            runtime_.scheduler().call_aside(callee, arguments, strand != nullptr ? strand->owner : nullptr);
        if (result) return *result;
        Error error = result.error();
        // The usual words speak of defer blocks and ticks, which are not the reason here.
        if (error.kind == "lock") error.message = "an expression in the debugger cannot lock";
        if (error.kind == "budget") error.message = "the expression ran past its step budget";
        throw ScriptFailure{std::move(error)};
    }

    Value literal(const Node& node) const {
        switch (node.holds) {
            case Node::Holds::text: return Value::of(name_of(node));
            case Node::Holds::number: return Value::number(node.number());
            case Node::Holds::nil: return Value::nil();
            default: return Value::boolean(node.holds == Node::Holds::truth);
        }
    }

    Value map(const Node& node) {
        const std::vector<Value> parts = evaluate_all(compiler::MapLiteral{node}.keys_and_values());
        vm::Map* made = runtime_.maps.make();
        for (size_t index = 0; index < parts.size(); index += 2)
            set_index(runtime_, Value::of(made), parts[index], parts[index + 1]);
        return Value::of(made);
    }

    Value membership(const Node& node) {
        const Value item = evaluate(compiler::Membership{node}.item());
        std::array arguments{evaluate(compiler::Membership{node}.container()), item};
        vm::Native& native = *runtime_.intrinsics.membership;
        return native.entry(runtime_, native, arguments.data(), arguments.size());
    }

    Value join(NodeKind kind, Value left, const Node& right) {
        if (kind == NodeKind::logical_and) return Value::boolean(is_true(left) && is_true(evaluate(right)));
        if (kind == NodeKind::logical_or) return Value::boolean(is_true(left) || is_true(evaluate(right)));
        if (kind == NodeKind::coalesce) return equals_nil(left) ? evaluate(right) : left;
        const Value other = evaluate(right);
        switch (right.joiner) {
            case TokenKind::equal: return Value::boolean(equal(runtime_, left, other));
            case TokenKind::not_equal: return Value::boolean(!equal(runtime_, left, other));
            case TokenKind::less: return Value::boolean(less(runtime_, left, other, false));
            case TokenKind::at_most: return Value::boolean(less(runtime_, left, other, true));
            case TokenKind::more: return Value::boolean(less(runtime_, other, left, false));
            case TokenKind::at_least: return Value::boolean(less(runtime_, other, left, true));
            default: return stops_.keep(arithmetic(runtime_, compiler::arithmetic_of(right.joiner), left, other));
        }
    }

    Value work_out(const Node& node) {
        switch (node.kind) {
            case NodeKind::literal: return literal(node);
            case NodeKind::name: return named_value(node);
            case NodeKind::global: {
                const Value* value = runtime_.find_global(global_name(node));
                return value != nullptr ? *value : Value::nil();
            }
            case NodeKind::interpolation: return Value::of(interpolate(runtime_, evaluate_all(node.children())));
            case NodeKind::list: return Value::of(make_list(runtime_.heap, evaluate_all(node.children())));
            case NodeKind::map: return map(node);
            case NodeKind::call: return call(node);
            case NodeKind::membership: return membership(node);
            case NodeKind::negation: return negate(runtime_, evaluate(compiler::Unary{node}.operand()));
            case NodeKind::logical_not: return Value::boolean(!is_true(evaluate(compiler::Unary{node}.operand())));
            case NodeKind::conditional: {
                const compiler::Conditional choice{node};
                return evaluate(is_true(evaluate(choice.condition())) ? choice.when_true() : choice.when_false());
            }
            // A chain that has met nil at a `?.` is absent up to its end.
            case NodeKind::nil_guard: {
                const Value value = evaluate(compiler::Unary{node}.operand());
                return equals_nil(value) ? Value::absent() : value;
            }
            case NodeKind::optional_chain: {
                const Value value = evaluate(compiler::Unary{node}.operand());
                return value.is_absent() ? Value::nil() : value;
            }
            case NodeKind::field:
            case NodeKind::index: {
                if (const Value value = qualified_value(node); !value.is_absent()) return value;
                const Value subject = evaluate(compiler::MemberAccess{node}.container());
                return subject.is_absent() ? subject : get_index(runtime_, subject, key_of(node));
            }
            case NodeKind::arithmetic:
            case NodeKind::comparison:
            case NodeKind::logical_and:
            case NodeKind::logical_or:
            case NodeKind::coalesce: {
                Value value = evaluate(compiler::OperatorRun{node}.left());
                for (const Node& right : compiler::OperatorRun{node}.after_left())
                    value = join(node.kind, value, right);
                return value;
            }
            case NodeKind::named_argument: refuse_expression("only a struct takes named arguments");
            default: refuse_expression("a debugger cannot make a function or a Text, or spawn");
        }
    }

    Stops& stops_;
    Runtime& runtime_;
    const ThreadId& thread_;
    size_t position_;
    bool only_reads_;
    const vm::Script* script_ = nullptr;  // The frame's, if there is one.
    std::optional<ParsedSource> syntax_;  // Of that script, once it is needed.
    uint32_t depth_ = 0;
};

}  // namespace

Value evaluate_in_frame(Stops& stops, const ThreadId& thread, size_t frame, std::string_view expression,
                        bool only_reads) {
    if (expression.size() > longest_expression)
        refuse_expression(fmt::format("an expression cannot be longer than {} bytes", longest_expression));
    std::pmr::string text{std::pmr::new_delete_resource()};
    if (auto fault = compiler::decode_source("", expression, text)) refuse_expression(std::move(fault->message));
    text.erase(text.find_last_not_of("; \t\n") + 1);

    const vm::SeparateBudget budget{stops.runtime().meter, steps_for_an_evaluation};
    FrameEvaluator evaluator{stops, thread, frame, only_reads};
    // As a statement, a Map would be taken for a block. The line end closes any comment.
    ParsedSource as_value{fmt::format("var value = {}\n;", text)};
    if (const Node* variable = as_value.only_statement(NodeKind::variable))
        return evaluator.evaluate(*compiler::Declaration{*variable}.initialiser());
    const ParsedSource as_statement{fmt::format("{}\n;", text)};
    if (const Node* assignment = as_statement.only_statement(NodeKind::assignment))
        return evaluator.assign(*assignment);
    std::vector<compiler::Diagnostic> found;
    as_value.tree.diagnostics.move_to(found);
    refuse_expression(found.empty() ? "expected one expression or assignment" : std::move(found.front().message));
}

}  // namespace bide::runtime
