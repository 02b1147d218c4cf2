# shellcheck shell=bash
# What `freeze` records and `run` plays again. The first two arguments of both are BIDE and CRYPT.
export LC_ALL=C
bide=$(realpath "$1")
crypt=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# In the folder of a save.
play() {
    local further=()
    [[ ! -f flags ]] || read -ra further <flags
    timeout 60 "$bide" run main.bide "${further[@]}" "$@" </dev/null
}

# The scripts' lines only: the rest is for people.
play_repl() {
    "$bide" repl --load game.save <loading.txt | grep -E '^([0-9]|arrived)'
}

# play_crypt ROOM RECORDING. The hash is left out, as it covers whatever the world comes to hold.
play_crypt() {
    cp game.save "$scratch/crypt.save"
    "$crypt" --headless --data . --room "$1" --replay "$2" --save-file "$scratch/crypt.save" --dump | sed '/^hash /d'
}

# The next two are for a version's folder.
play_commands() (
    copy=$(mktemp -dp "$scratch")
    cp -R commands/. "$copy"
    cd "$copy" || exit
    mkdir bin
    ln -s "$bide" bin/bide
    PATH=$copy/bin:$PATH bash lines.sh </dev/null
)

frozen_files() {
    find . "../host_${PWD##*/}.cpp" -type f ! -name SHA256SUMS | sort
}
