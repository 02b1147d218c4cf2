"""Files as editors and other systems save them."""
from harness import BIDE, bide, copy, has, identical, joined, jq, lacks, lines, prints, read, run, write

SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "marked": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "little_endian": lambda text: SAVED_FORMS["marked"](text).encode("utf-16-le"),
    "big_endian": lambda text: SAVED_FORMS["marked"](text).encode("utf-16-be"),
    "padded": lambda text: joined(*(line if "expect:" in line else line + " \t" for line in text.splitlines()), "", "  "),
    "unended": lambda text: text[:-1],
}


def write_cafe():
    lines("clean/lib/menu.bide", "fn serve(dish) {", "    wait_ticks(5);", '    return "{dish} à 2.5";', "}")
    lines("clean/main.bide", 'import "lib/menu" as menu;', "// choose: 1", 'dishes = ["thé", "crêpe"];',
          "print(menu.serve(dishes[Choose(dishes)])); // expect: crêpe à 2.5",
          "print(dishes[2]); // expect error: index")


def resave_cafe(form):
    for file in "main.bide", "lib/menu.bide":
        write(f"game/{file}", SAVED_FORMS[form](read(f"clean/{file}")))


def test_scripts_and_imports_read_the_same_however_they_are_saved():
    write_cafe()
    for form in SAVED_FORMS:
        resave_cafe(form)
        bide(1, "run", "game/main.bide", "--choose", "1")
        prints("crêpe à 2.5")
        has("err", "main.bide:5: index error")
        bide(0, "test", "game")
        bide(0, "check", "game")


def test_other_marks_and_line_ends_are_no_patch():
    write_cafe()
    copy("clean", "game")
    bide(0, "run", "game/main.bide", "--choose", "1", "--ticks", "3", "--save", "first.save")
    for form in ("crlf", "cr", "marked", "little_endian", "big_endian"):
        resave_cafe(form)
        bide(0, "run", "game/main.bide", "--choose", "1", "--ticks", "3", "--save", "second.save")
        identical("first.save", "second.save")
        bide(0, "inspect", "first.save", "--root", "game", "--json")
        assert jq('[.. | .fate? // empty] | join(" ")') == "unchanged"
        bide(1, "run", "game/main.bide", "--load", "first.save")
        prints("crêpe à 2.5")


def test_piped_input_reads_the_same_however_it_is_saved():
    lines("input", ":tick 2", "fn twice(text) {", "    return text + text;", "}", 'print(twice("é"), ticks());')
    for form in SAVED_FORMS:
        run(0, BIDE, "repl", typed=SAVED_FORMS[form](read("input")))
        prints("éé 2")
    assert run(None, BIDE, "repl", typed=read("input").encode("cp1252")) != 0
    has("err", "an encoding such as Windows-1252")


def test_a_difference_in_spacing_alone_is_named():
    for expected in ("a b ", "a\tb", "a\xa0b"):
        lines("spaced.bide", f'print("a b"); // expect: {expected}')
        bide(1, "test", "spaced.bide")
        has("out", "they differ only in spacing")
    lines("spaced.bide", 'print("a b"); // expect: a c')
    bide(1, "test", "spaced.bide")
    lacks("out", "spacing")
