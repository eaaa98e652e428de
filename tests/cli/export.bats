#!/usr/bin/env bats

load helpers

setup() {
    enter_test
    cp "$TOP"/tests/data/{before,after}.txt .
}

# browse PAGE SCENARIO...: a name that escaped into the page would open a dialog, which waits for ever.
browse() {
    timeout 120 "$BATS_TEST_DIRNAME/drive-page" "$@"
}

@test "folded stacks" {
    quietly profkit export --format=folded before.txt |
        is 'bar 150' 'gone 45' 'main 400' 'main;foo 400' 'rare 5'
}

@test "a stack is context frames and then inline frames, whatever the call site" {
    cat >contexts.txt <<'END'
[main:1 @ a:2 @ b]:7:1
 1: 3
 2: c:4
  1: 4
[main:5 @ a]:30:1
 1: 0
 2: b:10
  1: 10
 3: b:20
  1: 20
END
    profkit export contexts.txt | is 'main;a;b 33' 'main;a;b;c 4'
}

@test "samples that a base profile repeats are counted once" {
    printf 'main:9:1\n 1: 4\n 2: f:5\n  1: 5\n  !Attributes: 4\nf:5:1\n 1: 5\n' >nested.txt
    profkit export nested.txt | is 'f 5' 'main 4'
}

@test "inputs are merged, and patterns apply" {
    profkit export --function=main --no-function='main:3 @ foo' before.txt after.txt | is 'main 800'
    fails 1 'allow-empty' profkit export --function=absent before.txt -o out
    [ ! -e out ]
}

@test "--base gives folded stacks two counts, through MD5" {
    profkit merge --use-md5 after.txt -o after.md5
    profkit export --base=before.txt --no-function=fresh after.md5 |
        is 'bar 150 10' 'gone 45 0' 'main 400 400' 'main;foo 400 1000' 'rare 5 390'
    fails 2 'diff_base' profkit export --base=before.txt --format=pprof after.txt
}

@test "a name is one frame" {
    printf 'a;b\033:5:1\n 1: _ZN2ns1fEi:5\n  1: 5\n' >odd.txt
    profkit export --demangle odd.txt | is 'a:b\x1b;ns::f(int) 5'
}

@test "the deepest stack is exported in every format" {
    python3 -c '
print("[" + "f:1 @ " * 4095 + "f]:1:1")
for depth in range(1, 4096): print(" " * depth + "1: g:1")
print(" " * 4096 + "1: 1")' >deep.txt
    profkit export deep.txt | tr ';' '\n' | wc -l | is 8191
    profkit export deep.txt -o deep.html
    profkit export deep.txt -o deep.pb.gz
    gzip -t deep.pb.gz
}

@test "the output's name chooses the format" {
    profkit export before.txt -o a.html
    profkit export --format=html before.txt | cmp - a.html
    profkit export before.txt -o a.pb.gz
    profkit export --format=pprof before.txt | cmp - a.pb.gz
    fails 2 'folded.*pprof.*html' profkit export --format=svg before.txt
}

@test "pprof reads the same stacks" {
    need go
    printf 'main:30:1\n 1: 10\n 2: _ZN2ns1fEi:20\n  1: 20\n' >app.txt
    profkit export --format=pprof app.txt -o app.pb.gz
    quietly go tool pprof -top app.pb.gz | awk 'rows { print $1, $4, $6 } /flat%/ { rows = 1 }' |
        is '20 20 ns::f' '10 30 main'
    profkit export --format=pprof --demangle app.txt -o app.pb.gz
    go tool pprof -top app.pb.gz | contains -F 'ns::f(int)'
}

@test "counts beyond pprof's range get a warning" {
    printf 'f:1:1\n 1: 18446744073709551615\n' >huge.txt
    warns '2\^63' profkit export huge.txt -o huge.pb.gz
}

@test "names stay text in a page" {
    printf '</script><img src=x onerror=alert(1)>:5:1\n 1: 5\n' >'<b>.txt'
    profkit export --format=html '<b>.txt' -o page.html
    grep -q onerror page.html
    lacks '<img src=x|<b>' page.html
    need chromium
    browse page.html odd_names
}

@test "a page refers to no other file" {
    profkit export before.txt -o page.html
    lacks '(src|href)=|url\(|https?:|@import' page.html
}

@test "the page zooms, searches and sorts, by mouse and by keyboard" {
    need chromium
    printf '_ZN2ns3recIiEEvT_:100:1\n 1: 40\n 2: _ZN2ns3recIiEEvT_:60\n  1: 60\n' >recursive.txt
    printf 'tiny:900:1\n 1: 899\n 2: speck:1\n  1: 1\n' >tiny.txt
    profkit export before.txt recursive.txt tiny.txt -o page.html
    browse page.html zooming keys searching sorting filtering
}

@test "a narrow window still shows each function's own name" {
    need chromium
    local count=100 name
    for name in _ZN30a_namespace_with_a_longer_name26and_a_class_with_a_longer1IiE5parseEv \
        _ZN30a_namespace_with_a_longer_name4pickIiEEPFvcET_ \
        _ZN70_\$LT\$alloc..vec..Vec\$LT\$T\$C\$A\$GT\$\$u20\$as\$u20\$core..ops..drop..Drop\$GT\$4drop17h0123456789abcdefE; do
        printf '%s:1:1\n 1: %d\n' $name $((count--))
    done >names.txt
    profkit export names.txt -o page.html
    browse page.html narrow_window
}

@test "the page follows a dark theme, colours by change, and finds what vanished" {
    need chromium
    profkit export --base=before.txt after.txt -o page.html
    browse page.html comparing going_back finding_what_vanished
}

@test "the search sees the paths of Rust's types and traits, but not generic arguments" {
    need chromium
    # <sql::Row>::get, <i32 as sql::Bind>::bind, <alloc::Vec<sql::Row>>::pop, core::drop::<sql::Row>
    printf '%s:1:1\n 1: %d\n' _RNvMC3sqlNtC3sql3Row3get 40 _RNvXC3sqllNtC3sql4Bind4bind 30 \
        _RNvMC5allocINtC5alloc3VecNtC3sql3RowE3pop 20 _RINvC4core4dropNtC3sql3RowE 10 >rust.txt
    profkit export rust.txt -o page.html
    browse page.html rust_paths
}

@test "keys walk through the frames of a row, and scroll a long table" {
    need chromium
    awk 'BEGIN { for (i = 1; i <= 60; i++)
        printf "caller%d:1:1\n 1: 1\n 2: leaf:%d\n  1: %d\n", i, i, i }' >callers.txt
    profkit export --base=callers.txt callers.txt -o page.html
    browse page.html following_a_row scrolling
}

@test "Backspace leaves hatched boxes one at a time" {
    need chromium
    printf '%s:1:1\n 1: %d\n' large 1000000 medium 2000 small 2 >sizes.txt
    printf ' 2: inner:2\n  1: 2\n' >>sizes.txt
    profkit export sizes.txt -o page.html
    browse page.html hatched_levels
}

@test "the table sorts names whatever their case" {
    need chromium
    printf '%s:1:1\n 1: 1\n' Cherry10 cherry9 apple Banana >fruit.txt
    profkit export fruit.txt -o page.html
    browse page.html sorting_by_name
}

@test "no two rows read the same, however narrow the window" {
    need chromium
    printf '%s:1:1\n 1: %d\n' _Z1fi 8 _Z1fc 7 _Z1fic 6 _ZN1a3putIiEEvv 5 _ZN1a3putIcEEvv 4 \
        _RNvCs1_1b4copy 3 _RNvCs2_1b4copy 2 _Z5alonev 1 >namesakes.txt
    profkit export namesakes.txt -o page.html
    browse page.html namesakes
}

@test "rows are marked new or vanished, and their figures are whole, however narrow the window" {
    need chromium
    # <sql::Row>::get and <sql::v2::Row>::get, which no rule pairs as one function.
    printf '%s:1:1\n 1: %d\n' _RNvMCs1_3sqlNtCs1_3sql3Row3get 50 kept 50 >old.txt
    printf '%s:1:1\n 1: %d\n' _RNvMCs2_3sqlNtNtCs2_3sql2v23Row3get 600000000000 \
        kept 400000000000 speck 1 >new.txt
    profkit export --base=old.txt new.txt -o page.html
    browse page.html changed_toolchain
}

@test "a function that only changed its suffix is marked as renamed" {
    need chromium
    printf '%s:1:1\n 1: %d\n' _Z4workv.llvm.1 50 kept 50 >old.txt
    sed 's/llvm.1/llvm.2/' old.txt >new.txt
    profkit export --base=old.txt new.txt -o page.html
    browse page.html renamed
}

@test "all text has a contrast of 4.5:1, in both themes" {
    need chromium
    # A frame's colour comes from a hash of its name, and these 252 letters get every colour.
    python3 -X utf8 -c '
print("_ZN2ns5outerEv:1:1\n 1: _ZN2ns5innerEv:20\n  1: 20")
for letter in range(0x100, 0x100 + 252): print(f"{chr(letter)}:1:1\n 1: 1")' >colours.txt
    profkit export colours.txt -o page.html
    browse page.html contrast
    profkit export --base=before.txt colours.txt -o page.html
    browse page.html contrast
}

@test "a large profile is cut to fit, and the page says so" {
    awk 'BEGIN { print "main:0:0"; for (i = 1; i <= 30000; i++)
        printf " %d: f%0200d:%d\n  1: %d\n  2: spread:1\n   1: %d\n", i, i, i, i, i < 30000 }' >large.txt
    profkit export large.txt -o page.html
    [ "$(wc -c <page.html)" -lt 5000000 ]
    need chromium
    browse page.html omitting
}

# bats test_tags=threads
@test "every format is the same for any -j" {
    random-profile --contexts --odd --functions=200 >a.txt
    for format in folded pprof html; do
        profkit export -j1 --demangle --format=$format a.txt -o one
        profkit export -j4 --demangle --format=$format a.txt | cmp - one
    done
}
