#!/usr/bin/env bats
# profkit llvm-profdata, against the real one.

load core

# prints_alike COMMAND ARGUMENT...: LLVM 22 has lost the summary's "internal block" count.
prints_alike() {
    llvm "$@" | sed '/internal block/d' >want
    stand_in "$@" | sed '/internal block/d' | diff -u want -
}

writes_alike() {
    llvm merge "$@" -o want
    stand_in merge "$@" -o got
    cmp want got
}

@test "a link named llvm-profdata takes its command line" {
    need llvm-profdata-22
    ln -s "$(command -v profkit)" llvm-profdata-99
    llvm merge -text -function=foo '-no-function=bar$' app.txt >want
    ./llvm-profdata-99 merge -sample -text -function=foo '-no-function=bar$' app.txt | cmp - want
    ./llvm-profdata-99 merge --sample app.txt -o out.txt
    llvm merge app.txt -o want
    cmp out.txt want
}

@test "merge writes the same bytes" {
    need llvm-profdata-22
    save symbols b a
    save map 'foo bar'
    save list '3,app.txt'
    for option in --text --binary --extbinary --use-md5 --split-layout --gen-partial-profile \
        --profile-isfs --prof-sym-list=symbols --remapping-file=map --input-files=list \
        --weighted-input=2,app.txt --convert-sample-profile-layout=flat --num-threads=2 \
        --extbinary-write-vtable-type-prof --output-size-limit=100000 --function='^(foo|bar)$'; do
        writes_alike "$option" app.txt
    done
    writes_alike --text --split-layout app.txt
}

@test "merge edits contexts in the same way" {
    need llvm-profdata-22
    for option in --convert-sample-profile-layout={nest,flat} --sample-{trim,merge}-cold-context \
        --function='^main:2 @ foo$' --no-function=run; do
        writes_alike --text --profile-summary-cold-count=250 "$option" ctx.txt
    done
    writes_alike --text --convert-sample-profile-layout=nest --generate-merged-base-profiles ctx.txt
}

@test "each reads what the other compressed" {
    need llvm-profdata-22
    llvm merge --compress-all-sections ctx.txt -o theirs
    profkit merge theirs | cmp - ctx.txt
    stand_in merge --compress-all-sections ctx.txt -o ours
    llvm merge --text ours | cmp - ctx.txt
}

# bats test_tags=threads
@test "a section that was deflated in many chunks is one stream to llvm-profdata" {
    need llvm-profdata-22
    many 1 400000 | profkit merge - >big.txt
    stand_in merge -j 1 --compress-all-sections big.txt -o one
    stand_in merge -j 3 --compress-all-sections big.txt -o three
    cmp one three
    llvm merge --text three | cmp - big.txt
}

@test "show prints the same" {
    need llvm-profdata-22
    save symbols b a
    llvm merge --prof-sym-list=symbols app.txt -o app.afdo
    for option in --all-functions --function=main --hot-func-list --topn=2 --detailed-summary \
        --show-format=json --show-sec-info-only --show-prof-sym-list; do
        prints_alike show "$option" app.afdo
    done
    prints_alike show app.txt
    prints_alike show --hot-func-list --detailed-summary ctx.txt
}

@test "show prints checksums, vtables and hashes in the same way" {
    need llvm-profdata-22
    save a.txt 'f:9:1' ' 1: 4 g:4' ' 1: vtables v:1 w:3' ' 2: g:5' '  1: 5' '  !CFGChecksum: 8' ' !CFGChecksum: 7'
    prints_alike show a.txt
    llvm merge --use-md5 app.txt -o app.md5
    prints_alike show app.md5
    prints_alike show --function=main app.md5
}

@test "overlap prints the same" {
    need llvm-profdata-22
    sed 's/ 1: 100/ 1: 900/; s/^foobar/other/' app.txt >new.txt
    prints_alike overlap app.txt app.txt
    prints_alike overlap app.txt new.txt
    prints_alike overlap --function=ma app.txt new.txt
    prints_alike overlap --similarity-cutoff=900000 app.txt new.txt
    prints_alike overlap --value-cutoff=500 app.txt new.txt
}

@test "overlap sees through MD5" {
    profkit merge --use-md5 app.txt -o app.md5
    profkit overlap app.txt app.md5 | grep 'Whole program profile similarity: 100.000%'
}

@test "response files" {
    cp app.txt 'a b.txt'
    save inner "'a b.txt'"
    save outer '-sample -text' '"a b.txt" a\ b.txt @inner'
    profkit llvm-profdata merge @outer -function='^foo$' | is 'foo:150:15' ' 1: 150'
    save loop @loop
    fails 1 loop profkit llvm-profdata merge @loop
}

@test "the defaults are llvm-profdata's" {
    save old.txt 'f:100:1' ' 1: 100' ' !CFGChecksum: 1'
    save new.txt 'f:9000:9' ' 1: 9000' ' !CFGChecksum: 2'
    stand_in merge --text old.txt new.txt | cmp - old.txt
    stand_in merge --text --function=nosuch app.txt -o empty
    test -e empty -a ! -s empty
    fails 1 nosuch stand_in merge --nosuch app.txt
    fails 1 weight stand_in merge --weighted-input=0.5,app.txt -o out
}

@test "a profile of another kind than the one asked for is refused" {
    fails 1 '--instr rules out' profkit llvm-profdata merge --instr app.txt -o out
    fails 1 'not supported' stand_in show --memory app.txt
    fails 1 'a sample profile, which this command does not take' profkit llvm-profdata order app.txt
    save a.proftext :ir f 1 1 5
    fails 1 '--sample rules out' stand_in merge a.proftext -o out
}

@test "the native commands take llvm-profdata's options" {
    profkit merge --sample --text --num-threads=2 app.txt | cmp - app.txt
    stand_in show --hot-func-list app.txt | tail -n 4 >want
    profkit show --sample --hot-func-list app.txt | tail -n 4 | cmp - want
}
