# shellcheck shell=bash disable=SC2016,SC2154
# The load report, the dry run, `--watch` and `bide compat`. tests/patches has the rules themselves.

# Process 1 moves, 2 stays behind and 3 is unchanged.
save_before_patch() {
    lines old/a.bide 'start("b");' 'start("c");' 'wait(1);' 'print("old a");'
    lines old/b.bide 'wait(2);' 'print("old b");'
    lines old/c.bide 'wait(3);' 'print("c");'
    cp -r old new
    sed -i 's/old a/new a/' new/a.bide
    lines new/b.bide 'print("new b");'
    bide 0 run old/a.bide --ticks 1 --save a.save
}

test_a_load_tells_only_what_did_not_move() {
    save_before_patch
    bide 0 run new/a.bide --load a.save
    prints "new a" "old b" c
    has err "b.bide:1: <Process 2> stays on old source: "
    same "$(wc -l <err)" 1
    bide 0 run old/a.bide --load a.save
    empty err
}

test_a_crowd_that_stays_behind_takes_one_line() {
    lines a.bide 'fn idle() { wait(1); }' 'for (i in 0..100) spawn idle();'
    bide 0 run a.bide --ticks 1 --save a.save
    lines a.bide 'fn idle() { }' 'for (i in 0..100) spawn idle();'
    bide 0 run a.bide --load a.save
    has err "a.bide:1: 100 processes (2, 3, 4, 5, 6, ...) stay on old source"
    same "$(wc -l <err)" 1
}

test_a_load_names_the_mistake_in_a_broken_script() {
    save_before_patch
    lines new/b.bide '' 'print(;'
    bide 0 run new/a.bide --load a.save
    prints "new a" "old b" c
    has err 'the script "b" does not compile: new/b.bide:2:'
}

test_the_report_escapes_the_name_of_an_event() {
    lines a.bide 'spawn { lock("\u{1b}[2J"); }'
    bide 0 run a.bide --save a.save
    lines a.bide 'spawn { lock("Clear"); }'
    bide 0 run a.bide --load a.save
    has err "<Process 2> still waits for"
    lacks err $'\e'
}

test_processes_can_be_dropped() {
    save_before_patch
    bide 0 run new/a.bide --load a.save --drop 2 --drop 3 --drop 9
    prints "new a"
    has err "dropped"
    has err "the save has no living <Process 9> to drop"
}

test_saved_source_can_be_refused() {
    save_before_patch
    bide 0 run new/a.bide --load a.save --refuse-saved-source
    prints "new a" c
    has err "<Process 2> is dropped"
}

test_a_native_can_be_aliased() {
    lines a.bide 'CreateSprite("cat");' 'wait(1);' 'print(Destroy("cat"));'
    bide 0 run a.bide --ticks 1 --save a.save
    rm a.bide
    bide 0 run a.bide --load a.save --alias-native Destroy=FindSprite
    prints "<Sprite 1>"
}

test_the_flags_of_a_load_are_checked() {
    save_before_patch
    for alias in b b= =b; do
        bide 2 run new/a.bide --load a.save --alias-script $alias
        has err "expected OLD=NEW"
    done
    bide 2 run new/a.bide --load a.save --drop two
    has err "--drop"
    bide 2 run new/a.bide --drop 2
    has err "--load"
    bide 2 inspect a.save --refuse-saved-source
    has err "--root"
    bide 2 run new/a.bide --watch --stress
    empty out
}

test_inspect_with_a_root_is_a_dry_run() {
    save_before_patch
    bide 0 inspect a.save --root new
    has out 'the script "b" has changed'
    has out "a.bide:3: <Process 1> moves to the new source"
    has out "b.bide:1: <Process 2> stays on old source: "
    has out "<Process 3> is unchanged"
    lacks out "new a"
    empty err
    bide 2 inspect a.save --root nowhere
    has err nowhere
    empty out
}

test_the_dry_run_as_json() {
    save_before_patch
    rm new/c.bide
    bide 0 inspect a.save --root new --json --drop 1
    same "$(jq -c '[.load.processes[].fate]' out)" '["dropped","on_old_source","on_old_source"]'
    same "$(jq -c '.load.processes[1] | [.number, .line, (.reason | type)]' out)" '[2,1,"string"]'
    same "$(jq -c '[.load.missing_scripts[].name]' out)" '["c"]'
    bide 0 inspect a.save --json
    same "$(jq .load out)" null
}

# appears FILE TEXT: waits for the run in the background to write it.
appears() {
    for _ in {1..600}; do
        if grep -qF -- "$2" "$1"; then return; fi
        sleep 0.05
    done
    fail "$1 never had: $2"
}

test_watch_reloads_and_outlives_mistakes() {
    beat() { lines "$1" 'while (true) {' "    $2" '    wait_ticks(3);' '}'; }
    beat a.bide 'print("first");'
    touch out err
    timeout 60 "$binary" run a.bide --watch >out 2>err </dev/null &
    watching=$!
    trap 'kill "$watching" 2>/dev/null || true' EXIT
    appears out first

    beat a.bide 'print("written in place");'
    appears out "written in place"
    has err 'reloaded "a"'

    beat a.bide 'print(;'
    appears err "nothing was reloaded"
    has err "a.bide:2:"

    mv a.bide a.bide~
    appears err 'the script "a" is missing'
    beat a.tmp 'print("renamed"); Quit();'
    mv a.tmp a.bide
    wait "$watching" || fail "the run ended with $?"
    same "$(uniq out | tr '\n' ,)" "first,written in place,renamed,"
    same "$(grep -c "nothing was reloaded" err)" 1
}

test_watch_runs_no_faster_than_real_time() {
    lines a.bide 'wait(0.5);' 'print(ticks());'
    began=$(date +%s%N)
    bide 0 run a.bide --watch
    (($(date +%s%N) - began >= 490000000)) || fail "half a second of the game took less than that"
    prints 30
}

test_compat_passes_a_patch_that_moves() {
    lines old/npc/a.bide 'cat = CreateSprite("cat");' 'Animate(cat, "sit");' 'Say(cat, "Mew");'
    lines new/npc/a.bide '$fame ??= 0;' 'cat = CreateSprite("cat");' 'Say(cat, "Miaow");'
    lines new/.backup/a.bide 'print(;'
    bide 0 compat old/ new
    prints "0 findings"
    bide 0 compat old new --json
    same "$(jq -c . out)" '{"findings":[]}'
}

test_compat_gives_both_lines_and_the_reason() {
    lines old/a.bide 'pick = Choose(["Fight", "Flee"]);' 'print(pick);'
    lines new/a.bide '' 'pick = Choose(["Flee", "Fight"]);' 'print(pick);'
    bide 1 compat old new --json
    same "$(jq -c '[.findings[] | del(.reason)[]]' out)" '["stays_on_old_source","a","old/a.bide",1,"new/a.bide",2]'
    reason=$(jq -r '.findings[0].reason' out)
    bide 1 compat old new
    prints "old/a.bide:1: a save made here stays on old source (now new/a.bide:2): $reason" "1 finding"
    bide 0 run old/a.bide --ticks 0 --save a.save
    bide 0 run new/a.bide --load a.save
    has err "stays on old source: $reason"
}

test_compat_finds_a_missed_write_and_a_deleted_script() {
    lines old/a.bide 'wait(1);'
    lines old/b.bide 'wait(1);'
    lines new/a.bide '' '$fame = 0;' 'wait(1);'
    bide 1 compat old new --json
    same "$(jq -c '[.findings[] | [.kind, .script, .old_line, .new_line]]' out)" \
        '[["missed_global_write","a",1,2],["stays_on_old_source","b",1,null]]'
    bide 1 compat old new
    has out "old/a.bide:1: a save made here misses the write at new/a.bide:2: "
}

test_compat_refuses_a_root_that_is_missing_or_broken() {
    lines good/a.bide 'wait(1);'
    lines bad/a.bide 'import "lib/b" as b;'
    lines bad/lib/b.bide 'print(;'
    mkdir bare
    for roots in "good nowhere" "nowhere good" "bare good" "good bad" "bad good"; do
        bide 2 compat "${roots% *}" "${roots#* }" --json
        empty out
    done
    same "$(grep -c '^bad/lib/b.bide:1:' err)" 1
}
