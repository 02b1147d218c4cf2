// Allocators, caps and budgets.
#include <limits>
#include <new>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

/// Checks that every block comes back as it was given, and fails from a chosen allocation on.
struct CountingAllocator {
    static void* allocate(void* context, std::size_t size, std::size_t alignment) {
        auto& self = *static_cast<CountingAllocator*>(context);
        const std::size_t call = self.calls++;
        if (self.fails_once ? call == self.first_failure : call >= self.first_failure) return nullptr;
        void* block = ::operator new(size, std::align_val_t{alignment});
        self.blocks[block] = {size, alignment};
        return block;
    }

    static void deallocate(void* context, void* block, std::size_t size, std::size_t alignment) {
        auto& self = *static_cast<CountingAllocator*>(context);
        EXPECT_EQ(self.blocks[block], std::pair(size, alignment));
        self.blocks.erase(block);
        ::operator delete(block, std::align_val_t{alignment});
    }

    Options options() { return {.allocator = {allocate, deallocate, this}}; }
    void fail_after(std::size_t more) { first_failure = calls + more; }
    [[nodiscard]] bool has_failed() const { return calls > first_failure; }
    void recover() { first_failure = std::numeric_limits<std::size_t>::max(); }

    std::map<void*, std::pair<std::size_t, std::size_t>> blocks;
    std::size_t calls = 0;
    std::size_t first_failure = std::numeric_limits<std::size_t>::max();
    bool fails_once = false;
};

constexpr const char* busy_script = R"(
    var items = [];
    on("Add", fn (n) { push(items, {name: "item {n}", parts: filled(n * 40, n)}); });
    for (i in 0..20) raise("Add", i);
    together { wait_ticks(1); { defer { $done = true; } await(spawn { wait(0.01); }); } }
    print(len(items));
)";

TEST(Memory, EachAllocationMayFailAndTheVmGoesOn) {
    for (std::size_t allowed = 0;; ++allowed) {
        SCOPED_TRACE(allowed);
        CountingAllocator allocator;
        allocator.fail_after(allowed);
        bool failed = false;
        {
            Host host(allocator.options());
            const bool made = host.vm.status().ok();
            const Result<Process> started = host.start(busy_script);
            ASSERT_TRUE(started || started.error().kind == "memory") << started.error().message;
            const std::string output = host.tick();
            failed = allocator.has_failed();
            allocator.recover();
            if (!failed) {
                EXPECT_EQ(output, "20");
            } else if (made) {
                EXPECT_EQ(host.run("print([1]);"), "[1]");
            }
        }
        ASSERT_TRUE(allocator.blocks.empty());
        if (!failed) break;
    }
}

// Under the collector's stress each value is an allocation of its own, so each is seen to fail.
TEST(Memory, EachValueMayFailOnceOrForGood) {
    constexpr const char* script = R"(
        fn label(n = 1) { return "item {[n]}"; }
        const TABLE = {make: label};
        var seen = {};
        on("Add", fn (n) { seen[TABLE.make(n)] = split("b a", " "); });
        raise("Add", 2);
        race { { defer { $left = true; } lock("Never"); } await(spawn wait(0)); }
        for (key, words in seen) sort(words, fn (a, b) { return a < b; });
        try { seen.missing.x = 1; } catch (e) { print(seen, e.kind, $left); }
    )";
    const std::string expected = R"({"item [2]": ["a", "b"]} type true)";
    for (const bool once : {false, true}) {
        for (std::size_t allowed = 0;; ++allowed) {
            SCOPED_TRACE(allowed);
            CountingAllocator allocator{.fails_once = once};
            Options options = allocator.options();
            options.collector_stress = true;
            bool failed = false;
            {
                Host host(options);
                allocator.fail_after(allowed);
                const Result<Process> started = host.start(script);
                const std::string output = host.tick();
                failed = allocator.has_failed();
                allocator.recover();
                // A failure is either got over or reported.
                if (!started) {
                    ASSERT_TRUE(failed && fails(started, "memory"));
                } else if (output != expected) {
                    ASSERT_TRUE(failed && mentions(output, "!memory")) << output;
                }
                ASSERT_EQ(host.run("print([1]);"), "[1]");
                ASSERT_TRUE(host.vm.save());
            }
            ASSERT_TRUE(allocator.blocks.empty());
            if (!failed) break;
        }
    }
}

TEST(Memory, ALoadThatRunsOutChangesNothing) {
    Host source;
    source.run(busy_script);
    source.vm.run_ready();
    const Save save = source.save();
    for (std::size_t allowed = 0;; ++allowed) {
        SCOPED_TRACE(allowed);
        CountingAllocator allocator;
        Host host(allocator.options());
        host.run("wait_ticks(1); print(\"as before\");");
        allocator.fail_after(allowed);
        const Result<LoadReport> loaded = host.vm.load(save);
        allocator.recover();
        EXPECT_EQ(host.tick(), loaded ? "20" : "as before");
        if (loaded) break;
        ASSERT_TRUE(fails(loaded, "memory"));
    }
}

TEST(Memory, HalfAnAllocatorIsRefused) {
    Vm vm({.allocator = {.allocate = CountingAllocator::allocate}});
    EXPECT_TRUE(fails(vm.status(), "usage", "allocator"));
    EXPECT_TRUE(fails(vm.tick(1), "usage"));
}

TEST(Memory, TheCapEndsOneProcessButGarbageDoesNotCount) {
    constexpr std::size_t cap = 4 << 20;
    Host host({.memory_cap = cap});
    host.run("wait_ticks(1); print(\"bystander\");");
    EXPECT_EQ(host.run("for (i in 0..500) $junk = filled(10000, i); print(\"churned\");"), "churned");
    EXPECT_EQ(host.run(R"(var hoard = []; defer { print("tidied"); }
                          try { while (true) push(hoard, [1, 2]); } catch (e) { print("caught"); })"),
              "!memory|tidied");
    EXPECT_EQ(host.tick(), "bystander");
    EXPECT_TRUE(fails(host.vm.value(std::string(2 * cap, 'x')), "memory"));
    EXPECT_TRUE(host.vm.collect());
    EXPECT_LT(host.vm.memory_used(), cap);
}

TEST(Memory, TheHostCanCollectInSlices) {
    Host host;
    host.run("$big = []; for (i in 0..8000) push($big, filled(100, i));");
    host.vm.collect();
    const std::size_t full = host.vm.memory_used();
    host.vm.set_global("big", nullptr);
    // No cycle is near, so spare time is not spent on one.
    host.vm.collect_while([] { return true; });
    EXPECT_GE(host.vm.memory_used(), full);
    ASSERT_TRUE(host.vm.value(std::string(full / 2, 'x')));
    host.vm.collect_while([] { return false; });
    EXPECT_GT(host.vm.memory_used(), full);
    int frames = 0;
    for (; frames < 100000 && host.vm.memory_used() > full / 2; ++frames) {
        int slices = 1;
        host.vm.collect_while([&] { return slices-- > 0; });
    }
    EXPECT_GT(frames, 1);
    EXPECT_LE(host.vm.memory_used(), full / 2);
}

TEST(Budget, IsForOneTickAndCannotBeCaught) {
    Host host({.step_budget = 1000});
    host.run("for (round in 0..3) { for (i in 0..900) {} wait_ticks(1); } print(\"fits\");");
    EXPECT_EQ(host.tick() + host.tick(), "");
    EXPECT_EQ(host.tick(), "fits");
    EXPECT_EQ(host.run("defer { print(\"tidied\"); } try { for (i in 0..1100) {} } catch (e) { print(\"caught\"); }"),
              "!budget|tidied");
}

TEST(Budget, AProcessCostsFourStepsAndAnErrorSixtyFour) {
    Host host({.step_budget = 7000});
    // A round and a call come on top of each.
    EXPECT_EQ(host.run("for (i in 0..1150) spawn {} print(\"fits\");"), "fits");
    EXPECT_EQ(host.run("for (i in 0..1180) spawn {} print(\"fits\");"), "!budget");
    EXPECT_EQ(host.run("for (i in 0..105) try { $no.x = 1; } catch (e) {} print(\"fits\");"), "fits");
    EXPECT_EQ(host.run("for (i in 0..110) try { $no.x = 1; } catch (e) {} print(\"fits\");"), "!budget");
}

TEST(Budget, CountsTheTextOfAnUncaughtError) {
    Host host({.step_budget = 1500});
    host.vm.set_global("text", std::string(64000, 'x'));
    EXPECT_EQ(host.run("for (i in 0..5) spawn { throw $text; }"), "!thrown|!thrown|!budget");
}

TEST(Depth, CallsNestAHundredThousandDeepByDefault) {
    Host host;
    // The file's top level is the first frame.
    EXPECT_EQ(host.run("fn down(n) { return n == 1 ? 1 : 1 + down(n - 1); } print(down(99999)); down(100000);"),
              "99999|!stack");
}

TEST(Depth, TheHostSetsHowDeepCallsNest) {
    Host host({.call_depth = 50});
    EXPECT_EQ(host.run("fn down(n) { return n == 0 ? 0 : 1 + down(n - 1); } print(down(45)); down(55);"), "45|!stack");
}

TEST(Depth, NativesAndScriptsCallingEachOtherAreLimited) {
    Host host;
    host.vm.function("Again",
                     [](Call& call, const Value& function, int left) { return call.vm().call(function, {left}); });
    host.run("fn down(n) { $left = n; if (n > 0) Again(down, n - 1); } $down = down;");
    EXPECT_EQ(host.run("$down(200); print($left);"), "0");
    EXPECT_EQ(host.run("$down(201); print($left);"), "!stack|1");
}

}  // namespace
}  // namespace bide::tests
