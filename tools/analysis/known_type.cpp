#include "tools/analysis/known_type.hpp"

#include <fmt/format.h>

#include "tools/analysis/structs.hpp"

namespace bide::tools::analysis {

const std::vector<std::string>& built_in_type_names() {
    static const std::vector<std::string> all = [] {
        std::vector<std::string> each(type_names.begin(), type_names.end());
        std::erase(each, type_names.at(static_cast<std::size_t>(Type::instance)));
        return each;
    }();
    return all;
}

KnownType KnownType::of(const TypeDescription& described) {
    if (!described.type) return {};
    // A bide::Text may hold a String.
    return {kind_of(*described.type) | (described.type == Type::text ? kinds::string : 0) |
                (described.nullable ? kinds::nil : 0),
            described.class_name, described.values.empty() ? nullptr : &described.values};
}

std::string KnownType::text() const {
    std::string all;
    for (std::size_t index = 1; index < type_names.size(); ++index) {
        const Kinds kind = kind_of(static_cast<Type>(index));
        if (!may_be(kind)) continue;
        std::string_view name = kind == kinds::object && !class_name.empty() ? class_name : type_names.at(index);
        if (kind == kinds::instance && structure != nullptr) name = structure->name->view();
        all += fmt::format("{}{} {}", all.empty() ? "" : " or ", name.find_first_of("AEIOU") == 0 ? "an" : "a", name);
    }
    return all.empty() ? "nil" : all;
}

KnownType& KnownType::operator|=(const KnownType& other) {
    if (other.may_be(kinds::object) && class_name != other.class_name)
        class_name = may_be(kinds::object) ? "" : other.class_name;
    if (other.may_be(kinds::string) && values != other.values) values = may_be(kinds::string) ? nullptr : other.values;
    if (other.may_be(kinds::instance) && !is_same_struct(structure, other.structure))
        structure = may_be(kinds::instance) ? nullptr : other.structure;
    kinds |= other.kinds;
    may_be_unset |= other.may_be_unset;
    return *this;
}

}  // namespace bide::tools::analysis
