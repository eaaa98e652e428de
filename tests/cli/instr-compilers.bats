#!/usr/bin/env bats
# Real compilers write the raw profiles, and then judge what profkit made of them.

load instr

@test "llvm-cov reports the same C coverage, MC/DC included" {
    need_clang 22
    need llvm-cov-22 llvm-profdata-22
    write_app
    clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc app.c -o app
    run_app app 1 4 200
    profkit merge --sparse ./*.profraw -o ours
    peer merge --sparse ./*.profraw -o peer
    same_to_peer ours peer
    for p in ours peer; do llvm-cov-22 show --show-mcdc --show-branches=count app -instr-profile=$p >$p.txt; done
    grep -q 'MC/DC Coverage' ours.txt
    diff ours.txt peer.txt
}

@test "llvm-cov reports the same Rust coverage, and rustc rebuilds from its own runs" {
    need rustc llvm-cov-22 llvm-profdata-22
    save app.rs 'fn collatz(n: u64) -> u64 { if n % 2 == 0 { n / 2 } else { 3 * n + 1 } }' \
        'fn main() {' '    let mut n: u64 = std::env::args().nth(1).unwrap().parse().unwrap();' \
        '    while n != 1 { n = collatz(n); }' '}'
    rustc -Cinstrument-coverage app.rs -o app || skip "rustc lacks its profile runtime"
    run_app app 8 27
    peer merge -sparse app-*.profraw -o peer || skip "rustc is not of llvm-profdata's time"
    ours merge -sparse app-*.profraw -o ours
    for p in ours peer; do llvm-cov-22 export --format=lcov app -instr-profile=$p >$p.txt; done
    grep -q '^FNDA:114,' ours.txt
    diff ours.txt peer.txt

    rustc -O -Cprofile-generate app.rs -o pgo
    run_app pgo 27 97
    profkit merge pgo-*.profraw -o pgo.profdata
    quietly rustc -O -Cprofile-use=pgo.profdata -Cllvm-args=-pgo-warn-missing-function --emit=llvm-ir app.rs
    grep -q branch_weights app.ll
}

@test "a test program without functions does not stop the merge of a suite" {
    need rustc
    save limits.rs 'pub const LIMIT: u32 = 8;'
    save sums.rs 'pub fn double(n: u32) -> u32 { 2 * n }' '#[test]' 'fn doubles() { assert_eq!(double(2), 4); }'
    for crate in limits sums; do
        rustc -Cinstrument-coverage --test $crate.rs || skip "rustc lacks its profile runtime"
        LLVM_PROFILE_FILE=runs/$crate.profraw ./$crate
    done
    test -s runs/limits.profraw
    [ "$(text runs)" = "$(text runs/sums.profraw)" ]
}

@test "clang optimises alike with either tool's profile, through both rounds of CS-PGO" {
    need_clang 22
    need llvm-profdata-22
    write_app
    clang-22 -O2 -fprofile-generate app.c -o app
    run_app app 3000 50000
    profkit merge app-*.profraw -o ours1
    peer merge app-*.profraw -o peer1
    clang-22 -O2 -fprofile-use=ours1 -fcs-profile-generate app.c -o cs
    run_app cs 20000
    profkit merge ours1 cs-20000.profraw -o ours2
    peer merge peer1 cs-20000.profraw -o peer2
    for p in ours1 ours2 peer1 peer2; do clang-22 -Werror -O2 -fprofile-use=$p -S -emit-llvm app.c -o $p.ll; done
    grep -q 'icmp eq ptr .*@twice' ours1.ll
    grep -q CSInstrProf ours2.ll
    diff ours1.ll peer1.ll
    diff ours2.ll peer2.ll
}

@test "a program too small to tell its compiler by its hashes suits each" {
    save tiny.c 'int main(int argc, char **argv) { if (argc > 5) return 1; return 0; }'
    for release in 14 19 22; do
        need_clang $release
        clang-$release -O2 -fprofile-instr-generate tiny.c -o tiny
        run_app tiny 10 200
        quietly profkit merge tiny-*.profraw -o out.profdata
        quietly clang-$release -O2 -Wprofile-instr-{missing,unprofiled} -fprofile-instr-use=out.profdata -S -emit-llvm tiny.c
        grep -q 'function_entry_count", i64 2}' tiny.ll
    done
}

@test "the runs of an old clang convert as its own llvm-profdata converts them" {
    need_clang 14
    need llvm-profdata-14
    write_app
    clang-14 -fprofile-generate app.c -o app
    run_app app 10 200
    diff <(profkit merge app-*.profraw) <(llvm-profdata-14 merge --text -j 1 app-*.profraw)
}

@test "each way of instrumenting converts as llvm-profdata converts it" {
    need_clang 22
    need llvm-profdata-22
    write_app
    for flags in '-mllvm -pgo-instrument-entry' '-mllvm -pgo-instrument-loop-entries' \
        '-mllvm -pgo-block-coverage' '-mllvm -pgo-function-entry-coverage' \
        '-mllvm -pgo-temporal-instrumentation' '-mllvm -enable-name-compression=false' \
        '-mllvm -pgo-block-coverage -mllvm -pgo-temporal-instrumentation'; do
        # shellcheck disable=SC2086 # a list of options
        clang-22 -fprofile-generate $flags app.c -o app
        rm -f app-200.profraw
        run_app app 200
        for tool in ours peer; do $tool merge app-200.profraw -o $tool.out; done
        cmp ours.out peer.out
    done
}

@test "clang knows only the functions that filter kept" {
    need_clang 22
    write_app
    clang-22 -fprofile-instr-generate app.c -o app
    run_app app 100
    profkit filter --no-function=leap app-100.profraw -o out.profdata
    clang-22 -fprofile-instr-use=out.profdata -S -emit-llvm app.c
    grep -q 'define .*@negate(.*!prof' app.ll
    grep 'define .*@leap(' app.ll | contains -v '!prof'
}

@test "records are taken from the debug information or the sections of a binary" {
    need_binaries
    need_clang 22
    need llvm-profdata-22
    write_app
    for pair in debug-info:debug-info binary:binary-file; do
        clang-22 -g -fprofile-generate -mllvm -disable-vp -mllvm -profile-correlate="${pair%:*}" \
            -Wl,--build-id=0xabcdef01 app.c -o app
        rm -f app-*.profraw
        run_app app 10 200
        for tool in ours peer; do $tool merge "--${pair#*:}=app" app-*.profraw -o $tool.out; done
        cmp ours.out peer.out
        if command -v parallel >/dev/null; then
            PARALLEL_HOME=$PWD quietly profkit-fleet --fan-in=2 "--${pair#*:}=app" app-{10,200,10}.profraw >fleet.txt
            profkit merge "--${pair#*:}=app" app-{10,200,10}.profraw | cmp - fleet.txt
        fi
        install -D app store/.build-id/ab/cdef01.debug
        ours merge --correlate="${pair%:*}" --debug-file-directory=store app-*.profraw -o ours.out
        cmp ours.out peer.out
        fails 1 'does not use the network' ours merge --correlate="${pair%:*}" --debuginfod app-10.profraw -o out
        [ "${pair%:*}" = binary ] || diff <(ours show --debug-info=app) <(peer show --debug-info=app)
    done
}

@test "with a link first on the PATH, CMake builds with PGO" {
    need_clang 22
    need cmake
    write_app
    mkdir bin
    ln -s "$(command -v profkit)" bin/llvm-profdata
    cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.13)
project(app C)
find_program(PROFDATA llvm-profdata REQUIRED)
add_executable(train app.c)
target_compile_options(train PRIVATE -fprofile-generate=runs)
target_link_options(train PRIVATE -fprofile-generate=runs)
add_custom_target(profile COMMAND train 10 COMMAND train 200
    COMMAND ${PROFDATA} merge -output=app.profdata runs)
add_executable(app app.c)
target_compile_options(app PRIVATE -Werror -fprofile-use=app.profdata)
add_dependencies(app profile)
EOF
    PATH=$PWD/bin:$PATH cmake -S . -B build -DCMAKE_C_COMPILER=clang-22 >/dev/null
    grep -q "PROFDATA.*=$PWD/bin/llvm-profdata" build/CMakeCache.txt
    cmake --build build >/dev/null
    build/app 5
    bin/llvm-profdata show --topn=1 build/app.profdata | contains 'max count = 210$'
}
