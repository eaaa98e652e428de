#include "pattern/hints.h"

#include "pattern/guesses.h"
#include "pattern/report.h"

enum { MAX_EXPLAINED = 8, MAX_EXPLAINED_IN_FILES = 3 };

struct inquiry {
    const struct pk_pattern_set *set;
    const struct pk_filterable *subject;
    struct pk_speller demangler;
    struct pk_buffer hint;
    struct pk_buffer offered_path; /* in the hint, if that offers a match */
};

/* Other patterns to put in the place of the one that missed. */
struct reading {
    pk_strings texts; /* of several, the heaviest is offered */
    bool is_regex, is_namespace, demangle;
    bool offers_match; /* the regular expression is ours, so its heaviest match is offered */
};

static const struct pk_pattern *heaviest_pattern(const struct pk_pattern_set *set, uint64_t *count)
{
    const struct pk_pattern *heaviest = NULL;
    for (size_t i = 0; i < set->patterns.count; i++) {
        const struct pk_pattern *pattern = &set->patterns.items[i];
        *count += pattern->matched;
        if (pattern->matched && (!heaviest || pattern->matches.weight > heaviest->matches.weight))
            heaviest = pattern;
    }
    return heaviest;
}

/* Writes the hint if the TRIED patterns have matched. */
static bool offer(struct inquiry *inquiry, const struct pk_pattern_set *tried,
                  const struct reading *reading)
{
    const struct pk_filter_options *given = inquiry->set->options;
    struct pk_whole_weight whole = {inquiry->subject->weight, inquiry->subject->measure};
    struct pk_buffer *hint = &inquiry->hint;
    uint64_t count = 0;
    const struct pk_pattern *pattern = heaviest_pattern(tried, &count);
    if (!pattern)
        return false;
    pk_put_string(hint, tried->options->demangle && !given->demangle ? "--demangle " : "");
    pk_put_string(hint, tried->options->leaf && !given->leaf ? "--leaf " : "");
    pk_put_string(hint, tried->options->anywhere && !given->anywhere ? "--anywhere " : "");
    if (reading->offers_match) {
        struct pk_match *match = &tried->trial->heaviest;
        inquiry->offered_path.size = 0;
        pk_put_text(&inquiry->offered_path, pk_buffer_text(&match->spelling));
        count = pattern->matches.functions + pattern->matches.inlinees + pattern->matches.targets;
        pk_put_pattern_option(hint, tried,
                              &(struct pk_pattern){.text = pk_buffer_string(&match->spelling)});
        if (pk_text_find(pk_buffer_text(&match->spelling), PK_TARGET_SEPARATOR))
            pk_put_string(hint, " would match 1 call target");
        else
            pk_put_format(hint, " would match %.1f%% of %s",
                          pk_percent(match->weight, whole.weight), whole.measure);
    } else {
        pk_put_pattern_option(hint, tried, pattern);
        pk_put_string(hint, " would match ");
        pk_put_matches(hint, &pattern->matches, whole);
    }
    if (count > 1)
        pk_put_format(hint, ", and is the heaviest of %s such %s", pk_grouped(count).text,
                      reading->offers_match ? "paths" : "names");
    return true;
}

static bool run_trial(struct inquiry *inquiry, const struct reading *reading, bool leaf,
                      bool anywhere)
{
    struct pk_filter_options options = {.keep_option = inquiry->set->options->keep_option,
                                        .anywhere = anywhere,
                                        .leaf = leaf,
                                        .demangle = reading->demangle,
                                        .by_source_function =
                                            inquiry->set->options->by_source_function};
    struct pk_pattern_lists *lists = &options.lists[inquiry->set->purpose];
    pk_strings *list = reading->is_namespace ? &lists->namespaces
                       : reading->is_regex   ? &lists->regexes
                                             : &lists->patterns;
    *list = reading->texts;
    struct pk_trial trial = {.demangler = &inquiry->demangler};
    struct pk_pattern_set set;
    struct pk_error *error = pk_pattern_set_init(&set, &options, inquiry->set->purpose);
    set.trial = &trial;
    /* A pattern that --leaf and --anywhere do not affect needs no second trial. */
    bool is_repeat =
        (leaf != inquiry->set->options->leaf || anywhere != inquiry->set->options->anywhere) &&
        !(set.subjects & PK_BARE_SUBJECTS) && !set.has_floating_paths;
    if (!error && !is_repeat)
        error = inquiry->subject->search(inquiry->subject->profile, &set);
    bool found = !error && offer(inquiry, &set, reading);
    pk_error_free(error);
    pk_pattern_set_fini(&set);
    pk_buffer_fini(&trial.heaviest.spelling);
    return found;
}

/* Tries READING with --leaf and then with --anywhere, if the user has not given them. */
static bool try_further(struct inquiry *inquiry, const struct reading *reading)
{
    const struct pk_filter_options *given = inquiry->set->options;
    if (given->anywhere)
        return false;
    if (!given->leaf && inquiry->subject->has_contexts && run_trial(inquiry, reading, true, false))
        return true;
    return run_trial(inquiry, reading, false, true);
}

static bool try_reading(struct inquiry *inquiry, const struct reading *reading)
{
    const struct pk_filter_options *given = inquiry->set->options;
    return reading->texts.count && (run_trial(inquiry, reading, given->leaf, given->anywhere) ||
                                    try_further(inquiry, reading));
}

/* Tries TEXT against the names as the user has them, unless that WAS_TRIED, and then demangled. */
static bool try_text(struct inquiry *inquiry, struct pk_text text, bool is_regex, bool was_tried)
{
    char *string = pk_copy_string(text.start, text.length);
    struct reading reading = {.texts = {(const char *[]){string}, 1, 0},
                              .is_regex = is_regex,
                              .demangle = inquiry->set->options->demangle};
    bool found = was_tried ? try_further(inquiry, &reading) : try_reading(inquiry, &reading);
    if (!found && !reading.demangle) {
        reading.demangle = true;
        found = try_reading(inquiry, &reading);
    }
    free(string);
    return found;
}

static bool try_separators(struct inquiry *inquiry, struct pk_text source, bool is_regex)
{
    struct pk_buffer text = {0};
    pk_put_with_separators(&text, source);
    bool found = text.size && !pk_text_equal(pk_buffer_text(&text), source) &&
                 try_text(inquiry, pk_buffer_text(&text), is_regex, false);
    pk_buffer_fini(&text);
    return found;
}

static bool try_names(struct inquiry *inquiry, struct pk_text source)
{
    struct reading reading = {0};
    if (!pk_text_find(source, " @"))
        pk_guess_names(&reading.texts, inquiry->subject->names, source);
    bool found = try_reading(inquiry, &reading);
    pk_vector_fini(&reading.texts);
    return found;
}

static bool try_namespaces(struct inquiry *inquiry, struct pk_text typed)
{
    struct reading reading = {.is_namespace = true};
    struct pk_names guesses = {0};
    if (pk_takes_namespaces(inquiry->set))
        pk_guess_namespaces(&guesses, inquiry->subject->names, typed);
    for (pk_name guess = 0; guess < pk_names_count(&guesses); guess++)
        *pk_vector_add(&reading.texts) = pk_name_text(&guesses, guess).start;
    bool found = try_reading(inquiry, &reading);
    pk_vector_fini(&reading.texts);
    pk_names_fini(&guesses);
    return found;
}

static bool try_brackets(struct inquiry *inquiry, struct pk_text source, bool is_regex)
{
    struct pk_buffer text = {0};
    bool found = inquiry->subject->has_contexts && pk_put_with_brackets(&text, source, is_regex) &&
                 try_text(inquiry, pk_buffer_text(&text), is_regex, false);
    pk_buffer_fini(&text);
    return found;
}

/* A whole path is one copy of a call site, and --anywhere asks for them all. */
static void offer_all_copies(struct inquiry *inquiry, size_t frames)
{
    struct pk_buffer one_copy = inquiry->hint, tail = {0};
    inquiry->hint = (struct pk_buffer){0};
    pk_put_last_frames(&tail, pk_buffer_text(&inquiry->offered_path), frames);
    if (try_text(inquiry, pk_buffer_text(&tail), false, false))
        pk_buffer_fini(&one_copy);
    else
        inquiry->hint = one_copy;
    pk_buffer_fini(&tail);
}

static bool try_paths(struct inquiry *inquiry, struct pk_text source)
{
    struct pk_buffer regex = {0};
    bool found = false;
    for (enum pk_path_reading way = 0; way < PK_PATH_READINGS && !found; way++) {
        regex.size = 0;
        size_t frames = pk_guess_path(&regex, inquiry->subject->names, source, way);
        if (!frames)
            break;
        struct reading reading = {.texts = {(const char *[]){pk_buffer_string(&regex)}, 1, 0},
                                  .is_regex = true,
                                  .offers_match = true};
        found = try_reading(inquiry, &reading);
        if (found && inquiry->set->options->anywhere)
            offer_all_copies(inquiry, frames);
    }
    pk_buffer_fini(&regex);
    return found;
}

static bool try_glob(struct inquiry *inquiry, struct pk_text source)
{
    struct pk_buffer regex = {0};
    bool found = pk_put_glob_as_regex(&regex, source) &&
                 try_text(inquiry, pk_buffer_text(&regex), true, false);
    pk_buffer_fini(&regex);
    return found;
}

/* Any name is a regular expression too, but the user is unlikely to have meant it as one. */
static bool looks_like_regex(struct pk_text source)
{
    for (const char *sign = "*+?^$\\|["; *sign; sign++)
        if (memchr(source.start, *sign, source.length))
            return true;
    return false;
}

static bool try_all(struct inquiry *inquiry, const struct pk_pattern *pattern)
{
    struct pk_text source = pattern->source;
    bool is_regex = pattern->regex;
    if (pattern->is_namespace)
        return try_namespaces(inquiry, source) || try_names(inquiry, source);
    return try_brackets(inquiry, source, is_regex) || try_text(inquiry, source, is_regex, true) ||
           try_separators(inquiry, source, is_regex) ||
           (is_regex && try_text(inquiry, source, false, false)) || try_names(inquiry, source) ||
           (!is_regex && try_namespaces(inquiry, source)) || try_paths(inquiry, source) ||
           try_glob(inquiry, source) ||
           (!is_regex && looks_like_regex(source) && !pk_text_starts_with(source, "[") &&
            try_text(inquiry, source, true, false));
}

/* Returns the hint, to be freed, or NULL. */
static char *explain(struct inquiry *inquiry, const struct pk_pattern *pattern)
{
    inquiry->hint = (struct pk_buffer){0};
    if (try_all(inquiry, pattern))
        return pk_buffer_string(&inquiry->hint);
    if (!inquiry->subject->names->hash_count)
        return NULL;
    pk_put_string(&inquiry->hint,
                  "the profile has MD5 names, which only the whole mangled name can "
                  "match, unless --names-from restores them");
    return pk_buffer_string(&inquiry->hint);
}

void pk_find_hints(struct pk_pattern_set *set, const struct pk_filterable *subject)
{
    if (set->options->dialect != PK_PROFKIT_PATTERNS)
        return;
    struct inquiry inquiry = {.set = set, .subject = subject};
    size_t typed = 0, in_files = 0;
    for (size_t i = 0; i < set->patterns.count; i++) {
        struct pk_pattern *pattern = &set->patterns.items[i];
        if (pk_pattern_has_matched(set, pattern) || pattern->hint ||
            pk_pattern_is_blind(pattern, subject->names->hash_count) ||
            (pattern->file ? ++in_files > MAX_EXPLAINED_IN_FILES : ++typed > MAX_EXPLAINED))
            continue;
        if (!inquiry.demangler.names)
            inquiry.demangler = pk_pattern_demangler(subject->names);
        pattern->hint = explain(&inquiry, pattern);
    }
    pk_speller_fini(&inquiry.demangler);
    pk_buffer_fini(&inquiry.offered_path);
}
