"""`bide explore`."""
import json

import pytest

from harness import PROJECT, bide, empty, has, lacks, lines, on_terminal, prints, read, run, write

PATROL = 'guard = CreateSprite("guard"); spawn { while (true) { Move(guard, 4, 0); wait(0.1); Move(guard, 0, 0); } }'


def explore(code, *source, flags=()):
    lines("a.bide", *source)
    bide(code, "explore", "a.bide", "--json", *flags)
    empty("err")
    return json.loads(read("out"))


def findings(report):
    return [(each["kind"], each["line"], each["choose"]) for each in report["findings"]]


def endings(report):
    return {each["text"]: each["choose"] for each in report["endings"]}


def replay(code, entry, *flags, file="a.bide"):
    answers = ["--choose", ",".join(map(str, entry["choose"]))] if entry["choose"] else []
    bide(code, "run", file, "--seed", str(entry["seed"]), "--ticks", "5000", *answers, *flags)


def hub(*body):
    return ['while (Choose(["Stay", "Go"]) == 0) {', *body, "}", 'print("bye");']


def test_each_finding_has_its_shortest_list_which_replays():
    report = explore(1, "n = 0;", "while (true) {", 'a = Choose(["Up", "Divide", "Wait", "Check", "Spin", "Go"]);',
                     "if (a == 0) n = min(n + 1, 3);", "if (a == 1 && n == 2) print([][n]);",
                     'if (a == 2 && n == 1) lock("Never");', "if (a == 3) assert(n < 3);",
                     "if (a == 4 && n == 0) while (true) {}", "if (a == 5) break;", "}")
    assert report["whole"]
    assert findings(report) == [("error", 8, [4]), ("deadlock", 6, [0, 2]), ("error", 5, [0, 0, 1]), ("assert", 7, [0, 0, 0, 3])]
    for finding in report["findings"]:
        replay(1, finding, "--budget", "10000000")
        has("err", f"a.bide:{finding['line']}: {finding['error']} error")
        has("err", finding["message"])


def test_the_text_report():
    lines("a.bide", 'if (Choose(["a", "b"]) == 1) throw "no";', 'print("x\\u{1b}[2J");', 'if ($never) print("y");')
    bide(1, "explore", "a.bide")
    for text in ("a.bide:1: thrown error", "    to see it: --choose 1\n", "[2J (--choose 0)\n",
                 'never reached:\n  a.bide:3: print("y");\n', "1 finding, 1 ending, 1 state; the search was whole\n"):
        has("out", text)
    lacks("out", "\x1b")


def test_a_path_goes_on_after_an_error_in_another_process():
    report = explore(1, 'spawn { throw "early"; }', 'print(Choose(["a", "b"]));')
    assert findings(report) == [("error", 1, [])] and endings(report) == {"0": [0], "1": [1]}


@pytest.mark.parametrize("before, body", [
    ("", 'Say(CreateSprite("x"), "Hello"); Destroy(FindSprite("x"));'),
    ("", "p = spawn wait(0.3); await(p);"),
    ("", "together { wait(0.2); wait_ticks(3); }"),
    ("", 's = CreateSprite("x"); Destroy(s);'),
    ("", 'await(start("other"));'),
    (PATROL, "wait_ticks(7);"),
    ("every(0.25, fn () { $lit = !$lit; });", "wait(0.1);"),
    ("every(0.1, fn () { wait(0.25); });", "wait_ticks(2);"),
    ("p = spawn { while (true) wait(0.7); }; pause(p);", "resume(p); wait(0.1); pause(p);"),
    ("", "print(random());"),
    ("", ': "Again." @again;'),
    ("", 'cycle { : "a"; : "b"; } sequence { : "c"; : "d"; } shuffle { : "e"; : "f"; } once { : "g"; }'),
    ("", ': "Again." @again; if (seen("again") > 2) print("Enough.");'),
])
def test_a_hub_is_explored_whole(before, body):
    lines("other.bide", "wait(1);")
    report = explore(0, before, *hub(body), flags=["--states", "2000"])
    assert report["whole"] and endings(report) == {"bye": [1]}


@pytest.mark.parametrize("setup, step, check, answers", [
    ("spawn { wait(1); $late = true; }", "wait(0.3);", "!$late", 4),
    ("spawn { wait_ticks(10); $late = true; }", "wait_ticks(2);", "!$late", 4),
    ("every(1, fn () { $late = true; });", "wait(0.3);", "!$late", 4),
    ('s = CreateSprite("s");', "s.x += 1;", "s.x < 3", 3),
    ("", "", "ticks() < 5", 5),
    ("", ': "Again." @again;', 'seen("again") <= 3', 4),
    ("", ': "Again." @again;', 'seen("again") % 5 != 0', 5),
    ('id = "again";', ': "Again." @again;', "seen(id) < 3", 3),
    ("", "wait(1);", "time() < 3", 3),
])
def test_states_that_differ_are_not_merged(setup, step, check, answers):
    report = explore(1, setup, *hub(step, f"assert({check});"))
    assert findings(report) == [("assert", 4, [0] * answers)]
    replay(1, report["findings"][0])


def test_a_script_that_comes_in_late_may_read_the_clock():
    lines("late.bide", "assert(ticks() < 4);")
    report = explore(1, *hub(), 'start("late");', flags=["--states", "20"])
    assert findings(report) == [("assert", 1, [0, 0, 0, 1])] and report["bound"] == "states"


def test_a_loop_with_no_way_out_is_shown_from_the_point_of_no_return():
    report = explore(1, 'if (Choose(["Home", "Cave"]) == 1 && Choose(["Back", "Jump"]) == 1) {', 'Choose(["Fall"]);',
                     'while (true) $lit = Choose(["Dark", "Light"]);', "}")
    assert findings(report) == [("loop", 3, [1, 1])] and report["whole"]


@pytest.mark.parametrize("rest", ['while (true) { print("again"); wait(1); }', PATROL + ' lock("Never");'])
def test_going_round_with_no_menu_is_a_loop(rest):
    assert findings(explore(1, 'if (Choose(["a", "b"]) == 1) {', rest, "}")) == [("loop", 2, [1])]


def test_a_path_that_never_comes_round_is_given_up():
    report = explore(0, "for (var n = 0; true; n++) wait_ticks(1);")
    assert report["bound"] == "ticks" and not report["whole"]


def test_a_lucky_way_out_is_a_way_out():
    report = explore(0, 'while (random(1, 100) != 1) Choose(["Roll"]);', 'print("won");')
    assert len(endings(report)["won"]) > 8
    assert findings(explore(1, 'while (random() < 2) Choose(["Roll"]);')) == [("loop", 1, [])]


def test_seeds_vary_the_dice():
    source = ['Choose(["Roll"]);', "print(random(1, 3));"]
    assert len(explore(0, *source)["endings"]) == 1
    report = explore(0, *source, flags=["--seeds", "20"])
    assert sorted(endings(report)) == ["1", "2", "3"]
    for ending in report["endings"]:
        replay(0, ending)
        prints(ending["text"])
    assert explore(0, *hub(), flags=["--seeds", "20"])["seeds"] == 1


def test_two_menus_in_one_tick():
    report = explore(0, 'together { a = Choose(["a", "b"]); b = Choose(["a", "b", "c"]); }', "print(a, b);")
    assert endings(report) == {f"{a} {b}": [a, b] for a in range(2) for b in range(3)}


def test_quit_and_silence_are_endings():
    assert endings(explore(0, 'if (Choose(["Quit", "On"]) == 0) { Quit(); lock("Never"); }')) == {"> Quit": [0], "> On": [1]}


def test_past_a_bound_it_heads_for_unseen_lines():
    report = explore(0, "path = [];", 'for (i in 0..20) push(path, Choose(["a", "b", "c"]));',
                     'if (all(path, fn (x) => x == 1)) print("steady");', 'else print("deep");', flags=["--states", "600"])
    assert (report["bound"], report["states"], report["unreached"]) == ("states", 600, [])


def test_the_bound_on_time():
    assert explore(0, "n = 0;", *hub("n++;"), flags=["--seconds", "0.05", "--states", "0"])["bound"] == "seconds"


def test_stand_ins_are_explored_and_replayed():
    host = ["--host", PROJECT / "host-sample/host.json"]
    report = explore(1, 'while (Choose("Well?", ["Look", "On"]) == 0) Find("door");',
                     'assert(Choose("Sure?", ["Yes", "No"]) == 0);', flags=host)
    assert report["whole"] and findings(report) == [("assert", 2, [1, 1])]
    replay(1, report["findings"][0], *host, "--stress")
    has("err", "a.bide:2: assert")


def test_a_host_may_name_its_own_menu():
    menu = {"name": "Ui.Ask", "parameters": [{"type": {"type": "List", "item": "String"}}], "result": "Number", "locks": True}
    write("host.json", json.dumps({"version": 1, "natives": [menu], "choose_function": "Ui.Ask"}))
    report = explore(0, 'while (Ui.Ask(["Stay", "Go"]) == 0) {}', flags=["--host", "host.json"])
    assert report["whole"] and endings(report) == {"> Go": [1]}


def test_options_and_lines_that_are_never_reached():
    report = explore(0, "while (true) choose {", 'once "Ask" { : "No."; }', '"Bribe" if ($gold) {', ': "Yes.";', "$gold = nil;", "}",
                     '"Leave" { break; }', "}")
    assert report["whole"] and report["states"] == 2
    assert [(each["kind"], each["line"]) for each in report["unreached"]] == [("option", 3), ("line", 4), ("statement", 5)]


def test_the_story_is_explored_whole():
    story = PROJECT / "scripts/story/lost_property.bide"
    bide(0, "explore", story, "--json")
    report = json.loads(read("out"))
    assert report["whole"] and not report["merged_dice"] and report["unreached"] == [] and len(report["endings"]) == 6
    for ending in report["endings"]:
        replay(0, ending, file=story)
        assert read("out").endswith(f"\n{ending['text']}\n")


def test_the_graph_keeps_text_as_text():
    explore(0, r'while (Choose(["say \"hi\" \\N &lt;", "go"]) == 0) {}', 'print("end");', flags=["--graph", "a.dot"])
    has("a.dot", r'n1 -> n1 [label="say \"hi\" \\N &amp;lt;"];')
    has("a.dot", 'n1 -> n2 [label="go"];')
    has("a.dot", 'n2 [label="end", peripheries=2];')


def test_progress_is_shown_and_erased():
    lines("a.bide", *hub())
    run(0, "env", "TERM=xterm", "NO_COLOR=1", *on_terminal("bide explore a.bide"))
    has("out", "exploring: 1 states\x1b[?7h\r\x1b[Kendings:")


def test_bad_input():
    lines("a.bide", "print(1);")
    write("broken.bide", "print(;")
    for arguments in (["missing.bide"], ["broken.bide"], ["a.bide", "--seeds", "0"], ["a.bide", "--seconds", "-1"],
                      ["a.bide", "--seconds", "nan"], ["a.bide", "--graph", "broken.bide"], ["a.bide", "--graph", "no/a.dot"]):
        bide(2, "explore", *arguments)
        assert read("err")
    assert read("broken.bide") == "print(;"
