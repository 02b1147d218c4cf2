// The part of a Session that goes from room to room, and stows those that are to be kept.
#include <algorithm>
#include <utility>

#include "engine/session.hpp"

namespace sample {

// A kept room's file is read too, so that there is a room to fall back on if its parcel is refused.
void Session::change_room() {
    const RoomChange change = *std::exchange(world.room_change, std::nullopt);
    bide::Result<Scene> scene = content.scene_of(change.room);
    if (!scene) return report(scene);
    run_hook(world.scene.script, "left", nullptr, {});
    if (!world.keeps_room || !stow_room()) {
        for (const auto& entity : world.scene.entities) entity->is_leaving = true;
        remove_leavers();
        // The old room's processes run their defer blocks now, and what any of that has spawned goes with it.
        report(vm.run_ready());
    }
    for (const auto& entity : std::exchange(world.arrivals, {})) report(vm.destroy(*entity));
    walkers.clear();
    world.hud.boss = {};
    if (!restore_room(change)) present(change, std::move(*scene));
}

void Session::present(const RoomChange& change, Scene scene) {
    world.room = change.room;
    world.keeps_room = false;
    world.scene = std::move(scene);
    world.camera = {world.scene.width() / 2.0, world.scene.height() / 2.0};
    run_first_hooks(0);
    run_hook(world.scene.script, "presented", nullptr, change.entrance);
}

bool Session::stow_room() {
    auto kept = std::make_shared<KeptRoom>();
    std::vector<bide::ObjectRef> owners;
    for (const auto& entity : world.scene.entities) {
        owners.emplace_back(*entity);
        kept->pointers.push_back(*vm.pointer(*entity));
    }
    bide::Result<std::vector<std::uint8_t>> parcel = vm.stow(owners);
    report(parcel);
    if (!parcel) return false;

    // Whoever was speaking may have gone into the parcel, and must not be left waiting for an answer.
    const std::vector<bide::PendingLock> locks = *vm.pending_locks();
    if (std::ranges::none_of(locks, [](const bide::PendingLock& lock) { return lock.ticket.pending(); }))
        dismiss_dialogue();
    texts.hold("goal of " + world.room, texts.take("goal"));
    texts.hold("boss of " + world.room, texts.take("boss"));
    world.hud.goal.clear();
    kept->name = world.room;
    kept->scene = std::move(world.scene);
    kept->camera = world.camera;
    kept->boss = world.hud.boss;
    kept->parcel.bytes = std::move(*parcel);
    world.kept_rooms.push_back(std::move(kept));
    return true;
}

bool Session::restore_room(const RoomChange& change) {
    const auto found = std::ranges::find(world.kept_rooms, change.room, &KeptRoom::name);
    if (found == world.kept_rooms.end()) return false;
    const std::shared_ptr<const KeptRoom> kept = std::move(*found);
    world.kept_rooms.erase(found);

    // The scene is copied, as a rewind may want the kept room again.
    Scene scene = kept->scene;
    bide::ObjectStore store;
    for (std::size_t index = 0; index < scene.entities.size(); ++index)
        store.add(kept->pointers[index], *scene.entities[index]);
    const bide::Status restored = vm.restore(kept->parcel.bytes, store);
    report(restored);
    if (!restored) return false;

    world.room = change.room;
    world.keeps_room = true;
    world.scene = std::move(scene);
    world.camera = kept->camera;
    world.hud.boss = kept->boss;
    world.hud.goal = texts.hold("goal", texts.take("goal of " + world.room));
    texts.hold("boss", texts.take("boss of " + world.room));
    report(take_up_locks());
    run_hook(world.scene.script, "returned", nullptr, change.entrance);
    return true;
}

}  // namespace sample
