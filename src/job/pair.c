#include "job/pair.h"

#include "sampleprof/kind.h"
#include "sampleprof/transform/transform.h"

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

struct pk_error *pk_pair_load_side(struct pk_loaded_pair *loaded, enum pk_side side,
                                   pk_sources *sources, const char *title,
                                   const struct pk_options *options)
{
    struct pk_any_profile profile = {0};
    struct pk_error *error = pk_job_load(&profile, sources, PK_SAMPLEPROF, options);
    if (!error) {
        struct pk_sampleprof *sampleprof = profile.data;
        struct pk_sampleprof empty = {.profile = loaded->pair.sides[side]};
        loaded->pair.sides[side] = sampleprof->profile;
        loaded->pair.paths[side] = title;
        loaded->infos[side] = sampleprof->info;
        loaded->needs_met |= profile.needs_met;
        *sampleprof = empty;
    }
    pk_any_profile_fini(&profile);
    return error;
}

struct pk_error *pk_pair_load_inputs(struct pk_loaded_pair *loaded, struct pk_job *job,
                                     unsigned flags)
{
    if (job->sources.count != PK_SIDES)
        return pk_usage_error("two profiles are needed, not %zu", job->sources.count);
    struct pk_options unfiltered = pk_options_without_patterns(&job->options);
    for (enum pk_side side = PK_OLD; side < PK_SIDES; side++) {
        pk_sources one = {.items = &job->sources.items[side], .count = 1};
        PK_TRY(pk_pair_load_side(loaded, side, &one, one.items->path, &unfiltered));
    }
    PK_TRY(pk_pair_check_kinds(&loaded->pair, flags));
    pk_pair_align(&loaded->pair);
    return NULL;
}

struct pk_error *pk_pair_filter(struct pk_profile_pair *pair, const struct pk_options *options)
{
    if (!options->filter)
        return NULL;
    for (int side = 0; side < PK_SIDES; side++)
        PK_TRY(pk_profile_filter(&pair->sides[side], options->filter, options->log));
    return pk_filter_report(options->filter, options->log);
}

void pk_pair_check_options(const struct pk_loaded_pair *loaded, unsigned outputs,
                           const struct pk_options *options)
{
    struct pk_any_profile either = {.kind = &pk_sampleprof_kind, .needs_met = loaded->needs_met};
    pk_job_check_options(&either, outputs, options);
}
