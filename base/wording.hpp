// A wording is the words of a Text with its placeholders, as a msgid or a translation has them:
// `You owe {debt, plural, one {a coin} other {# coins}}.` A placeholder is only a name here, so nothing in one runs.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::base {

// How deep `plural` and `select` may nest. It bounds the use of the C++ stack.
constexpr uint32_t deepest_arms = 16;

// Parts are gone through in order, but for the jumps that `next` gives.
struct WordingPart {
    enum class Kind : uint8_t {
        words,
        escape,  // `next` is its code point.
        value,   // `text` names it. A `#` is one of these too.
        plural,  // Likewise. Its arms follow, and end at `next`.
        select,
        arm,  // `text` is its key, and `next` the arm after it.
        end_of_arm,
    };

    Kind kind;
    std::string_view text{};
    uint32_t next = 0;

    bool is_placeholder() const { return kind == Kind::value || kind == Kind::plural || kind == Kind::select; }
};

using WordingParts = std::pmr::vector<WordingPart>;

// Fills `parts` with views of `wording`, which is valid UTF-8. Gives what is wrong with it, or nothing.
std::string parse_wording(std::string_view wording, WordingParts& parts);

// The Number of a plural's key such as `=0`.
std::optional<double> exact_number_of(std::string_view key);

}  // namespace bide::base
