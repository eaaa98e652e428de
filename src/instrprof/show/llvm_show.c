#include "instrprof/show/llvm_show.h"

#include "base/sort.h"
#include "instrprof/formats/lists.h"
#include "instrprof/formats/text.h"
#include "instrprof/show/llvm_functions.h"

#define HEADING "Counters:\n"

/* One thread's part of a census. */
struct counter {
    uint64_t below_cutoff;
    PK_VECTOR(uint64_t) largest; /* counts of the records that were kept to be ranked */
    uint64_t bar;                /* that a later record must pass, once enough are at or above it */
    bool has_bar;
    struct pk_llvm_listed listed;
    PK_VECTOR(struct pk_sort_key) ranking;
    PK_CACHE_LINE_GAP;
};

struct pk_census {
    const struct pk_llvm_show_options *parts;
    struct pk_output *output;
    struct pk_counter_tally tally;
    struct counter *counters;
    unsigned threads;
    bool has_counted; /* the sieve counts every record while the file is read */
    bool has_listed;  /* it lists the chosen ones too */
    bool has_heading;
};

struct pk_census *pk_census_new(const struct pk_llvm_show_options *parts, struct pk_output *output,
                                unsigned threads)
{
    struct pk_census *census = pk_alloc(1, sizeof *census);
    *census = (struct pk_census){
        parts, output, pk_counter_tally_new(threads, parts->summary || parts->hot_list),
        pk_alloc_zeroed(threads, sizeof *census->counters), .threads = threads};
    return census;
}

void pk_census_free(struct pk_census *census)
{
    if (census->tally.threads)
        pk_counter_tally_finish(&census->tally, NULL, 0);
    for (unsigned i = 0; i < census->threads; i++) {
        pk_vector_fini(&census->counters[i].largest);
        pk_llvm_listed_fini(&census->counters[i].listed);
        pk_vector_fini(&census->counters[i].ranking);
    }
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
                  unsigned worker, struct pk_buffer *remarks)
{
    struct pk_census *census = context;
    if (!is_seen(census->parts, flags, record))
        return false;
    uint64_t max = count_record(census, record, worker);
    bool is_shown = is_chosen(census->parts, record) && !is_below_cutoff(census, record, max);
    if (is_shown && census->has_listed)
        pk_put_llvm_function(remarks,
                             &(struct pk_llvm_listing){&census->parts->instr, .flags = flags},
                             &census->counters[worker].listed, record);
    return (is_shown && !census->has_listed) || census->parts->hot_list ||
           (!pk_is_pseudo(record) &&
            may_be_among_top(&census->counters[worker], max, top_count(census->parts)));
}

static void pass_on(void *context, struct pk_text remarks)
{
    struct pk_census *census = context;
    if (!census->has_heading) {
        pk_put_string(&census->output->buffer, HEADING);
        census->has_heading = true;
    }
    pk_output_write(census->output, remarks.start, remarks.length);
}

/* Any record may then be needed for its name. Those of vtables are kept apart. */
static bool spells_hashes(const struct pk_llvm_instr_show_options *instr)
{
    return instr->call_targets || instr->as_text || instr->traces;
}

struct pk_record_sieve pk_census_sieve(struct pk_census *census)
{
    const struct pk_llvm_instr_show_options *instr = &census->parts->instr;
    bool needs_all = spells_hashes(instr) || instr->covered || instr->lists_below_cutoff;
    census->has_counted = !needs_all;
    census->has_listed = census->parts->format == PK_REPORT_TEXT && !needs_all &&
                         !instr->memop_sizes && !instr->vtables;
    return (struct pk_record_sieve){needs_all ? NULL : keeps, pass_on, census};
}

enum { PIECE_RECORDS = 2048 };

struct report {
    struct pk_output *output;
    const struct pk_instr_profile *profile;
    const struct pk_llvm_show_options *parts;
    struct pk_census *census;
    struct pk_name_directory directory;
    const struct pk_instr_record *first_shown; /* which has the heading; NULL if none is */
};

/* Whether RECORD, whose largest counter is MAX, is ranked, and is shown if it is chosen. */
static bool passes_cutoff(const struct report *report, const struct pk_instr_record *record,
                          uint64_t max)
{
    return pk_is_pseudo(record) || (!is_below_cutoff(report->census, record, max) &&
                                    !report->parts->instr.lists_below_cutoff);
}

static const struct pk_instr_record *find_first_shown(const struct report *report)
{
    const pk_instr_records *records = &report->profile->records;
    for (size_t i = 0; i < records->count; i++) {
        const struct pk_instr_record *record = &records->items[i];
        if (is_seen(report->parts, report->profile->flags, record) &&
            is_chosen(report->parts, record) &&
            passes_cutoff(report, record, pk_counter_max(record)))
            return record;
    }
    return NULL;
}

static void visit_record(struct pk_buffer *out, const struct report *report, uint32_t index,
                         unsigned worker)
{
    const struct pk_llvm_instr_show_options *instr = &report->parts->instr;
    const struct pk_instr_record *record = &report->profile->records.items[index];
    struct pk_census *census = report->census;
    struct counter *own = &census->counters[worker];
    bool chosen = is_chosen(report->parts, record);
    uint64_t max =
        census->has_counted ? pk_counter_max(record) : count_record(census, record, worker);
    if (chosen && instr->as_text) {
        pk_unspelt_name ignored = NULL;
        pk_put_instr_record(out, record, &report->directory, &ignored);
    } else if (instr->covered) {
        if (max || pk_is_pseudo(record)) {
            pk_put_text(out, pk_instr_name(record));
            pk_put_char(out, '\n');
        }
    } else if (passes_cutoff(report, record, max)) {
        if ((top_count(report->parts) || report->parts->hot_list) && !pk_is_pseudo(record))
            *pk_vector_add(&own->ranking) = (struct pk_sort_key){~max, index, index};
        if (record == report->first_shown)
            pk_put_string(out, HEADING);
        if (chosen && !census->has_listed)
            pk_put_llvm_function(
                out, &(struct pk_llvm_listing){instr, report->profile->flags, &report->directory},
                &own->listed, record);
    } else if (instr->lists_below_cutoff && is_below_cutoff(census, record, max)) {
        pk_put_string(out, "  ");
        pk_put_text(out, pk_instr_name(record));
        pk_put_format(out, ": (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", max,
                      pk_counter_sum(record));
    }
}

static void visit_piece(void *context, size_t first, size_t end, unsigned worker,
                        struct pk_buffer *out)
{
    enum { AHEAD = 8 };
    const struct report *report = context;
    const struct pk_instr_record *records = report->profile->records.items;
    pk_hashes mentions = {0};
    for (size_t i = first; report->directory.index.slots && i < end; i++)
        pk_list_mentioned(&mentions, &records[i]);
    pk_directory_prefetch(&report->directory, &mentions);
    pk_vector_fini(&mentions);
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_instr_prefetch(&records[i + AHEAD]);
        if (is_seen(report->parts, report->profile->flags, &records[i]))
            visit_record(out, report, (uint32_t)i, worker);
    }
}

static void put_top_functions(const struct report *report)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "Top %zu functions with the largest internal block counts: \n",
                  top_count(report->parts));
    for (size_t i = 0;
         i < PK_MIN(top_count(report->parts), report->census->counters->ranking.count); i++) {
        pk_put_string(out, "  ");
        pk_put_text(
            out,
            pk_instr_name(
                &report->profile->records.items[report->census->counters->ranking.items[i].index]));
        pk_put_format(out, ", max count = %" PRIu64 "\n",
                      ~report->census->counters->ranking.items[i].major);
    }
}

static void put_hot_functions(const struct report *report, uint64_t threshold)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "# Hot count threshold: %" PRIu64 "\n", threshold);
    for (size_t i = 0; i < report->census->counters->ranking.count &&
                       ~report->census->counters->ranking.items[i].major >= threshold;
         i++) {
        pk_put_text(
            out,
            pk_instr_name(
                &report->profile->records.items[report->census->counters->ranking.items[i].index]));
        pk_put_char(out, '\n');
        pk_output_drain(report->output);
    }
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
            pk_put_text(out, pk_directory_name(&report->directory, trace->functions.items[step]));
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
        pk_put_format(out, "Functions shown: %zu\n", census->counters->listed.functions);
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
    pk_sort_keys(report->census->counters->ranking.items, report->census->counters->ranking.count);
    if (top_count(report->parts))
        put_top_functions(report);
    if (report->parts->hot_list)
        put_hot_functions(report, pk_summary_threshold(&summary, PK_HOT_CUTOFF));
    pk_put_llvm_site_statistics(out, instr, &census->counters->listed);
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
    struct report report = {
        .output = output, .profile = profile, .parts = census->parts, .census = census};
    report.directory = spells_hashes(instr) ? pk_name_directory_of(profile)
                                            : (struct pk_name_directory){.profile = profile};
    report.first_shown = census->has_listed ? NULL : find_first_shown(&report);
    if (instr->lists_below_cutoff)
        pk_put_format(&output->buffer,
                      "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                      instr->value_cutoff);
    if (instr->as_text && profile->flags & PK_IR_LEVEL)
        pk_put_string(&output->buffer, ":ir\n");
    pk_output_ranges(output, profile->threads, profile->records.count, PIECE_RECORDS, visit_piece,
                     &report);
    struct counter *sum = census->counters;
    for (const struct counter *more = sum + 1; more < sum + census->threads; more++) {
        pk_llvm_listed_add(&sum->listed, &more->listed);
        pk_vector_append(&sum->ranking, more->ranking.items, more->ranking.count);
    }
    if (!instr->as_text && !instr->covered)
        put_tables(&report, census, info);
    pk_name_directory_fini(&report.directory);
}
