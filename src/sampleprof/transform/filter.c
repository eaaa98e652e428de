/*
 * One pass of a set of patterns over a profile. Whatever depends on a name alone is worked out once
 * per name. Literal paths are followed in their trie, and only a regular expression for paths makes
 * the walk spell them out.
 */
#include "base/parallel.h"
#include "names/demangle.h"
#include "pattern/patterns.h"

enum { NAME_BATCH = 256, DEEP_SCOPES = PK_SCOPE_INLINEES | PK_SCOPE_TARGETS | PK_SCOPE_NAMES };

struct name_facts {
    char *demangled;
    pk_literal literal;
    bool matches_regex; /* one of those for bare names */
};

struct pass {
    struct pk_pattern_set *set;
    const struct pk_profile *profile;
    struct name_facts *names; /* NULL if only keys are tested */
    uint8_t *name_matches;    /* a row of bits for each name, one for each regular expression */
    size_t row_bytes;
    bool *keep;
    struct walker *walkers;
};

struct walker {
    const struct pass *pass;
    struct pk_matcher matcher;
    struct pk_buffer path;
    bool spells_paths;
    bool inside_match; /* then patterns learn that they match, and nothing else changes */
    PK_VECTOR(struct pk_pattern *) hits; /* of the thing being tested */
    PK_CACHE_LINE_GAP;
};

static struct pk_text spelling(const struct pass *pass, pk_name name)
{
    const char *demangled = pass->names ? pass->names[name].demangled : NULL;
    return demangled ? pk_text_of(demangled) : pk_name_text(&pass->profile->names, name);
}

static pk_literal literal_of(const struct pass *pass, pk_name name)
{
    return pass->names ? pass->names[name].literal
                       : pk_literals_find(&pass->set->literals, &pass->profile->names, name);
}

static void study_names(void *context, size_t batch, unsigned worker)
{
    const struct pass *pass = context;
    struct pk_pattern_set *set = pass->set;
    const struct pk_names *names = &pass->profile->names;
    size_t end = PK_MIN((batch + 1) * NAME_BATCH, pk_names_count(names));
    for (pk_name name = (pk_name)batch * NAME_BATCH; name < end; name++) {
        struct name_facts *facts = &pass->names[name];
        facts->literal = PK_NONE;
        if (set->options->demangle &&
            (facts->demangled = pk_demangle(pk_name_text(names, name).start)))
            facts->literal = pk_literals_find_text(&set->literals, pk_text_of(facts->demangled));
        if (facts->literal == PK_NONE)
            facts->literal = pk_literals_find(&set->literals, names, name);
        for (size_t i = 0; pass->row_bytes && i < set->regexes.count; i++) {
            const struct pk_pattern *pattern = set->regexes.items[i];
            if (pattern->scopes & PK_SCOPE_NAMES &&
                pk_regex_matches(&pass->walkers[worker].matcher, pattern->regex, pattern->text,
                                 spelling(pass, name))) {
                pass->name_matches[name * pass->row_bytes + i / 8] |= (uint8_t)(1 << i % 8);
                facts->matches_regex = true;
            }
        }
    }
}

static void hit(struct walker *walker, struct pk_pattern *pattern)
{
    for (size_t i = 0; i < walker->hits.count; i++)
        if (walker->hits.items[i] == pattern)
            return;
    *pk_vector_add(&walker->hits) = pattern;
}

static void hit_literal(struct walker *walker, uint32_t pattern)
{
    if (pattern != PK_NONE)
        hit(walker, &walker->pass->set->patterns.items[pattern]);
}

static void test_bare_name(struct walker *walker, pk_name name)
{
    const struct pass *pass = walker->pass;
    hit_literal(walker, pk_literals_name_pattern(&pass->set->literals, literal_of(pass, name)));
    if (pass->row_bytes && pass->names[name].matches_regex)
        for (size_t i = 0; i < pass->set->regexes.count; i++)
            if (pass->name_matches[name * pass->row_bytes + i / 8] >> i % 8 & 1)
                hit(walker, pass->set->regexes.items[i]);
}

static void test_path(struct walker *walker, pk_literal_node node, enum pk_scope scope)
{
    const struct pk_pattern_set *set = walker->pass->set;
    hit_literal(walker, pk_literals_node_pattern(&set->literals, node));
    for (size_t i = 0; set->regex_scopes & scope && i < set->regexes.count; i++) {
        struct pk_pattern *pattern = set->regexes.items[i];
        if (pattern->scopes & scope && !(walker->inside_match && pattern->matched) &&
            pk_regex_matches(&walker->matcher, pattern->regex, pattern->text,
                             pk_buffer_text(&walker->path)))
            hit(walker, pattern);
    }
}

/* Ends the test of one thing of the given SCOPE. Returns whether it matched. */
static bool credit(struct walker *walker, enum pk_scope scope, uint64_t samples)
{
    bool matched = walker->hits.count > 0;
    for (; walker->hits.count; walker->hits.count--) {
        struct pk_pattern *pattern = *pk_vector_last(&walker->hits);
        if (!pattern->matched)
            pattern->matched = true;
        if (walker->inside_match)
            continue;
        pattern->samples += samples;
        if (scope == PK_SCOPE_KEYS)
            pattern->functions++;
        else if (scope == PK_SCOPE_INLINEES)
            pattern->inlinees++;
        else
            pattern->targets++;
    }
    return matched;
}

static void put_step(struct walker *walker, pk_loc site, const char *sign, pk_name name)
{
    pk_put_char(&walker->path, ':');
    pk_put_loc(&walker->path, site);
    pk_put_string(&walker->path, sign);
    pk_put_text(&walker->path, spelling(walker->pass, name));
}

static pk_literal_node test_frames(struct walker *walker, pk_context context)
{
    const struct pass *pass = walker->pass;
    struct pk_literals *literals = &pass->set->literals;
    const struct pk_frame *frame = pk_context_frame(&pass->profile->contexts, context);
    pk_literal_node caller = frame->parent == PK_NONE ? pk_literals_context_start(literals)
                                                      : test_frames(walker, frame->parent);
    if (pass->set->regex_scopes && frame->parent == PK_NONE)
        pk_put_text(&walker->path, spelling(pass, frame->name));
    else if (pass->set->regex_scopes)
        put_step(walker, frame->site, " @ ", frame->name);
    if (pass->set->scopes & PK_SCOPE_NAMES)
        test_bare_name(walker, frame->name);
    if (caller == PK_NONE)
        return PK_NONE;
    return pk_literals_step(literals, caller, frame->site, literal_of(pass, frame->name));
}

/* Leaves the key's spelling in the path if a regular expression needs it. */
static pk_literal_node test_key(struct walker *walker, pk_context context)
{
    const struct pass *pass = walker->pass;
    struct pk_literals *literals = &pass->set->literals;
    bool is_native = pass->set->options->dialect == PK_PROFKIT_PATTERNS;
    pk_name name = pk_context_frame(&pass->profile->contexts, context)->name;
    pk_literal_node node;
    walker->path.size = 0;
    if (pass->profile->flags & PK_CONTEXTS) {
        pk_put_string(&walker->path, is_native ? "[" : "");
        node = pk_literals_context_end(literals, test_frames(walker, context));
        pk_put_string(&walker->path, is_native ? "]" : "");
    } else {
        pk_put_text(&walker->path, spelling(pass, name));
        node = pk_literals_function(literals, literal_of(pass, name));
    }
    if (is_native || !(pass->profile->flags & PK_CONTEXTS))
        test_bare_name(walker, name);
    test_path(walker, node, PK_SCOPE_KEYS);
    return node;
}

/* Returns whether any matched. */
static bool filter_targets(struct walker *walker, struct pk_body *body, pk_literal_node node)
{
    struct pk_pattern_set *set = walker->pass->set;
    bool by_name = set->removes && set->scopes & PK_SCOPE_NAMES, found = false;
    if (!by_name && !(set->scopes & PK_SCOPE_TARGETS))
        return false;
    node = pk_literals_targets(&set->literals, node);
    size_t path_size = walker->path.size;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->target_count; i++) {
        struct pk_target target = body->targets[i];
        if (walker->spells_paths)
            put_step(walker, target.loc, " @@ ", target.name);
        if (by_name)
            test_bare_name(walker, target.name);
        pk_literal name = literal_of(walker->pass, target.name);
        test_path(walker, pk_literals_step(&set->literals, node, target.loc, name),
                  PK_SCOPE_TARGETS);
        walker->path.size = path_size;
        bool matched = credit(walker, PK_SCOPE_TARGETS, 0);
        found |= matched;
        if (walker->inside_match || matched != set->removes)
            body->targets[kept++] = target;
    }
    body->target_count = kept;
    return found;
}

struct outcome {
    bool found;       /* a match, here or further down */
    uint64_t removed; /* the totals of the inlinees that went */
};

static struct outcome filter_body(struct walker *walker, struct pk_body *body,
                                  pk_literal_node node);

/* A pattern whose only matches lie inside another's still deserves no warning. */
static void look_inside_match(struct walker *walker, struct pk_body *body, pk_literal_node node)
{
    bool was_inside = walker->inside_match;
    walker->inside_match = true;
    if (walker->pass->set->patterns.count > 1)
        filter_body(walker, body, node);
    walker->inside_match = was_inside;
}

static struct outcome filter_body(struct walker *walker, struct pk_body *body, pk_literal_node node)
{
    struct pk_pattern_set *set = walker->pass->set;
    struct outcome outcome = {0};
    if (node == PK_NONE && !walker->spells_paths && !(set->scopes & PK_SCOPE_NAMES))
        return outcome;
    outcome.found = filter_targets(walker, body, node);
    size_t path_size = walker->path.size;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        pk_literal_node inner = pk_literals_step(&set->literals, node, inlinee->site,
                                                 literal_of(walker->pass, inlinee->name));
        if (walker->spells_paths)
            put_step(walker, inlinee->site, " @ ", inlinee->name);
        if (set->scopes & PK_SCOPE_NAMES)
            test_bare_name(walker, inlinee->name);
        test_path(walker, inner, PK_SCOPE_INLINEES);
        uint64_t total = inlinee->total;
        bool matched = credit(walker, PK_SCOPE_INLINEES, total);
        struct outcome below = {.found = matched};
        if (matched)
            look_inside_match(walker, inlinee, inner);
        else
            below = filter_body(walker, inlinee, inner);
        walker->path.size = path_size;

        bool stays = walker->inside_match || (set->removes ? !matched : below.found);
        outcome.found |= below.found;
        outcome.removed = pk_saturating_add(outcome.removed, stays ? below.removed : total);
        if (stays && kept++ != i)
            body->inlinees[kept - 1] = *inlinee;
    }
    body->inlinee_count = kept;
    body->total = pk_saturating_subtract(body->total, outcome.removed);
    return outcome;
}

static void filter_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct pass *pass = context;
    struct walker *walker = &pass->walkers[worker];
    bool *keep = &pass->keep[function - pass->profile->functions.items];
    pk_literal_node node = test_key(walker, function->context);
    if (credit(walker, PK_SCOPE_KEYS, function->body.total)) {
        look_inside_match(walker, &function->body, node);
        *keep = !pass->set->removes;
    } else {
        *keep = filter_body(walker, &function->body, node).found || pass->set->removes;
    }
}

static struct pk_error *walker_fini(struct walker *walker, struct pk_error *earlier)
{
    struct pk_error *error = pk_matcher_fini(&walker->matcher);
    pk_buffer_fini(&walker->path);
    pk_vector_fini(&walker->hits);
    if (!earlier)
        return error;
    pk_error_free(error);
    return earlier;
}

struct pk_error *pk_pattern_set_apply(struct pk_pattern_set *set, struct pk_profile *profile)
{
    size_t name_count = pk_names_count(&profile->names);
    struct pass pass = {.set = set, .profile = profile};
    pass.keep = pk_alloc(profile->functions.count, sizeof *pass.keep);
    pass.walkers = pk_alloc(profile->threads, sizeof *pass.walkers);
    for (unsigned i = 0; i < profile->threads; i++)
        pass.walkers[i] = (struct walker){
            &pass, .spells_paths = set->regex_scopes & (PK_SCOPE_INLINEES | PK_SCOPE_TARGETS)};
    if (set->scopes & DEEP_SCOPES || set->options->demangle) {
        pass.row_bytes = set->regex_scopes & PK_SCOPE_NAMES ? (set->regexes.count + 7) / 8 : 0;
        pass.name_matches = pk_alloc_zeroed(name_count, pass.row_bytes);
        pass.names = pk_alloc_zeroed(name_count, sizeof *pass.names);
        pk_parallel_each(profile->threads, (name_count + NAME_BATCH - 1) / NAME_BATCH, study_names,
                         &pass);
    }
    pk_profile_each(profile, filter_function, &pass);
    pk_profile_keep(profile, pass.keep);

    struct pk_error *error = NULL;
    for (unsigned i = 0; i < profile->threads; i++)
        error = walker_fini(&pass.walkers[i], error);
    for (size_t name = 0; pass.names && name < name_count; name++)
        free(pass.names[name].demangled);
    free(pass.names);
    free(pass.name_matches);
    free(pass.walkers);
    free(pass.keep);
    return error;
}

static bool has_hashed_frame(const struct pk_profile *profile, pk_context context)
{
    for (; context != PK_NONE; context = pk_context_frame(&profile->contexts, context)->parent)
        if (pk_name_is_hash(&profile->names, pk_context_frame(&profile->contexts, context)->name))
            return true;
    return false;
}

bool pk_pattern_set_may_match(struct pk_pattern_set *set, const struct pk_profile *profile,
                              pk_context function)
{
    /* Another input may yet spell a hash, and a regular expression match that. */
    if (set->regex_scopes && has_hashed_frame(profile, function))
        return true;
    struct walker walker = {.pass = &(struct pass){.set = set, .profile = profile}};
    bool may_match = test_key(&walker, function) != PK_NONE || walker.hits.count > 0;
    struct pk_error *error = walker_fini(&walker, NULL);
    may_match |= error != NULL;
    pk_error_free(error);
    return may_match;
}
