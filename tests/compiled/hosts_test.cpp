// Compiled code where it meets a host: limits, natives, saves, reloads, mods, and output that is stale.
#include <bide/bide.h>
#include <bide/debug.hpp>

#include <algorithm>
#include <array>
#include <new>

#include "runtime/api/core.hpp"
#include "runtime/save/save.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"
#include "tests/compiled/library.hpp"
#include "vm/compiled_interface.hpp"

namespace bide::tests {
namespace {

// A name can hold no double quote and no backslash.
constexpr const char* odd_name = "it's é1 %s {} 名";

const std::map<std::string, std::string> hot_scripts{
    {"deep", R"(
fn down(n) { if (n == 0) return 0; return down(n - 1) + 1; }
fn even(n) { if (n == 0) return 0; return odd(n - 1) + 1; }
fn odd(n) { if (n == 0) return 0; return even(n - 1) + 1; }
struct Ladder { fn down(n) { if (n == 0) return 0; return this.down(n - 1) + 1; } }
fn leaf(n) { return n + 1; }
fn twig(n) { return leaf(n) + 1; }
fn inlined(n) { if (n <= 2) return twig(n - 2); return inlined(n - 1) + 1; }
for (f in [down, even, Ladder().down, inlined]) {
    try { print(f(args)); } catch (e) { print(e.kind); }
})"},
    {"hoard", R"(
fn hoard() { var all = []; for (i in 0..100000000) push(all, {at: vec(i, 1), more: [i]}); }
spawn hoard();
fn churn() { var sum = 0; for (i in 0..100000) { var made = {at: vec(i, 1), more: [i]}; sum += made.at.x; } return sum; }
print(churn());)"},
    {"makes", R"(
struct Body { at = vec(0, 0); trail = []; fn move(by) { this.at += by; push(this.trail, this.at); } }
fn work() {
    var sum = vec(0, 0);
    var kept = [];
    for (i in 0..300) {
        var step = vec(i, 1) * 2;
        var body = Body();
        body.move(step);
        push(kept, {body: body, name: `n{i}`, read: fn () { return i; }});
        if (i % 100 == 0) wait_ticks(1);
        sum += step + kept[i].body.at * kept[i].read();
    }
    return sum;
}
print(work());)"},
    {"natives", R"(
var calls = 0;
fn grow(list, n) { for (i in 0..n) push(list, vec(i, calls)); calls++; return len(list); }
fn down(n) { if (n == 0) return 0; return down(n - 1) + 1; }
fn work(actor) {
    var list = [];
    var sum = 0;
    var at = vec(0, 0);
    for (i in 0..50) {
        at += vec(1, 0.5);
        actor.health += 3;
        sum += actor.Hurt(1) + actor.health + Twice(i) + Rules.bonus;
        sum += Back(fn () { sum = -1; return grow(list, 2) + down(i * 40); }) + calls + len(list) + list[i].y;
        if (i == 48) Destroy(actor);
        if (i >= 47) print(sum, at);
    }
}
work(self);)"},
    {"world", R"(
struct Unit { health = 0; at = vec(0, 0); }
var units = [];
var counts = filled(300, 0);
var record = {total: 0, last: nil};
for (i in 0..300) push(units, Unit(i));
fn live() {
    var boxed = 0;
    var read = fn () { return boxed; };
    for (round in 0..12) {
        for (i in 0..300) {
            var unit = units[i];
            unit.health += 1;
            unit.at += vec(1, i);
            counts[i] += i;
            record.total += 1;
            record.last = [i];
            boxed += 1;
            $changes = boxed;
        }
        wait_ticks(1);
    }
    print(read(), record.total, units[299].at, counts[299]);
}
live();)"},
    {"departs", R"(
fn add(list, item) { goto push(list, item); }
var list = [];
defer { print(len(list)); }
while (true) add(list, 1);)"},
    {"rules", "const RATE = 2;\nfn pay(n) { return n * 10; }"},
    {"shop", R"(import "rules" as rules;
fn total() { var sum = 0; for (i in 0..4) sum += rules.pay(i) + rules.RATE; return sum; }
while (true) { print(total()); wait_ticks(1); })"},
    {"mods/a/main", "var sum = 0; for (i in 0..4) sum += i; print(sum);"},
    {"twice", "var sum = 0; for (i in 0..4) sum += Twice(i) + abs(-i) + Rules.bonus; print(sum);"},
    {odd_name, "fn fail(n) { for (i in 0..n) if (i == 2) throw \"\\\"?\\\\\"; }\nfail(3);"},
};

struct Arena : Host {
    explicit Arena(const Options& options = {}, int bonus = 5) : Host(options) {
        scripts = hot_scripts;
        if (!vm.status()) return;
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        vm.function("Twice", [](double number) { return 2 * number; });
        vm.function("Destroy", [this](const Object& object) { return vm.destroy(object); });
        vm.function("Back", [this](const Value& function) -> Result<Value> {
            const Result<Process> called = vm.call(function);
            return called ? called->result() : called.error();
        });
        vm.constant("Rules.bonus", bonus);
    }

    std::string play(std::string_view script, const Input& args = {}) {
        const Result<Process> started = vm.start(script, {}, args);
        return started ? take() : "!" + started.error().kind;
    }

    Execution execution_of(std::string_view script) const {
        const std::vector<ScriptExecution> all = *vm.executions();
        const auto found = std::ranges::find(all, script, &ScriptExecution::script);
        return all.at(static_cast<std::size_t>(found - all.begin())).execution;
    }
};

const bide_compiled* hot_library() {
    static const bide_compiled* const library = [] {
        Arena arena;
        for (const auto& [name, source] : hot_scripts) {
            const Status compiled = arena.vm.compile(name);
            EXPECT_TRUE(compiled) << to_text(compiled.error());
        }
        return &library_of(std::array{&arena.vm}, true);
    }();
    return library;
}

/// Gives what `play` does, which must be the same in the interpreter.
std::string in_both(Options options, const std::function<std::string(Arena&)>& play) {
    Arena interpreted(options);
    const std::string expected = play(interpreted);
    options.compiled = hot_library();
    Arena compiled(options);
    std::string found = play(compiled);
    EXPECT_EQ(found, expected);
    EXPECT_EQ(to_text(compiled.last_error), to_text(interpreted.last_error));
    const std::vector<ScriptExecution> all = *compiled.vm.executions();
    EXPECT_FALSE(all.empty());
    for (const auto& [script, execution] : all) EXPECT_EQ(execution, Execution::compiled) << script;
    return found;
}

TEST(Compiled, MeetsTheLimitOnCallsAtTheSameDepth) {
    for (const int limit : {5, 99, 100, 101, 102, 1000}) {
        std::string outcomes;
        for (int depth = limit - 3; depth <= limit + 1; ++depth) {
            outcomes += in_both({.call_depth = static_cast<std::uint32_t>(limit)},
                                [depth](Arena& arena) { return arena.play("deep", depth); });
        }
        EXPECT_TRUE(mentions(outcomes, "stack|stack|stack|stack"));
        EXPECT_TRUE(mentions(outcomes, std::to_string(limit - 3)));
    }
}

TEST(Compiled, RecursesDeeperThanTheStackOfCppWould) {
    const Options options{.step_budget = 0, .call_depth = 400'000};
    EXPECT_EQ(in_both(options, [](Arena& arena) { return arena.play("deep", 300'000); }),
              "300000|300000|300000|300000");
    EXPECT_EQ(in_both({}, [](Arena& arena) { return arena.play("deep", 1e9); }), "stack|stack|stack|stack");
}

// A `goto` makes a call of a built-in that otherwise has an instruction of its own, and counts no step.
TEST(Compiled, CountsTheStepOfABuiltInThatAGotoCalls) {
    EXPECT_TRUE(mentions(in_both({.step_budget = 300}, [](Arena& arena) { return arena.play("departs"); }), "100"));
}

TEST(Compiled, MeetsAMemoryCapAndCollectsBelowIt) {
    EXPECT_EQ(in_both({.memory_cap = 2U << 20U}, [](Arena& arena) { return arena.play("hoard"); }),
              "!memory|4999950000");
}

TEST(Compiled, SurvivesEachAllocationFailingInTurn) {
    struct Heap {
        long until_failure = 0;
        long live = 0;
    };
    const auto allocate = [](void* context, std::size_t size, std::size_t alignment) -> void* {
        Heap& heap = *static_cast<Heap*>(context);
        if (--heap.until_failure == 0) return nullptr;
        ++heap.live;
        return ::operator new(size, std::align_val_t{alignment});
    };
    const auto deallocate = [](void* context, void* block, std::size_t /*size*/, std::size_t alignment) {
        --static_cast<Heap*>(context)->live;
        ::operator delete(block, std::align_val_t{alignment});
    };
    const auto play_out = [](Arena& arena) {
        std::string log = arena.play("makes");
        for (int tick = 0; tick < 3; ++tick) log += arena.tick();
        return log;
    };
    const std::string expected = in_both({}, play_out);
    EXPECT_EQ(expected, "vec(17999800, 90300)");
    int failures = 0;
    for (long turn = 1;; ++turn) {
        Heap heap;
        {
            Arena arena({.allocator = {allocate, deallocate, &heap}, .compiled = hot_library()});
            ASSERT_TRUE(arena.vm.compile("makes"));
            heap.until_failure = turn;
            const std::string found = play_out(arena);
            if (heap.until_failure > 0) break;
            if (found != expected) {
                ++failures;
                ASSERT_TRUE(mentions(found, "memory")) << turn;
                ASSERT_EQ(play_out(arena), expected) << turn;
            }
        }
        ASSERT_EQ(heap.live, 0) << turn;
    }
    EXPECT_GT(failures, 0);
}

TEST(Compiled, UsesObjectsAndNativesThatCallBack) {
    for (const bool is_stressed : {false, true}) {
        const std::string log = in_both({.collector_stress = is_stressed}, [](Arena& arena) {
            Actor actor;
            EXPECT_TRUE(arena.vm.start("natives", actor));
            return arena.take() + " " + std::to_string(actor.health);
        });
        EXPECT_TRUE(mentions(log, "vec(49, 24.5)|!gone 108"));
    }
}

std::string state_in(const Result<std::vector<std::uint8_t>>& file) {
    const runtime::SaveImage image = runtime::unpack_save(*file, SIZE_MAX);
    return {image.state.begin(), image.state.end()};
}

TEST(Compiled, KeepsThePastForASaveInSlices) {
    for (const int pace : {0, 1, 5}) {
        const std::string log = in_both({}, [pace](Arena& arena) {
            std::string output = arena.play("world");
            const std::string expected = state_in(arena.vm.save());
            EXPECT_TRUE(arena.vm.begin_snapshot());
            std::optional<Snapshot> taken;
            for (int tick = 0; tick < 12; ++tick) {
                output += arena.tick();
                int slices = tick < 8 ? pace : INT32_MAX;
                if (!taken) taken = *arena.vm.snapshot_while([&slices] { return slices-- > 0; });
            }
            EXPECT_TRUE(taken && state_in(taken->pack()) == expected);
            return output;
        });
        EXPECT_EQ(log, "3600 3600 vec(12, 3588) 3588");
    }
}

TEST(Compiled, GivesWayToADebuggerAndReturns) {
    Arena arena({.compiled = hot_library()});
    EXPECT_EQ(arena.play("shop"), "68");
    {
        int stops = 0;
        Debugger debugger = *Debugger::attach(arena.vm, [&stops](const Moment& /*moment*/) { ++stops; });
        ASSERT_TRUE(debugger.watch_lines("rules", {2}));
        EXPECT_EQ(arena.tick(), "68");
        EXPECT_EQ(stops, 4);
        EXPECT_EQ(arena.execution_of("shop"), Execution::debugged);
        EXPECT_EQ(arena.play("twice"), "38");
        EXPECT_EQ(arena.execution_of("twice"), Execution::debugged);
        ASSERT_TRUE(debugger.watch_every_statement(true));
    }
    EXPECT_EQ(arena.tick(), "68");
    for (const char* script : {"shop", "rules", "twice"}) EXPECT_EQ(arena.execution_of(script), Execution::compiled);
}

TEST(Compiled, GivesWayToAReloadAndReturnsWithItsSource) {
    Arena arena({.compiled = hot_library()});
    EXPECT_EQ(arena.play("shop"), "68");
    EXPECT_EQ(arena.execution_of("shop"), Execution::compiled);

    arena.scripts["rules"] = "const RATE = 2;\nfn pay(n) { return n * 20; }";
    ASSERT_TRUE(arena.vm.reload());
    EXPECT_EQ(arena.tick(), "128");
    EXPECT_EQ(arena.execution_of("rules"), Execution::differs);

    arena.scripts["rules"] = "const RATE = 3;\nfn pay(n) { return n * 10; }";
    ASSERT_TRUE(arena.vm.reload());
    EXPECT_EQ(arena.tick(), "72");
    EXPECT_EQ(arena.execution_of("shop"), Execution::differs);

    arena.scripts = hot_scripts;
    ASSERT_TRUE(arena.vm.reload());
    EXPECT_EQ(arena.tick(), "68");
    EXPECT_EQ(arena.execution_of("rules"), Execution::compiled);
    EXPECT_EQ(arena.execution_of("shop"), Execution::compiled);
}

TEST(Compiled, IsNotRunForAnImportThatWasEditedBeforeTheGameBegan) {
    Arena arena({.compiled = hot_library()});
    arena.scripts["rules"] = "const RATE = 2;\nfn pay(n) { return n * 20; }";
    EXPECT_EQ(arena.play("shop"), "128");
    EXPECT_EQ(arena.execution_of("rules"), Execution::differs);
}

TEST(Compiled, IsNotRunForAMod) {
    Arena arena({.compiled = hot_library()});
    ASSERT_TRUE(arena.vm.sandbox("mods/a"));
    EXPECT_EQ(arena.play("mods/a/main"), "6");
    EXPECT_EQ(arena.execution_of("mods/a/main"), Execution::mod);
    EXPECT_EQ(arena.play("twice"), "38");
    EXPECT_EQ(arena.execution_of("twice"), Execution::compiled);
}

TEST(Compiled, IsNotRunAmongOtherNatives) {
    Arena other_constant({.compiled = hot_library()}, 6);
    EXPECT_EQ(other_constant.play("twice"), "42");
    EXPECT_EQ(other_constant.execution_of("twice"), Execution::differs);

    Arena own_abs({.compiled = hot_library()});
    own_abs.vm.function("abs", [](double) { return 100; });
    EXPECT_EQ(own_abs.play("twice"), "432");
    EXPECT_EQ(own_abs.execution_of("twice"), Execution::differs);
}

TEST(Compiled, IsNotRunIfItIsOfAnotherEditionOrInexact) {
    bide_compiled later = *hot_library();
    ++later.edition;
    bide_compiled inexact = *hot_library();
    inexact.is_exact = [] { return false; };
    for (const auto& [library, execution] :
         {std::pair{&later, Execution::other_runtime}, {&inexact, Execution::inexact}}) {
        Arena arena({.compiled = library});
        EXPECT_EQ(arena.play("twice"), "38");
        EXPECT_EQ(arena.execution_of("twice"), execution);
    }
}

TEST(Compiled, TakesAnyNameForAScript) {
    EXPECT_EQ(in_both({}, [](Arena& arena) { return arena.play(odd_name); }), "!thrown");
}

TEST(Compiled, IsAnOptionOfTheCApi) {
    bide_options options{};
    options.size = sizeof options;
    options.compiled = hot_library();
    options.loader = [](bide_vm* vm, void* /*user*/, bide_handle request, const char* name) {
        bide_answer(vm, request, hot_scripts.contains(name) ? hot_scripts.at(name).c_str() : "", BIDE_TERMINATED,
                    nullptr);
    };
    bide_vm* vm = nullptr;
    ASSERT_EQ(bide_vm_new(&options, &vm), BIDE_OK);
    EXPECT_EQ(bide_compile(vm, "rules"), BIDE_OK);
    EXPECT_EQ(bide_compile(vm, "unknown"), BIDE_OK);
    bide_handle report = 0;
    EXPECT_EQ(bide_executions(vm, &report), BIDE_OK);
    std::string found;
    for (const std::size_t index : {0U, 1U}) {
        bide_handle item = 0;
        EXPECT_EQ(bide_report_item(vm, report, "scripts", index, &item), BIDE_OK);
        for (const char* field : {"name", "execution"}) {
            const char* text = nullptr;
            ASSERT_EQ(bide_report_text(vm, item, field, &text, nullptr), BIDE_OK);
            found.append(text).append(" ");
        }
    }
    EXPECT_EQ(found, "rules compiled unknown not_compiled ");
    EXPECT_EQ(bide_vm_free(&vm), BIDE_OK);
}

}  // namespace
}  // namespace bide::tests
