"""Compares what each script here compiles to with the .txt file beside it. With UPDATE=1, writes those files.

A script's `// flags:` comment is passed to `bide disassemble`.
"""
import os

import pytest

from harness import PROJECT, bide, found, holds, read, write


@pytest.mark.parametrize("script", sorted(PROJECT.glob("tests/codegen/*.bide")), ids=lambda script: script.stem)
def test_listing(script):
    bide(0, "disassemble", script, *" ".join(found("^// flags: (.*)", script)).split())
    listing = script.with_suffix(".txt")
    if os.environ.get("UPDATE") == "1":
        write(listing, read("out"))
    print("If the change is meant, run: UPDATE=1 ./dev test codegen")
    holds("out", read(listing))
