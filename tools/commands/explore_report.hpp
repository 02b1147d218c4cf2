// What `bide explore` has found, for people, for programs and for Graphviz.
#pragma once

#include <string>

#include "tools/explore/exploration.hpp"

namespace bide::tools {

void show_exploration(const explore::Exploration& found);
void show_exploration_as_json(const explore::Exploration& found);
std::string story_as_dot(const explore::Exploration& found);

}  // namespace bide::tools
