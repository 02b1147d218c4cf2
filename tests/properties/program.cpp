#include "tests/properties/program.hpp"

#include <utility>

namespace bide::properties {
namespace {

void append_text(const Phrase& phrase, std::string& text) {
    text += phrase.text;
    for (const Phrase& part : phrase.parts) append_text(part, text);
}

// The nearest parts that could stand where one with that simplest form does.
void find_alike(const Phrase& phrase, std::string_view simplest, std::vector<Phrase>& found) {
    for (const Phrase& part : phrase.parts) {
        if (part.simplest == simplest) {
            found.push_back(part);
        } else {
            find_alike(part, simplest, found);
        }
    }
}

bool simplify(Phrase& phrase, const std::function<bool()>& still_fails) {
    if (phrase.simplest) {
        std::vector<Phrase> candidates{{std::string(*phrase.simplest)}};
        find_alike(phrase, *phrase.simplest, candidates);
        for (Phrase& candidate : candidates) {
            std::swap(phrase, candidate);
            if (still_fails()) {
                simplify(phrase, still_fails);
                return true;
            }
            std::swap(phrase, candidate);
        }
    }
    bool has_changed = false;
    // Last first, since a declaration can go only after its uses.
    for (std::size_t index = phrase.parts.size(); index-- > 0;)
        has_changed |= simplify(phrase.parts[index], still_fails);
    return has_changed;
}

}  // namespace

std::string text_of(const Phrase& phrase) {
    std::string text;
    append_text(phrase, text);
    return text;
}

std::optional<std::string> find_script(std::string_view program, std::string_view name) {
    const std::string heading = "// file ";
    const std::size_t begin = program.find(heading + std::string(name) + '\n');
    if (begin == std::string_view::npos) return std::nullopt;
    return std::string(program.substr(begin, program.find(heading, begin + 1) - begin));
}

void shrink(Phrase& program, const std::function<bool(const std::string& text)>& still_fails) {
    while (simplify(program, [&] { return still_fails(text_of(program)); })) {
    }
}

}  // namespace bide::properties
