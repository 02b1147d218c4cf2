// Saves with no comments, bundles, and saves that only name their scripts.
#include "compiler/syntax/comments.hpp"
#include "runtime/api/core.hpp"
#include "runtime/save/bundle_file.hpp"
#include "runtime/save/file.hpp"
#include "tests/api/streamer.hpp"
#include "vm/hash.hpp"

namespace bide::tests {
namespace {

using Release = std::map<std::string, std::string>;

/// The newest release comes first.
runtime::Bytes bundle_bytes(const std::vector<Release>& releases) {
    runtime::BundleContents contents;
    for (const Release& release : releases) {
        for (const auto& [name, written] : release) {
            std::pmr::string source{written};
            EXPECT_TRUE(compiler::blank_comments(source));
            EXPECT_TRUE(&release == &releases.front() ? contents.add_current(name, source)
                                                      : contents.add_earlier(name, source));
        }
    }
    return runtime::pack_bundle(contents, default_bundle_size);
}

Options shipped(const std::vector<Release>& releases) { return {.bundle = *Bundle::open(bundle_bytes(releases))}; }

runtime::SaveImage image_of(Host& host) { return runtime::unpack_save(*host.vm.save(), default_save_size); }

std::string unpacked_save(Host& host) {
    const runtime::SaveImage image = image_of(host);
    std::string all{image.state.begin(), image.state.end()};
    for (const runtime::SharedSource& source : image.sources) all += *source;
    return all;
}

size_t versions_in_use(Host& host) { return detail::Access::core(host.vm)->runtime().scripts_in_use().size(); }

constexpr const char* commented = R"(#!/usr/bin/env secret
// The butler is the secret.
var url = "http://kept /* too */";  /* a secret, éé
   that goes on */ var n = 1;
var words = @"{n /* secret */} and {n /* secret
*/}";
wait_ticks(1);  // secret
print(url, words);
assert(n /* secret */ == 2 ||  // secret
       false);
)";

TEST(SavedComments, AreLeftOutWhileLinesAndStringsStay) {
    Host first;
    first.run(commented);
    EXPECT_FALSE(mentions(unpacked_save(first), "secret"));

    Host without_files;
    ASSERT_TRUE(without_files.vm.load(first.save()));
    EXPECT_EQ(without_files.tick(), "http://kept /* too */ 1 and 1|!assert");
    EXPECT_EQ(without_files.last_error.trace.front().line, 9U);
    EXPECT_EQ(first.tick(), "http://kept /* too */ 1 and 1|!assert");
    EXPECT_EQ(first.last_error.message, without_files.last_error.message);
    EXPECT_FALSE(mentions(first.last_error.message, "secret"));
}

TEST(SavedComments, DoNotMakeAScriptLookEdited) {
    Host first;
    first.run(commented);
    Host second;
    second.scripts = first.scripts;
    const Result<LoadReport> report = second.vm.load(first.save());
    EXPECT_TRUE(report->changed_scripts.empty());
    EXPECT_EQ(report->processes.front().fate, ProcessFate::unchanged);
    EXPECT_EQ(versions_in_use(second), 1U);
    EXPECT_TRUE(second.vm.reload()->changed_scripts.empty());
}

TEST(SavedComments, StillShowInACompileError) {
    Host host;
    EXPECT_TRUE(mentions(host.run("/* é */ nothing(); // why"), "/* é */ nothing(); // why"));
}

const Release first_release{{"lib", R"(const LINES = [["hello"], ["the secret ending"]]; fn pay() { return 1; })"},
                            {"main", R"(import "lib" as lib;  // secret
var later = @"a secret for {lib.pay()}" #secret;
var named = @"another secret" @named;
for (line in lib.LINES) {
    print(line[0]);
    map([1], fn (x) { wait_ticks(1); });
}
var secret_name = 1;
print(later, named, lib.pay());
)"}};

Release second_release() {
    Release release = first_release;
    release["lib"] = R"(const LINES = [["hello"], ["a better ending"]]; fn pay() { return 2; })";
    return release;
}

TEST(Bundle, ASaveHoldsNoSourceNoTableAndNoWording) {
    Host first{shipped({first_release})};
    ASSERT_TRUE(first.vm.start("main"));
    EXPECT_TRUE(image_of(first).sources.empty());
    EXPECT_FALSE(mentions(unpacked_save(first), "secret"));

    Host second{shipped({first_release})};
    EXPECT_TRUE(second.vm.load(first.save())->changed_scripts.empty());
    EXPECT_EQ(*second.vm.save(), *first.vm.save());
    EXPECT_EQ(second.tick(), "the secret ending");
    EXPECT_EQ(second.tick(), "a secret for 1 another secret 1");
}

TEST(Bundle, ASaveOfAnEarlierReleaseMovesToTheNewOne) {
    Host first{shipped({first_release})};
    ASSERT_TRUE(first.vm.start("main"));
    Host loose;
    loose.scripts = first_release;
    ASSERT_TRUE(loose.vm.start("main"));
    for (Host* earlier : {&first, &loose}) {
        Host second{shipped({second_release(), first_release})};
        const Result<LoadReport> report = second.vm.load(earlier->save());
        ASSERT_TRUE(report) << report.error().message;
        EXPECT_EQ(report->processes.front().fate, ProcessFate::moved);
        EXPECT_TRUE(image_of(second).sources.empty());
        EXPECT_EQ(second.tick(), "a better ending");
        EXPECT_EQ(second.tick(), "a secret for 1 another secret 2");
    }
}

TEST(Bundle, ASaveOfAnotherVersionIsRefusedByName) {
    Host first{shipped({first_release})};
    ASSERT_TRUE(first.vm.start("main"));
    Host second{shipped({second_release()})};
    second.run("$kept = 1;");
    const std::string version =
        fmt::format("version {:016x} of the script \"lib\"", vm::hash_text(first_release.at("lib")));
    EXPECT_TRUE(fails(second.vm.load(first.save()), "save", version + ", which is not in the bundle"));
    EXPECT_EQ(second.run("print($kept);"), "1");
    EXPECT_TRUE(fails(Host{}.vm.load(first.save()), "save", version));
    EXPECT_TRUE(fails(first.save().inspect(), "save", version));
    EXPECT_EQ(first.save().inspect(shipped({first_release}).bundle)->processes.size(), 1U);
}

TEST(Bundle, ASaveLoadsUnderTheFilesThatWerePacked) {
    Host first{shipped({first_release})};
    ASSERT_TRUE(first.vm.start("main"));
    Host loose;
    loose.scripts = first_release;
    EXPECT_TRUE(loose.vm.load(first.save())->changed_scripts.empty());
    EXPECT_EQ(loose.tick(), "the secret ending");
}

TEST(Bundle, ASaveBringsNoCode) {
    for (const char* name : {"main", "other"}) {
        Host stranger;
        stranger.scripts[name] = "wait_ticks(1); print(\"mine\");";
        ASSERT_TRUE(stranger.vm.start(name));
        EXPECT_TRUE(fails(Host{shipped({first_release})}.vm.load(stranger.save()), "save", name));
    }
}

TEST(Bundle, ASaveBringsNoHelperOfItsOwn) {
    Host stranger;
    stranger.scripts = first_release;
    ASSERT_TRUE(stranger.vm.start("main"));
    runtime::SaveImage image = image_of(stranger);
    for (runtime::SharedSource& source : image.sources) {
        if (*source == runtime::ScriptCache::internal_source("<map>"))
            source = std::make_shared<const std::string>(*source + "print(1);");
    }
    EXPECT_TRUE(fails(Host{shipped({first_release})}.vm.load(*Save::open(runtime::pack_save(image))), "save",
                      "only Bide uses"));
}

TEST(Bundle, ComesBeforeTheLoaderWhoseScriptsMustStillBeThere) {
    const Release beside{{"lib", "fn pay() { return 99; }"},
                         {"extra", "import \"lib\" as lib; wait_ticks(1); print(lib.pay()); // note"}};
    Host first{shipped({first_release})};
    first.scripts = beside;
    ASSERT_TRUE(first.vm.start("extra"));
    Host second{shipped({first_release})};
    EXPECT_TRUE(fails(second.vm.load(first.save()), "save", "\"extra\""));
    second.scripts = beside;
    ASSERT_TRUE(second.vm.load(first.save()));
    EXPECT_EQ(second.tick(), "1");
}

TEST(Bundle, TheSourceOfASandboxedModRidesInTheSave) {
    Host first{shipped({first_release})};
    ASSERT_TRUE(first.vm.sandbox("mods/a"));
    first.scripts["mods/a/main"] = "wait_ticks(1); print(\"mod\"); // secret";
    ASSERT_TRUE(first.vm.start("mods/a/main"));
    EXPECT_FALSE(mentions(unpacked_save(first), "secret"));

    Host second{shipped({first_release})};
    EXPECT_TRUE(fails(second.vm.load(first.save()), "save", "mods/a/main"));
    ASSERT_TRUE(second.vm.load(first.save(), {}, {.removed_mods = {"mods/a"}}));
    EXPECT_EQ(second.tick(), "");

    Host third{shipped({first_release})};
    ASSERT_TRUE(third.vm.sandbox("mods/a"));
    ASSERT_TRUE(third.vm.load(first.save()));
    EXPECT_EQ(third.tick(), "mod");
}

TEST(Bundle, ASaveCannotPutAModInThePlaceOfAModule) {
    Host stranger;
    stranger.scripts = first_release;
    stranger.scripts["lib"] += " fn mine() {}";
    ASSERT_TRUE(stranger.vm.start("main"));
    Host host{shipped({first_release})};
    ASSERT_TRUE(host.vm.sandbox("mods/a"));
    EXPECT_TRUE(fails(host.vm.load(stranger.save(), {}, {.renamed_scripts = {{"lib", "mods/a"}}}), "save",
                      "in place of another"));
}

TEST(Bundle, FollowsAScriptThatWasRenamed) {
    const Release before{{"old", "wait_ticks(1); print(1);"}};
    const Release after{{"new", "print(0); wait(1);"}};
    Host first{shipped({before})};
    ASSERT_TRUE(first.vm.start("old"));
    Host second{shipped({after, before})};
    ASSERT_TRUE(second.vm.load(first.save(), {}, {.renamed_scripts = {{"old", "new"}}}));
    ASSERT_TRUE(second.vm.load(second.save()));
    EXPECT_EQ(second.tick(), "1");
}

TEST(Bundle, WorksWithAHistory) {
    Host host{shipped({first_release})};
    ASSERT_TRUE(host.vm.start("main"));
    History history;
    ASSERT_TRUE(history.record(host.vm));
    EXPECT_EQ(host.tick(), "hello|the secret ending");
    ASSERT_TRUE(host.vm.load(*history.at(0)));
    EXPECT_EQ(host.tick(), "the secret ending");
}

TEST(Bundle, AParcelOnlyNamesItsScriptsToo) {
    Streamer first{shipped({first_release})};
    ASSERT_TRUE(first.vm.start("main", first.actor()));
    const Stowed stowed = first.stow({&first.actors.front()});
    const runtime::SaveImage image = runtime::unpack_save(stowed.bytes, default_save_size, true);
    EXPECT_TRUE(image.sources.empty());
    EXPECT_FALSE(mentions({image.state.begin(), image.state.end()}, "secret"));

    Streamer second{shipped({second_release(), first_release})};
    ASSERT_TRUE(second.vm.load(first.save()));
    const Result<LoadReport> report = second.restore(stowed);
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_EQ(second.ticks(2), "a better ending|a secret for 1 another secret 2");
}

TEST(Bundle, NeedsNoLoader) {
    Vm vm{shipped({{{"main", "$ran = true;"}}, {{"gone", "1;"}}})};
    EXPECT_TRUE(vm.start("main"));
    EXPECT_TRUE(fails(vm.start("gone"), "script", "it is not in the bundle"));
}

TEST(BundleFile, EveryCutAndFlippedBitIsRefused) {
    runtime::Bytes bytes = bundle_bytes({first_release});
    for (size_t size = 0; size < bytes.size(); ++size) {
        ASSERT_TRUE(fails(Bundle::open(std::span{bytes}.first(size)), "bundle"));
        for (int bit = 0; bit < 8; ++bit) {
            bytes[size] ^= static_cast<uint8_t>(1 << bit);
            ASSERT_TRUE(fails(Bundle::open(bytes), "bundle"));
            bytes[size] ^= static_cast<uint8_t>(1 << bit);
        }
    }
    EXPECT_TRUE(Bundle::open(bytes));
    EXPECT_TRUE(fails(Bundle::open(bytes, 10), "bundle", "past the limit of 10"));
    EXPECT_TRUE(fails(Bundle::open(*Host{}.vm.save()), "bundle", "not a Bide bundle"));
    EXPECT_TRUE(fails(Save::open(bytes), "save", "not a Bide save"));
}

Status open_forged(const std::vector<std::string>& names, const std::string& source, uint32_t version = 1,
                   uint32_t language = vm::language_version) {
    runtime::Packer body;
    body.count(names.size());
    for (const std::string& name : names) {
        body.text(name);
        body.text(source);
        body.count(0);
    }
    body.count(0);
    const runtime::FileKind kind{"bide-pack", "bundle", version, 1};
    runtime::Packer header = runtime::begin_file(kind, version);
    header.count(language);
    return Bundle::open(runtime::finish_file(kind, header, body.finish()));
}

TEST(BundleFile, IsCheckedBehindItsChecksum) {
    EXPECT_TRUE(open_forged({"a", "b"}, ""));
    EXPECT_TRUE(fails(open_forged({"a", "a"}, ""), "bundle", "the bundle is malformed: its scripts are out of order"));
    EXPECT_TRUE(fails(open_forged({"<map>"}, ""), "bundle", "name is not valid"));
    EXPECT_TRUE(fails(open_forged({"../a"}, ""), "bundle", "name is not valid"));
    EXPECT_TRUE(fails(open_forged({"a"}, "\xFF"), "bundle", "the bundle is malformed"));
    EXPECT_TRUE(fails(open_forged({"a"}, std::string((16U << 20U) + 1, ' ')), "bundle", "too large"));
    EXPECT_TRUE(fails(open_forged({"a"}, "", 2), "bundle", "newer Bide"));
    EXPECT_TRUE(fails(open_forged({"a"}, "", 1, vm::language_version + 1), "bundle", "newer Bide"));
}

TEST(BundledLoad, ASaveOfAnEarlierReleaseLoadsInSteps) {
    const Release earlier{{"main", "wait_ticks(1); print(1); // old"}};
    Vm first(shipped({earlier}));
    ASSERT_TRUE(first.start("main"));
    const Save save = *Save::open(*first.save());
    const Options later = shipped({{{"main", "wait_ticks(1); print(2);"}}, earlier});
    Host blocking(later);
    Host stepped(later);
    ASSERT_TRUE(blocking.vm.load(save) && stepped.vm.compile("main"));
    ASSERT_TRUE(stepped.vm.finish_load(*stepped.vm.begin_load(save)));
    EXPECT_EQ(*stepped.vm.save(), *blocking.vm.save());
    EXPECT_EQ(stepped.tick(), "2");
}

TEST(BundledLoad, AParcelMayHoldARemovedModsTableOfFunctions) {
    Streamer host(shipped({{{"extra", "fn cast() {} const SPELLS = [cast, 7]; data(args).spells = SPELLS;"}}}));
    Actor& npc = host.actor();
    ASSERT_TRUE(host.vm.start("extra", {}, npc));
    const Stowed stowed = host.stow({&npc});
    ASSERT_TRUE(host.vm.remove_mod("extra"));
    const Result<LoadReport> report = host.restore(stowed);
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_EQ(host.run("print(data(self).spells[1]); data(self).spells[0]();", host.actors.back()), "7|!gone");
    EXPECT_TRUE(host.save_and_load());
}

}  // namespace
}  // namespace bide::tests
