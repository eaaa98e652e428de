#!/usr/bin/env bats
# profkit stale on llvm-profgen's profiles of real runs, with clang as the judge of a repair.

load helpers
load recorder
load stale

setup() {
    enter_test
    need_binaries
    need clang-22 llvm-profgen-22 python3
    need_recorder
    write_program
}

# profile FLAG...: builds v1, runs it, and makes v1.txt.
profile() {
    compile v1.c "$@" -o v1
    lbr-record -o v1.data --script v1.script --period 101 -- ./v1 2>/dev/null
    profgen v1.txt
}

profgen() {
    llvm-profgen-22 --binary=v1 --perfscript=v1.script --format=text --output="$1" "${@:2}" \
        2>/dev/null
}

# invalid PROFILE FLAG...: clang's counts of invalid functions, with probes, and call sites in v2.c.
invalid() {
    compile -c v2.c -fprofile-sample-use="$1" "${@:2}" -mllvm -report-profile-staleness 2>&1 |
        awk '/are invalid/ { print $1 }'
}

# fresh PROFILE: by name and by MD5 nothing is stale against v1, and a repair changes nothing.
fresh() {
    cp v1 v2
    profkit merge "$1" -o named.prof
    profkit merge --use-md5 "$1" -o hashed.prof
    profkit merge hashed.prof -o md5.prof # in the order of the hashes
    local profile
    for profile in named.prof md5.prof; do
        stale 'callsites.mismatched functions.missing functions.renamed lines.moved lines.dropped' \
            --max-stale=0 --repair=same.prof "$profile" | is '0 0 0 0 0'
        cmp "$profile" same.prof
    done
}

# Indirect calls with one target and with two, tail calls, a callback from the C library, and
# calls that are inlined, unrolled, merged or removed.
write_awkward_program() {
    cat >v1.c <<'END'
#include <stdlib.h>
#define KEEP __attribute__((noinline))
volatile long sink;
KEEP static void add(long i) { sink += i; }
KEEP static void flip(long i) { sink ^= i; }
KEEP void deep(long i) { for (int n = 0; n < (i & 3); n++) sink++; }
KEEP void by_tail(long i) { deep(i + 1); }
KEEP void also_by_tail(long i) { deep(i + 2); }
KEEP void either(long i) { if (i & 1) by_tail(i); else also_by_tail(i); }
void (*volatile one)(long) = add, (*volatile two[])(long) = {add, flip};
static int pure(long i) { return (int)i * 3; }
static void twice(long i) {
  flip(i);
  add(i);
}
static int order(const void *a, const void *b) { add(1); return *(char *)a - *(char *)b; }
int main(void) {
  for (long i = 0; i < 3000; i++) {
    one(i);
    two[i & 1](i);
    either(i);
    pure(i);
    for (int n = 0; n < 3; n++)
      twice(i);
    if (sink & 4)
      add(5);
    else
      add(7);
    char letters[] = "cab";
    qsort(letters, 3, 1, order);
  }
}
END
}

@test "a fresh profile is not stale, with names or MD5" {
    profile
    fresh v1.txt
    stale 'stale_samples callsites.profiled' v1.txt | is '0 4'
}

@test "no false alarms with lines, probes, contexts or flow-sensitive discriminators" {
    write_awkward_program
    local flags
    for flags in '' -fpseudo-probe-for-profiling '-mllvm -enable-fs-discriminator'; do
        # shellcheck disable=SC2086 # several flags
        profile $flags -fno-omit-frame-pointer
        grep -qE 'add.*flip|flip.*add' v1.txt
        fresh v1.txt
        lbr-record -o v1.data --script v1.script --period 101 --call-graph -- ./v1 2>/dev/null
        profgen contexts.txt --csspgo-preinliner=0 --gen-cs-nested-profile=0
        grep -q '^\[.* @ deep\]' contexts.txt
        fresh contexts.txt
        profgen nested.txt
        fresh nested.txt
    done
}

@test "moved lines are found, and repaired so that clang agrees" {
    profile
    rebuild 's|/\* edit \*/|\n\n\n\n\n\n|'
    stale 'callsites.mismatched callsites.recovered' --repair=fixed.txt v1.txt | is '2 2'
    fails 3 'stale' profkit stale --binary=v2 --max-stale=1 v1.txt -o report
    invalid v1.txt | is '(2/4)'
    invalid fixed.txt | is '(0/4)'
}

@test "a deleted function is seen" {
    profile
    rebuild '/gone/d'
    stale 'functions.missing rows.0.name' v1.txt | is '1 gone'
}

@test "a changed checksum is found and repaired" {
    profile -fpseudo-probe-for-profiling
    rebuild 's|/\* edit \*/|if (sink == 42) return;|' -fpseudo-probe-for-profiling
    stale 'functions.checksum_mismatch functions.profiled callsites.recovered' \
        --repair=fixed.txt v1.txt | is '1 5 2'
    invalid v1.txt -fpseudo-probe-for-profiling | is '(1/5)' '(2/4)'
    invalid fixed.txt -fpseudo-probe-for-profiling | is '(0/5)' '(0/4)'
}

@test "static functions are followed when their file is renamed" {
    write_awkward_program
    profile -fpseudo-probe-for-profiling -funique-internal-linkage-names
    rebuild '' -fpseudo-probe-for-profiling -funique-internal-linkage-names
    local statics
    statics=$(grep -o '[A-Za-z0-9_]*\.__uniq' v1.txt | sort -u | wc -l)
    [ "$statics" -ge 4 ]
    stale 'functions.renamed stale_samples_after' --repair=fixed.txt v1.txt | is "$statics 0"
    stale stale_samples fixed.txt | is 0
}
