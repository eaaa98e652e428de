#!/usr/bin/env bats
# Compilers apply what profkit writes.

load core
load generate

write_source() {
    save f.c 'int g(int);' 'int f(int x)' '{' '    return g(x) + 1;' '}'
}

# entry_count PROFILE [OPTION...]: what clang takes for the entry count of f.
entry_count() {
    clang-22 -O2 -g -fprofile-sample-use="$1" "${@:2}" -S -emit-llvm f.c -o - |
        sed -n 's/.*function_entry_count", i64 \([0-9]*\).*/\1/p'
}

@test "clang applies every encoding alike" {
    need clang-22
    write_source
    save a.txt 'f:500:41' ' 2: 500 g:500'
    want=$(entry_count a.txt)
    test "$want" -gt 1
    for options in --binary --extbinary --use-md5 --compress-all-sections --split-layout \
        '--gcc --gcov-version=llvm'; do
        # shellcheck disable=SC2086 # several options
        profkit merge $options a.txt -o a.prof
        entry_count a.prof | is "$want"
    done
}

@test "an MD5 profile still applies after merging and after a trip through text" {
    need clang-22
    write_source
    save a.txt 'f:500:41' ' 2: 300' ' 3: h:200' '  1: 200'
    want=$(entry_count a.txt)
    test "$want" -gt 1
    profkit merge --use-md5 a.txt -o a.md5
    profkit merge a.md5 -o again.afdo
    profkit merge --text a.md5 | profkit merge - -o viatext.afdo
    entry_count again.afdo | is "$want"
    entry_count viatext.afdo | is "$want"
}

@test "clang applies a context profile with probes" {
    need clang-22
    write_source
    checksum=$(clang-22 -O2 -fpseudo-probe-for-profiling -S -emit-llvm f.c -o - |
        sed -n 's/.*, i64 \([0-9]*\), !"f"}/\1/p')
    save a.txt '[main:1 @ f]:1000:500' ' 1: 500' ' 2: 500' " !CFGChecksum: $checksum"
    for options in --extbinary --use-md5 --convert-sample-profile-layout=nest; do
        profkit merge $options a.txt -o a.prof
        test "$(entry_count a.prof -fpseudo-probe-for-profiling)" -ge 500
    done
}

@test "GCC reads what --gcc writes" {
    need gcc
    write_source
    save a.txt 'f:4100:4100' ' 2: 4100'
    profkit merge --gcc --gcov-version="$(gcov_version)" a.txt -o a.gcov
    quietly gcc -O2 -g -fauto-profile=a.gcov -fdump-ipa-afdo -c f.c
    grep -q 4100 f.c.*afdo
    profkit merge a.gcov | cmp - a.txt
}

@test "GCC gets a function whose name is also the start of a dotted one" {
    need gcc
    write_source
    save a.txt 'f:4100:4100' ' 2: 4100' 'f._omp_fn.0:7:7' ' 2: 7' 'g.part.0:1:1' ' 1: 1'
    warns '1 name such as f._omp_fn.0' profkit merge --gcov-version=2 a.txt -o a.gcov
    profkit merge a.gcov | is 'f:4107:4107' ' 2: 4107' 'g.part.0:1:1' ' 1: 1'
    quietly profkit merge --gcov-version=3 a.txt -o a.gcov
    profkit merge a.gcov | cmp - a.txt
    profkit merge --gcov-version="$(gcov_version)" a.txt -o a.gcov
    gcc -O2 -g -fauto-profile=a.gcov -fdump-ipa-afdo -c f.c
    grep -q '410[07]' f.c.*afdo
}

@test "show gives the version of GCC's format" {
    save a.txt 'f:9:1' ' 2: 9'
    profkit merge a.txt -o a.gcov
    profkit show a.gcov | grep -F 'gcov version 2 (for GCC 12 to 15)'
    profkit merge --gcov-version=llvm a.txt -o a.gcov
    profkit show --format=json a.gcov | grep -F '"gcov_version": "llvm"'
}
