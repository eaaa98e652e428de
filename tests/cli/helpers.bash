# shellcheck shell=bash
# Loaded by every bats file. Each test runs in an empty folder of its own, with pipefail.

enter_test() {
    set -o pipefail
    TOP=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
    PATH="${PROFKIT_BUILD:-$TOP}:$TOP/scripts:$PATH:$TOP/.build/compilers"
    unset PROFKIT_LLVM_VERSION
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# need PROGRAM...: skips the test, visibly, where a peer is not installed.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Skips the test if profkit was configured without libelf, libdw and Zydis.
need_binaries() {
    grep -q 'define HAVE_BINARIES' "${PROFKIT_BUILD:-$TOP}/src/config.h" ||
        skip "built without support for binaries"
}

# fails STATUS REGEX COMMAND...: asserts an exit status and a message, which is kept in .stderr.
fails() {
    local want=$1 message=$2 got=0
    shift 2
    "$@" 2>.stderr || got=$?
    [ "$got" = "$want" ] && grep -qiE -e "$message" .stderr && return
    echo "wanted status $want and /$message/, got $got: $*" >&2
    cat .stderr >&2
    return 1
}

warns() {
    fails 0 "$@"
}

# quietly COMMAND...: asserts success without a message.
quietly() {
    "$@" 2>.stderr && [ ! -s .stderr ] && return
    cat .stderr >&2
    return 1
}

# COMMAND | is LINE...: asserts the exact output.
is() {
    diff -u <(printf '%s\n' "$@") -
}

# lacks REGEX FILE: a negated grep that does fail the test.
lacks() {
    if grep -E -e "$1" "$2"; then return 1; fi
}

# contains [OPTION] REGEX: for the end of a pipe, whose writer grep -q could kill by leaving early.
contains() {
    grep -c "$@" >/dev/null
}

# awaits FILE: asserts that FILE gets some content within a minute.
awaits() {
    for _ in {1..600}; do
        [ ! -s "$1" ] || return 0
        sleep 0.1
    done
    return 1
}

# ends PID: asserts that the process is gone, or waits only to be reaped, within ten seconds.
ends() {
    for _ in {1..100}; do
        grep -qs '^State:.[^Z]' "/proc/$1/status" || return 0
        sleep 0.1
    done
    return 1
}

is_sanitized() {
    grep -q '^CFLAGS = .*-fsanitize=' "${PROFKIT_BUILD:-$TOP}/Makefile"
}

# Skips the test in a build with sanitizers, which reserve more address space than any limit allows.
need_address_limit() {
    if is_sanitized; then
        skip "sanitizers do not run under ulimit -v"
    fi
}
