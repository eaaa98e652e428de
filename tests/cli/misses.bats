#!/usr/bin/env bats
# A pattern that matches nothing cannot go unnoticed, and is told what would have matched.

load core

setup() {
    enter_test
    cp "$TOP"/tests/data/parser.txt app.txt
    cp "$TOP"/tests/data/parser-ctx.txt ctx.txt
}

# hint ARGUMENT...: prints what a filter advises after "matches nothing".
hint() {
    fails 3 'match(es)? nothing' profkit filter "$@" -o out.txt
    sed -n 's/.*match\(es\)\? nothing[^;]*; //p' .stderr
}

@test "--require-match turns a miss into status 3, and nothing is written" {
    fails 3 nosuch profkit filter --require-match --no-function={main,nosuch} app.txt -o out
    save list main nosuch
    fails 3 nosuch profkit merge --require-match --no-functions-from=list app.txt -o out
    fails 3 nosuch profkit filter --require-match --function=nosuch app.txt -o out
    for command in show export 'diff app.txt' 'export --base=app.txt'; do
        # shellcheck disable=SC2086 # the command has its own arguments
        fails 3 nosuch profkit $command --require-match --no-function=nosuch app.txt -o out
    done
    save a.fdata '1 main 1c 1 f 0 2 70'
    fails 3 nosuch profkit filter --require-match --no-function=nosuch a.fdata -o out
    test ! -e out
    quietly profkit filter --require-match --no-function=main app.txt -o out
}

@test "a pattern that only one side of a diff has is no miss" {
    save new.txt 'fresh:1:1' ' 1: 1'
    quietly profkit diff --require-match --function={fresh,main} app.txt new.txt
}

@test "a regular expression needs no quotes under its own option, in a recipe too" {
    save recipe.yaml 'inputs: [app.txt]' 'no-function-regex: ["^_Z4"]' 'require-match: true'
    profkit filter --no-function-regex='^_Z4' app.txt | headers | is main:1100:1 _Z5parsev:400:10
    profkit merge --recipe=recipe.yaml | headers | is main:1100:1 _Z5parsev:400:10
    profkit filter --function-regex=' @ _ZL4' app.txt |
        diff - <(profkit filter --function='" @ _ZL4"' app.txt)
    fails 2 'bad regular expression' profkit filter --function-regex='(' app.txt
}

@test "--leaf tests the last frame of a context" {
    profkit merge ctx.txt -o ctx.afdo
    for input in ctx.txt ctx.afdo; do
        profkit filter --leaf --function='"^_ZL3foo"' $input | headers |
            is '[main:3 @ _ZL3foov.__uniq.123]:30:1'
        profkit filter --leaf --no-function-regex='^main$' $input | headers | wc -l | is 2
    done
    fails 2 'exclude each other' profkit filter --leaf --anywhere --function=main ctx.txt
}

@test "a miss names the option that would have matched, and how much" {
    hint --no-function='hash(int)' app.txt |
        is "--demangle --no-function='hash(int)' would match 1 function: 25.0% of the total"
    hint --no-function=_ZL4skipv.__uniq.123 app.txt |
        is "--anywhere --no-function='_ZL4skipv.__uniq.123' would match 2 inlinees: 50.0% of the total"
    hint --no-function='"^_Z3bar"' ctx.txt |
        is "--leaf --no-function-regex='^_Z3bar' would match 1 function: 10.0% of the total"
    hint --no-function='^_Z4' app.txt | grep -F -- "--no-function-regex='^_Z4' would"
    hint --no-function='*parse*' app.txt | grep -F -- "--no-function-regex='^.*parse.*\$' would"
    hint --no-function='"hash(int)"' app.txt | grep -F -- "--demangle --no-function='hash(int)' would"
    hint --no-function=nosuch app.txt | wc -c | is 0
}

@test "a miss gives the whole name" {
    hint --anywhere --no-function=_ZL4skipv app.txt | grep "^--no-function='_ZL4skipv.__uniq.123' "
    for typed in hash 'hash()' 'int hash(long)' _Z4hashi.llvm.77; do
        hint --no-function="$typed" app.txt | grep "^--no-function='_Z4hashi' "
    done
    for typed in skip 'skip()'; do
        hint --demangle --no-function=$typed app.txt |
            grep "^--anywhere --no-function='_ZL4skipv.__uniq.123' "
    done
    save overloads.txt '_ZN2ns3MapIiE3putEi:30:1' '_ZN2ns3MapIcE3putEc:70:1'
    for typed in put Map::put 'ns::Map<T>::put'; do
        hint --no-function="$typed" overloads.txt |
            grep "'_ZN2ns3MapIcE3putEc' .* 70.0% .* the heaviest of 2 such names"
    done
}

@test "a miss gives the whole path" {
    for typed in 'main @ _Z5parsev' 'main:9 @ parse' 'main:3@_Z5parsev' 'parse @ main' main:3 \
        'main:3 @@ _Z5parsev'; do
        hint --no-function="$typed" app.txt | grep "^--no-function='main:3 @ _Z5parsev' .* 50.0% "
    done
    hint --no-function='main:2 @@_Z4hashi' app.txt | grep "'main:2 @@ _Z4hashi' .* 1 call target"
    hint --no-function='"@@ _Z4hashi$"' app.txt | grep "' @@ _Z4hashi\$' .* 3 call targets"
    for typed in 'main:3 @ _ZL3foov.__uniq.123' '[main @ foo]'; do
        hint --no-function="$typed" ctx.txt | grep "'.main:3 @ _ZL3foov.__uniq.123.' would match.* 30.0%"
    done
}

@test "a call site from a remark of clang is turned around" {
    for typed in '_Z5parsev:2:10 @ main:3:5' 'at callsite _Z5parsev:2:10 @ main:3:5.1;'; do
        hint --no-function="$typed" app.txt |
            grep "'main:3 @ _Z5parsev:2 @ _ZL4skipv.__uniq.123' would match 35.0%"
    done
    hint --no-function='_ZL3foov.__uniq.123:1:3 @ main:3:5' ctx.txt | grep -F ':1 @ _Z3barv]'
}

@test "a miss in an MD5 profile points to --names-from" {
    profkit merge --use-md5 app.txt -o md5.afdo
    hint --demangle --no-function='hash(int)' md5.afdo | grep -e --names-from
    hint --no-function=_ZL4skipv.__uniq.123 md5.afdo | grep -e ^--anywhere
}

@test "what another pattern leaves out still explains a miss" {
    profkit merge app.txt -o app.afdo
    local want="--anywhere --function='_ZL4skipv.__uniq.123' would match 2 inlinees: 50.0% of the total"
    hint --function={_Z4hashi,_ZL4skipv} app.afdo | is "$want"
    profkit filter --require-match=false --function={_Z4hashi,_ZL4skipv} app.afdo | headers | is _Z4hashi:500:490
    hint --function={_Z4hashi,_ZL4skipv} <(cat app.afdo) | is "$want"
    hint --function={'main:2 @@ _Z4hashi','_Z5parsev @ skip'} app.afdo | grep "'_Z5parsev:2 @ _ZL4"
    warns 'kept 1 function: 25.0%' profkit filter -v --require-match=false --function={_Z4hashi,nosuch} app.afdo -o out
}

@test "a file of patterns gets a hint too, and so does a BOLT profile" {
    save list main nosuch 'hash(int)'
    hint --no-functions-from=list app.txt | grep -e '^--demangle'
    save a.fdata '1 main 1c 1 f 0 2 75' '1 _Z3onev 8 1 main 21 0 25'
    hint --no-function=one a.fdata | grep "'_Z3onev' would match 1 function: 25.0% of the samples"
}

@test "a hint is safe to paste into a shell" {
    save a.txt "it's\$(x).llvm.1:1:1"
    hint --no-function="it's\$(x)" a.txt | sed 's/ would.*//' >option
    eval "profkit filter --require-match --allow-empty $(cat option) a.txt" | wc -c | is 0
}

@test "brackets that a regular expression reads as a class are refused" {
    fails 2 'character class' profkit filter --function='"[main:3 @ _ZL3foo.*]"' ctx.txt
    quietly profkit filter --function='"\[main:3 @ [^ ]*\]"' ctx.txt
}

@test "with --demangle, patterns may spell one name in both forms" {
    quietly profkit filter --demangle --no-function={'parse():1 @@ hash(int)',_Z5parsev:2\ @\ _ZL4skipv.__uniq.123} \
        app.txt | grep -A1 ^_Z5parsev | is _Z5parsev:100:10 ' 1: 100'
    profkit filter --demangle --function='[main:3 @ foo() [clone .__uniq.123]:1 @ bar()]' ctx.txt |
        headers | is '[main:3 @ _ZL3foov.__uniq.123:1 @ _Z3barv]:10:1'
}
