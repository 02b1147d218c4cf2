"""Makes what is generated in the newest frozen folder from what is written there, and then its checksums.

usage: PYTHONPATH=tests /usr/bin/python3 tests/frozen/freeze.py [--again] tests/frozen/vN [PART...]

The parts are saves, repl, bundle, commands, host, c, crypt, godot, dotnet and web, and by default all that the folder
has. Each needs its programs in the build folder, and a binding its package and its toolchain. The part `checksums`
makes nothing else. Read the diff of each expected.txt before committing it.

For a later version N, write vN/ as the last is laid out, with host_vN.cpp and host_vN.c, and build. A folder that has
checksums needs --again, which is only for a version that has not been released.
"""
import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bindings import INSTALLERS, printed_by
from harness import BIDE, BUILD, CRYPT, PROJECT, bide, copy, joined, read, run, write
from play import checksums, play, play_bundle, play_commands, play_crypt, play_repl


@contextlib.contextmanager
def scratch_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        yield


@contextlib.contextmanager
def making(folder: Path, *names: str) -> Iterator[None]:
    """Works in a copy of the folder, and brings those files back."""
    with scratch_folder():
        copy(folder, ".")
        for name in names:
            Path(name).unlink(missing_ok=True)
        yield
        for name in names:
            copy(name, folder)


def freeze_saves(folder: Path) -> None:
    for case in folder.iterdir():
        with making(case, "game.save", "expected.txt"):
            if os.path.isdir("before"):
                bide(0, "run", "before/main.bide", "--ticks", "5", "--save", "before.save")
                play("--load", "before.save", "--ticks", "5", "--save", "game.save")
                rest = play("--load", "game.save")
            else:
                # Some scripts fail a process on purpose.
                opening = play("--ticks", "10", "--save", "game.save", may_fail=True)
                rest = play("--load", "game.save")
                assert play(may_fail=True) == opening + rest, f"{case} differs from an unbroken run"
            write("expected.txt", rest)


def freeze_repl(folder: Path) -> None:
    with making(folder, "game.save", "expected.txt"):
        run(0, BIDE, "repl", typed=read("saving.txt"))
        write("expected.txt", play_repl())


def freeze_bundle(folder: Path) -> None:
    with making(folder, "game.pack", "before.save", "game.save", "expected.txt"):
        bide(0, "pack", "before", "-o", "before.pack")
        bide(0, "pack", "scripts", "--earlier", "before.pack", "-o", "game.pack")
        bide(0, "run", "main", "--bundle", "before.pack", "--ticks", "5", "--save", "before.save")
        bide(0, "run", "main", "--bundle", "game.pack", "--load", "before.save", "--ticks", "5", "--save", "game.save")
        write("expected.txt", play_bundle())


def freeze_commands(folder: Path) -> None:
    with scratch_folder():
        write(folder / "expected.txt", play_commands(folder.parent))


def freeze_host(folder: Path) -> None:
    with scratch_folder():
        run(0, BUILD / f"tests/host-{folder.parent.name}", "write", folder.parent / "host.save")


def freeze_c(folder: Path) -> None:
    """The host is built against the header that this copies, so build and run it again if that has changed."""
    copy(PROJECT / "runtime/include/bide/bide.h", folder / "bide")
    copy(PROJECT / "tests/c/abi.txt", folder)
    with making(folder, "game.save"):
        run(0, BUILD / f"tests/c-host-{folder.parent.name}", "write", "game.save")


def freeze_crypt(folder: Path) -> None:
    with making(folder, "game.save", "expected-loading.txt", "expected-playing.txt"):
        # Crypt is not yet won.
        assert run(None, CRYPT, "--headless", "--data", ".", "--room", "hall", "--replay", "saving.txt",
                   "--save-file", "game.save") in (0, 1)
        for room, recording in ("least", "loading"), ("hall", "playing"):
            write(f"expected-{recording}.txt", play_crypt(room, recording))


def freeze_binding(folder: Path) -> None:
    with making(folder, "game.save", "expected.txt", "names.txt"):
        commands = INSTALLERS[folder.name]()
        run(0, *commands.program, "write")
        write("expected.txt", printed_by(commands.program))
        write("names.txt", joined(*sorted(set(printed_by(commands.names).splitlines()))))
        assert read("expected.txt") and read("names.txt"), f"{folder} printed nothing"


PARTS: dict[str, Callable[[Path], None]] = {
    "saves": freeze_saves, "repl": freeze_repl, "bundle": freeze_bundle, "commands": freeze_commands, "host": freeze_host,
    "c": freeze_c, "crypt": freeze_crypt, **dict.fromkeys(INSTALLERS, freeze_binding)}


def freeze(version: Path, parts: list[str], is_again: bool) -> None:
    if (version / "SHA256SUMS").exists() and not is_again:
        sys.exit(f"{version} is frozen, so nothing was written.")
    if version != max(PROJECT.glob("tests/frozen/v*"), key=lambda folder: int(folder.name[1:])):
        sys.exit(f"{version} is not the newest frozen folder, so nothing was written.")
    for part in parts or [part for part in PARTS if part == "host" or (version / part).is_dir()]:
        if part != "checksums":
            PARTS[part](version / part)
    write(version / "SHA256SUMS", checksums(version))


words = [word for word in sys.argv[1:] if word != "--again"]
if not words or not set(words[1:]) <= {*PARTS, "checksums"}:
    sys.exit(__doc__)
freeze(Path(words[0]).resolve(), words[1:], "--again" in sys.argv)
