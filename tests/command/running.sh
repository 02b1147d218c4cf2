# shellcheck shell=bash disable=SC2016,SC2154
# `bide run`, and the command line as a whole.

test_help_and_version() {
    bide 0 --help
    has out inspect
    has out "Exit codes"
    bide 0 run --help
    has out --choose
    bide 0 --version
    grep -qE '^bide [0-9]+\.[0-9]+\.[0-9]+$' out
}

test_wrong_command_lines_name_the_cause() {
    lines a.bide 'print(1);'
    bide 2
    has err "a command is needed"
    bide 2 dance
    has err dance
    bide 2 run
    has err FILE
    bide 2 run a.bide --fast
    has err --fast
    bide 2 run a.bide --save ''
    has err "the path is empty"
    for value in -1 1.5 ten 99999999999999999999; do
        bide 2 run a.bide --ticks="$value"
        has err "--ticks: expected a whole number"
    done
    bide 2 run a.bide --choose 1,,2
    has err --choose
    empty out
}

test_what_is_no_script_is_refused() {
    mkdir folder.bide
    lines notes.txt 'print(1);'
    bide 2 run missing.bide
    has err "missing.bide: No such file"
    bide 2 run folder.bide
    has err "it is a folder"
    bide 2 run notes.txt
    has err "must end in .bide"
}

test_root_is_where_names_start() {
    lines game/lib/hello.bide 'print("hello");'
    lines game/scenes/a.bide 'start("lib/hello");'
    bide 0 run game/scenes/a.bide --root game
    prints hello
    bide 1 run game/scenes/a.bide
    has err "game/scenes/lib/hello.bide"
    bide 2 run game/scenes/a.bide --root game/lib
    has err "not inside the root"
    bide 2 run game/scenes/a.bide --root nowhere
    has err nowhere
}

test_paths_may_hold_spaces_and_accents() {
    lines "mes scènes/été 1.bide" 'wait_ticks(1); print("oui");'
    bide 0 run "mes scènes/été 1.bide" --stress
    prints oui
}

test_wrong_letter_case_suggests_the_name() {
    lines Npc/Guard.bide 'print(1);'
    lines a.bide 'start("npc/guard");'
    bide 1 run a.bide
    has err '"Npc/Guard"'
}

test_a_compile_error_runs_nothing() {
    lines a.bide 'print("ran");' 'guard = 1;' 'print(gaurd);' 'print(nobody);'
    bide 2 run a.bide --save a.save
    empty out
    has err "a.bide:3:7: error:"
    has err " 3 | print(gaurd);"
    has err "   |       ^^^^^"
    has err "a.bide:4:7: error:"
    [[ ! -e a.save ]]
}

test_a_script_error_has_a_trace_and_ends_one_process() {
    lines a.bide 'fn inner() { return [][0]; }' 'spawn { wait_ticks(1); print("on"); }' 'inner();'
    bide 1 run a.bide
    prints on
    has err "a.bide:1: index error"
    has err "at a.bide:1 in inner"
    has err "at a.bide:3"
}

test_errors_cannot_drive_the_terminal() {
    lines a.bide 'throw "\u{1b}[2J";'
    bide 1 run a.bide
    lacks err $'\e'
}

test_a_deadlock_names_its_line_and_lock() {
    lines a.bide 'door = CreateSprite("door");' 'wait_ticks(2);' 'lock(door, "Opened");'
    bide 1 run a.bide
    has err "a.bide:3: deadlock"
    has err Opened
    bide 0 run a.bide --ticks 2
    empty err
}

test_a_sprite_with_no_speed_is_a_deadlock() {
    lines a.bide 's = CreateSprite("s");' 's.speed = 0;' 'Move(s, 5, 5);'
    bide 1 run a.bide
    has err "a.bide:3: deadlock"
}

test_seed() {
    lines a.bide 'print(random());'
    bide 0 run a.bide
    mv out default
    bide 0 run a.bide --seed 0
    cmp out default
    bide 0 run a.bide --seed 18446744073709551615
    lacks out "$(cat default)"
}

test_budget() {
    lines a.bide 'for (i in 0..20000000) {}' 'print("done");'
    bide 0 run a.bide
    prints "done"
    bide 1 run a.bide --budget 1000
    has err "budget error"
}

test_ticks_counts_this_run() {
    lines a.bide 'while (true) { print(ticks()); wait_ticks(1); }'
    bide 0 run a.bide --ticks 0 --save a.save
    prints 0
    bide 0 run a.bide --load a.save --ticks 2 --save a.save
    prints 1 2
    bide 0 run a.bide --load a.save --ticks 0
    empty out
}

test_choices() {
    lines a.bide 'for (i in 0..4) print(Choose(["a", "b", "c"]));'
    bide 0 run --choose '2, 1' --choose 2 a.bide
    prints 2 1 2 0
    bide 1 run a.bide --choose 3
    has err "past the last of 3 options"
}

test_choose_asks_on_a_terminal() {
    lines a.bide 'print("took", Choose(["left", "right"]));'
    printf '7\n1\n' | timeout 60 script -qec "'$binary' run a.bide" /dev/null >out
    has out "1) right"
    has out "took 1"
}

test_lost_output_is_an_error() {
    lines a.bide 'print("hello");'
    local code=0
    "$binary" run a.bide >&- 2>err || code=$?
    same "$code" 1
    has err "cannot write to standard output"
}

test_it_runs_in_four_gigabytes_of_address_space() {
    lines a.bide 'print("hello");'
    ulimit -v 4194304
    bide 0 run a.bide
    prints hello
}

test_values_are_taken_as_they_were_typed() {
    local name
    lines wip/a.bide 'print(;'
    for name in '[wip]' '[a,b]' '[[aa]]' '[]' '{}' '%%' '++' run $'\x1fx'; do
        lines "$name/a.bide" 'assert(true);'
        bide 0 test "$name"
        prints '1 passed, 0 failed'
        bide 0 check "$name" --root="$name"
        bide 0 test . --filter "$name/"
        bide 0 run "$name/a.bide" --root "$name"
    done
    bide 0 run '[wip]/a.bide' --save '[1]'
    bide 0 inspect '[1]'
    bide 2 run '[wip]/a.bide' --choose '[0]'
    has err "'[0]'"
    bide 2 run '[wip]/a.bide' '[more]'
    has err ': [more]'
    bide 2 run --save= '[wip]/a.bide'
    has err 'the path is empty'
}
