// The ways in which Bide grows: versions of the save format and of the language, and kinds of value.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "runtime/api/save_data.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

runtime::Runtime& runtime_of(Host& host) { return detail::Access::core(host.vm)->runtime(); }

TEST(FormatVersions, ANewerOneIsRefusedByItsNumber) {
    Host host;
    runtime::SaveImage image = runtime::unpack_save(*host.vm.save(), default_save_size);
    EXPECT_EQ(image.header.version, runtime::save_format_version);
    ++image.header.version;
    EXPECT_TRUE(fails(Save::open(runtime::pack_save(image)), "save",
                      fmt::format("from a newer Bide: its format is version {}, and this one reads up to {}",
                                  image.header.version, runtime::save_format_version)));
    image.header.version = 0;
    EXPECT_TRUE(fails(Save::open(runtime::pack_save(image)), "save", "malformed"));
}

TEST(FormatVersions, TheIndependentReaderFindsAllThatTheNewestBrought) {
#if defined(_WIN32)
    GTEST_SKIP() << "the reader is started by a POSIX shell";
#endif
    Host host;
    const Actor statue;
    host.scripts = {{"ended", "fn kept() {}"}};
    host.vm.constant("Door.WIDTH", 0.5);
    host.vm.overload("Door.Open", [] {});
    host.vm.overload("Door.Open", [](Call& call, int ticks) { return call.wait_ticks(ticks); });
    host.run("$spots = [vec(1, Door.WIDTH), vec(1, 0.5), vec(1, 2, 3)]; Door.Open(5);");
    host.run(R"($statue = args; $start = start("ended"); $failed = spawn { throw "lost"; };
                var text = join(filled(300, "é"), ""); $texts = [text, text + "a", text + "b"];)",
             {}, statue);
    Actor traveller;
    host.run("var bag = [1]; $bags = filled(40, bag); race { wait(1); lock(\"Go\"); }", traveller);
    ASSERT_TRUE(host.vm.stow({traveller}));
    const std::string path = testing::TempDir() + fmt::format("bide-newest-{}", address(&host));
    const runtime::Bytes bytes = *host.vm.save();
    std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
    const std::string command = fmt::format("'{0}/frozen/read_save.py' '{1}' >'{1}.txt'", BIDE_TESTS_FOLDER, path);
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT: the command is our own.
    std::ostringstream found;
    found << std::ifstream(path + ".txt").rdbuf();
    for (const char* line :
         {"read-only Object: 1", "error of a failed process: 1", "store of an ended start: 1", "whole long String: 2",
          "cut long String: 1", "code points in long Strings: 902", "marker 18: 2", "host's constant: 1",
          "lock of a later overload: 1", "stowed Object: 1", "stub: 3", "parcel: 1", "anchor: 1"}) {
        EXPECT_TRUE(mentions(found.str(), fmt::format("  {}\n", line)));
    }
    std::filesystem::remove(path);
    std::filesystem::remove(path + ".txt");
}

constexpr std::uint32_t next_language = vm::language_version + 1;

/// A later Bide, whose language has one more version.
struct LaterHost : Host {
    LaterHost() { runtime_of(*this).scripts.language_version = next_language; }
};

std::set<std::uint32_t> languages_of(Host& host, std::string_view name) {
    std::set<std::uint32_t> versions;
    for (const auto& script : runtime_of(host).scripts_in_use()) {
        if (script->name() == name) versions.insert(script->language_version);
    }
    return versions;
}

constexpr const char* ticking_script = "for (i in 0..9) print(i, await(spawn wait_ticks(1)));";

Save save_while_ticking(Host&& host) {
    host.scripts = {{"main", ticking_script}};
    host.vm.start("main");
    return host.save();
}

TEST(LanguageVersions, SavedSourceKeepsItsOwnBesideScriptsOfALaterOne) {
    LaterHost later;
    later.scripts = {{"other", "wait_ticks(9);"}};
    ASSERT_TRUE(later.vm.load(save_while_ticking(Host())));
    later.vm.start("other");
    EXPECT_EQ(later.tick(), "0 nil");

    LaterHost again;
    ASSERT_TRUE(again.vm.load(later.save()));
    EXPECT_EQ(languages_of(again, "main"), std::set{vm::language_version});
    EXPECT_EQ(languages_of(again, "other"), std::set{next_language});
    EXPECT_EQ(again.tick(), "1 nil");
}

TEST(LanguageVersions, AnUneditedScriptMovesToTheLaterOneAndIsNotRefused) {
    LaterHost later;
    later.scripts = {{"main", ticking_script}};
    const Result<LoadReport> report = later.vm.load(save_while_ticking(Host()), {}, {.refuse_saved_source = true});
    ASSERT_TRUE(report);
    EXPECT_TRUE(report->changed_scripts.empty());
    EXPECT_EQ(report->processes.at(0).fate, ProcessFate::moved);
    EXPECT_EQ(later.tick(), "0 nil");
    LaterHost again;
    ASSERT_TRUE(again.vm.load(later.save()));
    EXPECT_EQ(languages_of(again, "main"), std::set{next_language});
}

TEST(LanguageVersions, AnAssignmentToAPartThatVersion1BeganEndsAsItDidThen) {
    constexpr const char* script = R"(
        fn slow() { wait_ticks(1); return 5; }
        $hero = {at: {x: 0}};
        $hero.at.x += slow();
        print($hero.at);
        wait_ticks(1);
        $hero.at = vec(0, 0);
        $hero.at.x += 2;
        print($hero.at);)";
    Host first;
    runtime_of(first).scripts.language_version = 1;
    first.scripts = {{"main", script}};
    ASSERT_TRUE(first.vm.start("main"));
    for (const bool refuses : {false, true}) {
        Host host;
        host.scripts = first.scripts;
        ASSERT_TRUE(host.vm.load(first.save(), {}, {.refuse_saved_source = refuses}));
        EXPECT_EQ(host.tick(), "{x: 5}");
        ASSERT_TRUE(host.vm.load(host.save()));
        EXPECT_EQ(host.tick(), "vec(2, 0)");
    }
}

TEST(LanguageVersions, ANewerOneIsRefusedByName) {
    Host host;
    host.run(R"(wait_ticks(1); print("as before");)");
    EXPECT_TRUE(fails(host.vm.load(save_while_ticking(LaterHost())), "save",
                      fmt::format("its script \"main\" is in version {} of the language, and this one knows up to {}",
                                  next_language, vm::language_version)));
    EXPECT_EQ(host.tick(), "as before");
}

struct Sample {
    std::string_view expression;
    std::string_view text;
    Type type = Type::null;
};

Sample sample_of(vm::Kind kind) {
    switch (kind) {
        case vm::Kind::string: return {R"("a{len(args)}")", "a2", Type::string};
        case vm::Kind::list: return {"[1]", "[1]", Type::list};
        case vm::Kind::map: return {"({a: 1})", "{a: 1}", Type::map};
        case vm::Kind::closure: return {"fn () { return i; }", "<fn>", Type::function};
        case vm::Kind::object: return {"args[i]", "<Actor 1>", Type::object};
        case vm::Kind::native: return {"[len, str][i]", "<fn len>", Type::function};
        case vm::Kind::method: return {"args[0].Hurt", "<fn Hurt>", Type::function};
        case vm::Kind::instance: return {"Item()", "Item()", Type::instance};
        case vm::Kind::bound_method: return {"one.act", "<fn Item.act>", Type::function};
        case vm::Kind::vec: return {"vec(len(args), 0.5)", "vec(2, 0.5)", Type::vec};
        case vm::Kind::text: return {R"(@"a{len(args)}")", "a2", Type::text};
        case vm::Kind::group: return {R"(group("a{i}"))", "<Group a0>", Type::group};
        case vm::Kind::process: return {"spawn {}", "<Process 2>", Type::process};
        case vm::Kind::free:
        case vm::Kind::box:
        case vm::Kind::store:
        case vm::Kind::fault:
        case vm::Kind::fork: break;
    }
    return {};
}

// Two values of each kind are made alike, and must behave as the table says, before and after a load.
TEST(Kinds, EachBehavesAsItsRowSays) {
    for (const vm::KindInfo& info : vm::kind_table) {
        if (!info.is_script_value()) continue;
        const Sample sample = sample_of(info.kind);
        SCOPED_TRACE(sample.expression);
        Host host({.collector_stress = true});
        std::array<Actor, 2> actors;
        host.run(fmt::format("struct Item {{ fn act() {{}} }} one = Item();"
                             "$pair = []; for (i in 0..2) push($pair, {}); $one = $pair[0]; $keys = {{[$one]: 1}};",
                             sample.expression),
                 {}, std::vector{actors.data(), &actors[1]});
        ObjectStore store;
        for (Actor& actor : actors) store.add(address(&actor), actor);
        for (int round = 0; round < 2; ++round) {
            ASSERT_TRUE(host.vm.collect());
            const Value one = *host.vm.global("one");
            const auto held = vm::Value::from_bits(detail::Access::bits(one));
            ASSERT_TRUE(held.is_cell() && held.as_cell()->kind == info.kind && held.tag() == info.tag);
            EXPECT_EQ(one.type(), sample.type);
            EXPECT_EQ(host.run("print(type($one), $one, $keys[$pair[0]], $one == $pair[1], has($keys, $pair[1]));"),
                      fmt::format("{} {} 1 {} {}", sample.type == Type::instance ? "Item" : info.type_name, sample.text,
                                  info.to_equality == vm::Sameness::parts, info.as_key == vm::Sameness::parts));
            ASSERT_TRUE(host.vm.load(host.save(), store));
        }
    }
}

}  // namespace
}  // namespace bide::tests
