// A YAML document with the line of each part. Unlike YAML::Node it has no aliases, repeated keys or deep nesting.
#pragma once

#include <bide/error.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sample {

struct YamlNode {
    /// A `plain` scalar has no quotes, so it may be a number or a flag.
    enum class Kind : std::uint8_t { null, plain, text, list, map };

    Kind kind = Kind::null;
    std::size_t line = 1;    ///< In a map, that of its key.
    std::size_t offset = 0;  ///< Likewise.
    std::string key{};
    std::string text{};
    std::vector<YamlNode> children{};

    [[nodiscard]] bool is_scalar() const { return kind == Kind::plain || kind == Kind::text; }
    /// Null if there is none.
    [[nodiscard]] const YamlNode* find(std::string_view wanted) const;
};

/// A key or a value, as it lies in the text.
struct YamlScalar {
    std::size_t offset = 0;
    std::size_t ink = 0;  ///< How many of its bytes are not spaces, tabs or line ends.
};

struct YamlDocument {
    std::string text;  ///< As `decode_lines` gives it.
    YamlNode root;
    std::vector<YamlScalar> scalars;
};

/// Errors: `scene`, with a message that begins `PATH:LINE: `.
bide::Result<YamlDocument> parse_yaml(std::string_view bytes, const std::string& path);

}  // namespace sample
