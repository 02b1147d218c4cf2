// The Texts of a script, as translators need them.
#pragma once

#include <string>
#include <vector>

#include "compiler/syntax/tree.hpp"

namespace bide::tools::lines {

/// Any Text: a spoken line, an option or a label.
struct Line {
    std::string script{};
    std::string id{};  ///< Or empty.
    std::string wording{};
    std::string speaker{};  ///< As the script spells it.
    std::string tags{};     ///< Each with its `#`.
    std::string comment{};
    std::uint32_t number = 0;  ///< Of its line in the file.
    compiler::Span span{};
    std::uint32_t end_of_string = 0;
    bool is_nested = false;  ///< It is in the braces of another, so its source is part of that one's wording.
    bool is_value = false;   ///< It is no line and no option, so a script can compare it with others.

    /// Its msgctxt.
    [[nodiscard]] const std::string& context() const { return id.empty() ? script : id; }
    /// Such as `npc/guard.bide:12`.
    [[nodiscard]] std::string place() const;
};

/// In the order of the source.
std::vector<Line> find_lines(const std::string& script, const compiler::Tree& tree);

/// Those of every arm count, and placeholders do not.
std::size_t count_words(std::string_view wording);

/// Why the translation cannot be shown for that wording, or nothing.
std::string fault_of(std::string_view translation, std::string_view wording);

/// Such as `1 line` or `2 lines`.
std::string counted(std::size_t count, std::string_view noun);

std::string_view without_blanks(std::string_view text);

}  // namespace bide::tools::lines
