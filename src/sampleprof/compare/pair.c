#include "sampleprof/compare/pair.h"

#include "base/parallel.h"
#include "names/stem.h"
#include "sampleprof/model/usage.h"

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
    free(pair->former_names);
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

static struct pk_compared_name *list_names(const struct pk_profile_pair *pair)
{
    const struct pk_names *names = &pk_pair_keys(pair)->names;
    struct pk_compared_name *list = pk_alloc_zeroed(pk_names_count(names), sizeof *list);
    for (int side = 0; side < PK_SIDES; side++) {
        struct pk_profile_usage usage = pk_profile_usage_of(&pair->sides[side]);
        for (pk_name name = 0; name < pk_names_count(names); name++) {
            list[name].text = pk_name_text(names, name);
            if (usage.roles[name])
                list[name].users |= side == PK_OLD ? PK_IN_OLD : PK_IN_NEW;
        }
        pk_profile_usage_fini(&usage);
    }
    return list;
}

static void clear_checksum(void *context PK_UNUSED, struct pk_body *body)
{
    body->checksum = 0;
}

static void clear_checksums(void *context PK_UNUSED, struct pk_visit *visit)
{
    pk_body_walk(pk_edited_body(visit), PK_WITH_DUPLICATES, clear_checksum, NULL);
}

void pk_pair_drop_checksums(struct pk_profile_pair *pair)
{
    for (int side = 0; side < PK_SIDES; side++)
        if (pair->sides[side].flags & PK_PROBES)
            pk_profile_apply(&pair->sides[side], clear_checksums, NULL);
}

struct renaming {
    struct pk_profile_pair *pair;
    const pk_name *map;
};

static void rename_side(void *context, size_t side, unsigned worker PK_UNUSED)
{
    const struct renaming *renaming = context;
    pk_profile_rename(&renaming->pair->sides[side], renaming->map);
    pk_profile_settle(&renaming->pair->sides[side]);
}

/* The names keep their ids, since none is added to the tables. */
void pk_pair_follow_renames(struct pk_profile_pair *pair, bool joins_all)
{
    size_t count = pk_names_count(&pk_pair_keys(pair)->names);
    struct pk_compared_name *names = list_names(pair);
    if (pk_find_successors(names, count, joins_all, pk_pair_keys(pair)->threads)) {
        pk_name *map = pk_identity_map(count);
        for (pk_name name = 0; name < count; name++) {
            if (names[name].successor == PK_NONE)
                continue;
            map[name] = (pk_name)names[name].successor;
            if (pk_is_rename(&names[name], &names[map[name]]))
                pk_pair_note_rename(pair, name, map[name]);
        }
        pk_pair_drop_checksums(pair);
        pk_parallel_each(pk_pair_keys(pair)->threads, PK_SIDES, rename_side,
                         &(struct renaming){pair, map});
        free(map);
    }
    free(names);
}

void pk_pair_note_rename(struct pk_profile_pair *pair, pk_name from, pk_name to)
{
    size_t count = pk_names_count(&pk_pair_keys(pair)->names);
    if (!pair->former_names) {
        pair->former_names = pk_alloc(count, sizeof *pair->former_names);
        for (size_t i = 0; i < count; i++)
            pair->former_names[i] = PK_NONE;
    }
    if (pair->former_names[to] != PK_NONE)
        return;
    pair->former_names[to] = from;
    pair->rename_count++;
}

bool pk_pair_is_renamed(const struct pk_profile_pair *pair, pk_context context)
{
    while (pair->former_names && context != PK_NONE) {
        const struct pk_frame *frame = pk_context_frame(&pk_pair_keys(pair)->contexts, context);
        if (pair->former_names[frame->name] != PK_NONE)
            return true;
        context = frame->parent;
    }
    return false;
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

static bool has_either(const void *matches, pk_context key)
{
    struct pk_function_pair match = ((const struct pk_function_pair *)matches)[key];
    return match.sides[PK_OLD] || match.sides[PK_NEW];
}

static struct pk_body_pair unpack(const void *matches, pk_context key,
                                  struct pk_unpacker *unpackers)
{
    struct pk_function_pair match = ((const struct pk_function_pair *)matches)[key];
    struct pk_body_pair trees = {0};
    for (int side = 0; side < PK_SIDES; side++)
        if (match.sides[side])
            trees.bodies[side] = pk_unpack(&unpackers[side], match.sides[side]);
    return trees;
}

struct pk_tree_source pk_tree_source_of(const struct pk_profile_pair *pair)
{
    return (struct pk_tree_source){pk_match_functions(&pair->sides[PK_OLD], &pair->sides[PK_NEW]),
                                   has_either, unpack, .release = free};
}
