# shellcheck shell=bash
# Going back a choice at a terminal.

# types CODE ANSWERS ARGUMENT...: runs a.bide on a pseudo-terminal, and types each word of ANSWERS as a line.
# What the script printed is in `out`, and the menus and errors are in `err`.
types() {
    local code=0
    tr ' ' '\n' <<<"$2" | timeout 60 script -qec "'${binary:?}' run a.bide ${*:3} >out 2>err" /dev/null >screen || code=$?
    same "$code" "$1"
}

# menus FIRST_OPTION...: those that were shown, in order.
menus() { same "$(sed -n 's/.*  0) //p' err | xargs)" "$*"; }

test_going_back_restores_the_world_and_the_scripts() {
    lines a.bide 'hero = CreateSprite("hero"); path = [];' \
        'for (name in ["one", "two", "three"]) {' \
        '    var turn = Choose([name, "on", "far"]);' \
        '    push(path, [turn, random()]);' \
        '    if (turn == 2) CreateSprite("ghost");' \
        '    Move(hero, hero.x + 10 * turn, 0);' \
        '}' \
        'print(path, hero.x, FindSprite("ghost"), ticks());'
    bide 0 run a.bide --choose 1,0,1
    mv out straight
    for flags in "" --stress "--ticks 45"; do
        types 0 "2 2 b b 1 2 b 0 1" "$flags"
        menus one two three two one two three two three
        cmp out straight
    done
}

test_going_back_is_offered_only_after_a_choice() {
    lines a.bide 'for (name in ["listed", "one", "two"]) print(name, Choose([name, "other"]));'
    types 0 "b 1 b b 0 1" --choose 1
    menus one two one two
    prints "listed 1" "one 1" "one 0" "two 1"
    same "$(grep -o 'Choose from 0 to 1: ' err | wc -l)" 4
    same "$(grep -o 'or b to go back' err | wc -l)" 2
}

test_nothing_leaks_from_the_abandoned_tick() {
    lines a.bide 'first = Choose(["one", "other"]);' \
        'defer { print("ends", first); }' \
        'spawn { print("two", Choose(["two", "other"])); }' \
        'if (first == 0) {' \
        '    spawn { print("leak", Choose(["never"])); }' \
        '    spawn { wait_ticks(1); print("leak"); Say(CreateSprite("leak"), "leak"); }' \
        '    spawn { wait_ticks(1); Quit(); throw "leak"; }' \
        '}' \
        'wait_ticks(1);'
    types 0 "0 b 1 1"
    menus one two one two
    prints "two 1" "ends 1"
    lacks err leak
    lacks err error
}

test_going_back_among_the_menus_of_one_tick() {
    lines a.bide 'spawn { wait_ticks(1); print("before"); }' 'got = {};' \
        'together for (name in ["one", "two", "three"]) got[name] = Choose([name, "x", "y"]);' \
        'print(got, Choose(["four", "x"]));'
    types 0 "1 1 b 2 1 b b b 2 0 1 1"
    menus one two three two three four three two one two three four
    prints before "{one: 2, two: 0, three: 1} 1"
}

test_going_back_after_a_load() {
    lines a.bide 'print(Choose(["one", "x"]), Choose(["two", "x"]));'
    bide 0 run a.bide --ticks 0 --save a.save
    types 0 "0 b 1 0" --load a.save
    menus one two one two
    prints "1 0"
}

test_going_back_to_a_menu_that_was_paused_as_it_woke() {
    lines a.bide 'spawn { wait_ticks(1); pause(menu); wait_ticks(3); resume(menu); }' \
        'fn ask() { return Choose(["one", "x"]); }' 'menu = spawn ask();' \
        'print(await(menu), Choose(["two", "x"]));'
    types 0 "0 b 1 0"
    menus one two one two
    prints "1 0"
}
