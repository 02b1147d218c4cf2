#!/bin/sh
# Prints Bide's licence, and that of each package that is bundled into the extension.
set -eu
cat ../../LICENSE
packages=$(npm ls --omit=dev --all --parseable)
echo "$packages" | tail -n +2 | while read -r folder; do
    printf '\n---- %s ----\n\n' "${folder##*/node_modules/}"
    cat "$folder"/[Ll][Ii][Cc][Ee][Nn]*
done
