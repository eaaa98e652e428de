#!/usr/bin/env bats
# BOLT's fdata in diff and overlap.

load helpers

# Of 100 counts, main has 20 and then 50, parse 80 and then 40, and fresh none and then 10.
setup() {
    enter_test
    printf '%s\n' '1 main 1c 1 parse/1 0 0 10' '0 [unknown] 0 1 main 0 0 10' \
        '1 parse/1 8 1 parse/1 20 3 80' '4 main 4 3 [unknown] 1000 999' >old.fdata
    printf '%s\n' '1 main 1c 1 parse/2 0 0 25' '0 [unknown] 0 1 main 0 0 25' \
        '1 parse/2 8 1 parse/2 20 0 40' '1 fresh 0 1 fresh 4 0 10' >new.fdata
}

# field EXPRESSION: of the JSON document d on standard input.
field() {
    python3 -c "import json, sys; d = json.load(sys.stdin); print($1)"
}

@test "diff gives each function's share, and a local keeps its name when its number changes" {
    profkit diff --format=json old.fdata new.fdata >diff.json
    field '*[(k, f["name"], round(f["change"])) for k in d["counts"] for f in d[k]][:3]' <diff.json |
        is "('gained', 'main', 30) ('lost', 'parse', -40) ('appeared', 'fresh', 10)"
    # main is 0.7 alike at a mean weight of 0.35, and parse 0.6 at 0.6.
    profkit diff old.fdata new.fdata | grep -x 'Similarity: 60.500%'
    profkit diff --format=yaml old.fdata new.fdata | grep '^similarity: 60.5'
}

@test "details are offsets in hexadecimal" {
    profkit diff --detail --format=json old.fdata new.fdata >diff.json
    field '[o["place"] for k in ("gained", "lost") for o in d[k][0]["offsets"] + d[k][0]["targets"]]' \
        <diff.json | is "['1c', '-> 0', '1c @@ parse', '8 -> 20']"
    profkit diff --detail old.fdata new.fdata | grep -E -- '-40.000 +offset +8 -> 20$'
}

@test "thresholds gate a release" {
    profkit diff --min-similarity=60.5 --max-change=40 old.fdata new.fdata
    fails 3 'similarity is 60.500%' profkit diff --min-similarity=61 old.fdata new.fdata
    fails 3 'share of parse moved by -40' profkit diff --max-change=39 old.fdata new.fdata
    profkit merge --weighted-input=7,old.fdata -o longer.fdata
    profkit diff --min-similarity=100 --max-change=0 old.fdata longer.fdata
}

@test "patterns and suffixes work as for sample profiles" {
    profkit diff --format=json --function=parse old.fdata new.fdata |
        field 'd["counts"]["gained"], d["lost"][0]["old_percent"] == 80' | is '0 True'
    sed 's/parse/parse.llvm.42/g' old.fdata >renamed.fdata
    fails 3 similarity profkit diff --ignore-suffixes=false --min-similarity=100 old.fdata renamed.fdata
    profkit diff --min-similarity=100 old.fdata renamed.fdata
}

@test "overlap gives its report" {
    profkit overlap --similarity-cutoff=650000 old.fdata new.fdata >report
    grep 'profile similarity: 60.500%' report
    # The lesser counts add up to 60, and the greater to 140.
    grep 'sample overlap: 42.857%' report
    grep -E '^80.00% +40.00% +60.00% .* parse$' report
    lacks ' main$' report
}

@test "samples compare with samples only, and addresses not at all" {
    printf '%s\n' 'no_lbr cycles:' '1 main 4 30' '1 parse/1 8 70' >samples.fdata
    profkit diff --min-similarity=100 samples.fdata samples.fdata | grep 'counts 100'
    printf 'B 401010 401020 5 1\n' >a.preagg
    printf 'main:1:1\n 1: 1\n' >a.txt
    for command in diff overlap; do
        fails 1 'samples.fdata: holds fdata without branches' profkit $command old.fdata samples.fdata
        fails 1 'a.preagg: .*--format=fdata' profkit $command old.fdata a.preagg
        fails 1 'does not mix' profkit $command old.fdata a.txt
    done
    fails 1 'does not take' profkit bisect old.fdata new.fdata -- true
}
