// Text as the VM reads and writes it, so that a tool never has a second opinion.
#pragma once

#include <bide/error.hpp>
#include <string>
#include <string_view>

#include "runtime/api/printable.hpp"
#include "runtime/api/type_names.hpp"
#include "vm/names.hpp"
#include "vm/utf8.hpp"

namespace bide::tooling {

using detail::printable;
using detail::type_names;
using vm::count_code_points;
using vm::is_continuation;
using vm::is_name;
using vm::is_valid_utf8;
using vm::sequence_size;

/// In quotes, with the escapes of a String literal.
std::string quote(std::string_view text);

/// Turns the bytes of a file, in any encoding that a script may have, into UTF-8 with LF line ends. Errors: `file`.
Result<std::string> decode_text(std::string_view path, std::string_view bytes);

}  // namespace bide::tooling
