// What the player has chosen for every game. It is in a file of its own, and in no save.
#pragma once

#include <bide/error.hpp>
#include <string>

namespace sample {

/// With an empty path, these calls do nothing.
struct Settings {
    std::string language;  ///< Empty until one is chosen.
    double volume = 0.75;

    /// The file may be missing. Errors: `file`; `settings` for the first bad line, though the good ones are taken.
    bide::Status read(const std::string& path);
    /// Errors: `file`.
    [[nodiscard]] bide::Status write(const std::string& path) const;
};

}  // namespace sample
