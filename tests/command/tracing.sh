# shellcheck shell=bash
# shellcheck disable=SC2016  # A $ in quotes is a script's global.
# `bide run --trace` and `--profile`, and `bide test --coverage` and `--junit`.

# traced CATEGORY EXPRESSION: that of each such slice of trace.json, in the order in which they began, joined by `|`.
traced() {
    jq -r --arg category "$1" \
        "[.traceEvents | sort_by(.ts)[] | select(.cat == \$category) | $2 | tostring] | join(\"|\")" trace.json
}

# What Perfetto needs: a name for each track, no slices that overlap on one, and a slice at each end of an arrow.
trace_is_sound() {
    jq -e '.traceEvents | map(select(.ph == "X")) as $slices | map(select(.name == "thread_name").tid) as $named
        | map(select(.ph == "s" or .ph == "f")) as $ends
        | ($slices | length > 0 and all(.dur > 0 and (.tid | IN($named[]))))
        and ($slices | group_by(.tid) | all(sort_by(.ts) | . as $all
            | all(range(1; length); $all[. - 1].ts + $all[. - 1].dur <= $all[.].ts)))
        and ($ends | all([.tid, .ts] | IN($slices[] | [.tid, .ts])))
        and ($ends | group_by(.id) | all(map(.ph) == ["s", "f"] and .[0].ts < .[1].ts))' trace.json >/dev/null ||
        fail "the trace is not sound"
}

write_late_guard() {
    lines a.bide 'fn guard() { lock("Alarm"); lock("Relief"); }' 'raise("Alarm");' 'spawn guard();' \
        'Move(CreateSprite("a"), 3, 0);' 'raise("Alarm", 7);' 'wait(0.5);'
}

test_trace_tells_who_woke_each_lock() {
    write_late_guard
    bide 0 run a.bide --trace trace.json
    trace_is_sound
    same "$(traced lock '"\(.args.process) \(.args.call) \(.args.file):\(.args.line)"')" \
        "2 lock a.bide:1|1 Move a.bide:4|1 wait a.bide:6|2 lock a.bide:1"
    same "$(traced lock .args.woken_by)" "process 1 at a.bide:5|the host|the clock|null"
    same "$(traced lock 'select(.args.unfinished).name')" 'still waiting: lock: "Relief" (a.bide:1)'
    same "$(traced lock 'select(.args.call == "wait").dur / 1000 | round')" 500
    same "$(traced unheard '"\(.name) \(.args.line)"')" 'raise "Alarm": nobody waiting 2'
    same "$(traced raise .args.payload)" "true|7"
    same "$(traced cause 'select(.ph == "s").id')" "1|2|3|4"
    has trace.json '"process 2: guard in a.bide"'
}

test_trace_is_the_same_under_stress() {
    write_late_guard
    echo 'on("Late", print); together { wait_ticks(2); race { wait_ticks(1); lock("Never"); } }' >>a.bide
    bide 0 run a.bide --trace plain.json
    bide 0 run a.bide --trace trace.json --stress --gc-stress
    trace_is_sound
    diff plain.json trace.json
}

test_trace_tells_of_skips_cancels_races_and_inboxes() {
    lines a.bide 'skip(spawn { wait(9); });' 'cancel(spawn { lock("Never"); });' \
        'race { wait_ticks(1); lock("Never"); }' 'box = inbox("Mail"); taker = spawn { take(box); };' \
        'raise("Mail"); await(taker);' 'pause(box); raise("Mail");' \
        'door = CreateSprite("door"); spawn { try { lock(door, "Open"); } catch (gone) {} }' 'Destroy(door);'
    bide 0 run a.bide --trace trace.json
    trace_is_sound
    diff <(traced lock .args.woken_by | tr '|' '\n') <(printf '%s\n' "a skip" "a cancel by process 1 at a.bide:2" \
        "the clock" "a cancel, as another branch won the race" "its branches" "process 1 at a.bide:5" \
        "the end of process 5" "the destruction of <Sprite 1> by process 1 at a.bide:8")
    same "$(traced unheard .name)" 'raise "Mail": dropped by a paused listener'
    has trace.json '"process 1: branch 2"'
}

test_trace_is_whole_after_an_error_and_text_stays_text() {
    lines 'é x.bide' 'raise("a\"]}\n\\"); wait_ticks(1);' 'throw "\"no\"\t";'
    bide 1 run 'é x.bide' --trace trace.json
    trace_is_sound
    same "$(traced error '"\(.args.message) \(.args.file):\(.args.line)"')" $'"no"\t é x.bide:2'
    same "$(traced unheard .args.event)" '"a\"]\}\n\\"'
    same "$(traced end .name)" failed
    lines bad.bide 'print(;'
    bide 2 run bad.bide --trace trace.json
    same "$(jq '.traceEvents | length' trace.json)" 2
}

test_trace_shows_the_locks_of_a_load() {
    write_late_guard
    bide 0 run a.bide --ticks 1 --save a.save
    bide 0 run a.bide --load a.save --trace trace.json
    trace_is_sound
    same "$(traced lock .args.woken_by)" "the host|process 1 at a.bide:5|the clock|null"
}

test_a_trace_that_cannot_be_written_is_told() {
    lines a.bide 'print("ran");'
    bide 2 run a.bide --trace missing/trace.json
    has err "cannot write missing/trace.json"
    empty out
    bide 2 run a.bide --trace /dev/full
    has err "No space left"
    bide 2 run a.bide --trace a.bide
    has a.bide ran
}

test_profile_counts_statements_and_rounds() {
    lines a.bide 'fn twice(n) {' '    var sum = n + n;' '    return sum;' '}' \
        'for (var i = 0; i < 10; i++) {' '    twice(i);' '    twice(wait_ticks(1) ?? 1);' '}' 'print("done");'
    bide 0 run a.bide --profile
    prints "done"
    has err "Profile: 72 in all"
    same "$(sed -n 3p err | xargs)" "40 55.6% 20 a.bide:1 (twice)"
    has err "11  15.3%           10  a.bide:5 (top level)"
    mv err plain
    bide 0 run a.bide --profile --stress --no-optimise
    diff plain err
}

test_observing_changes_no_save_patch_or_budget() {
    local flags
    write_story() {
        lines a.bide "$2" 'fn step(n) { return "'"$1"' {n}"; }' 'for (i, n in [1, 2, 3]) {' \
            '    var late = fn () { return step(n + i); };' '    wait_ticks(1);' '    print(late(), $added);' '}' \
            'while (true) { $rounds = ($rounds ?? 0) + 1; }'
    }
    for flags in "" "--profile --trace trace.json"; do
        write_story old ""
        # shellcheck disable=SC2086
        bide 0 run a.bide --ticks 1 --save first.save $flags
        write_story new '$added ??= 5;'
        # shellcheck disable=SC2086
        bide 1 run a.bide --load first.save --budget 500 --save last.save $flags
        prints "new 3 5" "new 5 5"
        bide 0 inspect last.save
        has out rounds
        mv out "state${flags:+-observed}"
        bide 0 inspect first.save
        cat out >>"state${flags:+-observed}"
        cat first.save last.save >"saves${flags:+-observed}"
    done
    diff state state-observed
    cmp saves saves-observed
}

test_coverage_is_merged_over_tests_and_the_root() {
    lines bide.json '{"root": "my scripts"}'
    lines 'my scripts/inn.bide' 'fn greet(is_late) {' '    if (is_late) print("Late!");' '    lock("Paid");' \
        '    print("Thanks");' '}' 'fn unused() {' '    return 1;' '}'
    lines 'my scripts/lib/é.bide' '// Nothing loads this.' 'print("Boo");'
    lines 'my scripts/broken.bide' 'print(;'
    lines tests/one.bide 'import "inn" as inn;' 'spawn inn.greet(false); wait_ticks(2); assert(true);'
    cp tests/one.bide 'my scripts/two.bide'
    bide 0 test tests 'my scripts/two.bide' --coverage plain.info
    has out 'not in the coverage: "broken" does not compile'
    has out "3 of 7 lines reached"
    same "$(tail -n 1 out)" "2 passed, 0 failed"
    same "$(grep -v '^TN' plain.info | sed "s|$(pwd -P)/||" | tr '\n' ' ')" "SF:my scripts/inn.bide \
FN:1,greet FNDA:2,greet FN:6,unused FNDA:0,unused FNF:2 FNH:1 BRDA:2,0,0,2 BRDA:2,0,1,0 BRF:2 BRH:1 \
DA:1,2 DA:2,2 DA:3,2 DA:4,0 DA:6,0 DA:7,0 LF:6 LH:3 end_of_record \
SF:my scripts/lib/é.bide FNF:0 FNH:0 BRF:0 BRH:0 DA:2,0 LF:1 LH:0 end_of_record "
    bide 0 test tests 'my scripts/two.bide' --coverage stress.info --stress --no-optimise
    diff plain.info stress.info
}

test_coverage_has_a_line_for_each_function() {
    lines t.bide 'fn empty() {}' 'var later = fn () {' '    return 1;' '};' 'empty(); empty(); assert(true);'
    bide 0 test t.bide --coverage out.info
    same "$(grep -E '^(FN|DA):' out.info | xargs)" "FN:1,empty FN:2,fn@2 DA:1,2 DA:2,1 DA:3,0 DA:5,1"
}

test_junit_names_a_class_for_each_test() {
    lines a.bide 'assert(true);'
    lines inn/rooms/b.bide 'assert(true);'
    classes() { xmllint --xpath '//testcase/@*[name() != "time"]' report.xml | xargs; }
    bide 0 test a.bide --junit report.xml
    same "$(classes)" "classname=bide name=a"
    bide 0 test . --junit report.xml
    same "$(classes)" "classname=bide name=a classname=inn/rooms name=b"
    cd inn || exit
    bide 0 test .. --junit report.xml
    same "$(classes)" "classname=bide name=a classname=inn/rooms name=b"
}

test_coverage_without_a_root_holds_what_was_loaded() {
    lines $'a\nDA:9,9/t.bide' 'assert(true);'
    bide 0 test . --coverage out.info
    same "$(grep '^DA' out.info)" "DA:1,1"
    bide 2 test . --coverage missing/out.info
    has err "missing/out.info"
}
