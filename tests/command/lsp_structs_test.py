"""What `bide lsp` does with structs and host classes. A `‸` marks the cursor."""
import json

from harness import bide, jq, lines, read, write
from lsp_test import answer, asks, begins, greet, hears, messages, notify, opens, request, serves, uri

QUESTS = """// An errand.
struct Quest {
    title = "";
    stage = 0; // How far it has got.
    // Moves it on.
    fn advance(by = 1) { wait(1); this.stage += by; return this; }
}
struct Play { stage = 1; }
"""
HEAD = 'import "quests" as quests;\nrats = quests.Quest(stage: 1);\n'


def shows(file, text):
    opens(file, json.dumps(text)[1:-1])


def ask(method, marked, new_name="", file="a.bide"):
    """The answer has the id 1."""
    write("quests.bide", QUESTS)
    before = marked[:marked.index("‸")]
    write(file, marked.replace("‸", ""))
    greet()
    shows(file, read(file))
    asks(1, method, file, before.count("\n"), len(before.rsplit("\n", 1)[-1]), new_name)
    serves(1)


def labels(marked):
    ask("completion", marked)
    return json.loads(jq(".[] | select(.id == 1) | .result | map(.label)", messages()))


def rename(marked, new_name):
    ask("rename", marked, new_name)
    for address, edits in json.loads(jq(".[] | select(.id == 1) | .result.changes", messages())).items():
        file = address.rsplit("/", 1)[1]
        text = read(file).split("\n")
        for edit in sorted(edits, key=lambda each: -each["range"]["start"]["character"]):
            start, end = edit["range"]["start"], edit["range"]["end"]
            line = text[start["line"]]
            text[start["line"]] = line[:start["character"]] + edit["newText"] + line[end["character"]:]
        write(file, "\n".join(text))
    bide(0, "check", ".")


def refuses(marked, new_name, reason):
    ask("rename", marked, new_name)
    assert reason in jq(".[] | select(.id == 1) | .error.message", messages())


def test_completion_after_a_dot():
    for typed in ("rats.‸", "print(rats.st‸);", "if (rats?.‸", "rats.advance(len([1])).‸", "quests.Quest().‸",
                  "$q = rats;\n$q.‸", "log = [rats];\nlog[0].‸", "fn f(q) {\n  q.‸\n}\nf(rats);"):
        assert labels(HEAD + typed) == ["advance", "stage", "title"], typed
    assert labels("struct S { a; fn m() { this.‸ } }") == ["a", "m"]
    assert labels("home = vec(1, 2);\nhome.‸") == ["x", "y", "z"]
    assert labels(HEAD + "quests.‸") == ["Play", "Quest"]
    assert {"stage", "advance", "x"} <= set(labels(HEAD + "fn f(q) { q.‸ }"))
    for typed in 'guard = FindSprite("a");\nguard.‸', 'FindSprite("a").‸':
        offered = labels(HEAD + typed)
        assert "x" in offered and "stage" not in offered
    offered = labels("struct S { a; fn m() { ‸ } }")
    assert "this" in offered and "S" in offered and "a" not in offered and "m" not in offered


def test_completion_of_argument_names():
    for typed, names in (("quests.Quest(‸", ["stage:", "title:"]), ('quests.Quest("Rats", s‸);', ["stage:"]),
                         ("quests.Quest(stage: 1, ‸", ["title:"]), ("quests.Quest(len(‸", [])):
        assert [label for label in labels(HEAD + typed) if label.endswith(":")] == names


def test_hover_and_signature_help():
    for typed, text in (("rats.st‸age++;", "Quest.stage = 0\n\nHow far it has got."),
                        ("rats.adv‸ance();", "fn Quest.advance(by = 1)\n\nMoves it on.\n\nCan lock."),
                        ("quests.Qu‸est();", 'struct Quest(title = "", stage = 0)\n\nAn errand.'),
                        ("print(ra‸ts);", "var rats // a Quest")):
        ask("hover", HEAD + typed)
        answer(1, ".contents.value", json.dumps(text))
    for typed, wanted in (("rats.advance(‸", '["Quest.advance(by = 1)",0]'),
                          ("quests.Play(‸", '["Play(stage = 1)",0]'),
                          ("quests.Quest(stage: ‸", r'["Quest(title = \"\", stage = 0)",1]')):
        ask("signatureHelp", HEAD + typed)
        answer(1, "[.signatures[0].label, .activeParameter]", wanted)


def test_definitions_references_and_the_outline():
    places = 'map([(.uri | sub(".*/"; "")), .range.start.line])'
    ask("definition", HEAD + 'print(rats["st‸age"]);')
    answer(1, places, '[["quests.bide",3]]')
    ask("definition", "\nstruct S {\n fn m() { return th‸is; } }")
    answer(1, places, '[["a.bide",1]]')
    ask("references", HEAD + "print(rats.st‸age);\nprint(quests.Play().stage, {stage: 1}.stage);")
    answer(1, places, '[["a.bide",1],["a.bide",2],["quests.bide",3],["quests.bide",5]]')
    ask("documentSymbol", "‸" + QUESTS, file="quests.bide")
    answer(1, "map([.name, .kind, .containerName])",
           '[["Quest",5,null],["title",8,"Quest"],["stage",8,"Quest"],["advance",6,"Quest"],["Play",5,null],["stage",8,"Play"]]')


def test_a_rename_of_a_member():
    others = "stage = {stage: 1};\nprint(stage.stage, quests.Play(stage: 2).stage);\n"
    rename(HEAD + others + 'print(rats["stage"], rats.advance().st‸age);', "step")
    assert read("a.bide") == HEAD.replace("stage", "step") + others + 'print(rats["step"], rats.advance().step);'
    assert read("quests.bide") == QUESTS.replace("stage", "step", 2)
    rename(HEAD + "rats.adv‸ance();", "rats")
    assert read("a.bide") == HEAD + "rats.rats();"
    assert read("quests.bide") == QUESTS.replace("advance", "rats")


def test_a_rename_of_a_struct():
    tests = 'print(type(rats) == "{0}", "Quest");\nmatch (type(rats)) {{ "{0}" => print(); }}\n'
    rename(HEAD.replace("Quest", "Qu‸est") + tests.format("Quest"), "Errand")
    assert read("a.bide") == HEAD.replace("Quest", "Errand") + tests.format("Errand")
    assert read("quests.bide") == QUESTS.replace("Quest", "Errand")


def test_a_rename_that_might_miss_a_use_is_refused():
    field = HEAD.replace("stage", "st‸age")
    refuses(field + "fn f(x) { return x.stage; }", "step", "not known whether this `stage` is that of Quest, on line 3 of a")
    refuses(field + 'print((args ? rats : {})["stage"]);', "step", "not known whether")
    refuses(field + "print(args.stage + );", "step", "not known whether")
    refuses(field + "print(rats[args[0]]);", "step", "may name `Quest.stage`")
    refuses(field + 'const KEY = "stage"; fn f(x) { return x[KEY]; }', "step", "may name `Quest.stage`")
    refuses(field, "advance", "Quest already has `advance`")
    refuses("struct S { fn m() { return th‸is; } }", "me", "cannot be renamed")
    refuses("struct ‸S {}", "List", "built-in type")
    refuses('struct ‸Quest {} print(type(args) == "Quest");', "Errand", "another struct")


def test_findings_follow_a_struct_that_is_not_imported_directly():
    lines("maker.bide", 'import "quests" as quests;', "fn make() { return quests.Quest(); }",
          "fn show(q) { print(q.label); }", "show(make());")
    lines("a.bide", 'import "maker" as maker;', "defer { maker.make().advance(); }", "print(maker.make().stage);")
    lines("global.bide", "print($quest.stage);")
    lines("tester.bide", 'print(type(args) == "Item");')
    server = begins()
    greet()
    shows("quests.bide", "")
    shows("b.bide", 'import "maker" as maker; $quest = maker.make();')

    def after(version, file, text):
        notify("textDocument/didChange",
               json.dumps({"textDocument": {"uri": uri(file), "version": version}, "contentChanges": [{"text": text}]}))
        request(version, "textDocument/documentSymbol", json.dumps({"textDocument": {"uri": uri(file)}}))
        hears(server, version)
        latest = {report["uri"].rsplit("/", 1)[1].removesuffix(".bide"): [each["code"] for each in report["diagnostics"]]
                  for report in json.loads(jq("map(.params // empty)", messages()))}
        return {script: codes for script, codes in latest.items() if codes}

    quest = "struct Quest { stage; fn advance() { helper(); } }"
    unknown = ["unknown-property"]
    assert after(2, "quests.bide", quest + "fn helper() {}") == {"maker": unknown, "tester": ["never-equal"]}
    assert after(3, "quests.bide", quest + "fn helper() { wait(1); }") == {
        "a": ["lock-in-defer"], "maker": unknown, "tester": ["never-equal"]}
    assert after(4, "quests.bide", "struct Quest { step; fn advance() {} } struct Item {}") == {
        "a": unknown, "global": unknown, "maker": unknown}
    assert after(5, "b.bide", 'import "maker" as maker; $quest = {}; maker.show({});') == {"a": unknown}
