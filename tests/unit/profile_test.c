#include "unit.h"

#include "profiles.h"
#include "sampleprof/transform/transform.h"

static const uint64_t md5_of_main = 15822663052811949562U;

TEST(a_name_is_interned_once_and_digits_are_a_hash)
{
    struct pk_names names = {0};
    pk_name name = pk_names_intern(&names, pk_text_of("main"));
    assert_int_equal(pk_names_intern(&names, pk_text_of("main")), name);
    assert_int_equal(pk_name_md5(&names, name), md5_of_main);
    assert_int_equal(pk_names_find(&names, pk_text_of("mai")), PK_NONE);

    pk_name hash = pk_names_intern(&names, pk_text_of("42"));
    assert_int_equal(pk_names_intern_hash(&names, 42), hash);
    assert_true(pk_name_is_hash(&names, hash));
    pk_name too_long = pk_names_intern(&names, pk_text_of("18446744073709551616"));
    assert_false(pk_name_is_hash(&names, too_long));
    pk_names_fini(&names);
}

TEST(names_sort_hashes_first_and_a_hash_joins_its_spelling)
{
    const char *given[] = {"main2", "100", "\xc3\xa4", "15822663052811949562", "main", "9", "Z"};
    const pk_name want[] = {4, 1, 5, 3, 3, 0, 2};
    struct pk_names names = {0};
    for (size_t i = 0; i < PK_COUNT(given); i++)
        pk_names_intern(&names, pk_text_of(given[i]));
    pk_name *map = pk_names_sort(&names, 1);
    assert_memory_equal(map, want, sizeof want);
    assert_string_equal(pk_name_text(&names, 3).start, "main");
    free(map);
    pk_names_fini(&names);
}

TEST(contexts_sort_by_name_then_location_and_shorter_first)
{
    struct pk_profile profile;
    struct pk_buffer keys = {0};
    assert_ok(read_profile(&profile,
                           pk_text_of("[b]:1:0\n[a:10 @ b]:1:0\n[a:2 @ b]:1:0\n"
                                      "[a:1 @ b:2.3 @ c]:1:0\n[a:1 @ c]:1:0\n[a:1 @ b]:1:0\n"
                                      "[a]:1:0\n"),
                           NULL));
    for (size_t i = 0; i < profile.functions.count; i++)
        pk_put_key(&keys, &profile, profile.functions.items[i].context);
    assert_string_equal(pk_buffer_string(&keys),
                        "[a][a:1 @ b][a:1 @ b:2.3 @ c][a:1 @ c][a:2 @ b][a:10 @ b][b]");
    pk_buffer_fini(&keys);
    pk_profile_fini(&profile);
}

TEST(a_location_is_split_at_the_last_colon)
{
    struct pk_text frame = pk_text_of("ns::f:3.1");
    pk_loc loc = 0;
    assert_true(pk_split_loc(&frame, &loc));
    assert_int_equal(loc, pk_loc_of(3, 1));
    assert_true(pk_text_equal(frame, pk_text_of("ns::f")));
    const char *without[] = {"ns::f", "f.1", "3", "f:", "f:1.", "f:1.2.3", "f:4294967296"};
    for (size_t i = 0; i < PK_COUNT(without); i++) {
        frame = pk_text_of(without[i]);
        assert_false(pk_split_loc(&frame, &loc));
    }
}

TEST(a_tree_is_sorted_and_summed_at_every_depth)
{
    struct pk_profile profile;
    assert_ok(
        read_profile(&profile,
                     pk_text_of("f:100:0\n 9: 1\n 5: g:1\n  1: 10\n 2: 18446744073709551615 t:1\n"
                                " 9: 2\n 5: g:2\n  1: 20\n 2: 1 t:2\n"),
                     NULL));
    struct pk_unpacker unpacker = {0};
    const struct pk_body *body = pk_unpack(&unpacker, pk_vector_at(&profile.functions, 0));
    const struct pk_line lines[] = {{pk_loc_of(2, 0), UINT64_MAX}, {pk_loc_of(9, 0), 3}};
    assert_int_equal(body->line_count, 2);
    assert_memory_equal(body->lines, lines, sizeof lines);
    assert_true(unpacker.store.saturated);
    assert_int_equal(body->target_count, 1);
    assert_int_equal(body->targets[0].count, 3);
    assert_int_equal(body->inlinee_count, 1);
    assert_int_equal(body->inlinees[0].total, 3);
    assert_int_equal(pk_body_line_counts(&body->inlinees[0]), 30);
    pk_unpacker_fini(&unpacker);
    pk_profile_fini(&profile);
}

TEST(adding_bodies_agrees_with_a_plain_array)
{
    enum { LOCATIONS = 300, MAX_LINES = 11 };
    uint64_t want[LOCATIONS] = {0};
    struct pk_store store = {0};
    struct pk_body sum = {0};
    for (uint32_t round = 0; round < 100; round++) {
        struct pk_line lines[MAX_LINES];
        struct pk_body body = {.total = 1, .lines = lines, .line_count = round % MAX_LINES};
        for (uint64_t i = 0; i < body.line_count; i++) {
            lines[i] = (struct pk_line){pk_hash_pair(round, i) % LOCATIONS, round};
            want[lines[i].loc] += round;
        }
        pk_body_seal(&body, &store);
        pk_body_add(&sum, &body, &store);
    }
    assert_int_equal(sum.total, 100);
    for (pk_loc loc = 0; loc < LOCATIONS; loc++) {
        const struct pk_line *line = pk_body_find_line(&sum, loc);
        assert_int_equal(line ? line->count : 0, want[loc]);
    }
    pk_arena_fini(&store.arena);
}

static uint64_t entry_estimate_of(const char *text)
{
    struct pk_profile profile;
    assert_ok(read_profile(&profile, pk_text_of(text), NULL));
    const struct pk_function *function = pk_vector_at(&profile.functions, 0);
    struct pk_unpacker unpacker = {0};
    uint64_t estimate = pk_entry_estimate(&profile, function->head, pk_unpack(&unpacker, function));
    pk_unpacker_fini(&unpacker);
    pk_profile_fini(&profile);
    return estimate;
}

TEST(entries_are_estimated_from_the_lowest_location)
{
    assert_int_equal(entry_estimate_of("f:9:7\n 1: 4\n 2: 5\n"), 4);
    assert_int_equal(entry_estimate_of("f:9:7\n 1: 4\n 1: g:2\n  1: 2\n 1: h:3\n  1: 3\n"), 5);
    assert_int_equal(entry_estimate_of("f:9:7\n 1: 0\n"), 1);
    assert_int_equal(entry_estimate_of("f:0:7\n"), 0);
    assert_int_equal(entry_estimate_of("[f]:9:7\n 1: 4\n"), 7);
}

static struct pk_summary summary_of(const char *text)
{
    struct pk_profile profile;
    assert_ok(read_profile(&profile, pk_text_of(text), NULL));
    struct pk_summary summary = pk_summary_of(&profile);
    pk_profile_fini(&profile);
    return summary;
}

TEST(the_summary_counts_lines_but_not_duplicated_inlinees)
{
    struct pk_summary summary = summary_of("f:5:6\n 1: 900 t:5000\n 2: 0\n 3: g:1\n  1: 90\n"
                                           " 4: h:1\n  1: 7777\n  !Attributes: 4\n"
                                           "h:1:8\n 1: 9\n 2: 1\n");
    assert_int_equal(summary.total, 1000);
    assert_int_equal(summary.max_count, 900);
    assert_int_equal(summary.max_head, 8);
    assert_int_equal(summary.blocks, 5);
    assert_int_equal(summary.functions, 2);
    assert_int_equal(pk_summary_threshold(&summary, 900000), 900);
    assert_int_equal(pk_summary_threshold(&summary, PK_HOT_CUTOFF), 90);
    assert_int_equal(pk_summary_threshold(&summary, PK_COLD_CUTOFF), 9);
}

TEST(the_summary_joins_the_contexts_of_a_function)
{
    struct pk_summary summary = summary_of("[a:1 @ f]:10:1\n 1: 10\n[b:1 @ f]:10:2\n 1: 10\n");
    assert_int_equal(summary.functions, 1);
    assert_int_equal(summary.max_count, 20);
    assert_int_equal(summary.max_head, 3);
}

TEST(the_checker_finds_each_kind_of_fault)
{
    struct pk_profile profile;
    assert_ok(read_profile(&profile,
                           pk_text_of("f:9:1\n 1: 1 t:1\n 2: 2\n 3: g:3\n  1: 3\n"
                                      "g:5:1\n 1: 5\n"),
                           NULL));
    assert_null(pk_profile_fault(&profile, PK_RESOLVED));
    struct pk_function *f = &profile.functions.items[0], *g = f + 1;

    f->total = 1;
    assert_null(pk_profile_fault(&profile, PK_DEDUPLICATED));
    assert_string_equal(pk_profile_fault(&profile, PK_SETTLED), "functions are out of order");
    f->total = 9;

    g->context = f->context;
    assert_non_null(pk_profile_fault(&profile, PK_SEALED));
    g->name = f->name;
    assert_null(pk_profile_fault(&profile, PK_SEALED));
    assert_string_equal(pk_profile_fault(&profile, PK_DEDUPLICATED), "a function is listed twice");
    pk_profile_fini(&profile);

    assert_ok(
        read_profile(&profile, pk_text_of("f:2:0\n 1: g:1\n 1: g:1\n  !CFGChecksum: 1\n"), NULL));
    assert_non_null(pk_profile_fault(&profile, PK_RESOLVED));
    pk_profile_fini(&profile);
}

TEST(ratios_are_exact_and_round_to_nearest)
{
    struct pk_ratio ratio = PK_RATIO_ONE;
    bool saturated = false;
    assert_true(pk_ratio_parse(pk_text_of("0.1"), &ratio));
    assert_int_equal(pk_scale_count(14, ratio, &saturated), 1);
    assert_int_equal(pk_scale_count(15, ratio, &saturated), 2);
    assert_int_equal(pk_scale_count(UINT64_MAX - 5, ratio, &saturated), UINT64_MAX / 10);
    assert_false(saturated);
    assert_true(pk_ratio_parse(pk_text_of("1.5"), &ratio));
    assert_int_equal(pk_scale_count(UINT64_MAX, ratio, &saturated), UINT64_MAX);
    assert_true(saturated);
    const char *bad[] = {"", "0", "0.0", "-1", "1,5", "1.2.3", "1e3"};
    for (size_t i = 0; i < PK_COUNT(bad); i++)
        assert_false(pk_ratio_parse(pk_text_of(bad[i]), &ratio));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_interned_once_and_digits_are_a_hash),
        cmocka_unit_test(names_sort_hashes_first_and_a_hash_joins_its_spelling),
        cmocka_unit_test(contexts_sort_by_name_then_location_and_shorter_first),
        cmocka_unit_test(a_location_is_split_at_the_last_colon),
        cmocka_unit_test(a_tree_is_sorted_and_summed_at_every_depth),
        cmocka_unit_test(adding_bodies_agrees_with_a_plain_array),
        cmocka_unit_test(entries_are_estimated_from_the_lowest_location),
        cmocka_unit_test(the_summary_counts_lines_but_not_duplicated_inlinees),
        cmocka_unit_test(the_summary_joins_the_contexts_of_a_function),
        cmocka_unit_test(the_checker_finds_each_kind_of_fault),
        cmocka_unit_test(ratios_are_exact_and_round_to_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
