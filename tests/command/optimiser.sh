# shellcheck shell=bash disable=SC2016,SC2154
# `--no-optimise` and `bide disassemble`. tests/codegen has the listings themselves.

# play_in_legs SCRIPT FIRST SECOND ARGUMENT...: plays a script in several runs, each loading the last one's save. They
# take the flags FIRST and SECOND in turn. Gives all that they print, errors too.
play_in_legs() {
    local script=$1 flag=$2 other=$3 ticks last load=()
    for ticks in 0 1 1 1 2 3; do
        "$binary" run "$script" "${@:4}" ${flag:+"$flag"} "${load[@]}" --ticks "$ticks" --save leg.save || (($? == 1))
        load=(--load leg.save)
        last=$flag flag=$other other=$last
    done
    "$binary" run "$script" "${@:4}" ${flag:+"$flag"} "${load[@]}" || (($? == 1))
} 2>&1 </dev/null

test_saves_pass_between_optimised_and_plain_code() {
    local script choices count=0
    for script in "$here"/../../scripts/tests/saves/*.bide; do
        mapfile -t choices < <(sed -n 's|.*// choose: *|--choose=|p' "$script")
        "$binary" run "$script" "${choices[@]}" >unbroken 2>&1 </dev/null || (($? == 1))
        play_in_legs "$script" --no-optimise "" "${choices[@]}" >out
        diff unbroken out || fail "$script differs when it starts without the optimiser"
        play_in_legs "$script" "" --no-optimise "${choices[@]}" >out
        diff unbroken out || fail "$script differs when it starts with the optimiser"
        count=$((count + 1))
    done
    ((count > 1))
}

test_disassemble_runs_nothing() {
    lines a.bide 'fn greet() { print("hello {ticks()}"); }' 'greet();'
    bide 0 disassemble a.bide
    has out "fn greet:"
    lacks out "hello 0"
    empty err
}

test_disassemble_honours_no_optimise() {
    lines a.bide '$day = 24 * 60;'
    bide 0 disassemble a.bide
    has out 1440
    bide 0 disassemble a.bide --no-optimise
    lacks out 1440
}

test_disassemble_finds_imports_from_the_root() {
    lines lib/shop.bide 'fn price() { return 3; }'
    lines town/a.bide 'import "lib/shop" as shop;' 'print(shop.price());'
    bide 0 disassemble town/a.bide --root .
    has out price
}

test_disassemble_refuses_a_bad_script() {
    lines a.bide 'print(gold);'
    bide 2 disassemble a.bide
    has err 'unknown name `gold`'
    empty out
    bide 2 disassemble missing.bide
    has err missing.bide
}
