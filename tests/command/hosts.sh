# shellcheck shell=bash disable=SC2154
# `--host`, `bide.json` and stand-ins. tests/api/describe_test.cpp runs the game's tests against its real natives.

copy_game() { cp -r "$here/../game/." "${1:-.}"; }

# refuses FILE TEXT JSON: with that in the file, nothing runs, and the error holds TEXT.
refuses() {
    lines "$1" "$3"
    lines a.bide 'print("ran");'
    for command in run test; do
        bide 2 $command a.bide
        has err "$1"
        has err "$2"
        empty out
    done
}

test_the_tests_of_a_game_pass_on_stand_ins() {
    copy_game
    bide 0 test tests
    prints "4 passed, 0 failed"
    bide 0 test tests --stress --gc-stress --no-optimise
    prints "4 passed, 0 failed"
    cd tests || exit
    bide 0 test voyage.bide
    cd ../scripts || exit
    bide 1 run voyage.bide
    same "$(tail -n 1 err)" "    at voyage.bide:1"
}

test_the_host_flag_takes_the_place_of_the_stage() {
    lines a.bide 'print(Roll(6));'
    bide 2 run a.bide
    bide 0 run a.bide --host "$here/../game/host.json"
    prints 0
    bide 0 disassemble a.bide --host "$here/../game/host.json"
    has out Roll
    bide 2 run a.bide --host "$here/../game/host.json" --choose 1
    has err "--choose"
    lines a.bide 'CreateSprite("a"); // expect compile error' 'Roll(); // expect compile error'
    bide 0 test a.bide --host "$here/../game/host.json"
}

test_flags_come_before_the_project_file() {
    copy_game
    lines other.json '{"version": 1, "natives": [{"name": "Other", "result": "Bool"}]}'
    lines deep/a.bide 'print(Other()); start("deep/b");'
    lines deep/b.bide 'print("b");'
    bide 0 run deep/a.bide --host other.json --root .
    prints false b
}

test_each_test_has_its_nearest_project() {
    copy_game game
    lines game/tests/stage/bide.json '{}'
    lines game/tests/stage/a.bide 'assert(CreateSprite("a"));'
    lines b.bide 'assert(CreateSprite("b"));'
    bide 0 test game/tests b.bide
    prints "6 passed, 0 failed"
}

test_what_stand_ins_give() {
    lines host.json '{"version": 1, "classes": [
        {"name": "Cat", "base": "Pet", "properties": [{"name": "friend", "type": {"type": "Object", "class": "Cat"}}]},
        {"name": "Pet", "properties": [{"name": "foe", "type": {"type": "Object", "class": "Cat", "nullable": true}},
                                       {"name": "lives", "type": {"type": "Number", "whole": [1, 9]}},
                                       {"name": "mood", "type": {"type": "String", "values": ["calm", "cross"]}},
                                       {"name": "toys", "type": "List"}, {"name": "tags", "type": "Map"},
                                       {"name": "name", "type": "String"}, {"name": "other"}]}],
        "natives": [{"name": "Adopt", "locks": true, "result": {"type": "Object", "class": "Cat"}}]}'
    lines a.bide 'c = Adopt();' 'print(ticks(), c, c.friend, Adopt(), c.friend, c.foe);' \
        'print([c.lives, c.mood, c.toys, c.tags, c.name, c.other]);'
    for flag in --no-optimise --stress; do
        bide 0 run a.bide --host host.json $flag
        prints '1 <Cat 1> <Cat 2> <Cat 3> <Cat 2> nil' '[1, "calm", [], {}, "", nil]'
    done
}

test_stand_ins_of_tuples_variants_and_callbacks() {
    lines host.json '{"version": 1, "natives": [
        {"name": "Pair", "result": {"type": "List", "length": 2, "items": ["Bool", "String"]},
         "parameters": [{"type": {"type": "List", "length": 2, "items": ["Bool", "String"]}}]},
        {"name": "Either", "result": {"type": "Any", "one_of": ["Number", "String"]},
         "parameters": [{"type": {"type": "Any", "one_of": ["Number", "String"]}}]},
        {"name": "Each", "parameters": [{"type": {"type": "Function", "arguments": 1}}]}]}'
    lines a.bide 'print(Pair([true, "a"]), Either(1), Either("a"), Each(print));' \
        'for (call in [[Pair, [true]], [Pair, [true, 1]], [Either, nil], [Each, fn () {}]])' \
        '    try { call[0](call[1]); } catch (error) { print(error.kind); }'
    bide 0 run a.bide --host host.json
    prints '[false, ""] 0 0 nil' argument type type argument
}

test_stand_in_objects_are_checked() {
    copy_game
    lines a.bide 'spawn stand_in_object("Boat"); // expect error: argument' \
        'spawn stand_in_object("Ship", {nmae: "a"}); // expect error: type' \
        'spawn stand_in_set(Launch("a"), "damage", 0.5); // expect error: argument' \
        'spawn Sail(stand_in_object("Hull"), 1); // expect error: type'
    bide 0 test a.bide
}

test_stand_ins_go_on_in_another_process() {
    copy_game
    lines a.bide 'calls = record_calls("Roll"); ship = Launch("a"); ship.damage = 3;' \
        'stand_in("Roll", fn (sides) { wait_ticks(4); return sides; });' \
        'print(Roll(5), Roll(6), ship.damage, calls, Launch("b"));'
    bide 0 run a.bide --ticks 2 --save a.save
    empty out
    bide 0 inspect a.save
    bide 0 run a.bide --load a.save
    prints '5 6 3 [["Roll", 5], ["Roll", 6]] <Ship 2>'
    empty err

    rm bide.json
    bide 3 run a.bide --load a.save
    has err "another host"
    lines b.bide 'wait(1);'
    bide 0 run b.bide --ticks 1 --save b.save
    bide 3 run b.bide --load b.save --host host.json
    has err "another host"
}

test_the_natives_of_the_stage_can_be_mocked() {
    lines a.bide 'stand_in("Say", fn () { print("unused"); }); calls = record_calls();' \
        'mock("Move", fn () { return "there"; }); a = CreateSprite("a");' \
        'Say(a, Move(a, 1, 2)); // expect: a: there' 'assert(len(calls) == 3);' \
        'stand_in_object("Sprite"); // expect error: native'
    bide 0 test a.bide --stress
}

test_both_files_are_read_in_every_encoding() {
    local convert
    lines scripts/a.bide 'print(Größe());'
    for convert in cat 'iconv -f UTF-8 -t UTF-16LE' 'iconv -f UTF-8 -t UTF-16BE'; do
        printf '\xef\xbb\xbf{\r\n"host": "my data\\\\hôte.json",\r\n"root": "scripts"\r\n}' | $convert >bide.json
        mkdir -p 'my data'
        printf '\xef\xbb\xbf{"version": 1,\r\n"natives": [{"name": "Größe", "result": "Number"}]}\r\n' |
            $convert >'my data/hôte.json'
        bide 0 run scripts/a.bide
        prints 0
    done
}

test_a_bad_project_file_is_refused() {
    refuses bide.json "line 2, column" $'{\n"host" "a"}'
    refuses bide.json "bide.json:1: the file is not UTF-8" $'{"host": "h\xf4te"}'
    refuses bide.json "expected an object, got array" '[]'
    refuses bide.json '"hots" is not a key here' '{"hots": "host.json"}'
    refuses bide.json "at host: expected a string, got number" '{"host": 1}'
    refuses bide.json "at root: expected a path" '{"root": ""}'
    refuses bide.json "cannot use nowhere as the root" '{"root": "nowhere"}'
    refuses bide.json "cannot read missing.json: No such file" '{"host": "missing.json"}'
}

test_a_bad_description_is_refused() {
    lines bide.json '{"host": "h.json"}'
    refuses h.json "it is not JSON" ''
    refuses h.json '"version" is missing' '{}'
    refuses h.json "needs a newer Bide" '{"version": 2, "more": 1}'
    refuses h.json 'at natives[0].result: "Int" is not a type' '{"version": 1, "natives": [{"name": "A", "result": "Int"}]}'
    refuses h.json "the native A is bound already" '{"version": 1, "natives": [{"name": "A"}, {"name": "A"}]}'
    refuses h.json 'cannot bind "a\u{1b}"' '{"version": 1, "natives": [{"name": "a\u001b"}]}'
    refuses h.json "at classes[0].base: there is no class B" '{"version": 1, "classes": [{"name": "A", "base": "B"}]}'
    refuses h.json "form a circle" '{"version": 1, "classes": [{"name": "A", "base": "B"}, {"name": "B", "base": "A"}]}'
    refuses h.json "must be optional too" '{"version": 1, "natives": [{"name": "A", "parameters": [{"optional": true}, {}]}]}'
    refuses h.json "expected [lowest, highest]" \
        '{"version": 1, "natives": [{"name": "A", "result": {"type": "Number", "whole": [2, 1]}}]}'
    refuses h.json "nests more than 100 deep" "{\"version\": 1, \"natives\": [{\"name\": \"A\", \"result\":
        $(printf '{"type": "List", "item": %.0s' {1..101}) \"Any\" $(printf '}%.0s' {1..101})}]}"
    bide 2 run a.bide --host .
    has err "it is a folder"
}
