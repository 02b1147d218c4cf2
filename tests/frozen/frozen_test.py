"""Checks that all that was frozen at each release still works. Nothing under v*/ may be edited to make it pass."""
from pathlib import Path

import pytest

from harness import BUILD, PROJECT, bide, copy, holds, jq, make_folders, matches, remove, run
from play import checksums, play, play_commands, play_crypt, play_repl

HERE = PROJECT / "tests/frozen"
READER = HERE / "read_save.py"


def each(name, pattern):
    return pytest.mark.parametrize(name, sorted(HERE.glob(pattern)), ids=lambda path: str(path.relative_to(HERE)))


each_version = each("version", "v*")
each_save = each("case", "v*/saves/*")


@each_version
def test_nothing_was_edited(version):
    holds(version / "SHA256SUMS", checksums(version))


@each_version
def test_saves_hold_every_kind_of_state(version):
    """As the independent reader finds them. `<sort>` is missing, as it cannot lock and so is never in a save."""
    run(0, READER, *version.rglob("*.save"))
    numbered = {"marker": range(15), "strand state": range(8), "channel": range(6), "slot role": range(8),
                "directing": range(1, 5), "resume point": range(3), "ending": range(3)}
    for kind in (*(f"{name} {number}" for name, numbers in numbered.items() for number in numbers),
                 "constant with an origin", "constant with no origin", "script <call .*", "script <fiber .*",
                 "script <redirect .*", "ready", "sleeper", "queued to be cancelled", "native's lock", "paused owner",
                 "module", "global", "further variable", "repair", "frames on old source", "host data"):
        matches("out", f"^  {kind}: ")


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


@each_version
def test_the_repl_goes_on(version):
    copy(version / "repl", ".")
    holds("expected.txt", play_repl())


@each_version
@pytest.mark.parametrize("room, recording", [("least", "loading"), ("hall", "playing")])
def test_crypt_plays(version, room, recording):
    copy(version / "crypt", ".")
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
