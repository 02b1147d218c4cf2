"""`--no-optimise` and `bide disassemble`. tests/codegen has the listings themselves."""
import shlex

from harness import PROJECT, bide, empty, found, has, lacks, lines, read, shell


def play(script, *flags):
    """Gives all that it prints, errors too."""
    choices = [f"--choose={answers}" for answers in found(r"// choose: *(.*)", script)]
    assert shell(None, shlex.join(["bide", "run", str(script), *choices, *flags]) + " 2>&1") in (0, 1)
    return read("out")


def play_in_legs(script, flags, other):
    """Plays a script in several runs, each loading the last one's save. They take the two lists of flags in turn."""
    printed, load = "", []
    for ticks in "0", "1", "1", "1", "2", "3":
        printed += play(script, *flags, *load, "--ticks", ticks, "--save", "leg.save")
        load, flags, other = ["--load", "leg.save"], other, flags
    return printed + play(script, *flags, *load)


def test_saves_pass_between_optimised_and_plain_code():
    scripts = sorted(PROJECT.glob("scripts/tests/saves/*.bide"))
    for script in scripts:
        unbroken = play(script)
        assert play_in_legs(script, ["--no-optimise"], []) == unbroken, script
        assert play_in_legs(script, [], ["--no-optimise"]) == unbroken, script
    assert len(scripts) > 1


def test_disassemble_runs_nothing():
    lines("a.bide", 'fn greet() { print("hello {ticks()}"); }', "greet();")
    bide(0, "disassemble", "a.bide")
    has("out", "fn greet:")
    lacks("out", "hello 0")
    empty("err")


def test_disassemble_honours_no_optimise():
    lines("a.bide", "$day = 24 * 60;")
    bide(0, "disassemble", "a.bide")
    has("out", "1440")
    bide(0, "disassemble", "a.bide", "--no-optimise")
    lacks("out", "1440")


def test_disassemble_finds_imports_from_the_root():
    lines("lib/shop.bide", "fn price() { return 3; }")
    lines("town/a.bide", 'import "lib/shop" as shop;', "print(shop.price());")
    bide(0, "disassemble", "town/a.bide", "--root", ".")
    has("out", "price")


def test_disassemble_refuses_a_bad_script():
    lines("a.bide", "print(gold);")
    bide(2, "disassemble", "a.bide")
    has("err", "unknown name `gold`")
    empty("out")
    bide(2, "disassemble", "missing.bide")
    has("err", "missing.bide")
