// The lasting name of an entity.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sample {

struct Uuid {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    auto operator<=>(const Uuid&) const = default;
};

/// In the usual 8-4-4-4-12 form, in lower case.
std::string to_text(Uuid id);
/// Takes either case.
std::optional<Uuid> parse_uuid(std::string_view text);

/// Makes version 4 UUIDs from a state that can be saved, so that a replay makes the same ones.
struct UuidSource {
    std::uint64_t state = 0;

    Uuid next();
};

}  // namespace sample
