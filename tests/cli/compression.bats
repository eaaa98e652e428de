#!/usr/bin/env bats
# Files that gzip, bzip2, xz or zstd has compressed, or is to unpack.

load core

TOOLS=(gzip bzip2 xz zstd)
ENDINGS=(gz bz2 xz zst)

# flip FILE OFFSET: changes one bit.
flip() {
    python3 -c 'import sys; f, at = sys.argv[1], int(sys.argv[2])
data = bytearray(open(f, "rb").read()); data[at] ^= 16; open(f, "wb").write(data)' "$@"
}

@test "every kind of profile is read from a compressed file or pipe" {
    need "${TOOLS[@]}"
    printf '1 main 0 1 foo 0 0 5\n' >a.fdata
    local tool file
    for file in app.txt a.fdata "$TOP"/tests/data/{app.binary.afdo,ctx.zlib.afdo,leap{-10.profraw,.profdata}}; do
        profkit merge "$file" "$file" >want
        for tool in "${TOOLS[@]}"; do
            "$tool" <"$file" >packed
            "$tool" <"$file" | profkit merge packed - | cmp - want
        done
    done
}

@test "a folder may mix compressions, and other commands read them too" {
    need "${TOOLS[@]}"
    mkdir hosts
    for tool in "${TOOLS[@]}"; do "$tool" <app.txt >"hosts/$tool"; done
    profkit merge app.txt app.txt app.txt app.txt >want
    profkit merge hosts | cmp - want
    profkit merge --failure-mode=all hosts | cmp - want
    profkit merge --normalize hosts | cmp - want
    profkit diff --min-similarity=100 hosts/xz app.txt >/dev/null
    echo '          4005c8 main (/bin/a)' | gzip | profkit show - | contains /bin/a
    profkit merge --use-md5 app.txt -o md5.afdo
    profkit merge --names-from=hosts/zstd md5.afdo | cmp - app.txt
}

@test "the kind that most compressed inputs have wins, in any order" {
    gzip <app.txt >sample
    printf '%s\n' :ir f 1 1 5 | gzip >counted
    profkit merge app.txt app.txt app.txt >want
    warns 'counted' profkit merge --failure-mode=all counted counted sample sample sample | cmp - want
    fails 1 'as many inputs' profkit merge --failure-mode=all counted counted sample sample
}

@test "the ending of an output chooses its compression, and the rest its format" {
    need "${TOOLS[@]}"
    profkit merge app.txt -o want.afdo
    for i in "${!TOOLS[@]}"; do
        quietly profkit merge app.txt -o "out.txt.${ENDINGS[i]}"
        "${TOOLS[i]}" -dc "out.txt.${ENDINGS[i]}" | cmp - app.txt
        quietly profkit merge app.txt -o "out.${ENDINGS[i]}"
        "${TOOLS[i]}" -dc "out.${ENDINGS[i]}" | cmp - want.afdo
    done
    zstd -lv out.zst 2>&1 | contains XXH64
    fails 2 'ends in .fdata' profkit merge app.txt -o out.fdata.gz
    profkit export app.txt -o page.html.gz
    zcat page.html.gz | contains -i '<html'
    profkit export app.txt -o once.pb.gz
    zcat once.pb.gz | contains -a main
    profkit filter --allow-empty --function=absent app.txt -o empty.txt.gz 2>/dev/null
    gzip -t empty.txt.gz
    stand_in merge app.txt -o plain.gz
    cmp plain.gz want.afdo
}

# bats test_tags=threads
@test "a large output is the same on any number of threads, and is read back whole" {
    need zstd
    many 1 400000 | profkit merge - >big.txt
    for ending in gz zst; do
        profkit merge -j1 big.txt -o "one.txt.$ending"
        profkit merge -j2 big.txt -o "two.txt.$ending"
        cmp "one.txt.$ending" "two.txt.$ending"
        profkit merge "two.txt.$ending" | cmp - big.txt
    done
    zcat two.txt.gz | cmp - big.txt
    zstd -dc two.txt.zst | cmp - big.txt
}

@test "streams that were joined are all read, and other bytes after them are damage" {
    need "${TOOLS[@]}"
    profkit merge app.txt app.txt >want
    for tool in "${TOOLS[@]}"; do
        { "$tool" <app.txt && "$tool" </dev/null && "$tool" <app.txt; } >joined
        profkit merge joined | cmp - want
        head -c 64 /dev/zero >>joined
        fails 1 "joined: the $tool data is damaged" profkit merge joined
    done
    gzip <app.txt | xz >twice
    fails 1 'twice: compressed twice' profkit merge twice
}

@test "a file that is cut or changed is refused as that, and can be skipped" {
    need "${TOOLS[@]}"
    many 1 3000 >big.txt
    local tool size at
    for tool in "${TOOLS[@]}"; do
        "$tool" <big.txt >whole
        size=$(stat -c %s whole)
        for at in 12 $((size / 2)) $((size - 5)) $((size - 1)); do
            head -c "$at" whole >bad
            fails 1 "bad: .*the $tool data is truncated" profkit merge bad -o out.afdo
            fails 1 "input: .*truncated" profkit merge --allow-empty - -o out.afdo <bad
        done
        for at in $((size / 3)) $((size / 2)) $((size - 3)); do
            cp whole bad
            flip bad "$at"
            fails 1 "bad: .*the $tool data is (damaged|truncated)" profkit merge bad -o out.afdo
        done
        [ ! -e out.afdo ]
        warns 'bad: ' profkit merge --failure-mode=all bad app.txt | cmp - app.txt
    done
}

@test "an empty raw file is skipped when it is compressed too" {
    gzip </dev/null >killed.profraw.gz
    profkit merge "$TOP/tests/data/leap-10.profraw" >want
    warns 'killed.profraw.gz' profkit merge killed.profraw.gz "$TOP/tests/data/leap-10.profraw" | cmp - want
}

@test "data past the limits is refused" {
    need zstd
    { cat app.txt && head -c 300M < <(yes "# $(printf '%0999d' 0)"); } | zstd >bomb
    fails 1 'bomb: the zstd data grows past the limit' profkit merge bomb
    zstd --long=28 < <(cat app.txt) >wide
    fails 1 'wide: .*window past the limit of 128 MiB' profkit merge wide
}
