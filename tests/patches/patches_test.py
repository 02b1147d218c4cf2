"""Saves under one version of some scripts, and loads under the next.

A case is a folder of script roots, played in the order old, between1, between2 ... new. The main.bide of each root
but the first has these comments:
    // save at: N      the ticks that the root before it runs before it saves
    // expect: TEXT    the next line of output after the load
    // report: TEXT    part of the next line of standard error, or `none`; without any, standard error is not checked
    // flags: FLAGS    further flags for the load
    // exit: N         the exit code, if it is not 0
Each case is played twice, the second time with --stress after each load.
A version1.save beside the roots is what the first release saved from `old`, and must load in the same way.
"""
import itertools
from pathlib import Path

import pytest

from harness import PROJECT, bide, copy, found, lines_of, prints

CASES = sorted(folder for folder in PROJECT.glob("tests/patches/[!_]*") if folder.is_dir())


def marks(root, name):
    return found(f"^.*// {name}: ?(.*)", f"{root}/main.bide")


def save_for(root):
    return "--ticks", *marks(root, "save at"), "--save", "save"


def load(root, *flags):
    [code] = marks(root, "exit") or [0]
    bide(int(code), "run", f"{root}/main.bide", "--load", "save", *" ".join(marks(root, "flags")).split(), *flags)
    prints(*marks(root, "expect"))
    if wanted := marks(root, "report"):
        parts, report = [] if wanted[0] == "none" else wanted, lines_of("err")
        assert len(report) == len(parts), "\n".join(report)
        for part, line in zip(parts, report):
            assert part in line


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_patch(case):
    copy(case, ".")
    roots = [*sorted(Path().glob("between*")), "new"]
    for flags in [], ["--stress"]:
        bide(0, "run", "old/main.bide", *save_for(roots[0]))
        for root, next_root in itertools.pairwise(roots):
            load(root, *save_for(next_root), *flags)
        load("new", "--ticks", "1000", *flags)


@pytest.mark.parametrize("case", [case for case in CASES if (case / "version1.save").exists()], ids=lambda case: case.name)
def test_patch_on_a_save_of_version_1(case):
    copy(case, ".")
    copy("version1.save", "save")
    load("new", "--ticks", "1000")
