// The comments of a scene file, each under the thing that it is by. They are no part of a Scene, so no game holds them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scene/yaml_tree.hpp"

namespace sample {

struct CommentLine {
    std::string text;  ///< From its `#` on. Empty for a blank line.
    int shift = 0;     ///< How much further it is indented than the thing that it is by.
};

/// For a whole file, `above` is the header and `below` is the end.
struct Comments {
    std::vector<CommentLine> above;
    std::string beside;  ///< With the spaces before its `#`.
    std::vector<CommentLine> below;
    std::string name;  ///< For people, of an entity.
    /// By key, or by UUID within `entities`. An entity's `id` counts as the entity.
    std::map<std::string, Comments, std::less<>> parts;

    /// Empty if there is none.
    [[nodiscard]] const Comments& of(std::string_view key) const;
    /// Here or in a part. Blank lines do not count.
    [[nodiscard]] bool has_any() const;
};

/// The document must be a valid scene.
Comments read_comments(const YamlDocument& document);

}  // namespace sample
