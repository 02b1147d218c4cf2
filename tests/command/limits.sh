# shellcheck shell=bash disable=SC2016
# Each limit from both sides, and scripts that would run away, in 4 GiB of address space.

capped() (
    ulimit -v 4194304
    bide "$@"
)

# numbered COUNT TEXT: that many lines, with the line's number for each `&`.
numbered() { seq "$1" | sed "s|.*|$2|"; }

repeated() { numbered "$1" "$2" | tr -d '\n'; }

# stops KIND SOURCE...: each script ends in that error, with nothing but a budget to stop it.
stops() {
    local source
    for source in "${@:2}"; do
        lines a.bide "$source"
        echo "$source"
        capped 1 run a.bide --budget 300000
        has err "$1 error"
    done
}

test_a_source_file_may_be_16_mib() {
    { printf 'print(1);'; head -c $((16 * 1024 * 1024 - 9)) /dev/zero | tr '\0' ' '; } >a.bide
    capped 0 run a.bide
    prints 1
    echo >>a.bide
    capped 2 run a.bide
    has err "16 MiB"
}

test_source_nests_200_deep() {
    lines a.bide "$(repeated 200 '{')$(repeated 200 '}')" 'print(1);'
    capped 0 run a.bide
    prints 1
    lines a.bide "$(repeated 201 '{')$(repeated 201 '}')"
    capped 2 run a.bide
    has err "more than 200 deep"
}

test_imports_nest_200_deep() {
    local depth
    for ((depth = 0; depth < 201; depth++)); do echo "import \"m$((depth + 1))\" as m;" >m$depth.bide; done
    lines m201.bide 'print("deepest");'
    capped 0 run m1.bide
    prints deepest
    capped 2 run m0.bide
    has err "imports nest more than 200 deep"
}

test_a_large_function_runs_and_is_saved() {
    {
        echo 'fn large() { var sum = 0;'
        numbered 1000 'var v& = &;'
        numbered 100000 'sum += &.5;'
        echo "wait(0); return sum + $(repeated 1000 'v& + ') 0; }" 'print(large());'
    } >a.bide
    capped 0 run a.bide --ticks 0 --save a.save
    capped 0 run a.bide --load a.save
    prints 5000600500
}

test_long_sums_and_else_if_chains_are_not_nesting() {
    lines a.bide 'x = 1;' "x = $(repeated 49999 'x + ') x;" "$(numbered 50000 'if (x == &) print(&); else') {}"
    capped 0 run a.bide
    prints 50000
}

test_a_list_a_million_deep_is_saved_inspected_and_printed() {
    lines a.bide '$deep = [];' 'for (i in 1..1000000) $deep = [$deep];' 'wait(0);' 'print(len(str($deep)));'
    capped 0 run a.bide --ticks 0 --save a.save
    capped 0 inspect a.save
    capped 0 run a.bide --load a.save
    prints 2000000
}

test_calls_spawns_and_branches_nest_100000_deep() {
    local deeper
    # The top level is the first call, but is no spawn or branch.
    for deeper in '99999 down(n - 1);' '100001 spawn down(n - 1);' '100001 race { down(n - 1); wait(1); }'; do
        lines a.bide "fn down(n) { if (n == 1) print(\"deepest\"); else { ${deeper#* } } }" "down(${deeper%% *});"
        capped 0 run a.bide
        prints deepest
        echo "down(${deeper%% *} + 1);" >>a.bide
        capped 1 run a.bide
        prints deepest
        has err "stack error"
    done
}

test_a_budget_is_the_steps_that_fit() {
    lines a.bide 'for (i in 0..10000000) {}'
    capped 0 run a.bide --budget 10000000
    capped 1 run a.bide --budget 9999990
    has err "budget error"
}

test_too_large_a_list_is_a_memory_error() {
    stops memory 'filled(1e15, 0);' 'filled(1073741825, 0);' 'together for (i in 0..1e15) {}'
    # As many as a List may hold are more than the address space does.
    lines a.bide 'defer { print("tidied"); }' 'filled(1073741824, 0);'
    capped 1 run a.bide
    has err "out of memory"
    prints tidied
}

test_a_crowd_that_fills_memory_does_not_hang_the_tick() (
    lines a.bide 'fn split() { var load = filled(100, 0); while (true) { wait(0); spawn split(); } }' \
        'spawn split();' 'wait_ticks(18);'
    ulimit -v 100000
    bide 1 run a.bide --ticks 18
    (($(grep -c "memory error" err) > 10000))
)

test_the_budget_stops_endless_control() {
    stops budget 'while (true) {}' \
        'fn again() { on("E", again); raise("E"); } again();' \
        'on("E", fn () { raise("E"); raise("E"); }); raise("E");' \
        'spawn { while (true) { lock("A"); raise("B"); } } while (true) { raise("A"); lock("B"); }' \
        'defer { while (true) {} } return;' \
        'fn f() { defer { spawn f(); spawn f(); } while (true) {} } f();' \
        'fn f() { try { f(); } catch (e) { f(); } } f();' \
        'fn f() { together { f(); f(); } } f();' \
        'fn f() { start("a"); start("a"); } f();' \
        'together for (i in 0..1e9) wait(1);' \
        'for (i in 0..10000) inbox("E"); while (true) raise("E");' \
        'p = spawn { together for (i in 0..10000) wait(i); }; while (true) { pause(p); resume(p); }' \
        'skip(current()); wait(1); while (true) {}'
}

test_the_budget_stops_vast_data() {
    local vast='d = [0.5]; for (i in 0..100) d = [d, {[d]: d}];' long='s = "a"; for (i in 0..22) s += s;'
    stops budget 's = "a"; while (true) s += s;' 's = "a"; while (true) s = "{s}{s}";' 'filled(1e9, 0);' \
        "$vast print(d);" "$vast join(d, \"\");" "$vast assert(false, d);" \
        "$long replace(s, \"a\", s);" "$long while (true) split(s, \"\");" \
        "$long l = filled(1e5, s + \"b\"); while (true) has(l, s + \"c\");" "$long sort(filled(1e5, s + \"b\")); while (true) trim(s);"
}

test_the_budget_counts_what_passes_to_and_from_natives() {
    local long='s = "a"; for (i in 0..20) s += s; hero = CreateSprite(s);' work
    for work in 'Animate(hero, s)' 'hero.animation = s' 'len(hero.name)'; do
        lines a.bide "$long" "for (i in 0..100) { $work; }"
        capped 1 run a.bide --budget 300000
        has err "budget error"
        capped 0 run a.bide --budget 3000000
    done
}

test_a_storm_of_uncaught_errors_is_short() {
    lines a.bide 'while (true) spawn { throw 1; }'
    capped 1 run a.bide --budget 7000
    same "$(grep -c "thrown error" err)" 100
}

test_keys_that_differ_only_in_their_top_bits_do_not_collide() {
    # The two halves of each Number change together. Were they all to collide, this would take minutes.
    lines a.bide 'm = {};' 'for (e in -1000..1000) for (f in 0..16) {' \
        '    key = pow(2, e) * (1 + f / 16 + ((e + 1023) * 16 + f) / pow(2, 36));' '    m[key] = 1;' '}' \
        'sum = 0;' 'for (i in 0..5000000) sum += m[key];' 'print(len(m), sum);'
    capped 0 run a.bide
    prints "32000 5000000"
}

test_a_small_save_that_unpacks_to_gigabytes_is_refused() {
    # shellcheck disable=SC2154
    capped 3 inspect "$here/two_gib_of_zeros.save"
    has err "unpacks to 2147483648 bytes, which is past the limit of 1073741824"
}

test_check_gets_through_many_findings() {
    { numbered 20000 'raise("Went&"); lock("Want&");'; repeated 50000 '{ var unused = 1; }'; } >a.bide
    capped 1 check a.bide
    has out "0 errors, 70000 warnings"
    has out "a.bide:20001:949988: warning"
}

test_compat_follows_a_long_chain_of_calls() {
    mkdir old new
    { seq 30000 | awk '{ print "fn f" $1 "() { f" $1 + 1 "(); }" }'; echo 'fn f30001() { wait(1); }'; } >old/a.bide
    tail -n +2 old/a.bide >new/a.bide
    capped 1 compat old new
    has out 'the function `f1` is gone'
}

test_a_deleted_constant_does_not_keep_its_source_in_later_saves() {
    lines a.bide 'import "lib" as lib;' '$kept = lib.pick();' 'while (true) { wait(0); print($kept); }'
    lines lib.bide "// $(head -c 30000 /dev/urandom | base64 -w0)" 'const GONE = [7];' 'fn pick() { return GONE; }'
    bide 0 run a.bide --ticks 1 --save old.save
    lines lib.bide 'fn pick() { return nil; }'
    bide 0 run a.bide --load old.save --ticks 1 --save new.save
    (($(stat -c %s old.save) > 30000 && $(stat -c %s new.save) < 1000))
    bide 0 run a.bide --load new.save --ticks 1
    prints "[7]"
}
