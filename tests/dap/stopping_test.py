"""Breakpoints, steps and edits."""
import os

import pytest

from dap.client import Client, debug
from harness import write

CALLS = """fn twice(n) {
    var m = n * 2;
    return m;
}

a = twice(1);
wait(1);
b = twice(a); c = 3;
print(b);
"""
LOOP = """for (i in 1..8) {
    $n = i;
}
"""


def stops_of(client, expression):
    values = []
    while True:
        while not any(event["event"] in ("stopped", "exited") for event in client.events):
            client.read()
        if any(event["event"] == "exited" for event in client.events):
            return values
        client.stopped()
        values.append(int(client.value(expression)))
        client.ask("continue", threadId=1)


def test_a_breakpoint_moves_to_a_statement_even_before_the_launch():
    write("main.bide", CALLS)
    client = Client()
    moved, beyond = client.break_at(5, 50)
    assert (moved["verified"], moved["line"], beyond["verified"]) == (True, 6, False)
    places = client.ask("breakpointLocations", source={"path": "main.bide"}, line=2, endLine=6)["breakpoints"]
    assert [each["line"] for each in places] == [2, 3, 6]
    client.ask("configurationDone")
    client.ask("launch", program="main.bide")
    assert client.stopped() == ("breakpoint", 6)
    assert client.stop["hitBreakpointIds"] == [moved["id"]]


def test_a_breakpoint_through_a_link_in_a_script_that_starts_later():
    write("game/main.bide", 'wait(1);\nawait(start("npc/cat"));\n')
    write("game/npc/cat.bide", "print(1);\n")
    os.symlink("game", "link")
    client = Client()
    client.ask("launch", program="game/main.bide")
    assert client.break_at(1, file="link/npc/cat.bide")[0]["verified"]
    assert not client.break_at(1, file="elsewhere.bide")[0]["verified"]
    client.ask("configurationDone")
    assert client.stopped() == ("breakpoint", 1)
    assert client.frames()[0]["source"]["path"] == os.path.abspath("link/npc/cat.bide")


@pytest.mark.parametrize("options, expected", [
    ({"hitCondition": "3"}, [3]), ({"hitCondition": "== 3"}, [3]), ({"hitCondition": ">=6"}, [6, 7]),
    ({"hitCondition": ">6"}, [7]), ({"hitCondition": "%3"}, [3, 6]), ({"hitCondition": "%0"}, []),
    ({"condition": "i > 5"}, [6, 7]), ({"condition": "i % 2"}, [1, 3, 5, 7]),
    ({"condition": "i % 2 == 0", "hitCondition": "2"}, [4]),
])
def test_conditions_and_hit_counts(options, expected):
    assert stops_of(debug(LOOP, {"line": 2, **options}), "i") == expected


def test_a_condition_that_fails_is_reported_and_stops():
    client = debug(LOOP, {"line": 2, "condition": "nobody"})
    assert client.stopped() == ("breakpoint", 2)
    assert "nobody" in client.output("stderr")


def test_a_log_message_does_not_stop():
    client = debug(LOOP, {"line": 2, "condition": "i < 3", "logMessage": 'i is {i}, {"}" + "x"} \\{ {who}'})
    assert client.exit_code() == 0
    assert client.output("console") == "".join(f"i is {i}, }}x {{ <unknown name `who`>\n" for i in (1, 2))


def test_an_uncaught_error():
    client = debug('fn f(n) {\n    return [][n];\n}\ntry { f(1); } catch (e) { }\nf(2);\n')
    assert client.stopped() == ("exception", 2)
    assert client.value("n") == "2"
    assert client.ask("exceptionInfo", threadId=1)["exceptionId"] == "index"
    assert client.finish() == 1


@pytest.mark.parametrize("filters", [[], ["uncaught"]])
@pytest.mark.parametrize("source", ['throw "oh";\n', 'lock("never");\n'])
def test_the_filter_for_errors_and_deadlocks(filters, source):
    write("main.bide", source)
    client = Client()
    client.ask("setExceptionBreakpoints", filters=filters)
    client.launch()
    if filters:
        assert client.stopped() == ("exception", 1)
        client.ask("continue", threadId=1)
    assert client.exit_code() == 1


def test_events_and_globals():
    client = debug('raise("a");\n$gold = 1;\nraise("b");\n$other = 1;\nraise("c");\n', stopOnEntry=True)
    assert client.stopped() == ("entry", 1)
    client.ask("setFunctionBreakpoints", breakpoints=[{"name": "b"}])
    client.ask("setExceptionBreakpoints", filters=[], filterOptions=[{"filterId": "event", "condition": "x, c"}])
    assert client.ask("dataBreakpointInfo", name="gold")["dataId"] is None
    client.ask("setDataBreakpoints", breakpoints=[{"dataId": client.ask("dataBreakpointInfo", name="$gold")["dataId"]}])
    assert client.go("continue") == ("data breakpoint", 2)
    assert client.ask("dataBreakpointInfo", name="$gold", variablesReference=client.scope("Globals"))["dataId"] == "$gold"
    assert client.go("continue") == ("function breakpoint", 3)
    assert client.go("continue") == ("exception", 5)
    assert client.go("reverseContinue") == ("function breakpoint", 3)
    assert client.go("reverseContinue") == ("data breakpoint", 2)


def test_steps():
    client = debug(CALLS, 6)
    client.stopped()
    assert client.walk("stepIn", 4) == [2, 3, 7, 8]
    assert client.go("stepIn") == ("step", 2)
    assert client.go("stepOut") == ("step", 8)
    assert client.go("next") == ("step", 9)
    client.ask("restart")
    client.stopped()
    assert client.walk("next", 3) == [7, 8, 9]


TWO = """fn tick() {
    while (true) {
        wait_ticks(1);
    }
}
other = spawn tick();
wait_ticks(5);
together {
    { wait_ticks(1); print("a"); }
    wait_ticks(3);
}
cancel(other);
"""


def test_a_step_keeps_to_its_thread():
    client = debug(TWO, 7)
    client.stopped()
    assert (client.go("next"), client.stop["threadId"], client.value("ticks()")) == (("step", 8), 1, "5")
    assert (client.go("stepIn"), len(client.threads())) == (("step", 9), 4)
    assert client.stop["threadId"] not in (1, 2)
    assert (client.go("next", 2), client.stop["threadId"]) == (("step", 2), 2)
    assert (client.go("next", 1), client.stop["threadId"]) == (("step", 12), 1)


def test_the_step_of_a_process_that_ends_stops_at_what_runs_next():
    client = debug("fn f() {\n    print(1);\n}\nspawn f();\nprint(2);\n", 2)
    client.stopped()
    assert (client.walk("next", 2), client.stop["threadId"]) == ([3, 5], 1)


EDITED = """fn word() {
    return "old";
}
for (i in 0..3) {
    wait_ticks(1);
    print(word());
}
"""


def test_an_edit_is_reloaded_and_a_broken_one_is_not():
    client = debug(EDITED, 5)
    client.stopped()
    write("main.bide", EDITED + "print(;\n")
    assert client.go("continue") == ("breakpoint", 5)
    assert "nothing was reloaded" in client.output("stderr")
    write("main.bide", EDITED.replace("old", "new"))
    assert client.go("continue") == ("breakpoint", 5)
    assert client.value("word()") == '"new"'
    assert (client.go("stepBack"), client.value("word()")) == (("step", 4), '"new"')
    assert (client.go("reverseContinue"), client.value("word()")) == (("breakpoint", 5), '"old"')
    assert client.finish() == 0
    assert client.output() == "old\nnew\nnew\nnew\n"


def test_a_frame_on_old_source_shows_that_source():
    old = 'fn f() {\n    wait_ticks(5);\n    print("old");\n}\nspawn f();\nwait_ticks(1);\nprint(1);\n'
    client = debug(old, 6)
    client.stopped()
    write("main.bide", old.replace("wait_ticks(5)", "print(5)"))
    assert client.go("next") == ("step", 7)
    source = client.frames(2)[0]["source"]
    assert client.ask("source", source=source, sourceReference=source["sourceReference"])["content"] == old
    assert "sourceReference" not in client.frames(1)[0]["source"]


def test_an_edit_that_is_not_yet_reloaded_is_not_shown_as_running():
    old = "print(1);\nprint(2);\nwait_ticks(1);\nprint(3);\n"
    client = debug(old, 1)
    client.stopped()
    write("main.bide", "// One more line.\n" + old)
    client.break_at()

    def shown():
        source = client.frames()[0]["source"]
        return "path" in source or client.ask("source", sourceReference=source["sourceReference"])["content"]

    assert (client.go("next"), shown()) == (("step", 2), old)
    assert (client.walk("next", 2), shown()) == ([3, 5], True)
    assert (client.go("stepBack"), shown()) == (("step", 3), old)


@pytest.mark.parametrize("command, line", [("next", 8), ("stepOut", 8), ("stepIn", 5)])
def test_only_a_step_in_goes_from_a_branch_s_end_to_its_sibling(command, line):
    client = debug("together {\n    wait(1);\n    {\n        wait(2);\n        print(1);\n    }\n}\nprint(2);\n", 2)
    client.stopped()
    assert client.go(command) == ("step", line)


def test_an_expression_that_locks_or_spins_is_told_so():
    client = debug("fn spin() { while (true) {} }\nprint(1);\n", 2)
    client.stopped()
    frame = client.frames()[0]["id"]
    assert client.refusal("evaluate", expression="wait(1)", frameId=frame) == "an expression in the debugger cannot lock"
    assert client.refusal("evaluate", expression="spin()", frameId=frame) == "the expression ran past its step budget"
