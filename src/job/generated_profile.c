#include "job/generated_profile.h"

#include "sampleprof/kind.h"
#include "sampleprof/model/summary.h"
#include "sampleprof/options.h"
#include "sampleprof/preinline/preinliner.h"
#include "sampleprof/query/density.h"

/*
 * To llvm-profgen, a context is cold unless it is hot, and --trim-cold-profile trims those too. The
 * native command also lets the cold count and cutoff say what is hot.
 */
static void choose_cold_contexts(struct pk_sampleprof_options *edits,
                                 const struct pk_generate_job_options *own)
{
    edits->trim_cold_contexts |= edits->trim_cold_functions;
    if (own->ignores_cold_options || own->hot_count != PK_UNSET || own->hot_cutoff != PK_UNSET) {
        edits->cold_count = own->hot_count;
        edits->cold_cutoff = own->hot_cutoff;
    }
    if (edits->cold_cutoff == PK_UNSET)
        edits->cold_cutoff = PK_HOT_CUTOFF;
}

static struct pk_error *preinline(struct pk_profile *profile, struct pk_generator *generator,
                                  const struct pk_generate_job_options *own,
                                  const struct pk_options *options)
{
    struct pk_code_sizes sizes = {0};
    struct pk_error *error =
        own->preinlining.uses_code_sizes ? pk_generator_measure(generator, profile, &sizes) : NULL;
    /* A profile that was counted here has one checksum for each function. */
    if (!error && own->sample_profile) {
        pk_profile_settle(profile);
        pk_profile_end_conflicts(profile, options->checksum_policy, options->ledger);
    }
    if (!error) {
        pk_profile_sort_names(profile);
        const struct pk_sampleprof_options *edits = options->sampleprof;
        struct pk_summary summary = pk_summary_of(profile);
        struct pk_call_counts counts = {edits->cold_count,
                                        pk_summary_threshold(&summary, PK_TOP_CUTOFF)};
        if (counts.cold == PK_UNSET)
            counts.cold = pk_summary_threshold(&summary, pk_cold_cutoff(edits));
        pk_profile_preinline(profile, &sizes, counts, &own->preinlining);
    }
    pk_code_sizes_fini(&sizes);
    return error;
}

/*
 * clang numbers these functions in each file anew, so one name stands for unrelated code. They run
 * once, and llvm-profgen leaves them out.
 */
static void drop_initializers(struct pk_profile *profile, struct pk_ledger *ledger)
{
    static const char *const PREFIXES[] = {"__cxx_global_var_init", "__tls_init"};
    uint64_t before = pk_profile_total(profile),
             dropped = pk_profile_drop_by_prefixes(profile, PREFIXES, PK_COUNT(PREFIXES));
    if (dropped)
        pk_note_loss_of(ledger,
                        (struct pk_loss){PK_LOSS_INITIALIZERS, .is_asked = true,
                                         .total = before - pk_profile_total(profile),
                                         .percent = pk_percent(dropped, before)},
                        "%s", pk_grouped(dropped).text);
}

static struct pk_error *report_density(const struct pk_subject *subject,
                                       const struct pk_profile *profile,
                                       const struct pk_generate_job_options *own,
                                       const struct pk_options *options)
{
    double density = pk_profile_density(profile, own->density_cutoff);
    if (density > 0 && density < own->density_threshold) {
        /* More samples would not help a profile that is refused. */
        PK_TRY(pk_ledger_judge(options->ledger));
        pk_log_warning(
            options->log,
            "%s: the profile is thin: its density is %.1f, and the compiler is likely to "
            "optimise better with %.1f times the samples; record for longer, or at a "
            "higher rate",
            subject->path, density, own->density_threshold / density);
    }
    if (!own->shows_density)
        return NULL;
    /* Scripts read this line of llvm-profgen's. */
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    pk_put_format(&output.buffer,
                  "Functions with density >= %.1f account for %.2f%% total sample counts.\n",
                  density, pk_percent(own->density_cutoff, PK_CUTOFF_SCALE));
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_edit_generated_profile(struct pk_subject *subject,
                                           const struct pk_generate_job_options *own,
                                           const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = subject->profile.data;
    struct pk_profile *profile = &sampleprof->profile;
    pk_list_mentions(&sampleprof->mentions, profile);
    struct pk_sampleprof_options edits = *options->sampleprof;
    struct pk_options editing = *options;
    editing.sampleprof = &edits;
    /* llvm-profgen pre-inlines and nests while the initializers still hold their callees. */
    bool drops_initializers_last = own->drops_initializers_last || own->preinlines;
    if (!drops_initializers_last)
        drop_initializers(profile, options->ledger);
    if (own->recounts_totals)
        pk_profile_recount_totals(profile);
    if (profile->flags & PK_CONTEXTS)
        choose_cold_contexts(&edits, own);
    if (profile->flags & PK_CONTEXTS && own->preinlines) {
        PK_TRY(preinline(profile, subject->generator, own, options));
        subject->profile.needs_met |= PK_NEEDS_PREINLINER | PK_NEEDS_COLD_THRESHOLD;
        edits.merge_cold_contexts &=
            pk_is_given(options->given, &options->sampleprof->merge_cold_contexts);
        edits.spares_inlined_contexts = !edits.merge_cold_contexts;
    }
    pk_generator_free(subject->generator);
    subject->generator = NULL;

    PK_TRY(pk_job_edit(&subject->profile, &editing));
    if (drops_initializers_last)
        drop_initializers(profile, options->ledger);
    if (own->marks_all_preinlined)
        pk_profile_mark_preinlined(profile);
    return report_density(subject, profile, own, options);
}
