"""`--save`, `--load` and `bide inspect`."""
import os
import resource
from pathlib import Path

from harness import (BIDE, bide, copy, empty, grep, has, identical, jq, lacks, lines, make_folders, prints, read, remove,
                     run, write)


def save_scene():
    lines("a.bide", '$gold = [1, "two"];', 'hero = CreateSprite("hero");', "fn walk() { Move(hero, 10, 0); }",
          "walk();", "print(hero.x, ticks());")
    bide(0, "run", "a.bide", "--ticks", "4", "--save", "a.save")


def test_a_move_goes_on_in_another_process():
    save_scene()
    empty("out")
    bide(0, "run", "a.bide", "--load", "a.save")
    prints("10 10")
    empty("err")


def test_a_save_outlives_its_script():
    save_scene()
    remove("a.bide")
    bide(0, "run", "a.bide", "--load", "a.save")
    prints("10 10")
    has("err", "there is no script a.bide")


def test_used_choices_ride_in_the_save():
    lines("a.bide", "for (i in 0..3) print(Choose([0, 1, 2, 3]));")
    bide(0, "run", "a.bide", "--choose", "3,1,2", "--ticks", "1", "--save", "a.save")
    prints("3")
    bide(0, "run", "a.bide", "--choose", "3,1,2", "--load", "a.save")
    prints("1", "2")


def test_a_run_that_has_ended_stays_ended():
    lines("ends.bide", 'print("once");')
    lines("quits.bide", 'print("once"); Quit(); wait_ticks(1); print("never");')
    for name in ("ends", "quits"):
        bide(0, "run", f"{name}.bide", "--save", "a.save")
        prints("once")
        bide(0, "run", f"{name}.bide", "--load", "a.save")
        empty("out")


def test_a_deadlock_is_found_after_a_load():
    lines("a.bide", "wait_ticks(5);", 'lock("Never");')
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "a.save")
    bide(1, "run", "a.bide", "--load", "a.save")
    has("err", "a.bide:2: deadlock")


def test_bad_saves_are_refused():
    save_scene()
    whole = Path("a.save").read_bytes()
    write("cut.save", whole[:-5])
    write("damaged.save", whole[:-20] + b"twenty other letters")
    write("empty.save", "")
    make_folders("folder.save")
    copy("a.save", "kept.save")
    for save in ("cut.save", "damaged.save", "empty.save", "folder.save", "missing.save", "a.bide"):
        bide(3, "run", "a.bide", "--load", save, "--save", "a.save")
        has("err", save)
        empty("out")
        bide(3, "inspect", save)
        has("err", save)
        empty("out")
    identical("a.save", "kept.save")


def test_unwritable_save_paths_name_the_cause():
    save_scene()
    make_folders("folder")
    os.mkfifo("pipe")
    bide(3, "run", "a.bide", "--save", "nowhere/a.save")
    has("err", "nowhere/a.save: No such file")
    bide(3, "run", "a.bide", "--save", "folder")
    has("err", "it is a folder")
    bide(3, "run", "a.bide", "--save", "pipe")
    has("err", "not a plain file")


def test_a_failed_write_leaves_the_old_save_whole():
    save_scene()
    copy("a.save", "kept.save")
    lines("big.bide", "$noise = []; for (i in 0..5000) push($noise, random());")
    run(3, BIDE, "run", "big.bide", "--save", "a.save", limits={resource.RLIMIT_FSIZE: 4096})
    has("err", "cannot write a.save")
    identical("a.save", "kept.save")
    assert not list(Path().rglob("*.tmp"))


def test_saving_keeps_a_link_and_its_permissions():
    save_scene()
    os.chmod("a.save", 0o600)
    os.symlink("a.save", "link.save")
    bide(0, "run", "a.bide", "--ticks", "6", "--save", "link.save")
    assert os.path.islink("link.save")
    assert os.stat("a.save").st_mode & 0o7777 == 0o600
    bide(0, "inspect", "a.save")
    has("out", "ticks: 6")


def test_inspect_shows_variables_with_no_scripts():
    lines("a.bide", "top = [1];", "fn walk(n) { for (i in 0..n) race { wait(1); wait(n); } }", "spawn walk(2);",
          "spawn wait(1);", "spawn walk(3);")
    bide(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    remove("a.bide")
    bide(0, "inspect", "a.save")
    assert "    at a.bide:2 in walk\n      n = 2\n      i = 0\n      top-level top = [1]\n    branch\n" in read("out")
    assert len(grep("top-level", "out")) == 1
    bide(0, "inspect", "a.save", "--json")
    assert jq("[.processes[].stack[0].variables | map(.name)]") == '[["n","i","top"],[],["n","i"]]'
    assert jq(".processes[2].branches[1].stack[0].variables") == '[{"name":"n","value":"3","top_level":false}]'


def test_inspect():
    save_scene()
    bide(0, "inspect", "a.save")
    has("out", "ticks: 4")
    has("out", '$gold = [1, "two"]')
    has("out", "<Sprite 1> was at 0x")
    has("out", "<Process 1> locked")
    has("out", 'waiting for "SpriteMoveDone" on <Sprite 1> in Move')
    has("out", "at a.bide:3 in walk")


def test_inspect_json():
    save_scene()
    bide(0, "inspect", "a.save", "--json")
    assert jq("[.header.ticks, .globals[0].name, .objects[0].class]") == '[4,"gold","Sprite"]'
    assert jq(".processes[0].lock | [.kind, .native, .event, .object]") == '["event","Move","SpriteMoveDone",1]'
    assert jq("[.processes[0].stack[] | .function, .line]") == '["walk",3,null,4]'


def test_inspect_shows_branches_and_keeps_text_as_text():
    lines("a.bide", 'race { wait(9); lock("a\\"\\u{1b}\\n"); }')
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "a.save")
    bide(0, "inspect", "a.save")
    lacks("out", "\x1b")
    bide(0, "inspect", "a.save", "--json")
    assert jq(".processes[0] | [.lock.kind, .branches[0].lock.kind, .branches[1].lock.event]") == \
        '["race","time","a\\"\\u001b\\n"]'
