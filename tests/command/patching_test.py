"""The load report, the dry run and `--watch`. tests/patches has the rules themselves."""
import itertools
import os
import time

from harness import (BIDE, bide, copy, empty, finish, grep, has, jq, lacks, lines, lines_of, prints, read, remove, start,
                     wait_until, write)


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
