/* Each result here is worked out by hand from the overviews in sampleprof/preinline. */
#include "unit.h"

#include "profiles.h"
#include "sampleprof/preinline/preinliner.h"
#include "sampleprof/preinline/top_down.h"
#include "sampleprof/query/density.h"

/* Functions are the letters from a. */
static struct pk_weighted_call call(char caller, char callee, uint64_t weight)
{
    return (struct pk_weighted_call){(pk_name)(caller - 'a'), (pk_name)(callee - 'a'), weight};
}

static void assert_top_down(const struct pk_weighted_call *calls, size_t count, const char *want)
{
    pk_name *order =
        pk_order_top_down((struct pk_weighted_calls){strlen(want), calls, count}, true);
    for (size_t i = 0; want[i]; i++)
        assert_int_equal('a' + order[i], want[i]);
    free(order);
}

TEST(callers_come_before_their_callees)
{
    struct pk_weighted_call calls[] = {call('b', 'a', 1), call('c', 'a', 1), call('c', 'b', 1)};
    assert_top_down(calls, PK_COUNT(calls), "cba");
}

TEST(the_heavier_call_orders_a_cycle)
{
    struct pk_weighted_call calls[] = {call('a', 'b', 90), call('b', 'a', 5), call('c', 'b', 1)};
    assert_top_down(calls, PK_COUNT(calls), "cab");
    calls[1].weight = 91;
    assert_top_down(calls, PK_COUNT(calls), "cba");
}

/* PATH is a function and its callers, a letter each. Every call is at line 1. */
static pk_size_frames frames_of(const char *path)
{
    pk_size_frames frames = {0};
    for (size_t i = 0; path[i]; i++)
        *pk_vector_add(&frames) =
            (struct pk_size_frame){pk_md5((struct pk_text){&path[i], 1}), pk_loc_of(i > 0, 0)};
    return frames;
}

static void add_size(struct pk_code_sizes *sizes, const char *path, uint64_t bytes)
{
    pk_size_frames frames = frames_of(path);
    pk_code_sizes_add(sizes, &frames, bytes);
    pk_vector_fini(&frames);
}

static uint64_t find_size(const struct pk_code_sizes *sizes, const char *path)
{
    pk_size_frames frames = frames_of(path);
    uint64_t bytes = pk_code_sizes_find(sizes, &frames);
    pk_vector_fini(&frames);
    return bytes;
}

TEST(a_context_gets_the_size_of_its_longest_match)
{
    struct pk_code_sizes sizes = {0};
    add_size(&sizes, "f", 100);
    add_size(&sizes, "f", 20);
    add_size(&sizes, "fg", 80);
    add_size(&sizes, "fgm", 0);
    add_size(&sizes, "hgm", 7);
    assert_int_equal(find_size(&sizes, "fx"), 120);
    assert_int_equal(find_size(&sizes, "fgx"), 80);
    assert_int_equal(find_size(&sizes, "fgmx"), 0);
    assert_int_equal(find_size(&sizes, "hx"), 7);
    pk_code_sizes_fini(&sizes);
}

/* f is called 100 times from line 1 and 50 times from line 2, and calls g from there. */
static const char CONTEXTS[] = "[m]:1000:1\n 1: 1000\n"
                               "[m:1 @ f]:100:100\n 1: 100\n"
                               "[m:2 @ f]:50:50\n 1: 50\n"
                               "[m:2 @ f:1 @ g]:5:5\n 1: 5\n";

/* m has 10 bytes, g 1 and f F_BYTES. A call is cold up to COLD times, and hottest at 100 more. */
static void assert_decisions(uint64_t f_bytes, uint64_t cold, struct pk_preinline_options options,
                             const char *want)
{
    struct pk_code_sizes sizes = {0};
    add_size(&sizes, "m", 10);
    add_size(&sizes, "f", f_bytes);
    add_size(&sizes, "g", 1);
    struct pk_profile profile;
    assert_ok(read_profile(&profile, pk_text_of(CONTEXTS), NULL));
    pk_profile_preinline(&profile, &sizes, (struct pk_call_counts){cold, cold + 100}, &options);
    pk_profile_settle(&profile);
    struct pk_buffer text = {0};
    assert_ok(write_profile(&profile, (struct pk_encoding){.format = PK_TEXT}, &text));
    assert_string_equal(pk_buffer_string(&text), want);
    pk_buffer_fini(&text);
    pk_profile_fini(&profile);
    pk_code_sizes_fini(&sizes);
}

#define M "[m]:1000:1\n 1: 1000\n"
#define HOTTER_F "[m:1 @ f]:100:100\n 1: 100\n !Attributes: 2\n"
#define G "[g]:5:5\n 1: 5\n"

TEST(the_threshold_grows_with_the_frequency_of_a_call)
{
    /* The thresholds are 96 bytes at line 1, and 46 at line 2. */
    struct pk_preinline_options options = PK_PREINLINE_DEFAULTS;
    options.hot_threshold = 1;
    assert_decisions(45, 5, options, M HOTTER_F "[m:2 @ f]:50:50\n 1: 50\n !Attributes: 2\n" G);
    assert_decisions(46, 5, options, M HOTTER_F "[f]:50:50\n 1: 50\n" G);
    assert_decisions(96, 5, options, M "[f]:150:150\n 1: 150\n" G);
}

TEST(inlining_stops_once_the_caller_has_grown_to_its_limit)
{
    /* The limit is 12 times 10 bytes, which the first copy of f reaches. */
    struct pk_preinline_options options = PK_PREINLINE_DEFAULTS;
    assert_decisions(110, 5, options, M HOTTER_F "[f]:50:50\n 1: 50\n" G);
}

TEST(a_promoted_context_takes_its_callees_along)
{
    struct pk_preinline_options options = PK_PREINLINE_DEFAULTS;
    options.hot_threshold = 1;
    assert_decisions(200, 3, options,
                     M "[f]:150:150\n 1: 150\n[f:1 @ g]:5:5\n 1: 5\n !Attributes: 2\n");
}

TEST(the_density_is_that_of_the_functions_with_most_counts)
{
    struct pk_profile profile;
    assert_ok(read_profile(
        &profile, pk_text_of("f:400:1\n 1: 300\n 2: i:100\n  1: 100\ng:4:1\n 1: 4\n"), NULL));
    assert_true(pk_profile_density(&profile, 990000) == 200);
    assert_true(pk_profile_density(&profile, 999000) == 4);
    pk_profile_fini(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_come_before_their_callees),
        cmocka_unit_test(the_heavier_call_orders_a_cycle),
        cmocka_unit_test(a_context_gets_the_size_of_its_longest_match),
        cmocka_unit_test(the_threshold_grows_with_the_frequency_of_a_call),
        cmocka_unit_test(inlining_stops_once_the_caller_has_grown_to_its_limit),
        cmocka_unit_test(a_promoted_context_takes_its_callees_along),
        cmocka_unit_test(the_density_is_that_of_the_functions_with_most_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
