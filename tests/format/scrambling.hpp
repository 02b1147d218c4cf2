#pragma once

#include <cstdint>
#include <string>

namespace bide::tools::formatting {

enum class Scrambling : std::uint8_t { spaces, lines };

/// The same script with other blanks between its tokens and comments. It must be decoded, and parse.
std::string scrambled(const std::string& script, Scrambling how, std::uint64_t seed);

}  // namespace bide::tools::formatting
