#include "tools/dap/editions.hpp"

#include <algorithm>

namespace bide::tools::dap {

Result<Source> Editions::load(std::string_view name) {
    if (const auto edited = current.find(name); edited != current.end()) return edited->second;
    auto first = first_.find(name);
    if (first == first_.end()) first = first_.emplace(name, disk_(name)).first;
    return first->second;
}

std::optional<Source> Editions::edit_of(const std::string& name) {
    if (!first_.contains(name)) return std::nullopt;
    Result<Source> now = disk_(name);
    const Result<Source> known = load(name);
    if (!now || (known && known->bytes == now->bytes)) return std::nullopt;
    return *std::move(now);
}

std::optional<Editions::Edition> Editions::find_edits() {
    std::optional<Edition> edited;
    for (const auto& [name, first] : first_) {
        std::optional<Source> now = edit_of(name);
        if (!now) continue;
        if (!edited) edited = current;
        (*edited)[name] = *std::move(now);
    }
    return edited;
}

bool is_same(const Editions::Edition& left, const Editions::Edition& right) {
    return std::ranges::equal(left, right, [](const auto& one, const auto& other) {
        return one.first == other.first && one.second.bytes == other.second.bytes;
    });
}

}  // namespace bide::tools::dap
