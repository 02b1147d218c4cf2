#include "tools/analysis/silencing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/analysis/warnings.hpp"

namespace bide::tools::analysis {
namespace {

constexpr std::string_view line_marker = "allow:";
constexpr std::string_view file_marker = "allow-file:";

/// Removes blanks from the front, and then the word if it is there.
bool skip_word(std::string_view& text, std::string_view word) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
    return true;
}

Finding unknown_name(std::string_view name, Span span) {
    compiler::NearestName nearest(name);
    for (const std::string_view known : warning::all) nearest.offer(known);
    std::string hint = nearest.hint();
    if (hint.empty()) hint = fmt::format("the warnings are {}", fmt::join(warning::all, ", "));
    return {warning::unknown_warning, span,
            name.empty() ? "expected the name of a warning" : fmt::format("there is no warning named `{}`", name),
            std::move(hint)};
}

}  // namespace

bool Silencing::may_be_in(std::string_view source) {
    return source.find(line_marker) != std::string_view::npos || source.find(file_marker) != std::string_view::npos;
}

void Silencing::read(const vm::Script& script, std::span<const compiler::Token> tokens,
                     std::vector<Finding>& warnings) {
    const std::string_view source = script.source;
    std::uint32_t gap = 0;
    for (const compiler::Token& token : tokens) {
        const std::string_view before = source.substr(0, token.span.begin);
        for (std::size_t at = before.find('/', gap); at != std::string_view::npos; at = before.find('/', at)) {
            const bool is_block = before.substr(at).starts_with("/*");
            const std::size_t end = std::min(before.find(is_block ? "*/" : "\n", at + 2), before.size());
            if (before.substr(at).starts_with("//")) {
                const Span text{static_cast<std::uint32_t>(at + 2), static_cast<std::uint32_t>(end)};
                const std::uint32_t line = script.line_of(text.begin);
                const bool follows_code = gap > 0 && script.line_of(gap) == line;
                read_comment(source, text, follows_code ? line : script.line_of(token.span.begin), warnings);
            }
            at = end + (is_block ? 2 : 0);
        }
        gap = token.span.end;
    }
}

void Silencing::read_comment(std::string_view source, Span text, std::uint32_t line, std::vector<Finding>& warnings) {
    std::string_view rest = source.substr(text.begin, text.end - text.begin);
    const bool is_for_file = skip_word(rest, file_marker);
    if (!is_for_file && !skip_word(rest, line_marker)) return;
    do {
        skip_word(rest, "");
        const std::string_view name = rest.substr(0, rest.find_first_of(" \t,.;:("));
        rest.remove_prefix(name.size());
        if (std::ranges::find(warning::all, name) != warning::all.end()) {
            allowed_.emplace(is_for_file ? whole_file : line, name);
        } else {
            const auto end = static_cast<std::uint32_t>(text.end - rest.size());
            warnings.push_back(unknown_name(name, {end - static_cast<std::uint32_t>(name.size()), end}));
        }
    } while (skip_word(rest, ","));
}

bool Silencing::covers(const vm::Script& script, const Finding& finding) const {
    return allowed_.contains({whole_file, finding.name}) ||
           allowed_.contains({script.line_of(finding.span.begin), finding.name});
}

}  // namespace bide::tools::analysis
