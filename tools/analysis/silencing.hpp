// The comments `// allow: NAME` and `// allow-file: NAME`.
#pragma once

#include "tools/analysis/workspace.hpp"

namespace bide::tools::analysis {

class Silencing {
public:
    /// If not, the source need not be lexed again.
    static bool may_be_in(std::string_view source);

    /// Adds a warning for each name that is not a warning's.
    void read(const vm::Script& script, std::span<const compiler::Token> tokens, std::vector<Finding>& warnings);

    [[nodiscard]] bool covers(const vm::Script& script, const Finding& finding) const;

private:
    static constexpr std::uint32_t whole_file = 0;

    void read_comment(std::string_view source, Span text, std::uint32_t line, std::vector<Finding>& warnings);

    std::set<std::pair<std::uint32_t, std::string_view>> allowed_;  ///< By line.
};

}  // namespace bide::tools::analysis
