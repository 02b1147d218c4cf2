// Infers the types of one script's expressions.
#pragma once

#include <unordered_set>

#include "tools/analysis/host_index.hpp"
#include "tools/analysis/known_type.hpp"
#include "tools/analysis/nodes.hpp"
#include "tools/analysis/structs.hpp"

namespace bide::tools::analysis {

class Ledger;

/// What an arithmetic operator may give. It is 0 if the operator surely fails.
Kinds kinds_of_result(Kinds left, TokenKind operation, Kinds right);

/// A variable may hold, anywhere, whatever it is given anywhere. What a Map holds may be anything. Of a field, or
/// a parameter of a function whose every call is known, only a struct or a class is inferred.
/// Each answer is worked out once, when it is first asked for.
class Types {
public:
    /// With no `project`, a global, a field, and a parameter of a top-level function may be anything.
    Types(const Node& file, const HostIndex& host, const Ledger* project = nullptr);

    [[nodiscard]] KnownType of(const Node& expression) const;
    [[nodiscard]] KnownType of_variable(const Symbol& variable) const;
    [[nodiscard]] KnownType of_global(std::string_view name) const;
    [[nodiscard]] KnownType of_member(const KnownType& owner, std::string_view name) const;
    /// Of the List in a variable.
    [[nodiscard]] KnownType of_items(const Symbol& variable) const;
    [[nodiscard]] static KnownType result_of(const NativeDescription& native);
    /// It is just nil only for a function with no `return` of a value.
    [[nodiscard]] KnownType result_of(const vm::Function& function) const;
    /// The host's property or method that `x.name` or `x["name"]` surely is.
    [[nodiscard]] HostIndex::Member member(const Node& node) const;
    [[nodiscard]] HostIndex::Member member(const KnownType& owner, std::string_view name) const;
    /// The script's function, constructor or method that a value surely is, or null.
    [[nodiscard]] const vm::Function* function(const Node& node) const;
    /// The host's native or method that a callee surely is, or null.
    [[nodiscard]] const NativeDescription* native(const Node& callee) const;
    /// Looks through variables that are given one value only.
    [[nodiscard]] const Node& value_of(const Node& node) const;
    /// Whether `a || b` or `a && b` is surely meant to give `b`, as it does in other languages.
    [[nodiscard]] bool is_meant_as_value(const Node& logical) const;

private:
    /// All that a variable is given, or that a function returns.
    struct Holder {
        std::vector<const Node*> values;
        std::vector<const Node*> factors;  ///< Of its `*=`, which may make a Vec of a Number.
        const Node* subject = nullptr;     ///< Of the loop that gives it each item.
        Kinds others = 0;
        bool is_handed_on = false;  ///< So the items of a List in it may change.
        std::vector<const Node*> added_items;

        // Of a parameter.
        const vm::Function* taker = nullptr;
        std::vector<const Node*> arguments;
        const vm::Structure* structure = nullptr;  ///< If it is `this`.
        bool is_type_asked = false;                ///< So its function is written for more than it is given.
    };
    struct Context {
        Holder* result = nullptr;
        std::uint32_t hoisted_at = 0;  ///< Of the nearest declared function, which may be called before it is reached.
    };

    void collect(const Node& node, const Node& parent, Context context);
    void collect_assignment(const Node& node, bool is_always_run);
    void collect_parameter(const Node& node, const vm::Function& taker);
    void collect_call(const Node& node);
    void collect_built_in_call(std::string_view name, Nodes arguments);
    void collect_function(const Node& node, Context& context);
    void collect_rounds(const Node& first, const Node* second, const Node& subject, bool is_range);

    template <class Infer>
    KnownType remember(const void* key, const Infer& infer) const;
    [[nodiscard]] KnownType infer(const Node& node) const;
    [[nodiscard]] KnownType of_holder(const Holder& holder) const;
    [[nodiscard]] KnownType of_name(const Node& node) const;
    [[nodiscard]] KnownType of_call(const Node& node) const;
    [[nodiscard]] KnownType of_member(const Node& node) const;
    [[nodiscard]] KnownType of_arithmetic(const Node& node) const;
    [[nodiscard]] KnownType of_item(const Node& container) const;
    [[nodiscard]] KnownType of_first_item(const Node& made) const;
    [[nodiscard]] bool is_private(const vm::Function& function) const;

    const Node& file_;
    const HostIndex& host_;
    const Ledger* project_;
    std::unordered_map<const Symbol*, Holder> variables_;
    std::unordered_map<const vm::Function*, Holder> results_;
    std::unordered_set<const Node*> early_reads_;
    std::unordered_set<const vm::Function*> function_values_;  ///< Named somewhere without a call.
    mutable std::unordered_map<const void*, KnownType> known_;
    mutable int depth_ = 0;
};

}  // namespace bide::tools::analysis
