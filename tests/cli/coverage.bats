#!/usr/bin/env bats
# export --format=lcov, and which functions of which binaries it takes.

load coverage

@test "lcov of a C program comes straight from raw files" {
    build_c app app.c
    run_app app 1 4 200
    index app-*.profraw
    their_lcov app >theirs.info
    quietly profkit export --format=lcov --binary=app app-*.profraw | diff - theirs.info
    profkit export --binary=app all.profdata -o ours.info.gz
    zcat ours.info.gz | diff - theirs.info
    grep -qx 'DA:5,0' theirs.info
}

@test "lcov of templates, lambdas and inline functions, whichever object comes first" {
    clang++-22 -std=c++17 "${COVER[@]}" -c first.cpp area.cpp
    for objects in 'first.o area.o' 'area.o first.o'; do
        # shellcheck disable=SC2086 # two words
        build_cpp app $objects
        run_app app 5
        index app-5.profraw
        profkit export --binary=app app-5.profraw | tee ours.info | diff - <(their_lcov app)
        grep -qx 'FNDA:5,_Z4signi' ours.info
        grep -qx 'FNDA:0,_Z6unusedi' ours.info
    done
}

@test "lcov and figures of a Rust program" {
    need rustc
    cat >app.rs <<'EOF'
macro_rules! halve { ($n:expr) => { if $n > 1 { $n / 2 } else { 1 } } }
fn larger<T: PartialOrd>(a: T, b: T) -> T { if a > b { a } else { b } }
fn unused<T>(x: T) -> T { x }
fn collatz(n: u64) -> u64 {
    match n % 2 {
        0 => halve!(n),

        _ => 3 * n + 1,
    }
}
fn main() {
    let mut n: u64 = std::env::args().nth(1).unwrap().parse().unwrap_or_else(|_| 1);
    while n != 1 {
        n = collatz(larger(n, 1));
    }
    larger(1.0, 2.0);
}
EOF
    rustc -Awarnings -Cinstrument-coverage app.rs -o app
    run_app app 8 27
    index app-*.profraw
    profkit export --binary=app app-*.profraw | diff - <(their_lcov app)
    profkit show --binary=app all.profdata --format=json | figures | diff - <(cov export app | figures)
    # Its regions leave gaps, which are still lines of the function.
    profkit show --binary=app all.profdata --source --function='"collatz"' | contains -x ' *7'
}

@test "programs of clang 14 and 19 get the lcov of their own llvm-cov" {
    for release in 14 19; do
        need_clang $release
        need llvm-cov-$release
        clang++-$release -std=c++17 "${COVER[@]}" first.cpp area.cpp -o app
        run_app app 2 5
        llvm-profdata-$release merge app-*.profraw -o all.profdata
        profkit export --binary=app app-*.profraw | tee ours.info | diff - <(their_lcov app)
        # They list a branch once for each copy.
        llvm-cov-$release export -format=lcov app -instr-profile=all.profdata | grep -v ^BRDA |
            diff - <(grep -v ^BRDA ours.info)
    done
}

@test "clang 23's decision within a decision is counted" {
    need_clang 23
    save nest.c 'int id(int x) { return x; }' 'int f(int n) { return n & 1 && id(n & 2 || n & 4) && n & 8; }' \
        'int main(int argc, char **argv) { for (int n = 0; n < 16; n++) f(argv[1][0] == 49 ? n : n | 2); }'
    clang-23 "${COVER[@]}" -fcoverage-mcdc nest.c -o nest
    run_app nest 0 1
    profkit show --binary=nest nest-1.profraw | contains 'MC/DC  *5 of 5 '
    # With "n & 2" always true, neither it, nor "n & 4", nor the call decides anything.
    profkit show --binary=nest nest-0.profraw | contains 'MC/DC  *2 of 5 '
}

@test "one-byte counters, and counters whose records stay in the binary" {
    build_c app app.c -mllvm -enable-single-byte-coverage
    run_app app 1 4
    index app-*.profraw
    profkit export --binary=app app-*.profraw | diff - <(their_lcov app)
    build_c app app.c -mllvm -profile-correlate=binary
    run_app app 1 4
    index --binary-file=app app-*.profraw
    profkit export --binary=app --binary-file=app app-*.profraw | diff - <(their_lcov app)
}

# bats test_tags=threads
@test "several binaries and a library, from raw files, an indexed file and a folder" {
    clang++-22 -std=c++17 "${COVER[@]}" -c -fPIC first.cpp second.cpp area.cpp
    build_cpp libarea.so -shared area.o
    build_cpp first first.o area.o
    build_cpp second second.o ./libarea.so
    run_app first 2 5 7
    run_app second 0 1
    index ./*.profraw
    mkdir -p runs/deeper
    mv first-2.profraw runs
    mv second-1.profraw runs/deeper
    llvm-profdata-22 merge first-5.profraw second-0.profraw -o some.profdata
    their_lcov first -object second -object libarea.so >theirs.info
    for threads in 1 5; do
        quietly profkit export -j$threads --binary={first,second,libarea.so} runs some.profdata first-7.profraw |
            diff - theirs.info
    done
    grep -qx 'FNDA:15,_Z4areai' theirs.info
}

@test "objects and archives are binaries, even with a member that has no mapping" {
    clang++-22 -std=c++17 "${COVER[@]}" -c first.cpp area.cpp
    clang-22 -c app.c -o plain.o
    build_cpp first first.o area.o
    run_app first 5
    index first-5.profraw
    cp area.o an-object-with-a-long-name.o
    ar rcs libarea.a plain.o macros.h an-object-with-a-long-name.o
    their_lcov first.o -object area.o >theirs.info
    quietly profkit export --binary=first.o --binary=libarea.a first-5.profraw | diff - theirs.info
    for size in -9 -"$(($(wc -c <area.o) + 20))"; do
        head -c "$size" libarea.a >cut.a
        fails 1 'cut\.a.*truncated' profkit export --binary=cut.a first-5.profraw
    done
    ar rcsT thin.a area.o
    fails 1 'thin\.a: a thin archive' profkit export --binary=thin.a first-5.profraw
    build_cpp lto.o -flto -c area.cpp
    ar rcS liblto.a first.o lto.o
    fails 1 'liblto\.a\(lto\.o\): bitcode' profkit export --binary=liblto.a first-5.profraw
    fails 1 'lto\.o: bitcode' profkit export --binary=lto.o first-5.profraw
}

@test "--binaries-from takes the builds that ran, and refuses to lack one" {
    mkdir -p build/a build/b runs
    build_c app app.c -Wl,--build-id
    build_cpp first first.cpp area.cpp -Wl,--build-id
    build_cpp build/second second.cpp area.cpp -Wl,--build-id
    run_app app 4
    run_app first 5
    mv ./*.profraw runs
    cp app first build/b
    objcopy -R __llvm_covfun -R __llvm_covmap app build/a/stripped
    index runs
    quietly profkit export --binaries-from=build runs | diff - <(their_lcov app -object first)

    rm build/b/app
    fails 1 "build has no binary.* build id $(readelf -n app | awk '/Build ID/ { print $3 }')" \
        profkit export --binaries-from=build runs -o ours.info
    [ ! -e ours.info ]
    warns 'build id' profkit export --binaries-from=build --allow-loss=missing-binary runs | diff - <(their_lcov first)
    quietly profkit export --binaries-from=build --binary=app runs | diff - <(their_lcov app -object first)

    build_c app app.c -Wl,--build-id=none
    run_app app 4
    fails 1 'app-4.profraw, which has no build id' profkit export --binaries-from=build runs app-4.profraw
}

@test "a binary that has changed is refused; allowed, it loses only that function" {
    build_c app app.c
    run_app app 200
    index app-200.profraw
    sed -i 's/x = 0;/while (x) x--;/' app.c
    build_c app app.c
    for command in export show 'export --format=cover-set' 'diff all.profdata'; do
        # shellcheck disable=SC2086 # several words
        fails 1 "app does not match.*'step' has another hash" profkit $command --binary=app app-200.profraw -o out
        [ ! -e out ]
    done
    warns step profkit export --allow-loss=mismatch --binary=app app-200.profraw | diff - <(their_lcov app)
    quietly profkit export --no-function=step --binary=app app-200.profraw | contains FNDA:200,app.c:leap
}

@test "too few counters are a mismatch, and so is a hash that llvm-cov takes for another class" {
    build_c app app.c
    run_app app 4
    hash=$(peer merge --text --function=step app-4.profraw | sed -n '/Func Hash/{n;p}')
    save few step "$hash" 1 4
    save class step "$(python3 -c "print($hash ^ 1 << 60)")" 1 4
    fails 1 "'step' has too few counters" profkit export --binary=app few
    fails 1 "'step' has another hash" profkit export --binary=app class
    for profile in few class; do
        index $profile
        warns "1 functions have mismatched data.*'step' of app" alike report app -instr-profile=all.profdata
    done
}

@test "the main of a program that never ran is not a mismatch, and is not hidden" {
    build_c app app.c
    build_cpp second second.cpp area.cpp
    run_app app 4
    quietly profkit export --binary=app --binary=second app-4.profraw >ours.info
    sed -n '/^SF:.*second.cpp/,/^end/p' ours.info | grep -E '^(FNDA|LH|LF)' | is FNDA:0,main LF:5 LH:0
    fails 1 "second does not match.*'main'" profkit export --binary=second app-4.profraw
}

@test "a function that only another program has the code of is no mismatch" {
    build_cpp idle idle.cpp
    build_cpp second second.cpp area.cpp
    run_app idle 0
    run_app second 0 1
    index ./*.profraw
    quietly profkit export --binary=idle ./*.profraw | diff - <(their_lcov idle)
    # Where it ran nowhere, it counts as it would with a sparse profile.
    quietly profkit export --binary=idle ./*-0.profraw | contains -x FNDA:0,_Z4signi
    quietly profkit llvm-cov report idle -object second -instr-profile=all.profdata
}

@test "a binary without a mapping is named, and is an error if there is no other" {
    build_c app app.c
    clang-22 app.c -o plain
    clang-22 -fprofile-instr-generate app.c -o counters-only
    run_app app 4
    index app-4.profraw
    for binary in plain counters-only macros.h absent; do
        fails 1 $binary profkit export --format=lcov --binary=$binary app-4.profraw -o ours.info
        [ ! -e ours.info ]
        fails 1 $binary profkit llvm-cov export $binary -instr-profile=all.profdata
    done
    warns 'plain: has no coverage mapping' profkit export --binary=plain --binary=app app-4.profraw |
        diff - <(their_lcov app)
}

@test "large counts stay whole, none is negative, and an unused copy hides nothing" {
    cat >pick.c <<'EOF'
int main(int argc, char **argv) {
    if (argc > 2)
        return 1;
    return 0;
}
EOF
    build_c pick pick.c
    run_app pick 1
    hash=$(peer merge --text pick-1.profraw | sed -n '/Func Hash/{n;p}')
    rows() {
        save counts main "$hash" 2 "$@"
        profkit export --binary=pick counts | grep -E '^(DA:4|BRDA)'
    }
    rows 12884901888 4294967296 | is DA:4,8589934592 BRDA:2,0,0,4294967296 BRDA:2,0,1,8589934592
    rows 5 7 | is DA:4,0 BRDA:2,0,0,7 BRDA:2,0,1,0
    rows 18446744073709551613 1 | is DA:4,18446744073709551612 BRDA:2,0,0,1 BRDA:2,0,1,18446744073709551612

    build_cpp idle idle.cpp
    build_cpp second second.cpp area.cpp
    run_app second 0
    index --sparse second-0.profraw
    profkit export --binary=idle --binary=second all.profdata | sed -n '/^SF:.*shapes.h/,/^end/p' | sort |
        diff - <(their_lcov second -object idle shapes.h | sort)
}

@test "--ignore-filename-regex leaves files out, and patterns choose functions" {
    build_cpp first first.cpp area.cpp
    run_app first 5
    index first-5.profraw
    profkit export --binary=first --ignore-filename-regex={'\.h$',area,} all.profdata |
        diff - <(their_lcov first first.cpp)
    profkit export --binary=first --demangle --function='"^larger<"' --function=_ZL5locali \
        --no-function='"long"' all.profdata | grep ^FNDA | sort |
        is FNDA:5,_Z6largerIiET_S0_S0_ FNDA:5,area.cpp:_ZL5locali FNDA:5,first.cpp:_ZL5locali
    profkit export --binary=first --namespace=Box all.profdata | grep -c ^FNDA | is 2
    fails 1 'result is empty' profkit export --binary=first --ignore-filename-regex=. all.profdata
    fails 2 'bad regular expression' profkit export --binary=first --ignore-filename-regex='(' all.profdata
    fails 3 nosuch profkit export --binary=first --no-function=nosuch --require-match all.profdata
}

@test "profiles that coverage cannot use are refused, or skipped on request" {
    build_c app app.c
    run_app app 4
    head -c 100 app-4.profraw >cut.profraw
    : >killed.profraw
    save ir :ir main 1 1 1
    profkit export --binary=app app-4.profraw >whole.info
    fails 1 'cut.profraw' profkit export --binary=app app-4.profraw cut.profraw
    warns 'skipped' profkit export --binary=app --failure-mode=all ./*.profraw | diff - whole.info
    fails 1 'killed.profraw.*empty' profkit export --binary=app killed.profraw
    mkdir no-runs
    fails 1 'no-runs.*empty' profkit show --binary=app --min-lines=80 no-runs
    fails 1 'absent: No such' profkit show --binaries-from=. absent
    fails 1 'ir: has the IR counters' profkit export --binary=app ir
    fails 1 'sample profile' profkit export --format=lcov --binary=app "$TOP/tests/data/app.txt"
    fails 2 '--binary' profkit export --format=lcov app-4.profraw
    fails 2 '--base' profkit export --binary=app --base=app-4.profraw app-4.profraw
}

@test "a line break in a path starts no row of lcov" {
    mkdir $'a\nDA:1,1'
    cp app.c macros.h a?DA*
    build_c app a?DA*/app.c
    run_app app 4
    profkit export --binary=app app-4.profraw | grep -m1 ^SF | contains '/a\\x0aDA:1,1/app.c$'
}

@test "a damaged or cyclic mapping is an error that names the binary" {
    while read -r flaw cause; do
        "$BATS_TEST_DIRNAME/random-mappings" 1 "$flaw"
        fails 1 "^profkit: 0\.o: __llvm_covfun, offset 0x[0-9a-f]+: .*$cause" profkit export --binary={1,0}.o 0.proftext
    done <<'EOF'
cyclic-expression is cyclic, in the function 'flawed'
cyclic-expansion expansions are cyclic
expanded-twice expanded twice
cyclic-decision decision are cyclic
no-regions has no regions
no-path path index 9
no-expression no expression 0
backwards ends before it starts
endless past the limit of 16777216
truncated 9 items cannot fit
EOF
}

@test "a source path past the limit is refused" {
    build_c app app.c -fcoverage-compilation-dir="/$(printf %065536d 0)"
    LLVM_PROFILE_FILE=run.profraw ./app 1
    fails 1 '^profkit: app: .*longer than the limit of 64 KiB' profkit export --binary=app run.profraw
}

@test "the manual's tutorial runs as it is written" {
    need genhtml
    mkdir bin src tests
    ln -s "$(command -v clang-22)" bin/clang
    save src/sign.c 'int sign(int x) {' '    if (x < 0)' '        return -1;' '    return x > 0;' '}'
    save tests/unit.c 'int sign(int);' 'int main(void) { return sign(0); }'
    save tests/smoke.c 'int sign(int);' 'int main(int argc, char **argv) { return argc > 1 ? sign(-1) + 1 : 0; }'
    sed -n '/^\.Sh TUTORIAL/,/^\.Sh OPTIONS/{/^\.Bd/,/^\.Ed/{/^\./d; /RUSTFLAGS\|cargo/d; p}}' \
        "$TOP/man/profkit-coverage.7" | sed "s/\\\\(aq/'/g; s/\\\\e/\\\\/" >tutorial
    PATH=$PWD/bin:$PATH bash -e tutorial >out
    grep -qx LH:4 coverage.info
    grep -q 'sign\.c' html/src/index.html
    grep -qx ">  0  3          return -1;" out
    grep -qx "    covered  $PWD/src/sign.c:3" out
    grep -q '3 fitting, 0 changed' out
}
