#include "pattern/patterns.h"

#include "base/lines.h"
#include "names/spelling.h"

static bool is_in_brackets(struct pk_text source, bool is_regex)
{
    if (!is_regex)
        return pk_text_starts_with(source, "[") && pk_text_ends_with(source, "]");
    return (pk_text_starts_with(source, "\\[") || pk_text_starts_with(source, "^\\[")) &&
           (pk_text_ends_with(source, "\\]") || pk_text_ends_with(source, "\\]$"));
}

static unsigned subjects_of(const struct pk_filter_options *options, struct pk_text source,
                            bool is_regex)
{
    if (options->dialect != PK_PROFKIT_PATTERNS)
        return PK_SUBJECT_KEYS;
    bool bracketed = is_in_brackets(source, is_regex);
    unsigned subjects = 0;
    if (memchr(source.start, '@', source.length))
        subjects =
            (pk_text_find(source, PK_FRAME_SEPARATOR) && !bracketed ? PK_SUBJECT_INLINEES : 0U) |
            (pk_text_find(source, PK_TARGET_SEPARATOR) ? PK_SUBJECT_TARGETS : 0U);
    return options->anywhere && !subjects && !bracketed ? PK_SUBJECT_NAMES
                                                        : subjects | PK_SUBJECT_KEYS;
}

static bool is_quoted(const struct pk_pattern_set *set, const char *text)
{
    return set->options->dialect == PK_PROFKIT_PATTERNS && text[0] == '"';
}

/* llvm-profdata's regular expression is also a literal, which finds a function by its MD5. */
static void add_literal(struct pk_pattern_set *set, uint32_t index)
{
    struct pk_pattern *pattern = &set->patterns.items[index];
    struct pk_text text = pk_text_of(pattern->text);
    if (is_quoted(set, pattern->text))
        return;
    uint32_t first = pk_literals_add_name(&set->literals, text, index), first_path = PK_NONE;
    if (set->options->dialect == PK_LLVM_SHOW_PATTERNS) {
        struct pk_buffer key = {0};
        pk_put_format(&key, "[%s]", pattern->text);
        first_path = pk_literals_add_path(&set->literals, pk_buffer_text(&key), index);
        pk_buffer_fini(&key);
    } else if (text.start[0] == '[' ||
               pattern->subjects & (PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS)) {
        first_path = pk_literals_add_path(&set->literals, text, index);
    }
    pattern->first_alike = pattern->regex ? index : PK_MIN(first, first_path);
}

struct origin {
    struct pk_pattern_set *set;
    const char *file;
};

static struct pk_error *add_pattern(void *context, struct pk_text text)
{
    const struct origin *origin = context;
    struct pk_pattern_set *set = origin->set;
    struct pk_text source = text;
    pcre2_code *regex = NULL;
    if (text.length == 0)
        return pk_usage_error("a pattern is empty");
    if (is_quoted(set, text.start)) {
        if (text.length < 2 || !pk_text_ends_with(text, "\""))
            return pk_usage_error("the pattern '%.*s' lacks its closing quote", PK_TEXT_ARGS(text));
        source = (struct pk_text){text.start + 1, text.length - 2};
        PK_TRY(pk_regex_compile(&regex, source, false));
    } else if (set->options->dialect == PK_LLVM_MERGE_PATTERNS) {
        PK_TRY(pk_regex_compile(&regex, source, text.start[0] == '?'));
    }
    uint32_t index = (uint32_t)set->patterns.count;
    unsigned subjects = subjects_of(set->options, source, regex);
    *pk_vector_add(&set->patterns) =
        (struct pk_pattern){.text = pk_arena_string(&set->texts, text.start, text.length),
                            .file = origin->file,
                            .regex = regex,
                            .subjects = subjects,
                            .first_alike = index};
    set->subjects |= subjects;
    set->regex_subjects |= regex ? subjects : 0;
    add_literal(set, index);
    return NULL;
}

struct pk_error *pk_pattern_set_init(struct pk_pattern_set *set,
                                     const struct pk_filter_options *options, bool removes)
{
    const pk_strings *typed = removes ? &options->remove : &options->keep;
    const pk_strings *files = removes ? &options->remove_files : &options->keep_files;
    *set = (struct pk_pattern_set){options, removes, .is_given = typed->count || files->count};
    pk_literals_init(&set->literals);
    for (size_t i = 0; i < typed->count; i++)
        PK_TRY(add_pattern(&(struct origin){set, NULL}, pk_text_of(typed->items[i])));
    for (size_t i = 0; i < files->count; i++)
        PK_TRY(pk_read_list_file(files->items[i], add_pattern,
                                 &(struct origin){set, files->items[i]}));
    while (!pk_literals_seal(&set->literals))
        for (uint32_t i = 0; i < set->patterns.count; i++)
            add_literal(set, i);
    for (size_t i = 0; i < set->patterns.count; i++)
        if (set->patterns.items[i].regex)
            *pk_vector_add(&set->regexes) = &set->patterns.items[i];
    return NULL;
}

void pk_pattern_set_fini(struct pk_pattern_set *set)
{
    for (size_t i = 0; i < set->patterns.count; i++)
        pcre2_code_free(set->patterns.items[i].regex);
    pk_vector_fini(&set->patterns);
    pk_vector_fini(&set->regexes);
    pk_literals_fini(&set->literals);
    pk_arena_fini(&set->texts);
}

static const char *hint_for(const struct pk_pattern_set *set, const struct pk_pattern *pattern)
{
    const char *text = pattern->text;
    if (pattern->regex || set->options->dialect != PK_PROFKIT_PATTERNS)
        return "";
    if (strpbrk(text, set->options->demangle ? "^$\\|" : "*+^$\\|(") || strstr(text, ".*"))
        return "; a regular expression goes inside double quotes, as in --function='\"foo.*\"'";
    return "";
}

/* The patterns from FIRST to END are one on the command line, or those of one file. */
static void report_group(const struct pk_pattern_set *set, size_t first, size_t end,
                         struct pk_log *log)
{
    const struct pk_pattern *patterns = set->patterns.items, *unmatched = NULL;
    uint64_t functions = 0, inlinees = 0, targets = 0, samples = 0, unmatched_count = 0;
    for (size_t i = first; i < end; i++) {
        functions += patterns[i].functions;
        inlinees += patterns[i].inlinees;
        targets += patterns[i].targets;
        samples += patterns[i].samples;
        if (!patterns[patterns[i].first_alike].matched && !unmatched_count++)
            unmatched = &patterns[i];
    }
    const char *option = set->removes ? "--no-function" : "--function",
               *file = patterns[first].file;
    const char *among = set->removes && (set->options->keep.count || set->options->keep_files.count)
                            ? " that --function keeps"
                            : "";
    if (unmatched && file)
        pk_log_warning(log, "%s: %" PRIu64 " of %zu patterns match nothing%s, such as '%s'%s", file,
                       unmatched_count, end - first, among, unmatched->text,
                       hint_for(set, unmatched));
    else if (unmatched)
        pk_log_warning(log, "%s='%s' matches nothing%s%s", option, unmatched->text, among,
                       hint_for(set, unmatched));
    pk_log_verbose(
        log, "%s%s='%s' %s %s function%s, %s inlinee%s and %s call target%s: %.1f%% of samples",
        option, file ? "s-from" : "", file ? file : patterns[first].text,
        set->removes ? "removed" : "kept", pk_grouped(functions).text, pk_plural(functions),
        pk_grouped(inlinees).text, pk_plural(inlinees), pk_grouped(targets).text,
        pk_plural(targets), pk_percent(samples, set->samples_seen));
}

void pk_pattern_set_report(const struct pk_pattern_set *set, struct pk_log *log)
{
    const struct pk_pattern *patterns = set->patterns.items;
    for (size_t first = 0, end = 0; first < set->patterns.count; first = end) {
        while (++end < set->patterns.count && patterns[end].file &&
               patterns[end].file == patterns[first].file)
            continue;
        report_group(set, first, end, log);
    }
}
