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

# sample NAME ARGUMENT...: writes NAME.data with perf itself, without branch stacks.
sample() {
    need perf
    perf record -q -N -e cpu-clock:u -F 10000 -o "$1.data" "${@:2}" >/dev/null ||
        skip "perf cannot record here"
}

# The version of GCC's format that gcc reads.
gcov_version() {
    case $(gcc -dumpversion | cut -d. -f1) in
    [5-9] | 1[01]) echo 1 ;;
    1[2-5]) echo 2 ;;
    *) echo 3 ;;
    esac
}

# The names of the top-level records of a text profile on standard input.
record_names() {
    grep -oE '^[^ :]+' | LC_ALL=C sort
}
