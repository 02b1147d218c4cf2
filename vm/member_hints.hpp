// The Bide way to write what other languages have as members of their lists, maps, strings and numbers.
#pragma once

#include <string>
#include <string_view>

namespace bide::vm {

struct MemberHint {
    std::string_view owners;   // With spaces between them, as the members have.
    std::string_view members;  // Empty for any.
    std::string_view hint;     // `@` stands for the member, as this row spells it.

    // The hint, or nothing if the row is for something else. Letter case and `_` in the member make no difference,
    // since each language has its own style.
    std::string about(std::string_view owner, std::string_view member) const;
};

// `type` is as `type_name` gives it. Empty if the member is no known habit.
std::string hint_for_member(std::string_view type, std::string_view member);

// For a call of nil, given the source before its `(`. A Map reads any absent member as nil, so only the call fails.
std::string hint_for_call_of_nil(std::string_view before);

}  // namespace bide::vm
