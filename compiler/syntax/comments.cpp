#include "compiler/syntax/comments.hpp"

#include <algorithm>

namespace bide::compiler {

void blank_comments(const Tree& tree, std::pmr::string& source) {
    for (const Comment& comment : tree.comments) {
        // A block keeps its marks: a line may break inside one where it could not outside, and a placeholder that
        // holds one goes by its number.
        const uint32_t mark = comment.kind == Comment::Kind::block ? 2 : 0;
        std::replace_if(
            source.begin() + comment.span.begin + mark, source.begin() + comment.span.end - mark,
            [](char letter) { return letter != '\n'; }, ' ');
    }
}

bool blank_comments(std::pmr::string& source) {
    constexpr size_t none = std::string::npos;
    if (source.find("//") == none && source.find("/*") == none && !source.starts_with("#!")) return true;
    const Tree tree = read_tokens(*source.get_allocator().resource(), source);
    if (!tree.diagnostics.empty()) return false;
    blank_comments(tree, source);
    return true;
}

}  // namespace bide::compiler
