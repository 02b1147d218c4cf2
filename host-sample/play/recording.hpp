// Input as text, which a person can write and a run can repeat. docs/crypt/game.md gives the steps.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "play/input.hpp"

namespace sample {

class Recording {
public:
    /// Frames in a row that hold the same keys. Only the first of them presses, types, scrolls or quits.
    struct Stretch {
        Input first;
        std::uint32_t frames = 1;
    };

    /// Errors: `recording`, with a message that begins `PATH:LINE: `.
    static bide::Result<Recording> parse(std::string_view text, const std::string& path);

    /// Errors: those of `parse`; `file`.
    static bide::Result<Recording> read(const std::string& path);

    /// The input of each frame in turn, and then nothing.
    std::optional<Input> next();
    [[nodiscard]] bool ever_holds(std::string_view key) const;

    void add(const Input& input);
    [[nodiscard]] std::string to_text() const;

private:
    std::vector<Stretch> stretches_;
    std::size_t stretch_ = 0;
    std::uint32_t frame_ = 0;
};

}  // namespace sample
