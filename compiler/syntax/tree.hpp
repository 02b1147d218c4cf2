// The way in to the syntax library, which knows nothing of the VM.
#pragma once

#include <functional>
#include <memory_resource>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/dialogue_functions.hpp"
#include "compiler/syntax/node.hpp"

namespace bide::compiler {

// How deep blocks, brackets and constants may nest. It bounds the compiler's use of the C++ stack.
constexpr uint32_t deepest_nesting = 200;

class Tree;

// Any source gives a tree, in which a statement with an error is `omitted`. `source` is as decode_source gives it. It
// and `path` must outlive the tree, which takes its memory from `memory`. Throws whatever that throws.
Tree parse(std::pmr::memory_resource& memory, std::string_view path, const std::pmr::string& source,
           base::DialogueFunctions dialogue = {});
// The same with only tokens and comments, and no nodes.
Tree read_tokens(std::pmr::memory_resource& memory, const std::pmr::string& source);

// One file's syntax. Nodes give its structure, and their spans say which tokens and comments are theirs.
class Tree {
public:
    // One of the tokens, comments and runs of blanks that together are the source.
    struct Piece {
        std::string_view text;
        const Token* token = nullptr;
        const Comment* comment = nullptr;
    };

    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;
    ~Tree() = default;

    std::string_view spelling(Span span) const { return source.substr(span.begin, span.end - span.begin); }
    // In the order of the source.
    void for_each_piece(const std::function<void(const Piece&)>& visit) const;
    // Frees the tokens, for a user that needs only nodes.
    void drop_tokens();

    std::string_view source;
    // For nodes, and for what later stages hang on them. No destructor is run.
    std::pmr::monotonic_buffer_resource arena;
    Diagnostics diagnostics;
    // The last is `end`. An `error` token has its diagnostic.
    std::pmr::vector<Token> tokens;
    std::pmr::vector<Comment> comments;
    // Names in statements that did not parse. They may have been declared there, so they are not reported as unknown.
    std::pmr::unordered_set<std::string_view> doubtful_names;
    // Every `@id`, in the order of the source.
    std::pmr::vector<Token> ids;
    bool has_implied_names = false;
    // A block.
    Node* file = nullptr;

private:
    friend Tree parse(std::pmr::memory_resource& memory, std::string_view path, const std::pmr::string& source,
                      base::DialogueFunctions dialogue);
    friend Tree read_tokens(std::pmr::memory_resource& memory, const std::pmr::string& source);

    Tree(std::pmr::memory_resource& memory, std::string_view path, std::string_view text);
    Tree(std::pmr::memory_resource& memory, std::string_view path, std::string_view text,
         base::DialogueFunctions dialogue);
};

}  // namespace bide::compiler
