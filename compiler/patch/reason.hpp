#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bide::vm {
struct Script;
}  // namespace bide::vm

namespace bide::compiler {

// What keeps code on its old version. `bide compat` has advice for each.
enum class Obstacle : uint8_t {
    none,
    script_gone,
    function_gone,
    no_match,
    other_branches,
    other_call,  // The statement matches, but the call under way cannot be carried over to it.
    in_defer,
    other_defers,
    crossed,
    new_variable,
    unshared_variable,
    missing_capture,
    changed_question,  // An answer, or the options that it will be an answer to.
    changed_value,
    changed_type,
    moved_items,
    moved_parameters,
};

constexpr std::string_view missing_capture_reason = "the new code uses a variable that this closure did not capture";

// The same thing in both versions. A line is 0 where a version has no such thing.
struct Places {
    const vm::Script* old_script = nullptr;
    uint32_t old_line = 0;
    const vm::Script* new_script = nullptr;
    uint32_t new_line = 0;
};

// Why code stays on its old version.
struct Reason {
    Obstacle obstacle = Obstacle::none;
    std::string text{};
    Places edit{};  // As much as is known of the edit that is to blame, if that may be far from the code that stays.

    bool empty() const { return obstacle == Obstacle::none; }
};

}  // namespace bide::compiler
