#pragma once

#include <algorithm>

#include "compiler/compiler.hpp"

namespace bide::compiler {

// What a script's names and imports meant when it was first compiled, for reading its source again.
class RecordedSurroundings final : public Surroundings {
public:
    explicit RecordedSurroundings(vm::Memory& memory) : imports{&memory}, meanings{&memory} {}
    RecordedSurroundings(vm::Memory& memory, const vm::Script& script) : RecordedSurroundings{memory} {
        imports.assign(script.imports.begin(), script.imports.end());
        for (const vm::FreeName& free : script.free_names) meanings.emplace(free.name, free.meaning);
    }

    vm::Value find(vm::String* name) override {
        const auto found = meanings.find(name);
        return found != meanings.end() ? found->second : vm::Value::absent();
    }
    void offer_names(NearestName& /*nearest*/) override {}
    Import import(std::string_view name) override {
        const auto found = std::ranges::find(imports, name, [](const vm::Import& each) { return each.name->view(); });
        return found != imports.end() ? Import{found->script} : Import{nullptr, "the import is not in the save"};
    }

    // Whether the script was compiled with the same meanings.
    bool fits(const vm::Script& script) {
        return std::ranges::equal(script.imports, imports) &&
               std::ranges::all_of(script.free_names,
                                   [this](const vm::FreeName& free) { return find(free.name) == free.meaning; });
    }

    vm::Vector<vm::Import> imports;
    vm::HashMap<vm::String*, vm::Value> meanings;
};

}  // namespace bide::compiler
