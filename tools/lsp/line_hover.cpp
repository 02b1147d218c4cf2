// What a hover shows for a Text.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/tooling/files.hpp"
#include "runtime/tooling/text.hpp"
#include "tools/lines/script_file.hpp"
#include "tools/lines/translations.hpp"
#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

std::string translation_note(const lines::Line& line, const std::filesystem::path& catalogue) {
    const Result<lines::Translations> read = lines::Translations::read(catalogue);
    if (!read) return fmt::format("({})", read.error().message);
    const lines::Verdict verdict = read->judge(line);
    if (verdict.entry == nullptr) return "(missing)";
    if (verdict.standing == lines::Standing::translated) return verdict.entry->translation;
    return fmt::format("{} ({}: {})", verdict.entry->translation,
                       verdict.standing == lines::Standing::stale ? "stale" : "malformed", verdict.reason);
}

}  // namespace

std::optional<LineHover> describe_line(const ScriptView& source, Position position) {
    namespace fs = std::filesystem;
    const std::uint32_t offset = source.offset_of(position);
    const std::vector<lines::Line> all =
        lines::find_lines(source.document.name, source.workspace.syntax(source.document));
    // The last that holds it is the innermost.
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const lines::Line& each) {
        return each.span.begin <= offset && offset < each.span.end;
    });
    if (found == all.rend()) return std::nullopt;
    lines::Line line = *found;
    LineHover hover{line.span};
    hover.description.heading = line.id.empty() ? "Text" : "Text @" + line.id;
    const fs::path folder = paths::absolute(source.document.path).parent_path();
    const Result<fs::path> root = lines::find_root(folder, source.workspace.root());
    if (!root) return hover;
    std::error_code problem;
    line.script =
        (paths::relative(folder, *root, problem) / source.document.path.stem()).lexically_normal().generic_string();
    for (const auto& [language, path] : lines::find_catalogues(*root))
        hover.description.doc += fmt::format("{}: {}\n\n", tooling::printable(language), translation_note(line, path));
    return hover;
}

}  // namespace bide::tools::lsp
