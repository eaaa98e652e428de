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
    return (struct pk_record_sieve){needs_all ? NULL : keeps, census};
}

static const struct {
    const char *count_label, *results_label, *statistics_label;
} KINDS[PK_VALUE_KINDS] = {
    [PK_CALL_TARGET_VALUES] = {"    Indirect Call Site Count: ", "    Indirect Target Results:\n",
                               "indirect call sites profile"},
    [PK_MEMOP_SIZE_VALUES] = {"    Number of Memory Intrinsics Calls: ",
                              "    Memory Intrinsic Size Results:\n",
                              "memory intrinsic calls sizes profile"},
    [PK_VTABLE_VALUES] = {"    Number of instrumented vtables: ", "    VTable Results:\n",
                          "vtable profile"},
};

static const enum pk_value_kind PRINTING_ORDER[] = {PK_CALL_TARGET_VALUES, PK_VTABLE_VALUES,
                                                    PK_MEMOP_SIZE_VALUES};

enum { PIECE_RECORDS = 2048 };

/* What one thread has found out about the records that it has listed. */
struct findings {
    size_t shown;
    PK_VECTOR(uint64_t) sites_by_size[PK_VALUE_KINDS]; /* of the functions shown */
    PK_VECTOR(struct pk_sort_key) ranking;
    PK_CACHE_LINE_GAP;
};

struct report {
    struct pk_output *output;
    const struct pk_instr_profile *profile;
    const struct pk_llvm_show_options *parts;
    struct pk_census *census;
    struct pk_name_directory directory;
    bool shows[PK_VALUE_KINDS];
    const struct pk_instr_record *first_shown; /* which has the heading; NULL if none is */
    struct findings *found; /* by worker, until they are all added to the first */
};

static void put_right_aligned(struct pk_buffer *out, uint64_t value, size_t width)
{
    char digits[PK_MAX_DECIMAL];
    struct pk_text text = pk_text_between(digits, pk_encode_decimal(digits, value));
    pk_put_blanks(out, width - PK_MIN(width, text.length));
    pk_put_text(out, text);
}

static void count_sites(struct findings *found, enum pk_value_kind kind, size_t size,
                        uint64_t sites)
{
    while (found->sites_by_size[kind].count <= size)
        *pk_vector_add(&found->sites_by_size[kind]) = 0;
    *pk_vector_at(&found->sites_by_size[kind], size) += sites;
}

/* Names get no escapes here or below, since scripts compare them with those of other tools. */
static void put_site(struct pk_buffer *out, const struct report *report, enum pk_value_kind kind,
                     size_t index, const struct pk_value_site *site)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < site->count; i++)
        pk_add_to(&sum, site->values[i].count);
    for (size_t i = 0; i < site->count; i++) {
        struct pk_value value = site->values[i];
        pk_put_string(out, "\t[ ");
        put_right_aligned(out, index, 2);
        pk_put_string(out, ", ");
        if (kind == PK_MEMOP_SIZE_VALUES)
            put_right_aligned(out, value.value, 4);
        else
            pk_put_text(out, pk_directory_name(&report->directory, value.value));
        pk_put_string(out, ", ");
        put_right_aligned(out, value.count, 10);
        pk_put_string(out, " ] (");
        pk_put_fixed(out, pk_percent(value.count, sum), 2);
        pk_put_string(out, "%)\n");
    }
}

static bool shows_kind(const struct report *report, const struct pk_instr_record *record,
                       enum pk_value_kind kind)
{
    return report->shows[kind] && (kind != PK_MEMOP_SIZE_VALUES || pk_sites_of(record, kind).count);
}

PK_INLINE void put_figure(struct pk_buffer *out, const char *label, uint64_t value)
{
    pk_put_string(out, label);
    pk_put_decimal(out, value);
    pk_put_char(out, '\n');
}

static void put_counts(struct pk_buffer *out, const struct report *report, struct findings *found,
                       const struct pk_instr_record *record)
{
    size_t first = report->profile->flags & PK_IR_LEVEL ? 0 : 1;
    if (first)
        put_figure(out, "    Function count: ", record->counters[0]);
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (shows_kind(report, record, *kind))
            put_figure(out, KINDS[*kind].count_label, pk_sites_of(record, *kind).count);
    if (report->parts->instr.counts) {
        pk_put_string(out, "    Block counts: [");
        char *at = pk_buffer_reserve(out, (1 + (size_t)record->counter_count) *
                                              (PK_MAX_DECIMAL + strlen(", ")));
        for (size_t i = first; i < record->counter_count; i++)
            at =
                pk_encode_decimal(i > first ? pk_encode_string(at, ", ") : at, record->counters[i]);
        pk_buffer_commit(out, pk_encode_string(at, "]\n"));
    }
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++) {
        if (!shows_kind(report, record, *kind))
            continue;
        pk_put_string(out, KINDS[*kind].results_label);
        struct pk_value_sites sites = pk_sites_of(record, *kind);
        for (size_t i = 0; i < sites.count; i++) {
            count_sites(found, *kind, sites.items[i].count, 1);
            put_site(out, report, *kind, i, &sites.items[i]);
        }
    }
}

static void put_function(struct pk_buffer *out, const struct report *report, struct findings *found,
                         const struct pk_instr_record *record)
{
    if (record == report->first_shown)
        pk_put_string(out, "Counters:\n");
    found->shown++;
    pk_put_string(out, "  ");
    pk_put_text(out, pk_instr_name(record));
    pk_put_string(out, ":\n    Hash: 0x");
    for (unsigned width = pk_hex_width(record->hash); width < PK_HEX_DIGITS; width++)
        pk_put_char(out, '0');
    pk_put_hex(out, record->hash);
    pk_put_string(out, "\n    Counters: ");
    pk_put_decimal(out, record->counter_count);
    if (pk_is_pseudo(record)) {
        pk_put_string(out, record->counters[0] == PK_PSEUDO_HOT ? "    <PseudoHot>\n"
                                                                : "    <PseudoWarm>\n");
        return;
    }
    pk_put_char(out, '\n');
    put_counts(out, report, found, record);
}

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
    struct findings *found = &report->found[worker];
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
            *pk_vector_add(&found->ranking) = (struct pk_sort_key){~max, index, index};
        if (chosen)
            put_function(out, report, found, record);
    } else if (instr->lists_below_cutoff && is_below_cutoff(census, record, max)) {
        pk_put_string(out, "  ");
        pk_put_text(out, pk_instr_name(record));
        pk_put_format(out, ": (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", max,
                      pk_counter_sum(record));
    }
}

static void visit_piece(void *context, size_t piece, unsigned worker, struct pk_buffer *out)
{
    enum { AHEAD = 8 };
    const struct report *report = context;
    const struct pk_instr_record *records = report->profile->records.items;
    size_t end = PK_MIN((piece + 1) * PIECE_RECORDS, report->profile->records.count);
    pk_hashes mentions = {0};
    for (size_t i = piece * PIECE_RECORDS; report->directory.index.slots && i < end; i++)
        pk_list_mentioned(&mentions, &records[i]);
    pk_directory_prefetch(&report->directory, &mentions);
    pk_vector_fini(&mentions);
    for (size_t i = piece * PIECE_RECORDS; i < end; i++) {
        if (i + AHEAD < end)
            pk_instr_prefetch(&records[i + AHEAD]);
        if (is_seen(report->parts, report->profile->flags, &records[i]))
            visit_record(out, report, (uint32_t)i, worker);
    }
}

static void findings_fini(struct findings *found)
{
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        pk_vector_fini(&found->sites_by_size[kind]);
    pk_vector_fini(&found->ranking);
}

/* Releases MORE. */
static void add_findings(struct findings *sum, struct findings *more)
{
    sum->shown += more->shown;
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++)
        for (size_t size = 0; size < more->sites_by_size[kind].count; size++)
            count_sites(sum, kind, size, more->sites_by_size[kind].items[size]);
    pk_vector_append(&sum->ranking, more->ranking.items, more->ranking.count);
    findings_fini(more);
}

static void put_top_functions(const struct report *report)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "Top %zu functions with the largest internal block counts: \n",
                  top_count(report->parts));
    for (size_t i = 0; i < PK_MIN(top_count(report->parts), report->found->ranking.count); i++) {
        pk_put_string(out, "  ");
        pk_put_text(
            out,
            pk_instr_name(&report->profile->records.items[report->found->ranking.items[i].index]));
        pk_put_format(out, ", max count = %" PRIu64 "\n", ~report->found->ranking.items[i].major);
    }
}

static void put_hot_functions(const struct report *report, uint64_t threshold)
{
    struct pk_buffer *out = &report->output->buffer;
    pk_put_format(out, "# Hot count threshold: %" PRIu64 "\n", threshold);
    for (size_t i = 0;
         i < report->found->ranking.count && ~report->found->ranking.items[i].major >= threshold;
         i++) {
        pk_put_text(
            out,
            pk_instr_name(&report->profile->records.items[report->found->ranking.items[i].index]));
        pk_put_char(out, '\n');
        pk_output_drain(report->output);
    }
}

static void put_site_statistics(const struct report *report, enum pk_value_kind kind)
{
    struct pk_buffer *out = &report->output->buffer;
    const uint64_t *sites = report->found->sites_by_size[kind].items;
    size_t sizes = report->found->sites_by_size[kind].count;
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
        pk_put_format(out, "Functions shown: %zu\n", report->found->shown);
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
    pk_sort_keys(report->found->ranking.items, report->found->ranking.count);
    if (top_count(report->parts))
        put_top_functions(report);
    if (report->parts->hot_list)
        put_hot_functions(report, pk_summary_threshold(&summary, PK_HOT_CUTOFF));
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (report->found->shown && report->shows[*kind])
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
                            .census = census,
                            .shows = {instr->call_targets, instr->memop_sizes, instr->vtables},
                            .found = pk_alloc_zeroed(profile->threads, sizeof *report.found)};
    report.directory = spells_hashes(instr) ? pk_name_directory_of(profile)
                                            : (struct pk_name_directory){.profile = profile};
    report.first_shown = find_first_shown(&report);
    if (instr->lists_below_cutoff)
        pk_put_format(&output->buffer,
                      "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                      instr->value_cutoff);
    if (instr->as_text && profile->flags & PK_IR_LEVEL)
        pk_put_string(&output->buffer, ":ir\n");
    pk_output_pieces(output, profile->threads,
                     (profile->records.count + PIECE_RECORDS - 1) / PIECE_RECORDS, visit_piece,
                     &report);
    for (unsigned i = 1; i < profile->threads; i++)
        add_findings(report.found, &report.found[i]);
    if (!instr->as_text && !instr->covered)
        put_tables(&report, census, info);
    findings_fini(report.found);
    free(report.found);
    pk_name_directory_fini(&report.directory);
}
