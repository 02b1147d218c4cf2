// What the built-ins take and give.
#pragma once

#include "runtime/tooling/built_ins.hpp"
#include "tools/analysis/known_type.hpp"
#include "tools/analysis/nodes.hpp"

namespace bide::tools::analysis {

struct BuiltInType {
    using Work = tooling::BuiltInTrait;

    const tooling::BuiltInDescription& row;
    Work work;
    Kinds result;
    /// 0 is for any, and the last is for all further arguments. They are of the last form that has some, so those of an
    /// event are for a global one, and an Object may come before them.
    std::vector<Kinds> parameters{};
};

/// Null unless the callee names a built-in.
const BuiltInType* built_in_type(const Node& callee);

}  // namespace bide::tools::analysis
