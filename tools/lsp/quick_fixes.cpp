#include "tools/lsp/quick_fixes.hpp"

#include <fmt/format.h>

#include "base/names.hpp"
#include "compiler/syntax/tree.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tools::lsp {
namespace {

using compiler::Fix;
using compiler::TokenKind;

/// A finding may point at a constant that holds the misspelt String, and that is no place to mend it.
std::optional<Fix> fix_spelling(const analysis::Finding& finding, std::string_view written) {
    const std::pmr::string copy(written);
    const compiler::Tree tree = compiler::read_tokens(*std::pmr::get_default_resource(), copy);
    if (tree.tokens.size() != 2) return std::nullopt;
    const TokenKind kind = tree.tokens.front().kind;
    if (kind == TokenKind::string) return Fix{finding.span, tooling::quote(finding.meant)};
    if (kind == TokenKind::global && finding.name == compiler::warning::unset_global)
        return Fix{finding.span, '$' + finding.meant};
    return std::nullopt;
}

/// The lexer gives up on the line at the first quote, so the second is looked for here.
std::optional<Fix> fix_quotes(std::string_view source, compiler::Span opening) {
    const std::string_view mark = source.substr(opening.begin, opening.end - opening.begin);
    const std::string_view closing = mark == "\xE2\x80\x9C" ? "\xE2\x80\x9D" : mark;
    const std::string_view line = source.substr(opening.end, source.find('\n', opening.end) - opening.end);
    const std::size_t size = line.find(closing);
    if (size == std::string_view::npos) return std::nullopt;
    const std::string_view words = line.substr(0, size);
    const bool is_apostrophe = base::name_size(line.substr(size + closing.size())) > 0;
    if (is_apostrophe || words.find_first_of("\"\\") != std::string_view::npos) return std::nullopt;
    return Fix{{opening.begin, static_cast<std::uint32_t>(opening.end + size + closing.size())},
               fmt::format("\"{}\"", words)};
}

std::optional<Fix> fix_characters(std::string_view source, std::uint32_t at) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("--") && !rest.starts_with("--[[")) return Fix{{at, at + 2}, "//"};
    if (rest.starts_with("# ")) return Fix{{at, at + 1}, "//"};
    if (rest.starts_with("~=")) return Fix{{at, at + 2}, "!="};
    if (rest.starts_with("$\"")) return Fix{{at, at + 1}, ""};
    return std::nullopt;
}

std::optional<Fix> fix_of(const analysis::Finding& finding, std::string_view source) {
    const auto [begin, end] = finding.span;
    if (finding.fix) return finding.fix;
    if (!finding.meant.empty()) return fix_spelling(finding, source.substr(begin, end - begin));
    if (finding.error_code == compiler::code::wrong_quotes) return fix_quotes(source, finding.span);
    if (finding.error_code == compiler::code::unexpected_character) return fix_characters(source, begin);
    return std::nullopt;
}

std::string title_of(const Fix& fix, std::string_view source) {
    const std::string_view old = source.substr(fix.span.begin, fix.span.end - fix.span.begin);
    if (old.empty()) return fmt::format("Insert `{}`", fix.text);
    if (fix.text.empty()) return fmt::format("Remove `{}`", old.substr(0, old.find(' ')));
    return fmt::format("Change to `{}`", fix.text);
}

}  // namespace

std::vector<QuickFix> find_quick_fixes(const Projects::Found& script, Range range) {
    const std::string_view source = script.document.source;
    const Lines lines(source);
    std::vector<QuickFix> fixes;
    for (const analysis::Finding& finding : script.workspace.findings(script.document)) {
        Problem problem = problem_of(finding, lines);
        if (problem.range.end.line < range.start.line || problem.range.start.line > range.end.line) continue;
        const std::optional<Fix> fix = fix_of(finding, source);
        if (!fix) continue;
        const Range place{lines.position_of(fix->span.begin), lines.position_of(fix->span.end)};
        fixes.push_back({title_of(*fix, source), std::move(problem), {place, fix->text}});
    }
    return fixes;
}

}  // namespace bide::tools::lsp
