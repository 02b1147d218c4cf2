#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace bide::to_cpp {

// What a value may be. The host and patches can bring any other, so compiled code checks all that it relies on.
struct Guess {
    enum Kinds : uint32_t {
        nil = 1 << 0,
        boolean = 1 << 1,
        whole = 1 << 2,
        minus_zero = 1 << 3,
        fraction = 1 << 4,  // Any Number.
        string = 1 << 5,
        list = 1 << 6,
        map = 1 << 7,
        instance = 1 << 8,
        closure = 1 << 9,
        vec2 = 1 << 10,
        vec3 = 1 << 11,
        other = 1 << 12,
        absent = 1 << 13,
        unknown = 1 << 14,  // It comes from outside the scripts.

        number = whole | minus_zero | fraction,
        vec = vec2 | vec3,
    };
    static constexpr size_t most_sites = 32;

    uint32_t kinds = 0;
    std::vector<int> sites{};  // Where its containers and functions come from, in order.

    bool may_be(uint32_t some) const { return (kinds & some) != 0; }
    bool is_only(uint32_t some) const { return kinds != 0 && (kinds & ~some) == 0; }
    Guess without(uint32_t some) const { return {kinds & ~some, sites}; }

    // Tells whether that is news.
    bool add(const Guess& more) {
        const std::pair before{kinds, sites.size()};
        kinds |= more.kinds;
        if (&more == this) return false;
        for (const int site : more.sites) {
            const auto place = std::ranges::lower_bound(sites, site);
            if (place != sites.end() && *place == site) continue;
            if (sites.size() < most_sites) {
                sites.insert(place, site);
            } else {
                kinds |= unknown;
            }
        }
        return before != std::pair{kinds, sites.size()};
    }
};

}  // namespace bide::to_cpp
