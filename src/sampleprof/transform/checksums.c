/* Records of a function with different checksums are of different code, and cannot be summed. */
#include "base/sort.h"
#include "sampleprof/transform/transform.h"

struct tally {
    PK_VECTOR(struct pk_conflict) conflicts;
    PK_CACHE_LINE_GAP;
};

struct resolution {
    struct pk_profile *profile;
    enum pk_checksum_policy policy;
    struct tally *tallies; /* by worker */
};

static bool beats(const struct pk_body *a, const struct pk_body *b, enum pk_checksum_policy policy)
{
    if (!a->checksum || !b->checksum)
        return a->checksum;
    if (pk_goes_by_order(policy) && a->precedence != b->precedence)
        return a->precedence < b->precedence;
    return a->total != b->total ? a->total > b->total : a->checksum < b->checksum;
}

static void drop(struct pk_conflict *conflict, const struct pk_body *loser, uint64_t head)
{
    conflict->records++;
    conflict->total = pk_saturating_add(conflict->total, loser->total);
    conflict->had_counts |= loser->total || head || pk_body_max_count(loser);
}

/* Returns the total dropped from BODY, which the records above it lose too. */
static uint64_t resolve_inlinees(const struct resolution *resolution, struct pk_body *body,
                                 struct pk_conflict *conflict, unsigned worker)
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
            if (other != winner && !other->checksum) {
                conflict->joined++;
                pk_body_absorb(winner, other, &resolution->profile->stores[worker]);
            } else if (other != winner) {
                dropped = pk_saturating_add(dropped, other->total);
                drop(conflict, other, 0);
            }
        }
        dropped =
            pk_saturating_add(dropped, resolve_inlinees(resolution, winner, conflict, worker));
        inlinees[kept++] = *winner;
    }
    body->inlinee_count = kept;
    body->total = pk_saturating_subtract(body->total, dropped);
    return dropped;
}

static void resolve_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct resolution *resolution = context;
    struct pk_conflict conflict = {.context = function->context};
    resolve_inlinees(resolution, &function->body, &conflict, worker);
    if (conflict.records || conflict.joined)
        *pk_vector_add(&resolution->tallies[worker].conflicts) = conflict;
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
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *winner = winners[functions[i].context];
        keep[i] = winner == &functions[i];
        if (keep[i])
            continue;
        struct pk_conflict *conflict = pk_vector_add(&resolution->tallies->conflicts);
        *conflict = (struct pk_conflict){.context = functions[i].context};
        if (functions[i].body.checksum) {
            drop(conflict, &functions[i].body, functions[i].head);
        } else {
            conflict->joined++;
            pk_count_add(&winner->head, functions[i].head, &profile->stores->saturated);
            pk_body_absorb(&winner->body, &functions[i].body, profile->stores);
        }
    }
    pk_profile_keep(profile, keep);
    free(keep);
    free(winners);
}

static int by_context(const void *left, const void *right)
{
    const struct pk_conflict *a = left, *b = right;
    return PK_COMPARE(a->context, b->context);
}

void pk_profile_resolve_checksums(struct pk_profile *profile, enum pk_checksum_policy policy,
                                  struct pk_conflicts *conflicts)
{
    if (!(profile->flags & PK_PROBES))
        return;
    conflicts->whole = pk_profile_total(profile);
    struct resolution resolution = {profile, policy,
                                    pk_alloc_zeroed(profile->threads, sizeof(struct tally))};
    resolve_top_level(&resolution);
    pk_profile_each(profile, resolve_function, &resolution);
    pk_profile_sort(profile);
    for (struct tally *tally = resolution.tallies; tally < resolution.tallies + profile->threads;
         tally++) {
        pk_vector_append(&conflicts->list, tally->conflicts.items, tally->conflicts.count);
        pk_vector_fini(&tally->conflicts);
    }
    free(resolution.tallies);
    pk_sort(conflicts->list.items, conflicts->list.count, sizeof *conflicts->list.items,
            by_context);
}

/* Several conflicts as one loss, with the first for its example. */
struct summed_loss {
    struct pk_loss loss;
    pk_context example;
};

static void add_loss(struct summed_loss *sum, pk_context context, uint64_t records, uint64_t total)
{
    if (!sum->loss.records)
        sum->example = context;
    sum->loss.records += records;
    sum->loss.total = pk_saturating_add(sum->loss.total, total);
}

void pk_note_conflicts(struct pk_ledger *ledger, struct pk_conflicts *conflicts,
                       const struct pk_profile *profile, enum pk_checksum_policy policy)
{
    if (!conflicts->list.count)
        return;
    bool *is_kept = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *is_kept);
    for (size_t i = 0; i < profile->functions.count; i++)
        is_kept[profile->functions.items[i].context] = true;
    bool is_asked = policy != PK_UNCHOSEN_CHECKSUM;
    enum { HARMFUL, HARMLESS, JOINED };
    struct summed_loss sums[] = {
        [HARMFUL] = {.loss = {PK_LOSS_CHECKSUMS, .is_asked = is_asked}},
        [HARMLESS] = {.loss = {PK_LOSS_CHECKSUMS, .is_asked = is_asked, .is_expected = true}},
        [JOINED] = {.loss = {PK_LOSS_ZERO_CHECKSUMS, .is_expected = true}}};
    for (size_t i = 0; i < conflicts->list.count; i++) {
        const struct pk_conflict *conflict = &conflicts->list.items[i];
        bool harms = conflict->had_counts && is_kept[conflict->context];
        add_loss(&sums[harms ? HARMFUL : HARMLESS], conflict->context, conflict->records,
                 conflict->total);
        add_loss(&sums[JOINED], conflict->context, conflict->joined, 0);
    }
    struct pk_buffer key = {0};
    for (struct summed_loss *sum = sums; sum < sums + PK_COUNT(sums); sum++) {
        if (!sum->loss.records)
            continue;
        key.size = 0;
        pk_put_key(&key, profile, sum->example);
        sum->loss.example = pk_buffer_text(&key);
        sum->loss.percent = pk_percent(sum->loss.total, conflicts->whole);
        pk_note_loss(ledger, sum->loss);
    }
    pk_buffer_fini(&key);
    free(is_kept);
    pk_vector_fini(&conflicts->list);
}

void pk_profile_end_conflicts(struct pk_profile *profile, enum pk_checksum_policy policy,
                              struct pk_ledger *ledger)
{
    struct pk_conflicts conflicts = {0};
    pk_profile_resolve_checksums(profile, policy, &conflicts);
    pk_note_conflicts(ledger, &conflicts, profile, policy);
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
