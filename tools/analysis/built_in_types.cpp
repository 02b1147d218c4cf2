#include "tools/analysis/built_in_types.hpp"

#include <unordered_map>

namespace bide::tools::analysis {
namespace {

Kinds kinds_among(const std::vector<Type>& types) {
    Kinds all = 0;
    for (const Type type : types) all |= kind_of(type);
    return all;
}

BuiltInType type_of_row(const tooling::BuiltInDescription& row) {
    BuiltInType type{row, row.trait, row.result.empty() ? kinds::any : kinds_among(row.result)};
    for (const std::vector<tooling::BuiltInParameter>& form : row.forms) {
        if (form.empty()) continue;
        type.parameters.clear();
        for (const tooling::BuiltInParameter& parameter : form) type.parameters.push_back(kinds_among(parameter.types));
    }
    if (row.forms.back().empty() || row.forms.back().back().name != "...") type.parameters.push_back(0);
    return type;
}

}  // namespace

const BuiltInType* built_in_type(const Node& callee) {
    static const std::unordered_map<std::string_view, BuiltInType> all = [] {
        std::unordered_map<std::string_view, BuiltInType> types;
        for (const tooling::BuiltInDescription& each : tooling::built_ins())
            types.emplace(each.name, type_of_row(each));
        return types;
    }();
    const auto found = all.find(built_in_of(callee));
    return found != all.end() ? &found->second : nullptr;
}

}  // namespace bide::tools::analysis
