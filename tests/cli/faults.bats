#!/usr/bin/env bats
# Limits, damaged inputs, and a machine that lets the process down.

load core

keep_precious() {
    mkdir out
    save out/p.afdo precious
}

precious_is_alone() {
    find out -mindepth 1 | is out/p.afdo
    is precious <out/p.afdo
}

# with_fault NAME=VALUE COMMAND...: see faults.c.
with_fault() {
    ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 \
        env --default-signal LD_PRELOAD="$BATS_FILE_TMPDIR/faults.so" "$@"
}

setup_file() {
    cc -shared -fPIC "$BATS_TEST_DIRNAME/faults.c" -o "$BATS_FILE_TMPDIR/faults.so"
}

@test "every truncation of an extbinary file is refused" {
    for option in --extbinary --compress-all-sections --use-md5; do
        profkit merge $option app.txt -o whole
        python3 -c '
whole = open("whole", "rb").read()
for n in range(1, len(whole)): open(f"cut{n}", "wb").write(whole[:n])'
        warns cut profkit merge --failure-mode=all cut* app.txt | cmp - app.txt
        grep -oE 'cut[0-9]+' .stderr | sort -u | wc -l | is $(($(wc -c <whole) - 1))
        fails 1 'cut300' profkit merge cut300 -o out
        rm cut*
    done
    test ! -e out
}

@test "deep nesting works up to the limit and is refused past it" {
    chain 3999 >ok.txt
    profkit merge ok.txt -o ok.afdo
    profkit merge ok.afdo | cmp - ok.txt
    chain 4999 >deep.txt
    fails 1 '4,?096' profkit merge deep.txt -o out
}

@test "contexts work up to the limit of frames, also when nested, and are refused past it" {
    save ok.txt "[$(printf 'f:1 @ %.0s' {1..4095})f]:1:1" ' 1: 1'
    profkit merge ok.txt -o ok.afdo
    profkit merge ok.afdo | cmp - ok.txt
    profkit merge --convert-sample-profile-layout=nest ok.txt | is 'f:1:1' ' 1: 1'
    sed 's/^\[/[f:1 @ /' ok.txt >deep.txt
    fails 1 '4,?096' profkit merge deep.txt -o out
}

@test "a name may have one MiB and no more" {
    printf '%1048576s:1:1\n' '' | tr ' ' n >ok.txt
    profkit merge --extbinary ok.txt | profkit merge - | cmp - ok.txt
    sed 's/^/n/' ok.txt >long.txt
    fails 1 'MiB|1,?048,?576' profkit merge long.txt
}

@test "a huge count in a small file allocates nothing" {
    need_address_limit
    printf '\377\345\320\261\364\311\224\250\123\147\0\0\0\0\0\0\377\377\377\377\377\377\377\177' >liar
    ulimit -v 1000000
    fails 1 'liar' profkit merge -j1 liar -o out
    lacks 'out of memory' .stderr
}

@test "a compressed section that lies about its size allocates nothing" {
    need_address_limit
    profkit merge --compress-all-sections app.txt -o good
    python3 -c '
import struct
data = open("good", "rb").read()
row = 18 + 32  # the name table, whose payload starts with its inflated size in one byte
offset, size = struct.unpack_from("<QQ", data, row + 16)
for name, claim in ("huge", b"\xff" * 5 + b"\x01"), ("large", b"\x7f"), ("small", b"\x02"):
    payload = claim + data[offset + 1:offset + size]
    patched = bytearray(data + payload)
    struct.pack_into("<QQ", patched, row + 16, len(data), len(payload))
    open(name, "wb").write(patched)'
    ulimit -v 200000
    for liar in huge large small; do
        fails 1 "$liar" profkit merge -j1 $liar -o out
        lacks 'out of memory' .stderr
    done
}

@test "a function of very many callees in reverse order" {
    awk 'BEGIN { print "f:1:1"; for (i = 200000; i; i--) printf " %d.%d: 1 g%d:1\n", i % 60000, i, i }' >wide.txt
    profkit merge wide.txt wide.txt -o wide.afdo
    profkit merge wide.afdo | sed -n '2p;$p;$=' |
        is ' 0.60000: 2 g60000:2' ' 59999.179999: 2 g179999:2' 200001
}

@test "exhausted memory is reported, and the old output stays" {
    need_address_limit
    keep_precious
    many 1 400000 >many.txt
    (ulimit -v 30000 && fails 1 'out of memory' profkit merge -j1 many.txt -o out/p.afdo)
    (ulimit -v 30000 && fails 1 'out of memory' profkit merge -j8 many.txt -o out/p.afdo)
    precious_is_alone
}

@test "a file-size limit keeps the old output and leaves no litter" {
    keep_precious
    many 1 3000 >many.txt
    (ulimit -f 8 && fails 1 'too large' profkit merge many.txt -o out/p.afdo)
    precious_is_alone
}

@test "a full disk keeps the old output" {
    keep_precious
    fails 1 'space' profkit merge app.txt -o /dev/full
    fails 1 'space' profkit show app.txt >/dev/full
    fails 1 'p.afdo.*space' with_fault FAULT_DISK_FULL=1 profkit merge app.txt -o out/p.afdo
    fails 1 'p.afdo.*space' with_fault FAULT_DISK_FULL=1 FAULT_NO_TMPFILE=1 profkit merge app.txt -o out/p.afdo
    precious_is_alone
}

@test "a signal in the middle of writing keeps the old output" {
    keep_precious
    for signal in 1 2 15; do
        run with_fault FAULT_SIGNAL=$signal profkit merge app.txt -o out/p.afdo
        test "$status" = $((128 + signal))
        run with_fault FAULT_SIGNAL=$signal FAULT_NO_TMPFILE=1 profkit merge app.txt -o out/p.afdo
        test "$status" = $((128 + signal))
        precious_is_alone
    done
}

@test "SIGKILL keeps the old output, and leaves no litter where files can be nameless" {
    keep_precious
    run with_fault FAULT_SIGNAL=9 profkit merge app.txt -o out/p.afdo
    test "$status" = 137
    is precious <out/p.afdo
    python3 -c 'import os; os.open("out", os.O_TMPFILE | os.O_WRONLY)' || skip "no O_TMPFILE here"
    precious_is_alone
}

@test "a file system without nameless files works too" {
    mkdir out
    with_fault FAULT_NO_TMPFILE=1 profkit merge app.txt -o out/p.txt
    find out -mindepth 1 | is out/p.txt
    cmp out/p.txt app.txt
}

@test "a replacement is on the disk before the rename" {
    keep_precious
    fails 1 'p.afdo: Input/output' with_fault FAULT_NO_SYNC=1 profkit merge app.txt -o out/p.afdo
    precious_is_alone
    with_fault FAULT_NO_SYNC=1 profkit merge app.txt -o new.afdo
}

@test "an output that is a mount point gets a copy, whether that is longer or shorter" {
    keep_precious
    local busy=16 inode
    inode=$(stat -c %i out/p.afdo)
    many 1 1 >short.txt
    for input in app.txt short.txt; do
        with_fault FAULT_NO_RENAME=$busy profkit merge --text $input -o out/p.afdo
        cmp out/p.afdo $input
    done
    find out -mindepth 1 -printf '%i\n' | is "$inode"
}

@test "an output in a folder that is not writable is replaced only when complete" {
    keep_precious
    local as_user=()
    [ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set=-all)
    chmod 555 out
    save unspellable.txt 'f:1:1' ' 1: 1'
    save remapping 'f #f'
    fails 1 spell "${as_user[@]}" profkit merge --text -r remapping unspellable.txt -o out/p.afdo
    TMPDIR=missing fails 1 'folder is not writable.*TMPDIR' "${as_user[@]}" profkit merge app.txt -o out/p.afdo
    fails 1 'denied' "${as_user[@]}" profkit merge app.txt -o out/new.afdo
    precious_is_alone
    "${as_user[@]}" profkit merge --text app.txt -o out/p.afdo
    chmod 755 out
    cmp out/p.afdo app.txt
}

@test "standard input and output may be pipes that do not block" {
    many 1 20000 | profkit merge - -o big.txt
    python3 - <<'EOF'
import os, subprocess, time
(its_input, feed), (drain, its_output) = os.pipe(), os.pipe()
os.set_blocking(its_input, False)
os.set_blocking(its_output, False)
child = subprocess.Popen(["profkit", "merge", "-"], stdin=its_input, stdout=its_output)
os.close(its_input)
os.close(its_output)
text = open("big.txt", "rb").read()
time.sleep(0.3)
with os.fdopen(feed, "wb") as pipe:
    pipe.write(text)
time.sleep(0.3)
assert os.fdopen(drain, "rb").read() == text
assert child.wait() == 0
EOF
}

@test "an input that is truncated while being read is an error" {
    keep_precious
    for format in --text --extbinary; do
        many 1000 9999 | profkit merge $format - -o in
        fails 1 'in: .*truncated' with_fault FAULT_SHRINK=in profkit merge in -o out/p.afdo
    done
    precious_is_alone
}

@test "one bad upload does not sink a fleet merge" {
    save bad.txt 'main:5000:1' ' 1: 5000' 'other:7:1' ' 1: oops'
    fails 1 'bad.txt:4' profkit merge app.txt bad.txt -o out.txt
    warns 'bad.txt' profkit merge --failure-mode=all app.txt bad.txt missing -o out.txt
    grep missing .stderr
    cmp out.txt app.txt
    fails 1 'bad.txt' profkit merge --failure-mode=all bad.txt -o out.txt
}

@test "a skipped input leaves no flag or symbol behind" {
    save symbols x
    profkit merge --use-md5 --gen-partial-profile --prof-sym-list=symbols app.txt -o whole
    head -c -1 whole >bad
    profkit merge --failure-mode=all bad app.txt -o got
    profkit merge app.txt -o want
    cmp got want
}

@test "more inputs than file descriptors" {
    mkdir in
    awk '{ text = text $0 "\n" }
         END { for (i = 0; i < 3000; i++) { printf "%s", text >("in/" i); close("in/" i) } }' app.txt
    (ulimit -n 64 && profkit merge --function=main in/*) | headers | is 'main:3000000:3000'
}

@test "memory follows the result, not the number of inputs" {
    need_address_limit
    many 1 20000 >many.txt
    yes many.txt | head -n 300 >list || true
    # The inputs together would need several times as much.
    (ulimit -v 150000 && profkit merge -j1 -f list -o out.txt)
    head -n 1 out.txt | is 'f20000:6000000:300'
}
