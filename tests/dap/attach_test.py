"""Attaching to a running game, through `bide dap` and straight to its port. Each test connects only to its own game."""
import json
import os
import signal
import socket
import struct
from pathlib import Path

import pytest

from dap.client import Client
from harness import (BUILD, CRYPT, PATIENCE, PROJECT, copy, finish, found, grep, has, lines, lines_of, read, run, start,
                     wait_until, write)

HOST = BUILD / "tests/attach-host"
MAIN = "scripts/main.bide"
COUNTER = """fn worth() {
    return 1;
}
$count = 0;
while (true) {
    $count += worth();
    print("round");
    wait_ticks(1);
}
"""
ADDITION = 6


class Game:
    def __init__(self, *command):
        self.process = start(*command)
        wait_until(lambda: "\n" in read("err"))
        [(port, self.token)] = found(r"^Debugging on port (\d+) with token (\S+)$", "err")
        self.port = int(port)

    def attach(self, *breakpoints, file=MAIN, kind=None):
        client = kind(self) if kind else Client()
        client.ask("attach", port=self.port, token=self.token)
        client.placed = client.break_at(*breakpoints, file=file)
        client.ask("configurationDone")
        return client

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def runs_on(self):
        rounds = len(grep("round", "out"))
        wait_until(lambda: len(grep("round", "out")) > rounds + 3)

    def quit(self):
        write("quit", "")
        finish(self.process, 0)


class Direct(Client):
    """It has a socket in place of `bide dap`."""

    def __init__(self, game):
        self.socket = game.connect()
        self.unread, self.sequence, self.events, self.outputs = b"", 0, [], []
        self.ask("initialize", adapterID="bide")

    def write(self, data):
        self.socket.sendall(data)

    def fill(self):
        piece = self.socket.recv(1 << 20)
        assert piece, "the game has closed the connection"
        self.unread += piece

    def __del__(self):
        self.socket.close()


def host(*options, source=COUNTER, token=""):
    write(MAIN, source)
    return Game(HOST, "0", token, *options)


def rest_of(connection):
    """All that comes until the game closes it."""
    received = b""
    try:
        while piece := connection.recv(1 << 16):
            received += piece
    except ConnectionResetError:
        pass
    return received


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(command):
    return framed(json.dumps({"seq": 1, "type": "request", "command": command}).encode())


both_ways = pytest.mark.parametrize("kind", [None, Direct], ids=["relayed", "direct"])


@both_ways
def test_stops_looks_sets_and_steps(kind):
    game = host("wait")
    client = game.attach(ADDITION, kind=kind)
    assert [each["verified"] for each in client.placed] == [True]
    assert client.stopped() == ("breakpoint", ADDITION)
    assert client.frames()[0]["source"]["path"] == os.path.abspath(MAIN)
    assert client.value("$count") == "0"
    client.evaluate("$count = 41")
    assert client.go("stepIn") == ("step", 2)
    assert client.go("continue") == ("breakpoint", ADDITION)
    assert client.value("$count") == "42"
    assert client.event("capabilities")["capabilities"]["supportsStepBack"] is False
    assert "can go back" in client.refusal("stepBack", threadId=client.stop["threadId"])
    client.ask("disconnect")
    game.runs_on()
    game.quit()


def test_breakpoints_from_before_the_attach_are_kept():
    game = host("wait")
    client = Client()
    [early] = client.break_at(ADDITION, file=MAIN)
    client.ask("setExceptionBreakpoints", filters=["uncaught"])
    client.ask("configurationDone")
    client.ask("attach", port=game.port, token=game.token)
    assert client.stopped() == ("breakpoint", ADDITION)
    assert client.stop["hitBreakpointIds"] == [early["id"]]
    changed = [each["body"]["breakpoint"] for each in client.events if each["event"] == "breakpoint"]
    assert {each.get("id") for each in changed} == {early["id"]}
    assert changed[-1]["verified"]


def test_relayed_messages_are_numbered_in_order():
    numbers = []

    class Counting(Client):
        def read(self):
            numbers.append((message := super().read())["seq"])
            return message

    client = host().attach(ADDITION, kind=lambda _: Counting())
    client.stopped()
    assert numbers == list(range(1, len(numbers) + 1))


def test_listens_on_loopback_alone():
    game = host()
    own = {os.readlink(each) for each in Path(f"/proc/{game.process.pid}/fd").iterdir()}
    rows = [line.split() for table in Path(f"/proc/{game.process.pid}/net").glob("tcp*") for line in lines_of(table)[1:]]
    [loopback] = struct.unpack("=I", socket.inet_aton("127.0.0.1"))
    assert [row[1] for row in rows if f"socket:[{row[9]}]" in own] == [f"{loopback:08X}:{game.port:04X}"]


def test_tokens_are_random_unless_given():
    tokens = {host().token for _ in range(2)}
    assert [len(bytes.fromhex(each)) for each in tokens] == [16, 16]
    assert host(token="sesame").token == "sesame"


def test_a_port_in_use_is_an_error():
    port = host().port
    run(2, HOST, str(port), "")
    has("err", f"cannot listen on port {port}: Address already in use")


def test_wrong_tokens_are_refused_and_the_right_one_still_works():
    game = host(token="sesame")
    client = Client()
    for token in "", "sesam", "sesamE", "sesamesesame", "sesame\0":
        assert client.refusal("attach", port=game.port, token=token) == f"cannot attach to port {game.port}: the game refused the token"
    for arguments in {"port": game.port}, {"token": "sesame"}, {"port": 65536 + game.port, "token": "sesame"}:
        assert "needs the `port`" in client.refusal("attach", **arguments)
    client.ask("attach", port=game.port, token="sesame")
    client.break_at(ADDITION, file=MAIN)
    assert client.stopped() == ("breakpoint", ADDITION)


@pytest.mark.parametrize("arguments", [{}, {"token": None}, {"token": ["sesame"]}, {"token": "wrong"}])
def test_a_connection_gets_one_guess(arguments):
    client = Direct(host(token="sesame"))
    assert client.refusal("attach", **arguments) == "the game refused the token"
    assert (client.events, client.unread, rest_of(client.socket)) == ([], b"", b"")


def test_a_refused_connection_is_an_error():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port = not_listening.getsockname()[1]
        assert Client().refusal("attach", port=port, token="a") == f"cannot attach to port {port}: Connection refused"


def test_a_stranger_is_told_nothing():
    game = host()
    for bad in [*map(request, ["threads", "evaluate", "setBreakpoints", "pause", "launch", "disconnect"]),
                framed(b"{"), framed(b"[]"), framed(b"\xff\xfe"), framed(b"[" * 5000), b"GET / HTTP/1.1\r\nHost: a\r\n\r\n",
                b"Content-Length: -1\r\n\r\n", b"Content-Length: 1000000\r\n\r\n" + b" " * 17000, b"x" * 17000]:
        with game.connect() as connection:
            connection.sendall(bad)
            assert rest_of(connection) == b"", bad[:60]
    game.runs_on()
    assert game.attach(ADDITION).stopped() == ("breakpoint", ADDITION)


def test_silent_connections_neither_stall_nor_lock_out():
    game = host()
    silent = [game.connect() for _ in range(40)]
    silent[-1].sendall(b"Content-Length: 50\r\n\r\n{")
    assert rest_of(silent[0]) == b""
    game.runs_on()
    assert game.attach(ADDITION).stopped() == ("breakpoint", ADDITION)
    for each in silent:
        each.close()


@both_ways
def test_garbage_from_the_client_gets_errors(kind):
    client = host().attach(ADDITION, kind=kind)
    client.stopped()
    for bad in framed(b"{"), framed(b"[" * 5000), b"Content-Length: x\r\n\r\n":
        client.write(bad)
        assert client.response()["success"] is False
    assert client.go("next") == ("step", ADDITION + 1)


def test_a_second_client_waits_its_turn():
    game = host()
    first = game.attach(ADDITION)
    first.stopped()
    assert "another debugger is attached" in Client().refusal("attach", port=game.port, token=game.token)
    assert first.go("next") == ("step", ADDITION + 1)
    first.ask("disconnect")
    assert first.process.wait(PATIENCE) == 0
    game.runs_on()
    assert game.attach(2).stopped() == ("breakpoint", 2)


@both_ways
def test_the_game_runs_on_when_the_client_vanishes_at_a_breakpoint(kind):
    game = host()
    client = game.attach(ADDITION, kind=kind)
    client.stopped()
    if kind:
        # The answers then go to a closed connection, which would raise SIGPIPE.
        game.process.send_signal(signal.SIGSTOP)
        client.write(request("threads") * 20)
        client.socket.close()
        game.process.send_signal(signal.SIGCONT)
    else:
        client.process.kill()
    game.runs_on()
    game.quit()


def test_a_client_that_stops_reading_is_dropped():
    game = host()
    client = game.attach({"line": ADDITION, "logMessage": "x" * 200_000}, kind=Direct)
    wait_until(lambda: grep("the client has gone", "out"))
    game.runs_on()
    assert b"xxx" in rest_of(client.socket)


def test_the_host_can_end_a_stop():
    game = host()
    client = game.attach(ADDITION)
    client.stopped()
    write("close-window", "")
    client.event("terminated")
    game.runs_on()


def test_the_client_hears_that_the_game_has_died():
    game = host()
    client = game.attach(ADDITION)
    client.stopped()
    game.process.kill()
    client.event("terminated")
    assert client.refusal("threads") == "the game is no longer connected"
    assert client.request("threads")["body"] == {}
    client.ask("disconnect")
    assert client.process.wait(PATIENCE) == 0


def test_pauses_a_game_whose_scripts_all_wait():
    game = host(source='$gold = 7;\nwait(1e9);\n')
    client = game.attach()
    client.ask("pause", threadId=1)
    assert client.stopped() == ("pause", 2)
    assert client.value("$gold") == "7"
    client.ask("continue", threadId=client.stop["threadId"])
    game.quit()
    client.event("terminated")


@pytest.mark.parametrize("order", ["load", "new vm"])
def test_breakpoints_outlast_a_load(order):
    client = host("wait").attach(ADDITION)
    client.stopped()
    client.evaluate(f'$order = "{order}"')
    assert client.go("continue") == ("breakpoint", ADDITION)
    assert lines_of("out") == ["round", "loaded"]
    assert client.value("$count") == "1"


def test_an_edit_at_a_stop_is_reloaded():
    client = host("wait").attach(ADDITION + 1)
    client.stopped()
    write(MAIN, COUNTER.replace("return 1", "return 100"))
    client.go("continue")
    assert client.value("$count") == "101"
    write(MAIN, COUNTER.replace("return 1", "return nonsense"))
    client.go("continue")
    assert client.value("$count") == "201"
    assert "nonsense" in client.output("stderr")


# Crypt.

def crypt(*options):
    return Game(CRYPT, "--headless", "--debug", "--debug-wait", *options)


def line_of(text, file):
    return next(number for number, line in enumerate(lines_of(file), 1) if text in line)


def test_crypt_stops_in_its_first_script_and_plays_the_same():
    main = PROJECT / "host-sample/scripts/main.bide"
    run(1, CRYPT, "--headless", "--frames", "90")
    alone = read("out")
    game = crypt("--frames", "90", "--debug-token", "sesame")
    assert game.token == "sesame"
    client = game.attach(line := line_of("$hero = nil", main), file=main)
    assert client.stopped() == ("breakpoint", line)
    assert client.value("$most_hearts") == "4"
    client.ask("continue", threadId=client.stop["threadId"])
    client.event("terminated")
    finish(game.process, 1)
    assert read("out") == alone


def test_crypt_stops_on_entry_though_it_had_no_vm_to_attach_to():
    game = crypt("--frames", "1")
    client = Client()
    client.ask("attach", port=game.port, token=game.token, stopOnEntry=True)
    client.ask("configurationDone")
    assert client.stopped() == ("entry", line_of("$done =", PROJECT / "host-sample/scripts/main.bide"))


@pytest.mark.parametrize("options", [[], ["--stress"]])
def test_crypt_keeps_its_client_through_loads(options):
    knight = PROJECT / "host-sample/scripts/templates/knight.bide"
    lines("steps.txt", "tap f5", "tap f9", "1 r", "3")
    game = crypt("--replay", "steps.txt", *options)
    client = game.attach({"line": line_of("Hearts($hero", knight), "logMessage": "{$hero.health}"}, file=knight)
    client.event("terminated")
    # Once as the room is presented, and then in each frame but the one that rewinds.
    assert client.output("console").split() == ["4"] * 8


def test_crypt_reloads_an_edit_and_ends_on_a_signal_at_a_stop():
    for folder in "scripts", "scenes":
        copy(PROJECT / "host-sample" / folder, folder)
    knight = "scripts/templates/knight.bide"
    game = crypt("--data", ".", "--frames", "10")
    client = game.attach(line_of("Hearts($hero", knight), file=knight)
    client.stopped()
    write(knight, read(knight).replace("wait_ticks(1);", "wait_ticks(1); $edited = true;"))
    client.walk("continue", 2)
    assert client.value("$edited") == "true"
    game.process.terminate()
    finish(game.process, -signal.SIGTERM)


def test_crypt_s_editor_is_debugged_each_time_it_plays():
    copy(PROJECT / "tests/crypt/editor/data", ".")
    lines("steps.txt", "tap ctrl+p", "tap escape", "tap ctrl+p")
    game = crypt("--data", ".", "--edit", "scenes/hall.yaml", "--replay", "steps.txt")
    client = game.attach(line := line_of("a new game", MAIN))
    assert client.stopped() == ("breakpoint", line)
    assert client.go("continue") == ("breakpoint", line)
    client.ask("disconnect")
    finish(game.process, 0)


def test_crypt_s_window_can_be_closed_at_a_stop():
    main = PROJECT / "host-sample/scripts/main.bide"
    game = Game("env", "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy", CRYPT, "--debug", "0", "--debug-wait", "--save-file", "quick.save")
    client = game.attach(line_of("$hero = nil", main), file=main)
    client.stopped()
    # SDL makes this a request to close the window.
    game.process.terminate()
    client.event("terminated")
    finish(game.process, 0)


def test_crypt_says_when_its_port_is_in_use():
    port = host().port
    run(2, CRYPT, "--headless", "--frames", "1", "--debug", str(port))
    has("err", f"cannot listen on port {port}")
