// A host that uses every public call that version 2 added. NEVER EDIT IT: if it stops compiling or passing, Bide is
// wrong. It is built as engines are, with no exceptions, no RTTI and hostile macros.
//
//     host-v2 test SAVE SCRATCH_FOLDER    runs every check, and loads SAVE and the parcels and the bundle beside it
//     host-v2 write SAVE                  makes that save and those parcels

// The standard library is not ours to keep safe from macros.
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <forward_list>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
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
#include <bide/debug.hpp>
#include <bide/debug_server.hpp>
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
    if (!holds) std::printf("FAIL host_v2.cpp:%d: %s\n", line, condition);
}

using Bytes = std::vector<std::uint8_t>;
using Names = std::vector<std::string>;

struct Guard {
    std::uint64_t id = 0;
};

struct Rules {
    int toll = 3;
};

struct Point {
    float x = 0, y = 0, z = 0;
};

struct Tile {
    int column = 0, row = 0;
};

}  // namespace

template <>
struct bide::EntityId<Guard> {
    static std::uint64_t to_id(const Guard& guard) { return guard.id; }
    static Guard from_id(std::uint64_t id) { return {id}; }
};

template <>
struct bide::Converter<Point> : bide::VecConverter<Point> {};
template <>
struct bide::Converter<Tile> : bide::VecConverter<Tile, &Tile::column, &Tile::row> {};

namespace {

// A VM whose scripts are in memory. Its output has what they print, and the kind of each error.
struct Host {
    std::map<std::string, std::string, std::less<>> scripts;
    std::string output;
    bide::Error last_error;
    bide::Vm vm;

    explicit Host(bide::Options options = {}) : vm(with_callbacks(std::move(options))) {}

    bide::Options with_callbacks(bide::Options options) {
        options.loader = [this](std::string_view name) -> bide::Result<bide::Source> {
            const auto found = scripts.find(name);
            if (found == scripts.end()) return bide::Error{"script", "there is none"};
            return bide::Source{found->second};
        };
        options.on_print = [this](std::string_view line) { say(line); };
        options.on_error = [this](const bide::Error& error) {
            last_error = error;
            say("error " + error.kind);
        };
        return options;
    }

    void say(std::string_view line) { output.append(line).append("\n"); }

    bide::Process run(std::string_view source) {
        const std::string name = "script" + std::to_string(scripts.size());
        scripts[name] = source;
        const bide::Result<bide::Process> started = vm.start(name);
        if (!started) say(bide::to_text(started.error()));
        return *started;
    }

    void tick(int count) {
        while (count-- > 0) vm.tick(0.25);
    }

    bool has_printed(std::string_view wanted) {
        const bool is_same = output == wanted;
        if (!is_same) std::printf("found:\n%s\n", output.c_str());
        output.clear();
        return is_same;
    }
};

// The game of the frozen save and parcels.

constexpr std::string_view town_script = R"(
    rules = Rules();
    $news = ["rain"];
    $late = spawn { throw {kind: "quest", message: "too late"}; };
    spawn { print("asked", Ask("Toll?"), Audio.MUSIC, Audio.LOUD, Audio.NAME); }
    spawn { print("walked", Walk(vec(1, 2))); }
    spawn { print("patrolled", Patrol(2)); }
    spawn { try { Ask("Refused?"); } catch (e) { print("refused", e.kind); } }
    spawn { try { lock(args, "Never"); } catch (e) { print("watched", e.kind); } }
    spawn_for(args, fn () { defer { print("the thief stops"); } lock("Never"); });
    spawn { var diary = lock("Diary"); lock("Dawn"); push(diary, "dawn"); }
    spawn { print("ordered", take(inbox("Order")), $repaired); }
    spawn {
        lock("Dawn");
        : "It is dawn." @dawn;
        choose { "Sleep" { print("slept"); } "Rise" { print("rose"); } }
        try { rules.toll = 0; } catch (e) { print(e.kind, rules.toll); }
        try { $hook(); } catch (e) { print("hook", e.kind, $charm.power, type($charm)); }
    }
    fn coins() { return rules.toll * 2; }
)";

// A reload adds it just before the save, so it has yet to run.
constexpr std::string_view town_patch = R"($repaired ??= true;)";

constexpr std::string_view guard_script = R"(
    struct Post { name = ""; torch = true; }
    const ROUTE = {gate: [1, 2]};
    var news = $news;
    var post = Post(args);
    var laps = 0;
    var route = ROUTE.gate;
    var diary = [];
    raise("Diary", diary);
    data(self).motto = @"On guard at {args}";
    fn greet() { once { print("halt"); } else print("you again"); }
    greet();
    on("Alarm", fn () { laps++; print("alarm at", post.name, laps); });
    defer { print("off duty"); }
    together {
        wait_ticks(6);
        print("password", Ask("Password?"));
    }
    greet();
    print(self, "has heard", news, data(self).motto, post, route, diary);
)";

constexpr std::string_view edited_guard_script = R"(
    renamed laps to rounds;
    struct Post { name = ""; horn = 1; }
    const ROUTE = {gate: [1, 2, 3]};
    var news = $news;
    var post = Post(args);
    var rounds = 0;
    var route = ROUTE.gate;
    var diary = [];
    raise("Diary", diary);
    data(self).motto = @"On guard at {args}";
    fn greet() { once { print("halt"); } else print("you once more"); }
    greet();
    on("Alarm", fn () { rounds++; print("bells at", post.name, rounds); });
    defer { print("off duty"); }
    together {
        wait_ticks(6);
        print("password", Ask("Password?"));
    }
    greet();
    print(self, "has been told", news, data(self).motto, post, route, diary);
)";

constexpr std::string_view fishing_script = R"(
    $catch = 1;
    on("Dawn", fn () { $catch++; print("fish", $catch); });
)";

constexpr std::string_view magic_script = R"(
    struct Charm { power = 7; }
    $charm = Charm();
    $hook = fn () => 1;
    lock("Never");
)";

// The host's data in the save.
struct Record {
    std::uint64_t rules = 0, toll_ticket = 0, password_ticket = 0, ledger = 0;
};

struct Town : Host {
    const Rules rules;
    std::map<std::string, bide::Ticket> questions;
    Record record;
    Bytes parcel, second_parcel;

    explicit Town(std::string_view guard = guard_script) {
        scripts = {{"town", std::string(town_patch).append(town_script)},
                   {"guard", std::string(guard)},
                   {"mods/fishing/main", std::string(fishing_script)}};
        vm.type<Guard>("Guard").exists([](Guard each) { return each.id < 100; });
        vm.type<Rules>("Rules").property("toll", &Rules::toll);
        vm.function("Rules", [this]() -> const Rules& { return rules; });
        vm.function("Ask", [this](bide::Call& call, const std::string& text) { questions[text] = call.ticket(); });
        vm.overload("Walk", [](int) { return "by steps"; });
        vm.overload("Walk", [](bide::Call& call, Tile) { return call.lock("Dawn"); }).on_resume([](Tile tile) {
            return tile.row;
        });
        vm.fiber("Patrol", {}, [](bide::Fiber& fiber, int laps) -> bide::Result<int> {
            if (const auto woken = fiber.call("lock", "Dawn"); !woken) return woken.error();
            return laps * 10;
        });
        vm.constant("Audio.MUSIC", 2, "A channel.");
        vm.constant("Audio.LOUD", true);
        vm.constant("Audio.NAME", "lute");
        vm.function("Show", [this](const bide::Value&, const bide::Text& line) { say(*line.text()); }).repeatable();
        vm.function("Pick", [](const Names& options) { return options.size() - 1; }).repeatable(false);
        vm.dialogue_functions("Show", "Pick");
        vm.sandbox("mods/fishing");
        vm.sandbox("mods/magic", {.shares_globals = true});
        EXPECT(vm.status());
    }

    Bytes begin_and_save() {
        const std::string patched = std::exchange(scripts["town"], town_script);
        const bide::Process town = *vm.start("town", {}, Guard{9});
        vm.start("guard", Guard{1}, "the gate");
        record.password_ticket = *questions["Password?"].number();
        vm.start("guard", Guard{2}, "the wall");
        vm.start("mods/fishing/main", Guard{8});
        scripts["mods/magic/main"] = magic_script;
        vm.start("mods/magic/main");
        vm.raise("Alarm");
        tick(2);
        parcel = *vm.stow({Guard{1}});
        const Guard second{2};
        const std::array owners{bide::ObjectRef(second)};
        second_parcel = *vm.stow(std::span<const bide::ObjectRef>(owners));
        EXPECT(vm.remove_mod("mods/magic"));
        scripts.erase("mods/magic/main");
        vm.global("news")->push("a dragon");
        tick(1);
        vm.fail(questions["Refused?"], "no");
        vm.destroy(Guard{9});
        vm.pause_owned(Guard{8});
        vm.raise("Order", "ale");
        scripts["town"] = patched;
        EXPECT(vm.reload());

        record.ledger = *vm.keep(*vm.map({{"coins", 5}, {"town", town}}));
        record.rules = *vm.pointer(rules);
        record.toll_ticket = *questions["Toll?"].number();
        EXPECT(has_printed("error quest\nhalt\nhalt\nalarm at the gate 1\nalarm at the wall 1\n"));
        const auto data = std::bit_cast<std::array<std::uint8_t, sizeof record>>(record);
        return *vm.save({.label = "The town", .host_data = data});
    }

    bide::ObjectStore store_for(const bide::Save& save) {
        std::memcpy(&record, save.host_data().data(), sizeof record);
        bide::ObjectStore store;
        store.add(record.rules, rules);
        store.add(8, Guard{8});
        return store;
    }

    bool dawns_as_expected() {
        EXPECT(vm.global("late")->as<bide::Process>()->error().kind == "quest");
        const bide::Value ledger = *vm.kept(record.ledger);
        const bide::Value coins = *vm.find_function(*ledger.get<bide::Process>("town"), "coins");
        EXPECT(*ledger.get<int>("coins") == 5 && *vm.call(coins)->result()->as<int>() == 6);
        EXPECT(vm.release(record.ledger) && vm.kept(record.ledger).error().kind == "argument");
        EXPECT(vm.complete(*vm.find_ticket(record.toll_ticket), "paid"));
        EXPECT(vm.complete(*vm.find_ticket(record.password_ticket), "owl"));
        EXPECT(vm.resume_owned(Guard{8}));
        vm.raise("Dawn");
        tick(1);
        EXPECT(*vm.global("mods/fishing:catch")->as<int>() == 2);
        return has_printed(
            "refused native\nthe thief stops\nwatched gone\nordered ale true\nasked paid 2 true lute\nwalked "
            "2\npatrolled 20\n"
            "It is dawn.\nrose\ntype 3\nhook gone 7 Removed\nfish 2\n");
    }

    bide::Result<bide::LoadReport> restore_and_play(const Bytes& bytes) {
        bide::ObjectStore store;
        store.add(1, Guard{41});
        const auto report = vm.restore(bytes, store, {});
        vm.raise("Alarm");
        tick(3);
        say("three ticks on");
        tick(1);
        return report;
    }
};

constexpr std::string_view restored = R"(password owl
alarm at the gate 2
three ticks on
you again
<Guard 3> has heard ["rain", "a dragon"] On guard at the gate Post(name: "the gate", torch: true) [1, 2] ["dawn"]
off duty
)";

constexpr std::string_view restored_under_the_edit = R"(password owl
bells at the gate 2
three ticks on
you once more
<Guard 3> has been told ["rain", "a dragon"] On guard at the gate Post(name: "the gate", horn: 1) [1, 2, 3] ["dawn"]
off duty
)";

void test_frozen_save(const std::string& path, const std::string& folder) {
    Town unbroken;
    EXPECT(!unbroken.begin_and_save().empty() && unbroken.dawns_as_expected());
    EXPECT(unbroken.restore_and_play(unbroken.parcel) && unbroken.has_printed(restored));

    const bide::Save save = *bide::Save::open(*bide::read_file(path));
    const Bytes parcel = *bide::read_file(folder + "gate.parcel");
    const Bytes second_parcel = *bide::read_file(folder + "wall.parcel");
    EXPECT(save.header().version == 2 && save.header().label == "The town" && save.header().ticks == 3);
    const bide::SaveContents contents = *save.inspect();
    EXPECT(std::ranges::count(contents.processes, true, &bide::ProcessInfo::stowed) == 4);
    EXPECT(contents.processes.at(0).group == "main");

    for (const bool has_scripts : {true, false}) {
        Town town;
        if (!has_scripts) town.scripts.clear();
        const auto report = town.vm.load(save, town.store_for(save), {.refuse_saved_source = has_scripts});
        EXPECT(report && report->changed_scripts.empty() && report->unmatched_objects.empty());
        EXPECT(town.dawns_as_expected() && town.restore_and_play(parcel) && town.has_printed(restored));
        EXPECT(town.vm.restore(parcel, {}).error().kind == "save");
        EXPECT(town.vm.abandon(second_parcel) && town.vm.abandon(second_parcel).error().kind == "save");
    }

    Town edited(edited_guard_script);
    const bide::Loading loading = *edited.vm.begin_load(save, edited.store_for(save), {});
    EXPECT(loading.read() && edited.vm.finish_load(loading) && edited.dawns_as_expected());
    const bide::LoadReport report = *edited.restore_and_play(parcel);
    EXPECT(edited.has_printed(restored_under_the_edit) && report.changed_scripts == Names{"guard"});
    const bide::LostField lost = report.lost_fields.at(0);
    EXPECT(lost.script == "guard" && lost.name == "Post.torch" && lost.instances == 1 && lost.example == "true");

    Town without_mod;
    EXPECT(without_mod.vm.load(save, without_mod.store_for(save), {.removed_mods = {"mods/fishing"}}));
    EXPECT(without_mod.vm.global("mods/fishing:catch")->type() == bide::Type::null);
}

void test_frozen_bundle(const std::string& folder) {
    const Bytes bytes = *bide::read_file(folder + "bundle/game.pack");
    EXPECT(bide::Bundle::open(bytes, 10).error().kind == "bundle");
    const bide::Bundle bundle = *bide::Bundle::open(bytes, bide::default_bundle_size);
    const bide::Save save = *bide::Save::open(*bide::read_file(folder + "bundle/game.save"));
    EXPECT(!save.inspect() && save.inspect(bundle)->processes.size() == 2);
    Host host({.bundle = bundle});
    host.vm.function("CreateSprite", [](std::string_view name) { return std::string(name); });
    host.vm.function("Say", [&host](std::string_view, std::string_view line) { host.say(line); });
    EXPECT(host.vm.set_language("fr-CA") && host.vm.start("main"));
    EXPECT(host.has_printed(
        "the second release\nEmbarquez.\nJ'étais le roi.\n2 pièces, s'il vous plaît. {coins: 2} true\n"));
}

void test_conversions() {
    Host host;
    bide::Vm& vm = host.vm;
    using Either = std::variant<std::monostate, int, std::string>;
    vm.function("Lift",
                [](Point point, Tile tile) { return Point{point.x, point.y, point.z + static_cast<float>(tile.row)}; });
    vm.function("Turn", [](std::array<int, 2> both) { return std::pair{both[1], both[0]}; });
    vm.function("Sort", [](const std::set<int>& all) { return std::deque<int>(all.begin(), all.end()); });
    vm.function("Head", [](const std::tuple<int, std::string>& row) { return std::list<int>{std::get<0>(row)}; });
    vm.function("Which", [](const Either& either) { return either.index(); });
    vm.function("Twice", [](const std::function<int(int)>& function) { return function(function(1)); });
    vm.function("Maths.Half", [](double whole) { return whole / 2; });
    Rules rules;
    vm.type<Rules>("Rules")
        .overload("Cost", [](Rules& each) { return each.toll; })
        .overload(
            "Cost", [](Rules& each, int count) { return each.toll * count; },
            [](bide::NativeBinding& native) { native.doc("For several."); });
    vm.type<Guard>("Guard").exists([](Guard guard) { return guard.id == 1; });
    vm.set_global("rules", rules);
    vm.set_global("guards", std::vector<Guard>{{1}, {2}});
    host.run(R"(
        print(Lift(vec(1, 2, 3), vec(0, 4)), Turn([1, 2]), Sort([3, 1, 3]), Head([4, "a"]), Maths.Half(3));
        print(Which(nil), Which(1), Which("a"), Twice(fn (n) => n * 3), $rules.Cost(), $rules.Cost(2));
        print(map($guards, alive));
        try { Lift(vec(1, 2), vec(0, 0)); } catch (e) { print(e.kind); }
    )");
    EXPECT(host.has_printed("vec(1, 2, 7) [2, 1] [1, 3] [4] 1.5\n0 1 2 9 3 6\n[true, false]\ntype\n"));
    EXPECT(vm.value(Tile{1, 2})->type() == bide::Type::vec && vm.value(Tile{1, 2})->as<Tile>()->row == 2);
    EXPECT(vm.discard_world([&] { vm.destroy(Guard{1}); }) && vm.global("guards")->get<Guard>(0));

    host.scripts["quests"] = "struct Quest { stage = 1; }";
    const bide::Value quest = *vm.instance("quests", "Quest");
    EXPECT(quest.type() == bide::Type::instance && *quest.struct_name() == "Quest" && quest.keys()->size() == 1);
    EXPECT(quest.set("stage", 2) && *quest.get<int>("stage") == 2 && !quest.set("step", 2));

    host.scripts["wrong"] = "print(nobody);";
    EXPECT(vm.compile("wrong").error().diagnostics.at(0).code == "unknown-name");
    EXPECT(host.run("gold = 3; assert(gold > 5);").error().kind == "assert" && !host.last_error.detail.empty());
}

void test_texts() {
    const auto translate = [](const bide::TranslationRequest& request) -> std::optional<std::string> {
        if (request.language != "de" || request.id != "owe" || request.script.empty()) return std::nullopt;
        return "DE " + std::string(request.wording);
    };
    Host host({.list_every_option = true, .source_language = "fr", .translate = translate});
    host.vm.function("Choose", [&host](const bide::Value& options) {
        host.say(*options.text());
        return 1;
    });
    host.run(R"(
        $text = "{0, plural, one {# sou} other {# sous}}" @owe #angry #voice:low;
        choose { "Non" if (false) {} "Oui" { print("oui"); } }
    )");
    EXPECT(host.has_printed("[[\"Non\", false], [\"Oui\", true]]\noui\n"));
    const bide::Text text = *host.vm.global("text")->as<bide::Text>();
    EXPECT(text.type() == bide::Type::text && *text.id() == "owe" && *text.tags() == Names{"angry", "voice:low"});
    EXPECT(host.vm.set_language("de") && *text.text() == "DE 0 sous" && *text.source_text() == "0 sou");
    EXPECT(host.vm.set_language("no such").error().kind == "argument");

    Host filed;
    filed.run("$text = @\"Yes\";");
    EXPECT(filed.vm.set_language("pt") && filed.has_printed("error translation\n"));
    filed.scripts["locale/pt.po"] = "msgctxt \"script0\"\nmsgid \"Yes\"\nmsgstr \"Sim\"\n";
    EXPECT(filed.vm.reload()->changed_catalogues == Names{"locale/pt.po"});
    EXPECT(*filed.vm.global("text")->as<std::string>() == "Sim");
}

void test_groups() {
    Host host;
    host.vm.type<Guard>("Guard");
    host.scripts["sleeper"] = "fn nap(seconds = 9) { wait(seconds); } wait(args ?? 9); print(time());";
    const bide::Group world = *host.vm.group("world");
    EXPECT(*world.name() == "world" && world.type() == bide::Type::group && world.as<bide::Group>());
    const bide::Process first = *world.start("sleeper", Guard{1}, 1);
    EXPECT(first.info()->group == "world" && world.pause() && world.paused() && first.paused());
    host.tick(8);
    EXPECT(world.resume() && world.resume().error().kind == "argument");
    EXPECT(world.time_scale(2) && world.time_scale() == 2);
    host.tick(2);
    EXPECT(host.has_printed("1\n") && world.ticks() == 2 && world.time() == 1);

    const bide::Value nap = *host.vm.find_function(first, "nap");
    const std::array all{*world.start("sleeper"), *world.start("sleeper", Guard{1}), *world.call(nap),
                         *world.call(nap, {5}), *world.call_for(Guard{1}, nap, {5})};
    EXPECT(world.skip() && world.skipping() && all[0].skipping() && world.end_skip() && !world.skipping());
    EXPECT(std::ranges::all_of(all, &bide::Process::alive) && world.cancel());
    EXPECT(std::ranges::none_of(all, &bide::Process::alive));
}

void test_budgets_and_slices() {
    Host host({.tick_budget = 50});
    host.vm.function("Toast", [&host](std::string_view text) { host.say(text); });
    host.vm.function("Erase", [] {});
    EXPECT(host.vm.sandbox("mods/a", {.natives = {"Toast"},
                                      .classes = {"*"},
                                      .scripts = {"lib"},
                                      .events = {"Fish"},
                                      .shares_globals = false,
                                      .steps = 1000,
                                      .processes = 10,
                                      .memory = 1 << 20}));
    host.scripts["mods/a/bad"] = "Erase();";
    host.scripts["mods/a/main"] = "Toast(\"hello\"); while (true) {}";
    EXPECT(host.vm.start("mods/a/bad").error().kind == "compile");
    EXPECT(host.vm.start("mods/a/main") && host.has_printed("hello\nerror budget\n"));

    host.run("for (n in 0..2) spawn { wait_ticks(1); for (i in 0..100) {} print(n, ticks()); }");
    EXPECT(host.vm.begin_snapshot({.label = "In slices"}));
    host.tick(2);
    EXPECT(host.has_printed("0 1\n1 2\n"));
    const std::optional<bide::Snapshot> snapshot = *host.vm.snapshot_while([] { return true; });
    const bide::SaveHeader header = *bide::Save::read_header(*snapshot->pack());
    EXPECT(header.label == "In slices" && header.ticks == 0);

    const bide_compiled* const none = nullptr;
    Host plain({.compiled = none});
    plain.run("");
    const bide::ScriptExecution execution = plain.vm.executions()->at(0);
    EXPECT(execution.script == "script0" && execution.execution == bide::Execution::not_compiled);
    using enum bide::Execution;
    EXPECT(std::set{compiled, not_compiled, differs, other_runtime, inexact, mod, awaits_old_code, debugged}.size() ==
           8);
    static_assert(std::is_same_v<decltype(bide_compiled_scripts()), const bide_compiled*>);
}

void test_dynamic() {
    Host host;
    bide::Vm& vm = host.vm;
    const auto says = [&host](const char* word) -> bide::DynamicFunction {
        return [&host, word](bide::Call&, const bide::Rest& arguments) { host.say(word + *arguments[0].text()); };
    };
    EXPECT(bide::define_function(vm, {.name = "Fade",
                                      .parameters = "to: Float, how: \"in\" | \"out\" = \"in\", ...",
                                      .result = "Nil",
                                      .doc = "Fades.",
                                      .function = [](bide::Call& call, const bide::Rest&) { call.lock("Faded"); },
                                      .on_cancel = says("cancel "),
                                      .on_resume = says("resume "),
                                      .on_skip = says("skip "),
                                      .never_locks = false,
                                      .overload = false,
                                      .repeatable = true}));
    EXPECT(bide::define_function(vm, {.name = "Fade",
                                      .parameters = "List<Int8>",
                                      .function = says("list "),
                                      .never_locks = true,
                                      .overload = true}));
    EXPECT(bide::define_event(vm, "Faded", "Number?", "It has."));
    EXPECT(bide::define_function(vm, {.name = "Bad", .parameters = "Nothing", .function = says("")}).error().kind ==
           "usage");
    host.output.clear();

    const bide::DynamicClass node = *bide::define_class(
        vm, {.name = "Node", .doc = "Any.", .by_id = true, .exists = [](auto id) { return id < 9; }});
    const bide::DynamicClass lamp = *bide::define_class(vm, {.name = "Lamp", .base = node, .by_id = true});
    const bide::DynamicClass law = *bide::define_class(vm, {.name = "Law", .size = sizeof(Rules)});
    EXPECT(node.method({.name = "Play", .function = says("play ")}) && lamp.event("Lit", "Bool", "It is on."));
    const auto get_id = [node](bide::Call& call, const bide::Rest& arguments) {
        call.give(*node.pointer(arguments[0]));
    };
    EXPECT(node.property({.name = "id", .type = "UInt32", .doc = "Its id.", .get = get_id, .set = says("set ")}));
    EXPECT(law.property({.name = "toll", .type = "Int32", .offset = offsetof(Rules, toll), .read_only = true}));
    Rules rules;
    vm.set_global("lamp", vm.object(lamp.object(7)));
    vm.set_global("law", vm.object(law.object(reinterpret_cast<std::uintptr_t>(&rules))));
    host.run(R"(
        $lamp.Play();
        $lamp.id = 1;
        print($lamp.id, $law.toll);
        Fade([1]);
        cancel(spawn Fade(1));
        skip(spawn Fade(2, "out"));
        spawn Fade(3, "in", nil);
        wait_ticks(2);
        raise("Faded");
    )");
    host.tick(2);
    EXPECT(host.has_printed("play <Lamp 1>\nset <Lamp 1>\n7 3\nlist [1]\ncancel 1\nskip 2\nresume 2\nresume 3\n"));
}

void look_at_a_stop(bide::Debugger& debugger) {
    const bide::ThreadId thread = debugger.running();
    EXPECT(thread == bide::ThreadId{1} && debugger.is_alive(thread) && debugger.running_depth() > 0);
    const bide::ThreadInfo info = *debugger.thread(thread);
    EXPECT(info.id == thread && info.script == "main" && info.function.empty() && info.owner.empty() &&
           info.waiting.empty());
    EXPECT(*debugger.thread_count() == 1 && debugger.threads(0, 9)->size() == 1 && *debugger.frame_count(thread) == 2);
    const bide::FrameInfo frame = debugger.frames(thread, 0, 9)->at(0);
    EXPECT(frame.function == "pack" && frame.script == "main" && !frame.path.empty() && frame.line == 2);
    EXPECT(frame.column == 3 && frame.utf16_column == 3 && !frame.is_old &&
           debugger.source(thread, 0)->starts_with("fn pack"));
    const bide::Variable bag = debugger.variables(thread, 0, bide::Scope::locals)->at(0);
    EXPECT(bag.name == "bag" && bag.type == "List" && bag.items == 2 && !bag.text.empty());
    EXPECT(debugger.variables(thread, 0, bide::Scope::store) &&
           debugger.variables({}, 0, bide::Scope::globals)->empty());
    EXPECT(*debugger.items(bag.value, 1, 9)->at(0).value.as<int>() == 2);
    EXPECT(debugger.set_item(bag.value, 0, debugger.evaluate(thread, 0, "bag[1] + 3")->value));
    EXPECT(!debugger.evaluate(thread, 0, "push(bag, 1)", true));
}

void test_debugger() {
    Host host;
    host.scripts["main"] = "fn pack(bag) {\n  $bag = bag;\n}\npack([1, 2]);\nraise(\"Go\");\nprint($bag);\npop([]);";
    bide::Debugger debugger;
    debugger = *bide::Debugger::attach(host.vm, [&](const bide::Moment& moment) {
        using Kind = bide::Moment::Kind;
        if (moment.kind == Kind::statement) {
            EXPECT(moment.process == 1 && moment.script == "main" && moment.line == 2);
            EXPECT(moment.is_first_on_line && !moment.is_old);
            look_at_a_stop(debugger);
        }
        if (moment.kind == Kind::write || moment.kind == Kind::event) host.say(moment.name);
        if (moment.kind == Kind::error) host.say(moment.error->kind);
    });
    EXPECT(*debugger.statement_lines("main") == std::vector<std::uint32_t>{2, 3, 4, 5, 6, 7});
    EXPECT(debugger.scripts()->at(0).first == "main" && debugger.watch_every_statement(false));
    EXPECT(debugger.watch_lines("main", {2}) && debugger.watch_globals({"bag"}) && debugger.watch_events({"Go"}));
    EXPECT(host.vm.start("main") && host.has_printed("bag\nGo\n[5, 2]\nindex\nerror index\n"));
    debugger.abandon();
    EXPECT(!host.run("print(1);").alive() && host.has_printed(""));
}

void test_debug_server() {
    Host host;
    bide::DebugServer server(host.vm, {.port = 0,
                                       .token = "secret",
                                       .scripts_folder = ".",
                                       .while_waiting = [] { return false; },
                                       .reload = [] { return bide::Status(); }});
    EXPECT(server.status() && server.port() != 0 && server.token() == "secret");
    server.poll();
    server.wait_for_client();
    EXPECT(!server.has_client());
    server.forget(host.vm);
    bide::DebugServer early(bide::DebugOptions{});
    early.hand_over(host.vm);
    EXPECT(early.status() && !early.token().empty());
}

class QuietWorld : public bide::TestWorld {
public:
    bide::Status update() override { return {}; }
    [[nodiscard]] bool is_busy() const override { return false; }
    [[nodiscard]] std::optional<std::uint64_t> choices_asked() const override { return 0; }
};

void test_runner(const std::string& folder) {
    constexpr std::string_view script = "print(@\"{0, plural, one {sou} other {sous}}\"); // expect: sou";
    EXPECT(bide::write_file(folder + "/sou.bide", Bytes(script.begin(), script.end())));
    const bide::TestOptions options{.paths = {folder + "/sou.bide"},
                                    .on_report = [](std::string_view) {},
                                    .language = "",
                                    .source_language = "fr",
                                    .compiled = nullptr};
    const auto factory = [](bide::Vm&, const bide::TestSetup&) { return std::make_unique<QuietWorld>(); };
    EXPECT(bide::run_tests(options, factory)->passed == 1);
}

}  // namespace

int main(int count, char** words) {
    const Names arguments(words + 1, words + count);
    const std::string folder = count > 2 ? arguments[1].substr(0, arguments[1].rfind('/') + 1) : "";
    if (arguments.size() == 2 && arguments[0] == "write") {
        Town town;
        EXPECT(bide::write_file(arguments[1], town.begin_and_save()));
        EXPECT(bide::write_file(folder + "gate.parcel", town.parcel));
        EXPECT(bide::write_file(folder + "wall.parcel", town.second_parcel));
    } else if (arguments.size() == 3 && arguments[0] == "test") {
        test_frozen_save(arguments[1], folder);
        test_frozen_bundle(folder);
        test_conversions();
        test_texts();
        test_groups();
        test_budgets_and_slices();
        test_dynamic();
        test_debugger();
        test_debug_server();
        test_runner(arguments[2]);
    } else {
        std::puts("usage: host-v2 test SAVE SCRATCH_FOLDER, or host-v2 write SAVE");
        return 2;
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}
