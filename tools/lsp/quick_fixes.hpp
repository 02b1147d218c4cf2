#pragma once

#include "tools/lsp/formatting.hpp"
#include "tools/lsp/projects.hpp"

namespace bide::tools::lsp {

struct QuickFix {
    std::string title;
    Problem problem;
    TextEdit edit;
};

/// For the problems on the lines of the range whose hints have one answer.
std::vector<QuickFix> find_quick_fixes(const Projects::Found& script, Range range);

}  // namespace bide::tools::lsp
