"""`bide lines`, with gettext's own tools and Python's csv module as second opinions."""
import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import (BIDE, PROJECT, append, bide, copy, empty, found, has, holds, jq, lacks, lines, prints, read, run,
                     start, wait_until, write)
from language_test import entry
from lsp_test import asks, greet, hears, messages, opens, serves

GATE = '''mira = CreateSprite("Mira");
// She is cross,
// and tired.
mira: "You owe {args, select, other {me}} {2, plural, one {a coin} other {# coins}}." @debt #angry #voice:low;
: "=1+1, \\"he\\" said;\\nthen \\{left\\}."; // Not for translators.
print(@"Potion");
'''
DEBT = "You owe {args, select, other {me}} {2, plural, one {a coin} other {# coins}}."
FRENCH = ["Tu me dois {2, plural, one {# pièce} other {# pièces}}.", '- « 2 », dit-il ; "puis"\n\\{partit\\}.', "'Tis"]
SHOWN = ["Mira: Tu me dois 2 pièces.", '- « 2 », dit-il ; "puis"', "{partit}.", "'Tis"]


def rows_of(file):
    return list(csv.reader(io.StringIO(read(file).removeprefix("\ufeff"), newline="")))


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def translated_rows():
    write("gate.bide", GATE)
    bide(0, "lines", "export", ".", "-o", "sheet.csv")
    rows = rows_of("sheet.csv")
    for row, translation in zip(rows[1:], FRENCH):
        row[-1] = translation
    return rows


def imports(code, sheet, *flags):
    write("sheet.csv", sheet)
    bide(code, "lines", "import", "sheet.csv", "-o", "locale/fr.po", *flags)


def plays_in_french(*shown):
    bide(0, "run", "gate.bide", "--language", "fr")
    prints(*shown)
    empty("err")


def passes_msgfmt(file):
    run(0, "msgfmt", "--check", "-o", "checked.mo", file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tag_adds_ids_and_changes_nothing_else(encoding):
    source = ('who = "É";\r\nwho: "Hi" #a ;  // "no"\n: "Hi";\r: `\n  two\r\n  rows\r\n  `;\r\n'
              'print("plain", @"{who}", "x" @kept);')
    write("a b.bide", source.encode(encoding))
    bide(0, "lines", "tag", "a b.bide")
    prints("4 lines tagged, 0 translations moved")
    tagged = Path("a b.bide").read_bytes()
    ids = re.findall(r" @ab_[0-9a-f]{6}", tagged.decode(encoding))
    assert len(set(ids)) == 4
    assert re.sub("|".join(ids), "", tagged.decode(encoding)) == source
    assert tagged.decode(encoding).encode(encoding) == tagged
    bide(0, "lines", "tag", ".")
    prints("0 lines tagged, 0 translations moved")
    assert Path("a b.bide").read_bytes() == tagged
    write("a b.bide", source.encode(encoding))
    bide(0, "lines", "tag", ".")
    assert Path("a b.bide").read_bytes() == tagged


def test_tag_keeps_equal_texts_equal():
    lines("a.bide", 'print(@"Potion" in [@"Potion"]); // expect: true', ': "Potion"; // expect: Potion')
    bide(0, "lines", "tag", ".")
    prints("1 line tagged, 0 translations moved")
    has("err", "a.bide:1: this Text gets no id")
    bide(0, "test", "a.bide")


def test_tag_leaves_a_broken_file_alone_and_avoids_its_ids():
    lines("a.bide", ': "Hi";')
    bide(0, "lines", "tag", ".")
    broken = read("a.bide") + ': "Oh" +;\n: "Well";\n'
    write("b.bide", broken)
    lines("a.bide", ': "Hi";', 'print(@"Take {@"it"}" @outer);')
    bide(2, "lines", "tag", ".")
    has("err", "b.bide:2")
    has("err", "a.bide:2: a Text inside another gets no id")
    holds("b.bide", broken)
    assert len({*found(r"@a_\w+", "a.bide"), *found(r"@a_\w+", "b.bide")}) == 2


def test_translations_and_saves_follow_the_ids():
    lines("game/npc/mira.bide", 'fn talk() { : "Hi"; : "Bye"; : "Hi"; }')
    lines("game/main.bide", 'import "npc/mira" as mira;', "mira.talk();", ': "Hi";')
    write("game/locale/fr.po", "# Informal.\n" + entry("npc/mira", "Hi", "Salut") + entry("main", "Hi", "Bonjour")
          + "#, fuzzy\n" + entry("npc/mira", "Bye", "Adieu") + '#~ msgctxt "old"\n#~ msgid "a"\n#~ msgstr "b"\n\n# The end.\n')
    bide(0, "run", "game/main.bide", "--ticks", "40", "--save", "old.save")
    bide(0, "lines", "tag", "game/npc/mira.bide")
    prints("3 lines tagged, 3 translations moved")
    assert sorted(found('^msgctxt "(.*)"', "game/locale/fr.po")) == sorted(["main", *found(r"@(\w+)", "game/npc/mira.bide")])
    for kept in "# Informal.", "#, fuzzy", '#~ msgstr "b"', "# The end.":
        has("game/locale/fr.po", kept)
    passes_msgfmt("game/locale/fr.po")
    write("game/npc/mira.bide", read("game/npc/mira.bide").replace("; }", '; : "New"; }'))
    bide(0, "run", "game/main.bide", "--load", "old.save", "--language", "fr")
    prints("Salut", "New", "Bonjour")


def test_nothing_is_rewritten_while_a_catalogue_would_lose_an_entry():
    sheet = as_csv(translated_rows())
    broken = entry("gate", "Potion", "Philtre") + 'msgctxt "debt"\nmsgid "a"\nmsgstr "no end\n'
    write("locale/fr.po", broken)
    bide(2, "lines", "tag", ".")
    has("err", "locale/fr.po:7: this string has no closing quote")
    imports(2, sheet)
    holds("gate.bide", GATE)
    holds("locale/fr.po", broken)


def test_the_sheet_has_every_column_and_no_formula():
    write("gate.bide", GATE + '// @here\nprint(@"+1", @" -1", @"\'=1", @"");\n')
    bide(0, "lines", "export", ".", "-o", "sheet.csv")
    prints("6 lines, 15 words")
    assert rows_of("sheet.csv") == [
        ["id", "speaker", "text", "tags", "place", "comment", "translation"],
        ["debt", "mira", DEBT, "#angry #voice:low", "gate.bide:4", "She is cross,\nand tired.", ""],
        ["", "", "'=1+1, \"he\" said;\nthen \\{left\\}.", "", "gate.bide:5", "", ""],
        ["", "", "Potion", "", "gate.bide:6", "", ""],
        ["", "", "'+1", "", "gate.bide:8", "'@here", ""],
        ["", "", "' -1", "", "gate.bide:8", "", ""],
        ["", "", "''=1", "", "gate.bide:8", "", ""]]
    imports(0, as_csv([row[:-1] + [row[2] if row[-1] == "" else row[-1]] for row in rows_of("sheet.csv")]))
    assert found('^msgstr "(.+)"', "locale/fr.po")[-3:] == ["+1", " -1", "'=1"]
    bide(0, "lines", "check", ".")
    prints("fr: 6 translated (15 words), 0 missing, 0 stale, 0 malformed")


FORMS = {
    "plain": as_csv,
    "semicolons and a mark": lambda rows: as_csv(rows, delimiter=";").encode("utf-8-sig"),
    "tabs in UTF-16": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "a sep line": lambda rows: "sep=:\r\n" + as_csv(rows, delimiter=":"),
    "a title and empty rows": lambda rows: as_csv([["Gate; id, text"], [], rows[0], [""] * 7, *rows[1:], [], [" "]]),
    "other headings": lambda rows: as_csv([[f" {cell.upper()} " for cell in rows[0][:-1]] + ["FR"], *rows[1:]]),
    "other columns": lambda rows: as_csv([["Notes", *reversed(row), ""] for row in rows], lineterminator="\n"),
    "a guard and stray blanks": lambda rows: as_csv([row[:-1] + [re.sub("^-", "'-", row[-1]) + " \n"] for row in rows]),
    "a curly guard": lambda rows: as_csv([row[:-1] + [re.sub("^-", " ’-", row[-1])] for row in rows]),
    "pasted twice": lambda rows: as_csv(rows + rows),
}


@pytest.mark.parametrize("form", FORMS)
def test_import_reads_a_sheet_as_spreadsheets_save_it(form):
    imports(0, FORMS[form](translated_rows()))
    prints("3 translations imported")
    empty("err")
    plays_in_french(*SHOWN)


@pytest.mark.parametrize("sheet, cause", [
    ("a,b\n1,2\n", "no row has the headings `id` and `text`"),
    ("id,text,French\na,b,c\n", "--column can name one of: id, text, French"),
    ("id,text,translation,fr\na,b,c,d\n", "row 1: both `translation` and `fr` have translations"),
    ("id,text,Text,translation\na,b,c,d\n", "two columns are called `text`"),
    ("id,text,translation\na,b,\n", "nothing is written under `translation`"),
    ("id,text,translation\na,b,c\n\na,b,d\n", "row 4: row 2 translates the same line differently"),
    ("id,text,translation\na,b,Oui, merci\n", "row 2: it has more cells than the header"),
    ('id,text,translation\na,b,"Oui\nc,d,e\n', "row 2: a quote is never closed"),
    ('id,text,translation\na,b,"Oui" dit-il\n', "row 2: a cell goes on after its closing quote"),
    ("id,text,translation\na,b,#NAME?\n", "row 2: the spreadsheet took the translation for a formula"),
    ("id,text,translation\n,b,c\n", "row 2: it has no id, and no place"),
    ("id,text,translation\n1-Mar,b,c\n", 'row 2: "1-Mar" is no id'),
    ("id,text,translation\na,,c\n", "row 2: it has a translation, but no text"),
    ("id,text,translation\na,b,é\n".encode("cp1252"), "sheet.csv:2: the file is not UTF-8"),
    (b"PK\3\4", "save it as CSV"),
])
def test_import_names_an_ambiguity_and_writes_nothing(sheet, cause):
    imports(2, sheet)
    has("err", cause)
    assert not os.path.exists("locale")


def test_import_keeps_what_the_catalogue_had():
    lines("gate.bide", ': "One" @a;', ': "Two" @b;', ': "Three" @c;', ': "Four" @d;', ': "Five" @e;', ': "Six" @f;')
    header = 'msgid ""\nmsgstr "Last-Translator: Zoé\\nContent-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    write("locale/fr.po", (header + entry("a", "One", "Ça") + '# Ask.\n#, fuzzy, no-wrap\n#| msgid "Too"\n' + entry("b", "Two", "Trop")
                           + entry("c", "Three", "Trois") + entry("d", "Four", "Quatre") + entry("e", "5", "5")
                           + '#~ msgctxt "f"\n#~ msgid "Six"\n#~ msgstr "6"\n').encode("latin-1"))
    imports(1, "id,text,French\na,One,\nb,Two,Deux\nc,Tree,Arbre\nd,Four,{x}\ne,Five,Cinq\nf,Six,Six !\ng,Gone,Parti\n",
            "--column", "french")
    for warning in "row 4: left out", "row 5: the source has no placeholder `{x}`; the earlier", "row 8: no script has this line":
        has("err", warning)
    for kept in "Zoé", "# Ask.\n#, no-wrap\nmsgctxt", "Parti":
        has("locale/fr.po", kept)
    passes_msgfmt("locale/fr.po")
    plays_in_french("Ça", "Deux", "Trois", "Quatre", "Cinq", "Six !")


def test_a_sheet_from_before_the_ids_still_imports():
    sheet = as_csv(translated_rows())
    bide(0, "lines", "tag", ".")
    imports(0, sheet)
    lacks("locale/fr.po", 'msgctxt "gate"')
    plays_in_french(*SHOWN)


def test_files_survive_the_tools_of_gettext():
    imports(0, as_csv(translated_rows()))
    append("gate.bide", 'fn unused() { : "Potion"; : "\\n\\ttab\\u{1}\\r"; }')
    bide(0, "lines", "export", ".", "-o", "lines.pot")
    has("lines.pot", '#. She is cross,\n#. and tired.\n#. Speaker: mira\n#. Tags: #angry #voice:low\n#: gate.bide:4\nmsgctxt "debt"')
    passes_msgfmt("lines.pot")
    passes_msgfmt("locale/fr.po")
    empty("err")
    run(0, "msgmerge", "-q", "--update", "--backup=none", "locale/fr.po", "lines.pot")
    run(0, "msgcat", "--width=20", "locale/fr.po", "-o", "locale/fr.po")
    plays_in_french(*SHOWN)
    bide(0, "lines", "tag", ".")
    passes_msgfmt("locale/fr.po")
    plays_in_french(*SHOWN)
    bide(0, "lines", "check", ".")
    has("out", "fr: 4 translated (13 words), 1 missing (1 word), 0 stale, 0 malformed")


def test_check_lists_what_each_language_lacks():
    write("bide.json", '{"root": "game"}')
    lines("game/a.bide", ': "Good day" @day;', ': "One, two - three" @count;', ': "Later" @later;', ': "{args} figs" @figs;',
          ': "Bye";', ': "Bye";')
    write("game/locale/pt.po", entry("a", "Bye", "Tchau") + "#, fuzzy\n" + entry("later", "Later", "Logo")
          + entry("gone", "Old", "Velho") + entry("count", "One two", "Um dois"))
    bide(0, "lines", "check", ".")
    prints('a.bide:1: missing in pt: "Good day" @day',
           'game/locale/pt.po:14: stale in pt: "One, two - three" @count: its line has been reworded',
           'game/locale/pt.po:6: stale in pt: "Later" @later: it is marked fuzzy',
           'a.bide:4: missing in pt: "{args} figs" @figs',
           'game/locale/pt.po:10: stale in pt: "Old": no script has this line',
           "pt: 1 translated (1 word), 2 missing (3 words), 3 stale (4 words), 0 malformed")
    bide(0, "lines", "export", ".", "-o", "pt.csv", "--language", "pt")
    assert [row[-2:] for row in rows_of("pt.csv")] == [
        ["translation", "stale"], ["", ""], ["", "Um dois"], ["", "Logo"], ["", ""], ["Tchau", ""], ["Tchau", ""]]
    write("game/locale/pt_BR.po", entry("figs", "{args} figs", "{n} figos") + entry("day", "Good day", "Oi") + "oops\n")
    bide(1, "lines", "check", "game")
    has("out", 'pt_BR.po:1: malformed in pt_BR: "{args} figs" @figs: the source has no placeholder `{n}`')
    has("out", "pt_BR: 2 translated (3 words), 2 missing (4 words), 0 stale, 2 malformed (1 word)")
    os.remove("game/locale/pt_BR.po")
    copy("game/locale/pt.po", "game/locale/PT.po")
    bide(1, "lines", "check", "game")
    has("out", "name it pt.po")


def test_wrong_paths_are_refused():
    os.mkdir("none")
    write("gate.bide", GATE)
    for cause, *arguments in (["no script in none", "check", "none"], ["not a folder", "check", "gate.bide"],
                              ["must end in .pot or .csv", "export", ".", "-o", "gate.bide"],
                              ["must end in .po", "import", "a.csv", "-o", "gate.bide"], ["gone.bide", "tag", "gone.bide"]):
        bide(2, "lines", *arguments)
        has("err", cause)
    holds("gate.bide", GATE)


def test_a_hover_shows_the_translations():
    lines("a.bide", 'n = 1; : "Hi {n}" @hi;')
    write("locale/fr.po", entry("hi", "Hi {n}", "Salut {n}"))
    write("locale/de.po", entry("hi", "Ho", "Hallo"))
    write("locale/es.po", "")
    greet()
    opens("a.bide", json.dumps(read("a.bide"))[1:-1])
    for number, character in enumerate([10, 20, 14], 1):
        asks(number, "hover", "a.bide", 0, character)
    serves(1)
    shown = "Text @hi\n\nde: Hallo (stale: its line has been reworded)\n\nes: (missing)\n\nfr: Salut {n}"
    assert json.loads(jq('map(select(.id > 0) | .result.contents.value)', messages())) == [shown, shown, "var n"]


def test_the_server_follows_ids_across_files():
    lines("a.bide", 'print(seen("hi"));')
    lines("b.bide", ': "Hi" @hi;')
    lines("c.bide", ': "Ho" @ho;')
    server = start(BIDE, "lsp", stdin=subprocess.PIPE)
    greet()
    latest = '[.[] | select(.params.diagnostics) | {(.params.uri | sub(".*/"; "")): [.params.diagnostics[].code]}] | add'
    for number, (name, wanted) in enumerate([("ho", {"a.bide": ["unknown-id"], "b.bide": ["shared-id"], "c.bide": ["shared-id"]}),
                                             ("hi", {"a.bide": [], "b.bide": [], "c.bide": []})], 1):
        opens("b.bide", f': \\"Hi\\" @{name};')
        asks(number, "hover", "b.bide", 0, 0)
        hears(server, number)
        wait_until(lambda: json.loads(jq(latest, messages())) == wanted)


def test_the_story_is_whole_in_its_model_translated_french():
    story = PROJECT / "scripts/story"
    bide(0, "lines", "check", story)
    assert re.fullmatch(r"fr: \d{3} translated \(\d+ words\), 0 missing, 0 stale, 0 malformed\n", read("out"))
    passes_msgfmt(story / "locale/fr.po")
    bide(0, "run", story / "lost_property.bide", "--language", "fr", "--choose", "0,0,0,0,1,0,0,0,0,0,2,0", "--stress")
    empty("err")
    for words in "Il reste 2 objets sur", "Il reste un seul objet sur", "contient 3 pièces.", "laissez la dernière pièce dans":
        has("out", words)
    assert read("out").endswith("\nFin : Rendu à son propriétaire.\n")


def test_gettext_reads_each_reference_of_a_template_whole():
    lines("old inn.bide", "// See C:\\", ': "Hello";')
    bide(0, "lines", "export", ".", "-o", "lines.pot")
    run(0, "msgcat", "--add-location=file", "lines.pot")
    has("out", "#. See C:\\ \n#: \u2068old inn.bide\u2069\nmsgctxt")


def test_an_entry_that_becomes_obsolete_takes_its_earlier_wording_along():
    lines("a.bide", ': "Hello there" @hello;')
    write("locale/fr.po", '#, fuzzy\n#| msgid "Hello"\n' + entry("a", "Hello there", "Salut") + entry("hello", "Hello there", ""))
    bide(0, "lines", "tag", ".")
    has("locale/fr.po", '#~| msgid "Hello"\n#~ msgctxt "a"')
    run(0, "msgfmt", "-o", "fr.mo", "locale/fr.po")


def test_an_import_takes_off_the_flag_fuzzy_alone():
    write("pt-BR.po", "#, fuzzy-checked, fuzzy\n" + entry("a", "One", "x") + "#, no-wrap\n#= fuzzy\n" + entry("b", "Two", "x"))
    lines("sheet.csv", "id,text,translation", "a,One,Um", "b,Two,Dois")
    bide(0, "lines", "import", "sheet.csv", "-o", "pt-BR.po")
    for wanted in '"Language: pt_BR\\n"', "#, fuzzy-checked\n" + entry("a", "One", "Um") + '#, no-wrap\nmsgctxt "b"':
        has("pt-BR.po", wanted)


def test_check_follows_a_fallback_to_a_file_with_an_underscore():
    lines("a.bide", ': "Yes" @yes;')
    write("locale/zh_Hant.po", entry("yes", "Yes", "是"))
    write("locale/zh_Hant_HK.po", "")
    write("locale/sr@latin.po", "")
    bide(1, "lines", "check", ".")
    has("out", "zh_Hant_HK: 1 translated (1 word), 0 missing")
    has("out", "name it sr-Latn.po")
