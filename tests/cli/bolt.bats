#!/usr/bin/env bats
# BOLT's fdata and pre-aggregated profiles in merge, filter and show.

load helpers

setup() {
    enter_test
    printf '%s\n' '1 h 4 1 h 20 0 5' '1 f 10 1 g 0 2 70' '0 [unknown] 0 1 f 0 0 3' \
        '2 g/a.c/1 8 1 f 15 1 9' >a.fdata
    printf '%s\n' 'E cycles' 'T 401010 401020 401030 4' 'R 401030 X:0 ffffffffffffffff 2' \
        'B 401010 401020 5 1' >a.preagg
}

# many SEED: fdata of 400 functions, in no order and with repeated records.
many() {
    awk -v x="$1" 'function next_below(n) { x = (x * 75 + 74) % 65537; return x % n }
        BEGIN { for (i = 0; i < 9000; i++)
            printf "1 f%d %x 1 f%d 0 %d %d\n", next_below(400), next_below(20), next_below(5),
                next_below(3), 3 + next_below(900) }'
}

@test "fdata adds up, with weights, and is written in order" {
    printf '1 f 10 1 g 0 1 5\n1 f 0a 1 f 1F 0 0\n' >b.fdata
    profkit merge a.fdata --weighted-input=3,b.fdata | is \
        '0 [unknown] 0 1 f 0 0 3' '1 f a 1 f 1f 0 0' '1 f 10 1 g 0 5 85' \
        '2 g/a.c/1 8 1 f 15 1 9' '1 h 4 1 h 20 0 5'
    profkit merge --weighted-input=0.5,b.fdata | is '1 f a 1 f 1f 0 0' '1 f 10 1 g 0 1 3'
}

@test "fdata merges as merge-fdata does" {
    need merge-fdata-22
    many 1 >1.fdata
    many 2 >2.fdata
    quietly profkit merge 1.fdata 2.fdata 1.fdata -o got.fdata
    diff <(merge-fdata-22 1.fdata 2.fdata 1.fdata 2>/dev/null | sort) <(sort got.fdata)
    [ "$(wc -l <got.fdata)" -gt 5000 ]
}

# bats test_tags=threads
@test "fdata is the same for any -j and any order of inputs" {
    for seed in 1 2 3 4 5; do many $seed >$seed.fdata; done
    profkit merge -j1 {1,2,3,4,5}.fdata -o want.fdata
    profkit merge -j4 {5,3,1,2}.fdata <(cat 4.fdata) | cmp - want.fdata
}

# bats test_tags=threads
@test "a large fdata adds up on any number of threads, however its lines are spaced" {
    awk 'BEGIN { for (i = 0; i < 60000; i++) {
        name = "f" int(i / 50) % 700 (i % 1000 ? "" : "\\ x")
        printf "1 %s %x %d %s %x %d %s%s\n", name, i % 20, 1 + i % 2, i % 3 ? name : "g" i % 9,
            i % 4 * 4099, i % 2, i % 777 ? 5 : "123456789012", i % 501 ? "" : " "
        if (i % 9000 == 0) print "4 " name " 1 3 [unknown] 2 7"
    } }' >large.fdata
    profkit merge -j4 large.fdata -o got.fdata
    # Carriage returns keep every line from the shortcut.
    sed 's/$/\r/' large.fdata | profkit merge -j1 - | cmp - got.fdata
    # shellcheck disable=SC2016 # for awk
    local sum='$1 < 3 { sum += $NF } END { printf "%.0f", sum }'
    [ "$(awk "$sum" got.fdata)" = "$(awk "$sum" large.fdata)" ]
    sed '50000s/$/x/;55000s/^/x/' large.fdata >bad.fdata
    fails 1 'bad.fdata:50000: damaged line' profkit merge -j4 bad.fdata
    sed '1i no_lbr' large.fdata >bad.fdata
    fails 1 'bad.fdata:2: damaged line' profkit merge -j4 bad.fdata
}

@test "headers, memory accesses and names with blanks are kept" {
    printf '%s\n' boltedcollection 'no_lbr cycles:u:' '4 a 1 3 [unknown] ff 2' '1 z\ z 10 5' >b.fdata
    printf '%s\n' boltedcollection no_lbr '1 z\ z 10 1' >c.fdata
    profkit merge c.fdata b.fdata b.fdata |
        is 'no_lbr cycles:u:' boltedcollection '1 z\ z 10 11' '4 a 1 3 [unknown] ff 4'
}

@test "pre-aggregated files add up, and a return stays one" {
    printf '%s\n' 'T 401030 X:0 -1 1' 'B 401010 401020 1 1' 'F ab12:10 ab12:20 6' >b.preagg
    profkit merge a.preagg --weighted-input=2,b.preagg | is 'E cycles' 'B 401010 401020 7 3' \
        'T 401010 401020 401030 4' 'R 401030 X:0 ffffffffffffffff 2' \
        'T 401030 X:0 ffffffffffffffff 2' 'F ab12:10 ab12:20 12'
    printf 'E cpu-clock\nS 401126 1\nS 401126 2\n' | profkit filter - | is 'E cpu-clock' 'S 401126 3'
}

@test "counts saturate, with a warning, at the greatest that BOLT reads" {
    echo '1 f 0 1 g 0 0 9223372036854775807' >big.fdata
    quietly profkit merge big.fdata -o out
    cmp big.fdata out
    warns 'overflow.*2\^63-1' profkit merge big.fdata big.fdata -o out
    cmp big.fdata out
    warns overflow profkit merge --weighted-input=3,big.fdata -o out
    cmp big.fdata out
    echo 'S 10 18446744073709551615' | warns overflow profkit merge - -o out
    is 'S 10 9223372036854775807' <out
}

@test "events may be listed in another order or in part, whatever the order of the inputs" {
    samples() { printf 'no_lbr %s\n1 main 0 1\n' "$2" >"$1"; }
    samples both 'cpu_core/cycles/u: cpu_atom/cycles/u:'
    samples turned 'cpu_atom/cycles/u: cpu_core/cycles/u:'
    samples core cpu_core/cycles/u:
    samples atom cpu_atom/cycles/u
    profkit merge both both | is "$(head -n 1 both)" '1 main 0 2'
    profkit merge --failure-mode=all core atom turned both | is "$(head -n 1 turned)" '1 main 0 4'
    cat core both | profkit merge - | is "$(head -n 1 turned)" '1 main 0 2'
    samples a a:
    samples b b:
    samples ab 'b: a:'
    for order in 'a b ab' 'ab b a' 'b ab a'; do
        # shellcheck disable=SC2086 # a list
        profkit merge $order | is 'no_lbr a: b:' '1 main 0 3'
    done
    fails 1 'b:1: has event b:, but a has a:' profkit merge a b a
    fails 1 'unlike events' profkit merge ab both
}

@test "an event is the same with and without perf's final colon" {
    printf '%s\n' 'no_lbr cycles:u:' '1 main 0 5' >colon.fdata
    printf '%s\n' 'no_lbr cycles:u' '1 main 0 2' >plain.fdata
    profkit merge colon.fdata plain.fdata | is 'no_lbr cycles:u:' '1 main 0 7'
    profkit merge plain.fdata colon.fdata | is 'no_lbr cycles:u:' '1 main 0 7'
    cat plain.fdata colon.fdata | profkit merge - | is 'no_lbr cycles:u:' '1 main 0 7'
}

@test "a trace may carry mispredictions, as newer BOLTs write it" {
    printf '%s\n' 'T 401230 401110 401120 7 2' 'R 401120 401118 401120 5' >b.preagg
    profkit merge b.preagg b.preagg | is 'R 401120 401118 401120 10' 'T 401230 401110 401120 14 4'
    profkit show --format=json b.preagg | grep '"mispredicted": 2'
}

@test "a function that stays keeps the calls into it, and an unwanted one loses them" {
    printf '%s\n' '1 main 1c 1 parse 0 1 70' '1 init 8 1 parse 0 0 5' '1 parse 8 1 parse 20 0 30' \
        '1 parse 30 1 leaf 0 0 9' >b.fdata
    profkit filter --function=parse b.fdata |
        is '0 [unknown] 0 1 parse 0 1 75' '1 parse 8 1 parse 20 0 30' '1 parse 30 1 leaf 0 0 9'
    profkit filter --no-function=parse b.fdata |
        is '0 [unknown] 0 1 leaf 0 0 9' '1 init 8 0 [unknown] 0 0 5' '1 main 1c 0 [unknown] 0 1 70'
    profkit filter --function=leaf b.fdata | is '0 [unknown] 0 1 leaf 0 0 9'
    profkit show --format=json --function=parse b.fdata | grep -m1 '"samples"' | grep 39
}

@test "patterns select the records of a function" {
    profkit filter --function=f a.fdata |
        is '0 [unknown] 0 1 f 0 0 3' '0 [unknown] 0 1 f 15 1 9' '1 f 10 1 g 0 2 70'
    profkit filter --function=g a.fdata | is '0 [unknown] 0 1 g 0 2 70' '2 g/a.c/1 8 1 f 15 1 9'
    profkit filter --function=g/a.c/1 a.fdata | is '2 g/a.c/1 8 1 f 15 1 9'
    profkit filter --function='"^[gh]$"' --no-function=g/a.c/1 a.fdata |
        is '0 [unknown] 0 1 g 0 2 70' '1 h 4 1 h 20 0 5'
    echo '2 _Z1gi/1 8 1 f 15 1 9' >b.fdata
    profkit filter --demangle --function='g(int)' a.fdata b.fdata | cmp - b.fdata
    fails 3 nosuch profkit filter --function=nosuch a.fdata -o out
    [ ! -e out ]
    fails 2 'only addresses' profkit filter --function=f a.preagg
}

@test "a damaged line is placed" {
    local line
    for line in '1 f 20 1 lon1 f 10 1 g 0 2 70' '1 f 20 1 g 0 2' '1 f 20 1 g 0 2 70 1' '1 f' \
        '1 f 0x20 1 g 0 2 70' '1 f 20 1 g 0 2 -70' '1 f 20 1 g 0 2 18446744073709551616' \
        '7 f 20 1 g 0 2 70' '4 f 20 1 g 0 2' 'ng 0 2 70' 'B 1 2 3 4' no_lbr boltedcollection; do
        printf '1 f 10 1 g 0 2 70\n%s\n' "$line" >bad
        fails 1 '^profkit: bad:2: ' profkit merge bad
    done
    for line in 'T 1 2 3' 'B 1 2 3' 'F 1 zz 3' 'Q 1 2 3' 'S 1 2' 'E other' '1 f 10 1 g 0 2 70'; do
        { cat a.preagg && echo "$line"; } >bad
        fails 1 '^profkit: bad:5: ' profkit merge bad
    done
}

@test "a damaged input is skipped whole on request" {
    printf '1 f 10 1 g 0 2 70\n1 f 20\n' >bad.fdata
    warns 'skipped bad.fdata:2' profkit merge --failure-mode=all bad.fdata a.fdata -o out
    profkit merge a.fdata | cmp - out
    fails 1 'no input could be read' profkit merge --failure-mode=all bad.fdata
}

@test "unlike forms and events do not mix" {
    printf 'no_lbr cycles:u:\n1 f 10 5\n' >cycles.fdata
    printf 'no_lbr cache-misses:u:\n1 f 10 5\n' >misses.fdata
    { echo boltedcollection && cat a.fdata; } >bolted.fdata
    sed 's/cycles/branches/' a.preagg >b.preagg
    fails 1 'misses.fdata:1: .*cache-misses.*cycles.fdata' profkit merge cycles.fdata misses.fdata
    fails 1 'b.preagg:1: .*branches.*a.preagg' profkit merge a.preagg b.preagg
    fails 1 'cycles.fdata:1: .*no_lbr.*a.fdata' profkit merge a.fdata cycles.fdata
    fails 1 'bolted.fdata:1: .*boltedcollection' profkit merge a.fdata bolted.fdata
    fails 1 'a.preagg:2: .*pre-aggregated.*a.fdata' profkit merge a.fdata a.preagg
}

@test "sample profiles, YAML and empty files are refused by name" {
    printf 'f:5:1\n 1: 5\n' >app.txt
    printf -- '---\nheader:\n  profile-version: 1\n' >app.yaml
    : >empty
    fails 1 'app.txt: a sample profile.*does not mix' profkit merge a.fdata app.txt
    fails 1 'a.fdata: a BOLT profile.*does not mix' profkit merge app.txt a.fdata
    fails 1 'app.yaml: a BOLT YAML profile' profkit merge app.yaml
    fails 1 'app.yaml: a BOLT YAML profile' profkit show app.yaml
    fails 1 'empty: .*--allow-empty' profkit merge empty a.fdata
    profkit merge --allow-empty empty a.fdata | cmp - <(profkit merge a.fdata)
}

@test "options for sample profiles are refused" {
    local option
    for option in --extbinary --use-md5 --keep-hottest=1 --anywhere; do
        fails 2 "${option%=*} does not apply to a BOLT profile" profkit merge "$option" a.fdata -o out
    done
    fails 2 'all-functions does not apply' profkit show --all-functions a.fdata
}

@test "BOLT's text as people save it" {
    profkit merge a.fdata >want
    { printf '\xef\xbb\xbf# note\r\n\r\n' && sed 's/$/ \r/' a.fdata | head -c -3; } >saved
    profkit merge saved | cmp - want
    tr '\n' '\r' <a.fdata >saved
    fails 1 'carriage return' profkit merge saved
    gzip <a.fdata >saved
    profkit merge saved | cmp - want
}

@test "show tells pre-aggregated records from the text of perf script" {
    local first
    for first in 'T 10 20 ffffffffffffffff 1' 'B 10 20 4 2' 'E cycles:u:'; do
        printf '%s\nF ffffffff81000000 ffffffff81000010 2\n' "$first" >in
        profkit show in | grep -x 'in: BOLT profile, pre-aggregated branches'
    done
    printf 'R 77 1.5: cycles: \n\t          401126 f (/usr/bin/R)\n\n' >in
    profkit show in | grep -x 'in: perf script'
}

@test "show ranks functions, or records" {
    profkit show --topn=2 a.fdata | is 'a.fdata: BOLT profile, fdata with branches' \
        '  functions        3' '  records          4' '  samples          87' \
        '  mispredicted     3' '' '  Share of the total  Samples  Function' \
        '   83.91% ##########       73  f' '   10.34% #                 9  g/a.c/1' \
        '    5.75% in 1 more function; see --topn'
    profkit show --topn=1 - <a.preagg | grep -x '   45.45% ##########        5  B 401010 401020 5 1'
    need python3
    profkit show --format=json --no-function=f a.fdata | python3 -c '
import json, sys
report = json.load(sys.stdin)
print(report["format"], report["samples"], [f["name"] for f in report["functions"]])' |
        is "fdata 14 ['g/a.c/1', 'h']"
}
