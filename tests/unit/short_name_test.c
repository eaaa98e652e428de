#include "names/fitting.h"
#include "names/short_name.h"
#include "unit.h"

static void assert_short(const char *symbol, const char *scopes, const char *own)
{
    struct pk_short_name name = {0};
    pk_shorten(&name, pk_text_of(symbol));
    struct pk_buffer got = {0}, want = {0};
    pk_put_format(&got, "%.*s | %.*s", PK_TEXT_ARGS(pk_name_scopes(&name)),
                  PK_TEXT_ARGS(pk_own_name(&name)));
    pk_put_format(&want, "%s | %s", scopes, own);
    assert_string_equal(pk_buffer_string(&got), pk_buffer_string(&want));
    pk_buffer_fini(&got);
    pk_buffer_fini(&want);
    pk_short_name_fini(&name);
}

TEST(types_and_suffixes_go)
{
    assert_short("_ZNK1a1bIiE1fEv", "a::b", "f");
    assert_short("_ZL1fv.__uniq.123.llvm.7", "", "f");
    assert_short("plain.llvm.7", "", "plain");
    assert_short("_ZN1a1fB5cxx11Ev", "a", "f");
    assert_short("_ZN12_GLOBAL__N_11gEv", "(anonymous namespace)", "g");
    assert_short("_ZThn8_N1a1fEv", "non-virtual thunk to a", "f");
}

TEST(return_types_go)
{
    assert_short("_ZN1a1fIiEEDTcl1gfp_EET_", "a", "f"); /* decltype (g({parm#1})) a::f<int>(int) */
    assert_short("_ZN1a1fIiEEPFvcET_", "a", "f");       /* void (*a::f<int>(int))(char) */
}

TEST(operators_keep_their_symbols)
{
    assert_short("_ZStlsIcEvT_", "std", "operator<<");
    assert_short("_ZStgtIcEvT_", "std", "operator>");
    assert_short("_ZN1aclEv", "a", "operator()");
    assert_short("_ZN1aptEv", "a", "operator->");
    assert_short("_Znwm", "", "operator new");
    assert_short("_ZN1acvN1b1cIiEEEv", "a", "operator b::c");
    assert_short("_ZN1aIXadL_Zlt1bS0_EEE1fEv", "a", "f"); /* a<&(operator<(b, b))>::f() */
}

TEST(a_lambda_is_named_after_its_function)
{
    assert_short("_ZZNK1a1fEiENKUlcE_clEc", "a", "f::{lambda#1}::operator()");
    assert_short("_ZZ1fvENK3$_0clEv", "", "f::$_0::operator()");
}

TEST(rust_is_not_split_inside_angles)
{
    assert_short("_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop"
                 "17h0123456789abcdefE",
                 "<Vec as Drop>", "drop");
    assert_short("_ZN4core3ptr29drop_in_place$LT$a..b..Cd$GT$17h0123456789abcdefE", "core::ptr",
                 "drop_in_place");
    assert_short("_RNCINvCs1234_1a1flE0B4_", "a", "f::{closure#0}");
}

TEST(rust_paths_stay_on_request)
{
    static const char *const cases[][2] = {
        {"<a::T<c::U> as b::Trait<c::U>>::f::<c::U>", "<a::T as b::Trait>::f"},
        {"<&[a::T]>::f", "<&[a::T]>::f"},
        {"a::<impl b::Trait for a::T<c::U>>::f", "a::<impl b::Trait for a::T>::f"},
        {"<<a::T<c::U>>::f::<c::U>::{closure#0} as b::Fn<()>>::call",
         "<<a::T>::f::{closure#0} as b::Fn>::call"},
        {"<a::T<", "<a::T"}};
    struct pk_short_name name = {.keeps_rust_paths = true};
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        pk_shorten_demangled(&name, pk_text_of(cases[i][0]));
        assert_string_equal(pk_buffer_string(&name.text), cases[i][1]);
    }
    pk_short_name_fini(&name);
}

TEST(a_path_loses_its_callers_before_its_leaf)
{
    struct pk_names names = {0};
    const struct pk_step steps[] = {
        {.name = pk_names_intern(&names, pk_text_of("main_function"))},
        {pk_loc_of(2, 0), " @ ", pk_names_intern(&names, pk_text_of("_ZN2ns3runEi"))},
        {pk_loc_of(5, 0), " @ ", pk_names_intern(&names, pk_text_of("_ZN2ns3MapIiE3putEc"))}};
    static const struct {
        size_t room;
        const char *want;
    } cases[] = {{99, "main_function:2 @ ns::run(int):5 @ ns::Map<int>::put(char)"},
                 {48, "main_function:2 @ ns::run:5 @ ns::Map::put(char)"},
                 {42, "main_function:2 @ ns::run:5 @ ns::Map::put"},
                 {41, "main_function:2 @ run:5 @ ns::Map::put"},
                 {22, "... @ run:5 @ Map::put"},
                 {1, "... @ put"}};
    struct pk_speller speller = pk_printable_speller(&names, true);
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_buffer out = {0};
        assert_int_equal(pk_fit_path(&out, &speller, steps, PK_COUNT(steps), cases[i].room), i > 0);
        assert_string_equal(pk_buffer_string(&out), cases[i].want);
        pk_buffer_fini(&out);
    }
    pk_speller_fini(&speller);
    pk_names_fini(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_and_suffixes_go),
        cmocka_unit_test(return_types_go),
        cmocka_unit_test(operators_keep_their_symbols),
        cmocka_unit_test(a_lambda_is_named_after_its_function),
        cmocka_unit_test(rust_is_not_split_inside_angles),
        cmocka_unit_test(rust_paths_stay_on_request),
        cmocka_unit_test(a_path_loses_its_callers_before_its_leaf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
