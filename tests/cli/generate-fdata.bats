#!/usr/bin/env bats
# BOLT's fdata from a recording.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
}

# assemble NAME: writes NAME.s from standard input, which may use "func NAME" and "endfunc NAME".
assemble() {
    cat >"$1.s" <<'END'
.section .note.GNU-stack, "", @progbits
.macro func name
.text
.type "\name", @function
"\name": .cfi_startproc
.endm
.macro endfunc name
.cfi_endproc
.size "\name", . - "\name"
.endm
END
    cat >>"$1.s"
}

link_program() {
    cc -no-pie -Wl,--build-id,--emit-relocs "$@" -o w
}

# at SYMBOL+OFFSET: the address in w. The offset is hexadecimal, and "out" is outside the binary.
at() {
    local start
    start=$(nm w | awk -v name="${1%+*}" '$3 == name { print $1; exit }')
    if [ "$1" = out ]; then echo 0; else printf '%x\n' $((0x$start + 0x${1#*+})); fi
}

# stack FROM TO...: a sample with these taken branches, the oldest first.
stack() {
    local line=
    while [ $# -gt 0 ]; do
        line=" 0x$(at "$1")/0x$(at "$2")/${PREDICTION:-P}/-/-/0/$line"
        shift 2
    done
    echo "$line"
}

# Records w, and asserts that got.fdata has the lines of perf2bolt's want.fdata.
agrees_with_perf2bolt() {
    need perf perf2bolt-22
    record w "$@"
    perf2bolt-22 w -p w.data -o want.fdata >/dev/null
    profkit generate --binary=w w.data -o got.fdata
    diff <(sort want.fdata) <(sort got.fdata)
}

makes_the_same_program() {
    need llvm-bolt-22
    agrees_with_perf2bolt -- ./w
    test "$(wc -l <got.fdata)" -gt 100
    for name in want got; do
        llvm-bolt-22 w -data $name.fdata -reorder-blocks=ext-tsp -reorder-functions=cdsort \
            -split-functions -split-all-cold --bolt-info=0 -o $name.bolt >/dev/null
    done
    cmp want.bolt got.bolt
}

link_small_program() {
    assemble small <<'END'
.globl main, f, g
func main
    call f              # 0
    ret                 # 5
endfunc main
func f
    test %edi, %edi     # 0
    je 1f               # 2
    call g              # 4
1:  dec %esi            # 9
    jne 1b              # b
    ret                 # d
endfunc f
func g
    ret
endfunc g
END
    link_program small.s
}

@test "llvm-bolt makes the same program of our fdata as of perf2bolt's, after clang" {
    build_workload -Wl,--emit-relocs
    makes_the_same_program
}

@test "llvm-bolt makes the same program after GCC, without PIE" {
    need g++
    g++ -O2 -fno-pie -no-pie -Wl,--emit-relocs "$WORKLOAD" -o w
    makes_the_same_program
}

@test "a range gives fall-throughs, and a return gives only the one after its call" {
    link_small_program
    stack main+0 f+0 f+4 g+0 g+0 f+9 f+b f+9 f+d main+5 main+5 out >w.script
    PREDICTION=M stack f+b f+9 >>w.script
    quietly profkit generate --binary=w w.script --format=fdata | is \
        '1 f 2 1 f 4 0 1' '1 f 4 1 f 9 0 1' '1 f 4 1 g 0 0 1' '1 f b 1 f 9 1 2' \
        '1 f b 1 f d 0 1' '1 main 0 1 f 0 0 1'
}

@test "other binaries are unknown, and an interrupt is no branch" {
    link_small_program
    stack f+4 out out f+9 f+9 out >w.script
    profkit generate --binary=w w.script --format=fdata | is \
        '0 [unknown] 0 1 f 9 0 1' '1 f 4 0 [unknown] 0 0 1' '1 f 4 1 f 9 0 1'
}

@test "ranges that cannot have run give no edges" {
    link_small_program
    stack f+b f+9 f+2 f+9 f+b f+9 >w.script
    fails 1 'w: 1 of 2 ranges .* do not fit' profkit generate --binary=w w.script -o got.fdata
    warns 'do not fit' profkit generate --allow-loss=misfit --binary=w w.script -o got.fdata
    is '1 f 2 1 f 9 0 1' '1 f b 1 f 9 0 2' <got.fdata
}

@test "functions have BOLT's names" {
    assemble one <<'END'
.globl main, "odd name"
func main
    push %rax
    call twin
    call other
    call original
    call "odd name"
    call .Lnameless
    call hot
    call bare
    call getpid@PLT
    call chosen@PLT
    pop %rax
    xor %eax, %eax
    ret
endfunc main
func twin
    ret
endfunc twin
func original
.type alias, @function
alias:
    ret
endfunc original
func "odd name"
    ret
endfunc "odd name"
.Lnameless: .cfi_startproc
    ret
.cfi_endproc
func hot
    jmp hot.cold
endfunc hot
func hot.cold
    ret
endfunc hot.cold
bare:
    nop
inner:
    ret
func resolve
.type chosen, @gnu_indirect_function
chosen:
    lea twin(%rip), %rax
    ret
endfunc resolve
END
    assemble two <<'END'
.globl other
func other
    jmp twin
endfunc other
func twin
    ret
endfunc twin
END
    link_program -Wl,-z,lazy one.s two.s
    # The period is shorter than a stack, so every branch is in some sample.
    agrees_with_perf2bolt --period 7 -- ./w
    for name in twin/1 twin/2 original/1 resolve/1@PLT 'odd\ name' hot.cold/1 getpid@PLT __BOLT_PSEUDO_.plt \
        "__BOLT_FDE_FUNCat$(printf %x $((0x$(at hot+0) - 1)))"; do
        grep -F " 1 $name 0 " got.fdata
    done
    grep -F '1 bare/1 0 1 bare/1 1 ' got.fdata
    lacks 'alias|inner' got.fdata
}

@test "a backslash in a name is escaped, and data counts among the locals of a name" {
    printf '%s\n' 'static void f(void) {}' 'void g(void) {}' 'int main(void) { f(); g(); }' >a.c
    link_program a.c
    printf ' %s\n' "$(at f+0)" "$(at g+0)" >w.script
    objcopy --redefine-sym 'g=a\b' --add-symbol f=.interp:0,local,object w
    profkit generate --binary=w w.script --format=fdata | is no_lbr '1 a\\b 0 1' '1 f/2 0 1'
}

@test "a case of a jump table starts a block though it was never jumped to" {
    assemble tables <<'END'
.globl main, relative, absolute, neighbour
func main
    xor %edi, %edi
    call relative
    call absolute
    xor %eax, %eax
    ret
endfunc main
func absolute
    jmp *.Lpointers(,%rdi,8)        # 0
1:  inc %eax                        # 7
2:  inc %eax                        # 9
    ret                             # b
endfunc absolute
.section .rodata
.Lpointers: .quad 1b, 2b, 0
func relative
    lea .Loffsets(%rip), %rcx       # 0
    movslq (%rcx,%rdi,4), %rax      # 7
    add %rcx, %rax                  # b
    jmp *%rax                       # e
1:  inc %eax                        # 10
2:  inc %eax                        # 12
    inc %eax                        # 14
    ret                             # 16
endfunc relative
.section .rodata
.Loffsets: .long 1b - .Loffsets, 2b - .Loffsets
# Read as a third entry of that table, the first of this one would be 5 - 8 bytes from here.
func neighbour
    jmp 2f                          # 0
    nopl (%rax)                     # 2
1:  ret                             # 5
2:  lea .Lmore(%rip), %rcx
    movslq (%rcx,%rdi,4), %rax
    add %rcx, %rax
    jmp *%rax
endfunc neighbour
.section .rodata
.Lmore: .long 1b - .Lmore, 2b - .Lmore
END
    link_program tables.s
    stack absolute+0 absolute+7 absolute+b out >w.script
    stack relative+e relative+10 relative+16 out >>w.script
    profkit generate --binary=w w.script --format=fdata | is \
        '1 absolute 0 1 absolute 7 0 1' '1 absolute 7 1 absolute 9 0 1' \
        '1 relative e 1 relative 10 0 1' '1 relative 10 1 relative 12 0 1'
    agrees_with_perf2bolt --period 7 -- ./w
}

@test "samples without branch stacks are counted by address, as perf2bolt counts them" {
    need perf2bolt-22
    write_two_loops
    link_program -O1 two.c
    sample w ./w long
    profkit generate --binary=w w.data -o got.fdata
    perf2bolt-22 w --ba -p w.data -o want.fdata >/dev/null
    grep '^1 left ' got.fdata
    diff <(sort want.fdata) <(sort got.fdata)
}

@test "each binary gets fdata in the output folder, and the account is given" {
    link_small_program
    stack main+0 f+0 >w.script
    stack out out >>w.script
    warns '2 samples read, 1 used' profkit generate --binary=w w.script -o want.fdata
    profkit generate --binary=w w.script --format=fdata --output-dir=out
    cmp want.fdata out/w.fdata
    warns 'ends in .preagg' profkit generate --binary=w w.script --format=fdata -o w.preagg
    fails 2 'patterns do not apply' profkit generate --binary=w w.script -o x.fdata --function=f
}

@test "no fdata is written that BOLT could not use" {
    link_small_program
    stack g+0 f+9 >w.script
    fails 1 'w: nothing that was recorded' profkit generate --binary=w w.script -o got.fdata
    stack main+0 f+0 >w.script
    strip w -o stripped
    fails 1 'stripped: has no symbol table' profkit generate --binary=stripped w.script -o got.fdata
    head -c "$(size -A w | awk '$1 == ".eh_frame" { print $2 }')" /dev/zero | tr '\0' x >junk
    objcopy --update-section .eh_frame=junk w damaged
    fails 1 'damaged: .eh_frame, offset' profkit generate --binary=damaged w.script -o got.fdata
    # Byte 18 of an ELF file names its machine.
    cp w arm
    printf '\267' | dd of=arm bs=1 seek=18 conv=notrunc status=none
    fails 1 'arm: .*x86-64.*--format=preagg' profkit generate --binary=arm w.script -o got.fdata
    test ! -e got.fdata
}

@test "a binary that BOLT has rewritten is pointed to the pre-aggregated format" {
    need llvm-bolt-22
    link_small_program
    stack main+0 f+0 >w.script
    llvm-bolt-22 w --enable-bat -o bat
    fails 1 'bat: BOLT has rewritten it; use --format=preagg' \
        profkit generate --binary=bat w.script -o got.fdata
    llvm-bolt-22 w --bolt-info=0 -o bare
    fails 1 'without --enable-bat' profkit generate --binary=bare w.script -o got.fdata
}
