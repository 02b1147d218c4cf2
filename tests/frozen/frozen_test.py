"""Checks that all that was frozen at each release still works. Nothing under v*/ may be edited to make it pass."""
from pathlib import Path

import pytest

from harness import BUILD, PROJECT, bide, copy, grep, holds, jq, lines_of, make_folders, remove, run
from play import checksums, play, play_bundle, play_commands, play_crypt, play_repl

HERE = PROJECT / "tests/frozen"
READER = HERE / "read_save.py"


def each(name, pattern):
    return pytest.mark.parametrize(name, sorted(HERE.glob(pattern)), ids=lambda path: str(path.relative_to(HERE)))


each_version = each("version", "v*")
each_save = each("case", "v*/saves/*")
each_c_api = each("folder", "v*/c")

NUMBERED = {"marker": range(15), "strand state": range(8), "channel": range(6), "slot role": range(8),
            "directing": range(1, 5), "resume point": range(3), "ending": range(3)}
# `<sort>` is missing, as it cannot lock and so is never in a save.
KINDS_OF_V1 = [*(f"{name} {number}" for name, numbers in NUMBERED.items() for number in numbers),
               "constant with an origin", "constant with no origin", "script <call .*", "script <fiber .*",
               "script <redirect .*", "ready", "sleeper", "queued to be cancelled", "native's lock", "paused owner",
               "module", "global", "further variable", "repair", "frames on old source", "host data"]
KINDS_OF_V2 = [*KINDS_OF_V1, *(f"marker {number}" for number in range(15, 22)),
               *(f"script <{helper}>" for helper in "map filter find any all wait_until every removed".split()),
               "script <removed struct .*", "language 2", "script of a bundle", "constant with no copy",
               "message of a bundle", "dialogue functions", "host's constant", "whole long String", "cut long String",
               "script that has run", "run that is going", "idle run", "listener of a run", "rename", "alias",
               "read-only Object", "data of an Object", "count of seen", "variation", "group", "held by a group",
               "skipped group", "error of a failed process", "store of an ended start", "lock of a later overload",
               "numbered ticket", "table of kept values", "sandboxed script", "sandbox with processes", "stowed Object",
               "stub", "parcel", "anchor", "mod removed since a stow"]
KINDS = {"v1": KINDS_OF_V1, "v2": KINDS_OF_V2}


@each_version
def test_nothing_was_edited(version):
    holds(version / "SHA256SUMS", checksums(version))


@each_version
def test_saves_hold_every_kind_of_state(version):
    """As the independent reader finds them."""
    run(0, READER, *version.rglob("*.save"), *version.rglob("*.parcel"))
    assert [kind for kind in KINDS[version.name] if not grep(f"^  {kind}: ", "out")] == []


@each_version
def test_the_reader_reads_a_new_save(version):
    copy(version / "saves/processes", ".")
    play("--load", "game.save", "--ticks", "1", "--save", "new.save")
    run(0, READER, "new.save")


@each_save
@pytest.mark.parametrize("flags", ["", "--stress --no-optimise"])
def test_a_save_goes_on(case, flags):
    copy(case, ".")
    holds("expected.txt", play("--load", "game.save", *flags.split()))


@each_save
def test_a_save_is_recognised(case):
    """This fails if the fingerprint, or the source of one of the runtime's helpers, has changed."""
    copy(case, ".")
    bide(0, "inspect", "game.save", "--root", ".", "--refuse-saved-source", "--json")
    assert jq(".load | .changed_scripts + .missing_scripts + .missing_natives + .missing_classes") == "[]"


@each_save
def test_a_save_goes_on_alone(case):
    copy(case, ".")
    remove(*Path().rglob("*.bide"))
    holds("expected.txt", play("--load", "game.save"))


@each_save
def test_a_save_goes_on_under_a_bundle_of_its_release(case):
    copy(case, ".")
    earlier = ["--earlier", case / "before"] if Path("before").exists() else []
    remove(*Path().glob("before"))
    bide(0, "pack", ".", *earlier, "-o", "game.pack")
    remove(*Path().rglob("*.bide"))
    holds("expected.txt", play("--bundle", "game.pack", "--load", "game.save", "--stress"))


@each("folder", "v*/bundle")
def test_a_bundle_plays_and_loads_its_saves(folder):
    copy(folder, ".")
    remove("before", "scripts")
    holds("expected.txt", play_bundle())


@each_version
def test_the_repl_goes_on(version):
    copy(version / "repl", ".")
    holds("expected.txt", play_repl())


@each("folder", "v*/crypt")
@pytest.mark.parametrize("room, recording", [("least", "loading"), ("hall", "playing")])
def test_crypt_plays(folder, room, recording):
    copy(folder, ".")
    holds(f"expected-{recording}.txt", play_crypt(room, recording))


@each_version
def test_the_language(version):
    bide(0, "test", version / "language")


@each_version
def test_the_commands_work(version):
    holds(version / "commands/expected.txt", play_commands(version))


@each_version
def test_the_host(version):
    make_folders("scratch")
    run(0, BUILD / f"tests/host-{version.name}", "test", version / "host.save", Path("scratch").resolve())


@each_c_api
def test_the_c_host(folder):
    run(0, BUILD / f"tests/c-host-{folder.parent.name}", "test", folder / "game.save", ".")


@each_c_api
def test_the_c_abi_has_lost_nothing(folder):
    """The suite `c-abi` holds the header to today's list."""
    present = lines_of(PROJECT / "tests/c/abi.txt")
    assert [line for line in lines_of(folder / "abi.txt") if line not in present] == []
