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
    return {warning::unknown_warning,
            span,
            name.empty() ? "expected the name of a warning" : fmt::format("there is no warning named `{}`", name),
            std::move(hint),
            {},
            compiler::respelling(span, nearest)};
}

}  // namespace

void Silencing::read(const vm::Script& script, const compiler::Tree& tree, std::vector<Finding>& warnings) {
    auto next = tree.tokens.begin();
    for (const auto [kind, span] : tree.comments) {
        if (kind != compiler::Comment::Kind::line) continue;
        while (next->span.begin < span.begin) ++next;
        const std::uint32_t line = script.line_of(span.begin);
        const bool follows_code = next != tree.tokens.begin() && script.line_of(std::prev(next)->span.end) == line;
        read_comment(tree.source, {span.begin + 2, span.end}, follows_code ? line : script.line_of(next->span.begin),
                     warnings);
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
