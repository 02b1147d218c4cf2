// Preloaded, it makes any program a host that has taken up its player's locale, in both C and C++.
#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <locale>
#include <string_view>

namespace {

[[gnu::constructor]] void adopt_locale() {
    (void)std::setlocale(LC_ALL, "");  // NOLINT(concurrency-mt-unsafe)
    std::locale::global(std::locale(""));
    std::array<char, 8> half{};
    (void)std::snprintf(half.data(), half.size(), "%.1f", 0.5);
    const char point = std::use_facet<std::numpunct<char>>(std::locale()).decimal_point();
    if (std::string_view(half.data()) != "0,5" || point != ',') std::abort();
    (void)std::fputs("The locale has a decimal comma.\n", stderr);
}

}  // namespace
