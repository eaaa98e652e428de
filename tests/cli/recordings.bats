#!/usr/bin/env bats
# Whole recordings: what show says of them, what is said of their samples, and what BOLT gets.

load helpers
load recorder

setup() {
    enter_test
    cat >app.c <<'END'
#include <sys/wait.h>
#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void spin(long n) {
  for (long i = 0; i < n; i++)
    sink += i;
}
int main(int argc, char **argv) {
  if (argc == 2 && fork() == 0) {
    spin(30000000);
    execl(argv[0], argv[0], (char *)0);
  }
  spin(argc > 1 ? 30000000 : 3000000);
  wait(0);
}
END
}

build_and_record() {
    need_recorder
    cc -O1 -g -Wl,--build-id,--emit-relocs app.c -o app
    record app "$@" -- ./app 2>.stderr
    SAMPLES=$(sed -n 's/.* \([0-9]*\) samples in .*/\1/p' .stderr)
}

record_with_perf() {
    need perf cc
    cc -O1 -g -Wl,--build-id,--emit-relocs app.c -o app
    perf record -q -N -e cpu-clock "$@" || skip "perf cannot record here"
}

# shown EXPRESSION FILE: evaluates Python over r, the JSON of profkit show.
shown() {
    need python3
    profkit show --format=json "$2" | python3 -c "import json, sys
r = json.load(sys.stdin)
print($1)"
}

@test "show describes the text of perf script" {
    cat >in.script <<'END'
PERF_RECORD_MMAP2 7/7: [0x10000(0x2000) @ 0x1000 <aabbccdd>]: r-xp /opt/app
app 7 1.0: PERF_RECORD_LOST lost 12
3
app 7 1.1: cycles:            10450 0x10460/0x10450/P/-/-/0  0x10470/0x10440/P/-/-/0
app 7 1.2: branch-misses:               90
END
    profkit show in.script | is 'in.script: perf script' '  samples        4' \
        '  branch stacks  3, of 2.0 branches on average' '  call chains    0' \
        '  lost samples   12' '  unmapped       1, in no recorded mapping' '' \
        '  Share of the total  Samples  Event' '   75.00% ########          3  cycles' \
        '   25.00% ###               1  branch-misses' '' \
        '  Share of the total  Samples  Binary' '   75.00% ##########        3  /opt/app  aabbccdd'
    fails 2 'function does not apply to a recording' profkit show --function=f in.script
}

@test "show counts the samples, events and binaries of perf.data, from a file or a pipe" {
    need readelf
    build_and_record --call-graph --event cycles:u --event branch-misses:u
    shown 'r["samples"], r["branch_stacks"], r["call_chains"]' app.data |
        is "$SAMPLES $SAMPLES $SAMPLES"
    shown '*(e["name"] + "=%d" % e["samples"] for e in r["events"])' <(cat app.data) |
        is "cycles:u=$(((SAMPLES + 1) / 2)) branch-misses:u=$((SAMPLES / 2))"
    shown 'r["binaries"][0]["path"], r["binaries"][0]["build_id"]' app.data |
        is "$(pwd -P)/app $(readelf -n app | sed -n 's/.*Build ID: //p')"
}

@test "perf agrees on a recording of fork and exec, compressed or piped" {
    need_binaries
    record_with_perf -g -z -o zipped.data ./app fork
    record_with_perf -o - ./app fork >piped.data
    local data
    for data in zipped.data piped.data; do
        perf script -G -F ip,dso -i $data >lines
        shown 'r["samples"], *(b["samples"] for b in r["binaries"] if b["path"][-4:] == "/app")' \
            $data | is "$(wc -l <lines) $(grep -c '/app)$' lines)"
    done
}

@test "the text of perf script gives what its perf.data gives" {
    need_binaries
    record_with_perf -g -o app.data ./app fork
    profkit generate --binary=app --format=preagg app.data | grep '^S' >want
    local fields
    for fields in -F+pid -Ftid,ip,dso '-G -Fip' '-G -Fcomm,pid,tid,period,event,ip,sym'; do
        # shellcheck disable=SC2086 # one or two options
        perf script -i app.data --show-mmap-events --show-task-events $fields >app.script
        profkit generate --binary=app --format=preagg app.script | grep '^S' | diff - want
    done
}

@test "BOLT reads samples without branch stacks" {
    need_binaries
    need perf2bolt-22
    record_with_perf -o app.data ./app one process
    profkit generate --binary=app --format=preagg app.data -o app.preagg
    grep -q '^E cpu-clock' app.preagg
    perf2bolt-22 app --pa --ba -p app.preagg -o got.fdata >/dev/null
    perf2bolt-22 app --ba -p app.data -o want.fdata >/dev/null
    diff <(grep ' spin ' want.fdata | sort) <(grep ' spin ' got.fdata | sort)
    grep -q ' spin ' got.fdata
}

@test "BOLT is told of mispredictions, and one recorded type makes a return" {
    need perf2bolt-22 nm
    build_and_record
    local spin main
    spin=$(nm app | sed -n 's/^0*\(.*\) T spin$/\1/p')
    main=$(nm app | sed -n 's/^0*\(.*\) T main$/\1/p')
    printf ' 0x%s/0x%s/%s\n' "$main" "$spin" M/-/-/0/ "$main" "$spin" P/-/-/0/ \
        "$spin" "$main" P/-/-/0/RET "$spin" 0 P/-/-/0/ >in.script
    profkit generate --allow-loss=misfit --binary=app --format=preagg in.script -o in.preagg
    sort in.preagg | is "B $main $spin 0 1" "R $spin $main ffffffffffffffff 1" \
        "R $spin X:0 ffffffffffffffff 1" "T $main $spin ffffffffffffffff 2"
    perf2bolt-22 app --pa -p in.preagg -o got.fdata >/dev/null
    grep -qx '1 main 0 1 spin 0 1 2' got.fdata
}

# bats test_tags=threads
@test "a recording of several waves is read alike by any number of threads" {
    build_and_record --repeat 4
    [ "$(wc -c <app.data)" -gt 16000000 ]
    profkit generate --binary=app --format=preagg -j1 app.data -o one
    profkit generate --binary=app --format=preagg -j4 app.data | cmp - one
    profkit generate --binary=app --format=preagg -j4 app.script | diff - <(grep -v '^E' one)
    sed '9000s/^/ 0x1\/oops /' app.script >bad.script
    warns "bad.script:9000: '0x1/oops' is not a branch" profkit generate --binary=app -j4 bad.script -o out
}

@test "a recording that was cut short gives what it holds" {
    build_and_record
    head -c 1000000 app.data >cut.data
    warns 'cut.data: the recording was cut short' profkit generate --binary=app cut.data -o out.txt
    grep -q '^spin:' out.txt
    shown 'r["cut_short"], 1000 < r["samples"] < 1300' cut.data | is 'True True'
}

@test "dropped and lost samples are told when notable, or on request" {
    need nm
    build_and_record
    local spin
    spin=$(nm app | sed -n 's/ T spin$//p')
    printf '99\n %s\n ffffffff81000000\n' "$spin" >few.script
    printf '3\n %s\n ffffffff81000000\nPERF_RECORD_LOST lost 4\n' "$spin" >many.script
    quietly profkit generate --binary=app few.script --profile-density-threshold=0 -o out.txt
    warns '100 samples read, 99 used, 1 dropped' profkit generate -v --binary=app few.script -o out.txt
    warns 'warning: 4 samples read, 3 used, 1 dropped: 1 \(25.0%\)' \
        profkit generate --binary=app many.script -o out.txt
    grep -q 'warning: 4 samples (50.0%) lost' .stderr
    cc -O0 -g app.c -o other
    fails 1 'no usable sample: [0-9,]* samples read, 0 used.*profkit show' \
        profkit generate --binary=other app.data
    fails 1 'no usable sample.*another --pid' profkit generate --binary=app --pid=1 app.data
    fails 2 "'x' is not a process id" profkit generate --binary=app --pid=x app.data
}
