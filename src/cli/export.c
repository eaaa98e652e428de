#include "sampleprof/export/export.h"
#include "cli/pairs.h"
#include "cli/steps.h"
#include "sampleprof/export/flame.h"

enum format { FOLDED, PPROF, HTML, BY_NAME };

struct settings {
    enum format format;
    const char *base;
};

static const struct settings DEFAULTS = {.format = BY_NAME};

static const struct pk_option OPTIONS[] = {
    {PK_OPTION("format", CHOICE, struct settings, format), .value = "folded|pprof|html",
     .help = "by default as the output's name suggests, else folded"},
    {PK_OPTION("base", STRING, struct settings, base), .value = "FILE",
     .help = "show the change from this older profile (html, folded)"},
    {0},
};

static enum format format_for(const char *path)
{
    static const struct {
        const char *ending;
        enum format format;
    } ENDINGS[] = {{".html", HTML}, {".htm", HTML}, {".pprof", PPROF}, {".pb.gz", PPROF}};
    for (size_t i = 0; path && i < PK_COUNT(ENDINGS); i++)
        if (pk_text_ends_with(pk_text_of(path), ENDINGS[i].ending))
            return ENDINGS[i].format;
    return FOLDED;
}

static struct pk_error *load(struct pk_invocation *invocation, const char *base,
                             struct pk_profile_pair *pair)
{
    pk_sources *sources = &invocation->sources;
    if (!base)
        return pk_cli_load(invocation, sources->items, sources->count, &pair->sides[PK_NEW], NULL);
    PK_TRY(pk_cli_load_against(invocation, base, pair));
    return pk_cli_filter_pair(invocation, pair);
}

static struct pk_error *write_stacks(const struct pk_invocation *invocation, enum format format,
                                     const struct pk_stacks *stacks)
{
    if (!stacks->nodes.count && !invocation->load.allow_empty)
        return pk_fail("there are no samples to export; --allow-empty accepts that");
    struct pk_output output;
    PK_TRY(pk_output_open(&output, invocation->output));
    output.is_report = format == FOLDED;
    if (format != FOLDED && output.is_terminal)
        return pk_output_close(&output,
                               pk_usage_error("this format is not for a terminal; use -o FILE"));

    struct pk_speller speller =
        pk_stacks_speller(stacks, invocation->patterns.demangle && format != HTML);
    if (format == FOLDED)
        pk_export_folded(&output, stacks, &speller);
    else if (format == PPROF)
        pk_export_pprof(&output, stacks, &speller, invocation->log);
    else
        pk_report_flame_graph(&output, stacks);
    pk_speller_fini(&speller);
    return pk_output_close(&output, NULL);
}

static struct pk_error *run(struct pk_invocation *invocation, void *own)
{
    const struct settings *settings = own;
    enum format format =
        settings->format == BY_NAME ? format_for(invocation->output) : settings->format;
    if (format == PPROF && settings->base)
        return pk_usage_error("--base does not apply to pprof: export each profile, and compare "
                              "them with pprof -normalize -diff_base");
    if (!invocation->sources.count)
        return pk_usage_error("no profile to export");

    struct pk_buffer title = {0};
    pk_put_string(&title, invocation->sources.items[0].path);
    if (invocation->sources.count > 1)
        pk_put_format(&title, " and %zu more", invocation->sources.count - 1);
    struct pk_profile_pair pair;
    pk_pair_init(&pair, invocation->threads);
    pair.paths[PK_NEW] = pk_buffer_string(&title);
    struct pk_error *error = load(invocation, settings->base, &pair);
    if (!error) {
        struct pk_stacks stacks = pk_stacks_of(&pair);
        error = write_stacks(invocation, format, &stacks);
        pk_stacks_fini(&stacks);
    }
    pk_pair_fini(&pair);
    pk_buffer_fini(&title);
    return error;
}

const struct pk_command pk_export_command = {
    .name = "export",
    .summary = "write a profile as a flame graph, folded stacks or pprof data",
    .usage = "[OPTION]... PROFILE...",
    .examples = "  profkit export app.afdo -o app.html\n"
                "  profkit export --base=old.afdo new.afdo -o change.html\n"
                "  profkit export --format=pprof app.afdo -o app.pb.gz\n"
                "  profkit export --format=folded --demangle app.afdo\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS,
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .run = run,
};
