#include "names/canonical.h"
#include "names/stem.h"
#include "unit.h"

#define LEGACY_METHOD "_ZN43_$LT$app..Worker$u20$as$u20$app..Work$GT$3run17h0123456789abcdefE"

static void expect_text(struct pk_text got, const char *want)
{
    if (!pk_text_equal(got, pk_text_of(want)))
        fail_msg("wanted %s, got %.*s", want, PK_TEXT_ARGS(got));
}

TEST(each_compiler_has_its_own_name_for_a_symbol)
{
    static const struct {
        const char *symbol, *llvm, *gcc_15, *gcc_16;
    } cases[] = {
        {"f.part.0.llvm.12", "f", "f", "f"},
        {"f.constprop.0.isra.0.cold", "f", "f", "f"},
        {"f.__uniq.7.specialized.2.llvm.12", "f.__uniq.7", "f", "f.__uniq.7"},
        {"_Z1fv.llvm.3.cleanup", "_Z1fv", "_Z1fv", "_Z1fv"},
        {"f._omp_fn.0", "f", "f", "f._omp_fn.0"},
        {"f.__uniq.7.omp_outlined", "f", "f", "f.__uniq.7.omp_outlined"},
        {"_Z1fP5_Z1fv.Frame.destroy", "_Z1fP5_Z1fv", "_Z1fP5_Z1fv", "_Z1fP5_Z1fv.Frame.destroy"},
        {"nested.0", "nested", "nested", "nested.0"},
        {".omp_outlined.", ".omp_outlined.", ".omp_outlined.", ".omp_outlined."},
        {".cold", ".cold", ".cold", ".cold"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_text symbol = pk_text_of(cases[i].symbol);
        expect_text(pk_canonical_name(symbol, PK_LLVM_NAMING), cases[i].llvm);
        expect_text(pk_canonical_name(symbol, PK_GCC_15_NAMING), cases[i].gcc_15);
        expect_text(pk_canonical_name(symbol, PK_GCC_16_NAMING), cases[i].gcc_16);
    }
    expect_text(pk_canonical_inlinee_name(pk_text_of("f.avx2.0.llvm.1"), PK_LLVM_NAMING),
                "f.avx2.0");
}

TEST(a_later_part_of_a_function_is_no_entry)
{
    static const char *const entries[] = {"f", "f.isra.0", "f.part.1", "f.coldest", "f._omp_fn.0"};
    static const char *const parts[] = {"f.cold", "f.isra.0.cold", "f.cold.1.llvm.5", "f.__part.2",
                                        "f.resume"};
    for (size_t i = 0; i < PK_COUNT(entries); i++)
        assert_true(pk_is_entry_symbol(pk_text_of(entries[i])));
    for (size_t i = 0; i < PK_COUNT(parts); i++)
        assert_false(pk_is_entry_symbol(pk_text_of(parts[i])));
}

TEST(a_legacy_rust_name_with_dots_stays_whole_and_cannot_be_looked_up)
{
    expect_text(pk_canonical_name(pk_text_of(LEGACY_METHOD ".llvm.9"), PK_LLVM_NAMING),
                LEGACY_METHOD);
    assert_true(pk_is_beyond_lookup(pk_text_of(LEGACY_METHOD), PK_LLVM_NAMING));
    assert_false(
        pk_is_beyond_lookup(pk_text_of("_ZN3app3run17h0123456789abcdefE"), PK_LLVM_NAMING));
}

TEST(a_stem_has_no_suffix_and_no_crate_hash)
{
    static const char *const cases[][2] = {
        {"_ZL1fv.__uniq.77.llvm.1", "_ZL1fv"},
        {"_ZN3app3run17h0123456789abcdefE.llvm.5", "app::run"},
        {"_RNvMCs1TFhN6kuCIQ_3appNtB2_3Row3get", "<app::Row>::get"},
        {"_RNvMCs7_3appNtB2_3Row3get.llvm.5", "<app::Row>::get"},
        {"_RNvMCs7_3appNtB2_3Row3getCsa9_4user", "<app::Row>::get_4user"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_buffer stem = {0};
        pk_put_stem(&stem, pk_text_of(cases[i][0]));
        expect_text(pk_buffer_text(&stem), cases[i][1]);
        pk_buffer_fini(&stem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compiler_has_its_own_name_for_a_symbol),
        cmocka_unit_test(a_later_part_of_a_function_is_no_entry),
        cmocka_unit_test(a_legacy_rust_name_with_dots_stays_whole_and_cannot_be_looked_up),
        cmocka_unit_test(a_stem_has_no_suffix_and_no_crate_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
