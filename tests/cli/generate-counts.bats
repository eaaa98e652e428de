#!/usr/bin/env bats
# Exact counts from written-out samples of a tiny program, whose line offsets are its line numbers.

load helpers

setup() {
    enter_test
    need_binaries
    need gcc nm
    [ "$(uname -m)" = x86_64 ] || skip "the program is for x86-64"
    cat >w.s <<'END'
.globl main; .type main, @function; .type f, @function
main:    nop
         nop
call_f:  call f
after_f: nop
         hlt; .size main, . - main
f:       nop
loop:    nop
middle:  nop
back:    jne loop
recurse: call f
resume:  nop
         nop
leave_f: ret; .size f, . - f
bare:    nop
END
    gcc -g -nostdlib -static -Wl,-e,main w.s -o w
}

# samples LINE...: writes the lines to w.script, with labels as addresses and A>B as a branch.
samples() {
    printf '%s\n' "$@" | sed -E "$(nm w | sed -E 's|0*(.*) . (.*)|s/\\b\2\\b/\1/g|')" |
        sed -E 's|(\w+)>(\w+)|0x\1/0x\2/P/-/-/0|g' >w.script
}

contexts() {
    profkit generate --binary=w w.script --csprof-merge-cold-context=0 "$@"
}

@test "branch stacks count executions of lines, and totals count bytes" {
    samples ' f recurse>f back>loop back>loop call_f>f'
    quietly profkit generate --binary=w w.script --profile-density-threshold=0 | is \
        'f:18:2' ' 7: 1' ' 8: 3' ' 9: 3' ' 10: 3' ' 11: 1 f:1' ' 12: 0' ' 13: 0' ' 14: 0' \
        'main:0:0' ' 4: 1 f:1'
}

@test "a run over a call, or backwards, is dropped and reported" {
    samples ' after_f leave_f>after_f call_f>f' ' loop back>loop leave_f>resume' \
        ' loop back>loop back>loop'
    fails 1 '2 of 3 ranges \(66.7%\) do not fit' profkit generate --binary=w w.script -o got.txt
    wc -l <.stderr | is 2
    warns '3 ranges between branches, 1 used.* 2 \(66.7%\) impossible' \
        profkit generate --allow-loss=misfit --binary=w --function=f w.script -o got.txt
    grep -v ': 0$' got.txt | is 'f:4:1' ' 8: 1' ' 9: 1' ' 10: 1'
}

@test "sampled addresses add up per line, and the first block gives the entry count" {
    samples ' f' ' f' ' loop' ' middle' ' middle' ' middle' ' after_f'
    quietly profkit generate --binary=w w.script --profile-density-threshold=0 | grep -v ': 0$' |
        is 'f:6:2' ' 7: 2' ' 8: 1' ' 9: 3' 'main:1:1' ' 5: 1'
    samples ' middle'
    profkit generate --binary=w w.script | grep -v ': 0$' | is 'f:1:1' ' 9: 1'
}

@test "an address is no branch, so it is dropped among branch stacks" {
    samples ' loop back>loop back>loop' ' resume'
    warns '2 samples read, 1 used.*without a branch stack' profkit generate --binary=w w.script >got
    grep -v ': 0$' got | is 'f:4:0' ' 8: 1' ' 9: 1' ' 10: 1'
    profkit generate --binary=w --leading-ip-only w.script | grep -v ': 0$' |
        is 'f:2:1' ' 8: 1' ' 12: 1'
}

@test "samples in code without debug information are reported, and alone are an error" {
    samples ' loop' ' bare'
    warns '1 \(50.0%\) in code without debug' profkit generate --binary=w w.script
    samples ' bare'
    fails 1 'no usable sample.*-g' profkit generate --binary=w w.script -o out.txt
    test ! -e out.txt
}

@test "going back over a call takes a frame off the stack, and over a return puts one on" {
    samples $'\tmiddle' $'\tresume' $'\tafter_f' ' back>loop recurse>f back>loop' ''
    contexts | grep -E '^\[|^ (4|7|11):' | is \
        '[main:4 @ f]:4:0' ' 11: 1 f:1' '[main:4 @ f:11 @ f]:4:1' ' 7: 1' '[main]:1:0' ' 4: 1 f:1'
    samples $'\tafter_f' ' leave_f>after_f leave_f>resume' ''
    contexts | grep '^\[' | is '[main:4 @ f]:3:0' '[main]:1:0'
}

@test "recursion is folded unless that is turned off, and contexts can be cut" {
    samples $'\tmiddle' $'\tresume' $'\tresume' $'\tresume' $'\tafter_f' ' back>loop back>loop' ''
    contexts | grep -m1 -o '^\[.*\]' | is '[main:4 @ f:11 @ f]'
    contexts --compress-recursion=0 | grep -o '^\[.*\]' | grep -c . | is 5
    contexts --csprof-max-context-depth=1 | grep -o '^\[.*\]' | is '[f:11 @ f]' '[f]'
    contexts --csprof-max-context-depth=0 | grep -o '^\[.*\]' | is '[f]'
    fails 2 'number' contexts --compress-recursion=many
}

@test "a context begins after a frame in other code" {
    samples $'\tmiddle' $'\tresume' $'\t7f0000001000' $'\tafter_f' ' back>loop back>loop' ''
    contexts | grep -o '^\[.*\]' | is '[f:11 @ f]' '[f]'
}

@test "a sample in a prologue is dropped aloud, or mended from the branch stack" {
    samples $'\tf' $'\tafter_f' ' recurse>f back>loop' ''
    fails 1 'prologue' contexts
    contexts --keep-prologue-samples | grep '^\[.* @' | is '[main:4 @ f]:4:0' '[main:4 @ f:11 @ f]:0:1'
    samples $'\tloop' $'\tafter_f' ' back>loop recurse>f' ''
    contexts --keep-prologue-samples | grep -m1 '^\[' | is '[main:4 @ f:11 @ f]:4:1'
}

@test "a call chain in another function than the newest branch is dropped" {
    samples $'\tcall_f' ' back>loop back>loop' ''
    fails 1 'does not fit' contexts
}

@test "BOLT is told of a return by its instruction" {
    samples ' resume leave_f>resume back>loop'
    profkit generate --binary=w --format=preagg w.script | cut -c1 | sort | is R T
}

@test "what is not a program, or not given, is named" {
    samples ' loop'
    fails 2 '--binary' profkit generate w.script
    fails 2 'recording' profkit generate --binary=w
    fails 1 'w.s: not an ELF' profkit generate --binary=w.s w.script
    fails 1 'nosuch: No such file' profkit generate --binary=nosuch w.script
    gcc -g -c w.s
    fails 1 'linked program' profkit generate --binary=w.o w.script
    head -c 5000 w >short
    fails 1 'short: truncated' profkit generate --binary=short w.script
}

@test "a kernel is placed by its _text symbol" {
    sed -i 's/^main: /_text: main: /' w.s
    gcc -g -nostdlib -static -Wl,-e,main,-Ttext-segment=0xffffffff81000000 w.s -o vmlinux
    cat >w.script <<'END'
PERF_RECORD_MMAP -1/0: [0xffffffff9a001000(0x1000) @ 0xffffffff9a001000]: x [kernel.kallsyms]_text
 ffffffff9a00100a 0xffffffff9a00100c/0xffffffff9a00100a/P/-/-/0 0xffffffff9a001002/0xffffffff9a001009/P/-/-/0
END
    profkit generate --binary=vmlinux --function=f w.script | grep -v ': 0$' |
        is 'f:5:1' ' 7: 1' ' 8: 1' ' 9: 1' ' 10: 1'
}

@test "the symbol list names functions without samples" {
    samples ' loop'
    profkit generate --binary=w --populate-profile-symbol-list w.script -o w.afdo
    profkit llvm-profdata show --sample --show-prof-sym-list w.afdo | grep -x main
}

@test "counts saturate aloud" {
    samples ' loop back>loop back>loop'
    warns 'saturated' profkit generate --binary=w --weighted-input=9223372036854775808,w.script >got
    grep -x 'f:18446744073709551615:0' got
}

@test "lone branches count blocks by what enters and leaves them" {
    samples 100 ' f call_f>f' 400 ' loop back>loop' 100 ' f recurse>f'
    # f is entered 200 times and its loop 600, of which 200 go on to the call.
    profkit generate --binary=w w.script | sed -n '/^f:/,/^ 12:/p' |
        is 'f:3600:200' ' 7: 200' ' 8: 600' ' 9: 600' ' 10: 600' ' 11: 200 f:100' ' 12: 0'
}

@test "--kernel takes a binary of any name for the kernel" {
    samples ' f'
    printf '%s\n' 'PERF_RECORD_MMAP -1/0: [0x400000(0x9000) @ 0]: x [kernel.kallsyms]_text' |
        cat - w.script >kernel.script
    fails 1 'most samples is \[kernel.kallsyms\]' profkit generate --binary=w kernel.script
    profkit generate --binary=w --kernel kernel.script | grep '^f:1:1$'
}
