#include "pattern/search.h"

#include "base/saturate.h"
#include "pattern/verdicts.h"

void pk_search_init(struct pk_search *search, struct pk_pattern_set *set,
                    const struct pk_names *names, const pk_name *aliases, unsigned threads)
{
    struct pk_speller speller = {.names = names};
    if (set->options->demangle)
        speller = set->trial ? *set->trial->demangler : pk_pattern_demangler(names);
    /* A trial prints the paths that it matches, as literals. */
    speller.hides_hashes = !set->trial && set->options->dialect == PK_PROFKIT_PATTERNS;
    *search = (struct pk_search){.set = set,
                                 .spellers = {speller, speller},
                                 .spelling_count = set->options->demangle ? PK_SPELLINGS : 1,
                                 .aliases = aliases,
                                 .testers = pk_alloc(threads, sizeof *search->testers),
                                 .threads = threads};
    search->spellers[PK_WITHOUT_RETURN_TYPES].drops_return_types = true;
    for (unsigned i = 0; i < threads; i++)
        search->testers[i] = (struct pk_tester){.search = search, .account = PK_NONE};
    if (set->subjects & (PK_PATH_SUBJECTS | PK_BARE_SUBJECTS))
        pk_judge_names(search);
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

static void settle_credit(struct pk_tester *tester)
{
    if (tester->account == PK_NONE)
        return;
    struct pk_pattern *pattern = &tester->search->set->patterns.items[tester->account];
    pattern->matches.functions += tester->credit.functions;
    pattern->matches.inlinees += tester->credit.inlinees;
    pattern->matches.targets += tester->credit.targets;
    pattern->matches.weight += tester->credit.weight;
    tester->credit = (struct pk_credit){0};
}

static struct pk_error *tester_fini(struct pk_tester *tester)
{
    settle_credit(tester);
    struct pk_trial *trial = tester->search->set->trial;
    if (trial)
        keep_heavier(&trial->heaviest, pk_buffer_text(&tester->heaviest.spelling),
                     tester->heaviest.weight);
    pk_buffer_fini(&tester->heaviest.spelling);
    for (int i = 0; i < PK_SPELLINGS; i++)
        pk_buffer_fini(&tester->spellings[i]);
    pk_buffer_fini(&tester->qualified_name);
    pk_vector_fini(&tester->nodes);
    pk_vector_fini(&tester->starts);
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
        pk_speller_fini(search->spellers);
    free(search->verdicts);
    free(search->is_of_no_interest);
    free(search->testers);
    return error;
}

static void hit_literal(struct pk_tester *tester, uint32_t pattern)
{
    if (pattern != PK_NONE)
        *pk_vector_add(&tester->hits) = pattern;
}

static void test_bare_name(struct pk_tester *tester, pk_name name)
{
    const struct pk_search *search = tester->search;
    struct pk_name_literals literals = pk_literals_of(search, name);
    for (size_t i = 0; i < literals.count; i++)
        hit_literal(tester, pk_literals_name_pattern(&search->set->literals, literals.items[i]));
    if (search->verdicts)
        pk_vector_append(&tester->hits, search->verdicts[name].matches,
                         search->verdicts[name].match_count);
}

static void reach(struct pk_tester *tester, pk_literal_node node)
{
    if (node == PK_NONE)
        return;
    *pk_vector_add(&tester->nodes) = node;
    hit_literal(tester, pk_literals_node_pattern(&tester->search->set->literals, node));
}

enum edge {
    TO_FUNCTION, /* where any path may start */
    TO_CALLEE,   /* an inlinee or a frame */
    TO_TARGET,
};

/* Moves on from FROM to NAME at SITE, and notes the literals that end there. */
static struct pk_path step(struct pk_tester *tester, struct pk_path from, enum edge edge,
                           pk_loc site, pk_name name)
{
    struct pk_pattern_set *set = tester->search->set;
    struct pk_literals *trie = &set->literals;
    bool may_start = edge == TO_FUNCTION || (edge == TO_CALLEE && set->has_floating_paths);
    struct pk_name_literals literals = {0};
    if (trie->trie.frames.count && (may_start || from.end_node > from.first_node))
        literals = pk_literals_of(tester->search, name);
    tester->nodes.count = from.end_node;
    for (const pk_literal *literal = literals.items; literal < literals.items + literals.count;
         literal++) {
        if (may_start)
            reach(tester, pk_literals_function(trie, *literal));
        for (size_t i = from.first_node; i < from.end_node; i++) {
            pk_literal_node node = tester->nodes.items[i];
            if (edge == TO_TARGET)
                node = pk_literals_targets(trie, node);
            reach(tester, pk_literals_step(trie, node, site, *literal));
            reach(tester, pk_literals_step(trie, pk_literals_any_site(trie, node), 0, *literal));
        }
    }
    return (struct pk_path){.first_node = from.end_node, .end_node = (uint32_t)tester->nodes.count};
}

static bool spells_paths(const struct pk_pattern_set *set)
{
    return set->regex_subjects & PK_SUBJECT_KEYS;
}

/* Ends the test of PATH, whose spellings are in the tester if a regular expression needs them. */
static struct pk_path test_spelt(struct pk_tester *tester, struct pk_path path,
                                 enum pk_pattern_subject subject)
{
    struct pk_text spellings[PK_SPELLINGS];
    for (int i = 0; i < PK_SPELLINGS; i++) {
        spellings[i] = pk_buffer_text(&tester->spellings[i]);
        path.lengths[i] = spellings[i].length;
    }
    struct pk_starts *starts = NULL;
    if (tester->search->set->has_resuming) {
        tester->starts.count = path.depth;
        starts = pk_vector_add(&tester->starts);
        *starts = path.depth ? starts[-1] : (struct pk_starts){0};
    }
    if (tester->search->set->regex_subjects & subject)
        pk_test_spellings(tester, spellings, subject, starts);
    return path;
}

struct pk_path pk_test_function(struct pk_tester *tester, pk_name name)
{
    const struct pk_search *search = tester->search;
    for (int i = 0; spells_paths(search->set) && i < search->spelling_count; i++) {
        tester->spellings[i].size = 0;
        pk_spell_name(&tester->spellings[i], &search->spellers[i], name);
    }
    test_bare_name(tester, name);
    return test_spelt(tester, step(tester, (struct pk_path){0}, TO_FUNCTION, 0, name),
                      PK_SUBJECT_KEYS);
}

/*
 * Follows the frames of CONTEXT through the literals' trie, outermost first. A match at any frame
 * is one of the context, but outlining must know the very frame.
 */
static struct pk_path test_frames(struct pk_tester *tester, const struct pk_contexts *contexts,
                                  pk_context context)
{
    struct pk_pattern_set *set = tester->search->set;
    if (context == PK_NONE) {
        tester->nodes.count = 0;
        reach(tester, pk_literals_context_start(&set->literals));
        return (struct pk_path){.end_node = (uint32_t)tester->nodes.count};
    }
    const struct pk_frame *frame = pk_context_frame(contexts, context);
    struct pk_path path = test_frames(tester, contexts, frame->parent);
    if (set->purpose == PK_OUTLINING)
        pk_forget_matches(tester);
    if (set->subjects & PK_SUBJECT_NAMES)
        test_bare_name(tester, frame->name);
    return step(tester, path, TO_CALLEE, frame->site, frame->name);
}

struct pk_path pk_test_context(struct pk_tester *tester, const struct pk_contexts *contexts,
                               pk_context context)
{
    const struct pk_search *search = tester->search;
    struct pk_pattern_set *set = search->set;
    /* llvm-profdata spells a context without brackets, and never matches its last frame alone. */
    bool is_native = set->options->dialect == PK_PROFKIT_PATTERNS;
    for (int i = 0; spells_paths(set) && i < search->spelling_count; i++) {
        tester->spellings[i].size = 0;
        pk_spell_context(&tester->spellings[i], &search->spellers[i], contexts, context, is_native);
    }
    struct pk_path path = {0};
    if (set->literals.trie.frames.count || set->subjects & PK_SUBJECT_NAMES)
        path = test_frames(tester, contexts, context);
    tester->nodes.count = path.end_node;
    for (size_t i = path.first_node; i < path.end_node; i++)
        reach(tester, pk_literals_context_end(&set->literals, tester->nodes.items[i]));
    /* A path that started among the frames may go on among the inlinees. */
    path.first_node = set->has_floating_paths ? path.first_node : path.end_node;
    path.end_node = (uint32_t)tester->nodes.count;
    if (is_native)
        test_bare_name(tester, pk_context_frame(contexts, context)->name);
    return test_spelt(tester, path, PK_SUBJECT_KEYS);
}

struct pk_path pk_test_callee(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                              pk_name name, enum pk_pattern_subject subject)
{
    const struct pk_search *search = tester->search;
    bool is_target = subject == PK_SUBJECT_TARGETS;
    if (search->set->subjects & PK_SUBJECT_NAMES && (!is_target || pk_removes(search->set)))
        test_bare_name(tester, name);
    struct pk_path path = step(tester, caller, is_target ? TO_TARGET : TO_CALLEE, site, name);
    if (!(search->set->regex_subjects & PK_PATH_SUBJECTS))
        return path;
    path.depth = caller.depth + 1;
    for (int i = 0; i < search->spelling_count; i++) {
        tester->spellings[i].size = caller.lengths[i];
        pk_spell_step(&tester->spellings[i], &search->spellers[i], site,
                      is_target ? PK_TARGET_SEPARATOR : PK_FRAME_SEPARATOR, name);
    }
    return test_spelt(tester, path, subject);
}

static void credit(struct pk_tester *tester, uint32_t account, enum pk_pattern_subject subject,
                   uint64_t weight)
{
    if (account != tester->account)
        settle_credit(tester);
    tester->account = account;
    pk_add_to(&tester->credit.weight, weight);
    tester->credit.functions += subject == PK_SUBJECT_KEYS;
    tester->credit.inlinees += subject == PK_SUBJECT_INLINEES;
    tester->credit.targets += subject == PK_SUBJECT_TARGETS;
}

void pk_credit_hits(struct pk_tester *tester, enum pk_pattern_subject subject, uint64_t weight)
{
    struct pk_pattern_set *set = tester->search->set;
    if (set->trial && !tester->inside_match)
        keep_heavier(&tester->heaviest, pk_buffer_text(tester->spellings), weight);
    if (tester->hits.count > 1)
        pk_sort_pattern_ids(&tester->hits);
    /* The patterns of a file are neighbours, so it is credited once however many of them match. */
    uint32_t credited = PK_NONE;
    for (size_t i = 0; i < tester->hits.count; i++) {
        struct pk_pattern *pattern = &set->patterns.items[tester->hits.items[i]];
        if (!pattern->matched) /* reading first keeps the cache line shared among threads */
            pattern->matched = true;
        if (!tester->inside_match && pattern->account != credited)
            credit(tester, credited = pattern->account, subject, weight);
    }
    pk_forget_matches(tester);
}
