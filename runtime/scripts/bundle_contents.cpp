#include "runtime/scripts/bundle_contents.hpp"

#include "vm/hash.hpp"

namespace bide::runtime {

SharedSource BundleContents::share(uint64_t hash, std::string_view source) {
    if (const SharedSource known = find(hash)) return *known == source ? known : nullptr;
    return by_hash_.emplace(hash, std::make_shared<const std::string>(source)).first->second;
}

bool BundleContents::add_current(std::string_view name, std::string_view source) {
    const SharedSource shared = share(vm::hash_text(source), source);
    if (shared != nullptr) scripts_[std::string{name}].current = shared;
    return shared != nullptr;
}

bool BundleContents::add_earlier(std::string_view name, std::string_view source) {
    const uint64_t hash = vm::hash_text(source);
    const SharedSource shared = share(hash, source);
    if (shared == nullptr) return false;
    Versions& versions = scripts_[std::string{name}];
    if (shared != versions.current) versions.earlier.emplace(hash, shared);
    return true;
}

std::optional<Source> BundleContents::load(std::string_view name) const {
    if (const auto script = scripts_.find(name); script != scripts_.end() && script->second.current != nullptr)
        return Source{*script->second.current, script->first + ".bide"};
    if (const auto catalogue = catalogues.find(name); catalogue != catalogues.end())
        return Source{catalogue->second, catalogue->first};
    return std::nullopt;
}

SharedSource BundleContents::find(uint64_t hash) const {
    const auto found = by_hash_.find(hash);
    return found != by_hash_.end() ? found->second : nullptr;
}

}  // namespace bide::runtime
