// `bide lines` on any sheet, catalogue and scripts.
#include <algorithm>

#include "tests/fuzz/scratch.hpp"
#include "tools/commands/lines_commands.hpp"
#include "tools/lines/csv.hpp"
#include "tools/lines/script_file.hpp"
#include "tools/lines/sheet.hpp"

namespace bide::fuzz {
namespace {

namespace lines = tools::lines;
using lines::Line;
using lines::PoEntry;
using lines::Standing;
using lines::Translations;
using tools::ExitCode;

constexpr const char* catalogue_path = "locale/fr.po";

void check_rows(std::string_view sheet) {
    for (const lines::Row& row : lines::read_rows(sheet, ',')) {
        std::string text = lines::row_text(row.cells);
        text.erase(text.size() - 2, 1);
        const std::vector<lines::Row> again = lines::read_rows(text, ',');
        expect(again.size() == 1 && again[0].fault.empty() && again[0].cells == row.cells, "a row gives back its cells",
               text);
    }
}

/// Flags and earlier wordings go when an entry is translated.
bool keeps_notes(const PoEntry& before, const PoEntry& after) {
    return std::ranges::all_of(before.comments, [&](const std::string& comment) {
        return comment.starts_with("#,") || comment.starts_with("#=") || comment.starts_with("#|") ||
               comment.starts_with("#~|") || std::ranges::count(after.comments, comment) > 0;
    });
}

void import_sheet(const Scratch& scratch) {
    const std::string bytes = scratch.read(catalogue_path);
    const tooling::PoFile before = Translations::read(catalogue_path)->file();
    const Result<std::vector<lines::SheetRow>> rows = lines::read_sheet("in.csv", "", "fr");
    const ExitCode code = tools::execute(tools::ImportLinesCommand{"in.csv", catalogue_path, ""});
    const std::string written = scratch.read(catalogue_path);
    if (written == bytes) return;
    expect(code != ExitCode::usage && before.problems.empty(), "an import that is refused changes nothing");
    const tooling::PoFile after = Translations::read(catalogue_path)->file();
    expect(after.problems.empty(), "an import writes a sound catalogue", written);
    for (const PoEntry& entry : before.entries) {
        // A row with no id also goes to the lines that have got one.
        const bool may_change = entry.is_header() || std::ranges::any_of(*rows, [&](const lines::SheetRow& row) {
                                    return row.line.id.empty() || row.line.id == entry.context;
                                });
        const auto is_heir = [&](const PoEntry& other) {
            const bool is_same = other.source == entry.source && other.translation == entry.translation &&
                                 other.is_fuzzy == entry.is_fuzzy && other.is_obsolete == entry.is_obsolete;
            return other.context == entry.context && keeps_notes(entry, other) && (may_change || is_same);
        };
        expect(std::ranges::any_of(after.entries, is_heir), "an import loses no entry and no comment", written);
    }
    expect(after.last_comments == before.last_comments, "an import loses no comment at the end", written);
}

void export_template(const Scratch& scratch, const std::vector<Line>& all) {
    if (tools::execute(tools::ExportLinesCommand{".", "out.pot", ""}) != ExitCode::success) return;
    const tooling::PoFile file = tooling::read_po(scratch.read("out.pot"));
    const auto is_listed = [&](const Line& line) {
        return std::ranges::any_of(file.entries, [&](const PoEntry& entry) {
            return entry.context == line.context() && entry.source == line.wording;
        });
    };
    expect(file.problems.empty() && std::ranges::all_of(all, is_listed), "a template has each line",
           scratch.read("out.pot"));
}

/// Empty unless it is sound and up to date.
std::string translation_of(const Translations& catalogue, const Line& line) {
    const lines::Verdict verdict = catalogue.judge(line);
    return verdict.standing == Standing::translated ? verdict.entry->translation : "";
}

void export_and_import(const Scratch& scratch, const std::vector<Line>& all) {
    if (tools::execute(tools::ExportLinesCommand{".", "out.csv", "fr"}) != ExitCode::success) return;
    if (tools::execute(tools::ImportLinesCommand{"out.csv", "locale/de.po", ""}) == ExitCode::usage) return;
    const Translations sent = *Translations::read(catalogue_path);
    const Translations back = *Translations::read("locale/de.po");
    for (const Line& line : all) {
        // Blanks at the ends follow the source, and a spreadsheet has one sort of line end.
        const std::string words(lines::without_blanks(translation_of(sent, line)));
        if (words.empty() || (words + line.wording).find('\r') != std::string::npos) continue;
        expect(lines::without_blanks(translation_of(back, line)) == words,
               "an export and an import give back each translation", scratch.read("out.csv") + console());
    }
}

void tag(const Scratch& scratch, const std::vector<Line>& all) {
    const Translations before = *Translations::read(catalogue_path);
    if (tools::execute(tools::TagLinesCommand{{"."}}) != ExitCode::success) {
        expect(console().find("mend that first") != std::string::npos, "a script that parses can be tagged", console());
        return;
    }
    const std::string written = scratch.read("main.bide") + scratch.read(catalogue_path);
    const std::vector<Line> tagged = *lines::read_lines(".");
    const Result<Translations> after = Translations::read_to_edit(catalogue_path);
    expect(after && tagged.size() == all.size(), "tagging leaves the lines and a sound catalogue", written);
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string translation = translation_of(before, all[index]);
        expect(tagged[index].wording == all[index].wording &&
                   (translation.empty() || translation == translation_of(*after, tagged[index])),
               "tagging keeps each wording and its translation", written);
    }
    (void)tools::execute(tools::TagLinesCommand{{"."}});
    expect(scratch.read("main.bide") + scratch.read(catalogue_path) == written, "tagging again changes nothing",
           written);
}

}  // namespace

void fuzz_sheets(std::string_view input) {
    const auto [sheet, catalogue, scripts] = split_parts<3>(input);
    check_rows(sheet);
    const Scratch scratch;
    scratch.write(split_plain_scripts(scripts));
    scratch.write(catalogue_path, catalogue);
    scratch.write("in.csv", sheet);
    import_sheet(scratch);
    (void)tools::execute(tools::CheckLinesCommand{"."});
    const Result<std::vector<Line>> all = lines::read_lines(".");
    if (!all) return;
    export_template(scratch, *all);
    export_and_import(scratch, *all);
    tag(scratch, *all);
}

}  // namespace bide::fuzz
