#pragma once

#include <cstdint>

namespace bide::vm {

// What a frame keeps of its menu: one List, with these values for each line of it. Saves hold it.
struct Offers {
    static constexpr uint32_t position = 0;   // Of the option in its `choose`, or nil if it is not on offer.
    static constexpr uint32_t item = 1;       // What a `once for` option is remembered by.
    static constexpr uint32_t variables = 2;  // The two of its `for`, or nil.
    static constexpr uint32_t text = 4;
    static constexpr uint32_t entry_size = 5;
};

}  // namespace bide::vm
