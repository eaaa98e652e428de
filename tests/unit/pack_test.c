/* Packed functions must come out as their trees would, whichever way their records are added. */
#include "unit.h"

#include "profiles.h"
#include "sampleprof/model/record_sum.h"

static void add_input(struct pk_profile *sum, const char *text, uint64_t weight)
{
    struct pk_profile part;
    assert_ok(read_with(&part, pk_text_of(text), NULL, (struct pk_read_options){.packs = true}));
    assert_non_null(part.packs);
    part.packs->weight = weight;
    for (size_t i = 0; i < part.functions.count; i++)
        part.functions.items[i].body.total *= weight;
    pk_profile_merge(sum, &part);
    pk_profile_fini(&part);
}

/* Whether the records of the hottest function can be added without a tree. */
static bool adds_directly(const struct pk_profile *profile)
{
    uint32_t *index_of = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *index_of);
    struct pk_buffer out = {0};
    struct pk_record_adder adder = {0};
    struct pk_record_encoder encoder = {.index_of = index_of, .out = &out};
    const struct pk_function *function = pk_vector_at(&profile->functions, 0);
    bool is_added = pk_add_records(&adder, &encoder, &function->body, function->packed);
    assert_int_equal(out.size > 0, is_added);
    pk_vector_fini(&encoder.scratch);
    pk_record_adder_fini(&adder);
    pk_buffer_fini(&out);
    free(index_of);
    return is_added;
}

/* Writes SUM, repacks it and writes it again, and frees it. Both must be as the trees of TEXT. */
static void assert_sum(struct pk_profile *sum, const char *text)
{
    const struct pk_encoding extbinary = {.format = PK_EXTBINARY};
    struct pk_profile trees;
    struct pk_buffer want = {0}, got = {0};
    assert_ok(read_profile(&trees, pk_text_of(text), NULL));
    assert_ok(write_profile(&trees, extbinary, &want));
    for (int round = 0; round < 2; round++) {
        pk_profile_settle(sum);
        assert_ok(write_profile(sum, extbinary, &got));
        assert_int_equal(got.size, want.size);
        assert_memory_equal(got.data, want.data, want.size);
        pk_profile_repack(sum);
    }
    pk_profile_fini(&trees);
    pk_profile_fini(sum);
    pk_buffer_fini(&want);
    pk_buffer_fini(&got);
}

static struct pk_profile sum_of(const char *first, const char *second, uint64_t weight)
{
    struct pk_profile sum;
    pk_profile_init(&sum, 1);
    add_input(&sum, first, 1);
    if (second)
        add_input(&sum, second, weight);
    pk_profile_settle(&sum);
    return sum;
}

TEST(records_in_order_are_merged_at_every_depth)
{
    struct pk_profile sum =
        sum_of("f:500:1\n 1: 10 x:6 y:4\n 3: 200\n 2: g:20\n  1: 20\n  2: k:1\n   9.300: 1\n"
               " 4: h:7\n  1: 7\n",
               "f:30:2\n 1: 5 y:3 a:2\n 1.1: 0\n 2: a:1\n  5: 1 x:1\n 2: g:100\n  0: 1\n  1: 99\n"
               " 70000.1: h:0\n",
               3);
    assert_true(adds_directly(&sum));
    assert_sum(&sum, "f:590:3\n 1: 25 y:13 a:6 x:6\n 1.1: 0\n 3: 200\n 2: a:3\n  5: 3 x:3\n"
                     " 2: g:320\n  0: 3\n  1: 317\n  2: k:1\n   9.300: 1\n 4: h:7\n  1: 7\n"
                     " 70000.1: h:0\n");
}

TEST(records_out_of_order_are_left_to_a_tree)
{
    static const struct {
        const char *input, *alone, *twice;
    } cases[] = {
        {"f:1:0\n 2: 1\n 1: 5\n", "f:1:0\n 1: 5\n 2: 1\n", "f:2:0\n 1: 10\n 2: 2\n"},
        {"f:1:0\n 1: 1\n 1: 5\n", "f:1:0\n 1: 6\n", "f:2:0\n 1: 12\n"},
        {"f:1:0\n 2: g:1\n 1: g:2\n", "f:1:0\n 1: g:2\n 2: g:1\n", "f:2:0\n 1: g:4\n 2: g:2\n"},
        {"f:1:0\n 1: h:1\n 1: g:2\n", "f:1:0\n 1: g:2\n 1: h:1\n", "f:2:0\n 1: g:4\n 1: h:2\n"},
        {"f:1:0\n 1: g:1\n 1: g:2\n", "f:1:0\n 1: g:3\n", "f:2:0\n 1: g:6\n"},
        {"f:1:0\n 1: g:1\n  2: 1 t:1\n  1: 1\n", "f:1:0\n 1: g:1\n  1: 1\n  2: 1 t:1\n",
         "f:2:0\n 1: g:2\n  1: 2\n  2: 2 t:2\n"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_profile alone = sum_of(cases[i].input, NULL, 0);
        struct pk_profile twice = sum_of(cases[i].input, cases[i].input, 1);
        assert_false(adds_directly(&alone));
        assert_false(adds_directly(&twice));
        assert_sum(&alone, cases[i].alone);
        assert_sum(&twice, cases[i].twice);
    }
}

/* A function with a line and an inlinee at every STEP-th offset from FIRST up to END. */
static char *long_function(const char *header, unsigned first, unsigned step, unsigned end)
{
    struct pk_buffer text = {0};
    pk_put_string(&text, header);
    for (unsigned offset = first; offset < end; offset += step)
        pk_put_format(&text, " %u: %u\n", offset, offset);
    for (unsigned offset = first; offset < end; offset += step)
        pk_put_format(&text, " %u: g:%u\n  1: 1\n", offset, offset);
    return pk_buffer_string(&text);
}

TEST(the_length_of_a_list_may_take_several_bytes)
{
    static const unsigned lengths[] = {127, 128, 255, 256, 16383, 16384};
    for (size_t i = 0; i < PK_COUNT(lengths); i++) {
        char *even = long_function("f:1:0\n", 0, 2, lengths[i]);
        char *odd = long_function("f:1:0\n", 1, 2, lengths[i]);
        /* The attributes have it parsed into a tree. */
        char *all = long_function("z:0:0\n !Attributes: 0\nf:2:0\n", 0, 1, lengths[i]);
        struct pk_profile sum = sum_of(even, odd, 1);
        add_input(&sum, "z:0:0\n", 1);
        pk_profile_settle(&sum);
        assert_true(adds_directly(&sum));
        assert_sum(&sum, all);
        free(even);
        free(odd);
        free(all);
    }
}

TEST(a_function_that_is_listed_very_often_is_added_in_groups)
{
    enum { COUNT = 3 * PK_MAX_ADDENDS + 1 };
    struct pk_buffer repeated = {0}, once = {0};
    pk_put_format(&once, "f:%d:%d\n 0: %d\n", 2 * COUNT, COUNT, COUNT);
    for (unsigned i = 1; i <= COUNT; i++) {
        pk_put_format(&repeated, "f:2:1\n 0: 1\n %u: g:1\n", i);
        pk_put_format(&once, " %u: g:1\n", i);
    }
    struct pk_profile sum = sum_of(pk_buffer_string(&repeated), NULL, 0);
    assert_false(adds_directly(&sum));
    assert_sum(&sum, pk_buffer_string(&once));
    pk_buffer_fini(&repeated);
    pk_buffer_fini(&once);
}

TEST(counts_that_may_saturate_are_not_added_directly)
{
    struct pk_profile sum =
        sum_of("f:1:0\n 1: 18446744073709551610 t:1\n", "f:1:0\n 1: 3 t:9223372036854775808\n", 2);
    assert_sum(&sum, "f:3:0\n 1: 18446744073709551615 t:18446744073709551615\n");
}

TEST(text_that_no_record_can_hold_is_parsed_into_trees)
{
    static const char *const texts[] = {"f:2:0\n 2: g:1\n 1: 1\n", "f:2:0\n 2: g:1\n 1: 1 t:1\n",
                                        "f:1:0\n 1: vtables v:1\n", "f:1:0\n !Attributes: 1\n"};
    for (size_t i = 0; i < PK_COUNT(texts); i++) {
        struct pk_profile profile;
        assert_ok(read_with(&profile, pk_text_of(texts[i]), NULL,
                            (struct pk_read_options){.packs = true}));
        assert_null(profile.packs);
        assert_int_equal(profile.functions.count, 1);
        const struct pk_body *body = &profile.functions.items[0].body;
        assert_int_equal(body->line_count + body->vtable_count + body->attributes, 1);
        pk_profile_fini(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_in_order_are_merged_at_every_depth),
        cmocka_unit_test(records_out_of_order_are_left_to_a_tree),
        cmocka_unit_test(the_length_of_a_list_may_take_several_bytes),
        cmocka_unit_test(a_function_that_is_listed_very_often_is_added_in_groups),
        cmocka_unit_test(counts_that_may_saturate_are_not_added_directly),
        cmocka_unit_test(text_that_no_record_can_hold_is_parsed_into_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
