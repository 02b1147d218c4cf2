# shellcheck shell=bash disable=SC2154,SC2016
# `bide lsp`, byte by byte. tests/lsp drives it with real clients.

frame() {
    local LC_ALL=C
    printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1" >>in
}
notify() { frame "{\"jsonrpc\":\"2.0\",\"method\":\"$1\",\"params\":${2:-null}}"; }
request() { frame "{\"jsonrpc\":\"2.0\",\"id\":$1,\"method\":\"$2\",\"params\":${3:-null}}"; }
greet() { request 0 initialize "{\"capabilities\":{},\"rootUri\":\"file://$PWD\"}"; }

# opens FILE TEXT, with the text as it stands in JSON.
opens() { notify textDocument/didOpen "{\"textDocument\":{\"uri\":\"file://$PWD/$1\",\"version\":1,\"text\":\"$2\"}}"; }

# asks ID METHOD FILE LINE CHARACTER [NEW_NAME]
asks() {
    request "$1" "textDocument/$2" "{\"textDocument\":{\"uri\":\"file://$PWD/$3\"},
        \"position\":{\"line\":$4,\"character\":$5},\"newName\":\"${6:-}\"}"
}

# serves CODE: gives the file `in` to the server, and leaves its messages in `out`.
serves() {
    local code=0
    timeout 60 "$binary" lsp --stdio <in >framed 2>err || code=$?
    sed 's/Content-Length: [0-9]*\r$//' framed >out
    rm in
    same "$code" "$1"
}

answer() { same "$(jq -c "select(.id == $1) | .error.code // (.result | $2)" out)" "$3"; }
outcomes() { same "$(jq -sc 'map(select(has("id")) | [.id, .error.code])' out)" "$1"; }

test_the_server_keeps_to_its_life_cycle() {
    request 1 textDocument/hover
    opens early.bide 'oops'
    request 2 initialize
    greet
    request '"again"' initialize '{"capabilities":{}}'
    notify '$/cancelRequest' '{"id":1}'
    request 3 '$/unknown'
    frame '{"jsonrpc":"2.0","id":"watch","result":null}'
    request 4 shutdown
    request 5 shutdown
    notify exit
    request 6 shutdown
    serves 0
    outcomes '[[1,-32002],[2,-32602],[0,null],["again",-32600],[3,-32601],[4,null],[5,-32600]]'
    lacks out early.bide
    greet
    notify exit
    serves 1
    printf 'Content-Length: 50\r\n\r\n{' >in
    serves 1
}

test_the_server_goes_on_after_bad_messages() {
    greet
    frame '{"jsonrpc":'
    frame $'"\xff"'
    frame "$(printf '%100000s' '' | tr ' ' '[')"
    printf '%s\r\n\r\n{}' 'Content-Length: -1' 'Content-Length: 99999999999999999999' 'Length: 2' >>in
    frame '[]'
    request '{}' shutdown
    frame '{"id":1,"method":"shutdown"}'
    request 2 textDocument/hover '[]'
    asks 3 hover a.bide -1 0
    notify textDocument/didOpen '{"textDocument":7}'
    asks 4 hover missing.bide 0 0
    request 5 shutdown
    serves 0
    local unread='[null,-32700],[null,-32700],[null,-32700]'
    outcomes "[[0,null],$unread,$unread,[null,-32600],[null,-32600],[1,-32600],[2,-32602],[3,-32602],[4,null],[5,null]]"
    has err 'textDocument.uri'
}

test_the_server_counts_utf16_with_any_line_ends() {
    greet
    opens '%C3%A9%20a.bide' '\ufeffprint(\"😀\ud83d\", one);\r\nprint(1);\rprint(2);'
    notify textDocument/didChange "{\"textDocument\":{\"uri\":\"file://$PWD/%C3%A9%20a.bide\",\"version\":2},
        \"contentChanges\":[{\"text\":\"two\",
        \"range\":{\"start\":{\"line\":2,\"character\":6},\"end\":{\"line\":2,\"character\":7}}}]}"
    request 1 shutdown
    serves 0
    same "$(jq -sc 'map(.params // empty) | last | [.version, (.diagnostics[].range[] | [.line, .character])]' out)" \
        '[2,[0,17],[0,14],[2,9],[2,6]]'
}

test_every_built_in_has_a_doc() {
    lines bide.json '{"host": "host.json"}'
    lines host.json '{"version": 1, "natives": [], "classes": [], "events": []}'
    greet
    opens a.bide ''
    asks 1 completion a.bide 0 0
    serves 1
    answer 1 'map(select(.kind != 14)) | length > 60' true
    answer 1 'map(select(.kind != 14 and (.documentation // "" | test("^(Can lock|Never locks|$)"))) | .label)' '[]'
}

test_the_server_helps_with_half_typed_code() {
    lines quests.bide '// Hands it out.' 'fn give(who, what) { wait(1); }' 'const MOST = 3;' 'raise("Done");'
    greet
    opens a.bide 'import \"quests\" as quests;\nfn f(guard) {\n  var near = quests.give(guard, \n  lock(\"D\n  // a\n  quests.'
    asks 1 signatureHelp a.bide 2 32
    asks 2 completion a.bide 2 32
    asks 3 completion a.bide 3 9
    asks 4 completion a.bide 4 6
    asks 5 completion a.bide 5 9
    asks 6 hover a.bide 2 21
    serves 1
    answer 1 '[.signatures[0].label, .activeParameter]' '["give(who, what)",1]'
    answer 2 'any(.label == "guard")' true
    answer 3 'any(.label == "Done")' true
    answer 4 . '[]'
    answer 5 'map(.label)' '["MOST","give"]'
    answer 6 .contents.value '"fn give(who, what)\n\nHands it out.\n\nCan lock."'
}

test_a_rename_changes_no_meaning() {
    lines b.bide 'import "a" as a;' 'print("{a.f(1)} {$gold} {$gems}");'
    greet
    opens a.bide 'fn f(x) {\n  { var y = 1; print(x, y); }\n  return {x: x}.x;\n}\nconst C = 1; $gold = 1;'
    local id=0 name
    for name in y print while 1x; do asks $((++id)) rename a.bide 0 5 $name; done
    asks 5 rename a.bide 0 3 C
    asks 6 rename a.bide 4 14 gems
    asks 7 rename a.bide 1 16 say
    asks 8 rename a.bide 0 5 z
    asks 9 rename a.bide 0 3 g
    asks 10 rename a.bide 4 14 coins
    serves 1
    for id in 1 2 3 4 5 6 7; do answer $id . -32803; done
    local edits='[.changes[][] | [.range.start.line, .range.start.character, .newText]]'
    answer 8 "$edits" '[[0,5,"z"],[1,21,"z"],[2,13,"z"]]'
    answer 9 "$edits" '[[0,3,"g"],[1,10,"g"]]'
    answer 10 "$edits" '[[4,13,"$coins"],[1,17,"$coins"]]'
}

test_the_server_names_a_broken_project_file() {
    lines bide.json '{"host": '
    greet
    opens a.bide 'Unknown();'
    request 1 shutdown
    serves 0
    has out 'this script cannot be checked'
    has out bide.json
    lacks out 'unknown name'
}

# begins [FLAG...]: starts a server that stays up while the test changes its files.
begins() {
    rm -f framed
    touch framed
    mkfifo pipe
    timeout 60 "$binary" lsp "$@" >framed 2>err <pipe &
    server=$!
    exec 3>pipe
    rm pipe
}

# hears ID: gives the file `in` to that server, and waits for its answer to the request.
hears() {
    cat in >&3
    rm in
    for _ in {1..3000}; do
        sed 's/Content-Length: [0-9]*\r$//' framed >out
        if jq -es "any(.id == $1)" out &>/dev/null; then return; fi
        sleep 0.01
    done
    fail "no answer to request $1"
}

ends() {
    local code=0
    wait "$server" || code=$?
    same "$code" "$1"
}

starts='[.changes | to_entries[] | [(.key | sub(".*/"; "")), (.value[].range.start | .line, .character)]]'

test_the_server_sees_the_disk_with_no_watcher() {
    lines a.bide 'fn f() {}'
    lines changed.bide 'import "a" as a;' 'a.f();'
    lines removed.bide 'import "a" as a;' 'a.f();'
    lines restored.bide 'import "a" as a;' 'a.f();  '
    touch -d 2020-01-01 restored.bide
    # A file that has just been written would be read again in any case.
    sleep 0.1
    begins
    greet
    opens a.bide 'fn f() {}'
    asks 1 rename a.bide 0 3 g
    hears 1
    answer 1 "$starts" '[["a.bide",0,3],["changed.bide",1,2],["removed.bide",1,2],["restored.bide",1,2]]'
    lines changed.bide '// New.' 'import "a" as a;' 'print(a.f());'
    rm removed.bide
    lines deep/made.bide 'import "a" as a;' ' a.f();'
    lines restored.bide 'import "a" as a;' '  a.f();'
    touch -d 2020-01-01 restored.bide
    sleep 0.1
    asks 2 rename a.bide 0 3 g
    hears 2
    answer 2 "$starts" '[["a.bide",0,3],["changed.bide",2,8],["made.bide",1,3],["restored.bide",1,4]]'
    rm -r deep restored.bide
    asks 3 references a.bide 0 3
    hears 3
    answer 3 'map(.uri | sub(".*/"; ""))' '["a.bide","changed.bide"]'
    lines changed.bide 'fn other() { oops(); }'
    asks 4 documentSymbol changed.bide 0 0
    hears 4
    answer 4 'map(.name)' '["other"]'
    has out 'unknown name `oops`'
}

test_the_server_sees_a_new_project_file_with_no_watcher() {
    begins
    greet
    opens a.bide 'Move();'
    asks 1 hover a.bide 0 0
    hears 1
    lacks out 'unknown name'
    lines host.json '{"version": 1, "natives": [], "classes": [], "events": []}'
    lines bide.json '{"host": "host.json"}'
    asks 2 hover a.bide 0 0
    hears 2
    has out 'unknown name `Move`'
}

test_a_rename_does_not_wait_for_a_watcher() {
    lines b.bide 'import "a" as a;' 'a.f();'
    begins
    request 0 initialize "{\"rootUri\":\"file://$PWD\",
        \"capabilities\":{\"workspace\":{\"didChangeWatchedFiles\":{\"dynamicRegistration\":true}}}}"
    opens a.bide 'fn f() {}'
    asks 1 hover a.bide 0 3
    hears 1
    lines b.bide 'import "a" as a;' '' 'a.f();'
    asks 2 rename a.bide 0 3 g
    hears 2
    answer 2 "$starts" '[["a.bide",0,3],["b.bide",2,2]]'
}

test_the_server_ends_when_its_editor_has_gone() {
    sleep 60 &
    local editor=$! first
    begins "--clientProcessId=$editor"
    greet
    hears 0
    first=$server
    exec 4>&3
    begins
    request 0 initialize "{\"capabilities\":{},\"processId\":$editor}"
    request 1 shutdown
    hears 1
    kill "$editor"
    ends 0
    server=$first
    ends 1
}

test_the_server_outlasts_an_editor_that_it_never_saw() {
    begins
    request 0 initialize '{"capabilities":{},"processId":2147483647}'
    hears 0
    sleep 2.5
    request 1 shutdown
    notify exit
    hears 1
    ends 0
}

# listens FLAG...: plays an editor that listens on the file `socket`, or else on a port, which takes the place of PORT.
listens() {
    greet
    request 1 shutdown
    notify exit
    python3 - "$binary" lsp "$@" <<'END' | sed 's/Content-Length: [0-9]*\r$//' >out
import socket, subprocess, sys
has_port = any("PORT" in word for word in sys.argv[2:])
listener = socket.create_server(("127.0.0.1", 0)) if has_port else socket.create_server("socket", family=socket.AF_UNIX)
listener.settimeout(60)
flags = [word.replace("PORT", str(listener.getsockname()[1])) for word in sys.argv[2:]]
server = subprocess.Popen([sys.argv[1], *flags], stdin=subprocess.DEVNULL)
channel = listener.accept()[0]
channel.sendall(open("in", "rb").read())
sys.stdout.buffer.write(channel.makefile("rb").read())
sys.exit(server.wait())
END
    rm -f in socket
    outcomes '[[0,null],[1,null]]'
}

test_the_server_takes_the_flags_of_the_protocol() {
    listens --pipe socket
    listens --pipe=socket --clientProcessId $$
    listens --socket PORT
    listens --socket=PORT
    listens --port=PORT
    listens --socket --port=PORT
    bide 1 lsp --pipe missing
    has err 'cannot connect to missing: No such file'
    bide 1 lsp --pipe "$(printf '%0200d' 0)"
    has err 'too long'
    bide 2 lsp --socket
    has err 'from 1 to 65535'
    bide 2 lsp --clientProcessId=0
    has err 'from 1 to 2147483647'
    bide 2 lsp --stdio --pipe missing
    bide 2 lsp --node-ipc
    has err 'use --stdio'
}
