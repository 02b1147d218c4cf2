// What an editor shows for the built-ins, and for the natives of tests.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::tools::lsp {

/// The parameters of one way to call a function.
using Form = std::vector<std::string>;

struct BuiltInDoc {
    std::vector<Form> forms;
    std::string_view doc;
};

std::optional<BuiltInDoc> find_built_in_doc(std::string_view name);

}  // namespace bide::tools::lsp
