"""Going back a choice at a terminal."""
import os

from harness import bide, found, identical, joined, lacks, lines, on_terminal, prints, read, run


def types(code, answers, *flags):
    """Runs a.bide on a pseudo-terminal, and types each word of the answers as a line.
    What the script printed is in `out`, and the menus and errors are in `err`."""
    run(code, *on_terminal(f"bide run a.bide {' '.join(flags)} >printed 2>shown"), typed=joined(*answers.split()))
    os.rename("printed", "out")
    os.rename("shown", "err")


def menus(*first_options):
    """Those that were shown, in order."""
    assert tuple(found(r".*  0\) (.*)", "err")) == first_options


def test_going_back_restores_the_world_and_the_scripts():
    lines("a.bide", 'hero = CreateSprite("hero"); path = [];', 'for (name in ["one", "two", "three"]) {',
          '    var turn = Choose([name, "on", "far"]);', "    push(path, [turn, random()]);",
          '    if (turn == 2) CreateSprite("ghost");', "    Move(hero, hero.x + 10 * turn, 0);", "}",
          'print(path, hero.x, FindSprite("ghost"), ticks());')
    bide(0, "run", "a.bide", "--choose", "1,0,1")
    os.rename("out", "straight")
    for flags in ("", "--stress", "--ticks 45"):
        types(0, "2 2 b b 1 2 b 0 1", flags)
        menus("one", "two", "three", "two", "one", "two", "three", "two", "three")
        identical("out", "straight")


def test_going_back_is_offered_only_after_a_choice():
    lines("a.bide", 'for (name in ["listed", "one", "two"]) print(name, Choose([name, "other"]));')
    types(0, "b 1 b b 0 1", "--choose", "1")
    menus("one", "two", "one", "two")
    prints("listed 1", "one 1", "one 0", "two 1")
    assert read("err").count("Choose from 0 to 1: ") == 4
    assert read("err").count("or b to go back") == 2


def test_nothing_leaks_from_the_abandoned_tick():
    lines("a.bide", 'first = Choose(["one", "other"]);', 'defer { print("ends", first); }',
          'spawn { print("two", Choose(["two", "other"])); }', "if (first == 0) {",
          '    spawn { print("leak", Choose(["never"])); }',
          '    spawn { wait_ticks(1); print("leak"); Say(CreateSprite("leak"), "leak"); }',
          '    spawn { wait_ticks(1); Quit(); throw "leak"; }', "}", "wait_ticks(1);")
    types(0, "0 b 1 1")
    menus("one", "two", "one", "two")
    prints("two 1", "ends 1")
    lacks("err", "leak")
    lacks("err", "error")


def test_going_back_among_the_menus_of_one_tick():
    lines("a.bide", 'spawn { wait_ticks(1); print("before"); }', "got = {};",
          'together for (name in ["one", "two", "three"]) got[name] = Choose([name, "x", "y"]);',
          'print(got, Choose(["four", "x"]));')
    types(0, "1 1 b 2 1 b b b 2 0 1 1")
    menus("one", "two", "three", "two", "three", "four", "three", "two", "one", "two", "three", "four")
    prints("before", "{one: 2, two: 0, three: 1} 1")


def test_going_back_after_a_load():
    lines("a.bide", 'print(Choose(["one", "x"]), Choose(["two", "x"]));')
    bide(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    types(0, "0 b 1 0", "--load", "a.save")
    menus("one", "two", "one", "two")
    prints("1 0")


def test_going_back_to_a_menu_that_was_paused_as_it_woke():
    lines("a.bide", "spawn { wait_ticks(1); pause(menu); wait_ticks(3); resume(menu); }",
          'fn ask() { return Choose(["one", "x"]); }', "menu = spawn ask();",
          'print(await(menu), Choose(["two", "x"]));')
    types(0, "0 b 1 0")
    menus("one", "two", "one", "two")
    prints("1 0")
