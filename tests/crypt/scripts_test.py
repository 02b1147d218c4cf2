"""Puts Bide's own tools to Crypt's scripts."""
import json

import pytest

from harness import PROJECT, bide, found, lines_of, matches, read

DATA = PROJECT / "host-sample"
SCRIPTS = DATA / "scripts"
# Each test that drives conversations, its number of endings, and the scripts of which it must reach every line and option.
CONVERSATIONS = [
    ("gravedigger", 3, ["templates/gravedigger"]),
    ("widow", 1, ["templates/widow"]),
    ("ending", 2, ["rooms/belfry"]),
    ("speeches", 1, ["rooms/tomb", "rooms/cistern", "templates/king", "templates/rat", "lib/player"]),
    ("locked_door", 1, ["templates/door"]),
    ("heart_chest", 1, []),
]


@pytest.mark.parametrize("test, endings, scripts", CONVERSATIONS)
def test_every_path_of_a_conversation_ends_well(test, endings, scripts):
    bide(0, "explore", DATA / f"tests/{test}.bide", "--json")
    report = json.loads(read("out"))
    assert report["whole"] and len(report["endings"]) == endings
    files = tuple(f"{script}.bide" for script in scripts)
    assert [each for each in report["unreached"] if each["kind"] != "statement" and each["file"].endswith(files)] == []


def test_the_french_is_whole_and_every_text_has_an_id():
    bide(0, "lines", "check", SCRIPTS)
    assert len(lines_of("out")) == 1
    matches("out", r"^fr: \d+ translated .*, 0 missing, 0 stale, 0 malformed$")
    bide(0, "lines", "export", SCRIPTS, "-o", "lines.pot")
    assert [name for name in found('^msgctxt "(.*)"', "lines.pot") if (SCRIPTS / f"{name}.bide").exists()] == []


def test_the_words_of_the_scenes_and_the_program_have_texts():
    bide(0, "lines", "export", SCRIPTS, "-o", "lines.pot")
    wordings, ids = found('^msgid "(.*)"', "lines.pot"), found('^msgctxt "(.*)"', "lines.pot")
    notices = found(r'(?:notify\(|notices_\.of\(|\? |char\* \w+ = )"([A-Z<][^"]*)"', DATA / "play/play_screen.cpp")
    controls = [words for template in SCRIPTS.glob("templates/*") for words in found('controls: "(.*?)"', template)]
    titles = [title for scene in DATA.glob("scenes/*") for title in found("^title: (.*)", scene)]
    stones = [f"stone_{name}" for scene in DATA.glob("scenes/*") for name in found("words: (.*)}", scene)]
    assert notices and controls and titles and stones
    assert set(notices + controls + titles) <= set(wordings) and set(stones) <= set(ids)
