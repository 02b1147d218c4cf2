# shellcheck shell=bash
# Colour and progress, which only a terminal gets.

# on_screen SETTING COMMAND_LINE: runs the command on a pseudo-terminal, which `out` records.
on_screen() {
    env -u NO_COLOR TERM=xterm "$1" timeout 60 script -qec "'${binary:?}' $2" /dev/null </dev/null >out 2>err || true
}

test_colour_is_for_terminals_that_want_it() {
    lines a.bide 'print(1); // expect: 2' 'throw 1;'
    on_screen NO_COLOR= 'run a.bide'
    has out $'\e[31ma.bide:2: thrown error'
    on_screen NO_COLOR= 'test a.bide'
    has out $'\e[31mFAIL a.bide\e[0m'
    has out $'\e[32m    +   | 1\e[0m'
    for setting in NO_COLOR=1 TERM=dumb; do
        on_screen "$setting" 'run a.bide'
        has out 'thrown error'
        lacks out $'\e'
    done
    on_screen NO_COLOR= 'test a.bide --junit a.xml >report'
    has report 'FAIL a.bide'
    lacks report $'\e'
    lacks a.xml '[31m'
}

test_progress_is_shown_and_erased() {
    lines t/a.bide 'assert(false);'
    lines t/b.bide 'assert(true);'
    on_screen NO_COLOR=1 'test t'
    has out $'[1/2] t/a.bide\e[?7h\r\e[KFAIL t/a.bide'
    has out $'[2/2, 1 failed] t/b.bide\e[?7h\r\e[K1 passed, 1 failed'
    bide 1 test t
    empty err
}
