// The facts of one script that bear on the types in others: what it gives to fields, and which functions it borrows.
#pragma once

#include "tools/analysis/warnings.hpp"

namespace bide::tools::analysis {

void add_type_facts(const compiler::Tree& tree, const Exports& script, const Types& types, Facts& facts);

/// The literals and constants that a result of `type` is compared with, as in `type(x) == "Quest"`.
std::vector<const Node*> find_tested_type_names(const Node& file, const Types& types);

}  // namespace bide::tools::analysis
