#!/usr/bin/env bats
# Builds the programs of tests/constructs, records them, and builds them again with the profile. The
# compiler's own output then says whether each hot function got its count.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
    need python3
    CONSTRUCTS=$TOP/tests/constructs
}

# generate OUTPUT OPTION...: records w and makes OUTPUT, and the same as text in w.txt.
generate() {
    record w -- ./w 200
    profkit generate --binary=w w.data -o "$@"
    profkit merge "$1" -o w.txt
    profkit stale --binary=w --max-stale=0 "$1"
}

# counted COMPILER OUTPUT...: lists the hot functions that got at least half of their count.
counted() {
    "$BATS_TEST_DIRNAME/applied-share" "$1" w.txt "${@:2}" | grep -E '^(99|100)\.' >&2
    "$BATS_TEST_DIRNAME/applied-share" "$1" w.txt "${@:2}" --hot=hot_ |
        awk '$2 >= 50 && $1 !~ /wrapper|Frame.destroy/ { sub(/\.__uniq\.[0-9]*/, "", $1); print $1 }' |
        c++filt -p | sed 's/^hot_coroutine.*actor.*/hot_coroutine/; s/ \[clone .*//' | LC_ALL=C sort
}

# with_clang SOURCE OPTION...: goes round the loop, and lists as counted does.
with_clang() {
    local build=(clang-22 "${LINES_FLAGS[@]}" -O3 -ffunction-sections "${@:2}" "$CONSTRUCTS/$1")
    "${build[@]}" -mllvm -force-specialization -fuse-ld=lld -Wl,--icf=all \
        -Wl,-mllvm,-force-specialization -lstdc++ -o w >&2
    generate w.afdo >&2
    "${build[@]}" -c -fprofile-sample-use=w.afdo -mllvm -print-after=sample-profile 2>ir.txt
    counted llvm ir.txt
}

with_gcc() {
    local build=(gcc -O2 -g -fopenmp "${@:2}" "$CONSTRUCTS/$1")
    "${build[@]}" -lstdc++ -o w >&2
    generate w.gcov --gcov-version="$(gcov_version)" >&2
    "${build[@]}" -c -fauto-profile=w.gcov -fdump-ipa-whole-program \
        -fdump-tree-fixup_cfg3-details-blocks
    counted gcc ./*.whole-program ./*.fixup_cfg3
}

# The code of two folded functions has one record, under the name that the linker kept.
C_FUNCTIONS=(hot_constprop hot_folded hot_isra hot_parallel hot_specialized hot_static)
CXX_FUNCTIONS=('(anonymous namespace)::First::hot_method' '(anonymous namespace)::Second::hot_method'
    hot_constructor::hot_constructor hot_coroutine hot_inlined_lambda
    'hot_lambdas(long)::{lambda()#1}::operator()' 'hot_lambdas(long)::{lambda(long)#1}::operator()'
    hot_overload hot_overload)

clang_counts_all() {
    need clang-22 ld.lld-22 c++filt
    with_clang constructs.c "$@" | is "${C_FUNCTIONS[@]}"
    nm w | grep 'hot_specialized.*\.specialized\.'
    with_clang constructs.cpp -std=c++20 "$@" | is "${CXX_FUNCTIONS[@]}"
    nm w | grep 'hot_coroutine.*\.resume'
}

@test "clang gives every hot function its count, from lines" {
    clang_counts_all
}

@test "clang gives every hot function its count, from probes" {
    clang_counts_all -fpseudo-probe-for-profiling
}

@test "clang gives every hot function its count, from lines with ThinLTO" {
    clang_counts_all -flto=thin
}

@test "clang gives every hot function its count, from probes with ThinLTO" {
    clang_counts_all -flto=thin -fpseudo-probe-for-profiling
}

@test "clang gives an OpenMP region its count" {
    need clang-22 ld.lld-22 c++filt
    echo 'int main(void) { }' | clang-22 -fopenmp -xc - -o w || skip "clang has no OpenMP library"
    with_clang constructs.c -fopenmp | grep -Fx hot_parallel.omp_outlined
    with_clang constructs.c -fopenmp -fpseudo-probe-for-profiling | grep -Fx hot_parallel.omp_outlined
}

@test "GCC gives every hot function its count" {
    need gcc g++ c++filt
    with_gcc constructs.c | is hot_constprop hot_folded hot_folded_twin hot_isra hot_parallel \
        hot_parallel._omp_fn.0 hot_specialized hot_static
    nm w | grep -c 'constprop\.0\.cold\|\.isra\.' | is 2
    with_gcc constructs.cpp -std=c++20 -fcoroutines | sed 's/()#2/()#1/' | uniq |
        diff - <(printf '%s\n' "${CXX_FUNCTIONS[@]}" | uniq)
    grep -c '^_ZL12hot_overload[dl]:' w.txt | is 2
}

# Sample profiles are an unstable feature of rustc.
rust() {
    RUSTC_BOOTSTRAP=1 rustc --edition=2021 -O -Zdebug-info-for-profiling -Zunstable-options \
        "$CONSTRUCTS/constructs.rs" "$@"
}

need_rust() {
    need rustc
    rust -Cdebuginfo=1 "$@" -o w || skip "this rustc is too old"
}

@test "rustc gives every hot function its count, also in the next version of the crate" {
    need_rust -Csymbol-mangling-version=v0
    generate w.afdo
    rust -Cdebuginfo=1 -Csymbol-mangling-version=v0 -Cmetadata=next -o next
    fails 3 stale profkit stale --binary=next --max-stale=50 --repair=next.afdo w.afdo
    profkit stale --binary=next --max-stale=0 next.afdo
    for version in w: next:-Cmetadata=next; do
        # shellcheck disable=SC2086 # an option, or none
        rust -Cdebuginfo=1 -Csymbol-mangling-version=v0 ${version#*:} --emit=llvm-ir \
            -Zprofile-sample-use="${version%:*}.afdo" -Cllvm-args=-print-after=sample-profile 2>ir.txt
        profkit merge "${version%:*}.afdo" -o w.txt
        "$BATS_TEST_DIRNAME/applied-share" llvm w.txt ir.txt --hot=hot_ | awk '$2 >= 50' |
            grep -o 'hot_[a-z]*' | sort | cut -c1-9 | xargs |
            is 'hot_async hot_closu hot_gener hot_gener hot_metho hot_plain'
    done
}

@test "a Rust build that rustc could not use a profile of is told which option it lacks" {
    need_rust -Csymbol-mangling-version=legacy
    record w -- ./w 200
    warns 'ignore [1-9][0-9.]*% .*symbol-mangling-version=v0' profkit generate --binary=w w.data -o w.txt
    fails 3 stale profkit stale --binary=w --max-stale=5 w.txt
    rust -Cdebuginfo=line-tables-only -Zdebug-info-for-profiling=no -o w
    record w -- ./w 200
    profkit generate --binary=w w.data -o w.txt 2>.stderr || true
    grep -F 'build with -C debuginfo=1' .stderr
    lacks hot_plain:2 w.txt
}
