#include "tests/properties/streaming.hpp"

#include <algorithm>

#include "runtime/api/core.hpp"
#include "tests/properties/program.hpp"
#include "tools/stage/stage.hpp"

namespace bide::properties {
namespace {

runtime::Scheduler& scheduler_of(Performance& performance) {
    return detail::Access::core(performance.vm())->scheduler();
}

std::vector<tools::Sprite*> sprites_of(Performance& performance) {
    std::vector<tools::Sprite*> sprites;
    for (const runtime::ObjectSlot* object : scheduler_of(performance).objects.by_serial()) {
        if (object->type->name->view() == "Sprite")
            sprites.push_back(reinterpret_cast<tools::Sprite*>(static_cast<std::uintptr_t>(object->pointer)));
    }
    return sprites;
}

class Streaming {
public:
    Streaming(const std::string& program, std::uint64_t seed, TestChecks way, Census* census)
        : paused_(program, seed, {}), stowed_(program, seed, way), way_(way), dice_(seed), census_(census) {
        paused_.answers_the_paused = stowed_.answers_the_paused = false;
        // A stowed process of a mod runs no `defer` block when that is removed, and a paused one does.
        paused_.removal_period = stowed_.removal_period = 0;
    }

    StreamingLogs play() {
        for (std::uint64_t tick = 1; tick <= ticks_to_play; ++tick) {
            for (std::size_t index = 0; index < parcels_.size(); ++index) direct_guest(index);
            if (dice_.below(3) == 0) stream_sprites();
            if (dice_.below(6) == 0) must_succeed(stowed_.vm().collect(), "collecting");
            if (dice_.below(6) == 0) stowed_.reload(way_);
            StreamingLogs so_far{paused_.log(), stowed_.log()};
            paused_.play_to(tick);
            stowed_.play_to(tick);
            if (has_put_off_a_cancel()) return so_far;
        }
        return {paused_.log(), stowed_.log()};
    }

    // Every parcel that is out must still come back, to a state that goes on and loads.
    void restore_without_child() {
        stowed_.remove_child(dice_.below(2) == 0);
        for (std::size_t index = 0; index < parcels_.size(); ++index) {
            if (parcels_.at(index).empty()) continue;
            if (dice_.below(2) == 0) stowed_.reload(way_);
            restore_guest(index);
        }
        stowed_.play_to(stowed_.vm().ticks() + 3);
        stowed_.reload(way_);
    }

private:
    bool has_put_off_a_cancel() {
        for (const auto* each = scheduler_of(stowed_).processes.oldest; each != nullptr; each = each->newer) {
            if (each->is_stub() && each->cancel_requested) return true;
        }
        return false;
    }

    // A guest comes back as the other of its two objects.
    void restore_guest(std::size_t index) {
        const Guest& former = guests.at((2 * index) + sides_.at(index));
        sides_.at(index) ^= 1U;
        ObjectStore store;
        store.add(reinterpret_cast<std::uintptr_t>(&former), guests.at((2 * index) + sides_.at(index)));
        restore(std::exchange(parcels_.at(index), {}), store);
    }

    void direct_guest(std::size_t index) {
        Guest& first = guests.at(2 * index);
        Guest& present = guests.at((2 * index) + sides_.at(index));
        std::vector<std::uint8_t>& parcel = parcels_.at(index);
        const std::size_t action = dice_.below(4);
        if (action == 0 && parcel.empty()) {
            must_succeed(paused_.vm().pause_owned(first), "pausing");
            parcel = stow({present});
        } else if (action == 0) {
            must_succeed(paused_.vm().resume_owned(first), "resuming");
            restore_guest(index);
        } else if (action == 1 && std::ranges::all_of(parcels_, &std::vector<std::uint8_t>::empty)) {
            const bool is_start = dice_.below(2) == 0;
            for (const auto& [performance, guest] : {std::pair{&paused_, &first}, std::pair{&stowed_, &present}}) {
                Vm& vm = performance->vm();
                must_succeed(is_start ? vm.start("child", guest, *vm.global("list"))
                                      : vm.call_for(guest, *vm.global("function"), {2}),
                             "giving a guest work");
            }
        }
    }

    // Scripts use these all the time, so they are back before the next tick.
    void stream_sprites() {
        const std::vector<tools::Sprite*> held = sprites_of(paused_);
        for (tools::Sprite* sprite : held) must_succeed(paused_.vm().pause_owned(sprite), "pausing");
        for (tools::Sprite* sprite : held) must_succeed(paused_.vm().resume_owned(sprite), "resuming");
        const std::vector<tools::Sprite*> sprites = sprites_of(stowed_);
        const std::vector<std::uint8_t> parcel = stow({sprites.begin(), sprites.end()});
        must_succeed(stowed_.vm().collect(), "collecting");
        ObjectStore store;
        for (tools::Sprite* sprite : sprites) store.add(reinterpret_cast<std::uintptr_t>(sprite), sprite);
        restore(parcel, store);
    }

    std::vector<std::uint8_t> stow(const std::vector<ObjectRef>& owners) {
        const Result<std::vector<std::uint8_t>> parcel = stowed_.vm().stow(owners);
        must_succeed(parcel, "stowing");
        return *parcel;
    }

    void restore(const std::vector<std::uint8_t>& parcel, const ObjectStore& store) {
        if (census_ != nullptr) take_census_of_parcels(stowed_.vm(), *census_);
        must_succeed(stowed_.vm().restore(parcel, store), "restoring");
    }

    Performance paused_;
    Performance stowed_;
    TestChecks way_;
    Dice dice_;
    Census* census_;
    std::array<std::vector<std::uint8_t>, guests.size() / 2> parcels_;  // Empty for a guest that is in.
    std::array<std::size_t, guests.size() / 2> sides_{};
};

}  // namespace

StreamingLogs play_streaming(const std::string& program, std::uint64_t seed, TestChecks way, Census* census) {
    Streaming streaming(program, seed, way, census);
    StreamingLogs logs = streaming.play();
    streaming.restore_without_child();
    return logs;
}

}  // namespace bide::properties
