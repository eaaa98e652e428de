#include "instrprof/formats/write.h"

#include "base/parallel.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/text.h"
#include "instrprof/formats/value_block.h"

enum { BATCH = 8192, AHEAD = 32 };

struct survey {
    const struct pk_instr_profile *profile;
    _Atomic bool has_bitmaps, has_vtables;
    _Atomic uint64_t cut_sites, cut_values;
};

static void survey_extras(struct survey *survey, const struct pk_instr_record *record)
{
    if (record->extras->bitmap_size && !survey->has_bitmaps)
        survey->has_bitmaps = true;
    if (record->extras->site_counts[PK_VTABLE_VALUES] && !survey->has_vtables)
        survey->has_vtables = true;
    struct pk_value_sites sites = pk_all_sites(record);
    for (struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
        if (site->count <= PK_MAX_SITE_VALUES)
            continue;
        survey->cut_sites++;
        survey->cut_values += site->count - PK_MAX_SITE_VALUES;
        site->count = PK_MAX_SITE_VALUES;
    }
}

static void survey_and_cut(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct survey *survey = context;
    const struct pk_instr_record *records = survey->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end && records[i + AHEAD].extras)
            __builtin_prefetch(records[i + AHEAD].extras->sites);
        if (records[i].extras)
            survey_extras(survey, &records[i]);
    }
}

static struct pk_error *report_cuts(const struct survey *survey,
                                    const struct pk_instr_write_options *options)
{
    if (!survey->cut_sites)
        return NULL;
    if (options->lossless)
        return pk_fail("a value site has more than %d values, and a partial merge would lose some",
                       PK_MAX_SITE_VALUES);
    pk_log_warning(
        options->log,
        "a value site holds at most %d values, so the %s rarest of %s site%s were dropped",
        PK_MAX_SITE_VALUES, pk_grouped(survey->cut_values).text, pk_grouped(survey->cut_sites).text,
        pk_plural(survey->cut_sites));
    return NULL;
}

static void report_losses(const struct survey *survey, uint64_t nameless,
                          const struct pk_instr_write_options *options)
{
    const struct pk_instr_profile *profile = survey->profile;
    uint32_t version = options->version;
    const struct {
        bool is_lost;
        const char *what;
    } parts[] = {
        {version < PK_INDEXED_BINARY_IDS && options->misses_ids &&
             pk_names_count(&profile->binary_ids),
         "the binary ids"},
        {version && version < PK_INDEXED_TRACES && profile->traces.kept.count,
         "the temporal traces"},
        {version && version < PK_INDEXED_BITMAPS && survey->has_bitmaps, "the MC/DC bitmaps"},
        {version && version < PK_INDEXED_VTABLES && survey->has_vtables, "the vtable counts"},
        {!version && profile->flags & PK_ENTRIES_ONLY, "the flag for function entry coverage"},
        {nameless > 0,
         "the hashes of call targets, vtables and traced functions that have no name"},
    };
    struct pk_buffer losses = {0};
    for (size_t i = 0; i < PK_COUNT(parts); i++)
        if (parts[i].is_lost)
            pk_put_format(&losses, "%s%s", losses.size ? "; " : "", parts[i].what);
    if (losses.size && version)
        pk_log_warning(options->log, "indexed version %" PRIu32 " cannot hold %s", version,
                       pk_buffer_string(&losses));
    else if (losses.size)
        pk_log_warning(options->log, "the text format cannot hold %s", pk_buffer_string(&losses));
    pk_buffer_fini(&losses);
}

static struct pk_error *write_indexed(const struct pk_instr_profile *profile,
                                      struct pk_output *output,
                                      const struct pk_instr_write_options *options)
{
    uint32_t flags = options->uses_llvm_summary ? PK_IR_LEVEL : profile->flags;
    return pk_write_indexed(
        profile, output, &(struct pk_indexed_options){options->version, options->summaries, flags});
}

struct pk_error *pk_instr_write(struct pk_instr_profile *profile, struct pk_output *output,
                                const struct pk_instr_write_options *options)
{
    struct survey survey = {.profile = profile};
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, survey_and_cut, &survey);
    PK_TRY(report_cuts(&survey, options));
    uint64_t nameless = 0;
    PK_TRY(options->version ? write_indexed(profile, output, options)
                            : pk_write_instr_text(profile, output, &nameless));
    if (options->version || !options->is_for_looking)
        report_losses(&survey, nameless, options);
    return NULL;
}
