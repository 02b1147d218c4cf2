# shellcheck shell=bash disable=SC2016,SC2154
# The files that the command writes, sent through links, pipes and devices.

readonly output_flags=('run --save' 'run --trace' 'test --junit' 'test --coverage')

# is_whole FLAG FILE
is_whole() {
    case $1 in
        --save) "$binary" inspect "$2" | grep -q '$gold = 7' ;;
        --trace) jq -e '.traceEvents | length > 2' "$2" >/dev/null ;;
        --junit) [[ $(xmllint --xpath 'count(//testcase)' "$2") == 1 ]] ;;
        --coverage) [[ $(head -n 1 "$2") == TN: && $(tail -n 1 "$2") == end_of_record ]] ;;
    esac || fail "$1 left $2 broken"
}

write_talker() { lines a.bide '$gold = 7; wait_ticks(1); print("hello"); // expect: hello'; }

test_an_output_gets_standard_output_to_itself() {
    local pair command flag
    write_talker
    ln -s /dev/stdout linked
    for pair in "${output_flags[@]}"; do
        read -r command flag <<<"$pair"
        "$binary" "$command" a.bide "$flag" /dev/stdout 2>err | cat >piped
        is_whole "$flag" piped
        grep -qE '^(hello|1 passed, 0 failed)$' err
        bide 0 "$command" a.bide "$flag" linked
        is_whole "$flag" out
        lines log earlier
        "$binary" "$command" a.bide "$flag" /dev/fd/1 >>log 2>err
        same "$(head -n 1 log)" earlier
        tail -n +2 log >added
        is_whole "$flag" added
    done
}

test_an_output_may_be_a_pipe_or_a_device() {
    local pair command flag
    write_talker
    mkfifo pipe
    for pair in "${output_flags[@]}"; do
        read -r command flag <<<"$pair"
        timeout 60 cat pipe >piped &
        bide 0 "$command" a.bide "$flag" pipe
        wait $!
        is_whole "$flag" piped
        bide 0 "$command" a.bide "$flag" /dev/fd/7 7>seventh
        is_whole "$flag" seventh
        bide 0 "$command" a.bide "$flag" /dev/null
        bide "$([[ $flag == --save ]] && echo 3 || echo 2)" "$command" a.bide "$flag" /dev/full
        has err 'cannot write /dev/full: No space left'
    done
    [[ -p pipe && -c /dev/null ]]
}

test_a_reader_that_leaves_is_an_error_of_the_save() {
    lines a.bide '$noise = []; for (i in 0..50000) push($noise, random());'
    bide 3 run a.bide --save >(head -c 1 >/dev/null)
    has err 'Broken pipe'
}

test_an_output_follows_links_to_a_file_that_is_not_there_yet() {
    local pair command flag
    write_talker
    mkdir -p deep/slots cloud
    ln -s deep/slots slots
    ln -s slots/second first
    ln -s ../../cloud/file deep/slots/second
    for pair in "${output_flags[@]}"; do
        read -r command flag <<<"$pair"
        bide 0 "$command" a.bide "$flag" first
        bide 0 "$command" a.bide "$flag" first
        [[ -L first && -L slots/second ]]
        is_whole "$flag" cloud/file
        rm cloud/file
    done
}

test_a_link_that_leads_nowhere_is_kept() {
    write_talker
    ln -s unmounted/a.save away
    ln -s round round
    bide 3 run a.bide --save away
    has err 'away: No such file'
    bide 3 run a.bide --save round
    has err 'round: Too many levels of symbolic links'
    [[ -L away && -L round ]]
}

test_a_replaced_save_keeps_its_owner_group_and_mode() {
    local before
    write_talker
    touch a.save
    chmod 664 a.save
    # Anyone but root can give a file only to one of their own groups.
    if ((EUID == 0)); then chown 4321:8765 a.save; else chgrp "$(id -G | awk '{print $NF}')" a.save; fi
    before=$(stat -c '%u %g %a' a.save)
    (umask 077 && bide 0 run a.bide --save a.save)
    is_whole --save a.save
    same "$(stat -c '%u %g %a' a.save)" "$before"
}
