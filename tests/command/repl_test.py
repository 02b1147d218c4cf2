"""`bide repl`, through a pipe and at a terminal."""
import os
import subprocess

from harness import (BIDE, bide, empty, grep, has, identical, joined, lacks, lines, lines_of, on_terminal,
                     press_keys, prints, read, run, start, wait_until)


def repl(code, flags, *typed):
    """Pipes the lines in."""
    run(code, BIDE, "repl", *flags.split(), typed=joined(*typed))


def sit_down():
    """Starts the repl on a pseudo-terminal. All that it shows goes to `out`."""
    seat = start(*on_terminal("exec bide repl"), stdin=subprocess.PIPE,
                 env={"TERM": "xterm", "NO_COLOR": "1", "LC_ALL": "C", "XDG_STATE_HOME": os.path.abspath("state")})
    see_after(0, "\n> ")
    return seat


def see_after(size, text):
    wait_until(lambda: text in read("out")[size:].replace("\r", ""))


def press(seat, keys, text):
    """Types, and waits for the text."""
    size = len(read("out"))
    press_keys(seat, keys)
    see_after(size, text)


def get_up(seat):
    press_keys(seat, ":quit\n")
    assert seat.wait() == 0


def test_repl_shows_values():
    repl(0, "", "1 + 2", '"é\\n"', 'print("said")', "nil", "len([1]);", "{hp: 3}", '{ print("block"); }', "",
         "// a comment", "x = 4; x * 2 // twice", '"\\u{1b}[2J"', ":quit", 'print("too late")')
    prints("3", '"é\\n"', "said", "nil", "1", "{hp: 3}", "block", "8", '"\\u{1B}[2J"')
    empty("err")


def test_repl_keeps_declarations():
    lines("lib/purse.bide", "const FULL = 9; coins = 0; fn add(n) { coins += n; return coins; }")
    repl(0, "", "var a = 1", "if (a) b = 2;", 'fn bump() { a++; return "{a}{(b)}"; }', "bump()", "a", "const K = 2",
         "const TABLE = {k: K * 2, f: bump}", "TABLE.k", "TABLE.f == bump", 'import "lib/purse" as purse',
         "purse.add(2)", "fn fill() { return purse.add(purse.FULL); }", "fill()", "fn own(a) { var b = a; return b; }",
         "own(7)", "for (a in 5..6) print(a);", "a", "max = 3", "max")
    prints('"22"', "2", "4", "true", "2", "11", "7", "5", "2", "3")


def test_repl_knows_structs():
    lines("lib.bide", "struct Item { price = 1; }")
    repl(0, "", "const FIRST = 2", "moves = 0", "struct Quest {", '  title = "";', "  stage = FIRST;",
         "  fn advance(by = 1) { moves++; this.stage += by; return this; }", '  fn twin() { return Quest(title: this.title); }',
         "}", 'rats = Quest(title: "Rats")', "rats.advance(2)", "moves", "type(rats)", 'Quest("Bats").title', "rats.twin()",
         "fn make() { return Quest(stage: moves); }", "make().stage", 'import "lib" as lib', "lib.Item(price: 3)",
         "struct Quest { done = false; } Quest(done: true)", "rats.stage")
    prints('Quest(title: "Rats", stage: 4)', "1", '"Quest"', '"Bats"', 'Quest(title: "Rats", stage: 2)', "1",
           "Item(price: 3)", "Quest(done: true)", "4")
    empty("err")
    repl(2, "", "struct Quest { stage = 0; }", "Quest(stgae: 1)")
    has("err", "did you mean `stage`")
    lacks("err", "_repl")


def test_repl_declares_again():
    repl(0, "", "fn f() { return 1; }", "fn g() { return f(); }", "fn f() { return 2; }", "g()", "var n = 1",
         "var n = n + 1", "n", "var n", "n", "const n = 5", "n", "const n = 6; n", "var n = 7", "n++; n")
    prints("2", "2", "nil", "5", "6", "8")


def test_repl_asks_for_more_lines():
    repl(2, "", "fn f(n) {", "  return n ?", "    1", "    : 2;", "}", "f(", "0)", "1 +", "2", "if (false)",
         'print("no")', "/* one", "two */ 4", "fn bad() {", "  1 2;", '  print("leak");', "}", '"open', "5", "[1,")
    prints("2", "3", "4", "5")
    has("err", "<input 6>:2:5: error")
    has("err", "no closing quote")
    has("err", "the end of the file")


def test_repl_knows_match_goto_and_backticks():
    repl(0, "", "const LOW = 1", "fn say(x) { print(x); }", "match (1) { LOW => goto say(`a", "b`); }", "`c", "d` in []")
    prints("a", "b", "false")


def test_repl_outlives_errors():
    repl(2, "", "gold = 5", "gold + glod", "var gold = 1 + nobody", "const K = 1", "K = 2", "pop([])",
         "while (true) {}", "fn down() { down(); }", "down()", 'import "absent" as gold', '"\udcff"', ":tick x",
         ":nonsense", ":run 3", ":load absent", ":save no/folder", ":raise", ":raise A on 3", ":raise A on <Sprite 9>",
         ":raise A with wait(1)", "[gold, K]")
    prints("[5, 1]")
    has("err", "<input 2>:1:8: error: unknown name `glod`")
    has("err", " 1 | var gold = 1 + nobody")
    for text in ("did you mean `gold`", "cannot assign to `K`", "index error", "budget error", "stack error",
                 "but got 'x'", "no command :nonsense", "takes nothing", "no/folder", "cannot raise on 3", "serial 9",
                 "wait(1) locks"):
        has("err", text)
    lacks("err", "_repl")
    repl(1, "", "throw 1")
    repl(3, "", ":load absent")
    repl(3, "--load absent", "1")
    repl(2, "absent.bide", "1")


def test_repl_input_that_locks_goes_on():
    repl(0, "", 'cat = CreateSprite("cat")', "Move(cat, 30, 0)", ":tick 10", "cat.x", ":processes", ":run", "ticks()",
         "while (true) wait(1);", ":run")
    prints("10", "<Process 2> locked", '  waiting for "SpriteMoveDone" on <Sprite 1> in Move', "  at <input 2>:1",
           "true", "30")
    has("err", '<Process 2> is waiting for "SpriteMoveDone" on <Sprite 1> in Move')
    has("err", "<Process 2> finished at tick 30")
    has("err", "tick 100030: still going")


def test_repl_raises_events():
    lines("a.bide", 'door = CreateSprite("door");', 'on(door, "Knock", fn (who) { $who = who; print(who); });',
          'print(lock("Big bell"));')
    repl(0, "a.bide", ":run", ":raise Knock", ':raise Knock on FindSprite("door") with "with  me"',
         ":raise Knock on <Sprite 1> with {n: 1}", ':raise "Big bell" with 1 + 1', ":globals")
    prints("with  me", "{n: 1}", "2", "$who = {n: 1}")
    has("err", "nothing can wake, and 2 processes are waiting")
    assert grep("nothing is waiting", "err") == ['nothing is waiting for "Knock"']


def test_repl_shares_saves_with_run():
    lines("a.bide", 'wait_ticks(20); print("file", ticks());')
    bide(0, "run", "a.bide", "--ticks", "5", "--save", "one.save")
    repl(0, "--load one.save", "n = 1; const K = 3; fn next() { n++; return n * K; }",
         'wait_ticks(30); print("typed", next());', ":save two.save", "n = 100", ":load two.save", "n")
    prints("1")
    lacks("err", "warning")
    bide(0, "run", "a.bide", "--load", "two.save", "--save", "three.save")
    prints("file 20", "typed 6")
    empty("err")
    repl(0, "--load three.save", "next()", "const T = [K + 1, next]", "T[0]", "T[1]()", ":save four.save",
         ":load four.save", "T[1]()", "const SAME = T", "SAME == T", "ticks()")
    prints("9", "4", "12", "15", "true", "35")


def test_repl_follows_the_seed_and_the_project():
    lines("a.bide", "print(random());")
    bide(0, "run", "a.bide", "--seed", "7")
    os.rename("out", "wanted")
    repl(0, "--seed 7", "random()")
    identical("out", "wanted")
    lines("host.json", '{"version": 1, "natives": [{"name": "Count", "result": "Number"}]}')
    lines("bide.json", '{"host": "host.json", "root": "scripts"}')
    lines("scripts/rules.bide", "fn more() { return Count() + 1; }")
    repl(0, "", 'import "rules" as rules', "rules.more()")
    assert lines_of("out")[-1] == "1"


def test_repl_edits_lines_and_remembers_them():
    seat = sit_down()
    press(seat, 'len("é€")\x1b[D\x1b[D\x7fab\n', "\n3\n> ")
    press(seat, "[1,\n", "\n. ")
    press(seat, "2]\n", "\n[1, 2]\n> ")
    press(seat, '"é" + "!"\n', '\n"é!"\n> ')
    get_up(seat)
    assert read("state/bide/history")
    seat = sit_down()
    press(seat, "\x1b[A\x1b[A\n", '\n"é!"\n> ')
    get_up(seat)


def test_repl_shows_a_failed_assert_as_it_was_typed():
    repl(1, "", "gold = 1;", "assert(gold == 2);")
    has("err", "assert(gold == 2)")
    has("err", "  gold is 1")


def test_repl_outlives_ctrl_c():
    seat = sit_down()
    press(seat, "kept = 41; fn f() {\n", "\n. ")
    press(seat, "}\n", "\n> ")
    press(seat, "kept = [\n", "\n. ")
    press(seat, "0", "0")
    press(seat, "\x03", "\n> ")
    press(seat, 'wait_ticks(2); print("under", "way");\n', "tick 2\n> ")
    press(seat, ":tick 1000000000000\n", "under way")
    press(seat, "\x03", "interrupted\n> ")
    press(seat, "kept + 1\n", "\n42\n> ")
    press(seat, 'Choose(["no", "yes"]) + 10\n', "Choose\n> ")
    press(seat, ":run\n", "Choose from 0 to 1: ")
    press(seat, "1\n", "\n11\n")
    get_up(seat)
