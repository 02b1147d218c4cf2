#include "base/plurals.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/plural_tables.hpp"

namespace bide::base {

namespace {

constexpr std::array<std::string_view, 6> plural_categories{"zero", "one", "two", "few", "many", "other"};

// A rule asks only for the last few digits, or whether the whole is small. So more digits count as one more.
uint64_t plural_operand(std::string_view digits) {
    constexpr size_t most_digits = 15;
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    uint64_t number = digits.size() > most_digits ? 1 : 0;
    for (const char digit : digits.substr(digits.size() - std::min(digits.size(), most_digits)))
        number = number * 10 + static_cast<uint64_t>(digit - '0');
    return number;
}

bool passes(const PluralTest& test, std::string_view whole, std::string_view fraction) {
    uint64_t number = 0;
    if (test.operand == 'n' || test.operand == 'i') number = plural_operand(whole);
    if (test.operand == 'f' || test.operand == 't') number = plural_operand(fraction);
    if (test.operand == 'v' || test.operand == 'w') number = fraction.size();
    if (test.modulus != 0) number %= test.modulus;
    const auto holds = [number](const PluralRange& range) { return range.least <= number && number <= range.most; };
    const bool is_among = (test.operand != 'n' || fraction.empty()) &&
                          std::ranges::any_of(std::span{plural_ranges}.subspan(test.first_range, test.ranges), holds);
    return is_among == test.must_be_among;
}

}  // namespace

bool is_plural_category(std::string_view word) { return std::ranges::count(plural_categories, word) > 0; }

std::string language_tag(std::string_view written) {
    constexpr size_t longest_tag = 64;
    constexpr size_t longest_subtag = 8;
    std::string tag;
    for (size_t start = 0; start <= written.size();) {
        const size_t size = std::min(written.find_first_of("-_", start), written.size()) - start;
        if (size == 0 || size > longest_subtag || written.size() > longest_tag) return {};
        if (start > 0) tag += '-';
        for (size_t index = 0; index < size; ++index) {
            const char given = written[start + index];
            const auto small = static_cast<char>(given | ' ');
            const bool is_letter = small >= 'a' && small <= 'z';
            if (!is_letter && (start == 0 || given < '0' || given > '9')) return {};
            // A region is in capitals, and a script begins with one.
            const bool is_capital = is_letter && start > 0 && (size == 2 || (size == 4 && index == 0));
            tag += is_capital ? static_cast<char>(small - ' ') : small;
        }
        start += size + 1;
    }
    return tag;
}

std::string_view parent_language(std::string_view tag) {
    const size_t dash = tag.rfind('-');
    return tag.substr(0, dash != std::string_view::npos ? dash : 0);
}

PluralRules PluralRules::of(std::string_view tag) {
    for (; !tag.empty(); tag = parent_language(tag)) {
        const auto* found = std::ranges::find_if(plural_languages, [tag](const auto& each) { return each.tag == tag; });
        if (found != std::end(plural_languages)) return {found->first_test, found->end_of_tests};
    }
    return {};
}

std::string_view PluralRules::category_of(double number) const {
    if (!std::isfinite(number)) return plural_categories.back();
    // The smallest Number has 324 places.
    std::array<char, 350> room{};
    const std::string_view digits{
        room.data(),
        std::to_chars(room.data(), room.data() + room.size(), std::abs(number), std::chars_format::fixed).ptr};
    const std::string_view whole = digits.substr(0, digits.find('.'));
    const std::string_view fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
    bool holds = true;
    for (const PluralTest& test : std::span{plural_tests}.first(end_of_tests).subspan(first_test)) {
        holds = holds && passes(test, whole, fraction);
        if (test.category == PluralTest::and_next) continue;
        if (holds) return plural_categories.at(test.category);
        holds = true;
    }
    return plural_categories.back();
}

}  // namespace bide::base
