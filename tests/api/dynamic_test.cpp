// Natives and classes that are defined at run time, and what of the C API takes threads or exceptions.
#include <bide/bide.h>

#include <stdexcept>
#include <thread>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

void give_first(Call& call, const Rest& arguments) { call.give(arguments[0]); }

TEST(Dynamic, AClassHasMembersAndOutlastsALoad) {
    Host host;
    std::map<std::uint64_t, double> heights{{0, 1}, {7, 2}};
    const DynamicClass node = *define_class(host.vm, {.name = "Node", .by_id = true});
    const DynamicClass door = *define_class(host.vm, {.name = "Door", .base = node, .by_id = true});
    const auto height = [&](const Rest& arguments) -> double& { return heights.at(*node.pointer(arguments[0])); };
    ASSERT_TRUE(node.property({
        .name = "height",
        .type = "Number",
        .get = [&](Call& call, const Rest& arguments) { call.give(height(arguments)); },
        .set = [&](Call& /*call*/, const Rest& arguments) { height(arguments) = *arguments[1].as<double>(); },
    }));
    ASSERT_TRUE(door.method({
        .name = "Open",
        .parameters = "by: Actor?",
        .function = [&](Call& call, const Rest& all) { call.lock(door.object(*door.pointer(all[0])), "Opened"); },
        .on_resume = [&](Call& call, const Rest& arguments) { call.give(height(arguments)); },
    }));
    EXPECT_EQ(host.run("self.height += 4; print(self.Open());", host.vm.object(door.object(0))), "");
    EXPECT_EQ(heights[0], 5);

    ObjectStore store;
    store.add(0, door.object(7));
    ASSERT_TRUE(host.vm.finish_load(*host.vm.begin_load(host.save(), store)));
    host.vm.raise(door.object(7), "Opened");
    EXPECT_EQ(host.tick(), "2");
}

TEST(Dynamic, EachTypeTakesWhatItSays) {
    const std::array<std::string, 3> cases[] = {
        {"Nil", "nil", "1"},
        {"Bool", "false", "nil"},
        {"Float", "0.1", "1e300"},
        {"UInt16", "65535", "65536"},
        {"Int64", "-5", "0.5"},
        {"String", R"("a")", "1"},
        {R"("up" | "down")", R"("up")", R"("left")"},
        {"List", "[1, nil]", "{}"},
        {"List<Int8?>", "[1, nil]", "[200]"},
        {"Map", "{a: 1}", "[]"},
        {"Map<String, List<Bool>>", "{a: [true]}", "{a: [1]}"},
        {"Vec3", "vec(1, 2, 3)", "vec(1, 2)"},
        {"Function | Number", "len", "true"},
        {"Process", "current()", "1"},
        {"Object", "self", "nil"},
        {"class Actor", "self", "nil"},
        {"Prop?", "nil", "self"},
    };
    for (const auto& [type, good, bad] : cases) {
        Host host;
        Actor actor;
        ASSERT_TRUE(define_function(host.vm, {.name = "Take", .parameters = type, .function = give_first})) << type;
        const std::string log = host.run(("Take(" + good).append("); print(1); Take(").append(bad).append(");"), actor);
        EXPECT_TRUE(log == "1|!type" || log == "1|!argument") << type << ": " << log;
    }
}

TEST(Dynamic, AMistakeSaysWhereAndDefinesNothing) {
    std::string deep;
    for (int level = 0; level < 100'000; ++level) deep += "List<";
    const std::pair<std::string, std::string> cases[] = {
        {"x: Numbr", "at byte 3 of `x: Numbr`: Numbr is no type"},
        {"Number,", "expected a type"},
        {"a: Number, Number", "name every parameter"},
        {"..., Number", "expected the end"},
        {"Number = 1, Number", "after a default"},
        {"Number = true", "the default does not fit"},
        {"Actor = nil", "the default does not fit"},
        {"Number = x", "expected a Number"},
        {"String = \"a", "never closed"},
        {"Map<String>", "expected `,`"},
        {"\xFF", "not UTF-8"},
        {deep, "too deep"},
    };
    Host host;
    for (const auto& [parameters, reason] : cases) {
        const Status status =
            define_function(host.vm, {.name = "Take", .parameters = parameters, .function = give_first});
        EXPECT_EQ(status.error().kind, "usage");
        EXPECT_NE(status.error().message.find(reason), std::string::npos) << status.error().message;
    }
    EXPECT_FALSE(DynamicClass().method({.name = "Go", .function = give_first}));
    EXPECT_TRUE(host.vm.status());
    EXPECT_TRUE(define_function(host.vm, {.name = "Take", .function = give_first}));
}

bide_vm* c_vm_with(const char* source) {
    bide_options options{};
    options.size = sizeof options;
    options.user = const_cast<char*>(source);
    options.loader = [](bide_vm* vm, void* user, bide_handle request, const char* /*name*/) {
        bide_answer(vm, request, static_cast<const char*>(user), BIDE_TERMINATED, nullptr);
    };
    options.on_print = [](bide_vm*, void*, const char*, size_t) { throw std::runtime_error("no console"); };
    bide_vm* vm = nullptr;
    EXPECT_EQ(bide_vm_new(&options, &vm), BIDE_OK);
    return vm;
}

TEST(CApi, AnExceptionFromTheHostGoesNoFurther) {
    bide_vm* vm = c_vm_with("print(1); Throw();");
    bide_native_definition native{};
    native.size = sizeof native;
    native.name = "Throw";
    native.function = [](bide_vm*, void*) { throw std::runtime_error("no"); };
    bide_value process = 0;
    EXPECT_EQ(bide_define_function(vm, &native), BIDE_OK);
    EXPECT_EQ(bide_start(vm, "main", BIDE_NIL, BIDE_NIL, &process), BIDE_OK);
    EXPECT_EQ(bide_process_result(vm, process, nullptr), BIDE_ERROR_NATIVE);
    EXPECT_EQ(bide_give_number(vm, 1), BIDE_ERROR_USAGE);
    EXPECT_EQ(bide_vm_free(&vm), BIDE_OK);
}

TEST(CApi, AnotherThreadWorksAndReleasesWhileTheVmRuns) {
    bide_vm* vm = c_vm_with("while (true) wait_ticks(1);");
    const auto beside_ticks = [vm](bide_handle job) {
        std::vector<bide_value> garbage(100);
        for (bide_value& each : garbage) bide_map(vm, &each);
        std::thread worker([&] {
            EXPECT_EQ(bide_work(vm, job), BIDE_OK);
            for (const bide_value each : garbage) bide_release_later(vm, each);
        });
        for (int tick = 0; tick < 200; ++tick) {
            bide_tick(vm, 0.1);
            bide_pending_locks(vm, nullptr);
        }
        worker.join();
    };
    bide_handle bytes = 0;
    bide_handle save = 0;
    bide_handle loading = 0;
    const void* data = nullptr;
    std::size_t size = 0;
    bide_start(vm, "main", BIDE_NIL, BIDE_NIL, nullptr);
    bide_snapshot(vm, nullptr, &bytes);
    beside_ticks(bytes);
    bide_read_bytes(vm, bytes, &data, &size);
    bide_save_open_later(vm, data, size, 0, &save);
    beside_ticks(save);
    bide_begin_load(vm, save, nullptr, &loading);
    beside_ticks(loading);
    EXPECT_EQ(bide_finish_load(vm, loading, nullptr), BIDE_OK);

    std::uint64_t ticks = 0;
    bide_tick(vm, 0.1);
    bide_clock(vm, BIDE_NIL, &ticks, nullptr);
    bide_handles_held(vm, &size);
    EXPECT_EQ(ticks, 1U);
    EXPECT_EQ(size, 3U);
    EXPECT_EQ(bide_vm_free(&vm), BIDE_OK);
}

}  // namespace
}  // namespace bide::tests
