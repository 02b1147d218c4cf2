#include "tools/lines/po_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/tooling/text.hpp"

namespace bide::tools::lines {
namespace {

/// As gettext does, it starts a new row after each line break.
void append_field(std::string& text, std::string_view margin, std::string_view keyword, std::string_view value) {
    constexpr std::string_view meant = "\n\r\t\a\b\f\v\"\\";
    constexpr std::string_view written = "nrtabfv\"\\";
    const std::string new_row = fmt::format("\"\n{}\"", margin);
    text += fmt::format("{}{} \"", margin, keyword);
    if (!value.empty() && value.find('\n') < value.size() - 1) text += new_row;
    for (const char& byte : value) {
        const std::size_t escape = meant.find(byte);
        if (escape != std::string_view::npos) text += '\\';
        text += escape != std::string_view::npos ? written[escape] : byte;
        if (byte == '\n' && &byte != &value.back()) text += new_row;
    }
    text += "\"\n";
}

std::string naming_utf8(std::string header) {
    constexpr std::string_view key = "charset=";
    const std::size_t found = header.find(key);
    if (found == std::string::npos) return "Content-Type: text/plain; charset=UTF-8\n" + header;
    const std::size_t begin = found + key.size();
    return header.replace(begin, header.find_first_of(" ;\n", begin) - begin, "UTF-8");
}

void add_notes(PoEntry& entry, std::string_view label, std::string_view notes) {
    while (!notes.empty()) {
        const std::string_view row = notes.substr(0, notes.find('\n'));
        notes.remove_prefix(std::min(row.size() + 1, notes.size()));
        // Even in a comment, gettext joins a row that ends in a backslash to the next.
        entry.comments.push_back(
            fmt::format("#. {}{}{}", label, tooling::printable(row), row.ends_with('\\') ? " " : ""));
    }
}

/// Blanks part one reference from the next, so gettext sets a name that has one between U+2068 and U+2069.
std::string reference_to(const Line& line) {
    std::string place = line.place();
    if (place.find(' ') != std::string::npos) place.insert(place.rfind(':'), "\xE2\x81\xA9").insert(0, "\xE2\x81\xA8");
    return "#: " + place;
}

}  // namespace

std::string po_text(const std::vector<PoEntry>& entries) {
    std::string text;
    for (const PoEntry& entry : entries) {
        if (!text.empty()) text += '\n';
        for (const std::string& comment : entry.comments) {
            // gettext refuses an obsolete entry whose earlier wording is not marked so too.
            text.append(entry.is_obsolete && comment.starts_with("#|") ? "#~" + comment.substr(1) : comment) += '\n';
        }
        const std::string_view margin = entry.is_obsolete ? "#~ " : "";
        if (entry.context) append_field(text, margin, "msgctxt", *entry.context);
        append_field(text, margin, "msgid", entry.source);
        append_field(text, margin, "msgstr", entry.is_header() ? naming_utf8(entry.translation) : entry.translation);
    }
    return text;
}

bool fits_po(std::string_view text) {
    return text.find_first_of(std::string_view("\0\4", 2)) == std::string_view::npos;
}

PoEntry header_entry(std::string language) {
    // gettext writes pt_BR.
    std::ranges::replace(language, '-', '_');
    // There is no date, so the same scripts always give the same file.
    return {.translation = fmt::format("Project-Id-Version: \nPO-Revision-Date: \nLast-Translator: \nLanguage-Team: \n"
                                       "Language: {}\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
                                       "Content-Transfer-Encoding: 8bit\n",
                                       language)};
}

PoEntry entry_of(const Line& line) {
    PoEntry entry{.context = line.context(), .source = line.wording};
    add_notes(entry, "", line.comment);
    add_notes(entry, "Speaker: ", line.speaker);
    add_notes(entry, "Tags: ", line.tags);
    if (line.number != 0) entry.comments.push_back(reference_to(line));
    return entry;
}

std::string template_text(const std::vector<Line>& lines) {
    std::vector<PoEntry> entries{header_entry("")};
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> positions;
    for (const Line& line : lines) {
        const auto [position, is_new] = positions.try_emplace({line.context(), line.wording}, entries.size());
        PoEntry entry = entry_of(line);
        if (is_new) {
            entries.push_back(std::move(entry));
        } else {
            std::ranges::move(entry.comments, std::back_inserter(entries[position->second].comments));
        }
    }
    return po_text(entries);
}

}  // namespace bide::tools::lines
