#include "tests/faults/stories.hpp"

namespace bide::faults {
namespace {

constexpr const char* old_library = R"(const PRICES = {bread: [1, 2], make: label};
struct Purse { gold = 1; luck = [2]; fn pay(n) { wait_ticks(1); this.gold += n; } }
fn label(n) { return "item {[n]}"; })";

constexpr const char* new_library = R"(const PRICES = {bread: [3, 4], make: label};
var prefix = "ware";
struct Purse { bag = ["rope"]; at = vec(1, 2); coins = 1; fn pay(n) { wait_ticks(1); this.coins += n; } }
renamed Purse.gold to Purse.coins;
fn label(n) { return "{prefix} {[n]}"; })";

constexpr const char* patrol_source = R"(import "library" as library;
var seen = {};
$bread = library.PRICES.bread;
data(self)[vec(0, 1)] = library.Purse();
spawn map([2, 3], data(self)[vec(0, 1)].pay);
var mail = inbox("Mail");
on("Mail", fn (n) { seen[library.PRICES.make(n)] = split("b a", " "); });
var guard = spawn Patrol(self, 2);
var sleeper = spawn { defer { $left = "old"; } wait(100); };
pause(sleeper);
var scene = spawn { wait_ticks(2); lock("Action"); Walk(self, 500); wait(50); return "cut"; };
skip(scene);
spawn { race { { wait_ticks(1); enter(group("side")); pause(group("side")); } wait_ticks(90); wait(90); } wait(5); }
spawn { enter(group("cut")); time_scale(group("cut"), 2); on("Mail", fn () { wait(9); }); skip(group("cut")); wait(9); }
together for (n in [1, 2]) { wait_ticks(n + 1); raise("Mail", n); }
raise("Action");
resume(sleeper);
race { lock(self, "Never"); print(take(mail), await(guard), await(scene)); }
cancel(sleeper);
resume(group("side"));
cancel(group("side"));
cancel(group("cut"));
for (key, words in seen) sort(words, fn (a, b) { return a < b; });
try { seen.missing.x = 1; } catch (e) { print(seen, e.kind, $left, $bread, $added); }
match (len(data(self))) { 1 => goto print(data(self)); }
)";

constexpr const char* shop_source = R"(import "sums" as sums;
$gold = 3;
var bag = {[@"rope" @rope]: sums.squares(3)};
fn debt(n) { return @"{n, plural, one {a coin} other {# coins}}" @debt; }
fn greet() { once @met { self: "You owe {debt($gold)}." #warm; } else cycle { : "A nod."; : "A wave."; } }
start("mods/fish/main");
for (n in 0..9) spawn { wait_ticks(1); $crowd = n; }
greet();
while (true) choose {
    once for (ware in ["ale", "pie"]) "Buy {ware}" { $gold -= 1; raise("Sold", ware); }
    once "Ask" @ask { shuffle { greet(); greet(); } }
    else { break; }
}
sequence { print(keys(bag)[0], values(bag), debt($gold), seen("ask"), $crowd); print("again"); }
)";

constexpr const char* fishing_source = R"(struct Fish { bait; }
$catch = [];
on("Sold", fn (ware) { push($catch, Fish(@"on {ware}")); if (len($catch) == 2) print($catch[1].bait); });
)";

constexpr const char* french = R"(msgctxt "rope"
msgid "rope"
msgstr "corde"

msgctxt "debt"
msgid "{n, plural, one {a coin} other {# coins}}"
msgstr "{n, plural, one {# sou} other {# sous}}"

msgctxt "mods/fish/main"
msgid "on {ware}"
msgstr "avec {ware}"
)";

void replace(std::string& text, std::string_view old_words, std::string_view new_words) {
    for (std::size_t at = 0; (at = text.find(old_words, at)) != std::string::npos; at += new_words.size())
        text.replace(at, old_words.size(), new_words);
}

}  // namespace

Story patrol_story() {
    std::string patched = patrol_source;
    replace(patched, "\"old\"", "\"new\"");
    replace(patched, "var seen", "$added ?\?= 7;\nvar seen");
    return {"patrol",
            {{"library", old_library}, {"story", patrol_source}},
            {{"library", new_library}, {"story", patched}},
            R"(1 2 cut|{"item [1]": ["a", "b"], "item [2]": ["a", "b"]} type old [1, 2] nil|)"
            "{[vec(0, 1)]: Purse(gold: 6, luck: [2])}|",
            R"(1 2 cut|{"ware [1]": ["a", "b"], "ware [2]": ["a", "b"]} type new [3, 4] 7|)"
            R"({[vec(0, 1)]: Purse(bag: ["rope"], at: vec(1, 2), coins: 6)}|)",
            2};
}

Story shop_story() {
    const Files files{{"story", shop_source}, {"mods/fish/main", fishing_source}, {"locale/fr.po", french}};
    Files patched = files;
    replace(patched["story"], "$gold", "$coins");
    replace(patched["story"], "greet", "hail");
    replace(patched["story"], "\"pie\"", "\"tart\"");
    replace(patched["story"], "#warm", "@owing #warm");
    patched["story"] += "renamed $gold to $coins;\nrenamed greet to hail;\n";
    replace(patched["mods/fish/main"], "bait;", "size = 1; bait;");
    replace(patched["mods/fish/main"], "Fish(@", "Fish(2, @");
    replace(patched["locale/fr.po"], "corde", "ficelle");
    return {"shop",
            files,
            patched,
            "avec pie|corde [4] 1 sou 1 8|",
            "avec tart|ficelle [4] 1 sou 1 8|",
            1,
            30,
            [](Game& game) {
                game.confine();
                game.vm.set_language("fr-CA");
            }};
}

}  // namespace bide::faults
