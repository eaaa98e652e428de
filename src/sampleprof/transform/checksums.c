/* Records of a function with different checksums are of different code, and cannot be summed. */
#include "base/sort.h"
#include "sampleprof/model/usage.h"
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

/* For a function or a body. A checksum of 0 is unknown: that record joins the winner. */
#define RIVAL_OF(record)                                                                           \
    ((struct pk_rival){(record)->checksum != 0, (record)->precedence, (record)->total,             \
                       (record)->checksum})

static void drop(struct pk_conflict *conflict, const struct pk_body *loser, uint64_t head)
{
    conflict->records++;
    pk_add_to(&conflict->total, loser->total);
    conflict->had_counts |= loser->total || head || pk_body_max_count(loser);
}

struct contest {
    enum pk_checksum_policy policy;
    struct pk_store *store;
    struct pk_conflict conflict;
};

/* Rivals are neighbours, and one without a checksum is the first. The winner moves to the last. */
static bool loses(void *context, struct pk_body *inlinee, struct pk_body *end)
{
    struct contest *contest = context;
    struct pk_body *next = inlinee + 1;
    if (next == end || !pk_are_rivals(inlinee, next))
        return false;
    if (!inlinee->checksum) {
        struct pk_body *winner = next;
        for (; next < end && pk_are_rivals(inlinee, next); next++)
            if (pk_rival_beats(RIVAL_OF(next), RIVAL_OF(winner), contest->policy))
                winner = next;
        inlinee->precedence = winner->precedence;
        pk_body_add(winner, inlinee, contest->store);
        inlinee->total = 0; /* which the caller keeps */
        contest->conflict.joined++;
        return true;
    }
    if (pk_rival_beats(RIVAL_OF(inlinee), RIVAL_OF(next), contest->policy)) {
        struct pk_body winner = *inlinee;
        *inlinee = *next;
        *next = winner;
    }
    drop(&contest->conflict, inlinee, 0);
    return true;
}

static void resolve_inlinees(void *context, struct pk_visit *visit)
{
    const struct resolution *resolution = context;
    const struct pk_function *function = visit->function;
    if (!function->packed ||
        (!pk_function_is_sum(function) && function->packed->pack->has_no_rivals))
        return;
    struct contest contest = {
        resolution->policy, &visit->unpacker.store, {.context = function->context}};
    pk_body_drop_inlinees(pk_visited_body(visit), PK_LOWER_TOTALS, loses, &contest);
    bool has_conflict = contest.conflict.records || contest.conflict.joined;
    if (has_conflict)
        *pk_vector_add(&resolution->tallies[visit->worker].conflicts) = contest.conflict;
    /* Keeping a sum spares the later passes from adding it up again. */
    visit->is_edited = has_conflict || pk_function_is_sum(function);
}

static void resolve_top_level(const struct resolution *resolution)
{
    struct pk_profile *profile = resolution->profile;
    struct pk_function *functions = profile->functions.items;
    struct pk_function **winners = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *winners);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function **winner = &winners[functions[i].context];
        if (!*winner ||
            pk_rival_beats(RIVAL_OF(&functions[i]), RIVAL_OF(*winner), resolution->policy))
            *winner = &functions[i];
    }
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    struct pk_unpacker unpacker = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *winner = winners[functions[i].context];
        keep[i] = winner == &functions[i];
        if (keep[i])
            continue;
        struct pk_conflict *conflict = pk_vector_add(&resolution->tallies->conflicts);
        *conflict = (struct pk_conflict){.context = functions[i].context};
        if (functions[i].checksum) {
            drop(conflict, pk_unpack(&unpacker, &functions[i]), functions[i].head);
        } else {
            conflict->joined++;
            functions[i].precedence = winner->precedence;
            pk_function_add(winner, &functions[i], &profile->saturated);
        }
    }
    pk_profile_keep(profile, keep);
    pk_unpacker_fini(&unpacker);
    free(keep);
    free(winners);
}

PK_ORDER(by_context, struct pk_conflict, PK_RISING(context));

void pk_profile_resolve_checksums(struct pk_profile *profile, enum pk_checksum_policy policy,
                                  struct pk_conflicts *conflicts)
{
    if (!(profile->flags & PK_PROBES))
        return;
    conflicts->whole = pk_profile_total(profile);
    struct resolution resolution = {profile, policy,
                                    pk_alloc_zeroed(profile->threads, sizeof(struct tally))};
    if (pk_profile_repeats_context(profile))
        resolve_top_level(&resolution);
    if (pk_profile_body_features(profile) & PK_HAS_CHECKSUMS)
        pk_profile_apply(profile, resolve_inlinees, &resolution);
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
    pk_add_to(&sum->loss.total, total);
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

void pk_profile_set_precedence(struct pk_profile *profile, uint32_t precedence)
{
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->precedence = precedence;
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].precedence = precedence;
}
