#!/usr/bin/env bats
# before.txt has 1,000 samples and is hot from 45; after.txt has 2,000 and is hot from 200.

load helpers

setup() {
    enter_test
    cp "$TOP"/tests/data/{before,after}.txt .
}

# value EXPRESSION ARGUMENT...: prints a Python expression over the JSON report r.
value() {
    profkit diff --format=json "${@:2}" |
        python3 -c 'import json, sys; r = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"
}

@test "every kind of change is listed" {
    quietly profkit diff before.txt after.txt | is \
        'Old: before.txt, 4 functions, line counts 1,000, hot from 45' \
        'New: after.txt, 4 functions, line counts 2,000, hot from 200' \
        'Call targets: 50.000% alike' \
        'Similarity: 67.762%' \
        '' \
        '      Old      New    Change  Gained: 1 function, +19.000% of the line counts' \
        '   0.500%  19.500%   +19.000  rare' \
        '' \
        '      Old      New    Change  Lost: 2 functions, -24.500% of the line counts' \
        '  15.000%   0.500%   -14.500  bar' \
        '  80.000%  70.000%   -10.000  main' \
        '' \
        '      Old      New    Change  Appeared: 1 function, +10.000% of the line counts' \
        '        -  10.000%   +10.000  fresh' \
        '' \
        '      Old      New    Change  Vanished: 1 function, -4.500% of the line counts' \
        '   4.500%        -    -4.500  gone' \
        '' \
        '      Old      New    Change  Became hot: 1 function, +19.000% of the line counts' \
        '   0.500%  19.500%   +19.000  rare' \
        '' \
        '      Old      New    Change  No longer hot: 1 function, -14.500% of the line counts' \
        '  15.000%   0.500%   -14.500  bar'
}

@test "diff compares shares, not run lengths" {
    profkit merge before.txt before.txt before.txt -o longer.txt
    profkit diff --min-similarity=100 before.txt longer.txt | tail -n 3 |
        is 'Similarity: 100.000%' '' "No function's share changed."
    printf 'newcomer:5000:1\n 1: 5000\n' | profkit merge before.txt - -o changed.txt
    fails 3 'similarity' profkit diff --min-similarity=90 before.txt changed.txt >report
    grep -q newcomer report
}

@test "the gate judges the printed figure, and the report is written either way" {
    sed -i 's/ bar:[0-9]* .*//' before.txt after.txt
    profkit diff --min-similarity=67.762 before.txt after.txt -o passed
    fails 3 '67.762%' profkit diff --min-similarity=67.763 before.txt after.txt -o failed
    cmp passed failed
}

@test "--detail shows lines, inlinees and targets, and a selected function keeps its share" {
    profkit diff --detail --function=main before.txt after.txt | tail -n 6 | is \
        '  80.000%  70.000%   -10.000  main' \
        '  40.000%  20.000%   -20.000    line    1' \
        '  40.000%  50.000%   +10.000    line    3 @ foo:1' \
        '  40.000%  50.000%   +10.000    inlinee 3 @ foo' \
        '  30.000%   5.000%   -25.000    target  1 @@ bar' \
        '  10.000%  15.000%    +5.000    target  1 @@ baz'
}

@test "what --no-function removes is out of every share" {
    printf 'idle:5000:1\n 1: 5000\n' | profkit merge before.txt - -o idle.txt
    quietly value 'r["similarity"], sum(r["counts"].values())' --no-function=idle before.txt idle.txt |
        is '(100.0, 0)'
}

@test "a pattern may match on one side alone, but not on neither" {
    quietly value 'r["similarity"], r["appeared"][0]["new_percent"]' --function=fresh before.txt after.txt |
        is '(0.0, 10.0)'
    fails 1 'nothing to compare' profkit diff --function=absent before.txt after.txt
    grep -q absent .stderr
}

@test "diff sees through MD5, with regular expressions too" {
    profkit merge --use-md5 after.txt -o after.md5
    value '[f["name"] for f in r["lost"]], r["similarity"]' before.txt after.md5 |
        is "(['bar', 'main'], 67.762)"
    value 'r["gained"][0]["new_samples"]' --function='"^ra"' before.txt after.md5 | is 390
}

@test "contexts are compared one by one, and demangled on request" {
    printf '[main:1 @ _Z1fv]:3:1\n 1: 3\n[main:2 @ _Z1fv]:1:1\n 1: 1\n' >a.txt
    printf '[main:1 @ _Z1fv]:1:1\n 1: 1\n[main:2 @ _Z1fv]:1:1\n 1: 1\n' >b.txt
    profkit diff --demangle a.txt b.txt | contains -F '+25.000  [main:2 @ f()]'
    value 'r["lost"][0]["name"], r["lost"][0]["demangled"]' --demangle a.txt b.txt |
        is "('[main:1 @ _Z1fv]', '[main:1 @ f()]')"
    fails 1 'layout=flat' profkit diff a.txt before.txt
}

@test "text fits a screen, a document has everything, and --topn limits both" {
    random-profile --functions=300 --seed=1 >a.txt
    random-profile --functions=300 --seed=2 >b.txt
    [ "$(profkit diff a.txt b.txt | wc -l)" -le 38 ]
    value 'all(len(r[k]) == n for k, n in r["counts"].items()), len(r["lost"]) > 5' a.txt b.txt |
        is '(True, True)'
    value 'len(r["lost"]), r["counts"]["lost"]' --topn=1 before.txt after.txt | is '(1, 2)'
    profkit diff --topn=1 before.txt after.txt >report
    lacks main report
}

@test "JSON and YAML say the same" {
    value 'r["lost"][1]["targets"][0]' --detail before.txt after.txt | is \
        "{'place': '1 @@ bar', 'old_samples': 300, 'new_samples': 100, 'old_percent': 30.0, 'new_percent': 5.0, 'change': -25.0}"
    python3 -c 'import yaml' || skip "Python's yaml is not installed"
    profkit diff --detail --format=yaml before.txt after.txt -o report.yaml
    value 'r == __import__("yaml").safe_load(open("report.yaml"))' --detail before.txt after.txt |
        is True
}

@test "names cannot control the terminal" {
    printf 'a\033[2Jb:5:1\n 1: 5 c\033d:5\n' >odd.txt
    profkit diff --detail before.txt odd.txt >report
    grep -qF 'a\x1b[2Jb' report
    lacks $'\033' report
}

# bats test_tags=threads
@test "the report is the same for any -j" {
    random-profile --contexts --functions=300 --seed=1 >a.txt
    random-profile --contexts --functions=300 --seed=2 >b.txt
    profkit diff -j1 --detail --format=json a.txt b.txt -o one
    profkit diff -j4 --detail --format=json a.txt b.txt | cmp - one
}

@test "a change of flags is reported" {
    profkit merge --gen-partial-profile before.txt -o old.afdo
    profkit merge --profile-isfs before.txt -o new.afdo
    profkit diff old.afdo new.afdo | grep Flag |
        is 'Flag added: fs-discriminators' 'Flag removed: partial'
    profkit diff --format=json old.afdo new.afdo |
        python3 -c 'import json, sys; d = json.load(sys.stdin); print(*d["old"]["flags"], *d["new"]["flags"])' |
        is 'partial fs-discriminators'
}
