#include "sampleprof/show/show.h"

#include "cli/other_data.h"
#include "cli/steps.h"
#include "sampleprof/show/llvm_show.h"

enum { DEFAULT_ROWS = 15 };

/* llvm-profdata's options. Any of them asks for its layout. */
struct settings {
    bool all_functions, hot_list, summary, sections, symbols;
    enum pk_report_format format;
};

#define ROW(name, type, field) PK_OPTION(name, type, struct settings, field)

static const struct pk_option OPTIONS[] = {
    {ROW("all-functions", FLAG, all_functions), NULL, "llvm-profdata's dump of the records"},
    {ROW("show-format", CHOICE, format), "text|json|yaml", "that dump as text, or as its JSON"},
    {ROW("hot-func-list", FLAG, hot_list), NULL, "its list of hot functions"},
    {ROW("detailed-summary", FLAG, summary), NULL, "its table of cutoffs"},
    {ROW("show-sec-info-only", FLAG, sections), NULL, "its table of extbinary sections"},
    {ROW("show-prof-sym-list", FLAG, symbols), NULL, "the symbol list"},
    {ROW("json", CONSTANT, format), .constant = PK_REPORT_JSON},
    {"text", .type = PK_OPTION_IGNORED},
    {"detailed-summary-cutoffs", PK_OPTION_IGNORED, .value = "LIST"},
    {"binary-ids", .type = PK_OPTION_INSTRUMENTATION},
    {"counts", .type = PK_OPTION_INSTRUMENTATION},
    {"covered", .type = PK_OPTION_INSTRUMENTATION},
    {"ic-targets", .type = PK_OPTION_INSTRUMENTATION},
    {"list-below-cutoff", .type = PK_OPTION_INSTRUMENTATION},
    {"memop-sizes", .type = PK_OPTION_INSTRUMENTATION},
    {"memory", .type = PK_OPTION_INSTRUMENTATION},
    {"profile-version", .type = PK_OPTION_INSTRUMENTATION},
    {"show-vtables", .type = PK_OPTION_INSTRUMENTATION},
    {"showcs", .type = PK_OPTION_INSTRUMENTATION},
    {"temporal-profile-traces", .type = PK_OPTION_INSTRUMENTATION},
    {"value-cutoff", .type = PK_OPTION_INSTRUMENTATION},
    {0},
};

struct showing {
    struct pk_invocation *invocation;
    struct settings *settings;
    struct pk_profile profile;
    struct pk_file_info info;
};

static struct pk_error *load(struct showing *showing)
{
    return pk_cli_load(showing->invocation, showing->invocation->sources.items, 1,
                       &showing->profile, &showing->info);
}

static struct pk_error *show_natively(struct showing *showing)
{
    const struct pk_invocation *invocation = showing->invocation;
    const struct pk_profile *profile = &showing->profile;
    PK_TRY(load(showing));
    if (profile->functions.count == 0 && !invocation->load.allow_empty)
        return pk_fail("the result is empty: the patterns leave nothing to show");
    uint64_t rows =
        invocation->topn == PK_UNSET && !invocation->detail ? DEFAULT_ROWS : invocation->topn;
    struct pk_show_options options = {(size_t)PK_MIN(rows, profile->functions.count),
                                      invocation->detail, invocation->patterns.demangle};
    struct pk_profile_stats stats =
        pk_profile_stats_of(profile, invocation->sources.items->path, &showing->info);
    struct pk_output output;
    PK_TRY(pk_cli_open_report(invocation, &output));
    if (invocation->report_format == PK_REPORT_TEXT) {
        pk_show_text(&output, profile, &stats, &options);
    } else {
        struct pk_document *document = pk_document_new(&output, invocation->report_format);
        pk_show_document(document, profile, &stats, &options);
        pk_document_free(document);
    }
    return pk_output_close(&output, NULL);
}

/* What follows the records. */
static void put_tables(struct pk_buffer *out, const struct showing *showing)
{
    const struct settings *settings = showing->settings;
    const struct pk_invocation *invocation = showing->invocation;
    if (settings->symbols)
        pk_llvm_show_symbols(out, &showing->profile);
    if (!settings->summary && !settings->hot_list)
        return;
    struct pk_summary summary = showing->info.has_summary && !invocation->edits.filter
                                    ? showing->info.summary
                                    : pk_summary_of(&showing->profile);
    if (settings->summary)
        pk_llvm_show_summary(out, &summary);
    if (settings->hot_list)
        pk_llvm_show_hot_list(out, &showing->profile, &summary,
                              invocation->topn ? invocation->topn : PK_UNSET);
}

static struct pk_error *print_llvm_layout(struct showing *showing, struct pk_text tables,
                                          bool is_filtered)
{
    const struct settings *settings = showing->settings;
    const struct pk_invocation *invocation = showing->invocation;
    struct pk_output output;
    PK_TRY(pk_cli_open_report(invocation, &output));
    if (settings->sections && showing->info.encoding.format != PK_EXTBINARY)
        pk_log_warning(invocation->log, "only extbinary profiles have sections, and this one is %s",
                       pk_format_name(showing->info.encoding.format));
    else if (settings->sections)
        pk_llvm_show_sections(&output.buffer, &showing->info);
    else if (settings->format == PK_REPORT_JSON)
        pk_llvm_show_json(&output, &showing->profile);
    else if (invocation->stand_in && is_filtered && showing->profile.functions.count == 0)
        pk_llvm_show_no_function(&output.buffer);
    else if (invocation->stand_in || settings->all_functions)
        pk_llvm_show_dump(&output, &showing->profile);
    if (!settings->sections)
        pk_output_write(&output, tables.start, tables.length);
    return pk_output_close(&output, NULL);
}

/* As llvm-profdata, --function narrows the dump alone, and --all-functions overrides it. */
static struct pk_error *show_like_llvm(struct showing *showing)
{
    struct pk_invocation *invocation = showing->invocation;
    struct settings *settings = showing->settings;
    struct pk_filter *filter = invocation->edits.filter;
    if (settings->format == PK_REPORT_YAML)
        return pk_usage_error("llvm-profdata's layout has no YAML; use profkit show --format=yaml");
    settings->hot_list |= invocation->topn != PK_UNSET && invocation->topn > 0;
    bool is_filtered = filter && !(invocation->stand_in && settings->all_functions);
    bool filters_late =
        invocation->stand_in && (!is_filtered || settings->summary || settings->hot_list);
    if (filters_late)
        invocation->edits.filter = NULL;
    struct pk_buffer tables = {0};
    struct pk_error *error = load(showing);
    if (!error)
        put_tables(&tables, showing);
    invocation->edits.filter = filter;
    if (!error && filters_late && is_filtered)
        error = pk_profile_filter(&showing->profile, filter, invocation->log);
    if (!error)
        error = print_llvm_layout(showing, pk_buffer_text(&tables), is_filtered);
    pk_buffer_fini(&tables);
    return error;
}

static struct pk_error *run(struct pk_invocation *invocation, void *context)
{
    struct settings *settings = context;
    if (invocation->sources.count == 0 && invocation->stand_in)
        pk_sources_add(&invocation->sources, "-", PK_RATIO_ONE);
    if (invocation->sources.count != 1)
        return pk_usage_error("show takes one file, or - for standard input; merge several first");
    struct pk_text head = pk_cli_peek(invocation);
    if (!invocation->stand_in && !pk_is_sample_profile(head)) {
        if (pk_cli_is_recording(head))
            return pk_cli_show_recording(invocation);
        if (pk_cli_is_bolt(head))
            return pk_cli_show_bolt(invocation);
    }
    bool like_llvm = invocation->stand_in || settings->all_functions || settings->hot_list ||
                     settings->summary || settings->sections || settings->symbols ||
                     settings->format != PK_REPORT_TEXT;
    struct showing showing = {.invocation = invocation, .settings = settings};
    pk_profile_init(&showing.profile, invocation->threads);
    struct pk_error *error = like_llvm ? show_like_llvm(&showing) : show_natively(&showing);
    pk_file_info_fini(&showing.info);
    pk_profile_fini(&showing.profile);
    return error;
}

static void prepare(struct pk_invocation *invocation)
{
    if (invocation->stand_in)
        invocation->patterns.dialect = PK_LLVM_SHOW_PATTERNS;
}

const struct pk_command pk_show_command = {
    .name = "show",
    .summary = "describe a profile or a recording",
    .usage = "[OPTION]... FILE",
    .examples = "  profkit show --demangle all.afdo\n"
                "  profkit show --detail --function=main all.afdo\n"
                "  profkit show --detail --format=json all.afdo -o all.json\n",
    .groups = PK_REPORT_OPTIONS | PK_PATTERN_OPTIONS | PK_READING_OPTIONS,
    .options = OPTIONS,
    .settings_size = sizeof(struct settings),
    .prepare = prepare,
    .run = run,
};
