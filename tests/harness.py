"""What the Python tests share. Each test runs in an empty folder, and a command leaves its output in `out` and `err`.

The programs are those of the folder in BIDE_BUILD, or else of build/. Text is never translated: a carriage return
stays one, and the byte 0xff, which is not UTF-8, is "\\udcff".
"""
import difflib
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

Name = str | Path

PROJECT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BIDE_BUILD", PROJECT / "build")).resolve()
BIDE = BUILD / "tools/bide"
CRYPT = BUILD / "host-sample/crypt"

# Only a hang takes this many seconds.
PATIENCE = 300

started: list[subprocess.Popen[bytes]] = []


# Files.

def read(file: Name) -> str:
    return Path(file).read_bytes().decode(errors="surrogateescape")


def lines_of(file: Name) -> list[str]:
    text = read(file)
    return text.removesuffix("\n").split("\n") if text else []


def encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="surrogateescape")


def write(file: Name, content: str | bytes) -> None:
    make_folders(Path(file).parent)
    Path(file).write_bytes(encoded(content))


def joined(*each: str) -> str:
    return "".join(line + "\n" for line in each)


def lines(file: Name, *each: str) -> None:
    """Writes a file of these lines."""
    write(file, joined(*each))


def append(file: Name, *each: str) -> None:
    with open(file, "ab") as opened:
        opened.write(encoded(joined(*each)))


def make_folders(*folders: Name) -> None:
    for folder in folders:
        os.makedirs(folder, exist_ok=True)


def copy(source: Name, target: Name) -> None:
    if os.path.isdir(source):
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


def remove(*names: Name) -> None:
    for name in names:
        if os.path.isdir(name):
            shutil.rmtree(name)
        else:
            os.remove(name)


def grep(pattern: str, file: Name) -> list[str]:
    return [line for line in lines_of(file) if re.search(pattern, line)]


def found(pattern: str, file: Name) -> list[str]:
    """Each match, or its group. `^` and `$` match at each line."""
    return re.findall(pattern, read(file), re.MULTILINE)


def jq(query: str, file: Name = "out") -> str:
    """Gives compact JSON, or a string without its quotes."""
    return subprocess.check_output(["jq", "-cr", query, file], encoding="utf-8").rstrip("\n")


def xpath(query: str, file: Name) -> str:
    return subprocess.check_output(["xmllint", "--xpath", query, file], encoding="utf-8").rstrip("\n")


# Commands.

def start(*command: Name, stdin: int = subprocess.DEVNULL, env: dict[str, str] | None = None,
          limits: dict[int, int] | None = None) -> subprocess.Popen[bytes]:
    """Starts a command, which ends with the test, or when it has outlasted PATIENCE. `bide` is on its PATH."""
    def prepare() -> None:
        # Tests that run in the background may have been told to ignore these.
        for each in signal.SIGINT, signal.SIGHUP:
            signal.signal(each, signal.SIG_DFL)
        signal.alarm(PATIENCE)
        for kind, most in (limits or {}).items():
            resource.setrlimit(kind, (most, most))

    print("$", *map(ascii, map(str, command)))
    settings = os.environ | {"PATH": f"{BIDE.parent}:{os.environ['PATH']}"} | (env or {})
    with open("out", "wb") as out, open("err", "wb") as err:
        started.append(subprocess.Popen(command, stdin=stdin, stdout=out, stderr=err, env=settings, preexec_fn=prepare))
    return started[-1]


def finish(process: subprocess.Popen[bytes], code: int | None, typed: str | bytes | None = None) -> int:
    """Waits for the end, and checks the exit code unless it is None. An end by a signal is minus its number."""
    process.communicate(None if typed is None else encoded(typed))
    assert process.returncode != -signal.SIGALRM, f"it hung{last_output()}"
    assert code in (None, process.returncode), f"exit code {process.returncode}, wanted {code}{last_output()}"
    return process.returncode


def run(code: int | None, *command: Name, typed: str | bytes | None = None, env: dict[str, str] | None = None,
        limits: dict[int, int] | None = None) -> int:
    stdin = subprocess.DEVNULL if typed is None else subprocess.PIPE
    return finish(start(*command, stdin=stdin, env=env, limits=limits), code, typed)


def bide(code: int | None, *arguments: Name) -> int:
    return run(code, BIDE, *arguments)


def shell(code: int | None, line: str) -> int:
    """For the tests of pipes and redirections."""
    return run(code, "bash", "-o", "pipefail", "-c", line)


def on_terminal(line: str) -> list[str]:
    """The command that runs a shell's line on a pseudo-terminal."""
    return ["script", "-qefc", line, "/dev/null"]


def press_keys(process: subprocess.Popen[bytes], text: str) -> None:
    assert process.stdin
    process.stdin.write(encoded(text))
    process.stdin.flush()


def wait_until(has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not has_happened():
        assert time.monotonic() < deadline, f"it never happened{last_output()}"
        time.sleep(0.01)


# Checks.

def last_output() -> str:
    return "".join(f"\n{file} ends:\n{read(file)[-3000:]}" for file in ("out", "err") if os.path.exists(file))


def holds(file: Name, wanted: str) -> None:
    got = read(file)
    assert got == wanted, "".join(difflib.unified_diff(wanted.splitlines(True), got.splitlines(True), "wanted", str(file)))


def prints(*each: str) -> None:
    holds("out", joined(*each))


def empty(file: Name) -> None:
    holds(file, "")


def identical(one: Name, other: Name) -> None:
    holds(other, read(one))


def has(file: Name, text: str) -> None:
    assert text in read(file), f"{file} lacks {text!r}{last_output()}"


def lacks(file: Name, text: str) -> None:
    assert text not in read(file), f"{file} has {text!r}{last_output()}"


def matches(file: Name, pattern: str) -> None:
    assert grep(pattern, file), f"no line of {file} matches {pattern!r}{last_output()}"
