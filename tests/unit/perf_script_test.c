#include "perf/script_branches.h"
#include "recording_fixture.h"

/* The program's code is at 0x10440 in process 7, and at 0x50440 in process 8. */
#define MMAP_7 "PERF_RECORD_MMAP2 7/7: [0x10000(0x2000) @ 0x1000 08:01 5 0]: r-xp /opt/app\n"
#define MMAP_8 "PERF_RECORD_MMAP2 8/8: [0x50000(0x2000) @ 0x1000 08:01 5 0]: r-xp /opt/app\n"
#define LIBC_7 "PERF_RECORD_MMAP2 7/7: [0x50000(0x9000) @ 0 08:01 6 0]: r-xp /lib/libc.so.6\n"

static void expect(const char *text, const char *want)
{
    assert_int_equal(pk_recording_sniff(pk_text_of(text)), PK_RESEMBLES);
    expect_samples(&(struct reading){0}, pk_text_of(text), want);
}

static void refuse(const char *text, const char *part)
{
    expect_error(&(struct reading){0}, pk_text_of(text), part);
}

TEST(branches_of_every_perf_version)
{
    expect("             2450 0x2460/0x2450/P/-/-/0  0x2470/0x9/M/-/-/3 \n"
           "             2450 0x2460/0x2450/P/-/-/0/  0x0/0x0/P/-/-/0/ \n"
           "             2450 0x2460/0x2450/P/-/-/0//-  0x2470/0x2480/PN/-/-/0//- \n"
           "             2450 0x2460/0x2450/P/-/-/0/RET/-  0x2470/0x2480/M/X/A/9/IND_CALL/- \n"
           " 0x2460/0x2458/-/-/-/0/COND\n",
           "2450 2460>2450 2470>x!;2450 2460>2450;2450 2460>2450;"
           "2450 2460>2450:return 2470>2480:call!;2458 2460>2458:jump;");
}

/* Spells out the stack on the line TEXT, which has the slack of a block after it. */
static void put_stack(struct pk_buffer *out, struct pk_script_branches *branches, const char *text)
{
    struct pk_text_line line = {.text = pk_text_of(text), .has_newline = true};
    struct pk_script_stack stack = pk_script_scan_stack(branches, text, &line);
    out->size = 0;
    pk_put_format(out, "%" PRIx64 " '%.*s'", stack.newest_target.address, (int)stack.damage.length,
                  stack.damage.length ? stack.damage.start : "");
    for (size_t i = stack.first; i < stack.first + stack.count; i++) {
        const struct pk_branch *branch = &branches->list.items[i];
        pk_put_format(out, " %" PRIx64 ">%" PRIx64 ":%d:%d", branch->from, branch->to, branch->kind,
                      branch->mispredicted);
    }
    pk_vector_fini(&branches->list);
    pk_vector_fini(&branches->paths);
}

TEST(a_branch_reads_the_same_after_one_that_is_like_it)
{
    static const char *const models[] = {
        "0x55555557e416/0x55555557e434/P/-/-/0//-  ", "0x401000/0x7ffff7d1a24a/M/-/-/12/COND/-  ",
        "0xffffffff81000000/0xffffffff81000010/-/-/-/1/RET ", "0x100000/0x1/P/-/-/0  "};
    struct pk_buffer want = {0}, got = {0};
    for (size_t i = 0; i < PK_COUNT(models); i++) {
        char twice[256] = {0};
        snprintf(twice, sizeof twice, "%s%s", models[i], models[i]);
        struct pk_script_branches primed = {0};
        put_stack(&got, &primed, twice);
        assert_int_equal(primed.templates.made, 1);
        for (size_t at = 0; models[i][at]; at++) {
            for (const char *byte = "09aFgxMN-/( \t\xb0"; *byte; byte++) {
                char changed[256] = {0};
                /* The second branch is too short for any template. */
                snprintf(changed, sizeof changed, "%s0x1/0x2", models[i]);
                changed[at] = *byte;
                put_stack(&want, &(struct pk_script_branches){0}, changed);
                put_stack(&got, &(struct pk_script_branches){.templates = primed.templates},
                          changed);
                assert_string_equal(pk_buffer_string(&got), pk_buffer_string(&want));
            }
        }
    }
    pk_buffer_fini(&want);
    pk_buffer_fini(&got);
}

TEST(wrong_paths_and_lone_branches_that_were_not_taken)
{
    expect("             2450 0x2460/0x2450/P/-/-/0/COND/SPEC_WRONG_PATH  "
           "0x2470/0x2450/P/-/-/0/COND/SPEC_CORRECT_PATH\n"
           "             2480 0x2480/0x2484/PN/-/-/0/COND/-\n",
           "2450 2470>2450:jump;2480 2480>2484:jump;");
}

TEST(frames_whose_tabs_became_one_space)
{
    expect("             2450\n             2460\n", "2450;2460;");
    expect("             2450\n             2460\n 0x2470/0x2450/P/-/-/0\n",
           "2450 2470>2450 ^2450 ^2460;");
    expect("\n             2450\n             2460\n\n", "2450 ^2450 ^2460;");
    expect("app 7 1.5: cycles:\n             2450 f (/opt/app)\n             2460 g (/opt/app)\n\n",
           "2450 ^2450 ^2460;");
}

TEST(a_thread_name_with_a_colon_is_no_event_even_without_a_time)
{
    struct reading reading = {.options.events = GIVEN("cycles")};
    expect_samples(&reading, pk_text_of("    tmux: server     7 cycles:             2450\n"),
                   "2450;");
}

TEST(default_fields_with_symbols_and_files)
{
    expect("              cc     7 [001]  10.5:     250000 cpu-clock:             2450 "
           "add(int, int)+0x10 (/opt/app)\n"
           "       two words     7 [001]  10.6:     250000 cpu-clock:             2460 "
           "face (/lib/libc.so.6)\n"
           "             app   7/9  10.7: cpu-clock:             2470 f (/opt/app) "
           "0x2480(/opt/app)/0x2490(/lib/libc.so.6)/P/-/-/0/ \n",
           "2450;2470 2480>x;");
}

TEST(call_chains_and_repeat_counts)
{
    expect(MMAP_7 "\n\t           10450\n\t           10500\n\t            7f00\n"
                  " 0x10460/0x10450/P/-/-/0 \n"
                  "12\n\t           10458\n 0x10460/0x10458/P/-/-/0 \n"
                  "3\n            10470\n"
                  "    7 \n\t           10480\n\t           10500\n\n",
           "2450 2460>2450 ^2450 ^2500 ^x;2458*12 2460>2458 ^2458;2470*3;2480 ^2480 ^2500;");
}

TEST(frames_as_file_offsets)
{
    expect(MMAP_7 LIBC_7 "app 7 1.0: cycles:\n\t1450 in (inlined)\n\t1450 f (/opt/app)\n"
                         "\t1500 qsort (/lib/libc.so.6)\n\t1600 main (/opt/app)\n\n",
           "2450 ^2450 ^x ^2600;");
    /* Without the names of files, an offset could be in any of them. */
    expect(MMAP_7 "\n\t1450\n\t1600\n 0x10460/0x10450/P/-/-/0/ \n", "2450 2460>2450;");
}

TEST(processes_keep_their_own_mappings)
{
    static const char text[] =
        MMAP_7 MMAP_8 LIBC_7 "PERF_RECORD_FORK(7:70):(7:7)\n"
                             "    7            50450\n"
                             "    8            50460\n"
                             "   70            10470\n"
                             "PERF_RECORD_FORK(9:9):(8:8)\n"
                             "    9            50480\n"
                             "PERF_RECORD_COMM exec: sh:9/9\n"
                             "PERF_RECORD_MMAP 9/9: [0x50000(0x2000) @ 0]: x "
                             "/bin/sh\n"
                             "    9            50490\n";
    expect(text, "2460;2470;2480;");
    struct reading reading = {.options.pids = GIVEN("7")};
    expect_samples(&reading, pk_text_of(text), "2470;");
    assert_int_equal(reading.account.samples[PK_OTHER_PROCESS], 3);
    assert_int_equal(reading.account.samples[PK_OTHER_CODE], 1);
}

TEST(samples_without_a_pid_see_every_process)
{
    static const char text[] = MMAP_7 MMAP_8 LIBC_7 "            10450\n            50460\n";
    expect(text, "2450;2460;");
    expect_samples(&(struct reading){.options.pids = GIVEN("8")}, pk_text_of(text), "2460;");
    expect_error(&(struct reading){.options.pids = GIVEN("8")}, pk_text_of("             2450\n"),
                 "--pid needs process ids");
}

TEST(a_build_runs_the_program_at_thousands_of_addresses)
{
    struct pk_buffer text = {0}, want = {0};
    for (uint64_t pid = 1; pid <= 5000; pid++) {
        uint64_t start = (pid * 7919 % 5003 + 1) << 16;
        pk_put_format(&text,
                      "PERF_RECORD_MMAP %" PRIu64 "/1: [%#" PRIx64
                      "(0x2000) @ 0x1000]: x app\n %16" PRIx64 "\n",
                      pid, start, start + 0x450);
        pk_put_string(&want, "2450;");
    }
    expect(pk_buffer_string(&text), pk_buffer_string(&want));
    pk_buffer_fini(&text);
    pk_buffer_fini(&want);
}

TEST(events_are_chosen)
{
    struct pk_text text = pk_text_of("     cycles:u:             2450\n"
                                     "cpu/event=0xc4,umask=0x20/:             2460\n"
                                     "      10007 cycles-t:             2470\n");
    expect_error(&(struct reading){0}, text, "cycles:u (1 sample), cpu/event=0xc4,umask=0x20/");
    expect_samples(&(struct reading){.options.events = GIVEN("cycles:u")}, text, "2450;");
    expect_samples(
        &(struct reading){.options.events = GIVEN("cpu/event=0xc4,umask=0x20/,cycles-t")}, text,
        "2460;2470;");
    expect_error(&(struct reading){.options.events = GIVEN("cycles:u,cycles")}, text,
                 "no samples of 'cycles'");
}

TEST(build_ids_and_losses)
{
    expect("PERF_RECORD_MMAP2 7/7: [0x10000(0x2000) @ 0x1000 <aabbccdd>]: r-xp /opt/renamed\n"
           "            10450\n",
           "2450;");
    refuse("PERF_RECORD_MMAP2 7/7: [0x10000(0x2000) @ 0x1000 <aabbcc00>]: r-xp /opt/app\n",
           "build id aabbcc00");
    struct reading reading = {0};
    expect_samples(&reading, pk_text_of("app 7 1.0: PERF_RECORD_LOST lost 12\n"), "");
    assert_int_equal(reading.account.lost, 12);
}

TEST(text_as_people_save_it)
{
    expect("\xef\xbb\xbf# note\r\n2  \r\n                    2450\r\n                    2500\r\n"
           " 0x2460/0x2450/P/-/-/0  ",
           "2450*2 2460>2450 ^2450 ^2500;");
    struct reading reading = {0};
    expect_samples(&reading, pk_text_of("             2450 0x2460/0x2450/P/-/-/0  0x2470/0x244"),
                   "2450 2460>2450;");
    assert_true(reading.is_cut_short);
}

TEST(what_is_not_a_script_is_refused)
{
    refuse("             2450\n 0x2460/0xzz/P\n", "in:2: '0x2460/0xzz/P' is not a branch");
    refuse("PERF_RECORD_MMAP2 7/7: [0x10000(\n", "in:1: damaged PERF_RECORD_MMAP2");
    refuse("2\n3\n", "in:2: a repeat count");
    refuse("             2450\n3\n", "in: the last line is a repeat count");
    refuse("2450\r2460\r", "carriage return");
    refuse("\x04\x22\x4d\x18", "lz4cat");
    refuse("", "empty");
    static const char *const others[] = {"main:10:1\n 1: 10\n", "1 f 10 1 g 0 2 70\n",
                                         "B 400ad1 400e00 2 0\n", "the cafe is closed\n"};
    for (size_t i = 0; i < PK_COUNT(others); i++) {
        assert_int_equal(pk_recording_sniff(pk_text_of(others[i])), PK_UNLIKE);
        refuse(others[i], "in:1: neither perf.data nor");
    }
}

TEST(the_frame_past_the_limit_is_refused_at_its_line)
{
    struct pk_buffer text = {0};
    pk_put_string(&text, "\n");
    for (int frame = 0; frame < 65536 + 9; frame++)
        pk_put_string(&text, "\t            2450\n");
    refuse(pk_buffer_string(&text), "in:65538: a call chain has more than 65536 frames");
    pk_buffer_fini(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_of_every_perf_version),
        cmocka_unit_test(a_branch_reads_the_same_after_one_that_is_like_it),
        cmocka_unit_test(wrong_paths_and_lone_branches_that_were_not_taken),
        cmocka_unit_test(frames_whose_tabs_became_one_space),
        cmocka_unit_test(a_thread_name_with_a_colon_is_no_event_even_without_a_time),
        cmocka_unit_test(default_fields_with_symbols_and_files),
        cmocka_unit_test(call_chains_and_repeat_counts),
        cmocka_unit_test(frames_as_file_offsets),
        cmocka_unit_test(processes_keep_their_own_mappings),
        cmocka_unit_test(samples_without_a_pid_see_every_process),
        cmocka_unit_test(a_build_runs_the_program_at_thousands_of_addresses),
        cmocka_unit_test(events_are_chosen),
        cmocka_unit_test(build_ids_and_losses),
        cmocka_unit_test(text_as_people_save_it),
        cmocka_unit_test(what_is_not_a_script_is_refused),
        cmocka_unit_test(the_frame_past_the_limit_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
