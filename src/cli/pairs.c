#include "cli/pairs.h"

#include "cli/steps.h"

static struct pk_error *load_unfiltered(struct pk_invocation *invocation, struct pk_source *sources,
                                        size_t count, struct pk_profile *profile,
                                        struct pk_file_info *info)
{
    struct pk_filter *filter = invocation->edits.filter;
    invocation->edits.filter = NULL;
    struct pk_error *error = pk_cli_load(invocation, sources, count, profile, info);
    invocation->edits.filter = filter;
    return error;
}

struct pk_error *pk_cli_load_operands(struct pk_invocation *invocation,
                                      struct pk_profile_pair *pair, struct pk_file_info *info)
{
    struct pk_source *sources = invocation->sources.items;
    if (invocation->sources.count != PK_SIDES)
        return pk_usage_error("two profiles are needed, not %zu", invocation->sources.count);
    for (int side = 0; side < PK_SIDES; side++) {
        pair->paths[side] = sources[side].path;
        PK_TRY(load_unfiltered(invocation, &sources[side], 1, &pair->sides[side],
                               info ? &info[side] : NULL));
    }
    PK_TRY(pk_pair_check_kinds(pair, true));
    pk_pair_align(pair);
    return NULL;
}

struct pk_error *pk_cli_load_against(struct pk_invocation *invocation, const char *base,
                                     struct pk_profile_pair *pair)
{
    pk_sources *sources = &invocation->sources, bases = {0};
    PK_TRY(load_unfiltered(invocation, sources->items, sources->count, &pair->sides[PK_NEW], NULL));
    pk_sources_add(&bases, base, PK_RATIO_ONE);
    pair->paths[PK_OLD] = base;
    struct pk_error *error =
        load_unfiltered(invocation, bases.items, bases.count, &pair->sides[PK_OLD], NULL);
    pk_sources_fini(&bases);
    PK_TRY(error);
    PK_TRY(pk_pair_check_kinds(pair, false));
    pk_pair_align(pair);
    return NULL;
}

struct pk_error *pk_cli_filter_pair(struct pk_invocation *invocation, struct pk_profile_pair *pair)
{
    for (int side = 0; side < PK_SIDES && invocation->edits.filter; side++)
        PK_TRY(pk_profile_filter(&pair->sides[side], invocation->edits.filter, invocation->log));
    return NULL;
}
