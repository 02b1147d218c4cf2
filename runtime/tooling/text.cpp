#include "runtime/tooling/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/source_text.hpp"
#include "vm/text.hpp"

namespace bide::tooling {

std::string quote(std::string_view text) { return vm::quote(text); }

Result<std::string> decode_text(std::string_view path, std::string_view bytes) {
    vm::Text text;
    if (const auto fault = compiler::decode_source(path, bytes, text))
        return Error{"file", fmt::format("{}:{}: {}", path, std::max(fault->line, 1U), fault->message)};
    return std::string(text);
}

}  // namespace bide::tooling
