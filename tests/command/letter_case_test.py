"""`upper` and `lower` against Python's own, on every character."""
import sys
import unicodedata
from pathlib import Path

import pytest

from harness import PROJECT, bide, lines_of


@pytest.mark.skipif(f"Database {unicodedata.unidata_version}," not in (PROJECT / "base/case_tables.hpp").read_text(),
                    reason="this Python has another version of Unicode")
def test_every_character_alone_and_beside_a_sigma():
    everything = map(chr, range(0x80, sys.maxunicode + 1))
    characters = [each for each in everything if unicodedata.category(each) not in ("Cn", "Co", "Cs", "Cc", "Zl", "Zp")]
    # Ideographs and syllables have no case, and most of the characters are those.
    letters = [each for index, each in enumerate(characters) if unicodedata.category(each) != "Lo" or index % 50 == 0]
    alone = " ".join(characters) + " azAZ"
    beside = " ".join(f"{each}Σ A{each}Σ AΣ{each}b" for each in [*letters, *"aZ1'.:-"])
    Path("main.bide").write_text(f'print(upper("{alone}")); print(lower("{alone}")); print(lower("{beside}"));')
    bide(0, "run", "main.bide")
    assert [line.split(" ") for line in lines_of("out")] == [
        text.split(" ") for text in (alone.upper(), alone.lower(), beside.lower())]
