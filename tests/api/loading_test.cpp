// Loads in three steps. threaded_host.cpp takes the second to other threads.
#include <cstdlib>
#include <memory>

#include "runtime/api/core.hpp"
#include "runtime/save/save.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* script_under_way = R"(
    import "words" as words;
    var count = 0;  // A VM forgets this, but knows the file by it.
    while (true) { wait_ticks(1); count++; print(words.word(), count); }
)";

struct LoadingHost : Host {
    explicit LoadingHost(Options options = {}) : Host(std::move(options)) {
        scripts = {{"main", script_under_way}, {"words", R"(fn word() { return "old"; })"}};
    }

    Save save_after_a_tick() {
        EXPECT_TRUE(vm.start("main"));
        EXPECT_EQ(tick(), "old 1");
        return save();
    }
    void edit() { scripts["words"] = R"(fn word() { return "new"; })"; }

    Loading read(const Save& saved, const ObjectStore& store = {}, const LoadOptions& options = {}) {
        const Result<Loading> loading = vm.begin_load(saved, store, options);
        EXPECT_TRUE(loading && loading->read());
        return *loading;
    }

    /// Gives whether the work of `read` was used.
    bool finish(const Loading& loading) {
        const runtime::Runtime* before = &detail::Access::core(vm)->runtime();
        const Result<LoadReport> finished = vm.finish_load(loading);
        EXPECT_TRUE(finished) << finished.error().message;
        report = *finished;
        return &detail::Access::core(vm)->runtime() != before;
    }

    LoadReport report;
};

TEST(LoadInSteps, ChangesNothingUntilItIsFinished) {
    LoadingHost host;
    const Save save = host.save_after_a_tick();
    const std::vector<std::uint8_t> bytes = *host.vm.save();
    const Value handle = *host.vm.list({1});
    const Loading loading = *host.vm.begin_load(save);
    EXPECT_EQ(host.tick(), "old 2");
    ASSERT_TRUE(loading.read() && loading.read() && host.vm.collect());
    EXPECT_EQ(host.tick(), "old 3");
    EXPECT_FALSE(handle.stale());
    EXPECT_TRUE(host.finish(loading));
    EXPECT_TRUE(handle.stale());
    EXPECT_EQ(*host.vm.save(), bytes);
    EXPECT_EQ(host.tick(), "old 2");
    EXPECT_TRUE(fails(host.vm.finish_load(loading), "usage", "finished already"));
    EXPECT_TRUE(fails(loading.read(), "usage", "finished already"));
}

TEST(LoadInSteps, MovesOntoAPatchAsALoadDoes) {
    const Save save = LoadingHost().save_after_a_tick();
    LoadingHost blocking;
    LoadingHost stepped;
    blocking.edit();
    stepped.edit();
    const Result<LoadReport> report = blocking.vm.load(save);
    // With no `read`, the last step does that too.
    EXPECT_TRUE(stepped.finish(*stepped.vm.begin_load(save)));
    EXPECT_EQ(stepped.report.changed_scripts, report->changed_scripts);
    EXPECT_EQ(*stepped.vm.save(), *blocking.vm.save());
    EXPECT_EQ(stepped.tick(), "new 2");
}

TEST(LoadInSteps, KeepsTheScriptsThatTheVmHadCompiled) {
    LoadingHost host;
    host.scripts["other"] = R"(print("compiled"); [][3];)";
    ASSERT_TRUE(host.vm.compile("other"));
    const Save save = host.save_after_a_tick();
    host.scripts.erase("other");
    host.edit();
    EXPECT_TRUE(host.finish(host.read(save)));
    EXPECT_EQ(host.tick(), "old 2");
    LoadingHost blocking;
    ASSERT_TRUE(blocking.vm.load(save) && blocking.vm.start("main") && host.vm.load(save) && host.vm.start("main"));
    EXPECT_EQ(*host.vm.save(), *blocking.vm.save());
    ASSERT_TRUE(host.vm.start("other"));
    EXPECT_EQ(host.take(), "compiled|!index");
    EXPECT_TRUE(mentions(to_text(host.last_error), "pack/other"));
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "new 2|new 1");
}

struct Knight : Actor {
    int rank = 2;
};

TEST(LoadInSteps, KeepsEveryKindOfBinding) {
    LoadingHost host({.collector_stress = true});
    auto knights = host.vm.type<Knight, Actor>("Knight");
    knights.property("rank", &Knight::rank).method("Salute", [](Call& call, Knight&) { call.wait_ticks(1); });
    NativeBinding add = host.vm.function("Sums.Add", [](int first, int second) { return first + second; });
    host.vm.overload("Sums.Add", [](const std::string& text) { return text + "+"; });
    host.vm.constant("Sums.NAME", "sums");
    host.vm.function("Speak", [&host](const Value&, const std::string& words) { host.note(words); });
    host.vm.dialogue_functions("Speak", "Pick");
    Knight before;
    host.run("self.Salute(); print(self.Hurt(3), self.rank, Sums.Add(1, 2), Sums.Add(Sums.NAME));", before);
    const std::string description = *host.vm.describe();
    Knight after;
    after.rank = 5;
    ObjectStore store;
    store.add(*host.vm.pointer(before), after);
    EXPECT_TRUE(host.finish(host.read(host.save(), store)));
    EXPECT_EQ(*host.vm.describe(), description);
    EXPECT_EQ(host.tick(), "7 5 3 sums+");

    // The host's handles to its bindings lead to the new ones.
    add.defaults(10);
    knights.method("Bow", [](Knight& knight) { return knight.rank; });
    EXPECT_EQ(host.run("self.health = 1; print(Sums.Add(1), self.Bow()); self: \"Hail\";", after), "11 5|Hail");
    EXPECT_EQ(after.health, 1);
}

TEST(LoadInSteps, TakesInWhatIsBoundOrReloadedMeanwhile) {
    LoadingHost maker;
    maker.vm.function("Late", [] { return 1; });
    Actor actor;
    maker.run("wait_ticks(1); print(Late(), self.health);", actor);
    ObjectStore store;
    store.add(address(&actor), actor);
    LoadingHost host;
    Loading loading = host.read(maker.save(), store);
    host.vm.function("Late", [] { return 2; });
    EXPECT_FALSE(host.finish(loading));
    loading = {};
    EXPECT_TRUE(host.report.missing_natives.empty());
    EXPECT_EQ(host.tick(), "2 10");

    const Save save = host.save_after_a_tick();
    loading = host.read(save, store);
    ASSERT_TRUE(host.vm.reload());
    EXPECT_TRUE(host.finish(loading));
    loading = host.read(save, store);
    host.edit();
    ASSERT_TRUE(host.vm.reload());
    EXPECT_FALSE(host.finish(loading));
    EXPECT_EQ(host.tick(), "new 2");
    // A script that the reload only relinked counts as the same as one compiled afresh.
    EXPECT_TRUE(host.finish(host.read(save)));
    EXPECT_EQ(host.tick(), "new 2");
}

TEST(LoadInSteps, SeveralMayBeUnderWayAmongOtherLoads) {
    LoadingHost host;
    host.save_after_a_tick();
    History history;
    ASSERT_TRUE(history.record(host.vm));
    host.tick();
    const Save second = host.save();
    const Loading early = host.read(*history.at(0));
    const Loading late = host.read(second);
    ASSERT_TRUE(host.vm.load(second));
    const std::uint64_t lost = *host.vm.keep(1);
    EXPECT_TRUE(host.finish(late));
    EXPECT_EQ(host.tick(), "old 3");
    EXPECT_TRUE(host.finish(early));
    EXPECT_EQ(host.tick(), "old 2");
    EXPECT_GT(*host.vm.keep(2), lost);
}

TEST(LoadInSteps, ADryRunAndAFailureChangeNothing) {
    LoadingHost host;
    const Save save = host.save_after_a_tick();
    const Value handle = *host.vm.list();
    host.tick();
    EXPECT_FALSE(host.finish(host.read(save, {}, {.dry_run = true})));
    EXPECT_EQ(host.report.processes.size(), 1U);

    runtime::SaveImage image = runtime::unpack_save(*host.vm.save(), default_save_size);
    image.state.pop_back();
    const Loading damaged = *host.vm.begin_load(*Save::open(runtime::pack_save(image)));
    EXPECT_TRUE(fails(damaged.read(), "save"));
    EXPECT_TRUE(fails(host.vm.finish_load(damaged), "save"));
    EXPECT_FALSE(handle.stale());
    EXPECT_EQ(host.tick(), "old 3");
}

TEST(LoadInSteps, RefusesMisuse) {
    LoadingHost host;
    const Save save = host.save_after_a_tick();
    EXPECT_TRUE(fails(host.vm.begin_load({}), "usage", "the Save is empty"));
    EXPECT_TRUE(fails(Loading().read(), "usage", "the Loading is empty"));
    EXPECT_TRUE(fails(host.vm.finish_load({}), "usage", "the Loading is empty"));
    Loading loading;
    host.vm.function("Load", [&] {
        loading = host.read(save);
        EXPECT_TRUE(fails(host.vm.finish_load(loading), "usage", "inside a native"));
    });
    host.run("Load();");
    EXPECT_TRUE(fails(LoadingHost().vm.finish_load(loading), "usage", "another VM"));
    EXPECT_TRUE(host.finish(loading));

    Status inside;
    Vm nosy({.loader = [&](std::string_view) {
        inside = loading.read();
        return Source{""};
    }});
    loading = *nosy.begin_load(save);
    EXPECT_TRUE(loading.read());
    EXPECT_TRUE(fails(inside, "usage", "inside the loader"));
}

TEST(LoadInSteps, MemoryGoesWithTheLastCopyOrWithTheVm) {
    std::size_t blocks = 0;
    const Allocator counting{[](void* count, std::size_t size, std::size_t) {
                                 ++*static_cast<std::size_t*>(count);
                                 return std::malloc(size);
                             },
                             [](void* count, void* block, std::size_t, std::size_t) {
                                 --*static_cast<std::size_t*>(count);
                                 std::free(block);
                             },
                             &blocks};
    auto host = std::make_unique<LoadingHost>(Options{.allocator = counting});
    const Save save = host->save_after_a_tick();
    Loading finished = host->read(save);
    Loading copy = finished;
    const std::size_t with_both = blocks;
    host->finish(finished);
    finished = {};
    EXPECT_GE(blocks, with_both);
    copy = {};
    EXPECT_LT(blocks, with_both * 2 / 3);

    const Loading orphan = host->read(save);
    host.reset();
    EXPECT_EQ(blocks, 0U);
    EXPECT_TRUE(fails(orphan.read(), "usage", "destroyed"));
    EXPECT_TRUE(fails(LoadingHost().vm.finish_load(orphan), "usage", "destroyed"));
}

TEST(LoadInSteps, TheNewStateHasAMemoryCapOfItsOwn) {
    LoadingHost big;
    big.run("$list = filled(1000000, 1);");
    LoadingHost small({.memory_cap = 4'000'000});
    EXPECT_TRUE(fails(small.vm.begin_load(big.save())->read(), "memory"));
    small.run("$list = filled(300000, 1);");
    EXPECT_TRUE(small.finish(small.read(small.save())));
    EXPECT_EQ(small.run("$more = filled(300000, 1);"), "!memory");
}

TEST(LoadInSteps, LetsFibersReturnAndReplaysThem) {
    LoadingHost host;
    int returns = 0;
    host.vm.fiber("Nap", {}, [&returns](Fiber& fiber, const Value& list) -> Result<Value> {
        const Result<Value> waited = fiber.call("wait_ticks", 2);
        ++returns;
        return waited ? Result<Value>(list) : waited;
    });
    host.run("print(Nap([1]));");
    EXPECT_TRUE(host.finish(host.read(host.save())));
    EXPECT_EQ(returns, 1);
    ASSERT_TRUE(host.vm.collect());
    host.tick();
    EXPECT_EQ(host.tick(), "[1]");
}

TEST(LoadInSteps, KeepsTheLanguageAndTheTrace) {
    std::string json;
    {
        Trace trace([&json](std::string_view piece) { json += piece; });
        LoadingHost host({.trace = &trace});
        const std::string catalogue = "msgctxt \"main\"\nmsgid \"Hello\"\nmsgstr ";
        host.scripts["locale/fr.po"] = catalogue + "\"Bonjour\"\n";
        host.vm.function("Say", [&host](const Value&, const std::string& words) { host.note(words); });
        ASSERT_TRUE(host.vm.set_language("fr"));
        host.scripts["main"] = R"(while (true) { wait_ticks(1); self: "Hello"; raise("Afterwards"); })";
        ASSERT_TRUE(host.vm.start("main"));
        ASSERT_EQ(host.take(), "") << host.last_error.message;
        EXPECT_TRUE(host.finish(host.read(host.save())));
        EXPECT_EQ(host.tick(), "Bonjour");
        host.scripts["locale/fr.po"] = catalogue + "\"Salut\"\n";
        ASSERT_TRUE(host.vm.reload());
        EXPECT_EQ(host.tick(), "Salut");
    }
    EXPECT_TRUE(mentions(json, "Afterwards"));
}

}  // namespace
}  // namespace bide::tests
