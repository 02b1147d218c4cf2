"""What freeze.py records and frozen_test.py plays again. Each runs in a copy of its folder, and gives what was printed."""
import hashlib
import os
from pathlib import Path

from harness import BIDE, CRYPT, copy, grep, joined, read, run

PLAIN = {"LC_ALL": "C"}


def further_flags() -> list[str]:
    return read("flags").split() if os.path.exists("flags") else []


def play(*flags: str, may_fail: bool = False) -> str:
    assert run(None if may_fail else 0, BIDE, "run", "main.bide", *further_flags(), *flags, env=PLAIN) in (0, 1)
    return read("out")


def play_repl() -> str:
    """The scripts' lines only: the rest is for people."""
    run(0, BIDE, "repl", "--load", "game.save", typed=read("loading.txt"), env=PLAIN)
    return joined(*grep("^([0-9]|arrived)", "out"))


def play_bundle() -> str:
    printed = ""
    for flags in "", "--language fr", "--load before.save", "--load game.save", "--load game.save --language fr --stress":
        run(0, BIDE, "run", "main", "--bundle", "game.pack", *flags.split(), env=PLAIN)
        printed += f"[{flags}]\n{read('out')}"
    return printed


def play_crypt(room: str, recording: str) -> str:
    """The hash is left out, as it covers whatever the world comes to hold."""
    copy("game.save", "crypt.save")
    run(0, CRYPT, "--headless", "--data", ".", "--room", room, "--replay", f"{recording}.txt", "--save-file", "crypt.save",
        "--dump", *further_flags(), env=PLAIN)
    return joined(*grep("^(?!hash )", "out"))


def play_commands(version: Path) -> str:
    # The commands have files of their own named `out` and `err`.
    copy(version / "commands", "commands")
    run(0, "env", "-C", "commands", "bash", "lines.sh", env=PLAIN)
    return read("out")


def checksums(version: Path) -> str:
    """As sha256sum writes them."""
    names = [f"./{file.relative_to(version)}" for file in version.rglob("*") if file.is_file() and file.name != "SHA256SUMS"]
    hosts = [f"../{file.name}" for file in version.parent.glob(f"host_{version.name}.*")]
    return joined(*(f"{hashlib.sha256((version / name).read_bytes()).hexdigest()}  {name}"
                    for name in sorted(names + hosts)))
