// Finds which pattern of syntax_hints.cpp fits a syntax error.
#pragma once

#include <memory_resource>
#include <optional>
#include <span>
#include <unordered_set>

#include "compiler/syntax/token.hpp"

namespace bide::compiler {

struct SyntaxHint;

class Habits {
public:
    struct Found {
        std::string_view hint;
        bool begins_at_fault;
        std::optional<Fix> fix;
    };

    Habits(std::span<const Token> tokens, std::string_view source, std::pmr::memory_resource& memory);

    // `fault` is the position of the token at which the parser stopped.
    std::optional<Found> find(size_t fault) const;

private:
    // The positions at which a pattern's `<<` and `>>` were last met.
    struct Marked {
        size_t first = 0;
        size_t after = 0;
    };

    struct Attempt {
        size_t fault;
        size_t line_begin;  // The one token that may begin a line.
        Marked* marked;
        bool has_met_fault = false;
    };

    void note_declarations();
    bool is_declared(const Token& token) const { return declared_.contains(text_of(token)); }
    std::string_view text_of(const Token& token) const;
    bool starts_statement(size_t position) const;
    bool fits_gap(std::string_view part, size_t position) const;
    bool fits_token(std::string_view part, const Token& token) const;
    bool fits_any_run(std::string_view rest, size_t position, Attempt attempt) const;
    bool fits(std::string_view pattern, size_t position, Attempt attempt) const;
    std::optional<Fix> fix_for(const SyntaxHint& row, Marked marked) const;

    std::span<const Token> tokens_;
    std::string_view source_;
    std::pmr::unordered_set<std::string_view> declared_;
};

}  // namespace bide::compiler
