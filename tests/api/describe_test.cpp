// Vm::describe, and the linked runner. tests/command/hosts_test.py runs the same scripts against stand-ins.
#include <algorithm>
#include <bide/testing.hpp>
#include <list>
#include <sstream>
#include <stdexcept>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

enum class Heading : std::uint8_t { north, south };

}  // namespace
}  // namespace bide::tests

template <>
struct bide::EnumNames<bide::tests::Heading> {
    static constexpr std::pair<tests::Heading, std::string_view> names[] = {{tests::Heading::north, "north"},
                                                                            {tests::Heading::south, "south"}};
};

namespace bide::tests {
namespace {

constexpr std::string_view game_folder = BIDE_TESTS_FOLDER "/game/";

struct Hull {
    int damage = 0;
};

struct Ship : Hull {
    std::string name;
    std::vector<std::string> cargo;
    Heading heading = Heading::north;
    float miles_left = 0;
};

class Sea final : public TestWorld {
public:
    explicit Sea(Vm& vm) : vm_(vm) {
        vm.type<Hull>("Hull").property("damage", &Hull::damage);
        vm.type<Ship, Hull>("Ship")
            .doc("Carries \"goods\".\n\tSee C:\\ships, \x1b, é.")
            .read_only("name", &Ship::name)
            .doc("As it was launched.")
            .property("cargo", &Ship::cargo)
            .property("heading", &Ship::heading)
            .method("Load", [](Ship& ship, std::vector<std::string> goods) { ship.cargo = std::move(goods); })
            .doc("Replaces the cargo.")
            .event<bool>("Arrived", "It has reached port.");
        vm.event("Dawn");
        vm.function("Launch", [this](std::string name) { return &ships_.emplace_back(Ship{.name = std::move(name)}); });
        vm.function("Sink", [](Call& call, Hull& hull) { return call.vm().destroy(hull); })
            .never_locks()
            .returns<void>();
        vm.function("Roll", [](std::uint8_t sides) -> Result<double> { return sides / 2.0; });
        vm.function("Log", [](const std::optional<std::map<std::string, double>>&, Rest) {});
        vm.function("Sail",
                    [](Call& call, Ship& ship, float miles, Heading heading) {
                        ship.miles_left = call.can_lock() ? miles : 0;
                        ship.heading = heading;
                        return call.lock(ship, "Arrived");
                    })
            .doc("Sails a mile a tick.")
            .parameters({"ship", "miles", "heading"})
            .defaults(Heading::north)
            .returns<bool>();
        vm.fiber("Tour", {}, [](Fiber& fiber, const Object& ship, double legs) {
            double sailed = 0;
            while (sailed < legs && fiber.call("Sail", ship, 1)) ++sailed;
            return sailed;
        });
        vm.function("Ask", [this](Call& call, std::string_view) {
              question_ = call.ticket();
          }).on_resume([](Call& call) { return call.payload().as<std::string>(); });
    }

    Status update() override {
        for (Ship& ship : ships_) {
            if (ship.miles_left > 0 && --ship.miles_left <= 0) vm_.raise(ship, "Arrived", true);
        }
        return question_.pending() ? vm_.complete(question_, "") : Status();
    }

    [[nodiscard]] bool is_busy() const override {
        return question_.pending() || std::ranges::any_of(ships_, [](const Ship& ship) { return ship.miles_left > 0; });
    }

    Result<std::vector<std::uint8_t>> save() override {
        std::ostringstream text;
        for (const Ship& ship : ships_) {
            text << reinterpret_cast<std::uintptr_t>(static_cast<const Hull*>(&ship)) << ' ' << ship.name << ' '
                 << ship.damage << ' ' << ship.miles_left << ' ' << static_cast<int>(ship.heading);
            for (const std::string& item : ship.cargo) text << ' ' << item;
            text << " .\n";
        }
        return std::vector<std::uint8_t>(text.view().begin(), text.view().end());
    }

    Status load(std::span<const std::uint8_t> host_data, ObjectStore& store) override {
        std::istringstream text(std::string(host_data.begin(), host_data.end()));
        for (std::uint64_t previous = 0; text >> previous;) {
            Ship& ship = ships_.emplace_back();
            int heading = 0;
            text >> ship.name >> ship.damage >> ship.miles_left >> heading;
            ship.heading = static_cast<Heading>(heading);
            for (std::string item; text >> item && item != ".";) ship.cargo.push_back(item);
            store.add(previous, ship);
        }
        return {};
    }

    Status after_load() override {
        for (const PendingLock& lock : *vm_.pending_locks()) {
            if (lock.native == "Ask") question_ = lock.ticket;
        }
        return {};
    }

private:
    Vm& vm_;
    std::list<Ship> ships_;
    Ticket question_;
};

std::unique_ptr<TestWorld> make_sea(Vm& vm, const TestSetup& /*setup*/) { return std::make_unique<Sea>(vm); }

/// Runs the game's tests, and gives the report or the error.
std::string run_game_tests(TestOptions options, const TestWorldFactory& factory) {
    std::string report;
    options.paths = {std::string(game_folder) + "tests"};
    if (options.root.empty()) options.root = std::string(game_folder) + "scripts";
    options.on_report = [&](std::string_view text) { report += text; };
    const Result<TestSummary> summary = run_tests(options, factory);
    if (!summary) return summary.error().kind + ": " + summary.error().message;
    EXPECT_TRUE(report.ends_with(std::to_string(summary->passed) + " passed, " + std::to_string(summary->failed) +
                                 " failed\n"));
    return report;
}

TEST(Describe, GivesTheFileThatTheCommandIsTestedWith) {
    Vm vm;
    const Sea sea(vm);
    const std::vector<std::uint8_t> file = *read_file(std::string(game_folder) + "host.json");
    EXPECT_EQ(*vm.describe(), std::string(file.begin(), file.end()));
}

TEST(Describe, RefusesWhatWouldMakeItWrong) {
    const auto error_of = [](void (*bind)(Vm&)) {
        Vm vm;
        bind(vm);
        return vm.describe().error().message;
    };
    EXPECT_EQ(error_of([](Vm& vm) { vm.function("F", [](double) {}).parameters({"a", "b"}); }),
              "F needs one name for each parameter: 1, not 2");
    EXPECT_EQ(error_of([](Vm& vm) { vm.function("F", [] {}).doc("\xE9"); }), "the doc of F is not UTF-8");
    EXPECT_EQ(error_of([](Vm& vm) { vm.type<Hull>("Hull").event("Sunk").event("Sunk"); }),
              "the event Sunk is declared already");
    EXPECT_EQ(error_of([](Vm& vm) { vm.fiber("F", {}, [](Fiber&) {}).never_locks(); }),
              "F is a fiber native, so it can lock");
    EXPECT_TRUE(
        error_of([](Vm& vm) { vm.function("F", [](Hull&) {}); }).starts_with("F uses a C++ class that is not bound"));
}

TEST(Describe, TellsWhereRepeatableIsNotTheDefault) {
    const auto description_of = [](const char* name, bool is_repeatable) {
        Vm vm;
        vm.function(name, [] {}).repeatable(is_repeatable);
        return *vm.describe();
    };
    EXPECT_NE(description_of("Bark", true).find(R"("repeatable": true)"), std::string::npos);
    EXPECT_NE(description_of("Say", false).find(R"("repeatable": false)"), std::string::npos);
    EXPECT_EQ(description_of("Bark", false).find("repeatable"), std::string::npos);
    EXPECT_EQ(description_of("Say", true).find("repeatable"), std::string::npos);
}

TEST(Describe, ANativeThatNeverLocksCannot) {
    Host host;
    host.vm.function("Nap", [](Call& call) { return call.wait_ticks(1); }).never_locks();
    EXPECT_EQ(host.run("Nap();"), "!lock");
}

TEST(LinkedRunner, FailsATestThatIsStuckInANative) {
    std::string report;
    const auto summary = run_tests({.paths = {BIDE_TESTS_FOLDER "/api/stuck_in_a_native.bide"},
                                    .on_report = [&](std::string_view text) { report += text; }},
                                   [](Vm& vm, const TestSetup& setup) {
                                       vm.function("Hang", [](Call& call) { (void)call.ticket(); });
                                       return make_sea(vm, setup);
                                   });
    EXPECT_EQ(summary->failed, 1U);
    EXPECT_TRUE(mentions(report, "stuck_in_a_native.bide:2: deadlock error"));
    EXPECT_TRUE(mentions(report, "waiting for the game to answer"));
}

TEST(LinkedRunner, PassesTheTestsThatStandInsPass) {
    EXPECT_EQ(run_game_tests({}, make_sea), "4 passed, 0 failed\n");
    EXPECT_EQ(run_game_tests({.checks = {.stress = true, .collector_stress = true}}, make_sea), "4 passed, 0 failed\n");
}

TEST(LinkedRunner, FailsATestWhoseStandInDiffersFromTheGame) {
    struct Careless final : TestWorld {
        explicit Careless(Vm& vm) {
            vm.type<Ship>("Ship")
                .read_only("name", &Ship::name)
                .read_only("cargo", &Ship::cargo)
                .method("Load", [](Ship&, const Value&) {});
            vm.function("Launch", [this](const Value&) { return &ship; });
            vm.function("Sail", [](Rest) { return true; });
            for (const char* name : {"Roll", "Sink"}) vm.function(name, [](const Value&) {});
        }
        Status update() override { return {}; }
        [[nodiscard]] bool is_busy() const override { return false; }

        Ship ship{.name = "Tern"};
    };
    const auto make = [](Vm& vm, const TestSetup&) { return std::make_unique<Careless>(vm); };
    EXPECT_NE(run_game_tests({.filter = "voyage.bide"}, make).find("but got \"Tern is in port with []\""),
              std::string::npos);
    EXPECT_NE(run_game_tests({.filter = "voyage.bide", .checks = {.stress = true}}, make)
                  .find("does not override TestWorld::save"),
              std::string::npos);
}

TEST(LinkedRunner, ReportsABrokenSetUp) {
    using World = std::unique_ptr<TestWorld>;
    EXPECT_EQ(run_game_tests({}, {}), "usage: run_tests needs a factory");
    EXPECT_TRUE(run_game_tests({.root = "no such root"}, make_sea).starts_with("file: cannot use no such root"));
    EXPECT_TRUE(run_game_tests({}, [](Vm&, const TestSetup&) {
                    return World();
                }).ends_with("the factory made no world\n0 passed, 4 failed\n"));
    EXPECT_TRUE(run_game_tests({}, [](Vm&, const TestSetup&) -> World {
                    throw std::runtime_error("no GPU");
                }).ends_with("no GPU\n0 passed, 4 failed\n"));
}

}  // namespace
}  // namespace bide::tests
