#pragma once

#include <cstdint>
#include <memory_resource>
#include <string>
#include <string_view>

namespace bide::base {

enum class LetterCase : uint8_t { upper, lower };

// By Unicode's default rules, which are the same in every language. `text` is valid UTF-8.
void append_in_case(std::pmr::string& output, std::string_view text, LetterCase wanted);

}  // namespace bide::base
