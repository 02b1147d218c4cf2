#include "base/letter_case.hpp"

#include <algorithm>
#include <span>

#include "base/case_tables.hpp"
#include "base/utf8.hpp"

namespace bide::base {

namespace {

constexpr char32_t capital_sigma = 0x3A3;
constexpr char32_t final_sigma = 0x3C2;

bool is_within(std::span<const char32_t> edges, char32_t point) {
    return (std::ranges::upper_bound(edges, point) - edges.begin()) % 2 == 1;
}

// Whether a letter that has case comes first in `text`, or last, apart from accents, apostrophes and the like.
bool has_cased_letter(std::string_view text, bool at_end) {
    while (!text.empty()) {
        size_t start = at_end ? text.size() - 1 : 0;
        while (is_continuation(text[start])) --start;
        const char32_t point = first_code_point(text.substr(start));
        if (!is_within(case_ignorable_edges, point)) return is_within(cased_edges, point);
        text = at_end ? text.substr(0, start) : text.substr(sequence_size(text[0]));
    }
    return false;
}

void append_changed(std::pmr::string& output, char32_t point, std::span<const CaseShift> shifts,
                    std::span<const CaseExpansion> expansions) {
    const auto shift = std::ranges::lower_bound(shifts, point, {}, &CaseShift::last);
    if (shift != shifts.end() && shift->first <= point && (point - shift->first) % shift->stride == 0)
        return append_code_point(output, point + static_cast<char32_t>(shift->distance));
    const auto expansion = std::ranges::lower_bound(expansions, point, {}, &CaseExpansion::point);
    if (expansion == expansions.end() || expansion->point != point) return append_code_point(output, point);
    for (const char16_t each : expansion->replacement) {
        if (each != 0) append_code_point(output, each);
    }
}

}  // namespace

void append_in_case(std::pmr::string& output, std::string_view text, LetterCase wanted) {
    output.reserve(output.size() + text.size());
    for (size_t at = 0, next = 0; at < text.size(); at = next) {
        const char32_t point = first_code_point(text.substr(at));
        next = at + sequence_size(text[at]);
        if (wanted == LetterCase::upper) {
            append_changed(output, point, upper_shifts, upper_expansions);
        } else if (point == capital_sigma && has_cased_letter(text.substr(0, at), true) &&
                   !has_cased_letter(text.substr(next), false)) {
            append_code_point(output, final_sigma);
        } else {
            append_changed(output, point, lower_shifts, lower_expansions);
        }
    }
}

}  // namespace bide::base
