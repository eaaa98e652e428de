#!/usr/bin/env bats
# profkit generate on compiled programs, against llvm-profgen, the compilers and BOLT.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
}

same_as_profgen() {
    profgen "$@"
    profkit generate --binary=w "$@" w.data | grep -v '^# profkit: ' | diff - want.txt
    profkit generate --binary=w "$@" w.script | grep -v '^# profkit: ' | diff - want.txt
}

record_two_loops() {
    write_two_loops
    cc -O2 -g -Wl,--build-id two.c -o w
    record w "$@" -- ./w
}

# bats test_tags=threads
@test "a clang PIE linked by lld gives llvm-profgen's profile, for any -j" {
    need ld.lld-22
    build_workload -fuse-ld=lld
    record w -- ./w 500
    same_as_profgen
    profkit generate --binary=w -j1 w.data | diff - want.txt
    profkit generate --binary=w -j4 w.data | diff - want.txt
}

@test "a GCC executable with DWARF 4" {
    need g++
    g++ -O2 -gdwarf-4 -no-pie "$WORKLOAD" -o w
    record w -- ./w 500
    same_as_profgen
    # GCC finds a static function by its symbol first, and then by its source name.
    profkit generate --binary=w w.data -o w.gcov
    profkit merge w.gcov | grep ^_ZL7comparePKvS0_:
    profkit merge w.gcov | sed 's/^_ZL7comparePKvS0_:/compare:/' | profkit merge - -o bare.gcov
    profkit stale --binary=w --max-stale=0 bare.gcov
}

@test "hw_idx and branch types change nothing" {
    build_workload
    record w --hw-index --branch-type -- ./w 500
    same_as_profgen
    same_as_profgen --fill-zero-for-all-funcs
    same_as_profgen --fill-zero-for-all-funcs --trim-cold-profile
    lacks neverCalled want.txt
}

@test "flow-sensitive discriminators are kept whole, and flagged" {
    need llvm-profdata-22
    build_workload -mllvm -enable-fs-discriminator
    record w -- ./w 500
    same_as_profgen
    grep -qE '^ +[0-9]+\.[0-9]{4,}:' want.txt
    profkit generate --binary=w w.data -o w.afdo
    llvm-profdata-22 show --sample --show-sec-info-only w.afdo | grep fs-discriminator
}

@test "a binary with probes gives probes, or lines on request" {
    build_workload -fpseudo-probe-for-profiling
    record w -- ./w 500
    same_as_profgen
    grep -q CFGChecksum want.txt
    same_as_profgen --use-dwarf-correlation
    lacks CFGChecksum want.txt
    strip w
    fails 1 'symbol table' profkit generate --binary=w w.data
}

@test "split and compressed DWARF give the same profile as plain" {
    record_two_loops
    profkit generate --binary=w w.data -o want.txt
    grep -q '^left:' want.txt
    for flags in -gz -gz=zlib-gnu -gdwarf64 '-gsplit-dwarf -gdwarf-4' '-gsplit-dwarf -gdwarf-5'; do
        # shellcheck disable=SC2086
        cc -O2 -g $flags -Wl,--build-id two.c -o w
        profkit generate --binary=w --ignore-build-id w.data | diff - want.txt
    done
    rm ./*.dwo
    fails 1 '\.dwo' profkit generate --binary=w --ignore-build-id w.data
}

@test "a shared object is profiled apart from its program" {
    write_two_loops
    cc -O2 -g -shared -fPIC -Dmain=both two.c -o w
    echo 'int both(int, char **); int main(void) { both(1, 0); }' | cc -xc - -xnone ./w -o host
    record w -- ./host
    same_as_profgen
    grep -qE '^left:[1-9]' want.txt
}

@test "an AArch64 program" {
    need aarch64-linux-gnu-gcc llvm-objdump-22 python3
    aarch64-linux-gnu-gcc -O2 -g -D_GNU_SOURCE -mbranch-protection=standard -shared -fPIC \
        -I"$TOP/src" "$TOP"/src/base/{buffer,index,sort,text}.c -idirafter /usr/include -o w
    llvm-objdump-22 -d -j .text --no-show-raw-insn w | "$BATS_TEST_DIRNAME/walk-branches" 2000 >w.script
    profgen
    profkit generate --binary=w w.script | diff - want.txt
}

@test "several recordings add up, with their weights" {
    record_two_loops
    profkit generate --binary=w w.data -o one.txt
    profkit merge one.txt one.txt -o two.txt
    profkit generate --binary=w w.data w.data | diff - two.txt
    profkit generate --binary=w --weighted-input=2,w.data | diff - two.txt
    profkit generate --binary w --perfdata w.data --perfscript w.script --format text --output got
    diff got two.txt
}

@test "two processes at different addresses both count, unless --pid chooses" {
    record_two_loops
    {
        grep MMAP w.script
        grep MMAP w.script | sed 's/4242/4343/g; s/0x5555/0x5655/'
        grep -v MMAP w.script
        grep -v MMAP w.script | sed -E 's/(0x| )5555/\15655/g'
    } >both.script
    profkit generate --binary=w w.data w.data -o want.txt
    profkit generate --binary=w both.script | diff - want.txt
    profkit generate --binary=w --pid=4242 w.data w.data | diff - want.txt
    fails 1 'other processes' profkit generate --binary=w --pid=1 w.data
}

@test "events are chosen, never added together" {
    need perf
    record_two_loops --event cycles:u --event branch-misses:u
    fails 2 'branch-misses' profkit generate --binary=w w.data -o out.txt
    fails 2 'cycles:u' profkit generate --binary=w --perf-event=nosuch w.data
    profkit generate --binary=w --perf-event=branch-misses:u w.data -o a.txt
    perf script -i w.data -F event,ip,brstack --show-mmap-events >named.script
    profkit generate --binary=w --perf-event=branch-misses:u named.script | diff - a.txt
    profkit generate --binary=w --perf-event=cycles:u --leading-ip-only w.data | grep -c '^left:' | is 1
}

@test "a machine without branch stacks gets a profile that clang and GCC use" {
    need perf clang-22 gcc
    write_two_loops
    clang-22 "${LINES_FLAGS[@]}" two.c -o w
    perf record -q -N -e cpu-clock -F 10000 -g -z -o w.data ./w long || skip "perf cannot record here"
    profkit generate --binary=w w.data -o w.afdo
    profkit merge w.afdo | grep -oE '^(left|right)' | sort | is left right
    clang-22 "${LINES_FLAGS[@]}" -fprofile-sample-use=w.afdo -S -emit-llvm two.c -o two.ll
    grep -q ProfileSummary two.ll
    grep -qE 'function_entry_count", i64 [1-9]' two.ll
    profkit generate --binary=w w.data --format=gcov -o w.gcov
    gcc -O2 -fauto-profile=w.gcov -fdump-ipa-afdo=dump -c two.c
    grep -qE 'count: [1-9]' dump
}

@test "the binary is found by build id, and a wrong one is refused" {
    record_two_loops
    profkit generate --binary=w w.data -o want.txt
    mv w renamed
    profkit generate --binary=renamed w.data | diff - want.txt
    objcopy --only-keep-debug renamed w.debug
    strip renamed
    profkit generate --binary=renamed --debug-binary=w.debug w.data | diff - want.txt
    fails 1 'no debug information.*--debug-binary' profkit generate --binary=renamed w.data -o out.txt
    fails 1 'holds no code' profkit generate --binary=w.debug w.data
    objcopy --add-gnu-debuglink=w.debug renamed
    profkit generate --binary=renamed w.data | diff - want.txt
    cc -O1 -g -Wl,--build-id two.c -o w
    fails 1 'build.?id' profkit generate --binary=w w.data -o out.txt
    fails 1 'build ids differ' profkit generate --binary=w --debug-binary=w.debug w.data -o out.txt
    test ! -e out.txt
}

@test "a debug link is followed only to the file with its checksum" {
    need objcopy
    write_two_loops
    cc -O2 -g -Wl,--build-id=none two.c -o w
    record w -- ./w
    profkit generate --binary=w w.data >want
    cp w unstripped
    objcopy --only-keep-debug w w.debug
    objcopy -g --add-gnu-debuglink=w.debug w
    profkit generate --binary=w w.data | diff want -
    sed 's/^__attribute__.*{$/&\n\n/' two.c >later.c
    cc -O2 -g -Wl,--build-id=none later.c -o later
    objcopy --only-keep-debug later w.debug
    fails 1 'w.debug is of another build' profkit generate --binary=w w.data
    fails 1 'w.debug.*checksum' profkit generate --binary=w --debug-binary=w.debug w.data
    profkit generate --binary=w --debug-binary=unstripped w.data | diff want -
    sed 's/900000/900001/' two.c | cc -O2 -g -Wl,--build-id=none -xc - -o later
    fails 1 'later.*code differs' profkit generate --binary=w --debug-binary=later w.data
}

@test "an MD5 profile gets back the names of inlinees from the binary" {
    build_workload
    record w -- ./w 500
    profkit generate --binary=w w.data -o want.txt
    profkit generate --binary=w w.data --use-md5 -o hashed.afdo
    profkit merge --names-from=w hashed.afdo | diff - want.txt
}

@test "BOLT gets the same edges with or without branch types, and its result runs" {
    need perf perf2bolt-22 llvm-bolt-22
    build_workload -Wl,--emit-relocs
    record typed --branch-type -- ./w
    record untyped -- ./w
    for name in typed untyped; do
        profkit generate --binary=w --format=preagg $name.data -o $name.pa
        grep -q '^R ' $name.pa
        perf2bolt-22 w -p $name.data -o want.fdata >/dev/null
        perf2bolt-22 w --pa -p $name.pa -o got.fdata >/dev/null
        test "$(wc -l <want.fdata)" -gt 100
        diff <(grep -v unknown want.fdata | sort) <(grep -v unknown got.fdata | sort)
    done
    llvm-bolt-22 w --pa -p untyped.pa -reorder-blocks=ext-tsp -split-functions -o w.bolt >log
    grep -E ': [1-9][0-9]* out of [0-9]+ functions .* have non-empty execution profile' log
    diff <(./w) <(./w.bolt)
}

@test "probes need no DWARF, and take sampled addresses by the block" {
    need clang-22
    write_two_loops
    clang-22 -O2 -fpseudo-probe-for-profiling -fno-unroll-loops two.c -o w
    record w -- ./w
    profkit generate --binary=w --leading-ip-only --function=left w.data -o got.txt
    # 900,000 rounds of one taken branch each, and a sample for every 503.
    grep -E '^ [0-9]+: 17(89|90)$' got.txt
    grep -E '^left:[0-9]+:1$' got.txt
    clang-22 -O2 -fpseudo-probe-for-profiling -fprofile-sample-use=got.txt -Werror -c two.c
}

@test "a program that was built with its profile, and split into hot and cold parts" {
    build_workload
    record w -- ./w 500
    profkit generate --binary=w w.data -o first.afdo
    clang++-22 "${LINES_FLAGS[@]}" -fprofile-sample-use=first.afdo -fsplit-machine-functions \
        "$WORKLOAD" -o w
    nm w | grep '\.cold$'
    record w -- ./w 500
    same_as_profgen
}

@test "GCC gets its discriminators as it wrote them" {
    need objdump llvm-symbolizer-22
    record_two_loops
    profkit generate --binary=w --format=gcov --function=left w.data -o w.gcov
    objdump -d --disassemble=left w | sed -nE 's/^ +([0-9a-f]+):.*/0x\1/p' |
        llvm-symbolizer-22 --obj=w --verbose | awk '/Discriminator/ { print $2 }' | sort -u >want
    test -s want
    profkit merge w.gcov | sed -nE 's/^ [0-9]+\.([0-9]+):.*/\1/p' | sort -u | diff - want
    for choice in --gcc --gcov-version=2 ''; do
        profkit generate --binary=w ${choice:+"$choice"} --function=left w.data -o same.gcov
        cmp w.gcov same.gcov
    done
}

@test "a recording of another build is refused, even without build ids" {
    build_workload -Wl,--build-id=none
    record w -- ./w
    profkit generate --binary=w w.data -o right.afdo
    build_workload -Wl,--build-id=none -O1
    fails 1 'another build' profkit generate --binary=w w.data -o wrong.afdo
    test ! -e wrong.afdo
}
