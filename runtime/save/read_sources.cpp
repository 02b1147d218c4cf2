#include <algorithm>

#include "compiler/compiler.hpp"
#include "compiler/syntax/comments.hpp"
#include "compiler/syntax/source_text.hpp"
#include "runtime/save/reader.hpp"
#include "vm/hash.hpp"
#include "vm/text.hpp"

// Where the source of a saved script comes from, and whether it may run.
namespace bide::runtime {

// With a bundle, the text that runs outside a sandbox is always the game's own. So a hash only chooses among those, and
// to forge one gains nothing.
Reader::SavedSource Reader::saved_source(std::string_view name, const vm::Script* present) {
    const bool has_bundle = runtime_.scripts.bundle() != nullptr;
    const auto refuse = [&](uint64_t hash) {
        refuse_save("the save needs version {:016x} of the script {}, which {}", hash, vm::quote(name),
                    has_bundle ? "is not in the bundle" : "only the bundle that it was made with has");
    };
    if (has(FormatChange::bundles) && input_.skip_nil()) {
        const uint64_t hash = input_.count();
        const SharedSource own = source_by_hash(name, hash);
        if (own == nullptr) refuse(hash);
        return {own, *own, true};
    }
    const SharedSource& carried = image_.sources[input_.below(image_.sources.size())];
    require(carried->size() <= compiler::largest_source, "a script is too large");
    if (ScriptCache::is_internal(name)) {
        require(!(has_bundle || options_.refuse_saved_source) || ScriptCache::internal_source(name) == *carried,
                "it holds source under a name that only Bide uses");
    }
    const SharedSource text = without_comments(carried, present);
    const bool is_of_a_mod = runtime_.sandboxes.number_of(name) != 0 || mod_removal().takes(name);
    if (has_bundle && !for_inspection_ && !is_of_a_mod) {
        const uint64_t hash = vm::hash_text(*text);
        const SharedSource own = source_by_hash(name, hash);
        if (own == nullptr || *own != *text) refuse(hash);
    }
    return {text, *carried, false};
}

// From the library, the bundle, or a script of that name that the game has loaded. Null if none has it.
SharedSource Reader::source_by_hash(std::string_view name, uint64_t hash) const {
    if (ScriptCache::is_internal(name)) {
        std::string helper = ScriptCache::internal_source(name);
        if (helper.empty() || vm::hash_text(helper) != hash) return nullptr;
        return std::make_shared<const std::string>(std::move(helper));
    }
    if (const BundleContents* bundle = runtime_.scripts.bundle()) {
        if (SharedSource bundled = bundle->find(hash)) return bundled;
    }
    for (const auto& script : runtime_.scripts_in_use()) {
        if (script->source_hash == hash && script->name() == name) return script->shared_source;
    }
    return nullptr;
}

// Otherwise a save could have the game's own code call a mod's in place of a module.
void Reader::check_import(std::string_view importer, std::string_view written, const vm::Script& module) const {
    if (runtime_.scripts.bundle() == nullptr || module.lineage->sandbox == 0 || module.is_bundled) return;
    require(written == module.name() || runtime_.sandboxes.number_of(importer) != 0,
            "a script of the game imports a mod's in place of another");
}

SharedSource Reader::without_comments(const SharedSource& source, const vm::Script* present) const {
    if (present != nullptr && std::string_view{present->source} == *source) return source;
    vm::Text text{*source, &runtime_.memory};
    compiler::blank_comments(text);
    return std::string_view{text} == *source ? source : std::make_shared<const std::string>(text);
}

// A save that holds comments has them in its fingerprints too. This gives today's for the same version, where that is
// the saved one or the present one.
uint64_t Reader::updated_fingerprint(uint64_t saved, const vm::Script& script, std::string_view written,
                                     const vm::Script* present) {
    if (has(FormatChange::blank_comments)) return saved;
    if (saved == commented_fingerprint(script, vm::hash_text(written))) return script.fingerprint;
    const bool is_present =
        present != nullptr && present != &script && saved == commented_fingerprint(*present, present->written_hash);
    return is_present ? present->fingerprint : saved;
}

// The compiler bounds how deep the imports of a present script nest, and those of a saved one are known already.
uint64_t Reader::commented_fingerprint(const vm::Script& script, uint64_t written_hash) {
    const uint64_t found = compiler::fingerprint_of(script, written_hash, [this](const vm::Script& import) {
        const auto known = commented_fingerprints_.find(&import);
        return known != commented_fingerprints_.end() ? known->second
                                                      : commented_fingerprint(import, import.written_hash);
    });
    return commented_fingerprints_[&script] = found;
}

}  // namespace bide::runtime
