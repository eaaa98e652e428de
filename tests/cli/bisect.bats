#!/usr/bin/env bats
# shellcheck disable=SC2016 # the judges are scripts of their own

load core

# In bad.txt, each function is ten times as hot as in good.txt.
setup() {
    enter_test
    many 1 256 >good.txt
    profkit merge --weighted-input=10,good.txt -o bad.txt
    mkdir tmp
    export TMPDIR=$PWD/tmp
}

# judge LINE...: writes the script ./judge, in which "has REGEX" looks at the mixture as text.
judge() {
    save judge '#!/bin/bash' 'echo >>steps' 'text=$(profkit merge "$1")' \
        'has() { grep -qE -e "$1" <<<"$text"; }' "$@"
    chmod +x judge
}

steps() {
    wc -l <steps
}

@test "one culprit among 256 takes 8 steps after the ends" {
    judge 'echo noise' '! has ^f77:770:'
    profkit bisect good.txt bad.txt -- ./judge {} | is f77
    steps | is 12 # and one more, to see that it is bad by itself
    test -z "$(ls tmp)"
}

@test "functions that are bad only together are found under one summary" {
    judge 'profkit llvm-profdata show --detailed-summary "$1" | tail -n 16 | cksum >>summaries' \
        '! { has ^f17:170: && has ^f203:2030:; }'
    quietly profkit bisect good.txt bad.txt -- ./judge {} | is f17 f203
    test "$(steps)" -le 22
    profkit llvm-profdata show --detailed-summary bad.txt | tail -n 16 | cksum >want
    tail -n +2 summaries | sort -u | diff want -
}

@test "both ends are checked, and so is the summary" {
    fails 1 'good.txt should be good' profkit bisect good.txt bad.txt -- false
    fails 1 'bad.txt should be bad' profkit bisect good.txt bad.txt -- true
    fails 1 'should be bad' profkit bisect good.txt good.txt -- true
    judge 'profkit llvm-profdata show --detailed-summary "$1" | grep "^Maximum .*count: 256$"'
    fails 1 'summary of bad.txt alone' profkit bisect good.txt bad.txt -- ./judge {}
}

@test "a function that only one profile has is a candidate" {
    many 300 300 >>good.txt
    many 301 301 >>bad.txt
    judge 'has ^f300: || ! has ^f301:'
    profkit bisect good.txt bad.txt -- ./judge {} | is f300 f301
}

@test "status 125 is untestable, and the search goes round it" {
    judge 'has ^f200:2000: && ! has ^f230:2300: && exit 125' '! has ^f77:770:'
    quietly profkit bisect good.txt bad.txt -- ./judge {} | is f77
    judge 'has ^f77:770: && ! has ^f78:780: && exit 125' '! has ^f77:770:'
    warns 'may be innocent' profkit bisect good.txt bad.txt -- ./judge {} | is f77 f78
}

@test "any other status stops the search, and --state resumes it" {
    judge '[ "$(wc -l <steps)" != 7 ] || exit 200' '! has ^f77:770:'
    fails 1 'status 200' profkit bisect --state=state good.txt bad.txt -- ./judge {}
    quietly profkit bisect --state=state good.txt bad.txt -- ./judge {} | is f77
    steps | is 13
    warns 'another command' profkit bisect --state=state good.txt bad.txt -- ./judge {} more | is f77
    steps | is 13
    fails 1 signal profkit bisect good.txt bad.txt -- sh -c 'kill -9 $$'
    fails 1 'nosuch: No such file' profkit bisect good.txt bad.txt -- ./nosuch
    test -z "$(ls tmp)"
}

@test "a state keeps no wrong end, holds for no other profile, and overwrites nothing else" {
    judge false
    fails 1 'should be good' profkit bisect --state=state good.txt bad.txt -- ./judge {}
    judge '! has "^f(77:770|5:55):"'
    profkit bisect --state=state good.txt bad.txt -- ./judge {} | is f77
    profkit merge --weighted-input=11,good.txt -o worse.txt
    profkit bisect --state=state good.txt worse.txt -- ./judge {} | is f5
    cp good.txt before
    fails 1 'good.txt:1: not a state file' profkit bisect --state=good.txt good.txt bad.txt -- true
    cmp before good.txt
}

@test "--inlinees narrows a culprit, and each mixture's totals add up" {
    save good.txt main:111:1 ' 1: 1' ' 2: a:10' '  1: 10' ' 3: b:100' '  1: 50' '  2: c:50' '   1: 50'
    save bad.txt main:999:7 ' 1: 9' ' 2: a:90' '  1: 90' ' 3: b:900' '  1: 100' '  2: c:700' \
        '   1: 700' '  4: new:100' '   1: 100'
    local adds_up='profkit show --format=json "$1" | grep -E "^  \"(samples|line_counts)" | tr -dc "0-9\n" | uniq | wc -l >>sums'
    judge "$adds_up" '! has c:700'
    profkit bisect good.txt bad.txt -- ./judge {} | is main
    profkit bisect --inlinees good.txt bad.txt -- ./judge {} | tee culprits | is 'main:3 @ b:2 @ c'
    profkit filter --require-match --no-functions-from=culprits bad.txt -o cut.txt
    judge "$adds_up" '! { has new:100 && has "^main:.*:7$"; }'
    profkit bisect --inlinees good.txt bad.txt -- ./judge {} | is main 'main:3 @ b:4 @ new'
    sort -u sums | is 1
}

@test "contexts, MD5 names and GCC's format are bisected too" {
    cp "$TOP"/tests/data/parser-ctx.txt ctx.txt
    profkit merge --use-md5 ctx.txt -o good.afdo
    judge '! has ":20:2$"'
    profkit bisect --demangle good.afdo <(profkit merge ctx.txt ctx.txt) -- ./judge {} |
        is '[main:3 @ foo() [clone .__uniq.123]:1 @ bar()]'
    profkit merge bad.txt -o bad.gcov
    judge '[[ $1 == "$PROFKIT_PROFILE" && $(head -c 4 "$1") == adcg ]] || exit 200' '! has ^f77:770:'
    profkit bisect good.txt bad.gcov -- ./judge {} | is f77
}

@test "the command is needed, and its options are its own" {
    fails 2 'after --' profkit bisect good.txt bad.txt
    fails 2 'two profiles' profkit bisect good.txt -- true
    judge '! has ^f1:10:'
    profkit bisect good.txt bad.txt -- sh -c './judge "${0#--use=}"' --use={} --help | is f1
}

@test "clang is the judge of a fault that is planted among noise" {
    need clang-22
    save app.c 'volatile int sink;' \
        'static void mix(void) { for (int i = 0; i < sink; i++) sink += i * sink; }' \
        'static void other(void) { sink = 1; }' 'void fold(void) {' '  other();' '  mix();' '}' \
        'void again(void) { mix(); }'
    save fold.txt fold:20000:100 ' 0: 100' ' 1: other:9000' '  0: 9000' ' 2: mix:9000' '  0: 9000'
    cat fold.txt >>good.txt
    profkit filter --weighted-input=2,good.txt --no-function='fold:2 @ mix' -o bad.afdo
    judge 'clang-22 -O2 -g -fprofile-sample-use="$1" -Rpass=sample-profile-inline -c app.c 2>remarks || exit 125' \
        "grep -q \"'mix' inlined into 'fold'\" remarks"
    profkit bisect --inlinees good.txt bad.afdo -- ./judge {} | is 'fold:2 @ mix'
}

@test "a signal ends the command and what that has started" {
    save good.txt 'a:10:1' ' 1: 10'
    save bad.txt 'a:20:1' ' 1: 20'
    setsid profkit bisect good.txt bad.txt -- sh -c 'sleep 60 & echo $! >pid; wait' 3>&- &
    awaits pid
    kill $!
    wait $! || test $? = 143
    ends "$(cat pid)"
}

@test "a parent may ignore SIGCHLD" {
    save good.txt 'a:10:1' ' 1: 10'
    save bad.txt 'a:20:1' ' 1: 20'
    # shellcheck disable=SC2016 # for the command's shell
    env --ignore-signal=CHLD profkit bisect good.txt bad.txt -- \
        bash -c '[[ $(profkit merge "$1") != a:20* ]]' - {} | is a
}
