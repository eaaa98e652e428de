#!/usr/bin/env bats

load core

@test "show is a summary, and --detail is everything" {
    many 1 300 >many.txt
    quietly profkit show many.txt >summary
    test "$(wc -l <summary)" -le 40
    grep -w f300 summary
    lacks '\<f1\>' summary
    profkit show --detail many.txt | grep -oE '\<f[0-9]+' | sort -u | wc -l | is 300
    profkit show --detail --function=main app.txt >detail
    grep qux detail
    lacks foobar detail
}

@test "the summary names the format and gives shares" {
    profkit merge --use-md5 --compress-all-sections app.txt -o a
    profkit show --names-from=app.txt a >out
    grep -i extbinary out
    grep -i compressed out
    grep main out | grep -F '82.6' # 1,000 of 1,210
}

@test "topn cuts the list" {
    many 1 300 | profkit show --topn=2 - | grep -oE '\<f[0-9]+' | is f300 f299
}

@test "JSON and YAML hold the whole profile" {
    profkit show --detail --format=json ctx.txt |
        json '*(d["functions"][1][key] for key in ("name", "context", "total", "head"))' |
        is 'foo [main:2 @ foo] 300 30'
    profkit show --detail --format=yaml ctx.txt | grep 'context: .*main:2 @ foo:3.1 @ bar'
}

@test "JSON and YAML agree, whatever the names" {
    need_python_yaml
    for name in true null 1e3 '~' 'a: b' "it's" 'q"\x' '*x' 'größe' '0x10' $'esc\e[31m'; do
        printf '%s:18446744073709551615:1\n 1: 2\n' "$name"
    done >a.txt
    profkit show --detail --format=json a.txt -o a.json
    profkit show --detail --format=yaml a.txt -o a.yaml
    "$PYTHON" -c '
import json, yaml
document = json.load(open("a.json", encoding="utf-8"))
assert document == yaml.safe_load(open("a.yaml", encoding="utf-8"))
names = [line.rsplit(":", 2)[0] for line in open("a.txt", encoding="utf-8") if line[0] != " "]
assert [f["name"] for f in document["functions"]] == sorted(names)
assert document["functions"][0]["total"] == 2**64 - 1'
}

@test "a name cannot drive the terminal" {
    save a.txt $'esc\e[2J:1:1' $' 1: 1 to\e[2J:1'
    profkit show --detail a.txt >out
    profkit show a.txt >>out
    lacks $'\e' out
}

@test "C++ and Rust names are demangled on request" {
    save a.txt '_ZN2ns3fooEi:20:1' ' 1: 20' '_RNvCs1234_7mycrate3bar:10:1' ' 1: 10'
    profkit show --demangle a.txt >out
    grep -F 'ns::foo(int)' out
    grep -E 'mycrate.*::bar' out
    profkit show a.txt | grep _ZN2ns3fooEi
}

@test "a closed pipe makes no noise" {
    many 1 30000 >many.txt
    quietly profkit show --detail many.txt | head -n 1
    { profkit merge many.txt 2>err || true; } | head -n 1 | is 'f30000:30000:1'
    test ! -s err
}

@test "colour is for terminals, unless NO_COLOR is set" {
    need script
    TERM=xterm NO_COLOR='' script -qec 'profkit show app.txt' /dev/null </dev/null | grep $'\e\\['
    TERM=xterm NO_COLOR=1 script -qec 'profkit show app.txt' /dev/null </dev/null >out
    lacks $'\e' out
}
