#include "pattern/verdicts.h"

#include "base/parallel.h"
#include "names/demangle.h"
#include "names/local_name.h"

static void add_literal(struct pk_name_literals *found, pk_literal literal)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] == literal)
            return;
    if (literal != PK_NONE)
        found->items[found->count++] = literal;
}

static void add_forms(struct pk_name_literals *found, const struct pk_search *search, pk_name name)
{
    struct pk_literals *literals = &search->set->literals;
    const struct pk_names *names = search->spellers->names;
    add_literal(found, pk_literals_find(literals, names, name));
    if (!search->set->options->demangle || pk_name_is_hash(names, name))
        return;
    for (int i = 0; i < PK_SPELLINGS; i++)
        add_literal(found,
                    pk_literals_find_text(literals, pk_spelling(&search->spellers[i], name)));
}

struct pk_name_literals pk_find_literals(const struct pk_search *search, pk_name name)
{
    struct pk_name_literals found = {0};
    if (!pk_names_count(&search->set->literals.names))
        return found;
    add_forms(&found, search, name);
    if (search->aliases && search->aliases[name] != PK_NONE)
        add_forms(&found, search, search->aliases[name]);
    return found;
}

/* STARTS, by pattern, may be NULL. */
static void test_regexes(struct pk_tester *tester, struct pk_text text, unsigned subjects,
                         size_t *starts)
{
    struct pk_pattern_set *set = tester->search->set;
    pk_prefixes_find(&set->regexes, text, &tester->candidates);
    for (size_t i = 0; i < tester->candidates.count; i++) {
        uint32_t id = tester->candidates.items[i];
        const struct pk_pattern *pattern = &set->patterns.items[id];
        if (!(pattern->subjects & subjects) || (tester->inside_match && pattern->matched))
            continue;
        bool is_extended = subjects == PK_SUBJECT_INLINEES ||
                           (subjects == PK_SUBJECT_KEYS && pattern->subjects & PK_SUBJECT_TARGETS);
        bool resumes = starts && pattern->resumes && is_extended;
        if (resumes ? pk_regex_resume(&tester->matcher, pattern->regex, pattern->text, text,
                                      &starts[id])
                    : pk_regex_matches(&tester->matcher, pattern->regex, pattern->text, text,
                                       starts ? starts[id] : 0))
            *pk_vector_add(&tester->hits) = id;
    }
}

void pk_test_spellings(struct pk_tester *tester, const struct pk_text *spellings, unsigned subjects,
                       struct pk_starts *starts)
{
    struct pk_text whole = spellings[PK_WHOLE_SPELLING], bare = spellings[PK_WITHOUT_RETURN_TYPES];
    test_regexes(tester, whole, subjects, starts ? starts->of[PK_WHOLE_SPELLING] : NULL);
    if (bare.length && bare.length != whole.length)
        test_regexes(tester, bare, subjects, starts ? starts->of[PK_WITHOUT_RETURN_TYPES] : NULL);
}

/* A name that is not mangled is taken as it stands. */
static void test_namespaces(struct pk_tester *tester, struct pk_text name)
{
    const struct pk_pattern_set *set = tester->search->set;
    name = pk_name_without_file(name);
    tester->qualified_name.size = 0;
    if (pk_put_qualified_name(&tester->qualified_name, name, set->longest_namespace))
        name = pk_buffer_text(&tester->qualified_name);
    for (size_t i = 0; i < set->namespaces.count; i++) {
        struct pk_text scopes = set->patterns.items[set->namespaces.items[i]].source;
        if (pk_text_has_prefix(name, scopes) &&
            pk_text_starts_with(pk_text_between(name.start + scopes.length, pk_text_end(name)),
                                "::"))
            *pk_vector_add(&tester->hits) = set->namespaces.items[i];
    }
}

static void judge_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct pk_search *search = context;
    struct pk_tester *tester = &search->testers[worker];
    pk_pattern_ids *hits = &tester->hits;
    for (pk_name name = (pk_name)first; name < end; name++) {
        if (search->set->regex_subjects & PK_BARE_SUBJECTS) {
            struct pk_text spellings[PK_SPELLINGS] = {0};
            for (int i = 0; i < search->spelling_count; i++)
                spellings[i] = pk_spelling(&search->spellers[i], name);
            pk_test_spellings(tester, spellings, PK_BARE_SUBJECTS, NULL);
        }
        if (search->set->namespaces.count)
            test_namespaces(tester, pk_name_text(search->spellers->names, name));
        search->verdicts[name] = (struct pk_name_verdict){
            pk_find_literals(search, name), (uint32_t)hits->count,
            pk_arena_copy(&tester->arena, hits->items, hits->count, sizeof *hits->items)};
        if (search->is_of_no_interest)
            search->is_of_no_interest[name] =
                !hits->count && !search->verdicts[name].literals.count;
        hits->count = 0;
    }
}

void pk_judge_names(struct pk_search *search)
{
    enum { BATCH = 256 };
    size_t count = pk_names_count(search->spellers->names);
    search->verdicts = pk_alloc(count, sizeof *search->verdicts);
    if (!(search->set->regex_subjects & PK_PATH_SUBJECTS))
        search->is_of_no_interest = pk_alloc(count, sizeof *search->is_of_no_interest);
    pk_parallel_ranges(search->threads, count, BATCH, judge_range, search);
}
