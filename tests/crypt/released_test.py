"""Plays on from saves of the released Crypt.

Version 1 made each file in released/ with F5, after as many frames of the walkthrough as its name says. They cannot be
made again from today's game, so never replace one.
"""
from pathlib import Path

import pytest

from harness import CRYPT, PROJECT, copy, empty, grep, has, lines, lines_of, run

SAVES = sorted((Path(__file__).parent / "released").glob("*.save"))
assert SAVES
LOG = lines_of(PROJECT / "tests/crypt/walkthrough.expected")


def frames_of(*steps):
    """The keys that are held in each frame."""
    frames = []
    for count, *keys in filter(None, (step.split("#")[0].split() for step in steps)):
        frames += [" ".join(keys), ""] if count == "tap" else [" ".join(keys)] * int(count)
    return frames


WALKTHROUGH = frames_of(*lines_of(PROJECT / "host-sample/walkthrough.txt"))
# At these frames Osric has just come into the cloister and the belfry. He goes back down the stairs, and comes in again.
DETOURS = {
    1246: frames_of("15 up", "25", "11 down", "18", "1 right down"),
    4068: frames_of("5", "15 down", "25", "11 up", "18", "1 right up", "10"),
}
# He does not then stand for these, or Maud would have walked on into his way.
LEFT_OUT = range(1246, 1256)


def play(code, frames, *flags):
    lines("steps.txt", *(f"1 {keys}" for keys in frames))
    run(code, CRYPT, "--headless", "--replay", "steps.txt", "--save-file", "quick.save", *flags)


def load(name):
    """Gives the frame of the save, which F9 then loads."""
    copy(Path(__file__).parent / "released" / name, "quick.save")
    return int(name.split("-")[0])


def rest_of_the_walkthrough(first, last=len(WALKTHROUGH)):
    frames = []
    for frame in range(first, last):
        frames += DETOURS.get(frame, []) + ([] if frame in LEFT_OUT else [WALKTHROUGH[frame]])
    return frames


def after_f9(frames):
    return [f"f9 {frames[0]}", *frames[1:]]


@pytest.mark.parametrize("name", [save.name for save in SAVES])
def test_a_released_save_is_won_with_a_return_to_earlier_rooms(name):
    first = load(name)
    play(0, after_f9(rest_of_the_walkthrough(first)))
    empty("err")
    story = grep("^(?!== |hash )", "out")
    assert story == [line for line in LOG if not line.startswith("== ")][-len(story):]
    assert len(grep("^== The Belfry", "out")) == (2 if first < 4068 else 0)


def test_osric_can_die_in_the_room_of_a_released_save():
    for name in "47-opening.save", "329-mudge.save":
        play(1, after_f9(WALKTHROUGH[load(name):590]) + [""] * 1500, "--lines")
        has("out", "Osric: Dead again.")
        assert lines_of("err") == ["The game was not won."]


def test_a_released_save_is_translated_from_the_next_room_on():
    play(1, after_f9(rest_of_the_walkthrough(load("1235-stairs.save"), 1500)), "--lines", "--language", "pseudo")
    assert len(lines_of("out")) > 10 and grep("^(?!hash ).*[a-z]", "out") == []


def test_a_new_game_is_won_with_the_same_returns_and_finds_the_slain_where_they_lay():
    play(0, rest_of_the_walkthrough(0))
    empty("err")
    play(1, WALKTHROUGH[:1246] + DETOURS[1246][:40], "--dump")
    has("out", "room tomb")
    assert len(grep("^entity skeleton .* health 0/3", "out")) == 2
