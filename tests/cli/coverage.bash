# shellcheck shell=bash
# For the tests of coverage, whose expected results come from llvm-cov.

load instr

COVER=(-fprofile-instr-generate -fcoverage-mapping)

setup() {
    enter_test
    unset MAKEFLAGS MFLAGS # rustc would look for the job server of "make check"
    need_binaries
    need llvm-cov-22 llvm-profdata-22
    need_clang 22
    write_c_sources
    write_cpp_sources
}

# Macros, skipped lines, a folded branch, decisions, and a function that never runs.
write_c_sources() {
    cat >macros.h <<'EOF'
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MAX3(a, b, c) MAX(MAX(a, b), c)
#define REQUIRE(x) do { if (!(x)) return -1; } while (0)
EOF
    cat >app.c <<'EOF'
#include <stdlib.h>
#include "macros.h"
#define ODD(x) ((x) % 2 ? 1 : 0)
static int leap(int y) { return (y % 4 == 0 && y % 100 != 0) || y % 400 == 0; }
int never(int x) { return x > 3 ? x : 3; }
int step(int x) {
    REQUIRE(x < 150);

    // A comment and an empty line are not counted.
#ifdef ABSENT
    x--;
#endif
    switch (x % 50) {
    case 0:
    case 1:
        x += ODD(x);
        break;
    case 77:
        return never(x);
    }
    if (sizeof(int) == 1)
        x = 0;
    return MAX3(x, 2, 5);
}
int main(int argc, char **argv) {
    int n = atoi(argv[1]), sum = 0;
    for (int i = 0; i < n; i++)
        sum += step(i) + leap(1897 + i);
    if (argc > 5 && sum)
        return 1;
    return 0;
}
EOF
}

# Templates, lambdas, and inline functions that only some of the units use.
write_cpp_sources() {
    cat >shapes.h <<'EOF'
#include "macros.h"
template <class T> T larger(T a, T b) {
    if constexpr (sizeof(T) > 4) {
        if (a > b && b > 0)
            return a;
    }
    return MAX(a, b);
}
template <class T> struct Box {
    T value = T();
    T get() const { return value ? value : 1; }
    void never() {}
};
inline int sign(int x) {
    if (x < 0)
        return -1;
    return x > 0;
}
inline int unused(int x) { return x ? 1 : 2; }
static inline int local(int x) { return x > 2 || x < 0; }
int area(int);
EOF
    cat >area.cpp <<'EOF'
#include "shapes.h"
int area(int x) {
    auto scale = [x](auto y) { return y > x ? y : x; };
    return larger<long>(x, 2) + Box<long>().get() + sign(x) + local(x) + scale(1) + scale(2.0);
}
EOF
    cat >first.cpp <<'EOF'
#include <stdlib.h>
#include "shapes.h"
int main(int, char **argv) {
    for (int i = 0; i < atoi(argv[1]); i++)
        area(larger(i, 3) + local(i) + Box<int>().get());
}
EOF
    cat >second.cpp <<'EOF'
#include "shapes.h"
int main(int argc, char **argv) {
    if (argv[1][0] == '1')
        return area(-1) + larger<char>(1, 2) > 100;
    return 0;
}
EOF
    cat >idle.cpp <<'EOF'
#include "shapes.h"
int main() {}
EOF
}

# build_c PROGRAM ARGUMENT... and build_cpp PROGRAM ARGUMENT...
build_c() {
    clang-22 "${COVER[@]}" "${@:2}" -o "$1"
}

build_cpp() {
    clang++-22 -std=c++17 "${COVER[@]}" "${@:2}" -o "$1"
}

index() {
    llvm-profdata-22 merge "$@" -o all.profdata
}

cov() {
    llvm-cov-22 "$@" -instr-profile=all.profdata
}

their_lcov() {
    cov export -format=lcov "$@"
}

# lines_hit FILE: the lines that ran in an lcov file, each after its path.
lines_hit() {
    awk -F'[:,]' '$1 == "SF" { path = $2 } $1 == "DA" && $3 > 0 { print path ":" $2 }' "$1" | sort
}

# alike ARGUMENT...: the stand-in prints the same bytes as llvm-cov.
alike() {
    profkit llvm-cov "$@" >.ours && llvm-cov-22 "$@" >.theirs && [ -s .ours ] && cmp .ours .theirs && return
    echo "in: $*" >&2
    return 1
}

# figures: the five shares of each file and of the totals, from either tool's JSON on standard input.
figures() {
    python3 -c '
import json, sys
top = json.load(sys.stdin)
top = top["coverage"] if "coverage" in top else top["data"][0]
rows = sorted((f.get("file") or f["filename"], f.get("summary", f)) for f in top["files"])
for name, row in rows + [("TOTAL", top["totals"])]:
    print(name, *("%s=%d/%d" % (key, row[key]["covered"], row[key]["count"])
                  for key in ("lines", "functions", "regions", "branches", "mcdc")))'
}
