# shellcheck shell=bash
# Recordings with branch stacks, for tests that `load recorder` after `load helpers`.

# A deterministic C++ program with inlining, virtual calls, recursion, tail calls and exceptions.
# Its argument is the number of rounds (default 2000).
# shellcheck disable=SC2034 # for the tests
WORKLOAD=$BATS_TEST_DIRNAME/../lbr-record/workload.cpp

# Puts lbr-record on the PATH, or skips the test where it cannot run.
need_recorder() {
    need_binaries
    need cc
    [ "$(uname -m)" = x86_64 ] || skip "lbr-record needs x86-64"
    export LBR_RECORD_CACHE=${PROFKIT_BUILD:-$BATS_RUN_TMPDIR}/tests/recorder
    PATH=$BATS_TEST_DIRNAME/../lbr-record:$PATH
}

# record NAME [OPTION...] -- PROGRAM [ARGUMENT...]: writes NAME.data, and the same samples as the
# text of perf script in NAME.script. The process is always 4242.
record() {
    local name=$1
    shift
    lbr-record -o "$name.data" --script "$name.script" --period 503 "$@" >/dev/null
}
