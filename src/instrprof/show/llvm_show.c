#include "instrprof/show/llvm_show.h"

#include "base/saturate.h"
#include "base/sort.h"
#include "instrprof/formats/lists.h"
#include "instrprof/formats/text.h"

/* One thread's part of a census. */
struct counter {
    uint64_t below_cutoff;
    PK_VECTOR(uint64_t) largest; /* counts of the records that were kept to be ranked */
    uint64_t bar;                /* that a later record must pass, once enough are at or above it */
    bool has_bar;
    PK_CACHE_LINE_GAP;
};

struct pk_census {
    const struct pk_llvm_show_options *parts;
    struct pk_counter_tally tally;
    struct counter *counters;
    unsigned threads;
    bool has_counted; /* the sieve counts every record while the file is read */
};

struct pk_census *pk_census_new(const struct pk_llvm_show_options *parts, unsigned threads)
{
    struct pk_census *census = pk_alloc(1, sizeof *census);
    *census =
        (struct pk_census){parts, pk_counter_tally_new(threads, parts->summary || parts->hot_list),
                           pk_alloc_zeroed(threads, sizeof *census->counters), threads, false};
    return census;
}

void pk_census_free(struct pk_census *census)
{
    if (census->tally.threads)
        pk_counter_tally_finish(&census->tally, NULL, 0);
    for (unsigned i = 0; i < census->threads; i++)
        pk_vector_fini(&census->counters[i].largest);
    free(census->counters);
    free(census);
}

static size_t top_count(const struct pk_llvm_show_options *parts)
{
    return parts->hot_rows == PK_UNSET ? 0 : (size_t)parts->hot_rows;
}

static bool is_seen(const struct pk_llvm_show_options *parts, uint32_t flags,
                    const struct pk_instr_record *record)
{
    return !(flags & PK_IR_LEVEL) || pk_is_cs_record(flags, record) == parts->instr.cs_records;
}

PK_INLINE bool is_chosen(const struct pk_llvm_show_options *parts,
                         const struct pk_instr_record *record)
{
    return parts->records ||
           (parts->instr.substring && pk_text_find(pk_instr_name(record), parts->instr.substring));
}

static bool is_below_cutoff(const struct pk_census *census, const struct pk_instr_record *record,
                            uint64_t max)
{
    return max < census->parts->instr.value_cutoff && !pk_is_pseudo(record);
}

/* Returns its largest counter. */
static uint64_t count_record(struct pk_census *census, const struct pk_instr_record *record,
                             unsigned worker)
{
    uint64_t max = pk_counter_tally_add(&census->tally, record, worker);
    census->counters[worker].below_cutoff += is_below_cutoff(census, record, max);
    return max;
}

/* A thread gets its records in their order, so one that only equals the bar has lost the tie. */
static bool may_be_among_top(struct counter *counter, uint64_t max, size_t wanted)
{
    if (!wanted || (counter->has_bar && max <= counter->bar))
        return false;
    *pk_vector_add(&counter->largest) = max;
    if (counter->largest.count / 2 >= wanted) {
        pk_sort(counter->largest.items, counter->largest.count, sizeof max, pk_compare_falling);
        counter->largest.count = wanted;
        counter->bar = counter->largest.items[wanted - 1];
        counter->has_bar = true;
    }
    return true;
}

static bool keeps(void *context, uint32_t flags, const struct pk_instr_record *record,
                  unsigned worker)
{
    struct pk_census *census = context;
    if (!is_seen(census->parts, flags, record))
        return false;
    uint64_t max = count_record(census, record, worker);
    return is_chosen(census->parts, record) || census->parts->hot_list ||
           (!pk_is_pseudo(record) &&
            may_be_among_top(&census->counters[worker], max, top_count(census->parts)));
}

/* Any record may be needed for its name, if values or traces are spelt. */
struct pk_record_sieve pk_census_sieve(struct pk_census *census)
{
    const struct pk_llvm_instr_show_options *instr = &census->parts->instr;
    bool needs_all = instr->call_targets || instr->as_text || instr->traces || instr->covered ||
                     instr->lists_below_cutoff;
    census->has_counted = !needs_all;
    return (struct pk_record_sieve){needs_all ? NULL : keeps, census};
}

static const struct {
    const char *count_label, *results_label, *statistics_label;
} KINDS[PK_VALUE_KINDS] = {
    [PK_CALL_TARGET_VALUES] = {"Indirect Call Site Count", "Indirect Target Results",
                               "indirect call sites profile"},
    [PK_MEMOP_SIZE_VALUES] = {"Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results",
                              "memory intrinsic calls sizes profile"},
    [PK_VTABLE_VALUES] = {"Number of instrumented vtables", "VTable Results", "vtable profile"},
};

static const enum pk_value_kind PRINTING_ORDER[] = {PK_CALL_TARGET_VALUES, PK_VTABLE_VALUES,
                                                    PK_MEMOP_SIZE_VALUES};

struct report {
    struct pk_output *output;
    const struct pk_instr_profile *profile;
    const struct pk_llvm_show_options *parts;
    struct pk_name_directory directory;
    bool shows[PK_VALUE_KINDS];
    size_t shown;
    PK_VECTOR(uint64_t) sites_by_size[PK_VALUE_KINDS]; /* of the functions shown */
    PK_VECTOR(struct pk_sort_key) ranking;
};

/* Only a terminal gets escapes, since scripts compare the names with those of other tools. */
static void put_name(const struct report *report, struct pk_text name)
{
    pk_put_text(&report->output->buffer, name);
}

static void put_site(struct report *report, enum pk_value_kind kind, size_t index,
                     const struct pk_value_site *site)
{
    struct pk_buffer *out = &report->output->buffer;
    while (report->sites_by_size[kind].count <= site->count)
        *pk_vector_add(&report->sites_by_size[kind]) = 0;
    pk_vector_at(&report->sites_by_size[kind], site->count)[0]++;
    uint64_t sum = 0;
    for (size_t i = 0; i < site->count; i++)
        pk_add_to(&sum, site->values[i].count);
    for (size_t i = 0; i < site->count; i++) {
        struct pk_value value = site->values[i];
        pk_put_format(out, "\t[ %2zu, ", index);
        if (kind == PK_MEMOP_SIZE_VALUES)
            pk_put_format(out, "%4" PRIu64, value.value);
        else
            put_name(report, pk_directory_name(&report->directory, value.value));
        pk_put_format(out, ", %10" PRIu64 " ] (%.2f%%)\n", value.count,
                      pk_percent(value.count, sum));
    }
}

static bool shows_kind(const struct report *report, const struct pk_instr_record *record,
                       enum pk_value_kind kind)
{
    return report->shows[kind] && (kind != PK_MEMOP_SIZE_VALUES || pk_sites_of(record, kind).count);
}

static void put_counts(struct report *report, const struct pk_instr_record *record)
{
    struct pk_buffer *out = &report->output->buffer;
    size_t first = report->profile->flags & PK_IR_LEVEL ? 0 : 1;
    if (first)
        pk_put_format(out, "    Function count: %" PRIu64 "\n", record->counters[0]);
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (shows_kind(report, record, *kind))
            pk_put_format(out, "    %s: %zu\n", KINDS[*kind].count_label,
                          pk_sites_of(record, *kind).count);
    if (report->parts->instr.counts) {
        pk_put_string(out, "    Block counts: [");
        for (size_t i = first; i < record->counter_count; i++) {
            pk_put_string(out, i > first ? ", " : "");
            pk_put_decimal(out, record->counters[i]);
        }
        pk_put_string(out, "]\n");
    }
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++) {
        if (!shows_kind(report, record, *kind))
            continue;
        pk_put_format(out, "    %s:\n", KINDS[*kind].results_label);
        struct pk_value_sites sites = pk_sites_of(record, *kind);
        for (size_t i = 0; i < sites.count; i++)
            put_site(report, *kind, i, &sites.items[i]);
    }
}

static void put_function(struct report *report, const struct pk_instr_record *record)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_string(out, report->shown++ ? "  " : "Counters:\n  ");
    put_name(report, pk_instr_name(record));
    pk_put_format(out, ":\n    Hash: 0x%016" PRIx64 "\n    Counters: %" PRIu32 "%s\n", record->hash,
                  record->counter_count,
                  !pk_is_pseudo(record)                  ? ""
                  : record->counters[0] == PK_PSEUDO_HOT ? "    <PseudoHot>"
                                                         : "    <PseudoWarm>");
    if (!pk_is_pseudo(record))
        put_counts(report, record);
}

static void visit_record(struct report *report, struct pk_census *census,
                         const struct pk_instr_record *record)
{
    const struct pk_llvm_instr_show_options *instr = &report->parts->instr;
    struct pk_buffer *out = &report->output->buffer;
    bool chosen = is_chosen(report->parts, record);
    uint64_t max = census->has_counted ? pk_counter_max(record) : count_record(census, record, 0);
    if (chosen && instr->as_text) {
        pk_unspelt_name ignored = NULL;
        pk_put_instr_record(out, record, &report->directory, &ignored);
    } else if (instr->covered) {
        if (max || pk_is_pseudo(record)) {
            put_name(report, pk_instr_name(record));
            pk_put_char(out, '\n');
        }
    } else if (is_below_cutoff(census, record, max)) {
        if (instr->lists_below_cutoff) {
            pk_put_string(out, "  ");
            put_name(report, pk_instr_name(record));
            pk_put_format(out, ": (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", max,
                          pk_counter_sum(record));
        }
    } else if (!instr->lists_below_cutoff || pk_is_pseudo(record)) {
        if ((top_count(report->parts) || report->parts->hot_list) && !pk_is_pseudo(record))
            *pk_vector_add(&report->ranking) = (struct pk_sort_key){
                ~max, .index = (uint32_t)(record - report->profile->records.items)};
        if (chosen)
            put_function(report, record);
    }
}

static void put_top_functions(const struct report *report)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "Top %zu functions with the largest internal block counts: \n",
                  top_count(report->parts));
    for (size_t i = 0; i < PK_MIN(top_count(report->parts), report->ranking.count); i++) {
        pk_put_string(out, "  ");
        put_name(report,
                 pk_instr_name(&report->profile->records.items[report->ranking.items[i].index]));
        pk_put_format(out, ", max count = %" PRIu64 "\n", ~report->ranking.items[i].major);
    }
}

static void put_hot_functions(const struct report *report, uint64_t threshold)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "# Hot count threshold: %" PRIu64 "\n", threshold);
    for (size_t i = 0; i < report->ranking.count && ~report->ranking.items[i].major >= threshold;
         i++) {
        put_name(report,
                 pk_instr_name(&report->profile->records.items[report->ranking.items[i].index]));
        pk_put_char(out, '\n');
        pk_output_drain(report->output);
    }
}

static void put_site_statistics(const struct report *report, enum pk_value_kind kind)
{
    struct pk_buffer *out = &report->output->buffer;
    const uint64_t *sites = report->sites_by_size[kind].items;
    size_t sizes = report->sites_by_size[kind].count;
    uint64_t with_values = 0, values = 0;
    for (size_t size = 1; size < sizes; size++) {
        with_values += sites[size];
        values += size * sites[size];
    }
    pk_put_format(out, "Statistics for %s:\n", KINDS[kind].statistics_label);
    pk_put_format(out, "  Total number of sites: %" PRIu64 "\n",
                  with_values + (sizes ? sites[0] : 0));
    pk_put_format(out, "  Total number of sites with values: %" PRIu64 "\n", with_values);
    pk_put_format(out, "  Total number of profiled values: %" PRIu64 "\n", values);
    pk_put_string(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (size_t size = 1; size < sizes; size++)
        if (sites[size])
            pk_put_format(out, "\t%zu, %" PRIu64 "\n", size, sites[size]);
}

static void put_traces(const struct report *report)
{
    struct pk_buffer *out = &report->output->buffer;
    const struct pk_temporal_traces *traces = &report->profile->traces;
    pk_put_format(out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n",
                  traces->kept.count, traces->seen);
    for (size_t i = 0; i < traces->kept.count; i++) {
        const struct pk_temporal_trace *trace = &traces->kept.items[i];
        pk_put_format(out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n", i,
                      trace->weight, trace->functions.count);
        for (size_t step = 0; step < trace->functions.count; step++) {
            pk_put_string(out, "    ");
            put_name(report, pk_directory_name(&report->directory, trace->functions.items[step]));
            pk_put_char(out, '\n');
        }
        pk_output_drain(report->output);
    }
}

static void put_totals(const struct report *report, const struct pk_census *census,
                       const struct pk_summary *summary)
{
    struct pk_buffer *out = &report->output->buffer;
    uint32_t flags = report->profile->flags;
    if (flags & PK_IR_LEVEL)
        pk_put_format(out,
                      "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                      (flags & PK_ENTRY_FIRST) != 0, (flags & PK_LOOP_ENTRIES) != 0);
    else
        pk_put_string(out, "Instrumentation level: Front-end\n");
    if (report->parts->records || report->parts->instr.substring)
        pk_put_format(out, "Functions shown: %zu\n", report->shown);
    pk_put_llvm_summary(out, summary, summary->max_internal);
    uint64_t cutoff = report->parts->instr.value_cutoff, below = 0;
    for (unsigned i = 0; i < census->threads; i++)
        below += census->counters[i].below_cutoff;
    if (!cutoff)
        return;
    pk_put_format(out, "Number of functions with maximum count (< %" PRIu64 "): %" PRIu64 "\n",
                  cutoff, below);
    pk_put_format(out, "Number of functions with maximum count (>= %" PRIu64 "): %" PRIu64 "\n",
                  cutoff, summary->functions - below);
}

static void put_tables(struct report *report, struct pk_census *census,
                       const struct pk_instr_file_info *info)
{
    const struct pk_llvm_instr_show_options *instr = &report->parts->instr;
    struct pk_buffer *out = &report->output->buffer;
    struct pk_cutoff_list cutoffs = instr->cutoffs;
    pk_sort(cutoffs.items, cutoffs.count, sizeof *cutoffs.items, pk_compare_starts);
    struct pk_summary summary =
        pk_counter_tally_finish(&census->tally, cutoffs.items, cutoffs.count);
    put_totals(report, census, &summary);
    pk_sort_keys(report->ranking.items, report->ranking.count);
    if (top_count(report->parts))
        put_top_functions(report);
    if (report->parts->hot_list)
        put_hot_functions(report, pk_summary_threshold(&summary, PK_HOT_CUTOFF));
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (report->shown && report->shows[*kind])
            put_site_statistics(report, *kind);
    if (report->parts->summary)
        pk_put_llvm_cutoffs(out, cutoffs.count ? cutoffs.items : summary.cutoffs,
                            cutoffs.count ? cutoffs.count : summary.cutoff_count, summary.blocks);
    const struct pk_names *ids = &report->profile->binary_ids;
    if (instr->binary_ids && (pk_names_count(ids) || info->format == PK_INSTR_INDEXED))
        pk_put_string(out, "Binary IDs: \n");
    for (pk_name id = 0; instr->binary_ids && id < pk_names_count(ids); id++) {
        pk_spell_binary_id(out, pk_name_text(ids, id));
        pk_put_char(out, '\n');
    }
    if (instr->version) /* of a raw file, LLVM prints the whole word */
        pk_put_format(out, "Profile version: %" PRIu64 "\n",
                      info->version |
                          (info->format == PK_INSTR_RAW ? (uint64_t)info->flags << 32 : 0));
    if (instr->traces)
        put_traces(report);
}

void pk_instr_llvm_show(struct pk_output *output, const struct pk_instr_profile *profile,
                        const struct pk_instr_file_info *info, struct pk_census *census)
{
    const struct pk_llvm_instr_show_options *instr = &census->parts->instr;
    struct report report = {.output = output,
                            .profile = profile,
                            .parts = census->parts,
                            .directory = pk_name_directory_of(profile),
                            .shows = {instr->call_targets, instr->memop_sizes, instr->vtables}};
    if (instr->lists_below_cutoff)
        pk_put_format(&output->buffer,
                      "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                      instr->value_cutoff);
    if (instr->as_text && profile->flags & PK_IR_LEVEL)
        pk_put_string(&output->buffer, ":ir\n");
    for (size_t i = 0; i < profile->records.count && !output->failure; i++) {
        if (is_seen(report.parts, profile->flags, &profile->records.items[i]))
            visit_record(&report, census, &profile->records.items[i]);
        pk_output_drain(output);
    }
    if (!instr->as_text && !instr->covered)
        put_tables(&report, census, info);
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        pk_vector_fini(&report.sites_by_size[kind]);
    pk_vector_fini(&report.ranking);
    pk_name_directory_fini(&report.directory);
}
