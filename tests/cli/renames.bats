#!/usr/bin/env bats
# Comparing across a change of toolchain, and what else the gates of diff see.

load core

setup() {
    enter_test
    save old.txt _ZNK4http6Server4sizeB8nn180000Ev:100:1 ' 1: 60 _ZN3app3run17h0123456789abcdefE:9' \
        ' 2: _ZNSt3__14moveIiEEvT_:40' '  1: 40' _RNvMCs1TFhN6kuCIQ_3appNtB2_3Row3get:50:1 ' 1: 50' \
        f.__uniq.1:20:1 ' 1: 20' same:10:1 ' 1: 10'
    sed 's/nn180000/nn200000/; s/4moveI/4moveB8nn200000I/; s/Cs1TFhN6kuCIQ_/Cs7_/; s/h0123/h9999/
        s/uniq.1/uniq.2/' old.txt >new.txt
}

@test "a new ABI tag, suffix or crate hash does not make a function vanish" {
    quietly profkit diff --min-similarity=100 --max-change=0 old.txt new.txt >report
    contains 'Names changed only in .*: 5$' report
    contains 'Renamed: 3 functions' report
    grep -A1 'f.__uniq.2$' report | contains 'was  f.__uniq.1$'
    profkit diff --format=json old.txt new.txt | json '*[f["old_name"] for f in d["renamed"]][2:], d["counts"]["vanished"]' |
        is 'f.__uniq.1 0'
    fails 3 'similarity is 5.556%' profkit diff --ignore-suffixes=false --min-similarity=99 old.txt new.txt
    for name in f.__uniq.{1,2}; do
        quietly profkit diff --format=json --function="$name" old.txt new.txt | json 'd["old"]["samples"]' | is 20
    done
    sed -i 's/ 1: 20/ 1: 200/' new.txt
    profkit diff old.txt new.txt | contains '+.*  f.__uniq.2 (renamed)$'
}

@test "overlap and export follow the same renames, and the stand-in none" {
    quietly profkit overlap --function=uniq old.txt new.txt >report
    contains 'profile similarity: 100.000%' report
    contains 'renamed functions: 3' report
    contains ' f.__uniq.2 (renamed)$' report
    stand_in overlap old.txt new.txt | contains 'profile similarity: 5.556%'
    profkit export --format=folded --base=old.txt new.txt | awk '$(NF - 1) == $NF' | wc -l | is 5
    profkit export --format=folded --base=old.txt --ignore-suffixes=false new.txt | wc -l | is 9
}

@test "a context is followed through all its frames" {
    save old.txt '[a.llvm.1:1 @ b]:9:1' ' 1: 9' '[b]:1:1' ' 1: 1'
    sed 's/llvm.1/llvm.2/' old.txt >new.txt
    profkit diff --min-similarity=100 --format=tsv old.txt new.txt | cut -f1-3 | tail -n +2 |
        is $'renamed\t[a.llvm.2:1 @ b]\t[a.llvm.1:1 @ b]'
}

@test "only vanished names are paired with new ones, unless suffixes are ignored" {
    counts() { profkit diff --format=json "$@" | json '*(d["counts"][k] for k in ("renamed", "vanished", "appeared"))'; }
    printf 'f.__uniq.%d:5:1\n 1: 5\n' 1 2 >old.txt
    printf 'f.__uniq.%d:5:1\n 1: 5\n' 1 >fewer.txt
    printf 'f.__uniq.%d:5:1\n 1: 5\n' 1 3 >one.txt
    printf 'f.__uniq.%d:5:1\n 1: 5\n' 3 4 >both.txt
    counts old.txt fewer.txt | is '0 1 0'
    counts old.txt one.txt | is '1 0 0'
    counts --min-similarity=100 old.txt both.txt | is '1 0 0'
    counts --ignore-suffixes --min-similarity=100 old.txt fewer.txt | is '1 0 0'
}

@test "namesakes with different checksums can be compared" {
    printf 'f.llvm.%d:5:1\n 1: 5\n !CFGChecksum: %d\n' 1 7 2 8 >old.txt
    sed 's/llvm./llvm.9/' old.txt >new.txt
    quietly profkit diff --min-similarity=100 --format=json old.txt new.txt | json 'd["old"]["samples"]' | is 10
}

@test "instrumentation profiles are followed too" {
    save old.proftext :ir 'a.cc;_Z1fB3onev' 1 1 9 main 2 1 5 1 0 1 1 'a.cc;_Z1fB3onev:4' 'b.cc;g' 3 1 1
    sed 's/B3one/B3two/; s/b.cc/c.cc/' old.proftext >new.proftext
    profkit diff --format=json old.proftext new.proftext |
        json 'd["renamed"][0]["old_name"], d["target_similarity"], d["vanished"][0]["name"]' |
        is 'a.cc;_Z1fB3onev 100.0 b.cc;g'
    profkit overlap --function=_Z1f old.proftext new.proftext >report
    contains 'functions renamed: 1' report
    contains 'B3twov (renamed)' report
    contains 'Edge profile overlap: 93.333%' report
    save old.proftext :ir f.llvm.1 1 1 9 f.llvm.2 1 1 1 f.llvm.3 2 1 5
    save new.proftext :ir f.llvm.6 2 1 5 f.llvm.5 1 1 2 f.llvm.4 1 1 8
    profkit diff --min-similarity=100 old.proftext new.proftext
    profkit overlap old.proftext new.proftext | contains 'Edge profile overlap: 100.000%'
}

@test "either gate stops a candidate that lost a flag or its symbol list" {
    save symbols cold
    for option in --profile-isfs --gen-partial-profile --prof-sym-list=symbols; do
        profkit merge $option old.txt -o full.afdo
        for gate in --min-similarity=0 --max-change=100; do
            fails 3 'old.txt has lost the (flag (fs-disc|partial)|symbol list)' profkit diff $gate full.afdo old.txt
            quietly profkit diff $gate old.txt full.afdo
        done
        profkit diff full.afdo old.txt | contains -E '^(Flag|Symbol list) removed'
    done
    profkit merge --use-md5 old.txt -o md5.afdo
    quietly profkit diff --min-similarity=100 md5.afdo old.txt
    save a.proftext :ir :entry_first f 1 1 9
    fails 3 'lost the flag' profkit diff --max-change=100 a.proftext <(grep -v entry_first a.proftext)
}

@test "--min-similarity holds for call targets too" {
    save old.txt 'f:100:1' ' 1: 100 a:75 b:25'
    save none.txt 'f:100:1' ' 1: 100'
    save other.txt 'f:100:1' ' 1: 100 a:500 c:500'
    fails 3 'call targets is 0.000%' profkit diff --min-similarity=1 old.txt none.txt
    fails 3 'call targets is 50.000%' profkit diff --min-similarity=51 old.txt other.txt
    quietly profkit diff --min-similarity=50 old.txt other.txt
    quietly profkit diff --min-similarity=100 none.txt old.txt
    quietly profkit diff --min-similarity=100 --no-function='" @@ "' old.txt other.txt
}
