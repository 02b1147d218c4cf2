#include "runtime/tooling/resolving.hpp"

#include "runtime/api/core.hpp"

namespace bide::tooling {

Environment::Environment(Vm& vm) : runtime_(detail::Access::core(vm)->runtime()) {}

std::size_t Environment::deepest_import() { return runtime::ScriptCache::deepest_import; }

vm::Machine& Environment::machine() const { return runtime_; }

const compiler::Intrinsics& Environment::intrinsics() const { return runtime_.intrinsics; }

base::DialogueFunctions Environment::dialogue() const { return runtime_.dialogue; }

vm::Value Environment::meaning_of(vm::String* name) const { return runtime_.scripts.meaning_of(name); }

Provided Environment::provided() const {
    Provided all;
    const auto provide = [&](vm::String* name) {
        if (const vm::Value value = meaning_of(name); !value.is_absent()) all.emplace(name->view(), value);
    };
    for (const auto& [name, value] : runtime_.built_ins) provide(name);
    for (const auto& [name, native] : runtime_.natives) provide(name);
    for (const auto& [name, value] : runtime_.host_constants) provide(name);
    return all;
}

void Environment::offer_names(compiler::NearestName& nearest) const { runtime_.offer_names(nearest); }

bool Environment::is_namespace(vm::String* name) const { return runtime_.namespaces.contains(name); }

Result<vm::Script*> Environment::script(std::string_view name) const {
    try {
        return &runtime_.scripts.get(name);
    } catch (const runtime::ScriptFailure& failure) {
        return failure.error;
    }
}

Error current_error() noexcept { return detail::current_error(); }

}  // namespace bide::tooling
