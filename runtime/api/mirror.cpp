#include "runtime/api/mirror.hpp"

#include <algorithm>

#include "runtime/built_ins/built_ins.hpp"
#include "runtime/patch/mod_removal.hpp"

namespace bide::detail {

Mirror::Mirror(Core& core) : core_(core), revision_(core.revision), runtime_(core.make_runtime()) {
    const runtime::Runtime& original = core.runtime();
    runtime_->is_aside = true;
    runtime_->heap.verifier = original.heap.verifier;
    runtime_->tally = original.tally;
    runtime_->scripts.language_version = original.scripts.language_version;
    runtime_->scripts.may_relink = original.scripts.may_relink;
    for (const auto& [key, bound] : core.classes()) copy_class(bound);
    copy_vocabulary(original);
    for (const auto& lineage : original.lineages()) {
        const vm::Script* script = lineage->current;
        if (script == nullptr || script->is_internal) continue;
        scripts_.emplace(script->name(), NotedScript{std::string(script->path), script->shared_source,
                                                     script->written_hash, script->import_depth});
    }
    if (core.languages == nullptr) return;
    // A patch may give a variable a String with a Text in it.
    languages_ = std::make_unique<runtime::Languages>(runtime_->scripts, runtime_->options);
    languages_->follow(*core.languages);
    runtime_->messages.translator = languages_.get();
}

void Mirror::copy_vocabulary(const runtime::Vocabulary& original) {
    // Every member is named, so that a new one does not compile until it has been thought of here.
    const auto& [built_ins, hidden_built_ins, natives, host_constants, namespaces, intrinsics, dialogue, sandboxes] =
        original;
    for (const auto& [name, native] : natives) {
        if (native->origin == vm::Native::Origin::host) runtime_->natives.emplace(pin(name), copy_native(native));
    }
    for (const auto& [name, value] : host_constants) {
        runtime_->host_constants.emplace(pin(name),
                                         value.is<vm::String>() ? vm::Value::of(pin(value.as<vm::String>())) : value);
    }
    for (vm::String* name : namespaces) runtime_->namespaces.insert(pin(name));
    runtime_->dialogue = {runtime_->strings.pin(dialogue.line)->view(), runtime_->strings.pin(dialogue.choose)->view()};
    runtime_->sandboxes = sandboxes;
    runtime::apply_sandboxes(*runtime_);
}

vm::Class* Mirror::copy_class(const BoundClass& bound) {
    if (const auto found = classes_.find(&bound); found != classes_.end()) return found->second;
    const vm::Class& original = *bound.type;
    vm::Class* copy =
        runtime_->define_class(original.name->view(), bound.base != nullptr ? copy_class(*bound.base) : nullptr);
    copy->extent = original.extent;
    copy->data = original.data;
    classes_.emplace(&bound, copy);
    for (const auto& [name, member] : original.members) {
        const auto& [method, getter, setter] = member;
        copy->members.emplace(pin(name), vm::Member{copy_native(method), copy_native(getter), copy_native(setter)});
    }
    return copy;
}

vm::Native* Mirror::copy_native(const vm::Native* original) {
    if (original == nullptr) return nullptr;
    vm::Native* copy = runtime_->make_native(original->name->view(), original->origin, original->entry, 0, 0);
    // All but its header and its pointers is the same.
    vm::Native fields = *original;
    static_cast<vm::Cell&>(fields) = *copy;
    fields.name = copy->name;
    if (fields.owner != nullptr) fields.owner = class_of(*static_cast<const BoundClass*>(fields.owner->data));
    *copy = fields;
    for (const BoundNative* overload : bound_of(*original).overloads) natives_.emplace(overload, copy);
    return copy;
}

runtime::Runtime& Mirror::prepare() {
    std::vector<const decltype(scripts_)::value_type*> in_order;
    in_order.reserve(scripts_.size());
    for (const auto& entry : scripts_) in_order.push_back(&entry);
    // Each finds its imports there already.
    std::ranges::sort(in_order, {}, [](const auto* entry) {
        return std::pair(entry->second.import_depth, std::string_view(entry->first));
    });
    for (const auto* entry : in_order) {
        try {
            runtime_->scripts.provide(entry->first, entry->second.path, *entry->second.source,
                                      entry->second.written_hash);
        } catch (const runtime::ScriptFailure&) {  // NOLINT(bugprone-empty-catch): `is_current` finds it missing.
        }
    }
    return *runtime_;
}

// A script also compiles otherwise if one of its names was bound only after its first compilation.
bool Mirror::is_current(std::span<const std::string> removed_mods) const {
    const runtime::ModRemoval removal{core_.scheduler(), removed_mods};
    return revision_ == core_.revision && std::ranges::all_of(core_.runtime().lineages(), [&](const auto& lineage) {
               const std::string_view name = lineage->name->view();
               if (removal.takes(name)) return true;
               const vm::Lineage* twin = runtime_->find_lineage(name);
               const vm::Script* copy = twin != nullptr ? twin->current : nullptr;
               const vm::Script* original = lineage->current;
               if (original == nullptr || copy == nullptr) return !scripts_.contains(name);
               return original->fingerprint == copy->fingerprint && original->dialogue == copy->dialogue;
           });
}

void Mirror::swap_in() noexcept {
    for (BoundNative& bound : core_.natives()) {
        // One whose binding failed halfway belongs to nothing.
        const auto found = natives_.find(&bound);
        bound.native = found != natives_.end() ? found->second : nullptr;
    }
    for (auto& [key, bound] : core_.classes()) bound.type = classes_.find(&bound)->second;
    runtime_->asserts_run = core_.runtime().asserts_run;
    core_.swap_runtime(runtime_);
}

}  // namespace bide::detail
