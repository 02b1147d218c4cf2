#pragma once

#include <clocale>
#include <memory>
#include <string>
#include <system_error>
#include <type_traits>

namespace bide::detail {

/// The system's words for a failure. The host's locale would translate them, and perhaps not into UTF-8, and a script
/// may keep them in a save.
inline std::string reason_of(const std::error_code& failure) {
    using Guard = std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)>;
    // If this fails it is null, with which uselocale changes nothing.
    const Guard plain(newlocale(LC_ALL_MASK, "C", nullptr), [](locale_t made) { freelocale(made); });
    const Guard hosts(uselocale(plain.get()), [](locale_t before) { uselocale(before); });
    return failure.message();
}

}  // namespace bide::detail
