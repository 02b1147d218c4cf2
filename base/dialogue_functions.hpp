#pragma once

#include <string_view>

namespace bide::base {

// The names that a line and a `choose` call. Each may have one dot. They last as long as the VM.
struct DialogueFunctions {
    std::string_view line = "Say";
    std::string_view choose = "Choose";

    bool operator==(const DialogueFunctions&) const = default;
};

}  // namespace bide::base
