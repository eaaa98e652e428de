#include "sampleprof/query/locate.h"

#include "sampleprof/model/visit.h"

struct coverage {
    const struct pk_source_map *map;
    bool found_any;
    uint64_t line_counts, unplaced;
};

static void cover(void *context, struct pk_body *body)
{
    struct coverage *coverage = context;
    bool is_found = coverage->map->functions[body->name].file;
    coverage->found_any |= is_found;
    for (size_t i = 0; i < body->line_count; i++) {
        uint64_t count = body->lines[i].count;
        pk_add_to(&coverage->line_counts, count);
        pk_add_to(&coverage->unplaced, is_found ? 0 : count);
    }
}

struct pk_error *pk_profile_locate(struct pk_source_map *map, struct pk_profile *profile,
                                   struct pk_binary_paths paths, struct pk_log *log)
{
    PK_TRY(pk_source_map_read(map, paths, &profile->names, profile->flags & PK_PROBES, log));
    struct coverage coverage = {.map = map};
    pk_profile_walk(profile, PK_WITH_DUPLICATES, cover, &coverage);
    if (profile->functions.count && !coverage.found_any)
        return pk_fail("%s: its debug information places none of the profile's functions; name the "
                       "binary that was profiled, built with -g or -fdebug-info-for-profiling",
                       paths.binary);
    if (coverage.unplaced)
        pk_log_warning(log,
                       "%s: %.3g%% of the line counts are in functions that its debug information "
                       "does not place",
                       paths.binary, pk_percent(coverage.unplaced, coverage.line_counts));
    return NULL;
}
