#include "runtime/tooling/dialogue.hpp"

#include <algorithm>

#include "compiler/syntax/views.hpp"

namespace bide::tooling {
namespace {

void add_texts(const compiler::Tree& tree, const compiler::Node& node, std::string_view speaker,
               std::vector<ListedText>& all) {
    if (node.kind == compiler::NodeKind::text) {
        const compiler::TextDetails& details = node.details();
        all.push_back({std::string(details.id), std::string(details.wording),
                       std::vector<std::string>(details.tags.begin(), details.tags.end()), std::string(speaker),
                       node.span, 0, details.end_of_string});
    }
    const bool is_line = node.kind == compiler::NodeKind::call && compiler::Call{node}.is_line();
    for (const compiler::Node& child : node)
        add_texts(tree, child, is_line ? tree.spelling(compiler::Call{node}.arguments().front().span) : "", all);
}

}  // namespace

std::vector<ListedText> list_texts(const compiler::Tree& tree) {
    std::vector<ListedText> all;
    add_texts(tree, *tree.file, "", all);
    std::ranges::sort(all, {}, [](const ListedText& text) { return text.span.begin; });
    std::uint32_t line = 1;
    std::uint32_t counted = 0;
    for (ListedText& text : all) {
        line += static_cast<std::uint32_t>(std::ranges::count(tree.spelling({counted, text.span.begin}), '\n'));
        counted = text.span.begin;
        text.line = line;
    }
    return all;
}

}  // namespace bide::tooling
