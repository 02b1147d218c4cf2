"""Catalogues, `--language` and ids."""
import os

import pytest

from harness import BIDE, bide, empty, has, lines, lines_of, prints, run, write

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset={}\\n"\n\n'


def entry(context, source, translation):
    return f'msgctxt "{context}"\nmsgid "{source}"\nmsgstr "{translation}"\n\n'


def test_a_language_falls_back_to_its_parent_and_to_the_source():
    lines("main.bide", 'item = {name: @"sword"};', ': "Take the {item.name}." @take;', ': "Bus";', ': "Only here";')
    write("locale/pt_BR.po", entry("main", "Bus", "Ônibus"))
    write("locale/pt.po", entry("take", "Get the {item.name}.", "Leva a {item.name}.") + entry("main", "sword", "espada")
          + entry("main", "Bus", "Autocarro"))
    bide(0, "run", "main.bide", "--language", "pt-br", "--stress")
    prints("Leva a espada.", "Ônibus", "Only here")
    empty("err")
    bide(0, "run", "main.bide", "--language", "pseudo")
    assert lines_of("out")[0] == "[Ţåķé ţĥé [šŵöŕð].]"
    bide(0, "run", "main.bide", "--language", "de")
    has("err", "warning: nothing is translated into de")
    bide(2, "run", "main.bide", "--language", "../x")


@pytest.mark.parametrize("language, files, shown", [
    ("fr_FR.UTF-8", "fr fr_FR", "fr_FR"), ("de_DE@euro", "de", "de"), ("sr_RS.UTF-8@latin", "sr sr_Latn", "sr_Latn"),
    ("ca_ES@valencia", "ca ca-ES-valencia", "ca-ES-valencia"), ("EN-X-Yarr", "en en-x-yarr", "en-x-yarr"),
    ("en-x-yarr", "en en-x", "en"), ("zh-CN", "zh_Hans zh_Hant", "zh_Hans"), ("zh_TW", "zh zh_Hans zh_Hant", "zh_Hant"),
    ("zh-Hans-HK", "zh_CN zh_HK zh_TW", "zh_CN"), ("zh-Hant-TW", "zh zh_CN zh_TW", "zh_TW"),
    ("zh-Hant-HK", "zh_HK zh_Hant", "zh_HK"), ("zh-HK", "zh zh_CN zh_TW", "zh_TW"), ("zh-TW", "zh_CN", "source")])
def test_languages_as_systems_and_tools_name_them(language, files, shown):
    lines("main.bide", ': "source";')
    for name in files.split():
        write(f"locale/{name}.po", entry("main", "source", name))
    bide(0, "run", "main.bide", "--language", language)
    prints(shown)


def test_fuzzy_is_a_whole_flag_on_either_kind_of_line():
    lines("main.bide", 'print(@"a", @"b", @"c");')
    write("locale/fr.po", "#, placeholders:fuzzy, fuzzy-checked\n" + entry("main", "a", "A") + "#= fuzzy\n" + entry("main", "b", "B")
          + "#,no-wrap,fuzzy\n" + entry("main", "c", "C"))
    bide(0, "run", "main.bide", "--language", "fr")
    prints("A b c")


def test_marks_of_direction_are_blanks_between_the_words_of_a_placeholder():
    lines("main.bide", 'n = 2; print(@"{n}");')
    write("locale/ar.po", entry("main", "{n}", "{<n> <,>plural<, >two< {>x{n<}}> other {y}<}".translate({60: 0x200E, 62: 0x200F})))
    bide(0, "run", "main.bide", "--language", "ar")
    prints("\u200fx2")
    empty("err")


def test_plurals_follow_the_language_of_their_words():
    write("bide.json", '{"language": "fr"}')
    lines("main.bide", 'for (n in [0, 3]) print("{n, plural, one {# chat} other {# chats}}" @cats);')
    write("locale/ru.po", entry("cats", "{n, plural, one {# chat} other {# chats}}", "{n, plural, few {# кота} other {# котов}}"))
    bide(0, "run", "main.bide")
    prints("0 chat", "3 chats")
    run(0, BIDE, "repl", "main.bide", "--language", "ru", typed=': "Hush."\n')
    prints("0 котов", "3 кота", "Hush.")


def test_a_bad_entry_falls_back_and_is_reported_once():
    lines("main.bide", 'x = 1; for (i in 0..2) { wait_ticks(1); print(@"a {x}", @"b", @"c", @"d", @"e", @"f"); }',
          *["// expect: a 1 b c d e F"] * 2)
    write("locale/fr.po", entry("main", "a {x}", "{Quit()}") + entry("main", "b", "{") + "#, fuzzy\n" + entry("main", "c", "C")
          + '#~ msgctxt "main"\n#~ msgid "d"\n#~ msgstr "D"\n' + entry("main", "e", "\\q") + entry("main", "f", "F"))
    bide(0, "test", "main.bide", "--language", "fr", "--stress")
    assert sorted(line.split("fr.po:")[1].split(":")[0] for line in lines_of("err")) == ["1", "19", "5"]


def test_a_stray_line_spoils_no_entry():
    lines("main.bide", 'print(@"a", @"b");')
    write("locale/fr.po", entry("main", "a", "A") + "\noops\n\n" + entry("main", "b", "B"))
    bide(0, "run", "main.bide", "--language", "fr")
    prints("A B")
    assert "expected msgctxt" in lines_of("err")[0]


@pytest.mark.parametrize("charset, encoding, line_end",
                         [("UTF-8", "utf-8-sig", "\r\n"), ("ISO-8859-1", "latin-1", "\n"), ("UTF-8", "utf-16", "\r")])
def test_catalogues_as_tools_save_them(charset, encoding, line_end):
    lines("main.bide", r'print(@"Say \"tea\"\t\{1\}");')
    text = HEADER.format(charset) + entry("main", r'"' + '\n' + r'"Say \"tea\"\t\\{1\\}', '"\n"Dis "\n"«thé» \\\\{1\\\\}')
    write("locale/fr.po", text.replace("\n", line_end).encode(encoding))
    bide(0, "run", "main.bide", "--language", "fr")
    prints("Dis «thé» {1}")


def test_a_save_holds_no_translation():
    lines("main.bide", '$item = @"Key"; $note = @"A {$item}"; wait_ticks(5); print($note);')
    write("locale/fr.po", entry("main", "Key", "Clé") + "".join(entry(f"id{n}", "x", "y") for n in range(50_000)))
    write("locale/de.po", entry("main", "Key", "Schlüssel"))
    bide(0, "run", "main.bide", "--ticks", "1", "--save", "plain")
    bide(0, "run", "main.bide", "--ticks", "1", "--save", "french", "--language", "fr")
    assert os.path.getsize("french") == os.path.getsize("plain")
    bide(0, "run", "main.bide", "--load", "french", "--language", "de")
    prints("A Schlüssel")


def test_check_takes_lines_and_finds_an_id_in_two_scripts():
    lines("a.bide", 'mira = CreateSprite("Mira"); n = 2;', 'mira: "{n, plural, other {#}}" @one #x;', ': "Hush.";',
          'print(Choose([@"Yes"]));')
    bide(0, "check", ".")
    lines("b.bide", ': "Again." @one;')
    bide(1, "check", ".")
    has("out", "[shared-id]")
