"""Launching, opening a save, ending, and messages that are malformed."""
import os
from pathlib import Path

import pytest

from dap.client import Client, debug
from harness import PATIENCE, bide, write

GUARD = """fn patrol(post) {
    var laps = [1, 2];
    wait_ticks(10);
    print("at", post);
}
$gold = 7;
guard = CreateSprite("Guard");
await(spawn patrol("gate"));
"""


def test_output_and_the_exit_code():
    client = debug('print("a");\nwait(1);\nprint("b");\n')
    assert client.exit_code() == 0
    assert client.output() == "a\nb\n"
    client.ask("disconnect")
    assert client.process.wait(PATIENCE) == 0


def test_no_debug_stops_for_nothing():
    client = debug('print("a");\nthrow "oh";\n', 1, noDebug=True, stopOnEntry=True)
    assert client.exit_code() == 1
    assert "oh" in client.output("stderr")


def test_a_compile_error_fails_the_launch():
    write("main.bide", "print(1);\nprint(nobody);\n")
    client = Client()
    assert "main.bide:2" in client.refusal("launch", program="main.bide")
    assert "missing.bide" in client.refusal("launch", program="missing.bide")
    assert "`program`" in client.refusal("launch")
    assert "--ticks" in client.refusal("launch", program="main.bide", ticks=-1)


@pytest.mark.parametrize("options", [
    {"choose": [1, 2], "ticks": 30, "tickBudget": 1000, "stress": True},
    {"choose": "1,2", "--ticks": "30", "tick-budget": 1000},
    {"args": ["--choose", "1,2", "--ticks", 30]},
])
def test_the_options_of_bide_run(options):
    client = debug('for (i in 0..3) { print(Choose(["a", "b", "c"])); }\nwhile (true) { wait(1); }\n', **options)
    assert client.exit_code() == 0
    assert [line for line in client.output().split() if line.isdigit()] == ["1", "2", "0"]


def test_a_run_saves_and_goes_on_from_the_save():
    assert debug(GUARD, ticks=3, save="one.save").exit_code() == 0
    client = debug(GUARD, 4, load="one.save", stopOnEntry=True)
    assert client.stopped() == ("entry", 8)
    assert client.go("continue") == ("breakpoint", 4)
    assert client.go("reverseContinue") == ("entry", 8)
    assert client.finish() == 0
    assert client.output() == "at gate\n"


@pytest.mark.parametrize("name", ["inspect", "program"])
def test_a_save_is_opened_with_no_scripts(name):
    write("main.bide", GUARD)
    bide(0, "run", "main.bide", "--ticks", "3", "--save", "one.save")
    os.remove("main.bide")
    client = Client()
    client.ask("launch", **{name: "one.save"})
    client.ask("configurationDone")
    assert client.stopped() == ("entry", 8)
    assert list(client.threads()) == [1, 2]
    frame = client.frames(2)[0]
    assert client.ask("source", sourceReference=frame["source"]["sourceReference"])["content"] == GUARD
    assert client.values(client.scope("Locals", 2)) == {"post": '"gate"', "laps": "[1, 2]"}
    assert client.values(client.scope("Globals")) == {"$gold": "7"}
    assert "Sprite" in client.value("guard")
    for command in ("continue", "next", "stepBack"):
        assert "cannot run" in client.refusal(command, threadId=1)


def test_a_damaged_save_is_refused():
    write("one.save", "nothing")
    assert "one.save" in Client().refusal("launch", inspect="one.save")


@pytest.mark.parametrize("source", ["n = 0;\nwhile (true) { n++; }\n", "n = 0;\nwait(1e12);\n"])
def test_an_endless_run_is_paused_and_terminated(source):
    client = debug(source)
    client.ask("pause", threadId=1)
    assert client.stopped() == ("pause", 2)
    client.ask("continue", threadId=1)
    client.ask("terminate")
    assert client.exit_code() == 0


@pytest.mark.parametrize("stops", [True, False])
def test_the_end_of_the_input_ends_it(stops):
    client = debug("while (true) { }\n", stopOnEntry=stops)
    client.process.stdin.close()
    assert client.process.wait(PATIENCE) == 0


def test_a_restart_reads_the_scripts_again():
    client = debug('print("a");\nprint("b");\n', 2)
    assert client.stopped() == ("breakpoint", 2)
    write("main.bide", "print(;\n")
    assert "main.bide:1" in client.refusal("restart")
    write("main.bide", 'print("c");\n\nprint("d");\n')
    client.ask("restart")
    assert client.stopped() == ("breakpoint", 3)
    assert client.finish() == 0
    assert client.output() == "a\nc\nd\n"


def test_a_restart_of_an_endless_run_stops_at_the_new_entry():
    client = debug("n = 0;\nwhile (true) { n++; }\n")
    client.ask("restart", arguments={"program": "main.bide", "stopOnEntry": True})
    assert client.stopped() == ("entry", 1)


def test_uris_and_lines_from_0():
    write("a b/main.bide", "print(1);\nprint(2);\n")
    uri = Path("a b/main.bide").absolute().as_uri()
    client = Client(linesStartAt1=False, columnsStartAt1=False, pathFormat="uri")
    client.ask("launch", program="main.bide", cwd="a b")
    client.ask("setBreakpoints", source={"path": uri}, lines=[1])
    client.ask("configurationDone")
    assert client.stopped() == ("breakpoint", 1)
    assert (client.frames()[0]["column"], client.frames()[0]["source"]["path"]) == (0, uri)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"7", b"{}", b'{"type": "request", "command": 7}', b"[" * 100000,
                                  b'{"type": "request", "command": "\xff"}', b'{"type": "request", "command": "fly"}',
                                  b'{"type": "request", "command": "threads", "arguments": 1e999}'], ids=lambda body: body[:40])
def test_a_malformed_message_gets_an_error(body):
    client = Client()
    client.write_framed(body)
    assert client.response()["success"] is False
    assert client.threads() == {}


@pytest.mark.parametrize("header", [b"Content-Length: 99999999999999999999999", b"Content-Length: -1", b"Length: 2"])
def test_a_malformed_header_gets_an_error(header):
    client = Client()
    client.write(header + b"\r\n\r\n{}")
    assert "Content-Length" in client.response()["message"]
    assert client.threads() == {}


@pytest.mark.parametrize("is_launched", [True, False])
def test_wrong_arguments_get_errors(is_launched):
    client = debug("print(1);\n", 1) if is_launched else Client()
    if is_launched:
        client.stopped()
    names = ["threadId", "frameId", "variablesReference", "sourceReference", "source", "breakpoints", "expression",
             "filters", "name", "line"]
    for command in ("stackTrace", "scopes", "variables", "evaluate", "setVariable", "setExpression", "source", "next",
                    "stepBack", "setBreakpoints", "setFunctionBreakpoints", "setDataBreakpoints", "dataBreakpointInfo",
                    "setExceptionBreakpoints", "breakpointLocations", "exceptionInfo"):
        for wrong in (-1, 1e300, 2 ** 40, [7], {"path": 7}, True):
            client.refusal(command, **dict.fromkeys(names, wrong))
    assert list(client.threads()) == ([1] if is_launched else [])


def test_a_bundle_and_a_save_that_was_made_with_it():
    write("game/main.bide", GUARD)
    bide(0, "pack", "game", "-o", "game.pack")
    bide(0, "run", "main", "--bundle", "game.pack", "--ticks", "3", "--save", "one.save")
    for arguments, line in (({"program": "main", "stopOnEntry": True}, 6), ({"inspect": "one.save"}, 8)):
        client = Client()
        client.ask("launch", bundle="game.pack", **arguments)
        client.ask("configurationDone")
        assert client.stopped() == ("entry", line)
        assert client.ask("source", source=client.frames()[0]["source"])["content"] == GUARD


def test_a_save_cannot_go_to_the_protocol_s_stream():
    write("main.bide", GUARD)
    assert "protocol" in Client().refusal("launch", program="main.bide", save="/dev/stdout")
