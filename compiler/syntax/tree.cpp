#include "compiler/syntax/tree.hpp"

#include "compiler/syntax/lexer.hpp"
#include "compiler/syntax/parser.hpp"

namespace bide::compiler {

// The lexer needs the zero that ends a string.
Tree parse(std::pmr::memory_resource& memory, std::string_view path, const std::pmr::string& source,
           base::DialogueFunctions dialogue) {
    return {memory, path, source, dialogue};
}

Tree read_tokens(std::pmr::memory_resource& memory, const std::pmr::string& source) { return {memory, "", source}; }

Tree::Tree(std::pmr::memory_resource& memory, std::string_view path, std::string_view text)
    : source{text},
      arena{&memory},
      diagnostics{path, text},
      tokens{&memory},
      comments{&memory},
      doubtful_names{&arena},
      ids{&memory} {
    lex(*this);
}

Tree::Tree(std::pmr::memory_resource& memory, std::string_view path, std::string_view text,
           base::DialogueFunctions dialogue)
    : Tree{memory, path, text} {
    file = &Parser{*this, dialogue}.file();
}

void Tree::for_each_piece(const std::function<void(const Piece&)>& visit) const {
    uint32_t position = 0;
    const auto add = [&](Span span, const Token* token, const Comment* comment) {
        if (position < span.begin) visit({spelling({position, span.begin})});
        visit({spelling(span), token, comment});
        position = span.end;
    };
    auto comment = comments.begin();
    for (const Token& token : tokens) {
        for (; comment != comments.end() && comment->span.begin < token.span.begin; ++comment)
            add(comment->span, nullptr, &*comment);
        add(token.span, &token, nullptr);
    }
}

void Tree::drop_tokens() { tokens = std::pmr::vector<Token>{tokens.get_allocator()}; }

}  // namespace bide::compiler
