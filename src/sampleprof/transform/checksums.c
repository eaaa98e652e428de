/* Records of a function with different checksums are of different code, and cannot be summed. */
#include "sampleprof/transform/transform.h"

struct tally {
    uint64_t functions, inlinees, samples; /* dropped */
    pk_context first_conflict;             /* the lowest context with one, to name it */
    PK_CACHE_LINE_GAP;
};

struct resolution {
    struct pk_profile *profile;
    enum pk_checksum_policy policy;
    struct tally *tallies;
};

static bool beats(const struct pk_body *a, const struct pk_body *b, enum pk_checksum_policy policy)
{
    if (!a->checksum || !b->checksum)
        return a->checksum;
    if (policy != PK_HEAVIEST_CHECKSUM && a->precedence != b->precedence)
        return a->precedence < b->precedence;
    return a->total != b->total ? a->total > b->total : a->checksum < b->checksum;
}

static bool joins_winner(const struct resolution *resolution, const struct pk_body *body)
{
    return body->checksum == 0 && resolution->policy != PK_REFUSE_ANY_MIX;
}

/* Returns the total dropped from BODY, which the records above it lose too. */
static uint64_t resolve_inlinees(const struct resolution *resolution, struct pk_body *body,
                                 unsigned worker)
{
    struct pk_body *inlinees = body->inlinees;
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (size_t first = 0, end = 0; first < body->inlinee_count; first = end) {
        struct pk_body *winner = &inlinees[first];
        while (++end < body->inlinee_count && inlinees[end].site == winner->site &&
               inlinees[end].name == winner->name)
            if (beats(&inlinees[end], winner, resolution->policy))
                winner = &inlinees[end];
        for (struct pk_body *other = &inlinees[first]; other < inlinees + end; other++) {
            if (other != winner && joins_winner(resolution, other)) {
                pk_body_absorb(winner, other, &resolution->profile->stores[worker]);
            } else if (other != winner) {
                dropped = pk_saturating_add(dropped, other->total);
                resolution->tallies[worker].inlinees++;
            }
        }
        dropped = pk_saturating_add(dropped, resolve_inlinees(resolution, winner, worker));
        inlinees[kept++] = *winner;
    }
    body->inlinee_count = kept;
    body->total = pk_saturating_subtract(body->total, dropped);
    return dropped;
}

static void resolve_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct resolution *resolution = context;
    struct tally *tally = &resolution->tallies[worker];
    uint64_t before = tally->inlinees;
    tally->samples =
        pk_saturating_add(tally->samples, resolve_inlinees(resolution, &function->body, worker));
    if (tally->inlinees > before)
        tally->first_conflict = PK_MIN(tally->first_conflict, function->context);
}

static void resolve_top_level(const struct resolution *resolution)
{
    struct pk_profile *profile = resolution->profile;
    struct pk_function *functions = profile->functions.items;
    struct pk_function **winners = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *winners);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function **winner = &winners[functions[i].context];
        if (!*winner || beats(&functions[i].body, &(*winner)->body, resolution->policy))
            *winner = &functions[i];
    }
    struct tally *tally = resolution->tallies;
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *winner = winners[functions[i].context];
        keep[i] = winner == &functions[i];
        if (!keep[i] && joins_winner(resolution, &functions[i].body)) {
            pk_count_add(&winner->head, functions[i].head, &profile->stores->saturated);
            pk_body_absorb(&winner->body, &functions[i].body, profile->stores);
        } else if (!keep[i]) {
            tally->functions++;
            tally->samples = pk_saturating_add(tally->samples, functions[i].body.total);
            tally->first_conflict = PK_MIN(tally->first_conflict, functions[i].context);
        }
    }
    pk_profile_keep(profile, keep);
    free(keep);
    free(winners);
}

static struct pk_error *report(const struct resolution *resolution, struct tally sum,
                               uint64_t total, struct pk_log *log)
{
    static const char *const winners[] = {"heaviest", "first", "last"};
    struct pk_buffer key = {0};
    pk_put_key(&key, resolution->profile, sum.first_conflict);
    struct pk_error *error = NULL;
    if (resolution->policy >= PK_REFUSE_CONFLICTS)
        error = pk_fail("checksums conflict in '%.*s': the inputs come from different builds",
                        PK_TEXT_ARGS(pk_buffer_text(&key)));
    else
        pk_log_warning(
            log,
            "checksums conflict, as in '%.*s'; the %s won, which dropped %s function%s and %s "
            "inlinee%s with a total of %s (%.1f%%)",
            PK_TEXT_ARGS(pk_buffer_text(&key)), winners[resolution->policy],
            pk_grouped(sum.functions).text, pk_plural(sum.functions), pk_grouped(sum.inlinees).text,
            pk_plural(sum.inlinees), pk_grouped(sum.samples).text, pk_percent(sum.samples, total));
    pk_buffer_fini(&key);
    return error;
}

struct pk_error *pk_profile_resolve_checksums(struct pk_profile *profile,
                                              enum pk_checksum_policy policy, struct pk_log *log)
{
    if (!(profile->flags & PK_PROBES))
        return NULL;
    uint64_t total = pk_profile_total(profile);
    struct resolution resolution = {profile, policy,
                                    pk_alloc(profile->threads, sizeof(struct tally))};
    struct tally sum = {.first_conflict = PK_NONE};
    for (unsigned i = 0; i < profile->threads; i++)
        resolution.tallies[i] = sum;
    resolve_top_level(&resolution);
    pk_profile_each(profile, resolve_function, &resolution);
    pk_profile_sort(profile);
    for (unsigned i = 0; i < profile->threads; i++) {
        sum.functions += resolution.tallies[i].functions;
        sum.inlinees += resolution.tallies[i].inlinees;
        sum.samples = pk_saturating_add(sum.samples, resolution.tallies[i].samples);
        sum.first_conflict = PK_MIN(sum.first_conflict, resolution.tallies[i].first_conflict);
    }
    free(resolution.tallies);
    return sum.first_conflict == PK_NONE ? NULL : report(&resolution, sum, total, log);
}

static void set_precedence(struct pk_body *body, uint32_t precedence)
{
    body->precedence = precedence;
    for (size_t i = 0; i < body->inlinee_count; i++)
        set_precedence(&body->inlinees[i], precedence);
}

void pk_profile_set_precedence(struct pk_profile *profile, uint32_t precedence)
{
    for (size_t i = 0; profile->flags & PK_PROBES && i < profile->functions.count; i++)
        set_precedence(&profile->functions.items[i].body, precedence);
}
