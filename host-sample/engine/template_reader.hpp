// Reads the templates, which are the scripts in `templates/`.
#pragma once

#include <bide/error.hpp>
#include <string>

#include "scene/scene.hpp"

namespace sample {

/// Runs each one's `components` function once, in a VM of its own, so that reading leaves no trace in a game.
/// Errors: `compile`; `template`, with a message that begins `PATH:LINE: `; `file`.
bide::Result<Templates> read_templates(const std::string& scripts_folder);

}  // namespace sample
