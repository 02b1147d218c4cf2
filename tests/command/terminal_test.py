"""Colour and progress, which only a terminal gets."""
from harness import bide, empty, has, lacks, lines, on_terminal, run


def on_screen(setting, arguments):
    """Runs the command on a pseudo-terminal, which `out` records."""
    run(None, "env", "-u", "NO_COLOR", "TERM=xterm", setting, *on_terminal(f"bide {arguments}"))


def test_colour_is_for_terminals_that_want_it():
    lines("a.bide", "print(1); // expect: 2", "throw 1;")
    on_screen("NO_COLOR=", "run a.bide")
    has("out", "\x1b[31ma.bide:2: thrown error")
    on_screen("NO_COLOR=", "test a.bide")
    has("out", "\x1b[31mFAIL a.bide\x1b[0m")
    has("out", "\x1b[32m    +   | 1\x1b[0m")
    for setting in ("NO_COLOR=1", "TERM=dumb"):
        on_screen(setting, "run a.bide")
        has("out", "thrown error")
        lacks("out", "\x1b")
    on_screen("NO_COLOR=", "test a.bide --junit a.xml >report")
    has("report", "FAIL a.bide")
    lacks("report", "\x1b")
    lacks("a.xml", "[31m")


def test_progress_is_shown_and_erased():
    lines("t/a.bide", "assert(false);")
    lines("t/b.bide", "assert(true);")
    on_screen("NO_COLOR=1", "test t")
    has("out", "[1/2] t/a.bide\x1b[?7h\r\x1b[KFAIL t/a.bide")
    has("out", "[2/2, 1 failed] t/b.bide\x1b[?7h\r\x1b[K1 passed, 1 failed")
    bide(1, "test", "t")
    empty("err")
