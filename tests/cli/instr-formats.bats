#!/usr/bin/env bats
# The three formats of instrumentation profiles. random-runs writes each run both raw and as text.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

@test "every raw version, byte order and pointer size reads as the text of the same run" {
    for version in 5 7 8 9 10 11; do
        for encoding in '' --narrow --big-endian '--narrow --big-endian'; do
            # shellcheck disable=SC2086 # a list of options
            random-runs --text --bitmaps=0.2 --version=$version $encoding run
            cmp <(profkit merge run1.profraw) <(profkit merge run1.proftext)
        done
    done
}

@test "byte counters and temporal traces read as the text of the same run" {
    for flags in --temporal --byte-counters '--temporal --byte-counters' '--front-end --byte-counters'; do
        # shellcheck disable=SC2086 # a list of options
        random-runs --text $flags run
        cmp <(profkit merge run1.profraw) <(profkit merge run1.proftext)
    done
}

@test "the stand-in writes the bytes and the text that llvm-profdata writes" {
    need llvm-profdata-22
    for flags in '--units=0 --unit-size=2' '--units=0 --unit-size=23' '--units=0 --unit-size=47' \
        '--units=0 --unit-size=48' --temporal '--narrow --big-endian' '--byte-counters --temporal' \
        '--front-end --bitmaps=0.3' '--units=0-99 --unit-size=130'; do
        # shellcheck disable=SC2086 # a list of options
        random-runs $flags run
        for format in --binary '--text --keep-vtable-symbols' --sparse; do
            # shellcheck disable=SC2086 # a list of options
            for tool in ours peer; do $tool merge $format run1.profraw -o $tool.out 2>/dev/null; done
            cmp ours.out peer.out
        done
    done
    random-runs --front-end --bitmaps=0.3 run
    for tool in ours peer; do $tool merge --write-prev-version run1.profraw -o $tool.out; done
    cmp ours.out peer.out
}

@test "every indexed version is written, and read back by both tools" {
    random-runs --version=8 run
    profkit merge run1.profraw >want
    for version in {4..14}; do
        profkit merge --indexed-version="$version" run1.profraw -o out 2>/dev/null
        version_of out | is "$version"
        profkit merge out | cmp - want
        [ "$version" = 14 ] || ! command -v llvm-profdata-22 >/dev/null || peer merge --text out | cmp - want
    done
    fails 2 'indexed-version takes' profkit merge --indexed-version=15 run1.profraw -o out
}

@test "indexed versions 1 to 3 are read" {
    for version in 1 2 3; do
        python3 - $version >old <<'EOF'
import hashlib, struct, sys
version = int(sys.argv[1])
words = lambda *numbers: struct.pack(f"<{len(numbers)}Q", *numbers)
record = words(7, *[2][:version - 1], 10, 20) + words(8)[:8 * (version == 3)]
bucket = b"\1\0" + hashlib.md5(b"f").digest()[:8] + words(1, len(record)) + b"f" + record
bucket += bytes(-len(bucket) % 8)
sys.stdout.buffer.write(b"\xfflprofi\x81" + words(version, 0, 0, 40 + len(bucket)) + bucket + words(1, 1, 40))
EOF
        text old | is 'f 7 2 10 20'
        profkit merge old -o new
        version_of new | is 4
    done
}

@test "what a version or text cannot hold is told, or refused if llvm-cov needs it" {
    random-runs --temporal --bitmaps=0.5 --share=1 --units=0-9 run
    quietly profkit merge --indexed-version=12 run1.profraw -o out
    fails 1 'reads the MC/DC bitmaps .* wrongly' profkit merge --indexed-version=11 run1.profraw -o out
    fails 1 'cannot hold the MC/DC bitmaps' profkit merge --indexed-version=8 run1.profraw -o out
    warns . profkit merge --indexed-version=8 --allow-loss=bitmaps run1.profraw -o out
    sed -n 's/.*version 8 cannot hold the \([^:(]*[a-z]\).*/\1/p' .stderr |
        is 'binary ids' 'temporal traces' 'MC/DC bitmaps' 'vtable counts'
    warns 'text format cannot hold the binary ids' profkit merge run1.profraw -o out.proftext
    quietly profkit merge run1.profraw >/dev/null
}

@test "relabelling a front-end profile is refused" {
    random-runs --front-end --version=8 run
    fails 1 'ignores their counts' profkit merge --indexed-version=13 run1.profraw -o out
    quietly profkit merge --indexed-version=12 run1.profraw -o out
}

@test "newer versions and memory profiles are refused by name" {
    random-runs run
    profkit merge run1.profraw -o indexed
    refused() {
        cp "$1" bad
        overwrite bad "$2" "$3"
        fails 1 "bad: header, offset 0x8: $4" profkit merge bad -o out
    }
    refused run1.profraw 8 '\x0c' 'raw version 12 is not supported'
    refused run1.profraw 8 '\x06' 'raw version 6 is not supported'
    refused indexed 8 '\x0f' 'indexed version 15 is not supported'
    refused indexed 15 '\x41' 'a memory profile'
    refused indexed 13 '\x01' '.*flags that profkit does not know'
    printf '\x81rforpm\xff\4\0\0\0\0\0\0\0' >heap
    fails 1 'memory profile' profkit merge heap
}

@test "every truncation is refused with a place, and leaves the old output" {
    random-runs --units=0 --unit-size=6 --temporal --share=1 --busy=1 --front-end --bitmaps=0.5 run
    profkit merge run1.profraw -o indexed
    echo old >out
    for file in run1.profraw indexed; do
        for ((size = $(wc -c <$file) - 8; size > 0; size -= 29)); do
            head -c $size $file >short
            fails 1 'short: .*offset 0x' profkit merge short -o out
        done
    done
    is old <out
}

@test "a huge raw counter makes the file bad" {
    random-runs --units=0 --unit-size=1 --front-end run
    overwrite run1.profraw $((128 + 32 + 64 + 7)) '\x02'
    fails 1 'counters, offset 0xe0: .*excessively large' profkit merge run1.profraw
}

@test "each function gets its counters once, even if they are shared or start at an odd place" {
    python3 - >shared.profraw <<'EOF'
import hashlib, struct, sys
record = lambda name, i: hashlib.md5(name).digest()[:8] + struct.pack("<QqQQI2H", 9, 7 - 48 * i, 0, 0, 1, 0, 0)
header = struct.pack("<11Q", 0xFF6C70726F667281, 8, 0, 3, 0, 2, 0, 5, 0, 0, 1)
sys.stdout.buffer.write(header + record(b"f", 0) + record(b"g", 1) + record(b"f", 2) +
                        bytes(7) + b"\5" + bytes(8) + b"\3\0f\1g\0\0\0")
EOF
    text shared.profraw shared.profraw | is 'f 9 1 10 g 9 1 10'
    ours show --all-functions shared.profraw | grep -c Hash | is 2
}

@test "text as people save it reads the same" {
    save clean :ir f 1 2 10 20 '$1' 0x1b 1 0 1 1 g:5 g 0x10 1 3
    want=':ir f 1 2 10 20 $1 0x1b 1 0 1 1 g:5 g 16 1 3'
    text clean | is "$want"
    { printf '\xef\xbb\xbf' && sed 's/$/ \t\r/; s/g:5/g: 5/; 3i\\n  # a comment' clean | head -c -1; } >saved
    text saved | is "$want"
    iconv -t UTF-16 clean >wide
    fails 1 'wide: UTF-16' profkit merge wide clean
    gzip <clean >packed
    text packed | is "$want"
    tr '\n' '\r' <clean >mac
    fails 1 'mac:1: .*carriage return' profkit merge mac clean
}

@test "bad text is refused with its line and cause" {
    refused() {
        save bad "${@:2}"
        fails 1 "bad:$1" profkit merge --instr bad
    }
    refused '1: expected a flag' :nosuch f 1 1 1
    refused '2: :fe contradicts' :ir :fe f 1 1 1
    refused "2: expected the hash of the function, not 'x'" f x 1 1
    refused "3: expected the number of counters, not '0'" f 1 0
    refused "5: expected a counter, not '-1'" f 1 2 1 -1
    refused '4: truncated: a record or header ends where a counter' f 1 2 1000
    refused "6: expected a byte of the bitmap, not '256'" f 1 1 1 '$1' 256
    refused '6: expected a value kind' f 1 1 1 1 3 0
    refused '9: expected SIZE:COUNT' f 1 1 1 1 1 1 1 g:1
    refused '6: a flag comes after the first record' :ir f 1 1 1 :ir g 1 1 1
    refused "1: .*limit of 1 MiB" "$(head -c 1048577 /dev/zero | tr '\0' x)" 1 1 1
}

@test "a name that text cannot spell is an error" {
    save in f 1 1 1
    save remapping 'f #f'
    profkit merge -r remapping in -o indexed
    fails 1 "cannot spell the name '#f'" profkit merge indexed -o out.proftext
    test ! -e out.proftext
}

@test "a first name that looks like the start of another format is still a name" {
    local name
    for name in adcg_init PERFILE2 no_lbr main:1:2 'B 1 2 3 4' $'\xfflprofi\x81'; do
        save in :fe "$name" 1 1 5
        profkit merge in -o first.proftext
        [ "$(head -n 1 first.proftext)" = "$name" ]
        profkit merge first.proftext -o second.proftext
        cmp first.proftext second.proftext
    done
}

@test "text of many blocks reads as one, and a fault in a late block has its line" {
    seq 40000 | awk '{ printf "f%d\n# Func Hash:\n%d\n# Num Counters:\n1\n# Counter Values:\n7\n\n", $1, $1 }' >big.txt
    grep -v '^#' big.txt >bare.txt
    profkit merge --instr --text bare.txt -o want
    profkit merge --text big.txt -o got
    cmp got want
    [ "$(grep -c '^f' got)" = 40000 ]
    sed '319999s/7/x/' big.txt >bad.txt
    fails 1 "bad.txt:319999: expected a counter, not 'x'" profkit merge bad.txt -o out
}
