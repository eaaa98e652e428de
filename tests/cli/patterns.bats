#!/usr/bin/env bats
# The language of profkit-patterns(7).

load core

@test "a literal matches a whole top-level name" {
    quietly profkit filter --function=foo app.txt | is 'foo:50:5' ' 1: 50'
}

@test "a quoted pattern is an unanchored regular expression" {
    profkit filter --function='"foo.*"' app.txt | is 'foobar:90:9' ' 1: 90' 'foo:50:5' ' 1: 50'
    profkit filter --function='"(?i)OB"' app.txt | headers | is 'foobar:90:9'
}

@test "patterns repeat and exclusion wins" {
    profkit filter --function='"^foo"' --function=bar --no-function=foobar app.txt |
        is 'bar:70:7' ' 1: 70' 'foo:50:5' ' 1: 50'
}

@test "removing an inlinee lowers every total above it" {
    profkit filter --function=main --no-function='main:3 @ foo:3.1 @ bar' app.txt |
        is 'main:700:1' ' 1: 100' ' 2: 150 baz:100 qux:50' ' 3: foo:300' '  1: 200' \
            '  2: 100 baz:100' ' 4: bar:150' '  1: 150'
}

@test "lowered totals stop at zero, and the order follows them" {
    save a.txt 'f:10:3' ' 1: g:50' '  1: 50' 'h:5:1' ' 1: 5'
    profkit filter --no-function='f:1 @ g' a.txt | is 'h:5:1' ' 1: 5' 'f:0:3'
}

@test "keeping an inlinee keeps the way down to it" {
    profkit filter --function='main:3 @ foo:3.1 @ bar' app.txt |
        is 'main:850:1' ' 1: 100' ' 2: 150 baz:100 qux:50' ' 3: foo:600' '  1: 200' \
            '  2: 100 baz:100' '  3.1: bar:300' '   1: 300'
}

@test "a location in a literal must match to the discriminator" {
    warns 'foo:3 @ bar' profkit filter --require-match=false --no-function='main:3 @ foo:3 @ bar' app.txt | cmp - app.txt
}

@test "removing call targets leaves the counts" {
    profkit filter --function=main --no-function='" @@ baz$"' --no-function='" @ bar$"' app.txt |
        is 'main:550:1' ' 1: 100' ' 2: 150 qux:50' ' 3: foo:300' '  1: 200' '  2: 100'
}

@test "keeping a call target" {
    profkit filter --function='main:2 @@ qux' app.txt | is 'main:250:1' ' 1: 100' ' 2: 150 qux:50'
}

@test "a class without the space stays inside one frame" {
    profkit filter --no-function='"^[^ ]* @ bar$"' app.txt | grep ': bar' | is '  3.1: bar:300'
}

@test "anywhere removes every copy" {
    profkit filter --anywhere --no-function=bar --no-function=baz app.txt |
        is 'main:550:1' ' 1: 100' ' 2: 150 qux:50' ' 3: foo:300' '  1: 200' '  2: 100' \
            'foobar:90:9' ' 1: 90' 'foo:50:5' ' 1: 50'
}

@test "anywhere keeps inlined copies, but not callers" {
    profkit filter --require-match=false --anywhere --function=foo --function=qux app.txt | headers |
        is 'main:850:1' 'foo:50:5'
}

@test "anywhere tests each frame of a context" {
    profkit filter --anywhere --no-function=main ctx.txt | headers | is '[run:7 @ foo]:100:10'
    profkit filter --anywhere --function='"^run$"' ctx.txt | headers | is '[run:7 @ foo]:100:10'
}

@test "a context in brackets" {
    profkit filter --function='[main:2 @ foo]' ctx.txt | is '[main:2 @ foo]:300:30' ' 1: 300'
}

@test "a bare name matches the contexts that end in it" {
    profkit filter --function=foo ctx.txt |
        is '[main:2 @ foo]:300:30' ' 1: 300' '[run:7 @ foo]:100:10' ' 1: 100'
}

@test "a regular expression over contexts" {
    profkit filter --no-function='"\[main:2 @ .*\]"' ctx.txt |
        is '[main]:400:1' ' 2: 400 foo:30' '[run:7 @ foo]:100:10' ' 1: 100'
}

@test "an inlinee of a context is not the longer context" {
    save a.txt '[a:1 @ b]:10:1' ' 2: c:4' '  1: 4' '[a:1 @ b:2 @ c]:3:1' ' 1: 3'
    profkit filter --no-function='[a:1 @ b]:2 @ c' a.txt |
        is '[a:1 @ b]:6:1' '[a:1 @ b:2 @ c]:3:1' ' 1: 3'
    profkit filter --no-function='[a:1 @ b:2 @ c]' a.txt | is '[a:1 @ b]:10:1' ' 2: c:4' '  1: 4'
}

@test "names full of regex characters are literals" {
    save odd.txt '?foo@@YAXXZ:30:1' ' 1: 30' 'f.llvm.1:20:1' ' 1: 20' 'fxllvmx1:10:1' ' 1: 10'
    profkit filter --function='?foo@@YAXXZ' --function=f.llvm.1 odd.txt |
        is '?foo@@YAXXZ:30:1' ' 1: 30' 'f.llvm.1:20:1' ' 1: 20'
}

@test "literal paths work on MD5 profiles, and filter keeps the format" {
    need llvm-profdata-22
    profkit merge --use-md5 app.txt -o app.md5
    profkit filter --no-function='main:3 @ foo:3.1 @ bar' app.md5 -o got.afdo
    profkit filter --no-function='main:3 @ foo:3.1 @ bar' app.txt |
        profkit merge --use-md5 - -o want.afdo
    llvm merge --text got.afdo -o got.txt
    llvm merge --text want.afdo | cmp - got.txt
    llvm show --show-sec-info-only got.afdo | grep -c md5 | is 1
}

@test "a decimal hash stands for a name" {
    profkit filter --function=15822663052811949562 app.txt | headers | is 'main:1000:1'
    profkit filter --function='15822663052811949562:4 @ bar' app.txt | headers | is 'main:400:1'
}

@test "a regular expression does not see the digits of a hash" {
    profkit merge --use-md5 app.txt -o app.md5
    fails 3 'only as MD5' profkit filter --function='"^158226"' app.md5
    profkit merge app.md5 -o want
    warns 'only as MD5' profkit merge --require-match=false --no-function='"[0-9]"' app.md5 -o got
    cmp got want
}

@test "patterns on demangled names" {
    save a.txt '_ZN2ns3fooEi:20:1' ' 1: 20' '_ZN5other3fooEi:10:1' ' 1: 10'
    profkit filter --demangle --function='"^ns::"' a.txt | is '_ZN2ns3fooEi:20:1' ' 1: 20'
    profkit filter --demangle --function='other::foo(int)' a.txt | headers | is '_ZN5other3fooEi:10:1'
}

@test "bad and useless patterns are reported" {
    fails 2 'quote|"' profkit filter --function='"foo' app.txt
    fails 2 'parenthes' profkit filter --function='"(foo"' app.txt
    fails 3 'nosuch' profkit filter --no-function=nosuch app.txt -o out.txt
    fails 3 'regular expression|regex' profkit filter --function='foo.*' app.txt -o never.txt
    test ! -e never.txt
    profkit filter --allow-empty --function=nosuch app.txt -o empty.txt
    profkit merge --allow-empty empty.txt app.txt | cmp - app.txt
}

@test "pattern files, however they were saved" {
    printf '\357\273\277foo \r\n\r\n# a comment\r\n"^bar"' >keep
    quietly profkit filter --functions-from=keep app.txt | headers | is 'bar:70:7' 'foo:50:5'
    profkit filter --no-functions-from=keep app.txt | headers | is 'main:1000:1' 'foobar:90:9'
    iconv -f UTF-8 -t UTF-16 keep >wide
    fails 1 'wide: UTF-16.*iconv' profkit filter --functions-from=wide app.txt
}

@test "a pattern file gets one warning, and its errors name the line" {
    { echo foo && seq -f 'absent%g' 100000; } >keep
    warns 'keep.*100,?000|100,?000.*keep' profkit filter --require-match=false --functions-from=keep app.txt | headers |
        is 'foo:50:5'
    wc -l <.stderr | is 1
    save keep foo '"(bar"'
    fails 2 'keep:2' profkit filter --functions-from=keep app.txt
}

@test "an empty pattern file keeps nothing, not everything" {
    : >keep
    fails 1 'empty|nothing|no function' profkit filter --functions-from=keep app.txt
}

@test "a runaway regular expression is an error, not a hang or a silent miss" {
    save a.txt "$(printf '%5000s' '' | tr ' ' a)!:1:1" ' 1: 1'
    fails 1 'limit' profkit filter --no-function='"^(a|aa)+$"' a.txt
}

@test "a pattern selects the same from every format" {
    profkit merge app.txt -o app.afdo
    profkit merge ctx.txt -o ctx.afdo
    for name in app ctx; do
        for pattern in foo '"o+"' '"main:. @ foo"'; do
            for option in --function --no-function; do
                profkit filter "$option=$pattern" $name.txt >want
                profkit filter "$option=$pattern" $name.afdo | cmp - want
            done
        done
    done
}

@test "filter keeps the first input's format and compression" {
    for options in --binary --compress-all-sections --split-layout --gcc --text; do
        profkit merge $options app.txt -o in
        profkit filter --no-function=foo in -o got
        profkit merge $options --no-function=foo in -o want
        cmp got want
    done
}

@test "verbose tells what each pattern removed" {
    warns 'foobar' profkit filter --verbose --no-function=foobar app.txt -o out.txt
    grep -E 'foobar.* 7\.4[0-9]*%' .stderr # 90 of 1,210
}
