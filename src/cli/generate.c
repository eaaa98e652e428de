#include "cli/generate.h"

#include "job/generate.h"

static const struct pk_generate_settings DEFAULTS = {PK_GENERATE_DEFAULTS};

/* llvm-profgen spells "no limit" as -1. */
static const char *parse_limit(const char *value, void *limit)
{
    *(uint64_t *)limit = PK_UNLIMITED;
    if (strcmp(value, "-1") == 0 || pk_text_to_u64(pk_text_of(value), limit))
        return NULL;
    return "a number, or -1 for no limit";
}

static const char *parse_density(const char *value, void *density)
{
    char *end;
    *(double *)density = strtod(value, &end);
    return end > value && !*end && *(double *)density >= 0 ? NULL : "a number, 0 or more";
}

static const struct pk_choice FORMATS[] = {
    {.word = "text", PK_TEXT},
    {.word = "binary", PK_RAW_BINARY},
    {.word = "extbinary", PK_EXTBINARY},
    {.word = "gcc", PK_GCOV},
    {.word = "gcov", PK_GCOV},
    {.word = "fdata", PK_FDATA},
    {.word = "preagg", PK_PREAGG},
    {.word = "propeller", PK_PROPELLER},
    {0},
};

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_generate_settings, field)
#define FOR_CONTEXTS PK_FOR_SAMPLEPROF, .applies_to.needs = PK_NEEDS_CONTEXTS

#define FOR_PREINLINER                                                                             \
    PK_FOR_SAMPLEPROF, .applies_to.needs = PK_NEEDS_CONTEXTS | PK_NEEDS_PREINLINER
#define FOR_COLD_CONTEXTS                                                                          \
    PK_FOR_SAMPLEPROF, .applies_to.needs = PK_NEEDS_CONTEXTS | PK_NEEDS_COLD_THRESHOLD
#define FOR_UNSYMBOLIZED PK_FOR_SAMPLEPROF, .applies_to.needs = PK_NEEDS_UNSYMBOLIZED

const struct pk_option pk_generate_option_table[] = {
    {ROW("binary", LIST, own.binaries), "FILE", "a program or library that was recorded; repeats",
     .is_path = true, .replaces_recipe = true},
    {ROW("binaries-from", LIST, own.binary_folders), "DIR",
     "take each binary below DIR that has samples", .is_path = true},
    {ROW("output-dir", STRING, own.output_folder), "DIR",
     "write a profile for each binary into DIR", .is_path = true},
    {ROW("kernel", FLAG, own.is_kernel), NULL, "the binary is the kernel, whatever its name"},
    {ROW("debug-binary", STRING, own.debug_binary), "FILE",
     "the separate debug file of the program", .is_path = true},
    {ROW("perf-event", LIST, own.reading.events), "NAME[,NAME]",
     "use only the samples of these events"},
    {ROW("pid", LIST, own.reading.pids), "PID[,PID]", "use only the samples of these processes"},
    {ROW("ignore-build-id", FLAG, own.reading.ignore_build_id), NULL,
     "take files for the binary by name, even if they may\nbe another build"},
    {ROW("format", CHOICE, format), NULL,
     "the output format; fdata and preagg are for BOLT, and\npropeller writes two files that start "
     "as -o says",
     .choices = FORMATS},
    {ROW("leading-ip-only", FLAG, own.generating.leading_ip_only), NULL,
     "count the sampled addresses, not branch stacks"},
    {ROW("ignore-stack-samples", FLAG, own.generating.ignore_call_chains), NULL,
     "ignore call chains, and so make no contexts", PK_FOR_SAMPLEPROF},
    {ROW("use-dwarf-correlation", FLAG, own.generating.ignore_probes), NULL,
     "count lines even if the binary has pseudo probes", PK_FOR_SAMPLEPROF},
    {ROW("fill-zero-for-all-funcs", FLAG, own.generating.every_function), NULL,
     "give functions without samples a record of zeros", PK_FOR_SAMPLEPROF,
     .applies_to.needs = PK_NEEDS_NO_CONTEXTS},
    {ROW("populate-profile-symbol-list", FLAG, own.generating.list_symbols), NULL,
     "list the binary's functions in the profile", PK_FOR_SAMPLEPROF,
     PK_ONLY_IN(PK_TO(PK_EXTBINARY) | PK_TO(PK_TEXT))},
    {ROW("csprof-max-context-depth", CUSTOM, own.generating.contexts.max_depth), "N",
     "keep the last N callers of each context", .parse = parse_limit, FOR_CONTEXTS},
    {ROW("csprof-max-unsymbolized-context-depth", CUSTOM, own.generating.contexts.max_stack_depth),
     "N", "keep the last N callers that are not inlined", .parse = parse_limit, FOR_CONTEXTS},
    {ROW("compress-recursion", CUSTOM, own.generating.contexts.max_cycle), "N",
     "keep one round of a cycle of up to N calls\n(default: of any length)", .parse = parse_limit,
     FOR_CONTEXTS},
    {ROW("infer-missing-frames", FLAG, own.generating.contexts.infer_missing_frames), NULL,
     "restore frames that tail calls hide\n(default: true)", PK_FOR_SAMPLEPROF,
     .applies_to.needs = PK_NEEDS_CONTEXTS | PK_NEEDS_PROBES},
    {ROW("keep-prologue-samples", FLAG, own.generating.contexts.keep_prologues), NULL,
     "use call chains sampled in a prologue or epilogue", FOR_CONTEXTS},
    {ROW("csspgo-preinliner", FLAG, own.preinlines), NULL,
     "decide which contexts the compiler inlines", FOR_CONTEXTS},
    {ROW("profile-density-threshold", CUSTOM, own.density_threshold), "N",
     "warn of a profile whose density is below N\n(default: 50)", .parse = parse_density,
     PK_FOR_SAMPLEPROF},
    /* The rest of llvm-profgen's options, which profkit-llvm-profgen(1) describes. */
    {ROW("perfdata", INPUT, recordings), "FILE", .is_path = true},
    {ROW("pd", INPUT, recordings), "FILE", .is_path = true},
    {ROW("perfscript", INPUT, recordings), "FILE", .is_path = true},
    {ROW("ps", INPUT, recordings), "FILE", .is_path = true},
    {ROW("unsymbolized-profile", STRING, own.unsymbolized_profile), "FILE", .is_path = true},
    {ROW("up", STRING, own.unsymbolized_profile), "FILE", .is_path = true},
    {ROW("llvm-sample-profile", STRING, own.sample_profile), "FILE", .is_path = true},
    {ROW("data-access-perftrace", STRING, own.data_accesses), "FILE", .is_path = true,
     PK_FOR_SAMPLEPROF},
    {ROW("dwp", STRING, own.debug_package), "FILE", .is_path = true},
    {ROW("skip-symbolization", FLAG, own.generating.skips_symbolization)},
    {ROW("use-offset", FLAG, own.generating.uses_offsets), FOR_UNSYMBOLIZED},
    {ROW("use-first-loadable-segment-as-base", FLAG, own.generating.counts_from_first_segment),
     FOR_UNSYMBOLIZED},
    {ROW("max-search-depth", NUMBER, own.generating.contexts.max_hidden_calls), "N",
     PK_FOR_SAMPLEPROF, .applies_to.needs = PK_NEEDS_CONTEXTS | PK_NEEDS_PROBES},
    {ROW("update-total-samples", FLAG, own.recounts_totals), PK_FOR_SAMPLEPROF},
    {ROW("mark-all-context-preinlined", FLAG, own.marks_all_preinlined), PK_FOR_SAMPLEPROF},
    {ROW("profile-summary-hot-count", NUMBER, own.hot_count), "N", FOR_COLD_CONTEXTS},
    {ROW("profile-summary-cutoff-hot", NUMBER, own.hot_cutoff), "N", .most = PK_COLD_CUTOFF,
     FOR_COLD_CONTEXTS},
    {ROW("show-density", FLAG, own.shows_density), PK_FOR_SAMPLEPROF},
    {ROW("profile-density-cutoff-hot", NUMBER, own.density_cutoff), "N", .most = PK_CUTOFF_SCALE,
     PK_FOR_SAMPLEPROF},
    {ROW("sample-profile-hot-inline-threshold", NUMBER, own.preinlining.hot_threshold), "N",
     .most = INT32_MAX, FOR_PREINLINER},
    {ROW("sample-profile-cold-inline-threshold", NUMBER, own.preinlining.cold_threshold), "N",
     .most = INT32_MAX, FOR_PREINLINER},
    {ROW("sample-profile-inline-growth-limit", NUMBER, own.preinlining.growth_limit), "N",
     FOR_PREINLINER},
    {ROW("sample-profile-inline-limit-min", NUMBER, own.preinlining.least_limit), "N",
     FOR_PREINLINER},
    {ROW("sample-profile-inline-limit-max", NUMBER, own.preinlining.most_limit), "N",
     FOR_PREINLINER},
    {ROW("csspgo-preinliner-multiplier-for-previous-inlining", NUMBER,
         own.preinlining.previous_inlining_multiplier),
     "N", FOR_PREINLINER},
    {ROW("use-context-cost-for-preinliner", FLAG, own.preinlining.uses_code_sizes), FOR_PREINLINER},
    {ROW("csspgo-replay-preinline", FLAG, own.preinlining.replays), FOR_PREINLINER},
    {ROW("sort-profiled-scc-member", FLAG, own.preinlining.sorts_components), FOR_PREINLINER},
    {0},
};

/* llvm-profgen's names for edits that merge has too. */
const struct pk_option pk_generate_edit_table[] = {
    {PK_SHARED_OPTION("csprof-merge-cold-context", FLAG, sampleprof.merge_cold_contexts), NULL,
     "cut contexts that are not hot to their last\nframes (default: true)", FOR_CONTEXTS},
    {PK_SHARED_OPTION("csprof-max-cold-context-depth", NUMBER, sampleprof.cold_depth), "N",
     "cut those contexts to N frames (default: 1)", .least = 1, PK_FOR_SAMPLEPROF,
     .applies_to.needs = PK_NEEDS_CONTEXTS | PK_NEEDS_COLD_MERGING},
    {PK_SHARED_OPTION("trim-cold-profile", FLAG, sampleprof.trim_cold_functions), NULL,
     "leave out cold functions or contexts", PK_FOR_SAMPLEPROF},
    {PK_COLD_CUTOFF_OPTION(
        "without a cold count, use the least count among\nthe hottest lines that hold N millionths "
        "of\nthe line counts (default: 990000 for contexts,\n999999 for functions)")},
    {PK_SHARED_OPTION("gen-cs-nested-profile", CONSTANT, sampleprof.nesting), .constant = PK_NESTED,
     FOR_CONTEXTS},
    {PK_SHARED_OPTION("show-detailed-warning", FLAG, verbose)},
    {PK_SHARED_OPTION("show-mmap-events", FLAG, verbose)},
    {0},
};

static void prepare(struct pk_invocation *invocation)
{
    invocation->sampleprof.merge_cold_contexts = true;
}

struct pk_error *pk_run_generate(struct pk_job *job, void *context)
{
    struct pk_generate_settings *settings = context;
    pk_sources_take(&job->sources, &settings->recordings);
    if (settings->format != PK_FORMAT_UNSET)
        job->options.format = settings->format;
    return pk_job_generate(job, &settings->own);
}

const struct pk_command pk_generate_command = {
    .name = "generate",
    .summary = "make a profile from perf recordings of a binary",
    .usage = "--binary=FILE [OPTION]... RECORDING...",
    .examples = "  perf record -b ./app && profkit generate --binary=app perf.data -o app.afdo\n"
                "  perf record -e cpu-clock ./app && profkit generate --binary=app perf.data\n"
                "  profkit generate --binary=app --format=preagg perf.data -o app.preagg\n"
                "  profkit generate --binaries-from=build --output-dir=profiles perf.data\n",
    .groups = PK_PROFILE_WRITER_OPTIONS,
    .options = pk_generate_option_table,
    .shared_options = pk_generate_edit_table,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .prepare = prepare,
    .writes_profile = pk_always_writes,
    .run = pk_run_generate,
};
