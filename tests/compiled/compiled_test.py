"""Runs the script tests and the cases of patches as compiled code. BIDE_COMPILER is the C++ compiler, with its flags."""
import hashlib
import itertools
import os
import re
from pathlib import Path

from harness import PROJECT, bide, copy, found, grep, lacks, lines_of, matches, prints, read, run, write
from patches.patches_test import CASES, marks, save_for

COMPILER = os.environ.get("BIDE_COMPILER", "c++ -O0").split()
INTERPRETED = "runs in the interpreter"


def build(folder):
    bide(0, "native", folder, "--all", "-o", "all.cpp")
    matches("out", r"^compiled [1-9]")
    run(0, *COMPILER, "-std=c++17", "-w", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno", "all.cpp", "-o", "all.so")
    return Path("all.so").resolve()


def test_every_script_test():
    library = build(PROJECT / "scripts/tests")
    for flags in [], ["--stress"], ["--gc-stress"]:
        bide(0, "test", PROJECT / "scripts/tests", "--native", library, *flags)
        lacks("err", INTERPRETED)


def test_every_patch():
    for case in CASES:
        copy(case, f"cases/{case.name}")
    # What does not compile is the point of its case, and would stop `bide native`.
    for root in Path("cases").glob("*/*/"):
        write(root / "bide.json", '{"root": "."}')
    copy("cases", "sound")
    while bide(None, "native", "sound", "-o", "trial.cpp") != 0:
        broken = set(found(r"^(sound/\S+\.bide):\d+:\d+: error", "err"))
        assert broken, read("err")
        for script in broken:
            os.remove(script)
    library = build("sound")

    for case in CASES:
        roots = [*sorted(Path("cases", case.name).glob("between*")), Path("cases", case.name, "new")]
        bide(0, "run", f"cases/{case.name}/old/main.bide", *save_for(roots[0]), "--native", library)
        lacks("err", INTERPRETED)
        for root, next_root in itertools.pairwise([*roots, None]):
            flags = [*" ".join(marks(root, "flags")).split(), *(save_for(next_root) if next_root else ["--ticks", "1000"])]
            [code] = marks(root, "exit") or [0]
            load = "run", root / "main.bide", "--load", "earlier", *flags
            os.replace("save", "earlier")
            bide(int(code), *load)
            report = lines_of("err")
            bide(int(code), *load, "--native", library)
            prints(*marks(root, "expect"))
            assert [line for line in lines_of("err") if INTERPRETED not in line] == report
            assert grep(INTERPRETED + ", as (?!code from before a patch)", "err") == []


def test_the_edition_follows_all_that_compiled_code_takes_for_granted():
    interface = PROJECT / "vm/compiled_interface.hpp"
    edition = re.compile(r"(?<=constexpr std::uint64_t edition = )\w+")
    texts = [edition.sub("", read(interface)), read(PROJECT / "vm/opcodes.hpp"), read(PROJECT / "runtime/to_cpp/prelude.hpp"),
             *found(r"^  version: '(.*)',", PROJECT / "meson.build")]
    assert len(texts) == 4
    wanted = "0x" + hashlib.sha256("\0".join(texts).replace("\r", "").encode()).hexdigest()[:16].upper()
    if os.environ.get("UPDATE"):
        write(interface, edition.sub(wanted, read(interface)))
    assert edition.findall(read(interface)) == [wanted], (
        "Output of the last edition may no longer fit. Run: UPDATE=1 /usr/bin/python3 -m pytest tests/compiled -k edition")
