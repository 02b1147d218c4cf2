// What the page shows of a run.
#pragma once

#include <string>

#include "tools/playground/engine/session.hpp"

namespace bide::tools::playground {

/// The JSON of a Scene.
std::string scene_of(const Session& session);

}  // namespace bide::tools::playground
