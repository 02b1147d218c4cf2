#include "tools/lines/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "runtime/tooling/text.hpp"
#include "tools/lines/csv.hpp"
#include "tools/lines/script_file.hpp"

namespace bide::tools::lines {
namespace {

constexpr std::size_t no_column = std::string::npos;

/// What a spreadsheet saves for a cell that it took for a formula.
constexpr std::string_view formula_errors[] = {"#NAME?", "#VALUE!", "#REF!",  "#ERROR!", "#N/A",      "#DIV/0!",
                                               "#NOM?",  "#NAAM?",  "#NOME?", "#NAZWA?", "#¿NOMBRE?", "#ИМЯ?"};

/// Without letter case or ASCII punctuation, so that `PT_br ` is `pt-BR`.
std::string heading_key(std::string_view heading) {
    std::string key;
    for (const char byte : heading) {
        const auto code = static_cast<unsigned char>(byte);
        if (std::isalnum(code) != 0 || (code >= 0x80 && code != 0xC2 && code != 0xA0))
            key += static_cast<char>(std::tolower(code));
    }
    return key;
}

std::vector<std::size_t> columns_named(const Row& row, std::string_view name) {
    const std::string key = heading_key(name);
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < row.cells.size() && !key.empty(); ++column) {
        if (heading_key(row.cells[column]) == key) found.push_back(column);
    }
    return found;
}

bool is_header_row(const Row& row) { return !columns_named(row, "id").empty() && !columns_named(row, "text").empty(); }

std::string_view cell_at(const Row& row, std::size_t column) {
    return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
}

class SheetReader {
public:
    explicit SheetReader(const std::string& path) : path_(path) {}

    Result<std::vector<SheetRow>> read(std::string_view text, const std::string& column, const std::string& language) {
        if (const Status found = find_header(text); !found) return found.error();
        if (const Status found = find_columns(column, language); !found) return found.error();
        for (std::size_t index = header_ + 1; index < rows_.size(); ++index) {
            if (const std::string fault = take(rows_[index], index + 1); !fault.empty()) return refuse(index, fault);
        }
        if (!taken_.empty()) return std::move(taken_);
        return refuse(header_, fmt::format("nothing is written under `{}`; --column names another column",
                                           cell_at(rows_[header_], translation_)));
    }

private:
    [[nodiscard]] Error refuse(std::size_t index, std::string_view cause) const {
        return {"file", fmt::format("{}: row {}: {}", path_, index + 1, cause)};
    }

    /// The separator is the one that makes a header of some row.
    Status find_header(std::string_view text) {
        std::string separators = ",;\t|";
        if (text.size() > 4 && heading_key(text.substr(0, 3)) == "sep" && text[3] == '=')
            separators.insert(0, 1, text[4]);
        for (const char separator : separators) {
            rows_ = read_rows(text, separator);
            header_ = static_cast<std::size_t>(std::ranges::find_if(rows_, is_header_row) - rows_.begin());
            if (header_ < rows_.size()) return {};
        }
        return Error{"file", fmt::format("{}: no row has the headings `id` and `text`", path_)};
    }

    Status find_columns(const std::string& column, const std::string& language) {
        const Row& header = rows_[header_];
        for (const auto& [name, target] : {std::pair("id", &id_), {"text", &text_}, {"place", &place_}}) {
            const std::vector<std::size_t> found = columns_named(header, name);
            if (found.size() > 1) return refuse(header_, fmt::format("two columns are called `{}`", name));
            if (!found.empty()) *target = found.front();
        }
        std::vector<std::size_t> found = columns_named(header, column.empty() ? "translation" : column);
        // Indonesian is `id`.
        for (const std::size_t each : columns_named(header, column.empty() ? language : "")) {
            if (each != id_ && std::ranges::count(found, each) == 0) found.push_back(each);
        }
        if (found.empty()) {
            return refuse(header_, fmt::format("no column is called `{}`; --column can name one of: {}",
                                               column.empty() ? "translation" : column, fmt::join(header.cells, ", ")));
        }
        translation_ = found.front();
        std::erase_if(found, [&](std::size_t each) {
            return std::ranges::all_of(std::span(rows_).subspan(header_ + 1),
                                       [&](const Row& row) { return without_blanks(cell_at(row, each)).empty(); });
        });
        if (found.size() > 1) {
            return refuse(header_,
                          fmt::format("both `{}` and `{}` have translations; remove one, or name one with --column",
                                      header.cells[found[0]], header.cells[found[1]]));
        }
        if (!found.empty()) translation_ = found.front();
        return {};
    }

    /// Gives what is wrong with it, or nothing.
    std::string take(const Row& row, std::size_t number) {
        if (!row.fault.empty()) return std::string(row.fault);
        for (std::size_t column = rows_[header_].cells.size(); column < row.cells.size(); ++column) {
            if (!without_blanks(row.cells[column]).empty())
                return "it has more cells than the header; a cell with a separator in it needs quotes";
        }
        const std::string_view words = without_blanks(cell_at(row, translation_));
        if (words.empty() || row.cells == rows_[header_].cells) return {};
        if (std::ranges::count(formula_errors, words) > 0 || (words.starts_with("Err:5") && words.size() == 7))
            return fmt::format("the spreadsheet took the translation for a formula, and saved {}; type ' before it",
                               words);
        Line line{.wording = std::string(cell_at(row, text_))};
        if (without_blanks(line.wording).empty()) return "it has a translation, but no text";
        if (std::string fault = identify(row, line); !fault.empty()) return fault;
        std::string translation(cell_at(row, translation_));
        if (!fits_po(line.context() + line.wording + translation))
            return "it has a control character that no PO file can hold";
        const auto [first, is_new] =
            positions_.try_emplace({line.context(), line.id.empty() ? line.wording : ""}, taken_.size());
        if (is_new) {
            taken_.push_back({number, std::move(line), std::move(translation)});
        } else if (const SheetRow& other = taken_[first->second]; without_blanks(other.translation) != words) {
            return fmt::format("row {} translates the same line differently{}", other.number,
                               line.id.empty() ? "; `bide lines tag` tells lines with the same words apart" : "");
        }
        return {};
    }

    std::string identify(const Row& row, Line& line) const {
        const std::string_view id = without_blanks(cell_at(row, id_));
        line.id = id.substr(id.starts_with('@') ? 1 : 0);
        const std::string_view place = without_blanks(cell_at(row, place_));
        if (const std::size_t end = place.rfind(".bide"); end != std::string_view::npos)
            line.script = place.substr(0, end);
        if (line.context().empty()) return "it has no id, and no place that names its script";
        return tooling::is_name("_" + line.id) ? "" : fmt::format("{} is no id", tooling::quote(id));
    }

    const std::string& path_;
    std::vector<Row> rows_;
    std::size_t header_ = 0;
    std::size_t id_ = no_column;
    std::size_t text_ = no_column;
    std::size_t place_ = no_column;
    std::size_t translation_ = no_column;
    std::vector<SheetRow> taken_;
    std::map<std::pair<std::string, std::string>, std::size_t> positions_;
};

}  // namespace

std::string with_edges_of(std::string_view source, std::string_view translation) {
    const std::string_view core = without_blanks(translation);
    const auto edge = [](char theirs, std::string_view own) -> std::string_view {
        if (theirs == '\n') return "\n";
        return (theirs == ' ' || theirs == '\t') && own.find('\n') == std::string_view::npos ? own : "";
    };
    const auto before = static_cast<std::size_t>(core.data() - translation.data());
    return fmt::format("{}{}{}", edge(source.front(), translation.substr(0, before)), core,
                       edge(source.back(), translation.substr(before + core.size())));
}

std::string sheet_text(const std::vector<Line>& lines, const Translations* known) {
    std::vector<std::string> headings{"id", "speaker", "text", "tags", "place", "comment", "translation"};
    if (known != nullptr) headings.emplace_back("stale");
    // Without the mark, Excel takes the file for one of the system's code page.
    std::string text = fmt::format("\xEF\xBB\xBF{}\r\n", fmt::join(headings, ","));
    for (const Line& line : lines) {
        std::vector<std::string> cells{line.id, line.speaker, line.wording, line.tags, line.place(), line.comment};
        cells.resize(headings.size());
        // A stale one is set apart, or an import would pass it as checked.
        if (const Verdict verdict = known != nullptr ? known->judge(line) : Verdict{}; verdict.entry != nullptr)
            cells[cells.size() - (verdict.standing == Standing::stale ? 1 : 2)] = verdict.entry->translation;
        text += row_text(cells);
    }
    return text;
}

Result<std::vector<SheetRow>> read_sheet(const std::string& path, const std::string& column,
                                         const std::string& language) {
    const Result<std::string> bytes = read_bytes(path);
    if (!bytes) return bytes.error();
    if (bytes->starts_with("PK\3\4") || bytes->starts_with("\xD0\xCF\x11\xE0"))
        return Error{"file", fmt::format("{} is a spreadsheet's own file; save it as CSV, in UTF-8", path)};
    const Result<std::string> text = tooling::decode_text(path, *bytes);
    if (!text) return Error{"file", text.error().message + "; save it as CSV, in UTF-8"};
    return SheetReader(path).read(*text, column, language);
}

}  // namespace bide::tools::lines
