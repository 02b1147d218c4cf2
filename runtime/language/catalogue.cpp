#include "runtime/language/catalogue.hpp"

#include <fmt/format.h>

#include <set>

#include "base/utf8.hpp"
#include "base/wording.hpp"

namespace bide::runtime {

namespace {

std::string problem_of_entry(const PoEntry& entry) {
    if (!entry.context) return "this entry has no msgctxt, which is the Text's id or else its script's name";
    base::WordingParts parts;
    // An entry with an id needs no msgid that can be read. It is held against its Text when that is shown.
    const bool has_source = base::parse_wording(entry.source, parts).empty();
    std::set<std::string_view> names;
    for (const base::WordingPart& part : parts) {
        if (part.is_placeholder()) names.insert(part.text);
    }
    return problem_of_translation(entry.translation,
                                  [&](std::string_view name) { return !has_source || names.contains(name); });
}

}  // namespace

std::string problem_of_translation(std::string_view wording, const std::function<bool(std::string_view)>& is_known) {
    if (!base::is_valid_utf8(wording)) return "it is not UTF-8";
    base::WordingParts parts;
    if (std::string problem = base::parse_wording(wording, parts); !problem.empty()) return problem;
    for (const base::WordingPart& part : parts) {
        if (part.is_placeholder() && !is_known(part.text))
            return fmt::format("the source has no placeholder `{{{}}}`", part.text);
    }
    return {};
}

Catalogue::Catalogue(std::string_view bytes, const std::function<void(const PoProblem&, const PoEntry*)>& complain) {
    PoFile file = read_po(bytes);
    for (const PoProblem& problem : file.problems) complain(problem, nullptr);
    for (PoEntry& entry : file.entries) {
        if (entry.is_header() || entry.is_obsolete) continue;
        if (entry.is_fuzzy) entry.translation.clear();
        if (std::string problem = entry.translation.empty() ? "" : problem_of_entry(entry); !problem.empty()) {
            complain({entry.line, std::move(problem)}, &entry);
            entry.translation.clear();
        }
        if (!entry.context) continue;
        const auto [place, is_new] =
            by_context_[*entry.context].try_emplace(entry.source, Entry{entry.line, entry.translation});
        if (!is_new)
            complain({entry.line, fmt::format("this entry repeats that of line {}", place->second.line)}, nullptr);
    }
}

const Catalogue::Entry* Catalogue::find(std::string_view context, std::string_view source) const {
    const auto entries = by_context_.find(context);
    if (entries == by_context_.end()) return nullptr;
    const auto found = entries->second.find(source);
    return found != entries->second.end() ? &found->second : nullptr;
}

const Catalogue::Entry* Catalogue::find(std::string_view context) const {
    const auto entries = by_context_.find(context);
    return entries != by_context_.end() && entries->second.size() == 1 ? &entries->second.begin()->second : nullptr;
}

}  // namespace bide::runtime
