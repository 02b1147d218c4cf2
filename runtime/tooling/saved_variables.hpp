// The variables of each frame in a save, for `bide inspect`.
#pragma once

#include <bide/bundle.hpp>
#include <bide/info.hpp>
#include <span>
#include <string>
#include <vector>

namespace bide::tooling {

struct SavedVariable {
    std::string name;
    std::string text;
    bool is_top_level = false;
};

/// One list for each frame of a stack of ProcessInfo or BranchInfo.
using StackVariables = std::vector<std::vector<SavedVariable>>;
/// Those of its own stack, and then of each branch's.
using ProcessVariables = std::vector<StackVariables>;

struct InspectedSave {
    SaveContents contents;
    std::vector<ProcessVariables> variables;  ///< For each of its processes.
};

/// Save::inspect with the variables. The top-level ones of a run are given once, with the outermost frame of the first
/// stack that has them, as thousands of processes may share them.
Result<InspectedSave> inspect_with_variables(std::span<const std::uint8_t> bytes, const Bundle& bundle);

}  // namespace bide::tooling
