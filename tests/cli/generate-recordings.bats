#!/usr/bin/env bats
# Recordings as machines and people really make them, each against the plain form of the same.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
    write_two_loops
}

record_two_loops() {
    cc -O1 -g -fno-omit-frame-pointer -Wl,--build-id two.c -o w
    record w -- ./w
    profkit generate --binary=w w.data -o want.txt
}

@test "perf script text that went through an editor or a wrapper" {
    build_workload
    record w --call-graph -- ./w 100
    profkit generate --binary=w w.script -o want.txt
    grep '^\[.* @ ' want.txt
    for width in 1 2 8; do expand -t $width w.script | profkit generate --binary=w - | diff - want.txt; done
    awk 'NR % 7 == 0 { print "  # a note" } { print }' w.script | profkit generate --binary=w - | diff - want.txt
    { echo 'This perf is a wrapper.' && cat w.script && printf '%s\n' Warning: 'Lost 2 chunks!'; } >banner.script
    warns 'banner.script:1: .*wrapper.*skipped 3' profkit generate --binary=w banner.script -o got.txt
    diff got.txt want.txt
    profkit show banner.script | grep 'perf script'
    awk 'NR % 9 == 0 { print "not a line of perf" } { print }' w.script >mixed.script
    fails 1 'mixed.script:9: .*too many' profkit generate --binary=w mixed.script
}

@test "a thread's name is not taken for anything else" {
    cat >named.c <<'END'
#include <sys/prctl.h>
volatile long sink;
int main(int argc, char **argv) {
  while (--argc) {
    prctl(PR_SET_NAME, argv[argc]);
    for (long i = 0; i < 5000000; i++)
      sink += i;
  }
}
END
    cc -O1 -g -Wl,--build-id named.c -o w
    sample w ./w 'tmux: server' '#1 worker' 0x1/0x2 PERF_RECORD_X '1.5: 77 [3]' dead '' 'ééééééééé'
    profkit generate --binary=w w.data -o want.txt
    perf script -i w.data --show-mmap-events | profkit generate --binary=w - | diff - want.txt
}

@test "the folder of perf record --threads is one recording, compressed or not" {
    cc -O1 -g -Wl,--build-id two.c -o w
    for option in --no-inherit -z; do
        rm -rf w.data
        sample w --threads $option ./w long
        profkit generate --binary=w w.data -o got.txt
        perf script -i w.data --show-mmap-events | profkit generate --binary=w - | diff - got.txt
    done
    profkit show w.data/ | grep cpu-clock
    mkdir all
    mv w.data all
    profkit generate --binary=w all | diff - got.txt
    rm all/w.data/data.*
    fails 1 'only the header' profkit generate --binary=w all/w.data/data
}

@test "code that is moved onto anonymous pages still counts" {
    cat >huge.c <<'END'
#include <string.h>
#include <sys/mman.h>
volatile long sink;
static char copy[4096];
__attribute__((noinline, aligned(4096))) void hot(long n) {
  for (long i = 0; i < n; i++)
    sink += i;
}
__attribute__((aligned(4096))) int main(void) {
  memcpy(copy, hot, 4096);
  mmap(hot, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  memcpy(hot, copy, 4096);
  mprotect(hot, 4096, PROT_READ | PROT_EXEC);
  hot(50000000);
}
END
    cc -O0 -g -Wl,--build-id huge.c -o w
    sample w ./w
    moved=$(profkit show w.data | awk '$NF == "//anon" { print $(NF - 1) }' | tr -d ,)
    profkit generate --binary=w w.data | grep "^hot:$moved:"
}

@test "the text of simpleperf inject gives what its branch stacks give, for each binary in it" {
    record_two_loops
    need llvm-profgen-22
    llvm-profgen-22 --binary=w --perfscript=w.script --skip-symbolization --use-offset=0 --output=raw.txt
    awk 'NR > 1 && /^[0-9]+$/ { print 0 } { print }' raw.txt >lists.txt
    { printf '%s\n' 1 10-20:7 0 0 '// /system/lib/libc.so' '' && cat lists.txt && echo '// /system/bin/w'; } >inject.data
    profkit generate --binary=w inject.data | diff - want.txt
    profkit generate --binary=w lists.txt | diff - want.txt
    profkit show inject.data | grep /system/bin/w
    sed 's|^// /system/bin/w|// build_id: 0x0102\n&|' inject.data >other.data
    fails 1 'build id 0102' profkit generate --binary=w other.data
    head -n -3 inject.data >cut.data
    fails 1 'cut.data: cut short' profkit generate --binary=w cut.data
}

@test "lone branches give counts like those of whole branch stacks" {
    record_two_loops
    # Each branch of each stack becomes a sample of its own.
    awk '/PERF_RECORD/ { print; next } { for (i = 2; i <= NF; i++) print " " $1, $i }' w.script >lone.script
    profkit generate --binary=w lone.script -o got.txt
    profkit diff --min-similarity=99 want.txt got.txt
    grep -E '^left:[1-9]' got.txt
}

@test "BOLT's own fdata from a binary that it has rewritten is the same by either route" {
    need llvm-bolt-22 perf2bolt-22 perf
    cc -O1 -g -Wl,--build-id,--emit-relocs two.c -o plain
    llvm-bolt-22 plain --enable-bat -o w
    record w -- ./w
    perf2bolt-22 w -p w.data -o want.fdata
    profkit generate --binary=w w.data -o w.preagg
    perf2bolt-22 w --pa -p w.preagg -o got.fdata
    diff <(grep ' left' want.fdata | sort) <(grep ' left' got.fdata | sort)
    grep left got.fdata
}
