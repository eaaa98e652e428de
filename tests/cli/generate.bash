# shellcheck shell=bash
# What the tests of profkit generate share. Load it after helpers and recorder.

LINES_FLAGS=(-O2 -gline-tables-only -fdebug-info-for-profiling -fno-omit-frame-pointer)

# build_workload FLAG...: leaves the workload in w. Each set of flags is compiled once per run.
build_workload() {
    local kept
    kept=$BATS_RUN_TMPDIR/workload-$(cksum <<<"$*" | cut -d' ' -f1)
    need clang++-22
    [ -e "$kept" ] || clang++-22 "${LINES_FLAGS[@]}" "$@" "$WORKLOAD" -o "$kept"
    cp "$kept" w
}

# profgen OPTION...: leaves llvm-profgen's profile of w.script in want.txt.
profgen() {
    need llvm-profgen-22
    llvm-profgen-22 --binary=w --perfscript=w.script --format=text --output=want.txt "$@"
    test -s want.txt
}

# A program that spends nine tenths of its time in left, and runs for longer with an argument.
write_two_loops() {
    cat >two.c <<'END'
volatile long sink;
__attribute__((noinline)) void left(long n) {
  for (long i = 0; i < n; i++)
    sink += i;
}
__attribute__((noinline)) void right(long n) {
  for (long i = 0; i < n; i++)
    sink ^= i;
}
int main(int argc, char **argv) {
  left(argc > 1 ? 270000000 : 900000);
  right(argc > 1 ? 30000000 : 100000);
}
END
}
