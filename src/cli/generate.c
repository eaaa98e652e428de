#include "generate/generate.h"

#include "bolt/preagg_write.h"
#include "cli/steps.h"
#include "object/instructions.h"
#include "perf/recording.h"

enum format { TEXT, RAW_BINARY, EXTBINARY, GCC, GCOV, PREAGG, SHARED_FORMAT };

struct settings {
    const char *binary, *debug_binary;
    pk_strings recordings;
    struct pk_recording_options reading;
    struct pk_generate_options generating;
    enum format format;
    const char *max_depth, *max_stack_depth, *max_cycle;
    bool merge_cold, nest, preinline;
    uint64_t cold_depth;
};

#define OPTION(name, type, field) PK_OPTION(name, type, struct settings, field)

static const struct pk_option options[] = {
    {OPTION("binary", STRING, binary), .value = "FILE", .help = "the program that was recorded"},
    {OPTION("debug-binary", STRING, debug_binary), .value = "FILE",
     .help = "its separate debug file"},
    {OPTION("perf-event", LIST, reading.events), .value = "NAME[,NAME]",
     .help = "use the samples of these events"},
    {OPTION("pid", LIST, reading.pids), .value = "PID[,PID]",
     .help = "use the samples of these processes"},
    {OPTION("ignore-build-id", FLAG, reading.ignore_build_id),
     .help = "accept a recording of another build"},
    {OPTION("format", CHOICE, format), .value = "text|binary|extbinary|gcc|gcov|preagg",
     .help = "the output format; preagg is for BOLT"},
    {OPTION("leading-ip-only", FLAG, generating.leading_ip_only),
     .help = "count the sampled addresses, not branch stacks"},
    {OPTION("ignore-stack-samples", FLAG, generating.ignore_call_chains),
     .help = "make no contexts of call chains"},
    {OPTION("use-dwarf-correlation", FLAG, generating.ignore_probes),
     .help = "count lines even if the binary has pseudo probes"},
    {OPTION("fill-zero-for-all-funcs", FLAG, generating.every_function),
     .help = "give functions without samples a record of zeros"},
    {OPTION("populate-profile-symbol-list", FLAG, generating.list_symbols),
     .help = "list the binary's functions in the profile"},
    {OPTION("csprof-max-context-depth", STRING, max_depth), .value = "N",
     .help = "keep the last N callers of each context"},
    {OPTION("csprof-max-unsymbolized-context-depth", STRING, max_stack_depth), .value = "N",
     .help = "the same, not counting inlined calls"},
    {OPTION("compress-recursion", STRING, max_cycle), .value = "N",
     .help = "fold cycles of up to N calls (default: of any length)"},
    {OPTION("infer-missing-frames", FLAG, generating.contexts.infer_missing_frames),
     .help = "restore frames hidden by tail calls (default: true)"},
    {OPTION("keep-prologue-samples", FLAG, generating.contexts.keep_prologues),
     .help = "use call chains sampled in a prologue or epilogue"},
    {OPTION("csprof-merge-cold-context", FLAG, merge_cold),
     .help = "merge contexts that are not hot (default: true)"},
    {OPTION("csprof-max-cold-context-depth", NUMBER, cold_depth), .value = "N",
     .help = "the frames that those keep (default: 1)"},
    {OPTION("trim-cold-profile", FLAG, generating.trim_cold_functions),
     .help = "leave out cold records"},
    /* The rest of llvm-profgen's spellings. */
    {OPTION("perfdata", LIST, recordings), .value = "FILE"},
    {OPTION("perfscript", LIST, recordings), .value = "FILE"},
    {OPTION("gen-cs-nested-profile", FLAG, nest)},
    {OPTION("csspgo-preinliner", FLAG, preinline)},
    {.name = "kernel", .type = PK_OPTION_IGNORED},
    {0},
};

static const struct settings defaults = {
    .generating.contexts.infer_missing_frames = true,
    .format = SHARED_FORMAT,
    .merge_cold = true,
    .cold_depth = PK_UNSET,
};

/* To llvm-profgen, a context is cold unless it is hot. */
static void prepare(struct pk_invocation *invocation)
{
    invocation->edits.cold_cutoff = PK_HOT_CUTOFF;
}

#ifdef HAVE_BINARIES

/* llvm-profgen spells "no limit" as -1. */
static struct pk_error *parse_limit(const char *option, const char *typed, uint64_t *limit)
{
    *limit = PK_UNLIMITED;
    if (!typed || strcmp(typed, "-1") == 0 || pk_text_to_u64(pk_text_of(typed), limit))
        return NULL;
    return pk_usage_error("--%s takes a number, or -1 for no limit, not '%s'", option, typed);
}

static struct pk_error *check_usage(struct pk_invocation *invocation, struct settings *settings)
{
    for (size_t i = 0; i < settings->recordings.count; i++)
        pk_sources_add(&invocation->sources, settings->recordings.items[i], PK_RATIO_ONE);
    if (!settings->binary)
        return pk_usage_error("name the program that was recorded with --binary=FILE");
    if (!invocation->sources.count)
        return pk_usage_error("name a recording: perf.data, or the output of perf script");
    for (size_t i = 0; i < invocation->sources.count; i++)
        if (invocation->sources.items[i].weight.denominator != 1)
            return pk_usage_error("%s: the weight of a recording must be a whole number",
                                  invocation->sources.items[i].path);
    if (settings->cold_depth == 0)
        return pk_usage_error("--csprof-max-cold-context-depth takes 1 or more");
    if (settings->preinline)
        return pk_usage_error("--csspgo-preinliner: profkit has no pre-inliner; llvm-profgen "
                              "--llvm-sample-profile runs LLVM's on a context profile");
    if (settings->format == PREAGG && invocation->edits.filter)
        return pk_usage_error("patterns do not apply to --format=preagg, which has no names");
    struct pk_context_options *contexts = &settings->generating.contexts;
    PK_TRY(parse_limit("csprof-max-context-depth", settings->max_depth, &contexts->max_depth));
    PK_TRY(parse_limit("csprof-max-unsymbolized-context-depth", settings->max_stack_depth,
                       &contexts->max_stack_depth));
    return parse_limit("compress-recursion", settings->max_cycle, &contexts->max_cycle);
}

/* One run: the binary, and the recordings that are read against it. */
struct job {
    struct pk_invocation *invocation;
    struct settings *settings;
    struct pk_binary binary;
    struct pk_profiled_binary target;
    struct pk_recordings *recordings;
    struct pk_accounting account;
};

static struct pk_error *read_recordings(struct job *job, pk_sample_fn *sink, void *context)
{
    struct pk_recording_options *reading = &job->settings->reading;
    reading->target = &job->target;
    reading->threads = job->invocation->threads;
    reading->log = job->invocation->log;
    reading->sink = sink;
    reading->sink_context = context;
    job->recordings = pk_recordings_new(reading);
    for (size_t i = 0; i < job->invocation->sources.count; i++) {
        struct pk_source *source = &job->invocation->sources.items[i];
        PK_TRY(pk_source_open(source));
        PK_TRY(pk_recordings_read(job->recordings, source->input, source->weight.numerator));
        pk_source_close(source);
    }
    return pk_recordings_finish(job->recordings, &job->account);
}

static bool is_return(void *binary, uint64_t address)
{
    return pk_instruction_at(binary, address).kind == PK_INSTRUCTION_RETURN;
}

static struct pk_error *write_preagg(struct job *job, const struct pk_flow *flow)
{
    struct pk_output output;
    PK_TRY(pk_accounting_report(&job->account, job->settings->binary, job->invocation->log));
    PK_TRY(pk_output_open(&output, job->invocation->output));
    pk_preagg_write(&output, flow, pk_recordings_event_names(job->recordings), is_return,
                    &job->binary);
    return pk_output_close(&output, NULL);
}

static struct pk_error *generate_for_bolt(struct job *job)
{
    PK_TRY(pk_check_machine(&job->binary));
    struct pk_flow flow;
    struct pk_flow_builder *builder =
        pk_flow_builder_new(job->invocation->threads, job->settings->generating.leading_ip_only);
    struct pk_error *error = read_recordings(job, pk_flow_builder_add, builder);
    pk_flow_builder_finish(builder, &flow, &job->account);
    if (!error)
        error = write_preagg(job, &flow);
    pk_flow_fini(&flow);
    return error;
}

/* llvm-profgen's options for contexts, as edits. */
static void choose_edits(struct pk_edits *edits, const struct settings *settings)
{
    edits->trim_cold |= settings->generating.trim_cold_functions;
    edits->merge_cold |= settings->merge_cold;
    if (settings->cold_depth != PK_UNSET)
        edits->cold_depth = settings->cold_depth;
    if (settings->nest)
        edits->layout = PK_LAYOUT_NEST;
}

static struct pk_error *make_profile(struct job *job, struct pk_profile *profile)
{
    struct pk_generator *generator;
    struct pk_error *error = pk_generator_new(&generator, &job->binary, &job->settings->generating,
                                              job->invocation->threads, job->invocation->log);
    if (!error)
        error = read_recordings(job, pk_generator_add, generator);
    if (!error)
        pk_generator_finish(generator, profile, &job->account);
    pk_generator_free(generator);
    return error ? error
                 : pk_accounting_report(&job->account, job->settings->binary, job->invocation->log);
}

static struct pk_error *generate_for_compiler(struct job *job, struct pk_profile *profile)
{
    static const enum pk_format formats[] = {[TEXT] = PK_TEXT,
                                             [RAW_BINARY] = PK_RAW_BINARY,
                                             [EXTBINARY] = PK_EXTBINARY,
                                             [GCC] = PK_GCOV,
                                             [GCOV] = PK_GCOV};
    struct pk_invocation *invocation = job->invocation;
    if (job->settings->format != SHARED_FORMAT)
        invocation->format = formats[job->settings->format];
    job->settings->generating.for_gcc =
        invocation->format == PK_GCOV && invocation->write.encoding.gcov_version != PK_GCOV_LLVM;
    PK_TRY(make_profile(job, profile));
    if (profile->flags & PK_CONTEXTS)
        choose_edits(&invocation->edits, job->settings);
    PK_TRY(pk_profile_edit(profile, &invocation->edits, invocation->log));
    return pk_cli_write(invocation, profile, invocation->output, NULL);
}

static struct pk_profiled_binary target_of(const struct pk_binary *binary)
{
    struct pk_segment *segments = pk_alloc(binary->segments.count, sizeof *segments);
    for (size_t i = 0; i < binary->segments.count; i++) {
        const struct pk_code_segment *segment = &binary->segments.items[i];
        segments[i] = (struct pk_segment){segment->address, segment->offset, segment->size};
    }
    return (struct pk_profiled_binary){.path = binary->file.path,
                                       .build_id = (const uint8_t *)binary->build_id.start,
                                       .build_id_size = binary->build_id.length,
                                       .segments = segments,
                                       .segment_count = binary->segments.count,
                                       .text_symbol = binary->kernel_text,
                                       .stext_symbol = binary->kernel_stext};
}

static struct pk_error *run(struct pk_invocation *invocation, void *context)
{
    struct settings *settings = context;
    struct job job = {.invocation = invocation, .settings = settings};
    PK_TRY(check_usage(invocation, settings));
    PK_TRY(pk_binary_open(&job.binary, settings->binary, settings->debug_binary));
    job.target = target_of(&job.binary);
    struct pk_profile profile;
    pk_profile_init(&profile, invocation->threads);
    struct pk_error *error = settings->format == PREAGG ? generate_for_bolt(&job)
                                                        : generate_for_compiler(&job, &profile);
    pk_profile_fini(&profile);
    if (job.recordings)
        pk_recordings_free(job.recordings);
    free((void *)job.target.segments);
    pk_binary_close(&job.binary);
    return error;
}

#else

static struct pk_error *run(struct pk_invocation *invocation PK_UNUSED, void *context PK_UNUSED)
{
    return pk_fail("generate needs a build of profkit with libelf, libdw, Zydis and libzstd");
}

#endif

const struct pk_command pk_generate_command = {
    .name = "generate",
    .summary = "make a profile from perf recordings of a binary",
    .usage = "--binary=FILE [OPTION]... RECORDING...",
    .examples = "  perf record -b ./app && profkit generate --binary=app perf.data -o app.afdo\n"
                "  perf record -e cpu-clock ./app && profkit generate --binary=app perf.data\n"
                "  profkit generate --binary=app --format=preagg perf.data -o app.preagg\n",
    .groups = PK_MERGING_OPTIONS | PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_EDITING_OPTIONS |
              PK_WRITING_OPTIONS,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof(struct settings),
    .prepare = prepare,
    .run = run,
};
