"""Threads, stacks and variables."""
from dap.client import Client, debug
from harness import write

STATE = """fn visit(who) {
    var bag = {"keys": [1, 2], "gold": 3};
    print(who, bag, many[500], $day);
}
fn bump() { $day += 1; return $day; }
fn spin() { while (true) { } }
many = [];
for (i in 0..1000) { push(many, i * 2); }
$day = 1;
hero = CreateSprite("Hero");
visit("Ann");
"""


def test_scopes_and_pages():
    client = debug(STATE, 3)
    client.stopped()
    assert [(frame["name"], frame["line"]) for frame in client.frames()] == [("visit", 3), ("main (top level)", 11)]
    assert [frame["line"] for frame in client.frames(startFrame=1, levels=5)] == [11]
    assert client.frames(startFrame=9) == []
    bag = client.variables(client.scope("Locals"))["bag"]
    assert client.variables(bag["variablesReference"])['"gold"']["evaluateName"] == 'bag["gold"]'
    store = client.variables(client.scope("Local store"))
    many = store["many"]["variablesReference"]
    assert store["many"]["indexedVariables"] == 1000
    assert client.values(many, filter="indexed", start=998, count=100) == {"998": "1996", "999": "1998"}
    assert client.values(many, filter="named") == client.values(many, start=5000) == {}
    assert client.values(store["hero"]["variablesReference"])["name"] == '"Hero"'
    client.go("stepBack")
    assert "not one of this stop" in client.refusal("variables", variablesReference=many)


def test_evaluating():
    client = debug(STATE, 3)
    client.stopped()
    frame = client.frames()[0]["id"]
    assert client.value("bag.keys[1]", "hover") == "2"
    client.refusal("evaluate", expression="bump()", context="hover", frameId=frame)
    client.refusal("evaluate", expression="$day = 9", context="watch", frameId=frame)
    client.refusal("evaluate", expression="wait(1)", context="repl", frameId=frame)
    client.refusal("evaluate", expression="spin()", context="repl", frameId=frame)
    assert client.value("bump()", "watch") == "2"
    assert client.ask("evaluate", expression="$day")["result"] == "2"


def test_what_is_set_is_replayed():
    client = debug(STATE + "print(0);\n", 3)
    client.stopped()
    local = client.scope("Locals")
    assert client.ask("setVariable", variablesReference=local, name="who", value='"Bo"')["value"] == '"Bo"'
    keys = client.variables(client.variables(local)["bag"]["variablesReference"])['"keys"']["variablesReference"]
    assert client.ask("setVariable", variablesReference=keys, name="1", value="4 + 4")["value"] == "8"
    client.ask("setExpression", expression="many[500]", value="-1", frameId=client.frames()[0]["id"])
    client.value("bump()")
    assert client.go("next") == ("step", 4)
    assert client.go("reverseContinue") == ("breakpoint", 3)
    assert client.finish() == 0
    assert client.output() == 2 * "Bo {keys: [1, 8], gold: 3} -1 2\n" + "0\n"


CROWD = """fn idle(n) {
    lock("bell");
}
for (i in 0..20000) { spawn idle(i); }
spawn_for(CreateSprite("Cat"), fn() {
    print("here");
});
"""


def test_20000_threads():
    client = debug(CROWD, 6)
    client.stopped()
    threads = client.threads()
    assert len(threads) == 20002
    assert "main idle()" in threads[7] and "bell" in threads[7]
    assert "Sprite" in threads[client.stop["threadId"]]


def test_a_list_with_a_limit_keeps_the_stopped_thread_and_can_be_filtered():
    client = debug(CROWD.replace("20000", "200"), 6, maxThreads=3)
    client.stopped()
    threads = client.threads()
    assert list(threads)[:4] == [1, 2, 3, 202]
    assert list(threads.values())[4].startswith("198 more")
    assert client.values(client.scope("Locals", 150)) == {"n": "148"}
    client.value(":threads #150 ")
    assert list(client.threads())[:2] == [150, 202]


def test_a_column_counts_utf16_units():
    client = debug('fn f() {\n    return 1;\n}\na = "é😀"; f();\nb = "abc"; f();\n', 2)
    client.stopped()
    column = client.frames()[1]["column"]
    client.go("continue")
    assert column == client.frames()[1]["column"] == 13


def test_only_a_client_that_asks_hears_that_its_threads_are_out_of_date():
    write("main.bide", "print(1);")
    for asks in True, False:
        client = Client(supportsInvalidatedEvent=asks).launch(1)
        client.stopped()
        client.value(":threads main")
        client.threads()
        assert any(each["event"] == "invalidated" for each in client.events) == asks
