#include "job/generate.h"

#include "bolt/preagg_write.h"
#include "object/instructions.h"
#include "sampleprof/encoding.h"
#include "sampleprof/kind.h"

/* One run: the binary, and the recordings that are read against it. */
struct generation {
    struct pk_job *job;
    struct pk_generate_job_options own;
    struct pk_binary binary;
    struct pk_profiled_binary profiled;
    struct pk_recordings *recordings;
    struct pk_accounting account;
};

static struct pk_error *read_recordings(struct generation *generation, pk_sample_fn *sink,
                                        void *context)
{
    struct pk_job *job = generation->job;
    struct pk_recording_options *reading = &generation->own.reading;
    reading->binary = &generation->profiled;
    reading->threads = job->options.threads;
    reading->log = job->options.log;
    reading->sink = sink;
    reading->sink_context = context;
    generation->recordings = pk_recordings_new(reading);
    for (size_t i = 0; i < job->sources.count; i++) {
        struct pk_source *source = &job->sources.items[i];
        PK_TRY(pk_source_open(source));
        PK_TRY(pk_recordings_read(generation->recordings, source->input, source->weight.numerator));
        pk_source_close(source);
    }
    return pk_recordings_finish(generation->recordings, &generation->account);
}

static struct pk_error *report_account(const struct generation *generation)
{
    return pk_accounting_report(&generation->account, generation->own.binary,
                                generation->job->options.log);
}

static bool is_return(void *binary, uint64_t address)
{
    return pk_instruction_at(binary, address).kind == PK_INSTRUCTION_RETURN;
}

static struct pk_error *write_preagg(struct generation *generation, const struct pk_flow *flow)
{
    const struct pk_job *job = generation->job;
    struct pk_output output;
    PK_TRY(report_account(generation));
    PK_TRY(pk_output_open(&output, job->output));
    pk_preagg_write(&output, flow, pk_recordings_event_names(generation->recordings), is_return,
                    &generation->binary);
    PK_TRY(pk_output_close(&output, NULL));
    pk_job_check_ending(job->output, PK_BOLT, PK_PREAGG, job->options.log);
    return NULL;
}

/* The pre-aggregated form is only the recording summed up: no option for a profile applies. */
static struct pk_error *generate_for_bolt(struct generation *generation)
{
    const struct pk_options *options = &generation->job->options;
    if (options->filter)
        return pk_usage_error("patterns do not apply to --format=preagg, which has no names");
    struct pk_situation situation = {PK_RECORDING, PK_TO(PK_PREAGG), options->needs_met};
    pk_given_options_check(options->given, situation, options->log);
    PK_TRY(pk_check_machine(&generation->binary));
    struct pk_flow flow;
    struct pk_flow_builder *builder =
        pk_flow_builder_new(options->threads, generation->own.generating.leading_ip_only);
    struct pk_error *error = read_recordings(generation, pk_flow_builder_add, builder);
    pk_flow_builder_finish(builder, &flow, &generation->account);
    if (!error)
        error = write_preagg(generation, &flow);
    pk_flow_fini(&flow);
    return error;
}

static struct pk_error *make_profile(struct generation *generation, struct pk_profile *profile)
{
    const struct pk_options *options = &generation->job->options;
    struct pk_generator *generator;
    struct pk_error *error =
        pk_generator_new(&generator, &generation->binary, &generation->own.generating,
                         options->threads, options->log);
    if (!error)
        error = read_recordings(generation, pk_generator_add, generator);
    if (!error)
        pk_generator_finish(generator, profile, &generation->account);
    pk_generator_free(generator);
    return error ? error : report_account(generation);
}

/* To llvm-profgen, a context is cold unless it is hot, and --trim-cold-profile trims those too. */
static void adopt_cold_defaults(struct pk_sampleprof_options *edits,
                                const struct pk_profile *profile)
{
    if (!(profile->flags & PK_CONTEXTS))
        return;
    edits->trim_cold_contexts |= edits->trim_cold_functions;
    if (edits->cold_cutoff == PK_UNSET)
        edits->cold_cutoff = PK_HOT_CUTOFF;
}

static struct pk_error *generate_for_compiler(struct generation *generation)
{
    const struct pk_job *job = generation->job;
    /* The format decides how discriminators are counted, so it is fixed before the first sample. */
    struct pk_encoding encoding =
        pk_encoding_choose(job->output, &(struct pk_encoding_hints){0}, &job->options);
    generation->own.generating.for_gcc =
        encoding.format == PK_GCOV && encoding.gcov_version != PK_GCOV_LLVM;
    struct pk_sampleprof_options edits = *job->options.sampleprof;
    struct pk_options options = job->options;
    options.format = encoding.format;
    options.sampleprof = &edits;

    struct pk_sampleprof *sampleprof = pk_sampleprof_kind.create(options.threads);
    struct pk_any_profile profile = {.kind = &pk_sampleprof_kind, .data = sampleprof};
    struct pk_error *error = make_profile(generation, &sampleprof->profile);
    adopt_cold_defaults(&edits, &sampleprof->profile);
    if (!error)
        error = pk_job_edit(&profile, &options);
    if (!error)
        error = pk_job_write(&profile, job->output, &options);
    pk_any_profile_fini(&profile);
    return error;
}

static bool is_for_bolt(const struct pk_job *job)
{
    if (job->options.format != PK_FORMAT_UNSET)
        return job->options.format == PK_PREAGG;
    return !job->options.sampleprof->gcov_version && pk_ending_of(job->output)->format == PK_PREAGG;
}

static struct pk_error *check_usage(const struct pk_job *job,
                                    const struct pk_generate_job_options *own)
{
    if (!own->binary)
        return pk_usage_error("name the program that was recorded with --binary=FILE");
    if (!job->sources.count)
        return pk_usage_error("name a recording: perf.data, or the output of perf script");
    for (size_t i = 0; i < job->sources.count; i++)
        if (job->sources.items[i].weight.denominator != 1)
            return pk_usage_error("%s: the weight of a recording must be a whole number",
                                  job->sources.items[i].path);
    return NULL;
}

struct pk_error *pk_job_generate(struct pk_job *job, const struct pk_generate_job_options *own)
{
    struct generation generation = {.job = job, .own = *own};
    PK_TRY(check_usage(job, own));
    PK_TRY(pk_binary_open(&generation.binary, own->binary, own->debug_binary));
    generation.profiled = pk_profiled_binary_of(&generation.binary);
    struct pk_error *error =
        is_for_bolt(job) ? generate_for_bolt(&generation) : generate_for_compiler(&generation);
    if (generation.recordings)
        pk_recordings_free(generation.recordings);
    pk_binary_close(&generation.binary);
    return error;
}
