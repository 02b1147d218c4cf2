"""Each limit from both sides, and scripts that would run away, in 4 GiB of address space."""
import base64
import os
import resource

from harness import BIDE, PROJECT, append, bide, grep, has, lines, make_folders, prints, run, write


def capped(code, *arguments, kibibytes=4 * 1024 * 1024):
    run(code, BIDE, *arguments, limits={resource.RLIMIT_AS: kibibytes * 1024})


def numbered(count, text):
    """That many lines, with the line's number for each `&`."""
    return "\n".join(text.replace("&", str(number)) for number in range(1, count + 1))


def repeated(count, text):
    return numbered(count, text).replace("\n", "")


def stops(kind, *sources):
    """Each script ends in that error, with nothing but a budget to stop it."""
    for source in sources:
        lines("a.bide", source)
        print(source)
        capped(1, "run", "a.bide", "--budget", "300000")
        has("err", f"{kind} error")


def test_a_source_file_may_be_16_mib():
    write("a.bide", "print(1);".ljust(16 * 1024 * 1024))
    capped(0, "run", "a.bide")
    prints("1")
    append("a.bide", "")
    capped(2, "run", "a.bide")
    has("err", "16 MiB")


def test_source_nests_200_deep():
    lines("a.bide", repeated(200, "{") + repeated(200, "}"), "print(1);")
    capped(0, "run", "a.bide")
    prints("1")
    lines("a.bide", repeated(201, "{") + repeated(201, "}"))
    capped(2, "run", "a.bide")
    has("err", "more than 200 deep")


def test_imports_nest_200_deep():
    for depth in range(201):
        lines(f"m{depth}.bide", f'import "m{depth + 1}" as m;')
    lines("m201.bide", 'print("deepest");')
    capped(0, "run", "m1.bide")
    prints("deepest")
    capped(2, "run", "m0.bide")
    has("err", "imports nest more than 200 deep")


def test_a_large_function_runs_and_is_saved():
    lines("a.bide", "fn large() { var sum = 0;", numbered(1000, "var v& = &;"), numbered(100000, "sum += &.5;"),
          "wait(0); return sum + " + repeated(1000, "v& + ") + " 0; }", "print(large());")
    capped(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    capped(0, "run", "a.bide", "--load", "a.save")
    prints("5000600500")


def test_long_sums_and_else_if_chains_are_not_nesting():
    lines("a.bide", "x = 1;", "x = " + repeated(49999, "x + ") + " x;",
          numbered(50000, "if (x == &) print(&); else") + " {}")
    capped(0, "run", "a.bide")
    prints("50000")


def test_a_list_a_million_deep_is_saved_inspected_and_printed():
    lines("a.bide", "$deep = [];", "for (i in 1..1000000) $deep = [$deep];", "wait(0);", "print(len(str($deep)));")
    capped(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    capped(0, "inspect", "a.save")
    capped(0, "run", "a.bide", "--load", "a.save")
    prints("2000000")


def test_calls_spawns_and_branches_nest_100000_deep():
    # The top level is the first call, but is no spawn or branch.
    for depth, deeper in ((99999, "down(n - 1);"), (100001, "spawn down(n - 1);"),
                          (100001, "race { down(n - 1); wait(1); }")):
        lines("a.bide", 'fn down(n) { if (n == 1) print("deepest"); else { ' + deeper + " } }", f"down({depth});")
        capped(0, "run", "a.bide")
        prints("deepest")
        append("a.bide", f"down({depth} + 1);")
        capped(1, "run", "a.bide")
        prints("deepest")
        has("err", "stack error")


def test_a_budget_is_the_steps_that_fit():
    lines("a.bide", "for (i in 0..10000000) {}")
    capped(0, "run", "a.bide", "--budget", "10000000")
    capped(1, "run", "a.bide", "--budget", "9999990")
    has("err", "budget error")


def test_a_tick_budget_leaves_the_rest_for_the_next_tick():
    lines("a.bide", "for (i in 0..3) spawn { wait_ticks(1); for (j in 0..100) {} print(ticks()); }")
    for checks in ([], ["--stress", "--no-optimise"]):
        capped(0, "run", "a.bide", "--tick-budget", "150", *checks)
        prints("1", "1", "2")


def test_too_large_a_list_is_a_memory_error():
    stops("memory", "filled(1e15, 0);", "filled(1073741825, 0);", "together for (i in 0..1e15) {}")
    # As many as a List may hold are more than the address space does.
    lines("a.bide", 'defer { print("tidied"); }', "filled(1073741824, 0);")
    capped(1, "run", "a.bide")
    has("err", "out of memory")
    prints("tidied")


def test_a_crowd_that_fills_memory_does_not_hang_the_tick():
    lines("a.bide", "fn split() { var load = filled(100, 0); while (true) { wait(0); spawn split(); } }",
          "spawn split();", "wait_ticks(18);")
    capped(1, "run", "a.bide", "--ticks", "18", kibibytes=100000)
    assert len(grep("memory error", "err")) > 10000


def test_the_budget_stops_endless_control():
    stops("budget", "while (true) {}", 'fn again() { on("E", again); raise("E"); } again();',
          'on("E", fn () { raise("E"); raise("E"); }); raise("E");',
          'spawn { while (true) { lock("A"); raise("B"); } } while (true) { raise("A"); lock("B"); }',
          "defer { while (true) {} } return;", "fn f() { defer { spawn f(); spawn f(); } while (true) {} } f();",
          "fn f() { try { f(); } catch (e) { f(); } } f();", "fn f() { together { f(); f(); } } f();",
          'fn f() { start("a"); start("a"); } f();', "together for (i in 0..1e9) wait(1);",
          'for (i in 0..10000) inbox("E"); while (true) raise("E");',
          "p = spawn { together for (i in 0..10000) wait(i); }; while (true) { pause(p); resume(p); }",
          "skip(current()); wait(1); while (true) {}")


def test_the_budget_stops_vast_data():
    vast = "d = [0.5]; for (i in 0..100) d = [d, {[d]: d}];"
    long = 's = "a"; for (i in 0..22) s += s;'
    stops("budget", 's = "a"; while (true) s += s;', 's = "a"; while (true) s = "{s}{s}";', "filled(1e9, 0);",
          f"{vast} print(d);", f'{vast} join(d, "");', f"{vast} assert(false, d);", f'{long} replace(s, "a", s);',
          f'{long} while (true) split(s, "");', f'{long} l = filled(1e5, s + "b"); while (true) has(l, s + "c");',
          f'{long} sort(filled(1e5, s + "b")); while (true) trim(s);')


def test_the_budget_counts_what_passes_to_and_from_natives():
    long = 's = "a"; for (i in 0..20) s += s; hero = CreateSprite(s);'
    for work in ("Animate(hero, s)", "hero.animation = s", "len(hero.name)"):
        lines("a.bide", long, f"for (i in 0..100) {{ {work}; }}")
        capped(1, "run", "a.bide", "--budget", "300000")
        has("err", "budget error")
        capped(0, "run", "a.bide", "--budget", "3000000")


def test_a_storm_of_uncaught_errors_is_short():
    lines("a.bide", "while (true) spawn { throw 1; }")
    capped(1, "run", "a.bide", "--budget", "7000")
    assert len(grep("thrown error", "err")) == 100


def test_keys_that_differ_only_in_their_top_bits_do_not_collide():
    # The two halves of each Number change together. Were they all to collide, this would take minutes.
    lines("a.bide", "m = {};", "for (e in -1000..1000) for (f in 0..16) {",
          "    key = pow(2, e) * (1 + f / 16 + ((e + 1023) * 16 + f) / pow(2, 36));", "    m[key] = 1;", "}",
          "sum = 0;", "for (i in 0..5000000) sum += m[key];", "print(len(m), sum);")
    capped(0, "run", "a.bide")
    prints("32000 5000000")


def test_a_small_save_that_unpacks_to_gigabytes_is_refused():
    capped(3, "inspect", PROJECT / "tests/command/two_gib_of_zeros.save")
    has("err", "unpacks to 2147483648 bytes, which is past the limit of 1073741824")


def test_check_gets_through_many_findings():
    write("a.bide", numbered(20000, 'raise("Went&"); lock("Want&");') + "\n" + "{ var unused = 1; }" * 50000)
    capped(1, "check", "a.bide")
    has("out", "0 errors, 70000 warnings")
    has("out", "a.bide:20001:949988: warning")


def test_compat_follows_a_long_chain_of_calls():
    make_folders("old", "new")
    chain = [f"fn f{n}() {{ f{n + 1}(); }}" for n in range(1, 30001)] + ["fn f30001() { wait(1); }"]
    lines("old/a.bide", *chain)
    lines("new/a.bide", *chain[1:])
    capped(1, "compat", "old", "new")
    has("out", "the function `f1` is gone")


def test_a_deleted_constant_does_not_keep_its_source_in_later_saves():
    lines("a.bide", 'import "lib" as lib;', "$kept = lib.pick();", "while (true) { wait(0); print($kept); }")
    noise = base64.b64encode(os.urandom(30000)).decode()
    lines("lib.bide", f'fn unused() {{ return "{noise}"; }}', "const GONE = [7];", "fn pick() { return GONE; }")
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "old.save")
    lines("lib.bide", "fn pick() { return nil; }")
    bide(0, "run", "a.bide", "--load", "old.save", "--ticks", "1", "--save", "new.save")
    assert os.path.getsize("old.save") > 30000 and os.path.getsize("new.save") < 1000
    bide(0, "run", "a.bide", "--load", "new.save", "--ticks", "1")
    prints("[7]")
