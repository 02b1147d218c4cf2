// Looks into a living VM, where the public headers promise nothing.
#pragma once

#include <bide/vm.hpp>
#include <map>
#include <string>
#include <string_view>

namespace bide::tooling {

/// The instructions of a script that has compiled. They change between releases.
std::string disassemble(Vm& vm, std::string_view script);

/// A value as it would stand inside a List, cut short past `limit` bytes.
std::string describe(Vm& vm, const Value& value, std::size_t limit);

/// Those that are not nil, by name.
std::map<std::string, Value> globals(Vm& vm);

/// Of the user's own scripts, by name, with blanks for comments. Of two versions, it is the one that ran last.
std::map<std::string, std::string> newest_sources(Vm& vm);

/// Errors: `gone`.
Result<Value> find_object(Vm& vm, std::uint64_t serial);

}  // namespace bide::tooling
