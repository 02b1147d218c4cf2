#include "base/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <string>

namespace bide::base {

namespace {

// Digits of one base with single underscores between them. Gives how many bytes they take.
size_t scan_digits(std::string_view text, bool hexadecimal) {
    const auto is_digit = [&](size_t at) {
        if (at >= text.size()) return false;
        const char letter = static_cast<char>(text[at] | 0x20);
        return (text[at] >= '0' && text[at] <= '9') || (hexadecimal && letter >= 'a' && letter <= 'f');
    };
    size_t size = 0;
    while (is_digit(size) || (size > 0 && size < text.size() && text[size] == '_' && is_digit(size + 1))) ++size;
    return size;
}

bool is_decimal_literal(std::string_view text) {
    size_t end = scan_digits(text, false);
    const auto more_digits = [&](size_t from) {
        const size_t size = scan_digits(text.substr(from), false);
        end = from + size;
        return size > 0;
    };
    if (end == 0) return false;
    if (end < text.size() && text[end] == '.' && !more_digits(end + 1)) return false;
    if (end < text.size() && (text[end] | 0x20) == 'e') {
        const bool has_sign = end + 1 < text.size() && (text[end + 1] == '+' || text[end + 1] == '-');
        if (!more_digits(end + (has_sign ? 2 : 1))) return false;
    }
    return end == text.size();
}

#ifdef __cpp_lib_to_chars
// For a literal that is out of a double's range: whether it is too large rather than too small.
bool is_huge(std::string_view digits) {
    const size_t mark = std::min(digits.find_first_of("eE"), digits.size());
    const std::string_view mantissa = digits.substr(0, mark);
    double exponent = 0;
    for (const char digit : digits.substr(mark)) {
        if (digit >= '0' && digit <= '9') exponent = exponent * 10 + (digit - '0');
    }
    if (digits.find('-') != std::string_view::npos) exponent = -exponent;
    const auto point = static_cast<double>(std::min(mantissa.find('.'), mantissa.size()));
    return point - static_cast<double>(mantissa.find_first_not_of("0.")) + exponent > 0;
}

double value_of_digits(std::string_view text, bool hexadecimal) {
    double number = 0;
    const auto format = hexadecimal ? std::chars_format::hex : std::chars_format::general;
    if (std::from_chars(text.data(), text.data() + text.size(), number, format).ec == std::errc{}) return number;
    return hexadecimal || is_huge(text) ? HUGE_VAL : 0.0;
}
#else
// libc++ has no from_chars for a double. The exponent takes the place of the point, which strtod reads by the locale.
double value_of_digits(std::string_view text, bool hexadecimal) {
    if (hexadecimal) return std::strtod(std::string{"0x"}.append(text).c_str(), nullptr);
    constexpr int64_t past_any_range = 1'000'000'000'000;
    const size_t mark = std::min(text.find_first_of("eE"), text.size());
    int64_t exponent = 0;
    for (const char digit : text.substr(mark)) {
        if (digit >= '0' && digit <= '9') exponent = std::min(exponent * 10 + (digit - '0'), past_any_range);
    }
    if (text.find('-') != std::string_view::npos) exponent = -exponent;
    std::string digits{text.substr(0, mark)};
    if (const size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        exponent -= static_cast<int64_t>(digits.size() - point);
    }
    return std::strtod(digits.append("e").append(std::to_string(exponent)).c_str(), nullptr);
}
#endif

}  // namespace

std::optional<double> parse_number(std::string_view text) {
    const bool hexadecimal = text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
    if (hexadecimal) text.remove_prefix(2);
    if (hexadecimal ? scan_digits(text, true) != text.size() : !is_decimal_literal(text)) return std::nullopt;
    std::string plain;
    if (text.find('_') != std::string_view::npos) {
        std::ranges::remove_copy(text, std::back_inserter(plain), '_');
        text = plain;
    }
    return value_of_digits(text, hexadecimal);
}

}  // namespace bide::base
