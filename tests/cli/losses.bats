#!/usr/bin/env bats
# Under default options a command gives a right result or fails; see profkit-losses(7).

load core

# refuses KIND COMMAND...: two lines name the loss and the ways out, of which the last one works.
refuses() {
    rm -f out out.*
    fails 1 "nothing was written: .+; or accept the loss with --allow-loss=$1\$" "${@:2}"
    wc -l <.stderr | is 2
    test -z "$(find . -name 'out' -o -name 'out.*')"
    warns . "${@:2}" --allow-loss="$1"
}

# section_of FUNCTION PROFILE [OPTION...]: where clang puts a function of hot.c.
section_of() {
    clang-22 -O2 -gline-tables-only -ffunction-sections -fprofile-sample-use="$2" "${@:3}" -S hot.c -o - |
        sed -n "s/.*\.section.\(\.text[a-z.]*\)\.$1[,.].*/\1/p"
}

@test "totals and flags are accounted for through random edits, formats and pipes" {
    "$BATS_TEST_DIRNAME/balance-losses" 1 100 | tail -n 5
}

@test "a hot function that an edit removes is not compiled as one that never ran" {
    need clang-22
    save hot.c 'volatile long sink;' 'void work(long n) {' '  sink += n;' '}' \
        'void rest(long n) {' '  sink ^= n;' '}' 'void idle(void) { sink = 0; }'
    save hot.txt work:200000:100000 ' 1: 100000' ' 2: 100000' rest:400000:200000 ' 1: 200000' ' 2: 200000'
    save symbols work rest idle
    profkit merge hot.txt --prof-sym-list=symbols -o all.afdo
    section_of work all.afdo | is .text.hot
    for edit in --no-function=work --keep-hottest=1; do
        profkit filter $edit all.afdo -o cut.afdo
        section_of work cut.afdo | is .text
        section_of idle cut.afdo | is .text.unlikely
    done
}

@test "hashed names with uniq suffixes still apply after a pipe" {
    need clang-22
    save hot.c 'volatile long sink;' 'static __attribute__((noinline)) void work(long n) {' \
        '  sink += n;' '}' 'void entry(long n) { work(n); }'
    name=$(clang-22 -funique-internal-linkage-names -S hot.c -o - | sed -n 's/^\(_ZL4workl[^:]*\):.*/\1/p')
    save hot.txt "$name:200000:100000" ' 1: 100000' ' 2: 100000'
    profkit merge --use-md5 hot.txt -o md5.afdo
    profkit merge md5.afdo | profkit filter - -o piped.afdo
    section_of _ZL4workl piped.afdo -funique-internal-linkage-names | is .text.hot
}

@test "text carries flags and the symbol list, which LLVM skips" {
    save symbols never_ran 'nor this'
    profkit merge --prof-sym-list=symbols --gen-partial-profile --profile-isfs app.txt -o in.afdo
    profkit merge in.afdo | profkit merge - | profkit merge - -o out.afdo
    cmp in.afdo out.afdo
    stand_in merge --text in.afdo | cmp - app.txt
    profkit merge in.afdo -o out.txt
    need llvm-profdata-22
    llvm merge --text out.txt | cmp - app.txt
}

@test "comments survive an editor's line ends, and an unknown flag is refused" {
    save symbols never_ran
    profkit merge --prof-sym-list=symbols --profile-isfs app.txt -o want.txt
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' want.txt; } | profkit merge - | cmp - want.txt
    sed 's/fs-discriminators/& newer/' want.txt >newer.txt
    fails 1 'newer.txt:1: .*unknown flag' profkit merge newer.txt
    { echo '# profkit: wrote this' && cat app.txt; } | profkit merge - | cmp - app.txt
}

@test "a redirection gets text only if that tells the compiler everything, or was asked for" {
    profkit merge --profile-isfs app.txt -o fs.afdo
    fails 1 "-o FILE in place of '>'" profkit filter fs.afdo >redirected
    test ! -s redirected
    profkit filter --text fs.afdo >redirected
    grep -x '# profkit: flags fs-discriminators' redirected
    quietly profkit filter app.txt >redirected
    cmp redirected app.txt
}

@test "a format that would change what the compiler does is refused" {
    profkit merge --profile-isfs app.txt -o fs.afdo
    refuses flags profkit merge --binary fs.afdo -o out
    profkit merge --use-md5 app.txt -o md5.afdo
    refuses md5-names profkit merge md5.afdo -o out.gcov
    quietly profkit merge md5.afdo --names-from=app.txt --binary -o out
    fails 2 'use-md5 does not work on text' profkit merge --use-md5 app.txt -o out.txt
}

@test "checksums of different builds need a choice, unless the loser has no counts" {
    save a.txt 'f:100:1' ' 1: 100' ' !CFGChecksum: 1' 'g:5:1' ' 1: 5' ' !CFGChecksum: 7'
    save b.txt 'f:900:1' ' 1: 900' ' !CFGChecksum: 2'
    save idle.txt 'f:0:0' ' 1: 0' ' !CFGChecksum: 3'
    refuses checksums profkit merge a.txt b.txt -o out
    quietly profkit merge idle.txt b.txt | cmp - b.txt
    quietly profkit merge --no-function=f a.txt b.txt | headers | is g:5:1
    stand_in merge --text a.txt b.txt | cmp - a.txt
}

@test "flow-sensitive discriminators do not mix with others unasked" {
    printf 'f:30:1\n 1.1: 10\n 1.257: 20\n' | profkit merge --profile-isfs - -o fs.afdo
    save plain.txt f:5:1 ' 1.1: 5'
    refuses fs-mix profkit merge fs.afdo plain.txt -o out
    quietly profkit merge --profile-isfs fs.afdo plain.txt | grep -v '^#' | is f:35:2 ' 1.1: 15' ' 1.257: 20'
    quietly profkit merge --fs-discriminator-pass=Base fs.afdo plain.txt | grep -v '^#' | is f:35:2 ' 1.1: 35'
}

@test "fractions are rounded once, after the sum" {
    save a.txt f:1001:1 ' 1: 1 g:1' ' 2: 1000'
    save a.proftext :ir f 1 2 1 1000
    save a.fdata '1 f 1 1 g 0 0 1'
    for input in a.txt a.proftext a.fdata; do
        printf "0.125,$input%.0s\n" {1..8} >list
        quietly profkit merge -f list | cmp - <(profkit merge $input)
    done
    warns 'rounded 3 counts to 0' profkit merge --weighted-input=0.3,a.txt
    fails 1 'empty' profkit merge --weighted-input=0.00001,a.txt -o out
}

@test "counters from which llvm-cov subtracts take no fraction" {
    save front.proftext :fe f 1 3 2 1 1
    save byte.proftext :ir :single_byte_coverage f 1 1 1
    refuses coverage-weights profkit merge --weighted-input=1.5,front.proftext -o out
    refuses coverage-weights profkit merge --weighted-input=0.6,byte.proftext -o out
    quietly profkit merge --weighted-input=3,front.proftext | tail -n 4 | is 6 3 3 ''
}

@test "an input that is replaced between the readings of --normalize is an error" {
    save a.txt a:10:1 ' 1: 10'
    save new.txt a:1000000:1 ' 1: 1000000'
    mkfifo slow
    # With one thread, a.txt has been read when the FIFO is opened.
    (exec >slow && mv new.txt a.txt && many 10 10) 3>&- &
    if profkit merge -j1 --normalize a.txt slow -o out.txt 2>messages; then
        grep '^ 1:' out.txt | uniq | wc -l | is 1
    else
        grep 'a.txt.*changed' messages
    fi
}

@test "a retry does not add the output to itself" {
    mkdir up
    cp app.txt up
    profkit merge up -o up/all.afdo
    cp up/all.afdo first.afdo
    fails 2 'up/all.afdo' profkit merge up -o up/all.afdo
    save r.yaml 'inputs: [up/*]' 'output: up/all.afdo'
    fails 2 'up/all.afdo' profkit merge --recipe=r.yaml
    cmp first.afdo up/all.afdo
    profkit merge up/all.afdo app.txt -o up/all.afdo
    profkit merge up/all.afdo | cmp - <(profkit merge app.txt app.txt)
}

@test "a second recipe or file is refused, not dropped" {
    save cuts.yaml 'no-function: foo'
    save ship.yaml 'compress-all-sections: true'
    fails 2 'recipe' profkit merge --recipe=cuts.yaml --recipe=ship.yaml app.txt -o out
    fails 2 'output' profkit merge app.txt -o out -o other
}

@test "filter obeys an option that turns the input's compression off" {
    profkit merge --compress-all-sections app.txt -o small.afdo
    profkit filter --compress-all-sections=false small.afdo -o plain.afdo
    profkit merge --extbinary app.txt | cmp - plain.afdo
}

@test "a regular expression fails if some names are only hashes" {
    save named.txt foo2:10:1 ' 1: 10' keep:5:1 ' 1: 5'
    profkit filter --function=foo --use-md5 app.txt -o hashed.afdo
    fails 3 names-from profkit merge --no-function='"^foo"' named.txt hashed.afdo -o out
    profkit merge --no-function='"^foo"' --names-from=app.txt named.txt hashed.afdo | headers | is keep:5:1
    profkit merge --use-md5 app.txt -o md5.afdo
    quietly profkit filter --no-function='" @ "' md5.afdo -o out
}

@test "the sort that most inputs have wins, in any order" {
    save probes.txt f:9:1 ' 1: 9' ' !CFGChecksum: 2'
    profkit merge app.txt app.txt -o want
    for inputs in 'probes.txt app.txt app.txt' 'app.txt app.txt probes.txt'; do
        # shellcheck disable=SC2086 # a list
        warns 'skipped probes.txt' profkit merge --failure-mode=all $inputs -o got
        cmp got want
    done
    fails 1 'as many' profkit merge --failure-mode=all probes.txt app.txt -o got
}

@test "the sample of traces does not depend on the order of the inputs" {
    random-runs --temporal --runs=6 --units=0-3 run
    keep=--temporal-profile-trace-reservoir-size=3
    profkit merge $keep run[1-4].profraw -o a
    profkit merge $keep run[56].profraw -o b
    profkit merge $keep a b | cmp - <(profkit merge $keep b a)
}

@test "a name whose stored hash is damaged is summed by its name" {
    save in :ir main 1 1 5
    profkit merge in -o good
    python3 -c "
import hashlib
data = bytearray(open('good', 'rb').read())
data[data.index(hashlib.md5(b'main').digest()[:8]) + 4] ^= 1
open('bad', 'wb').write(data)"
    profkit merge good bad | cmp - <(profkit merge in in)
}

@test "--report tells what became of each input and what was lost, also after a failure" {
    save junk junk
    : >empty
    profkit merge --failure-mode=all --allow-empty --keep-hottest=3 --report=report app.txt junk empty -o out
    json '*(i["file"] + "=" + i["status"] for i in d["inputs"])' <report | is 'app.txt=used junk=skipped empty=empty'
    json '*(d["losses"][-1][k] for k in ("kind", "asked", "records", "total"))' <report | is 'trimming True 1 50'
    fails 1 junk:1 profkit merge --report=report junk app.txt -o out
    json 'd["status"], d["inputs"][0]["status"], d["inputs"][0]["cause"] != ""' <report | is '1 bad True'
    profkit merge --profile-isfs app.txt -o fs.afdo
    fails 1 . profkit merge --binary --report=report fs.afdo -o out
    json '*(d["losses"][0][k] for k in ("kind", "asked", "refused"))' <report | is 'flags False True'
}

@test "--allow-loss allows only the kinds that it names" {
    profkit merge --profile-isfs app.txt -o fs.afdo
    fails 1 'allow-loss=flags$' profkit merge --allow-loss=fs-mix --binary fs.afdo app.txt -o out
    profkit merge --allow-loss=fs-mix,flags --binary fs.afdo app.txt -o out
    profkit merge --allow-loss=all --binary fs.afdo app.txt | cmp - out
    fails 2 "did you mean 'flags'" profkit merge --allow-loss=flag app.txt
}

@test "the manual's table has each kind of loss" {
    diff <(sed -n 's/.*\[PK_LOSS_[A-Z0-9_]*\] = {\.name = "\([^"]*\)".*/\1/p' "$TOP/src/cli/loss_rules.c") \
        <(sed -n '/^\.Sh KINDS/,/^\.Sh [^K]/s/^\.It Cm \([a-z0-9-]*\) Ta.*/\1/p' "$TOP/man/profkit-losses.7")
}

@test "JSON lists every function unless it is asked for fewer" {
    many 1 40 >many.txt
    profkit show --format=json many.txt | json 'len(d["functions"])' | is 40
    profkit show --format=json --topn=3 many.txt | json 'len(d["functions"])' | is 3
}
