#pragma once

#include <array>
#include <string_view>

namespace bide::detail {

/// By Type, as a host's description spells them.
inline constexpr std::array<std::string_view, 13> type_names{"Nil", "Bool",     "Number",  "String", "List",
                                                             "Map", "Function", "Process", "Object", "Instance",
                                                             "Vec", "Text",     "Group"};

}  // namespace bide::detail
