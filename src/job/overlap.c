#include "job/overlap.h"

#include "instrprof/compare/overlap.h"
#include "job/pair.h"

/* By the summary that a compiler would use: the file's own, if it has one. */
static uint64_t hot_count_of(struct pk_profile *profile, const struct pk_file_info *info,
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

static struct pk_error *compare_samples(struct pk_loaded_pair *loaded, struct pk_job *job,
                                        const struct pk_identity *identity,
                                        const struct pk_overlap_options *own)
{
    struct pk_profile_pair *pair = &loaded->pair;
    PK_TRY(pk_pair_load_inputs(loaded, job, identity, PK_CONTEXTS | PK_PROBES));
    PK_TRY(pk_pair_check_options(loaded, PK_TO_LLVM_REPORT, &job->options));
    pk_pair_match_names(pair, &job->options);
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    uint64_t hot_counts[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++)
        hot_counts[side] = hot_count_of(&pair->sides[side], &loaded->infos[side], own);
    struct pk_tree_source trees = pk_tree_source_of(pair);
    struct pk_overlap overlap = pk_overlap_of(pair, &trees, hot_counts, false);
    trees.release(trees.data);
    pk_report_overlap(&output, pair, &overlap, &own->rows);
    pk_overlap_fini(&overlap);
    return pk_output_close(&output, NULL);
}

static struct pk_error *compare_counters(struct pk_instr_pair *pair, struct pk_job *job,
                                         const struct pk_identity *identity,
                                         const struct pk_overlap_options *own)
{
    struct pk_instrprof_options in_file_order = *job->options.instrprof;
    struct pk_options test_options = job->options;
    in_file_order.keeps_file_order = true;
    test_options.instrprof = &in_file_order;
    PK_TRY(pk_instr_pair_load(pair, PK_OLD, job, identity, &job->options));
    PK_TRY(pk_instr_pair_load(pair, PK_NEW, job, identity, &test_options));
    PK_TRY(pk_job_check_options(pair->sides, PK_TO_LLVM_REPORT, &job->options));
    pk_instr_pair_match_names(pair, &job->options);
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    pk_report_instr_overlap(
        &output, &pair->pairing,
        &(struct pk_instr_overlap_options){pair->paths[PK_OLD], pair->paths[PK_NEW],
                                           in_file_order.compares_cs_records, own->rows.substring,
                                           own->rows.value_cutoff,
                                           in_file_order.overlaps_all_records, &pair->renamings});
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_job_overlap(struct pk_job *job, const struct pk_overlap_options *own)
{
    struct pk_identity identity;
    PK_TRY(pk_pair_identify(&identity, job, PK_SAMPLEPROF | PK_INSTRPROF | PK_BOLT));
    struct pk_instr_pair counters = {0};
    struct pk_loaded_pair samples;
    pk_loaded_pair_init(&samples, job->options.threads);
    struct pk_error *error = identity.kind->id == PK_INSTRPROF
                                 ? compare_counters(&counters, job, &identity, own)
                                 : compare_samples(&samples, job, &identity, own);
    pk_loaded_pair_fini(&samples);
    pk_instr_pair_fini(&counters);
    return error;
}
