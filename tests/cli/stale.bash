# shellcheck shell=bash
# A program to edit, for the tests of profkit stale.

write_program() {
    cat >v1.c <<'END'
volatile long sink;
__attribute__((noinline)) void left(long i) { sink += i; }
__attribute__((noinline)) void right(long i) { sink ^= i; }
__attribute__((noinline)) void gone(long i) { sink -= i; }
__attribute__((noinline)) void work(long i) {
  /* edit */
  left(i);
  if (i % 3)
    right(i);
  sink++;
}
int main(void) {
  for (long i = 0; i < 20000; i++) {
    work(i);
    gone(i);
  }
}
END
}

compile() {
    clang-22 -O2 -gline-tables-only -fdebug-info-for-profiling "$@"
}

# rebuild SED-SCRIPT [FLAG...]: makes v2 of an edited v1.c.
rebuild() {
    sed "$1" v1.c >v2.c
    compile v2.c "${@:2}" -o v2
}

# stale 'FIELD...' ARGUMENT...: fields of the report on v2, such as rows.0.name.
stale() {
    profkit stale --binary=v2 --format=json "${@:2}" | python3 -c 'import functools, json, sys
report = json.load(sys.stdin)
step = lambda node, key: node[int(key) if key.isdigit() else key]
print(*(functools.reduce(step, field.split("."), report) for field in sys.argv[1].split()))' "$1"
}
