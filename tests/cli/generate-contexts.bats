#!/usr/bin/env bats
# Context profiles of a compiled program, against llvm-profgen.

load helpers
load recorder
load generate

setup() {
    enter_test
    need_recorder
}

record_workload() {
    build_workload "$@"
    record w --call-graph -- ./w 500
}

# like_profgen OPTION...: asserts a similarity of $percent or 99, and leaves the profile in got.txt.
like_profgen() {
    need llvm-profdata-22
    profgen --csspgo-preinliner=0 --gen-cs-nested-profile=0 "$@"
    profkit generate --binary=w w.data -o got.txt "$@"
    llvm-profdata-22 overlap --sample want.txt got.txt |
        awk -v least="${percent:-99}" \
            '/Whole program profile similarity/ { s = $NF + 0 } END { print s; exit s < least }'
}

like_profgen_with_each_option() {
    local option
    for option in --csprof-max-context-depth=0 --compress-recursion=0 --compress-recursion=1 \
        --csprof-merge-cold-context=0 --csprof-max-cold-context-depth=2 --trim-cold-profile "$@"; do
        like_profgen "$option"
    done
}

@test "contexts of probes are like llvm-profgen's, and clang accepts them" {
    record_workload -fpseudo-probe-for-profiling
    like_profgen
    clang++-22 "${LINES_FLAGS[@]}" -fpseudo-probe-for-profiling -fprofile-sample-use=got.txt \
        -Werror -c "$WORKLOAD"
    like_profgen_with_each_option --infer-missing-frames=0 --csprof-max-context-depth=1 \
        --csprof-max-unsymbolized-context-depth=1
}

# In contexts of lines, llvm-profgen counts a call twice if it has a discriminator, as the virtual
# call has. Its profile without contexts has the right count.
@test "contexts of lines are like llvm-profgen's, but count each call once" {
    record_workload
    percent=98 like_profgen
    profgen --ignore-stack-samples
    grep -E '^ [0-9]+\.[0-9]+: [0-9]+ _ZNK6Square4area' want.txt >call.txt
    grep -Fx -f call.txt got.txt
}

@test "contexts of lines are like llvm-profgen's where discriminators need no decoding" {
    record_workload -mllvm -enable-fs-discriminator
    like_profgen
    like_profgen_with_each_option
}

@test "a frame that a tail call hid is put back" {
    record_workload -fpseudo-probe-for-profiling
    profkit generate --binary=w w.data -o with.txt
    grep -qE '^\[main:[0-9]+ @ [^ ]*viaTailCall[^ ]* @ [^ ]*foldByMixing' with.txt
    profkit generate --binary=w w.data --infer-missing-frames=false -o without.txt
    grep -qE '^\[main:[0-9]+ @ [^ ]*foldByMixing' without.txt
    lacks 'viaTailCall[^ ]* @ ' without.txt
}

# bats test_tags=threads
@test "contexts are the same for any -j, and from text" {
    for flag in -O2 -fpseudo-probe-for-profiling; do
        record_workload "$flag"
        profkit generate --binary=w -j1 w.data w.data w.data -o want.txt
        profkit generate --binary=w -j4 w.data w.data w.data | diff - want.txt
        profkit generate --binary=w -j3 w.script w.script w.script | diff - want.txt
    done
}

@test "contexts nest, or are not made at all" {
    record_workload
    profkit generate --binary=w w.data -o contexts.txt
    profkit merge --convert-sample-profile-layout=nest contexts.txt -o want.txt
    profkit generate --binary=w w.data --convert-sample-profile-layout=nest | diff - want.txt
    profkit generate --binary=w w.data --gen-cs-nested-profile | diff - want.txt
    record plain -- ./w 500
    profkit generate --binary=w plain.data -o want.txt
    profkit generate --binary=w w.data --ignore-stack-samples | diff - want.txt
}
