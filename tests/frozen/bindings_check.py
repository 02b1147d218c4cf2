"""Checks each binding against what was frozen of it. It needs that binding's package and toolchain, so it is not named
as the other tests are. `./dev godot-test`, `dotnet-test` and `web-test` each run their part.
"""
from pathlib import Path

import pytest

from bindings import INSTALLERS, printed_by
from harness import PROJECT, copy, holds, lines_of

FOLDERS = sorted(folder for name in INSTALLERS for folder in PROJECT.glob(f"tests/frozen/v*/{name}"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"{folder.name}-{folder.parent.name}")
def test_frozen(folder: Path) -> None:
    copy(folder, ".")
    commands = INSTALLERS[folder.name]()
    holds("expected.txt", printed_by(commands.program))
    present = printed_by(commands.names).splitlines()
    assert [name for name in lines_of("names.txt") if name not in present] == []
