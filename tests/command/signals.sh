# shellcheck shell=bash disable=SC2016,SC2154
# What Ctrl+C and its kin leave of traces, profiles and reports.

# interrupt SIGNAL WORD ARGUMENT...: signals the command once it has written the word, and checks that it ends by that.
interrupt() {
    local code=0
    : >out
    # A shell has its background jobs ignore SIGINT.
    timeout -s KILL 60 env --default-signal stdbuf -oL "$binary" "${@:3}" >out 2>err </dev/null &
    until grep -q "$2" out; do
        kill -0 $! || fail "it ended by itself"
        sleep 0.02
    done
    kill -s "$1" $!
    wait $! || code=$?
    same "$code" $((128 + $(kill -l "$1")))
}

test_a_signal_leaves_a_whole_trace_and_a_profile() {
    local signal endless
    for signal in INT TERM HUP; do
        for endless in 'wait(1e9);' 'while (true) {}'; do
            lines a.bide 'spawn { lock("Never"); } wait_ticks(1); print("begun");' "$endless"
            lines a.save old
            interrupt $signal begun run a.bide --trace trace.json --profile --save a.save
            trace_is_sound
            has trace.json 'still waiting: lock: \"Never\"'
            has err 'a.bide:1 (top level)'
            same "$(<a.save)" old
        done
    done
}

test_a_closed_pipe_leaves_a_whole_trace() {
    lines a.bide 'while (true) { print("line"); wait_ticks(1); }'
    timeout -s KILL 60 env --default-signal "$binary" run a.bide --trace trace.json 2>err | head -n 1 >out || true
    prints line
    jq -e '.traceEvents | length > 2' trace.json >/dev/null
}

test_ctrl_c_at_a_menu_makes_no_choice() {
    lines a.bide 'print("chose", Choose(["No", "Yes"]));'
    : >out
    # shellcheck disable=SC2094
    { timeout 60 bash -c 'until grep -q "Choose from" out; do sleep 0.02; done; sleep 0.2' && printf '\3'; } |
        timeout 60 env --default-signal script -qfec "exec '$binary' run a.bide --trace trace.json" /dev/null >out 2>err || true
    lacks out chose
    trace_is_sound
}

test_a_signal_leaves_the_reports_of_the_tests_so_far() {
    local signal
    lines t/a.bide 'assert(false);'
    lines t/b.bide 'while (true) { for (i in 0..100000) {} wait_ticks(1); }'
    lines t/c.bide 'assert(true);'
    for signal in INT TERM; do
        interrupt $signal 'FAIL t/a.bide' test t --junit report.xml --coverage lcov.info
        same "$(xmllint --xpath 'concat(count(//testcase), //testcase[2]/failure/@message)' report.xml)" \
            '2interrupted by a signal, so no later test was run'
        has lcov.info t/a.bide
        same "$(tail -n 1 lcov.info)" end_of_record
        rm report.xml lcov.info
    done
}
