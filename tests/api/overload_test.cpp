// Natives that share a name, and natives and constants in a namespace.
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

struct AudioHost : Host {
    explicit AudioHost(int music = 2) {
        vm.constant("Audio.MUSIC", music, "The channel of the score.");
        vm.constant("Audio.SILENCE", "none");
        vm.overload("Audio.Play", [](int id) { return "id " + std::to_string(id); });
        vm.overload("Audio.Play", [](double /*pitch*/) { return "pitch"; });
        vm.overload("Audio.Play", [](Actor& /*actor*/) { return "actor"; });
        vm.overload("Audio.Play", [](Prop& /*prop*/) { return "prop"; });
        vm.overload("Audio.Play", [](Call& call, const std::string& /*name*/, int /*channel*/,
                                     int ticks) { return call.wait_ticks(ticks); })
            .on_resume([](const std::string& name) { return name + " is over"; })
            .on_cancel([this](const std::string& name) { note(name + " is cut"); });
    }
};

TEST(Overloads, TheFirstThatFitsIsCalled) {
    AudioHost host;
    Actor actor;
    Prop prop;
    EXPECT_EQ(host.run("print(Audio.Play(1), Audio.Play(1.5), Audio.Play(self), Audio.Play(args));", actor, prop),
              "id 1 pitch actor prop");
    EXPECT_EQ(host.run("Audio.Play([]);"), "!type");
    EXPECT_TRUE(mentions(host.last_error.message, "no overload of Audio.Play takes (List)"));
}

TEST(Overloads, CountsAreCheckedByTheCompiler) {
    AudioHost host;
    EXPECT_TRUE(mentions(host.run("Audio.Play();"), "takes 1 to 3 arguments"));
    EXPECT_TRUE(mentions(host.run("Audio.Play(1, 2);"), "no overload of Audio.Play takes 2 arguments"));
    EXPECT_EQ(host.run("play = Audio.Play; play(1, 2);"), "!argument");
}

TEST(Overloads, ALockKeepsItsOwnHandlersThroughALoad) {
    AudioHost first;
    first.run(R"($cut = spawn Audio.Play("drum", 0, 9); print(Audio.Play("horn", Audio.MUSIC, 1));)");
    AudioHost host;
    ASSERT_TRUE(host.vm.load(first.save()));
    EXPECT_EQ(host.vm.pending_locks()->at(0).native, "Audio.Play");
    EXPECT_EQ(host.tick(), "horn is over");
    EXPECT_EQ(host.run("cancel($cut);"), "drum is cut");
}

TEST(Overloads, MethodsHaveThemToo) {
    struct Lamp {};
    Host host;
    Lamp lamp;
    host.vm.type<Lamp>("Lamp")
        .overload("Set", [](Lamp& /*lamp*/, bool /*on*/) { return "switched"; })
        .overload(
            "Set", [](Call& call, Lamp& /*lamp*/, int ticks) { return call.wait_ticks(ticks); },
            [](NativeBinding& native) { native.on_resume([] { return "dimmed"; }); });
    EXPECT_EQ(host.run("print(self.Set(true)); print(self.Set(1));", lamp), "switched");
    ObjectStore store;
    store.add(address(&lamp), lamp);
    ASSERT_TRUE(host.vm.load(host.save(), store));
    EXPECT_EQ(host.tick(), "dimmed");
}

TEST(Overloads, APlainBindingOfATakenNameIsStillAMistake) {
    AudioHost host;
    host.vm.function("Audio.Play", [] {});
    EXPECT_TRUE(fails(host.vm.status(), "usage", "bound already"));
}

TEST(Namespaces, ConstantsAreKnownToTheCompiler) {
    AudioHost host;
    EXPECT_EQ(host.run("const NEXT = Audio.MUSIC + 1; print(NEXT, Audio.SILENCE);"), "3 none");
    EXPECT_TRUE(mentions(host.run("Audio.MUSIC = 1;"), "cannot assign"));
    EXPECT_TRUE(mentions(host.run("Audio.Paly(1);"), "did you mean `Audio.Play`?"));
    EXPECT_TRUE(mentions(host.run("print(Audio);"), "is a namespace"));
    EXPECT_EQ(host.run("var Audio = {MUSIC: 7}; print(Audio.MUSIC);"), "7");
}

TEST(Namespaces, ALoadTakesAChangedConstantAsAPatch) {
    AudioHost first;
    first.run("wait_ticks(1); print(Audio.MUSIC);");
    AudioHost changed(5);
    changed.scripts = first.scripts;
    ASSERT_TRUE(changed.vm.load(first.save()));
    EXPECT_EQ(changed.tick(), "5");
    Host without;
    ASSERT_TRUE(without.vm.load(first.save()));
    EXPECT_EQ(without.tick(), "2");
}

TEST(Namespaces, BadBindingsAreRefused) {
    for (const char* name : {"MUSIC", "Audio.", "A.B.C", "if.X", "Audio.MUSIC", "Audio.Play"}) {
        AudioHost host;
        host.vm.constant(name, 1);
        EXPECT_TRUE(fails(host.vm.status(), "usage")) << name;
    }
    Host host;
    host.vm.constant("Audio.ALL", std::vector{1, 2});
    EXPECT_TRUE(fails(host.vm.status(), "usage", "must be a Bool"));
}

TEST(Namespaces, AreDescribed) {
    const std::string text = *AudioHost().vm.describe();
    EXPECT_TRUE(mentions(text, R"({"name": "Audio.MUSIC", "doc": "The channel of the score.", "value": 2})"));
    EXPECT_TRUE(mentions(text, R"("overloads": [)"));
}

}  // namespace
}  // namespace bide::tests
