#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/utf8.hpp"

namespace bide::runtime {

// A host's paths and docs may be in any encoding, and JSON is UTF-8. It is written by hand because every game links it,
// and a JSON library is far larger than the one function that is needed.
inline std::string json_string(std::string_view text) {
    std::string quoted = "\"";
    while (!text.empty()) {
        const size_t valid = base::valid_prefix(text);
        for (const char byte : text.substr(0, valid)) {
            if (byte == '"' || byte == '\\') {
                quoted += {'\\', byte};
            } else if (byte == '\n') {
                quoted += "\\n";
            } else if (static_cast<uint8_t>(byte) < ' ' || byte == '\x7F') {
                quoted += fmt::format("\\u{:04x}", static_cast<int>(byte));
            } else {
                quoted += byte;
            }
        }
        if (valid < text.size()) quoted += "\\ufffd";
        text.remove_prefix(std::min(valid + 1, text.size()));
    }
    return quoted + '"';
}

}  // namespace bide::runtime
