#include "tools/lsp/formatting.hpp"

#include <algorithm>

#include "compiler/syntax/source_text.hpp"
#include "tools/format/formatter.hpp"
#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

std::string_view first_line_end(std::string_view text) {
    const std::size_t found = text.find_first_of("\r\n");
    if (found == std::string_view::npos) return "\n";
    return text.substr(found, text.substr(found).starts_with("\r\n") ? 2 : 1);
}

bool is_on_lines(Range edit, Range lines) {
    // A selection of whole lines ends at the start of the next.
    const bool ends_before_line = lines.end.character == 0 && lines.end.line > lines.start.line;
    return edit.start.line >= lines.start.line && edit.end.line + (ends_before_line ? 1 : 0) <= lines.end.line;
}

}  // namespace

std::vector<TextEdit> format_document(std::string_view text, std::optional<Range> range) {
    formatting::Formatted formatted = formatting::format_script("", text);
    if (!formatted.refusal.empty()) throw Refusal{"cannot format this script: " + formatted.refusal};
    std::pmr::string source;
    if (compiler::decode_source("", text, source)) return {};
    const Lines lines(source);
    const bool has_mark = text.starts_with("\xEF\xBB\xBF");
    const auto position_of = [&](std::uint32_t offset) {
        Position position = lines.position_of(offset);
        if (has_mark && position.line == 0) ++position.character;
        return position;
    };
    const std::string_view line_end = first_line_end(text);
    std::vector<TextEdit> edits;
    for (formatting::Edit& edit : formatted.edits) {
        const Range place{position_of(edit.span.begin), position_of(edit.span.end)};
        if (range && !is_on_lines(place, *range)) continue;
        if (edit.text.starts_with('\n')) edit.text.replace(0, 1, line_end);
        edits.push_back({place, std::move(edit.text)});
    }
    return edits;
}

}  // namespace bide::tools::lsp
