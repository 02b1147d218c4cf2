// The host's vectors as Vecs, and assignments into what a property gives.
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "tests/api/host.hpp"

namespace {

struct Waypoint {
    double x = 0;
    double y = 0;
};

struct GridCell {
    int column = 0;
    int row = 0;
};

struct Walker {
    Waypoint position;
    glm::vec3 heading{0, 0, 1};
    GridCell cell;
    std::map<std::string, int> stats{{"hp", 1}};
    std::vector<Waypoint> route{{1, 1}};
    std::vector<bide::tests::Actor*> friends;
    bide::Value notes;
};

}  // namespace

template <>
struct bide::Converter<Waypoint> : bide::VecConverter<Waypoint> {};
template <>
struct bide::Converter<GridCell> : bide::VecConverter<GridCell, &GridCell::column, &GridCell::row> {};
template <>
struct bide::Converter<glm::vec2> : bide::VecConverter<glm::vec2> {};
template <>
struct bide::Converter<glm::vec3> : bide::VecConverter<glm::vec3> {};

namespace bide::tests {
namespace {

class Vecs : public testing::Test {
protected:
    void SetUp() override {
        host.vm.type<Walker>("Walker")
            .property("position", &Walker::position)
            .property("heading", &Walker::heading)
            .property("cell", &Walker::cell)
            .property("stats", &Walker::stats)
            .property("route", &Walker::route)
            .property("notes", &Walker::notes)
            .read_only("friends", &Walker::friends)
            .read_only("home", &Walker::position);
    }

    std::string run(std::string source) { return host.run(std::move(source), walker); }

    Host host{{.collector_stress = true}};
    Walker walker;
};

TEST_F(Vecs, TravelBothWays) {
    host.vm.function("Lift", [](glm::vec2 ground, float height) { return glm::vec3(ground, height); });
    EXPECT_EQ(run("print(Lift(vec(1, 2), 0.5), self.position, self.cell);"), "vec(1, 2, 0.5) vec(0, 0) vec(0, 0)");
    const Value spot = *host.vm.value(Waypoint{3, 4});
    EXPECT_EQ(spot.type(), Type::vec);
    EXPECT_EQ(spot.as<GridCell>()->row, 4);
    EXPECT_TRUE(fails(spot.as<glm::vec3>(), "type", "expected a Vec of 3 parts, got one of 2"));
    EXPECT_TRUE(mentions(*host.vm.describe(), R"("type": "Vec")"));
}

TEST_F(Vecs, EachPartMustFit) {
    for (const char* source : {"self.cell.x = 0.5;", "self.heading.y = 1e300;", "self.position = {x: 1, y: 2};"})
        EXPECT_TRUE(run(source).starts_with('!')) << source;
    EXPECT_EQ(walker.cell.column, 0);
    EXPECT_EQ(walker.heading.y, 0);
}

TEST_F(Vecs, AnAssignmentToAPartReachesTheHost) {
    EXPECT_EQ(run("before = self.position; self.position.x = 5; self.heading.z *= 3; self.cell.y--; print(before);"),
              "vec(0, 0)");
    EXPECT_EQ(walker.position.x, 5);
    EXPECT_EQ(walker.heading.z, 3);
    EXPECT_EQ(walker.cell.row, -1);
    EXPECT_EQ(run("self.home.x = 1;"), "!type");
}

TEST_F(Vecs, AnAssignmentThatWouldBeLostInACopyFails) {
    for (const char* source :
         {"self.stats.hp = 5;", "self.stats[\"hp\"]++;", "self.route[0] = vec(2, 2);", "self.route[0].x = 2;"})
        EXPECT_EQ(run(source), "!type") << source;
    EXPECT_EQ(run("stats = self.stats; stats.hp = 5; self.stats = stats;"), "");
    EXPECT_EQ(walker.stats.at("hp"), 5);
}

TEST_F(Vecs, AnAssignmentThatEndsInSomethingSharedLands) {
    Actor actor;
    walker.friends = {&actor};
    EXPECT_EQ(run("self.friends[0].health = 3; self.notes = {}; self.notes.seen = 1; print(self.notes);"), "{seen: 1}");
    EXPECT_EQ(actor.health, 3);
}

}  // namespace
}  // namespace bide::tests
