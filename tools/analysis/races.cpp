#include "tools/analysis/races.hpp"

#include <fmt/format.h>

#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/warnings.hpp"

namespace bide::tools::analysis {
namespace {

/// A handler is followed into this many bytes of the functions that it calls, so that the cost stays linear. Past that,
/// only their Effect counts.
constexpr std::uint32_t most_bytes_followed = 8000;
/// Calls are followed by recursion.
constexpr int deepest_followed = 400;
constexpr std::uint16_t longest_place = 8;

using Definitions = std::unordered_map<const vm::Function*, const Node*>;

/// The same for two nodes that name the same place. Empty for what is no place.
std::string place_key(const Node& node) {
    if (node.height > longest_place) return "";
    if (node.kind == NodeKind::global) return fmt::format("${}", string_of(node)->view());
    if (node.kind == NodeKind::name) return fmt::format("{}", static_cast<const void*>(node.symbol));
    if (node.kind == NodeKind::literal) return fmt::format("#{}", held_by(node).bits());
    if (node.kind == NodeKind::optional_chain || node.kind == NodeKind::nil_guard)
        return place_key(Unary{node}.operand());
    const auto within = [](const Node& owner, const std::string& part) {
        const std::string whole = place_key(owner);
        return whole.empty() || part.empty() ? "" : fmt::format("{}[{}]", whole, part);
    };
    switch (node.kind) {
        case NodeKind::field: return within(MemberAccess{node}.container(), fmt::format("#{}", held_by(node).bits()));
        case NodeKind::index: return within(Indexing{node}.container(), place_key(Indexing{node}.key()));
        case NodeKind::membership: return within(Membership{node}.container(), place_key(Membership{node}.item()));
        case NodeKind::call: {
            const Nodes arguments = Call{node}.arguments();
            const bool is_has = arguments.size() == 2 && built_in_of(Call{node}.callee()) == "has";
            return is_has ? within(arguments.front(), place_key(arguments.back())) : "";
        }
        default: return "";
    }
}

/// Follows one run of code of which several runs may be under way at once.
class RaceFinder {
public:
    /// The runs of a handler have one owner, and may have one payload. Other runs share only plain variables.
    RaceFinder(const Node& start, bool is_handler, const Meanings& meanings, const Definitions& definitions,
               std::unordered_set<const Node*>& found)
        : start_(start), is_handler_(is_handler), meanings_(meanings), definitions_(definitions), found_(found) {
        walk(FunctionSyntax{start}.body());
    }

private:
    /// Times count the tests, writes and locks met so far.
    struct Flow {
        int last_lock = 0;
        bool is_alone = false;  ///< It may have shut the other runs out, or the finder has lost track.
        bool has_left = false;

        void merge(const Flow& other) {
            if (other.has_left) return;
            *this = has_left ? other : Flow{std::max(last_lock, other.last_lock), is_alone && other.is_alone};
        }
    };
    struct SharedPlace {
        int guards = 0;  ///< The tests of it that decide whether the code at hand runs.
        int tested_at = 0;
        int written_at = 0;
    };
    using Tests = std::vector<SharedPlace*>;

    [[nodiscard]] bool is_shared(const Node& target) const {
        if (is_member(target) && !is_handler_) return false;
        const Node& root = root_of(target);
        if (root.kind == NodeKind::global || names(root, Symbol::Kind::self)) return true;
        if (!names_variable(root)) return false;
        const Node& owner = *root.symbol->owner->node;
        return &owner != &start_ && owner.span.begin <= start_.span.begin && start_.span.end <= owner.span.end;
    }

    void guard(const Tests& tests) {
        for (SharedPlace* place : tests) ++guards_.emplace_back(place)->guards;
    }

    void end_guards(std::size_t kept) {
        for (; guards_.size() > kept; guards_.pop_back()) --guards_.back()->guards;
    }

    /// Gives the places that the value depends on.
    Tests test(const Node& value) {
        Tests tests;
        Tests* outer = std::exchange(tests_, &tests);
        walk(value);
        tests_ = outer;
        return tests;
    }

    void read(const Node& node) {
        const std::string key = tests_ != nullptr ? place_key(node) : "";
        if (key.empty()) return;
        SharedPlace& place = places_[key];
        // It sees whether another run has come since it left its mark.
        flow_.is_alone |= place.written_at != 0 && place.written_at < flow_.last_lock && is_shared(node);
        place.tested_at = ++now_;
        tests_->push_back(&place);
    }

    [[nodiscard]] bool is_freshly_tested(const Node& node) const {
        const auto found = places_.find(place_key(node));
        return found != places_.end() && found->second.guards > 0 && found->second.tested_at > flow_.last_lock;
    }

    void write(const Node& target) {
        const std::string key = place_key(target);
        if (key.empty() || (!is_member(target) && !is_shared(target))) return;
        SharedPlace& place = places_[key];
        if (is_freshly_tested(target)) {
            flow_.is_alone = true;
        } else if (place.guards > 0 && !flow_.is_alone && is_shared(target)) {
            found_.insert(&target);
        }
        if (place.guards == 0) place.written_at = ++now_;
    }

    void assignment(const Node& node) {
        const Node& target = Assignment{node}.target();
        const std::size_t outer = guards_.size();
        if (node.operation == TokenKind::coalesce) guard(test(target));
        // A local may carry a second test to an `if`.
        if (names_variable(target) && !is_shared(target)) {
            test(Assignment{node}.value());
        } else {
            walk(Assignment{node}.value());
        }
        write(target);
        end_guards(outer);
    }

    Flow branch(const Node& body, Flow before) {
        const std::size_t outer = guards_.size();
        flow_ = before;
        walk(body);
        end_guards(outer);
        return flow_;
    }

    void if_chain(const Node& node) {
        const std::size_t outer = guards_.size();
        std::size_t kept = outer;
        Flow after{.has_left = true};
        if (const Node* subject = IfChain{node}.subject()) guard(test(*subject));
        for (const auto [condition, body] : IfChain{node}.arms()) {
            guard(test(condition));
            const Flow before = flow_;
            after.merge(branch(body, before));
            if (flow_.has_left) kept = guards_.size();
            flow_ = before;
        }
        const Node* else_body = IfChain{node}.else_body();
        after.merge(else_body != nullptr ? branch(*else_body, flow_) : flow_);
        if (!flow_.has_left) end_guards(kept);
        flow_ = after;
    }

    void loop(const Node& node) {
        const Node& body = AnyLoop{node}.body();
        for (const Node& part : AnyLoop{node}.header()) test(part);
        const Flow before = flow_;
        branch(body, before);
        flow_ = {std::max(before.last_lock, flow_.has_left ? 0 : flow_.last_lock), flow_.is_alone};
        if (node.kind == NodeKind::loop) test(PlainLoop{node}.condition());
    }

    /// Each child may run, and starts as the others do.
    void alternatives(const Node& node) {
        const Flow before = flow_;
        Flow after{.has_left = true};
        bool is_alone = false;
        for (const Node& child : node) {
            if (child.kind != NodeKind::variable) after.merge(branch(child, before));
            is_alone |= flow_.is_alone;
        }
        flow_ = after;
        flow_.is_alone = is_alone;
    }

    /// An arm runs after the menu has locked, and the `else` with no lock.
    void choose(const Node& node) {
        const compiler::Choose parts{node};
        const Flow before = flow_;
        Flow after = parts.else_body() != nullptr ? branch(*parts.else_body(), before) : before;
        flow_ = before;
        walk(parts.call());
        const Flow answered = flow_;
        for (const Node& option : parts.options()) {
            if (option.kind == NodeKind::option) after.merge(branch(compiler::Option{option}.body(), answered));
        }
        flow_ = after;
    }

    /// The new process runs at once, but its locks are its own.
    void spawn(const Node& node) {
        const Flow before = flow_;
        follow(node.kind == NodeKind::spawn_call ? SpawnCall{node}.call() : FunctionSyntax{node}.body());
        flow_.last_lock = before.last_lock;
    }

    void follow(const Node& body) {
        const Flow outer = std::exchange(returned_, {});
        Tests* tests = std::exchange(tests_, nullptr);
        Tests* outer_results = std::exchange(results_, tests);
        if (!branch(body, flow_).has_left) leave();
        flow_ = std::exchange(returned_, outer);
        tests_ = tests;
        results_ = outer_results;
    }

    void leave() {
        returned_.last_lock = std::max(returned_.last_lock, flow_.last_lock);
        returned_.is_alone |= flow_.is_alone;
        flow_.has_left = true;
    }

    void call(const Node& node) {
        for (const Node& child : node) walk(child);
        const Node& callee = meanings_.types().value_of(Call{node}.callee());
        const Effect effect = meanings_.effect_of_calling(callee);
        const auto definition = definitions_.find(function_of(callee));
        if (definition != definitions_.end() && can_follow(*definition->second))
            return call_own(node, *definition->second, effect);
        if (const BuiltInType* built_in = built_in_type(callee); built_in != nullptr &&
                                                                 built_in->work == BuiltInType::Work::changes_first &&
                                                                 !Call{node}.arguments().empty()) {
            flow_.is_alone |= is_freshly_tested(Call{node}.arguments().front());
        }
        // A function that is not followed may set the flag, or test it again.
        const bool may_test = tests_ != nullptr && meanings_.types().function(callee) != nullptr && flow_.last_lock > 0;
        flow_.is_alone |= effect.writes || effect.lock == Effect::Lock::unknown || (may_test && !effect.can_lock());
        if (effect.lock == Effect::Lock::can || (effect.can_lock() && native_of(callee) != nullptr))
            flow_.last_lock = ++now_;
        read(node);
    }

    [[nodiscard]] bool can_follow(const Node& definition) const {
        return depth_ < deepest_followed && definition.span.end - definition.span.begin <= bytes_left_;
    }

    void call_own(const Node& node, const Node& definition, Effect effect) {
        const int last_lock = flow_.last_lock;
        bytes_left_ -= definition.span.end - definition.span.begin;
        follow(FunctionSyntax{definition}.body());
        // An argument such as `false` may be what keeps it from locking.
        if (effect.lock != Effect::Lock::by_argument) return;
        for (const Node& argument : node) {
            if (!constant_of(argument).is_absent() && !text_of(argument)) flow_.last_lock = last_lock;
        }
    }

    void walk(const Node& node) {
        if (flow_.has_left) return;
        ++depth_;
        step(node);
        --depth_;
    }

    void step(const Node& node) {
        switch (node.kind) {
            case NodeKind::function:
            case NodeKind::defer: return;
            case NodeKind::assignment: return assignment(node);
            case NodeKind::match:
            case NodeKind::if_chain: return if_chain(node);
            case NodeKind::loop:
            case NodeKind::range_loop:
            case NodeKind::each_loop: return loop(node);
            case NodeKind::choose: return choose(node);
            case NodeKind::once:
            case NodeKind::sequence:
            case NodeKind::cycle:
            case NodeKind::shuffle:
            case NodeKind::try_catch:
            case NodeKind::together:
            case NodeKind::race: return alternatives(node);
            case NodeKind::spawn_call:
            case NodeKind::spawn_block: return spawn(node);
            case NodeKind::call: return call(node);
            case NodeKind::variable:
                if (const Node* value = Declaration{node}.initialiser()) test(*value);
                return;
            case NodeKind::goto_call:
            case NodeKind::return_value:
                if (const Node* value = Return{node}.value()) {
                    const Tests tests = test(*value);
                    if (results_ != nullptr) results_->insert(results_->end(), tests.begin(), tests.end());
                }
                return leave();
            default: break;
        }
        for (const Node& child : node) walk(child);
        if (node.kind == NodeKind::global || names_variable(node) || is_member(node) ||
            node.kind == NodeKind::membership)
            read(node);
        flow_.has_left |= node.kind == NodeKind::throw_value || node.kind == NodeKind::break_loop ||
                          node.kind == NodeKind::continue_loop;
    }

    const Node& start_;
    bool is_handler_;
    const Meanings& meanings_;
    const Definitions& definitions_;
    std::unordered_set<const Node*>& found_;

    std::unordered_map<std::string, SharedPlace> places_;
    Tests guards_;
    Tests* tests_ = nullptr;    ///< Of the condition at hand.
    Tests* results_ = nullptr;  ///< Of the condition that called the function at hand.
    Flow flow_;
    Flow returned_;
    int now_ = 0;
    int depth_ = 0;
    std::uint32_t bytes_left_ = most_bytes_followed;
};

/// Finds the code of which several runs may be under way at once.
class Overlaps {
public:
    Overlaps(const Node& file, const Meanings& meanings) : meanings_(meanings) { visit(file, false); }

    Definitions definitions;
    std::unordered_set<const vm::Function*> handlers;
    std::unordered_set<const vm::Function*> others;

private:
    /// Two starts in one stretch, with no lock between them, surely overlap.
    void note_start(const Node& callee, bool is_repeated) {
        const vm::Function* function = function_of(meanings_.types().value_of(callee));
        if (std::exchange(last_starts_[function], stretch_) == stretch_ || is_repeated) others.insert(function);
    }

    void note_call(const Node& node, bool is_repeated) {
        const std::string_view name = built_in_of(Call{node}.callee());
        if (name == "on")
            handlers.insert(function_of(meanings_.types().value_of(Call{node}.callee_and_arguments().back())));
        if (name == "spawn_for" && Call{node}.arguments().size() > 1)
            note_start(Call{node}.arguments()[1], is_repeated);
    }

    static const Node* only_expression(const Node& body) {
        const Node& statement = body.kind == NodeKind::block && BlockSyntax{body}.statements().size() == 1
                                    ? BlockSyntax{body}.statements().front()
                                    : body;
        return statement.kind == NodeKind::expression_statement ? &ExpressionStatement{statement}.expression()
                                                                : nullptr;
    }

    void note_branches(const Node& node) {
        if (Branching{node}.has_for()) {
            const Node& branch = Branching{node}.branches().front();
            definitions.emplace(branch.scope->function, &branch);
            others.insert(branch.scope->function);
            return;
        }
        for (const Node& branch : node) {
            const Node* value =
                branch.kind == NodeKind::branch ? only_expression(FunctionSyntax{branch}.body()) : nullptr;
            if (value != nullptr && value->kind == NodeKind::call) note_start(Call{*value}.callee(), false);
        }
    }

    void visit(const Node& node, bool is_repeated) {
        if (node.kind == NodeKind::function) definitions.emplace(node.scope->function, &node);
        if (node.kind == NodeKind::together) note_branches(node);
        if (node.kind == NodeKind::spawn_call) return note_spawn(SpawnCall{node}.call(), is_repeated);
        if (node.kind == NodeKind::call) note_call(node, is_repeated);
        const bool is_counted = node.kind == NodeKind::range_loop || node.kind == NodeKind::each_loop;
        const bool is_straight = node.kind == NodeKind::block || node.kind == NodeKind::expression_statement ||
                                 node.kind == NodeKind::assignment || node.kind == NodeKind::variable ||
                                 (node.traits().is_expression && !runs_apart(node));
        for (const Node& child : node) {
            if (!is_straight) ++stretch_;
            // A loop of one statement has no room for a lock between its starts.
            const bool is_passed_on = node.kind == NodeKind::expression_statement ||
                                      (node.kind == NodeKind::block && BlockSyntax{node}.statements().size() == 1);
            visit(child, (is_counted && child.is_last()) || (is_repeated && is_passed_on));
        }
        if (!is_straight ||
            (node.kind == NodeKind::call && meanings_.effect_of_calling(Call{node}.callee()) != Effect()))
            ++stretch_;
    }

    void note_spawn(const Node& call, bool is_repeated) {
        for (const Node& child : call) visit(child, false);
        note_start(Call{call}.callee(), is_repeated);
    }

    const Meanings& meanings_;
    std::unordered_map<const vm::Function*, int> last_starts_;
    int stretch_ = 1;
};

}  // namespace

void find_races(const Node& file, const Meanings& meanings, std::vector<Finding>& warnings) {
    if (!meanings.is_concurrent()) return;
    const Overlaps overlaps(file, meanings);
    std::unordered_set<const Node*> found;
    for (const auto& [function, definition] : overlaps.definitions) {
        const bool is_handler = overlaps.handlers.contains(function);
        if (!is_handler && !overlaps.others.contains(function)) continue;
        const RaceFinder finder(*definition, is_handler, meanings, overlaps.definitions, found);
    }
    for (const Node* target : found) {
        warnings.push_back(
            {warning::test_before_lock, target->span,
             "this is tested before a lock and set after it, so a second run can pass the test meanwhile",
             "set it before the lock, or test it again afterwards"});
    }
}

}  // namespace bide::tools::analysis
