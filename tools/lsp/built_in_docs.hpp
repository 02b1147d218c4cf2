// What an editor shows for the built-ins, and for the natives of tests.
#pragma once

#include <string_view>

namespace bide::tools::lsp {

struct BuiltInDoc {
    std::string_view name;
    std::string_view parameters;  ///< With ", " between them, and " | " between the forms of one that has two.
    std::string_view doc;
};

/// Null if there is no such built-in.
const BuiltInDoc* find_built_in_doc(std::string_view name);

}  // namespace bide::tools::lsp
