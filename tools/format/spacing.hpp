#pragma once

#include "tools/format/items.hpp"

namespace bide::tools::formatting {

/// Whether a space stands between two neighbours on one line.
bool has_space_between(const Item& left, const Item& right);

}  // namespace bide::tools::formatting
