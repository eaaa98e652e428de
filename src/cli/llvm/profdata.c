#include "cli/llvm/profdata.h"

#include <errno.h>
#include <unistd.h>

#include "cli/llvm/stand_in.h"
#include "cli/merge.h"
#include "cli/show.h"
#include "job/merge.h"
#include "job/order.h"
#include "job/show.h"

static void prepare(struct pk_invocation *invocation)
{
    pk_stand_in_prepare(invocation);
    invocation->job.options.allow_empty = true;
    invocation->sampleprof.refuse_empty_text = true;
    invocation->job.options.ignore_suffixes = PK_SWITCHED_OFF;
    invocation->patterns.dialect = PK_LLVM_MERGE_PATTERNS;
    invocation->job.options.likely_kind = PK_INSTRPROF;
    invocation->instrprof.uses_llvm_summary = true;
    invocation->instrprof.keeps_vtable_names = false;
    invocation->instrprof.overlaps_all_records = true;
    invocation->job.options.reads_all_inputs = true;
}

/* Those that profkit's own commands lack. */
static const struct pk_option OPTIONS[] = {
    {PK_SHARED_OPTION("json", CONSTANT, job.report.format), .constant = PK_REPORT_JSON},
    {PK_SHARED_OPTION("help-hidden", FLAG, help)},
    {PK_UNSUPPORTED_OPTION("memory", "profkit does not handle memory profiles")},
    {PK_IGNORED_OPTION("debuginfod", FLAG)},
    {PK_IGNORED_OPTION("max-debug-info-correlation-warnings", VALUE)},
    {PK_IGNORED_OPTION("memprof-full-schema", FLAG)},
    {PK_IGNORED_OPTION("memprof-random-hotness", FLAG)},
    {PK_IGNORED_OPTION("memprof-random-hotness-seed", VALUE)},
    {PK_IGNORED_OPTION("memprof-version", VALUE)},
    {PK_IGNORED_OPTION("profile-summary-cold-count", VALUE)},
    {PK_IGNORED_OPTION("profile-summary-cutoff-cold", VALUE)},
    {PK_IGNORED_OPTION("profile-summary-huge-working-set-size-threshold", VALUE)},
    {PK_IGNORED_OPTION("profile-summary-large-working-set-size-threshold", VALUE)},
    {PK_IGNORED_OPTION("profiled-binary", VALUE)},
    {0},
};

/* llvm-profdata takes these for either kind of profile, and says nothing if they do not apply. */
static const char *const FOR_EITHER_KIND[] = {
    "binary-file",
    "binary-ids",
    "convert-sample-profile-layout",
    "correlate",
    "counts",
    "covered",
    "cs",
    "debug-file-directory",
    "debug-info",
    "detailed-summary-cutoffs",
    "drop-profile-symbol-list",
    "extbinary-write-vtable-type-prof",
    "fs-discriminator-pass",
    "generate-merged-base-profiles",
    "hot-func-list",
    "ic-targets",
    "indexed-version",
    "instr-prof-cold-threshold",
    "keep-vtable-symbols",
    "list-below-cutoff",
    "memop-sizes",
    "output-size-limit",
    "prof-sym-list",
    "profile-isfs",
    "profile-summary-cold-count",
    "profile-summary-contextless",
    "profile-summary-cutoff-cold",
    "profile-summary-cutoff-hot",
    "profile-summary-hot-count",
    "profile-version",
    "sample-frame-depth-for-cold-context",
    "sample-merge-cold-context",
    "sample-trim-cold-context",
    "show-prof-sym-list",
    "show-sec-info-only",
    "show-vtables",
    "showcs",
    "similarity-cutoff",
    "sparse",
    "split-layout",
    "suppl-min-size-threshold",
    "temporal-profile-max-trace-length",
    "temporal-profile-trace-reservoir-size",
    "temporal-profile-traces",
    "text",
    "value-cutoff",
    "write-prev-version",
    "zero-counter-threshold",
    NULL,
};

/* llvm-profdata warns of these options if a sample profile is not written as extbinary. */
static const char *const FOR_EXTBINARY[] = {"compress-all-sections", "gen-partial-profile",
                                            "use-md5", NULL};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static void reinterpret(struct pk_invocation *invocation, pk_given_options *given)
{
    pk_stand_in_relax(given);
    for (size_t i = 0; i < given->count; i++) {
        struct pk_given_option *option = &given->items[i];
        struct pk_applicability either = {.kinds = option->applies_to.kinds | PK_SAMPLEPROF |
                                                   PK_INSTRPROF};
        if (is_among(option->name, FOR_EXTBINARY))
            either.outputs = PK_TO(PK_EXTBINARY) | PK_TO(PK_INDEXED);
        if (either.outputs || is_among(option->name, FOR_EITHER_KIND))
            option->applies_to = either;
    }
    if (invocation->sampleprof.assume_fs)
        invocation->sampleprof.assume_fs = PK_FS_UNLESS_EXTBINARY;
}

static const struct pk_option MERGE_OPTIONS[] = {
    {PK_SHARED_OPTION("function", LIST, patterns.lists[PK_KEEPING].patterns), "REGEX",
     "keep the functions or contexts that match"},
    {PK_SHARED_OPTION("no-function", LIST, patterns.lists[PK_REMOVING].patterns), "REGEX",
     "remove the functions or contexts that match"},
    {0},
};

/* A named input must exist in every failure mode, but a folder may hold anything or nothing. */
static struct pk_error *find_inputs(pk_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        const struct pk_source *source = &sources->items[i];
        if (source->weight.denominator != 1)
            return pk_usage_error("%s: the weight is not a positive integer", source->path);
        if (source->is_missing && access(source->path, F_OK) != 0)
            return pk_error_system(source->path, errno);
    }
    PK_TRY(pk_sources_expand_folders(sources));
    pk_sources_drop_non_files(sources);
    return NULL;
}

/* Scripts take the names from LLVM's warnings, and try again without those inputs. */
static struct pk_error *name_bad_inputs(struct pk_error *error, const struct pk_options *options)
{
    const struct pk_ledger *ledger = options->ledger;
    size_t skipped = 0;
    bool is_told = false;
    for (size_t i = 0; i < ledger->inputs.count; i++) {
        const struct pk_input_entry *input = &ledger->inputs.items[i];
        skipped += input->status == PK_INPUT_SKIPPED;
        if (input->status != PK_INPUT_BAD)
            continue;
        pk_log_warning(options->log, "%s", input->cause);
        is_told |= strcmp(input->cause, error->message) == 0;
    }
    bool has_none = skipped && skipped == ledger->inputs.count;
    return is_told || has_none ? pk_first_error(pk_fail("no profile can be merged"), error) : error;
}

static struct pk_error *run_merge(struct pk_job *job, void *settings)
{
    PK_TRY(find_inputs(&job->sources));
    struct pk_error *error = pk_job_merge(job, settings);
    return error && error->status == PK_BAD_INPUT ? name_bad_inputs(error, &job->options) : error;
}

static const struct pk_command MERGE = {
    .name = "merge",
    .summary = "add profiles together, or convert one",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit llvm-profdata merge -sparse *.profraw -o all.profdata\n"
                "  profkit llvm-profdata merge --sample a.afdo b.afdo -o all.afdo\n",
    .groups = PK_PROFILE_WRITER_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = pk_merge_option_table,
    .shared_options = MERGE_OPTIONS,
    .settings_size = sizeof(struct pk_merge_options),
    .writes_profile = pk_always_writes,
    .run = run_merge,
};

static const struct pk_option SHOW_OPTIONS[] = {
    {PK_SHARED_OPTION("function", LIST, patterns.lists[PK_KEEPING].patterns), "NAME",
     "print only the function or context of this name;\nof counters, the functions whose names "
     "contain it"},
    {0},
};

static void prepare_show(struct pk_invocation *invocation)
{
    invocation->patterns.dialect = PK_LLVM_SHOW_PATTERNS;
    invocation->instrprof.keeps_vtable_names = true;
}

/* --function narrows the records but not the tables, and --all-functions overrides it. */
static void choose_sample_records(struct pk_job *job, struct pk_llvm_show_options *parts)
{
    if (parts->records)
        job->options.filter = NULL;
    parts->records = true;
    parts->prints_missing_function = job->options.filter;
    if (parts->summary || pk_shows_hot_samples(parts)) {
        parts->record_filter = job->options.filter;
        job->options.filter = NULL;
    }
}

/* Here --function takes a part of a name, and no pattern. */
static void choose_instr_records(struct pk_job *job, struct pk_llvm_show_options *parts)
{
    const pk_strings *names = &job->options.patterns->lists[PK_KEEPING].patterns;
    if (!names->count)
        return;
    parts->instr.substring = **pk_vector_last(names) ? *pk_vector_last(names) : NULL;
    job->options.filter = NULL;
}

static struct pk_error *run_show(struct pk_job *job, void *settings)
{
    struct pk_llvm_show_options *parts = settings;
    bool names_binary = job->options.instrprof->correlation.debug_info.count;
    pk_llvm_show_adopt_report(parts, &job->report);
    if (job->sources.count == 0 && names_binary)
        return pk_job_show_correlation(job, parts);
    if (job->sources.count == 0)
        pk_sources_add(&job->sources, "-", PK_RATIO_ONE);
    struct pk_identity identity;
    PK_TRY(pk_job_identify_shown(job, PK_SAMPLEPROF | PK_INSTRPROF, &identity));
    if (identity.kind->id == PK_INSTRPROF && names_binary)
        return pk_job_show_correlation(job, parts);
    (identity.kind->id == PK_INSTRPROF ? choose_instr_records : choose_sample_records)(job, parts);
    return pk_job_show_like_llvm(job, &identity, parts);
}

static const struct pk_command SHOW = {
    .name = "show",
    .summary = "print the records of a profile",
    .usage = "[OPTION]... [FILE]",
    .examples = "  profkit llvm-profdata show --sample --function=main all.afdo\n",
    .groups = PK_REPORT_OPTIONS | PK_PATTERN_OPTIONS | PK_READING_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = pk_llvm_show_option_table,
    .shared_options = SHOW_OPTIONS,
    .settings_size = sizeof(struct pk_llvm_show_options),
    .prepare = prepare_show,
    .run = run_show,
};

static const struct pk_option ORDER_OPTIONS[] = {
    {PK_OPTION("num-test-traces", NUMBER, struct pk_order_options, test_traces), "N",
     "set the last N traces aside, and score the order\non them"},
    {0},
};

static void prepare_order(struct pk_invocation *invocation)
{
    invocation->instrprof.keeps_file_order = true;
}

static struct pk_error *run_order(struct pk_job *job, void *settings)
{
    return pk_job_order(job, settings);
}

static const struct pk_command ORDER = {
    .name = "order",
    .summary = "order functions for the linker by temporal traces",
    .usage = "[OPTION]... [FILE]",
    .examples = "  profkit llvm-profdata order startup.profdata -o symbols.order\n",
    .options = ORDER_OPTIONS,
    .settings_size = sizeof(struct pk_order_options),
    .prepare = prepare_order,
    .run = run_order,
};

const struct pk_tool pk_llvm_profdata_tool = {
    .name = "profkit llvm-profdata",
    .summary = "take llvm-profdata's command line and defaults",
    .examples = "  profkit llvm-profdata merge -sparse *.profraw -o all.profdata\n"
                "  profkit llvm-profdata show --sample --function=main all.afdo\n",
    .commands =
        (const struct pk_command *const[]){&MERGE, &SHOW, &pk_overlap_command, &ORDER, NULL},
    .loss_rule = pk_stand_in_loss_rule,
    .stands_in_for = "llvm-profdata",
    .manual = "profkit-llvm-profdata",
    .prepare = prepare,
    .options = OPTIONS,
    .reinterpret = reinterpret,
};
