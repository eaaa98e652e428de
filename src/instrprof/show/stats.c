#include "instrprof/show/stats.h"

#include "base/parallel.h"

enum { BATCH = 4096, AHEAD = 16 };

/* One thread's figures. */
struct part {
    struct pk_instr_stats stats;
    PK_CACHE_LINE_GAP;
};

struct counting {
    const struct pk_instr_profile *profile;
    struct pk_counter_tally tallies[PK_RECORD_CLASSES];
    struct part *parts;
};

/* Returns whether a counter ran. */
static bool count_record(struct pk_class_stats *stats, const struct pk_instr_record *record)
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
    for (int kind = 0; record->extras && kind < PK_VALUE_KINDS; kind++)
        stats->sites[kind] += record->extras->site_counts[kind];
    return run;
}

static void count_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct counting *counting = context;
    const struct pk_instr_record *records = counting->profile->records.items;
    struct pk_instr_stats *stats = &counting->parts[worker].stats;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_instr_prefetch_counts(&records[i + AHEAD]);
        enum pk_record_class class = pk_class_of(counting->profile->flags, &records[i]);
        pk_counter_tally_add(&counting->tallies[class], &records[i], worker);
        if (!count_record(&stats->classes[class], &records[i]) &&
            pk_starts_name(counting->profile, i))
            stats->has_idle_name |= !pk_name_ran(counting->profile, i);
    }
}

static void add_stats(struct pk_class_stats *sum, const struct pk_class_stats *part)
{
    sum->functions += part->functions;
    sum->functions_run += part->functions_run;
    sum->pseudo_functions += part->pseudo_functions;
    sum->counters += part->counters;
    sum->counters_run += part->counters_run;
    sum->bitmap_bytes += part->bitmap_bytes;
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        sum->sites[kind] += part->sites[kind];
}

struct pk_instr_stats pk_instr_stats_of(const struct pk_instr_profile *profile)
{
    unsigned threads = profile->threads;
    struct counting counting = {
        profile,
        {pk_counter_tally_new(threads, true), pk_counter_tally_new(threads, true)},
        pk_alloc_zeroed(threads, sizeof *counting.parts)};
    pk_parallel_ranges(threads, profile->records.count, BATCH, count_range, &counting);
    struct pk_instr_stats all = {0};
    for (enum pk_record_class class = 0; class < PK_RECORD_CLASSES; class ++) {
        struct pk_class_stats *stats = &all.classes[class];
        for (const struct part *part = counting.parts; part < counting.parts + threads; part++) {
            add_stats(stats, &part->stats.classes[class]);
            all.has_idle_name |= part->stats.has_idle_name;
        }
        struct pk_summary summary = pk_counter_tally_finish(&counting.tallies[class], NULL, 0);
        stats->total = summary.total;
        stats->max_count = summary.max_count;
        stats->hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF);
        stats->cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF);
    }
    free(counting.parts);
    return all;
}
