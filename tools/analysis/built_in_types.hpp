// What the built-ins take and give.
#pragma once

#include "tools/analysis/known_type.hpp"
#include "tools/analysis/nodes.hpp"

namespace bide::tools::analysis {

struct BuiltInType {
    enum class Work : std::uint8_t { only_gives, changes_first, other };

    Work work;
    Kinds result;
    /// 0 is for any. Those of an event are for a global one, and an Object may come before them.
    std::array<Kinds, 3> parameters{};
};

/// Null unless the callee names a built-in.
const BuiltInType* built_in_type(const Node& callee);

}  // namespace bide::tools::analysis
