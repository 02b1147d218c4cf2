"""Drives the scene editor with the recordings in editor/.

A recording's `#>` comments are the lines that it must print, in which * stands for any text. Each starts in a fresh
copy of editor/data, on hall.yaml, where the centre of a tile is at the pixel 274 + 32 * column, 162 + 32 * row.
"""
import fnmatch
import os
import re
import subprocess

import pytest

from harness import (CRYPT, PROJECT, copy, empty, found, grep, has, holds, identical, joined, lines, lines_of, prints,
                     read, run, write)

RECORDINGS = PROJECT / "tests/crypt/editor"
ORIGINAL = RECORDINGS / "data/scenes"
WITHOUT_LEFT_URN = "13,16d"


@pytest.fixture(autouse=True)
def fresh_data(empty_folder):
    copy(RECORDINGS / "data", ".")


def edit(code, recording, *flags):
    run(code, CRYPT, "--data", ".", "--edit", "scenes/hall.yaml", "--headless", "--replay", recording, *flags)


def replay(name):
    recording = RECORDINGS / f"{name}.txt"
    edit(0, recording, "--save-file", "player.save")
    empty("err")
    wanted = ["Opened hall.yaml", *found("^#> (.*)", recording)]
    for index, (pattern, line) in enumerate(zip(wanted, lines_of("out"))):
        if fnmatch.fnmatchcase(line, pattern):
            wanted[index] = line
    prints(*wanted)


def hall(changes):
    """The original hall.yaml, changed by these sed commands."""
    return subprocess.check_output(["sed", changes, ORIGINAL / "hall.yaml"], encoding="utf-8")


def is_hall(scene, changes=""):
    holds(f"scenes/{scene}.yaml", hall(changes))


def has_gained(*fields):
    """Checks that hall.yaml has gained one entity, with a UUID of its own and then these lines."""
    [new_id] = [line for line in grep("- id:", "scenes/hall.yaml") if line not in lines_of(ORIGINAL / "hall.yaml")]
    assert re.fullmatch("  - id: [0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", new_id)
    holds("scenes/hall.yaml", read(ORIGINAL / "hall.yaml") + joined(new_id, *(f"    {field}" for field in fields)))


def test_paint():
    replay("paint")
    is_hall("hall", "5s/\\.\\{6\\}/######/; 9,10s/\\.\\.\\./~~~/")


def test_select():
    replay("select")


def test_move():
    replay("move")
    is_hall("hall",
            "s/x: 2.5, y: 2.5/x: 3.5, y: 3.5/; s/x: 5.5, y: 2.5/x: 6.5, y: 3.5/; s/x: 8.5, y: 5.5/x: 8, y: 5.75/")


def test_shortcuts_go_by_label():
    replay("french_keyboard")


def test_pan_and_zoom():
    replay("pan_and_zoom")


def test_create():
    replay("create")
    has_gained("template: urn", "transform: {x: 4.5, y: 4.5}")


def test_duplicate():
    replay("duplicate")
    has_gained("name: left urn", "template: urn", "transform: {x: 3.5, y: 2.5}")


def test_each_run_makes_other_uuids():
    replay("duplicate")
    os.rename("scenes/hall.yaml", "first.yaml")
    copy(ORIGINAL / "hall.yaml", "scenes")
    replay("duplicate")
    assert read("first.yaml") != read("scenes/hall.yaml")


def test_delete():
    replay("delete")
    is_hall("hall", "13,20d")


def test_properties():
    replay("properties")
    is_hall("hall", r"16s/$/\n    sprite: null\n    health: {}/;"
                    r"20s/$/\n    sprite: {visible: false, opacity: 0.5}/;"
                    r'21s/$/\n    name: "Kafé"/; s/x: 8.5/x: 7/')


def test_arguments():
    replay("arguments")
    is_hall("hall", '23s/$/\\n    script:\\n      arguments: {opens: "12", range: null}/')


def test_bad_values():
    replay("bad_values")
    is_hall("hall")


def test_scene_properties():
    replay("scene_properties")
    is_hall("hall", "2s|Hall|Great Hall\\nscript: rooms/hall|; 11d")


def test_undo():
    replay("undo")


def test_undo_after_save():
    replay("undo_after_save")
    is_hall("hall")


def test_play():
    lines("player.save", "the player's own")
    replay("play")
    is_hall("hall")
    holds("player.save", "the player's own\n")
    assert read("player.save.editor")


def test_play_with_a_broken_script():
    lines("scripts/main.bide", "var = ;")
    replay("play_with_a_broken_script")


def test_a_script_error_fails_a_headless_run():
    lines("scripts/main.bide", 'wait_ticks(1); throw "a curse";')
    edit(1, RECORDINGS / "play.txt")
    has("err", "a curse")


def test_processes():
    lines("scripts/main.bide", "fn nap() {", '    lock("Dawn");', "}", "pause(spawn nap());", "race {",
          '    lock("Bell");', '    Say("", "Hush.");', "}")
    replay("processes")


def test_changed_on_disk():
    copy("scenes/hall.yaml", "player.save.editor")
    replay("changed_on_disk")
    identical("scenes/hall.yaml", "player.save.editor")


def test_save_as():
    replay("save_as")
    is_hall("cellar", WITHOUT_LEFT_URN)
    is_hall("hall")
    identical(ORIGINAL / "yard.yaml", "scenes/yard.yaml")


def test_comments():
    comments = "1s/^/# The hall.\\n/; 14s/$/  # Cracked./; 17s/^/  # Whole.\\n/"
    write("scenes/hall.yaml", hall(comments))
    replay("comments")
    is_hall("cellar", '14s/left urn/"Łζжաქ"/;' + comments)
    holds("scenes/hall.yaml", hall(f"{comments}; {WITHOUT_LEFT_URN}") + '# On the deleted "left urn":\n# Cracked.\n')


def test_replace():
    replay("replace")
    is_hall("yard")


def test_failed_save():
    replay("failed_save")
    is_hall("hall")


def test_open():
    replay("open")


def test_open_during_play():
    replay("open_during_play")


def test_open_broken():
    write("scenes/broken.yaml", hall("15s/urn/vase/"))
    replay("open_broken")
    is_hall("hall", WITHOUT_LEFT_URN)


def test_unsaved_edits():
    replay("unsaved_edits")
    is_hall("hall")
    assert "title: Attic" in lines_of("scenes/attic.yaml")
    


def test_quit_during_play():
    replay("quit_during_play")
    is_hall("hall")


def test_quit_during_a_drag():
    replay("quit_during_a_drag")
