#!/usr/bin/env bats
# No option is accepted and ignored. try-options walks the table of each command.

load core
load recorder
load generate

# The profiles have something for every option to act on: a mangled name, equal bodies, an indirect
# call, and cold records.
setup() {
    enter_test
    if is_sanitized && [ -z "${SLOW_TESTS-}" ]; then
        skip "thousands of sanitized runs take minutes; SLOW_TESTS=1 makes them"
    fi
    cp "$TOP"/tests/data/{app,ctx,probes}.txt .
    chmod u+w ./*.txt
    printf '%s:2:1\n 1: 1 a:1 b:1\n' _Z3onev _Z3twov | tee -a app.txt >twins
    sed 's/^ 1.*/&\n !CFGChecksum: 5/' twins >>probes.txt
    sed -E 's/^(_Z[a-z0-9]+)/[main:1 @ run:1 @ \1]/' twins >>ctx.txt
    printf '%s\n' '[main:9 @ hot]:90000000:1' ' 1: 90000000' >>ctx.txt
    save branches.fdata '1 main 1c 1 _Z3onev 0 2 70' '1 _Z3onev 8 1 main 21 0 30'
    printf '1 f%d 0 1 main 0 0 1\n' {1..20} >>branches.fdata
    save conflict 'f:9:1' ' 1: 9' ' !CFGChecksum: 1' 'f:5:1' ' 1: 5' ' !CFGChecksum: 2'
    save main.list main
    save paths.list '" @ "'
    save inputs.list other
    save recipe.yaml 'inputs: [other]'
    save remapping 'main renamed'
    save hollow 'f:9:1' ' 1: 9' ' 2: g:0'
    sed 's/^main:/main.__uniq.1:/' app.txt >suffixed
    sed 's/ main / main.__uniq.1 /' branches.fdata >suffixed.fdata
    save fs.txt 'f:7:1' ' 1.1: 1' ' 1.257: 6'
    : >empty
    failed=0
}

# like INPUT: makes the other inputs that try-options adds, so that they mix with INPUT.
like() {
    sed '1s/:[0-9]*:/:77777:/; 2s/: [0-9]*/: 77777/; s/CFGChecksum: 11/&9/; s/ 70$/ 7000/' "$1" >other
    [[ $1 == *.fdata ]] && return
    profkit merge --use-md5 "$1" -o md5.afdo
    profkit merge --prof-sym-list=main.list "$1" -o symbols.afdo
}

try() {
    "$BATS_TEST_DIRNAME/try-options" "$@" || failed=1
}

# conclude OPTION...: these need a setting that another file has, where their effect is tested.
conclude() {
    EXEMPT=$* try --verdict
    test "$failed" = 0
}

@test "merge and filter heed every option, for each kind and format" {
    for input in app.txt ctx.txt probes.txt branches.fdata; do
        like $input
        try merge -- $input
        try merge -o out.bin -- $input
    done
    like app.txt
    try merge --binary -- app.txt
    try merge -o out.gcov -- app.txt
    try filter -o out.bin -- md5.afdo
    try llvm-profdata merge -- app.txt
    conclude
}

@test "reports heed every option" {
    save perf.script '          4005c8 main (/bin/a)' '          4005c8 main (/bin/b)'
    for input in app.txt ctx.txt branches.fdata perf.script; do
        try show -- $input
        EXEMPT=--detail try show --format=json -- $input # JSON has every detail anyway
    done
    like app.txt
    try show --all-functions -- app.txt
    try show --show-sec-info-only -- md5.afdo
    # These are the stand-in's defaults.
    EXEMPT='--all-functions --allow-empty' try llvm-profdata show -- app.txt
    try diff -- other app.txt
    try diff --format=json -- other app.txt
    try overlap -- other app.txt
    like branches.fdata
    try diff -- other branches.fdata
    try overlap -- other branches.fdata
    like app.txt
    for format in folded pprof html call-graph symbol-order; do try export --format=$format -- app.txt; done
    conclude --debug-binary --source-dir --profile-summary-contextless
}

@test "commands heed every option on instrumentation profiles" {
    random-runs --temporal --runs=2 --seed=3 --units=0-9 run
    save remapping "$(profkit show --list-names=functions run1.profraw | sed -n 1p) renamed"
    save conflict :ir f 1 1 9 f 1 2 1 1
    mv run2.profraw other
    save main.proftext :ir :temporal_prof_traces 0 0 main 1 1 1
    profkit merge run1.profraw main.proftext -o with-main
    profkit merge run1.profraw | sed -E 's/^_Z[^:]*$/&.llvm.1/' >suffixed.proftext
    try merge -- run1.profraw
    try merge -o out.bin -- run1.profraw
    try show -- run1.profraw
    try show --all-functions -- run1.profraw
    try diff -- other run1.profraw
    try overlap -- with-main with-main
    conclude --{anywhere,ignore-filename-regex,source-dir} --{binary-file,correlate,debug-file-directory,debug-info} \
        --{instr-prof-cold,suppl-min-size,zero-counter}-threshold
}

@test "the commands on coverage heed every option" {
    need_binaries
    "$BATS_TEST_DIRNAME/random-mappings" 9
    save main.list f1
    objects=('--binary='{0,1,2}.o -- {0,1}.proftext)
    try export "${objects[@]}"
    try show "${objects[@]}"
    # These inputs have no occasion for the exempt ones; coverage-views.bats has.
    EXEMPT=--ignore-filename-regex try export --format=cover-set "${objects[@]}"
    EXEMPT=--source-dir try show --detail --source --format=json "${objects[@]}"
    EXEMPT='--detail --demangle' try stale "${objects[@]}"
    EXEMPT=--failure-mode try diff "${objects[@]}"
    test "$failed" = 0
}

@test "generate and stale heed every option" {
    need_recorder
    build_workload -Wl,--build-id=0x0223456789abcdef
    record other-build -- ./w 100
    build_workload -Wl,--build-id=0x0123456789abcdef
    record flat -- ./w 100
    record deep --call-graph -- ./w 100
    cp flat.data other
    save kernel.script 'PERF_RECORD_MMAP -1/0: [0x1000(0x100000) @ 0]: x [kernel.kallsyms]_text' \
        "$(nm w | awk '$3 == "main" { print " " $1 }')"
    # This binary gets the first anyway, and has nothing for the others to drop.
    export EXEMPT='--use-dwarf-correlation --drop-folded --drop-empty-inlinees'
    try generate --binary=w -- flat.data
    try generate --binary=w -o out.bin -- deep.data
    # In GCC's format, totals are sums anyway.
    EXEMPT="$EXEMPT --update-total-samples" try generate --binary=w -o out.gcov -- flat.data
    try generate --binary=w -o out.preagg -- flat.data
    profkit generate --binary=w flat.data | cat - app.txt >w.txt
    try stale --binary=w -- w.txt
    try stale --binary=w --repair=out.bin -- w.txt
    # Those of merge act on a profile that generate reads, and the others on pseudo probes.
    conclude --{checksum-conflict,failure-mode,leaf,names-from,profile-density-threshold} \
        --csspgo-{preinliner-multiplier-for-previous-inlining,replay-preinline} \
        --sample-profile-{{cold,hot}-inline-threshold,inline-{growth-limit,limit-max,limit-min}} \
        --{infer-missing-frames,max-search-depth,sort-profiled-scc-member} \
        --use-{context-cost-for-preinliner,first-loadable-segment-as-base,offset}
}
