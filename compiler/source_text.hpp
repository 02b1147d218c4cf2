#pragma once

#include <optional>
#include <string_view>

#include "compiler/diagnostics.hpp"
#include "vm/memory.hpp"

namespace bide::compiler {

constexpr size_t largest_source = size_t{16} << 20;

// Turns a file's bytes into UTF-8 with LF line ends and no byte-order mark, or says why it cannot.
std::optional<Diagnostic> decode_source(std::string_view path, std::string_view bytes, vm::Text& output);

}  // namespace bide::compiler
