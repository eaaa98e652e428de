#!/usr/bin/env bats
# Debug information that is packed, elsewhere or damaged gives the plain profile, or its true cause.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
    need clang-22 ld.lld-22 llvm-objcopy-22
    write_two_loops
    FLAGS=(-O2 -g -fdebug-info-for-profiling -fuse-ld=lld -Wno-unused-command-line-argument
        '-Wl,--build-id=0x0123456789abcdef')
    clang-22 "${FLAGS[@]}" two.c -o w
    record w -- ./w
    profkit generate --binary=w w.data -o want.txt
}

gives_the_same() {
    profkit generate --binary=w w.data | diff - want.txt
}

# same_or_named REGEX: which of the two it is depends on the version of libdw.
same_or_named() {
    gives_the_same 2>/dev/null >&2 || fails 1 "$1" profkit generate --binary=w w.data
}

split_build() {
    clang-22 "${FLAGS[@]}" "$@" -c two.c
    clang-22 "${FLAGS[@]}" two.o -o w
}

# overwrite SECTION OFFSET: puts sixteen bytes of ones into a section of w.
overwrite() {
    local start
    start=$(readelf -SW w | sed -n "s/.*] $1 *[A-Z]* *[0-9a-f]* \([0-9a-f]*\).*/\1/p")
    printf '\377%.0s' {1..16} | dd of=w bs=1 seek=$((0x$start + $2)) conv=notrunc status=none
}

@test "zstd and GNU's old compression give the same profile, also from a debug file" {
    cp w plain
    clang-22 "${FLAGS[@]}" -Wl,--compress-debug-sections=zstd two.c -o w
    gives_the_same
    objcopy --compress-debug-sections=zlib-gnu plain w
    gives_the_same
    llvm-objcopy-22 --only-keep-debug --compress-debug-sections=zstd plain w.debug
    llvm-objcopy-22 --strip-debug --add-gnu-debuglink=w.debug plain w
    gives_the_same
}

@test "a section that cannot be read is not taken for an empty one" {
    cp w plain
    for packing in zstd zlib; do
        llvm-objcopy-22 --compress-debug-sections=$packing plain w
        overwrite .debug_line 24
        fails 1 'w: cannot decompress the section .debug_line' profkit generate --binary=w w.data
    done
    llvm-objcopy-22 --remove-section=.debug_line plain w
    fails 1 'not in .debug_line' profkit generate --binary=w w.data
    fails 1 'not in .debug_line' profkit stale --binary=w want.txt
    cp plain w
    overwrite .debug_line 0
    fails 1 'w: .debug_line, offset' profkit generate --binary=w w.data
    cp plain w
    overwrite .debug_info 0
    fails 1 'w: cannot read the debug information' profkit generate --binary=w w.data
    head -c -100 plain >w
    fails 1 'w: truncated' profkit generate --binary=w w.data
}

@test "a split unit that cannot be read is named, with the cause" {
    split_build -gsplit-dwarf=single
    same_or_named 'two.o was built with -gsplit-dwarf=single'
    split_build -gsplit-dwarf
    gives_the_same
    cp two.dwo kept.dwo
    llvm-objcopy-22 --compress-debug-sections=zstd two.dwo
    same_or_named 'two.dwo is compressed with zstd'
    sed 's/right/other/' two.c >later.c
    clang-22 "${FLAGS[@]}" -gsplit-dwarf -c later.c
    mv later.dwo two.dwo
    fails 1 'two.dwo is of another build' profkit generate --binary=w w.data
    rm two.dwo
    fails 1 'two.dwo: No such file' profkit generate --binary=w w.data
    need llvm-dwp-22
    llvm-dwp-22 kept.dwo -o w.dwp
    same_or_named 'no such unit in w.dwp'
}

@test "an unreadable unit beside readable ones is refused if its samples matter" {
    echo 'int idle(int n) { return n + 1; }' >idle.c
    echo '__attribute__((constructor)) void busy(void) { for (volatile int i = 0; i < 99999; i++); }' >busy.c
    clang-22 "${FLAGS[@]}" -gsplit-dwarf -c two.c idle.c busy.c
    clang-22 "${FLAGS[@]}" two.o idle.o busy.o -o w
    record w -- ./w
    profkit generate --binary=w w.data -o want.txt
    mv idle.dwo kept.dwo
    warns 'idle.dwo' gives_the_same
    mv kept.dwo idle.dwo
    rm two.dwo
    fails 1 'two.dwo: No such file' profkit generate --binary=w w.data -o got.txt
    grep -e '--allow-loss=.*debug-info' .stderr
    test ! -e got.txt
}

@test "the file that dwz shares among binaries is read, or named" {
    need dwz
    gcc -O2 -g -include stdio.h -fno-eliminate-unused-debug-types -Wl,--build-id two.c -o w
    record w -- ./w
    profkit generate --binary=w w.data -o want.txt
    cp w twin
    dwz -m "$PWD/common.debug" w twin
    gives_the_same
    cp w common.debug
    fails 1 'common.debug, but that file is of another build' profkit generate --binary=w w.data
    rm common.debug
    fails 1 'common.debug, which is missing' profkit generate --binary=w w.data
}
