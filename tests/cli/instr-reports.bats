#!/usr/bin/env bats
# show, diff, overlap, bisect and order on instrumentation profiles.
# shellcheck disable=SC2016 # "$1" is a line of the text format

load instr

save_app() {
    save app :ir main 7 2 1 99 '$1' 5 2 0 1 2 'a.c;_ZL4stepi:60' '** External Symbol **:9' 1 1 1 8:4 \
        'a.c;_ZL4stepi' 9 2 300 0 idle 3 1 0
}

@test "show prints one screen" {
    save_app
    profkit merge app -o app.profdata
    LC_ALL=C profkit show --demangle app.profdata | sed -E 's/ [0-9,]* bytes$//; s/^( +[0-9.]+%) .{10}/\1/' | is \
        'app.profdata' \
        '  Format       indexed, version 12,' \
        '  Kind         IR instrumentation' \
        '  Flags        none' \
        '  Functions    3, of which 2 ran (66.7%)' \
        '  Counters     5, of which 3 ran (60.0%)' \
        '  Value sites  1 indirect call, 1 memory operation' \
        '  MC/DC        1 bitmap byte' \
        '  Total        400' \
        '  Thresholds   a count is hot from 99, and cold up to 99' \
        '' \
        '  Share of the total  Total  Function' \
        '   75.00%    300  a.c;step(int)' \
        '   25.00%    100  main' \
        '    0.00%      0  idle'
}

@test "--detail lists counters and values, with shares of the whole input" {
    save_app
    profkit show --detail --function=main app | sed -n '/Selected/,$p' | is \
        '  Selected     1 function, with 25.00% of the total' \
        '' \
        '    Share  Total  Function' \
        '   25.00%    100  main' \
        '                    hash 7, MC/DC bitmap 05' \
        '    0.25%      1    counter 0' \
        '   24.75%     99    counter 1' \
        '              60    call 0 @@ a.c;_ZL4stepi' \
        '               9    call 0 @@ ** External Symbol **' \
        '               4    memop 0: 8 bytes'
    profkit show --detail --min-percent=1 app | contains '0.25% in 1 more counter; see --min-percent'
    profkit show --list-names=functions --demangle app | is 'a.c;step(int)' idle main
}

@test "context-sensitive records have figures of their own" {
    save in :csir f 1 1 10 f 1152921504606846977 1 30
    LC_ALL=C profkit show in | grep -E 'Total  +[0-9]|Context|%.* f$' | sed -E 's/% .{10}/%/' | tr -s ' ' |
        is ' Total 10' ' 100.00% 10 f' 'Context-sensitive records' ' Total 30' ' 100.00% 30 f'
}

@test "a name cannot reach the terminal as an escape sequence" {
    save in :ir $'evil\e[2J' 1 1 1
    profkit show --detail in | contains -F 'evil\x1b[2J'
}

@test "JSON and YAML hold the whole profile" {
    random-runs --temporal --bitmaps=0.2 --units=0-9 run
    profkit show --format=json run1.profraw >out.json
    python3 - >rebuilt <<'EOF'
import json
d = json.load(open("out.json"))
lines = [":ir", ":temporal_prof_traces", len(d["traces"]), d["traces_seen"]]
for trace in d["traces"]:
    lines += [trace["weight"], ",".join(f["name"] for f in trace["functions"])]
for f in d["functions"]:
    lines += [f["name"], f["hash"], len(f["counters"]), *f["counters"]]
    lines += [f"${len(f['bitmap'])}", *f["bitmap"]] if "bitmap" in f else []
    kinds = [(i, f[key]) for i, key in enumerate(["call_targets", "memop_sizes", "vtables"]) if key in f]
    lines += [len(kinds)] if kinds else []
    for kind, sites in kinds:
        lines += [kind, len(sites)]
        for site in sites:
            lines += [len(site), *(f"{v.get('name', v.get('size'))}:{v['count']}" for v in site)]
print(*lines, sep="\n")
EOF
    cmp <(profkit merge rebuilt) <(profkit merge run1.profraw)
    json 'd["format"], d["version"], d["flags"], len(d["binary_ids"][0])' <out.json | is "raw 10 ['temporal'] 40"
    need_python_yaml
    profkit show --format=yaml run1.profraw |
        "$PYTHON" -c 'import json, sys, yaml; assert yaml.safe_load(sys.stdin) == json.load(open("out.json"))'
}

# bats test_tags=threads
@test "the stand-in's show prints what llvm-profdata prints, on any threads" {
    need llvm-profdata-22
    random-runs --temporal --text --units=0-29 --unit-size=100 ir
    random-runs --front-end --bitmaps=0.2 fe
    save cs :csir f 1 1 10 f 1152921504606846977 2 30 4 hot 1 2 18446744073709551615 0
    for file in ir1.profraw fe1.profraw cs; do peer merge --keep-vtable-symbols $file -o $file.indexed; done
    all='--all-functions --counts --ic-targets --memop-sizes --show-vtables --detailed-summary --topn=5
         --binary-ids --profile-version --temporal-profile-traces'
    for options in "$all" '' --topn=40 '--showcs --function=f --counts' --covered '--text --function=3unit' \
        '--value-cutoff=50 --list-below-cutoff' '--value-cutoff=9 --function=unit1 --topn=3' \
        '--detailed-summary --detailed-summary-cutoffs=900000,10'; do
        for file in ?e1.profraw ir1.prof* cs*; do
            # shellcheck disable=SC2086 # a list of options
            diff <(ours show -j 3 $options "$file") <(peer show $options "$file")
        done
    done
    diff <(profkit show --all-functions --counts cs) <(peer show --all-functions --counts cs)
}

@test "overlap scores the lesser share of each counter" {
    save base :ir f 1 2 30 10 changed 1 1 60
    save test :ir f 1 2 10 30 changed 2 1 40 new 1 1 20
    profkit overlap base test | sed -n 3,8p | is \
        '  # of functions overlap: 1' \
        '  # of functions mismatch: 1' \
        '  # of functions only in test_profile: 1' \
        '  Edge profile overlap: 20.000%' \
        '  Mismatched count percentage (Edge): 40.000%' \
        '  Percentage of Edge profile only in test_profile: 20.000%'
    save idle :ir f 1 2 0 0
    profkit overlap base idle | is 'Sum of edge counts for profile idle is 0.'
    save samples 'f:1:1' ' 1: 1'
    fails 1 'does not mix' profkit overlap base samples
}

@test "the stand-in's overlap prints what llvm-profdata prints" {
    need llvm-profdata-22
    random-runs --units=0-9 a
    random-runs --units=2-12 --seed=2 b
    save cs1 :csir f 1 1 10 f 1152921504606846977 2 30 4
    save cs2 :csir f 1 1 20 f 1152921504606846977 2 3 4
    for arguments in 'a1.profraw b1.profraw' '--value-cutoff=1000 b1.profraw a1.profraw' \
        '--function=unit3 a1.profraw b1.profraw' '--cs cs1 cs2' 'cs1 cs2'; do
        # shellcheck disable=SC2086 # a list
        diff <(ours overlap $arguments) <(peer overlap $arguments)
    done
}

@test "diff says which functions gained, vanished and changed their hash" {
    save old :ir f 1 2 30 10 g 1 1 50 gone 1 1 10
    save new :ir :entry_first f 1 2 30 40 g 2 1 30
    profkit diff --format=json --detail old new >out
    json '[f["name"] for key in ("gained", "lost", "vanished", "changed_hash") for f in d[key]]' <out |
        is "['f', 'g', 'gone', 'g']"
    json 'd["gained"][0]["counters"][0]["place"], d["gained"][0]["change"], d["changed_hash"][0]["similarity"]' <out |
        is '1 30.0 0.0'
    profkit diff old new >out
    grep -q 'Changed hash: 1 function, -20.000% of the counts' out
    grep -q 'Flag added: entry-first' out
    fails 3 'share of f moved by \+30.000' profkit diff --max-change=25 old new
    profkit diff --format=json --function=f old new | json 'd["gained"][0]["new_percent"], d["lost"]' | is '70.0 []'
    profkit diff old old | contains 'Similarity: 100.000%'
    save front f 1 1 1
    fails 1 'do not mix' profkit diff old front
}

@test "diff knows a call target on both sides if one of them spells its name" {
    save spelt :ir f 1 1 10 1 0 1 1 g:10
    profkit merge spelt -o hashed
    profkit diff spelt hashed | contains 'Call targets: 100.000% alike'
    profkit diff hashed spelt | contains 'Call targets: 100.000% alike'
}

# bats test_tags=threads
@test "reports of many pieces are whole, and the same on any threads" {
    random-runs --units=0-59 --unit-size=100 --runs=2 run
    profkit merge run1.profraw -o old
    profkit merge run2.profraw -o new
    for command in 'show --detail --format='{text,json,yaml,tsv} 'diff --detail --format='{text,json,tsv}' old' \
        'overlap --value-cutoff=1 old' 'filter --anywhere --no-function="unit1"'; do
        read -ra words <<<"$command"
        profkit "${words[@]}" -j1 new -o want
        profkit "${words[@]}" -j3 new -o got
        cmp got want
    done
    profkit show --format=json new -o new.json
    json '*sorted(f["name"] for f in d["functions"]), sep="\n"' <new.json | cmp - <(ours show --all-functions new | sed -n 's/^  \([^ ].*\):$/\1/p' | LC_ALL=C sort)
    json 'd["functions"] == sorted(d["functions"], key=lambda f: (-f["total"], f["name"]))' <new.json | is True
    profkit show --format=tsv new | wc -l | is $((1 + $(json 'len(d["functions"])' <new.json)))
    need_python_yaml
    profkit show --format=yaml new |
        "$PYTHON" -c 'import json, sys, yaml; assert yaml.load(sys.stdin, yaml.CSafeLoader) == json.load(open("new.json"))'
}

@test "diff compares the context-sensitive records on request" {
    save old :csir f 1 1 10 f 1152921504606846977 2 30 10
    save new :csir f 1 1 10 f 1152921504606846977 2 10 30
    profkit diff old new | contains 'Similarity: 100.000%'
    fails 3 similarity profkit diff --cs --min-similarity=90 old new
}

@test "bisect finds functions that are bad together, and one that only one side has" {
    for i in {10..40}; do printf '%s\n' "f$i" 1 1 1 >>good && printf '%s\n' "f$i" 1 1 2 >>bad; done
    printf '%s\n' new 1 1 2 >>bad
    save check '#!/bin/sh' 'profkit show --format=json "$1" | grep -q \"indexed\" || exit 200' \
        'test "$(profkit merge --allow-empty --function="$2" "$1" 2>/dev/null | grep -c "^2$")" != "$3"'
    chmod +x check
    profkit bisect good bad -- ./check {} '"f17|f33"' 2 | is f17 f33
    profkit bisect good bad -- ./check {} new 1 | is new
}

@test "order lists each traced function once, and a local one under its file" {
    save in :ir :temporal_prof_traces 2 2 1 'main,a.c;f,g' 1 main,g,h main 1 1 1 'a.c;f' 1 1 1 g 1 1 1 h 1 1 1
    ours order in | grep -v Warning | is '# Ordered 4 functions' main '# a.c' f g h
    # Of the second trace, main and g touch the one page, and h is not in the order.
    ours order --num-test-traces=1 in | sed -n 2p | is '# Total area under the page fault curve: 2.000000e+00'
    fails 1 'must be less than' ours order --num-test-traces=2 in
}

# bats test_tags=threads
@test "order scores as well as llvm-profdata's, and does not depend on the threads" {
    need llvm-profdata-22
    random-runs --temporal --units=0-39 --unit-size=30 --busy=0.3 --runs=30 run
    peer merge -j 1 run*.profraw -o in
    cmp <(ours order -j 1 in) <(ours order -j 3 in)
    for tool in ours peer; do $tool order --num-test-traces=5 in | sed -n 's/.*curve: //p'; done |
        awk 'NR == 1 { ours = $1 } END { exit !(ours <= $1) }'
}

@test "a sample profile raises the functions that training missed" {
    ten() { for _ in {1..10}; do echo "$1"; done; }
    # shellcheck disable=SC2046 # one counter a word
    save in :ir busy 1 10 $(ten 100000) mid 1 10 $(ten 2) 'a.c;missed' 1 10 $(ten 0) tepid 1 10 $(ten 0) \
        faint 1 10 $(ten 1) small 1 1 0 unseen 1 10 $(ten 0)
    save samples 'missed:9000:9000' ' 1: 9000' ' 2: faint:9000' '  1: 9000' 'small:9000:9000' ' 1: 9000' \
        'tepid:20:20' ' 1: 20' 'other:2:2' ' 1: 2'
    text --supplement-instr-with-sample=samples in >out
    grep -q 'a.c;missed 1 10 18446744073709551615 0 ' out
    grep -q 'tepid 1 10 18446744073709551614 0 ' out
    grep -q 'faint 1 10 300000 300000 ' out
    grep -q 'small 1 1 0 .*unseen 1 10 0 ' out
    fails 2 'one input' profkit merge --supplement-instr-with-sample=samples in in
    need llvm-profdata-22
    for option in --sparse --suppl-min-size-threshold=1 --instr-prof-cold-threshold=7 --zero-counter-threshold=1; do
        for tool in ours peer; do $tool merge --text --supplement-instr-with-sample=samples $option in -o $tool.out; done
        diff ours.out peer.out
    done
}
