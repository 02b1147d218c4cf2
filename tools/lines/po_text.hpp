// Writes gettext's PO files.
#pragma once

#include "runtime/tooling/languages.hpp"
#include "tools/lines/line.hpp"

namespace bide::tools::lines {

using tooling::PoEntry;

/// Always UTF-8, and the header is made to say so.
std::string po_text(const std::vector<PoEntry>& entries);

/// Whether gettext can hold it: it keeps two control characters for itself.
bool fits_po(std::string_view text);

/// A template has no language.
PoEntry header_entry(std::string language);

/// With its comment, speaker, tags and place, and no translation.
PoEntry entry_of(const Line& line);

/// Lines that share a context and a wording share an entry.
std::string template_text(const std::vector<Line>& lines);

}  // namespace bide::tools::lines
