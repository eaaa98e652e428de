#include "instrprof/show/stats.h"

static void count_record(struct pk_class_stats *stats, const struct pk_instr_record *record)
{
    size_t run = 0;
    for (size_t i = 0; i < record->counter_count && !pk_is_pseudo(record); i++)
        run += record->counters[i] != 0;
    stats->functions++;
    stats->functions_run += run > 0;
    stats->pseudo_functions += pk_is_pseudo(record);
    stats->counters += record->counter_count;
    stats->counters_run += run;
    stats->bitmap_bytes += pk_bitmap_size(record);
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++)
        stats->sites[kind] += pk_sites_of(record, kind).count;
}

static bool has_idle_name(const struct pk_instr_profile *profile)
{
    for (size_t first = 0; first < profile->records.count; first = pk_end_of_name(profile, first))
        if (!pk_name_ran(profile, first))
            return true;
    return false;
}

struct pk_instr_stats pk_instr_stats_of(const struct pk_instr_profile *profile)
{
    struct pk_instr_stats all = {.has_idle_name = has_idle_name(profile)};
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct pk_instr_record *record = &profile->records.items[i];
        count_record(&all.classes[pk_class_of(profile->flags, record)], record);
    }
    for (enum pk_record_class class = 0; class < PK_RECORD_CLASSES; class ++) {
        struct pk_class_stats *stats = &all.classes[class];
        if (!stats->functions)
            continue;
        struct pk_summary summary = pk_instr_summary_of(profile, profile->flags, class);
        stats->total = summary.total;
        stats->max_count = summary.max_count;
        stats->hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF);
        stats->cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF);
    }
    return all;
}
