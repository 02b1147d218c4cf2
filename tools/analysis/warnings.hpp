// The warnings that one script gives by itself, and the facts from which the project decides the others.
#pragma once

#include <array>
#include <unordered_set>

#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {

namespace warning {
inline constexpr std::string_view unused_variable = "unused-variable";
inline constexpr std::string_view unreachable_code = "unreachable-code";
inline constexpr std::string_view unset_global = "unset-global";
inline constexpr std::string_view unraised_event = "unraised-event";
inline constexpr std::string_view missing_script = "missing-script";
inline constexpr std::string_view endless_loop = "endless-loop";
inline constexpr std::string_view lock_in_defer = "lock-in-defer";
inline constexpr std::string_view object_arithmetic = "object-arithmetic";
inline constexpr std::string_view read_before_lock = "read-before-lock";
inline constexpr std::string_view test_before_lock = "test-before-lock";
inline constexpr std::string_view logical_value = "logical-value";
inline constexpr std::string_view constant_condition = "constant-condition";
inline constexpr std::string_view never_equal = "never-equal";
inline constexpr std::string_view no_effect = "no-effect";
inline constexpr std::string_view empty_body = "empty-body";
inline constexpr std::string_view nil_result = "nil-result";
inline constexpr std::string_view wrong_interpolation = "wrong-interpolation";
inline constexpr std::string_view unknown_property = "unknown-property";
inline constexpr std::string_view read_only = "read-only";
inline constexpr std::string_view wrong_argument = "wrong-argument";
inline constexpr std::string_view wrong_operand = "wrong-operand";
inline constexpr std::string_view unknown_warning = "unknown-warning";

inline constexpr std::array all = {
    unused_variable, unreachable_code,  unset_global,     unraised_event,   missing_script,      endless_loop,
    lock_in_defer,   object_arithmetic, read_before_lock, test_before_lock, logical_value,       constant_condition,
    never_equal,     no_effect,         empty_body,       nil_result,       wrong_interpolation, unknown_property,
    read_only,       wrong_argument,    wrong_operand,    unknown_warning};
}  // namespace warning

struct Mention {
    std::string_view name;
    Span span;
};

struct GlobalWrite {
    std::string_view name;
    KnownType type;
};

/// The views are of the VM's strings.
struct Facts {
    std::vector<Finding> warnings;
    std::vector<Finding> warnings_if_imported;  ///< Only then can two processes share its variables.

    std::vector<Mention> global_reads;
    std::vector<GlobalWrite> global_writes;
    bool may_quote_global = false;  ///< A text in it has a `$`.
    std::vector<Mention> waits;
    std::vector<std::string_view> raises;
    std::vector<Mention> starts;

    // Any of these may find its way to a `raise`, or to a native that raises it.
    std::unordered_set<std::string_view> texts;
    std::vector<const Node*> joined_texts;
    bool raises_anything = false;  ///< It takes an event's name from the game.

    [[nodiscard]] bool may_raise(std::string_view event) const;
};

Facts find_facts(const Node& file, const Meanings& meanings);

/// A statement that did not parse may set any global or raise any event that it names.
void add_doubtful_facts(std::span<const compiler::Token> tokens, Facts& facts);

}  // namespace bide::tools::analysis
