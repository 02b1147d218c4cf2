// The table of built-ins, read for the checker, the language server and the manual.
#pragma once

#include <bide/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/built_ins/table.hpp"

namespace bide::tooling {

using runtime::BuiltInTrait;

struct BuiltInParameter {
    std::string_view name;          ///< `...` takes all the rest.
    std::vector<Type> types;        ///< Empty for any.
    std::string_view default_text;  ///< Empty if it is required.

    /// Such as `to = len(x)`.
    [[nodiscard]] std::string label() const;
};

struct BuiltInDescription {
    std::string_view group;
    std::string_view name;
    BuiltInTrait trait;
    std::vector<std::vector<BuiltInParameter>> forms;
    std::vector<Type> result;  ///< Empty for any.
    std::string_view summary;
    std::string_view note{};
    std::string_view errors{};

    /// Whether it takes an event's name, with or without an Object before it.
    [[nodiscard]] bool takes_event() const { return !forms.back().empty() && forms.back().front().name == "event"; }
};

/// In the order of the table. A row that names an unknown type throws std::logic_error.
const std::vector<BuiltInDescription>& built_ins();

/// Null if there is no such built-in.
const BuiltInDescription* find_built_in(std::string_view name);

}  // namespace bide::tooling
