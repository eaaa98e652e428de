/*
 * Reads a recording of an imaginary program, and spells out what arrives at the sink. Its code is
 * at 0x2440 and file offset 0x1440, as lld leaves it.
 */
#ifndef PK_TESTS_RECORDING_FIXTURE_H
#define PK_TESTS_RECORDING_FIXTURE_H

#include "perf/recording.h"
#include "unit.h"

static const struct pk_segment app_segment = {.address = 0x2440, .offset = 0x1440, .size = 0x1000};
static const struct pk_profiled_binary app = {.path = "build/app",
                                              .build_id = (const uint8_t *)"\xaa\xbb\xcc\xdd",
                                              .build_id_size = 4,
                                              .segments = &app_segment,
                                              .segment_count = 1};

struct reading {
    struct pk_recording_options options;
    const struct pk_profiled_binary *binary; /* defaults to app */
    struct pk_buffer seen; /* "IP[*COUNT] [FROM>TO[kind][!]]... [^FRAME]...;" each */
    struct pk_accounting account;
    bool is_cut_short;
    char error[400];
};

static inline void put_seen_address(struct pk_buffer *seen, const char *before, uint64_t address)
{
    if (address == PK_EXTERNAL)
        pk_put_format(seen, "%sx", before);
    else
        pk_put_format(seen, "%s%" PRIx64, before, address);
}

static inline enum pk_outcome spell_sample(void *context, const struct pk_sample *sample,
                                           unsigned worker PK_UNUSED)
{
    static const char *const kinds[] = {"", ":jump", ":call", ":return"};
    struct pk_buffer *seen = context;
    put_seen_address(seen, "", sample->ip);
    if (sample->count != 1)
        pk_put_format(seen, "*%" PRIu64, sample->count);
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct pk_branch *branch = &sample->branches[i];
        put_seen_address(seen, " ", branch->from);
        put_seen_address(seen, ">", branch->to);
        pk_put_format(seen, "%s%s", kinds[branch->kind], branch->mispredicted ? "!" : "");
    }
    for (size_t i = 0; i < sample->frame_count; i++)
        put_seen_address(seen, " ^", sample->frames[i]);
    pk_put_char(seen, ';');
    return PK_USED;
}

static inline void read_recording(struct reading *reading, struct pk_text bytes)
{
    struct pk_recording_options options = reading->options;
    struct pk_profiled_binary binary = reading->binary ? *reading->binary : app;
    binary.sink_context = &reading->seen;
    options.binaries = (struct pk_binaries){&binary, 1};
    options.threads = 1;
    options.sink = spell_sample;
    struct pk_recordings *recordings = pk_recordings_new(&options);
    struct pk_input input;
    pk_input_from_memory(&input, "in", bytes.start, bytes.length);
    struct pk_error *error = pk_recordings_read(recordings, &input, 1);
    if (!error)
        error = pk_recordings_finish(recordings);
    reading->account = pk_recordings_account(recordings, 0);
    snprintf(reading->error, sizeof reading->error, "%s", error ? error->message : "");
    reading->is_cut_short = pk_recordings_stats(recordings)->is_cut_short;
    pk_error_free(error);
    pk_input_close(&input);
    pk_recordings_free(recordings);
}

static inline void expect_samples(struct reading *reading, struct pk_text bytes, const char *want)
{
    read_recording(reading, bytes);
    assert_string_equal(reading->error, "");
    assert_string_equal(pk_buffer_string(&reading->seen), want);
    pk_buffer_fini(&reading->seen);
}

static inline void expect_error(struct reading *reading, struct pk_text bytes, const char *part)
{
    read_recording(reading, bytes);
    pk_buffer_fini(&reading->seen);
    if (!strstr(reading->error, part))
        fail_msg("wanted an error with '%s', got '%s'", part, reading->error);
}

/* An option that was given once. */
#define GIVEN(value) ((pk_strings){(const char *[]){value}, 1, 1})

#endif
