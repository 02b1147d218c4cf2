"""Groups, as the command shows them."""
from harness import bide, has, jq, lines

WORLD = 'spawn { enter(group("world")); wait_ticks(50); }'


def test_a_trace_and_a_save_name_the_group():
    lines("a.bide", WORLD, 'pause(group("world"));', "wait_ticks(9);")
    bide(0, "run", "a.bide", "--ticks", "2", "--save", "a.save", "--trace", "trace.json")
    assert jq('[.traceEvents[] | select(.cat == "enter") | .args.group] | join("|")', "trace.json") == "world"
    bide(0, "inspect", "a.save")
    has("out", "in <Group world>, paused")
    has("out", "tick 50 of <Group world>, which is paused")


def test_a_test_that_is_stuck_in_a_stopped_group_fails():
    for stop in ("pause(g);", "time_scale(g, 0);"):
        lines("a.bide", "spawn { while (true) wait_ticks(1); }", 'g = group("g");', "enter(g);", stop, "wait(1);",
              "assert(true);")
        bide(1, "test", "a.bide")
        has("out", "stuck before the assert")
