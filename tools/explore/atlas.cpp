#include "tools/explore/atlas.hpp"

#include <algorithm>
#include <utility>

namespace bide::tools::explore {

std::uint32_t Atlas::add(Key key, Landmark landmark) {
    const auto [entry, is_new] =
        positions_.try_emplace(std::move(key), static_cast<std::uint32_t>(found.landmarks.size()));
    if (is_new) found.landmarks.push_back(std::move(landmark));
    return entry->second;
}

std::uint32_t Atlas::menu(std::uint64_t site, const std::string& last_line, std::vector<StackFrame> stack) {
    return add({Landmark::Kind::menu, site, "", ""}, {Landmark::Kind::menu, last_line, {.trace = std::move(stack)}});
}

std::uint32_t Atlas::ending(const std::string& last_line) {
    return add({Landmark::Kind::ending, 0, last_line, ""}, {Landmark::Kind::ending, last_line});
}

std::uint32_t Atlas::finding(Landmark::Kind kind, const Error& error) {
    const StackFrame place = error.trace.empty() ? StackFrame() : error.trace.front();
    return add({kind, place.line, place.file, error.kind}, {kind, "", error});
}

std::uint32_t Atlas::cut() { return add({Landmark::Kind::cut, 0, "", ""}, {Landmark::Kind::cut}); }

bool Atlas::is_shortest(std::uint32_t landmark, std::size_t answers) const {
    const std::optional<Path>& known = found.landmarks[landmark].path;
    return !known || answers < known->choices.size();
}

void Atlas::finish() {
    for (std::uint32_t position = 0; position < found.landmarks.size(); ++position) {
        const Landmark& landmark = found.landmarks[position];
        if (!landmark.path) continue;
        if (landmark.is_finding()) found.findings.push_back(position);
        if (landmark.kind == Landmark::Kind::ending) found.endings.push_back(position);
    }
    const auto length = [this](std::uint32_t position) {
        return std::pair(found.landmarks[position].path->choices.size(), position);
    };
    std::ranges::sort(found.findings, {}, length);
    std::ranges::sort(found.endings, {}, length);
}

}  // namespace bide::tools::explore
