#include "base/names.hpp"

#include <cstdint>

/*!include:re2c "unicode_categories.re" */

namespace bide::base {

// Printing a Map needs this rule as well as the lexer, so Unicode's large tables stand here, once.
size_t name_size(std::string_view text) {
    size_t cursor = 0;
    size_t marker = 0;
    /*!re2c
        re2c:api = custom;
        re2c:api:style = free-form;
        re2c:flags:nested-ifs = 1;
        re2c:yyfill:enable = 0;
        re2c:encoding:utf8 = 1;
        re2c:define:YYCTYPE = uint8_t;
        re2c:define:YYPEEK = "cursor < text.size() ? static_cast<uint8_t>(text[cursor]) : 0";
        re2c:define:YYSKIP = "++cursor;";
        re2c:define:YYBACKUP = "marker = cursor;";
        re2c:define:YYRESTORE = "cursor = marker;";

        // Combining marks count as parts of letters, or Hindi and Thai words would not be names.
        (L | Nl | [_]) (L | Nl | Nd | Mn | Mc | [_])* { return cursor; }
        * { return 0; }
    */
}

}  // namespace bide::base
