"""`bide run --trace` and `--profile`, and `bide test --coverage` and `--junit`."""
import itertools
import json
import os
import shlex

from harness import append, bide, copy, empty, grep, has, identical, jq, lines, lines_of, prints, read, xpath


def traced(category, expression):
    """That expression of each such slice of trace.json, in the order in which they began, joined by `|`."""
    return jq(f'[.traceEvents | sort_by(.ts)[] | select(.cat == "{category}") | {expression} | tostring] | join("|")',
              "trace.json")


def trace_is_sound():
    """What Perfetto needs: a name for each track, no slices that overlap on one, and a slice at each end of an arrow."""
    events = json.loads(read("trace.json"))["traceEvents"]
    slices = sorted((event["tid"], event["ts"], event["dur"]) for event in events if event["ph"] == "X")
    named = {event["tid"] for event in events if event["name"] == "thread_name"}
    assert slices and all(length > 0 and track in named for track, _, length in slices)
    for (track, began, length), (next_track, next_began, _) in itertools.pairwise(slices):
        assert track != next_track or began + length <= next_began
    ends = [event for event in events if event["ph"] in ("s", "f")]
    assert {(end["tid"], end["ts"]) for end in ends} <= {(track, began) for track, began, _ in slices}
    for arrow in {end["id"] for end in ends}:
        tail, head = (end for end in ends if end["id"] == arrow)
        assert (tail["ph"], head["ph"]) == ("s", "f") and tail["ts"] < head["ts"]


def write_late_guard():
    lines("a.bide", 'fn guard() { lock("Alarm"); lock("Relief"); }', 'raise("Alarm");', "spawn guard();",
          'Move(CreateSprite("a"), 3, 0);', 'raise("Alarm", 7);', "wait(0.5);")


def test_trace_tells_who_woke_each_lock():
    write_late_guard()
    bide(0, "run", "a.bide", "--trace", "trace.json")
    trace_is_sound()
    assert traced("lock", '"\\(.args.process) \\(.args.call) \\(.args.file):\\(.args.line)"') == \
        "2 lock a.bide:1|1 Move a.bide:4|1 wait a.bide:6|2 lock a.bide:1"
    assert traced("lock", ".args.woken_by") == "process 1 at a.bide:5|the host|the clock|null"
    assert traced("lock", "select(.args.unfinished).name") == 'still waiting: lock: "Relief" (a.bide:1)'
    assert traced("lock", 'select(.args.call == "wait").dur / 1000 | round') == "500"
    assert traced("unheard", '"\\(.name) \\(.args.line)"') == 'raise "Alarm": nobody waiting 2'
    assert traced("raise", ".args.payload") == "true|7"
    assert traced("cause", 'select(.ph == "s").id') == "1|2|3|4"
    has("trace.json", '"process 2: guard in a.bide"')


def test_trace_is_the_same_under_stress():
    write_late_guard()
    append("a.bide", 'on("Late", print); together { wait_ticks(2); race { wait_ticks(1); lock("Never"); } }')
    bide(0, "run", "a.bide", "--trace", "plain.json")
    bide(0, "run", "a.bide", "--trace", "trace.json", "--stress", "--gc-stress")
    trace_is_sound()
    identical("plain.json", "trace.json")


def test_trace_tells_of_skips_cancels_races_and_inboxes():
    lines("a.bide", "skip(spawn { wait(9); });", 'cancel(spawn { lock("Never"); });',
          'race { wait_ticks(1); lock("Never"); }', 'box = inbox("Mail"); taker = spawn { take(box); };',
          'raise("Mail"); await(taker);', 'pause(box); raise("Mail");',
          'door = CreateSprite("door"); spawn { try { lock(door, "Open"); } catch (gone) {} }', "Destroy(door);")
    bide(0, "run", "a.bide", "--trace", "trace.json")
    trace_is_sound()
    assert traced("lock", ".args.woken_by").split("|") == [
        "a skip", "a cancel by process 1 at a.bide:2", "the clock", "a cancel, as another branch won the race",
        "its branches", "process 1 at a.bide:5", "the end of process 5",
        "the destruction of <Sprite 1> by process 1 at a.bide:8"]
    assert traced("unheard", ".name") == 'raise "Mail": dropped by a paused listener'
    has("trace.json", '"process 1: branch 2"')


def test_trace_is_whole_after_an_error_and_text_stays_text():
    lines("é x.bide", 'raise("a\\"]}\\n\\\\"); wait_ticks(1);', 'throw "\\"no\\"\\t";')
    bide(1, "run", "é x.bide", "--trace", "trace.json")
    trace_is_sound()
    assert traced("error", '"\\(.args.message) \\(.args.file):\\(.args.line)"') == '"no"\t é x.bide:2'
    assert traced("unheard", ".args.event") == '"a\\"]\\}\\n\\\\"'
    assert traced("end", ".name") == "failed"
    lines("bad.bide", "print(;")
    bide(2, "run", "bad.bide", "--trace", "trace.json")
    assert jq(".traceEvents | length", "trace.json") == "2"


def test_trace_shows_the_locks_of_a_load():
    write_late_guard()
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "a.save")
    bide(0, "run", "a.bide", "--load", "a.save", "--trace", "trace.json")
    trace_is_sound()
    assert traced("lock", ".args.woken_by") == "the host|process 1 at a.bide:5|the clock|null"


def test_a_trace_that_cannot_be_written_is_told():
    lines("a.bide", 'print("ran");')
    bide(2, "run", "a.bide", "--trace", "missing/trace.json")
    has("err", "cannot write missing/trace.json")
    empty("out")
    bide(2, "run", "a.bide", "--trace", "/dev/full")
    has("err", "No space left")
    bide(2, "run", "a.bide", "--trace", "a.bide")
    has("a.bide", "ran")


def test_profile_counts_statements_and_rounds():
    lines("a.bide", "fn twice(n) {", "    var sum = n + n;", "    return sum;", "}", "for (var i = 0; i < 10; i++) {",
          "    twice(i);", "    twice(wait_ticks(1) ?? 1);", "}", 'print("done");')
    bide(0, "run", "a.bide", "--profile")
    prints("done")
    has("err", "Profile: 72 in all")
    assert lines_of("err")[2].split() == ["40", "55.6%", "20", "a.bide:1", "(twice)"]
    has("err", "11  15.3%           10  a.bide:5 (top level)")
    os.rename("err", "plain")
    bide(0, "run", "a.bide", "--profile", "--stress", "--no-optimise")
    identical("plain", "err")


def test_observing_changes_no_save_patch_or_budget():
    def write_story(word, first_line):
        lines("a.bide", first_line, 'fn step(n) { return "' + word + ' {n}"; }', "for (i, n in [1, 2, 3]) {",
              "    var late = fn () { return step(n + i); };", "    wait_ticks(1);", "    print(late(), $added);", "}",
              "while (true) { $rounds = ($rounds ?? 0) + 1; }")

    def states_and_saves(*flags):
        write_story("old", "")
        bide(0, "run", "a.bide", "--ticks", "1", "--save", "first.save", *flags)
        write_story("new", "$added ??= 5;")
        bide(1, "run", "a.bide", "--load", "first.save", "--budget", "500", "--save", "last.save", *flags)
        prints("new 3 5", "new 5 5")
        bide(0, "inspect", "last.save")
        has("out", "rounds")
        last_state = read("out")
        bide(0, "inspect", "first.save")
        return read("out"), last_state, read("first.save"), read("last.save")

    assert states_and_saves() == states_and_saves("--profile", "--trace", "trace.json")


def test_coverage_is_merged_over_tests_and_the_root():
    lines("bide.json", '{"root": "my scripts"}')
    lines("my scripts/inn.bide", "fn greet(is_late) {", '    if (is_late) print("Late!");', '    lock("Paid");',
          '    print("Thanks");', "}", "fn unused() {", "    return 1;", "}")
    lines("my scripts/lib/é.bide", "// Nothing loads this.", 'print("Boo");')
    lines("my scripts/broken.bide", "print(;")
    lines("tests/one.bide", 'import "inn" as inn;', "spawn inn.greet(false); wait_ticks(2); assert(true);")
    copy("tests/one.bide", "my scripts/two.bide")
    bide(0, "test", "tests", "my scripts/two.bide", "--coverage", "plain.info")
    has("out", 'not in the coverage: "broken" does not compile')
    has("out", "3 of 7 lines reached")
    assert lines_of("out")[-1] == "2 passed, 0 failed"
    assert " ".join(grep("^(?!TN)", "plain.info")).replace(os.getcwd() + "/", "") == (
        "SF:my scripts/inn.bide FN:1,greet FNDA:2,greet FN:6,unused FNDA:0,unused FNF:2 FNH:1 "
        "BRDA:2,0,0,2 BRDA:2,0,1,0 BRF:2 BRH:1 DA:1,2 DA:2,2 DA:3,2 DA:4,0 DA:6,0 DA:7,0 LF:6 LH:3 end_of_record "
        "SF:my scripts/lib/é.bide FNF:0 FNH:0 BRF:0 BRH:0 DA:2,0 LF:1 LH:0 end_of_record")
    bide(0, "test", "tests", "my scripts/two.bide", "--coverage", "stress.info", "--stress", "--no-optimise")
    identical("plain.info", "stress.info")


def test_coverage_has_a_line_for_each_function():
    lines("t.bide", "fn empty() {}", "var later = fn () {", "    return 1;", "};", "empty(); empty(); assert(true);")
    bide(0, "test", "t.bide", "--coverage", "out.info")
    assert grep("^(FN|DA):", "out.info") == ["FN:1,empty", "FN:2,fn@2", "DA:1,2", "DA:2,1", "DA:3,0", "DA:5,1"]


def test_junit_names_a_class_for_each_test():
    lines("a.bide", "assert(true);")
    lines("inn/rooms/b.bide", "assert(true);")

    def classes():
        return " ".join(shlex.split(xpath('//testcase/@*[name() != "time"]', "report.xml")))

    bide(0, "test", "a.bide", "--junit", "report.xml")
    assert classes() == "classname=bide name=a"
    bide(0, "test", ".", "--junit", "report.xml")
    assert classes() == "classname=bide name=a classname=inn/rooms name=b"
    os.chdir("inn")
    bide(0, "test", "..", "--junit", "report.xml")
    assert classes() == "classname=bide name=a classname=inn/rooms name=b"


def test_coverage_without_a_root_holds_what_was_loaded():
    lines("a\nDA:9,9/t.bide", "assert(true);")
    bide(0, "test", ".", "--coverage", "out.info")
    assert grep("^DA", "out.info") == ["DA:1,1"]
    bide(2, "test", ".", "--coverage", "missing/out.info")
    has("err", "missing/out.info")
