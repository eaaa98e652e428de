#include "sampleprof/kind.h"

#include "sampleprof/edit.h"
#include "sampleprof/show/llvm_show.h"
#include "sampleprof/show/show.h"
#include "sampleprof/store.h"

/*
 * A sum keeps the packed bodies of its inputs until they take this much, or this many times what
 * they took after the last repacking. So memory is bounded, and repacking takes linear time in all.
 */
enum { MIN_REPACKED_BYTES = 32 << 20, REPACKING_GROWTH = 3 };

static void *create(unsigned threads)
{
    struct pk_sampleprof *sampleprof = pk_alloc_zeroed(1, sizeof *sampleprof);
    pk_profile_init(&sampleprof->profile, threads);
    return sampleprof;
}

static void destroy(void *profile)
{
    struct pk_sampleprof *sampleprof = profile;
    pk_writing_fini(&sampleprof->writing);
    pk_vector_fini(&sampleprof->mentions);
    pk_file_info_fini(&sampleprof->info);
    pk_profile_fini(&sampleprof->profile);
    free(sampleprof);
}

static struct pk_error *read_part(void *part, struct pk_input_reading *reading)
{
    struct pk_sampleprof *sampleprof = part;
    struct pk_profile *profile = &sampleprof->profile;
    const struct pk_sampleprof_options *own = reading->options->sampleprof;
    PK_TRY(pk_profile_read(profile, reading->input, &sampleprof->info));
    enum pk_format format = sampleprof->info.encoding.format;
    reading->has_records = profile->functions.count;
    if (!reading->has_records && own->refuse_empty_text && format == PK_TEXT)
        return pk_fail("%s: the profile is empty", reading->input->path);

    if (own->assume_fs == PK_FS_IN_ALL ||
        (own->assume_fs == PK_FS_UNLESS_EXTBINARY && format != PK_EXTBINARY))
        profile->flags |= PK_FS_DISCRIMINATORS;
    if (profile->flags & PK_FS_DISCRIMINATORS && own->fs_pass != PK_FS_PASS_LAST)
        pk_profile_mask_discriminators(profile, own->fs_pass);
    if (reading->input_count > 1)
        pk_names_hash(&profile->names);
    enum pk_checksum_policy policy = reading->options->checksum_policy;
    if (pk_goes_by_order(policy))
        pk_profile_set_precedence(profile, pk_precedence_of((uint32_t)reading->position, policy));
    return NULL;
}

static uint64_t total(const void *part)
{
    return pk_profile_total(&((const struct pk_sampleprof *)part)->profile);
}

static void describe_sort(const void *part, struct pk_sort *sort)
{
    const struct pk_sampleprof *sampleprof = part;
    unsigned flags = sampleprof->profile.flags;
    if (sampleprof->profile.functions.count)
        pk_put_format(&sort->traits[0], "%s %s calling contexts",
                      flags & PK_PROBES ? "probes" : "lines",
                      flags & PK_CONTEXTS ? "with" : "without");
}

static void scale(void *part, struct pk_ratio factor, struct pk_ratio weight PK_UNUSED)
{
    struct pk_sampleprof *sampleprof = part;
    pk_profile_weigh(&sampleprof->profile, factor);
    sampleprof->info.has_summary = false;
}

static struct pk_error *check_mix(struct pk_sampleprof *sum, const char *path,
                                  const struct pk_profile *part)
{
    if (!sum->model_path) {
        sum->model_path = path;
        sum->model_flags = part->flags;
    }
    unsigned differing = sum->model_flags ^ part->flags;
    bool has_flag = part->flags & (differing & PK_CONTEXTS ? PK_CONTEXTS : PK_PROBES);
    const char *with = has_flag ? path : sum->model_path,
               *without = has_flag ? sum->model_path : path;
    if (differing & PK_CONTEXTS)
        return pk_fail("%s has calling contexts and %s has none, so they do not mix; first convert "
                       "the former with --convert-sample-profile-layout=nest or flat",
                       with, without);
    if (differing & PK_PROBES)
        return pk_fail("%s is probe-based and %s is line-based, so they do not mix", with, without);
    struct pk_input_tally *tally =
        part->flags & PK_FS_DISCRIMINATORS ? &sum->with_fs : &sum->without_fs;
    tally->first = tally->count++ ? tally->first : path;
    pk_add_to(&tally->total, pk_profile_total(part));
    return NULL;
}

static struct pk_error *add(void *sum, void *part, const char *path,
                            const struct pk_options *options PK_UNUSED)
{
    struct pk_sampleprof *into = sum, *from = part;
    if (from->profile.functions.count)
        PK_TRY(check_mix(into, path, &from->profile));
    else
        from->profile.flags &= ~(unsigned)(PK_CONTEXTS | PK_PROBES);
    if (pk_packs_size(into->profile.packs) >
        PK_MAX((size_t)MIN_REPACKED_BYTES, REPACKING_GROWTH * into->repacked_bytes)) {
        pk_profile_repack(&into->profile);
        into->repacked_bytes = pk_packs_size(into->profile.packs);
    }
    pk_profile_merge(&into->profile, &from->profile);
    into->gcov_version = PK_MAX(into->gcov_version, from->info.encoding.gcov_version);
    if (into->profile.origins.lists.count)
        into->gcov_version = PK_MAX(into->gcov_version, (uint32_t)PK_GCOV_WITH_ORIGINS);
    into->info.has_summary = false;
    if (!into->has_input) {
        into->has_input = true;
        into->info = from->info;
        from->info = (struct pk_file_info){0};
    }
    return NULL;
}

static bool divide(void *sum, uint64_t unit, struct pk_rounding *rounding)
{
    struct pk_profile *profile = &((struct pk_sampleprof *)sum)->profile;
    if (profile->saturated)
        return false;
    pk_profile_sort_names(profile); /* which joins each hash to its name */
    struct pk_scaling scaling = pk_scaling_by(profile, (struct pk_ratio){1, unit});
    pk_profile_apply(profile, pk_scale_function, &scaling);
    *rounding = pk_scaling_finish(&scaling);
    return !profile->saturated;
}

static unsigned needs_met(const void *sum, const struct pk_options *options)
{
    return pk_edit_needs_met(&((const struct pk_sampleprof *)sum)->profile, options->sampleprof);
}

static struct pk_error *edit(void *sum, const struct pk_names *known_names,
                             const struct pk_options *options)
{
    return pk_sampleprof_edit(sum, known_names, options);
}

static bool is_empty(const void *profile)
{
    return ((const struct pk_sampleprof *)profile)->profile.functions.count == 0;
}

static enum pk_format choose_format(const void *profile, const char *path,
                                    const struct pk_options *options)
{
    return pk_sampleprof_encoding(profile, path, options).format;
}

static struct pk_error *prepare(void *profile, const struct pk_output *output, const char *path,
                                const struct pk_options *options)
{
    return pk_sampleprof_prepare(profile, output, path, options);
}

static struct pk_error *write_profile(void *profile, struct pk_output *output)
{
    return pk_writing_run(&((struct pk_sampleprof *)profile)->writing, output);
}

static struct pk_error *show(void *profile, const struct pk_showing *showing)
{
    struct pk_sampleprof *sampleprof = profile;
    struct pk_shown_profile shown = {&sampleprof->profile, &sampleprof->info,
                                     showing->options->filter ? &sampleprof->whole : NULL};
    return pk_show(&shown, showing, &showing->options->sampleprof->show);
}

static struct pk_error *show_like_llvm(void *profile, struct pk_output *output,
                                       const struct pk_llvm_show_options *parts,
                                       const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = profile;
    return pk_llvm_show(output, &sampleprof->profile, &sampleprof->info, parts, options);
}

static void list_names(void *part, struct pk_names *into)
{
    struct pk_profile *profile = &((struct pk_sampleprof *)part)->profile;
    free(pk_names_import(into, &profile->names));
    for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++)
        pk_names_intern(into, pk_name_text(&profile->symbols, symbol));
}

const struct pk_kind pk_sampleprof_kind = {
    .id = PK_SAMPLEPROF,
    .name = "sample profile",
    .way_out = "profkit merge, filter and show take it",
    .bytes_at_once = 40 << 20,
    .sniff = pk_profile_sniff,
    .create = create,
    .destroy = destroy,
    .read = read_part,
    .total = total,
    .describe_sort = describe_sort,
    .scale = scale,
    .add = add,
    .divide = divide,
    .needs_met = needs_met,
    .edit = edit,
    .is_empty = is_empty,
    .choose_format = choose_format,
    .prepare = prepare,
    .write = write_profile,
    .show = show,
    .show_like_llvm = show_like_llvm,
    .list_names = list_names,
};
