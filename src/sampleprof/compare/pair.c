#include "sampleprof/compare/pair.h"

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

static void import_keys(struct pk_profile *into, const struct pk_profile *from)
{
    pk_name *names = pk_names_import(&into->names, &from->names);
    free(pk_contexts_import(&into->contexts, &from->contexts, names));
    free(names);
}

/* Settled ids depend only on which keys there are. */
void pk_pair_align(struct pk_profile_pair *pair)
{
    import_keys(&pair->sides[PK_OLD], &pair->sides[PK_NEW]);
    import_keys(&pair->sides[PK_NEW], &pair->sides[PK_OLD]);
    for (int side = 0; side < PK_SIDES; side++)
        pk_profile_settle(&pair->sides[side]);
}

struct pk_body_pair *pk_pair_match(const struct pk_profile_pair *pair)
{
    struct pk_body_pair *matches =
        pk_alloc_zeroed(pk_pair_keys(pair)->contexts.frames.count, sizeof *matches);
    for (int side = 0; side < PK_SIDES; side++) {
        for (size_t i = 0; i < pair->sides[side].functions.count; i++) {
            const struct pk_function *function = &pair->sides[side].functions.items[i];
            matches[function->context].bodies[side] = &function->body;
        }
    }
    return matches;
}
