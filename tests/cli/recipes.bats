#!/usr/bin/env bats

load core

@test "a recipe equals its command line" {
    save recipe.yaml 'inputs:' '  - path: app.txt' '    weight: 2' \
        "no-function: ['\"^foob\"', 'main:3 @ foo']" 'drop-indirect-targets: true'
    profkit merge --recipe=recipe.yaml -o got.txt
    profkit merge --weighted-input=2,app.txt --no-function='"^foob"' --no-function='main:3 @ foo' \
        --drop-indirect-targets | cmp - got.txt
    headers <got.txt | is 'main:800:2' 'bar:140:14' 'foo:100:10'
    echo 'no-funtcion: x' >>recipe.yaml
    fails 2 'recipe.yaml:6.*no-funtcion.*no-function' profkit merge --recipe=recipe.yaml
}

@test "paths and globs are relative to the recipe" {
    mkdir -p 'r[1]/in'
    cp app.txt 'r[1]/in/a.txt'
    cp app.txt 'r[1]/in/b.txt'
    save 'r[1]/keep' foo
    save 'r[1]/r.yaml' 'inputs:' '  - {path: in/*.txt, weight: 0.5}' 'functions-from: keep' 'output: out.txt'
    quietly profkit merge --recipe='r[1]/r.yaml'
    is 'foo:50:5' ' 1: 50' <'r[1]/out.txt'
}

@test "a glob that matches nothing is an error" {
    save r.yaml 'inputs:' '  - path: app.txt' '  - path: none/*.afdo'
    run profkit merge --recipe=r.yaml
    [[ $status != 0 && $output == *none/* ]]
}

@test "the command line adds to a recipe, and wins" {
    save r.yaml 'inputs: [{path: app.txt}]' 'keep-hottest: 1' 'no-function: main' 'binary: true'
    profkit merge --keep-hottest=2 --text --recipe=r.yaml --no-function=bar app.txt | headers |
        is 'foobar:180:18' 'foo:100:10'
}

@test "wrong types and bad YAML name the line" {
    for line in 'keep-hottest: many' 'keep-hottest: [1]' 'normalize: 7' 'function: {a: b}' \
        'inputs: [{weight: 2}]' 'inputs: [{path: app.txt, wieght: 2}]' 'checksum-conflict: best' \
        'inputs: [{path: app.txt, weight: 0}]' 'a: b: c' 'recipe: r.yaml'; do
        save r.yaml 'allow-empty: true' "$line"
        fails 2 'r.yaml:2' profkit merge --recipe=r.yaml app.txt
    done
}

@test "a recipe saved on Windows" {
    printf '\357\273\277# release\r\nfunction:\r\n  - foo  \r\n' >r.yaml
    profkit merge --recipe=r.yaml app.txt | is 'foo:50:5' ' 1: 50'
}

@test "deep nesting and aliases are refused within a small address space" {
    need_address_limit
    { printf 'function: ' && printf '%1000000s' '' | tr ' ' '['; } >deep.yaml
    save alias.yaml 'function: &a [x, x, x, x]' 'no-function: &b [*a, *a, *a, *a]' 'inputs: [*b, *b]'
    ulimit -v 200000
    fails 2 'deep.yaml:1' profkit merge -j1 --recipe=deep.yaml app.txt
    fails 2 'alias.yaml:[12]' profkit merge -j1 --recipe=alias.yaml app.txt
}

@test "tab indentation is named" {
    save r.yaml 'function:' $'\t- foo'
    fails 2 'r.yaml:2.*tab' profkit merge --recipe=r.yaml app.txt
}

@test "a byte that is not UTF-8 is placed on its line" {
    printf 'inputs:\n  - app.txt\n# one\n# caf\xe9\noutput: out.txt\n' >r.yaml
    fails 2 'r.yaml:4:' profkit merge --recipe=r.yaml
}

@test "a tag is not cut off a value, but those of YAML's own types are accepted" {
    for entry in 'function: !other main' 'function: ! main' 'function: !other [main]' 'function: !!binary bWFpbg=='; do
        save r.yaml 'inputs: [app.txt]' "$entry"
        fails 2 'r.yaml:2: .*tag; quote' profkit merge --recipe=r.yaml
    done
    save r.yaml 'inputs: !!seq [app.txt]' 'function: !!str main'
    profkit merge --recipe=r.yaml | cmp - <(profkit merge --function=main app.txt)
}
