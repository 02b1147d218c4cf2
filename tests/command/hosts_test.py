"""`--host`, `bide.json` and stand-ins. tests/api/describe_test.cpp runs the game's tests against its real natives."""
import os

from harness import PROJECT, bide, copy, empty, has, lines, lines_of, prints, remove, write


def copy_game(folder="."):
    copy(PROJECT / "tests/game", folder)


def refuses(file, text, content):
    """With that content in the file, nothing runs, and the error holds the text."""
    lines(file, content)
    lines("a.bide", 'print("ran");')
    for command in "run", "test":
        bide(2, command, "a.bide")
        has("err", file)
        has("err", text)
        empty("out")


def test_the_tests_of_a_game_pass_on_stand_ins():
    copy_game()
    bide(0, "test", "tests")
    prints("4 passed, 0 failed")
    bide(0, "test", "tests", "--stress", "--gc-stress", "--no-optimise")
    prints("4 passed, 0 failed")
    os.chdir("tests")
    bide(0, "test", "voyage.bide")
    os.chdir("../scripts")
    bide(1, "run", "voyage.bide")
    assert lines_of("err")[-1] == "    at voyage.bide:1"


def test_the_host_flag_takes_the_place_of_the_stage():
    lines("a.bide", "print(Roll(6));")
    bide(2, "run", "a.bide")
    bide(0, "run", "a.bide", "--host", PROJECT / "tests/game/host.json")
    prints("0")
    bide(0, "disassemble", "a.bide", "--host", PROJECT / "tests/game/host.json")
    has("out", "Roll")
    bide(2, "run", "a.bide", "--host", PROJECT / "tests/game/host.json", "--choose", "1")
    has("err", "--choose")
    lines("a.bide", 'CreateSprite("a"); // expect compile error', "Roll(); // expect compile error")
    bide(0, "test", "a.bide", "--host", PROJECT / "tests/game/host.json")


def test_flags_come_before_the_project_file():
    copy_game()
    lines("other.json", '{"version": 1, "natives": [{"name": "Other", "result": "Bool"}]}')
    lines("deep/a.bide", 'print(Other()); start("deep/b");')
    lines("deep/b.bide", 'print("b");')
    bide(0, "run", "deep/a.bide", "--host", "other.json", "--root", ".")
    prints("false", "b")


def test_each_test_has_its_nearest_project():
    copy_game("game")
    lines("game/tests/stage/bide.json", "{}")
    lines("game/tests/stage/a.bide", 'assert(CreateSprite("a"));')
    lines("b.bide", 'assert(CreateSprite("b"));')
    bide(0, "test", "game/tests", "b.bide")
    prints("6 passed, 0 failed")


def test_stand_ins_and_the_checker_know_overloads_namespaces_and_vecs():
    lines("host.json", """{"version": 1, "constants": [{"name": "Audio.MUSIC", "value": 2}], "natives": [
        {"name": "Audio.Play", "parameters": [{"type": "Number"}], "result": "Bool", "overloads": [
            {"parameters": [{"type": {"type": "Vec", "length": 3}}], "result": {"type": "Vec", "length": 3}}]}]}""")
    lines("a.bide", "print(Audio.Play(Audio.MUSIC), Audio.Play(vec(1, 2, 3)));")
    bide(0, "run", "a.bide", "--host", "host.json")
    prints("false vec(0, 0, 0)")
    bide(0, "check", "a.bide", "--host", "host.json")
    empty("err")
    lines("a.bide", 'Audio.Play("horn");')
    bide(1, "run", "a.bide", "--host", "host.json")
    has("err", "no overload of Audio.Play takes (String)")


def test_what_stand_ins_give():
    lines("host.json",
          '{"version": 1, "classes": [\n        {"name": "Cat", "base": "Pet", "properties": [{"name": "friend", "type": {"type": "Object", "class": "Cat"}}]},\n        {"name": "Pet", "properties": [{"name": "foe", "type": {"type": "Object", "class": "Cat", "nullable": true}},\n                                       {"name": "lives", "type": {"type": "Number", "whole": [1, 9]}},\n                                       {"name": "mood", "type": {"type": "String", "values": ["calm", "cross"]}},\n                                       {"name": "toys", "type": "List"}, {"name": "tags", "type": "Map"},\n                                       {"name": "name", "type": "String"}, {"name": "other"}]}],\n        "natives": [{"name": "Adopt", "locks": true, "result": {"type": "Object", "class": "Cat"}}]}')
    lines("a.bide", "c = Adopt();", "print(ticks(), c, c.friend, Adopt(), c.friend, c.foe);",
          "print([c.lives, c.mood, c.toys, c.tags, c.name, c.other]);")
    for flag in ("--no-optimise", "--stress"):
        bide(0, "run", "a.bide", "--host", "host.json", flag)
        prints("1 <Cat 1> <Cat 2> <Cat 3> <Cat 2> nil", '[1, "calm", [], {}, "", nil]')


def test_stand_ins_of_tuples_variants_and_callbacks():
    lines("host.json",
          '{"version": 1, "natives": [\n        {"name": "Pair", "result": {"type": "List", "length": 2, "items": ["Bool", "String"]},\n         "parameters": [{"type": {"type": "List", "length": 2, "items": ["Bool", "String"]}}]},\n        {"name": "Either", "result": {"type": "Any", "one_of": ["Number", "String"]},\n         "parameters": [{"type": {"type": "Any", "one_of": ["Number", "String"]}}]},\n        {"name": "Each", "parameters": [{"type": {"type": "Function", "arguments": 1}}]}]}')
    lines("a.bide", 'print(Pair([true, "a"]), Either(1), Either("a"), Each(print));',
          "for (call in [[Pair, [true]], [Pair, [true, 1]], [Either, nil], [Each, fn () {}]])",
          "    try { call[0](call[1]); } catch (error) { print(error.kind); }")
    bide(0, "run", "a.bide", "--host", "host.json")
    prints('[false, ""] 0 0 nil', "argument", "type", "type", "argument")


def test_stand_in_objects_are_checked():
    copy_game()
    lines("a.bide", 'spawn stand_in_object("Boat"); // expect error: argument',
          'spawn stand_in_object("Ship", {nmae: "a"}); // expect error: type',
          'spawn stand_in_set(Launch("a"), "damage", 0.5); // expect error: argument',
          'spawn Sail(stand_in_object("Hull"), 1); // expect error: type')
    bide(0, "test", "a.bide")


def test_stand_ins_go_on_in_another_process():
    copy_game()
    lines("a.bide", 'calls = record_calls("Roll"); ship = Launch("a"); ship.damage = 3;',
          'stand_in("Roll", fn (sides) { wait_ticks(4); return sides; });',
          'print(Roll(5), Roll(6), ship.damage, calls, Launch("b"));')
    bide(0, "run", "a.bide", "--ticks", "2", "--save", "a.save")
    empty("out")
    bide(0, "inspect", "a.save")
    bide(0, "run", "a.bide", "--load", "a.save")
    prints('5 6 3 [["Roll", 5], ["Roll", 6]] <Ship 2>')
    empty("err")

    remove("bide.json")
    bide(3, "run", "a.bide", "--load", "a.save")
    has("err", "another host")
    lines("b.bide", "wait(1);")
    bide(0, "run", "b.bide", "--ticks", "1", "--save", "b.save")
    bide(3, "run", "b.bide", "--load", "b.save", "--host", "host.json")
    has("err", "another host")


def test_the_natives_of_the_stage_can_be_mocked():
    lines("a.bide", 'stand_in("Say", fn () { print("unused"); }); calls = record_calls();',
          'mock("Move", fn () { return "there"; }); a = CreateSprite("a");',
          "Say(a, Move(a, 1, 2)); // expect: a: there", "assert(len(calls) == 3);",
          'stand_in_object("Sprite"); // expect error: native')
    bide(0, "test", "a.bide", "--stress")


def test_both_files_are_read_in_every_encoding():
    lines("scripts/a.bide", "print(Größe());")
    for encoding in "utf-8", "utf-16-le", "utf-16-be":
        write("bide.json", '\ufeff{\r\n"host": "my data\\\\hôte.json",\r\n"root": "scripts"\r\n}'.encode(encoding))
        write("my data/hôte.json",
              '\ufeff{"version": 1,\r\n"natives": [{"name": "Größe", "result": "Number"}]}\r\n'.encode(encoding))
        bide(0, "run", "scripts/a.bide")
        prints("0")


def test_a_bad_project_file_is_refused():
    refuses("bide.json", "line 2, column", '{\n"host" "a"}')
    refuses("bide.json", "bide.json:1: the file is not UTF-8", '{"host": "h\udcf4te"}')
    refuses("bide.json", "expected an object, got array", "[]")
    refuses("bide.json", '"hots" is not a key here', '{"hots": "host.json"}')
    refuses("bide.json", "at host: expected a string, got number", '{"host": 1}')
    refuses("bide.json", "at root: expected a path", '{"root": ""}')
    refuses("bide.json", "cannot use nowhere as the root", '{"root": "nowhere"}')
    refuses("bide.json", "cannot read missing.json: No such file", '{"host": "missing.json"}')


def test_a_bad_description_is_refused():
    lines("bide.json", '{"host": "h.json"}')
    refuses("h.json", "it is not JSON", "")
    refuses("h.json", '"version" is missing', "{}")
    refuses("h.json", "needs a newer Bide", '{"version": 2, "more": 1}')
    refuses("h.json", 'at natives[0].result: "Int" is not a type',
            '{"version": 1, "natives": [{"name": "A", "result": "Int"}]}')
    refuses("h.json", "the native A is bound already", '{"version": 1, "natives": [{"name": "A"}, {"name": "A"}]}')
    refuses("h.json", 'cannot bind "a\\u{1b}"', '{"version": 1, "natives": [{"name": "a\\u001b"}]}')
    refuses("h.json", "at classes[0].base: there is no class B",
            '{"version": 1, "classes": [{"name": "A", "base": "B"}]}')
    refuses("h.json", "form a circle",
            '{"version": 1, "classes": [{"name": "A", "base": "B"}, {"name": "B", "base": "A"}]}')
    refuses("h.json", "must be optional too",
            '{"version": 1, "natives": [{"name": "A", "parameters": [{"optional": true}, {}]}]}')
    refuses("h.json", "expected [lowest, highest]",
            '{"version": 1, "natives": [{"name": "A", "result": {"type": "Number", "whole": [2, 1]}}]}')
    nested = '{"type": "List", "item": ' * 101 + '"Any"' + "}" * 101
    refuses("h.json", "nests more than 100 deep", '{"version": 1, "natives": [{"name": "A", "result": ' + nested + "}]}")
    bide(2, "run", "a.bide", "--host", ".")
    has("err", "it is a folder")
