// A host that streams its Actors out and in, with the verifiers on.
#pragma once

#include <deque>

#include "runtime/api/core.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {

struct Stowed {
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint64_t> pointers;
};

struct Streamer : Host {
    explicit Streamer(Options options = {}) : Host(std::move(options)) {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        vm.function("Ask", [this](Call& call, const std::string& /*what*/) { ticket = call.ticket(); })
            .on_resume([](Call& call, const std::string& what) { return what + "=" + *call.payload().text(); })
            .on_cancel([this](const std::string& what) { note("never mind " + what); });
        vm.fiber("Count", {}, [](Fiber& fiber, int rounds) -> Result<int> {
            for (int round = 0; round < rounds; ++round) {
                if (const Result<Value> waited = fiber.call("wait_ticks", 1); !waited) return waited.error();
            }
            return rounds;
        });
    }

    Actor& actor() { return actors.emplace_back(); }

    Stowed stow(std::initializer_list<Actor*> owners) {
        Stowed stowed;
        for (const Actor* owner : owners) stowed.pointers.push_back(address(owner));
        const auto bytes = vm.stow(std::vector<ObjectRef>(owners.begin(), owners.end()));
        EXPECT_TRUE(bytes) << bytes.error().message;
        stowed.bytes = *bytes;
        return stowed;
    }

    /// Onto new Actors, which are then the last.
    Result<LoadReport> restore(const Stowed& stowed, const LoadOptions& options = {}) {
        ObjectStore store;
        for (const std::uint64_t pointer : stowed.pointers) store.add(pointer, actor());
        return vm.restore(stowed.bytes, store, options);
    }

    /// Each Actor keeps its place.
    Result<LoadReport> save_and_load(bool in_steps = false) {
        ObjectStore store;
        for (Actor& each : actors) store.add(address(&each), each);
        return in_steps ? vm.finish_load(*vm.begin_load(save(), store)) : vm.load(save(), store);
    }

    std::string ticks(int count) {
        for (; count > 1; --count) vm.tick(1.0 / 60);
        return tick();
    }

    std::deque<Actor> actors;
    Ticket ticket;
};

/// What happens while a parcel is out.
enum class Meanwhile : std::uint8_t { nothing, collection, load, load_in_steps };

class WhileStowed : public testing::TestWithParam<Meanwhile> {
protected:
    void pass_time() {
        if (GetParam() == Meanwhile::nothing) return;
        const Status passed = GetParam() == Meanwhile::collection
                                  ? host.vm.collect()
                                  : Status(host.save_and_load(GetParam() == Meanwhile::load_in_steps));
        EXPECT_TRUE(passed) << passed.error().message;
    }

    void restore(const Stowed& stowed) {
        pass_time();
        const Result<LoadReport> restored = host.restore(stowed);
        ASSERT_TRUE(restored) << restored.error().message;
        report = *restored;
    }

    Streamer host;
    Actor& npc = host.actor();
    LoadReport report;
};

}  // namespace bide::tests
