#include "pattern/search.h"

#include "base/parallel.h"

enum {
    NAME_BATCH = 256,
    DEEP_SUBJECTS = PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS | PK_BARE_SUBJECTS
};

/* The literal that stands for a name on each way through the trie; PK_NONE if there is none. */
struct name_literals {
    pk_literal by_form[PK_NAME_FORMS];
};

/* What the patterns make of one name of the profile. */
struct pk_name_verdict {
    struct name_literals literals;
    uint32_t *regexes; /* those that test bare names, and match this one */
    size_t regex_count;
};

static struct name_literals find_literals(const struct pk_search *search, pk_name name)
{
    struct pk_literals *literals = &search->set->literals;
    const struct pk_names *names = search->speller.names;
    pk_literal stored = pk_literals_find(literals, names, name), demangled = PK_NONE;
    if (!search->set->options->demangle || pk_name_is_hash(names, name))
        return (struct name_literals){{stored, PK_NONE}};
    struct pk_text spelling = pk_spelling(&search->speller, name);
    if (spelling.start != pk_name_text(names, name).start)
        demangled = pk_literals_find_text(literals, spelling);
    return (struct name_literals){
        {stored == PK_NONE ? demangled : stored, demangled == PK_NONE ? stored : demangled}};
}

static struct name_literals literals_of(const struct pk_search *search, pk_name name)
{
    return search->verdicts ? search->verdicts[name].literals : find_literals(search, name);
}

/* Moves PATH on to the function NAME at SITE. */
static void step(const struct pk_search *search, struct pk_path *path, pk_loc site, pk_name name)
{
    if (!pk_path_starts_literal(*path))
        return;
    struct name_literals literals = literals_of(search, name);
    for (int form = 0; form < PK_NAME_FORMS; form++)
        path->nodes[form] = pk_literals_step(&search->set->literals, path->nodes[form], site,
                                             literals.by_form[form]);
}

/* Adds the regular expressions for one of SUBJECTS that match TEXT to the hits. */
static void test_regexes(struct pk_tester *tester, struct pk_text text, unsigned subjects)
{
    struct pk_pattern_set *set = tester->search->set;
    pk_prefixes_find(&set->regexes, text, &tester->candidates);
    for (size_t i = 0; i < tester->candidates.count; i++) {
        const struct pk_pattern *pattern = &set->patterns.items[tester->candidates.items[i]];
        if (pattern->subjects & subjects && !(tester->inside_match && pattern->matched) &&
            pk_regex_matches(&tester->matcher, pattern->regex, pattern->text, text))
            *pk_vector_add(&tester->hits) = tester->candidates.items[i];
    }
}

static void judge_names(void *context, size_t first, size_t end, unsigned worker)
{
    const struct pk_search *search = context;
    struct pk_tester *tester = &search->testers[worker];
    for (pk_name name = (pk_name)first; name < end; name++) {
        if (search->set->regex_subjects & PK_BARE_SUBJECTS)
            test_regexes(tester, pk_spelling(&search->speller, name), PK_BARE_SUBJECTS);
        pk_pattern_ids *hits = &tester->hits;
        search->verdicts[name] = (struct pk_name_verdict){
            find_literals(search, name),
            pk_arena_copy(&tester->arena, hits->items, hits->count, sizeof *hits->items),
            hits->count};
        hits->count = 0;
    }
}

void pk_search_init(struct pk_search *search, struct pk_pattern_set *set,
                    const struct pk_names *names, unsigned threads)
{
    *search = (struct pk_search){.set = set,
                                 .speller.names = names,
                                 .testers = pk_alloc(threads, sizeof *search->testers),
                                 .threads = threads};
    if (set->options->demangle)
        search->speller = set->trial ? *set->trial->demangler : pk_speller_of(names, PK_DEMANGLED);
    /* A trial prints the paths that it matches, as literals. */
    search->speller.hides_hashes = !set->trial && set->options->dialect == PK_PROFKIT_PATTERNS;
    for (unsigned i = 0; i < threads; i++)
        search->testers[i] = (struct pk_tester){.search = search};
    if (!(set->subjects & DEEP_SUBJECTS))
        return;
    size_t count = pk_names_count(names);
    search->verdicts = pk_alloc(count, sizeof *search->verdicts);
    pk_parallel_ranges(threads, count, NAME_BATCH, judge_names, search);
}

/* Ties go to the lower spelling, so that the threads do not matter. */
static void keep_heavier(struct pk_match *heaviest, struct pk_text spelling, uint64_t weight)
{
    int order = weight != heaviest->weight
                    ? PK_COMPARE(weight, heaviest->weight)
                    : pk_text_compare(pk_buffer_text(&heaviest->spelling), spelling);
    if (!spelling.length || (heaviest->spelling.size && order <= 0))
        return;
    heaviest->weight = weight;
    heaviest->spelling.size = 0;
    pk_put_text(&heaviest->spelling, spelling);
}

static struct pk_error *tester_fini(struct pk_tester *tester)
{
    struct pk_trial *trial = tester->search->set->trial;
    if (trial)
        keep_heavier(&trial->heaviest, pk_buffer_text(&tester->heaviest.spelling),
                     tester->heaviest.weight);
    pk_buffer_fini(&tester->heaviest.spelling);
    pk_buffer_fini(&tester->path);
    pk_vector_fini(&tester->hits);
    pk_vector_fini(&tester->candidates);
    pk_arena_fini(&tester->arena);
    return pk_matcher_fini(&tester->matcher);
}

struct pk_error *pk_search_fini(struct pk_search *search)
{
    struct pk_error *error = NULL;
    for (unsigned i = 0; i < search->threads; i++)
        error = pk_first_error(error, tester_fini(&search->testers[i]));
    if (!search->set->trial)
        pk_speller_fini(&search->speller);
    free(search->verdicts);
    free(search->testers);
    return error;
}

static void hit_literal(struct pk_tester *tester, uint32_t pattern)
{
    if (pattern != PK_NONE)
        *pk_vector_add(&tester->hits) = pattern;
}

/* What the regular expressions that take part in the current test are tested against. */
static unsigned regex_subjects(const struct pk_tester *tester)
{
    return tester->only_literals ? 0 : tester->search->set->regex_subjects;
}

static void test_bare_name(struct pk_tester *tester, pk_name name)
{
    const struct pk_search *search = tester->search;
    struct name_literals literals = literals_of(search, name);
    for (int form = 0; form < PK_NAME_FORMS; form++)
        hit_literal(tester,
                    pk_literals_name_pattern(&search->set->literals, literals.by_form[form]));
    if (search->verdicts && !tester->only_literals)
        pk_vector_append(&tester->hits, search->verdicts[name].regexes,
                         search->verdicts[name].regex_count);
}

/* Tests PATH, which is spelt in the tester. */
static struct pk_path test_path(struct pk_tester *tester, struct pk_path path,
                                enum pk_pattern_subject subject)
{
    const struct pk_pattern_set *set = tester->search->set;
    for (int form = 0; form < PK_NAME_FORMS; form++)
        hit_literal(tester, pk_literals_node_pattern(&set->literals, path.nodes[form]));
    if (regex_subjects(tester) & subject)
        test_regexes(tester, pk_buffer_text(&tester->path), subject);
    path.length = tester->path.size;
    return path;
}

struct pk_path pk_test_function(struct pk_tester *tester, pk_name name)
{
    const struct pk_search *search = tester->search;
    tester->path.size = 0;
    if (regex_subjects(tester))
        pk_spell_name(&tester->path, &search->speller, name);
    test_bare_name(tester, name);
    struct pk_path path = {0};
    struct name_literals literals = literals_of(search, name);
    for (int form = 0; form < PK_NAME_FORMS; form++)
        path.nodes[form] = pk_literals_function(&search->set->literals, literals.by_form[form]);
    return test_path(tester, path, PK_SUBJECT_KEYS);
}

/* Follows the frames of CONTEXT through the literals' trie, outermost first. */
static struct pk_path test_frames(struct pk_tester *tester, const struct pk_contexts *contexts,
                                  pk_context context)
{
    struct pk_pattern_set *set = tester->search->set;
    if (context == PK_NONE) {
        pk_literal_node start = pk_literals_context_start(&set->literals);
        return (struct pk_path){.nodes = {start, start}};
    }
    const struct pk_frame *frame = pk_context_frame(contexts, context);
    struct pk_path path = test_frames(tester, contexts, frame->parent);
    if (set->subjects & PK_SUBJECT_NAMES)
        test_bare_name(tester, frame->name);
    step(tester->search, &path, frame->site, frame->name);
    return path;
}

struct pk_path pk_test_context(struct pk_tester *tester, const struct pk_contexts *contexts,
                               pk_context context)
{
    struct pk_pattern_set *set = tester->search->set;
    /* llvm-profdata spells a context without brackets, and never matches its last frame alone. */
    bool is_native = set->options->dialect == PK_PROFKIT_PATTERNS;
    tester->path.size = 0;
    if (set->regex_subjects)
        pk_spell_context(&tester->path, &tester->search->speller, contexts, context, is_native);
    struct pk_path path = test_frames(tester, contexts, context);
    for (int form = 0; form < PK_NAME_FORMS; form++)
        path.nodes[form] = pk_literals_context_end(&set->literals, path.nodes[form]);
    if (is_native)
        test_bare_name(tester, pk_context_frame(contexts, context)->name);
    return test_path(tester, path, PK_SUBJECT_KEYS);
}

static struct pk_path test_callee(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                                  pk_name name, enum pk_pattern_subject subject)
{
    const struct pk_search *search = tester->search;
    tester->path.size = caller.length;
    if (regex_subjects(tester) & (PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS))
        pk_spell_step(&tester->path, &search->speller, site,
                      subject == PK_SUBJECT_TARGETS ? PK_TARGET_SEPARATOR : PK_FRAME_SEPARATOR,
                      name);
    step(search, &caller, site, name);
    return test_path(tester, caller, subject);
}

struct pk_path pk_test_inlinee(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                               pk_name name)
{
    if (tester->search->set->subjects & PK_SUBJECT_NAMES)
        test_bare_name(tester, name);
    return test_callee(tester, caller, site, name, PK_SUBJECT_INLINEES);
}

void pk_test_call_target(struct pk_tester *tester, struct pk_path caller, pk_loc site, pk_name name)
{
    struct pk_pattern_set *set = tester->search->set;
    if (set->removes && set->subjects & PK_SUBJECT_NAMES)
        test_bare_name(tester, name);
    for (int form = 0; form < PK_NAME_FORMS; form++)
        caller.nodes[form] = pk_literals_targets(&set->literals, caller.nodes[form]);
    test_callee(tester, caller, site, name, PK_SUBJECT_TARGETS);
}

bool pk_credit_match(struct pk_tester *tester, enum pk_pattern_subject subject, uint64_t weight)
{
    bool matched = tester->hits.count > 0;
    if (matched && tester->search->set->trial && !tester->inside_match)
        keep_heavier(&tester->heaviest, pk_buffer_text(&tester->path), weight);
    if (tester->hits.count > 1)
        pk_sort_pattern_ids(&tester->hits);
    for (; tester->hits.count; tester->hits.count--) {
        struct pk_pattern *pattern =
            &tester->search->set->patterns.items[*pk_vector_last(&tester->hits)];
        if (!pattern->matched) /* reading first keeps the cache line shared among threads */
            pattern->matched = true;
        if (tester->inside_match)
            continue;
        pattern->matches.weight += weight;
        if (subject == PK_SUBJECT_KEYS)
            pattern->matches.functions++;
        else if (subject == PK_SUBJECT_INLINEES)
            pattern->matches.inlinees++;
        else
            pattern->matches.targets++;
    }
    return matched;
}
