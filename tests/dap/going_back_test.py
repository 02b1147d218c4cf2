"""`stepBack` and `reverseContinue`."""
import pytest

from dap.client import debug

DICE = """fn roll() {
    return random(1, 1000000);
}
a = roll();
print(a);
wait(1);
b = Choose(["x", "y"]) + roll();
c = b;
"""


@pytest.mark.parametrize("stress", [False, True])
def test_steps_back_over_calls_locks_and_menus(stress):
    client = debug(DICE, 8, choose=[1], stress=stress)
    client.stopped()
    state, printed = client.value("[a, b]"), client.output()
    assert client.walk("stepBack", 4) == [7, 6, 5, 4]
    assert client.output() == printed
    assert client.go("stepBack")[0] == "entry"
    assert client.go("continue") == ("breakpoint", 8)
    assert client.value("[a, b]") == state


def test_steps_back_from_an_uncaught_error():
    client = debug("fn f(n) {\n    n -= 1;\n    n = [][n];\n}\nf(5);\n")
    assert client.stopped() == ("exception", 3)
    assert client.walk("stepBack", 2) == [3, 2]
    assert client.value("n") == "5"
    assert client.go("stepBack") == ("step", 5)
    assert client.output("stderr") == ""


def test_steps_back_in_one_thread_and_then_to_what_made_it():
    client = debug("fn f() {\n    wait(1);\n    print(1);\n}\nspawn f();\nprint(2);\nwait(2);\n", 3)
    client.stopped()
    assert (client.go("stepBack"), client.stop["threadId"]) == (("step", 2), 2)
    assert (client.go("stepBack"), client.stop["threadId"]) == (("step", 5), 1)


LONG = """sum = 0;
for (i in 1..301) {
    sum += random(1, 9);
    for (j in 0..200) { $j = j; }
    wait_ticks(1);
}
print(sum);
"""


def test_goes_back_through_snapshots_with_the_hits_of_that_time():
    client = debug(LONG, {"line": 3, "hitCondition": "%140"}, {"line": 5, "condition": "i == 2", "logMessage": "two"}, 7)
    seen = []
    client.stopped()
    for _ in range(2):
        seen.append(client.value("[i, sum]"))
        client.go("continue")
    total = client.value("sum")
    assert [each[:4] for each in seen] == ["[140", "[280"]
    for expected in reversed(seen):
        assert (client.go("reverseContinue"), client.value("[i, sum]")) == (("breakpoint", 3), expected)
    assert (client.go("continue"), client.value("i")) == (("breakpoint", 3), "280")
    assert client.finish() == 0
    assert (client.output(), client.output("console")) == (total + "\n", "two\n")


def test_goes_back_to_a_breakpoint_that_was_set_later():
    client = debug(LONG, 7)
    client.stopped()
    client.break_at({"line": 3, "condition": "i == 3"})
    assert (client.go("reverseContinue"), client.value("i")) == (("breakpoint", 3), "3")
    assert client.go("reverseContinue") == ("entry", 1)


def test_the_hit_of_the_very_first_statement_counts_in_a_replay():
    client = debug("while ($n != 3) {\n    $n = ($n ?? 0) + 1;\n}\nprint($n);\n", {"line": 1, "hitCondition": "2"}, 4)
    assert (client.stopped(), client.value("$n")) == (("breakpoint", 1), "1")
    assert client.go("continue") == ("breakpoint", 4)
    assert (client.go("reverseContinue"), client.value("$n")) == (("breakpoint", 1), "1")
