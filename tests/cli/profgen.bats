#!/usr/bin/env bats
# The stand-in for llvm-profgen, and the pre-inliner. Expected profiles are llvm-profgen 22's.

load core
load recorder
load generate

PROBES=-fpseudo-probe-for-profiling

setup() {
    enter_test
    need_recorder
}

stand_in() {
    profkit llvm-profgen --binary=w --format=text "$@"
}

# equals_profgen OPTION...: both tools make the same profile of w.script.
equals_profgen() {
    echo "with $*"
    profgen "$@"
    stand_in --perfscript=w.script --output=got.txt "$@"
    cmp want.txt got.txt
}

# Keeps samples 2,000 to 8,000 of w.script. Whether an earlier or a later one hits the code around
# main, which has no source and which only llvm-profgen lists, depends on the environment's size.
keep_middle_samples() {
    awk '/PERF_RECORD/ || (n >= 2000 && n < 8000); /^ *0x.*\// { n++ }' w.script >middle
    mv middle w.script
}

# load_line PID IP ADDRESS...: sampled loads, as perf report -D prints them.
load_line() {
    printf '1 0x10 [0x60]: PERF_RECORD_SAMPLE(IP, 0x4002): %d/9: 0x%x period: 9 addr: 0x%x\n' "$@"
}

@test "through a link, the stand-in has llvm-profgen's defaults, pre-inliner included" {
    build_workload $PROBES
    record w --call-graph -- ./w
    profgen
    grep -q '!Attributes: [23]' want.txt
    ln -s "$(command -v profkit)" llvm-profgen-22
    ./llvm-profgen-22 -binary w -pd w.data -o got.afdo
    profkit merge got.afdo | diff want.txt -
    profkit llvm-profdata show --show-sec-info-only got.afdo | contains preInlined
    profkit generate --binary=w w.data --csspgo-preinliner --gen-cs-nested-profile | diff want.txt -
}

@test "each option of the pre-inliner decides as in llvm-profgen" {
    build_workload $PROBES
    record w --call-graph -- ./w
    for options in --gen-cs-nested-profile=0 --use-context-cost-for-preinliner=0 \
        --sample-profile-hot-inline-threshold=1 --csspgo-replay-preinline \
        '--sample-profile-cold-inline-threshold=60 --profile-summary-cold-count=9000' \
        '--sample-profile-inline-growth-limit=1 --sample-profile-inline-limit-min=1' \
        --sample-profile-inline-limit-max=100 --sort-profiled-scc-member=0 \
        '--sample-profile-hot-inline-threshold=1 --csspgo-preinliner-multiplier-for-previous-inlining=1' \
        '--trim-cold-profile --profile-summary-hot-count=9000' \
        '--csspgo-preinliner=0 --profile-summary-cutoff-hot=900000' \
        '--csspgo-preinliner=0 --mark-all-context-preinlined' \
        --update-total-samples --max-search-depth=0 --compress-recursion=1 \
        --csprof-max-unsymbolized-context-depth=2; do
        read -ra options <<<"$options"
        equals_profgen "${options[@]}"
    done
}

@test "the pre-inliner runs on a profile as it does on a recording" {
    build_workload $PROBES
    record w --call-graph -- ./w
    profkit generate --binary=w w.data --csprof-merge-cold-context=0 -o contexts.txt
    need llvm-profgen-22
    llvm-profgen-22 --binary=w --llvm-sample-profile=contexts.txt --format=text --output=want.txt
    stand_in --llvm-sample-profile=contexts.txt --output=got.txt
    diff want.txt got.txt
    fails 1 'place of the recordings' stand_in --llvm-sample-profile=contexts.txt --pd=w.data
}

@test "promoting a direct recursion loses no count" {
    build_workload $PROBES
    save in.txt '[main]:10:1' ' 1: 10' '[main:1 @ main]:20:1' ' 1: 20' \
        '[main:1 @ main:1 @ main]:40:1' ' 1: 40'
    stand_in --llvm-sample-profile=in.txt --profile-summary-cold-count=99 -o - |
        is main:70:3 ' 1: 70'
}

@test "ranges and branches go out as llvm-profgen writes them, and come back" {
    build_workload
    record w -- ./w
    profkit generate --binary=w w.data -o direct.txt
    for option in --use-offset --use-offset=0 --use-first-loadable-segment-as-base; do
        equals_profgen --skip-symbolization "$option"
        stand_in --up=got.txt "$option" -o - | diff direct.txt -
    done
    sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' got.txt | stand_in --up=- "$option" -o - | diff direct.txt -
    fails 1 "got.txt:2: the range is outside the binary's code" stand_in --up=got.txt --use-offset=0 -o out
    head -n 3 got.txt >short
    fails 1 'short: cut short' stand_in --up=short "$option" -o out
    sed '2s/-/+/' got.txt >wrong
    fails 1 'wrong:2: expected a range' stand_in --up=wrong "$option" -o out
    test ! -e out
}

@test "unsymbolized contexts go out as llvm-profgen writes them, and come back" {
    for flags in -g $PROBES; do
        build_workload "$flags"
        record w --call-graph -- ./w
        keep_middle_samples
        equals_profgen --skip-symbolization
        stand_in --ps=w.script --csspgo-preinliner=0 -o direct.txt
        stand_in --up=got.txt --csspgo-preinliner=0 -o back.txt
        profkit diff --min-similarity=99.9 direct.txt back.txt
    done
    diff direct.txt back.txt
    fails 1 'made of names' stand_in --up=got.txt --use-dwarf-correlation -o out
}

@test "sampled loads become vtable counts" {
    build_workload -no-pie
    record w -- ./w
    local vtable call
    vtable=$(nm w | awk '/ [Vd] _ZTV/ && !seen++ { print "0x" $1 }')
    call=$(objdump -d w | awk '/call +\*(0x[0-9a-f]+)?\(%r[a-d]x\)/ && !seen++ { print "0x" $1 }' | tr -d :)
    # The last two read something else, and are of another process.
    load_line 4242 "$call" $((vtable + 16)) 4242 "$call" $((vtable + 16)) \
        4242 "$call" 0x7fff0000 7 "$call" $((vtable + 16)) >loads
    stand_in --pd=w.data --pid=4242 --data-access-perftrace=loads -o got.txt
    grep -oP 'vtables \K\S+' got.txt | is "$(nm w | awk '/ [Vd] _ZTV/ && !seen++ { print $3 }'):2"
    profkit generate --binary=w w.data | diff <(grep -v vtables got.txt) -

    # The same loads where the binary has moved by a megabyte.
    readelf -lW w | awk '/LOAD.* R E / { print $2, $3, $5 }' | while read -r offset start size; do
        printf '0 0x8 [0x70]: PERF_RECORD_MMAP2 4242/9: [0x%x(%s) @ %s 08:01 5 0]: r-xp %s\n' \
            $((start + 0x100000)) "$size" "$offset" "$PWD/w"
    done >moved
    load_line 4242 $((call + 0x100000)) $((vtable + 0x100010)) | sed p >>moved
    stand_in --pd=w.data --data-access-perftrace=moved -o - | diff got.txt -

    tail -n 2 loads >others
    warns 'no vtable counts' stand_in --pd=w.data --pid=4242 --data-access-perftrace=others -o out
    fails 1 'no sample with a data address' stand_in --pd=w.data --data-access-perftrace=w.script -o -
    record deep --call-graph -- ./w 100
    fails 1 'lines without contexts' stand_in --pd=deep.data --data-access-perftrace=loads -o -
}

@test "density is reported as by llvm-profgen, and a thin profile gets a warning" {
    build_workload
    record w -- ./w
    profgen --show-density >want.out
    stand_in --ps=w.script --show-density -o got.txt | diff want.out -
    record thin -- ./w 2
    warns 'w: the profile is thin: its density is [0-9.]+, .* times the samples' \
        profkit generate --binary=w thin.data -o thin.txt
    profkit generate --binary=w thin.data --profile-density-threshold=0 -o thin.txt 2>messages
    lacks density messages
}

@test "COFF and disassembly are refused by name" {
    build_workload
    record w -- ./w 10
    printf 'MZ%0100d' 0 >app.exe
    fails 1 'app.exe: a Windows \(COFF\) binary' profkit llvm-profgen --binary=app.exe --pd=w.data -o out
    fails 1 'show-disassembly-only is not supported' stand_in --show-disassembly-only
    fails 1 'make that a link' stand_in --pd=w.data --dwp=elsewhere.dwp -o out
}
