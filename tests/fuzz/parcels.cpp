// Stows what any script owns, and restores that parcel or a forged one.
#include "runtime/api/core.hpp"
#include "runtime/save/parcel.hpp"
#include "tests/fuzz/harness.hpp"
#include "tools/stage/stage.hpp"

namespace bide::fuzz {

namespace {

/// A run whose `main` has an owner, and has been stowed unless `parcel` is empty.
struct StowedRun : Run {
    explicit StowedRun(std::string_view input) : Run(split_scripts(input)) {
        if (!player.compile("main")) return;
        Vm& vm = player.vm();
        scripts["owner"] = "return CreateSprite(\"owner\");";
        const Result<Process> maker = vm.start("owner");
        if (!maker) return;
        const Value owner = *maker->result();
        tools::Sprite* const sprite = *owner.as<tools::Sprite*>();
        if (!vm.start("main", owner)) return;
        play(1);
        const Result<Object> living = owner.as<Object>();
        if (has_met_limit || !living) return;
        store.add(*vm.pointer(*living), sprite);
        const Result<Bytes> stowed = vm.stow({*living});
        expect(stowed || is_limit(Status(stowed.error())), "anything can be stowed", stowed.error().message);
        if (stowed) parcel = *stowed;
    }

    ObjectStore store;
    Bytes parcel;
};

}  // namespace

std::string parcel_seed(std::string_view scripts) {
    StowedRun run(scripts);
    if (run.parcel.empty() || run.player.vm().processes()->empty()) return {};
    const Bytes items = items_of_save(run.parcel);
    return std::string(scripts).append(patch_mark).append(items.begin(), items.end());
}

void fuzz_parcels(std::string_view input) {
    const std::size_t mark = input.find(patch_mark);
    StowedRun run(input.substr(0, mark));
    if (run.parcel.empty()) return;
    Vm& vm = run.player.vm();
    if (input.size() % 2 == 0) (void)vm.collect();
    if (mark != std::string_view::npos) {
        const Bytes forged = save_of_items(input.substr(mark + patch_mark.size()), "bide-parcel");
        expect(!vm.restore(forged, run.store), "a parcel that is not out is refused");
        // As a forged save would.
        const runtime::Parcel& out = detail::Access::core(vm)->scheduler().parcels.all().at(1);
        const std::uint64_t honest =
            std::exchange(const_cast<runtime::Parcel&>(out).hash, runtime::hash_of_parcel(forged));
        if (vm.restore(forged, run.store)) {
            run.parcel.clear();
        } else {
            const_cast<runtime::Parcel&>(out).hash = honest;
        }
    }
    if (!run.parcel.empty()) {
        const Status restored = vm.restore(run.parcel, run.store);
        expect(restored || is_limit(restored), "what was stowed can be restored", restored.error().message);
    }
    (void)vm.pending_locks();
    run.play(3);
    (void)vm.collect();
    if (!save_and_load(run)) return;
    for (const Process& process : *run.player.vm().processes()) run.player.vm().cancel(process);
}

}  // namespace bide::fuzz
