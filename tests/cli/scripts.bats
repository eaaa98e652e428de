#!/usr/bin/env bats
# What show and diff give to shell scripts: paths, and tab-separated values.

load core

# tsv COLUMN... : prints those columns of each row, by the header's names, with "|" between them.
tsv() {
    python3 -c 'import sys
header, *rows = [line.split("\t") for line in sys.stdin.read().splitlines()]
assert all(len(row) == len(header) for row in rows)
for row in rows: print(*(row[header.index(key)] for key in sys.argv[1:]), sep="|")' "$@"
}

# same_rows LIST ARGUMENT...: each cell of the table is what the JSON has under the column's key.
same_rows() {
    profkit "${@:2}" --format=json -o report.json
    profkit "${@:2}" --format=tsv | python3 -c 'import csv, json, sys
rows = list(csv.DictReader(sys.stdin, delimiter="\t"))
items = json.load(open("report.json"), parse_float=str)[sys.argv[1]]
assert items and [{key: str(item.get(key, "")) for key in rows[0]} for item in items] == rows' "$1"
}

@test "--list-names=paths spells each function, context and inlinee that is selected" {
    profkit show --list-names=paths --function='" @ bar$"' app.txt |
        is main 'main:3 @ foo' 'main:3 @ foo:3.1 @ bar' 'main:4 @ bar'
    profkit show --list-names=paths --function=foo --format=tsv ctx.txt | is path '[main:2 @ foo]' '[run:7 @ foo]'
}

@test "a flat view has the keys and the values of its JSON" {
    same_rows functions show app.txt
    same_rows functions show --demangle --topn=2 ctx.txt
    same_rows functions show --by-function app.txt
    same_rows lines show --lines ctx.txt
    same_rows functions show "$TOP/tests/data/leap.profdata"
    save a.fdata '1 main 1c 1 f 0 2 70' '1 f 8 1 main 21 0 30'
    same_rows functions show a.fdata
}

@test "the rows of a nested view say where they belong" {
    profkit show --detail --format=tsv --function=main app.txt | tsv list path line name count total | sed -n '1p;3,4p;6p;9,$p' |
        is 'functions|main||main||1000' 'lines|main|2||150|' 'targets|main|2|baz|100|' \
            'inlinees|main:3 @ foo|3|foo||600' 'targets|main:3 @ foo|2|baz|100|' \
            'inlinees|main:3 @ foo:3.1 @ bar|3|bar||300' 'lines|main:3 @ foo:3.1 @ bar|1||300|' \
            'inlinees|main:4 @ bar|4|bar||150' 'lines|main:4 @ bar|1||150|'
    profkit show --calls=foo --format=tsv app.txt | tsv function list name count total |
        is 'foo|functions|foo||650' 'foo|inlined_into|main||600' 'foo|calls|baz|100|' 'foo|inlines|bar||300'
    save a.proftext :ir f 7 2 10 20 1 0 1 1 g:5 g 8 1 3
    profkit show --detail --format=tsv a.proftext | tsv list function hash name counters site count |
        is 'functions|f|7|f|10,20||' 'call_targets|f|7|g||0|5' 'functions|g|8|g|3||'
    save perf.script '          4005c8 main (/bin/a)' '          4005c8 main (/bin/a)'
    profkit show --format=tsv perf.script | tsv list path samples | contains -x 'binaries|/bin/a|2'
}

@test "diff has a row for each change" {
    save old.txt a:50:1 ' 1: 50' b:50:1 ' 1: 50'
    save new.txt a:75:1 ' 1: 75' c:25:1 ' 1: 25'
    profkit diff --format=tsv old.txt new.txt | tsv kind name old_samples change |
        is 'gained|a|50|25.0000' 'appeared|c|0|25.0000' 'vanished|b|50|-50.0000'
    profkit diff --format=tsv --detail --function=a old.txt new.txt | tsv kind name list place new_samples |
        is 'gained|a|gained||75' 'gained|a|lines|1|75'
    profkit diff --format=tsv old.txt old.txt | wc -l | is 1
}

@test "a name stays text in a cell, and is still a pattern for its function" {
    local names=('=1+1' '+x' '-[A b]' '@x' '"q' 'a\x41' 'b ' 'x:1 @ y') i
    for i in "${!names[@]}"; do printf '%s:%d:1\n 1: 1\n' "${names[i]}" $((20 - i)); done >odd.txt
    printf 'tabXnewYline:1:1\n 1: 1\n' | cat odd.txt - | profkit merge --binary - |
        LC_ALL=C sed 's/tabXnewYline/tab\tnew\nline/' >odd.afdo
    profkit show --format=tsv odd.afdo | tsv name | tee cells |
        is '\x3d1+1' '\x2bx' '\x2d[A b]' '\x40x' '\x22q' 'a\x5cx41' 'b\x20' 'x:1 @ y' 'tab\x09new\x0aline'
    profkit show --list-names=functions --format=tsv odd.afdo | tail -n +2 >listed
    lacks '^[-=+@]' listed
    for file in cells listed; do
        for i in {1..9}; do
            sed -n "${i}p" $file >one
            profkit show --functions-from=one --list-names=functions odd.afdo | wc -l | is 1
        done
    done
}

@test "a printed path matches its inlinee, whatever the names hold" {
    save odd.txt 'top :9:1' ' 1: x:1 @ y:4' '  1: a\x41:2' '   1: 2' ' 2: last :3' '  1: 3'
    profkit show --list-names=paths odd.txt | tee paths |
        is 'top\x20' 'top :1 @ x:1 \x40 y' 'top :1 @ x:1 \x40 y:1 @ a\x5cx41' 'top :2 @ last\x20'
    quietly profkit filter --functions-from=paths odd.txt | cmp - odd.txt
}

@test "a culprit whose name ends in a blank is printed as a pattern that matches it" {
    save good.txt b:5:1 ' 1: 5' 'a :10:1' ' 1: 10'
    save bad.txt b:5:1 ' 1: 5' 'a :20:1' ' 1: 20'
    # shellcheck disable=SC2016 # for the inner shell
    profkit bisect good.txt bad.txt -o culprits -- bash -c '[[ $(profkit merge "$1") != *:20:* ]]' - {}
    profkit filter --no-functions-from=culprits bad.txt | is b:5:1 ' 1: 5'
    save good.txt b:15:1 ' 1: 5' ' 2: a :10' '  1: 10'
    save bad.txt b:25:1 ' 1: 5' ' 2: a :20' '  1: 20'
    # shellcheck disable=SC2016
    profkit bisect --inlinees good.txt bad.txt -- bash -c '[[ $(profkit merge "$1") != *:20* ]]' - {} | is 'b:2 @ a\x20'
}

@test "a selected source function keeps its counts" {
    for input in app.txt ctx.txt; do
        for name in foo bar; do
            profkit show --by-function --format=tsv $input | grep -w ^$name >want
            profkit show --by-function --format=tsv --function=$name $input | grep -w ^$name | cmp - want
            profkit show --lines --format=tsv $input | grep -w ^$name >want
            profkit show --lines --format=tsv --function=$name $input | grep -w ^$name | cmp - want
        done
    done
    profkit show --by-function --format=tsv --function=bar app.txt | tsv name self inclusive |
        is 'bar|520|520' 'main|0|450' 'foo|0|300'
    quietly profkit show --by-function --format=tsv --leaf --function=bar app.txt | tsv name self | is 'bar|70'
    warns 'leaf has no effect' profkit show --leaf --function=bar app.txt
}
