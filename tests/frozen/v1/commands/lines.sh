#!/usr/bin/env bash
# Command lines of version 1, run in a copy of this folder. They show exit codes, scripts' output and the members of
# JSON, and not what is written for people, which may be reworded.
# shellcheck disable=SC2016 # A $ in quotes is Bide's.

shows() {
    echo "\$ bide $*"
    bide "$@" 2>/dev/null
    echo "exit $?"
}

exits() {
    bide "$@" >/dev/null 2>&1
    echo "\$ bide $*: exit $?"
}

picks() {
    echo "\$ bide ${*:2}"
    bide "${@:2}" 2>/dev/null | jq -c "$1"
    echo "exit ${PIPESTATUS[0]}"
}

exits --help
exits --version
exits run --help
shows run game/inn.bide --root game --seed 3 --choose 1,0 --choose 0 --budget 1000
shows run game/inn.bide --choose 1 --stress --gc-stress --no-optimise
shows run game/inn.bide --ticks 10 --save inn.save --trace trace.json
jq '.traceEvents | length > 0' trace.json
exits run game/inn.bide --profile
shows run game/inn.bide --watch --ticks 1
shows run game/inn.bide --load inn.save --choose 1
shows run patched/inn.bide --load inn.save --drop 2 --alias-script lib/prices=lib/costs --alias-native Shout=Say \
    --refuse-saved-source
exits disassemble game/inn.bide --root game --no-optimise

exits inspect inn.save
picks '(.header | [.label, .ticks, (.format, .time, .host_bytes | type)]), (.globals[] | [.name, .value]),
    (.objects[] | [.serial, .class, (.pointer | type)]),
    (.processes[] | [.number, .state, .owner, .paused, .skipping, .payloads, .branches],
        (.lock | [.kind, .native, .event, .object, (.text | type)]), (.stack[] | [.function, .file, .line]))' \
    inspect inn.save --json
picks '.load | [.changed_scripts, [.missing_scripts[] | .name, (.error | type)], .missing_natives, .missing_classes],
    (.processes[] | [.number, .fate, .file, .line, (.reason | type), .unnamed_event])' \
    inspect inn.save --root patched --json
exits compat game game
picks '.findings[] | [.kind, .script, .old_file, .old_line, .new_file, .new_line, (.reason | type)]' \
    compat game patched --json

exits test game --filter inn --junit junit.xml --coverage lcov.info --stress --gc-stress --no-optimise
xmllint --xpath 'count(//testcase)' junit.xml
grep -c '^SF:.*inn.bide$' lcov.info
exits check game --root game
printf '%s\n' 'print($nobody);' 'print($other); // allow: unset-global' >warned.bide
picks '.findings[] | select(.name == "unset-global") | [.severity, .file, .line, .column, .length, (.message, .hint | type)]' \
    check warned.bide --json

echo '{"version": 1, "natives": [{"name": "Ring", "result": "Bool", "locks": true}]}' >host.json
mkdir hosted
echo 'print(Ring()); // expect: true' >hosted/ring.bide
shows run hosted/ring.bide --host host.json
shows test hosted --host host.json
exits check hosted --host host.json
exits compat hosted hosted --host host.json

printf '%s\n' 'fn twice(n) { return 2 * n; }' 'spawn { $heard = lock("Knock"); };' ':save repl.save' |
    exits repl game/inn.bide --root game --seed 1
printf '%s\n' ':raise Knock with 4' ':tick 2' ':run' ':processes' ':globals' ':load repl.save' ':help' ':quit' |
    exits repl --load repl.save --root game
printf '%s\n' 'x = 4' 'x * 2' | shows repl
for message in '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}' \
    '{"jsonrpc":"2.0","id":2,"method":"shutdown"}' '{"jsonrpc":"2.0","method":"exit"}'; do
    printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message"
done | exits lsp

echo 'throw 1;' >throws.bide
echo 'lock("Never");' >stuck.bide
echo 'print(;' >wrong.bide
exits run throws.bide
exits run stuck.bide
exits test throws.bide
exits run wrong.bide
exits run absent.bide
exits run game/inn.bide --load host.json
for word in break catch const continue defer else false fn for if import in nil return spawn throw true try var while; do
    echo "var $word = 1;" >reserved.bide
    bide run reserved.bide 2>/dev/null
    printf '%s:%d ' "$word" $?
done
echo
