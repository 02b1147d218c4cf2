# shellcheck shell=bash
# shellcheck disable=SC2016 # A `$` in single quotes starts a global.
# `bide repl`, through a pipe and at a terminal.

# repl CODE FLAGS LINE...: pipes the lines in.
repl() {
    local code=0 flags
    read -ra flags <<<"$2"
    printf '%s\n' "${@:3}" | timeout 60 "${binary:?}" repl "${flags[@]}" >out 2>err || code=$?
    ((code == $1)) || fail "bide repl $2: exit code $code, wanted $1"
}

# Starts the repl on a pseudo-terminal. All that it shows goes to `out`.
sit_down() {
    rm -f keys
    mkfifo keys
    : >out
    TERM=xterm NO_COLOR=1 LC_ALL=C XDG_STATE_HOME=$PWD/state \
        timeout 60 script -qefc "exec '${binary:?}' repl" /dev/null <keys >out 2>err &
    seated=$!
    exec {keyboard}>keys
    see_after 0 $'\n> '
}

# see_after SIZE TEXT: waits until the screen has TEXT after its first SIZE bytes.
see_after() {
    for _ in {1..1000}; do
        [[ $(tail -c "+$(($1 + 1))" out | tr -d '\r') == *"$2"* ]] && return
        sleep 0.02
    done
    fail "the screen never showed: $2"
}

# press KEYS TEXT: types, and waits for TEXT.
press() {
    local size
    size=$(wc -c <out)
    printf '%s' "$1" >&"$keyboard"
    see_after "$size" "$2"
}

get_up() {
    printf ':quit\n' >&"$keyboard"
    wait "$seated"
    exec {keyboard}>&-
}

test_repl_shows_values() {
    repl 0 "" '1 + 2' '"é\n"' 'print("said")' 'nil' 'len([1]);' '{hp: 3}' '{ print("block"); }' '' '// a comment' \
        'x = 4; x * 2 // twice' '"\u{1b}[2J"' ':quit' 'print("too late")'
    prints 3 '"é\n"' said nil 1 '{hp: 3}' block 8 '"\u{1B}[2J"'
    empty err
}

test_repl_keeps_declarations() {
    lines lib/purse.bide 'const FULL = 9; coins = 0; fn add(n) { coins += n; return coins; }'
    repl 0 "" 'var a = 1' 'if (a) b = 2;' 'fn bump() { a++; return "{a}{(b)}"; }' 'bump()' 'a' \
        'const K = 2' 'const TABLE = {k: K * 2, f: bump}' 'TABLE.k' 'TABLE.f == bump' \
        'import "lib/purse" as purse' 'purse.add(2)' 'fn fill() { return purse.add(purse.FULL); }' 'fill()' \
        'fn own(a) { var b = a; return b; }' 'own(7)' 'for (a in 5..6) print(a);' 'a' 'max = 3' 'max'
    prints '"22"' 2 4 true 2 11 7 5 2 3
}

test_repl_declares_again() {
    repl 0 "" 'fn f() { return 1; }' 'fn g() { return f(); }' 'fn f() { return 2; }' 'g()' \
        'var n = 1' 'var n = n + 1' 'n' 'var n' 'n' 'const n = 5' 'n' 'const n = 6; n' 'var n = 7' 'n++; n'
    prints 2 2 nil 5 6 8
}

test_repl_asks_for_more_lines() {
    repl 2 "" 'fn f(n) {' '  return n ?' '    1' '    : 2;' '}' 'f(' '0)' '1 +' '2' 'if (false)' 'print("no")' \
        '/* one' 'two */ 4' 'fn bad() {' '  1 2;' '  print("leak");' '}' '"open' '5' '[1,'
    prints 2 3 4 5
    has err '<input 6>:2:5: error'
    has err 'no closing quote'
    has err 'the end of the file'
}

test_repl_outlives_errors() {
    repl 2 "" 'gold = 5' 'gold + glod' 'var gold = 1 + nobody' 'const K = 1' 'K = 2' 'pop([])' 'while (true) {}' \
        'fn down() { down(); }' 'down()' 'import "absent" as gold' $'"\xff"' ':tick x' ':nonsense' ':run 3' ':load absent' \
        ':save no/folder' ':raise' ':raise A on 3' ':raise A on <Sprite 9>' ':raise A with wait(1)' '[gold, K]'
    prints '[5, 1]'
    has err '<input 2>:1:8: error: unknown name `glod`'
    has err ' 1 | var gold = 1 + nobody'
    for text in 'did you mean `gold`' 'cannot assign to `K`' 'index error' 'budget error' 'stack error' "but got 'x'" \
        'no command :nonsense' 'takes nothing' 'no/folder' 'cannot raise on 3' 'serial 9' 'wait(1) locks'; do
        has err "$text"
    done
    lacks err _repl
    repl 1 "" 'throw 1'
    repl 3 "" ':load absent'
    repl 3 "--load absent" 1
    repl 2 "absent.bide" 1
}

test_repl_input_that_locks_goes_on() {
    repl 0 "" 'cat = CreateSprite("cat")' 'Move(cat, 30, 0)' ':tick 10' 'cat.x' ':processes' ':run' 'ticks()' \
        'while (true) wait(1);' ':run'
    prints 10 '<Process 2> locked' '  waiting for "SpriteMoveDone" on <Sprite 1> in Move' '  at <input 2>:1' true 30
    has err '<Process 2> is waiting for "SpriteMoveDone" on <Sprite 1> in Move'
    has err '<Process 2> finished at tick 30'
    has err 'tick 100030: still going'
}

test_repl_raises_events() {
    lines a.bide 'door = CreateSprite("door");' 'on(door, "Knock", fn (who) { $who = who; print(who); });' \
        'print(lock("Big bell"));'
    repl 0 a.bide ':run' ':raise Knock' ':raise Knock on FindSprite("door") with "with  me"' \
        ':raise Knock on <Sprite 1> with {n: 1}' ':raise "Big bell" with 1 + 1' ':globals'
    prints 'with  me' '{n: 1}' 2 '$who = {n: 1}'
    has err 'nothing can wake, and 2 processes are waiting'
    same "$(grep 'nothing is waiting' err)" 'nothing is waiting for "Knock"'
}

test_repl_shares_saves_with_run() {
    lines a.bide 'wait_ticks(20); print("file", ticks());'
    bide 0 run a.bide --ticks 5 --save one.save
    repl 0 "--load one.save" 'n = 1; const K = 3; fn next() { n++; return n * K; }' \
        'wait_ticks(30); print("typed", next());' ':save two.save' 'n = 100' ':load two.save' 'n'
    prints 1
    lacks err warning
    bide 0 run a.bide --load two.save --save three.save
    prints "file 20" "typed 6"
    empty err
    repl 0 "--load three.save" 'next()' 'const T = [K + 1, next]' 'T[0]' 'T[1]()' ':save four.save' ':load four.save' \
        'T[1]()' 'const SAME = T' 'SAME == T' 'ticks()'
    prints 9 4 12 15 true 35
}

test_repl_follows_the_seed_and_the_project() {
    lines a.bide 'print(random());'
    bide 0 run a.bide --seed 7
    mv out wanted
    repl 0 "--seed 7" 'random()'
    cmp out wanted
    lines host.json '{"version": 1, "natives": [{"name": "Count", "result": "Number"}]}'
    lines bide.json '{"host": "host.json", "root": "scripts"}'
    lines scripts/rules.bide 'fn more() { return Count() + 1; }'
    repl 0 "" 'import "rules" as rules' 'rules.more()'
    same "$(tail -n 1 out)" 1
}

test_repl_edits_lines_and_remembers_them() {
    sit_down
    press $'len("é€")\e[D\e[D\x7fab\n' $'\n3\n> '
    press $'[1,\n' $'\n. '
    press $'2]\n' $'\n[1, 2]\n> '
    press $'"é" + "!"\n' $'\n"é!"\n> '
    get_up
    [[ -s state/bide/history ]]
    sit_down
    press $'\e[A\e[A\n' $'\n"é!"\n> '
    get_up
}

test_repl_shows_a_failed_assert_as_it_was_typed() {
    repl 1 "" 'gold = 1;' 'assert(gold == 2);'
    has err 'assert(gold == 2)'
    has err '  gold is 1'
}

test_repl_outlives_ctrl_c() {
    sit_down
    press $'kept = 41; fn f() {\n' $'\n. '
    press $'}\n' $'\n> '
    press $'kept = [\n' $'\n. '
    press '0' '0'
    press $'\x03' $'\n> '
    press $'wait_ticks(2); print("under", "way");\n' $'tick 2\n> '
    press $':tick 1000000000000\n' 'under way'
    press $'\x03' $'interrupted\n> '
    press $'kept + 1\n' $'\n42\n> '
    press $'Choose(["no", "yes"]) + 10\n' $'Choose\n> '
    press $':run\n' 'Choose from 0 to 1: '
    press $'1\n' $'\n11\n'
    get_up
}
