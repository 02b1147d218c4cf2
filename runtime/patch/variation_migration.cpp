#include "runtime/patch/variation_migration.hpp"

#include <algorithm>
#include <tuple>

#include "compiler/patch/patch.hpp"

namespace bide::runtime {

Variations::Place current_place(Patches& patches, const Variations::Place& place) {
    if (place.script == nullptr || !place.script->is_superseded) return place;
    // Working out a patch is no work of the script's.
    const vm::SeparateBudget budget{patches.machine().meter, vm::Meter::unlimited};
    compiler::Patch* patch = patches.to_current(*place.script);
    const compiler::Match::Pair* pair = patch != nullptr ? patch->successor(place.offset) : nullptr;
    if (pair == nullptr) return place;
    if (const std::string_view id = compiler::id_of_choice(*pair->new_node); !id.empty())
        return {.id = patches.machine().strings.pin(id)};
    return {.script = &pair->new_outline->script, .offset = pair->new_node->at};
}

void migrate_variations(Patches& patches, Variations& variations, bool has_old_code) {
    vm::Vector<Variations::Key> olds{&patches.machine().memory};
    for (const auto& [key, memory] : variations.all) {
        if (key.place.script != nullptr && key.place.script->is_superseded) olds.push_back(key);
    }
    // Where two come to one place the first is kept, which must not depend on addresses.
    std::ranges::sort(olds, {}, [](const Variations::Key& key) {
        return std::tuple{key.place.script->fingerprint, key.place.offset};
    });
    for (const Variations::Key& key : olds) {
        const Variations::Place place = current_place(patches, key.place);
        if (place.script != key.place.script) {
            auto moving = variations.all.extract(key);
            moving.key().place = place;
            variations.all.insert(std::move(moving));
        } else if (!has_old_code && patches.to_current(*key.place.script) != nullptr) {
            variations.all.erase(key);
        }
    }
}

}  // namespace bide::runtime
