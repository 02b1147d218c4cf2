// The words after `:raise`.
#pragma once

#include <bide/error.hpp>
#include <string>
#include <string_view>

namespace bide::tools::repl {

/// Each part is an expression. Those that were left out are empty.
struct RaiseRequest {
    std::string event;
    std::string object;
    std::string payload;
};

/// Reads `EVENT [on OBJECT] [with PAYLOAD]`. Errors: `usage`.
Result<RaiseRequest> read_raise(std::string_view text);

std::string_view trim(std::string_view text);

}  // namespace bide::tools::repl
