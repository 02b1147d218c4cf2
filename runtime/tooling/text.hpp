// Text as the VM reads and writes it, so that a tool never has a second opinion.
#pragma once

#include <bide/error.hpp>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "base/utf8.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/api/type_names.hpp"

namespace bide::tooling {

using base::count_code_points;
using base::is_continuation;
using base::is_name;
using base::is_valid_utf8;
using base::sequence_size;
using detail::printable;
using detail::type_names;

/// In quotes, with the escapes of a String literal.
std::string quote(std::string_view text);

/// Turns the bytes of a file, in any encoding that a script may have, into UTF-8 with LF line ends. Errors: `file`.
Result<std::string> decode_text(std::string_view path, std::string_view bytes);

}  // namespace bide::tooling
