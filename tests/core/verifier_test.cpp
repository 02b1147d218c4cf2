// Each check of the verifiers, on a state that the test damages and then mends.
#include "runtime/api/core.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

using runtime::Link;
using runtime::ScriptProcess;

constexpr const char* script_with_all_states = R"(
    const PLACES = ["gate"];
    $constant = PLACES;
    $list = [1, 2];
    $record = {x: 1};
    $table = {};
    for (i in 1..5) $table[i] = i;
    $text = "text {len($list)}";
    $long = "";
    for (i in 1..300) $long += "x";
    $table[$long] = 1;
    fn counter() { var count = 0; return fn () { count++; }; }
    $closure = counter();
    fn deep() { lock("Alarm"); }
    $locked = spawn { deep(); };
    $other = spawn { lock("Other"); };
    $early = spawn { wait(1); };
    $late = spawn { wait(2); };
    $ticking = spawn { wait_ticks(5); };
    $awaiting = spawn { await($locked); };
    $branched = spawn { together { lock("Alarm"); lock("Alarm"); } };
    $paused = spawn { wait(3); };
    pause($paused);
    $owned = spawn_for(self, fn () { lock(self, "Hit"); });
    $skipped = spawn { lock("Never"); };
    skip($skipped);
    $ready = spawn { lock("Go"); };
)";

class Verifiers : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(host.vm.set_global("actor", actor));
        ASSERT_EQ(host.run(script_with_all_states, actor), "");
        ASSERT_TRUE(host.vm.raise("Go"));
        ASSERT_EQ(damage(), "");
    }

    runtime::Runtime& machine() { return detail::Access::core(host.vm)->runtime(); }
    runtime::Scheduler& scheduler() { return machine().scheduler(); }
    std::string damage() { return runtime::find_damage(machine()); }
    vm::Value& global(std::string_view name) { return *machine().find_global(name); }
    template <class T>
    T& cell(std::string_view name) {
        return *global(name).as<T>();
    }
    ScriptProcess& process(std::string_view name) { return cell<ScriptProcess>(name); }

    template <class T>
    void expect_found(T& field, std::type_identity_t<T> wrong, std::string_view invariant) {
        const T right = std::exchange(field, wrong);
        EXPECT_TRUE(mentions(damage(), invariant));
        field = right;
        EXPECT_EQ(damage(), "");
    }
    void expect_flag_found(vm::Cell& damaged, std::uint8_t flag, std::string_view invariant) {
        expect_found(damaged.flags, damaged.flags ^ flag, invariant);
    }
    // For bit-fields and for damage in several places. `flip` undoes itself.
    void expect_flip_found(const std::function<void()>& flip, std::string_view invariant) {
        flip();
        EXPECT_TRUE(mentions(damage(), invariant));
        flip();
        EXPECT_EQ(damage(), "");
    }
    void expect_move_found(Link& link, Link& list, std::string_view invariant) {
        Link& next = *link.next;
        list.push_back(link);
        EXPECT_TRUE(mentions(damage(), invariant));
        next.push_back(link);
        EXPECT_EQ(damage(), "");
    }
    void expect_absence_found(Link& link, std::string_view invariant) {
        Link elsewhere;
        expect_move_found(link, elsewhere, invariant);
    }

    Actor actor;
    Host host;
};

TEST_F(Verifiers, FindWrongReferences) {
    auto& list = cell<vm::List>("list");
    expect_found(list.mark, list.mark ^ 1, "every reachable cell is marked (at a List)");
    const vm::Value freed = vm::Value::of(vm::make_list(machine().heap, 0));
    ASSERT_TRUE(host.vm.collect());
    expect_found(list.items[0], freed, "refers to a freed cell (at a List)");
    expect_found(process("locked").limit[-1], freed, "refers to a freed cell (at process 2)");
    expect_found(list.items[0], vm::Value::of(reinterpret_cast<vm::Map*>(&list)), "tag fits its cell");
    expect_found(cell<vm::Closure>("closure").captures()[0], reinterpret_cast<vm::Box*>(&list), "a cell of its type");
}

TEST_F(Verifiers, ReachWhatOnlyAHandleHolds) {
    const Value handle = *host.vm.global("list");
    auto& list = cell<vm::List>("list");
    global("list") = vm::Value::nil();
    ASSERT_TRUE(host.vm.collect());
    expect_found(list.mark, list.mark ^ 1, "every reachable cell is marked");
}

TEST_F(Verifiers, FindDamagedStrings) {
    auto& text = cell<vm::String>("text");
    expect_found(text.size, 100, "text fits its room");
    expect_found(text.length, 1, "counts the code points");
    expect_found(text.data()[0], '\xFF', "is UTF-8");
    expect_flag_found(text, vm::Cell::interned, "the one that its text finds");
    expect_flag_found(*machine().strings.intern("unused"), vm::Cell::interned, "holds only those");
    auto& long_text = cell<vm::LongString>("long");
    expect_found(long_text.buffer->used, 1, "within its buffer");
    expect_found(long_text.buffer->references, 1000, "counts the Strings that share it");
    expect_found(long_text.twin, &text, "twin is interned");
}

TEST_F(Verifiers, FindADamagedVec) {
    ASSERT_EQ(host.run("$spot = vec(1, 2); for (key in {[$spot]: 1}) $key = key;"), "");
    expect_found(cell<vm::Vec>("spot").parts[2], 1, "three parts, or two and a zero");
    expect_flag_found(cell<vm::Vec>("spot"), vm::Cell::interned, "the one that its parts find");
    ASSERT_TRUE(host.vm.collect());
    expect_flag_found(cell<vm::Vec>("key"), vm::Cell::interned, "table of interned Vecs holds only those");
}

TEST_F(Verifiers, FindDamagedContainers) {
    auto& list = cell<vm::List>("list");
    expect_found(list.size, 3, "items fit its capacity");
    expect_found(list.capacity, 100, "keeps its items in its cell");
    expect_flag_found(list, vm::Cell::has_origin, "is listed with it");
    expect_flag_found(cell<vm::List>("constant"), vm::Cell::has_origin, "only constants are listed");
    auto& record = cell<vm::Map>("record");
    expect_flag_found(record, vm::Cell::frozen, "odd just if it is frozen");
    expect_found(record.fields, 0, "the fields of its shape");
    expect_flag_found(*machine().strings.intern("x"), vm::Cell::pinned, "keys are interned and pinned");
    vm::Table& table = *cell<vm::Map>("table").table;
    expect_found(table.used, 100, "entries fit its capacity");
    expect_found(table.index()[0], 100, "holds only its entries");
    expect_found(table.entries()[1].key, table.entries()[0].key, "its index finds it");
    expect_found(table.count, 1, "counts its keys");
}

TEST_F(Verifiers, FindOtherDamagedCells) {
    auto& closure = cell<vm::Closure>("closure");
    expect_found(closure.count, 100, "captures fit its cell");
    expect_found(closure.store->store, nullptr, "its own store");
    expect_flag_found(closure, vm::Cell::external, "can own a block");
    expect_flag_found(cell<vm::Object>("actor"), vm::Cell::pinned, "pinned just until it is gone");
    expect_found(process("locked").base, process("locked").limit + 1, "its base lies in it");
}

TEST_F(Verifiers, FindWrongAccounts) {
    expect_found(vm::Page::of(&cell<vm::List>("list"))->used, 0, "a page counts all its cells");
    void* leaked = machine().heap.allocate_block(40);
    EXPECT_TRUE(mentions(damage(), "count of bytes"));
    machine().heap.release_block(leaked, 40);
    EXPECT_EQ(damage(), "");
}

TEST_F(Verifiers, FindDamageToTheListOfProcesses) {
    ScriptProcess& other = process("other");
    expect_found(other.older, nullptr, "linked both ways (at process 3)");
    expect_found(other.number, 1000, "in order of number");
    expect_found(scheduler().processes.newest, &other, "is the last");
    expect_found(other.state, ScriptProcess::State::finished, "is listed lives");
    expect_found(process("locked").depth, 1, "as many as its depth");
    expect_flip_found([&] { other.is_active = !other.is_active; }, "while nothing runs");
}

TEST_F(Verifiers, FindAStrandInTheWrongList) {
    ScriptProcess& other = process("other");
    Link& ready = scheduler().locks.ready;
    expect_found(other.queue.previous, &ready, "in one list at a time");
    Link stray;
    expect_found(other.queue.next, &stray, "holds only living strands");
    expect_move_found(other.queue, ready, "only strands that are ready");
    expect_move_found(other.queue, process("locked").channel->waiters, "locked on it or listen to it");
    expect_absence_found(other.queue, "is in a channel");
    expect_absence_found(process("ready").queue, "queued, active or paused");
    expect_absence_found(process("early").queue, "among the sleepers, and in no list");
    expect_absence_found(process("paused").queue, "only in a pause");
    expect_absence_found(process("branched").queue, "waits for its branches");
}

TEST_F(Verifiers, FindDamagedChannelsAndSleepers) {
    ScriptProcess& locked = process("locked");
    expect_flip_found([&] { locked.is_awaited = !locked.is_awaited; }, "will wake its waiters");
    expect_found(locked.channel->key, process("other").channel->key, "the one that its key finds");
    expect_found(locked.value, vm::Value::number(0), "turns rise along a channel");
    expect_found(scheduler().locks.clock.ticks, 100, "a tick that has passed");
    Link& sleeper = process("ticking").queue;
    expect_absence_found(sleeper, "counts those that sleep until a tick");
    expect_found(process("late").sleeper_position, 0, "knows its position");
    expect_found(const_cast<runtime::Sleeper&>(scheduler().locks.sleepers.all()[0]).deadline, 100,
                 "the earliest on top");
}

TEST_F(Verifiers, FindDamagedBranches) {
    ScriptProcess& parent = process("branched");
    runtime::Fork& fork = *parent.value.as<runtime::Fork>();
    expect_found(parent.value, vm::Value::nil(), "holds its fork");
    expect_found(fork.root, &process("other"), "knows its parent and its process");
    expect_found(fork.branches()[1]->number, 0, "knows its fork and its position");
    expect_found(fork.branches()[1]->older, nullptr, "linked in order");
    expect_found(fork.unfinished, 1, "counts its living branches");
}

TEST_F(Verifiers, FindDamagedOwnersPausesAndSkips) {
    auto& owner = cell<runtime::ObjectSlot>("actor");
    ScriptProcess& owned = process("owned");
    expect_found(owner.serial, 1000, "a serial that was given");
    expect_found(owner.channels->link_of_object, nullptr, "lists its own channels");
    expect_found(owned.owner, nullptr, "only the processes that it owns");
    expect_found(owner.pauses, 1, "owns is paused");
    expect_absence_found(owned.owned, "in its owner's list");
    expect_move_found(owned.owned, scheduler().locks.ready, "only the doomed");
    ScriptProcess& paused = process("paused");
    expect_flip_found([&] { paused.is_paused = !paused.is_paused; }, "only paused processes");
    expect_found(process("skipped").number, process("owned").number, "that is skipped lives");
}

TEST_F(Verifiers, FindDamagedGroups) {
    ASSERT_EQ(host.run(R"(enter(group("g")); $member = spawn wait_ticks(3); $slow = spawn wait(3);)"), "");
    ScriptProcess& member = process("member");
    runtime::GroupState& group = *scheduler().groups.of(member);
    expect_flip_found([&] { member.group = member.group ^ 8U; }, "a group that exists");
    expect_found(member.number, process("slow").number, "lists its members");
    expect_found(group.processes, 5, "counts its processes");
    expect_found(group.clock.own.ticks, 9, "only the ticks that are waited for");
    expect_found(member.channel, nullptr, "sleeps on its group's clock");
    expect_found(group.shelf, runtime::GroupState::Shelf::none, "ticks visit each group");
    expect_move_found(process("ready").queue, group.held, "only a paused group holds");
}

TEST_F(Verifiers, FindADamagedMod) {
    ASSERT_TRUE(host.vm.sandbox("mods"));
    expect_found(scheduler().mods.usage_of(1).processes, 1, "a mod counts its processes");
    ASSERT_EQ(host.run("$ended = current();"), "");
    scheduler().mods.enrol(process("ended"), 1);
    EXPECT_TRUE(mentions(damage(), "a mod's processes live"));
}

TEST_F(Verifiers, FindADamagedRun) {
    ASSERT_EQ(host.run("$listener = on(\"Bell\", print);\nlock(\"Never\");"), "");
    runtime::Run& run = *scheduler().runs.find(scheduler().runs.all().rbegin()->first);
    expect_found(run.store->run, 0, "has its own store");
    expect_found(run.process, &process("locked"), "has a living start");
    expect_found(run.listeners.begin()->second.site.offset, 0, "which `on` made each");
}

TEST_F(Verifiers, FindDamagedDataOfAnObject) {
    ASSERT_EQ(host.run("data($actor).mood = 1;"), "");
    vm::Map*& map = scheduler().objects.data.begin()->second;
    expect_found(map, reinterpret_cast<vm::Map*>(&cell<vm::List>("list")), "a cell of its type");
}

TEST_F(Verifiers, FindADamagedParcel) {
    Actor other;
    ASSERT_EQ(host.run("$who = self; $stub = current(); var own = [1]; lock(\"Never\");", other), "");
    ASSERT_TRUE(host.vm.stow({other}));
    auto& parcel = const_cast<runtime::Parcel&>(scheduler().parcels.all().at(1));
    expect_found(cell<runtime::ObjectSlot>("who").pauses, 0, "a stowed Object is paused");
    expect_found(parcel.anchors.front().cell, global("list"), "each anchor is in the table");
    ASSERT_EQ(host.run("$listener = on(\"Bell\", print);"), "");
    expect_found(process("listener").value, vm::Value::nil(), "a stub has a stowed owner");
}

TEST_F(Verifiers, FindDamagedItemsOfAnOption) {
    ASSERT_EQ(host.run("fn Choose(options) { return 0; } choose { once \"Ask\" {} }"), "");
    vm::List*& items = scheduler().variations.all.begin()->second.items;
    expect_found(items, reinterpret_cast<vm::List*>(&process("locked")), "a cell of its type");
}

TEST_F(Verifiers, FindADamagedAgenda) {
    host.vm.function("Damage", [this] {
        ScriptProcess& parent = *scheduler().running()->older;
        EXPECT_EQ(damage(), "");
        expect_flip_found([&] { parent.is_active = !parent.is_active; }, "an agenda holds only");
        expect_absence_found(parent.queue, "on its agendas");
        host.note("done");
    });
    EXPECT_EQ(host.run("spawn { Damage(); }"), "done");
}

TEST_F(Verifiers, StopTheProgramAfterACollectionALoadOrAReload) {
    const Save save = host.save();
    runtime::turn_on_verifiers(machine());
    const auto leak = [this] { machine().heap.allocate_block(40); };
    const char* const message = "broken invariant: the heap's count of bytes";
    EXPECT_DEATH((leak(), host.vm.collect()), message);
    EXPECT_DEATH((leak(), static_cast<void>(host.vm.load(save))), message);
    EXPECT_DEATH((leak(), host.vm.reload()), message);
}

TEST(Assertions, RunJustInACheckedBuild) {
    int runs = 0;
    BIDE_ASSERT(++runs > 0, "it is counted");
    EXPECT_EQ(runs, vm::is_checked ? 1 : 0);
    if (vm::is_checked) {
        EXPECT_DEATH(vm::Value::nil().as<vm::List>(), "value.hpp:.*read as the type that it has");
    }
}

}  // namespace
}  // namespace bide::tests
