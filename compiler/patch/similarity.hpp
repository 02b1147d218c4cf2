#pragma once

#include <string_view>

namespace bide::compiler {

// How much two texts have in common, from 0 to 1, by their pairs of neighbouring letters. Case, spacing and
// punctuation count for nothing. It takes time in proportion to their length.
double similarity(std::string_view first, std::string_view second);

// From here up, one text reads as a rewording of the other.
constexpr double least_similarity = 0.6;

}  // namespace bide::compiler
