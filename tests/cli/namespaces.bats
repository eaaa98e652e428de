#!/usr/bin/env bats
# --namespace, and what --demangle tests a name as.

load core

# Each function is known by its total.
setup() {
    enter_test
    printf '%s:%d:1\n 1: 1\n' >names.txt \
        _ZN4http5parseEv 100 _ZN4http4sendIiEEvT_ 99 _ZZN4http5parseEvENKUlvE_clEv 98 \
        _ZNK4http6Server4sizeB8nn200000Ev 97 _ZN4http5twiceITkSt8integraliEET_S1_ 96 \
        _RNvMCs1234_4httpNtB2_6Server3run 95 _ZN4http6Server3run17h0123456789abcdefE 94 \
        _ZN5https4openEv 50 _ZNSt6vectorIN4http6ServerESaIS1_EE5clearEv 49 _ZN2db4http4openEv 48
    save nested.txt main:60:1 ' 1: 10 _ZN4http5parseEv:10' ' 2: _ZN4http4sendIiEEvT_:50' '  1: 50' \
        _ZN4http5parseEv:7:1 ' 1: 7'
    save ctx.txt '[main]:3:1' ' 1: 3' '[main:1 @ _ZN4http5parseEv]:2:1' ' 1: 2' \
        '[main:1 @ _ZN4http5parseEv:1 @ read]:1:1' ' 1: 1'
}

# totals ARGUMENT...
totals() {
    profkit filter "$@" | headers | sed 's/.*:\([0-9]*\):1$/\1/' | xargs
}

@test "a namespace or a crate is chosen by where a function is defined" {
    totals --namespace=http names.txt | is '100 99 98 97 96 95 94'
    totals --no-namespace=http names.txt | is '50 49 48'
    totals --namespace=http::Server names.txt | is '97 95 94'
    totals --namespace=::std:: names.txt | is 49
    totals --namespace={db,https} --function=_ZN4http5parseEv names.txt | is '100 50 48'
    totals --namespace=http --no-namespace=http::Server names.txt | is '100 99 98 96'
    save recipe.yaml 'inputs: [names.txt]' 'namespace: [db, std]' 'no-namespace: std::vector'
    totals --recipe=recipe.yaml | is 48
    fails 2 'namespace is empty' profkit filter --namespace=:: names.txt
}

@test "a namespace goes as deep as a name does" {
    totals --no-namespace=http nested.txt | is 60
    profkit filter --anywhere --no-namespace=http nested.txt | is main:10:1 ' 1: 10'
    totals --namespace=http ctx.txt | is 2
    totals --leaf --namespace=http ctx.txt | is 2
    totals --anywhere --namespace=http ctx.txt | is '2 1'
}

@test "instrumentation profiles and fdata have namespaces too" {
    save a.proftext :ir 'a.cc;_ZN4httpL4initEv' 1 1 5 _ZN4http5parseEv 1 1 6 main 1 1 7
    profkit show --list-names=functions --namespace=http a.proftext | is _ZN4http5parseEv 'a.cc;_ZN4httpL4initEv'
    save a.fdata '1 _ZN4httpL4initEv/a.cc/1 0 1 _ZN4httpL4initEv/a.cc/1 8 0 5' '1 main 0 1 main 8 0 7'
    profkit filter --no-namespace=http a.fdata | is '1 main 0 1 main 8 0 7'
}

@test "a namespace that is not there is told of one that is" {
    fails 3 "--namespace='http::Server' would match 3 functions" profkit filter --namespace=Server names.txt -o out
    fails 3 "--no-namespace='std::vector' would match" profkit filter --no-namespace='vector<int>' names.txt -o out
    fails 3 "--namespace='db' would match" profkit filter --function=db names.txt -o out
    sed -i '/^_ZN4http5/,$d' nested.txt
    fails 3 "; --anywhere --namespace='http' would match 1 inlinee" profkit filter --namespace=http nested.txt -o out
    profkit merge --use-md5 names.txt -o md5.afdo
    fails 3 'a namespace cannot see the 10 names' profkit filter --namespace=http md5.afdo -o out
    totals --text --namespace=db --names-from=names.txt md5.afdo | is 48
}

@test "--demangle also tests a name without its return type" {
    totals --demangle --function-regex='^http::(send|parse)' names.txt | is '100 99 98'
    totals --demangle --function='http::send<int>(int)' names.txt | is 99
    totals --demangle --function='void http::send<int>(int)' names.txt | is 99
    for pattern in '" @ http::"' '" @ void http::"' 'main:2 @ http::send<int>(int)'; do
        totals --demangle --no-function="$pattern" nested.txt | is '10 7'
    done
    totals --demangle --anywhere --no-function='"^http::"' nested.txt | is 10
}

@test "--demangle reaches the templates of a current clang" {
    printf '%s:%d:1\n 1: 1\n' >new.txt main 3 _ZN3app6thriceITkSt8integraliEET_S1_ 2 \
        _ZN3app5twiceIiTnNSt9enable_ifIXsr3std11is_integralIT_EE5valueEiE4typeELi0EEES2_S2_ 1
    totals --demangle --no-function='"^app::"' new.txt | is 3
    totals --demangle --function='"^app::twice"' new.txt | is 1
}

@test "every name of a C++20 program is in the namespace that llvm-cxxfilt prints" {
    need clang++-22 llvm-cxxfilt-22
    cat >m.cpp <<'END'
#include <algorithm>
#include <ranges>
#include <variant>
#include <vector>
namespace app {
template <std::integral T> T twice(T x) { return [&]<class U>(U u) requires(sizeof(U) > 1) { return u * 2; }(x); }
template <class... T> auto sum(T... t) -> decltype((t + ...)) { return [=] { return (t + ...); }(); }
int run() {
    std::vector<int> v{1, 2};
    std::ranges::sort(v);
    for (int x : v | std::views::filter([](int x) { return x > 1; }) | std::views::reverse) sum(x, 2.0);
    return std::visit([](auto x) { return twice(x); }, std::variant<int, int *>(1).index() ? std::variant<int>(1) : 2);
}
}
END
    clang++-22 -std=c++20 -c m.cpp
    nm --defined-only m.o | awk '$3 ~ /^_Z[^TG]/ { print $3 }' | LC_ALL=C sort >symbols
    sed 's/$/:1:1\n 1: 1/' symbols >m.txt
    # Without its parameters, only a lambda's function is printed with a return type.
    paste symbols <(llvm-cxxfilt-22 --no-params <symbols) | grep -v ^_ZZ >printed
    for scope in app std std::ranges std::ranges::views std::vector std::ranges::filter_view; do
        profkit show --list-names=functions --namespace=$scope m.txt | grep -v ^_ZZ |
            diff - <(grep -P "\t$scope(?<arguments><([^<>]|(?&arguments))*>)?::" printed | cut -f1)
    done
    profkit show --list-names=functions --namespace=app m.txt | grep ^_ZZ | diff - <(grep ^_ZZN3app symbols)
}
