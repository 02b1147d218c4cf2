// Reads gettext's PO files. It knows nothing of Texts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::runtime {

constexpr size_t largest_catalogue = size_t{64} << 20;

// All its text is valid UTF-8.
struct PoEntry {
    uint32_t line = 0;                    // Of its first keyword.
    std::vector<std::string> comments{};  // Whole lines, with their `#`.
    std::optional<std::string> context{};
    std::string source{};
    std::string translation{};
    bool is_fuzzy = false;
    bool is_obsolete = false;

    bool is_header() const { return !context && source.empty() && !is_obsolete; }
};

struct PoProblem {
    uint32_t line;
    std::string message;
};

struct PoFile {
    std::vector<PoEntry> entries;  // An entry that has a problem is left out, and spoils no other.
    std::vector<PoProblem> problems;
    std::vector<std::string> last_comments{};  // Those that no entry follows, as their bytes are.
};

// Where the flag `fuzzy` begins, if the comment is a line of flags that has it. Otherwise `npos`.
size_t find_fuzzy_flag(std::string_view comment);

// The bytes may be UTF-8 or ISO-8859-1, as the header says, or UTF-16 with a byte-order mark. Any line ends will do.
PoFile read_po(std::string_view bytes);

}  // namespace bide::runtime
