#!/usr/bin/env bats
# Which of a recording's files is which binary: one binary among namesakes, and many at once.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_binaries
    need cc
    cat >spin.c <<'END'
#include <stdlib.h>
volatile long sink;
__attribute__((noinline)) void SPIN(long n) {
  for (long i = 0; i < n; i++)
    sink += i;
}
#ifdef MAIN
int main(int argc, char **argv) { SPIN(atol(argv[1])); }
#endif
END
}

# build OUTPUT FUNCTION OPTION...
build() {
    mkdir -p "$(dirname "$1")"
    cc -O1 -g -Wl,--build-id -DSPIN="$2" "${@:3}" spin.c -o "$1"
}

# total_of BINARY RECORDING OPTION...: the samples in the profile, with the messages in .stderr.
total_of() {
    profkit generate --binary="$1" "${@:2}" 2>.stderr | awk -F: '/^[^ ]/ { n += $2 } END { print n }'
}

@test "a recording without build ids is not taken on trust" {
    build w first -DMAIN
    sample w -z ./w 30000000
    warns 'by its name alone.*--buildid-mmap' profkit generate --binary=w w.data -o out.txt
    profkit generate --binary=w w.data --ignore-build-id -o out.txt 2>.stderr
    lacks 'name alone' .stderr
    sample w -z --buildid-mmap ./w 30000000
    build w later -DMAIN
    fails 1 'with build id' profkit generate --binary=w w.data
    build w first -DMAIN -Wl,--build-id=none
    sample w ./w 30000000
    warns 'binary has no build id.*--build-id' profkit generate --binary=w w.data -o out.txt
}

@test "the samples of a binary that was replaced during the recording are left out" {
    build w first -DMAIN
    build new later -DMAIN
    sample w sh -c './w 200000000; mv new w; ./w 20000000'
    all=$(total_of w w.data --ignore-build-id)
    own=$(total_of w w.data)
    test $((own * 3)) -lt "$all"
    test "$(grep -c 'was replaced during the recording' .stderr)" = 1
    grep 'in another build' .stderr
    profkit generate --binary=w w.data --format=preagg | awk '$1 == "S" { n += $3 } END { print n }' |
        awk -v all="$all" '{ exit $1 * 3 >= all }'
    fails 1 'a pipe does not allow' profkit generate --binary=w <(cat w.data)
}

@test "two programs of one name are not added up" {
    build x/w first -DMAIN
    build y/w second -DMAIN
    sample w -z sh -c 'y/w 200000000; x/w 20000000'
    all=$(total_of x/w w.data --ignore-build-id)
    test $(($(total_of x/w w.data) * 3)) -lt "$all"
    grep 'leaving out .*/y/w' .stderr
    cp x/w w
    fails 1 'both .*/y/w and .*/x/w have the name of w' profkit generate --binary=w w.data
    profkit generate --binary=x/w --binary=y/w w.data --text --output-dir=out
    cat out/w.*.txt | record_names | grep -v main | is first second
}

@test "a deleted file is not the one that is at its path now" {
    build w first -DMAIN -no-pie
    address=$(nm w | awk '$3 == "first" { print $1 }')
    printf '%s\n' "PERF_RECORD_MMAP2 7/7: [0x400000(0x9000) @ 0 08:01 5 0]: r-xp $(realpath w) (deleted)" \
        " $address" >w.script
    fails 1 '\(deleted\).*another build' profkit generate --binary=w w.script
    quietly profkit generate --binary=w --ignore-build-id --profile-density-threshold=0 w.script |
        record_names | is first
    mkdir saved
    cp w saved
    warns 'name alone' profkit generate --binary=saved/w w.script
}

# Leaves a recording of bin/w, which spends a little time itself and more in two libraries.
record_with_libraries() {
    need_recorder
    build lib/libone.so one -shared -fPIC
    build lib/libtwo.so two -shared -fPIC
    build lib/libidle.so idle -shared -fPIC
    cat >main.c <<'END'
void one(long), two(long);
volatile long own;
int main(void) {
  for (int round = 0; round < 4000; round++) {
    one(9), two(20);
    own++;
  }
}
END
    mkdir bin
    cc -O1 -g -Wl,--build-id -fno-omit-frame-pointer main.c "$PWD"/lib/lib{one,two}.so -o bin/w
    record w "$@" -- bin/w
}

# bats test_tags=threads
@test "one reading gives each binary the profile that it gets alone, for any -j" {
    record_with_libraries --call-graph
    binaries=(bin/w lib/libone.so lib/libtwo.so)
    for way in --ignore-stack-samples:afdo --leading-ip-only:afdo -j3:afdo --text:txt --format=preagg:preagg; do
        for recording in w.data w.script; do
            rm -rf out
            profkit generate "${binaries[@]/#/--binary=}" $recording "${way%:*}" --output-dir=out/deep
            for binary in "${binaries[@]}"; do
                profkit generate --binary="$binary" $recording "${way%:*}" -o "alone.${way#*:}"
                cmp "alone.${way#*:}" "out/deep/${binary#*/}.${way#*:}"
            done
        done
    done
}

@test "a folder gives the binaries that have samples, and a table says where those went" {
    record_with_libraries
    objcopy --only-keep-debug lib/libtwo.so lib/two.debug
    strip lib/libtwo.so bin/w
    cp lib/libone.so lib/libone.so.copy
    cc -c -DSPIN=f spin.c -o lib/spin.o
    warns 'bin/w: no debug information' \
        profkit generate --binaries-from=lib --binaries-from=bin w.data --output-dir=out >table
    find out -type f | sort | is out/libone.so.afdo out/libtwo.so.afdo
    profkit merge out/libtwo.so.afdo | record_names | is two
    head -n 3 table | tr -s ' ' | cut -d' ' -f5- |
        is Binary 'lib/libtwo.so -> out/libtwo.so.afdo' 'lib/libone.so -> out/libone.so.afdo'
    grep -F 'bin/w (no profile)' table
    tr -d , <table | awk '{ n += $1 } END { print n }' |
        is "$(profkit show --format=json w.data | sed -n 's/^  "samples": \([0-9]*\),/\1/p')"
}

@test "a named binary without samples fails the run, but not the others' profiles" {
    record_with_libraries
    fails 1 'libidle.so: no usable sample.*most samples is .*libtwo.so' \
        profkit generate --binary=lib/libidle.so --binary=lib/libone.so w.data --output-dir=out
    find out -type f | is out/libone.so.afdo
    fails 1 'most samples is /.*/lib/libtwo.so' profkit generate --binary=lib/libidle.so w.data
    mkdir idle
    fails 1 'idle: has no executable' profkit generate --binaries-from=idle w.data --output-dir=out
    mv lib/libidle.so idle
    fails 1 'no binary got a profile' profkit generate --binaries-from=idle w.data --output-dir=out
    quietly profkit generate --binaries-from=lib w.data --function=one --function=two --output-dir=out
    fails 3 nosuch profkit generate --binaries-from=lib w.data --no-function=nosuch --require-match --output-dir=none
    [ ! -e none ]
}

@test "several binaries need a folder, and a recipe's binary gives way to the command line's" {
    record_with_libraries
    fails 2 output-dir profkit generate --binary=bin/w --binary=lib/libone.so w.data -o one.afdo
    fails 2 output-dir profkit generate --binaries-from=lib w.data
    fails 2 'place of -o' profkit generate --binary=bin/w w.data --output-dir=out -o one.afdo
    fails 2 debug-binary profkit generate --binaries-from=lib --debug-binary=x w.data --output-dir=out
    echo 'binary: bin/w' >recipe.yaml
    profkit generate --recipe=recipe.yaml --binary=lib/libone.so w.data | record_names | is one
}
