#!/usr/bin/env bats
# before.txt has 1,000 samples and is hot from 45; after.txt has 2,000 and is hot from 200.

load helpers

setup() {
    enter_test
    cp "$TOP"/tests/data/{before,after}.txt .
}

listed() {
    profkit overlap "$@" | awk 'rows { print $9 } /^Base weight/ { rows = 1 }'
}

# Rows of equal weight may come in any order.
like_llvm() {
    diff <(llvm-profdata-22 overlap --sample "$@" | sort) \
        <(profkit llvm-profdata overlap --sample "$@" | sort)
}

@test "the figures follow their definitions" {
    # main: 11/14 * 0.9 * 0.75; bar: 0.855 * 0.0775; rare: 0.81 * 0.1. Lesser 815, greater 2,185.
    quietly profkit overlap --function=ai before.txt after.txt | is \
        'Profile overlap information for base_profile: before.txt and test_profile: after.txt' \
        'Program level:' \
        '  Whole program profile similarity: 67.762%' \
        '  Whole program sample overlap: 37.300%' \
        '    percentage of samples unique in base profile: 4.500%' \
        '    percentage of samples unique in test profile: 10.000%' \
        '    total samples in base profile: 1000' \
        '    total samples in test profile: 2000' \
        '  Function overlap: 60.000%' \
        '    overlap functions: 3' \
        '    functions unique in base profile: 1' \
        '    functions unique in test profile: 1' \
        '  Hot-function overlap: 20.000%' \
        '    overlap hot functions: 1' \
        '    hot functions unique in base profile: 2' \
        '    hot functions unique in test profile: 2' \
        '  Hot-block overlap: 33.333%' \
        '    overlap hot blocks: 2' \
        '    hot blocks unique in base profile: 2' \
        '    hot blocks unique in test profile: 2' \
        'Function-level details:' \
        'Base weight    Test weight    Similarity   Overlap   Base unique   Test unique   Base samples   Test samples   Function name' \
        '80.00%         70.00%         70.71%       57.14%    0.00%         0.00%         800            1400           main'
}

@test "each option picks its rows, heaviest in the base first" {
    listed --function=r before.txt after.txt | is bar rare
    listed --similarity-cutoff=820000 before.txt after.txt | is main rare
    listed --value-cutoff=200 before.txt after.txt | is main rare fresh
    listed --value-cutoff=1000 --function=bar before.txt after.txt | is main bar
}

@test "overlap sees through MD5" {
    profkit merge --use-md5 before.txt -o before.md5
    profkit overlap before.txt before.md5 | contains 'profile similarity: 100.000%'
    diff <(profkit overlap --function=a before.txt after.txt | tail -n +2) \
        <(profkit overlap --function=a before.md5 after.txt | tail -n +2)
}

@test "the hot threshold can be set" {
    profkit overlap --profile-summary-hot-count=10 before.txt after.txt |
        grep -q 'overlap hot blocks: 3'
    profkit overlap --profile-summary-cutoff-hot=500000 before.txt after.txt |
        grep -q 'overlap hot blocks: 1'
    fails 2 'up to 999999' profkit overlap --profile-summary-cutoff-hot=1000000 before.txt after.txt
}

@test "a profile without samples is named" {
    printf 'f:0:0\n 1: 0\n' >zero.txt
    profkit overlap before.txt zero.txt | is 'Sum of sample counts for profile zero.txt is 0.'
    : >empty.txt
    fails 1 'empty.txt' profkit overlap empty.txt before.txt
    profkit overlap --allow-empty empty.txt before.txt |
        is 'Sum of sample counts for profile empty.txt is 0.'
}

@test "what cannot be compared is refused" {
    printf '[main:1 @ f]:5:1\n 1: 5\n' >contexts.txt
    printf 'f:5:1\n 1: 5\n !CFGChecksum: 7\n' >probes.txt
    fails 1 'contexts.txt, which has calling contexts, with before.txt' \
        profkit overlap before.txt contexts.txt
    fails 1 'probes.txt, which counts pseudo probes, with before.txt' \
        profkit overlap probes.txt before.txt
    fails 2 'two profiles' profkit overlap before.txt
    fails 1 '--instr rules out' profkit llvm-profdata overlap --instr before.txt after.txt
}

@test "the report is llvm-profdata's" {
    need llvm-profdata-22
    for kind in --functions=60 --contexts --probes; do
        random-profile "$kind" --seed=1 >a.txt
        random-profile "$kind" --seed=2 >b.txt
        llvm-profdata-22 merge --sample a.txt -o a.bin
        like_llvm -value-cutoff=0 a.txt b.txt
        like_llvm --similarity-cutoff=500000 --function=1 a.bin b.txt
        like_llvm --profile-summary-cutoff-hot=750000 --profile-summary-contextless=false a.txt b.txt
    done
}

# bats test_tags=threads
@test "the report is the same for any -j" {
    random-profile --functions=300 --seed=1 >a.txt
    random-profile --functions=300 --seed=2 >b.txt
    profkit overlap -j1 --value-cutoff=0 a.txt b.txt -o one
    profkit overlap -j4 --value-cutoff=0 a.txt b.txt | cmp - one
}
