// The sheet that goes to translators and to voice recording, and comes back.
#pragma once

#include "tools/lines/translations.hpp"

namespace bide::tools::lines {

/// With `known`, it has the translations so far.
std::string sheet_text(const std::vector<Line>& lines, const Translations* known);

struct SheetRow {
    std::size_t number;  ///< As a spreadsheet counts.
    Line line;           ///< Its id, script and wording.
    std::string translation;
};

/// The rows that have a translation: in `column`, or if that is empty, under `translation` or the language.
/// Errors: `file`, with the row and the cause.
Result<std::vector<SheetRow>> read_sheet(const std::string& path, const std::string& column,
                                         const std::string& language);

/// The translation, with blanks only at the ends where the source has them. Stray ones are easy to type and cannot be
/// seen, and msgfmt wants line breaks at the same ends of both. Neither may be empty.
std::string with_edges_of(std::string_view source, std::string_view translation);

}  // namespace bide::tools::lines
