#!/usr/bin/env bats
# Work and memory must grow no faster than the input. Nothing is timed: valgrind counts the
# instructions, and a limit on the address space bounds the memory.

load instr

extreme() {
    "$BATS_TEST_DIRNAME/extreme-profile" "$@"
}

need_valgrind() {
    need valgrind
    ! is_sanitized || skip "sanitizers do not run under valgrind"
}

# instructions ARGUMENT...: how many profkit runs, on one thread.
instructions() {
    valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=counted \
        profkit "$@" -j1 -o out 2>messages || { cat messages >&2 && return 1; }
    sed -n 's/^summary: //p' counted
}

# grows_linearly MAKER SIZE ARGUMENT...: "MAKER SIZE" writes the file "in". Four times the size may
# take six times the instructions, which allows for a sort. A square would take up to sixteen.
grows_linearly() {
    local small large
    need_valgrind
    "$1" "$2" >in
    small=$(instructions "${@:3}")
    "$1" $((4 * $2)) >in
    large=$(instructions "${@:3}")
    echo "$small instructions, and then $large"
    [ "$large" -le $((6 * small)) ]
}

# Records of one function, each with two call targets that are new.
new_targets() {
    seq "$1" | awk 'BEGIN { print ":ir" } { printf "main\n1\n1\n1\n1\n0\n1\n2\nf%d:1\ng%d:1\n", $1, $1 }'
}

# The same, and each also has a target whose name is unknown.
new_and_unknown_targets() {
    new_targets "$1" | sed 's/^g.*/** External Symbol **:2/'
}

new_sizes() {
    seq "$1" | awk 'BEGIN { print ":ir" } { printf "main\n1\n1\n1\n1\n1\n1\n2\n0:1\n%d:%d\n", $1, $1 }'
}

programs() {
    extreme programs "$1"
}

hashes() {
    seq "$1" | awk 'BEGIN { print ":ir" } { printf "main\n%d\n1\n5\n", $1 }'
}

@test "records that each bring new values to one site" {
    grows_linearly new_targets 1000 merge in
    grows_linearly new_and_unknown_targets 1000 merge in
    grows_linearly new_sizes 1000 merge in
}

@test "a site that has grown large holds the sum of each value" {
    { new_sizes 200 && new_sizes 200 | tail -n +2; } >in
    profkit merge --text in | grep '^[0-9]*:[0-9]' | sort -n | diff - <(echo 0:400 && seq 200 | awk '{ print $1 ":" 2 * $1 }')
    new_and_unknown_targets 200 >in
    profkit merge --text in | grep -e '^\*' -e '^f' | sort | diff - <({ echo '** External Symbol **:400' && seq -f f%g:1 200; } | sort)
}

@test "a raw file that holds the profiles of many programs" {
    programs 3000 | profkit merge --text - | grep -c '^f' | is 3000
    grows_linearly programs 2000 merge in
}

@test "a name with many hashes" {
    for command in 'overlap in' 'diff in' merge show; do
        # shellcheck disable=SC2086 # a list
        grows_linearly hashes 3000 $command in
    done
}

@test "a regular expression does not search each path from its root" {
    need_valgrind
    chain 2000 >in
    local plain searched
    plain=$(instructions merge in)
    searched=$(instructions merge --require-match=false --no-function='" @ [^ ]*(size|get)[^ ]*$"' in)
    echo "$plain instructions, and $searched with the search"
    [ "$searched" -le $((8 * plain)) ]
}

@test "compressed data past the limit is refused before it is inflated, and can be skipped" {
    need_address_limit
    new_targets 1 >good.raw
    save good.ext main:10:1 ' 1: 10'
    for kind in empty-names.raw long-name.raw many-chunks.raw empty-functions.ext; do
        extreme "${kind%.*}" 100 >bomb
        gzip -k -f bomb
        for file in bomb bomb.gz; do
            (ulimit -v 90000 && fails 1 "$file: .*past the limit of 16 MiB plus 64 times" profkit merge $file -o out)
            (ulimit -v 90000 && warns "$file: " profkit merge --failure-mode=all "good.${kind#*.}" $file >out)
            profkit merge "good.${kind#*.}" | cmp - out
        done
    done
}

@test "compressed data within the limit is read" {
    extreme empty-names 2 | text - | is ':ir main 1 1 5'
}

@test "a compressed text is refused past a tighter limit than a raw profile" {
    { echo main:1:1 && head -c 40M < <(yes ' 1: 1'); } | gzip >bomb
    fails 1 'bomb: the gzip data grows past the limit of 16 MiB plus 200 times' profkit merge bomb
    { programs 1 && head -c 40M /dev/zero; } | gzip | text - | is ':ir f000000 1 1 5'
}

@test "a profile that would deflate past the limit is written so that it can be read back" {
    seq 1000 | awk '{ printf "%020000d:5:1\n 1: 5\n", $1 }' | sed 's/^0/f/' | profkit merge - >in.txt
    profkit merge --compress-all-sections in.txt -o out.afdo
    profkit merge out.afdo | cmp - in.txt
    need llvm-profdata-22
    llvm merge --text out.afdo | cmp - in.txt
}

@test "the deepest inlining needs no large stack" {
    chain 4000 >in.txt
    ulimit -c 0 -s 256
    for threads in 1 2; do
        profkit merge -j$threads in.txt -o out.afdo
        profkit merge -j$threads out.afdo | cmp - in.txt
        profkit filter -j$threads --anywhere --no-function=f out.afdo | is main:0:1
        profkit diff -j$threads --detail in.txt out.afdo | contains 'Similarity: 100'
        profkit show -j$threads --detail --format=json out.afdo | grep -c '"name": "f"' | is 4000
    done
}
