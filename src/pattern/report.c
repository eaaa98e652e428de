#include "pattern/report.h"

void pk_put_matches(struct pk_buffer *out, const struct pk_matches *matches,
                    struct pk_whole_weight whole)
{
    const struct {
        uint64_t count;
        const char *noun;
    } parts[] = {{matches->functions, "function"},
                 {matches->inlinees, "inlinee"},
                 {matches->targets, "call target"}};
    size_t start = out->size;
    for (size_t i = 0; i < PK_COUNT(parts); i++)
        if (parts[i].count)
            pk_put_format(out, "%s%s %s%s", out->size > start ? ", " : "",
                          pk_grouped(parts[i].count).text, parts[i].noun,
                          pk_plural(parts[i].count));
    if (out->size == start)
        pk_put_string(out, "nothing more");
    if (matches->functions || matches->inlinees)
        pk_put_format(out, ": %.1f%% of %s", pk_percent(matches->weight, whole.weight),
                      whole.measure);
}

static const struct options {
    const char *pattern, *regex, *file, *namespace; /* NULL where there is none */
    const char *verb;
} OPTIONS[PK_PURPOSES] = {
    {"--function", "--function-regex", "--functions-from", "--namespace", "kept"},
    {"--no-function", "--no-function-regex", "--no-functions-from", "--no-namespace", "removed"},
    {"--outline", NULL, "--outline-from", NULL, "outlined"},
};

static struct options options_of(const struct pk_pattern_set *set)
{
    const char *other = set->options->keep_option;
    return other ? (struct options){other, .verb = "matched"} : OPTIONS[set->purpose];
}

bool pk_takes_namespaces(const struct pk_pattern_set *set)
{
    return options_of(set).namespace;
}

void pk_put_pattern_option(struct pk_buffer *out, const struct pk_pattern_set *set,
                           const struct pk_pattern *pattern)
{
    struct options options = options_of(set);
    struct pk_text text = pk_text_of(pattern->text);
    bool lacks_quotes = pattern->regex && pattern->source.start == pattern->text &&
                        set->options->dialect == PK_PROFKIT_PATTERNS;
    const char *quote = lacks_quotes && !options.regex ? "\"" : "";
    pk_put_format(out, "%s='%s",
                  pattern->is_namespace           ? options.namespace
                  : lacks_quotes && options.regex ? options.regex
                                                  : options.pattern,
                  quote);
    for (size_t i = 0; i < text.length; i++)
        pk_put_text(out, text.start[i] == '\'' ? pk_text_of("'\\''")
                                               : (struct pk_text){&text.start[i], 1});
    pk_put_format(out, "%s'", quote);
}

/* The patterns of one file, or a single one from the command line. */
struct group {
    const struct pk_pattern_set *set;
    const struct pk_pattern *patterns;
    size_t count;
    const char *label; /* the option, as it was given */
};

static void put_label(struct pk_buffer *out, const struct group *group)
{
    const struct pk_pattern *first = group->patterns;
    if (first->file)
        pk_put_format(out, "%s='%s'", options_of(group->set).file, first->file);
    else
        pk_put_pattern_option(out, group->set, first);
}

typedef void log_fn(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);

static size_t tell_blind(const struct group *group, const struct pk_searched *searched, log_fn *say,
                         struct pk_log *log)
{
    size_t blind = 0;
    for (size_t i = 0; i < group->count; i++)
        blind += pk_pattern_is_blind(&group->patterns[i], searched->hashes);
    if (blind)
        say(log,
            "%s: a %s cannot see the %s name%s that the profile has only as MD5; "
            "restore the names with --names-from=BINARY, or give literal ones",
            group->label, group->patterns->is_namespace ? "namespace" : "regular expression",
            pk_grouped(searched->hashes).text, pk_plural(searched->hashes));
    return blind;
}

static const char *among_what(const struct pk_pattern_set *set)
{
    const struct pk_pattern_lists *keep = &set->options->lists[PK_KEEPING];
    if (set->purpose == PK_OUTLINING)
        return " that is inlined or has a caller";
    if (!pk_removes(set) || !pk_has_patterns(keep))
        return "";
    return keep->namespaces.count ? " that --namespace keeps" : " that --function keeps";
}

static size_t tell_misses(const struct group *group, const struct pk_searched *searched,
                          log_fn *say, struct pk_log *log)
{
    const struct pk_pattern_set *set = group->set;
    const struct pk_pattern *example = NULL;
    size_t misses = 0;
    for (const struct pk_pattern *pattern = group->patterns;
         pattern < group->patterns + group->count; pattern++) {
        if (pk_pattern_has_matched(set, pattern) || pk_pattern_is_blind(pattern, searched->hashes))
            continue;
        misses++;
        if (!example || (pattern->hint && !example->hint))
            example = pattern;
    }
    if (!example)
        return 0;
    const char *among = among_what(set);
    const char *joint = example->hint ? "; " : "", *hint = example->hint ? example->hint : "";
    if (example->file)
        say(log, "%s: %zu of %zu patterns match nothing%s, such as '%s'%s%s", example->file, misses,
            group->count, among, example->text, joint, hint);
    else
        say(log, "%s matches nothing%s%s%s", group->label, among, joint, hint);
    return misses;
}

static void tell_matches(const struct group *group, struct pk_whole_weight whole,
                         struct pk_log *log)
{
    struct pk_buffer text = {0};
    pk_put_matches(&text, &group->patterns->matches, whole);
    pk_log_verbose(log, "%s %s %s", group->label, options_of(group->set).verb,
                   pk_buffer_string(&text));
    pk_buffer_fini(&text);
}

size_t pk_pattern_set_report(const struct pk_pattern_set *set, const struct pk_searched *searched,
                             bool must_match, struct pk_log *log)
{
    log_fn *say = must_match ? pk_log_info : pk_log_warning;
    const struct pk_pattern *patterns = set->patterns.items;
    struct pk_buffer label = {0};
    size_t misses = 0;
    for (size_t first = 0, end = 0; first < set->patterns.count; first = end) {
        while (++end < set->patterns.count && patterns[end].account == first)
            continue;
        struct group group = {.set = set, .patterns = &patterns[first], .count = end - first};
        label.size = 0;
        put_label(&label, &group);
        group.label = pk_buffer_string(&label);
        misses += tell_blind(&group, searched, say, log);
        misses += tell_misses(&group, searched, say, log);
        if (log && log->verbose)
            tell_matches(&group, searched->whole, log);
    }
    pk_buffer_fini(&label);
    return misses;
}
