// `bide lines export` and `bide lines import`: files for translators, out and back.
#include <fmt/format.h>

#include <algorithm>

#include "base/letter_case.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/commands/lines_commands.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/lines/script_file.hpp"
#include "tools/lines/sheet.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using lines::Line;

std::string lower_extension(const fs::path& path) { return base::lower_ascii_text(path.extension().string()); }

void make_folder_for(const fs::path& file) {
    // If this fails, the write says why.
    std::error_code problem;
    fs::create_directories(file.parent_path(), problem);
}

Status export_lines(const ExportLinesCommand& command) {
    const bool is_sheet = lower_extension(paths::from(command.output)) == ".csv";
    if (!is_sheet && lower_extension(paths::from(command.output)) != ".pot")
        return Error{"usage", fmt::format("cannot export to {}: the name must end in .pot or .csv", command.output)};
    if (!is_sheet && !command.language.empty())
        return Error{"usage", "--language needs a .csv; a .pot has no translations"};
    const Result<fs::path> root = lines::named_root(paths::from(command.root));
    if (!root) return root.error();
    const Result<std::vector<Line>> all = lines::read_lines(*root);
    if (!all) return all.error();
    std::size_t words = 0;
    for (const Line& line : *all) {
        if (!lines::fits_po(line.wording))
            return Error{"file", line.place() + ": this line has a control character that no PO file can hold"};
        words += lines::count_words(line.wording);
    }
    std::optional<lines::Translations> known;
    if (!command.language.empty()) {
        const std::string tag = tooling::language_tag(command.language);
        if (tag.empty()) return Error{"usage", fmt::format("{} is no language tag", tooling::quote(command.language))};
        fs::path catalogue = *root / "locale" / paths::from(tag + ".po");
        for (const auto& [name, path] : lines::find_catalogues(*root)) {
            // What follows a dot is no part of a tag, but fr.old.po is not French.
            if (name.find('.') != std::string::npos) continue;
            if (tooling::language_tag(name) == tag && !fs::exists(catalogue)) catalogue = path;
        }
        Result<lines::Translations> read = lines::Translations::read(catalogue);
        if (!read) return read.error();
        known = std::move(*read);
    }
    make_folder_for(paths::from(command.output));
    const std::string text = is_sheet ? lines::sheet_text(*all, known ? &*known : nullptr) : lines::template_text(*all);
    if (Status written = lines::write_bytes(paths::from(command.output), text); !written) return written;
    write_output(fmt::format("{}, {}\n", lines::counted(all->size(), "line"), lines::counted(words, "word")));
    return {};
}

class Importer {
public:
    Importer(const std::string& sheet, lines::Translations& catalogue) : sheet_(sheet), catalogue_(catalogue) {
        const fs::path folder = paths::normal(paths::absolute(catalogue.path())).parent_path();
        if (folder.filename() != "locale") return;
        // A translator need not have the scripts, and one that is half written must not hold up an import.
        if (Result<std::vector<Line>> read = lines::read_lines(folder.parent_path())) current_ = std::move(*read);
        for (const Line& line : current_) {
            if (!line.id.empty()) by_key_[{line.id, ""}].push_back(&line);
            // A row with no id may be of lines that have got one since.
            by_key_[{line.script, lines::without_blanks(line.wording)}].push_back(&line);
        }
    }

    void take(const lines::SheetRow& row) {
        const std::string_view words = lines::without_blanks(row.line.wording);
        const auto found = by_key_.find({row.line.context(), row.line.id.empty() ? words : ""});
        if (found == by_key_.end()) {
            if (!current_.empty()) warn(row, "no script has this line");
            return put(row, row.line);
        }
        const bool is_bare = row.line.id.empty() && std::ranges::count(found->second, "", &Line::id) > 0;
        for (const Line* line : found->second) {
            if (is_bare && !line->id.empty()) continue;
            if (lines::without_blanks(line->wording) == words) {
                put(row, *line);
            } else if (is_translated(*line)) {
                warn(row, fmt::format("left out, as {} has other words now, which are translated", line->place()));
            } else {
                warn(row, fmt::format("{} has other words now, so this translation is stale", line->place()));
                put(row, row.line);
            }
        }
    }

    std::size_t count = 0;
    bool has_malformed = false;

private:
    [[nodiscard]] bool is_translated(const Line& line) const {
        return catalogue_.judge(line).standing == lines::Standing::translated;
    }

    void warn(const lines::SheetRow& row, std::string_view message) const {
        complain(fmt::format("warning: {}: row {}: {}", sheet_, row.number, message));
    }

    void put(const lines::SheetRow& row, const Line& line) {
        const std::string translation = lines::with_edges_of(line.wording, row.translation);
        if (const std::string fault = lines::fault_of(translation, line.wording); !fault.empty()) {
            has_malformed = true;
            if (is_translated(line)) return warn(row, fault + "; the earlier translation is kept");
            warn(row, fault);
        }
        catalogue_.translate(line, translation);
        ++count;
    }

    const std::string& sheet_;
    lines::Translations& catalogue_;
    std::vector<Line> current_;
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const Line*>> by_key_;
};

}  // namespace

ExitCode execute(const ExportLinesCommand& command) {
    const Status done = export_lines(command);
    return done ? ExitCode::success : refuse_script(done.error());
}

ExitCode execute(const ImportLinesCommand& command) {
    const fs::path output = paths::from(command.output);
    if (lower_extension(output) != ".po")
        return refuse_script({"usage", fmt::format("cannot import to {}: the name must end in .po", command.output)});
    const Result<std::vector<lines::SheetRow>> rows =
        lines::read_sheet(command.sheet, command.column, output.stem().string());
    if (!rows) return refuse_script(rows.error());
    Result<lines::Translations> catalogue = lines::Translations::read_to_edit(output);
    if (!catalogue) return refuse_script(catalogue.error());
    Importer importer(command.sheet, *catalogue);
    for (const lines::SheetRow& row : *rows) importer.take(row);
    make_folder_for(output);
    if (const Status written = catalogue->write(); !written) return refuse_script(written.error());
    write_output(fmt::format("{} imported\n", lines::counted(importer.count, "translation")));
    return importer.has_malformed ? ExitCode::failure : ExitCode::success;
}

}  // namespace bide::tools
