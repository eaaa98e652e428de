#include "instrprof/compare/overlap.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "base/sort.h"

/* What is scored: the counters, and then each kind of value. */
enum { EDGES, MEASURES = 1 + PK_VALUE_KINDS };

/* Floating-point sums depend on their order, so they are taken in pieces of a fixed size. */
enum { PIECE_RECORDS = 2048, AHEAD = 8 };

static const char *const MEASURE_NAMES[MEASURES] = {"Edge", "IndirectCall", "MemOP", "VTable"};

struct tally {
    uint64_t entries;
    double of[MEASURES];
};

/* Of a whole program, or of one function. */
struct comparison {
    struct tally base, test;                /* sums of counts */
    struct tally overlap, mismatch, unique; /* shares */
};

struct scoring {
    struct comparison program, function;
    size_t levels; /* 2 if the function is scored on its own too */
    PK_VECTOR(struct pk_value) values;
};

static void add_counts(struct tally *tally, const struct pk_instr_record *record)
{
    tally->of[EDGES] += (double)pk_counter_sum(record);
    for (enum pk_value_kind kind = 0; record->extras && kind < PK_VALUE_KINDS; kind++) {
        struct pk_value_sites sites = pk_sites_of(record, kind);
        for (size_t site = 0; site < sites.count; site++)
            for (size_t i = 0; i < sites.items[site].count; i++)
                tally->of[1 + kind] += (double)sites.items[site].values[i].count;
    }
}

static bool is_of_class(const struct pk_instr_profile *profile, size_t index, bool of_cs_records)
{
    return !(profile->flags & PK_IR_LEVEL) ||
           pk_is_cs_record(profile->flags, &profile->records.items[index]) == of_cs_records;
}

static void add_tally(struct tally *sum, const struct tally *more)
{
    sum->entries += more->entries;
    for (int measure = 0; measure < MEASURES; measure++)
        sum->of[measure] += more->of[measure];
}

static size_t piece_count(const struct pk_instr_profile *profile)
{
    return (profile->records.count + PIECE_RECORDS - 1) / PIECE_RECORDS;
}

struct totalling {
    const struct pk_instr_profile *profile;
    bool of_cs_records;
    struct tally *totals; /* by piece */
};

static void total_piece(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct totalling *totalling = context;
    const struct pk_instr_record *records = totalling->profile->records.items;
    struct tally total = {0};
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_instr_prefetch_counts(&records[i + AHEAD]);
        if (is_of_class(totalling->profile, i, totalling->of_cs_records))
            add_counts(&total, &records[i]);
    }
    totalling->totals[first / PIECE_RECORDS] = total;
}

static struct tally total_of(const struct pk_instr_profile *profile, bool of_cs_records)
{
    struct totalling totalling = {profile, of_cs_records,
                                  pk_alloc(piece_count(profile), sizeof(struct tally))};
    pk_parallel_ranges(profile->threads, profile->records.count, PIECE_RECORDS, total_piece,
                       &totalling);
    struct tally total = {0};
    for (size_t i = 0; i < piece_count(profile); i++)
        add_tally(&total, &totalling.totals[i]);
    free(totalling.totals);
    return total;
}

PK_INLINE void score_counts(struct scoring *scoring, unsigned measure, uint64_t base, uint64_t test)
{
    struct comparison *levels[] = {&scoring->program, &scoring->function};
    for (size_t i = 0; i < scoring->levels; i++) {
        double base_total = levels[i]->base.of[measure], test_total = levels[i]->test.of[measure];
        if (base_total >= 1 && test_total >= 1)
            levels[i]->overlap.of[measure] +=
                PK_MIN((double)base / base_total, (double)test / test_total);
    }
}

static void score_site(struct scoring *scoring, unsigned measure, const struct pk_value_site *base,
                       const struct pk_value_site *test)
{
    if (!base->count || !test->count)
        return;
    pk_vector_reserve(&scoring->values, (size_t)base->count + test->count);
    assert(scoring->values.items);
    struct pk_value *left = memcpy(scoring->values.items, base->values, base->count * sizeof *left);
    struct pk_value *right = memcpy(left + base->count, test->values, test->count * sizeof *left);
    pk_sort(left, base->count, sizeof *left, pk_compare_starts);
    pk_sort(right, test->count, sizeof *right, pk_compare_starts);
    for (size_t i = 0, j = 0; i < base->count && j < test->count;) {
        int order = pk_compare_starts(&left[i], &right[j]);
        if (order == 0)
            score_counts(scoring, measure, left[i].count, right[j].count);
        i += order <= 0;
        j += order >= 0;
    }
}

static void score_record(struct scoring *scoring, const struct pk_instr_record *base,
                         const struct pk_instr_record *test)
{
    if (scoring->levels > 1) {
        scoring->function = (struct comparison){0};
        add_counts(&scoring->function.base, base);
        add_counts(&scoring->function.test, test);
    }
    for (size_t i = 0; i < test->counter_count; i++)
        score_counts(scoring, EDGES, base->counters[i], test->counters[i]);
    for (enum pk_value_kind kind = 0; test->extras && kind < PK_VALUE_KINDS; kind++) {
        struct pk_value_sites base_sites = pk_sites_of(base, kind),
                              test_sites = pk_sites_of(test, kind);
        for (size_t i = 0; i < PK_MIN(base_sites.count, test_sites.count); i++)
            score_site(scoring, 1 + kind, &base_sites.items[i], &test_sites.items[i]);
    }
    scoring->program.overlap.entries++;
}

static void set_aside(struct tally *group, const struct scoring *scoring,
                      const struct pk_instr_record *test)
{
    struct tally counts = {0};
    add_counts(&counts, test);
    group->entries++;
    for (int measure = 0; measure < MEASURES; measure++)
        if (scoring->program.test.of[measure] >= 1)
            group->of[measure] += counts.of[measure] / scoring->program.test.of[measure];
}

static void put_measures(struct pk_buffer *out, const struct comparison *level)
{
    for (int measure = 0; measure < MEASURES; measure++) {
        const char *name = MEASURE_NAMES[measure];
        if (measure != EDGES && level->base.of[measure] < 1 && level->test.of[measure] < 1)
            continue;
        pk_put_format(out, "  %s profile overlap: %.3f%%\n", name,
                      level->overlap.of[measure] * 100);
        if (level->mismatch.entries)
            pk_put_format(out, "  Mismatched count percentage (%s): %.3f%%\n", name,
                          level->mismatch.of[measure] * 100);
        if (level->unique.entries)
            pk_put_format(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", name,
                          level->unique.of[measure] * 100);
        pk_put_format(out, "  %s profile base count sum: %.0f\n", name, level->base.of[measure]);
        pk_put_format(out, "  %s profile test count sum: %.0f\n", name, level->test.of[measure]);
    }
}

/* FIRST is the first record of a name in BASE, or PK_NONE. Returns whether TEST could be scored. */
static bool compare_record(struct scoring *scoring, const struct pk_instr_profile *base,
                           uint32_t first, const struct pk_instr_record *test)
{
    const struct pk_instr_record *match = NULL;
    if (first == PK_NONE)
        set_aside(&scoring->program.unique, scoring, test);
    else if (pk_counter_sum(test) == 0)
        scoring->program.overlap.entries++;
    else if ((match = pk_instr_find_alike(base, first, test)))
        score_record(scoring, match, test);
    else
        set_aside(&scoring->program.mismatch, scoring, test);
    return match;
}

static void put_function(struct pk_buffer *out, const struct comparison *level,
                         const struct pk_instr_record *record, pk_renamings *renamings)
{
    pk_put_string(out, "Function level:\n  Function: ");
    pk_put_printable(out, pk_instr_name(record));
    if (pk_table_find(renamings, &record->name_hash) != PK_NONE)
        pk_put_string(out, " (renamed)");
    pk_put_format(out, " (Hash=%" PRIu64 ")\n  # of edge counters overlap: %" PRIu32 "\n",
                  record->hash, record->counter_count);
    put_measures(out, level);
}

static void put_program(struct pk_buffer *out, const struct comparison *level,
                        const struct pk_instr_overlap_options *options)
{
    pk_put_format(out, "Profile overlap information for base_profile: %s and test_profile: %s\n",
                  options->base_path, options->test_path);
    pk_put_format(out, "Program level:\n  # of functions overlap: %" PRIu64 "\n",
                  level->overlap.entries);
    if (options->renamings->count)
        pk_put_format(out, "  # of functions renamed: %zu\n", options->renamings->count);
    if (level->mismatch.entries)
        pk_put_format(out, "  # of functions mismatch: %" PRIu64 "\n", level->mismatch.entries);
    if (level->unique.entries)
        pk_put_format(out, "  # of functions only in test_profile: %" PRIu64 "\n",
                      level->unique.entries);
    put_measures(out, level);
}

struct report {
    const struct pk_instr_pairing *pairing;
    const struct pk_instr_overlap_options *options;
    struct comparison program; /* with only the sums */
    struct comparison *pieces;
};

static bool is_listed(const struct pk_instr_record *record,
                      const struct pk_instr_overlap_options *options)
{
    return pk_counter_max(record) >= options->value_cutoff ||
           (options->substring && *options->substring &&
            pk_text_find(pk_instr_name(record), options->substring));
}

static void score_piece(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                        struct pk_buffer *out)
{
    const struct report *report = context;
    const struct pk_instr_overlap_options *options = report->options;
    const struct pk_instr_profile *base = pk_paired_side(report->pairing, PK_OLD),
                                  *test = pk_paired_side(report->pairing, PK_NEW);
    const uint32_t *partners = report->pairing->partners[PK_NEW];
    struct scoring scoring = {.program = report->program};
    for (size_t i = first; i < end; i++) {
        const struct pk_instr_record *record = &test->records.items[i];
        if (i + 2 * (size_t)AHEAD < end && partners[i + 2 * (size_t)AHEAD] != PK_NONE)
            pk_instr_prefetch_fields(&base->records.items[partners[i + 2 * (size_t)AHEAD]]);
        if (i + AHEAD < end && partners[i + AHEAD] != PK_NONE) {
            pk_instr_prefetch_counts(&base->records.items[partners[i + AHEAD]]);
            pk_instr_prefetch_counts(record + AHEAD);
        }
        if (!options->scores_all_records && !is_of_class(test, i, options->of_cs_records))
            continue;
        scoring.levels = is_listed(record, options) ? 2 : 1;
        if (compare_record(&scoring, base, partners[i], record) && scoring.levels > 1)
            put_function(out, &scoring.function, record, options->renamings);
    }
    report->pieces[first / PIECE_RECORDS] = scoring.program;
    pk_vector_fini(&scoring.values);
}

void pk_report_instr_overlap(struct pk_output *output, const struct pk_instr_pairing *pairing,
                             const struct pk_instr_overlap_options *options)
{
    const struct pk_instr_profile *test = pk_paired_side(pairing, PK_NEW);
    struct comparison program = {
        .base = total_of(pk_paired_side(pairing, PK_OLD), options->of_cs_records),
        .test = total_of(test, options->of_cs_records)};
    if (program.base.of[EDGES] < 1 || program.test.of[EDGES] < 1) {
        pk_put_format(&output->buffer, "Sum of edge counts for profile %s is 0.\n",
                      program.base.of[EDGES] < 1 ? options->base_path : options->test_path);
        return;
    }
    struct report report = {pairing, options, program,
                            pk_alloc_zeroed(piece_count(test), sizeof *report.pieces)};
    pk_output_ranges(output, test->threads, test->records.count, PIECE_RECORDS, score_piece,
                     &report);
    for (const struct comparison *piece = report.pieces; piece < report.pieces + piece_count(test);
         piece++) {
        add_tally(&program.overlap, &piece->overlap);
        add_tally(&program.mismatch, &piece->mismatch);
        add_tally(&program.unique, &piece->unique);
    }
    free(report.pieces);
    put_program(&output->buffer, &program, options);
}
