# shellcheck shell=bash
# Files as editors and other systems save them.

readonly saved_forms=(crlf cr marked little_endian big_endian padded unended)

# resave FORM: converts standard input.
resave() {
    case $1 in
        crlf) sed 's/$/\r/' ;;
        cr) tr '\n' '\r' ;;
        marked) printf '\xef\xbb\xbf' && resave crlf ;;
        little_endian) resave marked | iconv -f UTF-8 -t UTF-16LE ;;
        big_endian) resave marked | iconv -f UTF-8 -t UTF-16BE ;;
        padded) sed '/expect:/!s/$/ \t/' && printf '\n  \n' ;;
        unended) head -c -1 ;;
    esac
}

write_cafe() {
    lines clean/lib/menu.bide 'fn serve(dish) {' '    wait_ticks(5);' '    return "{dish} à 2.5";' '}'
    lines clean/main.bide 'import "lib/menu" as menu;' '// choose: 1' 'dishes = ["thé", "crêpe"];' \
        'print(menu.serve(dishes[Choose(dishes)])); // expect: crêpe à 2.5' 'print(dishes[2]); // expect error: index'
}

resave_cafe() {
    mkdir -p game/lib
    resave "$1" <clean/main.bide >game/main.bide
    resave "$1" <clean/lib/menu.bide >game/lib/menu.bide
}

test_scripts_and_imports_read_the_same_however_they_are_saved() {
    write_cafe
    for form in "${saved_forms[@]}"; do
        resave_cafe "$form"
        bide 1 run game/main.bide --choose 1
        prints 'crêpe à 2.5'
        has err 'main.bide:5: index error'
        bide 0 test game
        bide 0 check game
    done
}

test_other_marks_and_line_ends_are_no_patch() {
    write_cafe
    cp -R clean game
    bide 0 run game/main.bide --choose 1 --ticks 3 --save first.save
    for form in crlf cr marked little_endian big_endian; do
        resave_cafe "$form"
        bide 0 run game/main.bide --choose 1 --ticks 3 --save second.save
        cmp first.save second.save
        bide 0 inspect first.save --root game --json
        same "$(jq -r '[.. | .fate? // empty] | join(" ")' out)" unchanged
        bide 1 run game/main.bide --load first.save
        prints 'crêpe à 2.5'
    done
}

test_piped_input_reads_the_same_however_it_is_saved() {
    lines input ':tick 2' 'fn twice(text) {' '    return text + text;' '}' 'print(twice("é"), ticks());'
    for form in "${saved_forms[@]}"; do
        resave "$form" <input | "${binary:?}" repl >out 2>err || fail "as $form"
        prints 'éé 2'
    done
    ! iconv -f UTF-8 -t WINDOWS-1252 input | "$binary" repl >out 2>err || fail "Windows-1252 was taken"
    has err 'an encoding such as Windows-1252'
}

test_a_difference_in_spacing_alone_is_named() {
    for expected in 'a b ' $'a\tb' $'a\xc2\xa0b'; do
        lines spaced.bide "print(\"a b\"); // expect: $expected"
        bide 1 test spaced.bide
        has out 'they differ only in spacing'
    done
    lines spaced.bide 'print("a b"); // expect: a c'
    bide 1 test spaced.bide
    lacks out spacing
}
