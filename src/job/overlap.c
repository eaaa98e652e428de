#include "job/overlap.h"

#include "job/pair.h"

/* By the summary that a compiler would use: the file's own, if it has one. */
static uint64_t hot_count_of(const struct pk_profile *profile, const struct pk_file_info *info,
                             const struct pk_overlap_options *own)
{
    if (own->hot_count != PK_UNSET)
        return own->hot_count;
    if (info->has_summary && info->summary.cutoff_count)
        return pk_summary_threshold(&info->summary, own->hot_cutoff);
    struct pk_summary summary =
        own->contextless ? pk_summary_of(profile) : pk_summary_of_each_context(profile);
    return pk_summary_threshold(&summary, own->hot_cutoff);
}

static struct pk_error *compare(struct pk_loaded_pair *loaded, struct pk_job *job,
                                const struct pk_overlap_options *own)
{
    const struct pk_profile_pair *pair = &loaded->pair;
    PK_TRY(pk_pair_load_inputs(loaded, job, PK_CONTEXTS | PK_PROBES));
    pk_pair_check_options(loaded, PK_TO_LLVM_LAYOUT, &job->options);
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    uint64_t hot_counts[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++)
        hot_counts[side] = hot_count_of(&pair->sides[side], &loaded->infos[side], own);
    struct pk_overlap overlap = pk_overlap_of(pair, hot_counts);
    pk_report_overlap(&output, pair, &overlap, &own->rows);
    pk_overlap_fini(&overlap);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_job_overlap(struct pk_job *job, const struct pk_overlap_options *own)
{
    struct pk_loaded_pair loaded;
    pk_loaded_pair_init(&loaded, job->options.threads);
    struct pk_error *error = compare(&loaded, job, own);
    pk_loaded_pair_fini(&loaded);
    return error;
}
