/* The expected names are what llvm-cxxfilt prints, without types. */
#include "base/memory.h"
#include "names/demangle.h"
#include "names/itanium.h"
#include "unit.h"

static void expect_names(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct pk_buffer name = {0};
        assert_int_equal(pk_put_qualified_name(&name, pk_text_of(cases[i][0]), SIZE_MAX),
                         *cases[i][1] != 0);
        assert_string_equal(pk_buffer_string(&name), cases[i][1]);
        pk_buffer_fini(&name);
    }
}

TEST(cpp_scopes_lie_between_types_of_any_kind)
{
    static const char *const cases[][2] = {
        {"main", ""},
        {"_start", ""},
        {"_ZL4skipv.__uniq.7", "skip"},
        {"_ZN12_GLOBAL__N_11A1fEv", "(anonymous namespace)::A::f"},
        {"_ZNKSt6vectorIiSaIiEEixEm", "std::vector::operator[]"},
        {"_ZNSo5writeEPKcl", "std::ostream::write"},
        {"_ZNSoD2Ev", "std::basic_ostream::~basic_ostream"},
        {"_ZN1a1BIN1c1DEECI21CEi", "a::B::B"},
        {"_ZThn8_N1a1B1fEv", "a::B::f"},
        {"_ZTv0_n24_N1a1BD1Ev", "a::B::~B"},
        {"_ZN1a1BcvPKcEv", "a::B::operator"},
        {"_ZN1a1BIM1CFviREA3_iLi5ELin1EE1fEv", "a::B::f"},
        {"_ZZN1a1fIiEEDTplfp_Li1EET_ENKUlvE0_clEv", "a::f::{lambda}::operator()"},
        {"_ZZN1a1fEvEN1L1gE_0v", "a::f::L::g"},
        {"_ZN1aW3mod1fEv", "a::f"},
        {"_ZN1a1BIXsr3std11is_integralIiEE5valueEE1fEv", "a::B::f"},
        {"_ZN1a1BIXsr1CIiE5valueEE1fEv", "a::B::f"},
        {"_ZZN1a1fITkSt8integraliEEvT_QrqXfp_NT1CEENKUlTyT_E_clIiEEDaS1_",
         "a::f::{lambda}::operator()"},
        {"_ZN1a1BIFv", "a::B"},
    };
    expect_names(cases, PK_COUNT(cases));
}

TEST(a_rust_method_is_in_its_type_or_else_in_its_module)
{
    static const char *const cases[][2] = {
        {"_RNvMCs1234_4httpNtB2_6Server3run", "http::Server::run"},
        {"_RNvXs0_C3appINtC5alloc3VecNtC3sql3RowENtC4core4Drop4drop", "alloc::Vec::drop"},
        {"_RNvXNtC4core3fmtRNtC3sql3RowNtB2_5Debug3fmt", "core::fmt::fmt"},
        {"_RNvYNtC3sql3RowNtC4core2Eq2ne", "sql::Row::ne"},
        {"_RNvYhNtC4core2Eq2ne", "core::Eq::ne"},
        {"_RNCINvC3app3runAhj4_FUKCmEuDNtC1a1Tp4ItemlEL_Kb1_E0C5other.llvm.1",
         "app::run::{closure}"},
        {"_ZN3app3run28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE", "app::run::{closure}"},
        {"_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE.llvm.1", "alloc::vec::Vec::push"},
        {"_ZN54_$LT$sql..Row$LT$T$GT$$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE",
         "sql::Row::fmt"},
        {"_ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE",
         "core::fmt::Debug::fmt"},
        {"_RNvB_1f", ""},
    };
    expect_names(cases, PK_COUNT(cases));
}

TEST(only_tags_go_from_a_name)
{
    static const char *const cases[][2] = {
        {"_ZN1a1fB8nn200000IiEEvNS_1TB5cxx11E", "_ZN1a1fIiEEvNS_1TE"},
        {"_ZZ1fB1xB1yvENKUlvE_clB1zEv", "_ZZ1fvENKUlvE_clEv"},
        {"_ZN4B2ab1fESB1_", "_ZN4B2ab1fESB1_"},
        {"plainB2ab", "plainB2ab"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_buffer name = {0};
        pk_put_without_abi_tags(&name, pk_text_of(cases[i][0]));
        assert_string_equal(pk_buffer_string(&name), cases[i][1]);
        pk_buffer_fini(&name);
    }
}

TEST(a_name_of_any_depth_gives_its_outer_scopes)
{
    static const char *const pieces[] = {"F", "J", "1aI", "Xng", "Z", "Dp"};
    for (size_t i = 0; i < PK_COUNT(pieces); i++) {
        struct pk_buffer symbol = {0}, name = {0};
        pk_put_string(&symbol, "_ZN3app1BI");
        for (int depth = 0; depth < 200000; depth++)
            pk_put_string(&symbol, pieces[i]);
        assert_true(pk_put_qualified_name(&name, pk_buffer_text(&symbol), SIZE_MAX));
        assert_string_equal(pk_buffer_string(&name), "app::B");
        pk_buffer_fini(&symbol);
        pk_buffer_fini(&name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_scopes_lie_between_types_of_any_kind),
        cmocka_unit_test(a_rust_method_is_in_its_type_or_else_in_its_module),
        cmocka_unit_test(only_tags_go_from_a_name),
        cmocka_unit_test(a_name_of_any_depth_gives_its_outer_scopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
