// The resolver gives every name its meaning, finds what closures capture, and checks the rules that need no running.
//
// It walks the tree once, in the order of the source. A declaration makes a Symbol, and `visible_` maps each name to
// the one that it means at this point; a Block puts back what its declarations hid. Functions and constants are
// declared as their block begins, so they may be used above their lines. Each function, spawn block and branch gets a
// FunctionScope, and a local that is named from inside another scope is captured by every scope on the way.
//
// Three things wait until the walk is over. A name that nothing declared may be a top-level variable that a later
// assignment makes, or else a native, or else an error. Then the constants are evaluated. Last, each call of a known
// function has its arguments counted. An error never stops the walk, as the editor needs meanings in broken files too.
#include "compiler/resolve/resolver.hpp"

#include <algorithm>

#include "compiler/resolve/declared_renames.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "compiler/resolve/name_hints.hpp"
#include "compiler/resolve/structures.hpp"
#include "vm/vecs.hpp"

namespace bide::compiler {

using vm::Value;

namespace {

// An instruction has 16 bits for either.
constexpr size_t most_captures = 60'000;
constexpr size_t most_arguments = 60'000;

class Resolver {
public:
    explicit Resolver(Unit& unit)
        : unit_{unit},
          visible_{&unit.tree.arena},
          free_{&unit.tree.arena},
          declared_{&unit.machine.memory},
          all_{&unit.machine.memory},
          pending_{&unit.machine.memory},
          calls_{&unit.machine.memory},
          vec_holders_{&unit.machine.memory},
          constants_{&unit.machine.memory},
          title_counts_{&unit.tree.arena} {}

    void file(Node& node) {
        // One past the end, so that a block which fills the file is not taken for the file.
        file_span_ = {node.span.begin, node.span.end + 1};
        FunctionScope& scope = make_scope(node, vm::Function::Role::file, 0);
        context_ = {.scope = &scope, .block = file_span_};
        for (Node& statement : node) declare_top_level(statement);
        declare_renames(unit_);
        statements(node, true);
        // Only now is it known which names the file declares by assigning to them.
        for (const Pending& use : pending_) resolve_free(use);
        for (const auto& [holder, is_nested] : vec_holders_) note_vec_holder(*holder, is_nested);
        evaluate_constants(unit_, constants_);
        if (unit_.compiled == nullptr) evaluate_patterns(unit_, patterns_);
        for (const Node* call : calls_) check_arguments(*call);
        for (const Node& statement : node) {
            if (statement.kind == NodeKind::structure) settle_defaults(unit_, statement);
            if (statement.kind == NodeKind::constant)
                unit_.script.constants.push_back({string_of(statement), statement.symbol->value});
        }
    }

private:
    enum class Use : uint8_t { read, assign, update };

    struct Pending {
        Node* node;
        Use use;
    };

    struct Context {
        FunctionScope* scope = nullptr;
        Span block;
        bool in_function = false;
        bool in_loop = false;
        bool in_try = false;
        std::string_view no_return;  // What `return` cannot leave.
        std::string_view no_break;   // What stands between here and the nearest loop.
    };

    // Restores the context, and ends the scope of what was declared meanwhile.
    class Block {
    public:
        Block(Resolver& resolver, Span span) : resolver_{resolver}, outer_{resolver.context_} {
            resolver.context_.block = span;
        }
        Block(const Block&) = delete;
        Block& operator=(const Block&) = delete;
        ~Block() {
            for (auto& declared = resolver_.declared_; declared.size() > start_; declared.pop_back()) {
                resolver_.visible_.find(declared.back()->name)->second = declared.back()->hidden;
            }
            resolver_.context_ = outer_;
        }

    private:
        Resolver& resolver_;
        Context outer_;
        size_t start_ = resolver_.declared_.size();
    };

    void error(Code code, Span span, std::string message, std::string hint = {}, std::optional<Fix> fix = {}) {
        unit_.tree.diagnostics.error(code, span, std::move(message), std::move(hint), std::move(fix));
    }

    // Gives the function that the tree is to name.
    vm::Function& add_function(vm::Function::Role role, uint32_t offset) {
        vm::Function& function = unit_.script.functions.emplace_back();
        function.role = role;
        function.script = &unit_.script;
        function.offset = offset;
        return unit_.compiled != nullptr ? unit_.compiled->functions[unit_.script.functions.size() - 1] : function;
    }

    FunctionScope& make_scope(Node& node, vm::Function::Role role, uint32_t offset) {
        vm::Function& named = add_function(role, offset);
        vm::Function& function = unit_.script.functions.back();
        if (node.kind == NodeKind::function || node.kind == NodeKind::branch) {
            if (node.holds == Node::Holds::text) function.name = unit_.keep(string_of(node));
            const Nodes parameters = FunctionSyntax{node}.parameters();
            if (parameters.size() >= most_arguments)
                error(code::too_many_parameters, {node.at, node.at}, "this function has too many parameters");
            for (const Node& parameter : parameters) {
                ++function.parameters;
                if (Declaration{parameter}.initialiser() == nullptr) function.required = function.parameters;
            }
        }
        return *(node.scope = &unit_.make<FunctionScope>(unit_.tree.arena, context_.scope, node, named));
    }

    Symbol& make_symbol(Symbol::Kind kind, vm::String* name, Node* declaration, Span block) {
        Symbol& symbol = unit_.make<Symbol>(kind, unit_.keep(name), declaration, block);
        symbol.owner = context_.scope;
        all_.push_back(&symbol);
        if (kind == Symbol::Kind::top_level_variable) {
            name->flags |= vm::Cell::pinned;
            symbol.place = unit_.script.lineage->slot_of(name);
            unit_.script.variables.push_back({name, symbol.place});
        }
        return symbol;
    }

    Symbol& declare(Node& node, Symbol::Kind kind) {
        Symbol*& meaning = visible_[string_of(node)];
        if (meaning != nullptr && meaning->owner == context_.scope && meaning->block.begin == context_.block.begin &&
            meaning->block.end == context_.block.end) {
            const Node& earlier = meaning->declaration->at < node.at ? *meaning->declaration : node;
            const Node& later = &earlier == &node ? *meaning->declaration : node;
            report_twice(earlier, later);
        }
        Symbol& symbol = make_symbol(kind, string_of(node), &node, context_.block);
        declared_.push_back(&symbol);
        symbol.hidden = std::exchange(meaning, &symbol);
        return *(node.symbol = &symbol);
    }

    void report_twice(const Node& earlier, const Node& later) {
        error(code::declared_twice, later.name_span(),
              fmt::format("`{}` is declared twice in this block", later.text()),
              fmt::format("it is first declared on line {}", unit_.script.line_of(earlier.at)));
    }

    void declare_constant(Node& node) {
        Symbol& symbol = declare(node, Symbol::Kind::constant);
        symbol.progress = Symbol::Progress::waiting;
        // A save names a constant by the functions around it, and by a count where that is not enough.
        std::string title{node.text()};
        for (const FunctionScope* scope = context_.scope; scope != nullptr; scope = scope->parent) {
            if (vm::String* name = scope->function->name) title.insert(0, std::string{name->view()} + ".");
        }
        const uint32_t count = ++title_counts_[unit_.machine.strings.intern(title)];
        if (count > 1) title += fmt::format("#{}", count);
        constants_.emplace_back(&symbol, unit_.machine.strings.intern(title));
    }

    void declare_function(Node& node, bool is_top_level) {
        using Role = vm::Function::Role;
        Symbol& symbol = declare(node, is_top_level ? Symbol::Kind::top_level_function : Symbol::Kind::local);
        Node& definition = DeclaredFunction{node}.function();
        symbol.function = make_scope(definition, is_top_level ? Role::top_level : Role::nested, definition.at).function;
        if (is_top_level) unit_.script.top_level_functions.emplace(symbol.name, symbol.function);
    }

    void export_function(Symbol& symbol, vm::Function& function) {
        symbol.function = &function;
        unit_.script.functions.back().name = symbol.name;
        unit_.script.top_level_functions.emplace(symbol.name, &function);
    }

    // Its name is that of its constructor. Its members are in no scope, and each default is a constant.
    void declare_struct(Node& node) {
        using Role = vm::Function::Role;
        export_function(declare(node, Symbol::Kind::top_level_function), add_function(Role::top_level, node.at));
        for (Node& member : StructSyntax{node}.members()) {
            const bool is_method = member.kind == NodeKind::declared_function;
            if (!is_method && member.children().empty()) continue;
            vm::String* title =
                unit_.keep(unit_.machine.strings.intern(fmt::format("{}.{}", node.text(), member.text())));
            const Symbol::Kind kind = is_method ? Symbol::Kind::top_level_function : Symbol::Kind::constant;
            Symbol& symbol = *(member.symbol = &unit_.make<Symbol>(kind, title, &member, file_span_));
            symbol.owner = context_.scope;
            if (is_method) {
                Node& definition = DeclaredFunction{member}.function();
                export_function(symbol, *make_scope(definition, Role::top_level, definition.at).function);
            } else {
                symbol.progress = Symbol::Progress::waiting;
                constants_.emplace_back(&symbol, title);
            }
        }
        declare_structure(unit_, node);
    }

    void declare_top_level(Node& node) {
        switch (node.kind) {
            case NodeKind::variable: declare(node, Symbol::Kind::top_level_variable).is_reached = false; break;
            case NodeKind::constant: declare_constant(node); break;
            case NodeKind::declared_function: declare_function(node, true); break;
            case NodeKind::structure: declare_struct(node); break;
            case NodeKind::import: {
                const Node& script_name = ImportStatement{node}.script_name();
                Surroundings::Import found = unit_.surroundings.import(script_name.text());
                declare(node, Symbol::Kind::module).module = found.script;
                if (found.script == nullptr)
                    return error(found.code, script_name.span, std::move(found.problem), std::move(found.hint));
                auto& imports = unit_.script.imports;
                const vm::Import import{unit_.keep(string_of(script_name)), found.script};
                if (std::ranges::find(imports, import) == imports.end()) imports.push_back(import);
                break;
            }
            default: break;
        }
    }

    void statements(Node& block, bool is_file) {
        for (Node& node : block) {
            if (is_file) break;
            if (node.kind == NodeKind::constant) declare_constant(node);
            if (node.kind == NodeKind::declared_function) declare_function(node, false);
        }
        for (Node& node : block) {
            if (node.kind == NodeKind::defer && node.is_last()) report_idle_defer(node);
            if (node.kind != NodeKind::import || !is_file) visit(node);
        }
    }

    void report_idle_defer(const Node& node) {
        error(code::idle_defer, {node.at, node.at + 5}, "this `defer` would run at once, as its block ends here",
              "move it to the block whose end it should wait for");
    }

    void body(Node& node) {
        if (node.kind == NodeKind::defer) report_idle_defer(node);
        visit(node);
    }

    void loop_body(Node& node) {
        context_.in_loop = true;
        context_.no_break = {};
        body(node);
    }

    void function(Node& node, FunctionScope& scope) {
        const Block block{*this, {scope.function->offset, node.span.end}};
        const bool is_branch = node.kind == NodeKind::branch;
        const bool is_round = is_branch && !FunctionSyntax{node}.parameters().empty();
        context_.scope = &scope;
        context_.in_loop |= is_round;
        context_.in_try = false;
        context_.in_function |= node.kind == NodeKind::function;
        context_.no_return = is_branch ? "a branch" : "";
        context_.no_break = is_branch                            ? "a branch"
                            : node.kind == NodeKind::spawn_block ? "a spawn block"
                                                                 : "a function";
        for (Node& parameter : FunctionSyntax{node}.parameters()) {
            if (Node* initialiser = Declaration{parameter}.initialiser()) visit(*initialiser);
            declare(parameter, Symbol::Kind::local);
        }
        Node& inside = FunctionSyntax{node}.body();
        if (inside.kind == NodeKind::block && !is_round) return statements(inside, false);
        body(inside);
    }

    void variable(Node& node) {
        Node* initialiser = Declaration{node}.initialiser();
        if (node.symbol != nullptr) {
            if (initialiser != nullptr) visit(*initialiser);
            node.symbol->is_reached = true;
            return;
        }
        const bool sees_itself = Declaration{node}.holds_function();
        if (sees_itself) declare(node, Symbol::Kind::local);
        if (initialiser != nullptr) visit(*initialiser);
        if (!sees_itself) declare(node, Symbol::Kind::local);
    }

    void loop(Node& node) {
        const Block block{*this, node.span};
        loop_header(node);
        loop_body(AnyLoop{node}.body());
    }

    void option(Node& node) {
        const Block block{*this, node.span};
        const Option parts{node};
        if (Node* rounds = parts.rounds()) loop_header(*rounds);
        visit(parts.text());
        if (Node* condition = parts.condition()) visit(*condition);
        visit(parts.body());
    }

    void loop_header(Node& node) {
        const Nodes header = AnyLoop{node}.header();
        if (node.kind == NodeKind::loop) {
            for (Node& part : header) visit(part);
        } else {
            for (const bool declares : {false, true}) {
                for (Node& part : header) {
                    if ((part.kind == NodeKind::variable) == declares) visit(part);
                }
            }
        }
    }

    void jump_out(const Node& node) {
        const std::string_view word = node.kind == NodeKind::break_loop ? "break" : "continue";
        if (!context_.in_loop) {
            error(code::outside_loop, node.span, fmt::format("`{}` is not inside a loop", word));
        } else if (!context_.no_break.empty()) {
            error(code::cannot_leave, node.span, fmt::format("`{}` cannot leave {}", word, context_.no_break),
                  "set a variable, and test it afterwards");
        }
    }

    void check_goto(const Node& node) {
        if (!context_.no_return.empty()) {
            error(code::cannot_leave, node.span, fmt::format("`goto` cannot leave {}", context_.no_return),
                  "set a variable, and go there afterwards");
        } else if (context_.in_try) {
            error(code::cannot_leave, node.span, "`goto` cannot leave a `try`, whose `catch` would be left behind",
                  "write `return` to make the call inside the `try`, or put the `goto` after it");
        }
    }

    // NOLINTNEXTLINE(readability-function-cognitive-complexity): one short case for each kind.
    void visit(Node& node) {
        using Role = vm::Function::Role;
        switch (node.kind) {
            case NodeKind::name: return name(node, Use::read);
            case NodeKind::field: return field(node, Use::read);
            case NodeKind::function: return function(node, make_scope(node, Role::nested, node.at));
            case NodeKind::spawn_block:
                return function(node, make_scope(node, Role::spawn_block, FunctionSyntax{node}.body().at));
            case NodeKind::branch: return function(node, make_scope(node, Role::branch, node.at));
            case NodeKind::declared_function: {
                Node& definition = DeclaredFunction{node}.function();
                return function(definition, *definition.scope);
            }
            case NodeKind::variable: return variable(node);
            case NodeKind::loop:
            case NodeKind::range_loop:
            case NodeKind::each_loop: return loop(node);
            case NodeKind::break_loop:
            case NodeKind::continue_loop: return jump_out(node);
            case NodeKind::import:
                return error(code::misplaced_import, node.span, "`import` belongs at the top level of a file");
            case NodeKind::structure:
                if (node.symbol != nullptr) break;
                unit_.tree.doubtful_names.insert(node.text());
                node.become_omitted();
                return error(code::misplaced_struct, node.span, "`struct` belongs at the top level of a file");
            case NodeKind::spawn_call:
                for (const Node& argument : SpawnCall{node}.call()) {
                    if (argument.kind != NodeKind::named_argument) continue;
                    error(code::invalid_named_argument, argument.span, "`spawn` takes no argument with a name",
                          "pass it by position");
                }
                break;
            case NodeKind::block: {
                const Block block{*this, node.span};
                return statements(node, false);
            }
            case NodeKind::assignment: {
                Node& target = Assignment{node}.target();
                const Use use = node.operation == TokenKind::assign ? Use::assign : Use::update;
                if (target.kind == NodeKind::name) {
                    name(target, use);
                } else if (target.kind == NodeKind::field) {
                    field(target, use);
                    if (target.kind == NodeKind::field && vm::is_part_name(*string_of(target)))
                        vec_holders_.emplace_back(&MemberAccess{target}.container(), context_.scope->parent != nullptr);
                } else {
                    visit(target);
                }
                return visit(Assignment{node}.value());
            }
            case NodeKind::goto_call: check_goto(node); break;
            case NodeKind::patterns: patterns_.push_back(&node); break;
            case NodeKind::option: return option(node);
            case NodeKind::once:
            case NodeKind::sequence:
            case NodeKind::cycle:
            case NodeKind::shuffle:
            case NodeKind::match:
            case NodeKind::if_chain:
                for (Node& child : node) body(child);
                return;
            case NodeKind::try_catch: {
                const TryCatch parts{node};
                const bool was_in_try = std::exchange(context_.in_try, true);
                visit(parts.body());
                context_.in_try = was_in_try;
                const Block block{*this, {parts.variable().span.begin, node.span.end}};
                visit(parts.variable());
                return statements(parts.handler(), false);
            }
            case NodeKind::defer: {
                const Block block{*this, node.span};
                context_.no_return = context_.no_break = "a defer block";
                return visit(Defer{node}.body());
            }
            case NodeKind::return_value:
                if (!context_.no_return.empty()) {
                    error(code::cannot_leave, node.span, fmt::format("`return` cannot leave {}", context_.no_return),
                          "set a variable, and return it afterwards");
                }
                break;
            case NodeKind::call: calls_.push_back(&node); break;
            // These have no rule of their own. There is no default, so that no kind is forgotten.
            case NodeKind::literal:
            case NodeKind::global:
            case NodeKind::interpolation:
            case NodeKind::text:
            case NodeKind::list:
            case NodeKind::map:
            case NodeKind::parameter:
            case NodeKind::negation:
            case NodeKind::logical_not:
            case NodeKind::arithmetic:
            case NodeKind::comparison:
            case NodeKind::logical_and:
            case NodeKind::logical_or:
            case NodeKind::coalesce:
            case NodeKind::membership:
            case NodeKind::optional_chain:
            case NodeKind::nil_guard:
            case NodeKind::pattern:
            case NodeKind::conditional:
            case NodeKind::index:
            case NodeKind::named_argument:
            case NodeKind::field_declaration:
            case NodeKind::rename:
            case NodeKind::omitted:
            case NodeKind::expression_statement:
            case NodeKind::constant:
            case NodeKind::throw_value:
            case NodeKind::choose:
            case NodeKind::menu:
            case NodeKind::together:
            case NodeKind::race: break;
        }
        for (Node& child : node) visit(child);
    }

    Symbol* find(vm::String* name) const {
        const auto found = visible_.find(name);
        return found != visible_.end() ? found->second : nullptr;
    }

    void name(Node& node, Use use) {
        Symbol* symbol = find(string_of(node));
        if (symbol != nullptr && !symbol->is_reached && !context_.in_function) {
            if (use == Use::assign) return report_twice(node, *symbol->declaration);
            if (resolve_outside(node) != nullptr) return bind(node, *node.symbol, use);
            return error(code::used_before_declared, node.span,
                         fmt::format("`{}` is used before it is declared", node.text()),
                         fmt::format("it is declared on line {}", unit_.script.line_of(symbol->declaration->at)));
        }
        if (symbol == nullptr && use == Use::assign && !context_.in_function) {
            symbol = &make_symbol(Symbol::Kind::top_level_variable, string_of(node), &node, file_span_);
            visible_[string_of(node)] = symbol;
        }
        if (symbol != nullptr) return bind(node, *symbol, use);
        pending_.push_back({&node, use});
    }

    void bind(Node& node, Symbol& symbol, Use use) {
        const std::string_view name = symbol.name->view();
        if (symbol.kind == Symbol::Kind::module) {
            node.symbol = nullptr;
            return error(code::import_as_value, node.span, fmt::format("`{}` is an import, not a value", name),
                         fmt::format("write `{}.name`", name));
        }
        node.symbol = &symbol;
        const bool is_variable = symbol.kind == Symbol::Kind::top_level_variable ||
                                 (symbol.kind == Symbol::Kind::local && symbol.function == nullptr);
        if (use != Use::read && !is_variable) {
            const bool is_own = symbol.declaration != nullptr;
            const std::string_view what = symbol.kind == Symbol::Kind::constant ? "a constant"
                                          : symbol.function != nullptr
                                              ? (symbol.function->structure != nullptr ? "a struct" : "a function")
                                              : "provided by Bide or the game";
            error(code::not_assignable, node.span, fmt::format("cannot assign to `{}`, which is {}", name, what),
                  is_own ? "" : fmt::format("to make a variable of that name, write `var {} = ...`", name));
        }
        symbol.is_assigned |= use != Use::read;
        if (symbol.kind == Symbol::Kind::top_level_variable && use != Use::read && context_.scope->parent != nullptr)
            unit_.script.shared_slots.push_back(symbol.place);
        if (symbol.kind != Symbol::Kind::local) return;
        for (FunctionScope* scope = context_.scope; scope != symbol.owner; scope = scope->parent) {
            symbol.is_captured = true;
            if (!scope->capture_positions.try_emplace(&symbol, static_cast<uint16_t>(scope->captures.size())).second)
                break;
            scope->captures.push_back(&symbol);
            if (scope->captures.size() == most_captures)
                error(code::too_many_captures, node.span, "this function captures too many variables");
        }
    }

    // If the variable holds a Vec, assigning to a part assigns to the variable.
    void note_vec_holder(const Node& holder, bool is_nested) {
        if (holder.kind != NodeKind::name || holder.symbol == nullptr) return;
        holder.symbol->is_assigned = true;
        if (holder.symbol->kind == Symbol::Kind::top_level_variable && is_nested)
            unit_.script.shared_slots.push_back(holder.symbol->place);
    }

    // `module.member` becomes a name.
    void field(Node& node, Use use) {
        Node& subject = MemberAccess{node}.container();
        const Symbol* alias = subject.kind == NodeKind::name ? find(string_of(subject)) : nullptr;
        if (alias == nullptr && subject.kind == NodeKind::name) return pending_.push_back({&node, use});
        if (alias == nullptr || alias->kind != Symbol::Kind::module) return visit(subject);
        node.become_name();
        if (alias->module == nullptr) return;
        const vm::Script& module = *alias->module;
        Symbol& symbol = unit_.make<Symbol>(Symbol::Kind::constant, string_of(node), &node);
        symbol.module = alias->module;
        unit_.script.imported_names.push_back({module.lineage, symbol.name});
        if (const auto found = module.top_level_functions.find(string_of(node));
            found != module.top_level_functions.end()) {
            symbol.kind = Symbol::Kind::top_level_function;
            symbol.function = found->second;
            return bind(node, symbol, use);
        }
        if (const auto found = std::ranges::find(module.constants, string_of(node), &vm::NamedConstant::name);
            found != module.constants.end()) {
            symbol.value = found->value;
            return bind(node, symbol, use);
        }
        if (unit_.tree.diagnostics.is_full()) return;
        NearestName nearest{node.text()};
        for (const auto& [name, function] : module.top_level_functions) {
            if (!function->is_method()) nearest.offer(name->view());
        }
        for (const auto& constant : module.constants) nearest.offer(constant.name->view());
        const bool is_variable = std::ranges::count(module.variables, string_of(node), &vm::StoreVariable::name) > 0;
        error(
            code::unknown_export, node.name_span(),
            fmt::format("\"{}\" has no function or constant `{}`", module.name(), node.text()),
            is_variable ? "a module's variables are its own; give it a function that returns this one" : nearest.hint(),
            is_variable ? std::nullopt : respelling(node.name_span(), nearest));
    }

    // Looks among the natives and built-ins.
    Symbol* find_outside(vm::String* free_name) {
        Symbol*& symbol = free_[free_name];
        if (symbol == nullptr) {
            const Value value = unit_.surroundings.find(free_name);
            const std::string_view name = free_name->view();
            if (value.is_absent() && name != "self" && name != "args") return nullptr;
            const Symbol::Kind kind = value.is<vm::Native>() ? Symbol::Kind::native
                                      : !value.is_absent()   ? Symbol::Kind::constant
                                      : name == "self"       ? Symbol::Kind::self
                                                             : Symbol::Kind::arguments;
            symbol = &unit_.make<Symbol>(kind, unit_.keep(free_name));
            symbol->value = unit_.keep(value);
            unit_.script.free_names.push_back({free_name, value});
        }
        return symbol;
    }

    Symbol* resolve_outside(Node& node) { return node.symbol = find_outside(string_of(node)); }

    // `space.member` becomes a name if the host has it, and the script declares no `space`.
    void resolve_free_field(Node& node, Use use) {
        Node& subject = MemberAccess{node}.container();
        if (find(string_of(subject)) != nullptr) return resolve_free({&subject, Use::read});
        vm::String* full_name = unit_.machine.strings.intern(fmt::format("{}.{}", subject.text(), node.text()));
        if (Symbol* symbol = find_outside(full_name)) {
            node.become_name();
            return bind(node, *symbol, use);
        }
        if (std::string refusal = unit_.surroundings.refusal_of(full_name); !refusal.empty())
            return error(code::unknown_export, node.name_span(), std::move(refusal));
        if (!unit_.surroundings.is_namespace(string_of(subject))) return resolve_free({&subject, Use::read});
        if (unit_.tree.diagnostics.is_full()) return;
        NearestName nearest{full_name->view()};
        unit_.surroundings.offer_names(nearest);
        error(code::unknown_export, node.name_span(),
              fmt::format("`{}` has no native or constant `{}`", subject.text(), node.text()), nearest.hint(),
              respelling({subject.at, node.name_span().end}, nearest));
    }

    void resolve_free(const Pending& pending) {
        Node& node = *pending.node;
        if (node.kind == NodeKind::field) return resolve_free_field(node, pending.use);
        Symbol* symbol = find(string_of(node));
        if (symbol == nullptr) symbol = resolve_outside(node);
        if (symbol != nullptr) return bind(node, *symbol, pending.use);
        if (unit_.tree.doubtful_names.contains(node.text()) || unit_.tree.diagnostics.is_full()) return;

        if (std::string refusal = unit_.surroundings.refusal_of(string_of(node)); !refusal.empty())
            return error(code::unknown_name, node.span, std::move(refusal));
        const std::string_view name = node.text();
        if (node.is_implied()) {
            return error(code::unknown_name, node.span, fmt::format("this calls `{}`, which is an unknown name", name),
                         "the game must bind it, or this script declare it");
        }
        if (pending.use == Use::read && unit_.surroundings.is_namespace(string_of(node))) {
            return error(code::import_as_value, node.span, fmt::format("`{}` is a namespace, not a value", name),
                         fmt::format("write `{}.name`", name));
        }
        NearestName nearest{name};
        unit_.surroundings.offer_names(nearest);
        nearest.offer("self");
        nearest.offer("args");
        for (const Symbol* other : all_) {
            if (is_in_scope(*other, node)) nearest.offer(other->name->view());
        }
        std::string hint = nearest.hint();
        std::optional<Fix> fix = respelling(node.name_span(), nearest);
        if (std::string habit = pending.use == Use::read ? habit_hint(node, fix) : ""; !habit.empty())
            hint = std::move(habit);
        if (std::string member = hint_for_own_member(*unit_.tree.file, node); !member.empty()) {
            hint = std::move(member);
            fix = Fix{node.name_span(), fmt::format("this.{}", name)};
        } else if (pending.use == Use::assign) {
            hint += fmt::format("{}o make a new variable in a function, write `var {} = ...`",
                                hint.empty() ? "t" : " T", name);
        }
        error(code::unknown_name, node.span, fmt::format("unknown name `{}`", name), std::move(hint), std::move(fix));
    }

    static bool is_in_scope(const Symbol& symbol, const Node& node) {
        return symbol.block.begin <= node.at && node.at < symbol.block.end;
    }

    // The Bide way for a name from another language, with a word on any name of the script's own that bears on it.
    // If there is one, it also settles the fix.
    std::string habit_hint(const Node& node, std::optional<Fix>& fix) const {
        const std::string_view name = node.text();
        std::string hint = hint_for_name(name, std::string_view{unit_.script.source}.substr(node.name_span().end));
        if (hint.empty()) return hint;
        NearestName nearest{name};
        std::string hidden;
        for (const Symbol* other : all_) {
            if (other->name == string_of(node)) return {};
            if (!is_in_scope(*other, node)) continue;
            nearest.offer(other->name->view());
            if (hint.find(fmt::format("`{}(", other->name->view())) != std::string::npos)
                hidden = fmt::format("; but this script's own `{}` hides that built-in", other->name->view());
        }
        const std::string misspelt = nearest.hint();
        fix = misspelt.empty() && hidden.empty() ? fix_for_name(unit_.script.source, node.name_span()) : std::nullopt;
        return (misspelt.empty() ? hint : misspelt + " If not: " + hint) + hidden;
    }

    void check_arguments(const Node& call) {
        const uint32_t count = Call{call}.arguments().size();
        if (count > most_arguments)
            return error(code::too_many_arguments, {call.at, call.at}, "this call has too many arguments");
        check_named_arguments(unit_, call);
        const Node& callee = Call{call}.callee();
        const Symbol* symbol = callee.kind == NodeKind::name ? callee.symbol : nullptr;
        if (symbol == nullptr) return;
        const vm::Function* function = symbol->named_function();
        uint32_t fewest = 0;
        uint32_t most = UINT32_MAX;
        if (function != nullptr) {
            fewest = function->required;
            most = function->parameters;
        } else if (symbol->kind == Symbol::Kind::native && !unit_.request.from_save) {
            fewest = symbol->value.as<vm::Native>()->fewest;
            most = symbol->value.as<vm::Native>()->most;
            if (symbol->value.as<vm::Native>()->has_gap_at(count))
                error(code::wrong_argument_count, call.span, vm::no_overload_message(symbol->name->view(), count));
        }
        if (count < fewest || count > most)
            error(code::wrong_argument_count, call.span,
                  vm::wrong_count_message(symbol->name->view(), fewest, most, count));
    }

    Unit& unit_;
    Span file_span_;
    Context context_;
    vm::HashMap<vm::String*, Symbol*> visible_;
    vm::HashMap<vm::String*, Symbol*> free_;
    vm::Vector<Symbol*> declared_;
    vm::Vector<const Symbol*> all_;
    vm::Vector<Pending> pending_;
    vm::Vector<const Node*> calls_;
    vm::Vector<Node*> patterns_{&unit_.machine.memory};
    vm::Vector<std::pair<const Node*, bool>> vec_holders_;  // The `v` of each `v.x = ...`, and if a function has that.
    vm::Vector<std::pair<Symbol*, vm::String*>> constants_;
    vm::HashMap<vm::String*, uint32_t> title_counts_;
};

}  // namespace

void resolve(Unit& unit) { Resolver{unit}.file(*unit.tree.file); }

}  // namespace bide::compiler
