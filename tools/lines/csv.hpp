// Rows of cells, as spreadsheets read and save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bide::tools::lines {

struct Row {
    std::vector<std::string> cells;
    std::string_view fault{};  ///< What is wrong with its quotes, if anything.
};

/// `text` has LF line ends. An empty line is a row too, so rows count as a spreadsheet's do.
std::vector<Row> read_rows(std::string_view text, char separator);

/// With commas and a CRLF. A cell that would be a formula gets an apostrophe, which `read_rows` takes off.
std::string row_text(const std::vector<std::string>& cells);

}  // namespace bide::tools::lines
