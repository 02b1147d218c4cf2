"""Makes the saves of a new frozen folder, the output that must follow each, and its checksums. It never overwrites.

usage: PYTHONPATH=tests /usr/bin/python3 tests/frozen/freeze.py tests/frozen/vN

For a later version N, write vN/ as v1/ is laid out, and host_vN.cpp, and build. Run this, then read each expected.txt
before committing it.
"""
import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BIDE, BUILD, CRYPT, bide, copy, read, run, write
from play import checksums, play, play_commands, play_crypt, play_repl


@contextlib.contextmanager
def scratch_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        yield


@contextlib.contextmanager
def making_the_save_of(folder: Path) -> Iterator[None]:
    with scratch_folder():
        copy(folder, ".")
        yield
        copy("game.save", folder)


def freeze_save(case: Path) -> None:
    with making_the_save_of(case):
        if os.path.isdir("before"):
            bide(0, "run", "before/main.bide", "--ticks", "5", "--save", "before.save")
            play("--load", "before.save", "--ticks", "5", "--save", "game.save")
            rest = play("--load", "game.save")
        else:
            # Some scripts fail a process on purpose.
            opening = play("--ticks", "10", "--save", "game.save", may_fail=True)
            rest = play("--load", "game.save")
            assert play(may_fail=True) == opening + rest, f"{case} differs from an unbroken run"
        write(case / "expected.txt", rest)


def freeze(version: Path) -> None:
    if made := [str(file) for name in ("*.save", "expected*.txt", "SHA256SUMS") for file in version.rglob(name)]:
        sys.exit("\n".join(["These are frozen, so nothing was written:", *made]))
    for case in version.glob("saves/*"):
        freeze_save(case)
    with making_the_save_of(version / "repl"):
        run(0, BIDE, "repl", typed=read("saving.txt"))
        write(version / "repl/expected.txt", play_repl())
    with making_the_save_of(version / "crypt"):
        # Crypt is not yet won.
        assert run(None, CRYPT, "--headless", "--data", ".", "--room", "hall", "--replay", "saving.txt",
                   "--save-file", "game.save") in (0, 1)
        for room, recording in ("least", "loading"), ("hall", "playing"):
            write(version / f"crypt/expected-{recording}.txt", play_crypt(room, recording))
    with scratch_folder():
        write(version / "commands/expected.txt", play_commands(version))
        run(0, BUILD / f"tests/host-{version.name}", "write", version / "host.save")
    write(version / "SHA256SUMS", checksums(version))


if len(sys.argv) != 2:
    sys.exit(__doc__)
freeze(Path(sys.argv[1]).resolve())
