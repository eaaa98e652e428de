#!/usr/bin/env bats
# The source files and timestamps of GCC 16's profiles, and static functions that share a name.

load helpers
load recorder

setup() {
    enter_test
    need python3
}

# gcov RECORD...: version 3 of GCC's format. A RECORD is NAME,PATH,COUNT,TIMESTAMP and has one line.
gcov() {
    python3 - "$@" <<'END'
import struct, sys
u32, u64 = struct.Struct("<I").pack, struct.Struct("<Q").pack
string = lambda text: u32(len(text) + 1) + text.encode() + b"\0"
section = lambda tag, data: u32(tag << 24) + u32(len(data)) + data
table = lambda items: u32(len(items)) + b"".join(items)
records = [word.split(",") for word in sys.argv[1:]]
paths = list(dict.fromkeys(path for _, path, _, _ in records if path))
names = [string(name) + u32(paths.index(path) if path else 2**32 - 1)
         for name, path, _, _ in [("", "", 0, 0), *records]]
functions = [u64(1) + u64(int(time)) + u32(i + 1) + u32(1) + u32(0) + u32(1 << 16) + u32(0) + u64(int(count))
             for i, (_, _, count, time) in enumerate(records)]
sys.stdout.buffer.write(b"adcg" + u32(3) + u32(0) + u32(0xa8 << 24) + bytes(48)
    + section(0xaa, table([string(path) for path in paths]) + table(names))
    + section(0xac, table(functions)) + section(0xae, u32(0)) + section(0xaf, bytes(128 * 12)))
END
}

# Each file has a static helper. The one in a.c loops 50 times as often as the one in b.c.
write_sources() {
    local helper='extern volatile long sink;
static __attribute__((noinline)) void helper(long n) {
  for (long i = 0; i < n; i++) sink += i;
}'
    mkdir src
    printf '%s\n' "$helper" 'void first(long n) { helper(50 * n); }' >src/a.c
    printf '%s\n' "${helper/+=/^=}" 'volatile long sink; void first(long);' \
        'int main(int c, char **v) { for (int i = 0; i < 100; i++) first(c * 99), helper(c * 99); }' >src/b.c
}

# applied PROFILE SOURCE: the greatest count that GCC finds for a statement of the source's helper.
applied() {
    gcc-16 -O2 -g -fauto-profile="$1" -fdump-ipa-afdo-details=dump -c "src/$2" -o out.o
    awk '/^Annotating BB profile of/ { mine = /helper/ }
        mine && /^  count [0-9]+ in/ && $2 > most { most = $2 } END { print most + 0 }' dump
}

@test "namesakes meet themselves in every input, whatever they are called there" {
    gcov helper,src/a.c,700,90 helper,b.c,3,0 main,b.c,5,20 >1.gcov
    gcov helper.lto_priv.7,/build/b.c,30,80 helper.lto_priv.9,src/a.c,7000,95 main.lto_priv.0,b.c,1,10 >2.gcov
    quietly profkit merge 1.gcov 2.gcov -o sum.gcov
    profkit merge --text sum.gcov | is 'helper.lto_priv.0:7700:2' ' 1: 7700' \
        'helper.lto_priv.1:33:2' ' 1: 33' 'main:6:2' ' 1: 6' \
        '# profkit: source-file helper.lto_priv.0 src/a.c' '# profkit: timestamp helper.lto_priv.0 90' \
        '# profkit: source-file helper.lto_priv.1 /build/b.c' '# profkit: timestamp helper.lto_priv.1 80' \
        '# profkit: source-file main /build/b.c' '# profkit: timestamp main 10'
    profkit merge 2.gcov 1.gcov -o other.gcov
    cmp sum.gcov other.gcov
}

@test "text, filter and the fleet keep source files and timestamps" {
    need parallel
    gcov 'helper,my src/a.c,700,90' main,b.c,5,20 >1.gcov
    gcov helper,b.c,3,80 >2.gcov
    gcov helper,b.c,4,70 other,c.c,9,0 >3.gcov
    profkit merge ./[123].gcov -o sum.gcov
    profkit merge --text sum.gcov -o sum.txt
    quietly profkit merge sum.txt -o text.gcov
    cmp sum.gcov text.gcov
    profkit-fleet --fan-in=2 ./[123].gcov -o fleet.gcov
    cmp sum.gcov fleet.gcov
    quietly profkit filter --function=helper.lto_priv.1 sum.gcov -o kept.gcov
    profkit merge --text kept.gcov |
        is helper:7:2 ' 1: 7' '# profkit: source-file helper b.c' '# profkit: timestamp helper 70'
}

@test "a format without source files gets the sum of the namesakes, which is told" {
    gcov helper,a.c,700,0 helper,b.c,3,0 >in.gcov
    for output in out.afdo '2.gcov --gcov-version=2'; do
        # shellcheck disable=SC2086 # the name may come with an option
        warns 'only gcov version 3 holds source files' profkit merge in.gcov -o $output
        profkit merge --text "${output%% *}" | is helper:703:2 ' 1: 703'
    done
}

@test "a record without a source file takes in its namesakes, in the fleet too" {
    need parallel
    gcov helper,a.c,700,0 >1.gcov
    gcov helper,,10,0 >2.gcov
    gcov helper,b.c,3,0 >3.gcov
    warns 'static functions of one name are added together' profkit merge ./[123].gcov -o sum.gcov
    profkit merge --text sum.gcov | is helper:713:3 ' 1: 713'
    profkit-fleet --fan-in=2 ./[123].gcov -o fleet.gcov
    cmp sum.gcov fleet.gcov
    quietly profkit merge --text 1.gcov 2.gcov | is helper:710:2 ' 1: 710' '# profkit: source-file helper a.c'
}

@test "a source file that is not in the table, or a malformed comment, is an error" {
    gcov helper,a.c,700,0 | sed 's/helper\x00\x00/helper\x00\x05/' >bad.gcov
    fails 1 'bad.gcov.*file index 5' profkit merge bad.gcov -o out.gcov
    printf '%s\n' f:1:1 ' 1: 1' '# profkit: timestamp f soon' >time.txt
    fails 1 'time.txt:3.*a name and a number' profkit merge time.txt
    printf '%s\n' f:1:1 ' 1: 1' '# profkit: source-file f' >path.txt
    fails 1 'path.txt:3.*a name and a path' profkit merge path.txt
}

@test "GCC 16 gives each namesake its own count after a merge" {
    need gcc-16
    write_sources
    gcov helper,/one/src/a.c,700,0 helper,/one/src/b.c,3,0 >1.gcov
    gcov helper,/two/b.c,30,0 first,/two/a.c,1,0 >2.gcov
    profkit merge 1.gcov 2.gcov -o sum.gcov
    applied sum.gcov a.c | is 700
    applied sum.gcov b.c | is 33
}

@test "GCC 16 gives each namesake its own count from generate" {
    need gcc-16
    need_recorder
    write_sources
    for option in -gdwarf-5 -gsplit-dwarf -flto; do
        gcc-16 -O2 -g $option -Wl,--build-id src/a.c src/b.c -o w
        record w -- ./w
        profkit generate --binary=w --gcov-version=3 w.data -o w.gcov
        profkit merge --text w.gcov | grep -c '^# profkit: source-file helper.lto_priv.[01] [ab].c$' | is 2
        hot=$(applied w.gcov a.c) cool=$(applied w.gcov b.c)
        ((cool > 0 && hot > 25 * cool))
    done
}
