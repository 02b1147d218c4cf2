// A host as game engines are built: no exceptions, no RTTI, hostile macros, and entity ids in place of addresses.

// The standard library is not ours to keep safe from macros.
#include <array>
#include <bit>
#include <cstdio>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#define check(condition) static_assert(false, "the macro check was expanded")
#define min(left, right) static_assert(false, "the macro min was expanded")
#define max(left, right) static_assert(false, "the macro max was expanded")

#include <bide/bide.hpp>

#if defined(FMT_VERSION) || defined(MSGPACK_VERSION) || defined(BOOST_VERSION)
#error "The public headers must include no other library."
#endif

namespace {

struct Entity {
    std::uint32_t id = 0;
};

}  // namespace

template <>
struct bide::EntityId<Entity> {
    static std::uint64_t to_id(const Entity& entity) { return entity.id; }
    static Entity from_id(std::uint64_t id) { return {static_cast<std::uint32_t>(id)}; }
};

namespace {

struct World {
    World() {
        vm.type<Entity>("Entity").property(
            "x", [this](Entity entity) { return positions[entity.id]; },
            [this](Entity entity, float x) { positions[entity.id] = x; });
        vm.function("Walk", [](bide::Call& call, Entity entity, std::int8_t) { return call.lock(entity, "Arrived"); });
    }

    std::array<float, 2> positions{};
    std::string output;
    bide::Vm vm{{
        .loader = [](std::string_view) { return bide::Source{"self.x = 2; print(Walk(self, 1), self.x, self);"}; },
        .on_print = [this](std::string_view line) { output += line; },
        .on_error = [this](const bide::Error& error) { output += bide::to_text(error); },
    }};
};

}  // namespace

int main() {
    World before;
    before.vm.start("walker", Entity{0});
    const bide::Result<bide::Save> save = bide::Save::open(*before.vm.save());

    World after;
    after.positions[1] = before.positions[0];
    bide::ObjectStore store;
    store.add(0, Entity{1});
    const bide::Result<bide::LoadReport> loaded = after.vm.load(*save, store);
    after.vm.raise(Entity{0}, "Arrived", "wrong");
    after.vm.raise(Entity{1}, "Arrived", "right");
    after.vm.tick(0.1);

    if (loaded && after.output == "right 2 <Entity 1>") return 0;
    std::printf("before: %s\nafter: %s\n", before.output.c_str(), after.output.c_str());
    return 1;
}
