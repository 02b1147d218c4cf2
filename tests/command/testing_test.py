"""`bide test`. Above all, it must fail the tests that are wrong."""
import os
import re

from harness import (append, bide, empty, found, grep, has, identical, lacks, lines, lines_of, make_folders, prints,
                     read, write, xpath)

PATROL = "spawn { while (true) wait(1); } assert(true);"


def fails_with(text, *source):
    """A test of those lines fails, and the report holds the text."""
    lines("a.bide", *source)
    bide(1, "test", "a.bide")
    has("out", "FAIL a.bide")
    has("out", text)
    assert lines_of("out")[-1] == "0 passed, 1 failed"


def test_each_kind_of_mark_passes():
    lines("t/output.bide", 'print("a\\nb"); // expect: a', "// expect: b", "print(); // expect:")
    lines("t/error.bide", "throw 1; // expect error: thrown")
    lines("t/deadlock.bide", 'lock("Never"); // expect error: deadlock')
    lines("t/compile.bide", "print(nobody); // expect compile error")
    lines("t/choose.bide", "// choose: 1,0", "print(Choose([1, 2]), Choose([1, 2])); // expect: 1 0")
    lines("t/assert.bide", "assert(true); wait_ticks(2);")
    lines("t/budget.bide", "while (true) {} // expect error: budget")
    lines("t/lib/skipped.bide", "not a script")
    bide(0, "test", "t")
    prints("7 passed, 0 failed")
    bide(0, "test", "t", "--stress", "--gc-stress", "--no-optimise")
    prints("7 passed, 0 failed")


def test_wrong_output_fails():
    fails_with('line 1: expected output "2" but got "1"', "print(1); // expect: 2")
    fails_with("but got no more", "print(1); // expect: 1", "// expect: 2")
    fails_with('unexpected output "2"', "print(1); // expect: 1", "print(2);")


def test_wrong_output_shows_a_diff():
    lines("a.bide", 'for (n in 1..13) if (n != 4) print(n == 11 ? "<b>" : n);')
    append("a.bide", *(f"// expect: {n}" for n in range(1, 13)))
    bide(1, "test", "a.bide", "--junit", "a.xml")
    prints("FAIL a.bide", '    line 5: expected output "4" but got "5"', "    output (- expected, + printed):",
           "      ...", "       3 | 2", "       4 | 3", "    -  5 | 4", "       6 | 5", "       7 | 6", "      ...",
           "      10 | 9", "      11 | 10", "    - 12 | 11", "    +    | <b>", "      13 | 12", "0 passed, 1 failed")
    assert xpath("string(//failure)", "a.xml").split("\n") == found("^    (.*)", "out")


def test_a_diff_of_huge_output_is_short():
    lines("a.bide", 'long = "é"; for (n in 0..16) long += long;', 'print(long); for (n in 0..50000) print("got", n);')
    append("a.bide", *(f"// expect: wanted {n}" for n in range(1, 5001)))
    bide(1, "test", "a.bide")
    has("out", "-    4 | wanted 2")
    has("out", "+      | got 0")
    has("out", "cut short: 5000 lines expected, 50001 printed")
    assert os.path.getsize("out") < 3000
    lacks("out", "\\x")


def test_wrong_errors_fail():
    fails_with("unexpected error", "assert(false);")
    fails_with("kind 'type'", "assert(false); // expect error: type")
    fails_with("line 2: expected an error", "assert(false);", "// expect error: assert")
    fails_with("deadlock", 'assert(true); lock("Never");')
    fails_with("unexpected compile error", "print(nobody);", "// expect compile error")
    fails_with("line 1: expected a compile error", "var x; // expect compile error")


def test_a_failed_assert_shows_its_operands_and_stops_the_run():
    lines("a.bide", "const PRICES = {sword: 5}; var calls = 0; fn gold() { calls++; return calls + 2; }",
          'spawn { while (true) { wait_ticks(1); print("late"); } }', "assert(gold() >= PRICES.sword * 2 ||",
          '    !has(["key"], "k" + "ey") || (calls == 2 && gold()), "poor");', "// expect: never")
    for flags in ("--gc-stress", "--no-optimise", "--stress"):
        bide(1, "test", "a.bide", flags)
        prints("FAIL a.bide", "    unexpected error: a.bide:3: assert error in <Process 1>: poor",
               '        assert(gold() >= PRICES.sword * 2 || !has(["key"], "k" + "ey") || (calls == 2 && gold()))',
               "          gold() is 3", "          PRICES.sword * 2 is 10", '          "k" + "ey" is "key"',
               '          has(["key"], "k" + "ey") is true', "          calls is 1", "        at a.bide:3",
               "0 passed, 1 failed")


def test_the_operands_are_those_of_the_assert_that_was_not_caught():
    fails_with("n is [1]", "fn check(n) { assert(n == 0); }",
               "fn f() { var l = [1]; defer { push(l, 2); try { check(2); } catch (e) {} } check(l); }",
               "together { f(); wait(1); }")
    fails_with("later(1) is 1", "fn later(n) { wait_ticks(1); return n; }", "assert(later(1) == later(2));")
    os.rename("out", "plain")
    bide(1, "test", "a.bide", "--stress")
    identical("out", "plain")
    fails_with('"\\u{1B}\\n', 'text = "\\u{1b}\\n"; for (n in 0..20) text += text; assert(text == 1);')
    assert os.path.getsize("out") < 500


def test_an_assert_that_is_expected_or_caught_stops_nothing():
    lines("t/lib/other.bide", "assert(false);")
    lines("t/a.bide",
          'n = 1; try { assert(n == 2); } catch (e) { print(e); } // expect: {kind: "assert", message: "assertion failed"}',
          "spawn { assert(n == 3); } // expect error: assert", 'start("lib/other"); // expect error: assert',
          'wait(1); print("on"); // expect: on')
    bide(0, "test", "t")
    fails_with("unexpected error", "for (n in 0..9) { spawn { assert(false); } wait(1); } // expect error: assert")
    assert len(grep("unexpected error", "out")) == 1


def stuck(line, lock, *source):
    """Beside a patrol on line 1, the test fails for a lock on that line."""
    fails_with(f"a.bide:{line}: deadlock error", PATROL, *source)
    has("out", lock)


def test_a_main_process_that_is_stuck_before_an_assert_fails():
    lines("lib.bide", 'fn hang() { lock("Never"); }', "fn check() { assert(true); }")
    lines("quest.bide", "assert(true);")
    stuck(2, 'the assert at a.bide:3, as it has spent the last 50000 ticks waiting for "Never"', 'lock("Never");',
          "assert(false);")
    stuck(2, "Never", 'fn f() { lock("Never"); }', "f(); assert(true);")
    stuck(2, "Never", 'import "lib" as lib; lock("Never"); lib.check();')
    stuck(2, "Never", 'assert(lock("Never"));')
    stuck(2, "Never", 'lock("Never"); start("quest");')
    stuck(2, "Never", 'steps = [fn () { lock("Never"); }, fn () { assert(true); }]; for (step in steps) step();')
    stuck(2, "Never", 'fn step() { assert(true); lock("Never"); } for (n in 0..3) step();')
    stuck(2, "Never", 'try { lock("Never"); } catch (e) { assert(true); }')
    stuck(2, "Never", 'defer { assert(true); } lock("Never");')
    stuck(2, "Never", 'while (true) { assert(true); lock("Never"); }')
    stuck(2, "Hit",
          'for (n in 0..3) { spawn { wait(1); if (n < 2) raise("Hit"); } lock("Hit"); assert(true); } while (true) wait(1);')
    stuck(2, "payload", 'take(inbox("Never")); assert(true);')
    stuck(2, "SpriteMoveDone", 'hero = CreateSprite("hero"); hero.speed = 0; Move(hero, 1, 1); assert(true);')
    stuck(2, "ever", "wait(1 / 0); assert(true);")
    stuck(2, "a resume", "pause(current()); wait(1); assert(true);")
    stuck(2, "the end of <Process 3>", "await(spawn { while (true) wait(1); }); assert(true);")
    stuck(2, '<Process 3> waits for "Never"', 'fn f() { lock("Never"); assert(true); }', "await(spawn f());")
    stuck(3, 'a branch waits for "Never"', "together { wait(1);", 'lock("Never"); }', "assert(true);")
    stuck(2, "Never", 'race { { lock("Never"); assert(true); } lock("Other"); }')
    stuck(2, "all of its branches", "together { while (true) wait(1); wait(1); } assert(true);")
    fails_with("lib.bide:1: deadlock", 'import "lib" as lib;', PATROL, "lib.hang(); assert(true);")
    has("out", "at a.bide:3")


def test_patrols_and_servers_are_not_stuck():
    hits = 'spawn { for (n in 0..3) { wait(1); raise("Hit", 1); } }'
    lines("t/patrol.bide", 'hero = CreateSprite("hero"); while (true) { assert(Move(hero, 90 - hero.x, 0)); }')
    lines("t/racing.bide", 'while (true) { race { lock("Never"); wait(1); } assert(true); }')
    lines("t/busy.bide", 'spawn { while (true) { wait(1); raise("Hit", 1); } }', 'while (true) assert(lock("Hit"));')
    lines("t/idle.bide", PATROL, hits, 'fn next() { return lock("Hit"); }', "while (true) assert(next());")
    lines("t/idle_race.bide", PATROL, hits, 'for (;;) race { assert(lock("Hit")); assert(lock("Other")); }')
    lines("t/behind.bide", PATROL, 'lock("Never"); fn unused() { assert(false); }')
    lines("t/other_arm.bide", PATROL, 'if (ticks() == 0) lock("Never"); else assert(false);')
    lines("t/beyond.bide", PATROL, 'fn serve() { while (true) lock("Hit"); }', "serve(); assert(false);")
    lines("t/timer.bide", "assert(true); wait(1e6); assert(false);")
    lines("t/late.bide", PATROL, 'wait_ticks(50001); lock("Never"); assert(false);')
    lines("t/marked.bide", PATROL, 'lock("Never"); assert(false); // expect error: deadlock')
    bide(0, "test", "t")
    bide(0, "test", "t", "--no-optimise")
    prints("11 passed, 0 failed")


def test_misspelt_marks_draw_a_warning():
    lines("a.bide", "assert(true);", "//expect: a", "// Expect: a", "//  expect : a", "// expct: a", "// Expected: a",
          "/* expect: a */", "// expect 3", "//expect error: type", "// expect eror: type", "// expect-error: type",
          "// expect error type", "// Expect compile error", "// expect compile-error", "//choose: 1",
          "// Choose 1, 0", "// chose: 1", 'x = "{"//"}"; // a note //expect: a')
    bide(0, "test", "a.bide")
    prints("1 passed, 0 failed")
    meant = 7 * ["expect:"] + 4 * ["expect error:"] + 2 * ["expect compile error"] + 3 * ["choose:"] + ["expect:"]
    assert [re.sub(r"^bide: warning: a.bide:(\d+):.*", r"\1", line) for line in lines_of("err")] == \
        [str(number) for number in range(2, 19)]
    assert [mark.strip() for mark in found(r"mean .// (.*)..$", "err")] == meant
    lines("b.bide", 'print("//expect: a"); // expect: //expect: a', "// Expect the guard to leave.",
          "// except: on Sundays", "// Choose: the player picks a door", "// effect: fire", "// Expected behaviour",
          "/// expect error: thrown", "if (0) {}")
    write("b.bide", read("b.bide").replace("/// expect error", "throw 1; /// expect error"))
    bide(0, "test", "b.bide")
    empty("err")


def test_answers_that_are_left_over_or_run_out_draw_a_warning():
    menus = "for (n in 0..2) Choose([1, 2]); assert(true);"
    lines("t/exact.bide", "// choose: 1,0", menus)
    lines("t/few.bide", "print(Choose([1, 2]), Choose([1, 2])); // expect: 1 0", "// choose: 1")
    lines("t/many.bide", "// choose: 1,0", "// choose: 1", menus)
    lines("t/none.bide", menus)
    for flags in ("--gc-stress", "--stress"):
        bide(0, "test", "t", flags)
        assert len(lines_of("err")) == 2
        has("err", "t/few.bide:2: the test's `// choose:` answers ran out: it gives 1 and the run asked for 2")
        has("err", "t/many.bide:2: the test has `// choose:` answers left over: it gives 3 and the run asked for 2")


def test_a_folder_search_warns_of_an_extension_in_capitals():
    lines("t/a.bide", "assert(true);")
    lines("t/b.BIDE", "assert(false);")
    lines("t/deep/c.Bide", "assert(false);")
    lines("t/d.BIDE/notes.txt", "")
    for command in ("test", "check"):
        bide(0, command, "t")
        assert [" ".join(line.split()[1:6]) for line in lines_of("err")] == \
            ["warning: t/b.BIDE is passed over,", "warning: t/deep/c.Bide is passed over,"]


def test_tests_that_share_a_library_share_no_state():
    lines("t/lib/shared.bide", 'var count = 0; print("imported"); fn next() { count++; return count; }')
    for name in ("a", "b"):
        lines(f"t/{name}.bide", 'import "lib/shared" as shared; // expect: imported', "// choose: 1",
              'print(shared.next(), $left, ticks(), current(), FindSprite("hero"), CreateSprite("hero"), Choose([0, 1]));',
              "// expect: 1 nil 0 <Process 1> <gone> <Sprite 1> 1", "print(random()); // expect: RANDOM",
              '$left = 1; on("Late", fn () { print("late"); }); mock("Choose", fn () { return 7; });',
              'spawn Move(FindSprite("hero"), 99, 0); Quit();', 'wait(1); raise("Late");')
    lines("random.bide", "print(random());")
    bide(0, "run", "random.bide")
    for script in "t/a.bide", "t/b.bide":
        write(script, read(script).replace("RANDOM", read("out").strip()))
    lines("t/c.bide", 'raise("Late"); wait(1); print("woke"); // expect: woke', "assert(true);")
    lines("t/d.bide", "if (false) assert(true);")
    bide(1, "test", "t", "--gc-stress")
    prints("FAIL t/d.bide", "    it expects nothing and runs no assert", "3 passed, 1 failed")


def test_each_test_finds_its_own_scripts():
    for name in ("one", "two"):
        lines(f"t/{name}/lib/own.bide", f'const NAME = "{name}";')
        lines(f"t/{name}/{name}.bide", f'import "lib/own" as own; print(own.NAME); // expect: {name}')
        lines(f"t/{name}-plain/same.bide", f'print("{name}"); // expect: {name}')
    bide(0, "test", "t")
    make_folders("scripts")
    lines("bide.json", '{"root": "scripts"}')
    bide(0, "test", "t")
    prints("4 passed, 0 failed")


def test_a_test_that_checks_nothing_fails():
    fails_with("expects nothing", "if (false) assert(true);")


def test_a_bad_choose_mark_fails():
    fails_with("line 2: choose", "assert(true);", "// choose: first")


def test_an_endless_test_is_stopped():
    fails_with("stopped after 100000 ticks", "while (true) wait_ticks(1);", "// expect: never")


def test_marks_are_read_in_every_encoding():
    text = 'print("é"); // expect: é\nthrow 1; // expect error: thrown\n'
    write("crlf.bide", text.replace("\n", "\r\n"))
    write("cr.bide", text.replace("\n", "\r"))
    for name, encoding in ("mark", "utf-8"), ("little", "utf-16-le"), ("big", "utf-16-be"):
        write(f"{name}.bide", f"\ufeff{text}".encode(encoding))
    write("latin.bide", b'print("\xe9"); // expect compile error\n')
    bide(0, "test", ".")
    prints("6 passed, 0 failed")


def test_filter():
    lines("t/good.bide", "assert(true);")
    lines("t/bad.bide", "assert(false);")
    bide(0, "test", "t", "--filter", "good")
    prints("1 passed, 0 failed")
    bide(2, "test", "t", "--filter", "ugly")
    has("err", "ugly")


def test_no_tests_is_an_error():
    make_folders("nothing")
    bide(2, "test", "nothing")
    has("err", "no tests found")
    bide(2, "test", "missing")
    has("err", "missing: No such file")


def test_junit_keeps_text_as_text():
    lines("t/<&>/a&b.bide", 'print("</failure>\\"&\\u{0}\\u{1b}"); // expect: ]]>')
    lines("t/good.bide", "assert(true);")
    bide(1, "test", "t", "--junit", "report.xml")
    assert xpath("concat(//testsuite/@tests, //testsuite/@failures, //testcase/@name)", "report.xml") == "21a&b"
    write("failure", xpath("string(//failure)", "report.xml"))
    has("failure", '</failure>"&\\u{0}\\u{1b}')
    bide(2, "test", "t", "--junit", "nowhere/report.xml")
    has("err", "nowhere/report.xml")
