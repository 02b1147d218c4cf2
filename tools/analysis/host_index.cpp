#include "tools/analysis/host_index.hpp"

#include <algorithm>

namespace bide::tools::analysis {

HostIndex::HostIndex(const HostDescription& description) {
    for (const NativeDescription& each : description.natives) natives_.emplace(each.name, &each);
    for (const ClassDescription& owner : description.classes) {
        bases_.emplace(owner.name, owner.base);
        for (const auto& each : owner.properties) members_[each.name].emplace_back(owner.name, Member{&each, nullptr});
        for (const auto& each : owner.methods) members_[each.name].emplace_back(owner.name, Member{nullptr, &each});
    }
}

const NativeDescription* HostIndex::native(std::string_view name) const {
    const auto found = natives_.find(name);
    return found != natives_.end() ? found->second : nullptr;
}

bool HostIndex::derives(std::string_view derived, std::string_view base) const {
    while (derived != base && !derived.empty()) derived = bases_.at(derived);
    return derived == base;
}

bool HostIndex::are_related(std::string_view one, std::string_view other) const {
    return derives(one, other) || derives(other, one);
}

std::optional<HostIndex::Member> HostIndex::member(std::string_view class_name, std::string_view name) const {
    const auto found = members_.find(name);
    if (found == members_.end()) return std::nullopt;
    std::optional<Member> meaning;
    for (const auto& [owner, each] : found->second) {
        if (derives(class_name, owner)) {
            meaning = each;
        } else if (derives(owner, class_name)) {
            if (meaning) return Member();
            meaning = each;
        }
    }
    return meaning;
}

std::vector<std::string_view> HostIndex::member_names(std::string_view class_name) const {
    std::vector<std::string_view> all;
    for (const auto& [name, meanings] : members_) {
        if (member(class_name, name)) all.push_back(name);
    }
    std::ranges::sort(all);
    return all;
}

}  // namespace bide::tools::analysis
