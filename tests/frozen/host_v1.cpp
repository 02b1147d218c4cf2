// A host that uses every public call of version 1. NEVER EDIT IT: if it stops compiling or passing, Bide is wrong.
// It is built as engines are, with no exceptions, no RTTI and hostile macros.
//
//     host-v1 test SAVE SCRATCH_FOLDER    runs every check, and loads SAVE
//     host-v1 write SAVE                  makes that save

// The standard library is not ours to keep safe from macros.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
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
#include <bide/testing.hpp>

#if defined(FMT_VERSION) || defined(MSGPACK_VERSION) || defined(BOOST_VERSION)
#error "The public headers must include no other library."
#endif

#define EXPECT(...) tally(static_cast<bool>(__VA_ARGS__), __LINE__, #__VA_ARGS__)

namespace {

int passed = 0;
int failed = 0;

void tally(bool holds, int line, const char* condition) {
    ++(holds ? passed : failed);
    if (!holds) std::printf("FAIL host_v1.cpp:%d: %s\n", line, condition);
}

bool is_same_text(std::string_view found, std::string_view wanted) {
    if (found != wanted) std::printf("found:\n%s\n", std::string(found).c_str());
    return found == wanted;
}

struct Door {
    std::uint64_t id = 0;
};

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
struct bide::EntityId<Door> {
    static std::uint64_t to_id(const Door& door) { return door.id; }
    static Door from_id(std::uint64_t id) { return {id}; }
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

// A turn-based game with its own allocator and pack file, and entity ids in place of addresses. It must play the same
// if it is saved after any turn and loaded with other ids.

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

    return is_same_text(output, expected);
}

// A game whose save holds what only a host can make: fibers, tickets, methods, entity ids, a paused owner, a repair
// and processes that are ready in every way.

constexpr std::string_view castle_script = R"(
    guard = args.guard;
    $walk = guard.Walk;
    spawn { print("patrol", Patrol(guard)); }
    spawn { print("asked", Ask("pending")); }
    spawn { print("asked", Ask("answered")); }
    spawn { try { Ask("refused"); } catch (e) { print(e.kind, has(e.message, "not now")); } }
    spawn { try { lock(args.trap, "Open"); } catch (e) { print("trap", e.kind); } }
    spawn_for(args.trap, fn () { defer { print("trap stops"); } wait(100); });
    spawn_for(args.cook, fn () { wait_ticks(8); print("cook", ticks()); });
    spawn { print("gate", args.gate.Open(), args.gate); }
    on("Bell", fn (times) { print("bell", times); });
    orders = inbox("Order");
    spawn { print("order", take(orders)); }
    wait_ticks(20);
    print($tax, $walk(2), guard.x, guard.laps, guard, args.trap);
)";

constexpr std::string_view castle_patch = R"($tax ??= 5;)";

constexpr std::string_view castle_ending = R"(asked 1
native true
trap stops
trap gone
bell 3
order soup
asked pending
gate true <Door 3>
patrol [101, "argument", 3]
cook 15
5 arrived 2 3 <Guard 1> <gone>
)";

struct Badge {
    double number = 0;
};

struct Actor {
    std::string name;
    int x = 0;
    int goal = 0;
};

// Its address is not that of its base.
struct Guard : Badge, Actor {
    int laps = 0;
};

int double_of(int number) { return 2 * number; }

class Castle {
public:
    explicit Castle(bide::Options options = {}) : vm(with_callbacks(std::move(options))) {
        vm.type<Actor>("Actor")
            .doc("Anyone who walks.")
            .read_only("name", &Actor::name)
            .property("x", &Actor::x)
            .doc("Paces from the gate.")
            .event<bool>("Arrived", "It has stopped.")
            .method("Walk", walk, [this](bide::NativeBinding& native) {
                native.defaults(1).parameters({"goal"}).returns<std::string>().doc("Walks a pace a tick.");
                native.on_cancel([this](Actor& actor) { output += actor.name + " halts\n", actor.goal = actor.x; });
                native.on_resume([](bide::Call& call) { return *call.payload().as<bool>() ? "arrived" : "jumped"; });
                native.on_skip([](Actor& actor, int goal) { return actor.x = goal, false; });
            });
        vm.type<Guard, Actor>("Guard").read_only("laps", &Guard::laps);
        vm.type<Door>("Door").method("Open", [](bide::Call& call, Door) { static_cast<void>(call.ticket()); });
        vm.function("Ask", [](bide::Call& call, std::string_view) { static_cast<void>(call.ticket()); });
        vm.fiber("Patrol", {.version = 3},
                 [this](bide::Fiber& fiber, const bide::Object& who) { return patrol(fiber, who); });
        vm.event<int>("Bell", "It rings so many times.");
    }

    bide::Process run(std::string source) {
        const std::string name = "script" + std::to_string(scripts.size());
        scripts[name] = std::move(source);
        return *vm.start(name, guard);
    }

    bool printed(std::string_view wanted) { return is_same_text(std::exchange(output, {}), wanted); }

    void play(int ticks) {
        for (; ticks > 0; --ticks) {
            if (guard.x != guard.goal) {
                guard.x += guard.x < guard.goal ? 1 : -1;
                if (guard.x == guard.goal) vm.raise(guard, "Arrived", true);
            }
            vm.tick(0.25);
        }
    }

    bide::PendingLock lock_of(std::string_view native, std::string_view argument = {}) {
        for (const bide::PendingLock& lock : *vm.pending_locks()) {
            if (lock.native == native && (argument.empty() || *lock.arguments[0].text() == argument)) return lock;
        }
        return {};
    }

    std::vector<std::uint8_t> begin_and_save() {
        const Door trap{0};
        scripts["castle"] = castle_script;
        EXPECT(vm.start("castle", nullptr, vm.map({{"guard", guard}, {"cook", cook}, {"gate", gate}, {"trap", trap}})));
        play(3);
        EXPECT(vm.pause_owned(cook));
        scripts["castle"].insert(0, castle_patch);
        EXPECT(vm.reload()->changed_scripts == std::vector<std::string>{"castle"});
        EXPECT(vm.complete(lock_of("Ask", "answered").ticket, 1));
        EXPECT(vm.fail(lock_of("Ask", "refused").ticket, "not now"));
        EXPECT(vm.destroy(trap) && vm.raise("Bell", 3) && vm.raise("Order", "soup"));

        std::string world;
        for (const std::uint64_t pointer : {*vm.pointer(guard), *vm.pointer(cook), *vm.pointer(gate)})
            world += std::to_string(pointer) + " ";
        for (const int number : {guard.x, guard.goal, guard.laps}) world += std::to_string(number) + " ";
        return *vm.save({.label = "The castle", .host_data = bytes_of(world)});
    }

    bide::Result<bide::LoadReport> load(const bide::Save& save, const bide::LoadOptions& options = {}) {
        std::string world(save.host_data().begin(), save.host_data().end());
        char* rest = world.data();
        const auto next = [&rest] { return std::strtoull(rest, &rest, 10); };
        bide::ObjectStore store;
        gate = {9};
        store.add(next(), guard);
        store.add(next(), &cook);
        store.add(next(), gate);
        for (int* number : {&guard.x, &guard.goal, &guard.laps}) *number = static_cast<int>(next());
        return vm.load(save, store, options);
    }

    bool ends_as_expected() {
        EXPECT(vm.complete(lock_of("Ask", "pending").ticket, "pending"));
        EXPECT(vm.complete(lock_of("Door.Open").ticket, true));
        play(7);
        EXPECT(vm.resume_owned(cook));
        play(20);
        return printed(castle_ending);
    }

    static std::span<const std::uint8_t> bytes_of(std::string_view text) {
        return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
    }

    std::map<std::string, std::string, std::less<>> scripts;
    std::string output;
    bide::Error last_error;
    Guard guard{{}, {"Ann"}};
    Actor cook{"Bo"};
    Door gate{0xFEDC'BA98'7654'3210};
    bide::Vm vm;

private:
    bide::Options with_callbacks(bide::Options options) {
        options.loader = [this](std::string_view name) -> bide::Result<bide::Source> {
            const auto found = scripts.find(name);
            if (found == scripts.end()) return bide::Error{.kind = "file", .message = "there is no such script"};
            return bide::Source{.bytes = found->second, .path = found->first + ".bide"};
        };
        options.on_print = [this](std::string_view line) { output.append(line).append("\n"); };
        options.on_error = [this](const bide::Error& error) {
            output += "error " + error.kind + "\n", last_error = error;
        };
        return options;
    }

    static bide::Outcome walk(bide::Call& call, Actor& actor, int goal) {
        actor.goal = goal;
        return call.lock(actor, "Arrived");
    }

    // Saved in its second lap, its journal has a checkpoint, an effect, a call that failed and one under way.
    bide::Result<bide::Value> patrol(bide::Fiber& fiber, const bide::Object& who) {
        static_assert(bide::Fiber::most_arguments >= 16);
        int mark = 0;
        std::string kind;
        for (int lap = fiber.restored(0); lap < 3 && fiber.checkpoint(lap); ++lap) {
            mark = *fiber.once([this] { return ++guard.laps + 98; });
            kind = fiber.call("filled", -1, 0).error().kind;
            if (!fiber.call("Actor.Walk", who, 2 * (lap + 1)) && fiber.cancelled()) {
                fiber.once([this] { output += "patrol ends\n"; });
                return bide::Value();
            }
        }
        return fiber.vm().list({mark, kind, fiber.once([this] { return guard.laps; })});
    }
};

void test_frozen_save(const std::string& path) {
    Castle unbroken;
    EXPECT(!unbroken.begin_and_save().empty() && unbroken.ends_as_expected());

    const std::vector<std::uint8_t> bytes = *bide::read_file(path);
    const bide::SaveHeader header = *bide::Save::read_header(bytes);
    EXPECT(header.version == 1 && header.label == "The castle" && header.ticks == 3 && header.time == 0.75);
    const bide::Save save = *bide::Save::open(bytes, bide::default_save_size);
    EXPECT(save.header().label == header.label);
    EXPECT(bide::Save::open(bytes, 10).error().kind == "save");

    const bide::SaveContents contents = *save.inspect();
    EXPECT(contents.header.ticks == 3 && contents.processes.size() == 13);
    EXPECT(contents.globals.size() == 1 && contents.globals[0].name == "walk" && !contents.globals[0].text.empty());
    EXPECT(contents.objects.size() == 3 && contents.objects[2].serial == 3 &&
           contents.objects[2].class_name == "Door" && contents.objects[2].pointer == 0xFEDC'BA98'7654'3210);

    for (const bool has_scripts : {true, false}) {
        Castle castle;
        if (has_scripts) castle.scripts["castle"] = std::string(castle_patch).append(castle_script);
        const auto report = castle.load(save, {.refuse_saved_source = has_scripts});
        EXPECT(report && report->unmatched_objects.empty() && report->changed_scripts.empty());
        EXPECT(report->missing_natives.empty() && report->missing_classes.empty());
        EXPECT(report->missing_scripts.size() == (has_scripts ? 0 : 1));
        EXPECT(report->script_errors.size() == report->missing_scripts.size());
        EXPECT(castle.ends_as_expected());
    }
}

// The rest of the API.

void test_values() {
    Castle castle;
    bide::Vm& vm = castle.vm;
    EXPECT(vm.status().ok() && vm.status().error().kind.empty());
    const bide::Value list = *vm.list({1, "two", true, nullptr});
    EXPECT(list.push(std::vector<int>{5}) && list.set(0, 1.5F) && *list.size() == 5);
    EXPECT(*list.text() == R"([1.5, "two", true, nil, [5]])" && *list.get<std::string>(1) == "two");
    EXPECT(list.get(9).error().kind == "index" && list.get<int>(0).error().kind == "argument");
    EXPECT(list.get<bool>(1).error().kind == "type" && !*list.get<std::optional<int>>(3));

    using Prices = std::map<std::string, int>;
    const bide::Value map = *vm.value(Prices{{"ale", 2}, {"bed", 5}});
    EXPECT(map.remove("ale") && map.keys()->size() == 1 && *map.as<Prices>() == Prices{{"bed", 5}});
    EXPECT(*vm.map({bide::Entry{"side", Side::theirs}})->get<Side>("side") == Side::theirs);
    EXPECT(vm.set_global("prices", map) && *vm.global("prices")->get<int>("bed") == 5);

    const bide::Object object = *vm.object(castle.guard);
    EXPECT(object.alive() && object.serial() == 1 && object.pointer() == *vm.pointer(bide::ObjectRef(object)));
    EXPECT(*object.as<Actor*>() == &castle.guard && *object.as<Guard*>() == &castle.guard);
    EXPECT(object.as<bide::Object>()->serial() == 1 && vm.pointer(nullptr).error().kind == "gone");

    using bide::Type;
    const bide::Process process = castle.run("return [nil, true, 1, \"\", [], {}, len, current(), self];");
    std::vector<bide::Type> types;
    for (const bide::Value& value : *process.result()->as<std::vector<bide::Value>>()) types.push_back(value.type());
    EXPECT(types == std::vector{Type::null, Type::boolean, Type::number, Type::string, Type::list, Type::map,
                                Type::function, Type::process, Type::object});
    EXPECT(process.result()->get<bide::Process>(7)->number() == process.number());

    EXPECT(vm.destroy(object) && !object.alive() && !list.stale());
    EXPECT(vm.load(*bide::Save::open(*vm.snapshot()->pack())) && list.stale());
    EXPECT(list.size().error().kind == "usage");
}

void test_natives() {
    Castle castle;
    bide::Vm& vm = castle.vm;
    vm.function("Double", double_of);
    vm.function("Count", [](bide::Call& call, std::optional<int> first, bide::Rest rest) {
          return call.give(call.vm().list({first, rest.size(), rest[0], call.process()->number()}));
      }).never_locks();
    vm.function("Refuse", [](bide::Call& call) { return call.fail("argument", "no"); });
    vm.function("Mood", [](bide::Call& call) { return std::vector{call.can_lock() ? 1 : 0, call.skipping() ? 1 : 0}; });
    vm.function("Nap", [](bide::Call& call, double seconds) { return call.wait(seconds); });
    vm.function("Blink", [](bide::Call& call) { return call.wait_ticks(1); });
    vm.function("Listen", [](bide::Call& call) { return call.lock("Bell"); });
    castle.run(R"(
        defer { print(Mood()); }
        print(Double(4), Count(), Count(1, 2, 3), Mood());
        try { Refuse(); } catch (e) { print(e.kind); }
        Nap(1); Blink(); self.x = 3;
        print(ticks(), Listen(), self.Walk(), self.name);)");
    castle.play(5);
    EXPECT(vm.idle() && vm.ticks() == 5 && vm.time() == 1.25);
    EXPECT(vm.raise("Bell", 2) && !vm.idle() && vm.run_ready());
    castle.play(2);
    EXPECT(castle.printed("8 [nil, 0, nil, 1] [1, 2, 2, 1] [1, 0]\nargument\n5 2 arrived Ann\n[0, 0]\n"));
    EXPECT(vm.describe()->find("Walks a pace a tick.") != std::string::npos);
    vm.function("Double", double_of);
    EXPECT(vm.status().error().kind == "usage" && castle.printed("error usage\n"));
}

void test_processes() {
    using enum bide::ProcessState;
    std::vector<std::uint64_t> ended;
    Castle castle({.on_end = [&ended](const bide::Process& process) { ended.push_back(process.number()); }});
    bide::Vm& vm = castle.vm;
    castle.scripts["sums"] = "fn add(a, b) { return [a + b, self]; }";
    EXPECT(vm.compile("sums") && vm.compile("absent").error().kind == "script");
    const bide::Value add = *vm.find_function("sums", "add");
    const std::vector<bide::Value> pair{*vm.value(3), *vm.value(4)};
    EXPECT(*vm.call(add, {1, 2})->result()->text() == "[3, nil]");
    EXPECT(*vm.call(add, pair)->result()->text() == "[7, nil]");
    EXPECT(*vm.call_for(castle.guard, add, {1, 2})->result()->text() == "[3, <Guard 1>]");
    EXPECT(vm.call_for(castle.guard, add, pair)->state() == finished);

    const bide::Process scene = castle.run("print(self.Walk(50));\nAsk(\"more\");\nPatrol(self);");
    const bide::ProcessInfo info = *scene.info();
    EXPECT(info.number == scene.number() && info.state == locked && info.owner == 1 && info.payloads == 0);
    EXPECT(!info.paused && !info.skipping && info.branches.empty() && info.stack.size() == 1);
    EXPECT(info.lock && info.lock->kind == bide::LockKind::event && info.lock->native == "Actor.Walk" &&
           info.lock->event == "Arrived" && info.lock->object == 1 && !info.lock->text.empty());
    EXPECT(vm.processes()->size() == 1 && vm.find_process(scene.number())->alive());
    EXPECT(vm.pause(scene) && scene.paused() && castle.lock_of("Actor.Walk").paused && vm.resume(scene));
    EXPECT(vm.skip(scene) && vm.run_ready() && scene.skipping() && vm.end_skip(scene) && !scene.skipping());
    const bide::PendingLock question = castle.lock_of("Ask");
    EXPECT(question.process.number() == scene.number() && question.ticket.pending());
    EXPECT(vm.complete(question.ticket) && !question.ticket.pending() && scene.state() == ready && vm.run_ready());
    EXPECT(vm.cancel(scene) && scene.state() == cancelled && !ended.empty() && ended.back() == scene.number());
    EXPECT(castle.printed("jumped\nAnn halts\npatrol ends\n"));

    using Kind = bide::LockKind;
    const bide::ProcessInfo branched = *castle
                                            .run(R"(
        orders = inbox("Order");
        together { wait_ticks(1); race { wait(1); await(orders); } Ask(""); take(orders); })")
                                            .info();
    std::vector<Kind> kinds{branched.lock.value_or(bide::LockInfo{}).kind};
    for (const bide::BranchInfo& branch : branched.branches)
        kinds.push_back(branch.lock.value_or(bide::LockInfo{}).kind);
    EXPECT(kinds ==
           std::vector{Kind::together, Kind::ticks, Kind::race, Kind::time, Kind::process, Kind::ticket, Kind::inbox});
    EXPECT(branched.branches.size() == 6 && branched.branches[2].depth == 2 && !branched.branches[2].stack.empty());
    EXPECT(vm.find_process(branched.number + 1)->state() == listening);
    vm.function("IsRunning", [](bide::Call& call) { return call.process()->state() == running; });
    EXPECT(*castle.run("return IsRunning();").result()->as<bool>());
}

void test_errors_and_limits() {
    Castle castle({.memory_cap = std::size_t{4} << 20U,
                   .seed = 7,
                   .step_budget = 1000,
                   .call_depth = 50,
                   .save_size = 10,
                   .fiber_stack_size = std::size_t{512} << 10U,
                   .fiber_limit = 1,
                   .optimise = false,
                   .collector_stress = true});
    bide::Vm& vm = castle.vm;
    castle.scripts["wrong"] = "\nprint(pritn);";
    const bide::Status wrong = vm.compile("wrong");
    EXPECT(wrong.error().kind == "compile" && wrong.error().diagnostics.size() == 1);
    for (const bide::Diagnostic& mistake : wrong.error().diagnostics) {
        EXPECT(mistake.file == "wrong.bide" && mistake.line == 2 && mistake.column == 7 && mistake.length == 5);
        EXPECT(mistake.source_line == "print(pritn);" && !mistake.hint.empty());
        EXPECT(bide::to_text(mistake).find(mistake.message) != std::string::npos);
    }
    const bide::Process thrower = castle.run("fn fall() {\nthrow {kind: \"pit\", message: \"deep\"};\n}\nfall();");
    const bide::Error error = castle.last_error;
    EXPECT(thrower.state() == bide::ProcessState::failed && error.process == thrower.number());
    EXPECT(error.message == "deep" && bide::to_text(error).find("deep") != std::string::npos);
    const bide::StackFrame frame = error.trace.empty() ? bide::StackFrame{} : error.trace[0];
    EXPECT(frame.function == "fall" && frame.file == "script1.bide" && frame.line == 2);

    castle.run("print(random(1, 1000000)); while (true) {}");
    castle.run("fn sink() { sink(); } sink();");
    castle.run("spawn Patrol(self); Patrol(self);");
    EXPECT(castle.printed("error pit\n389830\nerror budget\nerror stack\nerror stack\n"));
    EXPECT(vm.save().error().kind == "save" &&
           vm.value(std::string(std::size_t{5} << 20U, 'x')).error().kind == "memory");

    bide::Value large = *vm.value(std::string(100'000, 'x'));
    const std::size_t before = vm.memory_used();
    large = {};
    EXPECT(vm.collect() && vm.memory_used() < before && vm.collect_while([] { return false; }));
}

void test_patching() {
    using enum bide::ProcessFate;
    bide::Vm old_game({.loader = [](std::string_view name) -> bide::Result<bide::Source> {
        if (name == "idle") return bide::Source{"wait(9);"};
        return bide::Source{
            "spawn { wait(9); }\nspawn { lock(\"Old\"); }\nspawn { wait(8); }\nstart(\"idle\");\nTwice(1);"};
    }});
    old_game.function("Twice", double_of);
    EXPECT(old_game.start("old"));

    Castle castle;
    castle.scripts = {{"idle", "wait(9);"},
                      {"new", "spawn { wait(9); }\nspawn { lock(\"New\"); }\nspawn { }\nstart(\"idle\");\nAsk(1);"}};
    const auto report = castle.vm.load(*bide::Save::open(*old_game.save()), {},
                                       {.dry_run = true,
                                        .drop = {2},
                                        .renamed_natives = {{.saved_name = "Twice", .name = "Ask"}},
                                        .renamed_scripts = {bide::Alias{"old", "new"}}});
    std::vector<bide::ProcessFate> fates;
    for (const bide::ProcessReport& process : report->processes) {
        fates.push_back(process.fate);
        if (process.number == 3) EXPECT(process.unnamed_event == "Old" && process.file == "new.bide");
        if (process.number == 4) EXPECT(process.line == 3 && !process.reason.empty());
    }
    EXPECT(report->missing_natives.empty());
    EXPECT(fates == std::vector{dropped, moved, on_old_source, unchanged} && castle.vm.processes()->empty());
}

void test_history_and_trace() {
    std::string timeline;
    {
        bide::Trace trace([&timeline](std::string_view piece) { timeline += piece; });
        Castle castle({.trace = &trace});
        castle.run("lock(\"Dawn\");");
        bide::History history(bide::HistoryLimits{.entries = 3, .bytes = 0});
        for (int tick = 0; tick < 5; ++tick) EXPECT(castle.vm.tick(1) && history.record(castle.vm, {.label = "back"}));
        bide::History moved(std::move(history));
        bide::History kept;
        kept = std::move(moved);
        kept.truncate(2);
        EXPECT(kept.size() == 2 && kept.bytes() > 0 && kept.at(2).error().kind == "index");
        const bide::Snapshot snapshot = *castle.vm.snapshot({.label = "now"});
        EXPECT(castle.vm.load(*kept.at(0))->unmatched_objects.size() == 1 && castle.vm.ticks() == 3);
        EXPECT(bide::Save::read_header(*snapshot.pack())->ticks == 5);
    }
    EXPECT(timeline.find("traceEvents") != std::string::npos && timeline.find("Dawn") != std::string::npos);
}

// It rings a bell in its second tick, with the test's first choice.
class Belfry final : public bide::TestWorld {
public:
    Belfry(bide::Vm& vm, const bide::TestSetup& setup) : vm_(vm), setup_(setup) {}

    bide::Status update() override {
        if (++ticks_ != 2) return {};
        setup_.print("ding");
        return vm_.raise("Bell", setup_.choices.front());
    }
    [[nodiscard]] bool is_busy() const override { return ticks_ < 2; }
    [[nodiscard]] bool has_quit() const override { return ticks_ == 4; }
    [[nodiscard]] bide::Result<std::vector<std::uint8_t>> save() override { return std::vector<std::uint8_t>{ticks_}; }
    bide::Status load(std::span<const std::uint8_t> host_data, bide::ObjectStore& /*store*/) override {
        ticks_ = host_data.front();
        return {};
    }
    bide::Status after_load() override { return vm_.set_global("loaded", true); }

private:
    bide::Vm& vm_;
    const bide::TestSetup& setup_;
    std::uint8_t ticks_ = 0;
};

void test_files_and_runner(const std::string& folder) {
    constexpr std::string_view script = R"(// choose: 6
        // expect: ding
        print(lock("Bell"), time(), $loaded); // expect: 6 1 true
        wait(100);)";
    EXPECT(bide::write_file(folder + "/bell.bide", Castle::bytes_of(script)));
    EXPECT(bide::write_file(folder + "/bell_broken.bide", Castle::bytes_of("assert(false); // choose: 0")));
    EXPECT(bide::write_file(folder + "/other.bide", Castle::bytes_of("assert(false);")));
    EXPECT(bide::write_file(folder + "/untested.bide", Castle::bytes_of("print(1);")));
    EXPECT(bide::directory(folder)("bell")->bytes == script && !bide::directory(folder)("absent"));
    EXPECT(bide::read_file(folder + "/absent").error().kind == "file");

    std::string report;
    const bide::TestOptions options{
        .paths = {folder + "/bell.bide", folder + "/bell_broken.bide", folder + "/other.bide"},
        .root = folder,
        .filter = "/bell",
        .junit = folder + "/junit.xml",
        .coverage = folder + "/lcov.info",
        .tick_seconds = 0.5,
        .checks = bide::TestChecks{.stress = true, .collector_stress = true, .no_optimise = true},
        .on_report = [&report](std::string_view text) { report += text; }};
    const bide::TestWorldFactory factory = [](bide::Vm& vm, const bide::TestSetup& setup) {
        return std::make_unique<Belfry>(vm, setup);
    };
    const bide::TestSummary summary = *bide::run_tests(options, factory);
    EXPECT(summary.passed == 1 && summary.failed == 1 && report.ends_with("1 passed, 1 failed\n"));
    EXPECT(!bide::read_file(options.junit)->empty() && !bide::read_file(options.coverage)->empty());
}

}  // namespace

int main(int count, char** words) {
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.size() == 2 && arguments[0] == "write") {
        EXPECT(bide::write_file(arguments[1], Castle().begin_and_save()));
    } else if (arguments.size() == 3 && arguments[0] == "test") {
        EXPECT(plays_as_expected(false));
        EXPECT(plays_as_expected(true));
        test_frozen_save(arguments[1]);
        test_values();
        test_natives();
        test_processes();
        test_errors_and_limits();
        test_patching();
        test_history_and_trace();
        test_files_and_runner(arguments[2]);
    } else {
        std::puts("usage: host-v1 test SAVE SCRATCH_FOLDER, or host-v1 write SAVE");
        return 2;
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}
