#!/usr/bin/env bats
# Which release of LLVM an output is for, and whole builds that merge through a plain link.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

# link NAME...
link() {
    local name
    for name; do ln -s "$(command -v profkit)" "$name"; done
}

written() {
    profkit merge "$@" -o out && version_of out
}

# branches COUNT: a main with that many conditions. From 11 on, its hash is a digest.
branches() {
    echo 'volatile int s; int main(int c, char **v) {'
    seq "$1" | sed 's/.*/if (c > &) s++;/'
    echo 'return 0; }'
}

# digests FIRST COUNT: front-end text with that many functions, whose hashes go up from FIRST.
digests() {
    for ((i = 0; i < $2; i++)); do printf '%s\n' "f$1-$i" $(($1 + i)) 1 1; done
}

SHORT=$(((1 << 60) - 100)) LONG=$((1 << 60))

# closed_loop RELEASE: IR PGO, front-end PGO and coverage. leap runs 210 times in the two runs.
closed_loop() {
    local cc=clang-$1 cov=llvm-cov-$(($1 < 22 ? $1 : 22)) level
    need_clang "$1"
    need "$cov"
    write_app
    link llvm-profdata
    for level in profile profile-instr; do
        $cc -O2 -f$level-generate app.c -o $level
        run_app $level 10 200
        ./llvm-profdata merge -o $level.profdata $level-{10,200}.profraw
        quietly "$cc" -O2 -Wprofile-instr-{missing,unprofiled,out-of-date} -mllvm -pgo-fix-entry-count=false \
            -f$level-use=$level.profdata -S -emit-llvm app.c
        entry_count main | is 2
        entry_count leap | is 210
        grep -q branch_weights app.ll
    done
    $cc -fprofile-instr-generate -fcoverage-mapping app.c -o covered
    run_app covered 10 200
    ./llvm-profdata merge -sparse -o covered.profdata covered-*.profraw
    quietly "$cov" export -format=lcov covered -instr-profile=covered.profdata >lcov
    grep -E '^FNDA:.*,(leap|main|never)$' lcov | sort | is FNDA:0,never FNDA:2,main FNDA:210,leap
}

# entry_count NAME: what app.ll says of the function whose symbol contains NAME.
entry_count() {
    local node
    node=$(grep -oP "^define .*@[^(]*$1[^(]*\(.*!prof !\K[0-9]+" app.ll)
    grep -oP "^!$node = .*function_entry_count\", i64 \K-?[0-9]+" app.ll
}

@test "clang 14 builds with PGO and coverage through a plain link" {
    closed_loop 14
}

@test "clang 19 builds with PGO and coverage through a plain link" {
    closed_loop 19
}

@test "clang 22 builds with PGO and coverage through a plain link" {
    closed_loop 22
}

@test "clang 23 builds with PGO and coverage through a plain link" {
    closed_loop 23
}

@test "rustc builds with PGO and coverage through a plain link" {
    need rustc llvm-cov-22
    link llvm-profdata
    save app.rs '#[inline(never)]' 'fn collatz(n: u64) -> u64 { if n % 2 == 0 { n / 2 } else { 3 * n + 1 } }' \
        'fn main() {' '    let mut n: u64 = std::env::args().nth(1).unwrap().parse().unwrap();' \
        '    while n != 1 { n = collatz(n); }' '}'
    rustc -O -Cprofile-generate app.rs -o pgo || skip "rustc lacks its profile runtime"
    run_app pgo 8 27 # which take 3 and 111 steps
    quietly ./llvm-profdata merge -o pgo.profdata pgo-*.profraw
    quietly rustc -O -Cprofile-use=pgo.profdata -Cllvm-args=-pgo-warn-missing-function --emit=llvm-ir app.rs
    entry_count collatz | is 114
    rustc -Cinstrument-coverage app.rs -o covered
    run_app covered 8 27
    quietly ./llvm-profdata merge -sparse -o covered.profdata covered-*.profraw
    llvm-cov-22 export -format=lcov covered -instr-profile=covered.profdata | contains '^FNDA:114,.*collatz'
}

@test "the version written is the highest that any input needs" {
    for pair in 5:5 7:7 8:7 9:11 10:12 11:13; do
        random-runs --version=${pair%:*} v${pair%:*}-
        written v${pair%:*}-1.profraw | is ${pair#*:}
    done
    written v8-1.profraw v9-1.profraw v5-1.profraw | is 11
    random-runs --version=8 --temporal temporal
    written temporal1.profraw | is 10
    random-runs --version=11 --uniform gpu
    written gpu1.profraw | is 14
    save small.txt f 24 1 1
    written small.txt | is 12
}

@test "each front-end program tells its compiler by its own hashes" {
    digests $SHORT 5 >new.txt
    digests $LONG 9 >old.txt
    quietly written new.txt | is 13
    quietly written old.txt | is 12
    quietly written old.txt new.txt | is 13
    quietly written old.txt new.txt --function="f$LONG-0" | is 13
    # An older clang has a short hash now and then, and one program may link the code of both.
    { cat old.txt && digests $SHORT 2; } | quietly written - | is 12
    { cat old.txt && digests $SHORT 14; } | quietly written - | is 13
    # rustc's hashes say nothing, whether long or short.
    sed 's/^f/_RNvC1a1f/' old.txt | cat - new.txt | quietly written - | is 13
    sed 's/^f/_RNvC1a1f/' new.txt | quietly written - | is 12
}

@test "a version that may be chance is told, and any way of naming the release settles it" {
    digests $SHORT 1 >few.txt
    warns 'version 13 is written.*--llvm-version.*--indexed-version' written few.txt | is 13
    for i in {1..9}; do digests $SHORT 1 | sed "1s/$/-$i/"; done | warns 'in doubt' written - | is 13
    quietly written --llvm-version=19 few.txt | is 12
    quietly written --llvm-version=22.1.8 few.txt | is 13
    quietly written --indexed-version=12 few.txt | is 12
    PROFKIT_LLVM_VERSION=21 quietly written few.txt | is 12
    PROFKIT_LLVM_VERSION=21 quietly written --llvm-version=23 few.txt | is 14
    PROFKIT_LLVM_VERSION='' warns 'in doubt' written few.txt | is 13
    PROFKIT_LLVM_VERSION=new fails 2 "PROFKIT_LLVM_VERSION takes a release.*'new'" profkit merge few.txt
    fails 2 'release of LLVM' profkit merge --llvm-version=1.85 few.txt
}

@test "a release in any link of a chain counts, also when the shell finds the first" {
    random-runs run
    mkdir bin store
    link store/llvm-profdata-18
    ln -s ../store/llvm-profdata-18 bin/llvm-profdata
    ln -s llvm-profdata bin/profdata
    for tool in llvm-profdata profdata; do
        PATH=$PWD/bin:$PATH PROFKIT_LLVM_VERSION=22 $tool merge run1.profraw -o out
        version_of out | is 11
    done
    bin/llvm-profdata merge --llvm-version=23 run1.profraw -o out
    version_of out | is 14
}

@test "a release gets its own version, unless that would change what the inputs mean" {
    random-runs --version=8 ir
    for pair in 14:7 15:8 16:9 17:10 18:11 19:12 21:12 22:13 23:14 30:14; do
        written --llvm-version=${pair%:*} ir1.profraw 2>/dev/null | is ${pair#*:}
    done
    random-runs --version=8 --front-end old
    written --llvm-version=22 old1.profraw | is 12
    random-runs --version=9 --front-end --bitmaps=0.5 of18
    written --llvm-version=22 of181.profraw | is 11
    random-runs --front-end --bitmaps=0.5 new
    fails 1 'ignores their counts' written --llvm-version=19 new1.profraw
    fails 1 'bitmaps of LLVM 18 wrongly' written of181.profraw new1.profraw
    grep -q 'on their own' .stderr
    written --llvm-version=14 --partial-merge new1.profraw | is 13
}

@test "a Rust run, or one of clang 19, does not make clang 22 ignore its functions" {
    need_clang 19
    need_clang 22
    branches 40 >app.c
    for release in 19 22; do
        clang-$release -fprofile-instr-generate -Dmain=run$release -Wl,--defsym=main=run$release app.c -o app
        LLVM_PROFILE_FILE=runs/$release.profraw ./app
    done
    save runs/rust.proftext _RNvCs1_3app4main $LONG 1 1
    written runs/19.profraw runs/rust.proftext | is 12
    profkit merge runs -o app.profdata
    clang-22 -fprofile-instr-use=app.profdata -Dmain=run22 -S -emit-llvm app.c
    entry_count run22 | is 1
}

@test "a small program of clang 19 that looks like one of 22 is settled by its binary" {
    need_binaries
    need_clang 19
    need llvm-cov-19
    branches 32 >app.c
    clang-19 -fprofile-instr-generate -fcoverage-mapping app.c -o app
    run_app app 1
    warns 'in doubt' written app-1.profraw | is 13
    quietly written --for-binary=app app-1.profraw | is 12
    quietly llvm-cov-19 report app -instr-profile=out >/dev/null
}

@test "profkit-fleet chooses the version that one merge chooses" {
    need parallel
    export PARALLEL_HOME=$PWD
    digests $SHORT 1 >few.txt
    digests $LONG 9 >old.txt
    random-runs --version=11 --uniform --runs=3 gpu
    for arguments in 'few.txt old.txt old.txt' 'old.txt old.txt few.txt --llvm-version=19' \
        'few.txt old.txt old.txt --indexed-version=12' 'old.txt old.txt old.txt --llvm-version=22' "$(echo gpu?.profraw)"; do
        read -ra words <<<"$arguments"
        profkit merge "${words[@]}" -o want
        profkit-fleet --fan-in=2 "${words[@]}" -o got
        cmp want got
    done
}

@test "a pseudo count reaches only the compilers that know it" {
    save ir.txt :ir hot 1 2 18446744073709551615 0 plain 1 1 5 warm 1 2 18446744073709551614 0
    quietly profkit merge --llvm-version=16 ir.txt -o out
    text out | is "$(text ir.txt)"
    warns 'LLVM before 16 would take a pseudo count' profkit merge --llvm-version=15 ir.txt -o out
    text out | is ':ir hot 1 2 18446744073709551615 18446744073709551615 plain 1 1 5'
    sed 1d ir.txt >front.txt
    fails 1 "clang's front end would take a pseudo count.* 2 records" profkit merge front.txt -o out
    warns . profkit merge --allow-loss=pseudo-counts front.txt -o out
    text out | is 'plain 1 1 5'
}

@test "clang 14 takes a supplemented function for hot or unknown, and never for 2^64 calls" {
    need_clang 14
    body=$(seq 0 12 | sed 's/.*/if (x \& (1 << &)) s += &;/')
    save app.c 'volatile int s;' "__attribute__((noinline)) void "{hot,warm}"(int x) { $body }" \
        'int main(int c, char **v) { for (int i = 0; i < 1000; i++) s++; if (c > 3) hot(c), warm(c); }'
    save samples.txt hot:100000:1000 ' 1: 100000' warm:50:50 ' 1: 50'
    clang-14 -O2 -fprofile-generate app.c -o app
    run_app app 1
    profkit merge app-1.profraw --supplement-instr-with-sample=samples.txt -o out
    quietly clang-14 -O2 -fprofile-use=out -S -emit-llvm app.c
    [ "$(entry_count hot)" -ge 1000 ]
    grep '^define .*@warm(' app.ll | contains -v '!prof'
}

@test "vtable counts go only to a release that reads them" {
    save in.txt f:2000:1000 ' 1: one:1000' '  0: 1000' '  0: vtables _ZTV1B:5' ' 2: two:1000' '  0: 1000' \
        g:100:1 ' 1: 100' ' 1: vtables _ZTV1A:100'
    profkit merge in.txt -o in.afdo
    for input in in.txt in.afdo; do
        quietly profkit merge --llvm-version=22 $input | diff - <(profkit merge in.txt)
        warns 'LLVM 21 cannot read vtable counts \(2 counts' profkit merge --llvm-version=21 $input -o old.afdo
        grep -v vtables in.txt | profkit merge - --extbinary | cmp - old.afdo
    done
    fails 2 'LLVM 19 cannot read' profkit merge --llvm-version=19 --extbinary-write-vtable-type-prof in.txt -o out
    need clang-19
    save f.c 'volatile int s;' 'static void one(int x) { s += x; }' 'void f(int x) {' 'one(x);' '}'
    clang-19 -O2 -gmlt -fprofile-sample-use=old.afdo -S -emit-llvm f.c -o app.ll
    entry_count f | is 1001
}

@test "binary ids go to a release that reads them, and else the loss is on record" {
    random-runs --version=8 run
    warns 'version 7 cannot hold the binary ids' profkit merge -v run1.profraw -o out
    quietly profkit merge --llvm-version=16 run1.profraw -o out
    diff <(ours show --binary-ids out | tail -n 1) <(ours show --binary-ids run1.profraw | tail -n 1)
}

@test "--for-binary keeps the instrumentation records of those builds, of any release" {
    need_binaries
    save one.c 'int shared(int x) { return x ? 1 : 2; }' 'int main(int c, char **v) { return shared(0) - 2; }'
    sed 's/x ? 1 : 2/x > 5 ? 0 : x ? 1 : 2/' one.c >two.c
    echo 'int extra(void) { return 1; }' >>two.c
    for release in 14 19 22; do
        need_clang $release
        for program in one two; do
            clang-$release -fprofile-instr-generate -s $program.c -o $program
            run_app $program 1
        done
        warns 'for-binary removed 2 of 4 records' text --for-binary=one {one,two}-1.profraw |
            is "$(text one-1.profraw | sed 's/^\(main [0-9]* 1\) 1/\1 2/')"
        quietly text --for-binary={one,two} {one,two}-1.profraw | is "$(text {one,two}-1.profraw)"
    done
    for way in binary debug-info; do
        clang-22 -g -fprofile-instr-generate -mllvm -profile-correlate=$way two.c -o correlated
        quietly text --for-binary=correlated two-1.profraw | is "$(text two-1.profraw)"
    done
    clang-22 -fprofile-generate -mllvm -pgo-temporal-instrumentation two.c -o timed
    run_app timed 1
    quietly text --for-binary=timed timed-1.profraw | is "$(text timed-1.profraw)"
    fails 1 'not instrumented' text --for-binary="$(command -v sed)" one-1.profraw
    fails 1 'missing: No such file' text --for-binary=missing one-1.profraw
}

@test "--for-binary settles conflicts of shape, whatever is heavier" {
    need_binaries
    need_clang 22
    save app.c 'int main(int c, char **v) { return c > 5 && v[1][0]; }'
    clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc app.c -o app
    run_app app 1
    read -r _ hash _ <<<"$(text app-1.profraw)"
    save longer.txt main "$hash" 4 9 9 9 9
    save wider.txt main "$hash" 3 9 9 9 '$2' 255 255
    fails 1 'for-binary=FILE' text app-1.profraw longer.txt
    warns 'removed 1 of 2' text --for-binary=app app-1.profraw longer.txt | is "$(text app-1.profraw)"
    warns 'bitmap size mismatch' text --for-binary=app app-1.profraw wider.txt |
        is "$(text app-1.profraw | sed 's/ 3 1 0 0 / 3 10 9 9 /')"
}

@test "--for-binary keeps the functions and inlinees whose checksums a build has" {
    need_binaries
    need clang-22
    save app.c 'volatile int s;' 'void g(int x) { while (x--) s++; }' 'void f(int x) { if (x) g(x); }' 'int main(void) {}'
    clang-22 -O2 -fpseudo-probe-for-profiling app.c -o app
    sum() {
        clang-22 -O2 -fpseudo-probe-for-profiling -S -emit-llvm app.c -o - | grep -oP "i64 \K\d+(?=, !\"$1\"})"
    }
    save new.txt f:30:1 ' 1: 10' ' 3: g:20' '  1: 20' "  !CFGChecksum: $(sum g)" " !CFGChecksum: $(sum f)"
    save old.txt f:900:9 ' 1: 900' ' !CFGChecksum: 5' gone:70:1 ' 1: 70' ' !CFGChecksum: 6'
    save half.txt f:500:0 ' 3: g:500' '  1: 500' '  !CFGChecksum: 7' " !CFGChecksum: $(sum f)"
    fails 1 'for-binary=FILE' profkit merge old.txt new.txt half.txt
    warns 'for-binary removed 2 of 3 functions and 98.0%' profkit merge --for-binary=app old.txt new.txt half.txt | diff new.txt -
    profkit merge --use-md5 --for-binary=app old.txt new.txt -o md5.afdo
    quietly profkit merge --for-binary=app --names-from=app md5.afdo | diff new.txt -
    fails 1 'result is empty' profkit merge --for-binary=app old.txt
    save lines.txt gone:70:1 ' 1: 70'
    warns 'keeps every record' profkit merge --for-binary=app lines.txt | diff lines.txt -
    fails 1 'has no pseudo probes' profkit merge --for-binary="$(command -v sed)" new.txt
}

@test "the stand-in tells the release that it stands in for, also after a command" {
    link llvm-profdata llvm-profdata-19 llvm-profgen-20
    release() { "$@" | grep -oP 'LLVM version \K\d+'; }
    release ./llvm-profdata --version | is 23
    release ./llvm-profdata-19 -version | is 19
    release ./llvm-profgen-20 --version | is 20
    PROFKIT_LLVM_VERSION=20 release profkit llvm-profdata --version | is 20
    for command in merge show overlap order; do release ./llvm-profdata-19 $command --version | is 19; done
    profkit merge --version | is "$(profkit --version)"
}

@test "the stand-in names every damaged input as llvm-profdata does" {
    random-runs run
    for size in 200 400 600; do head -c $size run1.profraw >cut$size.profraw; done
    named() { grep -oP 'warning: \K[^:]+\.profraw(?=: )' .stderr; }
    fails 1 'error: no profile can be merged' ours merge cut200.profraw run1.profraw cut[46]00.profraw -o out
    named | is cut{200,400,600}.profraw
    fails 1 'error: no profile can be merged' ours merge -failure-mode=all cut*.profraw -o out
    named | is cut{200,400,600}.profraw
    test ! -e out
    warns . ours merge -failure-mode=all ./*.profraw -o out
    named | is ./cut{200,400,600}.profraw
}

@test "to the stand-in, a named input must exist, but a folder may be empty or hold broken links" {
    mkdir empty full
    random-runs full/run
    ln -s nowhere full/broken
    ours merge full/run1.profraw -o want
    for mode in any all warn; do
        quietly ours merge -failure-mode=$mode empty full -o out
        cmp want out
        fails 1 'missing: No such file' ours merge -failure-mode=$mode full missing -o out
        fails 1 'broken: No such file' ours merge -failure-mode=$mode full full/broken -o out
        fails 1 'no input files' ours merge -failure-mode=$mode empty -o out
    done
}

@test "the stand-in lists hot functions as llvm-profdata does" {
    need llvm-profdata-22
    random-runs run
    profkit merge run1.profraw -o indexed
    for file in run1.profraw indexed; do
        for options in '' --topn=3 '--value-cutoff=900000 --detailed-summary' --showcs; do
            # shellcheck disable=SC2086 # a list of options
            diff <(ours show --hot-func-list $options $file) <(peer show --hot-func-list $options $file)
        done
    done
}
