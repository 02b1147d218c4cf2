#include "tests/properties/grammar.hpp"

namespace bide::properties {
namespace {

std::vector<Form> numbers() {
    return {
        {"@1", nothing, 2},
        {"@n", nothing, 4},
        {"@i", nothing, 3},
        {"random(0, 99)"},
        {"ticks()"},
        {"len(@l)"},
        {"kit.count()"},
        {"TABLE.sizes[@1 - 1]"},
        {"(@N + @N)", nests, 3},
        {"(@N * 0.1 - @N)", nests},
        {"(-@N % 7)", nests},
        {"(@C ? @N : @N)", nests},
        {"max(@N, @N, @N)", nests},
        {"bit_xor(bit_shift(@i, @1), bit_and(bit_not(@1), bit_or(@1, 4)))"},
        {"(sign(@N) + asin(0.5) - acos(0.5))", nests},
        {"sum(map([@N, @1], @f))", nests | locks},
        {"[@N, @N, @N][@1 - 1]", nests},
        {"({a: @N, b: @N}).a", nests},
        {"kit.number(@V)", nests},
        {"@f(@N)", nests | locks, 2},
        {"kit.number(@L)", locks, 6},
        {"kit.deep(@1, @N)", nests | locks},
        {"$purse.coins"},
        {"length($spots[@1 - 1] - TABLE.home)"},
        {"kit.Purse(last: @N, coins: @N).earn(@N)", nests | locks},
        {"$earn(@N)", nests | locks},
    };
}

std::vector<Form> lock_calls() {
    return {
        {"wait_ticks(@1)", locks, 4},
        {"wait(@1 * $step)", locks, 5},
        {"wait(0.07)", locks},
        {"lock(@E)", locks, 3},
        {"lock(@S, @E)", locks, 2},
        {"await(@Q)", locks},
        {"await(spawn kit.deep(@1, @i))", locks},
        {"take($inboxes[@1 - 1])", locks, 3},
        {"Move(@S, @1, @1 * 2)", locks, 2},
        {"$walk(@S, @1, 0)", locks},
        {"Choose([@i, \"no\"])", locks},
        {"Fetch(@1, @A)", locks, 2},
        {"Redeem([Keep(@A), wait_ticks(@1)][0])", locks},
        {"$bell.Ring(@1)", locks},
        {"$ring(@1)", locks},
        {"$bell.Ring(len([$purse.earn(0)]))", locks},
        {"Errand(@1)", locks},
        {"wait_until(fn () { return ticks() % 3 == 0; })", locks},
    };
}

std::vector<Form> atoms() {
    return {{"@i"},   {"@n"},    {"@S"},       {"\"é@1\""},   {"true"}, {"@Q"},
            {"0.25"}, {"1e300"}, {"(-1 * 0)"}, {"\"k{@i}\""}, {"@f"},   {"vec(@1, -0)"}};
}

std::vector<Form> values() {
    return {
        {"@A", nothing, 3},
        {"@v"},
        {"@l"},
        {"@m"},
        {"nil"},
        {"TABLE"},
        {"TABLE.sizes"},
        {"kit.ACTIONS"},
        {"$purse"},
        {"(vec(@N, @N) * @1 + TABLE.home)", nests},
        {"kit.Purse(@N, @V)", nests},
        {"floor"},
        {"self"},
        {"args"},
        {"time()"},
        {"@U"},
        {"@N", nests, 3},
        {"[@A, @N, @V]", nests},
        {"({x: @V, y: @N})", nests},
        {"({[@A]: @N, z: @V})", nests},
        {"\"<{@A}|{@N}|{@N}>\"", nests},
        {"(@V ?? @V)", nests},
        {"(@C ? nil : {go: @f})?.go(@N)", nests | locks},
        {"(@C ? nil : {a: [@N]})?.a[0]", nests},
        {"(fn (x) => [x, @N])(@N)", nests},
        {"`\n  \"{@A}\n   {@N}\n  `", nests},
        {"pick([@A, @A])"},
        {"(\"{@N, plural, one {# {@A}} other {{@V}}}\" #tag)", nests},
        {"data(@S).mood"},
        {"pad_left(upper(\"ß{@i}\"), 6, repeat(lower(\"É\"), @1))"},
        {"[filter([@1, 2], @f), find([@1], @f), any([1, 2], wait_ticks), all([@1, 2], @f)]", locks},
        {"slice([@N, @. @N, @N], 62)", nests},
        {"@L", locks, 3},
    };
}

std::vector<Form> conditions() {
    return {
        {"random() < 0.5", nothing, 2}, {"alive(@Q)"},         {"skipping()"},
        {"@v == TABLE.sizes"},          {"@N < @N", nests, 2}, {"(@C && @C)", nests},
        {"(@C || @C)", nests},          {"@V == @V", nests},   {"(@N in [@N, 1])", nests},
    };
}

// Statements on data.
std::vector<Form> changes() {
    return {
        {"print(@#, @V, @N);", nothing, 3},
        {"print(@#, @n, @l, @m, @v);", nothing, 2},
        {"@n += @N;", nothing, 4},
        {"@v = @V;", nothing, 2},
        {"kit.add(@l, @A);", nothing, 2},
        {"@l[0] = @N;"},
        {"@m[@A] = @N;", nothing, 2},
        {"@m.a = @N;"},
        {"remove(@m, @S); remove(@m, \"b\");"},
        {"$holder.self = $holder; $holder.list = @l;"},
        {"$function = @f;"},
        {"$spots[@1 - 1].x += @N; @S.position.y = @1;"},
        {"{ var spot = TABLE.home; var turn = fn () { spot.y--; }; spot.x = @N; turn(); print(@#, spot, $spots); }"},
        {"$purse.last = @A; $purse.coins += @N; kit.add($purse.items, @A);"},
        {"print(@#, $purse, $earn == $purse.earn); $purse = copy($purse);"},
        {"shuffle(@l);"},
        {"data(@S).mood = @V; print(@#, data(@S));", nothing, 2},
        // Long Strings, whose sharing, hashes and landmarks a load changes.
        {"@X += \"é{@i}\";", nothing, 2},
        {"@X = @X + \"!\";"},
        {"$by_text[@X] = @i; for (key in $by_text) $texts[2] = key; remove($by_text, @X);"},
        {"print(@#, @X == @X, $by_text[@X], @X[290], slice(@X, 200, 203), index_of($texts, @X));", nothing, 2},
        {"for (k in 0..3) { @X += join(filled(@1 * 150, \"ab\"), \"\"); kit.add($history, @X); }"},
        {"@X = $history[@1 - 1] + \"{@1}\"; print(@#, index_of($history, @X), len(@X), $by_text[$history[0]]);"},
        {"@X = slice($history[0], 0, 300 + @1 * 200); spawn { print(@#, lock(@X)); } raise(@X, @i);"},
        {"sort(@l, fn (a, b) { return str(a) < str(b); });"},
        {"try { push(@v, 1); pop(@v); } catch (e) { print(@#, e); }"},
        {"print(@#, @v == TABLE, @v == kit.ACTIONS, kit.ACTIONS.count == kit.count, @l == @l, @f == @f);"},
    };
}

// Statements on processes and Objects.
std::vector<Form> directions() {
    return {
        {"raise(@E, @A);", nothing, 4},
        {"raise(@S, @E, @A);", nothing, 2},
        {"if (random() < 0.4) cancel(@Q);"},
        {"skip(@Q);", nothing, 2},
        {"skip(spawn { together { print(@#, wait_ticks(@1)); print(-@#, wait(@1 * $step * 0.9)); } });"},
        {"pause(@Q);", nothing, 2},
        {"resume(@Q);", nothing, 2},
        {"spawn kit.hold(@Q, @1);", nothing, 3},
        {"spawn_for(nil, kit.freeze, @S, @1);"},
        {"enter(@U);", nothing, 2},
        {"spawn { enter(@U); print(@#, @K, ticks(), time(), @U); }", nothing, 2},
        {"spawn kit.halt(@U, @1);", nothing, 2},
        {"time_scale(@U, random(0, 4) / 2); spawn kit.pace(@1);"},
        {"if (random() < 0.5) skip(@U);"},
        {"if (random() < 0.3) cancel(group(\"g@1\"));"},
        {"kit.replace(@1 - 1);", nothing, 2},
        {"{ var prop = CreateSprite(\"prop\"); @Z = spawn_for(prop, fn () { defer { print(@#, self); } print(@K); }); "
         "spawn { print(lock(prop, @E)); } @v = prop; Destroy(prop); }"},
        {"if (random() < 0.3) { cancel($inboxes[2]); $ended = $inboxes[2]; $inboxes[2] = inbox(@E); }"},
        {"print(@#, @Q, alive(@Q), @S, current());"},
    };
}

std::vector<Form> statements() {
    return {
        {"@G", nothing, 10},
        {"@H", nothing, 8},
        {"print(@#, @L, ticks());", locks, 16},
        {"print(@#, Say(@S, \"line {@N}\"));", locks},
        {"{ var who = @S; if (who) who: \"line {@N}\"; : \"so {@v}\" #x; print(@#, seen(\"none\")); }", locks},
        {"race { wait_ticks(1 / 0); wait(1 / 0); print(@#, @L); }", locks},
        {"if (@C) throw @V;"},
        {"if (@C) break;", in_loop, 2},
        {"if (@C) continue;", in_loop, 2},
        {"if (@C) return @N;", in_function, 2},
        {"{ var next = fn (n) { defer { print(@#, n); } if (n > 2) goto Move(@S, n, 0); wait_ticks(1); "
         "if (n == 2 && @C) goto kit.deep(1, n); goto next(n + 1); }; print(@#, next(@1)); }",
         locks},
        {"@Z = spawn { wait_ticks(1); goto @f(@N); };"},
        {"match (@V) { 1, \"é2\", nil => {\n@B} 0..3, TABLE.sizes => {\n@B} else => {\n@B} }", nests, 2},
        {"choose { once \"a {@N}\" {\n@B} \"b\" if (@C) {\n@B} else {\n@B} }", nests | locks, 2},
        {"for (k in 0..3) choose { once for (i@#, v@# in [@A, @S, 3]) \"{i@#}\" if (@C) { print(@#, v@#, @L); } }",
         locks},
        {"once {\n@B} else {\n@B}", nests},
        {"for (k in 0..3) { sequence { print(@#); print(@#, @L); } cycle { print(@#, k); print(@#, @L); } }", locks},
        {"for (k in 0..5) shuffle { print(@#, 1, @L); print(@#, 2, @L); print(@#, 3); }", locks},
        {"var n@# = @N;@+n", nothing, 4},
        {"var v@# = @V;@+v", nothing, 2},
        {"var l@# = [@N, @A];@+l"},
        {"var m@# = {a: @N, b: @A};@+m"},
        {"var s@# = @S;@+s"},
        {"var f@# = kit.counter(@N);@+f"},
        {"var f@# = fn (n@#, i@# = @1) {@+n@+i if ($fuel < 0) return 0; $fuel--;\n@Freturn n@#; };@-@+f", nests, 3},
        {"var p@# = spawn {\n@Preturn @V; }; @Z = p@#;@+p", nests, 4},
        {"@Z = spawn @f(@N);"},
        {"@Z = spawn Move(@S, @1, 4);"},
        {"if ($fuel > 0) { $fuel -= 4; var left = 3; @Z = every(@1 * $step * 1.3, fn () { print(@#, ticks()); left--; "
         "if (left == 0) cancel(current()); if (left == 1) @K; }); }"},
        {"@Z = spawn_for(@S, fn () {\n@P});", nests, 2},
        {"if ($fuel > 0) { $fuel -= 4; @Z = start(\"child\", @S, @V); }", nothing, 2},
        {"@Z = on(@E, fn (v@#) {@+v if ($fuel < 0) return; $fuel -= 2; print(@#, v@#);\n@P});", nests, 2},
        {"@Z = on(@S, @E, fn () { if ($fuel < 0) return; $fuel -= 2;\n@P});", nests},
        {"{ var scene = spawn { await(spawn {\n@P});\n@P}; spawn { wait_ticks(@1); skip(scene); } }", nests, 2},
        // Processes that lock on one thing, in another order than they were made in, and are paused there.
        {"{ var i@# = @1; var turn = fn () { return @K; }; if ($fuel > 0) for (k in 0..3) { $fuel--; var member = "
         "spawn {"
         " wait_ticks(random(1, 2)); for (j in 0..3) print(@#, k, turn()); }; spawn { wait_ticks(i@#); "
         "kit.hold(member, random(1, 2)); } } }",
         nothing, 3},
        // The same for the branches of one process, whose sleeps end together.
        {"{ var member = spawn { together for (k in 0..3) { var late = random(1, 2); wait_ticks(late); "
         "print(@#, k, wait_ticks(5 - late)); } }; spawn { wait_ticks(3); kit.hold(member, @1); } }",
         nothing, 2},
        {"spawn { var taker = take($ended); print(@#, taker); }"},
        {"if (@C) {\n@B} else {\n@B}", nests, 2},
        {"{ const LOCAL = [@1, {deep: [@1]}]; var v@# = LOCAL[1];@+v\n@Bprint(v@# == LOCAL[1]); }", nests},
        {"for (i@# in @1..3 + @1) {@+i print(@#, i@#);\n@O}", nests, 2},
        {"for (var i@# = 0; i@# < @1; i@#++) {@+i\n@O$function = fn (x) { return x + i@#; }; }", nests},
        {"{ var i@# = 0;@+i while (i@# < 3 && @C) { i@#++;\n@O} }", nests},
        {"for (i@#, v@# in @l) {@+i@+v print(@#, i@#, v@#);\n@O}", nests, 2},
        {"for (v@# in [@A, @N]) {@+v print(@#, v@#);\n@O}", nests},
        {"for (key@#, v@# in @m) {@+v print(@#, key@#, v@#);\n@O}", nests, 2},
        {"for (v@# in \"aé😀\") {@+v print(@#, v@#);\n@O}", nests},
        {"try {\n@B} catch (v@#) {@+v print(@#, v@#);\n@B}", nests, 3},
        {"{ defer { print(@#, @n);\n@D}\n@Bprint(@#); }", nests, 3},
        {"together { {\n@R} {\n@R} print(@#, @L); }", nests | locks, 3},
        {"race { {\n@R} {\n@R} }", nests | locks, 3},
        {"together for (i@# in 0..@1) {@+i\n@Rprint(@#, i@#); }", nests | locks, 2},
        {"race for (v@# in @l) {@+v print(@#, @L, v@#);\n@R}", nests | locks},
        {"together for (i@# in 0..3) print(@#, i@#, @L);", locks, 2},
    };
}

}  // namespace

const std::vector<Rule>& grammar() {
    static const std::vector<Rule> rules{
        {'T', "", statements()},
        {'G', "", changes()},
        {'H', "", directions()},
        {'N', "1", numbers()},
        {'L', "wait_ticks(1)", lock_calls()},
        {'A', "2", atoms()},
        {'V', "nil", values()},
        {'C', "true", conditions()},
        {'K', "wait(0)", {{"wait(2 * $step)"}, {"wait_ticks(2)"}, {"take($inboxes[0])"}, {"lock(@E)"}}},
        {'E', "\"A\"", {{"\"A\""}, {"\"B\""}}},
        {'S', "$sprites[0]", {{"$sprites[@1 - 1]", nothing, 3}, {"@s"}}},
        {'U', "group(\"main\")", {{"group(\"main\")"}, {"group(\"g@1\")", nothing, 4}}},
        {'X', "$texts[0]", {{"$texts[@1 - 1]"}}},
        {'Z', "$processes[0]", {{"$processes[@1 - 1]"}, {"$processes[@1 + 2]"}}},
        {'Q', "$processes[1]", {{"@Z", nothing, 3}, {"@p"}}},
        // What each script with generated statements begins with.
        {'Y', "", {{R"(import "kit" as kit;
const TABLE = {sizes: [1, 2, 3], name: "table", home: vec(1, 0.5)};
var i0 = @1; var n0 = 0; var l0 = [1, 2]; var m0 = {a: 1, b: 2, c: 3}; var v0 = TABLE.sizes;
var f0 = kit.counter(0); var s0 = $sprites[0]; var p0 = current();)"}}},
        {'W', "", {{"@Z = spawn { for (round in 0..3) try {\n@P} catch (e) { print(@#, e); wait_ticks(1); } };\n"}}},
    };
    return rules;
}

std::string_view program_form() {
    return R"(// file kit
const ACTIONS = {count: count, sizes: [4, 5]};
var calls = 0;
$sprites = [CreateSprite("a"), CreateSprite("b"), CreateSprite("c")];
$inboxes = [inbox("A"), inbox($sprites[0], "B"), inbox("B")];
$processes = filled(6, current());
$ended = $inboxes[2]; $holder = {}; $list = [0]; $map = {[$sprites[1]]: 1}; $number = 0; $fuel = 20;
$texts = filled(3, join(filled(300, "é"), "")); $by_text = {}; $history = copy($texts);
$function = counter(5); $walk = Move; $bell = Bell(); $ring = $bell.Ring; $step = Step(); $relay = [[0]];
$spots = filled(3, vec(0, 1)); $purse = Purse(); $earn = $purse.earn;
renamed $number to $fuel; renamed calls to count; renamed Purse.coins to Purse.last;
struct Purse {
    coins = 1; last; items = ACTIONS.sizes;
    fn earn(more, times = 2) { wait_ticks(1); this.coins += more * times + calls; return this.coins; }
}
fn count() { calls++; return calls; }
fn counter(total) { return fn (more) { total += more; return total; }; }
fn number(value) { print("got", value); return type(value) == "Number" ? value : 1; }
fn add(list, item) { if (len(list) > 3) remove_at(list, 0); push(list, item); }
fn deep(depth, value) { if (depth > 0) return depth + deep(depth - 1, value); wait($step * 2); return value; }
fn hold(process, time) { for (i in 0..time) pause(process); for (i in 0..time) { wait_ticks(2); resume(process); } }
fn halt(g, time) { enter(group("menu")); pause(g); wait_ticks(time); resume(g); }
fn pace(time) { enter(group("menu")); wait_ticks(time); time_scale(group("main"), 1); }
fn freeze(sprite, time) { Freeze(sprite); wait_ticks(time); if (sprite) Thaw(sprite); }
fn replace(index) { if (random() < 0.5) { Destroy($sprites[index]); $sprites[index] = CreateSprite("new"); } }
// file late
print("late begins");
var uses = 0;
fn use() { uses++; return uses; }
// file child
import "late" as late;
@Y
print("child", self, args, late.use());
@Pprint("child ends", self, args, n0);
// file main
@Y
fn f1(n1) { if ($fuel < 0) return 0; $fuel--;
@Freturn n1; }
$function = f1;
$between_ticks = fn (tick) {
$fuel = 10;
// It moves a cell from a List that may not be traced yet into a new one, which is safe only with a write barrier.
for (leg in 0..3) { var baton = $relay[0]; $relay[0] = nil; $relay = [baton]; }
if (tick % 3 == 0) raise("A", tick);
if (tick % 4 == 0) { raise("B", tick); for (sprite in $sprites) { raise(sprite, "A", tick); raise(sprite, "B"); } }
if (tick % 8 == 0) print(time(), random(), n0, l0, m0, v0, $number, $list, $map, $value, $holder, $processes);
try { if (tick % 2 == 0) {
@I@I} if (tick % 3 == 1) {
@I@I} if (tick % 5 == 2) {
@I@I} } catch (e) { print(e); }
};
// A stow cannot see that the world shares these, so they come back only through their anchors.
{ var shared = [0]; var rounds = 0;
spawn_for($sprites[2], fn () { for (k in 0..12) { wait_ticks(1); shared[0]++; rounds++; } });
spawn { for (k in 0..4) { wait_ticks(3); print(shared, rounds); } } }
@W@W@W@W@P)";
}

}  // namespace bide::properties
