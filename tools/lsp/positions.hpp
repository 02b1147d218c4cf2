// How the protocol names the places in a file.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace bide::tools::lsp {

/// Both count from 0, and `character` is in UTF-16 units.
struct Position {
    std::uint32_t line = 0;
    std::uint32_t character = 0;

    auto operator<=>(const Position&) const = default;
};

struct Range {
    Position start;
    Position end;

    bool operator==(const Range&) const = default;
};

/// Converts between positions and byte offsets in UTF-8 text with any line ends. The text must outlive it.
class Lines {
public:
    explicit Lines(std::string_view text);

    /// A position past the end of its line, or of the text, means that end.
    [[nodiscard]] std::uint32_t offset_of(Position position) const;
    [[nodiscard]] Position position_of(std::uint32_t offset) const;

private:
    std::string_view text_;
    std::vector<std::uint32_t> starts_;
    // The last answer, so that going along one very long line does not count from its start each time.
    mutable std::uint32_t last_offset_ = 0;
    mutable Position last_position_;
};

std::uint32_t utf16_size(std::string_view text);

}  // namespace bide::tools::lsp
