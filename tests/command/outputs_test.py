"""The files that the command writes, sent through links, pipes and devices."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import (BIDE, bide, finish, has, jq, lines, lines_of, make_folders, matches, read, shell, start, write,
                     xpath)

each_output = pytest.mark.parametrize(
    "command, flag", [("run", "--save"), ("run", "--trace"), ("test", "--junit"), ("test", "--coverage")])


def is_whole(flag, file):
    if flag == "--save":
        assert b"$gold = 7" in subprocess.check_output([BIDE, "inspect", file])
    elif flag == "--trace":
        assert jq(".traceEvents | length > 2", file) == "true"
    elif flag == "--junit":
        assert xpath("count(//testcase)", file) == "1"
    else:
        assert (lines_of(file)[0], lines_of(file)[-1]) == ("TN:", "end_of_record")


def write_talker():
    lines("a.bide", '$gold = 7; wait_ticks(1); print("hello"); // expect: hello')


@each_output
def test_an_output_gets_standard_output_to_itself(command, flag):
    write_talker()
    os.symlink("/dev/stdout", "linked")
    shell(0, f"bide {command} a.bide {flag} /dev/stdout | cat")
    is_whole(flag, "out")
    matches("err", "^(hello|1 passed, 0 failed)$")
    bide(0, command, "a.bide", flag, "linked")
    is_whole(flag, "out")
    lines("log", "earlier")
    shell(0, f"bide {command} a.bide {flag} /dev/fd/1 >>log")
    first, added = read("log").split("\n", 1)
    assert first == "earlier"
    write("added", added)
    is_whole(flag, "added")


@each_output
def test_an_output_may_be_a_pipe_or_a_device(command, flag):
    write_talker()
    os.mkfifo("pipe")
    reader = start("sh", "-c", "exec cat pipe >piped")
    bide(0, command, "a.bide", flag, "pipe")
    finish(reader, 0)
    is_whole(flag, "piped")
    shell(0, f"bide {command} a.bide {flag} /dev/fd/7 7>seventh")
    is_whole(flag, "seventh")
    bide(0, command, "a.bide", flag, "/dev/null")
    bide(3 if flag == "--save" else 2, command, "a.bide", flag, "/dev/full")
    has("err", "cannot write /dev/full: No space left")
    assert Path("pipe").is_fifo() and Path("/dev/null").is_char_device()


def test_a_reader_that_leaves_is_an_error_of_the_save():
    lines("a.bide", "$noise = []; for (i in 0..50000) push($noise, random());")
    shell(3, "bide run a.bide --save >(head -c 1 >/dev/null)")
    has("err", "Broken pipe")


@each_output
def test_an_output_follows_links_to_a_file_that_is_not_there_yet(command, flag):
    write_talker()
    make_folders("deep/slots", "cloud")
    os.symlink("deep/slots", "slots")
    os.symlink("slots/second", "first")
    os.symlink("../../cloud/file", "deep/slots/second")
    bide(0, command, "a.bide", flag, "first")
    bide(0, command, "a.bide", flag, "first")
    assert os.path.islink("first") and os.path.islink("slots/second")
    is_whole(flag, "cloud/file")


def test_a_link_that_leads_nowhere_is_kept():
    write_talker()
    os.symlink("unmounted/a.save", "away")
    os.symlink("round", "round")
    bide(3, "run", "a.bide", "--save", "away")
    has("err", "away: No such file")
    bide(3, "run", "a.bide", "--save", "round")
    has("err", "round: Too many levels of symbolic links")
    assert os.path.islink("away") and os.path.islink("round")


def test_a_replaced_save_keeps_its_owner_group_and_mode():
    write_talker()
    write("a.save", "")
    os.chmod("a.save", 0o664)
    # Anyone but root can give a file only to one of their own groups.
    os.chown("a.save", *((4321, 8765) if os.geteuid() == 0 else (-1, [os.getegid(), *os.getgroups()][-1])))
    before = os.stat("a.save")
    shell(0, "umask 077 && bide run a.bide --save a.save")
    is_whole("--save", "a.save")
    after = os.stat("a.save")
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
