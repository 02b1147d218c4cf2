"""`bide check`: each warning, what is nearly it, and its silencing."""
from harness import PROJECT, bide, copy, empty, found, has, lacks, lines, make_folders, prints, write


def warns(name, place, *source):
    """The script has that one warning, at LINE:COLUMN, and each kind of comment silences it."""
    lines("a.bide", *source)
    bide(1, "check", "a.bide")
    assert found(r"^a\.bide:([0-9:]+): warning: .* \[(.*)\]$", "out") == [(place, name)]
    copy("out", "warned")
    index = int(place.split(":")[0]) - 1
    before, line, after = source[:index], source[index], source[index + 1:]
    for silenced in ((*before, f"{line} // allow: {name}", *after), (*before, f"// allow: {name}", line, *after),
                     (*source, f"// allow-file: {name}")):
        lines("a.bide", *silenced)
        bide(0, "check", "a.bide")


def quiet(*source):
    lines("a.bide", *source)
    bide(0, "check", "a.bide")
    prints("0 errors, 0 warnings")


def test_check_finds_unused_variables():
    warns("unused-variable", "1:14", "fn f() { var x = 1; x = 2; }")
    warns("unused-variable", "2:1", "guard = 1; print(guard);", "gaurd = 2;")
    quiet("var _spare = 1; fn f(a) { for (i in 0..3) print(); for (k, v in {}) print(); try { f(1); } catch (e) {} }")
    quiet("fn f() { return late; }", "var late = 1;", "var n; n ??= 1;", '{ var c = 1; spawn { print("{c}"); } }')


def test_check_finds_unreachable_code():
    warns("unreachable-code", "2:1", "return;", "print(1);", "print(2);")
    warns("unreachable-code", "2:1", "fn f(a) { if (a) return 1; else throw 2;", "print(); }")
    warns("unreachable-code", "2:1", "while (true) { for (i in 0..2) break; wait(1); }", "print();")
    warns("unreachable-code", "1:29", "for (i in 0..2) { continue; print(); }")
    quiet("fn f(a) { if (a) return 1; else if (!a) return 2; return g(); fn g() {} const C = 1; }")
    quiet("try { throw 1; } catch (e) {}", "while (true) { if (random() > 0.5) break; }", "spawn { return; }",
          "print();")
    quiet("race { while (true) wait(1); wait(2); }", "for (x in []) return;", "print();")


def test_check_finds_globals_that_nothing_sets():
    lines("far/other.bide", "$gold ??= 0;")
    warns("unset-global", "1:7", "print($glod);")
    has("warned", "did you mean `$gold`?")
    warns("unset-global", "1:1", "$count += 1;")
    quiet("print($gold);", "$by_host ??= nil; print($by_host);")


def test_check_finds_events_that_nothing_raises():
    lines("other.bide", 'raise("Opened");')
    warns("unraised-event", "1:6", 'lock("Opnned");')
    has("warned", "did you mean `Opened`?")
    warns("unraised-event", "1:10", 'on(self, "Shut", print); print("Shut");')
    warns("unraised-event", "1:4", 'on("Shut", print); raise("Door{args}");')
    warns("unraised-event", "1:25", 'const E = "Shut"; inbox(E);')
    quiet('lock("Opened"); lock(self, "SayDone");')
    quiet('fn emit(name) { raise(name); } emit("A"); lock("A");')
    quiet('const B = "B"; raise(self, B); lock("B"); var c = "C"; raise(c); lock("C");')
    quiet('const ALL = {d: "D"}; raise(ALL.d); lock("D"); for (n in 0..2) raise("Door{n}"); lock("Door1");')
    quiet('raise(args.signal); lock("Anything");')
    quiet('fn lock(name) {} lock("Mine");')


def test_check_finds_missing_scripts():
    lines("npc/guard.bide", "")
    warns("missing-script", "1:7", 'start("npc/gaurd");')
    has("warned", "did you mean `npc/guard`?")
    warns("missing-script", "1:7", 'start("./npc/guard.bide");')
    has("warned", "did you mean `npc/guard`?")
    quiet('start("npc/guard"); start("npc/{args}");')


def test_check_finds_endless_loops():
    lines("lib.bide", "fn rest() { nap(); } fn nap() { wait(1); } fn think() { think(); }")
    warns("endless-loop", "1:1", "while (true) { spawn { wait(1); } spawn wait(1); }")
    warns("endless-loop", "2:1", 'import "lib" as lib;', "for (;;) { for (i in 0..2) break; lib.think(); }")
    warns("endless-loop", "2:1", "$ready = false;", "while (!$ready) {}")
    warns("endless-loop", "1:1", "for (var i = 0; i < 3;) print(i);")
    quiet('import "lib" as lib;', "while (true) lib.rest();")
    quiet("fn a(f) { while (true) f(); } fn b() { while (true) return; } fn c() { while (true) throw 1; }",
          "fn d() { while (true) c(); } fn e(list) { try { while (true) pop(list); } catch (error) {} }",
          "fn g() { while (true) together { wait(1); print(); } }")
    quiet("var n = 0; fn step() { n++; } while (n < 3) step(); while (n < 9) n++; while (false) {}")


def test_check_finds_locks_in_defer():
    lines("lib.bide", 'fn rest() { nap(); } fn nap() { Say(self, "z"); }')
    warns("lock-in-defer", "1:9", "defer { wait(1); } print();")
    warns("lock-in-defer", "2:9", 'import "lib" as lib;', "defer { lib.rest(); } print();")
    warns("lock-in-defer", "2:20", "var f = fn () { return Choose([1]); };", "defer { spawn str([f()]); } print();")
    quiet('defer { spawn wait(1); spawn { wait(1); } on("SayDone", fn () { wait(1); }); args(); } print();')
    quiet("var p = spawn str(1); defer { await(p); } print();")
    quiet("fn hide(slowly) { if (!slowly) return; wait(1); } defer { hide(false); } print();")


def test_check_finds_arithmetic_on_objects():
    warns("object-arithmetic", "1:7", "print(self + 1);")
    warns("object-arithmetic", "2:11", 'hero = CreateSprite("h");', "print(3 < hero);")
    warns("object-arithmetic", "2:8", '$hero = FindSprite("h"); $hero = nil;', "print(-$hero);")
    quiet('hero = CreateSprite("h"); print(hero.x + 1, hero != 0, "{hero}");')
    quiet('var v = CreateSprite("h"); v = v.x; $g = self; $g = 1; print(v + $g);')


def test_check_finds_reads_before_a_lock():
    warns("read-before-lock", "2:1", "$n = 0;", "$n += Choose([1]);")
    warns("read-before-lock", "2:1", "fn ask() { return Choose([1]); }", "$n = max($n, 1 + ask());")
    warns("read-before-lock", "1:1", "self.x -= Choose([1]);")
    warns("read-before-lock", "2:1", "var n = 0; spawn { wait(1); n = 5; }", "n += Choose([1]);")
    warns("read-before-lock", "2:28", "{ var n = 0;", "together for (i in 0..2) { n = n + Choose([i]); } }")
    quiet("$n = Choose([1]) + $n; $n = Choose([$n]); $n ??= Choose([1]); $n = $n ?? Choose([1]); $n += abs(1);")
    quiet("var n = 0; n += Choose([1]); fn f() { var m = 0; m += Choose([1]); } spawn f();")
    quiet("var n = 0; fn add() { n += Choose([1]); } add();")
    lines("user.bide", 'import "a" as a;')
    warns("read-before-lock", "1:23", "var n = 0; fn add() { n += Choose([1]); }")


def test_check_reads_allow_comments_exactly():
    lines("a.bide", "var a; // allow: unused-varaible", 'print("// allow: x"); /* // allow: y */',
          "print(); // allow: unused-variable", "var b;", "// allow: unset-global, unused-variable (for later)", "",
          "var c = $d;", "var e;")
    bide(1, "check", "a.bide")
    assert found(r"^a.bide:\d*:\d*", "out") == ["a.bide:1:5", "a.bide:1:18", "a.bide:4:5", "a.bide:8:5"]
    has("out", "there is no warning named `unused-varaible` [unknown-warning]")
    has("out", "did you mean `unused-variable`?")


def test_check_shows_each_error_once_with_no_echo():
    lines("lib.bide", "fn good(a) {}", "fn bad( {}", "const C = nope;", "$set = ;")
    lines("a.bide", 'import "lib" as lib;', "lib.good(1); lib.bad(); print(lib.C, $set);")
    lines("b.bide", 'import "lib" as lib;', "lib.good();", 'import "absent" as absent;')
    bide(2, "check", ".", "a.bide")
    assert found(r"^[a-z]*.bide:\d*", "out") == ["b.bide:2", "b.bide:3", "lib.bide:2", "lib.bide:3", "lib.bide:4"]
    bide(2, "check", "a.bide")
    has("out", "lib.bide:2:")
    lacks("out", "b.bide:2:1")
    empty("err")


def test_check_says_when_it_stops_short_of_a_script_s_last_error():
    lines("a.bide", *["nope;"] * 49)
    lines("b.bide", *["nope;"] * 60)
    bide(2, "check", ".")
    has("out", "99 errors")
    assert found(r"(\S+) may have more errors", "err") == ["b.bide"]


def test_check_shows_a_circle_of_imports_once():
    lines("a.bide", 'import "b" as b;')
    lines("b.bide", 'import "a" as a;')
    bide(2, "check", "a.bide")
    has("out", "these files import each other: a -> b -> a")
    bide(2, "check", ".")
    has("out", "1 error, 0 warnings")


def test_check_tells_where_a_file_cannot_be_decoded():
    write("lib.bide", b'print();\nprint("\xe9");\n')
    lines("a.bide", 'import "lib" as lib;', "lib.f();")
    bide(2, "check", ".")
    has("out", "lib.bide:2:8: error: the file is not UTF-8")
    has("out", "1 error, 0 warnings")


def test_check_writes_json():
    lines("é t/a.bide", 'print("é"); lock("\\"<\\n");')
    bide(1, "check", "--json", "é t")
    prints("{", '  "findings": [', "    {", '      "severity": "warning",', '      "name": "unraised-event",',
           '      "file": "é t/a.bide",', '      "line": 1,', '      "column": 18,', '      "length": 7,',
           '      "message": "no script raises \\"\\\\\\"<\\\\n\\", and the host does not declare it",',
           '      "hint": null,', '      "code": "unraised-event"', "    }", "  ]", "}")


def test_check_gives_an_error_its_code():
    lines("a.bide", "print(glod);")
    bide(2, "check", "--json", "a.bide")
    has("out", '"name": null')
    has("out", '"code": "unknown-name"')


def test_check_takes_a_root_and_a_host():
    lines("host.json", '{"version": 1, "natives": [{"name": "Ask", "locks": true}], "events": [{"name": "Dawn"}]}')
    lines("game/set.bide", "$n = 0;")
    lines("game/npc/a.bide", 'lock("Dawn");', "$n += Ask();")
    bide(2, "check", "game")
    has("out", "unknown name `Ask`")
    bide(1, "check", "game/npc/a.bide", "--root", "game", "--host", "host.json")
    has("out", "[read-before-lock]")
    has("out", "0 errors, 1 warning")


def test_check_refuses_wrong_paths():
    make_folders("nothing")
    lines("notes.txt", "")
    for path in ("absent.bide", "nothing", "notes.txt"):
        bide(2, "check", path)
        has("err", path)
        empty("out")


def test_the_examples_and_the_game_give_no_warning():
    for folder in ("scripts/demo", "scripts/cutscenes", "scripts/story", "tests/game", "host-sample/scripts",
                   "bindings/godot/demo/story"):
        bide(0, "check", PROJECT / folder)
        prints("0 errors, 0 warnings")
