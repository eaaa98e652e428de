#!/usr/bin/env bats
# What show, diff, stale and the cover set say about coverage.

load coverage

json() {
    python3 -c "import json, sys; d = json.load(sys.stdin); print($1)"
}

write_gate() {
    cat >gate.c <<'EOF'
int main(int argc, char **argv) {
    int sum = 0;
    if (argv[1][0] == '1') {
        sum++;
        sum--;
    }
    return sum;
}
EOF
    build_c gate gate.c
    run_app gate 0 1
}

@test "show has llvm-cov's figures for each file, in every format" {
    build_c app -fcoverage-mcdc app.c
    build_cpp first -fcoverage-mcdc first.cpp area.cpp
    run_app app 1 4
    run_app first 5
    index ./*.profraw
    cov export app -object first | figures >theirs
    grep -q '^TOTAL .* mcdc=[1-9]' theirs
    show() { profkit show --binary=app --binary=first ./*.profraw "$@"; }
    show --format=json | figures | diff - theirs
    show --format=yaml | python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' |
        figures | diff - theirs
    show --format=tsv | awk -F'\t' 'NR == 1 { split($0, key); next }
        { printf "%s", $1; for (i = 2; i < NF; i += 2) printf " %s=%d/%d", key[i], $(i + 1), $i; print "" }' |
        LC_ALL=C sort | diff - <(grep -v ^TOTAL theirs)
}

@test "the table has the least covered first, and --detail its functions" {
    build_c app app.c
    write_gate
    run_app app 4
    index app-4.profraw gate-0.profraw
    cov report app -object gate | tr -s ' ' | grep -E '^(app|gate|TOTAL)' | is \
        'app.c 46 13 71.74% 4 1 75.00% 24 5 79.17% 34 12 64.71%' \
        'gate.c 3 1 66.67% 1 0 100.00% 8 3 62.50% 2 1 50.00%' \
        'TOTAL 49 14 71.43% 5 1 80.00% 32 8 75.00% 36 13 63.89%'
    profkit show --binary=app --binary=gate all.profdata --topn=2 | is \
        'all.profdata' \
        '  Lines        24 of 32 (75.00%)' \
        '  Functions    4 of 5 (80.00%)' \
        '  Regions      35 of 49 (71.43%)' \
        '  Branches     23 of 36 (63.89%)' \
        "  Files        3, in $PWD/" \
        '' \
        '    Lines  Missed  Functions    Regions   Branches  File' \
        '   62.50%       3    100.00%     66.67%     50.00%  gate.c' \
        '   79.17%       5     75.00%     71.74%     64.71%  app.c' \
        '  and 1 more file; see --topn'
    profkit show --binary=app app-4.profraw --detail | grep -o 'line [0-9].*' |
        is 'line 5: never' 'line 6: step' 'line 25: main' 'line 4: app.c:leap'
    profkit show --binary=app all.profdata --detail --format=tsv --function=step | cut -f2-6 | tr '\t' ' ' |
        is 'name source_line calls lines lines_covered' 'step 6 4 14 11'
}

@test "--source marks the lines and the parts of lines that never ran" {
    save mark.c '// Comment' 'int idle(void) { return 0; }' 'int main(int argc, char **argv) {' \
        $'\t"é"[argc > 5 ? idle() : 0];' '    if (argc > 5)' '        return 1;' '}'
    build_c mark -w mark.c
    run_app mark 1
    profkit show --source --binary=mark mark-1.profraw | sed '1,/mark.c$/d' | is '' \
        '      1  // Comment' \
        '>  0  2  int idle(void) { return 0; }' \
        '   1  3  int main(int argc, char **argv) {' \
        '   1  4          "é"[argc > 5 ? idle() : 0];' \
        '                                ^^^^^^' \
        '   1  5      if (argc > 5)' \
        '>  0  6          return 1;' \
        '   1  7  }'
    profkit show --source --binary=mark --function=idle mark-1.profraw | sed '1,/mark.c$/d' |
        is '' '    ...' '>  0  2  int idle(void) { return 0; }' '    ...'
    profkit show --source --binary=mark --format=json mark-1.profraw |
        json '[(r["source_line"], r["count"], r.get("missed")) for r in d["coverage"]["files"][0]["source"]][:3]' |
        is "[(2, 0, None), (3, 1, None), (4, 1, [{'column': 18, 'end_column': 24}])]"

    mkdir moved
    sed 's/$/\r/' mark.c >moved/mark.c
    rm mark.c
    warns 'cannot find' profkit show --source --binary=mark mark-1.profraw | contains -x '>  0  6'
    quietly profkit show --source --source-dir=moved --binary=mark --format=tsv mark-1.profraw | cut -f2- |
        contains -x $'6\t0\t.* return 1;'
}

@test "--min-lines exits 3 below the figure, and not at it" {
    write_gate
    for percent in 0 62 62.5; do profkit show --binary=gate gate-0.profraw --min-lines=$percent; done
    for percent in 62.51 63 100; do
        fails 3 '5 of 8 lines \(62.5%\)' profkit show --binary=gate gate-0.profraw --min-lines=$percent
    done
    profkit show --binary=gate gate-1.profraw --min-lines=100
    fails 3 below profkit export --binary=gate gate-0.profraw --min-lines=63 -o gate.info
    grep -qx LH:5 gate.info
    fails 2 '--binary' profkit show gate-0.profraw --min-lines=63
    fails 2 'does not apply' profkit show "$TOP/tests/data/app.txt" --min-lines=63
}

@test "a sparse profile is not said to have run all of its functions" {
    build_c app app.c
    run_app app 4
    index --sparse app-4.profraw
    profkit show app-4.profraw | contains -x '  Functions    4, of which 3 ran (75.0%)'
    profkit show all.profdata | contains -x '  Functions    3 ran, of at least 3: a sparse profile omits the rest'
    profkit show --binary=app all.profdata | contains -x '  Functions    3 of 4 (75.00%)'
}

@test "diff lists the lines that became covered or uncovered" {
    write_gate
    mkdir old
    mv gate-0.profraw old
    profkit diff --binary=gate old gate-1.profraw | is \
        'Old: old' '  Lines        5 of 8 (62.50%)' 'New: gate-1.profraw' '  Lines        8 of 8 (100.00%)' '' \
        '3 lines became covered, and 0 uncovered.' '' "    covered  $PWD/gate.c:4-6"
    profkit diff --binary=gate gate-1.profraw old --format=json |
        json 'd["coverage"]["uncovered"], d["coverage"]["files"][0]["changes"][0]' |
        is "3 {'source_line': 4, 'became': 'uncovered', 'old': 1, 'new': 0}"
    profkit diff --binary=gate old old | tail -n 1 | is '0 lines became covered, and 0 uncovered.'
    echo damaged >old/other
    warns skipped profkit diff --binary=gate --failure-mode=all old gate-1.profraw | contains gate.c:4-6
    fails 2 'do not apply to coverage' profkit diff --binary=gate --min-similarity=99 old old
}

# bats test_tags=threads
@test "diff agrees with llvm-cov's lines on random mappings" {
    for seed in ${SEEDS-1 2 3 4}; do
        "$BATS_TEST_DIRNAME/random-mappings" "$seed"
        for run in 0 1; do
            index $run.proftext
            their_lcov 0.o -object 1.o -object 2.o >$run.info
        done
        profkit diff --binary={0,1,2}.o --format=tsv {0,1}.proftext |
            awk -F'\t' 'NR > 1 { print ($3 == "covered" ? ">" : "<"), $1 ":" $2 }' | sort |
            diff - <(diff <(lines_hit 0.info) <(lines_hit 1.info) | grep '^[<>]' | sort)
    done
}

write_parts() {
    cat >parts.c <<'EOF'
volatile int sink;
void a(void) {
    sink++;
    sink++;
    sink++;
    sink++;
}
void b(void) {
    sink++;
    sink++;
}
void c(void) {
    sink++;
}
void d(void) { sink++; }
void e(void) { sink++; }
int main(int argc, char **argv) {
    void (*parts[])(void) = {a, b, c, d, e};
    for (char *p = argv[1]; *p; p++) parts[*p - 'a']();
}
EOF
    build_c parts -Wl,--build-id parts.c
}

@test "the cover set goes by what an input adds, and leaves out what adds nothing" {
    write_parts
    run_app parts aaaaaaaa ab ad bd c d
    peer merge parts-c.profraw -o '#c.profdata'
    for binary in --binary=parts --binaries-from=.; do
        profkit export --format=cover-set $binary parts-{aaaaaaaa,ad,bd,ab,d}.profraw '#c.profdata' | tee list |
            is parts-ab.profraw './#c.profdata' parts-ad.profraw
    done
    profkit merge --text --input-files=list | profkit show --binary=parts - | contains 'Functions  *5 of 6'
    profkit export --format=cover-set --binary=parts --function=d parts-{ab,bd,d}.profraw | is parts-bd.profraw
    fails 1 'no input covers' profkit export --format=cover-set --binary=parts --function=e parts-ab.profraw
    fails 1 'no input covers' profkit export --format=cover-set --binary=parts --ignore-filename-regex=parts ./*.profraw
    fails 2 pipe profkit export --format=cover-set --binary=parts <(cat parts-ab.profraw)
}

@test "the cover set drops a first choice that the later ones make spare" {
    write_parts
    run_app parts ab ac bde
    profkit export --format=cover-set --binary=parts parts-{ab,ac,bde}.profraw | is parts-{ac,bde}.profraw
}

# bats test_tags=threads
@test "the cover set has the runs of every program, on any number of threads" {
    build_c app app.c
    build_cpp first first.cpp area.cpp
    build_cpp second second.cpp area.cpp
    run_app app 0 1 2 4 200
    run_app first 0 1 5
    run_app second 0 1
    for threads in 1 4; do
        profkit export --format=cover-set -j$threads --binary={app,first,second} ./*.profraw -o list-$threads
    done
    diff list-1 list-4
    cut -d- -f1 list-1 | sort | is ./app ./first ./second ./second
    index ./*.profraw
    their_lcov app -object first -object second >all.info
    index --input-files=list-1
    diff <(lines_hit all.info) <(lines_hit <(their_lcov app -object first -object second))
}

@test "the cover set of random mappings covers what all the inputs do" {
    for seed in ${SEEDS-1 2 3 4 5 6}; do
        "$BATS_TEST_DIRNAME/random-mappings" "$seed"
        index ./*.proftext
        their_lcov 0.o -object 1.o -object 2.o >all.info
        profkit export --format=cover-set --binary={0,1,2}.o ./*.proftext -o list
        index --input-files=list
        diff <(lines_hit all.info) <(lines_hit <(their_lcov 0.o -object 1.o -object 2.o))
    done
}

@test "stale lists the functions of a build that have no fitting record" {
    for flags in "${COVER[*]}" -fprofile-instr-generate -fprofile-generate; do
        write_c_sources
        # shellcheck disable=SC2086 # several words
        clang-22 $flags app.c -o app
        run_app app 4
        profkit stale --binary=app --max-stale=0 app-4.profraw | contains '4 fitting, 0 changed, 0 missing'
        sed -i 's/x = 0;/{}\nwhile (x > 999) x--;/; $a int added(void) { return 1; }' app.c
        # shellcheck disable=SC2086
        clang-22 $flags app.c -o app
        profkit stale --binary=app --format=tsv app-4.profraw | cut -f1,2,5 | tr '\t' ' ' |
            is 'name status binary' 'step changed app' 'added missing app'
        total() { peer merge --text "$@" app-4.profraw | awk '/^#/ { on = /Counter Values/ } on { n += $1 } END { print n }'; }
        profkit stale --binary=app --format=json app-4.profraw | json 'd["stale_total"], d["total"]' |
            is "$(total --function=step) $(total)"
        fails 3 'is stale' profkit stale --binary=app --max-stale=5 app-4.profraw | contains 'changed  step$'
        profkit stale --binary=app --max-stale=0 --no-function=step app-4.profraw
    done
    fails 2 'does not apply' profkit stale --binary=app --repair=out app-4.profraw
}

@test "stale lists 15 functions, or with --detail all" {
    { echo 'int main(void) { return 0; }' && printf 'void f%d(void) {}\n' {1..20}; } >many.c
    build_c many many.c
    run_app many 1
    index --sparse many-1.profraw
    profkit stale --binary=many all.profdata | tail -n 1 | is '  and 5 more functions; see --topn'
    profkit stale --binary=many --detail all.profdata | grep -c 'missing  f' | is 20
}

@test "stale names a function's file, and passes over ignored files and unused functions" {
    build_cpp first first.cpp area.cpp
    run_app first 5
    sed -i 's/return x > 0;/return x > 0 ? 1 : 0;/' shapes.h
    clang++-22 -std=c++17 "${COVER[@]}" -c first.cpp area.cpp
    profkit stale --binary={first,area}.o --demangle --format=tsv first-5.profraw | tail -n +2 | cut -f2-4,6- |
        is $'sign(int)\tchanged\tanother hash\tarea.o\t'"$PWD"$'/shapes.h\t14'
    profkit stale --binary={first,area}.o --ignore-filename-regex=shapes --max-stale=0 first-5.profraw
}
