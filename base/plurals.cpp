#include "base/plurals.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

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

using NamePair = std::pair<std::string_view, std::string_view>;

// POSIX writes `sr_RS.UTF-8@latin` for `sr-Latn-RS`.
std::string without_posix_parts(std::string_view written) {
    constexpr NamePair scripts[] = {{"latin", "-Latn"}, {"cyrillic", "-Cyrl"}, {"devanagari", "-Deva"}};
    std::string name{written.substr(0, written.find_first_of(".@"))};
    const size_t at_sign = written.find('@');
    if (at_sign == std::string_view::npos) return name;
    const std::string_view modifier = written.substr(at_sign + 1);
    for (const auto& [word, script] : scripts) {
        if (modifier == word) return name.insert(std::min(name.find_first_of("-_"), name.size()), script);
    }
    return modifier == "euro" ? name : name.append("-").append(modifier);
}

// A subtag of one letter only introduces the next, so it goes with that.
std::string_view parent_language(std::string_view tag) {
    const size_t dash = tag.rfind('-');
    tag = tag.substr(0, dash != std::string_view::npos ? dash : 0);
    return tag.size() > 2 && tag[tag.size() - 2] == '-' ? parent_language(tag) : tag;
}

// Some systems and tools name Chinese by its script and others by a region, so each name also tries the other.
void add_regional_languages(std::vector<std::string>& chain, std::string_view tag) {
    constexpr NamePair other_names[] = {{"zh-CN", "zh-Hans"},    {"zh-SG", "zh-Hans"},   {"zh-Hans", "zh-CN"},
                                        {"zh-TW", "zh-Hant"},    {"zh-Hant", "zh-TW"},   {"zh-MO", "zh-HK"},
                                        {"zh-HK", "zh-Hant-HK"}, {"zh-Hant-HK", "zh-HK"}};
    for (; tag.find('-') != std::string_view::npos && std::ranges::count(chain, tag) == 0; tag = parent_language(tag)) {
        chain.emplace_back(tag);
        for (const auto& [name, other] : other_names) {
            if (name == tag) add_regional_languages(chain, other);
        }
    }
}

}  // namespace

bool is_plural_category(std::string_view word) { return std::ranges::count(plural_categories, word) > 0; }

std::string language_tag(std::string_view written) {
    constexpr size_t longest_tag = 64;
    constexpr size_t longest_subtag = 8;
    if (written.size() > longest_tag) return {};
    const std::string name = without_posix_parts(written);
    std::string tag;
    bool is_in_extension = false;
    for (size_t start = 0; start <= name.size();) {
        const size_t size = std::min(name.find_first_of("-_", start), name.size()) - start;
        if (size == 0 || size > longest_subtag) return {};
        if (start > 0) tag += '-';
        is_in_extension |= size == 1;
        for (size_t index = 0; index < size; ++index) {
            const char given = name[start + index];
            const auto small = static_cast<char>(given | ' ');
            const bool is_letter = small >= 'a' && small <= 'z';
            if (!is_letter && (start == 0 || given < '0' || given > '9')) return {};
            // A region is in capitals, and a script begins with one.
            const bool is_capital =
                is_letter && start > 0 && !is_in_extension && (size == 2 || (size == 4 && index == 0));
            tag += is_capital ? static_cast<char>(small - ' ') : small;
        }
        start += size + 1;
    }
    return tag;
}

std::vector<std::string> fallback_languages(std::string_view tag) {
    std::vector<std::string> chain;
    add_regional_languages(chain, tag);
    if (!tag.empty()) chain.emplace_back(tag.substr(0, tag.find('-')));
    return chain;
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
