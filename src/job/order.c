#include "job/order.h"

#include "base/escape.h"
#include "instrprof/instrprof.h"
#include "instrprof/model/directory.h"
#include "instrprof/order/order.h"

/* A linker knows a local function without its file, which becomes a comment. */
static void put_symbol(struct pk_buffer *out, struct pk_text name)
{
    const char *semicolon = memchr(name.start, ';', name.length);
    if (semicolon) {
        pk_put_string(out, "# ");
        pk_put_printable(out, pk_text_between(name.start, semicolon));
        pk_put_char(out, '\n');
        name = pk_text_between(semicolon + 1, pk_text_end(name));
    }
    pk_put_printable(out, name);
    pk_put_char(out, '\n');
}

static void put_order(struct pk_output *output, const struct pk_instr_profile *profile,
                      size_t test_count)
{
    struct pk_buffer *out = &output->buffer;
    const struct pk_temporal_trace *traces = profile->traces.kept.items;
    size_t training_count = profile->traces.kept.count - test_count;
    pk_name_hashes order = pk_order_functions(traces, training_count, profile->threads);
    pk_put_format(out, "# Ordered %zu functions\n", order.count);
    if (test_count)
        pk_put_format(out, "# Total area under the page fault curve: %e\n",
                      (double)pk_page_fault_area(&order, traces + training_count, test_count));
    pk_put_string(
        out, "# Warning: on Mach-O, some symbols start with \"_\", which these names lack. Add it "
             "before giving them to the linker's -order_file.\n");
    struct pk_name_directory directory = pk_name_directory_of(profile);
    for (size_t i = 0; i < order.count; i++) {
        put_symbol(out, pk_directory_name(&directory, order.items[i]));
        pk_output_drain(output);
    }
    pk_name_directory_fini(&directory);
    pk_vector_fini(&order);
}

static struct pk_error *order(struct pk_any_profile *loaded, struct pk_job *job,
                              const struct pk_order_options *own)
{
    if (job->sources.count == 0)
        pk_sources_add(&job->sources, "-", PK_RATIO_ONE);
    if (job->sources.count != 1)
        return pk_usage_error("order takes one file; merge several first");
    PK_TRY(pk_job_load(loaded, &job->sources, PK_INSTRPROF, &job->options));
    PK_TRY(pk_job_check_options(loaded, PK_TO_NAME_LIST, &job->options));
    const struct pk_instr_profile *profile = &((const struct pk_instrprof *)loaded->data)->profile;
    const char *path = pk_input_name(job->sources.items->path);
    if (own->test_traces && own->test_traces >= profile->traces.kept.count)
        return pk_usage_error(
            "--num-test-traces must be less than the number of traces, and %s has %zu", path,
            profile->traces.kept.count);
    if (!profile->traces.kept.count)
        pk_log_warning(job->options.log,
                       "%s has no temporal traces; build with -mllvm -pgo-temporal-instrumentation",
                       path);
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    put_order(&output, profile, (size_t)own->test_traces);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_job_order(struct pk_job *job, const struct pk_order_options *own)
{
    struct pk_any_profile loaded = {0};
    struct pk_error *error = order(&loaded, job, own);
    pk_any_profile_fini(&loaded);
    return error;
}
