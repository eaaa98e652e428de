#!/usr/bin/env bats
# What guards and sizes a profile that is about to ship.

load core

totals() {
    headers | awk -F: '{ sum += $(NF - 1) } END { print sum }'
}

@test "--scale-to makes the totals sum to a number exactly" {
    profkit merge --scale-to=12100 app.txt | diff - <(profkit merge --weighted-input=10,app.txt)
    many 1 300 >many.txt
    for total in 1 1000 45151 1000000007; do
        profkit merge --scale-to=$total many.txt | totals | is $total
    done
    # Dividing by 10 rounds the counts 1 to 4 to nothing.
    warns 'to 0, and with them 0.022%' profkit merge --scale-to=4515 many.txt
    save zero.txt f:0:0
    fails 1 'all 0' profkit merge --scale-to=5 zero.txt
}

@test "the shards of a scaled profile add up to it" {
    many 1 300 | profkit merge - -o many.afdo
    for shard in 1 2; do profkit merge --scale-to=99999 --shard=$shard/2 many.afdo -o $shard.afdo; done
    profkit merge 1.afdo 2.afdo | diff - <(profkit merge --scale-to=99999 many.afdo)
}

@test "--drop-empty-inlinees removes only what has no count at all" {
    save a.txt main:9:1 ' 1: 0' ' 2: empty:0' '  1: 0 f:0' '  2: deeper:0' ' 3: counted:0' '  1: 1' \
        ' 4: calling:0' '  1: 0 f:1' ' 5: weighty:3' '  1: hollow:0' unsampled:0:0
    warns 'removed 3 inlinees' profkit merge -v --drop-empty-inlinees a.txt | is main:9:1 ' 1: 0' \
        ' 3: counted:0' '  1: 1' ' 4: calling:0' '  1: 0 f:1' ' 5: weighty:3' unsampled:0:0
}

@test "a size may have a unit" {
    many 1 3000 >many.txt
    limited() { profkit merge --output-size-limit="$1" many.txt 2>/dev/null; }
    cmp <(limited 2K) <(limited 2048)
    cmp <(limited 2KB) <(limited 2000)
    cmp <(limited 0.01MiB) <(limited 10486)
    for size in 2X K 1.5 -1; do
        fails 2 'size such as 500K' profkit merge --output-size-limit=$size many.txt
    done
}

@test "--max-change names the function that moved too far" {
    save old.txt a:90:1 ' 1: 90' b:6:1 ' 1: 6' c:4:1 ' 1: 4'
    save new.txt a:70:1 ' 1: 70' b:16:1 ' 1: 16' c:14:1 ' 1: 14'
    fails 3 'share of a moved by -20.000' profkit diff --max-change=19.9 old.txt new.txt >report
    grep Similarity report
    quietly profkit diff --max-change=20 old.txt new.txt
    save old.txt '[a]:100:1' ' 1: 100'
    save new.txt '[b:1 @ c]:20:1' ' 1: 20' '[b:2 @ c]:20:1' ' 1: 20' '[b:3 @ a]:60:1' ' 1: 60'
    fails 3 'by -40.000' profkit diff --max-change=39 old.txt new.txt
    quietly profkit diff --max-change=40 old.txt new.txt
}

@test "diff --by-function sees through inlining and contexts" {
    save inlined.txt main:100:1 ' 1: 40' ' 2: f:60' '  1: 60'
    save contexts.txt '[main]:40:1' ' 1: 40' '[main:2 @ f]:50:1' ' 1: 50' '[g:1 @ f]:10:1' ' 1: 10'
    save apart.txt main:20:1 ' 1: 20' f:80:1 ' 1: 80'
    profkit diff --by-function inlined.txt contexts.txt | grep "No function's share changed"
    profkit diff --by-function --format=json inlined.txt apart.txt |
        json '*(d["gained"][0][key] for key in ("name", "old_percent", "new_percent"))' | is 'f 60.0 80.0'
}

@test "summing profiles with and without flow-sensitive discriminators is refused" {
    profkit merge --profile-isfs app.txt -o fs.afdo
    fails 1 'fs.afdo has flow-sensitive .* app.txt has none' profkit merge app.txt fs.afdo fs.afdo -o out
    wc -l <.stderr | is 2
    quietly profkit merge --profile-isfs app.txt fs.afdo -o out
}

@test "the stand-in takes folders, and skips the options that llvm-profdata skips" {
    mkdir -p hosts/a
    cp app.txt hosts/1.txt
    cp app.txt hosts/a/2.txt
    quietly stand_in merge --sparse --text hosts | diff - <(profkit merge app.txt app.txt)
    quietly stand_in show --counts --function=main app.txt | diff - <(stand_in show --function=main app.txt)
}

# Saves the Nth example of the manual's section on a rolling release as FILE.
manual_example() {
    sed -n '/^.Ss A rolling release/,/^.Sh/p' "$TOP/man/profkit-merge.1" |
        awk -v n="$1" '/^.Ed/ { on = 0 } on; /^.Bd/ { on = ++seen == n }' |
        sed "s/\\\\(aq/'/g; s/\\\\(dq/\"/g; s/\\\\e/\\\\/g; s/^\\\\&//" >"$2"
}

@test "the manual's rolling release gates, survives a retry and does not grow" {
    manual_example 1 release.yaml
    manual_example 2 weekly.sh
    mkdir -p releases uploads/{2,3,4}
    many 1 300 | profkit merge - -o releases/1.afdo
    many 2 310 | tee uploads/2/a.txt >uploads/3/a.txt
    sh weekly.sh 1 2
    cp release.afdo first
    sh weekly.sh 1 2
    cmp first release.afdo
    sh weekly.sh 2 3
    profkit merge release.afdo | totals | is 1000000000
    cp release.afdo last
    many 1 1 >uploads/4/a.txt
    fails 3 'below --min-similarity|moved by' sh weekly.sh 3 4
    cmp last release.afdo
    test ! -e releases/4.afdo
}

@test "the manual's rolling release takes the new build's record of a function that changed" {
    manual_example 1 release.yaml
    manual_example 2 weekly.sh
    mkdir -p releases uploads/2
    many 1 300 | sed '/^ 1:/a\ !CFGChecksum: 5' >same.txt
    save old.txt edited:900:1 ' 1: 900' ' !CFGChecksum: 111'
    save new.txt edited:30:1 ' 2: 30' ' !CFGChecksum: 222'
    profkit merge same.txt old.txt -o releases/1.afdo
    cp same.txt new.txt uploads/2
    sh weekly.sh 1 2
    profkit filter --function=edited release.afdo | tail -n 1 | is ' !CFGChecksum: 222'
}
