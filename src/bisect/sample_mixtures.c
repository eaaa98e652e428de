/*
 * Here a difference is a record. It can be split into parts: the record's own counts, and each
 * inlinee that differs. Those are differences too, so they form a tree.
 */
#include "base/escape.h"
#include "bisect/mixtures.h"
#include "sampleprof/formats/formats.h"
#include "sampleprof/model/forest.h"

/* NULL on a side that lacks the function. */
struct tree_pair {
    const struct pk_tree *sides[PK_SIDES];
};

struct difference {
    struct pk_body_pair record;
    pk_context function;     /* that it is, or is in */
    pk_difference_id parent; /* PK_NONE for a function */
    bool is_own_counts;      /* of its parent's record, without the inlinees; the last part */

    pk_difference_id first_part; /* the parts have consecutive ids */
    uint32_t part_count;         /* 0 unless it has been split */
    enum pk_side side;           /* that a mixture takes it from, unless it has been split */
};

struct mixer {
    struct pk_mixtures mixtures;
    struct pk_summary summaries[PK_SIDES];
    struct pk_encoding encoding;
    struct pk_profile_pair *pair;
    struct pk_forest forests[PK_SIDES];
    struct tree_pair *functions;              /* by context */
    PK_VECTOR(struct difference) differences; /* the functions first, all from the good side */
};

static bool are_equal(struct pk_body_pair record)
{
    const struct pk_body *good = record.bodies[PK_GOOD_SIDE], *bad = record.bodies[PK_BAD_SIDE];
    return good && bad && pk_bodies_equal(good, bad);
}

static const struct pk_body *either_body(struct pk_body_pair record)
{
    const struct pk_body *body =
        record.bodies[record.bodies[PK_BAD_SIDE] ? PK_BAD_SIDE : PK_GOOD_SIDE];
    assert(body);
    return body;
}

static bool heads_differ(struct tree_pair function)
{
    const struct pk_tree *good = function.sides[PK_GOOD_SIDE], *bad = function.sides[PK_BAD_SIDE];
    return good && bad && good->head != bad->head;
}

static struct mixer mixer_of(struct pk_profile_pair *pair)
{
    size_t count = pk_pair_keys(pair)->contexts.frames.count;
    struct mixer mixer = {.pair = pair,
                          .functions = pk_alloc_zeroed(count, sizeof *mixer.functions)};
    for (int side = 0; side < PK_SIDES; side++) {
        mixer.forests[side] = pk_forest_of(&pair->sides[side]);
        for (size_t i = 0; i < mixer.forests[side].trees.count; i++) {
            const struct pk_tree *tree = &mixer.forests[side].trees.items[i];
            mixer.functions[tree->context].sides[side] = tree;
        }
    }
    for (pk_context id = 0; id < count; id++) {
        const struct pk_tree *good = mixer.functions[id].sides[PK_GOOD_SIDE],
                             *bad = mixer.functions[id].sides[PK_BAD_SIDE];
        struct pk_body_pair record = {{good ? &good->body : NULL, bad ? &bad->body : NULL}};
        if ((good || bad) && (!are_equal(record) || heads_differ(mixer.functions[id])))
            *pk_vector_add(&mixer.differences) =
                (struct difference){record, id, .parent = PK_NONE, .side = PK_GOOD_SIDE};
    }
    return mixer;
}

static void destroy(struct pk_mixtures *mixtures)
{
    struct mixer *mixer = (struct mixer *)mixtures;
    free(mixer->functions);
    for (int side = 0; side < PK_SIDES; side++)
        pk_forest_fini(&mixer->forests[side]);
    pk_vector_fini(&mixer->differences);
    free(mixer);
}

/* The part of BODY's total that its inlinees do not explain. It wraps if they exceed the total. */
static pk_u128 own_total(const struct pk_body *body)
{
    pk_u128 total = body->total;
    for (size_t i = 0; i < body->inlinee_count; i++)
        total -= body->inlinees[i].total;
    return total;
}

static bool own_counts_differ(const struct mixer *mixer, const struct difference *difference)
{
    const struct pk_body *const *bodies = difference->record.bodies;
    if (!bodies[PK_GOOD_SIDE] || !bodies[PK_BAD_SIDE] ||
        (difference->parent == PK_NONE && heads_differ(mixer->functions[difference->function])))
        return true;
    struct pk_body good = *bodies[PK_GOOD_SIDE], bad = *bodies[PK_BAD_SIDE];
    bool totals_differ = own_total(&good) != own_total(&bad);
    good.total = bad.total = good.inlinee_count = bad.inlinee_count = 0;
    return totals_differ || !pk_bodies_equal(&good, &bad);
}

/* Does nothing if no inlinee of the difference differs. */
static void split(struct pk_mixtures *mixtures, pk_difference_id id)
{
    struct mixer *mixer = (struct mixer *)mixtures;
    struct difference whole = *pk_vector_at(&mixer->differences, id);
    if (whole.is_own_counts || whole.part_count)
        return;
    size_t first = mixer->differences.count;
    struct difference part = {.function = whole.function, .parent = id, .side = whole.side};
    struct pk_join inlinees = PK_JOIN(whole.record, inlinees, inlinee_count);
    while (pk_join_next_inlinee(&inlinees, &part.record))
        if (!are_equal(part.record))
            *pk_vector_add(&mixer->differences) = part;
    if (mixer->differences.count == first)
        return;
    if (own_counts_differ(mixer, &whole)) {
        part.record = whole.record;
        part.is_own_counts = true;
        *pk_vector_add(&mixer->differences) = part;
    }
    mixer->differences.items[id].first_part = (pk_difference_id)first;
    mixer->differences.items[id].part_count = (uint32_t)(mixer->differences.count - first);
}

static void spell_difference(struct pk_buffer *out, const struct mixer *mixer,
                             const struct pk_speller *speller, pk_difference_id id)
{
    const struct difference *difference = pk_vector_at(&mixer->differences, id);
    if (difference->parent == PK_NONE) {
        pk_spell_key(out, speller, pk_pair_keys(mixer->pair), difference->function);
        return;
    }
    spell_difference(out, mixer, speller, difference->parent);
    const struct pk_body *body = either_body(difference->record);
    if (!difference->is_own_counts)
        pk_spell_step(out, speller, body->site, PK_FRAME_SEPARATOR, body->name);
}

/* The side that a difference's own counts, and a function's head count, come from. */
static enum pk_side own_side(const struct mixer *mixer, const struct difference *difference)
{
    if (!difference->part_count)
        return difference->side;
    const struct difference *last =
        &mixer->differences.items[difference->first_part + difference->part_count - 1];
    return last->is_own_counts ? last->side : PK_GOOD_SIDE;
}

/* Sets *MIXED, which shares its arrays with the sides. False if the mixture lacks the record. */
static bool mix(const struct mixer *mixer, const struct difference *difference,
                struct pk_arena *arena, struct pk_body *mixed)
{
    const struct pk_body *own = difference->record.bodies[own_side(mixer, difference)];
    const struct pk_body *key = either_body(difference->record);
    *mixed =
        own ? *own
            : (struct pk_body){.site = key->site, .checksum = key->checksum, .name = key->name};
    if (!difference->part_count)
        return own;

    struct pk_join inlinees = PK_JOIN(difference->record, inlinees, inlinee_count);
    pk_u128 total = own_total(mixed);
    mixed->inlinees = pk_arena_alloc(
        arena, (inlinees.left[PK_GOOD_SIDE] + inlinees.left[PK_BAD_SIDE]) * sizeof *mixed);
    mixed->inlinee_count = 0;
    const struct difference *part = &mixer->differences.items[difference->first_part];
    const struct difference *end = part + difference->part_count;
    for (struct pk_body_pair record; pk_join_next_inlinee(&inlinees, &record);) {
        struct pk_body *inlinee = &mixed->inlinees[mixed->inlinee_count];
        if (part == end || either_body(part->record) != either_body(record))
            *inlinee = *either_body(record);
        else if (!mix(mixer, part++, arena, inlinee))
            continue;
        total += inlinee->total;
        mixed->inlinee_count++;
    }
    bool is_negative = total >> 127;
    mixed->total = is_negative ? 0 : (uint64_t)PK_MIN(total, UINT64_MAX);
    return own || mixed->inlinee_count;
}

static struct pk_forest mixture_of(const struct mixer *mixer)
{
    struct pk_forest mixture = {0};
    size_t next = 0;
    for (pk_context id = 0; id < pk_pair_keys(mixer->pair)->contexts.frames.count; id++) {
        const struct pk_tree *const *sides = mixer->functions[id].sides;
        const struct difference *difference =
            next < mixer->differences.count ? &mixer->differences.items[next] : NULL;
        if (difference && difference->parent == PK_NONE && difference->function == id) {
            const struct pk_tree *own = sides[own_side(mixer, difference)];
            struct pk_body body;
            if (mix(mixer, difference, &mixture.store.arena, &body))
                *pk_vector_add(&mixture.trees) = (struct pk_tree){body, own ? own->head : 0, id};
            next++;
        } else if (sides[PK_BAD_SIDE]) {
            *pk_vector_add(&mixture.trees) = *sides[PK_BAD_SIDE];
        }
    }
    return mixture;
}

/* Each mixture replaces the functions of the bad profile, which live on in its forest. */
static struct pk_error *write_mixture(const struct mixer *mixer, struct pk_output *output,
                                      const struct pk_write_options *options)
{
    struct pk_profile *profile = &mixer->pair->sides[PK_BAD_SIDE];
    struct pk_forest mixture = mixture_of(mixer);
    pk_profile_take_forest(profile, &mixture, NULL);
    pk_profile_sort(profile);
    return pk_profile_write(profile, output, options);
}

static struct pk_error *write_profile(struct pk_mixtures *mixtures, bool is_good_profile,
                                      struct pk_output *output)
{
    const struct mixer *mixer = (struct mixer *)mixtures;
    struct pk_write_options options = {
        .encoding = mixer->encoding,
        .summary = &mixer->summaries[is_good_profile ? PK_GOOD_SIDE : PK_BAD_SIDE]};
    if (is_good_profile)
        return pk_profile_write(&mixer->pair->sides[PK_GOOD_SIDE], output, &options);
    return write_mixture(mixer, output, &options);
}

static void put_culprits_in(struct pk_buffer *out, const struct mixer *mixer,
                            const struct pk_speller *speller, pk_difference_id id)
{
    const struct difference *difference = pk_vector_at(&mixer->differences, id);
    if (own_side(mixer, difference) == PK_BAD_SIDE) {
        size_t start = out->size;
        spell_difference(out, mixer, speller, id);
        pk_guard_literal(out, start);
        pk_put_char(out, '\n');
    }
    for (uint32_t i = 0; i < difference->part_count; i++)
        if (!mixer->differences.items[difference->first_part + i].is_own_counts)
            put_culprits_in(out, mixer, speller, difference->first_part + i);
}

static void put_culprits(const struct pk_mixtures *mixtures, struct pk_buffer *out, bool demangle)
{
    const struct mixer *mixer = (const struct mixer *)mixtures;
    struct pk_speller speller = pk_printable_speller(&pk_pair_keys(mixer->pair)->names, demangle);
    for (pk_difference_id id = 0; id < mixer->differences.count; id++)
        if (mixer->differences.items[id].parent == PK_NONE)
            put_culprits_in(out, mixer, &speller, id);
    pk_speller_fini(&speller);
}

static size_t count_differences(const struct pk_mixtures *mixtures)
{
    return ((const struct mixer *)mixtures)->differences.count;
}

static void choose(struct pk_mixtures *mixtures, pk_difference_id id, enum pk_side side)
{
    pk_vector_at(&((struct mixer *)mixtures)->differences, id)->side = side;
}

/* Mixtures are written through the bad profile, which thus needs the good profile's origins too. */
static void share_origins(struct pk_origins *bad, const struct pk_origins *good)
{
    for (pk_name name = 0; name < good->lists.count; name++) {
        struct pk_text text = pk_name_text(&good->names, name);
        if (!pk_origins_of(bad, text).count)
            pk_origins_add_list(bad, text, good->lists.items[name]);
    }
}

/* A compiler uses the summary that a file stores. Text has none, so mixtures are extbinary. */
struct pk_mixtures *pk_sample_mixtures_new(struct pk_profile_pair *pair,
                                           const struct pk_file_info *infos)
{
    struct mixer *mixer = pk_alloc(1, sizeof *mixer);
    struct pk_encoding bad = infos[PK_BAD_SIDE].encoding;
    *mixer = mixer_of(pair);
    share_origins(&pair->sides[PK_BAD_SIDE].origins, &pair->sides[PK_GOOD_SIDE].origins);
    mixer->encoding = bad.format == PK_GCOV ? bad : (struct pk_encoding){.format = PK_EXTBINARY};
    mixer->mixtures = (struct pk_mixtures){.suffix = bad.format == PK_GCOV ? ".gcov" : ".afdo",
                                           .count = count_differences,
                                           .choose = choose,
                                           .split = split,
                                           .write = write_profile,
                                           .put_culprits = put_culprits,
                                           .destroy = destroy};
    for (int side = 0; side < PK_SIDES; side++) {
        mixer->summaries[side] =
            infos[side].has_summary ? infos[side].summary : pk_summary_of(&pair->sides[side]);
        mixer->mixtures.paths[side] = pair->paths[side];
        mixer->mixtures.hot_counts[side] =
            pk_summary_threshold(&mixer->summaries[side], PK_HOT_CUTOFF);
    }
    return &mixer->mixtures;
}
