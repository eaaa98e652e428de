#!/usr/bin/env bats
# Orders of blocks and functions: Propeller's files from a recording, and lld's from a profile.

load core
load recorder
load generate

MAPPED=(-ffunction-sections -fuse-ld=lld -fbasic-block-address-map)
LAID_OUT=(-ffunction-sections -fuse-ld=lld -fbasic-block-sections=list=p_cc_profile.txt
    '-Wl,--symbol-ordering-file=p_ld_profile.txt,--no-warn-symbol-ordering')

need_propeller() {
    need_recorder
    need clang-22 ld.lld-22
}

# taken PROGRAM: records it in PROGRAM.data, keeps its output, and prints its taken branches.
taken() {
    lbr-record -o "$1.data" --period 503 -- "./$1" 2>&1 >"$1.out" | grep -oP '\d+(?= taken)'
}

# lay_out: leaves the files p_* for w, and the count of its taken branches in BEFORE.
lay_out() {
    BEFORE=$(taken w)
    warns 'w: laid out [0-9,]+ blocks in [0-9]+ functions; of [0-9,]+ branches, .*% were used' \
        profkit generate --binary=w w.data --format=propeller -o p
}

# is_better PROGRAM: it does what w does, with at most 95% of the taken branches.
is_better() {
    local after
    after=$(taken "$1")
    cmp w.out "$1.out"
    test $((after * 100)) -le $((BEFORE * 95))
}

# Two files, each with a static function of the same name, whose likely branches are opposite.
write_namesakes() {
    local name
    for name in a b; do
        cat >$name.c <<END
extern volatile long sink;
static __attribute__((noinline)) void step(long i) {
  if (i $([ $name = a ] && echo '<' || echo '>=') 0) sink += i; else sink ^= i * i;
}
void $name(long i) { step(i); }
END
    done
    save main.c 'volatile long sink; void a(long), b(long);' \
        'int main(void) { for (long i = 0; i < 50000; i++) a(i), b(i); }'
}

@test "Propeller's files make a program that does the same with fewer taken branches" {
    need_propeller
    build_workload "${MAPPED[@]}"
    lay_out
    grep -q ' 0.0% do not fit' .stderr
    clang++-22 "${LINES_FLAGS[@]}" "${LAID_OUT[@]}" "$WORKLOAD" -o better
    is_better better
    # Each cold part that was promised exists, unless it belongs to an alias.
    nm better | contains ' main.cold$'
    grep -qx main.cold p_ld_profile.txt
    profkit generate --binary=w w.data --format=propeller -j1 -o q
    cmp p_cc_profile.txt q_cc_profile.txt
    cmp p_ld_profile.txt q_ld_profile.txt
}

@test "with LTO the linker makes the map and takes the order, and a result can be recorded again" {
    need_propeller
    local lto=("${LINES_FLAGS[@]}" -flto=thin -ffunction-sections -fuse-ld=lld "$WORKLOAD")
    clang++-22 "${lto[@]}" -Wl,--lto-basic-block-address-map -o w
    lay_out
    clang++-22 "${lto[@]}" -Wl,--lto-basic-block-sections=p_cc_profile.txt \
        -Wl,--symbol-ordering-file=p_ld_profile.txt,--no-warn-symbol-ordering \
        -Wl,--lto-basic-block-address-map -o better
    is_better better
    warns ' 0.0% do not fit' profkit generate --binary=better better.data --format=propeller -o q
    diff <(grep ^f p_cc_profile.txt | grep -x 'f main') <(grep -x 'f main' q_cc_profile.txt)
    lacks '^f .*\.cold' q_cc_profile.txt
}

@test "static functions of one name are told apart by their files, or left alone with a warning" {
    need_propeller
    write_namesakes
    clang-22 -O1 -g "${MAPPED[@]}" main.c ./a.c b.c -o w
    lay_out
    grep -B1 -x 'f step' p_cc_profile.txt | grep ^m | sort | is 'm a.c' 'm b.c'
    clang-22 -O1 -g "${LAID_OUT[@]}" main.c ./a.c b.c -o better
    nm better | grep -c ' step.cold$' | is 2
    clang-22 -O1 "${MAPPED[@]}" main.c a.c b.c -o w
    lay_out
    grep -q 'no order of blocks for 2 functions .* such as step' .stderr
    lacks step p_cc_profile.txt
}

@test "no layout is written from a binary without a map, or a recording without branches" {
    need_propeller
    build_workload
    record w -- ./w 50
    fails 1 'w: has no section .llvm_bb_addr_map; .* -fbasic-block-address-map, with LTO .*--lto-basic-block-address-map' \
        profkit generate --binary=w w.data --format=propeller -o p
    build_workload "${MAPPED[@]}"
    record w -- ./w 50
    fails 1 'Propeller needs branch stacks' \
        profkit generate --binary=w w.data --leading-ip-only --format=propeller -o p
    fails 2 'name them with -o PREFIX' profkit generate --binary=w w.data --format=propeller
    objcopy --dump-section .llvm_bb_addr_map=map w
    overwrite map 0 '\x06'
    objcopy --update-section .llvm_bb_addr_map=map w
    fails 1 'version 6 is too new' profkit generate --binary=w w.data --format=propeller -o p
    test -z "$(compgen -G 'p_*')"
}

@test "a map of next to none of the recorded code is refused" {
    need_propeller
    save early.c 'volatile int mode;' \
        '__attribute__((noinline)) void early(int n) { if (n > 3) mode = 1; else mode += 2; }'
    save work.c 'void early(int);' 'volatile long sink, rounds = 1200000;' \
        '__attribute__((noinline)) void work(long i) { if (i % 16) sink += i; else sink *= 5; }' \
        'int main(void) {' '  for (int i = 0; i < 400; i++) early(i);' \
        '  for (long i = 0; i < rounds; i++) work(i);' '}'
    # With LTO the compiler's option reaches only the object that is built without it.
    clang-22 -O2 -fbasic-block-address-map -c early.c
    clang-22 -O2 -fbasic-block-address-map -flto -fuse-ld=lld work.c early.o -o w
    record w -- ./w
    fails 1 'lto-basic-block-address-map' profkit generate --binary=w w.data --format=propeller -o p
    test -z "$(compgen -G 'p_*')"
}

@test "a recording of another build does not fit the map" {
    need_propeller
    build_workload "${MAPPED[@]}" -O1
    record w -- ./w 200
    build_workload "${MAPPED[@]}"
    fails 1 'do not fit its code' \
        profkit generate --binary=w w.data --ignore-build-id --format=propeller -o p
}

@test "a call inside an inlinee counts for the function that holds it, and lld takes both files" {
    save order.txt caller:2000:1 ' 0: inlined:2000' '  1: 1000 callee:1000' \
        callee:1000:1000 ' 0: 1000'
    profkit export --format=call-graph order.txt | tee graph | is 'caller callee 1000'
    profkit export --format=symbol-order order.txt | tee symbols | is caller callee
    need clang-22 ld.lld-22
    save order.c 'volatile long sink;' '#define F __attribute__((noinline)) void' \
        'F cold1(void) { sink = 1; }' 'F callee(void) { sink = 2; }' 'F cold2(void) { sink = 3; }' \
        'F caller(void) { callee(); sink = 4; }' 'int main(void) { cold1(); cold2(); caller(); }'
    for option in --call-graph-ordering-file=graph --symbol-ordering-file=symbols; do
        clang-22 -O2 -ffunction-sections -fuse-ld=lld "-Wl,$option,--fatal-warnings" order.c -o w
        nm -n w | grep -oE '(caller|callee|cold.)$' | sed -n 1,2p | sort | is callee caller
    done
}

@test "a context is a call unless it was inlined, and is not counted beside its call target" {
    save in.txt '[main]:9:1' ' 1: 5 parse:5' \
        '[main:1 @ parse]:9:5' ' 1: 5' \
        '[main:2 @ helper]:9:3' ' 1: 3' ' !Attributes: 1' \
        '[main:2 @ helper:1 @ lex]:9:7' ' 1: 7'
    profkit export --format=call-graph in.txt | is 'main lex 7' 'main parse 5'
}

@test "names that lld cannot read are never written in silence" {
    profkit merge --use-md5 app.txt -o md5.afdo
    fails 1 'MD5 hashes.*--names-from' profkit export --format=symbol-order md5.afdo -o out
    test ! -e out
    save odd.txt 'a b:9:1' ' 1: 9' 'c:9:1' ' 1: 9'
    warns 'left out 1 name that lld cannot read' profkit export --format=symbol-order odd.txt | is c
    fails 1 'no calls to export' profkit export --format=call-graph odd.txt
    fails 2 'does not apply' profkit export --format=call-graph --base=app.txt app.txt
}

@test "with --binary, lld is given the symbols that late passes have renamed, and no others" {
    need_binaries
    need clang-22 ld.lld-22
    save a.c 'volatile long sink;' '__attribute__((noinline)) static void inner(long i) { sink += i; }' \
        'void outer(long i) { inner(i); }'
    save b.c 'void outer(long);' '__attribute__((used)) void work(void) {}' 'void clone(void) __asm__("work.constprop.0"), cold(void) __asm__("work.cold");' \
        '__attribute__((used)) void clone(void) {}' '__attribute__((used)) void cold(void) {}' \
        'void (*volatile kept)(void) = work;' 'int main(void) { for (long i = 0; i < 99; i++) outer(i); kept(); }'
    save app.txt main:900:1 ' 1: 900 inner:800 work:100 puts:1' inner:800:800 ' 0: 800' work:100:100 ' 0: 100'
    build=(-O2 -ffunction-sections -fuse-ld=lld -flto=thin a.c b.c)
    clang-22 "${build[@]}" -o w
    inner=$(nm w | grep -oP 'inner\.llvm\.\d+')
    profkit merge --use-md5 app.txt -o md5.afdo
    for profile in app.txt md5.afdo; do
        quietly profkit export --format=symbol-order --binary=w $profile | tee symbols | sort |
            is "$inner" main work work.constprop.0
        quietly profkit export --format=call-graph --binary=w $profile | tee graph | sort |
            is "main $inner 800" 'main work 50' 'main work.constprop.0 50'
    done
    for option in --call-graph-ordering-file=graph --symbol-ordering-file=symbols; do
        clang-22 "${build[@]}" "-Wl,$option,--fatal-warnings" -o ordered
    done
    fails 1 "has none of the profile's functions" profkit export --format=symbol-order --binary=w "$TOP/tests/data/parser.txt" --no-function=main
    strip w
    fails 1 'has no symbol table' profkit export --format=symbol-order --binary=w app.txt
}

# Leaves w.data for a program whose static function has a namesake in module.c.
record_probe() {
    need_propeller
    save app.c 'volatile long sink;' '__attribute__((noinline)) void rare(long i) { sink += i; }' \
        '__attribute__((noinline)) static void probe(long i) { if (sink == -5) { rare(i); rare(i + 1); } sink += 3; }' \
        'int main(void) { for (long i = 0; i < 20000; i++) probe(i); }'
    save module.c 'volatile long total;' \
        '__attribute__((noinline)) static void probe(long n) { for (long i = 0; i < n; i++) total += i; }' \
        'void enter(long n) { probe(n); }'
    clang-22 -O2 -ffunction-sections -fbasic-block-address-map "$@" app.c -o w
    record w -- ./w
}

# splits COMPILER FILE: whether Propeller's list gives probe a cold part there.
splits() {
    "$1" -O2 -gmlt -ffunction-sections -fbasic-block-sections=list=p_cc_profile.txt -c "$2" -o out.o
    nm out.o | grep -c 'probe\.cold' || true
}

@test "Propeller's order for a static function does not reach its namesake in another program" {
    record_probe -gmlt
    for release in 22 17; do
        profkit generate --binary=w w.data --format=propeller --llvm-version=$release -o p
        splits clang-22 app.c | is 1
        splits clang-22 module.c | is 0
    done
    grep -A1 probe p_cc_profile.txt | cut -c1-14 | sed 's/^!!0.*/!!0/' | is '!probe M=app.c' '!!0'
}

@test "Propeller's file has the syntax of the clang that built the binary" {
    record_probe
    need clang-14
    profkit generate --binary=w w.data --format=propeller -o p
    head -n 1 p_cc_profile.txt | is v1
    lacks '^m ' p_cc_profile.txt
    fails 1 'p_cc_profile.txt: a Propeller profile' profkit show p_cc_profile.txt
    printf 'clang version 14.0.6\0clang version 17.0.6\0' >comment
    objcopy --update-section .comment=comment w
    profkit generate --binary=w w.data --format=propeller -o p
    splits clang-14 app.c | is 1
    fails 1 'p_cc_profile.txt: a Propeller profile' profkit merge p_cc_profile.txt
}
