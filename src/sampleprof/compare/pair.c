#include "sampleprof/compare/pair.h"

#include "base/parallel.h"
#include "names/canonical.h"

void pk_pair_init(struct pk_profile_pair *pair, unsigned threads)
{
    *pair = (struct pk_profile_pair){0};
    for (int side = 0; side < PK_SIDES; side++)
        pk_profile_init(&pair->sides[side], threads);
}

void pk_pair_fini(struct pk_profile_pair *pair)
{
    for (int side = 0; side < PK_SIDES; side++)
        pk_profile_fini(&pair->sides[side]);
}

struct pk_error *pk_pair_check_kinds(const struct pk_profile_pair *pair, unsigned flags)
{
    const struct pk_profile *sides = pair->sides;
    if (!sides[PK_OLD].functions.count || !sides[PK_NEW].functions.count)
        return NULL;
    unsigned differing = (sides[PK_OLD].flags ^ sides[PK_NEW].flags) & flags;
    if (differing & PK_PROBES) {
        bool newer = sides[PK_NEW].flags & PK_PROBES;
        return pk_fail("cannot compare %s, which counts pseudo probes, with %s, which counts lines",
                       pair->paths[newer], pair->paths[!newer]);
    }
    if (differing & PK_CONTEXTS) {
        bool newer = sides[PK_NEW].flags & PK_CONTEXTS;
        return pk_fail("cannot compare %s, which has calling contexts, with %s, which has none; "
                       "convert both with profkit merge --convert-sample-profile-layout=flat",
                       pair->paths[newer], pair->paths[!newer]);
    }
    return NULL;
}

/* Gives INTO the first NAME_COUNT names and CONTEXT_COUNT contexts of FROM. */
static void import_keys(struct pk_profile *into, struct pk_profile *from, size_t name_count,
                        size_t context_count)
{
    pk_name *map = pk_names_import_first(&into->names, &from->names, name_count);
    free(pk_contexts_import_first(&into->contexts, &from->contexts, context_count, map));
    free(map);
}

static void settle_side(void *pair, size_t side, unsigned worker PK_UNUSED)
{
    pk_profile_settle(&((struct pk_profile_pair *)pair)->sides[side]);
}

/* Settled ids depend only on which keys there are. */
void pk_pair_align(struct pk_profile_pair *pair)
{
    struct pk_profile *old = &pair->sides[PK_OLD], *new = &pair->sides[PK_NEW];
    size_t name_count = pk_names_count(&old->names), context_count = old->contexts.frames.count;
    import_keys(old, new, pk_names_count(&new->names), new->contexts.frames.count);
    import_keys(new, old, name_count, context_count);
    pk_parallel_each(new->threads, PK_SIDES, settle_side, pair);
}

static struct pk_text spell_stem(struct pk_buffer *spelling, const struct pk_profile *profile,
                                 const struct pk_function *function)
{
    spelling->size = 0;
    pk_put_stem(spelling, pk_name_text(&profile->names, function->name));
    return pk_buffer_text(spelling);
}

double pk_share_renamed_by_suffix(const struct pk_profile_pair *pair)
{
    const struct pk_profile *old = &pair->sides[PK_OLD], *new = &pair->sides[PK_NEW];
    uint8_t *sides = pk_alloc_zeroed(pk_names_count(&new->names), 1); /* a bit each, by name */
    for (int side = 0; side < PK_SIDES; side++)
        for (size_t i = 0; i < pair->sides[side].functions.count; i++)
            sides[pair->sides[side].functions.items[i].name] |= (uint8_t)(1 << side);
    struct pk_names vanished = {0};
    struct pk_buffer spelling = {0};
    for (size_t i = 0; i < old->functions.count; i++)
        if (sides[old->functions.items[i].name] == 1 << PK_OLD)
            pk_names_intern_verbatim(&vanished,
                                     spell_stem(&spelling, old, &old->functions.items[i]));
    uint64_t renamed = 0;
    for (size_t i = 0; i < new->functions.count; i++) {
        const struct pk_function *function = &new->functions.items[i];
        if (sides[function->name] == 1 << PK_NEW &&
            pk_names_find(&vanished, spell_stem(&spelling, new, function)) != PK_NONE)
            pk_add_to(&renamed, function->total);
    }
    pk_buffer_fini(&spelling);
    pk_names_fini(&vanished);
    free(sides);
    return pk_share(renamed, pk_profile_total(new));
}

struct pk_function_pair *pk_match_functions(const struct pk_profile *old,
                                            const struct pk_profile *new)
{
    const struct pk_profile *sides[PK_SIDES] = {old, new};
    struct pk_function_pair *matches = pk_alloc_zeroed(new->contexts.frames.count, sizeof *matches);
    for (int side = old ? PK_OLD : PK_NEW; side < PK_SIDES; side++) {
        for (size_t i = 0; i < sides[side]->functions.count; i++) {
            const struct pk_function *function = &sides[side]->functions.items[i];
            matches[function->context].sides[side] = function;
        }
    }
    return matches;
}

struct pk_body_pair pk_unpack_pair(struct pk_unpacker *unpackers, struct pk_function_pair pair)
{
    struct pk_body_pair trees = {0};
    for (int side = 0; side < PK_SIDES; side++)
        if (pair.sides[side])
            trees.bodies[side] = pk_unpack(&unpackers[side], pair.sides[side]);
    return trees;
}
