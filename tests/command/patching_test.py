"""The load report, the dry run, `--watch` and `bide compat`. tests/patches has the rules themselves."""
import itertools
import os
import time

from harness import (BIDE, bide, copy, empty, finish, grep, has, jq, lacks, lines, lines_of, make_folders, prints,
                     read, remove, start, wait_until, write)


def save_before_patch():
    """Process 1 moves, 2 stays behind and 3 is unchanged."""
    lines("old/a.bide", 'start("b");', 'start("c");', "wait(1);", 'print("old a");')
    lines("old/b.bide", "wait(2);", 'print("old b");')
    lines("old/c.bide", "wait(3);", 'print("c");')
    copy("old", "new")
    write("new/a.bide", read("old/a.bide").replace("old a", "new a"))
    lines("new/b.bide", 'print("new b");')
    bide(0, "run", "old/a.bide", "--ticks", "1", "--save", "a.save")


def test_a_load_tells_only_what_did_not_move():
    save_before_patch()
    bide(0, "run", "new/a.bide", "--load", "a.save")
    prints("new a", "old b", "c")
    has("err", "b.bide:1: <Process 2> stays on old source: ")
    assert len(lines_of("err")) == 1
    bide(0, "run", "old/a.bide", "--load", "a.save")
    empty("err")


def test_a_crowd_that_stays_behind_takes_one_line():
    lines("a.bide", "fn idle() { wait(1); }", "for (i in 0..100) spawn idle();")
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "a.save")
    lines("a.bide", "fn idle() { }", "for (i in 0..100) spawn idle();")
    bide(0, "run", "a.bide", "--load", "a.save")
    has("err", "a.bide:1: 100 processes (2, 3, 4, 5, 6, ...) stay on old source")
    assert len(lines_of("err")) == 1


def test_a_load_names_the_mistake_in_a_broken_script():
    save_before_patch()
    lines("new/b.bide", "", "print(;")
    bide(0, "run", "new/a.bide", "--load", "a.save")
    prints("new a", "old b", "c")
    has("err", 'the script "b" does not compile: new/b.bide:2:')


def test_the_report_escapes_the_name_of_an_event():
    lines("a.bide", 'spawn { lock("\\u{1b}[2J"); }')
    bide(0, "run", "a.bide", "--save", "a.save")
    lines("a.bide", 'spawn { lock("Clear"); }')
    bide(0, "run", "a.bide", "--load", "a.save")
    has("err", "<Process 2> still waits for")
    lacks("err", "\x1b")


def test_processes_can_be_dropped():
    save_before_patch()
    bide(0, "run", "new/a.bide", "--load", "a.save", "--drop", "2", "--drop", "3", "--drop", "9")
    prints("new a")
    has("err", "dropped")
    has("err", "the save has no living <Process 9> to drop")


def test_saved_source_can_be_refused():
    save_before_patch()
    bide(0, "run", "new/a.bide", "--load", "a.save", "--refuse-saved-source")
    prints("new a", "c")
    has("err", "<Process 2> is dropped")


def test_a_native_can_be_aliased():
    lines("a.bide", 'CreateSprite("cat");', "wait(1);", 'print(Destroy("cat"));')
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "a.save")
    remove("a.bide")
    bide(0, "run", "a.bide", "--load", "a.save", "--alias-native", "Destroy=FindSprite")
    prints("<Sprite 1>")


def test_the_flags_of_a_load_are_checked():
    save_before_patch()
    for alias in ("b", "b=", "=b"):
        bide(2, "run", "new/a.bide", "--load", "a.save", "--alias-script", alias)
        has("err", "expected OLD=NEW")
    bide(2, "run", "new/a.bide", "--load", "a.save", "--drop", "two")
    has("err", "--drop")
    bide(2, "run", "new/a.bide", "--drop", "2")
    has("err", "--load")
    bide(2, "inspect", "a.save", "--refuse-saved-source")
    has("err", "--root")
    bide(2, "run", "new/a.bide", "--watch", "--stress")
    empty("out")


def test_inspect_with_a_root_is_a_dry_run():
    save_before_patch()
    bide(0, "inspect", "a.save", "--root", "new")
    has("out", 'the script "b" has changed')
    has("out", "a.bide:3: <Process 1> moves to the new source")
    has("out", "b.bide:1: <Process 2> stays on old source: ")
    has("out", "<Process 3> is unchanged")
    lacks("out", "new a")
    empty("err")
    bide(2, "inspect", "a.save", "--root", "nowhere")
    has("err", "nowhere")
    empty("out")


def test_the_dry_run_as_json():
    save_before_patch()
    remove("new/c.bide")
    bide(0, "inspect", "a.save", "--root", "new", "--json", "--drop", "1")
    assert jq("[.load.processes[].fate]") == '["dropped","on_old_source","on_old_source"]'
    assert jq(".load.processes[1] | [.number, .line, (.reason | type)]") == '[2,1,"string"]'
    assert jq("[.load.missing_scripts[].name]") == '["c"]'
    bide(0, "inspect", "a.save", "--json")
    assert jq(".load") == "null"


def appears(file, text):
    """Waits for the run in the background to write it."""
    wait_until(lambda: text in read(file))


def beat(file, statement):
    lines(file, "while (true) {", f"    {statement}", "    wait_ticks(3);", "}")


def test_watch_reloads_and_outlives_mistakes():
    beat("a.bide", 'print("first");')
    watching = start(BIDE, "run", "a.bide", "--watch")
    appears("out", "first")

    beat("a.bide", 'print("written in place");')
    appears("out", "written in place")
    has("err", 'reloaded "a"')

    beat("a.bide", "print(;")
    appears("err", "nothing was reloaded")
    has("err", "a.bide:2:")

    os.rename("a.bide", "a.bide~")
    appears("err", 'the script "a" is missing')
    beat("a.tmp", 'print("renamed"); Quit();')
    os.rename("a.tmp", "a.bide")
    finish(watching, 0)
    assert [line for line, _ in itertools.groupby(lines_of("out"))] == ["first", "written in place", "renamed"]
    assert len(grep("nothing was reloaded", "err")) == 1


def test_watch_runs_no_faster_than_real_time():
    lines("a.bide", "wait(0.5);", "print(ticks());")
    began = time.monotonic()
    bide(0, "run", "a.bide", "--watch")
    assert time.monotonic() - began >= 0.49
    prints("30")


def test_compat_passes_a_patch_that_moves():
    lines("old/npc/a.bide", 'cat = CreateSprite("cat");', 'Animate(cat, "sit");', 'Say(cat, "Mew");')
    lines("new/npc/a.bide", "$fame ??= 0;", 'cat = CreateSprite("cat");', 'Say(cat, "Miaow");')
    lines("new/.backup/a.bide", "print(;")
    bide(0, "compat", "old/", "new")
    prints("0 findings")
    bide(0, "compat", "old", "new", "--json")
    assert jq(".") == '{"findings":[]}'


def test_compat_gives_both_lines_and_the_reason():
    lines("old/a.bide", 'pick = Choose(["Fight", "Flee"]);', "print(pick);")
    lines("new/a.bide", "", 'pick = Choose(["Flee", "Fight"]);', "print(pick);")
    bide(1, "compat", "old", "new", "--json")
    assert jq("[.findings[] | del(.reason)[]]") == '["stays_on_old_source","a","old/a.bide",1,"new/a.bide",2]'
    reason = jq(".findings[0].reason")
    bide(1, "compat", "old", "new")
    prints(f"old/a.bide:1: a save made here stays on old source (now new/a.bide:2): {reason}", "1 finding")
    bide(0, "run", "old/a.bide", "--ticks", "0", "--save", "a.save")
    bide(0, "run", "new/a.bide", "--load", "a.save")
    has("err", f"stays on old source: {reason}")


def test_compat_finds_a_missed_write_and_a_deleted_script():
    lines("old/a.bide", "wait(1);")
    lines("old/b.bide", "wait(1);")
    lines("new/a.bide", "", "$fame = 0;", "wait(1);")
    bide(1, "compat", "old", "new", "--json")
    assert jq("[.findings[] | [.kind, .script, .old_line, .new_line]]") == \
        '[["missed_global_write","a",1,2],["stays_on_old_source","b",1,null]]'
    bide(1, "compat", "old", "new")
    has("out", "old/a.bide:1: a save made here misses the write at new/a.bide:2: ")


def test_compat_refuses_a_root_that_is_missing_or_broken():
    lines("good/a.bide", "wait(1);")
    lines("bad/a.bide", 'import "lib/b" as b;')
    lines("bad/lib/b.bide", "print(;")
    make_folders("bare")
    for roots in ("good nowhere", "nowhere good", "bare good", "good bad", "bad good"):
        bide(2, "compat", *roots.split(), "--json")
        empty("out")
    assert len(grep("^bad/lib/b.bide:1:", "err")) == 1
