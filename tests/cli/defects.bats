#!/usr/bin/env bats
# Each defect of llvm-profdata 22 that profkit-llvm-profdata(1) lists stays out of the stand-in.

load core

# ext FILE LINE... and md5 FILE LINE...: a profile in that encoding.
ext() {
    printf '%s\n' "${@:2}" | stand_in merge - -o "$1"
}

md5() {
    printf '%s\n' "${@:2}" | stand_in merge --use-md5 - -o "$1"
}

text() {
    stand_in merge --text "$@"
}

@test "kinds are checked in either order, in binary inputs too" {
    ext context '[f]:1:0' ' 1: 1'
    ext plain 'g:1:0' ' 1: 1'
    ext probes 'f:1:0' ' 1: 1' ' !CFGChecksum: 1'
    fails 1 context text context plain
    fails 1 context text plain context
    fails 1 probe text probes plain
}

@test "hashes stay hashes without --use-md5" {
    md5 a 'f:10:1' ' 1: 5'
    stand_in merge a -o b
    cmp a b
}

@test "hashes survive text, inlinees too" {
    md5 a 'f:10:1' ' 2: g:5' '  1: 5'
    text a -o a.txt
    stand_in merge --use-md5 a.txt -o b
    save names f g
    profkit merge --names-from=names b | is 'f:10:1' ' 2: g:5' '  1: 5'
}

@test "the uniq flag survives hashing" {
    md5 a 'f.__uniq.1:1:0'
    stand_in merge a -o b
    sections b | grep uniq
}

@test "targets and inlinees match their hashes" {
    save a.txt 'f:10:1' ' 1: 5 h:2' ' 2: g:5' '  1: 5'
    stand_in merge --use-md5 a.txt -o a
    text a a.txt | is 'f:20:2' ' 1: 10 h:4' ' 2: g:10' '  1: 10'
}

@test "remapping keeps attributes and vtables" {
    save a.txt '[m:1 @ f]:1:0' ' 1: 1' ' 1: vtables v:1 ' ' !CFGChecksum: 5' ' !Attributes: 1'
    save map 'm n'
    stand_in merge --remapping-file=map a.txt -o a
    text a | cmp - <(sed 's/m:1/n:1/' a.txt)
}

@test "contexts are refused in a split layout, which could not be read back" {
    fails 1 'split' stand_in merge --split-layout ctx.txt -o a
    test ! -e a
}

@test "a missing symbol list, and cold options on a plain profile, do no harm" {
    stand_in show --show-prof-sym-list app.txt | grep 'Function: main'
    save a.txt 'h:10000000:1' ' 1: 10000000' 'g:1:0' ' 1: 1'
    text --sample-merge-cold-context a.txt | cmp - a.txt
    text --sample-trim-cold-context a.txt | cmp - a.txt
}

@test "checksum 0 joins in either order, and a dropped inlinee leaves its parent's total" {
    save one 'f:5:0' ' 1: 5' ' !CFGChecksum: 1'
    save zero 'f:2:0' ' 1: 2' ' !CFGChecksum: 0' 'p:0:0' ' !CFGChecksum: 9'
    text --function=f one zero | is 'f:7:0' ' 1: 7' ' !CFGChecksum: 1'
    text --function=f zero one | is 'f:7:0' ' 1: 7' ' !CFGChecksum: 1'
    save a 'f:5:0' ' 1: g:5' '  1: 5' '  !CFGChecksum: 2' ' !CFGChecksum: 1'
    save b 'f:9:0' ' 1: g:9' '  1: 9' '  !CFGChecksum: 3' ' !CFGChecksum: 1'
    warns checksum text a b | cmp - a
}

@test "attributes are ORed" {
    save a '[f]:1:0' ' 1: 1' ' !Attributes: 1'
    save b '[f]:1:0' ' 1: 1' ' !Attributes: 2'
    text a b | is '[f]:2:0' ' 1: 2' ' !Attributes: 3'
}

@test "a later text input resets no flag" {
    stand_in merge --profile-isfs app.txt -o fs
    ext preinlined 'f:1:0' ' 1: 1' ' !Attributes: 2'
    stand_in merge fs preinlined app.txt -o out
    sections out | grep preInlined | grep fs-discriminator
}

@test "a partial profile stays partial" {
    stand_in merge --gen-partial-profile app.txt -o a
    stand_in merge a -o b
    cmp a b
}

@test "flattening estimates heads as LLVM means to, and counts a duplicated inlinee once" {
    save a 'f:100:7' ' 1: 10' ' 2: 90'
    text --convert-sample-profile-layout=flat a | headers | is 'f:100:10'
    save a 'm:13:1' ' 1: 10' ' 2: a:3' '  1: 3' '  !Attributes: 4' 'a:3:3' ' 1: 3'
    text --convert-sample-profile-layout=flat a | grep '^a:' | is 'a:3:3'
}

@test "flattening sums the vtables of all copies" {
    save a 'm:2:0' ' 1: g:1' '  1: 1' '  1: vtables v:1' ' 2: g:1' '  1: 1' '  1: vtables v:2'
    text --convert-sample-profile-layout=flat a | grep vtables | is ' 1: vtables v:3 '
}

@test "vtables need no hidden option" {
    ext a 'f:1:0' ' 1: 1' ' 1: vtables a:1'
    text a | is 'f:1:0' ' 1: 1' ' 1: vtables a:1 '
}

@test "each vtable line is printed exactly once" {
    save a 'f:10:1' ' 1: 5' ' 1: vtables a:1' ' 1: g:3' '  1: 3' ' 7: vtables b:2'
    text a | text - | grep vtables | sort | is ' 1: vtables a:1 ' ' 7: vtables b:2 '
}

@test "nesting keeps the other call targets" {
    save a '[m]:10:1' ' 1: 10 a:10 b:4' '[m:1 @ a]:3:3' ' 1: 3'
    text --convert-sample-profile-layout=nest a | is 'm:3:1' ' 1: 0 b:4' ' 1: a:3' '  1: 3'
}

@test "frames may hold colons, and a location on the last one means nothing" {
    save a '[ns::a:1 @ ns::b]:10:1'
    text a | cmp - a
    save a '[a:1 @ b:2]:1:0' '[a:1 @ b]:2:0'
    text a | is '[a:1 @ b]:3:0'
}

@test "other metadata does not reset attributes" {
    save a 'f:1:0' ' !Attributes: 1' ' !CFGChecksum: 9' ' !Flat'
    text a | is 'f:1:0' ' !CFGChecksum: 9' ' !Attributes: 1'
}

@test "a plain profile keeps its attributes in extbinary" {
    ext a 'f:10:1' ' 1: 5' ' !Attributes: 1'
    text a | is 'f:10:1' ' 1: 5' ' !Attributes: 1'
}

@test "an offset that could not be read back is refused" {
    save a 'f:1:0' ' 70000.0: 1'
    fails 1 65535 stand_in merge a -o out
    save a '[a:70000 @ b]:2:0'
    fails 1 65535 stand_in merge a -o out
}

@test "contexts that disagree on a checksum give one result in either order" {
    save a '[a:1 @ f]:10:1' ' 1: 10' ' !CFGChecksum: 1'
    save b '[b:1 @ f]:20:1' ' 1: 20' ' !CFGChecksum: 2'
    for layout in flat nest; do
        cat a b | warns checksum text --convert-sample-profile-layout=$layout - >one
        cat b a | text --convert-sample-profile-layout=$layout - | cmp - one
    done
}

@test "the summary saturates, and has the largest count" {
    save a 'f:1:1' ' 1: 18446744073709551615' ' 2: 5'
    stand_in show --detailed-summary a >out
    grep -x 'Total count: 18446744073709551615' out
    grep -E '^Maximum.* block count: 18446744073709551615' out
}

@test "a size limit is met from above" {
    many 10 29 >a
    text --output-size-limit=40 a | headers | is 'f29:29:1' 'f28:28:1'
}

@test "JSON tells contexts apart" {
    save a '[a:1 @ f]:10:3' ' 1: 10' ' !CFGChecksum: 77'
    stand_in show --show-format=json a >out
    grep 'a:1 @ f' out
    grep 77 out
}

@test "the cold threshold comes from whole functions, as LLVM means it to" {
    save a '[a:1 @ f]:10:0' ' 1: 10' '[b:1 @ f]:10:0' ' 1: 10'
    text --sample-trim-cold-context a | wc -c | is 0
}

@test "an inlinee of a context keeps its name" {
    save a '[a]:10:1' ' 2: g:3' '  1: 3'
    text a | cmp - a
}

@test "a repeated target is summed, and a file of mixed kinds is refused" {
    save a 'f:1:0' ' 1: 5 a:1 a:2'
    text a | is 'f:1:0' ' 1: 5 a:3'
    save a '[a]:1:0' 'g:1:0'
    fails 1 context text a
}

@test "a count may follow its colon at once" {
    save a 'f:100:1' ' 1:100'
    text a | is 'f:100:1' ' 1: 100'
}
