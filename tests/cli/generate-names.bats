#!/usr/bin/env bats
# Names and line offsets where the symbol, DWARF and the compiler disagree. closed-loop.bats has the
# compilers judge more of them.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
    cat >twins.c <<'END'
volatile long sink;
__attribute__((noinline)) long hot(long i) {
  return i % 3 ? sink : i;
}


__attribute__((noinline)) long unused(long i) {
  return i % 3 ? sink : i;
}
int main(int argc, char **argv) {
  if (argc > 5) sink = unused(argc);
  for (long i = 0; i < 30000; i++) sink += hot(i);
}
END
}

# hottest_loop GCC-ARGUMENT...: the greatest count that GCC gives a loop, as a percentage of the
# hottest line of w.gcov.
hottest_loop() {
    "$@" -c -fauto-profile=w.gcov -fdump-ipa-afdo-details-blocks
    local hottest
    hottest=$(profkit merge w.gcov | awk '/^ / && $2 + 0 > m { m = $2 } END { print m }')
    grep -ho 'loop depth 1, count [0-9]*' ./*.afdo | awk -v hottest="$hottest" \
        '$5 > m { m = $5 } END { print int(100 * m / hottest) }'
}

@test "GCC sees a hot loop as hot when part of its line never runs" {
    cat >loop.c <<'END'
#include <stdio.h>
volatile long sink;
__attribute__((noinline)) long work(long n) {
  long s = 0;
  for (long i = 0; i < n; i++) {
    s += i * i ^ sink; if (s == 42424242) printf("%ld\n", i);
  }
  return s;
}
int main(int argc, char **argv) { sink = work(argc * 200000); }
END
    gcc -O2 -g loop.c -o w
    record w -- ./w
    profkit generate --binary=w w.data --leading-ip-only --gcov-version="$(gcov_version)" -o w.gcov
    profkit merge w.gcov | grep -E '^ 3\.[0-9]+: 0$'
    test "$(hottest_loop gcc -O2 -g loop.c)" -ge 50
}

@test "a GCC clone with a cold part has its entries and its callers, and clones add up" {
    cat >clone.c <<'END'
#include <stdlib.h>
volatile long sink;
static __attribute__((noinline)) void step(long i, int k) {
  if (i < 0) abort();
  sink += i * k;
}
int main(void) {
  for (long i = 0; i < 30000; i++) step(i + sink % 2, 3);
  for (long i = 0; i < 30000; i++) step(i + sink % 2, 5);
}
END
    gcc -O3 -g -fipa-cp-clone --param ipa-cp-eval-threshold=1 clone.c -o w
    test "$(nm w | grep -c 'step.constprop.[01]$')" = 2
    record w -- ./w
    profkit generate --binary=w w.data -o w.txt
    test "$(grep -cE ' step:[1-9][0-9]{3,}$' w.txt)" = 2
    # The line ran once for each entry, but for the branches at the ends of the stacks.
    awk -F: '$1 == "step" { head = $3; own = 1; next } /^[^ ]/ { own = 0 }
             own && $1 == " 2" { line = $2 } END { exit !(line > 0.9 * head && line <= head) }' w.txt
}

@test "a folded function keeps its probes" {
    need clang-22 ld.lld-22
    clang-22 -O2 -g -fpseudo-probe-for-profiling -ffunction-sections -fuse-ld=lld -Wl,--icf=all twins.c -o w
    record w -- ./w
    profgen
    grep '^hot:' want.txt
    profkit generate --binary=w w.data | diff - want.txt
}

@test "a folded function gets the lines of the function that it is named after" {
    need ld.gold
    gcc -O2 -g -fno-ipa-icf -ffunction-sections -fuse-ld=gold -Wl,--icf=all twins.c -o w
    test "$(nm w | awk '/ (hot|unused)$/ { print $1 }' | uniq | wc -l)" = 1
    record w -- ./w
    profkit generate --binary=w w.data | sed -n '/^\(hot\|unused\):/,/^main/p' >got.txt
    grep -E '^ 1(\.[0-9]+)?: [1-9]' got.txt
    lacks '^ ([3-9]|[0-9]{2,})[.:]' got.txt
}

@test "a specialised clone is a call target under its function's name" {
    need clang-22
    clang-22 "${LINES_FLAGS[@]}" -O3 -mllvm -force-specialization -fpseudo-probe-for-profiling \
        "$TOP/tests/constructs/constructs.c" -o w
    nm w | grep specialized.1
    record w -- ./w 50
    profgen
    profkit generate --binary=w w.data | diff - want.txt
}

@test "functions that gold discarded take no samples" {
    need ld.gold
    echo 'volatile long z;' >dead.c
    for i in {1..80}; do echo "void dead$i(void) { for (int i = 0; i < 9; i++) z += $i * z; }"; done >>dead.c
    gcc -O2 -g -fuse-ld=gold -Wl,--gc-sections dead.c twins.c -o w
    record w -- ./w
    profkit generate --binary=w w.data --fill-zero-for-all-funcs >got.txt
    lacks '^dead' got.txt
    grep -E '^main:[1-9]' got.txt
    grep -E '^(hot|unused):[1-9]' got.txt
}

@test "clang's line tables alone give no offsets, and the share and the option are told" {
    need clang-22
    write_two_loops
    clang-22 -O2 -gline-tables-only two.c -o w
    record w -- ./w
    fails 1 'build with -fdebug-info-for-profiling' profkit generate --binary=w w.data
    # With inlinees and calls of the library, DWARF has entries, and some of those have lines.
    clang-22 -O2 -gline-tables-only "$TOP/tests/constructs/constructs.c" -D'noinline=always_inline' -o w
    record w -- ./w 100
    fails 1 'build with -fdebug-info-for-profiling' profkit generate --binary=w w.data
    # Only the file with left, which has nine tenths of the samples, lacks the option.
    sed -n '1,5p' two.c >left.c
    sed '1s/^/extern /; 2,5c void left(long);' two.c >rest.c
    clang-22 -O1 -gline-tables-only -c left.c
    clang-22 "${LINES_FLAGS[@]}" -O1 left.o rest.c -o w
    record w -- ./w
    for option in --leading-ip-only=false --leading-ip-only; do
        warns 'left out (89|90)\..% of its samples.*-fdebug-info-for-profiling' \
            profkit generate --binary=w w.data $option -o got.txt
        grep 'whose first line is unknown' .stderr
        record_names <got.txt | grep -v main | is right
    done
}

@test "a lambda that GCC inlined has offsets from its own line, or is told to lack them" {
    cat >lambda.cc <<'END'
volatile long sink;

int main(int argc, char **) {
  auto step = [&](long n) {

    for (long i = 0; i < n; i++)
      sink = sink + i;
  };
  for (int round = 0; round < 100; round++)
    step(argc * 1000);
}
END
    g++ -O2 -g lambda.cc -o w
    record w -- ./w
    profkit generate --binary=w w.data | grep -E '^  [0-9.]+: [1-9][0-9]{3}' | cut -c3 | uniq | is 2 3
    g++ -O2 -g1 lambda.cc -o w
    record w -- ./w
    fails 1 'nothing was written: .*with -g;' profkit generate --binary=w w.data -o got.txt
}

@test "stale counts the records that the compiler would not find, and repair renames them" {
    need clang++-22
    clang++-22 -std=c++20 "${LINES_FLAGS[@]}" "$TOP/tests/constructs/constructs.cpp" -o w
    printf '%s\n' _Z13hot_coroutinel.resume:600:9 ' 3: 600' _ZL12hot_overloadl.llvm.7:300:9 ' 3: 300' \
        _Z13hot_coroutinel:100:1 ' 3: 100' >old.txt
    fails 3 '^profkit: 90% of the total is stale' profkit stale --binary=w --max-stale=0 --repair=new.txt old.txt
    is _Z13hot_coroutinel:700:10 ' 3: 700' _ZL12hot_overloadl:300:9 ' 3: 300' <new.txt
    profkit stale --binary=w --max-stale=0 new.txt
}

@test "a function that clang makes up counts its lines from 0, as clang does" {
    need clang++-22
    cat >init.cc <<'END'
volatile long sink;
struct Table {
  Table() { for (long i = 0; i < 200000; i++) sink = sink + i; }
} table;
int main() {}
END
    clang++-22 "${LINES_FLAGS[@]}" init.cc -o w
    record w -- ./w
    profkit generate --binary=w w.data 2>.stderr | grep -E '^_GLOBAL__sub_I_init:[1-9]'
    lacks 'first line' .stderr
}
