#pragma once

#include <string_view>

namespace bide::base {

// The size of the name or keyword that valid UTF-8 text begins with, or zero.
size_t name_size(std::string_view text);

inline bool is_name(std::string_view text) { return !text.empty() && name_size(text) == text.size(); }

}  // namespace bide::base
