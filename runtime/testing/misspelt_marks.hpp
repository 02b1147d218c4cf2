// Finds comments that were meant as marks, and that a test would pass over.
#pragma once

#include <string_view>

namespace bide::runner {

/// The mark that a comment on this line of a script comes near without being it, or nothing.
std::string_view misspelt_mark_in(std::string_view line);

}  // namespace bide::runner
