# shellcheck shell=bash
# For the tests of instrumentation profiles.

load core

setup() {
    enter_test
    unset MAKEFLAGS MFLAGS # rustc and CMake would look for the job server of "make check"
}

# peer ARGUMENT... and ours ARGUMENT...: llvm-profdata, and profkit in its place.
peer() {
    llvm-profdata-22 "$@"
}

ours() {
    PROFKIT_LLVM_VERSION=22 profkit llvm-profdata "$@"
}

# text ARGUMENT...: the merged text on one line, without its comments.
text() {
    profkit merge "$@" | grep -v -e '^#' -e '^$' | paste -sd ' '
}

version_of() {
    od -An -tu4 -j8 -N4 "$1" | tr -d ' '
}

# same_to_peer A B: llvm-profdata finds the same flags, ids, records and summary in both indexed files.
# Adding a profile to itself puts values of equal count in one order.
same_to_peer() {
    local file
    for file; do
        od -An -tx1 -j12 -N4 "$file"
        od -An -tu8 -j72 -N448 "$file"
        peer show --binary-ids "$file"
        peer merge --text --keep-vtable-symbols -j 1 "$file" "$file"
    done >.both
    diff <(head -n $(($(wc -l <.both) / 2)) .both) <(tail -n $(($(wc -l <.both) / 2)) .both)
}

# Writes app.c: indirect calls, a memcpy, a condition for MC/DC, and a function that never runs.
write_app() {
    cat >app.c <<'EOF'
#include <stdlib.h>
#include <string.h>
static int twice(int x) { return 2 * x; }
int negate(int x) { return -x; }
int never(int x) { return x > 3 ? x : 3; }
int (*volatile table[2])(int) = {twice, negate};
__attribute__((noinline)) int leap(int y) { return (y % 4 == 0 && y % 100 != 0) || y % 400 == 0; }
int main(int argc, char **argv) {
    static char from[64], to[64];
    int n = atoi(argv[1]), sum = 0;
    for (int i = 0; i < n; i++) {
        sum += table[i % 10 == 0](i) + leap(1897 + i);
        memcpy(to, argc > 5 ? argv[1] : from, i % 7 ? 8 : i % 64);
    }
    return n < 0 ? never(sum) + to[0] : 0;
}
EOF
}

# need_clang RELEASE: skips the test unless that clang can link an instrumented program.
need_clang() {
    need "clang-$1"
    echo 'int main(void) { return 0; }' | "clang-$1" -fprofile-generate -xc - -o /dev/null 2>/dev/null ||
        skip "clang-$1 lacks its profile runtime"
}

# run_app PROGRAM COUNT...: leaves PROGRAM-COUNT.profraw for each count.
run_app() {
    local count
    for count in "${@:2}"; do LLVM_PROFILE_FILE=$1-$count.profraw "./$1" "$count"; done
}
