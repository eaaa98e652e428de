#!/usr/bin/env bats
# Adding profiles up, and where the result goes.

load core

@test "equal keys are summed at every depth" {
    save a.txt 'f:30:1' ' 1: 10 g:4 h:5' ' 2: g:20' '  1: 20'
    save b.txt 'f:12:2' ' 1: 2 g:2' ' 1.1: 3' ' 2: g:6' '  1: 6' ' 2: h:1' '  7: 1'
    quietly profkit merge a.txt b.txt | is 'f:42:3' ' 1: 12 g:6 h:5' ' 1.1: 3' ' 2: g:26' '  1: 26' \
        ' 2: h:1' '  7: 1'
}

@test "weights multiply counts, and the output may be an input" {
    save a.txt 'f:10:1' ' 1: 10 g:4'
    save list '2,a.txt'
    profkit merge --weighted-input=3,a.txt --input-files=list a.txt -o a.txt
    is 'f:60:6' ' 1: 60 g:24' <a.txt
}

@test "fractional weights round to nearest" {
    save a.txt 'f:10:1' ' 1: 7 g:5' ' 1: vtables v:3'
    profkit merge --weighted-input=0.25,a.txt | is 'f:3:0' ' 1: 2 g:1' ' 1: vtables v:1 '
}

@test "bad weights are refused" {
    for weight in 0 -1 x 1e3 '' 99999999999999999999999; do
        fails 2 'weight' profkit merge --weighted-input="$weight,app.txt"
    done
}

@test "lists of inputs, however they were saved" {
    cp app.txt 'a b,c.txt'
    printf '\357\273\277# nightly\r\napp.txt \r\n\r\n2,a b,c.txt' >list
    profkit merge -f list --function=foo | is 'foo:150:15' ' 1: 150'
    profkit merge --dump-input-file-list -f list | is '1,app.txt' '2,a b,c.txt'
    fails 1 'nosuch.*no such file' profkit merge -f nosuch
}

@test "counts saturate, with one warning" {
    save a.txt 'f:18446744073709551610:1' ' 1: 18446744073709551610'
    warns 'overflow|saturat' profkit merge a.txt a.txt |
        is 'f:18446744073709551615:2' ' 1: 18446744073709551615'
    wc -l <.stderr | is 1
    warns 'overflow|saturat' profkit merge --weighted-input=2,a.txt |
        is 'f:18446744073709551615:2' ' 1: 18446744073709551615'
}

@test "a name and its MD5 are one function" {
    profkit merge --use-md5 app.txt -o app.md5
    profkit merge app.txt app.txt -o want.txt
    profkit merge app.md5 app.txt -o mixed.txt
    cmp want.txt mixed.txt
    profkit merge app.txt app.md5 -o mixed.afdo
    sections mixed.afdo | grep md5
}

@test "a conflict of checksums needs a choice, and the heaviest wins in any order" {
    save old.txt 'f:100:1' ' 1: 100' ' !CFGChecksum: 1'
    save new.txt 'f:9000:9' ' 1: 9000' ' !CFGChecksum: 2'
    fails 1 'checksum-conflict=first' profkit merge old.txt new.txt -o out
    test ! -e out
    warns checksum profkit merge --checksum-conflict=heaviest old.txt new.txt | cmp - new.txt
    warns checksum profkit merge --checksum-conflict=heaviest new.txt old.txt | cmp - new.txt
    grep -w 100 .stderr
    profkit merge --checksum-conflict=first old.txt new.txt | cmp - old.txt
    profkit merge --checksum-conflict=last new.txt old.txt | cmp - old.txt
    fails 1 checksum profkit merge --checksum-conflict=error old.txt new.txt
}

@test "checksums are weighed after summing, and a tie goes to the lowest" {
    save one.txt 'f:60:1' ' 1: 60' ' !CFGChecksum: 1'
    save two.txt 'f:120:1' ' 1: 120' ' !CFGChecksum: 2'
    profkit merge --checksum-conflict=heaviest one.txt two.txt one.txt | is 'f:120:2' ' 1: 120' ' !CFGChecksum: 1'
}

@test "a partial merge refuses what a later one could not put right" {
    save one.txt 'f:60:1' ' 1: 60' ' !CFGChecksum: 1'
    save two.txt 'f:120:1' ' 1: 120' ' !CFGChecksum: 2'
    fails 1 checksum profkit merge --partial-merge one.txt two.txt -o part
    profkit merge --use-md5 app.txt -o app.md5
    fails 1 hash profkit merge --partial-merge --extbinary app.txt app.md5 -o part
    fails 1 'later merge' profkit merge --partial-merge --keep-hottest=1 app.txt -o part
    test ! -e part
    quietly profkit merge --partial-merge one.txt one.txt -o part
}

@test "a merge keeps the flags and the vtable counts of its inputs" {
    need llvm-profdata-22
    save vt.txt 'f:10:1' ' 1: 10' ' 1: vtables _ZTV1A:7'
    llvm merge --gen-partial-profile --profile-isfs app.txt -o fs.afdo
    profkit merge --allow-loss=fs-mix fs.afdo vt.txt -o out.afdo
    llvm show --show-sec-info-only out.afdo | grep 'partial,fs-discriminator'
    profkit merge out.afdo | grep '_ZTV1A:7'
}

@test "symbol lists are united, and can be dropped" {
    save one b a
    save two c b
    profkit merge --prof-sym-list=one app.txt -o one.afdo
    profkit merge --prof-sym-list=two app.txt -o two.afdo
    profkit merge one.afdo two.afdo -o both.afdo
    stand_in show --show-prof-sym-list both.afdo | sed '1,/^====/d' | is a b c
    profkit merge --drop-profile-symbol-list --prof-sym-list=two one.afdo -o out.afdo
    cmp out.afdo two.afdo
}

@test "contexts do not mix with plain functions, nor probes with lines" {
    profkit merge ctx.txt -o ctx.afdo
    profkit merge app.txt -o app.afdo
    fails 1 'ctx.afdo' profkit merge ctx.afdo app.afdo -o out.afdo
    grep app.afdo .stderr | grep -e --convert-sample-profile-layout
    test ! -e out.afdo
}

@test "an empty input or result needs --allow-empty" {
    : >empty
    fails 1 'empty' profkit merge app.txt empty
    quietly profkit merge --allow-empty empty -o out.afdo
    fails 1 'out.afdo.*empty' profkit merge out.afdo
    profkit merge --allow-empty out.afdo app.txt | cmp - app.txt
}

@test "the output's name chooses text, unless an option says otherwise" {
    profkit merge app.txt -o out.proftext
    cmp out.proftext app.txt
    profkit merge app.txt -o plain
    profkit merge --extbinary app.txt -o out.txt
    cmp plain out.txt
    od -An -tx1 -N3 plain | is ' 84 e4 d0'
}

@test "every format goes through pipes" {
    for format in --text --binary --extbinary --compress-all-sections --gcc; do
        profkit merge $format app.txt -o file
        profkit merge file >want
        profkit merge <(cat file) | cmp - want
    done
    profkit merge --extbinary app.txt -o - | profkit merge - | cmp - app.txt
}

@test "the output follows links and keeps its mode" {
    mkdir real
    save real/out.txt old
    chmod 640 real/out.txt
    ln -s real/out.txt link.txt
    profkit merge app.txt -o link.txt
    test -L link.txt
    cmp real/out.txt app.txt
    stat -c %a real/out.txt | is 640
}

@test "a FIFO is written into, not replaced" {
    mkfifo out.txt
    profkit merge app.txt -o out.txt &
    cmp out.txt app.txt
    wait $!
    test -p out.txt
}

@test "shards add up to the whole" {
    many 1 200 >many.txt
    for k in 1 2 3; do profkit merge --shard=$k/3 many.txt app.txt -o part$k; done
    profkit merge part1 part2 part3 -o joined
    profkit merge many.txt app.txt -o whole
    cmp joined whole
    test "$(wc -c <part1)" -lt "$(wc -c <whole)"
    for shard in 0/3 4/3 1/0 1; do fails 2 shard profkit merge --shard=$shard app.txt; done
}

@test "a function has the same shard by name and by hash" {
    profkit merge --use-md5 app.txt -o app.md5
    # The MD5 of main is 15822663052811949562, which is 2 modulo 10.
    profkit merge --shard=3/10 app.txt | grep -x 'main:1000:1'
    profkit merge --shard=3/10 app.md5 | grep -x '15822663052811949562:1000:1'
}

@test "a weight may be a fraction" {
    save a 'f:10:1' ' 1: 10'
    profkit merge --weighted-input=2/3,a | is 'f:7:1' ' 1: 7'
    profkit merge --dump-input-file-list --weighted-input=2/3,a --weighted-input=5/10,a | is 2/3,a 0.5,a
    fails 2 weight profkit merge --weighted-input=1/0,a
    fails 2 fraction profkit merge --normalize --weighted-input=2/3,a
}

@test "--dump-weights tells what each input is multiplied by" {
    save a 'f:10:1' ' 1: 10'
    save b 'f:30:1' ' 1: 30'
    warns missing profkit merge --dump-weights --failure-mode=all a missing --weighted-input=3,b | is 1 skipped 3
    # Each gets half of 40.
    profkit merge --dump-weights --normalize a b | is 2 2/3
}

@test "--dump-arguments spells out a recipe, a list and a folder" {
    mkdir conf in
    touch in/a conf/b
    save list 0.5,app.txt
    save conf/r.yaml 'inputs: [b]' 'functions-from: hot' 'use-md5: true'
    profkit merge --dump-arguments -f list in --recipe conf/r.yaml -j2 --text | tr '\0' '\n' |
        is --functions-from=conf/hot --use-md5=true --num-threads=2 --text \
            --weighted-input=1,in/a --weighted-input=1,conf/b --weighted-input=0.5,app.txt
}

@test "a function's records add up alike, whether or not they are added up early" {
    # More than merge keeps apart, and out of order, with a repeated line.
    save odd.txt 'f3:9:1' ' 1: 2 t:1' ' 1: 3 t:1 u:5' ' 3: h:0' ' 2: g:4' '  1: 4'
    many 1 30000 | profkit merge --extbinary - -o many.afdo
    local inputs=(odd.txt)
    for _ in $(seq 30); do inputs+=(many.afdo); done
    for format in --extbinary --text; do
        profkit merge $format "${inputs[@]}" --weighted-input=3,odd.txt -o all
        profkit merge $format odd.txt --weighted-input=30,many.afdo --weighted-input=3,odd.txt | cmp - all
    done
    grep -A4 '^f3:' all | is 'f3:126:34' ' 1: 110 u:20 t:8' ' 2: g:16' '  1: 16' ' 3: h:0'
}

# bats test_tags=threads
@test "text may have metadata in only one of its many functions, on any threads" {
    { many 1 60000 && printf '%s\n' 'z:1:1' ' 1: 1' ' !Attributes: 1'; } >mixed.txt
    many 70000 130000 >other.txt
    cat other.txt mixed.txt other.txt other.txt | profkit merge - -o want.txt
    grep -A1 '^f7:' want.txt | is 'f7:7:1' ' 1: 7'
    for threads in 1 3; do
        profkit merge -j$threads other.txt mixed.txt other.txt other.txt | cmp - want.txt
    done
}

@test "the names of functions that a pattern removes are not left in the file" {
    save a.txt 'kept:5:1' ' 1: 5 callee:5' 'gone:4:1' ' 1: 1 lost_target:1' ' 2: lost_inlinee:3' '  1.70000: 3'
    save b.txt 'kept:5:1' ' 1: 5 callee:5'
    profkit merge a.txt -o a.afdo
    profkit merge b.txt -o want.afdo
    for input in a.txt a.afdo; do
        profkit filter --extbinary --no-function=gone $input -o got.afdo
        cmp got.afdo want.afdo
    done
}
