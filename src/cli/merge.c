/* merge and filter are one command, but for the format that they write by default. */
#include "cli/other_data.h"
#include "cli/steps.h"

static void put_weight(struct pk_buffer *out, struct pk_ratio weight)
{
    int decimals = 0;
    for (uint64_t unit = weight.denominator; unit > 1; unit /= 10)
        decimals++;
    pk_put_decimal(out, weight.numerator / weight.denominator);
    if (decimals)
        pk_put_format(out, ".%0*" PRIu64, decimals, weight.numerator % weight.denominator);
}

static struct pk_error *dump_inputs(const pk_sources *sources)
{
    struct pk_output output;
    PK_TRY(pk_cli_open_report(&(struct pk_invocation){0}, &output));
    for (size_t i = 0; i < sources->count; i++) {
        put_weight(&output.buffer, sources->items[i].weight);
        pk_put_format(&output.buffer, ",%s\n", sources->items[i].path);
    }
    return pk_output_close(&output, NULL);
}

static struct pk_error *combine(struct pk_invocation *invocation, bool keeps_format)
{
    pk_sources *sources = &invocation->sources;
    if (sources->count == 0)
        return pk_usage_error("no input files; name some, or - for standard input");
    if (invocation->typed.dump_inputs)
        return dump_inputs(sources);
    struct pk_text head = pk_cli_peek(invocation);
    if (!pk_is_sample_profile(head) && pk_cli_is_bolt(head))
        return pk_cli_merge_bolt(invocation);

    struct pk_profile profile;
    struct pk_file_info first;
    pk_profile_init(&profile, invocation->threads);
    struct pk_error *error =
        pk_cli_load(invocation, sources->items, sources->count, &profile, &first);
    if (!error)
        error = pk_cli_write(invocation, &profile, invocation->output,
                             keeps_format ? &first.encoding : NULL);
    pk_file_info_fini(&first);
    pk_profile_fini(&profile);
    return error;
}

static struct pk_error *run_merge(struct pk_invocation *invocation, void *settings PK_UNUSED)
{
    return combine(invocation, false);
}

static struct pk_error *run_filter(struct pk_invocation *invocation, void *settings PK_UNUSED)
{
    return combine(invocation, true);
}

enum {
    GROUPS = PK_MERGING_OPTIONS | PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_EDITING_OPTIONS |
             PK_WRITING_OPTIONS
};

const struct pk_command pk_merge_command = {
    .name = "merge",
    .summary = "add profiles together, or convert one",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit merge hosts/*.afdo -o all.afdo\n"
                "  profkit merge --weighted-input=3,new.afdo old.afdo -o release.afdo\n"
                "  profkit merge --use-md5 --compress-all-sections all.afdo -o small.afdo\n"
                "  profkit merge all.afdo | less\n",
    .groups = GROUPS,
    .run = run_merge,
};

const struct pk_command pk_filter_command = {
    .name = "filter",
    .summary = "keep or remove functions, contexts, inlinees and call targets",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit filter --function='\"foo.*\"' all.afdo -o foo.afdo\n"
                "  profkit filter --no-function='main:3 @ parse' all.afdo -o cut.afdo\n"
                "  profkit filter --anywhere --no-function=memcpy all.afdo -o cut.afdo\n",
    .groups = GROUPS,
    .run = run_filter,
};
