#!/usr/bin/env bats
# Inputs that are large in one way, and files that change during a run. Nothing here is timed: a
# limit on memory catches what grows with the square, and growth.bats counts the work.

load core

teardown() {
    [ -z "${PID-}" ] || kill "$PID" 2>/dev/null || true
}

# on_terminal COMMAND: what a terminal is sent.
on_terminal() {
    script -qec "$1" /dev/null </dev/null | tr -d '\r'
}

@test "a binary that is truncated during a run is named in an error" {
    need_binaries
    need cc
    echo 'int main(void) { return 0; }' >w.c
    cc -g -no-pie w.c -o w
    nm w | awk '$3 == "main" { print " " $1 }' >samples
    mkfifo slow
    profkit generate --binary=w slow -o out.txt 2>messages 3>&- &
    PID=$!
    # Opening the pipe waits for profkit, which has mapped the binary by then.
    (grep -q "$PWD/w" "/proc/$PID/maps" && : >w && cat samples) >slow
    local status=0
    wait "$PID" || status=$?
    [ "$status" = 1 ]
    grep "/w: truncated while being read" messages
    test ! -e out.txt
}

@test "many threads fit where one does" {
    need_address_limit
    for i in 1 2 3 4; do many 1 40000 >"$i.txt"; done
    profkit merge -j1 ./?.txt -o want
    (ulimit -v 150000 && profkit merge -j64 ./?.txt -o got)
    cmp got want
    (ulimit -v 600000 && profkit merge -j64 ./?.txt -o got)
    cmp got want
}

@test "thousands of functions that share a name and look alike" {
    need_binaries
    need_address_limit
    need cc
    # GCC takes a name from an asm label, but puts it in the debug information too.
    seq 3000 | sed 's/.*/void f&(void) __asm__("g.__uniq.2&"); void f&(void) {}/' >w.c
    echo 'int main(void) { return 0; }' >>w.c
    cc -g w.c -o w
    seq 3000 | sed 's/.*/g.__uniq.1&:10:1\n 0: 10/' >p.txt
    (ulimit -v 120000 && fails 3 '100% of the total is stale' profkit stale --max-stale=1 --binary=w p.txt >/dev/null)
}

@test "a server with many mappings forks many children" {
    need_binaries
    need_address_limit
    need cc
    echo 'int main(void) { return 0; }' >w.c
    cc -g -no-pie w.c -o w
    awk -v main="$(nm w | awk '$3 == "main" { print $1 }')" -v path="$PWD/w" '
        function map(pid, at, offset, file) {
            printf "PERF_RECORD_MMAP2 %d/%d: [0x%s(0x1000) @ %s 00:00 0 0]: r-xp %s\n", pid, pid, at, offset, file
        }
        BEGIN {
            map(1, substr(main, 1, 13) "000", "0x" substr(main, 13, 1) "000", path)
            for (i = 9000; i > 0; i--) map(1, sprintf("7f%07x000", 2 * i), 0, "//anon")
            for (pid = 2; pid < 9002; pid++) {
                printf "PERF_RECORD_FORK(%d:%d):(1:1)\n", pid, pid
                map(pid, 1000, 0, "/y")
                printf "%d/%d %s\n", pid, pid, main
            }
        }' >w.script
    (ulimit -v 300000 && profkit generate --binary=w w.script | sed -n 1p | is main:9000:9000)
}

@test "thousands of regular expressions" {
    many 1 4000 >p.txt
    seq 2 2 4000 | sed 's/.*/"^f&$"/' >anchored
    profkit filter --functions-from=anchored p.txt | headers | cut -d: -f1 | diff - <(seq -f f%g 4000 -2 2)
    seq 3001 4000 | sed 's/.*/"&"/' >floating
    profkit filter --anywhere --no-functions-from=floating --no-function='"1$|2$"' p.txt | headers | wc -l | is 2400
}

@test "a name that expands without bound stays mangled" {
    need_address_limit
    python3 -c "print('_Z1f1A1BIS_S_E' + ''.join(f'S0_IS{c}_S{c}_E' for c in '123456789ABCDEFGHIJKLMNOPQRSTUVWXY') + ':5:1\n 1: 5')" >p.txt
    (ulimit -v 500000 && profkit export p.txt -o p.html && profkit show --demangle p.txt >report)
    grep _Z1f1A1B report
}

@test "a name's escape sequences do not reach a terminal" {
    need script
    printf 'e\033]0;title\007\302\233x:10:1\n 1: 10\n' >e.txt
    printf '1 e\033]0;x 0 1 f 0 0 1\n' >e.fdata
    printf ':ir\ne\033]0;x\n1\n1\n5\n' >e.proftext
    on_terminal 'profkit merge e.txt' | is 'e\x1b]0;title\x07\xc2\x9bx:10:1' ' 1: 10'
    for command in 'merge e.fdata' 'merge --text e.proftext' 'export --format=folded e.txt' \
        'show --format=json e.txt' 'show --format=yaml e.txt' 'diff --format=json e.txt app.txt' \
        'llvm-profdata show --sample e.txt' 'llvm-profdata show --sample --json e.txt' \
        'llvm-profdata show --all-functions e.proftext'; do
        on_terminal "profkit $command" >seen
        grep -F ']0' seen
        LC_ALL=C lacks $'\033|\007|\302\233' seen
    done
    profkit merge e.txt | cmp - e.txt
    profkit show --format=json e.txt | grep -F 'e\u001b]0;title\u0007\u009bx'
}

@test "two outputs of one run cannot share a name" {
    ln -s r.txt link
    fails 2 'r.txt: --repair and -o name the same file' profkit stale --binary=w app.txt --repair=r.txt -o ./link
    fails 2 'same file' profkit bisect app.txt app.txt --state=r.txt -o "$PWD/r.txt" -- true
    test ! -e r.txt
}
