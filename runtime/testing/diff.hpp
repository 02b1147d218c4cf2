// The difference between the output that a test expects and the output that it gave.
#pragma once

#include <string>
#include <vector>

#include "runtime/testing/expectations.hpp"

namespace bide::runner {

/// Whole lines of printable text, or nothing if the two are the same. It is short however long they are.
std::string diff_output(const std::vector<Mark>& expected, const std::vector<std::string>& output);

}  // namespace bide::runner
