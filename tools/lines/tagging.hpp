// Writes ids into scripts.
#pragma once

#include <unordered_set>

#include "tools/lines/script_file.hpp"

namespace bide::tools::lines {

/// Gives each Text with no id one that is not `taken`, in the file and in `script`, and tells how many. The same
/// project always gets the same ids. After an error neither has changed. Errors: `file`, `compile`.
Result<std::size_t> tag_script(ScriptFile& script, std::unordered_set<std::string>& taken);

}  // namespace bide::tools::lines
