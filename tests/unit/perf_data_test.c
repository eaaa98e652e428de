#include <zstd.h>

#include "perf_data_writer.h"
#include "recording_fixture.h"

/* A pipe of one event, with the program's code at 0x10440 in process 7. */
static struct pk_buffer start(uint64_t more_fields, uint64_t read_format, uint64_t branches)
{
    struct pk_buffer out = {0};
    put_event(&out, 0, BASIC_FIELDS | more_fields, read_format, branches);
    put_mmap(&out, 1, 7, 0x10000, 0x2000, 0x1000, "/opt/app");
    return out;
}

static struct reading expect(struct pk_buffer *out, const char *want)
{
    struct reading reading = {0};
    expect_samples(&reading, pk_buffer_text(out), want);
    pk_buffer_fini(out);
    return reading;
}

static void refuse(struct pk_buffer *out, const char *part)
{
    expect_error(&(struct reading){0}, pk_buffer_text(out), part);
    pk_buffer_fini(out);
}

TEST(every_field_of_a_sample)
{
    enum { ALL_FIELDS = (1 << 25) - 1, ALL_READ_FORMATS = 31, BRANCH_COUNTERS = 1 << 19 };
    struct pk_buffer out = {0};
    put_event(&out, 0, ALL_FIELDS, ALL_READ_FORMATS,
              PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_TYPE_SAVE |
                  BRANCH_COUNTERS);
    put_header(&out, PERF_RECORD_MMAP2, 2, 64 + 32 + 48);
    put_words(&out, WORDS(pair(7, 7), 0x10000, 0x2000, 0x1000, 0, 0, 0, 0));
    put_path(&out, "/opt/app (deleted)");
    put_words(&out, WORDS(pair(7, 7), 1, 100, 100, 0, 100));
    put_record(&out, PERF_RECORD_SAMPLE, 2,
               WORDS(100, 0x10450, pair(7, 8), 2, 0xadd, 100, 100, 0, 1, /* up to the period */
                     2, 5, 5, 1, 100, 0, 2, 101, 0,                      /* a group of two */
                     4, PERF_CONTEXT_KERNEL, 0xffffffff81000000, PERF_CONTEXT_USER, 0x10500,
                     pair(12, 9), 9, /* raw data */
                     2, 31, 0x10460, 0x10450, PERF_BR_RET << 20 | 1, 0x10470, 0x90, 2, 3, 4, 0, 0,
                     6, 6, 6));
    expect(&out, "2450 2460>2450:return! 2470>x ^x ^2500;");
}

TEST(a_branch_type_counts_only_if_it_was_asked_for)
{
    struct pk_buffer out = start(PERF_SAMPLE_BRANCH_STACK, 0, PERF_SAMPLE_BRANCH_ANY);
    put_record(&out, PERF_RECORD_SAMPLE, 2,
               WORDS(0x90, pair(7, 7), 2, 2, 0x10460, 0x90, PERF_BR_COND << 20, 0, 0, 0));
    expect(&out, "x 2460>x;");
}

TEST(a_branch_on_a_wrong_path_is_dropped_and_a_lone_one_may_be_not_taken)
{
    enum { WRONG_PATH = 1 << 24, SPECULATED_RIGHTLY = 3 << 24 };
    const uint64_t not_taken = (uint64_t)1 << 33;
    struct pk_buffer out = start(PERF_SAMPLE_BRANCH_STACK, 0, PERF_SAMPLE_BRANCH_ANY);
    put_record(&out, PERF_RECORD_SAMPLE, 2,
               WORDS(0x10450, pair(7, 7), 2, 3, 0x10460, 0x10450, WRONG_PATH, 0x10470, 0x10450,
                     SPECULATED_RIGHTLY, 0x10480, 0x10450, not_taken));
    put_record(&out, PERF_RECORD_SAMPLE, 2,
               WORDS(0x10480, pair(7, 7), 2, 1, 0x10480, 0, not_taken));
    expect(&out, "2450 2470>2450;2480 2480>2484;");
}

TEST(text_on_anonymous_pages_is_found_before_and_after_the_move)
{
    struct pk_buffer out = start(0, 0, 0);
    put_mmap(&out, 2, 7, 0x10000, 0x1000, 0, "//anon");
    put_mmap(&out, 2, 7, 0x12000, 0x1000, 0, "//anon"); /* past the code */
    put_sample(&out, 3, 7, 0x10450);
    put_sample(&out, 3, 7, 0x12000);
    /* perf finds process 8 with the first page moved already. */
    put_mmap(&out, 4, 8, 0x50000, 0x1000, 0, "/anon_hugepage (deleted)");
    put_mmap(&out, 5, 8, 0x51000, 0x1000, 0x2000, "/opt/app");
    put_sample(&out, 6, 8, 0x50451);
    expect(&out, "2450;2451;");

    struct pk_profiled_binary library = app;
    library.is_library = true;
    out = start(0, 0, 0);
    put_mmap(&out, 2, 7, 0x10000, 0x1000, 0, "//anon");
    put_sample(&out, 3, 7, 0x10450);
    expect_samples(&(struct reading){.binary = &library}, pk_buffer_text(&out), "");
    pk_buffer_fini(&out);
}

TEST(build_ids_may_be_padded_as_by_perf_6_12)
{
    struct pk_buffer records = {0}, ids = {0}, out = {0};
    put_mmap(&records, 1, 7, 0x10000, 0x2000, 0x1000, "/opt/renamed");
    put_sample(&records, 2, 7, 0x10450);
    put_build_id(&ids, "/lib/libc.so.6", 0x01020304);
    pk_put_repeated(&ids, 0, 36);
    put_build_id(&ids, "/opt/renamed", 0xaabbccdd);
    pk_put_repeated(&ids, 0, 36);
    put_file(&out, pk_buffer_text(&records), pk_buffer_text(&ids));
    expect(&out, "2450;");
    pk_buffer_fini(&records);
    pk_buffer_fini(&ids);
}

TEST(filtered_branch_stacks_are_no_paths)
{
    struct pk_buffer out = start(PERF_SAMPLE_BRANCH_STACK, 0, PERF_SAMPLE_BRANCH_CALL_STACK);
    put_record(&out, PERF_RECORD_SAMPLE, 2, WORDS(0x10450, pair(7, 7), 2, 1, 0x10460, 0x10450, 0));
    expect(&out, "2450;");
}

TEST(maps_follow_fork_exec_and_remapping_in_time_order)
{
    struct pk_buffer out = start(0, 0, 0);
    put_sample(&out, 11, 8, 0x10450); /* inherited */
    put_sample(&out, 21, 8, 0x10451); /* gone with exec */
    put_sample(&out, 31, 8, 0x50452); /* mapped anew */
    put_sample(&out, 39, 7, 0x10453);
    put_sample(&out, 41, 7, 0x10454); /* covered by another file */
    put_sample(&out, 42, 7, 0x11055); /* past that */
    put_header(&out, RECORD_ROUND, 0, 0);
    put_mmap(&out, 40, 7, 0x10000, 0x1000, 0, "/lib/other.so");
    put_record(&out, PERF_RECORD_FORK, 0, WORDS(pair(8, 7), pair(8, 7), 10, pair(7, 7), 10));
    put_record(&out, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
               WORDS(pair(8, 8), 'a', pair(8, 8), 20));
    put_mmap(&out, 30, 8, 0x50000, 0x2000, 0x1000, "/opt/app");
    put_header(&out, RECORD_ROUND, 0, 0);
    struct reading reading = expect(&out, "2450;2452;2453;3055;");
    assert_int_equal(reading.account.samples[PK_UNMAPPED], 1);
    assert_int_equal(reading.account.samples[PK_OTHER_CODE], 1);
}

TEST(a_process_is_forgotten_with_its_last_thread_unless_it_has_the_target)
{
    struct pk_buffer out = start(0, 0, 0);
    put_mmap(&out, 1, 8, 0x10000, 0x2000, 0, "/bin/sh");
    put_record(&out, PERF_RECORD_FORK, 0, WORDS(pair(8, 8), pair(9, 8), 2, pair(8, 8), 2));
    put_record(&out, PERF_RECORD_EXIT, 0, WORDS(pair(8, 1), pair(8, 1), 3, pair(8, 8), 3));
    put_sample(&out, 4, 8, 0x10450);
    put_record(&out, PERF_RECORD_EXIT, 0, WORDS(pair(8, 1), pair(9, 1), 5, pair(8, 9), 5));
    put_record(&out, PERF_RECORD_EXIT, 0, WORDS(pair(7, 1), pair(7, 1), 5, pair(7, 7), 5));
    put_sample(&out, 6, 8, 0x10450);
    put_sample(&out, 6, 7, 0x10460);
    struct reading reading = expect(&out, "2460;");
    assert_int_equal(reading.account.samples[PK_OTHER_CODE], 1);
    assert_int_equal(reading.account.samples[PK_UNMAPPED], 1);
}

TEST(pieces_of_a_mapping_join_but_copies_are_limited)
{
    struct pk_buffer pieces = start(0, 0, 0), copies = start(0, 0, 0);
    for (uint64_t i = 1; i <= 300; i++) {
        put_mmap(&pieces, 2, 7, 0x10440 + 8 * i, 4, 0x1440 + 8 * i, "/opt/app");
        put_mmap(&copies, 2, 7, i << 20, 0x2000, 0x1000, "/opt/app");
    }
    put_sample(&pieces, 3, 7, 0x10902);
    put_sample(&copies, 3, 7, 0x10902);
    expect(&pieces, "2902;");
    refuse(&copies, "limit of 256");
}

/* Each round is larger than a wave, and its samples need a mapping from the next. */
TEST(order_holds_across_waves)
{
    enum { ROUNDS = 3, SAMPLES = 150000 };
    struct pk_buffer out = start(0, 0, 0);
    for (uint32_t round = 1; round <= ROUNDS + 1; round++) {
        for (uint32_t i = 0; round <= ROUNDS && i < SAMPLES; i++)
            put_sample(&out, round * 10 + 1, 100 + round, i ? 0x90000 : 0x50450 + round);
        put_mmap(&out, round * 10 - 10, 99 + round, 0x50000, 0x2000, 0x1000, "/opt/app");
        put_header(&out, RECORD_ROUND, 0, 0);
    }
    struct reading reading = expect(&out, "2451;2452;2453;");
    assert_int_equal(reading.account.samples[PK_UNMAPPED], ROUNDS * (SAMPLES - 1));
}

TEST(a_relocated_kernel_is_placed_by_its_symbol)
{
    struct pk_segment text = {0xffffffff81000000, 0x200000, 0x10000};
    struct pk_profiled_binary kernel = {.path = "vmlinux",
                                        .segments = &text,
                                        .segment_count = 1,
                                        .text_symbol = text.address,
                                        .stext_symbol = text.address + 0x198};
    struct pk_buffer out = start(0, 0, 0);
    put_sample(&out, 2, 7, 0x10450);
    put_mmap(&out, 3, UINT32_MAX, 0xffffffff96600198, 0x100000, 0xffffffff96600198,
             "[kernel.kallsyms]_stext");
    put_sample(&out, 4, 7, 0xffffffff96600400);
    expect_samples(&(struct reading){.binary = &kernel}, pk_buffer_text(&out), "ffffffff81000400;");
    pk_buffer_fini(&out);
}

TEST(samples_belong_to_the_event_of_their_id)
{
    struct pk_buffer out = {0};
    put_event(&out, 0, BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER, 0, 0);
    put_event(&out, 5, BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CALLCHAIN, 0, 0);
    put_header(&out, PERF_RECORD_MMAP, 2, 32 + 32 + 24);
    put_words(&out, WORDS(pair(7, 7), 0x10000, 0x2000, 0x1000));
    put_path(&out, "/opt/app");
    put_words(&out, WORDS(0, 0, 0));
    put_record(&out, PERF_RECORD_SAMPLE, 2, WORDS(100, 0x10450, pair(7, 7), 2));
    put_record(&out, PERF_RECORD_SAMPLE, 2, WORDS(105, 0x10460, pair(7, 7), 3, 1, 0x10460));
    expect_samples(&(struct reading){.options.events = GIVEN("branch-misses")},
                   pk_buffer_text(&out), "2460 ^2460;");
    expect_error(&(struct reading){0}, pk_buffer_text(&out), "cycles (1 sample), branch-misses");
    put_record(&out, PERF_RECORD_SAMPLE, 2, WORDS(101, 0x10450, pair(7, 7), 4));
    refuse(&out, "does not declare");
}

static struct pk_buffer file_of(const char *path, uint32_t build_id)
{
    struct pk_buffer records = {0}, ids = {0}, out = {0};
    put_mmap(&records, 1, 7, 0x10000, 0x2000, 0x1000, path);
    put_sample(&records, 2, 7, 0x10450);
    put_sample(&records, 3, 7, 0x10460);
    put_build_id(&ids, path, build_id);
    put_file(&out, pk_buffer_text(&records), pk_buffer_text(&ids));
    pk_buffer_fini(&records);
    pk_buffer_fini(&ids);
    return out;
}

TEST(a_build_id_outranks_a_name)
{
    struct pk_buffer out = file_of("/opt/renamed", 0xaabbccdd);
    expect(&out, "2450;2460;");
    out = file_of("/opt/app", 0x11223344);
    expect_samples(&(struct reading){.options.ignore_build_id = true}, pk_buffer_text(&out),
                   "2450;2460;");
    refuse(&out, "build id 11223344");

    out = start(0, 0, 0);
    put_build_id(&out, "/opt/app", 0xaabbccdd);
    put_header(&out, PERF_RECORD_MMAP2, 2 | 1 << 14, 64 + 32 + 16);
    put_words(&out, WORDS(pair(8, 8), 0x10000, 0x2000, 0x1000, pair(4, 0x11223344), 0, 0, 0));
    put_path(&out, "/opt/app");
    put_words(&out, WORDS(pair(8, 8), 1));
    put_sample(&out, 2, 7, 0x10450);
    put_sample(&out, 2, 8, 0x10460);
    assert_int_equal(expect(&out, "2450;").account.samples[PK_OTHER_BUILD], 1);
}

TEST(every_truncation_is_an_error_or_says_so)
{
    struct pk_buffer out = file_of("/opt/app", 0xaabbccdd);
    size_t readable = 0;
    for (size_t size = 0; size < out.size; size++) {
        struct reading reading = {0};
        read_recording(&reading, (struct pk_text){out.data, size});
        assert_true(*reading.error || reading.is_cut_short);
        readable += reading.account.samples[PK_USED] == 1;
        pk_buffer_fini(&reading.seen);
    }
    assert_int_equal(readable, 32); /* the size of the second sample */

    /* A killed perf record leaves the size of the data 0, and writes no features. */
    memset(out.data + 48, 0, 8);
    out.size -= 16 + 68;
    assert_true(expect(&out, "2450;2460;").is_cut_short);
}

TEST(losses_are_counted_once)
{
    enum { FORMAT_LOST = 1 << 4 };
    for (int repeated = 0; repeated < 2; repeated++) {
        struct pk_buffer out = start(0, repeated ? FORMAT_LOST : 0, 0);
        put_record(&out, PERF_RECORD_LOST, 0, WORDS(100, 30, pair(7, 7), 2));
        put_record(&out, PERF_RECORD_LOST_SAMPLES, 0, WORDS(30, pair(7, 7), 3));
        assert_int_equal(expect(&out, "").account.lost, repeated ? 30 : 60);
    }
}

TEST(unknown_records_and_attachments_are_skipped)
{
    enum { TRACING_DATA = 66, AUXTRACE_INFO = 70, AUXTRACE = 71, ARM_SPE = 4 };
    struct pk_buffer out = start(0, 0, 0);
    put_record(&out, 999, 0, WORDS(1, 2, 3));
    put_record(&out, TRACING_DATA, 0, WORDS(300000));
    pk_put_repeated(&out, 0, 300000);
    put_sample(&out, 2, 7, 0x10450);
    expect_samples(&(struct reading){0}, pk_buffer_text(&out), "2450;");
    put_record(&out, AUXTRACE_INFO, 0, WORDS(ARM_SPE));
    put_record(&out, AUXTRACE, 0, WORDS(24, 0, 0, 0, 0));
    pk_put_repeated(&out, 0, 24);
    refuse(&out, "Arm SPE trace, which profkit does not decode; turn it into branch stacks");
}

TEST(damage_is_placed)
{
    struct pk_buffer out = start(PERF_SAMPLE_BRANCH_STACK, 0, 0);
    put_record(&out, PERF_RECORD_SAMPLE, 2, WORDS(0x10450, pair(7, 7), 2, UINT64_MAX / 24 + 1));
    refuse(&out, "in: record at offset 0x178: damaged: the fields of a sample do not fit");
    out = start(0, 0, 0);
    pk_put_u64(&out, 0);
    refuse(&out, "claims to have 0 bytes");
    out = start(0, 0, 0);
    put_record(&out, PERF_RECORD_MMAP2, 0, WORDS(1, 2, 3));
    refuse(&out, "too few");
    pk_put_string(&out, "2ELIFREP");
    refuse(&out, "big-endian");
}

TEST(records_straddle_compressed_records_of_both_types)
{
    enum { COMPRESSED = 81, COMPRESSED2 = 83, SAMPLES = 20000, CUT = 9 };
    struct pk_buffer records = {0}, out = start(0, 0, 0);
    for (uint64_t i = 1; i <= SAMPLES; i++)
        put_sample(&records, 2, 7, i % 10000 ? 0x90 : 0x10450);
    char packed[4096];
    size_t size = ZSTD_compress(packed, sizeof packed, records.data, records.size, 1);
    assert_false(ZSTD_isError(size));
    put_header(&out, COMPRESSED2, 0, 8 + 16);
    pk_put_u64(&out, CUT);
    pk_put_bytes(&out, packed, 16);
    put_header(&out, COMPRESSED, 0, size - CUT);
    pk_put_bytes(&out, packed + CUT, size - CUT);
    assert_int_equal(expect(&out, "2450;2450;").account.samples[PK_UNMAPPED], SAMPLES - 2);
    pk_buffer_fini(&records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_sample),
        cmocka_unit_test(a_branch_type_counts_only_if_it_was_asked_for),
        cmocka_unit_test(a_branch_on_a_wrong_path_is_dropped_and_a_lone_one_may_be_not_taken),
        cmocka_unit_test(text_on_anonymous_pages_is_found_before_and_after_the_move),
        cmocka_unit_test(build_ids_may_be_padded_as_by_perf_6_12),
        cmocka_unit_test(filtered_branch_stacks_are_no_paths),
        cmocka_unit_test(maps_follow_fork_exec_and_remapping_in_time_order),
        cmocka_unit_test(a_process_is_forgotten_with_its_last_thread_unless_it_has_the_target),
        cmocka_unit_test(pieces_of_a_mapping_join_but_copies_are_limited),
        cmocka_unit_test(order_holds_across_waves),
        cmocka_unit_test(a_relocated_kernel_is_placed_by_its_symbol),
        cmocka_unit_test(samples_belong_to_the_event_of_their_id),
        cmocka_unit_test(a_build_id_outranks_a_name),
        cmocka_unit_test(every_truncation_is_an_error_or_says_so),
        cmocka_unit_test(losses_are_counted_once),
        cmocka_unit_test(unknown_records_and_attachments_are_skipped),
        cmocka_unit_test(damage_is_placed),
        cmocka_unit_test(records_straddle_compressed_records_of_both_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
