#include "runtime/tooling/comparison.hpp"

#include "runtime/api/core.hpp"
#include "runtime/patch/compatibility.hpp"

namespace bide::tooling {
namespace {

bool can_lock(const vm::Native& native) {
    if (native.origin != vm::Native::Origin::host) return true;
    const auto& bound = *static_cast<const detail::BoundNative*>(native.data);
    return bound.callable.takes_call && bound.may_lock;
}

}  // namespace

std::vector<Error> Comparison::compile(const std::set<std::string>& names, Scripts& scripts) {
    runtime::Runtime& runtime = detail::Access::core(vm_)->runtime();
    // Earlier versions stay valid.
    for (const auto& lineage : runtime.lineages()) lineage->current = nullptr;
    runtime.scripts.forget_failures();
    std::vector<Error> errors;
    for (const std::string& name : names) {
        try {
            scripts[name] = &runtime.scripts.get(name);
        } catch (const runtime::ScriptFailure& failure) {
            errors.push_back(failure.error);
        }
    }
    return errors;
}

std::vector<Incompatibility> Comparison::compare() const {
    runtime::Runtime& runtime = detail::Access::core(vm_)->runtime();
    std::set<const vm::Script*> modules;
    for (const auto& [name, script] : old_scripts_) {
        for (const vm::Import& import : script->imports) modules.insert(import.script);
    }
    std::vector<Incompatibility> all;
    for (const auto& [name, old_script] : old_scripts_) {
        const auto found = new_scripts_.find(name);
        vm::Script* new_script = found != new_scripts_.end() ? found->second : nullptr;
        for (runtime::Finding& finding : runtime::find_incompatibilities(runtime.patches, *old_script, new_script,
                                                                         modules.contains(old_script), can_lock)) {
            all.push_back({finding.kind == runtime::Finding::Kind::stays_on_old_source, name,
                           std::string(old_script->path), finding.old_line,
                           new_script != nullptr ? std::string(new_script->path) : "", finding.new_line,
                           std::move(finding.reason)});
        }
    }
    return all;
}

}  // namespace bide::tooling
