#!/usr/bin/env bats
# What must hold for any profile, on seeded random ones. SEEDS='1 2 3 ...' tries more.

load core

setup_file() {
    local seed kind host options
    for seed in ${SEEDS:-1 2}; do
        for kind in plain probes contexts contexts-probes; do
            options=(--odd --program="$seed")
            [[ $kind != contexts* ]] || options+=(--contexts)
            [[ $kind != *probes ]] || options+=(--probes)
            mkdir "$BATS_FILE_TMPDIR/$kind.$seed"
            for host in 1 2 3; do
                "$BATS_TEST_DIRNAME/../../scripts/random-profile" "${options[@]}" --seed=$host \
                    >"$BATS_FILE_TMPDIR/$kind.$seed/$host.txt"
            done
        done
    done
}

# for_each KIND PROPERTY: calls PROPERTY with 1.txt, 2.txt and 3.txt, three runs of one program.
for_each() {
    local folder
    # shellcheck disable=SC2231 # KIND is a glob
    for folder in "$BATS_FILE_TMPDIR"/$1.*; do
        echo "with ${folder##*/}"
        cp "$folder"/*.txt .
        "$2"
    done
}

@test "each format gives back what it was given" {
    round_trip() {
        for option in --text --extbinary --compress-all-sections --split-layout --use-md5; do
            [[ $option != --split-layout || $(head -c 1 1.txt) != '[' ]] || continue
            profkit merge $option 1.txt -o a
            profkit merge --names-from=1.txt a | grep -v '!Flat' | cmp - 1.txt
        done
        profkit merge a -o hashed.txt
        profkit merge --names-from=1.txt hashed.txt | cmp - 1.txt
    }
    for_each '*' round_trip
    raw_round_trip() { profkit merge --binary 1.txt | profkit merge - | cmp - 1.txt; }
    for_each plain raw_round_trip
}

@test "gcov gives back what it was given" {
    random-profile --functions=100 >a.txt
    for version in 1 2 3 llvm; do
        profkit merge --gcc --gcov-version=$version a.txt | profkit merge - | cmp - a.txt
    done
}

@test "neither order, grouping nor format of the inputs matters" {
    any_order() {
        profkit merge 1.txt 2.txt 3.txt -o want
        profkit merge 3.txt 1.txt 2.txt -o got
        cmp got want
        profkit merge 3.txt 1.txt -o part
        profkit merge 2.txt part -o got
        cmp got want
        cat 2.txt 3.txt 1.txt | profkit merge - -o got
        cmp got want
    }
    for_each '*' any_order
}

@test "a weight is a repetition" {
    repetition() {
        profkit merge 1.txt 2.txt 1.txt 1.txt >want
        profkit merge --weighted-input=3,1.txt 2.txt | cmp - want
    }
    for_each '*' repetition
}

@test "what a pattern keeps and what it removes add up to the whole" {
    complement() {
        profkit merge 1.txt -o whole
        profkit filter --function='"lib[0-3]"' whole -o kept
        profkit filter --no-function='"lib[0-3]"' whole -o rest
        profkit merge kept rest | cmp - 1.txt
    }
    for_each '*' complement
}

@test "merging equals llvm-profdata's" {
    need llvm-profdata-22
    same_content() {
        # LLVM cuts a frame at its first colon.
        sed -i 's/ns::g/ns_g/g' 1.txt 2.txt 3.txt
        llvm merge --text 1.txt --weighted-input=3,2.txt 3.txt >want
        profkit merge 1.txt --weighted-input=3,2.txt 3.txt -o ours
        llvm merge --text ours | cmp - want
        llvm merge want -o theirs
        profkit merge theirs | cmp - want
    }
    for_each '*' same_content
    same_bytes() {
        for option in --binary --extbinary --split-layout; do
            llvm merge $option 1.txt 2.txt -o want
            profkit merge $option 1.txt 2.txt -o got
            cmp got want
        done
    }
    for_each plain same_bytes
}

@test "flattening equals llvm-profdata's" {
    need llvm-profdata-22
    same_flat() {
        sed -i 's/ns::g/ns_g/g' 1.txt
        llvm merge --text --convert-sample-profile-layout=flat 1.txt >want
        profkit merge --convert-sample-profile-layout=flat 1.txt | cmp - want
    }
    for_each '*' same_flat
}

# bats test_tags=threads
@test "with random edits, neither order, threads, format nor pipes change a byte" {
    for seed in ${SEEDS:-1 2}; do "$BATS_TEST_DIRNAME/any-way" "$seed" "$seed"; done
}

# Large enough for reading, merging, sorting and writing to be shared out.
# bats test_tags=threads
@test "the number of threads changes no byte" {
    for kind in --odd '--contexts --probes'; do
        # shellcheck disable=SC2086 # several options
        random-profile $kind --functions=150 >small.txt
        for copy in {10..49}; do sed "s/_ZN/_ZN3x$copy/g" small.txt; done >big.txt
        profkit merge big.txt -o big.afdo
        for option in --text --compress-all-sections --use-md5 --convert-sample-profile-layout=flat \
            --convert-sample-profile-layout=nest '--no-function="lib1.* @ .*lib2"'; do
            profkit merge -j1 "$option" big.txt big.afdo small.txt -o want
            profkit merge -j5 "$option" big.txt big.afdo small.txt -o got
            cmp got want
        done
        for command in 'show --detail --format='{text,json,yaml,tsv} 'diff --detail --format=json small.txt' \
            'export --format='{html,pprof} 'llvm-profdata show --sample --'{json,hot-func-list} \
            'merge --output-size-limit=50000 --compress-all-sections='{true,false}; do
            read -ra words <<<"$command"
            profkit "${words[@]}" -j 1 big.afdo -o want
            profkit "${words[@]}" -j 3 big.afdo -o got
            cmp got want
        done
    done
}

# bats test_tags=threads
@test "the number of threads changes no message" {
    many 1 200000 | sed '150001s/:/ /g; 350001s/:/ /g' >bad.txt
    fails 1 'bad.txt:150001:' profkit merge -j1 bad.txt
    fails 1 'bad.txt:150001:' profkit merge -j5 bad.txt
    for i in {1..40}; do if ((i % 3)); then cp app.txt "in$i"; else save "in$i" broken; fi; done
    profkit merge -j1 --failure-mode=all in* >want 2>&1
    profkit merge -j5 --failure-mode=all in* 2>&1 | cmp - want
}
