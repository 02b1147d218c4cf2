# shellcheck shell=bash disable=SC2016,SC2154
# A full disk, and a kill, at each system call of writing a save. tests/faults/failing_disk.cpp causes them.

# save_over CODE STEP WAY: writes the save of tick 2 over that of tick 1.
save_over() {
    local code=0
    cp old.save saves/a.save
    SPOIL_STEP=$2 SPOIL_WAY=$3 LD_PRELOAD=${binary%/*}/../tests/faults/failing-disk.so \
        "$binary" run a.bide --ticks 2 --save saves/a.save >out 2>err </dev/null || code=$?
    same "$code" "$1"
}

# Sets `calls` to those of a save that goes well.
list_the_calls_of_a_save() {
    mkdir saves
    lines a.bide '$noise = []; for (i in 0..50) push($noise, random());' 'wait(1);'
    bide 0 run a.bide --ticks 1 --save old.save
    bide 0 run a.bide --ticks 2 --save new.save
    save_over 0 0 none
    cmp saves/a.save new.save
    mapfile -t calls < <(sed -n 's/^call: //p' err)
    same "$(printf '%s\n' "${calls[@]}" | uniq | xargs)" "create fchmod write fsync close rename open fsync close"
}

test_a_kill_at_each_step_leaves_the_old_save_or_the_new() {
    local calls step survivor=old.save
    list_the_calls_of_a_save
    for step in "${!calls[@]}"; do
        save_over 137 $((step + 1)) kill
        cmp saves/a.save $survivor
        [[ ${calls[step]} != rename ]] || survivor=new.save
    done
    # What the dead left behind is in nobody's way.
    save_over 0 0 none
    cmp saves/a.save new.save
}

test_a_full_disk_at_each_step_leaves_the_old_save_or_the_new() {
    local calls step is_in_place=false
    list_the_calls_of_a_save
    for step in "${!calls[@]}"; do
        if $is_in_place || [[ ${calls[step]} == fchmod ]]; then
            save_over 0 $((step + 1)) full
            cmp saves/a.save new.save
        else
            save_over 3 $((step + 1)) full
            has err "cannot write saves/a.save: No space left on device"
            cmp saves/a.save old.save
        fi
        same "$(ls -A saves)" a.save
        [[ ${calls[step]} != rename ]] || is_in_place=true
    done
}
