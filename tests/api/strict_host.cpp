// A turn-based game built as engines are: no exceptions, no RTTI, hostile macros, its own allocator and pack file, and
// entity ids in place of addresses. It must play the same if it is saved after any turn and loaded with other ids.

// The standard library is not ours to keep safe from macros.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// From Unreal, Windows and Qt.
#define check(condition) static_assert(false, "the macro check was expanded")
#define verify(condition) static_assert(false, "the macro verify was expanded")
#define ensure(condition) static_assert(false, "the macro ensure was expanded")
#define min(left, right) static_assert(false, "the macro min was expanded")
#define max(left, right) static_assert(false, "the macro max was expanded")
#define near static_assert(false, "the macro near was expanded")
#define far static_assert(false, "the macro far was expanded")
#define emit static_assert(false, "the macro emit was expanded")
#define slots static_assert(false, "the macro slots was expanded")

#include <bide/bide.hpp>

#if defined(FMT_VERSION) || defined(MSGPACK_VERSION) || defined(BOOST_VERSION)
#error "The public headers must include no other library."
#endif

namespace {

struct Unit {
    std::uint32_t index = 0;
    std::uint32_t generation = 0;
};

struct Cell {
    std::int8_t column = 0;
    std::int8_t row = 0;
};

enum class Side : std::uint8_t { ours, theirs };

}  // namespace

template <>
struct bide::EntityId<Unit> {
    static std::uint64_t to_id(const Unit& unit) { return std::bit_cast<std::uint64_t>(unit); }
    static Unit from_id(std::uint64_t id) { return std::bit_cast<Unit>(id); }
};

template <>
struct bide::Converter<Cell> {
    static Result<Cell> from_script(const Value& value) {
        const auto column = value.get<std::int8_t>("column");
        const auto row = value.get<std::int8_t>("row");
        if (!column || !row) return column ? row.error() : column.error();
        return Cell{*column, *row};
    }
    static Result<Value> to_script(Vm& vm, const Cell& cell) {
        return vm.map({{"column", cell.column}, {"row", cell.row}});
    }
};

template <>
struct bide::EnumNames<Side> {
    static constexpr std::pair<Side, std::string_view> names[] = {{Side::ours, "ours"}, {Side::theirs, "theirs"}};
};

namespace {

constexpr std::string_view rules = R"(
    var blows = 0;
    fn damage(target) { blows++; return target.side == "theirs" ? 4 + blows : 1; }
)";

constexpr std::string_view battle = R"(
    knight = Recruit("ours");
    wolf = Recruit("theirs");
    spawn_for(wolf, fn () { defer { print("the wolf stops"); } while (true) wait_ticks(1); });
    try { knight.March({column: 300, row: 0}); } catch (e) { print(e.kind); }
    print(Advance(knight), knight.cell);
    while (wolf) {
        Order(Units("theirs")).Strike();
        print(wolf ? wolf.health : "slain");
    }
    cub = Recruit("theirs");
    print(wolf, cub, Units("theirs"), Weakest("ours") == knight);
    knight.health = 1;
    Order([knight]).Strike();
    print(Weakest("ours"));
)";

constexpr std::string_view expected = R"(argument
arrived {column: 3, row: 0}
5
slain
<gone> <Unit 3> [<Unit 3>] true
the wolf stops
nil
)";

constexpr std::uint32_t most_units = 4;
constexpr int most_turns = 20;

struct Components {
    std::uint32_t generation = 0;
    bool alive = false;
    bool marching = false;
    Side side = Side::ours;
    Cell cell{};
    Cell goal{};
    int health = 0;
};

// The game's part of a save is a copy of this.
struct Board {
    std::array<Components, most_units> units{};
    std::uint64_t battle = 0;
};

bide::Allocator counted_in(std::size_t& bytes) {
    return {
        .allocate =
            [](void* context, std::size_t size, std::size_t alignment) {
                *static_cast<std::size_t*>(context) += size;
                return ::operator new(size, std::align_val_t{alignment}, std::nothrow);
            },
        .deallocate =
            [](void* context, void* block, std::size_t size, std::size_t alignment) {
                *static_cast<std::size_t*>(context) -= size;
                ::operator delete(block, std::align_val_t{alignment});
            },
        .context = &bytes,
    };
}

bide::Result<bide::Source> read_pack(std::string_view name) {
    if (name == "rules") return bide::Source{std::string(rules)};
    if (name == "battle") return bide::Source{std::string(battle)};
    return bide::Error{"file", "it is not in the pack"};
}

class Game {
public:
    Game(std::string& output, std::size_t& bytes)
        : output_(output),
          vm_({
              .loader = read_pack,
              .on_print = [this](std::string_view line) { output_.append(line).append("\n"); },
              .on_error = [this](const bide::Error& error) { output_ += bide::to_text(error); },
              .allocator = counted_in(bytes),
              .memory_cap = std::size_t{8} << 20U,
          }) {
        vm_.type<Unit>("Unit")
            .read_only("side", [this](Unit unit) { return at(unit).side; })
            .read_only("cell", [this](Unit unit) { return at(unit).cell; })
            .property(
                "health", [this](Unit unit) { return at(unit).health; },
                [this](Unit unit, int health) { at(unit).health = health; })
            .method("Strike", [this](Unit unit) { return strike(unit); })
            .method("March", [this](bide::Call& call, Unit unit, Cell goal) {
                at(unit).goal = goal;
                at(unit).marching = true;
                return call.lock(unit, "Arrived");
            });
        vm_.fiber("Advance", {}, [](bide::Fiber& fiber, const bide::Object& unit) {
            return fiber.call("Unit.March", unit, fiber.once([] { return Cell{3, 0}; }));
        });
        vm_.function("Recruit", [this](Side side) { return recruit(side); });
        vm_.function("Units", [this](Side side) { return units_of(side); });
        vm_.function("Weakest", [this](Side side) { return weakest(side); });
        vm_.function("Order", [this](bide::Call& call, std::vector<Unit> targets) {
            prompt_ = call.ticket();
            targets_ = std::move(targets);
        });
    }

    void begin() { board_.battle = note(vm_.start("battle")).number(); }

    [[nodiscard]] bool is_over() { return !vm_.find_process(board_.battle); }

    void turn() {
        for (const Unit unit : units_of(Side::ours)) {
            Components& parts = at(unit);
            if (!parts.marching || ++parts.cell.column < parts.goal.column) continue;
            parts.marching = false;
            vm_.raise(unit, "Arrived", "arrived");
        }
        if (prompt_.pending()) vm_.complete(prompt_, targets_.front());
        vm_.tick(1);
        vm_.collect_while([slices = 2]() mutable { return slices-- > 0; });
    }

    std::vector<std::uint8_t> save() {
        return note(vm_.save({.host_data = {reinterpret_cast<const std::uint8_t*>(&board_), sizeof board_}}));
    }

    // Every unit moves on by one slot, so some new ids are other units' old ones.
    void load(std::span<const std::uint8_t> bytes) {
        const bide::Save save = note(bide::Save::open(bytes));
        Board saved;
        if (save.host_data().size() != sizeof saved) return;
        std::memcpy(&saved, save.host_data().data(), sizeof saved);

        bide::ObjectStore store;
        for (std::uint32_t index = 0; index < most_units; ++index) {
            const Components& parts = saved.units[index];
            const Unit moved{(index + 1) % most_units, parts.generation};
            at(moved) = parts;
            if (parts.alive) store.add(bide::EntityId<Unit>::to_id({index, parts.generation}), moved);
        }
        board_.battle = saved.battle;
        if (!note(vm_.load(save, store)).unmatched_objects.empty()) output_ += "A unit was lost.\n";

        for (const bide::PendingLock& lock : note(vm_.pending_locks())) {
            if (lock.native != "Order") continue;
            prompt_ = lock.ticket;
            targets_ = note(lock.arguments[0].as<std::vector<Unit>>());
        }
    }

private:
    template <class T>
    T note(bide::Result<T> result) {
        if (!result) output_ += bide::to_text(result.error());
        return *std::move(result);
    }

    Components& at(Unit unit) { return board_.units[unit.index]; }

    std::vector<Unit> units_of(Side side) {
        std::vector<Unit> found;
        for (std::uint32_t index = 0; index < most_units; ++index) {
            const Components& parts = board_.units[index];
            if (parts.alive && parts.side == side) found.push_back({index, parts.generation});
        }
        return found;
    }

    std::optional<Unit> weakest(Side side) {
        const std::vector<Unit> units = units_of(side);
        if (units.empty()) return std::nullopt;
        return *std::ranges::min_element(units, {}, [this](Unit unit) { return at(unit).health; });
    }

    bide::Result<Unit> recruit(Side side) {
        for (std::uint32_t index = 0; index < most_units; ++index) {
            Components& parts = board_.units[index];
            if (parts.alive) continue;
            parts = {.generation = parts.generation, .alive = true, .side = side, .health = 10};
            return Unit{index, parts.generation};
        }
        return bide::Error{"native", "the board is full"};
    }

    // The designers own the formula, so the engine asks a script.
    bide::Status strike(Unit unit) {
        const auto damage = vm_.call(vm_.find_function("rules", "damage"), {unit})->result()->as<int>();
        if (!damage) return damage.error();
        at(unit).health -= *damage;
        if (at(unit).health > 0) return {};
        at(unit) = {.generation = unit.generation + 1};
        return vm_.destroy(unit);
    }

    std::string& output_;
    Board board_;
    bide::Ticket prompt_;
    std::vector<Unit> targets_;
    bide::Vm vm_;
};

bool plays_as_expected(bool is_reloaded) {
    std::string output;
    std::size_t bytes = 0;
    auto game = std::make_unique<Game>(output, bytes);
    game->begin();
    for (int turn = 0; turn < most_turns && !game->is_over(); ++turn) {
        if (is_reloaded) {
            const std::vector<std::uint8_t> save = game->save();
            game = std::make_unique<Game>(output, bytes);
            game->load(save);
        }
        game->turn();
    }
    if (bytes == 0) output += "The allocator was not used.\n";
    game.reset();
    if (bytes != 0) output += "The allocator did not get everything back.\n";

    if (output != expected) std::printf("%s game:\n%s", is_reloaded ? "The reloaded" : "The unbroken", output.c_str());
    return output == expected;
}

}  // namespace

int main() { return plays_as_expected(false) && plays_as_expected(true) ? 0 : 1; }
