#!/usr/bin/env bash
# Command lines of version 2, run in a copy of this folder. They show exit codes, scripts' output and the members of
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

echo 'print(;' >wrong.bide
echo '{"version": 1, "natives": [{"name": "Ring", "result": "Bool", "locks": true}]}' >host.json
mkdir hosted
echo 'print(Ring()); // expect: true' >hosted/ring.bide

shows run game/inn.bide --language fr --tick-budget 1000
exits run game/inn.bide --language pseudo
echo 'print("{2, plural, one {a} other {b}}" @x); // expect: b' >game/tested.bide
exits test game/tested.bide --language fr
rm game/tested.bide
echo 'n = 2; print("{n, plural, one {a} other {b}}" @x);' | shows repl --language fr --root game
picks '.findings[] | [.severity, .name, .code, .file, .line]' check wrong.bide --json
picks '.findings[] | select(.name == "unset-global") | [.severity, .code, .line]' check game --json

picks '[.whole, .bound, .seeds, .merged_dice, (.states | type)],
    (.findings[] | [.kind, .error, (.message | type), .file, .line, .seed, .choose]),
    (.endings[] | [.text, .seed, .choose]), (.unreached[] | [.kind, .file, .line, .source])' \
    explore game/inn.bide --root game --states 100 --seconds 0 --seeds 1 --graph story.dot --json
grep -c digraph story.dot
echo 'while (true) choose { "More" { $n = ($n ?? 0) + 1; } "Stop" { break; } }' >endless.bide
picks '[.whole, .bound]' explore endless.bide --states 5 --json
exits explore hosted/ring.bide --host host.json
exits explore wrong.bide

printf 'if(1>0)\n{\nprint( "tidy" );\n}' >untidy.bide
exits fmt --check untidy.bide
bide fmt - <untidy.bide >piped.bide
exits fmt untidy.bide hosted
cmp piped.bide untidy.bide
exits fmt --check untidy.bide
shows run untidy.bide
exits fmt wrong.bide

exits pack game -o first.pack
shows run inn --bundle first.pack --ticks 10 --save inn.save
cp -r game patched
sed -i 's/Sleep well\./Good night./' patched/inn.bide
exits pack patched --earlier first.pack --earlier game -o second.pack
shows run inn --bundle second.pack --load inn.save
exits repl --bundle second.pack --load inn.save </dev/null
picks '(.header.format | type), .load.changed_scripts, (.load.processes[] | .fate),
    (.processes[] | [.group, (.stack[].variables[] | [.name, .value, .top_level])])' inspect inn.save --bundle second.pack --json
exits pack patched -o alone.pack
exits run inn --bundle alone.pack --load inn.save
exits pack hosted --host host.json -o hosted.pack
exits pack hosted -o hosted.pack

mkdir old new
echo 'struct Quest { stage = 0; reward = 1; } $quest = Quest(); wait(1);' >old/main.bide
echo 'struct Quest { stage = 0; } $quest = Quest(); wait(1);' >new/main.bide
picks '.findings[] | [.kind, .script, .rank, (.advice | type)]' compat old new --json
exits compat old new --allow-late
exits compat old old --allow-late

# What it writes is tied to one version of Bide.
exits native game/inn.bide --root game --all --name inn_scripts --depfile inn.d -o inn.cpp
grep -q inn_scripts inn.cpp && grep -q game/inn.bide inn.d && echo written
exits native hosted --host host.json -o hosted.cc
exits native wrong.bide -o wrong.cpp
CXX='c++ -O0' exits native untidy.bide -o untidy.so
shows run untidy.bide --native ./untidy.so
echo 'assert(true);' >passes.bide
exits test passes.bide --native ./untidy.so

exits lines check game
exits lines export game -o game.pot
grep '^msgctxt' game.pot | xargs
exits lines export game --language fr -o fr.csv
head -1 fr.csv | tr -cd 'a-z,' | cut -d, -f1-7
grep -c nuits fr.csv
exits lines import de.csv -o game/locale/de.po
shows run game/inn.bide --language de-AT
sed 1s/translation/Deutsch/ de.csv >headed.csv
exits lines import headed.csv --column Deutsch -o game/locale/de-CH.po
exits lines import headed.csv -o game/locale/it.po
printf '%s\n' 'msgctxt "stay"' 'msgid "Stay"' 'msgstr "{nobody}"' >game/locale/es.po
exits lines check game
mkdir untagged
echo ': "Hello.";' >untagged/gate.bide
exits lines tag untagged
sed -E 's/_[0-9a-f]{6}/_HASH/' untagged/gate.bide
exits lines tag wrong.bide

# debugs ARGUMENTS: launches, and shows the scripts' output and the exit code.
debugs() {
    local message length
    echo "\$ bide dap: $1"
    coproc bide dap
    exec {from}<&"${COPROC[0]}" {to}>&"${COPROC[1]}"
    for message in '"initialize","arguments":{"adapterID":"bide"}' "\"launch\",\"arguments\":$1" '"configurationDone"'; do
        message="{\"seq\":$((++sequence)),\"type\":\"request\",\"command\":$message}"
        printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message" >&"$to"
    done
    while read -r _ length && read -r _ && read -rN "${length%$'\r'}" message; do
        echo "$message"
        [[ ! $message =~ \"event\":\ ?\"(exited|stopped)\" ]] || break
    done <&"$from" | jq -j '(select(.event == "output" and .body.category == "stdout") | .body.output),
        (select(.event == "exited") | "exited \(.body.exitCode)\n"), (select(.event == "stopped") | "stopped\n")'
    message="{\"seq\":$((++sequence)),\"type\":\"request\",\"command\":\"disconnect\"}"
    printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message" >&"$to"
    cat <&"$from" >/dev/null
    exec {from}<&- {to}>&-
    wait
}
debugs '{"program":"inn.bide","cwd":"game","choose":[1],"tickBudget":1000,"args":["--seed","7"],"noDebug":true}'
debugs '{"program":"game/inn.bide","stopOnEntry":true,"maxThreads":10}'
exits run game/inn.bide --ticks 10 --save plain.save
debugs '{"inspect":"plain.save","root":"game"}'
exits dap </dev/null
