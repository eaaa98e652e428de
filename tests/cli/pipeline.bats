#!/usr/bin/env bats
# What every command owes to every kind of profile.

load core

write_inputs() {
    save a.txt 'keep:1000:10' ' 1: 1000' 'other:500:5' ' 1: 500 keep:500'
    save 0.fdata '1 main 1c 1 parse 0 2 70' '1 parse 8 1 main 21 0 30'
    save junk '1 2 3'
}

@test "a stray file of another kind never replaces the profile, wherever it stands" {
    write_inputs
    profkit merge a.txt a.txt -o want.afdo
    for stray in 0.fdata junk; do
        warns $stray profkit merge --failure-mode=all $stray a.txt a.txt -o first.afdo
        cmp first.afdo want.afdo
        warns $stray profkit merge --failure-mode=all a.txt a.txt $stray -o last.afdo
        cmp last.afdo want.afdo
    done
    warns 'standard input' profkit merge --failure-mode=all - a.txt <(cat a.txt) -o piped.afdo <0.fdata
    cmp piped.afdo want.afdo
    profkit merge 0.fdata 0.fdata -o want.fdata
    warns junk profkit merge --failure-mode=all junk 0.fdata 0.fdata -o got.fdata
    cmp got.fdata want.fdata
}

@test "as many inputs of one kind as of another are an error in either order" {
    write_inputs
    fails 1 '0.fdata' profkit merge --failure-mode=all 0.fdata a.txt -o out
    fails 1 '0.fdata' profkit merge --failure-mode=all a.txt 0.fdata -o out
    fails 1 '0.fdata' profkit merge a.txt 0.fdata -o out
    test ! -e out
}

@test "--verbose changes neither the result nor the status" {
    write_inputs
    profkit merge a.txt -o good.afdo
    size=$(stat -c %s good.afdo)
    for at in $(seq $((size - 60)) $((size - 1))); do
        cp good.afdo bad.afdo
        overwrite bad.afdo "$at" '\x7f'
        quiet=$(profkit merge --failure-mode=all --function=keep good.afdo bad.afdo 2>/dev/null; echo $?)
        loud=$(profkit merge -v --failure-mode=all --function=keep good.afdo bad.afdo 2>/dev/null; echo $?)
        [ "$quiet" = "$loud" ]
    done
}

@test "messages do not end up in the output when standard error is closed" {
    warns removed profkit merge app.txt --keep-hottest=1 -o want.bin
    profkit merge app.txt --keep-hottest=1 -o got.bin 2>&-
    cmp want.bin got.bin
}

@test "the command line overrides a recipe, also to false" {
    save r.yaml 'inputs: [app.txt]' 'text: true' 'drop-folded: 2'
    profkit merge app.txt -o want.afdo
    quietly profkit merge --recipe=r.yaml --text=false --drop-folded=false -o got.afdo
    cmp want.afdo got.afdo
}

@test "show prints the format that was asked for" {
    write_inputs
    profkit show --format=json --all-functions a.txt | json 'd["functions"][0]["name"]' | is keep
}

@test "BOLT's profiles are normalised, and a filter tells its share of them" {
    write_inputs
    warns 'kept 1 function.* 30.0% of' profkit filter -v --function=parse 0.fdata -o out.fdata
    save big.fdata '1 main 1c 1 parse 0 0 1000'
    save small.fdata '1 main 2c 1 lex 0 0 10'
    profkit merge --normalize big.fdata small.fdata | awk '{ print $NF }' | is 505 505
}

@test "names come from a text profile whose first line is long" {
    { printf 'f%.0s' {1..5000} && printf ':10:1\n 1: 10\n' && cat app.txt; } >long.txt
    profkit merge --use-md5 app.txt -o md5.afdo
    profkit merge --names-from=long.txt md5.afdo | diff - <(profkit merge app.txt)
}

@test "long names are demangled, and names that would expand without bound are not" {
    save long.txt "_Z1f$(printf '8Type%04d' {0..299}):100:1" ' 1: 100'
    profkit export --demangle long.txt | cut -c1-20 | is 'f(Type0000, Type0001'
    name=_Z1f1A1BIS_S_E
    for id in {1..9} {A..Y}; do name+=S0_IS${id}_S${id}_E; done
    save doubling.txt "$name:5:1" ' 1: 5'
    profkit export --demangle doubling.txt | is "$name 5"
}

@test "an output's ending names its format, or is refused" {
    for name in out.fdata out.preagg; do fails 2 "$name" profkit merge app.txt -o $name; done
    profkit merge app.txt -o out.gcov
    profkit merge --gcc app.txt -o want
    cmp want out.gcov
    fails 2 'ctx.gcov' profkit merge ctx.txt -o ctx.gcov
}

@test "a folder stands for the files below it, with its weight" {
    mkdir -p in/deeper empty
    cp app.txt in/a
    cp app.txt in/deeper/b
    profkit merge in | diff - <(profkit merge --weighted-input=2,app.txt)
    profkit merge --weighted-input=3,in | diff - <(profkit merge --weighted-input=6,app.txt)
    fails 1 'empty: is a directory' profkit merge in empty
    need parallel
    profkit-fleet --fan-in=2 in app.txt | diff - <(profkit merge --weighted-input=3,app.txt)
}

@test "named pipes that one program writes in turn are read in turn" {
    mkfifo one two
    many 1 20000 >large.txt
    { cat large.txt >one && cat large.txt >two; } 3>&- &
    timeout 60 profkit merge -j1 one two | diff - <(profkit merge --weighted-input=2,large.txt)
}
