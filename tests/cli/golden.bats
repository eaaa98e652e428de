#!/usr/bin/env bats
# The binary formats, pinned by files that llvm-profdata 22 wrote. tests/data/README lists them.

load core

GOLDEN=$BATS_TEST_DIRNAME/../data

@test "LLVM's files read as the text that they were made from" {
    for name in app ctx probes; do
        profkit merge "$GOLDEN/$name.txt" >want
        for file in "$GOLDEN/$name".*.afdo; do
            profkit merge --names-from=want "$file" 2>/dev/null | diff want -
        done
    done
}

@test "the same text gives LLVM's very bytes" {
    # Not for contexts, whose metadata LLVM lists in the order of a hash table.
    for name in app probes; do
        profkit merge "$GOLDEN/$name.txt" --extbinary | cmp - "$GOLDEN/$name.extbinary.afdo"
    done
    profkit merge app.txt --binary | cmp - "$GOLDEN/app.binary.afdo"
    profkit merge app.txt --extbinary --use-md5 | cmp - "$GOLDEN/app.md5.afdo"
    profkit merge app.txt --extbinary --split-layout | cmp - "$GOLDEN/app.split.afdo"
}

@test "instrumentation profiles are read and written as llvm-profdata 22 does" {
    data=$TOP/tests/data
    profkit llvm-profdata merge --llvm-version=22 "$data"/leap-*.profraw | cmp - "$data/leap.profdata"
    profkit merge "$data/leap.profdata" | cmp - "$data/leap.proftext"
}

@test "the comments of version 0.2.0 are read whole" {
    for file in comments.txt comments.proftext; do
        profkit merge --partial-merge --text "$GOLDEN/$file" | cmp - "$GOLDEN/$file"
    done
    profkit merge "$GOLDEN/comments.txt" -o out.afdo
    sections out.afdo | grep -o '{.*}' | sed -n '1,2p; $p' |
        is '{partial,context,preInlined,fs-discriminator}' '{fixlenmd5,uniq}' '{probe,attr}'
    stand_in show --show-prof-sym-list out.afdo | tail -n 2 | is 'back\slash and space' never_ran
    profkit merge "$GOLDEN/comments.proftext" -o out.profdata
    od -An -tx1 -j8 -N8 out.profdata | is ' 09 00 00 00 00 00 00 21'
    profkit llvm-profdata show --binary-ids out.profdata | tail -n 1 | is 0123456789abcdef
}

@test "the comments of version 0.3.0 are read whole" {
    for file in comments-0.3.txt comments-0.3.proftext; do
        profkit merge --partial-merge --text "$GOLDEN/$file" | cmp - "$GOLDEN/$file"
    done
    profkit merge "$GOLDEN/comments-0.3.txt" -o out.gcov
    LC_ALL=C grep -aoP 'my src/a\.c|\x55\x44\x33\x22\x11' out.gcov | wc -l | is 2
    profkit merge "$GOLDEN/comments-0.3.proftext" -o out.profdata
    od -An -tu1 -j8 -N1 out.profdata | tr -d ' ' | is 13
}
