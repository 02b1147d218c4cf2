// Saves whose scripts have changed, whose data is deep, or whose contents are wrong behind a right checksum.
#include <cstdlib>

#include "runtime/save/save.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* counting_script = R"(
    import "lib" as lib;
    var count = 0;
    while (true) { wait_ticks(1); count++; print(lib.word(), count); }
)";

Save save_while_counting() {
    Host host;
    host.scripts = {{"main", counting_script}, {"lib", R"(fn word() { return "old"; })"}};
    host.vm.start("main");
    EXPECT_EQ(host.tick(), "old 1");
    return host.save();
}

TEST(SavedSource, GoesOnWhenItsFilesAreDeleted) {
    Host host;
    ASSERT_TRUE(host.vm.load(save_while_counting()));
    EXPECT_EQ(host.tick(), "old 2");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "old 3");
    EXPECT_TRUE(fails(host.vm.start("main"), "script"));
}

TEST(SavedSource, GoesOnWhenItsFileIsRewrittenWhileNewStartsUseTheNewOne) {
    Host host;
    host.scripts = {{"main", R"(print("new");)"}};
    ASSERT_TRUE(host.vm.load(save_while_counting()));
    host.vm.start("main");
    EXPECT_EQ(host.tick(), "new|old 2");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "old 3");
}

TEST(SavedSource, GoesOnWhenItsFileNoLongerCompiles) {
    Host host;
    host.scripts = {{"main", "while ("}};
    ASSERT_TRUE(host.vm.load(save_while_counting()));
    EXPECT_EQ(host.tick(), "old 2");
}

TEST(SavedState, AListAMillionDeepIsSavedLoadedCollectedAndPrinted) {
    Host host;
    host.run("var list = []; for (i in 1..1000000) list = [list]; wait(0); print(list);");
    ASSERT_TRUE(host.vm.load(host.save()));
    ASSERT_TRUE(host.vm.collect());
    EXPECT_TRUE(host.tick() == std::string(1'000'000, '[') + std::string(1'000'000, ']'));
}

TEST(SavedState, AClockWhoseRoundingErrorWouldTurnItBackIsRefused) {
    Host host;
    ASSERT_TRUE(host.vm.tick(0.1) && host.vm.tick(0.2));
    runtime::SaveImage image = runtime::unpack_save(*host.vm.save(), default_save_size);
    EXPECT_TRUE(host.vm.load(*Save::open(runtime::pack_save(image))));
    image.header.time = 0;
    EXPECT_TRUE(fails(host.vm.load(*Save::open(runtime::pack_save(image))), "save", "its clock is not a time"));
}

// Every kind of value, of frame slot and of lock.
constexpr const char* varied_script = R"(
    import "lib" as lib;
    const K = {f: pause, l: [1]};
    fn pause(n = wait_ticks(1)) { wait_ticks(1); return 2; }
    $all = [K, K.l, {[1]: -0.5}, len, Work, self.Hurt, args, spawn {}, current(), lib.next];
    on(self, "E", fn (x) { print(x); });
    spawn Work(self);
    spawn { print(Ask()); }
    spawn { wait(1 / 0); }
    spawn { wait_ticks(1 / 0); }
    spawn { print(lock("G")); }
    var child = spawn {
        var n = 0;
        defer { n++; }
        for (k, v in {a: 1, b: 2}) for (c in "éa") for (i in 0..1) for (x in [1]) n += i + K.f() + fn () { return n; }();
    };
    race { together { wait(0.02); await(child); } { raise(self, "E", 1); raise("G"); Work(self); } }
    print($all[5](1), $all[9](), $all);
)";

struct VariedHost : Host {
    explicit VariedHost(Allocator allocator = {})
        : Host({.allocator = allocator, .memory_cap = std::size_t{64} << 20U, .step_budget = 10'000}) {
        vm.function("Work", [](Call& call, Actor& who) { return call.lock(who, "Done"); }).on_cancel([](Actor& who) {
            ++who.health;
        });
        vm.function("Ask", [this](Call& call) { ticket = call.ticket(); });
        scripts = {{"main", varied_script}, {"lib", "var n = 0; fn next() { n++; return n; }"}};
    }

    std::string play() {
        std::string output = tick();
        vm.raise(actor, "Done");
        output += tick();
        vm.destroy(actor);
        return output += tick();
    }

    Actor actor;
    Ticket ticket;
};

/// Knows every block of script memory.
struct WatchedMemory {
    static void* allocate(void* context, std::size_t size, std::size_t /*alignment*/) {
        auto& self = *static_cast<WatchedMemory*>(context);
        ++self.requests;
        return self.blocks.emplace(static_cast<char*>(std::calloc(size, 1)), size).first->first;
    }
    static void deallocate(void* context, void* block, std::size_t /*size*/, std::size_t /*alignment*/) {
        static_cast<WatchedMemory*>(context)->blocks.erase(static_cast<char*>(block));
        std::free(block);
    }

    [[nodiscard]] std::string contents() const {
        std::string all;
        for (const auto& [block, size] : blocks) all.append(block, size);
        return all;
    }

    std::map<char*, std::size_t> blocks;
    std::size_t requests = 0;
};

TEST(Saving, ChangesNoByteOfScriptMemory) {
    WatchedMemory memory;
    VariedHost host({WatchedMemory::allocate, WatchedMemory::deallocate, &memory});
    ASSERT_TRUE(host.vm.start("main", host.actor));
    host.run(R"(
        var text = join(filled(2000, "é"), "");
        $texts = ["a{len(text)}", "a{len(text)}", text + "a", text + "b"];
        $open = inbox("Mail");
        $closed = inbox("Mail");
        for (i in 0..5) raise("Mail", i);
        cancel($closed);
        print(take($open), take($closed));
    )");
    const std::string before = memory.contents();
    const std::size_t requests = memory.requests;
    const Save save = host.save();
    EXPECT_EQ(memory.requests, requests);
    EXPECT_TRUE(memory.contents() == before);

    ASSERT_TRUE(host.vm.load(save));
    EXPECT_EQ(host.run("print(take($open), take($closed), take($open));"), "1 1 2");
}

TEST(Saving, WorksAtTheMemoryCap) {
    constexpr std::size_t cap = std::size_t{2} << 20U;
    Host host({.memory_cap = cap});
    ASSERT_EQ(host.run(R"($chain = nil; $count = 0; while (true) { $chain = [$chain, "link {$count}"]; $count++; })"),
              "!memory");
    const std::size_t used = host.vm.memory_used();
    ASSERT_GT(used, cap / 8 * 7);
    const Save save = host.save();
    EXPECT_EQ(host.vm.memory_used(), used);
    Host roomy;
    ASSERT_TRUE(roomy.vm.load(save));
    EXPECT_EQ(roomy.run(R"(print($chain[1] == "link {$count - 1}");)"), "true");
}

TEST(SavedState, NoChangedByteCrashesTheLoadOrTheRunAfterIt) {
    VariedHost host;
    Prop destroyed;
    const Status started = host.vm.start("main", host.actor, destroyed);
    ASSERT_TRUE(started) << to_text(started.error());
    host.vm.destroy(destroyed);
    const runtime::SaveImage original = runtime::unpack_save(*host.vm.save(), default_save_size);
    const std::string unbroken = host.play();
    ASSERT_TRUE(mentions(unbroken, "<gone>"));

    ObjectStore store;
    store.add(address(&host.actor), host.actor);
    const auto load = [&](const runtime::SaveImage& image) {
        return host.vm.load(*Save::open(runtime::pack_save(image)), store);
    };
    int accepted = 0;
    for (std::size_t index = 0; index < original.state.size(); ++index) {
        const int byte = original.state[index];
        // Neighbouring numbers are the likeliest to be accepted. 0xC0 is nil.
        for (const int changed : {byte + 1, byte - 1, byte ^ 4, byte == 0 ? 0xC0 : 0}) {
            runtime::SaveImage image = original;
            image.state[index] = static_cast<std::uint8_t>(changed);
            const Status loaded = load(image);
            if (!loaded) {
                ASSERT_TRUE(fails(loaded, "save")) << "byte " << index << " as " << changed;
                continue;
            }
            ++accepted;
            ASSERT_TRUE(host.vm.pending_locks() && host.vm.collect()) << "byte " << index << " as " << changed;
            host.play();
            ASSERT_TRUE(host.vm.save()) << "byte " << index << " as " << changed;
        }
    }
    EXPECT_GT(accepted, 0);
    host.actor = {};
    host.take();
    ASSERT_TRUE(load(original));
    EXPECT_EQ(host.play(), unbroken);
}

}  // namespace
}  // namespace bide::tests
