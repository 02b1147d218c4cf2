# shellcheck shell=bash
# `bide test`. Above all, it must fail the tests that are wrong.

# fails_with TEXT LINE...: a test of those lines fails, and the report holds TEXT.
fails_with() {
    lines a.bide "${@:2}"
    bide 1 test a.bide
    has out "FAIL a.bide"
    has out "$1"
    same "$(tail -n 1 out)" "0 passed, 1 failed"
}

test_each_kind_of_mark_passes() {
    lines t/output.bide 'print("a\nb"); // expect: a' '// expect: b' 'print(); // expect:'
    lines t/error.bide 'throw 1; // expect error: thrown'
    lines t/deadlock.bide 'lock("Never"); // expect error: deadlock'
    lines t/compile.bide 'print(nobody); // expect compile error'
    lines t/choose.bide '// choose: 1,0' 'print(Choose([1, 2]), Choose([1, 2])); // expect: 1 0'
    lines t/assert.bide 'assert(true); wait_ticks(2);'
    lines t/budget.bide 'while (true) {} // expect error: budget'
    lines t/lib/skipped.bide 'not a script'
    bide 0 test t
    prints "7 passed, 0 failed"
    bide 0 test t --stress --gc-stress --no-optimise
    prints "7 passed, 0 failed"
}

test_wrong_output_fails() {
    fails_with 'line 1: expected output "2" but got "1"' 'print(1); // expect: 2'
    fails_with 'but got no more' 'print(1); // expect: 1' '// expect: 2'
    fails_with 'unexpected output "2"' 'print(1); // expect: 1' 'print(2);'
}

test_wrong_output_shows_a_diff() {
    lines a.bide 'for (n in 1..13) if (n != 4) print(n == 11 ? "<b>" : n);'
    printf '// expect: %s\n' {1..12} >>a.bide
    bide 1 test a.bide --junit a.xml
    prints 'FAIL a.bide' '    line 5: expected output "4" but got "5"' '    output (- expected, + printed):' \
        '      ...' '       3 | 2' '       4 | 3' '    -  5 | 4' '       6 | 5' '       7 | 6' '      ...' '      10 | 9' \
        '      11 | 10' '    - 12 | 11' '    +    | <b>' '      13 | 12' '0 passed, 1 failed'
    same "$(xmllint --xpath 'string(//failure)' a.xml)" "$(sed -n 's/^    //p' out)"
}

test_a_diff_of_huge_output_is_short() {
    lines a.bide 'long = "é"; for (n in 0..16) long += long;' 'print(long); for (n in 0..50000) print("got", n);'
    seq -f '// expect: wanted %g' 5000 >>a.bide
    bide 1 test a.bide
    has out '-    4 | wanted 2'
    has out '+      | got 0'
    has out 'cut short: 5000 lines expected, 50001 printed'
    (($(wc -c <out) < 3000))
    lacks out '\x'
}

test_wrong_errors_fail() {
    fails_with "unexpected error" 'assert(false);'
    fails_with "kind 'type'" 'assert(false); // expect error: type'
    fails_with "line 2: expected an error" 'assert(false);' '// expect error: assert'
    fails_with "deadlock" 'assert(true); lock("Never");'
    fails_with "unexpected compile error" 'print(nobody);' '// expect compile error'
    fails_with "line 1: expected a compile error" 'var x; // expect compile error'
}

test_a_test_that_checks_nothing_fails() {
    fails_with "expects nothing" 'if (false) assert(true);'
}

test_a_bad_choose_mark_fails() {
    fails_with "line 2: choose" 'assert(true);' '// choose: first'
}

test_an_endless_test_is_stopped() {
    fails_with "stopped after 100000 ticks" 'while (true) wait_ticks(1);' '// expect: never'
}

test_marks_are_read_in_every_encoding() {
    local text=$'print("é"); // expect: é\nthrow 1; // expect error: thrown\n'
    printf '%s' "${text//$'\n'/$'\r\n'}" >crlf.bide
    printf '%s' "${text//$'\n'/$'\r'}" >cr.bide
    printf '\xef\xbb\xbf%s' "$text" >mark.bide
    iconv -f UTF-8 -t UTF-16LE mark.bide >little.bide
    iconv -f UTF-8 -t UTF-16BE mark.bide >big.bide
    printf 'print("\xe9"); // expect compile error\n' >latin.bide
    bide 0 test .
    prints "6 passed, 0 failed"
}

test_filter() {
    lines t/good.bide 'assert(true);'
    lines t/bad.bide 'assert(false);'
    bide 0 test t --filter good
    prints "1 passed, 0 failed"
    bide 2 test t --filter ugly
    has err ugly
}

test_no_tests_is_an_error() {
    mkdir nothing
    bide 2 test nothing
    has err "no tests found"
    bide 2 test missing
    has err "missing: No such file"
}

test_junit_keeps_text_as_text() {
    lines 't/<&>/a&b.bide' 'print("</failure>\"&\u{0}\u{1b}"); // expect: ]]>'
    lines t/good.bide 'assert(true);'
    bide 1 test t --junit report.xml
    same "$(xmllint --xpath 'concat(//testsuite/@tests, //testsuite/@failures, //testcase/@name)' report.xml)" '21a&b'
    xmllint --xpath 'string(//failure)' report.xml >failure
    has failure '</failure>"&\u{0}\u{1b}'
    bide 2 test t --junit nowhere/report.xml
    has err nowhere/report.xml
}
