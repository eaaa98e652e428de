#include "instrprof/formats/write.h"

#include "base/parallel.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/text.h"
#include "instrprof/formats/value_block.h"

enum { BATCH = 8192, AHEAD = 32 };

static void cut_sites(struct pk_instr_writing *writing, const struct pk_instr_record *record)
{
    struct pk_value_sites sites = pk_all_sites(record);
    for (struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
        if (site->count <= PK_MAX_SITE_VALUES)
            continue;
        writing->cut_sites++;
        writing->cut_values += site->count - PK_MAX_SITE_VALUES;
        site->count = PK_MAX_SITE_VALUES;
    }
}

static void survey(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct pk_instr_writing *writing = context;
    const struct pk_instr_record *records = writing->profile->records.items;
    uint64_t with_bitmaps = 0, with_vtables = 0, with_uniformity = 0;
    pk_hashes hashes = {0};
    for (const struct pk_instr_record *record = records + first; record < records + end; record++) {
        if (record + AHEAD < records + end && record[AHEAD].extras)
            __builtin_prefetch(record[AHEAD].extras->sites);
        if (!record->extras)
            continue;
        cut_sites(writing, record);
        with_bitmaps += record->extras->bitmap_size > 0;
        with_vtables += record->extras->site_counts[PK_VTABLE_VALUES] > 0;
        with_uniformity += record->extras->uniformity != NULL;
        if (!writing->options.version)
            pk_list_mentioned(&hashes, record);
    }
    writing->with_bitmaps += with_bitmaps;
    writing->with_vtables += with_vtables;
    writing->with_uniformity += with_uniformity;
    writing->nameless +=
        pk_directory_count_unknown(&writing->directory, hashes.items, hashes.count);
    pk_vector_fini(&hashes);
}

static void survey_all(struct pk_instr_writing *writing)
{
    const struct pk_instr_profile *profile = writing->profile;
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, survey, writing);
}

/* One thread makes the directory and looks the names up, while the others sort. */
static void prepare_text(void *context, size_t step, unsigned worker PK_UNUSED)
{
    struct pk_instr_writing *writing = context;
    const struct pk_instr_profile *profile = writing->profile;
    if (step) {
        writing->order = pk_instr_name_order(profile);
        return;
    }
    writing->directory = pk_name_directory_of(profile);
    survey_all(writing);
    for (size_t i = 0; i < profile->traces.kept.count; i++) {
        const struct pk_temporal_trace *trace = &profile->traces.kept.items[i];
        writing->nameless += pk_directory_count_unknown(&writing->directory, trace->functions.items,
                                                        trace->functions.count);
    }
}

void pk_instr_writing_init(struct pk_instr_writing *writing, struct pk_instr_profile *profile,
                           const struct pk_instr_write_options *options)
{
    *writing = (struct pk_instr_writing){profile, .options = *options};
    if (options->version)
        survey_all(writing);
    else
        pk_parallel_each(profile->threads, 2, prepare_text, writing);
}

struct pk_error *pk_instr_writing_run(const struct pk_instr_writing *writing,
                                      struct pk_output *output)
{
    const struct pk_instr_write_options *options = &writing->options;
    if (!options->version)
        return pk_write_instr_text(writing, output);
    uint32_t flags = options->uses_llvm_summary ? PK_IR_LEVEL : writing->profile->flags;
    return pk_write_indexed(
        writing->profile, output,
        &(struct pk_indexed_options){options->version, options->summaries, flags});
}

void pk_instr_writing_fini(struct pk_instr_writing *writing)
{
    pk_name_directory_fini(&writing->directory);
    free(writing->order);
}

struct pk_error *pk_instr_write(struct pk_instr_profile *profile, struct pk_output *output,
                                const struct pk_instr_write_options *options)
{
    struct pk_instr_writing writing;
    pk_instr_writing_init(&writing, profile, options);
    struct pk_error *error = pk_instr_writing_run(&writing, output);
    pk_instr_writing_fini(&writing);
    return error;
}
