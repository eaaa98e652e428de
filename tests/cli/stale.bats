#!/usr/bin/env bats
# Profiles are written by hand, from the line numbers and control flow of the sources here, so that
# each figure can be worked out. stale-recorded.bats has profiles of real runs.

load helpers
load stale

setup() {
    enter_test
    need_binaries
    need clang-22 python3
    # In work, left is called on line 2 and right on line 4. In main, work is on 2 and gone on 3.
    write_program
    cat >v1.txt <<'END'
work:1000:100
 0: 100
 2: 100 left:100
 3: 100
 4: 60 right:60
 5: 100
 6: 100
main:500:1
 1: 100
 2: 100 work:100
 3: 90 gone:90
left:300:100
 0: 100
gone:120:90
 0: 90
right:80:60
 0: 60
END
}

# record FUNCTION FILE: its record in a text profile.
record() {
    awk -v name="$1:" '/^[^ ]/ { keep = index($0, name) == 1 } keep' "$2"
}

@test "inserted lines: the text report" {
    rebuild 's|/\* edit \*/|\n\n\n|'
    quietly profkit stale --binary=v2 --detail v1.txt >report
    tr -s ' ' <report | is 'Stale before matching 8.00% 160 of a total of 2,000' \
        'Stale after matching 0.00% 0 of a total of 2,000' '' ' Number Total Share' 'Functions 5' \
        ' missing from the binary 0 0 0.00%' ' renamed 0 0 0.00%' 'Call sites 4' \
        ' mismatched 2 160 8.00%' ' recovered 2 160 8.00%' 'Lines' \
        ' moved by matching 5 460 23.00%' ' left without a place 0 0 0.00%' '' \
        ' Before After Worst functions' ' 8.00% 0.00% work (2 call sites recovered)' \
        ' 2 -> 5: left' ' 4 -> 7: right' '' \
        'Lines have no checksum: an edit counts as stale only where it moved a call.'
}

@test "the lines between two calls follow the one on their side of the edit" {
    rebuild 's|^  if (i % 3)|\n\n\n\n&|'
    quietly profkit stale --binary=v2 --repair=fixed.txt v1.txt -o report
    record work fixed.txt | is work:1000:100 ' 0: 100' ' 2: 100 left:100' ' 7: 100' \
        ' 8: 60 right:60' ' 9: 100' ' 10: 100'
    rebuild 's|^    right(i);|\n\n\n\n&|'
    quietly profkit stale --binary=v2 --repair=fixed.txt v1.txt -o report
    record work fixed.txt | is work:1000:100 ' 0: 100' ' 2: 100 left:100' ' 3: 100' \
        ' 8: 60 right:60' ' 9: 100' ' 10: 100'
}

@test "lines after the last call are moved, but are not called stale" {
    rebuild 's|^  sink++;|\n\n\n&|'
    stale 'stale_samples lines.moved' --repair=fixed.txt v1.txt | is '0 2'
    record work fixed.txt | tail -n 2 | is ' 8: 100' ' 9: 100'
}

@test "the right one of several calls to a function is chosen" {
    rebuild 's|/\* edit \*/|left(1);\nleft(2);\n\n|; s|^  sink++;|left(3);|'
    stale callsites.recovered --repair=fixed.txt v1.txt >/dev/null
    record work fixed.txt | grep -E 'left|right' | is ' 5: 100 left:100' ' 7: 60 right:60'
}

@test "calls that changed places are followed" {
    rebuild 's|^    work(i);|gone(i); |; s|^    gone(i);|work(i);|'
    stale 'callsites.mismatched callsites.recovered' --repair=fixed.txt v1.txt | is '2 2'
    record main fixed.txt | is main:500:1 ' 1: 100' ' 2: 90 gone:90' ' 3: 100 work:100'
}

@test "a deleted line is left out of the repair, aloud" {
    rebuild '/^  left(i);/d'
    warns 'left out a total of 100 \(5.0%\)' \
        profkit stale --binary=v2 --repair=fixed.txt v1.txt -o report
    record work fixed.txt | is work:900:100 ' 0: 100' ' 2: 100' ' 3: 60 right:60' ' 4: 100' ' 5: 100'
}

@test "a deleted function is missing, and stays stale after a repair" {
    rebuild 's|.*gone.*||'
    stale 'functions.missing functions.missing_samples stale_samples stale_samples_after' \
        --repair=fixed.txt v1.txt | is '1 120 210 210'
    stale 'stale_samples' fixed.txt | is 210
}

@test "a sample with several faults is stale once" {
    rebuild 's|/\* edit \*/|\n\n\n|'
    printf '%s\n' work:1000:1 ' 2: left:700' '  0: 100' '  1: vanished:600' '   0: 600' >nested.txt
    stale 'functions.missing_samples callsites.mismatched_samples stale_samples stale_samples_after' \
        nested.txt | is '600 700 700 600'
    stale 'rows.0.name rows.0.stale_samples rows.1.stale_samples' nested.txt | is 'work 700 0'
}

@test "inlinees that claim more than their caller's total stay within 100%" {
    rebuild ''
    printf '%s\n' work:10:1 ' 2: vanished:700' '  0: 700' >odd.txt
    stale 'samples stale_samples' odd.txt | is '10 10'
}

@test "renamed functions are found by their callers, with names or MD5" {
    rebuild 's/work/toil/; s/left/port/; s/right/starboard/; s|/\* edit \*/|\n\n|'
    stale 'functions.renamed functions.missing stale_samples stale_samples_after' \
        --repair=fixed.txt v1.txt | is '3 0 1480 0'
    grep -E 'toil|port|starboard' fixed.txt | is toil:1000:100 ' 4: 100 port:100' \
        ' 6: 60 starboard:60' ' 2: 100 toil:100' port:300:100 starboard:80:60

    profkit merge --use-md5 v1.txt -o v1.md5
    stale functions.renamed --repair=fixed.md5 v1.md5 | is 3
    profkit merge --use-md5 fixed.txt -o expected.md5
    diff <(profkit merge fixed.md5) <(profkit merge expected.md5)
}

@test "a renamed function without a profiled caller is found by its callees" {
    rebuild 's/work/toil/'
    profkit filter --no-function=main v1.txt -o part.txt
    stale 'rows.0.name rows.0.renamed_to' part.txt | is 'work toil'
}

@test "a function with a twin is not guessed at" {
    sed -n '/void work/,/^}/{s/work/twin/;p}' v1.c >twin.c
    cat twin.c >>v1.c
    rebuild 's/work/toil/'
    profkit filter --no-function=main v1.txt -o part.txt
    stale 'functions.renamed functions.missing' part.txt | is '0 1'
}

@test "a different function called in the same place is no rename" {
    rebuild 's/gone(long i) .*/other(long i) {\nleft(i);\nright(i);\nsink++;\n}/; s/gone/other/'
    stale 'functions.renamed functions.missing callsites.recovered' v1.txt | is '0 1 0'
}

@test "a function in the symbol list is not new" {
    rebuild 's/gone/other/'
    stale functions.renamed v1.txt | is 1
    echo other >symbols
    profkit merge --prof-sym-list=symbols v1.txt -o listed.prof
    stale 'functions.renamed functions.missing' listed.prof | is '0 1'
}

@test "contexts move with their call sites" {
    rebuild 's/left/port/; s|/\* edit \*/|\n\n|'
    printf '%s\n' '[main:2 @ work:2 @ left]:300:100' ' 0: 100' '[main:2 @ work:4 @ right]:80:60' \
        ' 0: 60' >contexts.txt
    stale 'callsites.profiled callsites.recovered' --repair=fixed.txt contexts.txt | is '3 2'
    grep '^\[' fixed.txt | is '[main:2 @ work:4 @ port]:300:100' '[main:2 @ work:6 @ right]:80:60'
}

@test "what the binary cannot tell is unchecked, and not stale" {
    echo 'void plain(void) {}' >plain.c
    clang-22 -c plain.c
    rebuild 's|/\* edit \*/|melts(i);|; 1s|$| static void melts(long i) { if (!i) sink++; }|
        s|melts(i);|melts(1);|; s|sink ^= i;|melts(i);|' plain.o
    printf '%s\n' work:50:1 ' 1: melts:20' '  0: 20' ' 2: 30 left:30' plain:7:1 ' 0: 7' >hidden.txt
    stale 'stale_samples callsites.unchecked_samples functions.unchecked_samples' hidden.txt |
        is '0 20 7'
    profkit stale --binary=v2 hidden.txt | grep -c '^Unchecked' | is 2
}

@test "a context may lack the frame of a tail call, or have an encoded discriminator" {
    rebuild 's|sink ^= i;|void gone(long); gone(i);|'
    # right now ends by jumping to gone. A 1 stands for the discriminator 0.
    printf '%s\n' '[work:4 @ gone]:9:9' ' 0: 9' '[work:2.1 @ left]:9:9' ' 0: 9' >contexts.txt
    stale 'callsites.mismatched callsites.unchecked' contexts.txt | is '0 2'
    printf '%s\n' '[work:2 @ gone]:9:9' ' 0: 9' >contexts.txt
    stale callsites.mismatched contexts.txt | is 1
}

@test "calls that lost their line, far down a file, are not stale" {
    # Line 0 is 65,536 - 65,005 = 531 lines into work.
    local merge='s|^  left(i);|if (i \& 1) left(3);\nelse left(5);|'
    rebuild "1i#line 65001
$merge"
    printf '%s\n' work:9:9 ' 0: 1' ' 531: 8 left:8' >merged.txt
    stale 'callsites.mismatched callsites.unchecked' merged.txt | is '0 0'
    rebuild "$merge"
    stale 'callsites.mismatched callsites.unchecked' merged.txt | is '0 1'
}

@test "inlined copies count, also for AArch64 and in a shared object" {
    need ld.lld-22
    rebuild 's|/\* edit \*/|\n\n\n|; s/__attribute__((noinline)) void work/static void toil/
        s/work/toil/; s/__attribute__((noinline))/& __attribute__((visibility("hidden")))/' \
        --target=aarch64-linux-gnu -fPIC -shared -nostdlib --ld-path="$(command -v ld.lld-22)"
    stale 'functions.renamed callsites.recovered stale_samples_after' v1.txt | is '1 3 0'
}

@test "probes move with their calls, are left out if in doubt, and get the new checksum" {
    # work's probes were: 1 entry, 2 left, 3 then, 4 right, 5 end. Four blocks come after 2.
    rebuild 's|^  if (i % 3)|if (sink) sink--;\nif (i \& 8) sink++;\n&|' -fpseudo-probe-for-profiling
    printf '%s\n' work:42:10 ' 1: 10' ' 2: 10 left:10' ' 3: 6' ' 4: 6 right:6' ' 5: 10' \
        ' !CFGChecksum: 1' >probes.txt
    stale 'functions.checksum_recovered lines.dropped' --repair=fixed.txt probes.txt | is '1 0'
    grep -v CFG fixed.txt | is work:42:10 ' 1: 10' ' 2: 10 left:10' ' 7: 6' ' 8: 6 right:6' ' 9: 10'
    stale stale_samples fixed.txt | is 0

    # Blocks come after the last call, and any of them may be what was 5.
    rebuild 's|^  sink++;|if (sink) sink--;|' -fpseudo-probe-for-profiling
    warns 'left out a total of 10' profkit stale --binary=v2 --repair=fixed.txt probes.txt -o report
    grep -v CFG fixed.txt | is work:32:10 ' 1: 10' ' 2: 10 left:10' ' 3: 6' ' 4: 6 right:6'

    # That is too much to lose where most of the samples are.
    sed -i 's/^ 5: 10/ 5: 100/; s/^work:42/work:132/' probes.txt
    stale functions.checksum_recovered --repair=fixed.txt probes.txt | is 0
    cmp probes.txt fixed.txt
}

@test "a checksum is not renewed without a call to anchor it" {
    rebuild 's|sink -= i;|if (i \& 1) sink -= i;|' -fpseudo-probe-for-profiling
    printf '%s\n' gone:90:90 ' 1: 90' ' !CFGChecksum: 4294967295' >probes.txt
    stale 'functions.checksum_mismatch functions.checksum_recovered stale_samples_after' \
        --repair=fixed.txt probes.txt | is '1 0 90'
    cmp probes.txt fixed.txt
}

@test "--max-stale is the greatest share allowed, and the outputs are still written" {
    rebuild 's|/\* edit \*/|\n\n\n|'
    quietly profkit stale --binary=v2 --max-stale=8 v1.txt -o report
    fails 3 '8% of the total is stale' \
        profkit stale --binary=v2 --max-stale=7.99 --repair=fixed.txt v1.txt -o late
    cmp report late
    quietly profkit stale --binary=v2 --max-stale=0 fixed.txt -o report
}

@test "YAML says what JSON says, and --topn cuts the rows" {
    python3 -c 'import yaml' || skip "PyYAML is not installed"
    rebuild 's/left/port/; /gone/d; s|/\* edit \*/|\n\n|'
    printf '%s\n' $'no"\e[1m: #:5:1' ' 1: 5' >>v1.txt
    profkit stale --binary=v2 --detail --format=json v1.txt -o report.json
    profkit stale --binary=v2 --detail --format=yaml v1.txt -o report.yaml
    python3 -c 'import json, yaml
report = json.load(open("report.json"))
assert report == yaml.safe_load(open("report.yaml"))
assert sum(row["stale_samples"] for row in report["rows"]) == report["stale_samples"] > 0'
    profkit stale --binary=v2 v1.txt -o report
    lacks $'\e' report
    profkit stale --binary=v2 --format=json --topn=2 v1.txt | grep -c '"name"' | is 2
}

# bats test_tags=threads
@test "thousands of calls to one function are aligned, on any number of threads" {
    rebuild "s|/\\* edit \\*/|\\n\\n$(printf 'gone(i);\\n%.0s' {1..3000})|"
    {
        echo work:3000:1
        printf ' %d: 1 gone:1\n' {1..3000}
        printf ' %d: 1 %s:1\n' 3002 left 3004 right
    } >many.txt
    stale 'callsites.profiled stale_samples_after' -j1 --repair=one.txt many.txt | is '3002 0'
    stale callsites.profiled -j4 --repair=four.txt many.txt | is 3002
    cmp one.txt four.txt
    sed -n '2p;$p' one.txt | is ' 3: 1 gone:1' ' 3006: 1 right:1'
}

@test "bad usage and unfit binaries" {
    rebuild ''
    fails 2 'needs --binary' profkit stale v1.txt
    fails 2 'one profile' profkit stale --binary=v2 v1.txt v1.txt
    fails 2 'standard output' profkit stale --binary=v2 --repair=- v1.txt
    fails 1 'absent: No such file' profkit stale --binary=absent v1.txt
    fails 1 'v1.c: .*ELF' profkit stale --binary=v1.c v1.txt
    clang-22 v1.c -o bare
    fails 1 'bare: .*(DWARF|debug)' profkit stale --binary=bare v1.txt
    printf '%s\n' gone:90:90 ' 1: 90' ' !CFGChecksum: 4294967295' >probes.txt
    fails 1 'v2: no pseudo probes' profkit stale --binary=v2 probes.txt
}

@test "a function and an inlinee are followed across an ABI tag" {
    need clang++-22
    cat >v1.cc <<'END'
volatile long sink; void work(long);
[[gnu::abi_tag("v1")]] inline void step(long i) { sink += i; }
[[gnu::abi_tag("v1"), gnu::noinline]] void lone(long i) {
  sink ^= i;
}
[[gnu::noinline]] void work(long i) {
  step(i);
}
int main(int count, char **) { work(count); }
END
    sed 's/"v1"/"v2"/; s/  sink ^= i;/  for (; i > 1; i--)\n    work(i);/' v1.cc >v2.cc
    compile -x c++ v2.cc -o v2
    printf '%s\n' _Z4workl:90:1 ' 1: _Z4stepB2v1l:90' '  0: 90' _Z4loneB2v1l:9:1 ' 1: 9' >old.txt
    profkit stale --binary=v2 --repair=new.txt old.txt | contains -i renamed
    profkit show --list-names=paths new.txt | is _Z4workl '_Z4workl:1 @ _Z4stepB2v2l' _Z4loneB2v2l
}
