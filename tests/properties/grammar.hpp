// The forms that programs are made of. In a form, `@` and a character stand for:
//
//   #        a number that is this form's own, to make names with
//   +k       nothing, but the variable `k@#` is in scope from here: to the block's end if the form begins with `var`
//   -        nothing, but the variables of this form so far go out of scope
//   k        a variable in scope, of kind i (a Number only to read), n (Number), l (List), m (Map), f (Function),
//            p (Process), s (Sprite) or v (anything)
//   1        1, 2 or 3
//   .        64 items of a List
//   B O R    statements: of a plain block, a loop, a branch
//   D P F    statements: of a `defer` block, a process, a function
//   I        one statement that does not lock
//   others   a form of the rule with that letter
//
// Every program is bounded: loops are short, containers stop growing, and each call of a generated function burns
// `$fuel`, of which a tick has only so much.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bide::properties {

/// What a form needs of the place where it stands.
enum Need : std::uint8_t { nothing = 0, locks = 1, nests = 2, in_loop = 4, in_function = 8 };

struct Form {
    std::string_view text;
    unsigned needs = nothing;
    unsigned weight = 1;
};

struct Rule {
    char letter;
    std::string_view simplest;
    std::vector<Form> forms;  ///< The first needs nothing, unless the rule is used only where it is met.
};

const std::vector<Rule>& grammar();

/// The form of a whole program. The host calls its `$between_ticks` after each tick, just before any save.
std::string_view program_form();

}  // namespace bide::properties
