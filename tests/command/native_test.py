"""`bide native`, and `--native`. tests/compiled holds what they run to the interpreter."""
import os
import signal
from pathlib import Path

import pytest

from harness import (BIDE, PROJECT, bide, empty, finish, has, holds, identical, lacks, lines, lines_of, make_folders, matches,
                     prints, read, run, start, wait_until, write)

SUM = "var sum = 0; for (i in 0..10) sum += i; print(sum);"


def interpreted(script, reason):
    return f"bide: warning: {script} runs in the interpreter, as {reason}"


def fake_compiler(*body):
    lines("fake cc", "#!/bin/sh", *body)
    os.chmod("fake cc", 0o755)
    make_folders("temporary")
    return {"CXX": "./fake cc", "TMPDIR": os.path.abspath("temporary")}


def test_a_script_runs_compiled_with_what_it_imports_and_starts_until_it_is_edited():
    lines("main.bide", 'import "lib/rules" as rules;', 'const GUARD = "npc/guard";', "print(rules.pay(2));", "start(GUARD);")
    lines("lib/rules.bide", "fn pay(n) { return n * 10; }")
    lines("npc/guard.bide", SUM)
    lines("other.bide", SUM)
    bide(0, "native", "main.bide", "-o", "s.so")
    matches("out", r"^compiled \d of 4 functions in 3 scripts$")
    bide(0, "run", "main.bide", "--native", "s.so", "--stress")
    prints("20", "45")
    empty("err")

    bide(0, "run", "other.bide", "--native", "s.so")
    assert lines_of("err") == [interpreted("other", "no script of that name was compiled")]
    bide(0, "run", "main.bide", "--native", "s.so", "--profile")
    has("err", interpreted("main", "its statements are being counted"))
    lines("npc/guard.bide", SUM.replace("10", "11"))
    bide(0, "run", "main.bide", "--native", "s.so", "--stress")
    prints("20", "55")
    assert lines_of("err") == [interpreted("npc/guard", "it, an import or a native has changed since it was compiled")]

    write("short.so", Path("s.so").read_bytes()[:5000])
    bide(2, "run", "main.bide", "--native", "short.so")
    has("err", "cannot load")


def test_a_function_inlined_from_a_later_script_calls_its_neighbour():
    lines("util.bide", "fn big(n) { if (n < 2) return n; return big(n - 1) + big(n - 2); }",
          "fn small(n) { return big(n) + 1; }")
    lines("main.bide", 'import "util" as util;', "var sum = 0; for (i in 0..10) sum += util.small(i); print(sum);")
    bide(0, "native", "main.bide", "-o", "s.so")
    bide(0, "run", "main.bide", "--native", "s.so")
    prints("98")
    empty("err")


def test_two_roots_need_different_functions_of_a_module_that_both_have():
    for root in "first", "second":
        write(f"all/{root}/bide.json", '{"root": "."}')
        lines(f"all/{root}/lib.bide", "fn inner(n) { if (n < 0) wait_ticks(1); return n; }",
              "fn outer(n) { return inner(n); }")
    lines("all/first/main.bide", 'import "lib" as lib;', "print(lib.outer(1));")
    lines("all/second/main.bide", 'import "lib" as lib;', "var sum = 0; for (i in 0..10) sum += lib.outer(i); print(sum);")
    bide(0, "native", "all", "-o", "s.so")
    bide(0, "run", "all/second/main.bide", "--native", "s.so")
    prints("45")
    empty("err")


def test_a_constant_that_shares_its_parts_is_not_read_once_for_each_way_to_them():
    levels = [f"const {outer} = [{', '.join([inner] * 200)}];" for inner, outer in zip("1ABCD", "ABCDE")]
    lines("main.bide", *levels, "var sum = 0; for (i in 0..10) sum += E[i][i][i][i][i]; print(sum);")
    bide(0, "native", "main.bide", "-o", "s.so")
    bide(0, "run", "main.bide", "--native", "s.so")
    prints("10")


def test_a_folder_serves_a_game_and_tests_that_share_names():
    for number, folder in enumerate(["one", "two"]):
        lines(f"all/tests/{folder}/main.bide", 'import "lib/x" as x;', f"print(x.get()); // expect: {number}", 'start("lib/" + "y");')
        lines(f"all/tests/{folder}/lib/x.bide", f"fn get() {{ return {number}; }}")
        lines(f"all/tests/{folder}/lib/y.bide", f"assert({number} < 2);")
    lines("all/tests/one/wrong.bide", "print(nmae); // expect compile error")
    lines("all/main.bide", 'start("npc/" + "guard");')
    lines("all/npc/guard.bide", SUM)
    bide(0, "native", "all", "-o", "s.so")
    bide(0, "test", "all/tests", "--native", "s.so")
    empty("err")
    bide(0, "run", "all/main.bide", "--native", "s.so")
    prints("45")
    empty("err")
    lines("all/tests/two/lib/x.bide", "fn get() { return 2 - 1; }")
    bide(0, "test", "all/tests", "--native", "s.so")
    prints("3 passed, 0 failed")
    has("err", "two/main.bide:1: lib/x runs in the interpreter")


def test_a_project_and_the_tests_outside_its_root():
    bide(0, "native", PROJECT / "tests/game", "-o", "s.so")
    bide(0, "test", PROJECT / "tests/game/tests", "--native", "s.so")
    lacks("err", "interpreter")


def test_the_source_is_the_same_from_anywhere():
    lines("a/main.bide", SUM)
    write("b/main.bide", "\ufeff" + SUM + "\r\n")
    bide(0, "native", "a", "-o", "a.cc", "--name", "levels")
    bide(0, "native", os.path.abspath("b/main.bide"), "-o", "B.CXX", "--name", "levels")
    identical("a.cc", "B.CXX")
    has("a.cc", "levels()")


def test_the_depfile_has_scripts_folders_and_the_project():
    lines("my game/bide.json", '{"root": "scripts", "host": "host.json"}')
    write("my game/host.json", read(PROJECT / "tests/game/host.json"))
    lines("my game/scripts/#$.bide", SUM)
    make_folders("my game/scripts/empty", "my game/scripts/.git")
    bide(0, "native", "my game/scripts/", "-o", "a b.cpp", "--depfile", "a.d")
    inputs = "bide.json", "host.json", "scripts", "scripts/\\#$$.bide", "scripts/empty"
    names = [f"{os.getcwd()}/my\\ game/{each}" for each in inputs]
    holds("a.d", " \\\n  ".join(["a\\ b.cpp:", *names]) + "\n" + "".join(f"{name}:\n" for name in names))


@pytest.mark.parametrize("arguments, message", [
    (["main.bide", "-o", "main.bide"], "its name must end in .cpp"),
    (["main.bide", "-o", "a.cpp", "--name", "a()"], "expected a name for C"),
    (["main.bide", "-o", "a.cpp", "--depfile", "main.bide"], "it would replace an input"),
    (["main.bide", "-o", "a.cpp", "--root", "empty"], "it is not inside the root empty"),
    (["main.bide", "-o", "absent/a.cpp"], "absent/a.cpp"),
    (["absent.bide", "-o", "a.cpp"], "cannot compile absent.bide"),
    (["empty", "-o", "a.cpp"], "there is no script in empty"),
    (["wrong.bide", "-o", "a.cpp"], "wrong.bide:1:7: error"),
    ([".", "-o", "a.cpp"], "wrong.bide:1:7: error"),
])
def test_a_wrong_request(arguments, message):
    lines("main.bide", SUM)
    lines("wrong.bide", "print(nmae);")
    make_folders("empty")
    bide(2, "native", *arguments)
    has("err", message)
    assert not os.path.exists("a.cpp")
    holds("main.bide", SUM + "\n")


@pytest.mark.parametrize("compiler, message", [
    ("./absent", "cannot run the C++ compiler ./absent"),
    ("./fake cc", "the C++ compiler ./fake cc failed"),
    ('"./fake cc" quiet', "the C++ compiler ./fake cc made no library"),
])
def test_a_compiler_that_fails_loses_nothing(compiler, message):
    lines("main.bide", SUM)
    write("s.so", "old")
    settings = fake_compiler('[ "$1" = quiet ]') | {"CXX": compiler}
    run(2, BIDE, "native", "main.bide", "-o", "s.so", env=settings)
    has("err", message)
    holds("s.so", "old")
    assert os.listdir("temporary") == []


def test_a_signal_ends_the_compiler_and_leaves_no_files():
    lines("main.bide", SUM)
    process = start(BIDE, "native", "main.bide", "-o", "s.so", env=fake_compiler("sleep 0.1", "touch begun", "exec sleep 1000"))
    wait_until(lambda: os.path.exists("begun"))
    process.terminate()
    finish(process, -signal.SIGTERM)
    assert os.listdir("temporary") == [] and not os.path.exists("s.so")


@pytest.mark.parametrize("command", ["run", "test"])
def test_what_is_no_library(command):
    lines("main.bide", SUM)
    write("empty.c", "")
    run(0, "cc", "-shared", "empty.c", "-o", "other.so")
    for library, message in [("libm.so.6", "No such file"), (".", "it is not a file"), ("main.bide", "it is no library"),
                             ("other.so", "it has no bide_compiled_scripts")]:
        bide(2, command, "main.bide", "--native", library)
        has("err", f"cannot load {library}: {message}")
        empty("out")
