// The runner's watch for a stuck main process, over runs that are short enough to save after every tick.
#include "runtime/testing/stall_watch.hpp"

#include <gtest/gtest.h>

#include "tools/stage/stage.hpp"

namespace bide::runner {
namespace {

std::string stall_of(const std::string& source, TestChecks checks) {
    constexpr std::uint64_t last_tick = 40;
    StallWatch watch(last_tick, checks.stress);
    std::string report;
    PlayOptions options{.checks = checks, .ticks = last_tick};
    options.venue.factory = [](Vm& vm, const TestSetup& setup) {
        return std::make_unique<tools::Stage>(vm, setup, nullptr);
    };
    options.vm.loader = [&](std::string_view /*name*/) -> Result<Source> {
        return Source{.bytes = "spawn { for (n in 0..99) { wait_ticks(1); if (n < 3) raise(\"Hit\"); } }\n" + source};
    };
    options.vm.on_error = [](const Error& error) { ADD_FAILURE() << to_text(error); };
    options.before_tick = [&](Player& player) { watch.before_tick(player); };
    options.after_tick = [&](Player& player) {
        if (const std::optional<Error> stall = watch.after_tick(player)) report = to_text(*stall);
        return Status();
    };
    Player player(std::move(options));
    EXPECT_TRUE(player.start("main") && player.play() && player.ran_out_of_ticks());
    return report;
}

void expect_stuck(bool is_stuck, const std::string& source) {
    const std::string plain = stall_of(source, {});
    EXPECT_EQ(!plain.empty(), is_stuck) << source;
    EXPECT_EQ(stall_of(source, {.stress = true}), plain) << source;
    EXPECT_EQ(stall_of(source, {.collector_stress = true, .no_optimise = true}), plain) << source;
}

TEST(StallWatch, FindsTheSameStallInEveryWayOfRunning) {
    expect_stuck(true, "lock(\"Never\"); assert(true);");
    expect_stuck(true, "wait_ticks(20); take(inbox(\"Never\")); assert(true);");
    expect_stuck(true, "for (n in 0..4) { lock(\"Hit\"); assert(true); }");
    expect_stuck(true, "together { wait_ticks(30); race for (n in 0..2) while (true) wait_ticks(1); } assert(true);");
    expect_stuck(true, "fn f() { var check = fn () { assert(true); }; lock(\"Never\"); check(); } await(spawn f());");
    expect_stuck(true, "pause(current()); lock(\"Hit\"); assert(true);");
}

TEST(StallWatch, FindsNoneInWhatGoesOn) {
    expect_stuck(false, "wait_ticks(21); lock(\"Never\"); assert(true);");
    expect_stuck(false, "while (true) { lock(\"Hit\"); assert(true); }");
    expect_stuck(false, "while (true) { race { lock(\"Never\"); wait_ticks(7); } assert(true); }");
    expect_stuck(false, "while (true) { race { lock(\"Never\"); lock(\"Hit\"); } assert(true); }");
    expect_stuck(false, "await(spawn { while (true) { wait_ticks(1); assert(true); } });");
}

}  // namespace
}  // namespace bide::runner
