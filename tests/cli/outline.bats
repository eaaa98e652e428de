#!/usr/bin/env bats
# Cutting a call site at every depth, outlining it, and keeping the compiler's thresholds.

load core

setup() {
    enter_test
    save p.txt main:10000:1 ' 1: 100' ' 2: 500 foo:300 bar:200' ' 3: foo:6000' '  1: 4000' \
        '  2: bar:2000' '   1: 2000' foo:5000:300 ' 1: 3000' ' 2: bar:2000' '  1: 2000' bar:400:200 ' 1: 400'
    save c.txt '[main]:1000:1' ' 1: 100' ' 2: 500 foo:500' '[main:2 @ foo]:600:500' ' 1: 500' \
        ' 2: 100 bar:100' '[main:2 @ foo:2 @ bar]:300:100' ' 1: 300' \
        '[main:2 @ foo:2 @ bar:1 @ baz]:80:8' ' 1: 80' '[other]:70:5' ' 1: 70'
}

# paths ARGUMENT...
paths() {
    profkit filter "$@" | profkit show --list-names=paths - | paste -sd,
}

@test "with --anywhere a path starts at any depth, and * is any location" {
    paths --no-function='foo:2 @ bar' p.txt | is 'main,main:3 @ foo,main:3 @ foo:2 @ bar,foo,bar'
    for path in 'foo:2 @ bar' 'foo:* @ bar'; do
        paths --anywhere --no-function="$path" p.txt | is 'main,main:3 @ foo,foo,bar'
        paths --anywhere --no-function="$path" c.txt | is '[main],[main:2 @ foo],[other]'
    done
    paths --function='main:* @ foo:* @ bar' p.txt | is 'main,main:3 @ foo,main:3 @ foo:2 @ bar'
    paths --function='[main:* @ foo]' c.txt | is '[main:2 @ foo]'
    profkit filter --no-function='main:* @@ bar' p.txt | contains -x ' 2: 500 foo:300'
    profkit filter --anywhere --no-function='foo:* @@ bar' c.txt | contains -x ' 2: 100'
    fails 3 'matches nothing' profkit filter --anywhere --no-function='foo:1 @ bar' p.txt -o out
    fails 3 'matches nothing' profkit filter --anywhere --no-function='[foo:2 @ bar]' c.txt -o out
}

@test "a path may overlap itself, and go from a context into its inlinees" {
    save r.txt '[a:1 @ a]:9:1' ' 1: a:7' '  1: a:5' '   2: b:3' '    1: 3'
    paths --anywhere --no-function='a:1 @ a:1 @ a:2 @ b' r.txt |
        is '[a:1 @ a],[a:1 @ a]:1 @ a,[a:1 @ a]:1 @ a:1 @ a'
    paths --anywhere --no-function='a:1 @ a:1 @ a' r.txt | is '[a:1 @ a]'
}

@test "a path at any depth does what its regular expression does" {
    local seed shape caller callee
    for seed in ${SEEDS:-1 2}; do
        for shape in --probes --contexts; do
            random-profile $shape --functions=80 --seed="$seed" >r.txt
            profkit show --list-names=paths r.txt | sed -En 's/.*[[ ]([^ ]+):[0-9.]+ @ ([^] ]+)]?$/\1 \2/p' |
                sed -n '1~97p' | sed -n 1,4p >pairs
            test -s pairs
            while read -r caller callee; do
                for option in function no-function; do
                    profkit filter --anywhere "--$option=$caller:* @ $callee" r.txt |
                        cmp - <(profkit filter "--$option-regex=(^|\[| )$caller:[\d.]+ @ $callee(\$|\]|:)" r.txt)
                done
            done <pairs
        done
    done
}

@test "paths and outlining work on hashes and in recipes" {
    profkit merge --use-md5 p.txt -o md5.afdo
    for option in no-function outline; do
        profkit filter --anywhere "--$option=foo:* @ bar" p.txt >want.txt
        save recipe.yaml 'inputs: [md5.afdo]' 'anywhere: true' "$option: 'foo:* @ bar'" 'output: cut.afdo'
        profkit filter --recipe=recipe.yaml
        profkit merge --names-from=p.txt cut.afdo | cmp - want.txt
    done
}

@test "a miss on contexts, or further down, gets advice" {
    fails 3 "-regex=' @ bar\\\\\]\\$' would match 1 function" profkit filter --no-function='" @ bar$"' c.txt -o out
    fails 3 "; --anywhere --no-function='foo:2 @ bar' would match 2 f" profkit filter --no-function='foo:2 @ bar' c.txt -o out
    fails 3 "; --anywhere --outline='bar' would match 2 inlinees" profkit filter --outline=bar p.txt -o out
    fails 3 'matches nothing that is inlined or has a caller' profkit filter --outline='[other]' c.txt -o out
}

@test "with --anywhere, the advice for a path is of all its copies" {
    for typed in 'foo @ bar' 'foo:9 @ bar' 'foo:2:7' 'bar @ foo'; do
        fails 3 "; --no-function='foo:2 @ bar' would match 2 inlinees" \
            profkit filter --anywhere --no-function="$typed" p.txt -o out
    done
    fails 3 "; --outline='foo:2 @ bar' would match 1 f" profkit filter --anywhere --outline='foo @ bar' c.txt -o out
}

@test "a share counts each record once" {
    save names main foo bar
    warns "'names' removed 4 functions: 96.6% " profkit filter -v --anywhere --no-functions-from=names c.txt -o out
    warns 'outlined 3 inlinees: 51.9% ' profkit filter -v --outline='" @ "' p.txt -o out
    warns 'matched 3 functions: 100.0% ' profkit show -v --calls='"."' p.txt
}

@test "--outline turns an inlinee into a call, and keeps its samples" {
    quietly profkit filter --outline='main:3 @ foo' p.txt | is foo:11000:4300 ' 1: 7000' ' 2: bar:4000' \
        '  1: 4000' main:8000:1 ' 1: 100' ' 2: 500 foo:300 bar:200' ' 3: 4000 foo:4000' bar:400:200 ' 1: 400'
    save culprits 'main:3 @ foo:2 @ bar'
    profkit filter --outline-from=culprits --function=main p.txt | is main:10000:1 ' 1: 100' \
        ' 2: 500 foo:300 bar:200' ' 3: foo:6000' '  1: 4000' '  2: 2000 bar:2000' bar:2000:2000 ' 1: 2000'
}

@test "an outlined context loses its callers, and so do those below it" {
    paths --outline='[main:2 @ foo]' c.txt | is '[main],[foo],[foo:2 @ bar],[foo:2 @ bar:1 @ baz],[other]'
    paths --outline=bar c.txt | is '[main],[main:2 @ foo],[bar],[bar:1 @ baz],[other]'
    paths --anywhere --outline='foo:2 @ bar' c.txt | is '[main],[main:2 @ foo],[bar],[bar:1 @ baz],[other]'
    paths --no-function='[main:2 @ foo]' --outline='[main:2 @ foo]' c.txt |
        is '[main],[foo:2 @ bar],[foo:2 @ bar:1 @ baz],[other]'
    save marked.txt '[a:1 @ b]:5:1' ' 1: 5' ' !Attributes: 2' '[b]:4:1' ' 1: 4'
    profkit filter --outline=b marked.txt | grep -v '^#' | is '[b]:9:2' ' 1: 9'
}

@test "outlining everything gives the flat layout, but for its head counts" {
    local seed shape
    for seed in ${SEEDS:-1 2}; do
        for shape in --odd --probes --contexts; do
            random-profile $shape --functions=80 --seed="$seed" >r.txt
            profkit merge --convert-sample-profile-layout=flat r.txt |
                profkit show --lines --format=tsv - >want
            profkit filter --outline='" @ "' r.txt | profkit show --lines --format=tsv - | cmp - want
        done
    done
}

@test "samples that a function's own record repeats are not added to it again" {
    profkit merge --convert-sample-profile-layout=nest --generate-merged-base-profiles c.txt -o nested.afdo
    own() { profkit show --by-function --format=tsv "$@" | grep ^baz | cut -f2; }
    own nested.afdo | is 80
    own --anywhere --outline=baz nested.afdo | is 80
    own --anywhere --outline=bar nested.afdo | is 80
}

@test "diff and export outline both their profiles" {
    profkit filter --outline='[main:2 @ foo]' c.txt -o out.txt
    profkit diff --require-match --outline='[main:2 @ foo]' --min-similarity=100 c.txt out.txt
    profkit export --outline='main:3 @ foo' --base=p.txt p.txt | is 'bar 400 400' 'foo 7000 7000' \
        'foo;bar 4000 4000' 'main 4600 4600'
}

@test "an outlined copy of another build is a checksum conflict" {
    save a.txt f:9:1 ' 1: 4' ' 2: g:5' '  1: 5' '  !CFGChecksum: 7' ' !CFGChecksum: 1' g:3:1 ' 1: 3' ' !CFGChecksum: 8'
    fails 1 'checksum' profkit filter --outline='f:2 @ g' a.txt -o out
    sed -i 's/: 8/: 7/' a.txt
    profkit filter --outline='f:2 @ g' a.txt | tail -3 | is g:8:6 ' 1: 8' ' !CFGChecksum: 7'
}

@test "clang no longer replays an outlined inlining, but its ordinary inliner may still choose it" {
    need clang-22
    save f.c 'int g(int);' 'int h(int x)' '{' '    return g(x) * g(x + 1);' '}' \
        'int f(int x)' '{' '    x = g(x);' '    return h(x) + 1;' '}'
    save a.txt f:90000:10000 ' 2: 10000 g:10000' ' 3: h:80000' '  2: 80000 g:80000'
    save ctx.txt '[f]:20000:10000' ' 2: 10000' ' 3: 10000 h:10000' '[f:3 @ h]:80000:80000' ' 2: 80000'
    compile() { clang-22 -O2 -g -fprofile-sample-use="$1" "${2:--Rpass=sample-profile-inline}" -S -emit-llvm f.c; }
    for input in a.txt ctx.txt; do
        warns "'h' inlined into 'f' to match profiling context" compile $input
        profkit filter --anywhere --outline='f:3 @ h' $input -o out.afdo
        contains 'function_entry_count", i64 -1' f.ll # h had no record
        quietly compile out.afdo
        lacks 'function_entry_count", i64 -1' f.ll
        warns "'h' inlined into 'f' with" compile out.afdo -Rpass='^inline'
    done
}

thresholds() {
    llvm-profdata-22 show --detailed-summary "$@" | grep 'count >='
}

@test "--keep-summary keeps the compiler's thresholds where they were" {
    need llvm-profdata-22
    profkit merge p.txt -o p.afdo
    thresholds --sample p.afdo >want
    profkit filter --no-function=main p.afdo -o moved.afdo
    [ "$(thresholds --sample moved.afdo)" != "$(cat want)" ]
    profkit filter --keep-summary --no-function=main p.txt -o one.afdo
    profkit filter --keep-summary --no-function=foo one.afdo -o two.afdo
    profkit filter --keep-summary --no-function=foo --binary one.afdo -o raw.afdo
    for output in one two raw; do thresholds --sample $output.afdo | cmp - want; done
    profkit merge raw.afdo | is bar:400:200 ' 1: 400'

    profkit merge p.afdo p.afdo -o twice.afdo
    for inputs in 'p.afdo p.afdo' --weighted-input=2,p.afdo; do
        # shellcheck disable=SC2086 # several words
        profkit merge --keep-summary --no-function=main $inputs -o sum.afdo
        thresholds --sample sum.afdo | cmp - <(thresholds --sample twice.afdo)
    done
}

@test "--keep-summary does so for instrumentation profiles" {
    need clang-22
    summary() { clang-22 -fprofile-use="$1" -S -emit-llvm -xc - -o - <<<'void f(void) {}' | grep -E 'Count"|i32 9[0-9]+, i64'; }
    save a.proftext :ir hot 1 1 9000 warm 1 1 50 cool 1 1 5
    profkit merge a.proftext -o a.profdata
    profkit filter --keep-summary --no-function=hot a.proftext -o one.profdata
    profkit filter --keep-summary --no-function=warm one.profdata -o two.profdata
    summary a.profdata | tee want | contains '"TotalCount", i64 9055'
    summary two.profdata | cmp - want
}

@test "--keep-summary is refused where there can be no such summary" {
    fails 2 'keep-summary does not work on text' profkit filter --keep-summary --no-function=main p.txt
    fails 2 'before version 3' profkit filter --keep-summary --no-function=main p.txt -o out.gcov
    fails 2 'exclude each other' profkit filter --keep-summary --scale-to=9 p.txt -o out.afdo
    profkit filter --keep-summary --no-function=main --gcov-version=3 p.txt -o kept.gcov
    profkit merge --gcov-version=3 p.txt -o whole.gcov
    cmp -n 300 kept.gcov whole.gcov
}
