// What a host sees of a Trace. The command's tests check the file's format.
#include <new>
#include <optional>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

TEST(Tracing, GoesOnThroughARewindInANewVm) {
    std::string json;
    std::optional<Trace> trace(std::in_place, [&](std::string_view piece) { json += piece; });
    Ticket ticket;
    Host first({.trace = &*trace});
    Host second({.trace = &*trace});
    for (Host* host : {&first, &second})
        host->vm.function("Ask", [&](Call& call, std::string_view) { ticket = call.ticket(); });
    first.run("print(Ask(\"Tea?\"));\nlock(\"Never\");");
    const Save save = first.save();
    first.tick();
    second.scripts = first.scripts;
    ASSERT_TRUE(second.vm.load(save));
    EXPECT_TRUE(mentions(json, R"("arguments":"\"Tea?\"","file":"pack/script0","line":1,"unfinished":"still waiting)"));
    ASSERT_TRUE(second.vm.complete(second.vm.pending_locks()->front().ticket, "yes"));
    EXPECT_EQ(second.tick(), "yes");
    trace.reset();
    EXPECT_TRUE(mentions(json, R"("line":1,"woken_by":"the host")"));
    // Its second tick is the game's first.
    EXPECT_TRUE(mentions(json, R"x(still waiting: lock: \"Never\" (pack/script0:2)","pid":1,"tid":2,"ts":33333,)x"));
    EXPECT_TRUE(json.ends_with("]}\n"));

    const std::string whole = json;
    second.run("raise(\"Never\"); wait_ticks(1); print(1);");
    EXPECT_EQ(second.tick(), "1");
    EXPECT_EQ(json, whole);
}

TEST(Tracing, AWriterThatRunsOutOfMemoryHarmsNoScript) {
    for (int allowed = 0; allowed < 20; ++allowed) {
        int pieces = 0;
        Trace trace([&](std::string_view /*piece*/) {
            if (pieces++ >= allowed) throw std::bad_alloc();
        });
        Host host({.trace = &trace});
        host.run(
            R"(on("Go", print); spawn { print(lock("Go") + 1); } race { wait_ticks(1); lock("No"); } raise("Go", 1);)");
        EXPECT_EQ(host.tick(), "1|2");
        EXPECT_EQ(pieces, allowed + 1);
    }
}

}  // namespace
}  // namespace bide::tests
