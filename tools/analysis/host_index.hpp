// A host description, by name.
#pragma once

#include <unordered_map>

#include "tools/project/host_description.hpp"

namespace bide::tools::analysis {

/// An Object of a class may be of any class derived from it. An empty class name stands for every class.
class HostIndex {
public:
    /// Both are null if the classes that the Object may have give the name several meanings.
    struct Member {
        const PropertyDescription* property = nullptr;
        const NativeDescription* method = nullptr;
    };

    explicit HostIndex(const HostDescription& description);

    [[nodiscard]] const NativeDescription* native(std::string_view name) const;
    /// Empty if no Object of the class has it.
    [[nodiscard]] std::optional<Member> member(std::string_view class_name, std::string_view name) const;
    /// All that `member` finds, in order.
    [[nodiscard]] std::vector<std::string_view> member_names(std::string_view class_name) const;
    /// Whether one Object can be of both.
    [[nodiscard]] bool are_related(std::string_view one, std::string_view other) const;

private:
    [[nodiscard]] bool derives(std::string_view derived, std::string_view base) const;

    std::unordered_map<std::string_view, const NativeDescription*> natives_;
    std::unordered_map<std::string_view, std::string_view> bases_;
    /// With the class of each, bases first.
    std::unordered_map<std::string_view, std::vector<std::pair<std::string_view, Member>>> members_;
};

}  // namespace bide::tools::analysis
