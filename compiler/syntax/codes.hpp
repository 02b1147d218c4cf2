// The code of every diagnostic. Tools and hosts go by these and never by a message, so a name never changes.
#pragma once

#include <array>
#include <string_view>

namespace bide::compiler {

// A type of its own, so that no message can be passed for one.
struct Code {
    std::string_view name;

    bool operator==(const Code&) const = default;
};

namespace code {
// The file.
inline constexpr Code unreadable_file{"unreadable-file"};
inline constexpr Code file_too_large{"file-too-large"};
inline constexpr Code wrong_encoding{"wrong-encoding"};
inline constexpr Code broken_project{"broken-project"};

// Tokens.
inline constexpr Code unexpected_character{"unexpected-character"};
inline constexpr Code wrong_quotes{"wrong-quotes"};
inline constexpr Code unclosed_string{"unclosed-string"};
inline constexpr Code unclosed_backtick{"unclosed-backtick"};
inline constexpr Code unclosed_comment{"unclosed-comment"};
inline constexpr Code invalid_number{"invalid-number"};
inline constexpr Code invalid_escape{"invalid-escape"};

// Grammar.
inline constexpr Code unexpected_token{"unexpected-token"};
inline constexpr Code unexpected_end{"unexpected-end"};
inline constexpr Code missing_semicolon{"missing-semicolon"};
inline constexpr Code missing_last_semicolon{"missing-last-semicolon"};
inline constexpr Code unclosed_block{"unclosed-block"};
inline constexpr Code unopened_block{"unopened-block"};
inline constexpr Code nested_too_deep{"nested-too-deep"};
inline constexpr Code chain_too_long{"chain-too-long"};
inline constexpr Code invalid_target{"invalid-target"};
inline constexpr Code lone_declaration{"lone-declaration"};
inline constexpr Code invalid_loop_header{"invalid-loop-header"};
inline constexpr Code too_few_branches{"too-few-branches"};
inline constexpr Code invalid_spawn{"invalid-spawn"};
inline constexpr Code invalid_goto{"invalid-goto"};
inline constexpr Code misplaced_else{"misplaced-else"};
inline constexpr Code missing_default{"missing-default"};

// Names.
inline constexpr Code unknown_name{"unknown-name"};
inline constexpr Code declared_twice{"declared-twice"};
inline constexpr Code used_before_declared{"used-before-declared"};
inline constexpr Code not_assignable{"not-assignable"};
inline constexpr Code wrong_argument_count{"wrong-argument-count"};

// Control.
inline constexpr Code outside_loop{"outside-loop"};
inline constexpr Code cannot_leave{"cannot-leave"};
inline constexpr Code invalid_pattern{"invalid-pattern"};
inline constexpr Code idle_defer{"idle-defer"};

// Imports.
inline constexpr Code missing_import{"missing-import"};
inline constexpr Code broken_import{"broken-import"};
inline constexpr Code import_cycle{"import-cycle"};
inline constexpr Code imports_too_deep{"imports-too-deep"};
inline constexpr Code misplaced_import{"misplaced-import"};
inline constexpr Code import_as_value{"import-as-value"};
inline constexpr Code unknown_export{"unknown-export"};

// Structs.
inline constexpr Code misplaced_struct{"misplaced-struct"};
inline constexpr Code invalid_member{"invalid-member"};
inline constexpr Code invalid_struct_name{"invalid-struct-name"};
inline constexpr Code struct_too_large{"struct-too-large"};
inline constexpr Code invalid_named_argument{"invalid-named-argument"};
inline constexpr Code unknown_field{"unknown-field"};

// Renames.
inline constexpr Code misplaced_rename{"misplaced-rename"};
inline constexpr Code invalid_rename{"invalid-rename"};
inline constexpr Code too_many_renames{"too-many-renames"};

// Texts.
inline constexpr Code invalid_arms{"invalid-arms"};
inline constexpr Code duplicate_id{"duplicate-id"};

// Constants.
inline constexpr Code not_constant{"not-constant"};
inline constexpr Code constant_cycle{"constant-cycle"};
inline constexpr Code constant_fails{"constant-fails"};
inline constexpr Code constant_too_large{"constant-too-large"};
inline constexpr Code constant_too_deep{"constant-too-deep"};

// What instructions can address.
inline constexpr Code too_many_parameters{"too-many-parameters"};
inline constexpr Code too_many_arguments{"too-many-arguments"};
inline constexpr Code too_many_captures{"too-many-captures"};
inline constexpr Code function_too_large{"function-too-large"};
}  // namespace code

// What the checker finds in scripts that compile. A script names these in `// allow:`.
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
inline constexpr std::string_view wrong_rename = "wrong-rename";
inline constexpr std::string_view shared_id = "shared-id";
inline constexpr std::string_view unknown_id = "unknown-id";
inline constexpr std::string_view unknown_warning = "unknown-warning";

inline constexpr std::array all = {
    unused_variable, unreachable_code,    unset_global,      unraised_event,   missing_script,
    endless_loop,    lock_in_defer,       object_arithmetic, read_before_lock, test_before_lock,
    logical_value,   constant_condition,  never_equal,       no_effect,        empty_body,
    nil_result,      wrong_interpolation, unknown_property,  read_only,        wrong_argument,
    wrong_operand,   wrong_rename,        shared_id,         unknown_id,       unknown_warning};
}  // namespace warning

}  // namespace bide::compiler
