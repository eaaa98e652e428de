#!/usr/bin/env bats
# Each test is a defect of llvm-profdata 22 on instrumentation profiles, which profkit must not have.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

# The stand-in's text on one line.
our_text() {
    ours merge --text "$@" | grep -v -e '^#' -e '^$' | paste -sd ' '
}

@test "a weight reaches values that the site did not have yet" {
    save a :ir f 1 1 1 1 1 1 1 8:10
    save b :ir f 1 1 1 1 1 1 1 16:10
    for threads in 1 2; do
        our_text -j $threads a --weighted-input=5,b | is ':ir f 1 1 6 1 1 1 2 16:50 8:10'
    done
}

# bats test_tags=threads
@test "of different shapes the chosen one wins, in any order and on any threads, and the message names the place" {
    save small f 1 2 1 1
    save large f 1 3 50 50 50
    save other z 1 1 1
    for inputs in 'other small large other' 'large small other other'; do
        for threads in 1 2; do
            # shellcheck disable=SC2086 # a list
            warns 'small: f: .*counter mismatch.*drops 1 record with a total of 2 ' \
                text --checksum-conflict=heaviest -j$threads $inputs | is 'f 1 3 50 50 50 z 1 1 2'
        done
    done
    warns 'total of 150 ' text --checksum-conflict=first small large | is 'f 1 2 1 1'
    warns 'total of 300 ' text --checksum-conflict=last large large small | is 'f 1 2 1 1'
    fails 1 'checksum-conflict=first' profkit merge small large
    warns 'large: f: function basic block count change' our_text -j 2 other small large other | is 'f 1 2 1 1 z 1 1 2'
    save pseudo f 1 2 18446744073709551615 0
    warns 'counter mismatch' text --checksum-conflict=heaviest pseudo small | is 'f 1 2 1 1'
}

@test "pipes work as inputs, and as an indexed output" {
    random-runs --runs=2 run
    ours merge run?.profraw -o want
    ours merge run2.profraw -o second
    # shellcheck disable=SC2002 # a pipe is the point
    cat run1.profraw | ours merge - <(cat second) | cmp - want
}

@test "profiles whose counters mean different things do not mix, in either order" {
    save ir :ir f 1 1 1
    for header in :fe ':ir :entry_first' ':ir :single_byte_coverage' ':ir :instrument_loop_entries'; do
        # shellcheck disable=SC2086 # a list
        save other $header g 1 1 1
        ours merge other -o indexed
        fails 1 'unlike .*do not mix' ours merge ir indexed -o out
        fails 1 'as many inputs .*do not mix' ours merge --failure-mode=all indexed ir -o out
    done
    save marked :fe f 1 1 1
    save unmarked f 1 1 1
    our_text marked unmarked | is 'f 1 1 2'
    save cs :csir f 1152921504606846977 1 1
    our_text ir cs | is ':csir f 1 1 1 f 1152921504606846977 1 1'
}

@test "a damaged file that is tolerated adds nothing" {
    random-runs --runs=2 --share=1 run
    head -c -16 run2.profraw >cut.profraw
    ours merge run1.profraw -o want
    warns cut.profraw ours merge --failure-mode=all run1.profraw cut.profraw -o got
    cmp got want
    save good f 1 1 1
    save bad g 1 1 1 h 1 1 x
    warns bad:8 our_text --failure-mode=warn good bad | is 'f 1 1 1'
}

@test "values are cut to 255 once, at the end" {
    { printf '%s\n' :ir f 1 1 1 1 1 1 256 999:6 && seq -f '%g:10' 255; } >a
    save b :ir f 1 1 1 1 1 1 1 999:6
    for inputs in 'a b' 'b a'; do
        # shellcheck disable=SC2086 # a list
        warns 'rarest, 1 value at 1 site' our_text $inputs >out
        grep -q ' 255 999:12 1:10 .* 254:10$' out
    done
    fails 1 'at most 255 values' profkit merge --partial-merge a -o out
}

@test "a front-end profile keeps its version" {
    random-runs --front-end --version=8 run
    profkit merge run1.profraw -o old
    profkit merge old old -o sum
    version_of sum | is 7
}

# bats test_tags=threads
@test "vtable names are kept from every input, on any threads" {
    for name in A B C D; do save $name :ir "f$name" 1 1 1 1 2 1 1 "_ZTV1$name:1"; done
    ours merge -j 2 --keep-vtable-symbols A B C D -o out
    profkit merge out | grep -c '^_ZTV1.:1' | is 4
}

@test "call targets are renamed too, and keep their names without a record" {
    save in :ir :temporal_prof_traces 1 1 1 f,g f 1 1 1 1 0 1 3 g:5 h:3 gone:1 g 1 1 0 h 1 1 3
    save remapping 'g h'
    our_text -r remapping in | is ':ir :temporal_prof_traces 1 1 1 f,h, f 1 1 1 1 0 1 2 h:8 gone:1 h 1 1 3'
    our_text --sparse in | contains ' g:5 h:3 gone:1 h 1 1 3$'
    ours merge in -o indexed
    warns 'cannot hold the hashes of call targets' ours merge --text indexed -o out
    profkit show --format=json indexed | json 'd["functions"][1]["call_targets"][0][2]' |
        is "{'name_hash': $(python3 -c 'import hashlib; print(int.from_bytes(hashlib.md5(b"gone").digest()[:8], "little"))'), 'count': 1}"
}

# bats test_tags=threads
@test "the order of traces does not depend on the threads" {
    random-runs --temporal --runs=6 run
    for threads in 1 3; do ours merge -j $threads run?.profraw -o out$threads; done
    cmp out1 out3
}

@test "the flag that text has no line for is not lost in silence" {
    random-runs --byte-counters run
    overwrite run1.profraw 15 '\x31'
    warns 'cannot hold the flag for function entry coverage' ours merge --text --keep-vtable-symbols run1.profraw -o out
    ours merge run1.profraw -o out
    profkit show out | contains 'single-byte, entries-only'
}

@test "a front-end summary has every record, and totals do not wrap" {
    summary() {
        od -An -v -tu8 -w8 -j88 -N48 "$1" | xargs
    }
    save in f 1152921504606846976 1 100 g 1 2 5 3
    profkit merge in -o out
    summary out | is '2 3 100 100 3 108'
    ours merge in -o out
    summary out | is '1 2 5 5 3 8'
    save in f 1 3 9223372036854775808 9223372036854775808 1
    ours show in | contains 'Total count: 18446744073709551615'
}

@test "concatenated profiles keep all their flags and their own traces" {
    random-runs --temporal --units=0 --busy=1 a
    random-runs --temporal --units=1 --busy=1 b
    random-runs --units=2 c
    cat c1.profraw a1.profraw b1.profraw c1.profraw >all
    ours show --temporal-profile-traces all | contains 'samples=2 seen=2'
    random-runs --front-end d
    cat a1.profraw d1.profraw >mixed
    fails 1 'mixed: header, offset 0x.*do not mix' ours merge mixed -o out
}

@test "a continuous profile is read without its values" {
    need_clang 22
    write_app
    clang-22 -fprofile-generate -fprofile-continuous app.c -o app
    LLVM_PROFILE_FILE=run%c.profraw ./app 100
    warns 'continuous mode' ours merge run.profraw -o out
    ours show --topn=1 out | contains 'max count = 100$'
    clang-22 -Werror -fprofile-use=out -c app.c
}

@test "valid text is read: a long bitmap, names of digits, a name that is not ASCII" {
    { printf '%s\n' größe 1 1 1 '$300' && printf '1\n%.0s' {1..300}; } >in
    our_text in | contains '^größe 1 1 1 \$300 0x1 '
    printf '%s\n# Func Hash:\n1\n1\n5\n' :a '$1' 1 2 77 >in
    ours merge --text in -o again
    our_text again | is '$1 1 1 5 1 1 1 5 2 1 1 5 77 1 1 5 :a 1 1 5'
}

@test "a weight leaves a pseudo count alone, and hot beats warm" {
    save hot f 1 2 18446744073709551615 0
    save warm f 1 2 18446744073709551614 0
    quietly our_text --weighted-input=3,warm | is 'f 1 2 18446744073709551614 0'
    quietly our_text warm --weighted-input=3,hot | is 'f 1 2 18446744073709551615 0'
}

@test "the two highest hashes are hashes like any other" {
    save in f 18446744073709551615 1 1 f 18446744073709551614 1 2
    quietly ours merge in in -o out
    our_text out | is 'f 18446744073709551614 1 4 f 18446744073709551615 1 2'
}

@test "a missing name is an error, and a size that comes twice is summed" {
    random-runs --units=0 run
    overwrite run1.profraw 160 'oops'
    fails 1 'records, offset 0xa0: the name of a record is missing' ours merge run1.profraw -o out
    save in :ir f 1 1 1 1 1 1 3 8:1 4:2 8:2
    quietly our_text in | is ':ir f 1 1 1 1 1 1 2 8:3 4:2'
}

@test "a profile that needs its binary is an error without it, or with another build" {
    need_binaries
    need_clang 22
    write_app
    for pair in debug-info:debug-info binary:binary-file; do
        for build in 1 2; do
            clang-22 -g -fprofile-instr-generate -mllvm -profile-correlate="${pair%:*}" \
                -Wl,--build-id=0x0000000$build app.c -o app$build
        done
        run_app app1 10
        fails 1 "app1-10.profraw: .*--${pair#*:}=FILE" ours merge app1-10.profraw -o out
        fails 1 'app2 did not write this profile: their build ids differ' \
            ours merge "--${pair#*:}=app2" app1-10.profraw -o out
        rm app1-10.profraw
    done
}

@test "show --text gives no record the bitmap of another" {
    save in f 1 1 1 '$1' 3 g 1 1 1
    ours show --text --all-functions in | grep -c 'Num Bitmap' | is 1
}

@test "a wild offset or count is an error, not a crash" {
    save in f 1 1 1
    ours merge in -o indexed
    overwrite indexed 32 '\xff\xff\xff\xff\xff\xff\xff\x7f'
    fails 1 'indexed: table, offset 0x7fff' ours show indexed
    save in f 1 100000000000000 1
    fails 1 'in:3: truncated or damaged' ours merge in -o out
}
