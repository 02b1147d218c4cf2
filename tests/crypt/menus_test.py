"""Works Crypt's title and pause menu by keys, and changes its language."""
import os

import pytest

from harness import (CRYPT, PROJECT, copy, empty, finish, found, grep, has, identical, lacks, lines, lines_of,
                     make_folders, matches, read, run, start, wait_until, write)

DATA = PROJECT / "host-sample"
# The opening's first line is then half typed.
IN_A_LINE = "120"


def pick(position):
    """The steps that answer a page whose first option is selected."""
    return ["tap down"] * position + ["tap enter"]


SAVE, LOAD, LANGUAGE, VOLUME, QUIT = (["tap escape", *pick(position)] for position in range(1, 6))


def play(*steps, flags=()):
    """Gives the state that the steps end in, but for its hash, in which the menus' processes count."""
    lines("steps.txt", *steps)
    run(1, CRYPT, "--headless", "--replay", "steps.txt", "--save-file", "quick.save", "--dump", *flags)
    return found(r"(?s)^frame \d*$.*(?=^hash )", "out")[0]


def page():
    return [line.strip() for line in found(r"(?s)^menu .*(?=^hash )", "out")[0].splitlines()]


def test_the_title_holds_the_game_at_its_first_frame():
    play("50", "tap escape", "tap f5", "5 r", flags=["--title"])
    has("out", "frame 0\n")
    has("out", "title The Late Sir Osric\n")
    assert page() == ["menu", "> New game", "Load", "Language", "Volume", "Quit"]
    assert not os.path.exists("quick.save")
    assert play("50", "1 enter", IN_A_LINE, flags=["--title"]) == play(IN_A_LINE)


def test_only_a_plain_start_in_a_window_shows_the_title():
    def shows_title(*flags):
        game = start(CRYPT, "--save-file", "quick.save", "--dump", "--debug", "0", *flags,
                     env={"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})
        # By then the window is open, and takes the signal as a request to close.
        wait_until(lambda: "Debugging" in read("err"))
        game.terminate()
        finish(game, 0)
        has("out", "room tomb")
        return bool(grep("^title ", "out"))

    assert shows_title()
    assert not shows_title("--record", "steps.txt")


@pytest.mark.parametrize("flags", [[], ["--stress"]])
def test_the_game_stands_still_under_the_menu(flags):
    for before in [IN_A_LINE], ["3", "tap tab", "30 right"]:
        assert play(*before, "tap escape", "20 left", "3 r", "tap tab", "1 escape", "9", flags=flags) == play(*before, "9")


def test_the_walkthrough_wins_with_a_pause_before_each_part():
    write("steps.txt", read(DATA / "walkthrough.txt").replace("\n\n# ", "\ntap escape\n7\n1 escape\n# "))
    run(0, CRYPT, "--headless", "--replay", "steps.txt")
    assert lines_of("out")[:-1] == lines_of(PROJECT / "tests/crypt/walkthrough.expected")


@pytest.mark.parametrize("flags", [[], ["--stress"]])
def test_a_slot_loads_into_the_game_and_not_the_menu(flags):
    saved = play(IN_A_LINE, *SAVE, *pick(1), flags=flags)
    assert saved == play(IN_A_LINE, "1")
    # The key that picked the slot is still down, and must not turn the page.
    assert play("tap down", "tap enter", "tap down", "2 enter", flags=["--title", *flags]) == saved


def test_a_quick_save_under_the_menu_loads_into_the_game():
    play(IN_A_LINE, "tap escape", "tap f5")
    assert play("tap f9") == play(IN_A_LINE, "2")


def test_a_rewind_stops_at_a_game_that_was_loaded_from_the_title():
    play(IN_A_LINE, "tap f5")
    assert play("tap f9", "9 r", flags=["--title"]) == play(IN_A_LINE)


def test_slots_show_their_room_and_time_played():
    write("quick-3.save", "not a save")
    play("130", "tap f5", "3600", "tap escape", "600", *pick(1), *pick(0), *LOAD, flags=["--room", "cloister"])
    assert page() == ["menu Load a game", "> Slot 1: The Cloister, 1:02", "Slot 2: empty", "Slot 3: damaged",
                      "Quick save: The Cloister, 0:02", "Back"]


def test_overwriting_asks_first():
    write("quick-1.save", "precious")
    play(*SAVE, *pick(0))
    assert page() == ["menu Slot 1 is in use. Overwrite it?", "> No", "Yes"]
    for refusal in "tap enter", "tap escape":
        play(*SAVE, *pick(0), refusal)
        assert page()[0] == "menu Save the game" and read("quick-1.save") == "precious"
    play(*SAVE, *pick(0), *pick(1), *LOAD)
    assert page()[1] == "> Slot 1: The Tomb, 0:00"


def test_a_failed_write_or_load_says_why_and_loses_nothing():
    make_folders("quick-1.save")
    assert play(IN_A_LINE, *SAVE, *pick(0), *pick(1)) == play(IN_A_LINE, "1")
    play(*SAVE, *pick(0), *pick(1))
    matches("err", r"quick-1\.save: it is a folder")
    write("quick-2.save", "not a save")
    after = play(IN_A_LINE, *LOAD, *pick(1), "tap escape", "tap escape")
    matches("err", r"quick-2\.save: ")
    assert after == play(IN_A_LINE, "1")


def test_quitting_asks_first_and_waits_for_a_write():
    play("tap f5", *QUIT, *pick(0), "tap escape", "50")
    has("out", "frame 53\n")
    play("9", *QUIT, "tap down", "1 f5 enter", "50")
    has("out", "frame 9\n")
    play("tap f9")
    has("out", "frame 11\n")


def test_the_language_changes_in_the_middle_of_a_line_and_is_kept_beside_the_saves():
    play(IN_A_LINE, "tap f5", *LANGUAGE)
    assert page() == ["menu Choose a language", "> English", "Français", "Back"]
    play(IN_A_LINE, *LANGUAGE, *pick(1), *pick(1), "tap up", "tap enter")
    assert page()[0] == "menu Pause"
    typed, whole = found(r"^dialogue \((\d+) of (\d+) shown\) : Chaque nuit", "out")[0]
    assert 0 < int(typed) < int(whole)
    assert read("quick.settings") == "volume 50\nlanguage fr\n"
    assert "Chaque nuit" in play("tap f9")
    play(*VOLUME, flags=["--language", "en"])
    assert page() == ["menu Set the volume", "0%", "25%", "> 50%", "75%", "100%", "Back"]


def test_a_bad_setting_is_named_and_the_rest_are_taken():
    write("quick.settings", "\ufeffvolume 900\r\nlanguage FR\r\n")
    assert "Chaque nuit" in play(IN_A_LINE)
    matches("err", r"quick\.settings:1: .*volume 900")


def test_the_settings_never_take_the_place_of_the_save():
    lines("steps.txt", "tap f5", *VOLUME, "tap enter", "tap f9")
    run(1, CRYPT, "--headless", "--replay", "steps.txt", "--save-file", "game.settings")
    assert lines_of("err") == ["The game was not won."] and read("game.settings.settings") == "volume 75\n"


def test_a_headless_run_touches_no_user_folder():
    make_folders("home")
    lines("steps.txt", "tap f5", *SAVE, *pick(0), *LANGUAGE, *pick(1), "tap up", "tap enter")
    run(1, CRYPT, "--headless", "--replay", "steps.txt", "--dump", env={"HOME": "home", "XDG_DATA_HOME": "home"})
    has("out", "Le Tombeau, 0:00")
    assert os.listdir("home") == []


def test_an_unknown_language_is_refused_with_those_that_there_are():
    run(2, CRYPT, "--headless", "--frames", "1", "--language", "tlh")
    has("err", 'there is no language "tlh"; there are en, fr, pseudo')
    assert "Chaque nuit" in play(IN_A_LINE, flags=["--language", "FR_ca"])


def test_the_walkthrough_is_the_same_game_in_every_language():
    hashes = set()
    for language in "en", "fr", "pseudo":
        run(0, CRYPT, "--headless", "--replay", DATA / "walkthrough.txt", "--lines", "--language", language)
        empty("err")
        hashes.add(lines_of("out")[-1])
        os.rename("out", language)
    assert len(hashes) == 1
    has("en", "Mudge leans on his spade.\n  How do I get out?\n  Am I very dead?\n  Carry on, Mudge.\n> How do I get out?\n")
    has("fr", "Maud: Il y avait une oie, Osric.")
    has("fr", "== Le Beffroi ==")
    assert grep("[a-zA-Z]", "pseudo") == [hashes.pop()]


def test_scripts_with_no_menus_ignore_escape():
    for folder in "scripts", "scenes":
        copy(DATA / folder, folder)
    os.rename("scripts/ui", "elsewhere")
    play("20", flags=["--data", "."])
    os.rename("out", "plain")
    play("tap escape", "18", flags=["--data", ".", "--title"])
    identical("plain", "out")
    lacks("err", "ui/")
