from collections.abc import Iterator
from pathlib import Path

import pytest

import harness


@pytest.fixture(autouse=True)
def empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.chdir(tmp_path)
    yield
    while harness.started:
        with harness.started.pop() as process:
            process.kill()
