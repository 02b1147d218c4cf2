// What processes are and wait for, in a newcomer's words.
#pragma once

#include <string>
#include <string_view>

#include "runtime/tooling/census.hpp"

namespace bide::tools::playground {

/// `function` is as a StackFrame has it.
std::string process_name(std::string_view function, std::string_view file);

/// It follows "waits for".
std::string awaited_by(const tooling::Crowd& crowd);

/// What `str` gives, or for a sprite its name. A long one is cut short.
std::string words_of(const Value& value, std::size_t bytes);

}  // namespace bide::tools::playground
