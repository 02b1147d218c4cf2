// The functions that Bide takes from fmt's shared library. Debian has no static one to link into the package.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <tuple>

extern const auto fmt_functions =
    std::tuple{&fmt::detail::assert_fail, static_cast<bool (*)(std::uint32_t)>(&fmt::detail::is_printable),
               static_cast<void (*)(const char*)>(&fmt::detail::throw_format_error),
               static_cast<std::string (*)(fmt::string_view, fmt::format_args)>(&fmt::vformat)};
