// Names the keys of any layout.
#pragma once

#include <string>

struct SDL_Keysym;

namespace sample {

/// As `Input` names it, or else a name that `is_key_name` refuses.
std::string name_of_key(const SDL_Keysym& key);

}  // namespace sample
