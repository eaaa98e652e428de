#include "pattern/patterns.h"

#include <ctype.h>

#include "base/lines.h"

static bool is_in_brackets(struct pk_text source, bool is_regex)
{
    if (!is_regex)
        return pk_text_starts_with(source, "[") && pk_text_ends_with(source, "]");
    return (pk_text_starts_with(source, "\\[") || pk_text_starts_with(source, "^\\[")) &&
           (pk_text_ends_with(source, "\\]") || pk_text_ends_with(source, "\\]$"));
}

static bool finds_names_anywhere(const struct pk_filter_options *options)
{
    return options->anywhere || (options->by_source_function && !options->leaf);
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
    if (subjects || bracketed)
        return subjects | PK_SUBJECT_KEYS;
    return finds_names_anywhere(options) ? PK_SUBJECT_NAMES
           : options->leaf               ? PK_SUBJECT_LEAVES
                                         : PK_SUBJECT_KEYS;
}

/* Returns the first pattern that was added with the same meaning. */
static uint32_t add_spelling(struct pk_pattern_set *set, struct pk_literal_text literal)
{
    struct pk_text text = literal.text;
    uint32_t first = pk_literals_add_name(&set->literals, literal), first_path = PK_NONE;
    if (set->options->dialect == PK_LLVM_SHOW_PATTERNS) {
        struct pk_buffer key = {0};
        pk_put_format(&key, "[%.*s]", (int)text.length, text.start);
        literal.text = pk_buffer_text(&key);
        first_path = pk_literals_add_path(&set->literals, literal);
        pk_buffer_fini(&key);
    } else if (text.start[0] == '[' ||
               set->patterns.items[literal.pattern].subjects & PK_PATH_SUBJECTS) {
        first_path = pk_literals_add_path(&set->literals, literal);
        set->has_floating_paths |= set->options->anywhere && first_path != PK_NONE;
    }
    return PK_MIN(first, first_path);
}

/* llvm-profdata's regular expression is also a literal, which finds a function by its MD5. */
static void add_literal(struct pk_pattern_set *set, uint32_t index)
{
    struct pk_pattern *pattern = &set->patterns.items[index];
    if (pattern->is_namespace ||
        (pattern->regex && set->options->dialect != PK_LLVM_MERGE_PATTERNS))
        return;
    uint32_t first = add_spelling(set, (struct pk_literal_text){pattern->source, index, false});
    if (pk_text_find(pattern->source, "\\x")) {
        uint32_t first_unescaped =
            add_spelling(set, (struct pk_literal_text){pattern->source, index, true});
        first = PK_MIN(first, first_unescaped);
    }
    pattern->first_alike = pattern->regex ? index : first;
}

/* Whether the regular expression SOURCE has a character class that looks like a calling context. */
static bool has_context_as_class(struct pk_text source)
{
    const char *open = NULL;
    for (const char *at = source.start; at < pk_text_end(source); at++) {
        if (*at == '\\') {
            at++;
        } else if (*at == '[' && !open) {
            open = at;
        } else if (*at == ']' && open) {
            if (open[1] != '^' && pk_text_find(pk_text_between(open, at), PK_FRAME_SEPARATOR))
                return true;
            open = NULL;
        }
    }
    return false;
}

struct origin {
    struct pk_pattern_set *set;
    const char *file;
    uint32_t first; /* the id of the file's first pattern */
    bool is_regex;  /* even without quotes */
};

static struct pk_error *add_pattern(void *context, struct pk_text text)
{
    const struct origin *origin = context;
    struct pk_pattern_set *set = origin->set;
    if (text.length == 0)
        return pk_usage_error("a pattern is empty");
    text.start = pk_arena_string(&set->texts, text.start, text.length);
    struct pk_text source = text;
    pcre2_code *regex = NULL;
    if (origin->is_regex) {
        PK_TRY(pk_regex_compile(&regex, source, false));
    } else if (set->options->dialect == PK_PROFKIT_PATTERNS && text.start[0] == '"') {
        if (text.length < 2 || !pk_text_ends_with(text, "\""))
            return pk_usage_error("the pattern '%.*s' lacks its closing quote", PK_TEXT_ARGS(text));
        source = (struct pk_text){text.start + 1, text.length - 2};
        PK_TRY(pk_regex_compile(&regex, source, false));
    } else if (set->options->dialect == PK_LLVM_MERGE_PATTERNS) {
        PK_TRY(pk_regex_compile(&regex, source, text.start[0] == '?'));
    }
    if (regex && set->options->dialect == PK_PROFKIT_PATTERNS && has_context_as_class(source)) {
        pcre2_code_free(regex);
        return pk_usage_error(
            "in the regular expression %s, [...] is a character class, which matches any one of "
            "its characters; for a context, leave out the double quotes, or write \\[ and \\]",
            text.start);
    }
    uint32_t index = (uint32_t)set->patterns.count;
    unsigned subjects = subjects_of(set->options, source, regex);
    *pk_vector_add(&set->patterns) =
        (struct pk_pattern){.text = text.start,
                            .file = origin->file,
                            .source = source,
                            .regex = regex,
                            .subjects = subjects,
                            .first_alike = index,
                            .account = origin->file ? origin->first : index};
    set->subjects |= subjects;
    set->regex_subjects |= regex ? subjects : 0;
    add_literal(set, index);
    return NULL;
}

/* "::std::" is "std" too. */
static struct pk_error *add_namespace(struct pk_pattern_set *set, const char *text)
{
    struct pk_text scopes = pk_text_trim(pk_text_of(text));
    const char *start = scopes.start, *end = pk_text_end(scopes);
    pk_scan_literal(&start, end, "::");
    if (pk_text_ends_with(pk_text_between(start, end), "::"))
        end -= strlen("::");
    if (start == end)
        return pk_usage_error("a namespace is empty");
    uint32_t index = (uint32_t)set->patterns.count;
    unsigned subjects = finds_names_anywhere(set->options) ? PK_SUBJECT_NAMES : PK_SUBJECT_LEAVES;
    *pk_vector_add(&set->patterns) = (struct pk_pattern){.text = text,
                                                         .source = pk_text_between(start, end),
                                                         .is_namespace = true,
                                                         .subjects = subjects,
                                                         .first_alike = index,
                                                         .account = index};
    *pk_vector_add(&set->namespaces) = index;
    set->longest_namespace = PK_MAX(set->longest_namespace, (size_t)(end - start));
    set->subjects |= subjects;
    return NULL;
}

static struct pk_error *add_patterns(struct origin origin, const pk_strings *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        PK_TRY(add_pattern(&origin, pk_text_of(texts->items[i])));
    return NULL;
}

/* A few regular expressions search a text faster than the trie of their prefixes does. */
static void index_regexes(struct pk_pattern_set *set)
{
    bool are_few = set->patterns.count <= PK_FEW_PATTERNS;
    for (uint32_t i = 0; i < set->patterns.count; i++) {
        struct pk_pattern *pattern = &set->patterns.items[i];
        if (!pattern->regex)
            continue;
        pk_prefixes_add(&set->regexes, are_few ? pk_text_of("") : pattern->source, i);
        pattern->resumes = are_few && pattern->subjects & PK_PATH_SUBJECTS &&
                           pk_regex_make_resumable(pattern->regex, pattern->source);
        set->has_resuming |= pattern->resumes;
    }
}

struct pk_error *pk_pattern_set_init(struct pk_pattern_set *set,
                                     const struct pk_filter_options *options,
                                     enum pk_purpose purpose)
{
    const struct pk_pattern_lists *lists = &options->lists[purpose];
    *set = (struct pk_pattern_set){options, purpose, .is_given = pk_has_patterns(lists)};
    pk_literals_init(&set->literals);
    PK_TRY(add_patterns((struct origin){.set = set}, &lists->patterns));
    PK_TRY(add_patterns((struct origin){.set = set, .is_regex = true}, &lists->regexes));
    for (size_t i = 0; i < lists->namespaces.count; i++)
        PK_TRY(add_namespace(set, lists->namespaces.items[i]));
    for (size_t i = 0; i < lists->files.count; i++)
        PK_TRY(pk_read_list_file(lists->files.items[i], add_pattern,
                                 &(struct origin){.set = set,
                                                  .file = lists->files.items[i],
                                                  .first = (uint32_t)set->patterns.count}));
    while (!pk_literals_seal(&set->literals))
        for (uint32_t i = 0; i < set->patterns.count; i++)
            add_literal(set, i);
    index_regexes(set);
    return NULL;
}

bool pk_pattern_is_blind(const struct pk_pattern *pattern, uint64_t hashes)
{
    for (size_t i = 0; hashes && pattern->regex && i < pattern->source.length; i++) {
        unsigned char byte = (unsigned char)pattern->source.start[i];
        if (isalnum(byte) || byte == '_' || byte >= 0x80)
            return true;
    }
    return hashes && pattern->is_namespace;
}

void pk_pattern_set_fini(struct pk_pattern_set *set)
{
    for (size_t i = 0; i < set->patterns.count; i++)
        free(set->patterns.items[i].hint);
    for (size_t i = 0; i < set->patterns.count; i++)
        pcre2_code_free(set->patterns.items[i].regex);
    pk_vector_fini(&set->patterns);
    pk_vector_fini(&set->namespaces);
    pk_prefixes_fini(&set->regexes);
    pk_literals_fini(&set->literals);
    pk_arena_fini(&set->texts);
}
