#!/usr/bin/env bats
# Reading and writing each format of profkit-formats(7).

load core

@test "text as people save it" {
    sed 's/$/\r/' app.txt | profkit merge - | cmp - app.txt
    sed 's/$/  /' app.txt | profkit merge - | cmp - app.txt
    sed 's/$/\t/' app.txt | profkit merge - | cmp - app.txt
    sed 's/$/\n  \n   # note/' app.txt | profkit merge - | cmp - app.txt
    sed -E 's/^( +1): /\1:/' app.txt | profkit merge - | cmp - app.txt
    sed -E 's/^( +[0-9.]+): /\1:   /' app.txt | profkit merge - | cmp - app.txt
    { printf '\357\273\277  # saved by an editor\n\n' && head -c -1 app.txt; } | profkit merge - |
        cmp - app.txt
}

@test "text files joined with cat are summed" {
    profkit merge app.txt app.txt >want
    cat app.txt app.txt | profkit merge - | cmp - want
}

@test "refusals name their cause and keep the old output" {
    save out.afdo precious
    save bad.txt 'f:1:1' ' 1: 1' ' 2: x'
    fails 1 'bad.txt:3' profkit merge bad.txt -o out.afdo
    save a 'f:1:1' $'\t1: 1'
    fails 1 'tab' profkit merge a -o out.afdo
    save a 'f:1:1' ' 70000: 1'
    fails 1 '65535' profkit merge a -o out.afdo
    save a 'f:1:1' ' 1: 18446744073709551616'
    fails 1 'a:2' profkit merge a -o out.afdo
    save a 'f:1:1' ' !Colour: 1'
    fails 1 'a:2' profkit merge a -o out.afdo
    : >a
    fails 1 'empty' profkit merge a -o out.afdo
    fails 1 'no such file' profkit merge missing -o out.afdo
    fails 1 'directory' profkit show . -o out.afdo
    is precious <out.afdo
}

@test "other kinds of file are named" {
    printf '\4\42\115\30\0\0\0\0' >a
    fails 1 'lz4' profkit merge a
    tar czf a app.txt
    fails 1 'a tar archive' profkit merge a
    iconv -t UTF-16 app.txt >a
    fails 1 'UTF-16' profkit merge a
    printf 'PERFILE2\150\0\0\0\0\0\0\0' >a
    fails 1 'perf' profkit merge a
}

@test "newer versions and layouts are refused by name" {
    profkit merge app.txt -o good
    cp good a && overwrite a 9 '\x69'
    fails 1 '105' profkit merge a
    # The section table starts at 18, with 32 bytes a row. Bit 35 of the name table's flags:
    cp good a && overwrite a $((18 + 32 + 12)) '\x0b'
    fails 1 'eytzinger' profkit merge a
}

@test "unknown sections are skipped" {
    save symbols x y
    profkit merge --prof-sym-list=symbols app.txt -o a
    overwrite a $((18 + 5 * 32)) '\x1f'
    profkit merge a -o got
    profkit merge app.txt -o want
    cmp got want
}

@test "raw binary, byte by byte" {
    save a.txt 'f:10:1' ' 1: 5 h:2' ' 2.3: g:5' '  1: 5'
    profkit merge --binary a.txt -o a
    tail -c 28 a | od -An -tx1 -w28 |
        is ' 03 66 00 67 00 68 00 01 00 0a 01 01 00 05 01 02 02 01 02 03 01 05 01 01 00 05 00 00'
}

@test "compact binary is read" {
    need llvm-profdata-14
    llvm-profdata-14 merge --sample --compbinary app.txt -o a
    profkit merge --names-from=app.txt a | cmp - app.txt
    profkit filter --function=foo a -o b
    profkit merge --names-from=app.txt b | is 'foo:50:5' ' 1: 50'
}

@test "contexts keep qualified names and inlinees" {
    save a.txt '[ns::a:1 @ ns::b]:10:1' ' 1: 7' ' 2: g:3' '  1: 3'
    profkit merge a.txt -o a.afdo
    profkit merge a.afdo | cmp - a.txt
}

@test "checksums, attributes and vtables survive extbinary" {
    save a.txt 'f:9:1' ' 1: 4 g:4' ' 1: vtables v:1 w:3 ' ' 2: g:5' '  1: 5' '  !CFGChecksum: 8' \
        '  !Attributes: 3' ' !CFGChecksum: 7'
    for options in --extbinary --compress-all-sections --split-layout; do
        profkit merge $options a.txt -o a.afdo
        profkit merge a.afdo | cmp - a.txt
    done
}

@test "a format that cannot hold something is refused" {
    save symbols x
    fails 2 'prof-sym-list' profkit merge --prof-sym-list=symbols app.txt --binary -o out
    profkit merge --prof-sym-list=symbols app.txt -o listed.afdo
    fails 1 'symbol list' profkit merge listed.afdo --binary -o out
    fails 1 'context' profkit merge --binary ctx.txt -o out
    fails 1 'context' profkit merge --gcc ctx.txt -o out
    save vt.txt 'f:10:1' ' 1: 10' ' 1: vtables v:7'
    fails 1 'vtable' profkit merge --binary vt.txt -o out
    test ! -e out
    warns 'vtable' profkit merge --binary --allow-loss=metadata vt.txt | profkit merge - | is 'f:10:1' ' 1: 10'
}

@test "a name that text cannot spell is an error" {
    for name in '#foo' '[foo' ' foo' $'f\noo'; do
        save a.txt 'Xfoo:1:1' ' 1: 1'
        profkit merge --binary a.txt -o a
        overwrite a "$(grep -abo Xfoo a | cut -d: -f1)" "$name"
        fails 1 'text' profkit merge a -o out.txt
        profkit merge a -o out.afdo
    done
    test ! -e out.txt
}

@test "each gcov version is read back" {
    for version in 1 2 3; do
        profkit merge --gcc --gcov-version=$version app.txt -o a
        od -An -tu4 -j4 -N4 a | tr -d ' ' | is $version
        profkit merge a | cmp - app.txt
    done
    fails 2 'gcov-version' profkit merge --gcc --gcov-version=4 app.txt -o a
}

@test "llvm-profdata reads its own variant of gcov" {
    need llvm-profdata-22
    profkit merge --gcc --gcov-version=llvm app.txt -o a
    llvm merge --text a | cmp - app.txt
}

@test "flow-sensitive discriminators are masked by pass" {
    save a.txt 'f:7:1' ' 1.1: 1' ' 1.257: 2' ' 1.16385: 4'
    profkit merge --profile-isfs a.txt -o a
    profkit merge --fs-discriminator-pass=Base a | is '# profkit: flags fs-discriminators' 'f:7:1' ' 1.1: 7'
    profkit merge --fs-discriminator-pass=Pass1 a | tail -n +2 | is 'f:7:1' ' 1.1: 5' ' 1.257: 2'
    profkit merge --fs-discriminator-pass=Base a.txt | cmp - a.txt
}

@test "text whose checksums are all 0 is probe-based only if a comment says so" {
    save a.txt 'p:9:1' ' !CFGChecksum: 9' 'f:1:1' ' 1: 1'
    profkit filter --function=f a.txt | tee b.txt |
        is '# profkit: flags probes' 'f:1:1' ' 1: 1' ' !CFGChecksum: 0'
    profkit merge b.txt | cmp - b.txt
    tail -n +2 b.txt | profkit merge - | is 'f:1:1' ' 1: 1'
}

@test "functions that the offset table lists cannot go missing" {
    fails 1 'empty-bodies' profkit merge --allow-empty "$TOP/tests/fuzz/seeds/binary/empty-bodies"
}
