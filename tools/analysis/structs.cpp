#include "tools/analysis/structs.hpp"

#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {

StructIndex index_struct(const Node& declaration) {
    const vm::Structure& structure = *declaration.symbol->function->structure;
    StructIndex index;
    for (const auto* members : {&structure.fields, &structure.methods}) {
        for (const StructMember& member : *members) index.members.emplace(member.name->view(), &member);
    }
    index.is_whole = index.members.size() == declaration.children().size();
    return index;
}

const StructIndex& index_of(const vm::Structure& structure) {
    return static_cast<const Exports*>(structure.script)->structs.at(&structure);
}

const StructMember* find_member(const KnownType& owner, std::string_view name) {
    if (owner.sure_struct() == nullptr) return nullptr;
    const auto& members = index_of(*owner.structure).members;
    const auto found = members.find(name);
    return found != members.end() ? found->second : nullptr;
}

bool is_same_struct(const vm::Structure* one, const vm::Structure* other) {
    if (one == nullptr || other == nullptr) return one == other;
    return one->name == other->name && one->script->lineage == other->script->lineage;
}

}  // namespace bide::tools::analysis
