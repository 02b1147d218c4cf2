#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/lsp/positions.hpp"

namespace bide::tools::lsp {

struct TextEdit {
    Range range;
    std::string text;
};

/// `text` is as the editor has it. With a range, only the edits on its lines. None if it does not parse.
std::vector<TextEdit> format_document(std::string_view text, std::optional<Range> range);

}  // namespace bide::tools::lsp
