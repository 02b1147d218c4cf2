#include "tools/format/spacing.hpp"

namespace bide::tools::formatting {

bool has_space_between(const Item& left, const Item& right) {
    using enum TokenKind;
    if (right.role == Role::line_comment) return true;
    if (left.opens_block()) return !right.closes_block();
    if (right.closes_block()) return true;
    if (left.opens() || right.closes() || right.kind == comma) return false;
    // The `more` is that of an arm which does nothing.
    if (right.kind == semicolon) return left.kind == more;
    if (left.is_comment() || right.is_comment()) return true;
    // These would become one token.
    if (left.kind == tag || (left.kind == minus && right.kind == minus)) return true;
    if (left.kind == assign && right.kind == more) return false;
    if (left.role == Role::sign || right.role == Role::suffix) return false;
    if (left.kind == dot || left.kind == dot_dot || left.kind == bang || left.kind == at_sign) return false;
    if (right.kind == colon) return right.role == Role::loose_colon;
    return right.kind != dot && right.kind != dot_dot && right.kind != increment && right.kind != decrement;
}

}  // namespace bide::tools::formatting
