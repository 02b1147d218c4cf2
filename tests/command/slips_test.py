"""`bide check` on slips and their look-alikes. Each script in slips/ is named for a warning, and marks the lines that draw it."""
import re

import pytest

from check_test import warns
from harness import PROJECT, bide, copy, found, grep, has, lines, lines_of, read, write

SLIPS = PROJECT / "tests/command/slips"


@pytest.mark.parametrize("name", sorted(script.stem for script in SLIPS.glob("*.bide") if script.stem != "library"))
def test_check_finds_the_slips(name):
    script = f"{name}.bide"
    copy(SLIPS, ".")
    bide(1, "check", script)
    marked = [(str(number), name) for number, line in enumerate(lines_of(script), 1) if "// warns" in line]
    assert found(r"^.*\.bide:(\d+):\d+: warning: .* \[(.*)\]$", "out") == marked
    assert len(grep("^ *hint: .", "out")) == len(marked)
    for hint in found("// warns: (.*)", script):
        has("out", hint)
    write(script, re.sub("// warns.*", f"// allow: {name}", read(script)))
    bide(0, "check", script)


def test_check_knows_the_types_of_the_stage():
    warns("never-equal", "1:7", 'print(Choose(["Yes"]) == "Yes");')
    warns("never-equal", "1:7", 'print(Move(self, 1, 2) == "done");')
    warns("wrong-argument", "1:12", 'Move(self, "ten", 0);')
    warns("unknown-property", "1:23", 'print(FindSprite("a").nmae);')
    warns("unknown-property", "1:12", "print(self.nmae, self.light);")
    warns("read-only", "1:1", 'self.name = "Bo";')


def test_check_follows_long_chains_of_variables_and_calls():
    lines("a.bide", 'v0 = "a"; fn f0() { wait(1); return 1; }',
          *(f"v{n + 1} = v{n}; fn f{n + 1}() {{ f{n}(); return f{n}(); }}" for n in range(20000)),
          '$done = false; on("Go", fn () { if (!$done) { f20000(); print(v20000); } }); raise("Go"); abs(v9);')
    bide(1, "check", "a.bide")
    has("out", "[wrong-argument]")
