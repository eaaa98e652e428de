# shellcheck shell=bash
# For the tests of merge, filter and show, which all start with app.txt and ctx.txt.

load helpers

setup() {
    enter_test
    cp "$TOP"/tests/data/{app,ctx}.txt .
    chmod u+w app.txt ctx.txt
}

# save FILE LINE...
save() {
    printf '%s\n' "${@:2}" >"$1"
}

# Keeps the header lines of a text profile.
headers() {
    grep -v '^ '
}

# many FIRST LAST: a profile of the functions fFIRST to fLAST, each as hot as its number.
many() {
    seq "$1" "$2" | awk '{ printf "f%d:%d:1\n 1: %d\n", $1, $1, $1 }'
}

# chain DEPTH: a function with one inlinee inside the other, and a line in the last.
chain() {
    seq "$1" |
        awk 'BEGIN { print "main:1:1" } { indent = indent " "; print indent "1: f:1" } END { print indent " 1: 1" }'
}

# overwrite FILE OFFSET BYTES: BYTES may have \xNN escapes.
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# llvm COMMAND ARGUMENT... and stand_in COMMAND ARGUMENT...: the peer, and profkit in its place.
llvm() {
    llvm-profdata-22 "$1" --sample "${@:2}"
}

stand_in() {
    profkit llvm-profdata "$1" --sample "${@:2}"
}

sections() {
    stand_in show --show-sec-info-only "$1"
}

# json EXPRESSION: prints a Python expression of the document d on standard input.
json() {
    python3 -c "import json, sys; d = json.load(sys.stdin); print($1)"
}

# Sets PYTHON to an interpreter that has PyYAML, or skips the test.
need_python_yaml() {
    for PYTHON in python3 /usr/bin/python3; do
        if "$PYTHON" -c 'import yaml' 2>/dev/null; then return; fi
    done
    skip "PyYAML is not installed"
}
