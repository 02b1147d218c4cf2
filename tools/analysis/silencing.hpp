// The comments `// allow: NAME` and `// allow-file: NAME`.
#pragma once

#include "compiler/syntax/tree.hpp"
#include "tools/analysis/workspace.hpp"

namespace bide::tools::analysis {

class Silencing {
public:
    /// Adds a warning for each name that is not a warning's.
    void read(const vm::Script& script, const compiler::Tree& tree, std::vector<Finding>& warnings);

    [[nodiscard]] bool covers(const vm::Script& script, const Finding& finding) const;

private:
    static constexpr std::uint32_t whole_file = 0;

    void read_comment(std::string_view source, Span text, std::uint32_t line, std::vector<Finding>& warnings);

    std::set<std::pair<std::uint32_t, std::string_view>> allowed_;  ///< By line.
};

}  // namespace bide::tools::analysis
