#!/usr/bin/env bats
# The questions that show answers.

load core

setup() {
    enter_test
    cp "$TOP"/tests/data/parser.txt app.txt
    cp "$TOP"/tests/data/parser-ctx.txt ctx.txt
}

# rows LIST KEY...: prints those keys of each item of a list in the document, which is d.
rows() {
    json "*(' '.join(str(row.get(key)) for key in '${*:2}'.split()) for row in $1), sep='\n'"
}

squeezed() {
    tr -s ' ' | sed 's/^ //; s/ $//'
}

# on_terminal COLUMNS COMMAND
on_terminal() {
    LC_ALL=C NO_COLOR=1 script -qec "stty cols $1; $2" /dev/null </dev/null | tr -d '\r'
}

# Builds the program "hot" with FLAGS. Its profile hot.txt counts lines 4 and 8.
build_hot() {
    need clang-22
    need_binaries
    save hot.c 'volatile long sink;' '' 'static inline void step(long i) {' $'\tsink += i;' '}' '' \
        'int main(void) {' '  for (long i = 0; i < 1000; i++)' '    step(i);' '}'
    save hot.txt main:7654:1 ' 1: 3000' ' 1.1: 333' ' 2: step:4321' '  1: 4321'
    clang-22 -O2 -gline-tables-only -fdebug-info-for-profiling "$@" hot.c -o hot
}

@test "shares and thresholds are those of the whole input, whatever is selected" {
    profkit merge app.txt -o app.afdo
    for input in app.txt app.afdo; do
        profkit show --detail --function=_Z4hashi $input >out
        grep -F 'total 500 (25.00%' out
        diff <(grep Thresholds out) <(profkit show $input | grep Thresholds)
        profkit show --function=_Z4hashi $input | grep '25.00% .* _Z4hashi'
        profkit show --function=_Z4hashi --format=json $input >out
        json 'd["samples"], d["input"]["total"]' <out | is '500 2000'
        rows 'd["functions"]' percent percent_of_input <out | is '100.0 25.0'
    done
    save a.fdata '1 main 1c 1 f 0 2 75' '1 f 8 1 main 21 0 25'
    profkit show --function=f a.fdata | grep ' 25.00% '
}

@test "totals and line counts have different names, and a tree adds up" {
    save a.txt 'main:9000:1' ' 1: 10' ' 2: f:7000' '  1: 60' '  2: g:5000' '   1: 30'
    profkit show --detail a.txt | squeezed >out
    grep -E '^(Total|Line counts)' out | is 'Total 9,000' 'Line counts 100'
    sed -n '/^main/,$p' out | is main "total 9,000 (100.00% of the input's), head 1" \
        '100.00% 100 line counts' '10.00% 10 |- 1' '90.00% 90 `- 2 inlines f' '60.00% 60 |- 1' \
        '30.00% 30 `- 2 inlines g' '30.00% 30 `- 1'
}

@test "--calls tells who calls a function and where it is inlined" {
    calls() { profkit show --calls="$1" --format=json "${4:-app.txt}" | rows "d['functions'][0]['$2']" name "$3"; }
    calls _Z4hashi called_from count | is '_Z5parsev 400' 'main 90'
    calls '"skip"' inlined_into total | is '_Z5parsev 1000'
    calls main calls count | is '_Z4hashi 90' '_Z5parsev 10'
    calls _Z5parsev inlines total | is '_ZL4skipv.__uniq.123 1000'
    profkit show --demangle --calls='hash(int)' app.txt | squeezed | tail -n 3 |
        is 'Share Calls Called from' '81.63% 400 parse()' '18.37% 90 main'
    fails 1 "calls='_Z4hashi' would match" profkit show --calls=hash app.txt
    fails 3 nosuch profkit show --require-match --calls={main,nosuch} app.txt

    save a.txt '[a]:9:1' ' 1: 9 b:4' '[a:1 @ b]:5:4' '[a:2 @ b]:5:3' '[a:3 @ c]:10:1' ' !Attributes: 1' \
        '[a:3 @ c:1 @ d]:20:1' ' !Attributes: 1'
    calls b called_from count a.txt | is 'a 7'
    calls a inlines total a.txt | is 'c 30'
}

@test "--lines sums a line wherever its function is inlined" {
    profkit show --lines --topn=3 --format=json app.txt | rows 'd["lines"]' function line count |
        is '_ZL4skipv.__uniq.123 1 1000' '_Z4hashi 1 490' '_Z5parsev 1 400'
    profkit show --lines --topn=1 app.txt | squeezed | tail -n 2 |
        is '50.00% 1,000 1 _ZL4skipv.__uniq.123' '50.00% in 5 more lines; see --topn'
}

@test "--by-function gives own and inclusive shares, and counts recursion once" {
    by_function() { profkit show --by-function --format=json "$1" | rows 'd["functions"]' name self inclusive; }
    by_function app.txt | is '_ZL4skipv.__uniq.123 1000 1000' '_Z4hashi 500 500' '_Z5parsev 400 1400' 'main 100 1100'
    by_function ctx.txt | is 'main 60 100' '_ZL3foov.__uniq.123 30 40' '_Z3barv 10 10'
    save a.txt f:9:1 ' 1: 4' ' 2: f:5' '  1: 5' ' 3: g:2' '  1: 2' '  !Attributes: 4' g:2:1 ' 1: 2'
    by_function a.txt | is 'f 9 9' 'g 2 2'
}

@test "--min-percent folds cold rows into one that counts them" {
    profkit show --detail --min-percent=30 app.txt | squeezed | sed -n '/line counts$/,$p' | is \
        '55.00% 1,100 line counts' '50.00% 1,000 |- 3 inlines _Z5parsev' \
        '35.00% 700 | |- 2 inlines _ZL4skipv.__uniq.123' '35.00% 700 | | `- 1' \
        '15.00% 300 | `- 1 colder row' '5.00% 100 `- 2 colder rows' '' \
        '45.00% in 2 more records; see --min-percent'
    profkit show --min-percent=21 app.txt | tail -n 1 | grep '20.00% in 1 more function'
    profkit show --lines --min-percent=21 app.txt | tail -n 1 | grep '25.50% in 4 more lines'
}

@test "a negative offset is explained" {
    save a.txt f:9:1 ' 65533: 9'
    save b.txt f:9:1 ' 1: 9' g:1:1 ' 1: 1'
    for command in 'show --detail' 'show --lines' 'diff --detail b.txt'; do
        # shellcheck disable=SC2086 # the command has its own arguments
        profkit $command a.txt >out
        grep -c '65533 (-3)' out | is 2
        grep "above the function's first line" out
    done
}

@test "a terminal gets short names, and always the leaf" {
    need script
    local callers
    callers=$(printf '_ZN9namespace5outerIiE6callerEv:%d @ ' {1..30})
    save a.txt "[${callers}_ZN2ns3MapISt6vectorIiSaIiEEE3putERKS3_]:9:1" ' 1: 9'
    for view in '' --detail --lines --by-function '--calls=\"put\"'; do
        on_terminal 78 "profkit show --demangle $view a.txt" >out
        grep -E 'Map::put(\]|$|\(vector const&\))' out
        lacks '^.{79}' out
    done
    profkit show --demangle a.txt | grep -F 'ns::Map<std::vector<int, std::allocator<int> > >::put('
}

@test "--source puts counts beside the source" {
    build_hot
    quietly profkit show --source --binary=hot hot.txt | squeezed >out
    grep -x '56.45% 4,321 4 sink += i;' out
    grep -x '43.55% 3,333 8 for (long i = 0; i < 1000; i++)' out
    grep -x '4,321 9 step(i);' out
    profkit show --source --binary=hot --format=json hot.txt |
        rows 'd["files"][0]["functions"][1]["lines"]' source_line count inlined | is '7 0 0' '8 3333 0' '9 0 4321'
    profkit show --source --binary=hot --format=tsv hot.txt | cut -f1-5 | sed -n '1p;$p' |
        is $'file\tname\tsource_line\tcount\tinlined' "$PWD"$'/hot.c\tmain\t9\t0\t4321'
    fails 2 'needs --binary' profkit show --source hot.txt
}

@test "--source-dir relocates, whatever the line endings" {
    build_hot
    profkit show --source --binary=hot hot.txt >want
    mkdir moved
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' hot.c; } >moved/hot.c
    rm hot.c
    warns 'hot.c: cannot find.*--source-dir' profkit show --source --binary=hot hot.txt | grep 4,321
    quietly profkit show --source --binary=hot --source-dir=moved hot.txt | diff want -
    echo short >moved/hot.c
    warns 'has no line' profkit show --source --binary=hot --source-dir=moved hot.txt
}

@test "--binary gives files and lines, through MD5 names too" {
    build_hot
    profkit merge --use-md5 hot.txt -o hot.md5
    for input in hot.txt hot.md5; do
        profkit show --lines --binary=hot --format=json $input | rows 'd["lines"]' file source_line |
            is "$PWD/hot.c 4" "$PWD/hot.c 8" "$PWD/hot.c 8"
    done
    profkit show --detail --binary=hot hot.txt | grep -F '2 hot.c:9 inlines step'
    fails 1 'none of the profile' profkit show --lines --binary=hot ctx.txt --leaf --no-function=main
    warns '95% of the line counts' profkit show --lines --binary=hot app.txt
}

@test "--binary finds the lines of pseudo probes" {
    build_hot -fpseudo-probe-for-profiling -fno-unique-internal-linkage-names
    save probes.txt step:5:1 ' 1: 5' ' !CFGChecksum: 1'
    profkit show --lines --binary=hot --format=json probes.txt | rows 'd["lines"]' source_line | is 4
    build_hot
    fails 1 'no pseudo probes' profkit show --lines --binary=hot probes.txt
}

@test "pprof lists the source of an export" {
    need go
    build_hot
    quietly profkit export --binary=hot hot.txt -o hot.pb.gz
    go tool pprof -list main hot.pb.gz | squeezed >out
    grep -F '3333 3333 8: for (long' out
    grep -F '. 4321 9: step(i);' out
    go tool pprof -raw hot.pb.gz | grep 'hot.c:4.* s=3'
}

# bats test_tags=threads
@test "every view is the same as JSON and as YAML, and for any number of threads" {
    need_python_yaml
    random-profile --odd --functions=80 >a.txt
    for view in --lines --by-function '--calls="."'; do
        profkit show -j1 --demangle "$view" --format=json a.txt -o a.json
        profkit show -j4 --demangle "$view" --format=yaml a.txt -o a.yaml
        "$PYTHON" -c 'import json, yaml; assert json.load(open("a.json")) == yaml.safe_load(open("a.yaml"))'
    done
    fails 2 'exclude each other' profkit show --lines --by-function a.txt
}

@test "whatever show or diff prints in full is a pattern for that thing" {
    # These names end in a bracket once they are demangled, or need an escape.
    local awkward='s/\(_ZN[0-9a-zA-Z_]*[27]Ev\)/\1.__uniq.7/g; s/_ZN4lib3/"\x01/g'
    for shape in --probes --contexts --odd; do
        for counts in 1 2; do
            random-profile $shape --functions=60 --seed=$counts | sed "$awkward" >$counts.txt
        done
        "$BATS_TEST_DIRNAME/printed-patterns" 1.txt 2.txt
        "$BATS_TEST_DIRNAME/printed-patterns" 1.txt 2.txt --demangle
    done
}

@test "bash completes the names of functions, and runs none of them" {
    # shellcheck source=scripts/completion.bash
    . "$TOP/scripts/completion.bash"
    # shellcheck disable=SC2016 # a name
    save odd.txt '$(>ran):1:1'
    offers() {
        COMP_WORDS=("${@:2}") COMP_CWORD=$1
        _profkit
        printf '%s\n' "${COMPREPLY[@]}"
    }
    offers 4 profkit filter --function = _Z app.txt | is _Z4hashi _Z5parsev
    offers 5 profkit show app.txt --calls = _ZL | is _ZL4skipv.__uniq.123
    # shellcheck disable=SC2016 # that name, escaped
    offers 4 profkit show odd.txt --no-function = | is '\$\(\>ran\)'
    test ! -e ran
}
