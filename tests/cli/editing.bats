#!/usr/bin/env bats
# The steps between loading and writing.

load core

@test "remapping keeps contexts and checksums" {
    save a.txt '[m:1 @ f]:20:1' ' 1: 20' ' !CFGChecksum: 5' '[n:1 @ f]:10:1' ' 1: 10' ' !CFGChecksum: 5'
    save map 'f g'
    profkit merge --remapping-file=map a.txt |
        is '[m:1 @ g]:20:1' ' 1: 20' ' !CFGChecksum: 5' '[n:1 @ g]:10:1' ' 1: 10' ' !CFGChecksum: 5'
}

@test "remapping takes one step, sums collisions, and comes before patterns" {
    save a.txt 'a:4:1' ' 1: 4 a:1 c:2' 'b:2:1' ' 1: 2' 'c:1:1' ' 1: 1'
    save map '# old new' 'a b' 'c b' 'b d' 'a x'
    profkit merge --remapping-file=map --function=b a.txt | is 'b:5:2' ' 1: 5 b:3'
    save map 'a b' 'lonely'
    fails 1 'map:2' profkit merge --remapping-file=map a.txt
}

@test "flattening turns inlinees into calls" {
    save a.txt 'f:30:1' ' 1: 10' ' 2: g:20' '  1: 5' '  2: 15'
    profkit merge --convert-sample-profile-layout=flat a.txt |
        is 'g:20:5' ' 1: 5' ' 2: 15' 'f:15:10' ' 1: 10' ' 2: 5 g:5'
}

@test "flattening sums contexts by their last frame" {
    profkit merge --convert-sample-profile-layout=flat ctx.txt | headers |
        is 'foo:400:40' 'main:400:1' 'bar:200:20'
}

@test "nesting turns contexts into inlinees" {
    profkit merge --convert-sample-profile-layout=nest ctx.txt |
        is 'main:870:1' ' 2: 370' ' 2: foo:500' '  1: 300' '  3.1: bar:200' '   1: 200' \
            'foo:100:10' ' 1: 100'
}

@test "merged base profiles repeat each nested context" {
    save a.txt '[m]:10:1' ' 1: 10' '[m:2 @ a]:3:3' ' 1: 3'
    profkit merge --convert-sample-profile-layout=nest --generate-merged-base-profiles a.txt |
        is 'm:13:1' ' 1: 10' ' 2: a:3' '  1: 3' '  !Attributes: 4' 'a:3:3' ' 1: 3'
}

@test "cold contexts are trimmed, merged, or both" {
    save a.txt '[h]:100:1' ' 1: 100' '[a:1 @ b:1 @ f]:6:1' ' 1: 6' '[c:1 @ b:1 @ f]:5:1' ' 1: 5' \
        '[a:1 @ g]:2:1' ' 1: 2'
    cold() { profkit merge --profile-summary-cold-count=10 "$@" a.txt | headers; }
    cold --sample-trim-cold-context | is '[h]:100:1'
    cold --sample-merge-cold-context | is '[h]:100:1' '[f]:11:2' '[g]:2:1'
    cold --sample-merge-cold-context --sample-trim-cold-context | is '[h]:100:1' '[f]:11:2'
    cold --sample-merge-cold-context --sample-frame-depth-for-cold-context=2 |
        is '[h]:100:1' '[b:1 @ f]:11:2' '[a:1 @ g]:2:1'
    profkit merge --sample-trim-cold-context --profile-summary-cutoff-cold=500000 a.txt | headers |
        is '[h]:100:1'
}

@test "the size limit keeps as much as fits" {
    many 10 29 >many.txt
    profkit merge --output-size-limit=160 many.txt | cmp - <(many 20 29 | profkit merge -)
    fails 1 'limit|fit' profkit merge --output-size-limit=5 many.txt
}

@test "the size limit holds for binary output" {
    many 1 500 >many.txt
    profkit merge --output-size-limit=2000 many.txt -o out
    test "$(wc -c <out)" -le 2000
    kept=$(profkit merge out | grep -c '^f')
    profkit merge --keep-hottest=$((kept + 1)) many.txt -o larger
    test "$(wc -c <larger)" -gt 2000
}

@test "a compressed output fits its limit, and nearly fills it" {
    many 1 30000 >many.txt
    for limit in 3000 40000 100000; do
        profkit merge --compress-all-sections --output-size-limit=$limit many.txt -o out
        test "$(wc -c <out)" -le $limit
        test "$(wc -c <out)" -ge $((limit * 99 / 100))
        profkit merge out | cmp - <(profkit merge --keep-hottest="$(profkit merge out | grep -c '^f')" many.txt)
    done
}

@test "keep the hottest, ties together" {
    save a.txt 'main:1000:1' 'foobar:90:9' 'bar:70:7' 'foo:70:5'
    profkit filter --keep-hottest=3 a.txt | is 'main:1000:1' 'foobar:90:9'
    profkit filter --keep-hottest=4 a.txt | cmp - a.txt
    profkit filter --keep-hottest=1 --no-function=main a.txt | is 'foobar:90:9'
}

@test "drop the targets of indirect calls" {
    save a.txt 'main:1000:1' ' 1: 250 baz:100 qux:50' ' 2: 150 baz:150' ' 3: foo:600' '  1: 600 a:1 b:1'
    profkit filter --function=main --drop-indirect-targets a.txt |
        is 'main:1000:1' ' 1: 250' ' 2: 150 baz:150' ' 3: foo:600' '  1: 600'
}

@test "drop folded functions, and say so" {
    save a.txt 'a:9:1' ' 1: 9' 'b:9:1' ' 1: 9' 'c:9:1' ' 1: 9' 'd:9:1' ' 2: 9' 'e:8:1' ' 1: 8'
    warns '3 of 5 functions' profkit filter --drop-folded=3 a.txt | headers | is 'd:9:1' 'e:8:1'
    profkit filter --drop-folded=4 a.txt | cmp - a.txt
}

@test "a hundred copies count as folded by default" {
    printf 'f%d:9:1\n 1: 9\n' {1..99} | cat - app.txt >a.txt
    profkit filter --drop-folded a.txt | headers | wc -l | is 103
    printf 'f100:9:1\n 1: 9\n' >>a.txt
    profkit filter --drop-folded a.txt | cmp - app.txt
}

@test "normalised weights give each input its share, whatever its length" {
    save long.txt 'f:9000:90' ' 1: 9000'
    save short.txt 'g:1000:10' ' 1: 1000'
    profkit merge --normalize --weighted-input=0.25,long.txt --weighted-input=0.75,short.txt |
        is 'g:7500:75' ' 1: 7500' 'f:2500:25' ' 1: 2500'
    profkit merge --normalize <(cat long.txt) - <short.txt | headers | is 'f:5000:50' 'g:5000:50'
}

@test "normalising counts whole inputs, and only those that load" {
    save a.txt 'f:600:0' ' 1: 600' 'x:300:0' ' 1: 300'
    save b.txt 'g:100:0' ' 1: 100'
    save bad.txt 'h:5000:0' ' oops'
    profkit merge a.txt -o a.afdo
    profkit merge --normalize --failure-mode=all --no-function=x a.afdo bad.txt b.txt | headers |
        is 'g:500:0' 'f:333:0'
}

@test "names come back to an MD5 profile" {
    profkit merge --use-md5 app.txt -o app.md5
    save names main foo bar foobar baz qux unrelated
    profkit merge --names-from=names app.md5 | cmp - app.txt
    profkit merge --names-from=app.txt app.md5 | cmp - app.txt
    profkit merge --names-from=names app.md5 -o got
    profkit merge app.txt -o want
    cmp got want
    profkit merge --names-from=names --use-md5 app.md5 -o got
    cmp got app.md5
    profkit filter --names-from=names --function='"^foob"' app.md5 | headers | is 'foobar:90:9'
}

@test "names that stay unknown are counted, and keep the output hashed" {
    profkit merge --use-md5 app.txt -o app.md5
    save names main foo bar foobar
    warns '\<2\>.*unknown' profkit merge --names-from=names app.md5 -o out
    sections out | grep md5
}

@test "names come from an ELF symbol table" {
    need_binaries
    need cc
    printf 'void %s(void) {}\n' foo bar foobar baz qux >a.c
    echo 'int main(void) { return 0; }' >>a.c
    cc a.c -o program
    profkit merge --use-md5 app.txt -o app.md5
    profkit merge --names-from=program app.md5 | cmp - app.txt
}

@test "verbose tells what each step removed" {
    warns '2 of 4 functions.*9\.9[0-9]*%' profkit filter --verbose --keep-hottest=2 app.txt # 120 of 1,210
}

@test "remapping to a hash makes an MD5 profile" {
    save map 'foo 6'
    profkit merge --remapping-file=map app.txt -o out
    sections out | grep md5
}
