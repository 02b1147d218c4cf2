"""What differs on Windows. `./dev portability windows` runs these, with a `bide` that starts bide.exe under Wine."""
import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import (BIDE, BUILD, PROJECT, bide, copy, finish, found, has, lacks, lines, make_folders, on_terminal, press_keys,
                     prints, read, run, start, wait_until, write)

FOLDER = "my gäme 日本 🗝"
DLL = BUILD / "runtime/libbide-c-1.dll"


@pytest.fixture(params=["drive", "share"])
def place(request):
    """The test's folder as a drive, or as a share. Wine finds both by links in its prefix."""
    devices = Path(os.environ["WINEPREFIX"], "dosdevices")
    link, name = (devices / "g:", "G:") if request.param == "drive" else (devices / "unc/studio/work", "//studio/work")
    make_folders(link.parent, "disk")
    link.unlink(missing_ok=True)
    link.symlink_to(Path("disk").resolve())
    yield name
    link.unlink()


def make_game(root):
    write(f"{root}/bide.json", '{"root": "scripts"}')
    lines(f"{root}/scripts/lib/größe.bide", "const SIZE = 3;", "fn size() { return SIZE; }")
    lines(f"{root}/scripts/main.bide", 'import "lib/größe" as sizes;', "wait_ticks(2);", 'print("é", sizes.SIZE);  // expect: é 3')


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_every_command_takes_a_whole_path(place, slash):
    make_game(f"disk/{FOLDER}")

    def at(name):
        return f"{place}/{FOLDER}/{name}".replace("/", slash)

    for _ in range(2):
        bide(0, "run", at("scripts/main.bide"), "--ticks", "1", "--save", at("слот.save"), "--trace", at("ход.json"))
    bide(0, "run", at("scripts/main.bide"), "--load", at("слот.save"))
    prints("é 3")
    bide(0, "inspect", at("слот.save"))
    bide(0, "check", at("scripts"))
    bide(0, "compat", at("scripts"), at("scripts"))
    bide(0, "test", at("scripts"), "--coverage", at("é.lcov"))
    has(f"disk/{FOLDER}/é.lcov", f"{FOLDER}/scripts/lib/größe.bide")
    bide(0, "pack", at(""), "--output", at("é.bundle"))
    assert sorted(os.listdir(f"disk/{FOLDER}")) == ["bide.json", "scripts", "é.bundle", "é.lcov", "слот.save", "ход.json"]


def test_a_name_in_other_letter_case_is_refused():
    lines("Über.bide", "print(1);")
    lines("main.bide", 'start("über");')
    assert bide(None, "run", "main.bide") != 0
    has("err", 'write "Über"')


def test_a_pipe_to_the_repl_is_bytes():
    run(0, BIDE, "repl", typed='print(len("é\x1a日"));\r\nprint(2);\n')
    prints("3", "2")


# The language server.

def framed(*messages):
    bodies = (json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False).encode() for message in messages)
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def unframed(data):
    while data:
        header, data = data.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        yield json.loads(data[:length])
        data = data[length:]


def session(root, *messages):
    return framed({"id": 0, "method": "initialize", "params": {"rootUri": root, "capabilities": {}}},
                  {"method": "initialized", "params": {}}, *messages, {"id": 9, "method": "shutdown"}, {"method": "exit"})


@pytest.mark.parametrize("editor", ["code", "neovim"])
def test_uris_have_drives_and_shares(place, editor):
    make_game(f"disk/{FOLDER}")
    top = "file://studio/work" if place != "G:" else "file:///g%3A" if editor == "code" else "file:///G:"
    root = f"{top}/{quote(FOLDER)}"
    main = {"uri": f"{root}/scripts/main.bide"}
    text = read(f"disk/{FOLDER}/scripts/main.bide").replace("\n", "\r\n") + "print(unknown);"
    run(0, BIDE, "lsp", typed=session(
        root, {"method": "textDocument/didOpen", "params": {"textDocument": main | {"version": 1, "text": text}}},
        {"id": 1, "method": "textDocument/definition", "params": {"textDocument": main, "position": {"line": 2, "character": 19}}}))
    answers = json.dumps([each["result"] for each in unframed(Path("out").read_bytes()) if each.get("id") == 1])
    assert f"{root.replace('G:', 'G%3A')}/scripts/lib/{quote('größe')}.bide" in answers


def test_the_language_server_connects_to_a_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        server = start(BIDE, "lsp", f"--socket={listener.getsockname()[1]}")
        with listener.accept()[0] as connection:
            connection.sendall(session(None))
            assert [each["id"] for each in unframed(connection.makefile("rb").read())] == [0, 9]
        finish(server, 0)


def test_the_language_server_takes_no_file_for_a_pipe():
    lines("notes", "kept")
    bide(1, "lsp", "--pipe=notes")
    has("err", "it is not a pipe")


# The console, which Wine makes of a terminal.

def on_console(*arguments):
    return start(*on_terminal(shlex.join(["exec", str(BIDE), *arguments])), stdin=subprocess.PIPE, env={"TERM": "xterm"})


def test_the_repl_reads_and_shows_any_letter_and_outlives_ctrl_c():
    repl = on_console("repl")
    wait_until(lambda: ">" in read("out"))
    # Wine takes the terminal over a moment after the prompt, and until then Enter is lost.
    wait_until(lambda: press_keys(repl, "\r") or read("out").count(">") > 1)
    press_keys(repl, 'print("я" + str(len("éя") * 111));\r')
    wait_until(lambda: "я222" in read("out"))
    for number in 1, 2:
        press_keys(repl, f"{{ wait_ticks(1); print({number} * 1001); while (true) wait_ticks(1); }}\r:tick 1000000000\r")
        wait_until(lambda: f"{number}00{number}" in read("out"))
        press_keys(repl, "\x03")
        wait_until(lambda: read("out").count("interrupted") == number)
    press_keys(repl, ":quit\r")
    finish(repl, 0)


def test_ctrl_c_leaves_a_whole_trace():
    lines("main.bide", 'print("begun");', "while (true) wait_ticks(1);")
    command = on_console("run", "main.bide", "--watch", "--trace", "trace.json")
    wait_until(lambda: "begun" in read("out"))
    press_keys(command, "\x03")
    assert finish(command, None) != 0
    assert json.loads(read("trace.json"))


def test_only_a_console_gets_colours():
    lines("main.bide", "print(;")
    finish(on_console("run", "main.bide"), 2)
    has("out", "[31m")
    bide(2, "run", "main.bide")
    lacks("err", "\x1b")


# The stack.

def test_the_api_tests_have_the_stack_that_the_docs_ask_for():
    assert re.search(r"SizeOfStackReserve\s+0*800000\n", headers_of(BUILD / "tests/bide-tests.exe"))


@pytest.mark.parametrize("command", ["run", "check"])
def test_the_command_has_room_for_the_longest_chains(command):
    lines("members.bide", "var m = {}; m.a = m; print(m" + ".a" * 1000 + " == m);")
    bide(0, command, "members.bide")
    lines("constants.bide", "const c2000 = 1;", *(f"const c{link} = c{link + 1};" for link in range(2000)))
    bide(2, command, "constants.bide")
    assert "too deeply" in read("out") + read("err")


def headers_of(program):
    return subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", program], encoding="utf-8")


# What a host sees.

def test_the_headers_may_follow_windows_h():
    headers = sorted(header.name for header in (PROJECT / "runtime/include/bide").glob("*.h*"))
    lines("host.cpp", "#include <windows.h>", "#define min(a, b) broken", "#define max(a, b) broken",
          *(f"#include <bide/{header}>" for header in headers))
    # MinGW's own library could not follow those two macros, as Microsoft's can.
    standard = {line for header in (PROJECT / "runtime/include").rglob("*.h*") for line in found(r"^#include <\w+>", header)}
    lines("standard.hpp", *sorted(standard))
    run(0, "x86_64-w64-mingw32-g++-posix", "-std=c++20", "-fsyntax-only", "-I", PROJECT / "runtime/include",
        "-include", "standard.hpp", "host.cpp")


def test_the_dll_exports_the_c_api_and_no_more():
    exported = re.findall(r"^\t\[ *\d+\] (\S+)$", headers_of(DLL), re.MULTILINE)
    assert sorted(exported) == sorted(found(r"^function (\w+)", PROJECT / "tests/c/abi.txt"))


def test_a_host_in_c_runs_on_the_dll():
    copy(DLL, ".")
    run(0, "x86_64-w64-mingw32-gcc-posix", "-std=c99", "-DBIDE_SHARED", "-I", PROJECT / "runtime/include",
        PROJECT / "host-sample/minimal-c/main.c", DLL.name, "-o", "host.exe")
    run(0, "wine", "host.exe")
    has("out", "The cutscene finished after 60 ticks.")
