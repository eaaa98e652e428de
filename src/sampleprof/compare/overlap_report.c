#include "sampleprof/compare/overlap_report.h"

#include "sampleprof/model/summary.h"

static const char *const SIDE_NAMES[PK_SIDES] = {"base", "test"};

/* Divides first, as LLVM does: the other order can round the last digit the other way. */
static double percent(uint64_t part, uint64_t whole)
{
    return pk_share(part, whole) * 100;
}

static void put_venn(struct pk_buffer *out, const char *title, const char *things,
                     const struct pk_venn *venn)
{
    pk_put_format(out, "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64 "\n", title,
                  percent(venn->both, venn->both + venn->only[PK_OLD] + venn->only[PK_NEW]), things,
                  venn->both);
    for (int side = 0; side < PK_SIDES; side++)
        pk_put_format(out, "    %s unique in %s profile: %" PRIu64 "\n", things, SIDE_NAMES[side],
                      venn->only[side]);
}

static void put_program(struct pk_buffer *out, const struct pk_profile_pair *pair,
                        const struct pk_overlap *overlap)
{
    const struct pk_line_overlap *lines = &overlap->lines;
    pk_put_format(out,
                  "Profile overlap information for base_profile: %s and test_profile: %s\n"
                  "Program level:\n"
                  "  Whole program profile similarity: %.3f%%\n"
                  "  Whole program sample overlap: %.3f%%\n",
                  pair->paths[PK_OLD], pair->paths[PK_NEW], overlap->similarity * 100,
                  percent(lines->lesser, lines->greater));
    for (int side = 0; side < PK_SIDES; side++)
        pk_put_format(out, "    percentage of samples unique in %s profile: %.3f%%\n",
                      SIDE_NAMES[side], percent(lines->unique[side], lines->samples[side]));
    for (int side = 0; side < PK_SIDES; side++)
        pk_put_format(out, "    total samples in %s profile: %" PRIu64 "\n", SIDE_NAMES[side],
                      lines->samples[side]);
    put_venn(out, "Function", "functions", &overlap->functions);
    size_t renamed = 0;
    for (size_t i = 0; i < overlap->rows.count; i++)
        renamed += pk_is_renamed(pair, &overlap->rows.items[i]);
    if (renamed)
        pk_put_format(out, "    renamed functions: %zu\n", renamed);
    put_venn(out, "Hot-function", "hot functions", &overlap->hot_functions);
    put_venn(out, "Hot-block", "hot blocks", &overlap->hot_lines);
}

static struct pk_text spell(struct pk_buffer *scratch, const struct pk_profile *keys,
                            pk_context context)
{
    scratch->size = 0;
    pk_put_llvm_key(scratch, keys, context);
    return pk_buffer_text(scratch);
}

static bool is_wanted(const struct pk_function_overlap *row, const struct pk_overlap_rows *wanted,
                      const struct pk_profile *keys, struct pk_buffer *scratch)
{
    if (row->is_in[PK_NEW] && row->max_new_count >= wanted->value_cutoff)
        return true;
    if (!pk_is_in_both(row))
        return false;
    if (row->similarity < pk_share(wanted->similarity_cutoff, PK_CUTOFF_SCALE))
        return true;
    return wanted->substring && *wanted->substring &&
           pk_text_find(spell(scratch, keys, row->context), wanted->substring);
}

static void put_figures(struct pk_buffer *out, const struct pk_function_overlap *row,
                        const uint64_t *wholes)
{
    const struct pk_line_overlap *lines = &row->lines;
    const struct {
        double value;
        size_t end;
    } percents[] = {
        {percent(lines->samples[PK_OLD], wholes[PK_OLD]), 15},
        {percent(lines->samples[PK_NEW], wholes[PK_NEW]), 30},
        {row->similarity * 100, 43},
        {percent(lines->lesser, lines->greater), 53},
        {percent(lines->unique[PK_OLD], lines->samples[PK_OLD]), 67},
        {percent(lines->unique[PK_NEW], lines->samples[PK_NEW]), 81},
    };
    static const size_t SAMPLES_END[PK_SIDES] = {96, 111};
    size_t start = out->size;
    for (size_t i = 0; i < PK_COUNT(percents); i++) {
        pk_put_fixed(out, percents[i].value, 2);
        pk_put_char(out, '%');
        pk_pad_to(out, start, percents[i].end);
    }
    for (int side = 0; side < PK_SIDES; side++) {
        pk_put_decimal(out, lines->samples[side]);
        pk_pad_to(out, start, SAMPLES_END[side]);
    }
}

static void put_functions(struct pk_output *output, const struct pk_profile_pair *pair,
                          const struct pk_overlap *overlap, const struct pk_overlap_rows *wanted)
{
    const struct pk_profile *keys = pk_pair_keys(pair);
    struct pk_buffer *out = &output->buffer, scratch = {0};
    PK_VECTOR(struct pk_sort_key) order = {0};
    for (uint32_t i = 0; i < overlap->rows.count; i++) {
        const struct pk_function_overlap *row = &overlap->rows.items[i];
        if (is_wanted(row, wanted, keys, &scratch))
            *pk_vector_add(&order) = (struct pk_sort_key){~row->lines.samples[PK_OLD], i, i};
    }
    pk_sort_keys(order.items, order.count);

    if (order.count)
        pk_put_string(out, "Function-level details:\n"
                           "Base weight    Test weight    Similarity   Overlap   Base unique   "
                           "Test unique   Base samples   Test samples   Function name\n");
    for (size_t i = 0; i < order.count && !output->failure; i++) {
        const struct pk_function_overlap *row = &overlap->rows.items[order.items[i].index];
        put_figures(out, row, overlap->lines.samples);
        pk_put_text(out, spell(&scratch, keys, row->context));
        pk_put_string(out, pk_is_renamed(pair, row) ? " (renamed)\n" : "\n");
        pk_output_drain(output);
    }
    pk_vector_fini(&order);
    pk_buffer_fini(&scratch);
}

void pk_report_overlap(struct pk_output *output, const struct pk_profile_pair *pair,
                       const struct pk_overlap *overlap, const struct pk_overlap_rows *rows)
{
    const uint64_t *samples = overlap->lines.samples;
    if (samples[PK_OLD] && samples[PK_NEW]) {
        put_program(&output->buffer, pair, overlap);
        put_functions(output, pair, overlap, rows);
        return;
    }
    for (int side = 0; side < PK_SIDES; side++)
        if (!samples[side])
            pk_put_format(&output->buffer, "Sum of sample counts for profile %s is 0.\n",
                          pair->paths[side]);
}
