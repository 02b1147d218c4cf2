// The way in to the formatter, which needs only the syntax library. It changes nothing but blanks.
#pragma once

#include <string>
#include <vector>

#include "compiler/syntax/diagnostics.hpp"

namespace bide::tools::formatting {

struct Edit {
    compiler::Span span;  ///< In the source as `decode_source` gives it.
    std::string text;
};

/// With errors or a refusal, there are no edits and the bytes are as they were.
struct Formatted {
    std::string bytes;        ///< With the encoding and the line ends that the file had.
    std::vector<Edit> edits;  ///< In order, and each as small as it can be.
    std::vector<compiler::Diagnostic> errors;
    std::string refusal;  ///< Why a script that parses is left alone.
};

/// `path` is only for the errors.
Formatted format_script(std::string_view path, std::string_view bytes);

/// Whether two decoded sources parse, with the same tokens and comments in the same order.
bool differ_only_in_layout(const std::pmr::string& one, const std::pmr::string& other);

}  // namespace bide::tools::formatting
