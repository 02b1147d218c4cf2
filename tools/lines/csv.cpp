#include "tools/lines/csv.hpp"

#include <algorithm>

namespace bide::tools::lines {
namespace {

/// The size of the apostrophe that the text starts with, or 0. A spreadsheet may have made it curly.
std::size_t apostrophe_size(std::string_view text) {
    constexpr std::string_view curly = "’";
    if (text.starts_with(curly)) return curly.size();
    return text.starts_with('\'') ? 1 : 0;
}

/// It looks past apostrophes, so that a cell which really starts with `'=` comes back as it was.
bool needs_guard(std::string_view cell) {
    while (cell.starts_with(' ') || cell.starts_with('\n') || apostrophe_size(cell) > 0)
        cell.remove_prefix(std::max<std::size_t>(apostrophe_size(cell), 1));
    return cell.substr(0, 1).find_first_of("=+-@\t\r") == 0;
}

/// `text` starts at the opening quote. False if there is no closing one.
bool take_quoted(std::string_view& text, std::string& cell) {
    while (true) {
        const std::size_t close = text.find('"', 1);
        if (close == std::string_view::npos) return false;
        cell += text.substr(1, close - 1);
        text.remove_prefix(close + 1);
        if (!text.starts_with('"')) return true;
        cell += '"';
    }
}

std::string take_cell(std::string_view& text, char separator, Row& row) {
    std::string cell;
    const std::size_t first = text.find_first_not_of(' ');
    const bool is_quoted = first != std::string_view::npos && text[first] == '"';
    if (is_quoted) {
        text.remove_prefix(first);
        if (!take_quoted(text, cell)) row.fault = "a quote is never closed";
    }
    const std::string_view rest = text.substr(0, text.find_first_of(std::string{separator, '\n'}));
    text.remove_prefix(rest.size());
    if (!is_quoted) {
        cell = rest;
    } else if (row.fault.empty() && rest.find_first_not_of(' ') != std::string_view::npos) {
        row.fault = "a cell goes on after its closing quote; a quote inside a cell must be doubled";
    }
    if (needs_guard(cell)) {
        const std::size_t guard = cell.find_first_not_of(' ');
        cell.erase(guard, apostrophe_size(std::string_view(cell).substr(guard)));
    }
    return cell;
}

}  // namespace

std::vector<Row> read_rows(std::string_view text, char separator) {
    std::vector<Row> rows;
    while (!text.empty()) {
        Row& row = rows.emplace_back();
        for (bool has_more = true; has_more;) {
            row.cells.push_back(take_cell(text, separator, row));
            has_more = text.starts_with(separator);
            text.remove_prefix(std::min<std::size_t>(1, text.size()));
        }
    }
    return rows;
}

std::string row_text(const std::vector<std::string>& cells) {
    std::string text;
    for (const std::string& cell : cells) {
        if (&cell != &cells.front()) text += ',';
        if (cell.empty()) continue;
        // Always in quotes, as a spreadsheet may also split at `;` or a tab.
        text += needs_guard(cell) ? "\"'" : "\"";
        for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
        text += '"';
    }
    return text + "\r\n";
}

}  // namespace bide::tools::lines
