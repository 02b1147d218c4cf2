// Joining with fmt would put a second copy of its formatting into every game.
#pragma once

#include <string>
#include <string_view>

namespace bide::base {

template <class Iterator>
std::string joined(const Iterator& first, const Iterator& last, std::string_view separator) {
    std::string text;
    for (Iterator part = first; part != last; ++part) {
        if (part != first) text += separator;
        text += *part;
    }
    return text;
}

}  // namespace bide::base
