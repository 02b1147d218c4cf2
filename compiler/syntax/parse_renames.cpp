#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/parser.hpp"

namespace bide::compiler {

using enum TokenKind;

std::string Parser::renamed_name() {
    if (at(global)) return fmt::format("${}", take().text());
    const std::string_view first = expect(name, {"a name or a global", Wanted::Sort::name}).text();
    return accept(dot) ? fmt::format("{}.{}", first, any_word(a_name)) : std::string{first};
}

Node& Parser::rename() {
    Builder node{*this, NodeKind::rename};
    const Span keyword = take().span;
    if (depth_ > 0) fail(code::misplaced_rename, keyword, "`renamed` belongs at the top level of a file");
    const std::string old_name = renamed_name();
    if (!at_word("to")) fail_expecting({"`to`", Wanted::Sort::phrase});
    take();
    const std::string new_name = renamed_name();
    const Span span = node.finish().span;
    for (const char mark : {'$', '.'}) {
        if (std::ranges::count(old_name, mark) == std::ranges::count(new_name, mark)) continue;
        fail(code::invalid_rename, span, fmt::format("`{}` and `{}` are not of one sort", old_name, new_name),
             "write `$old to $new`, `old to new` or `Struct.old to Struct.new`");
    }
    if (old_name == new_name)
        fail(code::invalid_rename, span, fmt::format("`{}` is renamed to itself", old_name), "remove the line");

    const size_t size = old_name.size() + 1 + new_name.size();
    auto* text = static_cast<char*>(tree_.arena.allocate(size, 1));
    fmt::format("{} {}", old_name, new_name).copy(text, size);
    node->hold_text({text, size});
    end_statement();
    return node.finish();
}

}  // namespace bide::compiler
