// The Texts behind the words on the screen.
//
// The World holds those words in the source language, so that a save, a rewind and a replay are the same in every
// language. The Texts stay in a Map that the VM keeps, and are translated only to be drawn.
#pragma once

#include <bide/bide.hpp>
#include <optional>
#include <string>
#include <vector>

#include "engine/world.hpp"

namespace sample {

/// Where the next character of UTF-8 begins, or the end.
std::uint32_t after_character(std::string_view text, std::uint32_t position);

class Texts {
public:
    /// Finds the Map that is kept under `number`. If that is 0, it makes one and sets it.
    bide::Status attach(bide::Vm& vm, std::uint64_t& number);

    /// Puts a Text in a place such as "hint", and gives its source words.
    std::string hold(std::string_view place, const std::optional<bide::Text>& text) const;
    /// The same for all the words of a box.
    Dialogue hold(const std::string& box, const std::optional<bide::Text>& speaker,
                  const std::optional<bide::Text>& text, const std::vector<bide::Text>& options) const;
    /// Empties the place.
    std::optional<bide::Text> take(std::string_view place) const;

    [[nodiscard]] Captions translate(const World& world) const;

private:
    void translate(std::string_view place, std::string& words) const;
    void translate(const std::string& box, Dialogue& dialogue) const;

    bide::Value places_;
};

}  // namespace sample
