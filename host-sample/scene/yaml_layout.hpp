// Lays YAML out in lines, with its comments. A new release of a YAML library cannot then change every scene file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scene/comments.hpp"

namespace sample {

struct YamlEntry {
    /// `braces` turns to `lines` if a part has a comment. An `item` is in a list, and its key is its `id`.
    enum class Style : std::uint8_t { scalar, block, braces, lines, item };

    std::string key;
    std::string value{};  ///< As YAML. For a `block`, its indented lines.
    Style style = Style::scalar;
    std::vector<YamlEntry> parts{};
    bool is_users_key = false;  ///< It may need quotes. The format's own never has them, not even `y`.
};

/// Without quotes only if every YAML reader takes it for text.
std::string yaml_text(const std::string& text);

/// Comments on something that is gone stand above what held it, or at the end if that is `entities`.
std::string lay_out(const std::vector<YamlEntry>& entries, const Comments& comments);

}  // namespace sample
