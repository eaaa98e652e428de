#!/usr/bin/env bats
# Merging and filtering instrumentation profiles. SEEDS gives the property tests other inputs.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

# Runs of three programs that share some units, in the three formats.
make_runs() {
    mkdir runs
    random-runs --seed="$1" --temporal --bitmaps=0.1 --units=0-5 --runs=4 runs/a
    random-runs --seed=$(($1 + 100)) --temporal --bitmaps=0.1 --units=0-5 --runs=2 --big-endian runs/b
    random-runs --seed=$(($1 + 200)) --temporal --bitmaps=0.1 --units=3-9,20 --runs=3 --text runs/c
    profkit merge runs/a1.profraw runs/c1.profraw -o runs/d.profdata
}

@test "counters add, bitmaps are ORed, values add by value, and hashes stay apart" {
    save a :ir f 1 2 10 1 '$1' 1 1 1 1 2 8:10 16:1
    save b :ir f 1 2 5 0 '$1' 4 1 1 1 2 16:20 4:2 f 2 1 7
    text a b | is ':ir f 1 2 15 1 $1 0x5 1 1 1 3 16:21 8:10 4:2 f 2 1 7'
    text --weighted-input=0.5,a | is ':ir f 1 2 5 1 $1 0x1 1 1 1 2 8:5 16:1'
}

# bats test_tags=threads
@test "the result depends neither on the order of the inputs nor on the threads" {
    for seed in ${SEEDS:-1 2}; do
        rm -rf runs && make_runs "$seed"
        find runs -type f | sort | awk '{ print NR % 3 + 0.5 * (NR % 2) + 1 "," $0 }' >list
        options=(--temporal-profile-trace-reservoir-size=5)
        profkit merge "${options[@]}" -j1 -f list -o want
        for threads in 1 2 7; do
            shuf --random-source=<(yes "$seed$threads") list >shuffled
            profkit merge "${options[@]}" -j$threads -f shuffled -o got
            cmp got want
        done
    done
}

# bats test_tags=threads
@test "a profile survives trips through both formats, on any number of threads" {
    for seed in ${SEEDS:-1 2}; do
        rm -rf runs && make_runs "$seed"
        random-runs --seed="$seed" --temporal --units=30-99 --unit-size=100 runs/large
        profkit merge runs -o sum
        profkit merge -j3 sum -o again
        cmp sum again
        profkit merge sum >sum.txt
        profkit merge -j1 sum.txt -o again
        profkit merge -j3 again | cmp - sum.txt
    done
}

@test "runs that add as vectors give what their texts give, and what llvm-profdata gives" {
    random-runs --text --runs=5 --bitmaps=0.2 a
    random-runs --text --runs=2 --bitmaps=0.2 --seed=2 b
    cmp <(profkit merge ./*.profraw --weighted-input=7,a1.profraw) \
        <(profkit merge ./*.proftext --weighted-input=7,a1.proftext)
    need llvm-profdata-22
    for tool in ours peer; do $tool merge ./*.profraw -o $tool.out; done
    same_to_peer ours.out peer.out
}

@test "many programs with a common library add up, as their layouts are closed" {
    for program in 1 2 3 4; do
        random-runs --text --seed=$program --unit-size=400 --units=0-99,$((program + 100)) p$program-
    done
    cmp <(profkit merge p?-1.profraw p?-1.profraw) <(profkit merge p?-1.proftext p?-1.proftext)
}

@test "memory does not grow with the number of inputs" {
    need /usr/bin/time
    need_address_limit
    random-runs --units=0-19 --runs=4 run
    for count in 200 20000; do
        for ((i = 0; i < count; i += 4)); do printf 'run%s.profraw\n' 1 2 3 4; done >list
        /usr/bin/time -f %M -o kib-$count profkit merge -j2 -f list -o out
    done
    test $(($(<kib-20000) - $(<kib-200))) -lt 8000
}

@test "weights, folders, empty files and concatenated files" {
    random-runs --text a
    random-runs --text --units=3-7 b
    mkdir -p runs/deeper
    cat a1.profraw <(head -c 16 /dev/zero) b1.profraw >runs/deeper/two.profraw
    : >runs/killed.profraw
    warns 'skipped runs/killed.profraw: the file is empty' profkit merge --weighted-input=3,runs >got
    profkit merge --weighted-input=3,{a,b}1.proftext | cmp - got
    quietly ours merge runs -o out
}

@test "only empty files are an empty result" {
    : >killed.profraw
    fails 1 'result is empty' profkit merge killed.profraw -o out
    profkit merge --allow-empty killed.profraw -o out
    wc -c <out | is 560
    : >nameless
    quietly ours merge nameless -o out
    wc -c <out | is 560
    fails 1 'file is empty' ours show killed.profraw
    save ir :ir f 1 1 1
    text --allow-empty out ir | is ':ir f 1 1 1'
}

@test "--normalize gives each input its weight's share" {
    save small :ir f 1 1 10
    save large :ir g 1 1 990
    text --normalize small --weighted-input=3,large | is ':ir f 1 1 250 g 1 1 750'
    random-runs --text --runs=2 run
    cmp <(profkit merge --normalize run?.profraw) <(profkit merge --normalize run?.proftext)
}

@test "counters saturate below the pseudo counts, and the stand-in says where" {
    save a :ir f 1 2 18446744073709551000 1
    save b :ir f 1 2 1000 1
    warns "counter overflow: .* such as 'f'" text a b | is ':ir f 1 2 18446744073709551613 2'
    warns 'b: f: Counter overflow$' ours merge a b -o out
    save repeats :ir g 1 1 5 1 1 1 2 8:18446744073709551000 8:1000
    warns 'repeats: g: Counter overflow$' ours merge a repeats -o out
    random-runs --text --units=0 --share=1 --busy=1 run
    for format in profraw proftext; do
        warns overflow profkit merge run1.$format --weighted-input=10000000000000000,run1.$format >$format.txt
    done
    cmp profraw.txt proftext.txt
}

@test "kinds of profile do not mix" {
    save counters :ir f 1 1 1
    save samples 'main:10:1' ' 1: 10'
    fails 1 'samples: a sample profile, which does not mix with instrumentation' profkit merge counters samples
    fails 1 'counters: an instrumentation profile, which --sample rules out' profkit merge --sample counters
    warns 'skipped samples' text --failure-mode=all samples counters counters | is ':ir f 1 1 2'
    fails 2 'use-md5 does not apply to an instrumentation profile' profkit merge --use-md5 counters
    quietly ours merge --use-md5 --compress-all-sections --gen-partial-profile counters -o out
    fails 2 'sparse does not apply to a sample profile' profkit merge --sparse samples -o out
    fails 1 'an instrumentation profile, which this command does not take' profkit export --format=folded counters
}

@test "--sparse drops a name only if none of its records ran" {
    save in a 1 1 0 b 1 1 0 b 2 1 1 c 1 1 0 '$1' 2 d 1 1 0 1 1 1 1 8:1
    text --sparse in | is 'b 1 1 0 b 2 1 1 c 1 1 0 $1 0x2'
}

@test "patterns test whole names, and a literal also a local function's own name" {
    save in :ir 'a.c;f' 1 1 1 'b.c:f' 1 1 2 f2 1 1 3 'a.c;_ZL1gi' 1 1 4 '-[A f:]' 1 1 5 'm.m:-[A g:]' 1 1 6
    text in --function=f | is ':ir a.c;f 1 1 1 b.c:f 1 1 2'
    text in --function='a.c;f' | is ':ir a.c;f 1 1 1'
    text in --function='"^f"' | is ':ir f2 1 1 3'
    text in --function='"f"' --no-function=f --no-function='-[A f:]' | is ':ir f2 1 1 3'
    text in --function='-[A g:]' | is ':ir m.m:-[A g:] 1 1 6'
    text in --demangle --function='g(int)' | is ':ir a.c;_ZL1gi 1 1 4'
    fails 3 'matche[sd] nothing' profkit filter --require-match --function=g in
    warns '^profkit: 4 of 6 functions in the original profile are filtered' ours merge --function='[;:]f$' in -o out
}

@test "patterns reach call targets" {
    save in :ir 'a.c;f' 1 1 1 1 0 2 2 'a.c;g:5' h:3 1 h:2 'a.c;g' 1 1 5 h 1 1 5
    text in --no-function='f:0 @@ g' | is ':ir a.c;f 1 1 1 1 0 2 1 h:3 1 h:2 a.c;g 1 1 5 h 1 1 5'
    text in --function='" @@ h$"' | is ':ir a.c;f 1 1 1 1 0 2 1 h:3 1 h:2'
    text in --anywhere --no-function=h | is ':ir a.c;f 1 1 1 1 0 2 1 a.c;g:5 0 a.c;g 1 1 5'
    save twice :ir f 1 1 1 1 0 1 2 g:5 h:3 k 1 1 1 1 0 1 2 g:4 h:2
    text twice --no-function='" @@ h$"' | is ':ir f 1 1 1 1 0 1 1 g:5 k 1 1 1 1 0 1 1 g:4'
    text twice --function='" @@ h$"' | is ':ir f 1 1 1 1 0 1 1 h:3 k 1 1 1 1 0 1 1 h:2'
}

@test "filter keeps the format of its input, and a recipe works" {
    save in :ir f 1 1 1 g 1 1 0
    profkit filter --function=f in -o out
    grep -q '^:ir' out
    save recipe.yaml 'inputs: [{path: in, weight: 4}]' 'sparse: true' 'indexed-version: 7' 'output: sum'
    profkit merge --recipe=recipe.yaml
    version_of sum | is 7
    text sum | is ':ir f 1 1 4'
}

@test "traces are cut and sampled, and take the weight of a run" {
    random-runs --temporal --runs=12 --busy=1 run
    profkit merge --temporal-profile-trace-reservoir-size=5 --temporal-profile-max-trace-length=3 \
        --weighted-input=4,run{1..12}.profraw -o out
    profkit show --format=json out |
        json 'd["traces_seen"], len(d["traces"]), {(t["weight"], len(t["functions"])) for t in d["traces"]}' |
        is '12 5 {(4, 3)}'
}

@test "profkit-fleet gives what one merge gives" {
    need parallel
    export PARALLEL_HOME=$BATS_TEST_TMPDIR
    make_runs 1
    options=(--sparse --temporal-profile-trace-reservoir-size=4 "--weighted-input=3,runs/a1.profraw")
    profkit merge "${options[@]}" runs -o want
    warns '11 of 15 traces' profkit-fleet --fan-in=3 "${options[@]}" runs -o got
    wc -l <.stderr | is 1
    cmp got want
}

@test "--names-from takes the names of an instrumentation profile" {
    save counters :ir 'a.c;f' 1 1 1
    save samples 'f:1:1' ' 1: 1'
    profkit merge --use-md5 samples -o hashed
    profkit merge --names-from=counters hashed | cmp - samples
}
