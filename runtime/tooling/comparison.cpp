#include "runtime/tooling/comparison.hpp"

#include <algorithm>

#include "runtime/api/core.hpp"
#include "runtime/patch/compatibility.hpp"
#include "runtime/tooling/advice.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tooling {
namespace {

bool can_lock(const vm::Native& native) {
    if (native.origin != vm::Native::Origin::host) return true;
    const auto& bound = *static_cast<const detail::BoundNative*>(native.data);
    return std::ranges::any_of(
        bound.overloads, [](const detail::BoundNative* each) { return each->callable.takes_call && each->may_lock; });
}

std::string path_or_nothing(const vm::Script* script) { return script != nullptr ? std::string(script->path) : ""; }

// A whole script may be on one line, and have many findings.
Excerpt excerpt_of(const vm::Script* script, std::uint32_t line) {
    constexpr std::size_t most_bytes = 400;
    if (script == nullptr || line == 0) return {path_or_nothing(script), 0, ""};
    const std::string_view rest = std::string_view(script->source).substr(script->line_starts[line - 1]);
    std::size_t size = std::min(rest.size(), most_bytes);
    while (size < rest.size() && is_continuation(rest[size])) --size;
    std::string_view text = rest.substr(0, size);
    text = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return {std::string(script->path), line, std::string(text)};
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
    std::vector<runtime::Versions> scripts;
    for (const auto& [name, old_script] : old_scripts_) {
        const auto found = new_scripts_.find(name);
        scripts.push_back({old_script, found != new_scripts_.end() ? found->second : nullptr});
    }
    std::vector<Incompatibility> all;
    for (const runtime::Finding& finding : runtime::find_incompatibilities(runtime.patches, scripts, can_lock)) {
        const auto& [old_script, old_line, new_script, new_line] = finding.places;
        all.push_back({kind_of(finding), std::string(old_script->name()), std::string(old_script->path), old_line,
                       path_or_nothing(new_script), new_line, finding.reason.text, outcome_of(finding),
                       advice_for(finding), finding.is_lost, excerpt_of(finding.edit.old_script, finding.edit.old_line),
                       excerpt_of(finding.edit.new_script, finding.edit.new_line),
                       finding.kind == runtime::Finding::Kind::followed_function});
    }
    return all;
}

}  // namespace bide::tooling
