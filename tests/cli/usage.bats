#!/usr/bin/env bats
# The command line, its help, completion and the manual.

load core

# completions WORD...: what bash offers for the last word.
completions() {
    # shellcheck source=scripts/completion.bash
    . "$TOP/scripts/completion.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _profkit
    printf '%s\n' "${COMPREPLY[@]}"
}

@test "version and help" {
    profkit --version | grep -E '^profkit [0-9]+\.[0-9]+'
    for command in merge filter show; do
        quietly profkit $command --help | grep -E "^ +profkit $command "
    done
    fails 2 'merge|help' profkit
}

@test "mistakes get a suggestion" {
    fails 2 'mrege.*merge' profkit mrege app.txt
    fails 2 'use-md6.*use-md5' profkit merge --use-md6 app.txt
    fails 2 'nosuch' profkit merge --nosuch app.txt
    fails 2 'input' profkit merge
    fails 2 'keep-hottest' profkit merge app.txt --keep-hottest
    fails 2 'keep-hottest' profkit merge --keep-hottest=-1 app.txt
    fails 2 'heaviest' profkit merge --checksum-conflict=best app.txt
}

@test "options take their value in either way, and -- ends them" {
    cp app.txt ./--text
    profkit merge --function foo -j 2 -oout.txt -- --text
    is 'foo:50:5' ' 1: 50' <out.txt
}

@test "binary never goes to a terminal" {
    need script
    run script -qec 'profkit merge --extbinary app.txt' /dev/null </dev/null
    [[ $status != 0 && $output == *terminal* ]]
}

@test "completion offers commands, options and choices" {
    completions profkit me | is merge
    completions profkit merge --use-m | is --use-md5
    completions profkit merge --keep-h | is --keep-hottest=
    completions profkit merge --drop-fo | is --drop-folded
    completions profkit show --format = | is text json yaml tsv
    completions profkit show --format = y | is yaml
    completions profkit merge --checksum-conflict f | is first
    completions profkit llvm-profdata ov | is overlap
    completions profkit-fleet --fan | is --fan-in=
    completions profkit merge app | is ''
}

@test "every option in --help is in the manual" {
    cat "$TOP"/man/profkit.1 "$TOP"/man/profkit-{merge,filter,show,fleet}.1 "$TOP"/man/profkit-{patterns,instrumentation,coverage}.7 >manual
    for command in merge filter show; do profkit $command --help; done >help
    profkit-fleet --help >>help
    sed -nE 's/^ +(-., )?-(-[a-z0-9-]+).*/\2/p' help | sort -u >options
    test "$(wc -l <options)" -gt 30
    while read -r option; do grep -qE "Fl $option( |\$)" manual || echo "$option"; done <options |
        diff /dev/null -
}

@test "the layer check refuses an include that points up or sideways" {
    mkdir -p src/base src/bolt src/perf
    save src/bolt/a.c '#include "base/a.h"' '#include "bolt/a.h"'
    check-layers src
    save src/base/a.c '#include "bolt/a.h"'
    save src/perf/a.c '' '#include "bolt/a.h"'
    run check-layers src
    [[ $status == 1 && $output == *base/a.c:1:* && $output == *perf/a.c:2:* ]]
}

@test "the layer check refuses files that include each other" {
    mkdir -p src/base
    save src/base/a.c '#include "base/b.h"'
    check-layers src
    save src/base/b.h '#include "base/a.h"'
    fails 1 'loop' check-layers src
}
