// What a run says on its terminal.
#pragma once

#include <string_view>

#include "engine/game.hpp"

namespace sample {

/// To standard output, with control characters as escapes.
void print_line(std::string_view line);
/// To standard error.
void print_error(const bide::Error& error);

// Errors: those of saving the game.
bide::Status print_dump(Game& game);
bide::Status print_hash(Game& game);

}  // namespace sample
