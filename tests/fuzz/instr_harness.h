/*
 * Takes an instrumentation profile the whole way that a job would. Whatever is read must be written
 * in both formats so that it reads back the same.
 */
#ifndef PK_TESTS_INSTR_HARNESS_H
#define PK_TESTS_INSTR_HARNESS_H

#include "instrprof/instrprof.h"
#include "instrprof/kind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct pk_kind *const KIND = &pk_instrprof_kind;
static const struct pk_instrprof_options INSTR_OPTIONS = PK_INSTRPROF_DEFAULTS;
static const struct pk_ratio WEIGHT = {1000, 3};

/* The edited sum of COPIES of BYTES, the later ones with a weight. NULL if they are refused. */
static struct pk_instrprof *load(struct pk_text bytes, size_t copies,
                                 const struct pk_options *options)
{
    void *sum = pk_create_sum(KIND, 1);
    struct pk_error *error = NULL;
    for (size_t i = 0; i < copies && !error; i++) {
        struct pk_input input;
        pk_input_from_memory(&input, "input", bytes.start, bytes.length);
        void *part = KIND->create(1);
        error =
            KIND->read(part, &(struct pk_input_reading){&input, options, i, copies, .sum = sum});
        if (!error && i)
            KIND->scale(part, WEIGHT, WEIGHT);
        if (!error)
            error = KIND->add(sum, part, "input", options);
        KIND->destroy(part);
        pk_input_close(&input);
    }
    if (!error)
        error = KIND->edit(sum, NULL, options);
    if (!error)
        return sum;
    pk_error_free(error);
    KIND->destroy(sum);
    return NULL;
}

/* False if the format cannot spell the profile. */
static bool write_as(struct pk_instrprof *profile, enum pk_format format, struct pk_output *output)
{
    pk_output_to_memory(output);
    struct pk_error *error = KIND->prepare(
        profile, output, NULL, &(struct pk_options){.format = format, .instrprof = &INSTR_OPTIONS});
    if (!error)
        error = KIND->write(profile, output);
    pk_error_free(error);
    return !error;
}

/* The first trip may lose what the format cannot hold, so the second is compared with the third. */
static void check_trips(struct pk_instrprof *profile, enum pk_format format,
                        const struct pk_options *options)
{
    struct pk_output outputs[3] = {0};
    bool is_written = write_as(profile, format, &outputs[0]);
    for (size_t i = 1; is_written && i < PK_COUNT(outputs); i++) {
        struct pk_instrprof *again = load(pk_buffer_text(&outputs[i - 1].buffer), 1, options);
        if (!again || !write_as(again, format, &outputs[i]))
            abort();
        KIND->destroy(again);
    }
    if (!pk_text_equal(pk_buffer_text(&outputs[1].buffer), pk_buffer_text(&outputs[2].buffer)))
        abort();
    for (size_t i = 0; i < PK_COUNT(outputs); i++)
        pk_buffer_fini(&outputs[i].buffer);
}

static void show_like_llvm(struct pk_text bytes, struct pk_options options,
                           struct pk_output *output)
{
    bool all = bytes.length % 2;
    struct pk_llvm_show_options parts = {
        .records = all,
        .summary = true,
        .hot_rows = 2,
        .instr = {.counts = all, .call_targets = all, .vtables = all, .traces = all}};
    options.llvm_report = &parts;
    struct pk_instrprof *profile = load(bytes, 1, &options);
    if (!profile)
        return;
    pk_error_free(KIND->show_like_llvm(profile, output, &parts, &options));
    KIND->destroy(profile);
}

/* Inputs that turn out to be of another FORMAT are left to that one's fuzzer. */
static void fuzz_instr_profile(const uint8_t *data, size_t size, enum pk_instr_format format)
{
    struct pk_text bytes = {size ? (const char *)data : "", size};
    struct pk_options options = {.threads = 1,
                                 .failure_mode = size / 8 % 2 ? PK_FAIL_NEVER : PK_FAIL_IF_ANY,
                                 .instrprof = &INSTR_OPTIONS};
    KIND->sniff(bytes);
    struct pk_instrprof *profile = load(bytes, 1 + size % 3, &options);
    if (!profile)
        return;
    if (profile->info.format == format) {
        struct pk_output output;
        pk_output_to_memory(&output);
        check_trips(profile, PK_INDEXED, &options);
        check_trips(profile, PK_TEXT, &options);
        struct pk_report_options report = {
            .format = (enum pk_report_format)(size / 3 % 3), .topn = PK_UNSET, .detail = true};
        pk_error_free(KIND->show(
            profile, &(struct pk_showing){"input", &output, &report, .options = &options}));
        show_like_llvm(bytes, options, &output);
        pk_buffer_fini(&output.buffer);
    }
    KIND->destroy(profile);
}

#endif
