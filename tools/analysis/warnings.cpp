#include "tools/analysis/warnings.hpp"

#include <fmt/format.h>

#include "tools/analysis/hazards.hpp"
#include "tools/analysis/races.hpp"

namespace bide::tools::analysis {
namespace {

/// Whether the parts of an interpolation or a sum that are known leave room for the text.
bool may_spell(const Node& joined, std::string_view text) {
    std::size_t position = 0;
    for (const Node& part : joined) {
        const std::optional<std::string_view> piece = text_of(part);
        if (!piece) continue;
        if (&part == &joined.children().front() && !text.starts_with(*piece)) return false;
        if (part.is_last() && !text.ends_with(*piece)) return false;
        position = text.find(*piece, position);
        if (position == std::string_view::npos) return false;
        position += piece->size();
    }
    return true;
}

bool has_known_text(const Node& joined) {
    for (const Node& part : joined) {
        if (text_of(part)) return true;
    }
    return false;
}

/// Adds the offsets of the globals and the fields that are named.
void add_parsed_names(const Node& node, std::unordered_set<std::uint32_t>& offsets) {
    if (node.kind == NodeKind::global || node.kind == NodeKind::field || node.kind == NodeKind::named_argument ||
        node.kind == NodeKind::field_declaration)
        offsets.insert(node.at);
    for (const Node& child : node) add_parsed_names(child, offsets);
}

class Inspector {
public:
    explicit Inspector(const Meanings& meanings) : meanings_(meanings) {}

    Facts inspect(const Node& file) {
        visit(file);
        facts_.may_quote_global = contains(file, [](const Node& node) {
            return node.kind == NodeKind::literal && text_of(node).value_or("").find('$') != std::string_view::npos;
        });
        note_renamed_globals(file);
        find_races(file, meanings_, facts_.warnings);
        return std::move(facts_);
    }

private:
    struct Context {
        bool in_defer = false;
        bool in_try = false;
        bool has_break = false;  ///< Of the nearest loop.
    };

    void warn(std::string_view name, Span span, std::string message, std::string hint = {}) {
        facts_.warnings.push_back({name, span, std::move(message), std::move(hint)});
    }

    /// Tells whether the code after the node can be reached.
    bool visit(const Node& node) {
        switch (node.kind) {
            case NodeKind::literal:
            case NodeKind::name:
                if (const auto text = text_of(node)) facts_.texts.insert(*text);
                return true;
            case NodeKind::global: facts_.global_reads.push_back({string_of(node)->view(), node.span}); return true;
            case NodeKind::import: return true;
            // A constant that is just a text counts where it is used.
            case NodeKind::constant: {
                const Node& value = *Declaration{node}.initialiser();
                return text_of(value) || visit(value);
            }
            case NodeKind::variable: check_use(node); break;
            case NodeKind::call: check_lock(node); return call(node);
            case NodeKind::spawn_call: return call(SpawnCall{node}.call());
            case NodeKind::assignment: return assignment(node);
            case NodeKind::block: return block(node);
            case NodeKind::match:
            case NodeKind::if_chain: return if_chain(node);
            case NodeKind::loop:
            case NodeKind::range_loop:
            case NodeKind::each_loop: return loop(node);
            case NodeKind::function:
            case NodeKind::spawn_block: return visit_in({}, node);
            case NodeKind::defer: return visit_in({.in_defer = true, .in_try = context_.in_try}, node);
            case NodeKind::try_catch: return try_catch(node);
            case NodeKind::break_loop: context_.has_break = true; return false;
            case NodeKind::continue_loop:
            case NodeKind::goto_call:
            case NodeKind::return_value:
            case NodeKind::throw_value: children(node); return false;
            case NodeKind::interpolation:
            case NodeKind::arithmetic:
                if (has_known_text(node)) facts_.joined_texts.push_back(&node);
                break;
            default: break;
        }
        children(node);
        return true;
    }

    /// A global at the end of a chain of renames must be one that some script sets.
    void note_renamed_globals(const Node& file) {
        std::unordered_set<std::string_view> old_names;
        for (const Node& node : file) {
            if (node.kind == NodeKind::rename) old_names.insert(compiler::RenameStatement{node}.old_name());
        }
        for (const Node& node : file) {
            const std::string_view name =
                node.kind == NodeKind::rename ? compiler::RenameStatement{node}.new_name() : "";
            if (!name.starts_with('$') || old_names.contains(name)) continue;
            const std::string_view kept = string_of(node)->view();
            facts_.global_reads.push_back({kept.substr(kept.rfind('$') + 1), node.span});
        }
    }

    void children(const Node& node) {
        for (const Node& child : node) visit(child);
    }

    bool visit_in(Context context, const Node& node) {
        const Context outer = std::exchange(context_, context);
        children(node);
        context_ = outer;
        return true;
    }

    bool block(const Node& node) {
        bool is_reached = true;
        std::optional<Span> dead;
        for (const Node& statement : node) {
            if (!is_reached && !statement.traits().is_hoisted && !dead) dead = statement.span;
            is_reached &= visit(statement);
        }
        if (dead) warn(warning::unreachable_code, *dead, "this can never run, as the code before it never goes on");
        return is_reached;
    }

    bool if_chain(const Node& node) {
        const IfChain chain{node};
        if (const Node* subject = chain.subject()) visit(*subject);
        bool goes_on = !chain.has_else();
        for (const auto [condition, body] : chain.arms()) {
            visit(condition);
            goes_on |= visit(body);
        }
        if (const Node* body = chain.else_body()) goes_on |= visit(*body);
        return goes_on;
    }

    bool try_catch(const Node& node) {
        const bool was_in_try = std::exchange(context_.in_try, true);
        const bool goes_on = visit(TryCatch{node}.body());
        context_.in_try = was_in_try;
        return visit(TryCatch{node}.handler()) || goes_on;
    }

    bool loop(const Node& node) {
        const bool outer_has_break = std::exchange(context_.has_break, false);
        for (const Node& child : node) {
            if (node.kind == NodeKind::loop || child.kind != NodeKind::variable) visit(child);
        }
        const bool has_break = std::exchange(context_.has_break, outer_has_break);
        if (node.kind != NodeKind::loop || has_break) return true;
        // Inside a `try`, any error may be the way out that is meant.
        if (!context_.in_try && is_endless(node, meanings_)) {
            const std::uint32_t keyword_size = node.operation == TokenKind::word_for ? 3 : 5;
            warn(warning::endless_loop, {node.at, node.at + keyword_size}, "this loop never locks and has no way out",
                 "nothing else runs until it locks; put `wait_ticks(1);` or a `break` in it");
        }
        return !is_unconditional(node);
    }

    void check_use(const Node& declaration) {
        const std::string_view name = string_of(declaration)->view();
        if (name.starts_with('_') || meanings_.variable(*declaration.symbol).is_read) return;
        warn(warning::unused_variable, declaration.name_span(), fmt::format("the variable `{}` is never read", name),
             fmt::format("remove it, or name it `_{}`", name));
    }

    void check_lock(const Node& node) {
        if (!context_.in_defer || meanings_.effect_of_calling(Call{node}.callee()).lock != Effect::Lock::can) return;
        warn(warning::lock_in_defer, node.span, "this call can lock, which is an error inside `defer`",
             "write `spawn` before it, so that it runs as a process of its own");
    }

    bool assignment(const Node& node) {
        const Node& target = Assignment{node}.target();
        const Node& value = Assignment{node}.value();
        const bool is_arithmetic = node.operation != TokenKind::assign && node.operation != TokenKind::coalesce;
        if (target.kind == NodeKind::global && !is_arithmetic) {
            // `$name ??= nil` says that the game sets it.
            const bool is_from_game = node.operation == TokenKind::coalesce && is_nil_literal(value);
            facts_.global_writes.push_back(
                {string_of(target)->view(), is_from_game ? KnownType() : meanings_.types().of(value)});
        } else {
            visit(target);
        }
        const bool declares = target.kind == NodeKind::name && target.symbol != nullptr &&
                              target.symbol->declaration == &target &&
                              target.symbol->kind == Symbol::Kind::top_level_variable;
        if (declares) check_use(target);
        if (value.has_call && writes_stale_value(node, meanings_)) report_stale_value(target);
        return visit(value);
    }

    /// Unless no other process could change the target meanwhile.
    void report_stale_value(const Node& target) {
        Finding finding{warning::read_before_lock, target.span,
                        "this is read before the call locks, so a change made to it meanwhile is lost",
                        "put the call's result in a variable first"};
        if (target.kind != NodeKind::name) {
            const Node& root = root_of(target);
            if (root.kind == NodeKind::global || meanings_.types().of(root).is(kinds::object))
                facts_.warnings.push_back(std::move(finding));
            return;
        }
        if (target.symbol == nullptr) return;
        const Meanings::Variable variable = meanings_.variable(*target.symbol);
        const Node* writer = variable.writer;
        if (writer == nullptr) return;
        const bool can_run_twice =
            writer != target.symbol->owner->node &&
            (writer->kind == NodeKind::function ||
             (writer->kind == NodeKind::branch && !FunctionSyntax{*writer}.parameters().empty()));
        if (!variable.has_many_writers && !can_run_twice) return;
        if (meanings_.is_concurrent()) {
            facts_.warnings.push_back(std::move(finding));
        } else if (target.symbol->kind == Symbol::Kind::top_level_variable) {
            facts_.warnings_if_imported.push_back(std::move(finding));
        }
    }

    bool call(const Node& node) {
        const std::string_view name = built_in_of(Call{node}.callee());
        const Nodes arguments = Call{node}.arguments();
        const Node* understood = nullptr;
        if (!arguments.empty()) {
            const Node& first = arguments.front();
            if (name == "lock" || name == "inbox") understood = wait(arguments.size() > 1 ? arguments[1] : first);
            if (name == "on") understood = wait(arguments.size() > 2 ? arguments[1] : first);
            if (name == "seen" && text_of(first)) facts_.asked_ids.push_back({*text_of(first), first.span});
            if (name == "raise") raise(arguments);
            if (name == "start" && text_of(first)) facts_.starts.push_back({*text_of(first), first.span});
        }
        for (const Node& child : node) {
            if (&child != understood && (name != "print" || !text_of(child))) visit(child);
        }
        return true;
    }

    const Node* wait(const Node& event) {
        const std::optional<std::string_view> text = text_of(event);
        if (!text) return nullptr;
        facts_.waits.push_back({*text, event.span});
        return &event;
    }

    void raise(Nodes arguments) {
        const Node& first = arguments.front();
        const bool is_global = arguments.size() == 1 || text_of(first) || first.kind == NodeKind::interpolation;
        const Node& event = is_global ? first : arguments[1];
        if (const auto text = text_of(event)) {
            facts_.raises.push_back(*text);
        } else if (!(event.kind == NodeKind::interpolation || event.kind == NodeKind::arithmetic) ||
                   !has_known_text(event)) {
            facts_.raises_anything |= comes_from_game(event, true);
        }
    }

    [[nodiscard]] bool comes_from_game(const Node& value, bool follows_variables) const {
        return contains(value, [&](const Node& node) {
            if (node.kind != NodeKind::name || node.symbol == nullptr) return false;
            const Symbol::Kind kind = node.symbol->kind;
            if (kind == Symbol::Kind::self || kind == Symbol::Kind::arguments) return true;
            if (kind == Symbol::Kind::native) return built_in_of(node).empty();
            const Node* held = follows_variables ? meanings_.variable(*node.symbol).value : nullptr;
            return held != nullptr && comes_from_game(*held, false);
        });
    }

    const Meanings& meanings_;
    Context context_;
    Facts facts_;
};

}  // namespace

bool Facts::may_raise(std::string_view event) const {
    return raises_anything || texts.contains(event) ||
           std::ranges::any_of(joined_texts, [&](const Node* joined) { return may_spell(*joined, event); });
}

Facts find_facts(const Node& file, const Meanings& meanings) { return Inspector(meanings).inspect(file); }

void add_doubtful_facts(const compiler::Tree& tree, vm::Machine& machine, Facts& facts) {
    const auto& tokens = tree.tokens;
    std::unordered_set<std::uint32_t> parsed;
    add_parsed_names(*tree.file, parsed);
    for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
        const compiler::Token& token = tokens[index];
        const TokenKind next = tokens[index + 1].kind;
        if (token.kind == TokenKind::string) facts.texts.insert(machine.strings.intern(token.text())->view());
        if (next != TokenKind::assign && next != TokenKind::coalesce_assign && next != TokenKind::colon) continue;
        if (parsed.contains(token.span.begin)) continue;
        if (token.kind == TokenKind::name && tree.doubtful_names.contains(token.text()))
            facts.field_writes.push_back({machine.strings.intern(token.text())->view(), {}});
        if (token.kind == TokenKind::global && next != TokenKind::colon)
            facts.global_writes.push_back({machine.strings.intern(token.text())->view(), {}});
    }
}

}  // namespace bide::tools::analysis
