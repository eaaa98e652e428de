#include "job/pair.h"

#include "base/parallel.h"
#include "bolt/as_samples.h"
#include "bolt/kind.h"
#include "instrprof/transform/transform.h"
#include "sampleprof/kind.h"
#include "sampleprof/options.h"
#include "sampleprof/transform/transform.h"

struct pk_error *pk_pair_identify(struct pk_identity *identity, struct pk_job *job,
                                  unsigned accepted)
{
    if (job->sources.count != PK_SIDES)
        return pk_usage_error("two profiles are needed, not %zu", job->sources.count);
    return pk_job_identify(identity, &job->sources, accepted, &job->options);
}

static struct pk_error *load_input(struct pk_any_profile *profile, enum pk_side side,
                                   struct pk_job *job, const struct pk_identity *identity,
                                   const struct pk_options *options)
{
    struct pk_options unfiltered = pk_options_without_patterns(options);
    return pk_job_load_as(profile, &(pk_sources){.items = &job->sources.items[side], .count = 1},
                          identity, &unfiltered);
}

struct pk_error *pk_instr_pair_load(struct pk_instr_pair *pair, enum pk_side side,
                                    struct pk_job *job, const struct pk_identity *identity,
                                    const struct pk_options *options)
{
    pair->paths[side] = job->sources.items[side].path;
    PK_TRY(load_input(&pair->sides[side], side, job, identity, options));
    pair->sides[PK_OLD].needs_met |= pair->sides[side].needs_met;
    if (!pk_instr_side(pair, side)->profile.records.count && !options->allow_empty)
        return pk_fail("%s: the profile is empty; --allow-empty accepts that", pair->paths[side]);
    return NULL;
}

struct pk_error *pk_instr_pair_load_both(struct pk_instr_pair *pair, struct pk_job *job,
                                         const struct pk_identity *identity, uint32_t flags)
{
    for (enum pk_side side = PK_OLD; side < PK_SIDES; side++)
        PK_TRY(pk_instr_pair_load(pair, side, job, identity, &job->options));
    const struct pk_instr_profile *base = &pk_instr_side(pair, PK_OLD)->profile,
                                  *test = &pk_instr_side(pair, PK_NEW)->profile;
    if (!base->records.count || !test->records.count)
        return NULL;
    return pk_check_instr_mix(pair->paths[PK_OLD], base->flags & flags, pair->paths[PK_NEW],
                              test->flags & flags);
}

void pk_instr_pair_match_names(struct pk_instr_pair *pair, const struct pk_options *options)
{
    struct pk_instr_profile *old = &pk_instr_side(pair, PK_OLD)->profile,
                            *new = &pk_instr_side(pair, PK_NEW)->profile;
    if (options->ignore_suffixes == PK_SWITCHED_OFF)
        pk_pair_records(&pair->pairing, old, new);
    else
        pk_instr_follow_renames(old, new, options->ignore_suffixes == PK_SWITCHED_ON,
                                &pair->renamings, &pair->pairing);
}

void pk_instr_pair_fini(struct pk_instr_pair *pair)
{
    pk_table_fini(&pair->renamings);
    pk_instr_pairing_fini(&pair->pairing);
    for (int side = 0; side < PK_SIDES; side++)
        pk_any_profile_fini(&pair->sides[side]);
}

void pk_loaded_pair_init(struct pk_loaded_pair *loaded, unsigned threads)
{
    *loaded = (struct pk_loaded_pair){0};
    pk_pair_init(&loaded->pair, threads);
}

void pk_loaded_pair_fini(struct pk_loaded_pair *loaded)
{
    for (int side = 0; side < PK_SIDES; side++)
        pk_file_info_fini(&loaded->infos[side]);
    pk_pair_fini(&loaded->pair);
}

/* Releases PROFILE, and passes on the ERROR of loading it. */
static struct pk_error *take_side(struct pk_loaded_pair *loaded, enum pk_side side,
                                  const char *title, struct pk_any_profile *profile,
                                  struct pk_error *error)
{
    if (!error) {
        struct pk_sampleprof *sampleprof = profile->data;
        struct pk_sampleprof empty = {.profile = loaded->pair.sides[side]};
        loaded->pair.sides[side] = sampleprof->profile;
        loaded->pair.paths[side] = title;
        loaded->infos[side] = sampleprof->info;
        loaded->needs_met |= profile->needs_met;
        *sampleprof = empty;
    }
    pk_any_profile_fini(profile);
    return error;
}

struct pk_error *pk_pair_load_side(struct pk_loaded_pair *loaded, enum pk_side side,
                                   pk_sources *sources, const char *title,
                                   const struct pk_options *options)
{
    struct pk_any_profile profile = {0};
    return take_side(loaded, side, title, &profile,
                     pk_job_load(&profile, sources, PK_SAMPLEPROF, options));
}

struct both_inputs {
    pk_sources *sources;
    const struct pk_identity *identity;
    struct pk_options options;
    struct pk_any_profile profiles[PK_SIDES];
};

static struct pk_error *read_side(void *context, size_t side, unsigned worker PK_UNUSED)
{
    struct both_inputs *both = context;
    return pk_job_read_as(&both->profiles[side],
                          &(pk_sources){.items = &both->sources->items[side], .count = 1},
                          both->identity, &both->options);
}

static bool is_small_file(const struct pk_source *source)
{
    enum { MAX_SMALL_BYTES = 32 << 20 };
    return !source->is_pipe && source->size <= MAX_SMALL_BYTES;
}

/* A small file cannot keep all threads busy, so two are read at once. They need no progress bar. */
static struct pk_error *load_samples(struct pk_loaded_pair *loaded, struct pk_job *job,
                                     const struct pk_identity *identity)
{
    const struct pk_source *sources = job->sources.items;
    struct pk_options unfiltered = pk_options_without_patterns(&job->options);
    struct both_inputs both = {
        .sources = &job->sources, .identity = identity, .options = unfiltered};
    bool are_small = is_small_file(&sources[PK_OLD]) && is_small_file(&sources[PK_NEW]);
    if (are_small)
        both.options.log = NULL;
    struct pk_error *error =
        pk_parallel_for(are_small ? unfiltered.threads : 1, PK_SIDES, read_side, &both);
    for (enum pk_side side = PK_OLD; side < PK_SIDES; side++)
        error = take_side(loaded, side, sources[side].path, &both.profiles[side],
                          error ? error : pk_job_edit(&both.profiles[side], &unfiltered));
    return error;
}

static struct pk_error *recast_fdata(struct pk_loaded_pair *loaded, enum pk_side side,
                                     const struct pk_bolt_profile *profile)
{
    if (profile->header.form && !pk_bolt_is_fdata(profile->header.form))
        return pk_fail("%s: a pre-aggregated profile has no functions to compare; make fdata with "
                       "'profkit generate --format=fdata', or with 'perf2bolt --pa'",
                       loaded->pair.paths[side]);
    pk_fdata_as_samples(&loaded->pair.sides[side], profile);
    return NULL;
}

static struct pk_error *load_fdata(struct pk_loaded_pair *loaded, struct pk_job *job,
                                   const struct pk_identity *identity)
{
    enum pk_bolt_form forms[PK_SIDES];
    for (enum pk_side side = PK_OLD; side < PK_SIDES; side++) {
        struct pk_any_profile profile = {0};
        loaded->pair.paths[side] = job->sources.items[side].path;
        struct pk_error *error = load_input(&profile, side, job, identity, &job->options);
        if (!error) {
            forms[side] = pk_bolt_profile_of(profile.data)->header.form;
            loaded->needs_met |= profile.needs_met;
            error = recast_fdata(loaded, side, pk_bolt_profile_of(profile.data));
        }
        pk_any_profile_fini(&profile);
        PK_TRY(error);
    }
    if (forms[PK_OLD] && forms[PK_NEW] && forms[PK_OLD] != forms[PK_NEW])
        return pk_fail("%s: holds %s, but %s holds %s; they cannot be compared",
                       loaded->pair.paths[PK_NEW], pk_bolt_form_name(forms[PK_NEW]),
                       loaded->pair.paths[PK_OLD], pk_bolt_form_name(forms[PK_OLD]));
    return NULL;
}

struct pk_error *pk_pair_load_inputs(struct pk_loaded_pair *loaded, struct pk_job *job,
                                     const struct pk_identity *identity, unsigned flags)
{
    PK_TRY((identity->kind->id == PK_BOLT ? load_fdata : load_samples)(loaded, job, identity));
    PK_TRY(pk_pair_check_kinds(&loaded->pair, flags));
    pk_pair_align(&loaded->pair);
    return NULL;
}

void pk_pair_match_names(struct pk_profile_pair *pair, const struct pk_options *options)
{
    if (options->ignore_suffixes == PK_SWITCHED_OFF)
        return;
    pk_pair_follow_renames(pair, options->ignore_suffixes == PK_SWITCHED_ON);
    pk_log_verbose(
        options->log, "%s name%s of %s changed only in a suffix, an ABI tag or a crate hash",
        pk_grouped(pair->rename_count).text, pk_plural(pair->rename_count), pair->paths[PK_OLD]);
}

struct pk_error *pk_pair_filter(struct pk_profile_pair *pair, const struct pk_options *options)
{
    if (!options->filter)
        return NULL;
    for (int side = 0; side < PK_SIDES; side++)
        PK_TRY(pk_profile_filter(&pair->sides[side], pair->former_names, options->filter));
    if (pk_filter_has(options->filter, PK_OUTLINING)) {
        pk_pair_drop_checksums(pair);
        for (int side = 0; side < PK_SIDES; side++)
            PK_TRY(pk_profile_outline(&pair->sides[side], options->filter));
        pk_pair_align(pair);
    }
    return pk_filter_report(options->filter, options->log);
}

struct pk_error *pk_pair_check_options(const struct pk_loaded_pair *loaded, unsigned outputs,
                                       const struct pk_options *options)
{
    struct pk_any_profile either = {.kind = &pk_sampleprof_kind, .needs_met = loaded->needs_met};
    return pk_job_check_options(&either, outputs, options);
}
