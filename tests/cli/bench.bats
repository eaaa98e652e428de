#!/usr/bin/env bats
# scripts/bench runs, and compares results. No time is judged.

load helpers
load recorder

setup() {
    enter_test
    if is_sanitized; then skip "a test of the script, not of profkit"; fi
    need python3 llvm-profdata-22
    type -P time >/dev/null || skip "GNU time is not installed"
}

# Prints each task with its result.
bench() {
    TMPDIR=$PWD "$BATS_TEST_DIRNAME/../../scripts/bench" --profkit=profkit --runs=1 --scale=0.005 "$@" >table
    awk '$NF == "same" || $NF == "differs" { print $1, $NF }' table
}

@test "the benchmark makes its own profiles" {
    need merge-fdata-22
    bench --kind=sample --kind=scale --kind=instr --kind=fdata \
        --only=history,contexts,patterns,weighted,merge |
        is 'history same' 'contexts same' 'weighted same' 'merge same'
    grep -q '^  patterns ' table
}

@test "the benchmark has the slowest features" {
    bench --kind=slow-sample | is 'rewrite same' 'llvm-show same' 'llvm-json same' 'flat same'
    grep -q '^  zlib-limit ' table
    bench --kind=slow-instr | is 'rewrite same' 'llvm-show same' 'overlap same' 'regex same' 'order same'
}

@test "the benchmark takes a folder, and tells a result that differs" {
    mkdir profiles
    cp "$BATS_TEST_DIRNAME"/../data/{monday,tuesday}.txt profiles
    bench --only=fleet,show-one profiles | is 'fleet same' 'show-one same'
    # shellcheck disable=SC2016 # for the wrapper
    printf '%s\n' '#!/bin/sh' 'profkit "$@" && case $1 in llvm-*) for out; do :; done; echo >>"$out" ;; esac' >wrong
    chmod +x wrong
    bench --profkit=./wrong --only=show-one profiles | is 'show-one differs'
}

@test "the benchmark builds tests for coverage" {
    need_binaries
    need clang++-22 llvm-cov-22
    bench --kind=coverage | is 'raw-lcov same' 'lcov same' 'json same' 'report same'
    grep -q '^  cover-set ' table
}

@test "the benchmark records a program of its own" {
    need_recorder
    need clang-22 llvm-profgen-22 perf2bolt-22
    bench --kind=generate --only=pre-inlined | is 'pre-inlined same'
}
