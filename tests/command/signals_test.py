"""What Ctrl+C and its kin leave of traces, profiles and reports."""
import signal
import subprocess
import time

from tracing_test import trace_is_sound
from harness import (BIDE, finish, has, holds, jq, lacks, lines, lines_of, on_terminal, prints, read, remove, shell,
                     start, wait_until, xpath)


def interrupt(sent, word, *arguments):
    """Signals the command once it has written the word, and checks that it ends by that."""
    process = start("stdbuf", "-oL", BIDE, *arguments)
    wait_until(lambda: word in read("out") or process.poll() is not None)
    process.send_signal(sent)
    finish(process, -sent)


def test_a_signal_leaves_a_whole_trace_and_a_profile():
    for sent in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        for endless in ("wait(1e9);", "while (true) {}"):
            lines("a.bide", 'spawn { lock("Never"); } wait_ticks(1); print("begun");', endless)
            lines("a.save", "old")
            interrupt(sent, "begun", "run", "a.bide", "--trace", "trace.json", "--profile", "--save", "a.save")
            trace_is_sound()
            has("trace.json", 'still waiting: lock: \\"Never\\"')
            has("err", "a.bide:1 (top level)")
            holds("a.save", "old\n")


def test_a_closed_pipe_leaves_a_whole_trace():
    lines("a.bide", 'while (true) { print("line"); wait_ticks(1); }')
    shell(None, "bide run a.bide --trace trace.json | head -n 1")
    prints("line")
    assert jq(".traceEvents | length > 2", "trace.json") == "true"


def test_ctrl_c_at_a_menu_makes_no_choice():
    lines("a.bide", 'print("chose", Choose(["No", "Yes"]));')
    process = start(*on_terminal("exec bide run a.bide --trace trace.json"), stdin=subprocess.PIPE)
    wait_until(lambda: "Choose from" in read("out"))
    time.sleep(0.2)
    finish(process, None, "\x03")
    lacks("out", "chose")
    trace_is_sound()


def test_a_signal_leaves_the_reports_of_the_tests_so_far():
    lines("t/a.bide", "assert(false);")
    lines("t/b.bide", "while (true) { for (i in 0..100000) {} wait_ticks(1); }")
    lines("t/c.bide", "assert(true);")
    for sent in signal.SIGINT, signal.SIGTERM:
        interrupt(sent, "FAIL t/a.bide", "test", "t", "--junit", "report.xml", "--coverage", "lcov.info")
        assert xpath("concat(count(//testcase), //testcase[2]/failure/@message)", "report.xml") == \
            "2interrupted by a signal, so no later test was run"
        has("lcov.info", "t/a.bide")
        assert lines_of("lcov.info")[-1] == "end_of_record"
        remove("report.xml", "lcov.info")
