#include "kind/applicability.h"

#include "base/buffer.h"

/* Each completes "--option has no effect". */
struct phrase {
    unsigned bit;
    const char *text;
};

static const struct phrase OUTPUTS[] = {
    {PK_TO_SCREEN, "on a report"},
    {PK_TO_DOCUMENT, "on a report as JSON or YAML"},
    {PK_TO_LLVM_REPORT, "on a report in llvm-profdata's layout"},
    {PK_TO_SECTION_TABLE, "on the table of sections"},
    {PK_TO_COLLAPSED_STACKS, "on folded stacks"},
    {PK_TO_PPROF, "on pprof data"},
    {PK_TO_NAME_LIST, "on a list of names"},
    {PK_TO_FLAME_GRAPH, "on a flame graph"},
    {PK_TO_LINKER, "on a file for the linker"},
    {PK_TO_LCOV, "on lcov"},
    {PK_TO_COVER_SET, "on a cover set"},
    {PK_TO_COVERAGE, "on this report of coverage"},
    {PK_TO_COVERAGE_CHANGES, "on a comparison of coverage"},
    {0},
};

static const struct phrase UNMET_NEEDS[] = {
    {PK_NEEDS_PROFILE_INPUTS, "on recordings"},
    {PK_NEEDS_CONTEXTS, "on a profile that has no calling contexts"},
    {PK_NEEDS_OUTER_FRAMES, "on a profile that has no calling contexts"},
    {PK_NEEDS_NO_CONTEXTS, "on a profile that has calling contexts"},
    {PK_NEEDS_PROBES, "on a profile that has no pseudo probes"},
    {PK_NEEDS_CHECKSUMS, "on a profile that has no pseudo probes"},
    {PK_NEEDS_SUPPLEMENT, "without --supplement-instr-with-sample"},
    {PK_NEEDS_CORRELATE, "without --correlate"},
    {PK_NEEDS_CUTOFF_TABLE, "without --detailed-summary"},
    {PK_NEEDS_CORRELATED_INPUTS, "unless an input is a raw profile that needs its binary"},
    {PK_NEEDS_MD5_NAMES, "on a profile that has no MD5 names"},
    {PK_NEEDS_FS_DISCRIMINATORS, "on a profile that has no flow-sensitive discriminators"},
    {PK_NEEDS_FS_PASS, "without --fs-discriminator-pass"},
    {PK_NEEDS_PATTERNS, "without a pattern"},
    {PK_NEEDS_ANY_PATTERN, "without a pattern"},
    {PK_NEEDS_LOCATIONS, "without --detail, --lines or --source"},
    {PK_NEEDS_BINARY, "without --binary"},
    {PK_NEEDS_COVERAGE, "without --binary"},
    {PK_NEEDS_BASE, "without --base"},
    {PK_NEEDS_SOURCE_VIEW, "without --source"},
    {PK_NEEDS_PREINLINER, "without --csspgo-preinliner"},
    {PK_NEEDS_UNSYMBOLIZED, "without --skip-symbolization or --unsymbolized-profile"},
    {PK_NEEDS_NESTING, "unless contexts are nested"},
    {PK_NEEDS_COLD_MERGING, "unless cold contexts are merged"},
    {PK_NEEDS_COLD_THRESHOLD, "unless cold records are merged or trimmed"},
    {PK_NEEDS_NO_COLD_COUNT, "together with --profile-summary-cold-count"},
    {0},
};

/* Appends the phrase of the first of BITS. */
static void put_phrase(struct pk_buffer *out, const struct phrase *phrases, unsigned bits)
{
    while (phrases->bit && !(phrases->bit & bits))
        phrases++;
    assert(phrases->bit);
    pk_put_format(out, " %s", phrases->text);
}

static void put_output(struct pk_buffer *out, unsigned outputs)
{
    if (outputs & PK_TO_PROFILE)
        pk_put_format(out, " on %s output", pk_format_name((enum pk_format)__builtin_ctz(outputs)));
    else
        put_phrase(out, OUTPUTS, outputs);
}

static bool excludes(unsigned allowed, unsigned actual)
{
    return allowed && !(allowed & actual);
}

/* Appends nothing if the option applies. */
static void put_reason(struct pk_buffer *out, struct pk_applicability option,
                       struct pk_situation situation)
{
    if (excludes(option.kinds, situation.kind)) {
        put_output(out, situation.outputs);
    } else if (option.needs & ~situation.needs_met) {
        put_phrase(out, UNMET_NEEDS, option.needs & ~situation.needs_met);
    } else if (excludes(option.outputs, situation.outputs) &&
               !(option.or_with & situation.needs_met)) {
        put_output(out, situation.outputs);
        if (option.or_with)
            put_phrase(out, UNMET_NEEDS, option.or_with);
    }
}

bool pk_is_given(const pk_given_options *given, const void *field)
{
    for (size_t i = 0; i < given->count; i++)
        if (given->items[i].field == field)
            return true;
    return false;
}

const char *pk_given_options_exclude(const pk_given_options *given, enum pk_kind_id kind)
{
    for (size_t i = 0; i < given->count; i++)
        if (excludes(given->items[i].applies_to.kinds, kind))
            return given->items[i].name;
    return NULL;
}

struct pk_error *pk_given_options_require_kind(const pk_given_options *given, enum pk_kind_id kind,
                                               const char *kind_name)
{
    const char *name = pk_given_options_exclude(given, kind);
    return name ? pk_usage_error("--%s does not apply to %s %s", name, pk_article(kind_name),
                                 kind_name)
                : NULL;
}

struct pk_error *pk_given_options_check(pk_given_options *given, struct pk_situation situation,
                                        struct pk_log *log)
{
    struct pk_buffer reason = {0};
    struct pk_error *error = NULL;
    for (size_t i = 0; i < given->count && !error; i++) {
        const struct pk_given_option *option = &given->items[i];
        reason.size = 0;
        put_reason(&reason, option->applies_to, situation);
        bool is_binding =
            option->applies_to.is_request || excludes(option->applies_to.kinds, situation.kind);
        if (reason.size && is_binding && situation.outputs & PK_TO_PROFILE)
            error = pk_usage_error("--%s does not work%s; leave it out%s", option->name,
                                   pk_buffer_string(&reason),
                                   option->applies_to.outputs ? ", or write another format" : "");
        else if (reason.size)
            pk_log_warning(log, "--%s has no effect%s", option->name, pk_buffer_string(&reason));
    }
    pk_buffer_fini(&reason);
    given->count = 0;
    return error;
}
