#!/usr/bin/env bats
# What real programs write: LLVM 23's formats, weak functions, libraries, correlation and GPUs.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

DATA=$BATS_TEST_DIRNAME/../data

# counts NAME ARGUMENT...: the counters of one function in a merge.
counts() {
    profkit merge "${@:2}" -o .sum
    profkit show --format=json .sum | json "*next(f['counters'] for f in d['functions'] if f['name'] == '$1')"
}

# Writes a program, and the code that it calls through pointers: area 30 times and edge 10 times.
write_shapes() {
    save shapes.c 'int area(int side) { return side > 3 ? side * side : 0; }' 'int edge(int side) { return 4 * side; }' \
        'int (*measure(int which))(int) { return which % 4 ? area : edge; }'
    save app.c 'int (*measure(int))(int);' \
        'int main(void) { int sum = 0; for (int i = 0; i < 40; i++) sum += measure(i)(i); return !sum; }'
}

# hex FILE: its bytes on one line.
hex() {
    od -An -v -tx1 "$1" | tr -d '\n'
}

@test "clang 23's runs have the counts that clang 22's have" {
    profkit merge "$DATA"/leap23-{10,200}.profraw | cmp - "$DATA/leap.proftext"
    profkit merge "$DATA/leap23-mcdc.profraw" | cmp - "$DATA/leap-mcdc.proftext"
    profkit merge --llvm-version=23 "$DATA/leap23-mcdc.profraw" -o out
    version_of out | is 14
    profkit merge out | cmp - "$DATA/leap-mcdc.proftext"
}

@test "clang 23's bitmaps survive both ways of correlation" {
    need_binaries
    for pair in binary:binary-file debug-info:debug-info; do
        quietly profkit merge "--${pair#*:}=$DATA/leap23-${pair%:*}.elf" "$DATA/leap23-${pair%:*}.profraw" |
            cmp - "$DATA/leap-mcdc.proftext"
        quietly profkit merge --for-binary="$DATA/leap23-${pair%:*}.elf" "$DATA/leap-mcdc.proftext" -o out
        version_of out | is 14
        profkit merge out | cmp - "$DATA/leap-mcdc.proftext"
    done
}

@test "version 14 packs a bitmap, and follows it with the size of the uniformity" {
    save in.txt f 1 1 7 '$2' 0xfb 0x02
    profkit merge --indexed-version=14 in.txt -o out
    zeros=' 00 00 00 00 00 00'
    hex out | contains " 07 00$zeros 02 00$zeros fb 02$zeros 00 00$zeros 08 00$zeros"
}

# gpu_run COUNT... UNIFORM...: a raw profile of version 11 with one function.
gpu_run() {
    python3 - "$@" <<'PYTHON'
import hashlib, struct, sys
words = lambda *numbers: struct.pack(f"<{len(numbers)}Q", *numbers)
numbers = [int(word) for word in sys.argv[1:]]
count = len(numbers) // 2
header = words(0xFF6C70726F667281, 11 | 1 << 56, 0, 1, 0, count, 0, 0, 0, count, 0, 64, 3, 32, 0, 0, 0, 0, 2)
record = hashlib.md5(b"f").digest()[:8] + words(9, 32, 64, 0, 0, 0) + struct.pack("<I4HI", count, 0, 0, 0, 64, 0)
sys.stdout.buffer.write(header + record + words(*numbers) + b"\1\0f" + bytes(5))
PYTHON
}

# bits ARGUMENT...: the byte of uniformity in a merge of such profiles.
bits() {
    profkit merge "$@" -o out
    hex out | grep -oP '( 00){8} 01( 00){7} \K..(?=( 00){7} 08( 00){7})'
}

@test "a counter is uniform from nine tenths of its count, in a sum of any order" {
    gpu_run 200 102 78 39 180 91 71 35 >a.profraw
    gpu_run 200 102 78 0 170 102 78 0 >b.profraw
    bits a.profraw | is f5
    bits b.profraw | is fe
    bits a.profraw b.profraw | is f6
    bits b.profraw --weighted-input=100,a.profraw | is f4
    for name in a b; do profkit merge $name.profraw -o $name.profdata; done
    bits a.profdata b.profdata | is f4
    save plain.txt :ir f 9 4 1000 1000 1000 1000
    bits a.profdata plain.txt | is f5
    bits plain.txt a.profraw b.profraw | is f6
    text plain.txt a.profraw 2>/dev/null | is ':ir f 9 4 1200 1102 1078 1039'
    warns 'version 13 cannot hold the uniformity' profkit merge --llvm-version=22 a.profraw -o out
    fails 1 'text format cannot hold the uniformity' profkit merge a.profraw >out
    fails 1 'one bit of each uniform counter' profkit merge --partial-merge a.profraw -o out
    overwrite a.profraw $((152 + 24)) '\x48'
    fails 1 'records, offset 0x98: the uniform counters of a record lie outside' profkit merge a.profraw -o out
}

@test "extbinary 104 is read, and 105 is refused by name" {
    cp "$DATA/app.extbinary.afdo" new.afdo
    chmod u+w new.afdo
    overwrite new.afdo 9 '\x68'
    profkit merge new.afdo --extbinary | cmp - "$DATA/app.extbinary.afdo"
    overwrite new.afdo 9 '\x69'
    fails 1 'version 105 \(composite profiles, of LLVM 24\)' profkit merge new.afdo
}

@test "counters are added whatever the bitmaps and sites, and a record without those takes the other's" {
    save plain f 1 2 1 1
    save bitmap f 1 2 5 5 '$1' 1
    save calls f 1 2 10 10 1 0 1 1 g:3
    save sizes f 1 2 20 20 '$1' 4 1 1 1 1 8:2
    for inputs in 'plain bitmap calls sizes' 'sizes calls plain bitmap'; do
        # shellcheck disable=SC2086 # a list
        quietly text $inputs | is 'f 1 2 36 36 $1 0x5 2 0 1 1 g:3 1 1 1 8:2'
    done
    save wider f 1 2 100 100 '$2' 3 3
    fails 1 'bitmap size mismatch.*drops 1 bitmap' text bitmap wider
    warns . text --checksum-conflict=heaviest plain bitmap wider | is 'f 1 2 106 106 $2 0x3 0x3'
    warns . text --checksum-conflict=first plain bitmap wider | is 'f 1 2 106 106 $1 0x1'
    save more f 1 2 100 100 1 0 2 1 g:1 0
    fails 1 'value site count change.*drops 1 value profile' text calls more
    warns . text --checksum-conflict=heaviest more calls | is 'f 1 2 110 110 1 0 1 1 g:3'
    save idle f 1 2 0 0 '$2' 0 0
    quietly text bitmap idle | is 'f 1 2 5 5 $1 0x1'
    # Together, two shapes with two counters outweigh one with three.
    save longer f 1 3 4 4 3
    warns . text --checksum-conflict=heaviest longer plain bitmap | is 'f 1 2 6 6 $1 0x1'
}

@test "a suite with MC/DC and one without cover the lines that llvm-profdata gives" {
    need_clang 22
    need llvm-cov-22 llvm-profdata-22
    write_app
    clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc app.c -o unit
    clang-22 -fprofile-instr-generate -fcoverage-mapping app.c -o system
    run_app unit 1
    run_app system 200
    peer merge ./*.profraw -o peer
    profkit merge ./*.profraw -o ours
    for p in ours peer; do llvm-cov-22 export -format=lcov system -instr-profile=$p | grep ^DA: >$p.txt; done
    grep -q ',201$' ours.txt
    diff ours.txt peer.txt
}

@test "a weak function that two files define is counted once, with its values" {
    need_binaries
    need_clang 22
    hook='__attribute__((weak)) int hook(int (*f)(void)) { return f(); }'
    save one.c "$hook" 'int one(void) { return 1; }' 'int late(int (*f)(void)) { return f(); }'
    save two.c "$hook" 'int one(void), late(int (*)(void));' 'int two(void) { return 2; }' \
        'int main(void) { for (int i = 0; i < 7; i++) hook(one); late(two); }'
    for level in profile profile-instr; do
        clang-22 -f$level-generate two.c one.c -o app
        run_app app 1
        quietly counts hook app-1.profraw | is 7
    done
    clang-22 -fprofile-generate two.c one.c -o app
    run_app app 1
    profkit merge app-1.profraw app-1.profraw | grep -E '.:[0-9]+$' | is one:14 two:2
    clang-22 -fprofile-instr-generate -mllvm -profile-correlate=binary two.c one.c -o app
    run_app app 1
    quietly counts hook --binary-file=app app-1.profraw | is 7
}

@test "calls and vtables between a program and its library keep their names" {
    need_clang 22
    write_shapes
    clang-22 -fprofile-generate -fPIC -shared shapes.c -o libshapes.so
    clang-22 -fprofile-generate app.c ./libshapes.so -o app
    run_app app 1
    profkit merge app-1.profraw | grep -E '.:[0-9]+$' | is area:30 edge:10
    shape='struct Shape { virtual int area(); };'
    save shape.cpp "$shape" 'int Shape::area() { return 1; }' 'Shape *make() { return new Shape; }'
    save main.cpp "$shape" 'Shape *make();' 'int main() { return make()->area() - 1; }'
    vtables=(-O1 -fprofile-generate -mllvm -enable-vtable-value-profiling)
    clang++-22 "${vtables[@]}" -fPIC -shared shape.cpp -o libshape.so
    clang++-22 "${vtables[@]}" main.cpp ./libshape.so -o app
    run_app app 2
    profkit merge app-2.profraw | grep -E '.:[0-9]+$' | is _ZN5Shape4areaEv:1 _ZTV5Shape:1
}

@test "correlated and plain objects of one program merge together, and never in part" {
    need_binaries
    need_clang 22
    write_shapes
    for pair in binary:binary-file debug-info:debug-info; do
        clang-22 -g -fprofile-instr-generate -mllvm -profile-correlate="${pair%:*}" -c app.c
        clang-22 -fprofile-instr-generate app.o shapes.c -o app
        run_app app 1
        fails 1 'app-1.profraw has counts whose records stayed in its binary' profkit merge app-1.profraw -o out
        warns 'stayed in its binary' ours merge app-1.profraw -o out
        quietly counts main "--${pair#*:}=app" app-1.profraw | is '1 40'
        quietly counts edge "--${pair#*:}=app" app-1.profraw | is 10
    done
    clang-22 -fprofile-instr-generate -mllvm -profile-correlate=binary app.o shapes.c -o app
    run_app app 1
    fails 1 'stayed in its binary' profkit merge --binary-file=app app-1.profraw -o out
    quietly counts main --binary-file=app --debug-info=app app-1.profraw | is '1 40'
    save idle.c 'int idle(int x) { return x ? 1 : 2; }'
    clang-22 -fprofile-instr-generate -mllvm -profile-correlate=binary -c idle.c
    clang-22 -fprofile-instr-generate app.c shapes.c idle.o -o app
    run_app app 1
    warns 'counters that never ran' profkit merge app-1.profraw -o out
    quietly counts idle --binary-file=app app-1.profraw | is '0 0'
}

@test "each profile finds its own binary among several, and a plain one needs none" {
    need_binaries
    need_clang 22
    write_shapes
    correlated=(-fprofile-instr-generate -mllvm -profile-correlate=binary)
    clang-22 "${correlated[@]}" -fPIC -shared shapes.c -o libshapes.so
    clang-22 -fprofile-instr-generate app.c ./libshapes.so -o plain
    clang-22 "${correlated[@]}" app.c ./libshapes.so -o app
    run_app plain 1
    run_app app 1
    quietly counts edge --binary-file=libshapes.so plain-1.profraw | is 10
    fails 1 'libshapes.so did not write this profile' profkit merge --binary-file=libshapes.so app-1.profraw
    quietly counts main --binary-file={libshapes.so,app} {plain,app}-1.profraw | is '2 80'
    random-runs run
    warns 'binary-file has no effect' profkit merge --binary-file=app run1.profraw -o out
}

@test "a profile that the offload runtime writes for a GPU is read" {
    need_clang 22
    cat >device.c <<'C'
#include <stdint.h>
#define SECTION(name) extern char __start___llvm_prf_##name[], __stop___llvm_prf_##name[];
#define RANGE(name) __start___llvm_prf_##name, __stop___llvm_prf_##name
SECTION(data) SECTION(cnts) SECTION(names)
int __llvm_write_custom_profile(const char *, void *, void *, void *, void *, void *, void *, const uint64_t *);
int lane(int id) { return id * 2; }
int main(void) {
    for (int id = 0; id < 64; id++) lane(id);
    uint64_t version = 10 | 1ull << 56;
    return __llvm_write_custom_profile("amdgcn-amd-amdhsa", RANGE(data), RANGE(cnts), RANGE(names), &version);
}
C
    clang-22 -fprofile-generate device.c -o device
    run_app device 1
    quietly counts lane amdgcn-amd-amdhsa.device-1.profraw | is 64
}

@test "the header's last value kind is ignored, as LLVM ignores it" {
    random-runs --text run
    overwrite run1.profraw 120 '\x00'
    cmp <(profkit merge run1.profraw) <(profkit merge run1.proftext)
}

@test "where bad inputs may be skipped, an impossible counter costs only its record" {
    random-runs --text --units=0 --share=1 --busy=1 --bitmaps=0.3 run
    cp run1.profraw wild.profraw
    overwrite wild.profraw $((128 + 32 + 40 * 64 + 7)) '\xb5'
    first=$(sed -n 2p run1.proftext)
    fails 1 'excessively large counter' profkit merge wild.profraw
    for mode in all warn; do
        warns 'wild.profraw: skipped 1 record with an excessively large counter' \
            profkit merge --failure-mode=$mode wild.profraw >got
        profkit filter --no-function="$first" run1.profraw | diff - got
    done
    profkit merge --failure-mode=warn wild.profraw run1.profraw 2>/dev/null |
        diff - <(profkit merge got run1.profraw)
}

@test "a CS-PGO profile overlaps itself by 100%, in either class of records" {
    save both.txt :csir f 1 2 10 30 f $(((1 << 60) + 1)) 1 500
    for options in --cs=false --cs; do
        profkit overlap $options both.txt both.txt | grep -E 'overlap:' |
            is '  # of functions overlap: 1' '  Edge profile overlap: 100.000%'
    done
}
