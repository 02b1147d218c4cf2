#pragma once

#include <string>
#include <string_view>

namespace bide::detail {

/// Escapes control characters and bytes that are not UTF-8, so that a user's text cannot drive a terminal or break XML.
std::string printable(std::string_view text);

}  // namespace bide::detail
