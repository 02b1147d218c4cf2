"""Runs the real programs as hosts with a German locale, and holds all that they write against plain runs."""
import os
import re
import subprocess

import pytest

from harness import (BIDE, BUILD, CRYPT, PROJECT, copy, grep, has, identical, lines, make_folders, matches, read, run,
                     write)


def script_tests_and_their_reports(exits):
    exits(0, BIDE, "test", PROJECT / "scripts/tests", "--stress")
    exits(0, BIDE, "test", PROJECT / "tests/game/tests", "--junit", "junit.xml", "--coverage", "coverage.info")
    a_time = r' time="\d+\.\d+"'
    matches("junit.xml", a_time)
    write("junit.xml", re.sub(a_time, "", read("junit.xml")))


def output_errors_traces_and_saves(exits):
    lines("sum.bide", '$total = 1234567.5 + num("0.25");',
          'print($total, num("1,5"), ascii_upper("café à"), trim("à"), fixed(1234.5, 2), [0.1, 1e21, 12345]);',
          "wait(20.25);", "print($total / 2, time());", "print([1][1234.5]);")
    exits(0, BIDE, "run", "sum.bide", "--ticks", "1100", "--save", "sum.save", "--trace", "first.json")
    exits(0, BIDE, "inspect", "sum.save")
    exits(0, BIDE, "inspect", "sum.save", "--json")
    exits(1, BIDE, "run", "sum.bide", "--load", "sum.save", "--trace", "second.json", "--profile")
    matches("output", r"^1234567\.75 nil ")
    matches("output", r"^617283\.875 20\.25")


def the_systems_errors(exits):
    lines("main.bide", 'import "missing" as missing;')
    exits(2, BIDE, "run", "main.bide")
    exits(3, BIDE, "run", "main.bide", "--load", "missing.save")
    exits(2, BIDE, "test", "missing")
    exits(2, BIDE, "run", "main.bide", "--root", "missing")
    assert len(grep("No such file or directory", "output")) == 4


def the_description_of_a_host(exits):
    exits(0, CRYPT, "--describe")
    identical(PROJECT / "host-sample/host.json", "output")


def scenes_are_read(exits):
    exits(1, CRYPT, "--headless", "--frames", "200", "--dump", "--trace", "trace.json")
    matches("output", r"^entity urn \(prop\) at 2\.50 3\.50")


def scenes_are_written(exits):
    editor = PROJECT / "tests/crypt/editor"
    copy(editor / "data", ".")
    exits(0, CRYPT, "--data", ".", "--edit", "scenes/hall.yaml", "--headless", "--replay", editor / "properties.txt")
    has("scenes/hall.yaml", "opacity: 0.5}")


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    locales = tmp_path_factory.mktemp("locales")
    # Latin-1 makes letters of some of UTF-8's bytes, too.
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", locales / "de_DE"], check=True)
    return {"LOCPATH": str(locales), "LC_ALL": "de_DE", "LD_PRELOAD": f"{BUILD}/tests/libadopt-locale.so"}


def play(scenario, env, notice, kept_as):
    """Gathers all that the programs print in `output`. Both runs have the same folder, as some files name it."""
    def exits(code, *command):
        run(code, *command, env=env)
        assert read("err").startswith(notice)
        write("err", read("err").removeprefix(notice))
        write("output", read("output") + read("out") + read("err"))

    make_folders("work")
    os.chdir("work")
    write("output", "")
    scenario(exits)
    os.chdir("..")
    os.rename("work", kept_as)


@pytest.mark.parametrize("scenario", [script_tests_and_their_reports, output_errors_traces_and_saves, the_systems_errors,
                                      the_description_of_a_host, scenes_are_read, scenes_are_written])
def test_the_locale_changes_nothing(scenario, german):
    play(scenario, {"LC_ALL": "C"}, "", "plain")
    play(scenario, german, "The locale has a decimal comma.\n", "german")
    run(0, "diff", "-r", "plain", "german")
