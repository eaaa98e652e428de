#!/usr/bin/env bats
# Results and memory do not depend on the way that an input took.

load core

# large OPTION...: a text profile of some megabytes, made of renamed copies of a random one.
large() {
    random-profile --functions=300 "$@" >small.txt
    for copy in {10..59}; do sed "s/_ZN/_ZN3x$copy/g" small.txt; done
}

# copies COUNT LINE
copies() {
    seq "$1" | sed "s/.*/$2/"
}

# peak ARGUMENT...: the most memory that profkit takes, in KiB.
peak() {
    command time -f %M -o .peak profkit "$@" -j2 -o out
    test -s out
    tail -n 1 .peak
}

need_peaks() {
    need /usr/bin/time
    if is_sanitized; then
        skip "sanitizers hold on to freed memory"
    fi
}

@test "a filter leaves no name of a removed function, in any format" {
    save p.txt keep:10:1 ' 1: 10' secret:20:1 ' 1: 10 secret_callee.__uniq.1:10' \
        ' 2: secret_inlinee:10' '  1: 10'
    save keep.txt keep:10:1 ' 1: 10'
    profkit merge keep.txt -o want
    for format in --text --binary --extbinary --gcc; do
        profkit merge $format --allow-loss=all p.txt -o in
        for edit in --function=keep --no-function=secret; do
            profkit filter $edit --extbinary in -o got
            cmp got want
        done
    done
}

@test "damage in a function that a pattern drops is noticed, however the input is read" {
    save good.txt keep:1000:1 ' 1: 1000' other:9:1 ' 1: 9 zzz:9'
    for format in --extbinary --binary; do
        profkit merge $format good.txt -o bad
        # The line of "other": offset, discriminator, count, one target, its name and its count.
        python3 -c "
data = bytearray(open('bad', 'rb').read())
data[data.index(bytes([1, 0, 9, 1, 2, 9])) + 4] = 99
open('bad', 'wb').write(data)"
        for option in --function=keep '--demangle --function=keep' --shard=1/2 --shard=2/2; do
            # shellcheck disable=SC2086 # several options
            fails 1 'name index 99' profkit merge $option bad
        done
        fails 1 'name index 99' profkit merge --function=keep <(cat bad)
        fails 1 'name index 99' stand_in show --function=keep bad
        profkit merge --failure-mode=all --function=keep good.txt bad | is keep:1000:1 ' 1: 1000'
    done
}

# More than 32 MiB of inputs, so that the sum is repacked on the way.
# bats test_tags=threads
@test "many copies add up as a weight does, for lines, probes and contexts" {
    for kind in --odd --probes '--contexts --probes'; do
        # shellcheck disable=SC2086 # several options
        large $kind | profkit merge - -o in.afdo
        copies 40 in.afdo >list
        profkit merge --weighted-input=40,in.afdo -o want
        profkit merge -j3 -f list -o got
        cmp got want
    done
}

@test "the first or last checksum of an inlinee wins, even after repacking" {
    large --probes | profkit merge - -o filler.afdo
    for checksum in 1 2 3; do
        save "$checksum.txt" f:9:0 " 1: g:$checksum" "  !CFGChecksum: $checksum" ' !CFGChecksum: 7'
    done
    { echo 2.txt && copies 20 filler.afdo && echo 3.txt && copies 20 filler.afdo && echo 1.txt; } >list
    profkit merge --checksum-conflict=first --function=f -f list |
        is f:23:0 ' 1: g:2' '  !CFGChecksum: 2' ' !CFGChecksum: 7'
    profkit merge --checksum-conflict=last --function=f -f list |
        is f:22:0 ' 1: g:1' '  !CFGChecksum: 1' ' !CFGChecksum: 7'
}

@test "an inlinee without a checksum joins the one that wins" {
    save none f:9:0 ' 1: g:4' '  1: 4' ' !CFGChecksum: 7'
    save one f:9:0 ' 1: g:2' '  1: 2' '  !CFGChecksum: 1' ' !CFGChecksum: 7'
    save two f:9:0 ' 1: g:3' '  1: 3' '  !CFGChecksum: 2' ' !CFGChecksum: 7'
    profkit merge --checksum-conflict=first none one two |
        is f:24:0 ' 1: g:6' '  1: 6' '  !CFGChecksum: 1' ' !CFGChecksum: 7'
    profkit merge --checksum-conflict=heaviest none one two |
        is f:25:0 ' 1: g:7' '  1: 7' '  !CFGChecksum: 2' ' !CFGChecksum: 7'
}

@test "renaming two inlinees to one name resolves their checksums" {
    printf '%s\n' f:9:0 ' 1: g:4' '  !CFGChecksum: 1' ' 1: h:5' '  !CFGChecksum: 2' ' !CFGChecksum: 7' |
        profkit merge - -o in.afdo
    save names 'h g'
    profkit merge --checksum-conflict=heaviest -r names in.afdo |
        is f:5:0 ' 1: g:5' '  !CFGChecksum: 2' ' !CFGChecksum: 7'
}

@test "a fractional weight rounds a count once, though a file lists its function twice" {
    save twice.txt f:1:0 ' 1: 1' f:1:0 ' 1: 1'
    profkit merge --weighted-input=0.5,twice.txt | is f:1:0 ' 1: 1'
    # --normalize scales both to the mean total, 6. Rounded apart, 1.5 and 1.5 would make 4.
    save twice.txt f:2:0 ' 1: 1' ' 2: 1' f:2:0 ' 1: 1' ' 2: 1'
    save other.txt g:8:0 ' 1: 8'
    profkit merge --normalize twice.txt other.txt | is f:6:0 ' 1: 3' ' 2: 3' g:6:0 ' 1: 6'
}

@test "ten times the inputs take about the same memory" {
    need_peaks
    large | profkit merge - -o in.afdo
    copies 40 in.afdo >few
    copies 400 in.afdo >many
    few=$(peak merge -f few)
    many=$(peak merge -f many)
    ((many * 10 <= few * 13))
}

@test "an odd input, a view and a deep filter need little more memory than a rewrite" {
    need_peaks
    large >one.txt
    for copy in 1 2 3 4 5 6; do sed "s/_ZN/_ZN2y$copy/g" one.txt; done | profkit merge - -o in.afdo
    save odd.txt f:3:1 ' 2: g:2' '  1: 2' ' 1: 1'
    plain=$(peak merge in.afdo)
    for command in 'merge odd.txt' 'show --detail' 'filter --anywhere --no-function-regex=lib1'; do
        # shellcheck disable=SC2086 # several arguments
        used=$(peak $command in.afdo)
        ((used * 10 <= plain * 15))
    done
}
