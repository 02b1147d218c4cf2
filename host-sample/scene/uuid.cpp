#include "scene/uuid.hpp"

#include <charconv>

namespace sample {

namespace {

constexpr std::string_view uuid_pattern = "00000000-0000-0000-0000-000000000000";

/// SplitMix64.
std::uint64_t next_random(std::uint64_t& state) {
    state += 0x9E37'79B9'7F4A'7C15;
    std::uint64_t bits = state;
    bits = (bits ^ (bits >> 30U)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D0'49BB'1331'11EB;
    return bits ^ (bits >> 31U);
}

}  // namespace

std::string to_text(Uuid id) {
    std::string text(uuid_pattern);
    for (char& letter : text) {
        if (letter == '-') continue;
        letter = "0123456789abcdef"[id.high >> 60U];
        id = {(id.high << 4U) | (id.low >> 60U), id.low << 4U};
    }
    return text;
}

std::optional<Uuid> parse_uuid(std::string_view text) {
    if (text.size() != uuid_pattern.size()) return std::nullopt;
    Uuid id;
    for (std::size_t index = 0; index < text.size(); ++index) {
        if ((text[index] == '-') != (uuid_pattern[index] == '-')) return std::nullopt;
        if (text[index] == '-') continue;
        unsigned digit = 0;
        if (std::from_chars(&text[index], &text[index] + 1, digit, 16).ec != std::errc()) return std::nullopt;
        id = {(id.high << 4U) | (id.low >> 60U), (id.low << 4U) | digit};
    }
    return id;
}

Uuid UuidSource::next() {
    const std::uint64_t high = next_random(state);
    const std::uint64_t low = next_random(state);
    // Six bits say that it is a random one.
    return {(high & ~std::uint64_t{0xF000}) | 0x4000U, (low >> 2U) | (std::uint64_t{1} << 63U)};
}

}  // namespace sample
