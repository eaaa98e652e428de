/* Puts the parts of llvm-profdata's show together: the records, and then the tables. */
#include "sampleprof/show/llvm_show.h"

#include "sampleprof/transform/transform.h"

/* The hot list may be long, so it is only worked out. */
static void put_tables(struct pk_buffer *out, struct pk_hot_list *hot,
                       const struct pk_profile *profile, const struct pk_summary *stored,
                       const struct pk_llvm_show_options *parts)
{
    if (parts->symbols)
        pk_llvm_show_symbols(out, profile);
    if (!parts->summary && !pk_shows_hot_samples(parts))
        return;
    struct pk_summary summary = stored ? *stored : pk_summary_of(profile);
    if (parts->summary)
        pk_llvm_show_summary(out, &summary);
    if (pk_shows_hot_samples(parts))
        *hot = pk_hot_list_of(profile, &summary);
}

static void put_records(struct pk_output *output, const struct pk_profile *profile,
                        const struct pk_llvm_show_options *parts)
{
    if (parts->format == PK_REPORT_JSON)
        pk_llvm_show_json(output, profile);
    else if (parts->prints_missing_function && profile->functions.count == 0)
        pk_llvm_show_no_function(&output->buffer);
    else if (parts->records)
        pk_llvm_show_dump(output, profile);
}

struct pk_error *pk_llvm_show(struct pk_output *output, struct pk_profile *profile,
                              const struct pk_file_info *info,
                              const struct pk_llvm_show_options *parts,
                              const struct pk_options *options)
{
    if (parts->sections) {
        if (info->encoding.format == PK_EXTBINARY)
            pk_llvm_show_sections(&output->buffer, info);
        else
            pk_log_warning(options->log,
                           "only extbinary profiles have sections, and this one is %s",
                           pk_format_name(info->encoding.format));
        return NULL;
    }
    /* The tables come last, but describe the profile as it is before the records are narrowed. */
    struct pk_buffer tables = {0};
    struct pk_hot_list hot = {0};
    put_tables(&tables, &hot, profile,
               info->has_summary && !options->filter ? &info->summary : NULL, parts);
    struct pk_error *error = NULL;
    if (parts->record_filter)
        error = pk_profile_filter(profile, NULL, parts->record_filter);
    if (parts->record_filter && !error)
        error = pk_filter_report(parts->record_filter, options->log);
    if (!error) {
        put_records(output, profile, parts);
        pk_put_text(&output->buffer, pk_buffer_text(&tables));
        if (hot.profile)
            pk_llvm_show_hot_list(output, hot, parts->hot_rows);
    }
    pk_buffer_fini(&tables);
    pk_vector_fini(&hot.functions);
    return error;
}
