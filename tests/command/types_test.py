"""What `bide check` knows of structs and host classes. A line that must draw a warning is marked with its name."""
import re

from harness import bide, found, has, lacks, lines, write

QUESTS = """
struct Giver { name = ""; fn greet() { wait(1); } }
struct Quest {
    title = "";
    stage = 0;
    giver;
    fn advance(by = 1) { this.stage += by; return this; }
    fn is_done() { return this.stage > 2; }
    fn reset() { this.stage = 0; }
}
fn make() { return Quest(giver: Giver()); }
"""


def checks(source, *hints):
    write("quests.bide", QUESTS)
    write("a.bide", 'import "quests" as quests;' + source)
    marked = [(str(number), name) for number, line in enumerate(source.split("\n"), 1)
              for name in re.findall("// ([a-z-]+)$", line)]
    bide(1 if marked else 0, "check", ".")
    assert found(r"^.*\.bide:(\d+):\d+: warning: .* \[(.*)\]$", "out") == marked
    for hint in hints:
        has("out", hint)


def test_sound_struct_code_draws_nothing():
    checks("""
    const FIELD = "hp";
    total = 0;
    struct Rat {
        hp = 3;
        on_death = announce;
        fn squeak() { print("eek"); }
        fn hurt(by) { total += by; this[FIELD] -= by; this.on_death(this); }
        fn rest() { while (true) this.nap(); }
        fn nap() { wait(1); }
    }
    fn announce(who) { print(who.anything, total); }
    rat = Rat(hp: 2);
    for (key in ["hp"]) print(rat[key], rat["hp"], copy(rat).hp);
    if (type(rat) == "Rat" || type(args) == "Quest") rat.squeak();
    match (type(args)) { "Giver" => print(1); }
    on("Bite", rat.hurt);
    raise("Bite", 1);
    defer { print(Rat()); rat.squeak(); }
    either = args ? rat : {tail: 1};
    pet = args ? rat : quests.make();
    print(either.tail, pet.stage, rat?.hp);
    """)


def test_slips_with_structs():
    checks("""
    struct Rat {
        hp = 3;
        fn hurt(by) { this.hpp -= by; } // unknown-property
        fn later() { return fn () { return this.ph; }; } // unknown-property
    }
    rats = quests.make();
    print(rats.stgae); // unknown-property
    rats["titel"] = "Rats"; // unknown-property
    rats.advnace(); // unknown-property
    print(copy(rats).advance()?.stgae); // unknown-property
    $quest = rats;
    print($quest.stgae); // unknown-property
    rats.advance(1, 2); // wrong-argument
    Rat().hurt(); // wrong-argument
    hurt = Rat().hurt;
    hurt(1, 2); // wrong-argument
    Animate(rats, "Hello"); // wrong-argument
    rats.advance = nil; // read-only
    rats.advance; // no-effect
    if (rats.is_done) print(); // constant-condition
    if (rats) print(); // constant-condition
    print(rats.reset()); // nil-result
    print(rats[0]); // wrong-operand
    print(type(rats) == "Qeust"); // never-equal
    print(rats == quests.Quest()); // never-equal
    defer { quests.Giver().greet(); } // lock-in-defer
    while (true) rats.reset(); // endless-loop
    """, "Quest has no field `stgae`", "did you mean `stage`?", "did you mean `Quest`?", "but this is a Quest",
           "rats.advance takes", "but got 2")


def test_items_of_lists():
    checks("""
    log = [];
    push(log, quests.make());
    log[0].stage = 1;
    for (quest in log) print(quest.stgae); // unknown-property
    print(filter(log, fn (quest) => quest.stgae)); // unknown-property
    sort(log, fn (a, b) => a.stage < b.stgae); // unknown-property
    for (quest in slice(log, 0, 1)) print(quest.stgae); // unknown-property
    print(pop(log).stgae); // unknown-property

    mixed = [quests.make()];
    insert(mixed, 0, {label: 1});
    shared = [quests.make()];
    lists = [];
    push(lists, shared);
    push(lists[0], {label: 1});
    swapped = [quests.make()];
    swapped[0] = {label: 1};
    print(mixed[0].label, shared[1].label, swapped[0].label);
    """)


def test_parameters_of_private_functions():
    lines("b.bide", 'import "a" as a;', "a.borrowed({label: 1});")
    checks("""
    fn show(quest, times) { if (times) show(quest, times - 1); print(quest.stgae); } // unknown-property
    fn greet(who) { if (who) print(who.nmae); } // unknown-property
    fn pass(quest) { fn inner(same) { same.advance(1, 2); } inner(quest); } // wrong-argument
    fn borrowed(x) { print(x.label); }
    fn as_value(x) { print(x.label); }
    fn for_the_game(x = quests.make()) { print(x.label); }
    fn generic(x) { if (type(x) == "Map") print(x.label); }
    fn mixed(x = {label: 1}) { print(x.label); }
    fn plain(text) { if (text && text != 1) print(text); }
    rats = quests.make();
    show(rats, 2); greet(FindSprite("a")); spawn pass(rats);
    borrowed(rats); as_value(rats); generic(rats); mixed(rats); mixed(); plain("a");
    $hook = as_value;
    """)


def test_fields_whose_every_write_is_known():
    checks("\nprint(quests.make().giver.nmae); // unknown-property")
    for other in ("fn set(x) { x.giver = {nmae: 1}; }", "fn set(x, key, value) { x[key] = value; }",
                  'import "quests" as q; q.Quest("", 0, {nmae: 1});', 'import "quests" as q; $make = q.Quest;'):
        lines("b.bide", other)
        checks("print(quests.make().giver.nmae);")
    lines("b.bide", "fn mark(x, key) { x[key] = true; var own = {}; own[key] = x; own.giver = x; }")
    checks("\nprint(quests.make().giver.nmae); // unknown-property")


def test_a_struct_that_did_not_parse_blames_no_importer():
    lines("quests.bide", "struct Quest {", "  stage = ;", "  fn advance() {}", "}")
    lines("a.bide", 'import "quests" as quests;', "print(quests.Quest().stage);")
    bide(2, "check", ".")
    has("out", "1 error, 0 warnings")


def test_a_method_is_no_export():
    lines("quests.bide", "struct Quest { fn advance() {} }")
    lines("a.bide", 'import "quests" as quests;', "quests.Quest_advance();")
    bide(2, "check", ".")
    lacks("out", "Quest.advance")


def test_long_chains_of_parameters_and_methods():
    lines("a.bide", "struct S { a; fn m0() { return this; }",
          *(f"fn m{n + 1}() {{ return this.m{n}(); }}" for n in range(1000)), "}",
          *(f"fn f{n}(s) {{ print(s.a); f{n + 1}(s); f{n + 1}(s); }}" for n in range(1000)),
          "fn f1000(s) { s.m1000(); }", "f0(S().m9()); print(S().m9().b);")
    bide(1, "check", "a.bide")
    has("out", "S has no field `b`")
