#!/usr/bin/env bats
# The stand-in for llvm-cov prints that tool's bytes.

load coverage

build_both() {
    mkdir a-folder-with-a-rather-long-name
    mv app.c a-folder-with-a-rather-long-name
    build_c app -fcoverage-mcdc -Wl,--build-id -I. a-folder*/app.c
    build_cpp first -fcoverage-mcdc -Wl,--build-id first.cpp area.cpp
    run_app app 200
    run_app first 5
    index --sparse ./*.profraw
}

@test "export, with each option and through a link" {
    build_both
    for format in text lcov; do
        for options in '' -summary-only -skip-functions -skip-expansions -skip-branches -unify-instantiations=false \
            '-ignore-filename-regex=macros|first\.(c|cpp)$|a\-folder' 'shapes.h area.cpp'; do
            # shellcheck disable=SC2086 # several words
            alike export -format=$format -instr-profile=all.profdata app -object first $options
        done
    done
    alike export -empty-profile app
    alike export -empty-profile app -ignore-filename-regex=.
    ln -s "$(command -v profkit)" llvm-cov
    save arguments first --instr-profile all.profdata --format lcov
    ./llvm-cov export @arguments | cmp - <(their_lcov first)
}

@test "report, with each option" {
    build_both
    for options in '' -use-color=0 '-show-mcdc-summary -show-instantiation-summary -use-color' shapes.h \
        '-show-region-summary=false -show-branch-summary=false' '-ignore-filename-regex long' . \
        'shapes.h a-folder-with-a-rather-long-name ./area.cpp' '-arch=x86_64 -arch=x86_64 -j 2 -name=step' \
        '-show-functions shapes.h macros.h area.cpp' '-show-functions -Xdemangler=c++filt -Xdemangler=-p shapes.h' \
        '-show-functions -show-mcdc-summary -show-region-summary=false -use-color shapes.h'; do
        [[ $options != -arch* || $(uname -m) == x86_64 ]] || continue
        # shellcheck disable=SC2086 # several words
        alike report -instr-profile=all.profdata app -object first $options
    done
    alike report -instr-profile=all.profdata -object first -sources shapes.h first.cpp
}

@test "paths of another machine" {
    build_c app -fcoverage-compilation-dir=/there/build/.. app.c
    run_app app 4
    index app-4.profraw
    alike export -format=lcov -instr-profile=all.profdata app -compilation-dir=../out/./x
    alike report -instr-profile=all.profdata app -path-equivalence=/there,"$PWD" app.c
    alike export -instr-profile=all.profdata app -path-equivalence=/,/out /out/there/macros.h
}

@test "binaries are found by their build ids" {
    build_both
    id=$(readelf -n first | awk '/Build ID/ { print $3 }')
    fails 1 "Missing binary ID: $id" profkit llvm-cov report -instr-profile=all.profdata app -check-binary-ids
    mkdir -p "debug/.build-id/${id:0:2}"
    cp first "debug/.build-id/${id:0:2}/${id:2}.debug"
    alike report -instr-profile=all.profdata app -check-binary-ids -debug-file-directory=debug
    grep -q ^first.cpp .ours
}

# bats test_tags=threads
@test "random mappings, in either byte order" {
    for seed in ${SEEDS-1 2 3 4 5 6 7 8}; do
        "$BATS_TEST_DIRNAME/random-mappings" "$seed"
        index ./*.proftext
        for command in export 'export -format=lcov' 'report -show-mcdc-summary -show-instantiation-summary -use-color'; do
            # shellcheck disable=SC2086 # several words
            alike $command -instr-profile=all.profdata 0.o -object 1.o -object 2.o
        done
    done
}

@test "the bitmaps of clang 18 have a byte for each decision, and a bit for each true condition" {
    save both.c 'int main(int argc, char **argv) { return argc > 1 && argv[1][0] == 48; }'
    build_c both -fcoverage-mcdc both.c
    run_app both 1
    hash=$(peer merge --text both-1.profraw | sed -n '/Func Hash/{n;p}')
    # This decision's bitmap ends at 3, which is then a byte. 0x9 has "false, -" and "true, true".
    # shellcheck disable=SC2016 # the size of a bitmap
    save old main "$hash" 3 2 1 1 '$4' 0x0 0x0 0x0 0x9
    profkit merge --indexed-version=11 old -o all.profdata
    alike export -instr-profile=all.profdata both
    profkit show --binary=both all.profdata | contains 'MC/DC  *1 of 2 '
}

@test "a selection that matches nothing selects nothing, and a file is listed once" {
    build_both
    warns 'none of the source files' profkit llvm-cov export -format=lcov -instr-profile=all.profdata app first.cpp >out
    [ ! -s out ]
    warns 'absent.c: No such file' profkit llvm-cov report -instr-profile=all.profdata first absent.c shapes.h shapes.h |
        diff - <(cov report first shapes.h)
}

@test "every failure exits 1, and other subcommands are refused by name" {
    build_both
    : >empty
    while read -r cause arguments; do
        # shellcheck disable=SC2086 # several words
        fails 1 "$cause" profkit llvm-cov $arguments
    done <<'EOF'
show.is.not.supported.*show.--source.*genhtml show app -instr-profile=all.profdata -show-line-counts
gcov.is.not.supported gcov app.gcda
-empty-profile report app
-empty-profile report app -empty-profile -instr-profile=all.profdata
no.binary report -instr-profile=all.profdata
absent report app -instr-profile=absent
empty:.the.file.is.empty report app -instr-profile=empty
regular.expression report app -empty-profile -ignore-filename-regex=(
only.text report app -empty-profile -format=lcov
genhtml export app -empty-profile -format=html
needs.the.source report app -empty-profile -show-functions
FROM,TO report app -empty-profile -path-equivalence=a
architecture.mips report app -empty-profile -arch=mips
one.-arch report app -object first -empty-profile -arch=mips
demangler.failed report app -empty-profile -show-functions -Xdemangler=false macros.h
one.line.for.each report app -empty-profile -show-functions -Xdemangler=true macros.h
EOF
}
