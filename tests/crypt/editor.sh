#!/usr/bin/env bash
# Drives the scene editor with the recordings in editor/.    usage: tests/crypt/editor.sh CRYPT
#
# A recording's `#>` comments are the lines that it must print, in which * stands for any text. Each starts in a fresh
# copy of editor/data, on hall.yaml, where the centre of a tile is at the pixel 274 + 32 * column, 162 + 32 * row.
set -uo pipefail

crypt=$(realpath "$1")
recordings=$(realpath "$(dirname "$0")/editor")
original=$recordings/data/scenes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

replay() {
    local recording=$recordings/$1.txt expected printed index
    "$crypt" --data . --edit scenes/hall.yaml --headless --save-file player.save --replay "$recording" >output 2>errors
    diff -u /dev/null errors
    mapfile -t expected < <(echo 'Opened hall.yaml' && sed -n 's/^#> //p' "$recording")
    mapfile -t printed <output
    for index in "${!expected[@]}"; do
        # shellcheck disable=SC2053 # It is a pattern.
        if [[ ${printed[index]-} == ${expected[index]} ]]; then expected[index]=${printed[index]}; fi
    done
    printf '%s\n' "${expected[@]}" | diff -u - output
}

# Checks that a scene is the original hall.yaml, changed by these sed commands.
is_hall() {
    sed "${2-}" "$original/hall.yaml" | diff -u - "scenes/$1.yaml"
}

# Checks that hall.yaml has gained one entity, with a UUID of its own and then these lines.
has_gained() {
    local id
    id=$(grep -e '- id:' scenes/hall.yaml | grep -vxFf "$original/hall.yaml")
    [[ $id =~ ^\ \ -\ id:\ [0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$ ]]
    { cat "$original/hall.yaml" && echo "$id" && printf '    %s\n' "$@"; } | diff -u - scenes/hall.yaml
}

without_left_urn=13,16d

test_paint() {
    replay paint
    is_hall hall '5s/\.\{6\}/######/; 9,10s/\.\.\./~~~/'
}

test_select() { replay select; }

test_move() {
    replay move
    is_hall hall 's/x: 2.5, y: 2.5/x: 3.5, y: 3.5/; s/x: 5.5, y: 2.5/x: 6.5, y: 3.5/; s/x: 8.5, y: 5.5/x: 8, y: 5.75/'
}

test_pan_and_zoom() { replay pan_and_zoom; }

test_create() {
    replay create
    has_gained 'template: urn' 'transform: {x: 4.5, y: 4.5}'
}

test_duplicate() {
    replay duplicate
    has_gained 'name: left urn' 'template: urn' 'transform: {x: 3.5, y: 2.5}'
}

test_each_run_makes_other_uuids() {
    replay duplicate
    mv scenes/hall.yaml first.yaml
    cp "$original/hall.yaml" scenes
    replay duplicate
    [[ $(<first.yaml) != "$(<scenes/hall.yaml)" ]]
}

test_delete() {
    replay delete
    is_hall hall 13,20d
}

test_properties() {
    replay properties
    is_hall hall '16s/$/\n    sprite: null\n    health: {}/
        20s/$/\n    sprite: {visible: false, opacity: 0.5}/
        21s/$/\n    name: "Kafé"/
        s/x: 8.5/x: 7/'
}

test_arguments() {
    replay arguments
    is_hall hall '23s/$/\n    script:\n      arguments: {opens: "12", range: null}/'
}

test_bad_values() {
    replay bad_values
    is_hall hall
}

test_scene_properties() {
    replay scene_properties
    is_hall hall '2s|Hall|Great Hall\nscript: rooms/hall|; 11d'
}

test_undo() { replay undo; }

test_undo_after_save() {
    replay undo_after_save
    is_hall hall
}

test_play() {
    echo "the player's own" >player.save
    replay play
    is_hall hall
    [[ $(<player.save) == "the player's own" && -s player.save.editor ]]
}

test_play_with_a_broken_script() {
    echo 'var = ;' >scripts/main.bide
    replay play_with_a_broken_script
}

test_a_script_error_fails_a_headless_run() {
    local status=0
    echo 'wait_ticks(1); throw "a curse";' >scripts/main.bide
    "$crypt" --data . --edit scenes/hall.yaml --headless --replay "$recordings/play.txt" 2>errors || status=$?
    grep -q 'a curse' errors
    ((status == 1))
}

test_processes() {
    cat >scripts/main.bide <<'END'
fn nap() {
    lock("Dawn");
}
pause(spawn nap());
race {
    lock("Bell");
    Say("", "Hush.");
}
END
    replay processes
}

test_changed_on_disk() {
    cp scenes/hall.yaml player.save.editor
    replay changed_on_disk
    cmp scenes/hall.yaml player.save.editor
}

test_save_as() {
    replay save_as
    is_hall cellar "$without_left_urn"
    is_hall hall
    cmp "$original/yard.yaml" scenes/yard.yaml
}

test_replace() {
    replay replace
    is_hall yard
}

test_failed_save() {
    replay failed_save
    is_hall hall
}

test_open() { replay open; }

test_open_during_play() { replay open_during_play; }

test_open_broken() {
    sed '15s/urn/vase/' scenes/hall.yaml >scenes/broken.yaml
    replay open_broken
    is_hall hall "$without_left_urn"
}

test_unsaved_edits() {
    replay unsaved_edits
    is_hall hall
    grep -qx 'title: Attic' scenes/attic.yaml
}

test_quit_during_play() {
    replay quit_during_play
    is_hall hall
}

test_quit_during_a_drag() { replay quit_during_a_drag; }

passed=0
failed=0
for name in $(compgen -A function test_); do
    cp -R "$recordings/data" "$scratch/$name"
    # In a condition, the test would go on after a command that failed.
    (
        set -e
        cd "$scratch/$name"
        "$name"
    ) >"$scratch/log" 2>&1
    status=$?
    if ((status == 0)); then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAIL  %s\n%s\n' "$name" "$(<"$scratch/log")"
    fi
done
echo "$passed passed, $failed failed"
((failed == 0))
