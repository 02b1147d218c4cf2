"""Plays Crypt from recordings, as a player would."""
import os
import signal
from pathlib import Path

import pytest

from harness import (CRYPT, PROJECT, copy, empty, finish, found, identical, jq, lacks, lines, lines_of, matches, read,
                     remove, run, start, wait_until, write)

DATA = PROJECT / "host-sample"
WALKTHROUGH = DATA / "walkthrough.txt"


def exits(code, *arguments):
    """Runs the game with no window, and checks its exit code."""
    run(code, CRYPT, "--headless", *arguments)


def state_after(file, *steps):
    """Plays these steps, and writes the state that they end in to the file."""
    lines("steps.txt", *steps)
    exits(1, "--replay", "steps.txt", "--save-file", "quick.save", "--dump")
    write(file, found(r"(?s)^frame \d*$.*", "out")[0])
    matches(file, "^hash ")


def differ(one, other):
    assert read(one) != read(other)


def middle_of_a_line():
    """The number of frames after which the opening's first line is half typed."""
    for frames in range(5, 900, 10):
        exits(1, "--frames", str(frames), "--dump")
        if any(int(typed) + 2 < int(whole) for typed, whole in found(r"dialogue \((\d+) of (\d+)", "out")):
            return str(frames)
    pytest.fail("the game does not open with a line")


def test_walkthrough_wins():
    exits(0, "--replay", WALKTHROUGH, "--threads", "4")
    empty("err")
    assert lines_of("out")[:-1] == lines_of(PROJECT / "tests/crypt/walkthrough.expected")
    matches("out", "^hash [0-9a-f]{16}$")


def test_threads_change_nothing():
    exits(0, "--replay", WALKTHROUGH, "--threads", "1")
    os.rename("out", "alone")
    for threads in ("2", "8"):
        exits(0, "--replay", WALKTHROUGH, "--threads", threads)
        identical("alone", "out")


def test_saving_after_every_frame_changes_nothing():
    exits(0, "--replay", WALKTHROUGH)
    os.rename("out", "plain")
    exits(0, "--replay", WALKTHROUGH, "--stress")
    identical("plain", "out")


def test_a_recording_that_is_cut_short_does_not_win():
    steps = lines_of(WALKTHROUGH)
    lines("half.txt", *steps[:len(steps) // 2])
    exits(1, "--replay", "half.txt")
    matches("err", "not won")


def test_a_recorded_run_plays_the_same():
    exits(0, "--replay", WALKTHROUGH, "--record", "again.txt")
    os.rename("out", "first")
    exits(0, "--replay", "again.txt")
    identical("first", "out")


def test_a_save_in_the_middle_of_a_line_loads():
    frames = middle_of_a_line()
    state_after("saved", frames, "tap f5")
    matches("saved", "^dialogue ")
    state_after("later", frames, "tap f5", "tap e", "tap e", "200")
    differ("saved", "later")
    state_after("loaded", frames, "tap f5", "tap e", "tap e", "200", "tap f9")
    identical("saved", "loaded")
    state_after("in_a_new_process", "tap f9")
    identical("saved", "in_a_new_process")


def test_rewinding_goes_back_two_frames_at_a_time():
    state_after("early", "100")
    state_after("rewound", "100", "tap tab", "98 right", "50 r")
    identical("early", "rewound")
    state_after("by_the_other_key", "100", "tap tab", "98 right", "50 pageup")
    identical("early", "by_the_other_key")
    state_after("start", "# Nothing.")
    state_after("too_far", "20", "50 r")
    identical("start", "too_far")


def test_a_damaged_save_leaves_the_game_as_it_was():
    state_after("saved", "300", "tap f5")
    os.truncate("quick.save", os.path.getsize("quick.save") - 20)
    state_after("untouched", "52")
    state_after("refused", "40", "tap f9", "10")
    matches("err", "quick\\.save")
    identical("untouched", "refused")


def test_an_error_spoils_a_win():
    lines("quick.save", "not a save")
    lines("steps.txt", read(WALKTHROUGH), "tap f9")
    exits(1, "--replay", "steps.txt", "--save-file", "quick.save")
    matches("err", "quick\\.save")
    lacks("err", "not won")


def test_bad_recordings_are_refused():
    write("steps.txt", "10\r\n# A comment.\r\n5 rihgt\r\n")
    exits(2, "--replay", "steps.txt")
    matches("err", "steps.txt:3: there is no key 'rihgt'")
    exits(2, "--replay", "missing.txt")
    matches("err", "missing\\.txt")


def test_recordings_art_and_templates_read_the_same_however_they_are_saved():
    lines("clean.txt", "# Café.", "20", "tap tab", "9 right")
    exits(1, "--replay", "clean.txt", "--dump", "--screenshot", "clean.png")
    os.rename("out", "clean")
    for folder in "scripts", "scenes", "art":
        copy(DATA / folder, folder)
    for convert in (lambda text: text.replace("\n", "\r"), lambda text: text.encode("utf-16")):
        write("steps.txt", convert(read("clean.txt")))
        write("art/palette.txt", convert(read(DATA / "art/palette.txt")))
        exits(1, "--data", ".", "--replay", "steps.txt", "--dump", "--screenshot", "picture.png")
        identical("clean", "out")
        identical("clean.png", "picture.png")
        write("scripts/templates/egg.bide", convert('\nfn components() {\n    return {base: "hen"};\n}\n'))
        exits(2, "--data", ".", "--frames", "1")
        matches("err", 'egg\\.bide:3: there is no template "hen"')
        remove("scripts/templates/egg.bide")
    write("steps.txt", read("clean.txt").encode("cp1252"))
    exits(2, "--replay", "steps.txt")
    matches("err", "steps.txt:1: this is not UTF-8")


def test_bad_options_are_refused():
    exits(2)
    matches("err", "needs --replay or --frames")
    exits(2, "--frames", "-1")
    exits(2, "--frames", "1", "--threads", "0")
    exits(2, "--frames", "1", "--fly")
    exits(2, "--frames", "1", "--data", "missing")
    exits(2, "--frames", "1", "--record", "missing/steps.txt")
    exits(2, "--frames", "1", "--screenshot", "missing/picture.png")
    exits(2, "--frames", "1", "--room", "attic")
    matches("err", "attic\\.yaml")


def test_a_script_with_a_mistake_is_named():
    for folder in "scripts", "scenes":
        copy(DATA / folder, folder)
    lines("scripts/main.bide", "", "let = ;")
    exits(2, "--frames", "1", "--data", ".")
    matches("err", "main\\.bide:2:")


def test_a_knight_needs_no_name_and_his_room_no_script():
    copy(DATA / "scripts", "scripts")
    lines("scenes/cell.yaml", "version: 1", "tiles: |", "  ......", "entities:",
          "  - {id: 00000000-0000-4000-8000-000000000001, template: knight, transform: {x: 1, y: 0.5}}")
    lines("steps.txt", "13 right")
    exits(1, "--data", ".", "--room", "cell", "--replay", "steps.txt", "--dump")
    assert lines_of("err") == ["The game was not won."]
    matches("out", r"^entity knight \(knight\) at 2\.00 0\.50")


def test_a_screenshot_is_a_png_of_the_frame():
    exits(0, "--frames", "0", "--screenshot", "first.png")
    exits(0, "--frames", "200", "--screenshot", "later.png")
    # The signature, and a header that says 960 by 540.
    assert Path("later.png").read_bytes()[:24].hex() == "89504e470d0a1a0a0000000d49484452000003c00000021c"
    differ("first.png", "later.png")
    exits(0, "--edit", "--frames", "1", "--screenshot", "editor.png")
    differ("editor.png", "later.png")


def test_a_window_shows_what_a_headless_run_does():
    lines("steps.txt", "10", "tap tab", "10 right")
    exits(1, "--replay", "steps.txt", "--screenshot", "headless.png")
    run(0, CRYPT, "--replay", "steps.txt", "--frames", "22", "--screenshot", "window.png", env={"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})
    identical("headless.png", "window.png")


def test_no_display_is_explained():
    run(2, CRYPT, env={"SDL_VIDEODRIVER": "none"})
    matches("err", "cannot open a window.*--headless")


def test_the_description_of_the_host_is_current():
    run(0, CRYPT, "--describe")
    identical(DATA / "host.json", "out")


def test_a_trace_follows_the_game_from_one_vm_to_the_next():
    exits(1, "--frames", "200", "--trace", "plain.json")
    exits(1, "--frames", "200", "--trace", "stressed.json", "--stress")
    identical("plain.json", "stressed.json")
    assert jq('any(.traceEvents[]; .args.call == "Fade" and .args.woken_by)', "plain.json") == "true"
    exits(2, "--frames", "1", "--trace", "missing/trace.json")
    matches("err", "cannot write missing/trace.json")


def test_a_signal_leaves_a_whole_trace_and_recording():
    for sent in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        game = start(CRYPT, "--headless", "--frames", "1000000000", "--trace", "trace.json", "--record", "steps.txt")
        wait_until(lambda: os.path.exists("trace.json") and "woken_by" in read("trace.json"))
        game.send_signal(sent)
        finish(game, -sent)
        assert jq(".traceEvents | length > 2", "trace.json") == "true"
        matches("steps.txt", "^[0-9]+$")
        remove("steps.txt", "trace.json")


def test_files_may_go_to_pipes_and_have_brackets():
    exits(0, "--frames", "200", "--trace", "[a,b]", "--record", "[c]", "--screenshot", "[]")
    exits(1, "--frames", "200", "--trace", "/dev/stdout")
    identical("out", "[a,b]")
    exits(0, "--frames", "200", "--screenshot", "/dev/stdout")
    identical("out", "[]")
    os.mkfifo("pipe")
    reader = start("sh", "-c", "exec cat pipe >piped")
    exits(1, "--frames", "200", "--record", "pipe")
    finish(reader, 0)
    identical("piped", "[c]")
