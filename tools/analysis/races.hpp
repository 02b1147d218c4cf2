// `test-before-lock`: a test of shared state, then a lock, then the change that the test was to allow only once.
#pragma once

#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {

void find_races(const Node& file, const Meanings& meanings, std::vector<Finding>& warnings);

}  // namespace bide::tools::analysis
