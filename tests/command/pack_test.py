"""`bide pack`, and the commands that take a bundle."""
from pathlib import Path

import pytest
import zstandard

from harness import PROJECT, bide, copy, has, identical, lacks, lines, prints, read, remove, run, write

MAIN = 'import "npc/lib" as lib;  // a secret\nprint(@"Hello" @hi);\nwait_ticks(2);\nprint(lib.PAY);\n'
FRENCH = '# a secret\n#. a secret\nmsgctxt "hi"\nmsgid "Hello"\nmsgstr "Salut à toi"\n'


def release(folder, pay):
    write(f"{folder}/main.bide", MAIN)
    lines(f"{folder}/npc/lib.bide", f"const PAY = {pay};")
    write(f"{folder}/locale/fr.po", FRENCH)


def body_of(file):
    data = Path(file).read_bytes()
    return zstandard.decompress(data[data.index(b"\x28\xb5\x2f\xfd"):-10])


def test_a_bundle_runs_with_no_files_and_holds_no_comment():
    release("one", 1)
    bide(0, "pack", "one", "-o", "game.pack")
    prints("packed 2 scripts, 1 catalogue and 0 earlier versions")
    remove("one")
    assert b"Hello" in body_of("game.pack") and b"secret" not in body_of("game.pack")
    bide(0, "run", "main", "--bundle", "game.pack", "--language", "fr", "--stress")
    prints("Salut à toi", "1")
    bide(2, "run", "other.bide", "--bundle", "game.pack")
    has("err", "it is not in the bundle")


def test_each_bundle_is_made_from_the_last():
    for pay, folder in enumerate(["one", "two", "three"], 1):
        release(folder, pay)
    bide(0, "pack", "one", "-o", "game.pack")
    bide(0, "run", "main.bide", "--bundle", "game.pack", "--ticks", "1", "--save", "game.save")
    assert b"print(" not in body_of("game.save")
    bide(0, "pack", "two", "--earlier", "game.pack", "-o", "game.pack")
    bide(0, "pack", "three", "--earlier", "game.pack", "-o", "game.pack")
    prints("packed 2 scripts, 1 catalogue and 2 earlier versions")
    bide(0, "pack", "three", "--earlier", "two", "--earlier", "one", "-o", "other.pack")
    identical("game.pack", "other.pack")
    bide(0, "run", "main", "--bundle", "game.pack", "--load", "game.save")
    prints("3")
    bide(0, "inspect", "game.save", "--bundle", "game.pack")
    has("out", "npc/lib")
    run(0, "bide", "repl", "--bundle", "game.pack", "--load", "game.save", typed=":tick 2\n")
    has("out", "3")

    bide(0, "pack", "three", "-o", "alone.pack")
    bide(3, "run", "main", "--bundle", "alone.pack", "--load", "game.save")
    has("err", 'of the script "npc/lib", which is not in the bundle')
    bide(3, "inspect", "game.save")
    has("err", "only the bundle")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_give_the_same_bytes(encoding):
    release("clean", 1)
    copy("clean", "saved")
    for file in "main.bide", "npc/lib.bide", "locale/fr.po":
        write(f"saved/{file}", read(f"clean/{file}").replace("\n", "\r\n").encode(encoding))
    write("saved/.#main.bide", "an editor's own")
    bide(0, "pack", "clean", "-o", "clean.pack")
    bide(0, "pack", "saved/", "-o", "saved.pack")
    identical("clean.pack", "saved.pack")


@pytest.mark.parametrize("file, text, words", [
    ("npc/lib.bide", "const PAY = ;", "lib.bide:1:13"),
    ("unused.bide", "Nothing();", "unused.bide:1:1"),
    ("a:b.bide", "", "is not a script's name"),
    ("locale/fr.po", 'msgctxt "hi"\nmsgid "Hello"\nmsgstr "{who}"\n', "fr.po:1: the source has no placeholder"),
])
def test_a_mistake_leaves_the_last_bundle(file, text, words):
    release("one", 1)
    write(f"one/{file}", text)
    write("game.pack", "the last")
    bide(2, "pack", "one", "-o", "game.pack")
    has("err", words)
    assert read("game.pack") == "the last"


def test_wrong_paths_are_refused():
    release("one", 1)
    bide(0, "pack", "one", "-o", "game.pack")
    write("cut.pack", Path("game.pack").read_bytes()[:-1])
    write("empty/notes.txt", "")
    for earlier, words in ("cut.pack", "cut short"), ("none", "none"), ("empty", "no script"), ("one/main.bide", "not a Bide bundle"):
        bide(2, "pack", "one", "--earlier", earlier, "-o", "new.pack")
        has("err", words)
    bide(2, "pack", "one", "-o", "one/main.bide")
    assert read("one/main.bide") == MAIN
    bide(2, "run", "main", "--bundle", "cut.pack")
    has("err", "cannot open cut.pack")


def test_an_earlier_script_that_never_compiled_is_passed_over():
    release("one", 1)
    release("two", 2)
    write("one/draft.bide", '"unclosed // a secret')
    bide(0, "pack", "two", "--earlier", "one", "-o", "game.pack")
    has("err", "draft.bide does not compile")
    assert b"secret" not in body_of("game.pack")


def test_the_independent_reader_reads_a_save_of_a_bundle():
    lines("one/main.bide", 'const LINES = [@"one", @"two"];', "for (line in LINES) wait(1);")
    bide(0, "pack", "one", "-o", "game.pack")
    bide(0, "run", "main", "--bundle", "game.pack", "--ticks", "1", "--save", "game.save")
    run(0, PROJECT / "tests/frozen/read_save.py", "game.save")
    has("out", "constant with no copy")
    has("out", "message of a bundle")


def test_mods_come_from_the_root_that_is_named():
    release("one", 1)
    bide(0, "pack", "one", "-o", "game.pack")
    lines("mods/extra.bide", 'import "npc/lib" as lib;', "print(lib.PAY);")
    bide(0, "run", "mods/extra.bide", "--root", "mods", "--bundle", "game.pack", "--stress")
    prints("1")
    lacks("err", "warning")
