#include "bisect/mixture.h"

#include "sampleprof/formats/formats.h"

/* NULL on a side that lacks the function. */
struct pk_function_pair {
    const struct pk_function *sides[PK_SIDES];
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

static bool heads_differ(struct pk_function_pair function)
{
    const struct pk_function *good = function.sides[PK_GOOD_SIDE],
                             *bad = function.sides[PK_BAD_SIDE];
    return good && bad && good->head != bad->head;
}

struct pk_mixer pk_mixer_of(struct pk_profile_pair *pair)
{
    size_t count = pk_pair_keys(pair)->contexts.frames.count;
    struct pk_mixer mixer = {.pair = pair,
                             .functions = pk_alloc_zeroed(count, sizeof *mixer.functions)};
    for (int side = 0; side < PK_SIDES; side++) {
        for (size_t i = 0; i < pair->sides[side].functions.count; i++) {
            const struct pk_function *function = &pair->sides[side].functions.items[i];
            mixer.functions[function->context].sides[side] = function;
        }
    }
    struct pk_body_pair *records = pk_pair_match(pair);
    for (pk_context id = 0; id < count; id++) {
        bool exists = records[id].bodies[PK_GOOD_SIDE] || records[id].bodies[PK_BAD_SIDE];
        if (exists && (!are_equal(records[id]) || heads_differ(mixer.functions[id])))
            *pk_vector_add(&mixer.differences) =
                (struct pk_difference){records[id], id, .parent = PK_NONE, .side = PK_GOOD_SIDE};
    }
    free(records);
    return mixer;
}

void pk_mixer_fini(struct pk_mixer *mixer)
{
    free(mixer->functions);
    pk_vector_fini(&mixer->differences);
}

/* The part of BODY's total that its inlinees do not explain. It wraps if they exceed the total. */
static pk_u128 own_total(const struct pk_body *body)
{
    pk_u128 total = body->total;
    for (size_t i = 0; i < body->inlinee_count; i++)
        total -= body->inlinees[i].total;
    return total;
}

static bool own_counts_differ(const struct pk_mixer *mixer, const struct pk_difference *difference)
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

void pk_split_difference(struct pk_mixer *mixer, pk_difference_id id)
{
    struct pk_difference whole = *pk_vector_at(&mixer->differences, id);
    if (whole.is_own_counts || whole.part_count)
        return;
    size_t first = mixer->differences.count;
    struct pk_difference part = {.function = whole.function, .parent = id, .side = whole.side};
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

void pk_spell_difference(struct pk_buffer *out, const struct pk_mixer *mixer,
                         const struct pk_speller *speller, pk_difference_id id)
{
    const struct pk_difference *difference = pk_vector_at(&mixer->differences, id);
    if (difference->parent == PK_NONE) {
        size_t start = out->size;
        pk_spell_key(out, speller, pk_pair_keys(mixer->pair), difference->function);
        pk_guard_literal(out, start);
        return;
    }
    pk_spell_difference(out, mixer, speller, difference->parent);
    const struct pk_body *body = either_body(difference->record);
    if (!difference->is_own_counts)
        pk_spell_step(out, speller, body->site, PK_FRAME_SEPARATOR, body->name);
}

enum pk_side pk_own_side(const struct pk_mixer *mixer, const struct pk_difference *difference)
{
    if (!difference->part_count)
        return difference->side;
    const struct pk_difference *last =
        &mixer->differences.items[difference->first_part + difference->part_count - 1];
    return last->is_own_counts ? last->side : PK_GOOD_SIDE;
}

/* Sets *MIXED, which shares its arrays with the sides. False if the mixture lacks the record. */
static bool mix(const struct pk_mixer *mixer, const struct pk_difference *difference,
                struct pk_arena *arena, struct pk_body *mixed)
{
    const struct pk_body *own = difference->record.bodies[pk_own_side(mixer, difference)];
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
    const struct pk_difference *part = &mixer->differences.items[difference->first_part];
    const struct pk_difference *end = part + difference->part_count;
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

static void add_functions(struct pk_profile *profile, const struct pk_mixer *mixer,
                          struct pk_arena *arena)
{
    size_t next = 0;
    for (pk_context id = 0; id < profile->contexts.frames.count; id++) {
        const struct pk_function *const *sides = mixer->functions[id].sides;
        const struct pk_difference *difference =
            next < mixer->differences.count ? &mixer->differences.items[next] : NULL;
        if (difference && difference->parent == PK_NONE && difference->function == id) {
            const struct pk_function *own = sides[pk_own_side(mixer, difference)];
            struct pk_body body;
            if (mix(mixer, difference, arena, &body))
                pk_profile_add(profile, id, own ? own->head : 0, &body);
            next++;
        } else if (sides[PK_BAD_SIDE]) {
            *pk_vector_add(&profile->functions) = *sides[PK_BAD_SIDE];
        }
    }
}

/* The mixture takes the place of the bad profile's functions for as long as it is written. */
struct pk_error *pk_write_mixture(const struct pk_mixer *mixer, struct pk_output *output,
                                  const struct pk_write_options *options)
{
    struct pk_profile *profile = &mixer->pair->sides[PK_BAD_SIDE];
    pk_function_vector bad_functions = profile->functions;
    struct pk_arena arena = {0};
    profile->functions = (pk_function_vector){0};
    add_functions(profile, mixer, &arena);
    pk_profile_sort(profile);
    struct pk_error *error = pk_profile_write(profile, output, options);
    pk_vector_fini(&profile->functions);
    profile->functions = bad_functions;
    pk_arena_fini(&arena);
    return error;
}
