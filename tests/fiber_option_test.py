"""A build without fiber natives, and a game that binds none."""

import subprocess

import pytest

from harness import BUILD


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def test_a_build_without_fibers_refuses_to_bind_one_and_loads_a_save_that_holds_one(tmp_path):
    save = tmp_path / "nap.save"
    output_of(BUILD / "tests/host-with-fibers", "save", save)
    assert output_of(BUILD / "tests/host-with-fibers", "load", save).splitlines() == ["other", "rested"]
    assert output_of(BUILD / "tests/host-without-fibers", "load", save).splitlines() == [
        "usage cannot bind Nap: this build of Bide has no fiber natives",
        "other",
        "native the save is inside the fiber native Nap, which this game does not provide",
    ]


def test_only_a_game_that_binds_a_fiber_links_what_runs_them():
    assert "jump_fcontext" in output_of("nm", BUILD / "tests/host-with-fibers")
    assert "jump_fcontext" not in output_of("nm", BUILD / "tests/host-without-fibers")
    assert "FiberPool" in output_of("nm", BUILD / "tests/host-with-fibers")
    symbols = output_of("nm", BUILD / "tests/starved-host")
    if "__asan_init" in symbols:
        pytest.skip("a sanitized build keeps code that a game's linker drops")
    assert "FiberPool" not in symbols
