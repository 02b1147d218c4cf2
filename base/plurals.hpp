// The languages' rules for plurals, as the Unicode CLDR has them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bide::base {

bool is_plural_category(std::string_view word);

// The usual spelling of a language's tag, such as `pt-BR` for `pt_br` or `pt_BR.UTF-8`. Empty if it is no tag.
std::string language_tag(std::string_view written);
// The tag, which is in its usual spelling, and then those that it falls back to: `pt-BR` and `pt`.
std::vector<std::string> fallback_languages(std::string_view tag);

// As it starts, and for a language that CLDR lacks, everything is `other`.
struct PluralRules {
    uint16_t first_test = 0;
    uint16_t end_of_tests = 0;

    // `tag` is in its usual spelling.
    static PluralRules of(std::string_view tag);

    // It goes by the digits that `str` gives, so there is never a zero at the end of a fraction.
    std::string_view category_of(double number) const;
};

}  // namespace bide::base
