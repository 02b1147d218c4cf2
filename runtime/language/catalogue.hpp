#pragma once

#include <functional>
#include <map>

#include "runtime/language/po.hpp"

namespace bide::runtime {

// Why the wording cannot be shown for a source that has just the placeholders that `is_known` accepts, or nothing.
std::string problem_of_translation(std::string_view wording, const std::function<bool(std::string_view)>& is_known);

// The usable entries of one PO file.
class Catalogue {
public:
    struct Entry {
        uint32_t line;
        std::string translation;  // Empty if it is missing, fuzzy or bad.
    };

    // Gives `complain` each problem, with the entry that it is about, if that is known.
    Catalogue(std::string_view bytes, const std::function<void(const PoProblem&, const PoEntry*)>& complain);

    // Each gives null for none.
    const Entry* find(std::string_view context, std::string_view source) const;
    // The only entry of that context, whatever its source.
    const Entry* find(std::string_view context) const;

    std::string name;  // As the loader was asked for it.
    std::string path;
    uint64_t hash = 0;  // Of its bytes.

private:
    using BySource = std::map<std::string, Entry, std::less<>>;

    std::map<std::string, BySource, std::less<>> by_context_;
};

}  // namespace bide::runtime
