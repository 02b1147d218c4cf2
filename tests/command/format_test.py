"""`bide fmt`, and the same in `bide lsp`. tests/format has what holds for every script."""
import json
import os

import pytest

from harness import BIDE, PROJECT, bide, copy, empty, has, holds, jq, lines, prints, read, run, write
from lsp_test import TAKES_ACTIONS, answer, greet, messages, opens, request, serves, uri

STYLES = sorted(PROJECT.glob("tests/format/style/*.before"))


def formats(before, after):
    for text in before, after:
        run(0, BIDE, "fmt", typed=text)
        assert open("out", "rb").read() == (after if isinstance(after, bytes) else after.encode())


@pytest.mark.parametrize("before", STYLES, ids=lambda before: before.stem)
def test_the_style(before):
    formats(read(before), read(before.with_suffix(".after")))


def test_check_names_what_would_change_and_writes_nothing():
    write("game/a.bide", "a=1;")
    write("game/lib/b.bide", "b = 1;\n")
    write("game/.hidden/c.bide", "c=1;")
    bide(1, "fmt", "--check", "game", "game/a.bide")
    prints("game/a.bide")
    holds("game/a.bide", "a=1;")
    bide(0, "fmt", "game")
    holds("game/a.bide", "a = 1;\n")
    holds("game/.hidden/c.bide", "c=1;")
    bide(0, "fmt", "--check", "game")
    empty("out")
    run(1, BIDE, "fmt", "--check", "-", typed="a=1;")
    prints("<stdin>")


def test_what_cannot_be_formatted_is_left_alone_and_the_rest_is_done():
    write("a.bide", "a=(1;")
    write("b.bide", b"b='\xe9';")
    write("c.txt", "c=1;")
    write("d.bide", "d=1;")
    bide(2, "fmt", "--check", ".")
    prints("d.bide")
    bide(2, "fmt", "a.bide", "b.bide", "c.txt", "missing.bide", "d.bide")
    for text in "a.bide:1:5", "not UTF-8", "must end in .bide", "cannot format missing.bide":
        has("err", text)
    assert [read(file) for file in ("a.bide", "c.txt", "d.bide")] == ["a=(1;", "c=1;", "d = 1;\n"]
    run(2, BIDE, "fmt", typed="a=(1;")
    empty("out")
    has("err", "<stdin>:1:5")


def test_links_and_modes_stay_and_a_tidy_file_is_not_written():
    write("real/a.bide", "a=1;")
    os.chmod("real/a.bide", 0o750)
    os.symlink("real/a.bide", "link.bide")
    bide(0, "fmt", "link.bide")
    holds("real/a.bide", "a = 1;\n")
    before = os.stat("real/a.bide")
    assert os.path.islink("link.bide") and before.st_mode & 0o777 == 0o750
    bide(0, "fmt", ".")
    after = os.stat("real/a.bide")
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_encoding_and_the_line_ends_stay(encoding, end):
    before, after = '\ufeffif(a)\n{b="é😀";\n\n\n\nc=`\n x`;}', '\ufeffif (a) {\n    b = "é😀";\n\n    c = `\n x`;\n}\n'
    formats(before.replace("\n", end).encode(encoding), after.replace("\n", end).encode(encoding))


def test_each_line_keeps_its_own_end():
    formats("\n\na=1;\r\n\r\n\n\nb=2;\nif(a)\r\n{\nc=3;\r\n}", "a = 1;\r\n\r\nb = 2;\nif (a) {\n    c = 3;\r\n}\r\n")
    formats("a;\r \nb;\n", "a;\r\rb;\n")


def test_a_script_may_have_no_code():
    formats(" \n\n", "")
    formats("\n  // Only this. ", "// Only this.\n")


def test_a_test_passes_after_formatting():
    lines("a.bide", "", "", 'print("a  ");// expect: a  ', "if(true)", "{print(1);// expect: 1", "pop([]);}// expect error: index")
    bide(0, "test", "a.bide")
    bide(0, "fmt", "a.bide")
    bide(0, "test", "a.bide")


def test_long_and_deep_scripts():
    for text in ("a = " + "1 +\n" * 50_000 + "1;", "if(a){}\nelse " * 20_000 + "{}", "a;" * 50_000, "a; // b\n" * 50_000,
                 "a" + "\n.b" * 1100 + ";", "{\n" * 200 + "}\n" * 200):
        write("a.bide", text)
        bide(0, "fmt", "a.bide")
        bide(0, "fmt", "--check", "a.bide")
    text = "{\n" * 200 + "a;\n" * 25_000 + "}\n" * 200
    write("a.bide", text)
    bide(2, "fmt", "a.bide")
    has("err", "it would be larger than 16 MiB")
    holds("a.bide", text)


def test_formatting_is_no_patch():
    lines("old/main.bide", "$visits??=0;$visits++;", 'on("Bell",fn(){print("ring");});', "fn greet()", "{",
          'once{print("hello");}else{print("again");}}', "", "", "",
          'for(i in 0..2){greet();raise("Bell");', "wait_ticks(5);}", "print($visits);")
    copy("old", "new")
    bide(0, "fmt", "new")
    bide(0, "compat", "--json", "old", "new")
    assert jq(".findings") == "[]"
    bide(0, "run", "old/main.bide", "--ticks", "2", "--save", "save")
    prints("hello", "ring")
    bide(0, "run", "new/main.bide", "--load", "save")
    prints("again", "ring", "1")
    empty("err")


def ask(method, text, first=(0, 0), last=(99, 0), **more):
    greet(codeAction=TAKES_ACTIONS)
    opens("a.bide", json.dumps(text)[1:-1])
    start, end = ({"line": line, "character": character} for line, character in (first, last))
    request(1, f"textDocument/{method}",
            json.dumps({"textDocument": {"uri": uri("a.bide")}, "range": {"start": start, "end": end}, **more}))
    serves(1)
    return json.loads(jq(".[] | select(.id == 1) | .result", messages()))


def edited(text, edits):
    rows = [row.encode("utf-16-le") for row in text.splitlines(True)]
    units = b"".join(rows)
    for edit in reversed(edits):
        start, end = (len(b"".join(rows[:at["line"]])) + 2 * at["character"] for at in (edit["range"]["start"], edit["range"]["end"]))
        units = units[:start] + edit["newText"].encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


@pytest.mark.parametrize("mark, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_the_server_formats_as_the_command_does(mark, end):
    for style in STYLES:
        before, after = ((mark + read(file)).replace("\n", end) for file in (style, style.with_suffix(".after")))
        assert edited(before, ask("formatting", before)) == after


def test_the_server_makes_the_smallest_edits():
    assert ask("formatting", 'a = "😀"+ 1;\n') == [
        {"range": {"start": {"line": 0, "character": 8}, "end": {"line": 0, "character": 8}}, "newText": " "}]
    assert ask("formatting", "a = 1;\n") == ask("formatting", "a=(1;") == []
    text = "a=1;\nif(a){\nb=2;\n}\n"
    assert edited(text, ask("rangeFormatting", text, (2, 0), (3, 0))) == "a=1;\nif(a){\n    b = 2;\n}\n"
    greet()
    request(1, "textDocument/rangeFormatting", json.dumps({"textDocument": {"uri": uri("a.bide")}}))
    serves(1)
    answer(1, ".", "-32602")
