"""`bide lsp`, byte by byte. tests/lsp drives it with real clients."""
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

from harness import (BIDE, bide, encoded, has, jq, lacks, lines, press_keys, read, remove, run, start,
                     wait_until, write)

STARTS = '[.changes | to_entries[] | [(.key | sub(".*/"; "")), (.value[].range.start | .line, .character)]]'
TAKES_ACTIONS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}


def send(text):
    """Adds to the file `in`, which the server is given later."""
    with open("in", "ab") as file:
        file.write(encoded(text))


def take_input():
    text = read("in")
    remove("in")
    return text


def frame(text):
    send(f"Content-Length: {len(encoded(text))}\r\n\r\n{text}")


def notify(method, parameters="null"):
    frame(f'{{"jsonrpc":"2.0","method":"{method}","params":{parameters}}}')


def request(number, method, parameters="null"):
    frame(f'{{"jsonrpc":"2.0","id":{number},"method":"{method}","params":{parameters}}}')


def uri(file=""):
    return f"file://{os.getcwd()}/{file}".removesuffix("/")


def greet(**features):
    request(0, "initialize", json.dumps({"capabilities": {"textDocument": features}, "rootUri": uri()}))


def opens(file, text):
    """The text is as it stands in JSON."""
    notify("textDocument/didOpen", f'{{"textDocument":{{"uri":"{uri(file)}","version":1,"text":"{text}"}}}}')


def asks(number, method, file, line, character, new_name=""):
    request(number, f"textDocument/{method}", json.dumps(
        {"textDocument": {"uri": uri(file)}, "position": {"line": line, "character": character}, "newName": new_name}))


def serves(code):
    run(code, BIDE, "lsp", "--stdio", typed=take_input())


def messages():
    """What the server has written, as one JSON list."""
    write("messages", "[" + ",".join(re.split(r"Content-Length: \d+\r\n\r\n", read("out"))[1:]) + "]")
    return "messages"


def answer(number, query, wanted):
    assert jq(f".[] | select(.id == {number}) | .error.code // (.result | {query}) | tojson", messages()) == wanted


def outcomes(wanted):
    assert jq('map(select(has("id")) | [.id, .error.code])', messages()) == wanted


def test_the_server_keeps_to_its_life_cycle():
    request(1, "textDocument/hover")
    opens("early.bide", "oops")
    request(2, "initialize")
    greet()
    request('"again"', "initialize", '{"capabilities":{}}')
    notify("$/cancelRequest", '{"id":1}')
    request(3, "$/unknown")
    frame('{"jsonrpc":"2.0","id":"watch","result":null}')
    request(4, "shutdown")
    request(5, "shutdown")
    notify("exit")
    request(6, "shutdown")
    serves(0)
    outcomes('[[1,-32002],[2,-32602],[0,null],["again",-32600],[3,-32601],[4,null],[5,-32600]]')
    lacks("out", "early.bide")
    greet()
    notify("exit")
    serves(1)
    send("Content-Length: 50\r\n\r\n{")
    serves(1)


def test_the_server_goes_on_after_bad_messages():
    greet()
    frame('{"jsonrpc":')
    frame('"\udcff"')
    frame("[" * 100000)
    for header in "Content-Length: -1", "Content-Length: 99999999999999999999", "Length: 2":
        send(header + "\r\n\r\n{}")
    frame("[]")
    request("{}", "shutdown")
    frame('{"id":1,"method":"shutdown"}')
    request(2, "textDocument/hover", "[]")
    asks(3, "hover", "a.bide", -1, 0)
    notify("textDocument/didOpen", '{"textDocument":7}')
    asks(4, "hover", "missing.bide", 0, 0)
    request(5, "shutdown")
    serves(0)
    unread = "[null,-32700],[null,-32700],[null,-32700]"
    outcomes(f"[[0,null],{unread},{unread},[null,-32600],[null,-32600],[1,-32600],[2,-32602],[3,-32602],[4,null],[5,null]]")
    has("err", "textDocument.uri")


def test_the_server_counts_utf16_with_any_line_ends():
    greet()
    opens("%C3%A9%20a.bide", '\\ufeffprint(\\"😀\\ud83d\\", one);\\r\\nprint(1);\\rprint(2);')
    change = {"text": "two", "range": {"start": {"line": 2, "character": 6}, "end": {"line": 2, "character": 7}}}
    notify("textDocument/didChange",
           json.dumps({"textDocument": {"uri": uri("%C3%A9%20a.bide"), "version": 2}, "contentChanges": [change]}))
    request(1, "shutdown")
    serves(0)
    assert jq("map(.params // empty) | last | [.version, (.diagnostics[].range[] | [.line, .character])]",
              messages()) == "[2,[0,17],[0,14],[2,9],[2,6]]"


def test_every_built_in_has_a_doc():
    lines("bide.json", '{"host": "host.json"}')
    lines("host.json", '{"version": 1, "natives": [], "classes": [], "events": []}')
    greet()
    opens("a.bide", "")
    asks(1, "completion", "a.bide", 0, 0)
    serves(1)
    answer(1, "map(select(.kind != 14)) | length > 60", "true")
    answer(1, 'map(select(.kind != 14 and (.documentation // "" | test("^(Can lock|Never locks|$)"))) | .label)', "[]")


def test_the_server_helps_with_half_typed_code():
    lines("quests.bide", "// Hands it out.", "fn give(who, what) { wait(1); }", "const MOST = 3;", 'raise("Done");')
    greet()
    opens("a.bide",
          'import \\"quests\\" as quests;\\nfn f(guard) {\\n  var near = quests.give(guard, \\n  lock(\\"D\\n  // a\\n  quests.')
    asks(1, "signatureHelp", "a.bide", 2, 32)
    asks(2, "completion", "a.bide", 2, 32)
    asks(3, "completion", "a.bide", 3, 9)
    asks(4, "completion", "a.bide", 4, 6)
    asks(5, "completion", "a.bide", 5, 9)
    asks(6, "hover", "a.bide", 2, 21)
    serves(1)
    answer(1, "[.signatures[0].label, .activeParameter]", '["give(who, what)",1]')
    answer(2, 'any(.label == "guard")', "true")
    answer(3, 'any(.label == "Done")', "true")
    answer(4, ".", "[]")
    answer(5, "map(.label)", '["MOST","give"]')
    answer(6, ".contents.value", '"fn give(who, what)\\n\\nHands it out.\\n\\nCan lock."')


def test_a_rename_leaves_renamed_lines_alone():
    greet()
    opens("a.bide", "renamed f to g; renamed $a to $b;\\nfn g() { $b = 1; }")
    asks(1, "rename", "a.bide", 1, 3, "h")
    asks(2, "rename", "a.bide", 1, 10, "c")
    serves(1)
    for number in 1, 2:
        answer(number, "[.changes[][].range.start.line]", "[1]")


def test_a_rename_changes_no_meaning():
    lines("b.bide", 'import "a" as a;', 'print("{a.f(1)} {$gold} {$gems}");')
    greet()
    opens("a.bide", "fn f(x) {\\n  { var y = 1; print(x, y); }\\n  return {x: x}.x;\\n}\\nconst C = 1; $gold = 1;")
    for number, name in enumerate(("y", "print", "while", "1x"), 1):
        asks(number, "rename", "a.bide", 0, 5, name)
    asks(5, "rename", "a.bide", 0, 3, "C")
    asks(6, "rename", "a.bide", 4, 14, "gems")
    asks(7, "rename", "a.bide", 1, 16, "say")
    asks(8, "rename", "a.bide", 0, 5, "z")
    asks(9, "rename", "a.bide", 0, 3, "g")
    asks(10, "rename", "a.bide", 4, 14, "coins")
    serves(1)
    for number in range(1, 8):
        answer(number, ".", "-32803")
    edits = "[.changes[][] | [.range.start.line, .range.start.character, .newText]]"
    answer(8, edits, '[[0,5,"z"],[1,21,"z"],[2,13,"z"]]')
    answer(9, edits, '[[0,3,"g"],[1,10,"g"]]')
    answer(10, edits, '[[4,13,"$coins"],[1,17,"$coins"]]')


def test_the_server_names_a_broken_project_file():
    lines("bide.json", '{"host": ')
    greet()
    opens("a.bide", "Unknown();")
    request(1, "shutdown")
    serves(0)
    has("out", "this script cannot be checked")
    has("out", "bide.json")
    lacks("out", "unknown name")


def begins(*flags):
    """Starts a server that stays up while the test changes its files. An earlier one keeps its own `out`."""
    Path("out").unlink(missing_ok=True)
    return start(BIDE, "lsp", *flags, stdin=subprocess.PIPE)


def hears(server, number):
    """Gives the input to that server, and waits for its answer to the request."""
    def has_answered():
        try:
            return any(message.get("id") == number for message in json.loads(read(messages())))
        except json.JSONDecodeError:
            return False

    press_keys(server, take_input())
    wait_until(has_answered)


def ends(server, code):
    assert server.wait() == code


def test_the_server_sees_the_disk_with_no_watcher():
    lines("a.bide", "fn f() {}")
    lines("changed.bide", 'import "a" as a;', "a.f();")
    lines("removed.bide", 'import "a" as a;', "a.f();")
    lines("restored.bide", 'import "a" as a;', "a.f();  ")
    os.utime("restored.bide", (1577836800, 1577836800))
    # A file that has just been written would be read again in any case.
    time.sleep(0.1)
    server = begins()
    greet()
    opens("a.bide", "fn f() {}")
    asks(1, "rename", "a.bide", 0, 3, "g")
    hears(server, 1)
    answer(1, STARTS, '[["a.bide",0,3],["changed.bide",1,2],["removed.bide",1,2],["restored.bide",1,2]]')
    lines("changed.bide", "// New.", 'import "a" as a;', "print(a.f());")
    remove("removed.bide")
    lines("deep/made.bide", 'import "a" as a;', " a.f();")
    lines("restored.bide", 'import "a" as a;', "  a.f();")
    os.utime("restored.bide", (1577836800, 1577836800))
    time.sleep(0.1)
    asks(2, "rename", "a.bide", 0, 3, "g")
    hears(server, 2)
    answer(2, STARTS, '[["a.bide",0,3],["changed.bide",2,8],["made.bide",1,3],["restored.bide",1,4]]')
    remove("deep", "restored.bide")
    asks(3, "references", "a.bide", 0, 3)
    hears(server, 3)
    answer(3, 'map(.uri | sub(".*/"; ""))', '["a.bide","changed.bide"]')
    lines("changed.bide", "fn other() { oops(); }")
    asks(4, "documentSymbol", "changed.bide", 0, 0)
    hears(server, 4)
    answer(4, "map(.name)", '["other"]')
    has("out", "unknown name `oops`")


def test_the_server_sees_a_new_project_file_with_no_watcher():
    server = begins()
    greet()
    opens("a.bide", "Move();")
    asks(1, "hover", "a.bide", 0, 0)
    hears(server, 1)
    lacks("out", "unknown name")
    lines("host.json", '{"version": 1, "natives": [], "classes": [], "events": []}')
    lines("bide.json", '{"host": "host.json"}')
    asks(2, "hover", "a.bide", 0, 0)
    hears(server, 2)
    has("out", "unknown name `Move`")


def test_a_rename_does_not_wait_for_a_watcher():
    lines("b.bide", 'import "a" as a;', "a.f();")
    server = begins()
    capabilities = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    request(0, "initialize", json.dumps({"rootUri": uri(), "capabilities": capabilities}))
    opens("a.bide", "fn f() {}")
    asks(1, "hover", "a.bide", 0, 3)
    hears(server, 1)
    lines("b.bide", 'import "a" as a;', "", "a.f();")
    asks(2, "rename", "a.bide", 0, 3, "g")
    hears(server, 2)
    answer(2, STARTS, '[["a.bide",0,3],["b.bide",2,2]]')


def test_the_server_ends_when_its_editor_has_gone():
    editor = start("sleep", "60")
    first = begins(f"--clientProcessId={editor.pid}")
    greet()
    hears(first, 0)
    second = begins()
    request(0, "initialize", json.dumps({"capabilities": {}, "processId": editor.pid}))
    request(1, "shutdown")
    hears(second, 1)
    editor.terminate()
    editor.wait()
    ends(second, 0)
    ends(first, 1)


def test_the_server_outlasts_an_editor_that_it_never_saw():
    server = begins()
    request(0, "initialize", '{"capabilities":{},"processId":2147483647}')
    hears(server, 0)
    time.sleep(2.5)
    request(1, "shutdown")
    notify("exit")
    hears(server, 1)
    ends(server, 0)


def listens(*flags):
    """Plays an editor that listens on the file `socket`, or else on a port, which takes the place of PORT."""
    greet()
    request(1, "shutdown")
    notify("exit")
    has_port = any("PORT" in flag for flag in flags)
    address, family = (("127.0.0.1", 0), socket.AF_INET) if has_port else ("socket", socket.AF_UNIX)
    with socket.create_server(address, family=family) as listener:
        listener.settimeout(60)
        server = start(BIDE, "lsp", *(flag.replace("PORT", str(listener.getsockname()[1])) for flag in flags))
        with listener.accept()[0] as channel:
            channel.sendall(encoded(take_input()))
            write("out", channel.makefile("rb").read())
    ends(server, 0)
    Path("socket").unlink(missing_ok=True)
    outcomes("[[0,null],[1,null]]")


def test_the_server_takes_the_flags_of_the_protocol():
    listens("--pipe", "socket")
    listens("--pipe=socket", "--clientProcessId", str(os.getpid()))
    listens("--socket", "PORT")
    listens("--socket=PORT")
    listens("--port=PORT")
    listens("--socket", "--port=PORT")
    bide(1, "lsp", "--pipe", "missing")
    has("err", "cannot connect to missing: No such file")
    bide(1, "lsp", "--pipe", "0" * 200)
    has("err", "too long")
    bide(2, "lsp", "--socket")
    has("err", "from 1 to 65535")
    bide(2, "lsp", "--clientProcessId=0")
    has("err", "from 1 to 2147483647")
    bide(2, "lsp", "--stdio", "--pipe", "missing")
    bide(2, "lsp", "--node-ipc")
    has("err", "use --stdio")


def test_a_client_is_sent_only_what_it_says_that_it_knows():
    def converse(**features):
        greet(**features)
        opens("a.bide", "struct Quest {} const MOST = 1;\\npirnt(MOST);\\n")
        asks(1, "completion", "a.bide", 2, 0)
        asks(2, "documentSymbol", "a.bide", 0, 0)
        asks(3, "hover", "a.bide", 1, 7)
        place = {"line": 1, "character": 0}
        request(4, "textDocument/codeAction", json.dumps({"textDocument": {"uri": uri("a.bide")}, "range": {"start": place, "end": place}}))
        serves(1)

    kinds = 'map(select(.label == "Quest" or .label == "MOST") | .kind) | sort'
    converse(hover={"contentFormat": ["plaintext", "markdown"]})
    answer(0, ".capabilities.codeActionProvider", "null")
    answer(1, kinds, "[6,7]")
    answer(2, "map(.kind)", "[5,14]")
    answer(3, ".contents.kind", '"plaintext"')
    answer(4, ".", "[]")
    converse(hover={"contentFormat": ["markdown"]}, completion={"completionItemKind": {"valueSet": [1]}},
             documentSymbol={"symbolKind": {"valueSet": [1]}}, codeAction=TAKES_ACTIONS)
    answer(0, ".capabilities.codeActionProvider", '{"codeActionKinds":["quickfix"]}')
    answer(1, kinds, "[21,22]")
    answer(2, "map(.kind)", "[23,14]")
    answer(3, ".contents.kind", '"markdown"')
    answer(4, "map(.title)", '["Change to `print`"]')
