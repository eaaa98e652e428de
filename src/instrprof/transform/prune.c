/* The steps that remove whole records. */
#include "instrprof/transform/transform.h"

void pk_instr_keep_fitting(struct pk_instr_profile *profile, const pk_build_shapes *builds)
{
    bool *keep = pk_alloc(profile->records.count, sizeof *keep);
    for (size_t i = 0; i < profile->records.count; i++)
        keep[i] = pk_builds_have(builds, &profile->records.items[i], PK_COUNTERS_PART);
    pk_instr_keep(profile, keep);
    free(keep);
}

/* Before LLVM 16, a function is hot if every one of its counters says so. */
size_t pk_instr_drop_pseudo_counts(struct pk_instr_profile *profile, bool keeps_hot)
{
    enum { AHEAD = 16 };
    const struct pk_instr_record *records = profile->records.items;
    size_t count = profile->records.count, dropped = 0;
    bool *keep = pk_alloc(count, sizeof *keep);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(records[i + AHEAD].counters);
        bool stays_hot = keeps_hot && records[i].counters[0] == PK_PSEUDO_HOT;
        for (size_t counter = 1; stays_hot && counter < records[i].counter_count; counter++)
            records[i].counters[counter] = PK_PSEUDO_HOT;
        keep[i] = stays_hot || !pk_is_pseudo(&records[i]);
        dropped += !keep[i];
    }
    if (dropped)
        pk_instr_keep(profile, keep);
    free(keep);
    return dropped;
}

void pk_instr_make_sparse(struct pk_instr_profile *profile)
{
    bool *keep = pk_alloc(profile->records.count, sizeof *keep);
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        end = pk_end_of_name(profile, first);
        memset(keep + first, pk_name_ran(profile, first), end - first);
    }
    pk_instr_keep(profile, keep);
    free(keep);
}
