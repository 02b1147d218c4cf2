// `bide explore`, for the page.
#pragma once

#include <string>

#include "tools/playground/engine/files.hpp"
#include "tools/playground/engine/replies.hpp"

namespace bide::tools::playground {

/// An Exploration. Throws if the script cannot be run.
Json explore_story(const Files& files, const std::string& file, double seconds);

}  // namespace bide::tools::playground
