"""`bide run`, and the command line as a whole."""
import os
import resource

from harness import (BIDE, bide, empty, has, identical, lacks, lines, make_folders, matches, on_terminal, prints, read,
                     run, shell)


def test_help_and_version():
    bide(0, "--help")
    has("out", "inspect")
    has("out", "Exit codes")
    bide(0, "run", "--help")
    has("out", "--choose")
    bide(0, "--version")
    matches("out", r"^bide \d+\.\d+\.\d+$")


def test_wrong_command_lines_name_the_cause():
    lines("a.bide", "print(1);")
    bide(2)
    has("err", "a command is needed")
    bide(2, "dance")
    has("err", "dance")
    bide(2, "run")
    has("err", "FILE")
    bide(2, "run", "a.bide", "--fast")
    has("err", "--fast")
    bide(2, "run", "a.bide", "--save", "")
    has("err", "the path is empty")
    for value in ("-1", "1.5", "ten", "99999999999999999999"):
        bide(2, "run", "a.bide", f"--ticks={value}")
        has("err", "--ticks: expected a whole number")
    bide(2, "run", "a.bide", "--choose", "1,,2")
    has("err", "--choose")
    empty("out")


def test_what_is_no_script_is_refused():
    make_folders("folder.bide")
    lines("notes.txt", "print(1);")
    bide(2, "run", "missing.bide")
    has("err", "missing.bide: No such file")
    bide(2, "run", "folder.bide")
    has("err", "it is a folder")
    bide(2, "run", "notes.txt")
    has("err", "must end in .bide")


def test_root_is_where_names_start():
    lines("game/lib/hello.bide", 'print("hello");')
    lines("game/scenes/a.bide", 'start("lib/hello");')
    bide(0, "run", "game/scenes/a.bide", "--root", "game")
    prints("hello")
    bide(1, "run", "game/scenes/a.bide")
    has("err", "game/scenes/lib/hello.bide")
    bide(2, "run", "game/scenes/a.bide", "--root", "game/lib")
    has("err", "not inside the root")
    bide(2, "run", "game/scenes/a.bide", "--root", "nowhere")
    has("err", "nowhere")


def test_paths_may_hold_spaces_and_accents():
    lines("mes scènes/été 1.bide", 'wait_ticks(1); print("oui");')
    bide(0, "run", "mes scènes/été 1.bide", "--stress")
    prints("oui")


def test_wrong_letter_case_suggests_the_name():
    lines("Npc/Guard.bide", "print(1);")
    lines("a.bide", 'start("npc/guard");')
    bide(1, "run", "a.bide")
    has("err", '"Npc/Guard"')


def test_a_compile_error_runs_nothing():
    lines("a.bide", 'print("ran");', "guard = 1;", "print(gaurd);", "print(nobody);")
    bide(2, "run", "a.bide", "--save", "a.save")
    empty("out")
    has("err", "a.bide:3:7: error:")
    has("err", " 3 | print(gaurd);")
    has("err", "   |       ^^^^^")
    has("err", "a.bide:4:7: error:")
    assert not os.path.exists("a.save")


def test_a_script_error_has_a_trace_and_ends_one_process():
    lines("a.bide", "fn inner() { return [][0]; }", 'spawn { wait_ticks(1); print("on"); }', "inner();")
    bide(1, "run", "a.bide")
    prints("on")
    has("err", "a.bide:1: index error")
    has("err", "at a.bide:1 in inner")
    has("err", "at a.bide:3")


def test_errors_cannot_drive_the_terminal():
    lines("a.bide", 'throw "\\u{1b}[2J";')
    bide(1, "run", "a.bide")
    lacks("err", "\x1b")


def test_a_deadlock_names_its_line_and_lock():
    lines("a.bide", 'door = CreateSprite("door");', "wait_ticks(2);", 'lock(door, "Opened");')
    bide(1, "run", "a.bide")
    has("err", "a.bide:3: deadlock")
    has("err", "Opened")
    bide(0, "run", "a.bide", "--ticks", "2")
    empty("err")


def test_a_sprite_with_no_speed_is_a_deadlock():
    lines("a.bide", 's = CreateSprite("s");', "s.speed = 0;", "Move(s, 5, 5);")
    bide(1, "run", "a.bide")
    has("err", "a.bide:3: deadlock")


def test_seed():
    lines("a.bide", "print(random());")
    bide(0, "run", "a.bide")
    os.rename("out", "default")
    bide(0, "run", "a.bide", "--seed", "0")
    identical("out", "default")
    bide(0, "run", "a.bide", "--seed", "18446744073709551615")
    lacks("out", read("default").rstrip("\n"))


def test_budget():
    lines("a.bide", "for (i in 0..20000000) {}", 'print("done");')
    bide(0, "run", "a.bide")
    prints("done")
    bide(1, "run", "a.bide", "--budget", "1000")
    has("err", "budget error")


def test_ticks_counts_this_run():
    lines("a.bide", "while (true) { print(ticks()); wait_ticks(1); }")
    bide(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    prints("0")
    bide(0, "run", "a.bide", "--load", "a.save", "--ticks", "2", "--save", "a.save")
    prints("1", "2")
    bide(0, "run", "a.bide", "--load", "a.save", "--ticks", "0")
    empty("out")


def test_choices():
    lines("a.bide", 'for (i in 0..4) print(Choose(["a", "b", "c"]));')
    bide(0, "run", "--choose", "2, 1", "--choose", "2", "a.bide")
    prints("2", "1", "2", "0")
    bide(1, "run", "a.bide", "--choose", "3")
    has("err", "past the last of 3 options")


def test_choose_asks_on_a_terminal():
    lines("a.bide", 'print("took", Choose(["left", "right"]));')
    run(0, *on_terminal("bide run a.bide"), typed="7\n1\n")
    has("out", "1) right")
    has("out", "took 1")


def test_lost_output_is_an_error():
    lines("a.bide", 'print("hello");')
    shell(1, "bide run a.bide >&-")
    has("err", "cannot write to standard output")


def test_it_runs_in_four_gigabytes_of_address_space():
    lines("a.bide", 'print("hello");')
    run(0, BIDE, "run", "a.bide", limits={resource.RLIMIT_AS: 4 * 1024 ** 3})
    prints("hello")


def test_values_are_taken_as_they_were_typed():
    lines("wip/a.bide", "print(;")
    for name in ("[wip]", "[a,b]", "[[aa]]", "[]", "{}", "%%", "++", "run", "\x1fx"):
        lines(f"{name}/a.bide", "assert(true);")
        bide(0, "test", name)
        prints("1 passed, 0 failed")
        bide(0, "check", name, f"--root={name}")
        bide(0, "test", ".", "--filter", f"{name}/")
        bide(0, "run", f"{name}/a.bide", "--root", name)
    bide(0, "run", "[wip]/a.bide", "--save", "[1]")
    bide(0, "inspect", "[1]")
    bide(2, "run", "[wip]/a.bide", "--choose", "[0]")
    has("err", "'[0]'")
    bide(2, "run", "[wip]/a.bide", "[more]")
    has("err", ": [more]")
    bide(2, "run", "--save=", "[wip]/a.bide")
    has("err", "the path is empty")
